#include "find.h"

#include "bounding_circles.h"

#include <carom.h>

#include <stdlib.h>

struct search {
    const struct set *set;
    struct period period;
    double gap, ahead;
    struct capsule *shapes;
    double *margins; /* how far past its surface a shape may find a contact */
    struct pair *pairs;
    size_t count, room;
};

static struct point velocity_at(const struct set *set, size_t body, struct point arm)
{
    return plus((struct point){set->body[BODY_VX][body], set->body[BODY_VY][body]},
                times(left_of(arm), set->body[BODY_OMEGA][body]));
}

static double travel(const struct search *search, size_t body)
{
    if (search->ahead == 0)
        return 0;
    const double swing =
        fabsf(search->set->body[BODY_OMEGA][body]) * search->shapes[body].half_length;
    return search->ahead * (norm(velocity_at(search->set, body, (struct point){0, 0})) + swing);
}

static size_t contacts_of(const struct search *search, struct pair pair,
                          struct contact_point manifold[2])
{
    const struct capsule *a = &search->shapes[pair.a];
    struct capsule b = search->shapes[pair.b];
    if (a->fixed && b.fixed)
        return 0;
    b.centre = plus(b.centre, period_shift(&search->period, pair.image[0], pair.image[1]));
    const double radii = a->radius + b.radius;
    const double touching = radii > 0 ? (1 + search->gap) * radii
                                      : search->gap * 2 * fmin(a->half_length, b.half_length);
    const size_t count = collide_capsules(
        a, &b, touching + travel(search, pair.a) + travel(search, pair.b), manifold);
    if (search->ahead == 0)
        return count;
    size_t kept = 0;
    for (size_t k = 0; k < count; k++) {
        const double gn = dot(minus(velocity_at(search->set, pair.a, manifold[k].arm_a),
                                    velocity_at(search->set, pair.b, manifold[k].arm_b)),
                              manifold[k].normal);
        if (manifold[k].distance + search->ahead * (gn < 0 ? gn : 0) <=
            touching + rounding_between(a, &b))
            manifold[kept++] =
                manifold[k].distance > radii ? at_surfaces(manifold[k], a, &b) : manifold[k];
    }
    return kept;
}

static int compare_pairs(const void *left, const void *right)
{
    const struct pair *p = left, *q = right;
    if (p->a != q->a)
        return p->a < q->a ? -1 : 1;
    if (p->b != q->b)
        return p->b < q->b ? -1 : 1;
    return p->image[0] != q->image[0] ? p->image[0] - q->image[0] : p->image[1] - q->image[1];
}

static bool too_many(struct failure *failure)
{
    return FAIL(failure, "the shapes make more than %zu contacts; are the radii right?",
                CAROM_MAX_ROWS);
}

static bool keep_if_touching(void *context, struct pair pair, struct failure *failure)
{
    struct search *search = context;
    struct contact_point manifold[2];
    if (contacts_of(search, pair, manifold) == 0)
        return true;
    if (search->count == CAROM_MAX_ROWS)
        return too_many(failure);
    if (search->count == search->room) {
        search->room = 2 * search->room + 16;
        struct pair *grown = realloc(search->pairs, search->room * sizeof *grown);
        if (!grown)
            return FAIL(failure, "out of memory after finding %zu contacts", search->count);
        search->pairs = grown;
    }
    search->pairs[search->count++] = pair;
    return true;
}

static bool find_pairs(struct search *search, struct failure *failure)
{
    const size_t bodies = search->set->bodies;
    for (size_t body = 0; body < bodies; body++) {
        const struct capsule *shape = &search->shapes[body];
        search->shapes[body] = capsule_of(search->set, body);
        search->margins[body] =
            fmax(search->gap, 0) * (shape->radius > 0 ? shape->radius : shape->half_length) +
            travel(search, body);
    }
    struct circle *circles;
    size_t count;
    const bool good =
        bound_with_circles(search->shapes, search->margins, bodies, &search->period, &circles,
                           &count, failure) &&
        visit_overlaps(circles, count, &search->period, keep_if_touching, search, failure);
    free(circles);
    return good;
}

