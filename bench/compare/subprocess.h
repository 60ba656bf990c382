/* Another program, with a deadline on every wait. It leaves no files behind. */
#ifndef CAROM_BENCH_COMPARE_SUBPROCESS_H
#define CAROM_BENCH_COMPARE_SUBPROCESS_H

#include "suite/util/failure.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

/* The names by which a child writes to its two files. */
#define CHILD_RESULTS "/dev/fd/3"
#define CHILD_COUNTS "/dev/fd/4"

struct child {
    bool open;
    pid_t process; /* 0 once it has ended */
    int socket;    /* its standard input and output */
    FILE *errors, *results, *counts;
    char *heard; /* what it has printed, ended by a NUL; null if nothing */
    size_t heard_bytes;
    int status;
};

/* `words` ends with null; a first word with no slash is looked for in PATH. Close it either way. */
bool child_start(struct child *child, const char *const *words, struct failure *failure);
void child_close(struct child *child);

enum child_wait { CHILD_READY, CHILD_ENDED, CHILD_LATE };

/* A child that has gone shows in the next wait. */
void child_say(struct child *child, const char *line);

/* Forgets what was heard, and waits until that ends with a whole line. Deadlines are by clock_ns.
 */
enum child_wait child_hear_line(struct child *child, uint64_t deadline);

/* Waits for its end. READY means that it exited with 0. */
enum child_wait child_finish(struct child *child, uint64_t deadline);

/* How it ended, with the last line of its standard error. */
void child_describe_end(struct child *child, char *buffer, size_t size);

#endif
