#include "unlisted.h"

#include "broad_phase.h"
#include "suite/util/random.h"

#include <stdlib.h>
#include <string.h>

enum { HAS_CONTACT = 1, IS_HOLLOW = 2 };

/* A search takes as long as reading the set, so a larger one must show that a body was added. */
enum { MOST_BODIES_ALWAYS_SEARCHED = 100000 };

struct listed {
    uint64_t *pairs; /* an open hash table, in which 0 is free */
    size_t slots;
    unsigned char *marks; /* of each body */
};

static uint64_t key_of(uint32_t a, uint32_t b)
{
    return a > b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

/* The one that holds the key, or the free one where it would go. */
static uint64_t *slot_for(const struct listed *listed, uint64_t key)
{
    size_t k = scramble(key) % listed->slots;
    while (listed->pairs[k] != 0 && listed->pairs[k] != key)
        k = (k + 1) % listed->slots;
    return &listed->pairs[k];
}

static void mark_bodies(const struct set *set, unsigned char *marks)
{
    for (size_t row = 0; row < set->contacts; row++)
        for (size_t side = 0; side < 2; side++)
            marks[(side ? set->b : set->a)[row]] |=
                HAS_CONTACT | (set_contact_value(set, CONTACT_RA + side, row) < 0 ? IS_HOLLOW : 0);
}

/* A box counts as the largest sphere or capsule inside it. */
static body_shape inner_shape(const struct set *set, size_t body)
{
    body_shape shape = shape_of(set, body);
#if DIMENSIONS == 3
    if (set_shape_value(set, SHAPE_HEIGHT, body) > 0)
        shape.radius = fmin(fmin(set->shape[SHAPE_LENGTH][body], set->shape[SHAPE_WIDTH][body]),
                            set->shape[SHAPE_HEIGHT][body]) /
                       2;
#else
    if (has_boxes(set)) {
        shape.radius = fmin(shape.radius, shape.half_length);
        shape.half_length -= shape.radius;
    }
#endif
    return shape;
}

static bool touch(const struct pair_search *search, struct pair pair, struct contact_point *nearest)
{
    const body_shape *a = &search->shapes[pair.a];
    const body_shape b = image_of_b(search->shapes, search->period, pair);
    struct contact_point manifold[2] = {{.distance = 0}};
    const size_t count = collide_shapes(a, &b, touching_distance(a, &b, 0), manifold);
    *nearest = manifold[0];
    return count > 0;
}

static bool is_unlisted(const struct pair_search *search, struct pair pair)
{
    struct contact_point nearest;
    return *slot_for(search->context, key_of(pair.a, pair.b)) == 0 && touch(search, pair, &nearest);
}

/* Shapes must overlap by more than the six digits that positions often have. A body with no contact
 * at all may have been added, so it counts too if it only rests on another, or bears one. */
static bool is_missed(const struct pair_search *search, struct pair pair)
{
    const unsigned char *marks = ((const struct listed *)search->context)->marks;
    const body_shape *a = &search->shapes[pair.a], *b = &search->shapes[pair.b];
    const bool both_have_contacts = marks[pair.a] & marks[pair.b] & HAS_CONTACT;
    struct contact_point nearest;
    touch(search, pair, &nearest);
    /* The end of a wall may be a seam, and two long bodies may be bricks, which have no caps. */
    const bool at_seam = nearest.flat == NO_FLAT_SIDE &&
                         (a->fixed   ? half_length_of(a)
                          : b->fixed ? half_length_of(b)
                                     : 0) > 0 &&
                         marks[a->fixed ? pair.b : pair.a];
    if ((marks[pair.a] | marks[pair.b]) & IS_HOLLOW || at_seam ||
        (both_have_contacts && half_length_of(a) > 0 && half_length_of(b) > 0))
        return false;
    const double radii = a->radius + b->radius;
    return radii - nearest.distance > 1e-5 * (radii + norm(a->centre) + norm(b->centre)) ||
           (!both_have_contacts && fabs(component(nearest.normal, UP)) > 0.1);
}

struct unlisted FOR_THIS_SPACE(find_unlisted)(const struct set *set)
{
    struct unlisted found = {.count = 0};
    if (!set->shape[SHAPE_X] || !set->shape[SHAPE_Y] ||
        !set->shape[DIMENSIONS == 3 ? SHAPE_Z : SHAPE_RADIUS])
        return found;
    const struct period period = period_of(&set->box);
    const size_t slots = 2 * set->contacts + 1;
    const struct listed listed = {calloc(slots, sizeof *listed.pairs), slots,
                                  calloc(set->bodies + 1, 1)};
    body_shape *shapes = calloc(set->bodies + 1, sizeof *shapes);
    double *margins = calloc(set->bodies + 1, sizeof *margins);
    const struct pair_search search = {set->bodies, shapes,      margins, NULL,
                                       &period,     is_unlisted, &listed};
    /* With all the bodies in one place, there would be no end to the pairs. */
    struct pair_list list = {.most = 4 * set->bodies + 1000};
    if (listed.marks)
        mark_bodies(set, listed.marks);
    if (listed.pairs && listed.marks && shapes && margins &&
        (set->bodies <= MOST_BODIES_ALWAYS_SEARCHED || memchr(listed.marks, 0, set->bodies))) {
        for (size_t row = 0; row < set->contacts; row++) {
            const uint64_t key = key_of(set->a[row], set->b[row]);
            *slot_for(&listed, key) = key;
        }
        for (size_t body = 0; body < set->bodies; body++)
            shapes[body] = inner_shape(set, body);
        found.is_cut_short = !find_near_pairs(&search, &list, &(struct failure){""});
    }
    for (size_t k = 0; k < list.count; k++) {
        if (is_missed(&search, list.pairs[k]) && found.count++ == 0) {
            found.a = list.pairs[k].a;
            found.b = list.pairs[k].b;
        }
    }
    free(list.pairs);
    free(margins);
    free(shapes);
    free(listed.marks);
    free(listed.pairs);
    return found;
}
