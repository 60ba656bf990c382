/* Times a stretch of code, with the processor's counters where the system gives them. */
#ifndef CAROM_BENCH_SUBJECTS_STOPWATCH_H
#define CAROM_BENCH_SUBJECTS_STOPWATCH_H

#include "lib/internal.h"

enum counter { COUNT_CYCLES, COUNT_INSTRUCTIONS, COUNT_CACHE_MISSES, COUNT_PAGE_FAULTS, COUNTERS };

extern const char *const counter_names[COUNTERS];

struct stopwatch {
    int threads;
    int descriptors[CAROM_MAX_THREADS][COUNTERS]; /* -1 where there is no counter */
    uint64_t started_ns;
    double counts[COUNTERS]; /* summed over threads and stretches; NaN if there is no counter */
};

/* Counts on the threads that a team of this size uses. With 0 threads it keeps time alone. */
void stopwatch_open(struct stopwatch *watch, int threads);
void stopwatch_close(struct stopwatch *watch);

void stopwatch_start(struct stopwatch *watch);
/* Returns the seconds since the start. */
double stopwatch_stop(struct stopwatch *watch);

/* Whether the system counts cycles for us. Virtual machines often do not. */
bool hardware_counters_work(void);

#endif
