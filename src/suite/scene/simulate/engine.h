/* Keeps a set's bodies and contacts in a solver from step to step, as an engine would, and hands
 * over only what has changed. All that it knows is in the set's columns, so an engine that opens on
 * a saved set goes on with the same bits. */
#ifndef CAROM_SUITE_SCENE_SIMULATE_ENGINE_H
#define CAROM_SUITE_SCENE_SIMULATE_ENGINE_H

#include "changes.h"
#include "suite/scene/collide/contact_list.h"

struct engine {
    carom_solver *solver;
    struct set *set;
    carom_manifold material; /* with no points */
    double
        recycling; /* a manifold stays until it is out by this angle, or this share of its size */

    carom_handle *bodies;
    carom_body_state_3d *states; /* after the latest step */
    struct contact_list held;    /* the solver's points, in order of their pairs */
    struct contact_list next;
    bool is_empty;          /* it has had no update since it was loaded */
    bool is_in_order;       /* and no addition since its first */
    struct changes changes; /* since the latest step */
};

/* Give it the first four members. It takes over the set's contacts, which reach the solver with the
 * first update. Release it either way. */
bool engine_open(struct engine *engine, struct failure *failure);
void engine_release(struct engine *engine);

/* Makes these the solver's contacts. Each takes the warm start of the nearest that it had. */
bool engine_update(struct engine *engine, const struct contact_list *found,
                   struct failure *failure);

/* Steps, and reads the states. Then either take the step, or load the set again. */
bool engine_advance(struct engine *engine, carom_outcome *outcome, struct failure *failure);

/* Moves the set's bodies, and adds the contacts that took an impulse after having none. */
bool engine_take_step(struct engine *engine, size_t *impacts, struct failure *failure);

/* Empties the solver, and gives it the set's bodies. The held contacts follow with the next update.
 */
bool engine_load(struct engine *engine, struct failure *failure);

/* Of three numbers and a spin, as the library has them. */
static inline struct motion motion_from(const struct set *set, const double *linear,
                                        const double *angular)
{
    return set->space == SPACE_2D ? (struct motion){{linear[0], linear[1], 0}, {0, 0, angular[0]}}
                                  : (struct motion){vector_from(linear), vector_from(angular)};
}

#endif
