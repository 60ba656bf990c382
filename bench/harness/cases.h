/* A heat that times some contenders in more stages than others. */
#ifndef CAROM_BENCH_HARNESS_CASES_H
#define CAROM_BENCH_HARNESS_CASES_H

#include "rounds.h"

struct sieve {
    /* The stages wanted of a contender on a set. With none, it is left out. */
    unsigned (*stages)(const void *context, const struct set *set,
                       const struct contender *contender);
    const void *context;
};

/* As heat_open. The sieve may be null. */
bool heat_open_sifted(struct heat *heat, const struct set *set, const struct heat_options *options,
                      const struct sieve *sieve, const struct topology *topology,
                      struct failure *failure);

#endif
