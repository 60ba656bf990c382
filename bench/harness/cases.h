/* Rounds that time some subjects in more stages than others. */
#ifndef CAROM_BENCH_HARNESS_CASES_H
#define CAROM_BENCH_HARNESS_CASES_H

#include "rounds.h"

struct sieve {
    /* The stages wanted of a subject on a set. With none, it is left out. */
    unsigned (*stages)(const void *context, const struct set *set, const struct subject *subject);
    const void *context;
};

/* As rounds_open. The sieve may be null. */
bool rounds_open_sifted(struct rounds *rounds, const struct set *set,
                        const struct rounds_options *options, const struct sieve *sieve,
                        const struct topology *topology, struct failure *failure);

#endif
