#include "find.h"

#include "broad_phase.h"
#include "record.h"

#include <carom.h>

#include <stdlib.h>

static size_t contacts_of(const struct pair_search *search, struct pair pair,
                          struct contact_point manifold[2])
{
    const double *gap = search->context;
    const body_shape *a = &search->shapes[pair.a];
    const body_shape b = image_of_b(search->shapes, search->period, pair);
    return collide_shapes(a, &b, touching_distance(a, &b, *gap), manifold);
}

static bool is_touching(const struct pair_search *search, struct pair pair)
{
    struct contact_point manifold[2];
    return contacts_of(search, pair, manifold) > 0;
}

static bool record_pairs(const struct pair_search *search, const struct pair_list *list,
                         struct set *set, size_t *coincident, struct failure *failure)
{
    size_t most = list->count;
    for (size_t k = 0; set->shape[SHAPE_LENGTH] && k < list->count; k++)
        most += half_length_of(&search->shapes[list->pairs[k].a]) > 0 &&
                half_length_of(&search->shapes[list->pairs[k].b]) > 0;
    if (!clear_contacts(set, most, 0, failure))
        return false;
    for (size_t row = 0; row < list->count; row++) {
        const struct pair pair = list->pairs[row];
        struct contact_point manifold[2];
        for (size_t k = 0, count = contacts_of(search, pair, manifold); k < count; k++) {
            record_contact(set, pair.a, pair.b, &manifold[k]);
            *coincident += manifold[k].coincident;
        }
    }
    return set->contacts <= CAROM_MAX_ROWS ||
           FAIL(failure, "the shapes make more than %zu contacts; are the radii right?",
                CAROM_MAX_ROWS);
}

bool FOR_THIS_SPACE(find_contacts)(struct set *set, double gap, size_t *coincident,
                                   struct failure *failure)
{
    for (size_t body = 0; set->shape[SHAPE_HEIGHT] && body < set->bodies; body++)
        if (set->shape[SHAPE_HEIGHT][body] > 0)
            return FAIL(failure,
                        "the body at " POINT_FORMAT " is a box, and contacts are found only among "
                        "spheres and planes; give a table of contacts",
                        POINT_VALUES(centre_of(set, body)));
    const struct period period = period_of(&set->box);
    body_shape *shapes = calloc(set->bodies + 1, sizeof *shapes);
    double *margins = calloc(set->bodies + 1, sizeof *margins);
    const struct pair_search search = {set->bodies, shapes,      margins, NULL,
                                       &period,     is_touching, &gap};
    struct pair_list list = {.pairs = NULL};
    bool good = (shapes && margins) || FAIL(failure, "out of memory finding contacts");
    for (size_t body = 0; good && body < set->bodies; body++) {
        shapes[body] = shape_of(set, body);
        margins[body] = gap_margin(&shapes[body], gap);
    }
    *coincident = 0;
    good = good && find_near_pairs(&search, &list, failure) &&
           record_pairs(&search, &list, set, coincident, failure);
    free(shapes);
    free(margins);
    free(list.pairs);
    return good;
}
