/* Independent impacts, in one streaming pass. */
#ifndef CAROM_KERNELS_LOOPS_PAIRS_H
#define CAROM_KERNELS_LOOPS_PAIRS_H

#if DIMENSIONS == 3
#include "../model/pairs_3d.h"
#else
#include "../model/pairs_2d.h"
#endif

enum { VELOCITY_OUTPUTS = 3 * BODY_QUADS };

struct pair_results {
    vec a[VELOCITY_OUTPUTS][KERNEL_PARTS], b[VELOCITY_OUTPUTS][KERNEL_PARTS];
    vec impulse[MODEL_OUTPUTS][KERNEL_PARTS];
    mask good[KERNEL_PARTS];
};

INLINE enum body_output velocity_output(size_t axis)
{
    return DIMENSIONS == 2 || axis < 2 ? OUT_VX + axis : OUT_VZ + (axis - 2);
}

/* A fixed body keeps its bits. */
INLINE void keep_body(vec out[VELOCITY_OUTPUTS][KERNEL_PARTS], size_t part, const real *const *in,
                      size_t k, struct body after, bool all_move)
{
    const mask fixed = vec_equal(after.m + input(in, BODY_INV_INERTIA, k), vec_zero());
    EACH_INDEX (quad, BODY_QUADS) {
        const struct quad p = quad_of(read_body(in, k), quad), q = quad_of(after, quad);
        const vec old[] = {p.x, p.y, p.z}, now[] = {q.x, q.y, q.z};
        EACH_INDEX (axis, 3)
            out[3 * quad + axis][part] =
                all_move ? without_negative_zero(now[axis])
                         : vec_select(fixed, old[axis], without_negative_zero(now[axis]));
    }
}

INLINE bool all_parts(const mask good[KERNEL_PARTS])
{
    mask all = good[0];
    EACH_PART (part)
        all = mask_and(all, good[part]);
    return mask_all(all);
}

/* The usual block, whose masses need no further test. A NaN may slip by, but shows in kt. */
INLINE bool all_move_and_turn(const struct pair_rows *rows, size_t k)
{
    mask good[KERNEL_PARTS];
    EACH_PART_AT_ONCE (part) {
        size_t row = k + part * VEC_WIDTH;
        vec ma = input(rows->a.in, BODY_INV_MASS, row),
            ia = input(rows->a.in, BODY_INV_INERTIA, row);
        vec mb = input(rows->b.in, BODY_INV_MASS, row),
            ib = input(rows->b.in, BODY_INV_INERTIA, row);
        good[part] = spans_finite_masses(vec_min(vec_min(ma, ia), vec_min(mb, ib)),
                                         vec_max(vec_max(ma, ia), vec_max(mb, ib)));
    }
    return all_parts(good);
}

INLINE void store_column(real *column, const vec values[KERNEL_PARTS])
{
    EACH_PART (part)
        vec_store(column + part * VEC_WIDTH, values[part]);
}

INLINE bool solve_block(bool simple, bool all_move, const struct pair_rows *rows, size_t k)
{
    struct pair_results results;
    EACH_PART_AT_ONCE (part) {
        const size_t row = k + part * VEC_WIDTH;
        const struct impact impact = solve_pair(simple, all_move, rows, row);
        results.good[part] = impact.good;
        keep_body(results.a, part, rows->a.in, row, impact.a, all_move);
        keep_body(results.b, part, rows->b.in, row, impact.b, all_move);
        results.impulse[FIELD_JN][part] =
            impact.impulse[FIELD_JN]; /* a maximum with +0 is never -0 */
        EACH_INDEX (axis, MODEL_OUTPUTS - FIELD_JT)
            results.impulse[FIELD_JT + axis][part] =
                without_negative_zero(impact.impulse[FIELD_JT + axis]);
    }
    /* Without the hint, GCC parts the stores from the rest of the loop. */
    if (__builtin_expect(!all_parts(results.good), 0))
        return false;
    EACH_INDEX (axis, VELOCITY_OUTPUTS) {
        store_column(rows->a.out[velocity_output(axis)] + k, results.a[axis]);
        store_column(rows->b.out[velocity_output(axis)] + k, results.b[axis]);
    }
    EACH_INDEX (index, MODEL_OUTPUTS)
        store_column(rows->contacts.out[model_output(index).column] + k, results.impulse[index]);
    return true;
}

static size_t solve_pairs(const struct pair_rows *restrict rows, size_t count)
{
    size_t k = 0;
    if (!HAS_SIMPLE_PAIRS || !rows->simple) {
        while (k < count && solve_block(false, false, rows, k))
            k += LANES;
        return k;
    }
    /* Once a wall or a lock turns up, more are likely: the rest of the run does not look again. */
    while (k < count && all_move_and_turn(rows, k) && solve_block(true, true, rows, k))
        k += LANES;
    while (k < count && solve_block(true, false, rows, k))
        k += LANES;
    return k;
}

#endif
