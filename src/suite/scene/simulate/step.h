/* Steps a set through time as an engine would: find contacts, solve, move. */
#ifndef CAROM_SUITE_SCENE_SIMULATE_STEP_H
#define CAROM_SUITE_SCENE_SIMULATE_STEP_H

#include "stepper.h"

/* Between steps the set is the next step's first problem: its contacts, warm start and kicks. That
 * is all the state there is, so a world that begins from it goes on with the same bits. */
struct world {
    struct set *set;
    struct stepping stepping;
    const struct stepper *stepper;
    struct schemes *schemes;

    double progress; /* through the present step, from 0 up to 1 */
    size_t steps, unconverged_steps, overlapping_steps, impacts;
    size_t coincident; /* contacts whose normal had to be chosen, over all steps */
    bool kicks_replaced;
    struct step_outcome outcome; /* of the latest step */
};

/* What the kicks of a set that is a step stand for. */
double gravity_of_step(const struct set *set);

/* The world borrows the set and the solver, and must stay where it is. Release it either way. */
bool world_begin(struct world *world, struct set *set, carom_solver *solver,
                 struct stepping stepping, struct failure *failure);
bool world_step(struct world *world, struct failure *failure);
/* A step in which much happens is taken in parts, and in each the bodies move steadily. */
bool world_step_part(struct world *world, struct failure *failure);
void world_release(struct world *world);

struct energy {
    double kinetic, potential;
};

/* A velocity belongs to the middle of its step, so the height is taken there too. The sum is then
 * constant in free flight. */
struct energy world_energy(const struct world *world);

/* Of the bits of every position and velocity. */
uint64_t world_checksum(const struct world *world);

#endif
