/* Has the Python program draw a report, and writes the files that it hands back. */
#ifndef CAROM_BENCH_REPORT_REPORT_H
#define CAROM_BENCH_REPORT_REPORT_H

#include "suite/util/failure.h"

#include <jansson.h>

#include <limits.h>

struct report_request {
    const char *const *results; /* files */
    size_t result_count;
    const char *page, *svg, *paper; /* a file and two folders, of which any may be null */
};

/* Whether its outputs could be written, and would replace none of its files. */
bool report_is_possible(const struct report_request *request, struct failure *failure);

/* Takes a summary of each file. Returns the paths that it wrote, as `page`, `plots` and `paper`,
 * and the `changes` that it found from commit to commit. Returns null if it failed. */
json_t *report_write(const struct report_request *request, const json_t *summaries,
                     struct failure *failure);

/* "a.json" gives "a.html", and any other name gains that ending. Returns `page`. */
const char *page_beside(const char *results, char page[PATH_MAX]);

/* Whether a page that the user did not name may go at this path: nothing is there but a report. */
bool page_is_ours(const char *path, struct failure *failure);

#endif
