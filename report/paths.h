/* Where results and pages may go. */
#ifndef CAROM_REPORT_PATHS_H
#define CAROM_REPORT_PATHS_H

#include <limits.h>
#include <stdbool.h>

/* Whether it is an ordinary file or will be one, rather than a device, a pipe or our own output. */
bool can_be_read_back(const char *path);

/* Whether writing the one would lose the other. Neither need exist. */
bool would_replace(const char *path, const char *other);

/* "a.json" gives "a.html", and any other name gains that ending. Returns `page`. */
const char *page_beside(const char *results, char page[PATH_MAX]);

#endif
