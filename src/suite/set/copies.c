#include "copies.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct copy {
    uint64_t whole_row;
    uint32_t row;
    int rank;
    double values[];
};

static struct copy *copy_at(void *copies, size_t bytes, size_t k)
{
    return (struct copy *)((char *)copies + k * bytes);
}

static int compare_copies(const void *one, const void *other)
{
    const struct copy *a = one, *b = other;
    return a->whole_row != b->whole_row ? (a->whole_row > b->whole_row ? 1 : -1)
                                        : a->rank - b->rank;
}

static void combine(struct received *all, size_t bytes, size_t width, size_t maxima)
{
    qsort(all->records, all->count, bytes, compare_copies);
    for (size_t begin = 0, end; begin < all->count; begin = end) {
        struct copy *first = copy_at(all->records, bytes, begin);
        for (end = begin + 1; end < all->count; end++) {
            const struct copy *next = copy_at(all->records, bytes, end);
            if (next->whole_row != first->whole_row)
                break;
            for (size_t k = 0; k < width; k++)
                first->values[k] = k < maxima ? fmax(first->values[k], next->values[k])
                                              : first->values[k] + next->values[k];
        }
        for (size_t k = begin + 1; k < end; k++)
            memcpy(copy_at(all->records, bytes, k)->values, first->values, width * sizeof(double));
    }
}

/* To each body's home, or back to where it came from. */
static bool send(struct ranks *ranks, void *copies, size_t count, size_t bytes, bool home,
                 struct received *received)
{
    int *to = copies ? calloc(count + 1, sizeof *to) : NULL;
    for (size_t k = 0; to && k < count; k++) {
        const struct copy *copy = copy_at(copies, bytes, k);
        to[k] = home ? home_of(ranks, copy->whole_row) : copy->rank;
    }
    const bool good = to && ranks_deliver(ranks, copies, to, count, bytes, received);
    free(to);
    return good;
}

bool combine_copies(const struct set *set, double *values, size_t width, size_t maxima)
{
    struct ranks *ranks = set->whole.ranks;
    if (!ranks)
        return true;
    const size_t bytes = sizeof(struct copy) + width * sizeof *values;
    struct received at_home = {.count = 0}, combined = {.count = 0};
    void *own = calloc(set->bodies + 1, bytes);
    for (size_t body = 0; own && body < set->bodies; body++) {
        struct copy *copy = copy_at(own, bytes, body);
        *copy = (struct copy){whole_body_row(set, body), (uint32_t)body, own_rank(ranks)};
        memcpy(copy->values, values + body * width, width * sizeof *values);
    }
    bool good = send(ranks, own, set->bodies, bytes, true, &at_home);
    free(own);
    if (good)
        combine(&at_home, bytes, width, maxima);
    good = good && send(ranks, at_home.records, at_home.count, bytes, false, &combined);
    for (size_t k = 0; good && k < combined.count; k++) {
        const struct copy *copy = copy_at(combined.records, bytes, k);
        memcpy(values + copy->row * width, copy->values, width * sizeof *values);
    }
    received_release(&at_home);
    received_release(&combined);
    return good;
}
