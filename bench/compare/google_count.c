/* Finds, among the runs that callgrind counted, the one that Google Benchmark reported. */
#include "google.h"

#include "suite/util/json.h"

#include <math.h>

/* The library first runs a case to learn how many iterations it needs, and logs that it will try
 * again. This returns the indices of the runs after which it did not, and counts them all. */
static GArray *final_runs(const struct subprocess *subprocess, size_t *logged)
{
    g_autofree char *log = subprocess_read_file(subprocess, ERRORS_FILE);
    GArray *finals = g_array_new(false, false, sizeof(size_t));
    for (char *rest = log, *line; (line = strsep(&rest, "\n"));) {
        if (strstr(line, "-- LOG(2): Running ")) {
            g_array_append_vals(finals, logged, 1);
            ++*logged;
        } else if (strstr(line, "-- LOG(3): Next iters") && finals->len > 0) {
            g_array_set_size(finals, finals->len - 1);
        }
    }
    return finals;
}

double google_count(struct process *process, const struct run_file *run,
                    const struct run_case *entry)
{
    size_t logged = 0;
    g_autoptr(GArray) counts = callgrind_runs(&process->subprocess, &google_marks);
    g_autoptr(GArray) finals = final_runs(&process->subprocess, &logged);
    const size_t rows = run->repetitions, row = entry->place - 1;
    /* A memory manager and a profiler each add a run to every repetition, and it is not logged. A
     * warm-up looks like a repetition, which leaves only the last one certain. */
    if (rows > 0 && finals->len >= rows && counts->len >= logged &&
        (counts->len - logged) % rows == 0 && (finals->len == rows || row + 1 == rows)) {
        const size_t at = g_array_index(finals, size_t, finals->len - rows + row) +
                          row * ((counts->len - logged) / rows);
        const double count =
            g_array_index(counts, double, at) / number_at(entry->row, "iterations");
        if (isfinite(count) && count > 0)
            return count;
    }
    failure_write(&process->fault, counts->len
                                       ? "its runs could not be matched with callgrind's counts"
                                       : "callgrind counted nothing; it must not be stripped");
    return NAN;
}
