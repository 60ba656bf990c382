/* Finds the contacts of a set whose shapes are boxes. In 2D a body's length is its box's width, and
 * its radius half the height, so a segment is a box too. In 3D there may be planes among them. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_BOXES_H
#define CAROM_SUITE_SCENE_COLLIDE_BOXES_H

#include "contact_list.h"

/* The body's own shape, or the capsule or sphere around it if it is a box. */
struct shape shape_around(const struct set *set, size_t body);

/* How near a point must come, in halves of the thinner box. On the boxes of `tumbler` it is Box2D's
 * own 2 cm, so that the two are timed on as many contacts. */
#define BOX_MARGIN 0.16

/* Adds a pair's points that are near, or that the movement brings near. They have one normal. */
bool add_box_contacts(const struct set *set, const struct shape *around_a,
                      const struct shape *around_b, struct pair pair, struct movement movement,
                      struct contact_list *contacts, struct failure *failure);

/* The rest is for the two spaces. */

struct oriented_box {
    struct vector centre, axis[MOST_AXES];
    double half[MOST_AXES];
    bool is_plane; /* across its last axis */
};

/* Both fill in each point, with its separation as the distance, and return how many there are. They
 * may leave out those beyond `reach`. Separations within `slop` of each other count as equal. */
size_t collide_boxes_2d(const struct oriented_box *a, const struct oriented_box *b, double reach,
                        double slop, struct contact_point manifold[CAROM_MAX_POINTS]);
size_t collide_boxes_3d(const struct oriented_box *a, const struct oriented_box *b, double reach,
                        double slop, struct contact_point manifold[CAROM_MAX_POINTS]);

/* One box's side, with an outward normal, against a point of the other. That and `between`, the
 * other's centre, are measured from the first one's centre. */
static inline struct contact_point contact_on_side(bool of_a, struct vector normal, double height,
                                                   struct vector point, struct vector between)
{
    const double separation = dot(point, normal) - height;
    const struct vector arm = minus(point, times(normal, separation)),
                        other_arm = minus(point, between);
    return (struct contact_point){.normal = of_a ? times(normal, -1) : normal,
                                  .arm_a = of_a ? arm : other_arm,
                                  .arm_b = of_a ? other_arm : arm,
                                  .distance = separation,
                                  .flat = of_a ? SIDE_OF_A : SIDE_OF_B};
}

#endif
