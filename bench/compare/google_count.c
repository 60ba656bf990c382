#include "google_count.h"

#include "callgrind.h"
#include "suite/util/json.h"

#include <math.h>
#include <string.h>

/* The library first runs a case to learn how many iterations it needs, and logs that it will try
 * again. This returns the indices of the runs after which it did not, and counts them all. */
static GArray *final_runs(FILE *log, size_t *logged)
{
    GArray *finals = g_array_new(false, false, sizeof(size_t));
    char line[512];
    *logged = 0;
    for (rewind(log); fgets(line, sizeof line, log);) {
        if (strstr(line, "-- LOG(2): Running ")) {
            g_array_append_vals(finals, logged, 1);
            ++*logged;
        } else if (strstr(line, "-- LOG(3): Next iters") && finals->len > 0) {
            g_array_set_size(finals, finals->len - 1);
        }
    }
    return finals;
}

double google_count(const struct subprocess *subprocess, const json_t *run, const json_t *entry,
                    struct failure *why)
{
    size_t logged;
    GArray *counts = callgrind_runs(subprocess, &google_marks),
           *finals = final_runs(subprocess->errors, &logged);
    const size_t rows = (size_t)number_at(run, "rows"), row = (size_t)number_at(entry, "row");
    /* A memory manager and a profiler each add a run to every repetition, and it is not logged. A
     * warm-up looks like a repetition, which leaves only the last one certain. */
    const bool known = rows > 0 && finals->len >= rows && counts->len >= logged &&
                       (counts->len - logged) % rows == 0 &&
                       (finals->len == rows || row + 1 == rows);
    double count = NAN;
    if (known) {
        const size_t at = g_array_index(finals, size_t, finals->len - rows + row) +
                          row * ((counts->len - logged) / rows);
        count = g_array_index(counts, double, at) / number_at(entry, "iterations");
    }
    failure_write(why, counts->len ? "its runs could not be matched with callgrind's counts"
                                   : "callgrind counted nothing; it must not be stripped");
    g_array_unref(counts);
    g_array_unref(finals);
    return isfinite(count) && count > 0 ? count : NAN;
}
