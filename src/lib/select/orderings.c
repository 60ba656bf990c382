#include "orderings.h"

#include <string.h>

const struct ordering ordering_greedy = {"greedy", colour_greedily, false};
const struct ordering ordering_manifold = {"manifold", colour_greedily, true};
const struct ordering ordering_red_black = {"red-black", colour_red_black, false};

const struct ordering *const ordering_table[] = {&ordering_greedy, &ordering_manifold,
                                                 &ordering_red_black, NULL};

const struct ordering *ordering_named(const char *name)
{
    const struct ordering *const *ordering = ordering_table;
    while (*ordering && strcmp(name, (*ordering)->name) != 0)
        ordering++;
    return *ordering;
}
