/* Finds a moving set's contacts step after step: those that there are, and those that given
 * velocities would make within the step. It neither solves nor moves. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_TRACKER_H
#define CAROM_SUITE_SCENE_COLLIDE_TRACKER_H

#include "contact_list.h"
#include "neighbours.h"

struct tracker {
    struct neighbours neighbours;
    struct supports *supports;
    bool keeps_near;  /* even the contacts that bore no load */
    double overreach; /* how far past the end of a step a contact's gap still acts, in time */
};

/* Release it either way. */
bool tracker_open(struct tracker *tracker, const struct set *set, double gap,
                  struct failure *failure);
void tracker_release(struct tracker *tracker);

/* Begins a step of `dt`, when the set has moved for `elapsed`. The contacts are those that touch,
 * and those of the set's own that bore a load and are still near. They take the set's impulses. */
bool find_present_contacts(struct tracker *tracker, const struct set *set, double elapsed,
                           double dt, struct contact_list *contacts, struct failure *failure);

/* The first impact of each pair within the step. One that a known contact stands for already is
 * left out. */
bool predict_contacts(struct tracker *tracker, struct movement movement,
                      const struct contact_list *known, struct contact_list *predicted,
                      struct failure *failure);

#endif
