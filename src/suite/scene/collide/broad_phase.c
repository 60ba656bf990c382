/* Compares a tree of bounds with itself, and in a periodic box with its own images too. */
#include "broad_phase.h"

#include "bounds.h"
#include "suite/util/progress.h"

#include <carom.h>

#include <stdlib.h>

enum { MOST_BOXES_AWAY = 1000000, MOST_IMAGES = 1000000 };

static struct period period_of(const struct set *set)
{
    const struct box *box = &set->box;
    const size_t dimensions = set_space(set)->dimensions;
    double given[][MOST_AXES] = {{box->lx, box->yx, box->zx},
                                 {box->xy, box->ly, box->zy},
                                 {box->xz, box->yz, box->lz},
                                 {box->x, box->y, box->z}};
    for (size_t row = 0; row <= MOST_AXES; row++)
        for (size_t k = dimensions; k < MOST_AXES; k++)
            given[row][k] = 0;
    struct period period = {dimensions, .corner = vector_from(given[MOST_AXES])};
    /* Gram and Schmidt's: the direction and size of what each edge has beyond those before it. */
    struct vector upright[MOST_AXES];
    double height[MOST_AXES];
    for (size_t k = 0; k < dimensions; k++) {
        if (!box->periodic[k])
            continue;
        struct vector edge = vector_from(given[k]), own = edge;
        for (size_t j = k; j-- > 0;) {
            if (!box->periodic[j])
                continue;
            /* The least tilt that gives the same images leaves the box at its widest. */
            edge =
                minus(edge, times(period.edge[j], floor(dot(edge, upright[j]) / height[j] + 0.5)));
            own = minus(own, times(upright[j], dot(own, upright[j])));
        }
        period.edge[k] = edge;
        height[k] = norm(own);
        upright[k] = divided(own, height[k]);
        period.across[k] = divided(upright[k], height[k]);
        for (size_t j = 0; j < k; j++)
            period.across[j] =
                minus(period.across[j], times(period.across[k], dot(period.across[j], edge)));
    }
    for (size_t k = 0; k < dimensions; k++)
        period.boxes_per_unit += norm(period.across[k]);
    return period;
}

bool search_open(struct pair_search *search, const struct set *set)
{
    *search = (struct pair_search){period_of(set), set->bodies,
                                   calloc(set->bodies + 1, sizeof(struct swept_shape)),
                                   .most = CAROM_MAX_ROWS};
    return search->swept != NULL;
}

void search_release(struct pair_search *search)
{
    free(search->swept);
    free(search->pairs);
}

struct traversal {
    struct pair_search *search;
    struct tree_node *nodes;
    struct failure *failure;
    size_t leaves;
    bool has_lengths;
    int32_t most_wraps[MOST_AXES]; /* of any leaf */
    int32_t image[MOST_AXES];      /* of the second node of each comparison */
    struct vector shift;
};

/* The tree holds each shape's image in the box, which is so many edges back. */
static double wraps_of(const struct pair_search *search, size_t body, size_t edge)
{
    const struct period *period = &search->period;
    return floor(
        dot(minus(search->swept[body].shape.centre, period->corner), period->across[edge]));
}

static struct place_text place_of(const struct pair_search *search, size_t body)
{
    return place_text(search->swept[body].shape.centre, search->period.dimensions);
}

static bool wrap_into_box(struct traversal *traversal, size_t body, struct vector *place)
{
    const struct pair_search *search = traversal->search;
    const struct shape *shape = &search->swept[body].shape;
    int32_t image[MOST_AXES] = {0};
    for (size_t k = 0; k < search->period.dimensions; k++) {
        const double per_unit = norm(search->period.across[k]), wraps = wraps_of(search, body, k);
        if (!isfinite(per_unit))
            return FAIL(traversal->failure, "the periodic box has no width");
        if (2 * shape->radius * per_unit > 1)
            return FAIL(traversal->failure,
                        "the body at %s reaches %g across, and the periodic box is "
                        "only %g wide; are the radii right?",
                        place_of(search, body).text, 2 * shape->radius, 1 / per_unit);
        if (fabs(wraps) > MOST_BOXES_AWAY)
            return FAIL(traversal->failure, "the body at %s is more than %d periodic boxes away",
                        place_of(search, body).text, MOST_BOXES_AWAY);
        image[k] = (int32_t)wraps;
        if (abs(image[k]) > traversal->most_wraps[k])
            traversal->most_wraps[k] = abs(image[k]);
    }
    *place = minus(shape->centre, period_shift(&search->period, image));
    return true;
}

