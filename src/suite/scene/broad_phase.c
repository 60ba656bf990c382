/* Compares a tree of bounds with itself, and in a periodic box with its own images too. */
#include "broad_phase.h"

#include "bounds_tree.h"
#include "suite/util/progress.h"

#include <carom.h>

#include <stdlib.h>

enum { MOST_BOXES_AWAY = 1000000, MOST_IMAGES = 1000000 };

struct traversal {
    const struct pair_search *search;
    struct tree_node *nodes;
    struct pair_list *list;
    struct failure *failure;
    int32_t image[2]; /* of the second node of each comparison */
    struct point shift;
};

/* The tree holds each shape's image in the box, which is so many edges back. */
static double wraps_of(const struct pair_search *search, size_t body, size_t edge)
{
    return floor(period_fraction(search->period, search->shapes[body].centre, edge));
}

static bool is_periodic(const struct period *period)
{
    return dot(period->across[0], period->across[0]) + dot(period->across[1], period->across[1]) !=
           0;
}

static bool fits_the_box(const struct pair_search *search, size_t body, struct failure *failure)
{
    const struct capsule *shape = &search->shapes[body];
    for (size_t k = 0; k < 2; k++) {
        const double boxes_per_unit = norm(search->period->across[k]);
        if (!isfinite(boxes_per_unit))
            return FAIL(failure, "the periodic box has no width");
        if (2 * shape->radius * boxes_per_unit > 1)
            return FAIL(failure,
                        "the body at (%g, %g) reaches %g across, and the periodic box is only %g "
                        "wide; are the radii right?",
                        shape->centre.x, shape->centre.y, 2 * shape->radius, 1 / boxes_per_unit);
        if (fabs(wraps_of(search, body, k)) > MOST_BOXES_AWAY)
            return FAIL(failure, "the body at (%g, %g) is more than %d periodic boxes away",
                        shape->centre.x, shape->centre.y, MOST_BOXES_AWAY);
    }
    return true;
}

static bool make_leaf(const struct pair_search *search, uint32_t body, struct tree_node *leaf,
                      struct failure *failure)
{
    const double largest = 1e150; /* squares must stay finite */
    const struct period *period = search->period;
    const struct capsule *shape = &search->shapes[body];
    const struct point travel = search->travels ? search->travels[body] : (struct point){0, 0};
    const double radius = shape->radius + search->margins[body];
    const double moved = fabs(travel.x) + fabs(travel.y);
    const double extent = fabs(shape->centre.x) + fabs(shape->centre.y) + shape->half_length;
    if (!(extent + radius + moved < largest))
        return FAIL(failure, "the body at (%g, %g) reaches past %g; use units nearer 1",
                    shape->centre.x, shape->centre.y, largest);

    /* What is rounded, here and in the narrow phase. Two discs at rest lose nothing by being far.
     */
    double rounded = moved + (shape->half_length > 0 ? extent : 0);
    struct point start = shape->centre;
    if (is_periodic(period)) {
        if (!fits_the_box(search, body, failure))
            return false;
        start = minus(start,
                      period_shift(period, wraps_of(search, body, 0), wraps_of(search, body, 1)));
        rounded += extent + norm(period->corner) + norm(period->edge[0]) + norm(period->edge[1]);
    }
    const struct point end = plus(start, travel), lost = minus(minus(end, start), travel);
    *leaf = (struct tree_node){
        {shape->axis,
         radius + 0x1p-46 * rounded,
         {{start, {shape->half_length, 0}},
          {end,
           {shape->half_length + fabs(dot(shape->axis, lost)), fabs(cross(shape->axis, lost))}}}},
        {body, 0},
        shape->fixed};
    return true;
}

static bool add_pair(struct traversal *traversal, uint32_t one, uint32_t other)
{
    const struct pair_search *search = traversal->search;
    struct pair_list *list = traversal->list;
    struct pair pair = {one > other ? one : other, one > other ? other : one, {0, 0}};
    for (size_t k = 0; k < 2 && is_periodic(search->period); k++)
        pair.image[k] = (int32_t)(wraps_of(search, pair.a, k) - wraps_of(search, pair.b, k)) +
                        (one > other ? traversal->image[k] : -traversal->image[k]);
    if (one == other || (search->keep && !search->keep(search, pair)))
        return true;
    if (list->count == CAROM_MAX_ROWS)
        return FAIL(traversal->failure,
                    "the shapes make more than %zu contacts; are the radii right?", CAROM_MAX_ROWS);
    if (list->count == list->room) {
        struct pair *grown = realloc(list->pairs, (2 * list->room + 16) * sizeof *grown);
        if (!grown)
            return FAIL(traversal->failure, "out of memory after finding %zu contacts",
                        list->count);
        list->pairs = grown;
        list->room = 2 * list->room + 16;
    }
    list->pairs[list->count++] = pair;
    return true;
}

/* The wider node is opened first. A long one may be long because each of its shapes is. */
static double width_of(const struct bounds *bounds)
{
    const struct rectangle *at = bounds->at;
    const double along = at[0].half[0] + at[1].half[0], across = at[0].half[1] + at[1].half[1];
    return (along < across ? along : across) + 1e-6 * (along + across);
}

