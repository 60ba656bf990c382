/* Counts the instructions of a program's timed part, with valgrind's callgrind. */
#ifndef CAROM_BENCH_COMPARE_CALLGRIND_H
#define CAROM_BENCH_COMPARE_CALLGRIND_H

#include "bench/subprocess.h"

/* The functions whose entry starts and stops a program's clock, as callgrind's options. The first
 * of each kind bounds a run, and the second, which may be null, a pause within it. */
struct clock_marks {
    const char *starts[3], *stops[3];
};

extern const struct clock_marks carom_marks, google_marks;

/* The words that go before the marks, and then the program's own. They end with null. */
extern const char *const callgrind_words[];

#define THREADS_HAVE_NO_COUNT "threads that wait have no steady count"

bool callgrind_is_installed(struct failure *failure);

/* The count of each run so far, as doubles. The caller frees it. */
GArray *callgrind_runs(const struct subprocess *subprocess, const struct clock_marks *marks);

#endif
