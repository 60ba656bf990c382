#include "find.h"

#include "contact_list.h"
#include "suite/util/random.h"

#include <carom.h>

#include <stdlib.h>
#include <string.h>

/* A search among shapes that stand still. */
struct finder {
    const struct geometry *geometry;
    double gap;
    uint64_t
        *listed; /* pairs to leave out, as an open hash table in which 0 is free; may be null */
    size_t slots;
    struct pair_search list;
};

/* The one that holds the pair, or the free one where it would go. */
static uint64_t *slot_for(const struct finder *finder, uint64_t key)
{
    size_t k = scramble(key) % finder->slots;
    while (finder->listed[k] != 0 && finder->listed[k] != key)
        k = (k + 1) % finder->slots;
    return &finder->listed[k];
}

static size_t contacts_of(const struct finder *finder, struct pair pair,
                          struct contact_point manifold[2])
{
    struct shape image;
    const struct shape *a = &finder->list.swept[pair.a].shape,
                       *b = image_of(&finder->list, &finder->list.swept[pair.b].shape, &pair,
                                     &image);
    return finder->geometry->collide(a, b, touching_distance(a, b, finder->gap), manifold);
}

static bool is_wanted(const void *context, struct pair pair)
{
    const struct finder *finder = context;
    struct contact_point manifold[2];
    return !(finder->listed && *slot_for(finder, pair_key(pair.a, pair.b))) &&
           contacts_of(finder, pair, manifold) > 0;
}

/* Release the finder's list either way. */
static bool find_touching(struct finder *finder, const struct set *set, shape_reader *shape_of,
                          size_t most, struct failure *failure)
{
    if (!search_open(&finder->list, set))
        return FAIL(failure, "out of memory finding contacts");
    for (size_t body = 0; body < set->bodies; body++) {
        struct swept_shape *swept = &finder->list.swept[body];
        swept->shape = shape_of(set, body);
        swept->margin = gap_margin(&swept->shape, finder->gap);
    }
    finder->list.keep = is_wanted;
    finder->list.context = finder;
    finder->list.most = most;
    return find_near_pairs(&finder->list, failure);
}

static bool record_pairs(const struct finder *finder, struct set *set, size_t *coincident,
                         struct failure *failure)
{
    const struct pair_search *list = &finder->list;
    size_t most = list->count;
    for (size_t k = 0; set->shape[SHAPE_LENGTH] && k < list->count; k++)
        most += list->swept[list->pairs[k].a].shape.half_length > 0 &&
                list->swept[list->pairs[k].b].shape.half_length > 0;
    if (!clear_contacts(set, most, 0, failure))
        return false;
    for (size_t row = 0; row < list->count; row++) {
        const struct pair pair = list->pairs[row];
        struct contact_point manifold[2];
        for (size_t k = 0, count = contacts_of(finder, pair, manifold); k < count; k++) {
            record_contact(set, pair.a, pair.b, &manifold[k]);
            *coincident += manifold[k].coincident;
        }
    }
    return set->contacts <= CAROM_MAX_ROWS ||
           FAIL(failure, "the shapes make more than %zu contacts; are the radii right?",
                CAROM_MAX_ROWS);
}

bool find_contacts(struct set *set, double gap, size_t *coincident, struct failure *failure)
{
    for (size_t body = 0; set->shape[SHAPE_HEIGHT] && body < set->bodies; body++)
        if (set->shape[SHAPE_HEIGHT][body] > 0)
            return FAIL(failure,
                        "the body at %s is a box, and contacts are found only among spheres and "
                        "planes; give a table of contacts",
                        place_text(centre_of(set, body), set_space(set)->dimensions).text);
    struct finder finder = {geometry_of(set), .gap = gap};
    *coincident = 0;
    const bool good =
        find_touching(&finder, set, finder.geometry->shape_of, CAROM_MAX_ROWS, failure) &&
        record_pairs(&finder, set, coincident, failure);
    search_release(&finder.list);
    return good;
}

enum { HAS_CONTACT = 1, IS_HOLLOW = 2 };

/* A search takes as long as reading the set, so a larger one must show that a body was added. */
enum { MOST_BODIES_ALWAYS_SEARCHED = 100000 };

/* Shapes must overlap by more than the six digits that positions often have. A body with no contact
 * at all may have been added, so it counts too if it only rests on another, or bears one. */
static bool is_missed(const struct finder *finder, const unsigned char *marks, struct pair pair)
{
    const struct shape *a = &finder->list.swept[pair.a].shape,
                       *b = &finder->list.swept[pair.b].shape;
    const bool both_have_contacts = marks[pair.a] & marks[pair.b] & HAS_CONTACT;
    struct contact_point nearest[2];
    contacts_of(finder, pair, nearest);
    /* The end of a wall may be a seam, and two long bodies may be bricks, which have no caps. */
    const struct shape *wall = a->fixed ? a : b;
    const bool at_seam = nearest->flat == NO_FLAT_SIDE && wall->fixed && wall->half_length > 0 &&
                         marks[a->fixed ? pair.b : pair.a];
    if ((marks[pair.a] | marks[pair.b]) & IS_HOLLOW || at_seam ||
        (both_have_contacts && a->half_length > 0 && b->half_length > 0))
        return false;
    const double radii = a->radius + b->radius;
    return radii - nearest->distance > 1e-5 * (radii + norm(a->centre) + norm(b->centre)) ||
           (!both_have_contacts &&
            fabs(component(nearest->normal, finder->list.period.dimensions - 1)) > 0.1);
}

struct unlisted find_unlisted(const struct set *set)
{
    struct unlisted found = {.count = 0};
    bool has_shapes = set->shape[SHAPE_RADIUS] || set->shape[SHAPE_Z];
    for (size_t k = 0; k < set_space(set)->dimensions; k++)
        has_shapes &= set->shape[place_columns[k]] != NULL;
    unsigned char *marks = has_shapes ? calloc(set->bodies + 1, 1) : NULL;
    if (!marks)
        return found;
    for (size_t row = 0; row < set->contacts; row++)
        for (size_t side = 0; side < 2; side++)
            marks[(side ? set->b : set->a)[row]] |=
                HAS_CONTACT | (set_contact_value(set, CONTACT_RA + side, row) < 0 ? IS_HOLLOW : 0);
    const size_t slots = 2 * set->contacts + 1;
    struct finder finder = {geometry_of(set), 0, calloc(slots, sizeof(uint64_t)), .slots = slots};
    if (finder.listed &&
        (set->bodies <= MOST_BODIES_ALWAYS_SEARCHED || memchr(marks, 0, set->bodies))) {
        for (size_t row = 0; row < set->contacts; row++) {
            const uint32_t a = set->a[row], b = set->b[row];
            const uint64_t key = a > b ? pair_key(a, b) : pair_key(b, a);
            *slot_for(&finder, key) = key;
        }
        /* With all the bodies in one place, there would be no end to the pairs. */
        found.is_cut_short = !find_touching(&finder, set, finder.geometry->inner_shape_of,
                                            4 * set->bodies + 1000, &(struct failure){""});
    }
    for (size_t k = 0; k < finder.list.count; k++) {
        const struct pair pair = finder.list.pairs[k];
        if (is_missed(&finder, marks, pair) && found.count++ == 0) {
            found.a = pair.a;
            found.b = pair.b;
        }
    }
    search_release(&finder.list);
    free(finder.listed);
    free(marks);
    return found;
}
