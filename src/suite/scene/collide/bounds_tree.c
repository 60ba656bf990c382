/* A node is split by whichever feature of its leaves varies most: place, travel or size. So shapes
 * that are huge, long or fast soon have branches of their own, and do not swell the others' bounds.
 * It is split at the mean, which sheds far outliers at once, where the median would carry them all
 * the way down. */
#include "bounds_tree.h"

/* A vector is a feature for each axis of the node's own frame. */
enum {
    PLACE = 0,
    TRAVEL = DIMENSIONS,
    LENGTH = 2 * DIMENSIONS,
    RADIUS = LENGTH + (SHAPES_HAVE_LENGTHS ? DIMENSIONS : 0),
    FEATURES
};

struct building {
    struct tree_node *nodes;
    size_t count, work;
};

static inline double feature_of(const struct bounds *leaf, struct frame frame, size_t feature)
{
    if (feature == RADIUS)
        return leaf->radius;
    struct point vector = leaf->at[AT_START].centre;
    if (feature >= LENGTH) {
        const struct point axis = frame_axis(leaf->frame, 0);
        vector = times(axis, copysign(leaf->at[AT_START].half[0], in_frame(frame, axis, 0)));
    } else if (feature >= TRAVEL) {
        vector = minus(leaf->at[AT_END].centre, vector);
    }
    return in_frame(frame, vector, feature % DIMENSIONS);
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
#pragma GCC unroll 7
        for (size_t k = 0; k < FEATURES; k++) {
            const double value = feature_of(&leaf->bounds, frame, k);
            spread.low[k] = spread.low[k] < value ? spread.low[k] : value;
            spread.high[k] = spread.high[k] > value ? spread.high[k] : value;
            spread.sum[k] += value;
        }
        if (SHAPES_HAVE_LENGTHS &&
            leaf->bounds.at[AT_START].half[0] > spread.longest->at[AT_START].half[0])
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
    const double mean_length = SHAPES_HAVE_LENGTHS ? 2 * spread->sum[LENGTH] / (double)count : 0;
    size_t widest = 0;
    double most = -INFINITY;
    for (size_t k = 0; k < FEATURES; k++) {
        const double range =
            range_of(spread, k) - (k != RADIUS && k % DIMENSIONS == 0 ? mean_length : 0);
        if (range > most) {
            most = range;
            widest = k;
        }
    }
    return widest;
}

static void swap(struct tree_node *one, struct tree_node *other)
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

static uint32_t join(struct building *building, uint32_t left, uint32_t right, struct frame frame)
{
    struct tree_node *nodes = building->nodes;
    nodes[building->count] =
        (struct tree_node){bounds_around(&nodes[left].bounds, &nodes[right].bounds, frame),
                           {left, right},
                           nodes[left].fixed && nodes[right].fixed};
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
    if (4 * spread.longest->at[AT_START].half[0] >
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
    const uint32_t left = build_branch(building, first, half);
    return join(building, left, build_branch(building, first + half, count - half), frame);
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
        root = join(&building, root, build_branch(&building, moving, leaves - moving), WORLD_FRAME);
    *work += building.work;
    return root;
}
