/* Finds the contacts of a set whose shapes are boxes. A body's length is its box's width, and its
 * radius half the height, so a segment is a box too. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_BOXES_H
#define CAROM_SUITE_SCENE_COLLIDE_BOXES_H

#include "contact_list.h"
#include "neighbours.h"

/* The points that are near, or that the movement brings near, when the set has moved for `elapsed`.
 * The two of a face have one normal. They take the set's impulses. The list then holds a capsule
 * around each box. */
bool find_box_contacts(struct neighbours *neighbours, const struct set *set, double elapsed,
                       struct movement movement, struct contact_list *contacts,
                       struct failure *failure);

#endif
