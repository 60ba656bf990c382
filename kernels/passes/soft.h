/* What the passes of a step share in 2D and in 3D. */
#ifndef CAROM_KERNELS_PASSES_SOFT_H
#define CAROM_KERNELS_PASSES_SOFT_H

#include "../model/soft.h"

/* The bounce works on the totals, as the other passes do on a sub-step's impulses. */
INLINE size_t working_field(enum update update, size_t k)
{
    return update == UPDATE_BOUNCE ? total_field(k) : impulse_field(k);
}

INLINE vec load_working(enum update update, struct slots at, size_t k)
{
    return load_field(at, working_field(update, k));
}

/* Stores an impulse, and returns its change. */
INLINE vec replace_impulse(struct slots at, size_t field, vec impulse)
{
    vec change = impulse - load_field(at, field);
    store_field(at, field, impulse);
    return change;
}

/* A relaxing pass adds the sub-step's impulse to the total, or else what it changed of that. */
INLINE vec count_impulse(enum update update, struct slots at, size_t k, vec impulse)
{
    const vec change = replace_impulse(at, working_field(update, k), impulse);
    if (update == UPDATE_RELAX)
        store_field(at, total_field(k),
                    load_field(at, total_field(k)) + (at.net->substep.relaxed ? change : impulse));
    return change;
}

/* These three store the normal impulse, and return its change. */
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
    return count_impulse(UPDATE_RELAX, at, IMPULSE_N,
                         relaxing_impulse(load_field(at, FIELD_JN), load_field(at, FIELD_MN), gn,
                                          load_field(at, FIELD_GAP),
                                          vec_splat((real)at.net->substep.inverse_length)));
}

INLINE vec bounce_along_normal(struct slots at, vec gn)
{
    return replace_impulse(at, FIELD_TOTAL_JN,
                           rigid_impulse(load_field(at, FIELD_TOTAL_JN), load_field(at, FIELD_MN),
                                         gn, load_field(at, FIELD_OFFSET)));
}

#endif
