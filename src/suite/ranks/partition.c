/* Recursive bisection. Rank 0 chooses the cuts from a sample of the contacts, and then each rank
 * applies them to its own. */
#include "partition.h"

#include "suite/scene/motion.h"
#include "suite/util/random.h"

enum { LEAST_SAMPLES = 1 << 17, SAMPLES_OF_BLOCK = 1 << 10 };

/* Along an axis. On a lattice many places are equal, and the bodies' rows then decide. */
struct key {
    double at, rows;
};

struct point {
    struct key key;
    double at[MOST_AXES];
};

/* Between a block and the one before it. */
struct cut {
    struct key key;
    size_t axis;
};

static int by_key(const void *one, const void *other)
{
    const struct key *a = one, *b = other;
    return a->at != b->at ? (a->at > b->at) - (a->at < b->at)
                          : (a->rows > b->rows) - (a->rows < b->rows);
}

/* Lists the bodies breadth first, from each seed that is not yet reached. `place` is the inverse.
 */
static void search(size_t bodies, const size_t *first, const uint32_t *neighbours,
                   const uint32_t *seeds, uint32_t *queue, uint32_t *place)
{
    memset(place, 0xff, bodies * sizeof *place);
    for (uint32_t head = 0, tail = 0, seed = 0; head < bodies; head++) {
        for (; head == tail; seed++)
            if (place[seeds[seed]] == UINT32_MAX)
                queue[place[seeds[seed]] = tail++] = seeds[seed];
        for (size_t k = first[queue[head]]; k < first[queue[head] + 1]; k++)
            if (place[neighbours[k]] == UINT32_MAX)
                queue[place[neighbours[k]] = tail++] = neighbours[k];
    }
}

static bool joins_moving_bodies(const struct set *set, size_t row)
{
    return !set_is_fixed(set, set->a[row]) && !set_is_fixed(set, set->b[row]);
}

/* A second search starts where the first ended, so that it crosses the set from one side. */
static bool place_by_search(const struct set *set, uint32_t *place)
{
    const size_t bodies = set->bodies;
    size_t *first = calloc(bodies + 2, sizeof *first);
    uint32_t *neighbours = calloc(2 * set->contacts + 1, sizeof *neighbours),
             *seeds = calloc(2 * bodies + 1, sizeof *seeds);
    const bool good = first && neighbours && seeds;
    for (size_t row = 0; good && row < set->contacts; row++) {
        const bool joins = joins_moving_bodies(set, row);
        first[set->a[row]] += joins;
        first[set->b[row]] += joins;
    }
    for (size_t body = 0; good && body < bodies; body++)
        first[body + 1] += first[body];
    for (size_t row = 0; good && row < set->contacts; row++) {
        if (joins_moving_bodies(set, row)) {
            neighbours[--first[set->a[row]]] = set->b[row];
            neighbours[--first[set->b[row]]] = set->a[row];
        }
    }
    for (size_t pass = 0; good && pass < 2; pass++) {
        uint32_t *queue = seeds + bodies;
        for (size_t k = 0; k < bodies; k++)
            seeds[k] = pass == 0 ? (uint32_t)k : queue[bodies - 1 - k];
        search(bodies, first, neighbours, seeds, queue, place);
    }
    free(first);
    free(neighbours);
    free(seeds);
    return good;
}

/* In the order in which the contacts first name them. */
static void place_by_rows(const struct set *set, uint32_t *place)
{
    memset(place, 0xff, set->bodies * sizeof *place);
    for (uint32_t end = 0, next = 0; end < 2 * set->contacts; end++) {
        const uint32_t body = (end % 2 ? set->b : set->a)[end / 2];
        if (place[body] == UINT32_MAX)
            place[body] = next++;
    }
}

static size_t count_crossings(const struct set *set, const uint32_t *place, size_t blocks)
{
    size_t crossings = 0;
    for (size_t row = 0; row < set->contacts; row++)
        crossings += place[set->a[row]] * blocks / set->bodies !=
                         place[set->b[row]] * blocks / set->bodies &&
                     joins_moving_bodies(set, row);
    return crossings;
}

/* Gives each body a place on a line, in whichever way leaves fewer contacts between blocks. */
static uint32_t *place_on_line(const struct set *set, size_t blocks)
{
    uint32_t *searched = calloc(set->bodies + 1, sizeof *searched),
             *listed = calloc(set->bodies + 1, sizeof *listed), *better = NULL;
    if (searched && listed && place_by_search(set, searched)) {
        place_by_rows(set, listed);
        better = count_crossings(set, searched, blocks) < count_crossings(set, listed, blocks)
                     ? searched
                     : listed;
    }
    if (better != searched)
        free(searched);
    if (better != listed)
        free(listed);
    return better;
}

