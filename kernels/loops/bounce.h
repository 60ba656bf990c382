/* The pieces of the bounce that ends a step: the rigid law on the step's totals, one contact at a
 * time. Few contacts take part, and those of a cluster wait for each other. So the long loops over
 * points are not unrolled, which would only slow the build. */
#ifndef CAROM_KERNELS_LOOPS_BOUNCE_H
#define CAROM_KERNELS_LOOPS_BOUNCE_H

#include "../model/limits.h"
#include "network.h"

INLINE vec normal_speed(struct slots at, const real *bodies)
{
    vec g[IMPULSES];
    relative_velocities(at, gather_body(at, bodies, END_A), gather_body(at, bodies, END_B), g);
    return g[0];
}

INLINE mask point_bounces(struct slots at, vec gn0)
{
    return meets_fast(load_field(at, FIELD_RESTITUTION), gn0, load_field(at, FIELD_TOTAL_JN),
                      load_field(at, FIELD_GAP), vec_splat((real)at.net->substep.length));
}

/* An overlap's impulse may come from its spring, and so is no sign of an impact. */
INLINE mask point_passed_on(struct slots at)
{
    return mask_and(vec_less(vec_zero(), load_field(at, FIELD_TOTAL_JN)),
                    vec_at_most(vec_zero(), load_field(at, FIELD_SEPARATION)));
}

static bool find_impacts(const struct network *net, size_t begin, size_t end,
                         enum impact_sign impact, uint8_t *impacts)
{
    bool found = false;
    for (size_t slot = begin; slot < end; slot += VEC_WIDTH) {
        for (struct slots at = part_of(net, slot - slot % LANES, slot % LANES / VEC_WIDTH);
             at.point < POINTS; at.point++) {
            if (impact == IMPACT_BOUNCES &&
                mask_all(vec_equal(load_field(at, FIELD_RESTITUTION), vec_zero())))
                continue;
            const mask holds = impact == IMPACT_BOUNCES
                                   ? point_bounces(at, normal_speed(at, net->before_step))
                                   : point_passed_on(at);
            const vec signs = vec_select(holds, vec_splat((real)impact), vec_zero());
            if (mask_all(vec_equal(signs, vec_zero())))
                continue;
            real lanes[VEC_WIDTH];
            vec_store(lanes, signs);
            EACH_INDEX (lane, VEC_WIDTH)
                impacts[slot + lane] |= (uint8_t)lanes[lane];
            found = true;
        }
    }
    return found;
}

/* What a point keeps through the bounce: other totals than its own, and then its fall. */
INLINE real *kept_by(struct slots at, const struct bounce_run *run, size_t k)
{
    return run->room + (k * POINTS + at.point) * (IMPULSES + 1);
}

/* Each field of a contact lies in a cache line of its own. A long run would only evict them. */
INLINE void prefetch_run(const struct network *net, const struct bounce_run *run)
{
    const size_t most = 32;
    for (size_t k = 0; k < run->count && k < most; k++)
        EACH_POINT (at, lone_slot(net, run->slots[k]))
            for (size_t field = 0; field < field_count(); field++)
                __builtin_prefetch(field_address(at, field));
}

static double aim_bounce(const struct network *net, const struct bounce_run *run)
{
    prefetch_run(net, run);
    const vec zero = vec_zero(), inverse_h = vec_splat((real)net->substep.inverse_length),
              dt = vec_splat((real)(net->substep.length / net->substep.kick_share));
    vec fastest = zero;
    for (size_t k = 0; k < run->count; k++) {
        for (struct slots at = lone_slot(net, run->slots[k]); at.point < POINTS; at.point++) {
            const vec e = load_field(at, FIELD_RESTITUTION), s = load_field(at, FIELD_GAP),
                      s0 = load_field(at, FIELD_SEPARATION),
                      gn0 = normal_speed(at, net->before_step);
            vec offset = resting_offset(e, gn0, s0, s, dt, inverse_h), fall = zero;
            if (mask_all(point_bounces(at, gn0))) {
                const vec a = normal_speed(at, net->after_kick) - gn0,
                          speed = impact_speed(gn0, a, s0, s, inverse_h);
                offset = rebound_offset(e, speed, a);
                fall = rebound_offset(vec_splat(1.0f), speed, a) - gn0;
                fastest = vec_max(fastest, -gn0);
                EACH_INDEX (impulse, IMPULSES)
                    store_field(at, impulse_field(impulse), zero);
            }
            store_field(at, FIELD_OFFSET, offset);
            EACH_INDEX (impulse, IMPULSES)
                kept_by(at, run, k)[impulse] = *field_address(at, total_field(impulse));
            kept_by(at, run, k)[IMPULSES] = vec_first(fall);
        }
    }
    return vec_first(fastest);
}

