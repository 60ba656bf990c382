#include "find.h"

#include "near.h"

#include <carom.h>

#include <stdlib.h>

struct search {
    const struct set *set;
    struct period period;
    double scale; /* 1 + gap */
    struct pair *pairs;
    size_t count, room;
};

static struct point separation(const struct search *search, struct pair pair)
{
    return minus(minus(centre_of(search->set, pair.a), centre_of(search->set, pair.b)),
                 period_shift(&search->period, pair.image[0], pair.image[1]));
}

static bool consider(void *context, struct pair pair, struct failure *failure)
{
    struct search *search = context;
    const struct set *set = search->set;
    const double *radius = set->shape[SET_RADIUS];
    if (norm(separation(search, pair)) > search->scale * (radius[pair.a] + radius[pair.b]) ||
        (set_is_fixed(set, pair.a) && set_is_fixed(set, pair.b)))
        return true;
    if (search->count == CAROM_MAX_ROWS)
        return FAIL(failure, "the discs make more than %zu contacts; are the radii right?",
                    CAROM_MAX_ROWS);
    if (search->count == search->room) {
        search->room = 2 * search->room + 1024;
        struct pair *grown = realloc(search->pairs, search->room * sizeof *grown);
        if (!grown)
            return FAIL(failure, "out of memory after finding %zu contacts", search->count);
        search->pairs = grown;
    }
    search->pairs[search->count++] = pair;
    return true;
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

static void describe(const struct search *search, struct set *set, size_t *coincident)
{
    const double *radius = set->shape[SET_RADIUS];
    set->contacts = search->count;
    for (size_t k = 0; k < search->count; k++) {
        const uint32_t a = set->a[k] = search->pairs[k].a, b = set->b[k] = search->pairs[k].b;
        const struct point between = separation(search, search->pairs[k]);
        const double apart = norm(between), overlap = radius[a] + radius[b] - apart;
        *coincident += apart == 0;
        set->contact[SET_NX][k] = apart > 0 ? (float)(between.x / apart) : 0;
        set->contact[SET_NY][k] = apart > 0 ? (float)(between.y / apart) : 1;
        /* They meet in the middle of the overlap, which a disc wholly inside the other fills. */
        const double ra = fmin(fmax(radius[a] - overlap / 2, 0), apart);
        set->contact[SET_RA][k] = (float)ra;
        set->contact[SET_RB][k] = (float)(apart - ra);
    }
}

static bool fits_the_box(const struct period *period, const struct circle *circle,
                         struct failure *failure)
{
    for (size_t k = 0; k < 2; k++) {
        const double boxes_per_unit = norm(period->across[k]);
        if (!isfinite(boxes_per_unit))
            return FAIL(failure, "the periodic box has no width");
        if (2 * circle->radius * boxes_per_unit > 1)
            return FAIL(failure,
                        "the body at (%g, %g) reaches %g across, and the periodic box is only %g "
                        "wide; are the radii right?",
                        circle->centre.x, circle->centre.y, 2 * circle->radius, 1 / boxes_per_unit);
        if (fabs(period_fraction(period, circle->centre, k)) > MOST_BOXES_AWAY)
            return FAIL(failure, "the body at (%g, %g) is more than %d periodic boxes away",
                        circle->centre.x, circle->centre.y, MOST_BOXES_AWAY);
    }
    return true;
}

bool find_contacts(struct set *set, double gap, size_t *coincident, struct failure *failure)
{
    const unsigned columns = COLUMN(SET_NX) | COLUMN(SET_NY) | COLUMN(SET_RA) | COLUMN(SET_RB);
    struct search search = {.set = set, .period = period_of(&set->box), .scale = 1 + gap};
    struct circle *circles = calloc(set->bodies + 1, sizeof *circles);
    bool good = circles || FAIL(failure, "out of memory finding contacts");
    *coincident = 0;
    for (uint32_t body = 0; good && body < set->bodies; body++) {
        circles[body] = (struct circle){centre_of(set, body),
                                        search.scale * set->shape[SET_RADIUS][body], body};
        good = fits_the_box(&search.period, &circles[body], failure);
    }
    good = good && visit_overlaps(circles, set->bodies, &search.period, consider, &search, failure);
    free(circles);
    good = good && (set_reserve_contacts(set, search.count, columns) ||
                    FAIL(failure, "out of memory for %zu contacts", search.count));
    if (good && search.count > 0)
        qsort(search.pairs, search.count, sizeof *search.pairs, compare_pairs);
    if (good)
        describe(&search, set, coincident);
    free(search.pairs);
    return good;
}
