#include "orderings.h"

#include <string.h>

enum {
    IN_2D = 1 << MODEL_RIGID_2D | 1 << MODEL_SOFT_2D,
    IN_STEPS = 1 << MODEL_SOFT_2D | 1 << MODEL_SOFT_3D
};

const struct ordering ordering_greedy = {"greedy", colour_greedily, FOLLOWS_ROWS, 0};
const struct ordering ordering_manifold = {"manifold", colour_greedily, FOLLOWS_ROWS, IN_2D};
const struct ordering ordering_red_black = {"red-black", colour_red_black, FOLLOWS_ROWS, 0};
const struct ordering ordering_hashed = {"hashed", colour_by_keys, FOLLOWS_KEYS, IN_STEPS};
const struct ordering ordering_given = {"given", colour_as_given, FOLLOWS_COLOURS, IN_STEPS};

const struct ordering *const ordering_table[] = {&ordering_greedy,    &ordering_manifold,
                                                 &ordering_red_black, &ordering_hashed,
                                                 &ordering_given,     NULL};

const struct ordering *ordering_named(const char *name)
{
    const struct ordering *const *ordering = ordering_table;
    while (*ordering && strcmp(name, (*ordering)->name) != 0)
        ordering++;
    return *ordering;
}
