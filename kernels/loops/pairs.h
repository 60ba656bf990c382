/* Independent impacts, in one streaming pass. A row gets the bits that one sweep would give it. */
#ifndef CAROM_KERNELS_LOOPS_PAIRS_H
#define CAROM_KERNELS_LOOPS_PAIRS_H

#include "../model/model.h"

struct pair_results {
    vec a[RIGID_BODY_OUTPUTS][KERNEL_PARTS], b[RIGID_BODY_OUTPUTS][KERNEL_PARTS];
    vec impulse[RIGID_CONTACT_OUTPUTS][KERNEL_PARTS];
    mask good[KERNEL_PARTS];
};

/* A fixed body keeps its bits. */
INLINE void keep_body(vec out[RIGID_BODY_OUTPUTS][KERNEL_PARTS], size_t part, struct body before,
                      struct body after, vec i, bool all_move)
{
    const vec old[] = {before.vx, before.vy, before.w}, now[] = {after.vx, after.vy, after.w};
    mask fixed = vec_equal(before.m + i, vec_zero());
#pragma GCC unroll 4
    for (size_t k = 0; k < RIGID_BODY_OUTPUTS; k++)
        out[k][part] = all_move ? without_negative_zero(now[k])
                                : vec_select(fixed, old[k], without_negative_zero(now[k]));
}

/* The usual block, whose masses need no further test. A NaN may slip by, but shows in kt. */
INLINE bool all_move_and_turn(const struct pair_rows *rows, size_t k)
{
    mask good = mask_true();
    EACH_PART (part) {
        size_t row = k + part * VEC_WIDTH;
        vec ma = input(rows->a.in, BODY_INV_MASS, row),
            ia = input(rows->a.in, BODY_INV_INERTIA, row);
        vec mb = input(rows->b.in, BODY_INV_MASS, row),
            ib = input(rows->b.in, BODY_INV_INERTIA, row);
        good = mask_and(good, spans_finite_masses(vec_min(vec_min(ma, ia), vec_min(mb, ib)),
                                                  vec_max(vec_max(ma, ia), vec_max(mb, ib))));
    }
    return mask_all(good);
}

INLINE void solve_pair(enum form form, bool simple, bool all_move, const struct pair_rows *rows,
                       size_t k, struct pair_results *results, size_t part)
{
    const real *const *in = rows->contacts.in;
    const struct body a0 = read_body(rows->a.in, k), b0 = read_body(rows->b.in, k);
    vec ia = input(rows->a.in, BODY_INV_INERTIA, k), ib = input(rows->b.in, BODY_INV_INERTIA, k);
    struct contact c = read_geometry(form, in, k);
    struct material material = read_material(in, k);
    mask good = contact_is_good(&c, material, simple);
    if (!all_move)
        good = mask_and(good,
                        mask_and(masses_are_good(rows->a.in, k), masses_are_good(rows->b.in, k)));

    struct stiffness stiffness = set_masses(form, &c, a0.m, ia, b0.m, ib, material.friction);
    struct components g0 = relative_velocity(form, &c, a0, b0), g = g0;
    set_offsets(&c, material, g0, vec_splat((real)rows->bounce_below), simple);

    struct body a = a0, b = b0;
    struct components j = {vec_zero(), vec_zero()};
    if (!simple) {
        drive_surface(&c, input(in, CONTACT_SURFACE_SPEED, k));
        good = mask_and(good, is_finite(input(in, CONTACT_SURFACE_SPEED, k)));
        j = read_warm_start(in, k);
        good = mask_and(mask_and(good, warm_start_is_good(j)),
                        mask_and(three_are_finite(rows->a.in, BODY_KICK_X, k),
                                 three_are_finite(rows->b.in, BODY_KICK_X, k)));
        a = read_kicked_body(rows->a.in, k, 1);
        b = read_kicked_body(rows->b.in, k, 1);
        j = warm_impulse(stiffness, j);
        apply(form, &c, j, &a, &b);
        g = relative_velocity(form, &c, a, b);
    }
    j = update(form, &c, j, g, &a, &b);

    /* A velocity, radius, arm or impulse that is not finite spoils this sum. */
    vec witness =
        overflow_witness(form, stiffness, g0) + ((a.vx + a.vy + a.w) + (b.vx + b.vy + b.w));
    results->good[part] = mask_and(good, is_finite(witness));
    keep_body(results->a, part, a0, a, ia, all_move);
    keep_body(results->b, part, b0, b, ib, all_move);
    results->impulse[0][part] = j.n; /* a maximum with +0 is never -0 */
    results->impulse[1][part] = without_negative_zero(j.t);
}

INLINE void store_columns(real *const *columns, size_t count, size_t k, vec values[][KERNEL_PARTS])
{
#pragma GCC unroll 4
    for (size_t column = 0; column < count; column++)
        EACH_PART (part)
            vec_store(columns[column] + k + part * VEC_WIDTH, values[column][part]);
}

INLINE bool solve_block(enum form form, bool simple, bool all_move, const struct pair_rows *rows,
                        size_t k)
{
    struct pair_results results;
    EACH_PART_AT_ONCE (part)
        solve_pair(form, simple, all_move, rows, k + part * VEC_WIDTH, &results, part);
    mask good = results.good[0];
    EACH_PART (part)
        good = mask_and(good, results.good[part]);
    if (!mask_all(good))
        return false;
    store_columns(rows->a.out, RIGID_BODY_OUTPUTS, k, results.a);
    store_columns(rows->b.out, RIGID_BODY_OUTPUTS, k, results.b);
    store_columns(rows->contacts.out, RIGID_CONTACT_OUTPUTS, k, results.impulse);
    return true;
}

INLINE size_t solve_pairs(enum form form, const struct pair_rows *rows, size_t count)
{
    size_t k = 0;
    if (!rows->simple) {
        while (k < count && solve_block(form, false, false, rows, k))
            k += LANES;
        return k;
    }
    /* Once a wall or a lock turns up, more are likely: the rest of the run does not look again. */
    while (k < count && all_move_and_turn(rows, k) && solve_block(form, true, true, rows, k))
        k += LANES;
    while (k < count && solve_block(form, true, false, rows, k))
        k += LANES;
    return k;
}

INLINE struct contact_terms first_terms(enum form form, const struct pair_rows *rows)
{
    struct contact c = read_geometry(form, rows->contacts.in, 0);
    const struct body a = read_body(rows->a.in, 0), b = read_body(rows->b.in, 0);
    const struct components g0 = relative_velocity(form, &c, a, b);
    const struct stiffness k = set_masses(form, &c, a.m, input(rows->a.in, BODY_INV_INERTIA, 0),
                                          b.m, input(rows->b.in, BODY_INV_INERTIA, 0), vec_zero());
    const mask bounce =
        bounces(read_material(rows->contacts.in, 0), g0.n, vec_splat((real)rows->bounce_below));
    return (struct contact_terms){vec_first(g0.n),
                                  vec_first(g0.t),
                                  vec_first(k.kn),
                                  vec_first(k.kt),
                                  vec_first(c.rho * k.kn),
                                  mask_all(bounce),
                                  mask_all(is_unit(c.nx, c.ny))};
}

#endif
