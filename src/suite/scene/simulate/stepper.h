/* The part of a world that depends on its space: the tracker, and the scheme that uses it. */
#ifndef CAROM_SUITE_SCENE_SIMULATE_STEPPER_H
#define CAROM_SUITE_SCENE_SIMULATE_STEPPER_H

#include "stepping.h"
#include "suite/util/failure.h"

struct schemes;

struct stepper {
    /* Whether the set's shapes are of kinds that it can follow. */
    bool (*can_move)(const struct set *set, bool soft, struct failure *failure);
    /* The schemes borrow the rest. Release them either way. */
    bool (*open)(struct schemes **schemes, struct set *set, carom_solver *solver,
                 const struct stepping *stepping, struct failure *failure);
    void (*release)(struct schemes *schemes);
    /* Makes the set the next problem, at that progress through a step. Adds to `coincident`. */
    bool (*prepare)(struct schemes *schemes, double progress, size_t *coincident,
                    struct failure *failure);
    /* Solves it, moves the bodies, and adds to the progress and the outcome. */
    bool (*advance)(struct schemes *schemes, double *progress, struct step_outcome *outcome,
                    struct failure *failure);
    /* Of the broad phase, so far. */
    size_t (*search_work)(const struct schemes *schemes);
    /* The deepest overlap, and the largest speed at a body's edge. It reads no contacts. */
    bool (*measure)(const struct set *set, double *overlap, double *speed, struct failure *failure);
};

extern const struct stepper stepper_2d, stepper_3d;

static inline const struct stepper *stepper_for(const struct set *set)
{
    return set->is_3d ? &stepper_3d : &stepper_2d;
}

/* What the first three velocities change. A sphere's turning changes nothing. */
enum { COORDINATES = 3 };

static inline enum shape_column coordinate_column(const struct set *set, size_t k)
{
    return k < 2 ? SHAPE_X + k : set->is_3d ? SHAPE_Z : SHAPE_ANGLE;
}

static inline const double *heights_of(const struct set *set)
{
    return set->shape[set->is_3d ? SHAPE_Z : SHAPE_Y];
}

#endif