static bool search_between(struct traversal *traversal, uint32_t one, uint32_t other)
{
    const struct tree_node *p = &traversal->nodes[one], *q = &traversal->nodes[other];
    traversal->list->work++;
    if ((p->fixed && q->fixed) || !bounds_may_touch(&p->bounds, &q->bounds, traversal->shift))
        return true;
    const size_t leaves = traversal->search->bodies;
    if (one < leaves && other < leaves)
        return add_pair(traversal, p->child[0], q->child[0]);
    if (other < leaves || (one >= leaves && width_of(&p->bounds) > width_of(&q->bounds)))
        return search_between(traversal, p->child[0], other) &&
               search_between(traversal, p->child[1], other);
    return search_between(traversal, one, q->child[0]) &&
           search_between(traversal, one, q->child[1]);
}

/* Every two leaves meet below exactly one branch. */
static bool search_within(struct traversal *traversal)
{
    const size_t leaves = traversal->search->bodies;
    for (size_t k = 0; k + 1 < leaves; k++) {
        const struct tree_node *branch = &traversal->nodes[leaves + k];
        progress_row("finding contacts", k, leaves - 1);
        if (!search_between(traversal, branch->child[0], branch->child[1]))
            return false;
    }
    return true;
}

/* Half of the images are enough, for each of the rest finds the same pairs from the other side. */
static bool search_images(struct traversal *traversal, uint32_t root)
{
    const struct period *period = traversal->search->period;
    const struct bounds *all = &traversal->nodes[root].bounds;
    double most[2];
    for (size_t k = 0; k < 2; k++) {
        const struct point across = period->across[k];
        const double extent =
            fmax(bounds_extent(all, AT_START, across), bounds_extent(all, AT_END, across));
        most[k] = floor(2 * (extent + all->radius * norm(across)) + 1e-6);
    }
    if ((2 * most[0] + 1) * (2 * most[1] + 1) > MOST_IMAGES)
        return FAIL(traversal->failure,
                    "the bodies reach across %g periodic boxes; are their lengths, their speeds "
                    "and the gap right?",
                    fmax(most[0], most[1]));
    int32_t *image = traversal->image;
    for (image[0] = 0; image[0] <= most[0]; image[0]++) {
        for (image[1] = image[0] > 0 ? -(int32_t)most[1] : 1; image[1] <= most[1]; image[1]++) {
            traversal->shift = period_shift(period, image[0], image[1]);
            if (!search_between(traversal, root, root))
                return false;
        }
    }
    return true;
}

int compare_pairs(const struct pair *p, const struct pair *q)
{
    if (p->a != q->a)
        return p->a < q->a ? -1 : 1;
    if (p->b != q->b)
        return p->b < q->b ? -1 : 1;
    return p->image[0] != q->image[0] ? p->image[0] - q->image[0] : p->image[1] - q->image[1];
}

static int compare_for_qsort(const void *left, const void *right)
{
    return compare_pairs(left, right);
}

/* Counts them out by a, which leaves only each body's few to compare. */
static bool sort_pairs(struct pair_list *list, size_t bodies, struct failure *failure)
{
    uint32_t *first = calloc(bodies + 1, sizeof *first);
    struct pair *sorted = calloc(list->count + 1, sizeof *sorted);
    if (!first || !sorted) {
        free(first);
        free(sorted);
        return FAIL(failure, "out of memory for %zu contacts", list->count);
    }
    for (size_t k = 0; k < list->count; k++)
        first[list->pairs[k].a]++;
    for (size_t body = 0; body < bodies; body++)
        first[body + 1] += first[body];
    for (size_t k = 0; k < list->count; k++)
        sorted[--first[list->pairs[k].a]] = list->pairs[k];
    for (size_t body = 0; body < bodies; body++)
        if (first[body + 1] - first[body] > 1)
            qsort(sorted + first[body], first[body + 1] - first[body], sizeof *sorted,
                  compare_for_qsort);
    free(first);
    free(list->pairs);
    list->pairs = sorted;
    list->room = list->count + 1;
    return true;
}

bool find_near_pairs(const struct pair_search *search, struct pair_list *list,
                     struct failure *failure)
{
    list->count = 0;
    if (search->bodies == 0)
        return true;
    struct traversal traversal = {.search = search,
                                  .nodes = malloc(2 * search->bodies * sizeof(struct tree_node)),
                                  .list = list,
                                  .failure = failure};
    bool good = traversal.nodes || FAIL(failure, "out of memory finding contacts");
    for (uint32_t body = 0; good && body < search->bodies; body++)
        good = make_leaf(search, body, &traversal.nodes[body], failure);
    if (good) {
        const uint32_t root = build_tree(traversal.nodes, search->bodies, &list->work);
        good = search_within(&traversal) && search_images(&traversal, root);
    }
    free(traversal.nodes);
    return good && sort_pairs(list, search->bodies, failure);
}