static bool sweep_bounce(const struct network *shared, const struct bounce_run *run, double fastest)
{
    const struct network own = *shared, *net = &own;
    const real settled = 8 * REAL_EPSILON * (real)fastest;
    mask all_settled = mask_true();
    for (size_t k = 0; k < run->count; k++) {
        const struct slots at = lone_slot(net, run->slots[k]);
        struct body a = gather_body(at, at.net->state, END_A),
                    b = gather_body(at, at.net->state, END_B);
        vec before[POINTS][LINEAR_IMPULSES];
        EACH_POINT (point, at)
            EACH_INDEX (impulse, LINEAR_IMPULSES)
                before[point.point][impulse] = load_field(point, total_field(impulse));
        update_alone(UPDATE_BOUNCE, at, &a, &b);
        lock_ends(at);
        EACH_POINT (point, at) {
            vec change = vec_zero();
            EACH_INDEX (impulse, LINEAR_IMPULSES)
                change = change + vec_abs(load_field(point, total_field(impulse)) -
                                          before[point.point][impulse]);
            all_settled = mask_and(
                all_settled, vec_at_most(change, vec_splat(settled) * load_field(point, FIELD_MN)));
        }
    }
    return mask_all(all_settled);
}

static double add_work(const struct network *net, const struct bounce_run *run, double sum)
{
    for (size_t k = 0; k < run->count; k++) {
        for (struct slots at = lone_slot(net, run->slots[k]); at.point < POINTS; at.point++) {
            vec g0[IMPULSES], g[IMPULSES];
            relative_velocities(at, gather_body(at, net->before_step, END_A),
                                gather_body(at, net->before_step, END_B), g0);
            relative_velocities(at, gather_body(at, net->state, END_A),
                                gather_body(at, net->state, END_B), g);
            g0[0] = g0[0] + vec_splat(kept_by(at, run, k)[IMPULSES]);
            double own = 0;
            EACH_INDEX (impulse, IMPULSES)
                own += (double)*field_address(at, total_field(impulse)) *
                       (double)vec_first(g0[impulse] + g[impulse]);
            sum += own;
        }
    }
    return sum;
}

static void move_totals(const struct network *net, const struct bounce_run *run, double share,
                        bool swaps)
{
    for (size_t k = 0; k < run->count; k++) {
        const struct slots first = lone_slot(net, run->slots[k]);
        struct body a = gather_body(first, first.net->state, END_A),
                    b = gather_body(first, first.net->state, END_B);
        for (struct slots at = first; at.point < POINTS; at.point++) {
            vec change[IMPULSES];
            EACH_INDEX (impulse, IMPULSES) {
                real *kept = kept_by(at, run, k) + impulse;
                const vec now = load_field(at, total_field(impulse)),
                          next = now + vec_splat((real)share) * (vec_splat(*kept) - now);
                change[impulse] = replace_impulse(at, total_field(impulse),
                                                  impulse == 0 ? vec_max(next, vec_zero()) : next);
                *kept = swaps ? vec_first(now) : *kept;
            }
            apply_impulses(at, change, &a, &b);
        }
        scatter_body(first, END_A, a);
        scatter_body(first, END_B, b);
        lock_ends(first);
    }
}

#endif
