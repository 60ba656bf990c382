/* A hashed grid for each power of two of the radius. A circle looks in its own grid and the coarser
 * ones, at most nine cells in each. In a periodic box, so do its images near the box. */
#include "broad_phase.h"

#include "suite/util/progress.h"

#include "suite/util/random.h"

#include <stdlib.h>

enum { LEVELS = 48 };

/* A circle, moved into the box by taking away `turns` of each edge. */
struct entry {
    struct point centre;
    double radius;
    uint32_t body, level;
    int32_t wraps[2];
};

struct grid {
    const struct period *period;
    double cells_per_unit[LEVELS], largest[LEVELS], boxes_per_unit[2], extent;
    uint64_t levels;       /* a bit for each in use */
    struct entry *entries; /* by the hash of their cell */
    uint32_t *first;       /* of each hash */
    size_t hashes;
    pair_visitor *visit;
    void *context;
};

static int64_t cell_of(const struct grid *grid, double coordinate, uint32_t level)
{
    /* Circles out at the clamp share a cell, which is slow but still right. */
    const double cells = coordinate * grid->cells_per_unit[level], far = 0x1p50;
    const double clamped = cells > far ? far : cells > -far ? cells : -far;
    const int64_t whole = (int64_t)clamped;
    return whole - (clamped < (double)whole);
}

static size_t hash_of(const struct grid *grid, int64_t x, int64_t y, uint32_t level)
{
    /* Cells side by side get hashes side by side, which spares the cache. */
    return (size_t)(scramble((uint64_t)y * LEVELS + level) + (uint64_t)x) & (grid->hashes - 1);
}

static size_t bucket_of(const struct grid *grid, const struct entry *entry)
{
    return hash_of(grid, cell_of(grid, entry->centre.x, entry->level),
                   cell_of(grid, entry->centre.y, entry->level), entry->level);
}

/* With room for rounding, here and in the caller's own test. */
static double padded_radius(const struct grid *grid, const struct circle *circle)
{
    return circle->radius + 0x1p-48 * (circle->radius + fabs(circle->centre.x) +
                                       fabs(circle->centre.y) + grid->extent);
}

static struct entry entry_of(const struct grid *grid, const struct circle *circle)
{
    struct entry entry = {.radius = padded_radius(grid, circle), .body = circle->body};
    for (size_t k = 0; k < 2; k++)
        if (grid->boxes_per_unit[k] > 0)
            entry.wraps[k] = (int32_t)floor(period_fraction(grid->period, circle->centre, k));
    entry.centre =
        minus(circle->centre, period_shift(grid->period, entry.wraps[0], entry.wraps[1]));
    while (entry.level < LEVELS - 1 &&
           2 * entry.radius * grid->cells_per_unit[entry.level + 1] <= 1)
        entry.level++;
    return entry;
}

static void fill(struct grid *grid, const struct circle *circles, size_t count)
{
    double largest = 0;
    for (size_t k = 0; k < count; k++)
        largest = fmax(largest, padded_radius(grid, &circles[k]));
    for (size_t level = 0; level < LEVELS; level++)
        grid->cells_per_unit[level] =
            (double)(1ull << level) / (largest > 0x1p-500 ? 2 * largest * (1 + 1e-6) : 1);
    for (size_t k = 0; k < count; k++) {
        const struct entry entry = entry_of(grid, &circles[k]);
        grid->first[bucket_of(grid, &entry)]++;
        grid->levels |= 1ull << entry.level;
        if (entry.radius > grid->largest[entry.level])
            grid->largest[entry.level] = entry.radius;
    }
    for (size_t hash = 0; hash < grid->hashes; hash++)
        grid->first[hash + 1] += grid->first[hash];
    for (size_t k = count; k-- > 0;) {
        const struct entry entry = entry_of(grid, &circles[k]);
        grid->entries[--grid->first[bucket_of(grid, &entry)]] = entry;
    }
}

static struct pair pair_of(const struct entry *one, const struct entry *other)
{
    const struct entry *a = one->body > other->body ? one : other, *b = a == one ? other : one;
    return (struct pair){a->body, b->body, {a->wraps[0] - b->wraps[0], a->wraps[1] - b->wraps[1]}};
}

