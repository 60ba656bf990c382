/* What `bench` and `run` share: rounds on each input, and the files of results. */
#ifndef CAROM_CLI_TIMING_H
#define CAROM_CLI_TIMING_H

#include "bench/harness/cases.h"
#include "cli.h"

/* clang-format off */
#define CSV_OPTION(path) \
    {"csv", 0, 0, "FILE", "also write tidy CSV, one row a round", take_text, OWN(path), 0, 0}
/* clang-format on */

/* Inputs that are timed and printed alike. */
struct leg {
    const char *const *inputs;
    size_t input_count;
    const struct sieve *sieve; /* may be null */
    void (*print)(const struct rounds *rounds);
    bool pictures;
    size_t most_followed_contacts; /* over all the sets whose residual is followed */
    int repetitions;               /* unless the user gave a count; 0 for the usual */
};

enum { MOST_LEGS = 3 };

struct programme {
    struct rounds_options options; /* its stages, filter, peers, limits and counters */
    struct leg legs[MOST_LEGS];
    bool ladder;
    const char *csv;  /* may be null */
    const char *page; /* likewise; only checked here, with the other files */
};

enum exit_status time_inputs(struct arguments *arguments, const struct programme *programme,
                             struct failure *failure);

#endif
