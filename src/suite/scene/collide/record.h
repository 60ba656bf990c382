/* Writes contacts that were found into a set. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_RECORD_H
#define CAROM_SUITE_SCENE_COLLIDE_RECORD_H

#include "geometry.h"

/* Empties the set's contacts, and makes room for `record_contact`, with those of these further
 * columns that its space has. The contacts are round unless a body with a flat side can turn. */
bool clear_contacts(struct set *set, size_t room, unsigned columns, struct failure *failure);

/* Adds a contact to a set that has room for it, in the set's own form. */
void record_contact(struct set *set, uint32_t a, uint32_t b, const struct contact_point *contact);

/* A set's own columns, in the order that `motion_of` takes. */
static inline void list_velocities(const struct set *set, struct reals velocity[MOTION_VALUES])
{
    for (size_t k = 0; k < MOTION_VALUES; k++)
        velocity[k] = set->body[SPACE.velocity[k]];
}

#endif
