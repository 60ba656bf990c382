/* Has the Python program draw a report, and writes the files that it hands back. */
#ifndef CAROM_BENCH_REPORT_REPORT_H
#define CAROM_BENCH_REPORT_REPORT_H

#include "suite/util/failure.h"

#include <jansson.h>

#include <limits.h>

struct report_request {
    const char *const *results;
    size_t result_count;
    const char *page, *svg_folder; /* either may be null */
};

/* Returns the paths that it wrote, as `page` and `plots`, or null if it failed. */
json_t *report_write(const struct report_request *request, struct failure *failure);

/* "a.json" gives "a.html", and any other name gains that ending. Returns `page`. */
const char *page_beside(const char *results, char page[PATH_MAX]);

#endif
