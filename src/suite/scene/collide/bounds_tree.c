/* The tree is built from the top down. A node is split by whichever feature of its leaves varies
 * most: place, travel or size. So shapes that are huge, long or fast soon have branches of their
 * own, and do not swell the others' bounds. It is split at the mean, which sheds far outliers at
 * once, where the median would carry them all the way down. */
#include "bounds.h"

/* A vector is a feature for each axis of the node's own frame. */
enum { PLACE = 0, TRAVEL = 3, LENGTH = 6, RADIUS = 9, FEATURES };

struct building {
    struct tree_node *nodes;
    size_t count, work;
};

static inline double feature_of(const struct bounds *leaf, struct frame frame, size_t feature)
{
    if (feature == RADIUS)
        return leaf->radius;
    struct vector vector = leaf->at[AT_START].centre;
    if (feature >= LENGTH) {
        const struct vector axis =
            in_frame(frame, (struct vector){leaf->frame.cosine, leaf->frame.sine, 0});
        return component(axis, feature % 3) * copysign(leaf->at[AT_START].half.x, axis.x);
    }
    if (feature >= TRAVEL)
        vector = minus(leaf->at[AT_END].centre, vector);
    return component(in_frame(frame, vector), feature % 3);
}

struct spread {
    double low[FEATURES], high[FEATURES], sum[FEATURES];
    const struct bounds *longest;
};

static struct spread spread_of(const struct tree_node *leaves, size_t count, struct frame frame)
{
    struct spread spread = {.longest = &leaves->bounds};
    for (size_t k = 0; k < FEATURES; k++) {
        spread.low[k] = INFINITY;
        spread.high[k] = -INFINITY;
    }
    for (const struct tree_node *leaf = leaves; leaf < leaves + count; leaf++) {
        double value[FEATURES];
#pragma GCC unroll 10
        for (size_t k = 0; k < FEATURES; k++)
            value[k] = feature_of(&leaf->bounds, frame, k);
#pragma GCC unroll 5
        for (size_t k = 0; k < FEATURES; k++) {
            spread.low[k] = spread.low[k] < value[k] ? spread.low[k] : value[k];
            spread.high[k] = spread.high[k] > value[k] ? spread.high[k] : value[k];
            spread.sum[k] += value[k];
        }
        if (leaf->bounds.at[AT_START].half.x > spread.longest->at[AT_START].half.x)
            spread.longest = &leaf->bounds;
    }
    return spread;
}

static double range_of(const struct spread *spread, size_t feature)
{
    return spread->high[feature] - spread->low[feature];
}

/* Shapes that are staggered by less than their length still lie side by side, so it is no use to
 * part them along it. */
static size_t widest_feature(const struct spread *spread, size_t count)
{
    const double mean_length = 2 * spread->sum[LENGTH] / (double)count;
    size_t widest = 0;
    double most = -INFINITY;
    for (size_t k = 0; k < FEATURES; k++) {
        const double range = range_of(spread, k) - (k != RADIUS && k % 3 == 0 ? mean_length : 0);
        if (range > most) {
            most = range;
            widest = k;
        }
    }
    return widest;
}

static inline void swap(struct tree_node *one, struct tree_node *other)
{
    const struct tree_node held = *one;
    *one = *other;
    *other = held;
}

/* Returns how many are now first. */
static size_t partition(struct tree_node *leaves, size_t count, struct frame frame, size_t feature,
                        double limit)
{
    size_t first = 0, last = count;
    for (;;) {
        while (first < last && feature_of(&leaves[first].bounds, frame, feature) < limit)
            first++;
        while (first < last && !(feature_of(&leaves[last - 1].bounds, frame, feature) < limit))
            last--;
        if (first == last)
            return first;
        swap(&leaves[first++], &leaves[--last]);
    }
}

static uint32_t join(struct building *building, uint32_t left, uint32_t right, struct frame frame,
                     bool has_lengths)
{
    struct tree_node *nodes = building->nodes, *node = &nodes[building->count];
    *node = (struct tree_node){bounds_around(&nodes[left].bounds, &nodes[right].bounds, frame),
                               0,
                               {left, right},
                               nodes[left].fixed && nodes[right].fixed};
    /* A long node may be long because each of its shapes is. */
    const struct vector size = plus(node->bounds.at[AT_START].half, node->bounds.at[AT_END].half);
    node->width =
        has_lengths ? fmin(size.x, size.y) + 1e-6 * (size.x + size.y) : taxicab_norm(size);
    return (uint32_t)building->count++;
}

static uint32_t build_branch(struct building *building, size_t first, size_t count)
{
    if (count == 1)
        return (uint32_t)first;
    struct tree_node *leaves = building->nodes + first;
    struct spread spread = spread_of(leaves, count, WORLD_FRAME);
    /* Only a shape about as long as the node turns its frame, for each turn loosens the bounds. */
    struct frame frame = WORLD_FRAME;
    if (4 * spread.longest->at[AT_START].half.x >
        fmax(range_of(&spread, PLACE), range_of(&spread, PLACE + 1))) {
        frame = spread.longest->frame;
        spread = spread_of(leaves, count, frame);
    }
    const size_t feature = widest_feature(&spread, count);
    size_t half = partition(leaves, count, frame, feature, spread.sum[feature] / (double)count);
    if (half == 0 || half == count) /* the mean was rounded past them all */
        half = partition(leaves, count, frame, feature, spread.high[feature]);
    if (half == 0) /* they are all alike */
        half = count / 2;
    building->work += count;
    const bool has_lengths = spread.sum[LENGTH] > 0;
    const uint32_t left = build_branch(building, first, half);
    return join(building, left, build_branch(building, first + half, count - half), frame,
                has_lengths);
}

uint32_t build_tree(struct tree_node *nodes, size_t leaves, size_t *work)
{
    /* Fixed shapes get a branch of their own, which a search never compares with itself. */
    size_t moving = 0;
    for (size_t k = 0; k < leaves; k++)
        if (!nodes[k].fixed)
            swap(&nodes[moving++], &nodes[k]);
    struct building building = {nodes, leaves, 0};
    uint32_t root = build_branch(&building, 0, moving > 0 ? moving : leaves);
    if (moving > 0 && moving < leaves)
        root = join(&building, root, build_branch(&building, moving, leaves - moving), WORLD_FRAME,
                    true);
    *work += building.work;
    return root;
}
