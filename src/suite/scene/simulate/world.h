/* Steps a set through time as an engine would: find contacts, solve, move. */
#ifndef CAROM_SUITE_SCENE_SIMULATE_WORLD_H
#define CAROM_SUITE_SCENE_SIMULATE_WORLD_H

#include "engine.h"
#include "suite/scene/collide/tracker.h"
#include "suite/solve/solve_set.h"

enum { FRICTION, RESTITUTION, TANGENTIAL_RESTITUTION };

struct stepping {
    double dt, gravity, gap; /* gravity acts along -y, or -z in 3D */
    /* A set's own stand, and a NaN is otherwise 0. */
    double material[MATERIALS];
    int sweeps;                  /* the cap of each solve */
    double tolerance;            /* 0 for 1e-5 of the step's largest speed */
    const struct method *method; /* null for Gauss-Seidel */

    /* The soft scheme takes these in place of the gap, the sweeps, the tolerance and the method. */
    bool soft;
    struct settings settings;
    double rolling_resistance; /* NaN for the set's own, or else 0 */
    bool is_game; /* it takes each step once, and keeps a manifold as it is for longer */
};

struct step_outcome {
    carom_outcome solve; /* of the last solve for velocities */
    size_t contacts, solves;
    size_t impacts; /* contacts that took an impulse, having had none in the step before */
    bool unconverged;
    bool overlaps; /* it could not keep some bodies from sinking deep into each other */
};

/* Between steps the set is the next step's first problem: its contacts, warm start, colours and
 * kicks. That is all the state there is, so a world that begins from it goes on with the same bits.
 */
struct world {
    struct set *set;
    carom_solver *solver;
    struct stepping stepping;
    const struct scheme *scheme;
    struct tracker tracker;
    struct motion *moving; /* at which the bodies go through the step, as far as that is known */
    double dt;             /* of the present part of the step */

    /* The rigid scheme's own. */
    struct solution solution;
    struct body_impacts *bodies;
    struct reals unit_inv_mass, unit_inv_inertia;

    struct engine engine; /* the soft scheme's */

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

/* The rest is for the schemes, which docs/scenes.md describes. */

struct scheme {
    bool (*open)(struct world *world, struct failure *failure);
    /* Makes the set the next problem. The tracker has followed it. */
    bool (*prepare)(struct world *world, struct failure *failure);
    /* Solves it, moves the bodies, and adds to the outcome. It may shorten the part. */
    bool (*advance)(struct world *world, struct failure *failure);
};

extern const struct scheme rigid_scheme, soft_scheme;

/* Writes the contacts into the set, with the material and the warm start, as far as those
 * are among these columns. */
bool world_pose(struct world *world, const struct contact_list *contacts, column_mask columns,
                struct failure *failure);

static inline struct movement movement_of(const struct world *world)
{
    return (struct movement){world->moving, world->dt};
}

/* Whether the movement leaves one of these contacts more than so many slops deep. */
bool any_sinks(const struct world *world, const struct contact_list *list, double slops);

#endif
