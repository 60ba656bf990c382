/* Finds a moving set's contacts step after step: those that there are, and those that given
 * velocities would make within the step. It neither solves nor moves. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_TRACKER_H
#define CAROM_SUITE_SCENE_COLLIDE_TRACKER_H

#include "contact_list.h"

struct tracker {
    const struct set *set;
    const struct geometry *geometry;
    shape_reader *shape_of;
    bool keeps_near;  /* even the contacts that bore no load; none then takes a warm start */
    double overreach; /* how far past the end of a step a contact's gap still acts, in time */

    struct contact_list contacts, predicted;
    struct motion *motions; /* the set's own, when the step began */
    struct shape *shapes;   /* as they are now */
    double gap;
    struct supports *supports;
    bool has_boxes;

    /* The pairs that may touch within a step. Each body has a skin around the path that it was on
     * when the list was made, and the list is made again once a body leaves its skin. It may hold
     * any number of other pairs, so nothing that is computed from it depends on its age. */
    struct pair_search neighbours; /* with the shapes as they were, and their travels in its life */
    double age, lifetime;
};

/* It borrows the set. Release it either way. */
bool tracker_open(struct tracker *tracker, const struct set *set, double gap,
                  struct failure *failure);
void tracker_release(struct tracker *tracker);

/* Takes the set's shapes and motions, when it has moved for `elapsed`. */
void tracker_follow(struct tracker *tracker, double elapsed);

/* Begins a step. The contacts are those that touch, and those of the set's own that bore a load and
 * are still near. They take the set's impulses. Boxes are looked ahead for only here, by the
 * movement that is expected. */
bool tracker_find(struct tracker *tracker, struct movement expected, struct failure *failure);

/* The first impact of each pair within the step. One that a contact stands for already is left out.
 */
bool tracker_predict(struct tracker *tracker, struct movement movement, struct failure *failure);

#endif
