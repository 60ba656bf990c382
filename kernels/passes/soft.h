/* What the passes of a step share in 2D and in 3D. */
#ifndef CAROM_KERNELS_PASSES_SOFT_H
#define CAROM_KERNELS_PASSES_SOFT_H

#include "../model/soft.h"
#include "passes.h"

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

INLINE vec normal_impulse(enum update update, struct slots at, vec gn)
{
    const struct substep *substep = &at.net->substep;
    const vec jn = load_working(update, at, IMPULSE_N), mass = load_field(at, FIELD_MN),
              inverse_h = vec_splat((real)substep->inverse_length);
    if (update == UPDATE_BOUNCE)
        return rigid_impulse(jn, mass, gn, load_field(at, FIELD_OFFSET));
    if (update == UPDATE_RELAX)
        return relaxing_impulse(jn, mass, gn, load_field(at, FIELD_GAP), inverse_h);
    const struct spring spring = {load_field(point_of(at, 0), FIELD_SOFT),
                                  load_field(point_of(at, 0), FIELD_RATE)};
    return pushing_impulse(jn, mass, gn, load_field(at, FIELD_GAP), spring, inverse_h,
                           vec_splat((real)substep->push_speed));
}

/* Each space defines these. The manifold is what an update carries from one point and one impulse
 * to the next. */
struct manifold;
INLINE void find_gaps(struct slots at);
INLINE vec normal_velocity(struct slots at, const struct manifold *m);
INLINE void add_normal(struct slots at, struct manifold *m, vec change);
INLINE void add_warm_start(struct slots at, struct manifold *m);
INLINE void resist_rolling(enum update update, struct slots at, struct manifold *m);
INLINE void resist_sliding(enum update update, struct slots at, struct manifold *m);

INLINE void resolve_normal(enum update update, struct slots at, struct manifold *m)
{
    if (update == UPDATE_WARM_START)
        add_warm_start(at, m);
    else
        add_normal(at, m,
                   count_impulse(update, at, IMPULSE_N,
                                 normal_impulse(update, at, normal_velocity(at, m))));
}

/* All points take their load before any resists, so that a box rests evenly. */
enum {
    STAGE_GAPS,
    STAGE_NORMAL,
    STAGE_FRICTION = STAGE_NORMAL + POINTS,
    SOFT_STAGES = STAGE_FRICTION + POINTS
};

INLINE bool has_friction(enum update update)
{
    return update == UPDATE_RELAX || update == UPDATE_BOUNCE;
}

INLINE void take_stage(enum update update, size_t stage, struct slots at, struct manifold *m)
{
    const bool resists = has_friction(update);
    if (update == UPDATE_RELAX && stage == STAGE_GAPS)
        find_gaps(at);
    if (stage >= STAGE_NORMAL && stage < STAGE_FRICTION)
        resolve_normal(update, point_of(at, stage - STAGE_NORMAL), m);
    if (resists && stage == STAGE_FRICTION && at.net->substep.rolls) {
        UNROLL_FEW_POINTS
        for (struct slots point = at; point.point < POINTS; point.point++)
            resist_rolling(update, point, m);
    }
    if (resists && stage >= STAGE_FRICTION)
        resist_sliding(update, point_of(at, stage - STAGE_FRICTION), m);
}

#endif
