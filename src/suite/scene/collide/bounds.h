/* The bounding volume of the broad phase: a rectangle or a cuboid with a radius around it, at the
 * start of a motion and at its end. It fits one capsule or sphere exactly, however long or large.
 * Both ends are kept, so that shapes which move together stay as far apart as they were. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_BOUNDS_H
#define CAROM_SUITE_SCENE_COLLIDE_BOUNDS_H

#include "geometry.h"

enum { AT_START, AT_END, ENDS };

/* The axes in which a volume is upright. Only segments turn them, and so only about z. */
struct frame {
    double cosine, sine;
};

#define WORLD_FRAME ((struct frame){1, 0})

static inline struct vector in_frame(struct frame frame, struct vector a)
{
    return frame.sine == 0 ? a
                           : (struct vector){frame.cosine * a.x + frame.sine * a.y,
                                             frame.cosine * a.y - frame.sine * a.x, a.z};
}

struct bounds {
    struct frame frame;
    double radius;
    struct cuboid {
        struct vector centre;
        struct vector half; /* along each axis of the frame; a shape's length is the first */
    } at[ENDS];
};

/* From its centre, along a unit direction, without the radius. */
static inline double bounds_extent(const struct bounds *bounds, size_t end, struct vector direction)
{
    return dot(magnitudes(in_frame(bounds->frame, direction)), bounds->at[end].half);
}

/* Both the offset and the reach change linearly, so what is clear on one side at both ends of the
 * motion is clear throughout. */
static inline bool is_clear(double start, double start_reach, double end, double end_reach)
{
    const double rounding = 1 + 0x1p-46;
    return fabs(start) > rounding * start_reach && (start > 0 ? end : -end) > rounding * end_reach;
}

/* Holds both, with room for its own rounding. */
struct bounds bounds_around(const struct bounds *a, const struct bounds *b, struct frame frame);

/* False only if a and the shifted b stay apart throughout the motion. */
bool bounds_may_touch(const struct bounds *a, const struct bounds *b, struct vector shift);

/* Of a hierarchy of bounds. The first nodes are the leaves, one for each body that is not a plane.
 */
struct tree_node {
    struct bounds bounds;
    double width;      /* of a branch; a search opens the wider of two first */
    uint32_t child[2]; /* a leaf has its body in the first */
    bool fixed;        /* so is every body below it */
};

/* Reorders the leaves, of which there is at least one, and puts one fewer branches after them.
 * Returns the root, and adds the leaves that it sorted to `work`. */
uint32_t build_tree(struct tree_node *nodes, size_t leaves, size_t *work);

#endif
