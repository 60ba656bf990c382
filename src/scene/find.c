/* A hashed grid for each power of two of the radius. A disc looks in its own grid and the coarser
 * ones, nine cells in each, so the time is linear however much the sizes differ. */
#include "find.h"

#include "base/random.h"

#include <carom.h>

#include <math.h>
#include <stdlib.h>

enum { LEVELS = 48 };
static const uint32_t none = UINT32_MAX;

struct grid {
    const double *x, *y, *radius;
    double scale;    /* 1 + gap */
    double coarsest; /* the cells of level 0; each level halves them */
    uint64_t levels; /* a bit for each in use */
    uint8_t *level;
    uint32_t *first, *next; /* chains of discs, by the hash of their cell */
    size_t chains;
};

struct cell {
    int64_t x, y;
};

static struct cell cell_of(const struct grid *grid, size_t disc, int level)
{
    /* Discs out at the clamp share a cell, which is slow but still right. */
    const double size = grid->coarsest / (double)(1ull << level), far = 0x1p60;
    return (struct cell){(int64_t)floor(fmin(fmax(grid->x[disc] / size, -far), far)),
                         (int64_t)floor(fmin(fmax(grid->y[disc] / size, -far), far))};
}

static size_t chain_of(const struct grid *grid, struct cell cell, int level)
{
    /* Cells side by side get chains side by side, which spares the cache. */
    uint64_t row = scramble((uint64_t)cell.y * LEVELS + (uint64_t)level);
    return (size_t)(row + (uint64_t)cell.x) & (grid->chains - 1);
}

static void fill(struct grid *grid, size_t discs)
{
    double largest = 0;
    for (size_t disc = 0; disc < discs; disc++)
        largest = fmax(largest, grid->radius[disc]);
    grid->coarsest = largest > 0 ? 2 * largest * grid->scale * (1 + 1e-6) : 1;
    for (size_t k = 0; k < grid->chains; k++)
        grid->first[k] = none;
    for (size_t disc = 0; disc < discs; disc++) {
        int level = 0;
        while (level < LEVELS - 1 && grid->radius[disc] * (double)(2ull << level) <= largest)
            level++;
        size_t chain = chain_of(grid, cell_of(grid, disc, level), level);
        grid->level[disc] = (uint8_t)level;
        grid->levels |= 1ull << level;
        grid->next[disc] = grid->first[chain];
        grid->first[chain] = (uint32_t)disc;
    }
}

struct found {
    uint64_t *pairs; /* a in the high half, b in the low */
    size_t count, room;
};

static bool add_pair(struct found *found, uint64_t one, uint64_t other, struct failure *failure)
{
    if (found->count == CAROM_MAX_ROWS)
        return FAIL(failure, "the discs make more than %zu contacts; are the radii right?",
                    CAROM_MAX_ROWS);
    if (found->count == found->room) {
        found->room = 2 * found->room + 1024;
        uint64_t *grown = realloc(found->pairs, found->room * sizeof *grown);
        if (!grown)
            return FAIL(failure, "out of memory after finding %zu contacts", found->count);
        found->pairs = grown;
    }
    found->pairs[found->count++] = one > other ? one << 32 | other : other << 32 | one;
    return true;
}

static double distance(const struct grid *grid, size_t a, size_t b)
{
    double dx = grid->x[a] - grid->x[b], dy = grid->y[a] - grid->y[b];
    return sqrt(dx * dx + dy * dy);
}

static bool search_cell(const struct grid *grid, const struct set *set, size_t disc,
                        struct cell cell, int level, struct found *found, struct failure *failure)
{
    for (uint32_t other = grid->first[chain_of(grid, cell, level)]; other != none;
         other = grid->next[other]) {
        if (grid->level[other] != level || (level == grid->level[disc] && other >= disc) ||
            distance(grid, disc, other) >
                grid->scale * (grid->radius[disc] + grid->radius[other]) ||
            (set_is_fixed(set, disc) && set_is_fixed(set, other)))
            continue;
        struct cell home = cell_of(grid, other, level); /* other cells may share the chain */
        if (home.x == cell.x && home.y == cell.y && !add_pair(found, disc, other, failure))
            return false;
    }
    return true;
}

static bool search(const struct grid *grid, const struct set *set, struct found *found,
                   struct failure *failure)
{
    for (size_t disc = 0; disc < set->bodies; disc++) {
        for (int level = 0; level <= grid->level[disc]; level++) {
            if (!(grid->levels >> level & 1))
                continue;
            struct cell home = cell_of(grid, disc, level);
            for (int k = 0; k < 9; k++)
                if (!search_cell(grid, set, disc,
                                 (struct cell){home.x + k % 3 - 1, home.y + k / 3 - 1}, level,
                                 found, failure))
                    return false;
        }
    }
    return true;
}

static int compare_pairs(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void describe(const struct grid *grid, struct set *set, const struct found *found,
                     size_t *coincident)
{
    set->contacts = found->count;
    for (size_t k = 0; k < found->count; k++) {
        uint32_t a = set->a[k] = (uint32_t)(found->pairs[k] >> 32);
        uint32_t b = set->b[k] = (uint32_t)found->pairs[k];
        double apart = distance(grid, a, b), overlap = grid->radius[a] + grid->radius[b] - apart;
        *coincident += apart == 0;
        set->contact[SET_NX][k] = apart > 0 ? (float)((grid->x[a] - grid->x[b]) / apart) : 0;
        set->contact[SET_NY][k] = apart > 0 ? (float)((grid->y[a] - grid->y[b]) / apart) : 1;
        /* They meet in the middle of the overlap, which a disc wholly inside the other fills. */
        double ra = grid->radius[a] - overlap / 2;
        ra = fmin(fmax(ra, 0), apart);
        set->contact[SET_RA][k] = (float)ra;
        set->contact[SET_RB][k] = (float)(apart - ra);
    }
}

bool find_contacts(struct set *set, double gap, size_t *coincident, struct failure *failure)
{
    const unsigned columns = COLUMN(SET_NX) | COLUMN(SET_NY) | COLUMN(SET_RA) | COLUMN(SET_RB);
    struct grid grid = {.x = set->shape[SET_X],
                        .y = set->shape[SET_Y],
                        .radius = set->shape[SET_RADIUS],
                        .scale = 1 + gap,
                        .chains = 16};
    while (grid.chains < 2 * set->bodies)
        grid.chains *= 2;
    grid.level = malloc(set->bodies + 1);
    grid.next = malloc((set->bodies + 1) * sizeof *grid.next);
    grid.first = malloc(grid.chains * sizeof *grid.first);
    struct found found = {NULL, 0, 0};
    *coincident = 0;

    bool good =
        (grid.level && grid.next && grid.first) || FAIL(failure, "out of memory finding contacts");
    if (good) {
        fill(&grid, set->bodies);
        good = search(&grid, set, &found, failure) &&
               (set_reserve_contacts(set, found.count, columns) ||
                FAIL(failure, "out of memory for %zu contacts", found.count));
    }
    if (good && found.count > 0)
        qsort(found.pairs, found.count, sizeof *found.pairs, compare_pairs);
    if (good)
        describe(&grid, set, &found, coincident);
    free(grid.level);
    free(grid.next);
    free(grid.first);
    free(found.pairs);
    return good;
}