static double size_of_body(const struct set *set, size_t body)
{
    return set_is_fixed(set, body) ? INFINITY
                                   : 2 * set_shape_value(set, SHAPE_RADIUS, body) +
                                         set_shape_value(set, SHAPE_LENGTH, body);
}

/* On each axis a contact lies with the further of its bodies, so that a cut copies bodies from one
 * side only. The centre of a fixed or a large body may be far away, and does not count. */
static struct point point_of(const struct set *set, const uint32_t *line, size_t row)
{
    const uint32_t a = set->a[row], b = set->b[row];
    const double size_a = size_of_body(set, a), size_b = size_of_body(set, b);
    const uint32_t one = size_a > 4 * size_b ? b : a, other = size_b > 4 * size_a ? a : b;
    struct point point = {.key.rows = (double)(whole_body_row(set, a) + whole_body_row(set, b))};
    if (line)
        point.at[0] = fmax(line[one], line[other]);
    for (size_t k = 0; !line && k < MOST_AXES; k++)
        point.at[k] = fmax(set_shape_value(set, place_columns[k], one),
                           set_shape_value(set, place_columns[k], other));
    return point;
}

/* The longest, which has the least boundary across it. Where they are nearly alike, it is the one
 * along which the rows advance, for a block is then a slab, which suits `tiled`. */
static size_t axis_to_cut(const struct point *points, size_t count)
{
    size_t best = 0;
    double most = 0;
    for (size_t axis = 0; axis < MOST_AXES; axis++) {
        double mean = 0, mean_rows = 0, xx = 0, xr = 0, rr = 1;
        for (size_t k = 0; k < count; k++) {
            mean += points[k].at[axis] / (double)count;
            mean_rows += points[k].key.rows / (double)count;
        }
        for (size_t k = 0; k < count; k++) {
            const double x = points[k].at[axis] - mean, r = points[k].key.rows - mean_rows;
            xx += x * x;
            xr += x * r;
            rr += r * r;
        }
        const double score = xx + 0.5 * xr * xr / rr;
        best = score > most ? axis : best;
        most = fmax(most, score);
    }
    return best;
}

static void choose_cuts(struct point *points, size_t count, struct cut *cuts, size_t blocks)
{
    if (blocks == 1 || count == 0)
        return;
    const size_t axis = axis_to_cut(points, count), low = blocks / 2, below = count * low / blocks;
    for (size_t k = 0; k < count; k++)
        points[k].key.at = points[k].at[axis];
    qsort(points, count, sizeof *points, by_key);
    cuts[low] = (struct cut){points[below].key, axis};
    choose_cuts(points, below, cuts, low);
    choose_cuts(points + below, count - below, cuts + low, blocks - low);
}

static int block_of(struct point point, const struct cut *cuts, int blocks)
{
    int first = 0;
    while (blocks > 1) {
        const int low = blocks / 2;
        point.key.at = point.at[cuts[first + low].axis];
        const bool is_below = by_key(&point.key, &cuts[first + low].key) < 0;
        first += is_below ? 0 : low;
        blocks = is_below ? low : blocks - low;
    }
    return first;
}

/* One row from each run of the whole's, at random so as not to keep step with a lattice. */
static bool is_sampled(uint64_t row, uint64_t run)
{
    return row % run == scramble(row / run) % run;
}

static bool send_samples(const struct set *set, const uint32_t *line, size_t blocks,
                         struct received *samples)
{
    const uint64_t run = set->whole.contacts / (LEAST_SAMPLES + SAMPLES_OF_BLOCK * blocks) + 1;
    size_t count = 0;
    for (size_t row = 0; row < set->contacts; row++)
        count += is_sampled(whole_contact_row(set, row), run);
    struct point *points = calloc(count + 1, sizeof *points), *next = points;
    int *to = calloc(count + 1, sizeof *to);
    for (size_t row = 0; points && row < set->contacts; row++)
        if (is_sampled(whole_contact_row(set, row), run))
            *next++ = point_of(set, line, row);
    const bool good =
        points && to && ranks_deliver(set->whole.ranks, points, to, count, sizeof *points, samples);
    free(points);
    free(to);
    return good;
}

bool partition_in_blocks(const struct set *set, int blocks, int *to)
{
    const size_t count = (size_t)blocks;
    uint32_t *line = set_has_places(set) ? NULL : place_on_line(set, count);
    struct cut *cuts = calloc(count, sizeof *cuts);
    struct received samples = {.count = 0};
    bool good = cuts && (line || set_has_places(set)) && send_samples(set, line, count, &samples);
    if (good)
        choose_cuts(samples.records, samples.count, cuts, count);
    good = good && ranks_broadcast(set->whole.ranks, 0, cuts, count * sizeof *cuts);
    for (size_t row = 0; good && row < set->contacts; row++)
        to[row] = block_of(point_of(set, line, row), cuts, blocks);
    received_release(&samples);
    free(cuts);
    free(line);
    return good;
}
