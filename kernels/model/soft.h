/* What the soft models have in 2D and in 3D alike: all that acts along the normal. A model first
 * defines its fields. */
#ifndef CAROM_KERNELS_MODEL_SOFT_H
#define CAROM_KERNELS_MODEL_SOFT_H

#include "../law/soft.h"
#include "model.h"

#define EACH_UPDATE(X) X(UPDATE_WARM_START) X(UPDATE_PUSH) X(UPDATE_RELAX)
#define HAS_SUBSTEPS 1

/* Once the bounce is aimed, it has no more use for the restitution. */
enum { FIELD_OFFSET = FIELD_RESTITUTION };

/* A contact's impulses as one list: jn, then the components of jt, then those of jr. */
enum { LINEAR_IMPULSES = BY_DIMENSIONS(2, 4), IMPULSES = BY_DIMENSIONS(3, 7) };
enum { IMPULSE_N, IMPULSE_T, IMPULSE_R = LINEAR_IMPULSES };

INLINE size_t impulse_field(size_t k)
{
    return k == 0                ? FIELD_JN
           : k < LINEAR_IMPULSES ? FIELD_JT + (k - 1)
                                 : FIELD_JR + (k - LINEAR_IMPULSES);
}

INLINE size_t total_field(size_t k)
{
    return k < LINEAR_IMPULSES ? FIELD_TOTAL_JN + k : FIELD_TOTAL_JR + (k - LINEAR_IMPULSES);
}

INLINE size_t impulse_fields(void)
{
    return CHANGING_FIELDS;
}

/* False in room that is only for filing, or for what a manifold's first point holds. */
INLINE bool holds_field(struct slots at, size_t field)
{
    const size_t shared = group_of(FIELD_SOFT).begin;
    if (at.point > 0 && group_of(field).begin == shared)
        return false;
    return BY_DIMENSIONS(field <= FIELD_SURFACE_SPEED || field >= shared, true);
}

INLINE real kick_share(const struct network *net)
{
    return (real)net->substep.kick_share;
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

INLINE void store_restitution(struct slots at, vec restitution, vec gn0, mask live)
{
    const vec e =
        acting_restitution(restitution, gn0, vec_splat((real)at.net->substep.bounce_speed), live);
    store_field(at, FIELD_RESTITUTION, e);
    /* Threads would fight over a flag that they kept writing. */
    if (!mask_all(vec_equal(e, vec_zero())) &&
        !atomic_load_explicit(at.net->has_fast_contacts, memory_order_relaxed))
        atomic_store_explicit(at.net->has_fast_contacts, true, memory_order_relaxed);
}

#endif
