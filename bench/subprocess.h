/* Another program, with a deadline on every wait. It leaves no files behind. */
#ifndef CAROM_BENCH_SUBPROCESS_H
#define CAROM_BENCH_SUBPROCESS_H

#include "suite/util/failure.h"

#include <glib.h>

#include <stdint.h>
#include <stdio.h>

/* The names by which a subprocess writes to its two files. */
#define SUBPROCESS_RESULTS "/dev/fd/3"
#define SUBPROCESS_COUNTS "/dev/fd/4"

/* What one that has ended did with the processor. The seconds are 0 where Linux does not tell. */
struct subprocess_usage {
    double main_thread_seconds, other_threads_seconds, children_seconds;
    long waits; /* how often it gave up the processor of its own accord */
};

struct subprocess {
    GPid process; /* 0 once it has ended */
    int socket;   /* its standard input and output */
    FILE *errors, *results, *counts;
    GString *output; /* what it has printed; null unless the subprocess is open */
    size_t line_bytes;
    int status;
    struct subprocess_usage usage;
};

/* One that shares our inputs can open any name that we can, such as /dev/stdin. It cannot be
 * written to, and has neither of the two files. */
enum subprocess_inputs { SUBPROCESS_OWN_INPUTS, SUBPROCESS_SHARED_INPUTS };

/* `words` ends with null; a first word with no slash is looked for in PATH. Close it either way. */
bool subprocess_start(struct subprocess *subprocess, const char *const *words,
                      enum subprocess_inputs inputs, struct failure *failure);
/* The same with its own inputs, and kept to one processor. */
enum { ANY_CPU = -1 };
bool subprocess_start_on(struct subprocess *subprocess, const char *const *words, int cpu,
                         struct failure *failure);
void subprocess_close(struct subprocess *subprocess);

enum subprocess_wait { SUBPROCESS_READY, SUBPROCESS_ENDED, SUBPROCESS_LATE };

/* A subprocess that has gone shows in the next wait. */
void subprocess_write_line(struct subprocess *subprocess, const char *line);

/* Once READY, the output begins with its next line, ended by a NUL. Deadlines are by clock_ns. */
enum subprocess_wait subprocess_read_line(struct subprocess *subprocess, uint64_t deadline);

/* Waits for its end. READY means that it exited with 0. */
enum subprocess_wait subprocess_finish(struct subprocess *subprocess, uint64_t deadline);

/* How it ended, with the last line of its standard error. */
void subprocess_describe_end(struct subprocess *subprocess, char *buffer, size_t size);

#endif
