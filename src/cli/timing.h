/* What `bench` and `run` share: rounds on each input, and the files of results. */
#ifndef CAROM_CLI_TIMING_H
#define CAROM_CLI_TIMING_H

#include "bench/output/results.h"
#include "bench_ranks.h"

/* clang-format off */
#define CSV_OPTION(path) \
    {"csv", 0, 0, "FILE", \
     "Also write CSV, with a row for each round of each case. Its columns are the keys of a row " \
     "of results, with the set's size and the run's processor, compiler, commit and date.", \
     take_text, OWN(path), 0, 0}
/* clang-format on */

/* The usual time for the rounds on one input. */
enum { SECONDS_FOR_AN_INPUT = 60 };

struct timing {
    /* The command sets these. It may change all but the files from one input to the next. */
    struct arguments *arguments;
    const char *csv, *page; /* either may be null; the page is only checked here */
    struct study *study;    /* null without mpiexec */
    struct rounds_options options;
    bool prints_tables;
    size_t pictures_left;
    size_t convergence_contacts_left; /* over all the sets whose residual is followed */

    json_t *results;
    json_t *names;       /* of every case so far, as keys */
    size_t timed, wrong; /* cases, with those that do not converge; and subjects */
    size_t empty_inputs, refused_inputs;
    bool has_variant; /* among the cases with a time */
};

enum { MOST_PICTURES = 8 };

/* Fills in the options that come from the arguments, and checks the outputs. Close either way. */
bool timing_open(struct timing *timing, struct failure *failure);

/* A null input is the machine's limits. With --list it only gathers the names. An input that is
 * refused is listed in the results, and fails this only if all of them are. */
bool time_input(struct timing *timing, const char *input, double seconds, struct failure *failure);

/* For time_input, in curves.c. It passes over a set that has no residual, or is too large. */
bool add_curves(struct timing *timing, const struct workload *workload, struct failure *failure);

/* In summary.c: a line for each input that was refused. */
void print_refused_inputs(const json_t *results);

/* In summary.c: each count of ranks and threads at its best, if there were ranks. */
void print_scaling(const json_t *results);

/* Writes the files, and prints the results if --json asks for them. */
bool timing_save(const struct timing *timing, struct failure *failure);

enum exit_status timing_close(struct timing *timing, bool good);

#endif
