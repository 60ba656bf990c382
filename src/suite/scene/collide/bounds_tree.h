/* A bounding volume hierarchy, built from the top down. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_BOUNDS_TREE_H
#define CAROM_SUITE_SCENE_COLLIDE_BOUNDS_TREE_H

#include "bounds.h"

/* The first nodes are the leaves, one for each body that is not a plane. */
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
