/* The pieces of the bounce that ends a step: the rigid law on the step's totals. A small cluster
 * goes one contact at a time, where it lies, and a large one is first packed into blocks. The long
 * loops over points are not unrolled, which would only slow the build. */
#ifndef CAROM_KERNELS_LOOPS_BOUNCE_H
#define CAROM_KERNELS_LOOPS_BOUNCE_H

#include "../model/limits.h"
#include "network.h"

INLINE struct slots vector_at_slot(const struct network *net, size_t slot)
{
    return part_of(net, slot - slot % LANES, slot % LANES / VEC_WIDTH);
}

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
        for (struct slots at = vector_at_slot(net, slot); at.point < POINTS; at.point++) {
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
INLINE real *kept_at(real *room, size_t place, size_t point)
{
    return room + (place * POINTS + point) * (IMPULSES + 1);
}

INLINE real *kept_by(struct slots at, const struct bounce_run *run, size_t k)
{
    return kept_at(run->room, run->is_packed ? run->slots[k] : k, at.point);
}

/* Each field of a contact lies in a cache line of its own. A long run would only evict them. */
INLINE void prefetch_run(const struct network *net, const struct bounce_run *run)
{
    const size_t most = 32;
    for (size_t k = 0; k < run->count && k < most; k++)
        EACH_POINT (at, lone_slot(net, run->slots[k]))
            for (size_t field = 0; field < field_count(); field++)
                if (holds_field(at, field))
                    __builtin_prefetch(field_address(at, field));
}

/* `place` is the first lane's in the room. Returns the speed of each impact, or 0. */
INLINE vec aim_point(struct slots at, real *room, size_t place)
{
    const struct network *net = at.net;
    const vec zero = vec_zero(), inverse_h = vec_splat((real)net->substep.inverse_length),
              dt = vec_splat((real)(net->substep.length / net->substep.kick_share));
    const vec e = load_field(at, FIELD_RESTITUTION), s = load_field(at, FIELD_GAP),
              s0 = load_field(at, FIELD_SEPARATION), gn0 = normal_speed(at, net->before_step);
    const mask bounces = point_bounces(at, gn0);
    const vec impact = vec_select(bounces, -gn0, zero);
    vec offset = resting_offset(e, gn0, s0, s, dt, inverse_h), fall = zero;
    if (!mask_all(vec_equal(impact, zero))) {
        const vec a = normal_speed(at, net->after_kick) - gn0,
                  speed = impact_speed(gn0, a, s0, s, inverse_h);
        offset = vec_select(bounces, rebound_offset(e, speed, a), offset);
        fall = vec_select(bounces, rebound_offset(vec_splat(1.0f), speed, a) - gn0, zero);
        EACH_INDEX (k, IMPULSES)
            store_field(at, impulse_field(k),
                        vec_select(bounces, zero, load_field(at, impulse_field(k))));
    }
    store_field(at, FIELD_OFFSET, offset);
    real falls[VEC_WIDTH];
    vec_store(falls, fall);
    for (size_t lane = 0; lane < VEC_WIDTH && (lane == 0 || !at.alone); lane++, at.lane++) {
        real *kept = kept_at(room, place + lane, at.point);
        EACH_INDEX (k, IMPULSES)
            kept[k] = *field_address(at, total_field(k));
        kept[IMPULSES] = falls[lane];
    }
    return impact;
}

static double aim_bounce(const struct network *shared, const struct bounce_run *run)
{
    const struct network net = *shared;
    prefetch_run(&net, run);
    vec fastest = vec_zero();
    for (size_t k = 0; k < run->count; k++)
        for (struct slots at = lone_slot(&net, run->slots[k]); at.point < POINTS; at.point++)
            fastest = vec_max(fastest, aim_point(at, run->room, k));
    return vec_first(fastest);
}

static double aim_packed(const struct network *shared, real *room)
{
    const struct network net = *shared;
    vec fastest = vec_zero();
    for (size_t slot = 0; slot < net.point_stride; slot += VEC_WIDTH)
        for (struct slots at = vector_at_slot(&net, slot); at.point < POINTS; at.point++)
            fastest = vec_max(fastest, aim_point(at, room, slot));
    real lanes[VEC_WIDTH], most = 0;
    vec_store(lanes, fastest);
    for (size_t lane = 0; lane < VEC_WIDTH; lane++)
        most = lanes[lane] > most ? lanes[lane] : most;
    return most;
}

struct linear_totals {
    vec of[POINTS][LINEAR_IMPULSES];
};

INLINE void load_totals(struct slots first, struct linear_totals *totals)
{
    EACH_POINT (at, first)
        EACH_INDEX (k, LINEAR_IMPULSES)
            totals->of[at.point][k] = load_field(at, total_field(k));
}

INLINE bool has_settled(struct slots first, const struct linear_totals *before, double fastest)
{
    const vec rounding = vec_splat(8 * REAL_EPSILON * (real)fastest);
    mask settled = mask_true();
    EACH_POINT (at, first) {
        vec change = vec_zero();
        EACH_INDEX (k, LINEAR_IMPULSES)
            change = change + vec_abs(load_field(at, total_field(k)) - before->of[at.point][k]);
        settled = mask_and(settled, vec_at_most(change, rounding * load_field(at, FIELD_MN)));
    }
    return mask_all(settled);
}

static bool sweep_bounce(const struct network *shared, const struct bounce_run *run, double fastest)
{
    const struct network net = *shared;
    bool is_settled = true;
    for (size_t k = 0; k < run->count; k++) {
        const struct slots at = lone_slot(&net, run->slots[k]);
        struct body a = gather_body(at, net.state, END_A), b = gather_body(at, net.state, END_B);
        struct linear_totals before;
        load_totals(at, &before);
        update_alone(UPDATE_BOUNCE, at, &a, &b);
        lock_ends(at);
        is_settled = is_settled && has_settled(at, &before, fastest);
    }
    return is_settled;
}

__attribute__((noinline)) static void bounce_blocks(const struct network *net, size_t begin,
                                                    size_t end)
{
    run_blocks(UPDATE_BOUNCE, false, net, begin, end);
}

/* The first block that has not settled mostly comes at once, and the rest then need no test. */
static void sweep_packed(const struct network *net, size_t begin, size_t end, double fastest,
                         bool *is_settled)
{
    size_t block = begin;
    for (; *is_settled && block < end; block += LANES) {
        struct linear_totals before[KERNEL_PARTS];
        for (size_t part = 0; part < KERNEL_PARTS; part++)
            load_totals(part_of(net, block, part), &before[part]);
        bounce_blocks(net, block, block + LANES);
        for (size_t part = 0; part < KERNEL_PARTS; part++)
            *is_settled &= has_settled(part_of(net, block, part), &before[part], fastest);
    }
    bounce_blocks(net, block, (end + LANES - 1) / LANES * LANES);
    for (size_t slot = begin; net->has_locks && slot < end; slot++)
        lock_ends(lone_slot(net, slot));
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

INLINE void pack_contact(struct slots to, struct slots from)
{
    UNROLL_FEW_POINTS
    for (; to.point < POINTS; to.point++, from.point++)
#pragma GCC unroll 128
        for (size_t field = 0; field < field_count(); field++)
            if (holds_field(from, field))
                *field_address(to, field) = *field_address(from, field);
}

INLINE void unpack_contact(struct slots to, struct slots from)
{
    for (; to.point < POINTS; to.point++, from.point++) {
        EACH_INDEX (k, IMPULSES) {
            *field_address(to, impulse_field(k)) = *field_address(from, impulse_field(k));
            *field_address(to, total_field(k)) = *field_address(from, total_field(k));
        }
    }
}

/* It goes back from the end, so that a contact has the last word over padding that repeats it. */
static void copy_contacts(const struct network *shared, const uint32_t *origins,
                          const struct network *shared_packed, bool back)
{
    const struct network net = *shared, packed = *shared_packed;
    for (size_t slot = packed.point_stride; back && slot-- > 0;)
        unpack_contact(lone_slot(&net, origins[slot]), lone_slot(&packed, slot));
    for (size_t slot = 0; !back && slot < packed.point_stride; slot++)
        pack_contact(lone_slot(&packed, slot), lone_slot(&net, origins[slot]));
}

#endif
