/* Seeded random numbers that are the same on every platform (SplitMix64). C leaves the order of
 * arguments and initialisers open, so draw each number in a statement of its own. */
#ifndef CAROM_SUITE_UTIL_RANDOM_H
#define CAROM_SUITE_UTIL_RANDOM_H

#include <stddef.h>
#include <stdint.h>

struct random {
    uint64_t state;
};

static inline uint64_t scramble(uint64_t x)
{
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9u;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebu;
    return x ^ (x >> 31);
}

/* As it will be once so many numbers have been drawn. */
static inline struct random random_after(struct random random, uint64_t draws)
{
    return (struct random){random.state + draws * 0x9e3779b97f4a7c15u};
}

static inline uint64_t random_bits(struct random *random)
{
    *random = random_after(*random, 1);
    return scramble(random->state);
}

static inline double random_between(struct random *random, double low, double high)
{
    return low + (high - low) * ((double)(random_bits(random) >> 11) * 0x1p-53);
}

/* For counts up to 2^32. */
static inline uint32_t random_below(struct random *random, size_t count)
{
    return (uint32_t)((random_bits(random) >> 32) * count >> 32);
}

static inline void random_order(struct random *random, uint32_t *order, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        uint32_t other = random_below(random, k + 1);
        order[k] = (uint32_t)k;
        order[k] = order[other];
        order[other] = (uint32_t)k;
    }
}

#endif
