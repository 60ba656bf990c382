/* What the two stages of the rigid scheme share. Each goes in rounds: it solves, predicts what the
 * solution's velocities would strike, and adds those contacts. */
#ifndef CAROM_SUITE_SCENE_SIMULATE_RIGID_ROUNDS_H
#define CAROM_SUITE_SCENE_SIMULATE_RIGID_ROUNDS_H

#include "stepping.h"
#include "suite/scene/collide/tracker.h"
#include "suite/solve/solve_set.h"

/* Each round carries an impact one body further along a chain. A retry adds no contact. */
enum { MOST_ROUNDS = 64, MOST_RETRIES = 4 };

struct body_impacts {
    double earliest;    /* the time of its first predicted contact */
    bool struck;        /* this round adds a contact to it */
    int strikes;        /* the rounds that have */
    struct motion gain; /* from the impulses of all its contacts */
};

/* It borrows the first five, and owns the rest. */
struct rigid_scheme {
    struct set *set;
    carom_solver *solver;
    struct tracker *tracker;
    const struct stepping *stepping;

    struct reals velocity[MOTION_VALUES]; /* the set's own columns */
    double dt;                            /* of the present part of the step */
    bool has_kick;                        /* the first part has all of it */
    struct contact_list contacts, predicted;
    struct solution solution; /* after a solve, its velocities are those at which to move */
    struct body_impacts *bodies;
    struct reals unit_inv_mass, unit_inv_inertia;
};

/* Into the scheme's solution. */
bool solve_problem(struct rigid_scheme *scheme, const struct set *problem, double tolerance,
                   carom_outcome *outcome, struct failure *failure);
bool predict_from_solution(struct rigid_scheme *scheme, struct failure *failure);

static inline struct movement movement_of(const struct rigid_scheme *scheme)
{
    return (struct movement){scheme->solution.velocity, scheme->dt};
}

bool any_sinks(const struct rigid_scheme *scheme, double slops);

/* Returns false if the part is as short as it may be. What was predicted for the longer one goes.
 */
bool halve_part(struct rigid_scheme *scheme);

#endif
