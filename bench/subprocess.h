/* Another program, with a deadline on every wait. It leaves no files behind. */
#ifndef CAROM_BENCH_SUBPROCESS_H
#define CAROM_BENCH_SUBPROCESS_H

#include "suite/util/failure.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

/* The names by which a subprocess writes to its two files. */
#define SUBPROCESS_RESULTS "/dev/fd/3"
#define SUBPROCESS_COUNTS "/dev/fd/4"

struct subprocess {
    bool open;
    pid_t process; /* 0 once it has ended */
    int socket;    /* its standard input and output */
    FILE *errors, *results, *counts;
    char *output; /* what it has printed, ended by a NUL; null if nothing */
    size_t output_bytes;
    int status;
};

/* `words` ends with null; a first word with no slash is looked for in PATH. Close it either way. */
bool subprocess_start(struct subprocess *subprocess, const char *const *words,
                      struct failure *failure);
void subprocess_close(struct subprocess *subprocess);

enum subprocess_wait { SUBPROCESS_READY, SUBPROCESS_ENDED, SUBPROCESS_LATE };

/* A subprocess that has gone shows in the next wait. */
void subprocess_write_line(struct subprocess *subprocess, const char *line);

/* Forgets its earlier output, and waits until that ends with a whole line. Deadlines are by
 * clock_ns.
 */
enum subprocess_wait subprocess_read_line(struct subprocess *subprocess, uint64_t deadline);

/* Waits for its end. READY means that it exited with 0. */
enum subprocess_wait subprocess_finish(struct subprocess *subprocess, uint64_t deadline);

/* How it ended, with the last line of its standard error. */
void subprocess_describe_end(struct subprocess *subprocess, char *buffer, size_t size);

#endif
