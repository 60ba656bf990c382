/* Finds the contacts of a set whose shapes are boxes. A body's length is its box's width, and its
 * radius half the height, so a segment is a box too. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_BOXES_H
#define CAROM_SUITE_SCENE_COLLIDE_BOXES_H

#include "contact_list.h"

struct shape capsule_around_box(const struct set *set, size_t body);

/* Adds a pair's points that are near, or that the movement brings near. The two of a face have one
 * normal. */
bool add_box_contacts(const struct set *set, const struct shape *around_a,
                      const struct shape *around_b, struct pair pair, struct movement movement,
                      struct contact_list *contacts, struct failure *failure);

#endif
