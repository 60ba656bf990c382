/* What the soft models have in 2D and in 3D alike: all that acts along the normal. A model first
 * defines its fields. */
#ifndef CAROM_KERNELS_MODEL_SOFT_H
#define CAROM_KERNELS_MODEL_SOFT_H

#include "../law/soft.h"
#include "model.h"

/* clang-format off */
#define EACH_UPDATE(X, ...) \
    X(UPDATE_WARM_START, __VA_ARGS__) X(UPDATE_PUSH, __VA_ARGS__) X(UPDATE_RELAX, __VA_ARGS__) \
    X(UPDATE_BOUNCE, __VA_ARGS__)
/* clang-format on */

#define HAS_SUBSTEPS 1

INLINE size_t impulse_fields(void)
{
    return CHANGING_FIELDS;
}

INLINE real kick_share(const struct network *net)
{
    return (real)net->substep.kick_share;
}

INLINE bool is_sparse(enum update update)
{
    return update == UPDATE_BOUNCE;
}

INLINE bool is_idle(struct slots at)
{
    mask idle = mask_true();
    EACH_POINT (point, at)
        idle = mask_and(idle, vec_equal(load_field(point, FIELD_REBOUND), vec_zero()));
    return mask_all(idle);
}

/* Each is the sum of a body's inverse mass and inertia. */
INLINE void store_spring(struct slots at, vec freedom_a, vec freedom_b)
{
    const struct substep *substep = &at.net->substep;
    const mask at_wall = vec_equal(vec_min(freedom_a, freedom_b), vec_zero());
    store_field(
        at, FIELD_SOFT,
        vec_select(at_wall, vec_splat((real)substep->wall_soft), vec_splat((real)substep->soft)));
    store_field(
        at, FIELD_RATE,
        vec_select(at_wall, vec_splat((real)substep->wall_rate), vec_splat((real)substep->rate)));
}

/* Stores an impulse, and returns its change. */
INLINE vec replace_impulse(struct slots at, size_t field, vec impulse)
{
    vec change = impulse - load_field(at, field);
    store_field(at, field, impulse);
    return change;
}

/* A relaxing pass adds the sub-step's impulse to the total, or else what it changed of that. */
INLINE vec count_impulse(struct slots at, size_t field, size_t total, vec impulse)
{
    vec change = replace_impulse(at, field, impulse);
    store_field(at, total, load_field(at, total) + (at.net->substep.relaxed ? change : impulse));
    return change;
}

/* These two store the normal impulse, and return its change. */
INLINE vec push_along_normal(struct slots at, vec gn)
{
    const struct spring spring = {load_field(point_of(at, 0), FIELD_SOFT),
                                  load_field(point_of(at, 0), FIELD_RATE)};
    const struct substep *substep = &at.net->substep;
    return replace_impulse(at, FIELD_JN,
                           pushing_impulse(load_field(at, FIELD_JN), load_field(at, FIELD_MN), gn,
                                           load_field(at, FIELD_GAP), spring,
                                           vec_splat((real)substep->inverse_length),
                                           vec_splat((real)substep->push_speed)));
}

INLINE vec relax_along_normal(struct slots at, vec gn)
{
    return count_impulse(at, FIELD_JN, FIELD_TOTAL_JN,
                         relaxing_impulse(load_field(at, FIELD_JN), load_field(at, FIELD_MN), gn,
                                          load_field(at, FIELD_GAP),
                                          vec_splat((real)at.net->substep.inverse_length)));
}

INLINE vec bouncing_impulse(struct slots at, vec jn, vec gn)
{
    const vec rebound = load_field(at, FIELD_REBOUND);
    const mask bounces = mask_and(vec_less(rebound, vec_zero()),
                                  vec_less(vec_zero(), load_field(at, FIELD_TOTAL_JN)));
    return vec_select(bounces, rigid_impulse(jn, load_field(at, FIELD_MN), gn, rebound), jn);
}

/* The bounce counts in the total alone: it must not start the next step. Returns the change. */
INLINE vec count_bounce(struct slots at, vec jn)
{
    const vec change = jn - load_field(at, FIELD_JN);
    store_field(at, FIELD_TOTAL_JN, vec_max(load_field(at, FIELD_TOTAL_JN) + change, vec_zero()));
    return change;
}

#endif