static bool add_leaf(struct traversal *traversal, uint32_t body)
{
    const double largest = 1e150; /* squares must stay finite */
    const struct pair_search *search = traversal->search;
    const struct shape *shape = &search->swept[body].shape;
    const struct vector travel = search->swept[body].travel;
    const double radius = shape->radius + search->swept[body].margin, moved = taxicab_norm(travel);
    const double half_length = shape->half_length,
                 extent = taxicab_norm(shape->centre) + half_length;
    if (!(extent + radius + moved < largest))
        return FAIL(traversal->failure, "the body at %s reaches past %g; use units nearer 1",
                    place_of(search, body).text, largest);
    if (shape->is_plane)
        return true;

    /* What is rounded, here and in the narrow phase. Still discs lose nothing by being far. */
    double rounded = moved + (half_length > 0 ? extent : 0);
    struct vector start = shape->centre;
    if (search->period.boxes_per_unit != 0) {
        if (!wrap_into_box(traversal, body, &start))
            return false;
        rounded += extent + norm(search->period.corner);
        for (size_t k = 0; k < search->period.dimensions; k++)
            rounded += norm(search->period.edge[k]);
    }
    const struct vector end = plus(start, travel), lost = minus(minus(end, start), travel);
    const struct frame frame =
        shape->axis.y != 0 ? (struct frame){shape->axis.x, shape->axis.y} : WORLD_FRAME;
    const struct vector half = {half_length, 0, 0};
    traversal->nodes[traversal->leaves++] =
        (struct tree_node){{frame,
                            radius + 0x1p-46 * rounded,
                            {{start, half}, {end, plus(half, magnitudes(in_frame(frame, lost)))}}},
                           0,
                           {body, 0},
                           shape->fixed};
    traversal->has_lengths |= half_length > 0;
    return true;
}

static bool add_pair(struct traversal *traversal, uint32_t one, uint32_t other)
{
    struct pair_search *search = traversal->search;
    struct pair pair = {one > other ? one : other, one > other ? other : one, {0}};
    if (search->period.boxes_per_unit != 0 && !search->swept[other].shape.is_plane)
        for (size_t k = 0; k < search->period.dimensions; k++)
            pair.image[k] = (int32_t)(wraps_of(search, pair.a, k) - wraps_of(search, pair.b, k)) +
                            (one > other ? traversal->image[k] : -traversal->image[k]);
    if (one == other || (search->keep && !search->keep(search->context, pair)))
        return true;
    if (search->count == search->most)
        return FAIL(traversal->failure,
                    "the shapes make more than %zu contacts; are the radii right?", search->count);
    if (search->count == search->room) {
        struct pair *grown = realloc(search->pairs, (2 * search->room + 16) * sizeof *grown);
        if (!grown)
            return FAIL(traversal->failure, "out of memory after finding %zu contacts",
                        search->count);
        search->pairs = grown;
        search->room = 2 * search->room + 16;
    }
    search->pairs[search->count++] = pair;
    return true;
}

static bool search_between(struct traversal *traversal, uint32_t one, uint32_t other)
{
    const struct tree_node *p = &traversal->nodes[one], *q = &traversal->nodes[other];
    traversal->search->work++;
    if ((p->fixed && q->fixed) || !bounds_may_touch(&p->bounds, &q->bounds, traversal->shift))
        return true;
    const size_t leaves = traversal->leaves;
    if (one < leaves && other < leaves)
        return add_pair(traversal, p->child[0], q->child[0]);
    if (other < leaves || (one >= leaves && p->width > q->width))
        return search_between(traversal, p->child[0], other) &&
               search_between(traversal, p->child[1], other);
    return search_between(traversal, one, q->child[0]) &&
           search_between(traversal, one, q->child[1]);
}

/* Every two leaves meet below exactly one branch. */
static bool search_within(struct traversal *traversal)
{
    const size_t leaves = traversal->leaves;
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
    const struct period *period = &traversal->search->period;
    const struct bounds *all = &traversal->nodes[root].bounds;
    double most[MOST_AXES], images = 1, farthest = 0;
    for (size_t k = 0; k < period->dimensions; k++) {
        const struct vector across = period->across[k];
        const double extent =
            fmax(bounds_extent(all, AT_START, across), bounds_extent(all, AT_END, across));
        most[k] = floor(2 * (extent + all->radius * norm(across)) + 1e-6);
        images *= 2 * most[k] + 1;
        farthest = fmax(farthest, most[k]);
    }
    if (images > MOST_IMAGES)
        return FAIL(traversal->failure,
                    "the bodies reach across %g periodic boxes; are their %s, their speeds and the "
                    "gap right?",
                    farthest, traversal->has_lengths ? "lengths" : "radii");
    /* Each digit of the index counts along one edge. The box itself is the middle one. */
    for (int32_t index = (int32_t)images / 2 + 1; index < images; index++) {
        int32_t digits = index;
        for (size_t k = 0; k < period->dimensions; k++) {
            const int32_t base = 2 * (int32_t)most[k] + 1;
            traversal->image[k] = digits % base - base / 2;
            digits /= base;
        }
        traversal->shift = period_shift(period, traversal->image);
        if (!search_between(traversal, root, root))
            return false;
    }
    return true;
}

