/* What `bench` and `run` share: rounds on each input, and the files of results. */
#ifndef CAROM_CLI_TIMING_H
#define CAROM_CLI_TIMING_H

#include "bench/output/results.h"
#include "workload.h"

/* clang-format off */
#define CSV_OPTION(path) \
    {"csv", 0, 0, "FILE", "also write tidy CSV, one row a round", take_text, OWN(path), 0, 0}
/* clang-format on */

/* The usual time for the rounds on one input. */
enum { SECONDS_FOR_AN_INPUT = 60 };

struct timing {
    /* The command sets these. It may change all but the files from one input to the next. */
    struct arguments *arguments;
    const char *csv, *page; /* either may be null; the page is only checked here */
    struct rounds_options options;
    bool prints_tables;
    size_t pictures_left;
    size_t convergence_contacts_left; /* over all the sets whose residual is followed */

    struct results results;
    json_t *names;       /* of every case so far, as keys */
    size_t timed, wrong; /* cases, with those that do not converge; and subjects */
    size_t empty_inputs;
};

enum { MOST_PICTURES = 8 };

/* Fills in the options that come from the arguments, and checks the outputs. Close either way. */
bool timing_open(struct timing *timing, struct failure *failure);

/* A null input is the machine's limits. With --list it only gathers the names. */
bool time_input(struct timing *timing, const char *input, double seconds, struct failure *failure);

/* Writes the files, and prints the results if --json asks for them. */
bool timing_save(const struct timing *timing, struct failure *failure);

enum exit_status timing_close(struct timing *timing, bool good);

#endif
