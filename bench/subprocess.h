/* Another program, with a deadline on every wait. It leaves no files behind. */
#ifndef CAROM_BENCH_SUBPROCESS_H
#define CAROM_BENCH_SUBPROCESS_H

#include "suite/util/failure.h"

#include <glib.h>

#include <stdint.h>

/* Its standard error, and two more files that it can write to by these names. */
enum subprocess_file { ERRORS_FILE, RESULTS_FILE, COUNTS_FILE, SUBPROCESS_FILES };
#define RESULTS_PATH "/dev/fd/3"
#define COUNTS_PATH "/dev/fd/4"

struct subprocess {
    GPid process; /* 0 once it has ended */
    int socket;   /* its standard input and output */
    int files[SUBPROCESS_FILES];
    GString *output; /* what it has printed; null unless the subprocess is open */
    size_t line_bytes;
    uint64_t asked; /* when it was started, or last written to, by clock_ns */

    /* Once it has ended. The seconds on the processor are 0 where Linux does not tell. */
    int status;
    double main_thread_seconds, other_threads_seconds, children_seconds;
    long waits; /* how often it gave up the processor of its own accord */
};

enum { ANY_CPU = -1 };

/* `words` ends with null; a first word with no slash is looked for in PATH. Close it either way. */
bool subprocess_start_on(struct subprocess *subprocess, const char *const *words, int cpu,
                         struct failure *failure);
void subprocess_close(struct subprocess *subprocess);

/* A subprocess that has gone shows in the next wait. */
void subprocess_write_line(struct subprocess *subprocess, const char *line);

enum subprocess_wait { SUBPROCESS_READY, SUBPROCESS_ENDED, SUBPROCESS_LATE };

/* Once READY, the output begins with its next line, ended by a NUL. Deadlines are by clock_ns. */
enum subprocess_wait subprocess_read_line(struct subprocess *subprocess, uint64_t deadline);

/* Waits for its end. READY means that it exited with 0. */
enum subprocess_wait subprocess_finish(struct subprocess *subprocess, uint64_t deadline);

/* All that it has written to the file so far, made valid UTF-8. Free it with g_free. */
char *subprocess_read_file(const struct subprocess *subprocess, enum subprocess_file file);

/* How it ended, with the last line of its standard error. */
void subprocess_describe_end(struct subprocess *subprocess, char *buffer, size_t size);

#endif