/* `reach` is from the plane's core. */
static bool search_near_plane(struct traversal *traversal, uint32_t node, uint32_t body,
                              double reach)
{
    const struct tree_node *branch = &traversal->nodes[node];
    const struct bounds *bounds = &branch->bounds;
    const struct shape *plane = &traversal->search->swept[body].shape;
    const struct vector places[ENDS] = {plane->centre,
                                        plus(plane->centre, traversal->search->swept[body].travel)};
    double height[ENDS], within[ENDS];
    for (size_t end = 0; end < ENDS; end++) {
        const struct vector centre = bounds->at[end].centre;
        const struct vector rounded = plus(magnitudes(centre), magnitudes(places[end]));
        height[end] = dot(minus(centre, places[end]), plane->axis);
        within[end] = reach + bounds->radius + bounds_extent(bounds, end, plane->axis) +
                      0x1p-46 * dot(rounded, magnitudes(plane->axis));
    }
    traversal->search->work++;
    if (branch->fixed || is_clear(height[0], within[0], height[1], within[1]))
        return true;
    if (node < traversal->leaves)
        return add_pair(traversal, branch->child[0], body);
    return search_near_plane(traversal, branch->child[0], body, reach) &&
           search_near_plane(traversal, branch->child[1], body, reach);
}

/* A plane has no bounds. It is its own image in a periodic box, so one search finds all. */
static bool search_planes(struct traversal *traversal, uint32_t root)
{
    const struct pair_search *search = traversal->search;
    for (uint32_t body = 0; body < search->bodies; body++) {
        const struct shape *plane = &search->swept[body].shape;
        if (!plane->is_plane)
            continue;
        if (!plane->fixed)
            return FAIL(traversal->failure, "the plane at %s must be fixed; give it a mass of inf",
                        place_of(search, body).text);
        double reach = plane->radius + search->swept[body].margin;
        for (size_t k = 0; k < search->period.dimensions; k++) {
            const double rise = fabs(dot(plane->axis, search->period.edge[k]));
            if (rise > 1e-6 * norm(search->period.edge[k]))
                return FAIL(traversal->failure,
                            "the plane at %s does not lie along the box's periodic "
                            "edges; a box cannot repeat through a wall",
                            place_of(search, body).text);
            reach += rise * traversal->most_wraps[k];
        }
        if (!search_near_plane(traversal, root, body, reach))
            return false;
    }
    return true;
}

static int compare_for_qsort(const void *left, const void *right)
{
    return compare_pairs(left, right);
}

/* Counts them out by a, which leaves only each body's few to compare. */
static bool sort_pairs(struct pair_search *search, struct failure *failure)
{
    const size_t bodies = search->bodies;
    uint32_t *first = calloc(bodies + 1, sizeof *first);
    struct pair *sorted = calloc(search->count + 1, sizeof *sorted);
    if (!first || !sorted) {
        free(first);
        free(sorted);
        return FAIL(failure, "out of memory for %zu contacts", search->count);
    }
    for (size_t k = 0; k < search->count; k++)
        first[search->pairs[k].a]++;
    for (size_t body = 0; body < bodies; body++)
        first[body + 1] += first[body];
    for (size_t k = 0; k < search->count; k++)
        sorted[--first[search->pairs[k].a]] = search->pairs[k];
    for (size_t body = 0; body < bodies; body++)
        if (first[body + 1] - first[body] > 1)
            qsort(sorted + first[body], first[body + 1] - first[body], sizeof *sorted,
                  compare_for_qsort);
    free(first);
    free(search->pairs);
    search->pairs = sorted;
    search->room = search->count + 1;
    return true;
}

bool find_near_pairs(struct pair_search *search, struct failure *failure)
{
    struct traversal traversal = {
        search, malloc((2 * search->bodies + 1) * sizeof(struct tree_node)), .failure = failure};
    bool good = traversal.nodes || FAIL(failure, "out of memory finding contacts");
    search->count = 0;
    for (uint32_t body = 0; good && body < search->bodies; body++)
        good = add_leaf(&traversal, body);
    if (good && traversal.leaves > 0) {
        const uint32_t root = build_tree(traversal.nodes, traversal.leaves, &search->work);
        good = search_within(&traversal) && search_images(&traversal, root) &&
               search_planes(&traversal, root);
    }
    free(traversal.nodes);
    return good && sort_pairs(search, failure);
}
