/* One run's results, case by case. */
#ifndef CAROM_BENCH_COMPARE_RUN_FILE_H
#define CAROM_BENCH_COMPARE_RUN_FILE_H

#include "comparison.h"

/* In nanoseconds. An empty loop takes no time that the clock can show, and is given this. */
#define LEAST_TIME 1e-6

enum stored_clock { REAL_TIME, CPU_TIME, STORED_CLOCKS };

/* Times are in nanoseconds. If only aggregates were kept, one of them is the only time, and the
 * members after `times` still tell of all the repetitions. */
struct run_case {
    struct case_status status;
    const json_t *row; /* the last that gave a time: its threads, iterations and instructions */
    size_t place;      /* of its last repetition among all in the file, from 1; 0 if it has none */
    size_t count;
    double *times[STORED_CLOCKS]; /* in the order of the file */
    double means[STORED_CLOCKS];  /* NaN if it has no times */
    double least, most;           /* bounds on the real time */
    size_t repetitions;
    const json_t *mean_row, *stddev_row; /* if they stand in for repetitions */
};

/* Our own files also time peers and the machine's limits, which no commit of ours can change. */
enum run_group { CASES, CONTROLS, RUN_GROUPS };

struct run_file {
    json_t *results, *context;
    json_t *names[RUN_GROUPS]; /* each with its index in `entries` */
    struct run_case *entries;
    size_t count, repetitions; /* of all its entries */
};

/* Takes what results_load or results_parse returned, even null. `source` names it in a message. */
struct run_file *run_file_new(json_t *results, const char *source, struct failure *failure);
void run_file_free(void *run);

/* Where there is no such entry or no run, the result is not present and has no times. */
const struct run_case *run_file_entry(const struct run_file *run, enum run_group group,
                                      const char *name);

/* Makes the times of threaded cases comparable, where the runs differ in their library. */
void run_files_align(struct run_file *const runs[], size_t count);

/* The nanoseconds in all its iterations; 0 if it does not give them. */
double run_case_timed(const struct run_case *entry);

bool asks_for_real_time(const char *name);

#endif
