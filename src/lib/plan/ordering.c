#include "ordering.h"

#include <string.h>

const struct ordering *const ordering_table[] = {&ordering_greedy, &ordering_manifold,
                                                 &ordering_red_black, NULL};

const struct ordering *ordering_named(const char *name)
{
    const struct ordering *const *ordering = ordering_table;
    while (*ordering && strcmp(name, (*ordering)->name) != 0)
        ordering++;
    return *ordering;
}
