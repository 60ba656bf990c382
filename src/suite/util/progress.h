/* Where long work on a set says how far it is. */
#ifndef CAROM_SUITE_UTIL_PROGRESS_H
#define CAROM_SUITE_UTIL_PROGRESS_H

#include <stddef.h>

/* A step begins with `done` at 0, and ends with it at `total`. */
typedef void progress_display(const char *doing, size_t done, size_t total);

/* With none, nothing is shown. Returns the one before. */
progress_display *progress_connect(progress_display *display);

void progress_show(const char *doing, size_t done, size_t total);
void progress_end(void);

/* For a loop over rows: it shows only a few of them. */
static inline void progress_row(const char *doing, size_t row, size_t rows)
{
    if (row % 16384 == 0)
        progress_show(doing, row, rows);
}

#endif
