/* Files that are written whole or not at all: to a temporary name, then renamed. */
#ifndef CAROM_SUITE_UTIL_OUTPUT_H
#define CAROM_SUITE_UTIL_OUTPUT_H

#include "failure.h"

#include <limits.h>
#include <stdio.h>

struct output {
    FILE *stream;
    char path[PATH_MAX];
    struct change *change; /* null if it has no temporary file, or was committed */
};

/* Between these, outputs are committed and removed together or not at all. They nest, and only the
 * outermost end puts anything in place. If `good` is false, that discards all of it, with any
 * folders that were made. */
void outputs_begin(void);
bool outputs_end(bool good, struct failure *failure);

/* The absolute path with every link followed. Unlike realpath's, it need not exist. Sets errno. */
bool resolve_path(const char *path, char resolved[PATH_MAX]);

/* A link stays, and the file that it names is replaced or made. */
bool output_open(struct output *output, const char *path, struct failure *failure);

/* Removes any file at the path, when a commit would have replaced it. */
bool output_remove(const char *path, struct failure *failure);

/* For a library that writes by name. Null for a device or a pipe, which has no temporary file. */
const char *output_temporary(const struct output *output);

/* Puts those that are open in place once all are known to be on disk, or else discards them. */
bool output_commit(struct output *outputs, size_t count, struct failure *failure);

/* Removes a file that was not committed. It is safe on a zeroed or a committed one. */
void output_discard(struct output *output);

/* Whether the path could be written, so that long work can fail before it starts. */
bool output_is_possible(const char *path, struct failure *failure);

/* Makes a folder and its parents. */
bool make_folder(const char *path, struct failure *failure);

/* Has Ctrl-C and its like remove the temporary files, and a full quota fail as a full disk does. */
void output_guard_signals(void);

/* Has them wait a second before they end this process. Its end may have another killed outright,
 * which needs that time to remove its own. */
void output_linger_at_signals(void);

#endif