/* Cells from left to right in one row, whose hashes do not wrap around. */
struct strip {
    int64_t left, right, y;
    uint32_t level;
    size_t hash;
};

static bool search_strip(const struct grid *grid, const struct entry *one, struct strip strip,
                         struct failure *failure)
{
    const struct entry *other = grid->entries + grid->first[strip.hash];
    const struct entry *end =
        grid->entries + grid->first[strip.hash + (size_t)(strip.right - strip.left) + 1];
    for (; other < end; other++) {
        const struct point offset = minus(one->centre, other->centre);
        const double reach = one->radius + other->radius;
        /* One branch, for none of these can be predicted. */
        if ((dot(offset, offset) > reach * reach) | (other->level != strip.level) |
            (other->body == one->body) | ((strip.level == one->level) & (other->body > one->body)))
            continue;
        const int64_t x = cell_of(grid, other->centre.x, strip.level); /* cells share hashes */
        if (x >= strip.left && x <= strip.right &&
            cell_of(grid, other->centre.y, strip.level) == strip.y &&
            !grid->visit(grid->context, pair_of(one, other), failure))
            return false;
    }
    return true;
}

static bool search_around(const struct grid *grid, const struct entry *one, uint32_t level,
                          struct failure *failure)
{
    const double reach = one->radius + grid->largest[level];
    const int64_t left = cell_of(grid, one->centre.x - reach, level);
    const int64_t right = cell_of(grid, one->centre.x + reach, level);
    const int64_t top = cell_of(grid, one->centre.y + reach, level);
    for (int64_t y = cell_of(grid, one->centre.y - reach, level); y <= top; y++) {
        for (struct strip strip = {left, 0, y, level, 0}; strip.left <= right;
             strip.left = strip.right + 1) {
            strip.hash = hash_of(grid, strip.left, y, level);
            const int64_t last = strip.left + (int64_t)(grid->hashes - 1 - strip.hash);
            strip.right = last < right ? last : right;
            if (!search_strip(grid, one, strip, failure))
                return false;
        }
    }
    return true;
}

static bool search_images(const struct grid *grid, const struct entry *one, uint32_t level,
                          struct failure *failure)
{
    int32_t low[2] = {0, 0}, high[2] = {0, 0};
    for (size_t k = 0; k < 2; k++) {
        if (grid->boxes_per_unit[k] == 0)
            continue;
        const double at = period_fraction(grid->period, one->centre, k);
        const double reach = (one->radius + grid->largest[level]) * grid->boxes_per_unit[k] + 1e-6;
        low[k] = (int32_t)ceil(-reach - at);
        high[k] = (int32_t)floor(1 + reach - at);
    }
    for (int32_t i = low[0]; i <= high[0]; i++) {
        for (int32_t j = low[1]; j <= high[1]; j++) {
            struct entry image = *one;
            image.centre = plus(one->centre, period_shift(grid->period, i, j));
            image.wraps[0] -= i;
            image.wraps[1] -= j;
            if (!search_around(grid, &image, level, failure))
                return false;
        }
    }
    return true;
}

bool visit_overlaps(const struct circle *circles, size_t count, const struct period *period,
                    pair_visitor *visit, void *context, struct failure *failure)
{
    struct grid grid = {.period = period,
                        .boxes_per_unit = {norm(period->across[0]), norm(period->across[1])},
                        .extent =
                            norm(period->corner) + norm(period->edge[0]) + norm(period->edge[1]),
                        .hashes = 16,
                        .visit = visit,
                        .context = context};
    while (grid.hashes < 2 * count)
        grid.hashes *= 2;
    grid.entries = calloc(count + 1, sizeof *grid.entries);
    grid.first = calloc(grid.hashes + 1, sizeof *grid.first);
    bool good = (grid.entries && grid.first) || FAIL(failure, "out of memory finding contacts");
    if (good)
        fill(&grid, circles, count);
    for (size_t k = 0; good && k < count; k++) {
        progress_row("finding contacts", k, count);
        for (uint32_t level = 0; good && grid.levels >> level && level <= grid.entries[k].level;
             level++)
            good = !(grid.levels >> level & 1) ||
                   search_images(&grid, &grid.entries[k], level, failure);
    }
    free(grid.entries);
    free(grid.first);
    return good;
}