/* Counts them out by a, which leaves only each body's few to compare. */
static bool sort_pairs(struct search *search)
{
    const size_t bodies = search->set->bodies;
    uint32_t *first = calloc(bodies + 1, sizeof *first);
    struct pair *sorted = calloc(search->count + 1, sizeof *sorted);
    const bool good = first && sorted;
    if (good) {
        for (size_t k = 0; k < search->count; k++)
            first[search->pairs[k].a]++;
        for (size_t body = 0; body < bodies; body++)
            first[body + 1] += first[body];
        for (size_t k = 0; k < search->count; k++)
            sorted[--first[search->pairs[k].a]] = search->pairs[k];
        for (size_t body = 0; body < bodies; body++)
            qsort(sorted + first[body], first[body + 1] - first[body], sizeof *sorted,
                  compare_pairs);
    }
    free(first);
    free(search->pairs);
    search->pairs = sorted;
    return good;
}

/* A wall that cannot turn needs no arm, so discs in a box keep the leaner form. */
static bool needs_arms(const struct set *set)
{
    for (size_t body = 0; set->shape[SHAPE_LENGTH] && body < set->bodies; body++)
        if (set->shape[SHAPE_LENGTH][body] > 0 &&
            (set->body[BODY_INV_INERTIA][body] > 0 || set->body[BODY_OMEGA][body] != 0))
            return true;
    return false;
}

static bool record_pairs(const struct search *search, struct set *set, size_t *coincident,
                         struct failure *failure)
{
    const unsigned arms = needs_arms(set) ? GENERAL_COLUMNS : ROUND_COLUMNS;
    set_drop_contact_columns(set, (GENERAL_COLUMNS | ROUND_COLUMNS) & ~arms);
    set->contacts = 0;
    /* Pieces of two long shapes find the same pair many times. */
    size_t unique = 0;
    for (size_t k = 0; k < search->count; k++)
        if (unique == 0 || compare_pairs(&search->pairs[unique - 1], &search->pairs[k]) != 0)
            search->pairs[unique++] = search->pairs[k];
    size_t most = unique;
    for (size_t k = 0; set->shape[SHAPE_LENGTH] && k < unique; k++)
        most += search->shapes[search->pairs[k].a].half_length > 0 &&
                search->shapes[search->pairs[k].b].half_length > 0;
    if (!set_reserve_contacts(set, most, COLUMN(CONTACT_NX) | COLUMN(CONTACT_NY) | arms))
        return FAIL(failure, "out of memory for %zu contacts", most);
    for (const struct pair *pair = search->pairs; pair < search->pairs + unique; pair++) {
        struct contact_point manifold[2];
        for (size_t k = 0, count = contacts_of(search, *pair, manifold); k < count; k++) {
            record_contact(set, pair->a, pair->b, &manifold[k]);
            *coincident += manifold[k].coincident;
        }
    }
    return set->contacts <= CAROM_MAX_ROWS || too_many(failure);
}

bool find_contacts_ahead(struct set *set, double gap, double ahead, size_t *coincident,
                         struct failure *failure)
{
    struct search search = {.set = set,
                            .period = period_of(&set->box),
                            .gap = gap,
                            .ahead = ahead,
                            .shapes = calloc(set->bodies + 1, sizeof(struct capsule)),
                            .margins = calloc(set->bodies + 1, sizeof(double))};
    *coincident = 0;
    const bool good =
        ((search.shapes && search.margins) || FAIL(failure, "out of memory finding contacts")) &&
        find_pairs(&search, failure) &&
        (sort_pairs(&search) || FAIL(failure, "out of memory for %zu contacts", search.count)) &&
        record_pairs(&search, set, coincident, failure);
    free(search.shapes);
    free(search.margins);
    free(search.pairs);
    return good;
}

bool find_contacts(struct set *set, double gap, size_t *coincident, struct failure *failure)
{
    return find_contacts_ahead(set, gap, 0, coincident, failure);
}
