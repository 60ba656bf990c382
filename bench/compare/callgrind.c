#include "callgrind.h"

const struct clock_marks carom_marks = {{"--dump-before=stopwatch_start"},
                                        {"--dump-before=stopwatch_stop"}};

/* The first of each calls the second, unless the compiler has inlined it. */
const struct clock_marks google_marks = {{"--dump-before=benchmark::State::StartKeepRunning()",
                                          "--dump-before=benchmark::State::ResumeTiming()"},
                                         {"--dump-before=benchmark::State::FinishKeepRunning()",
                                          "--dump-before=benchmark::State::PauseTiming()"}};

static const char output_flag[] = "--callgrind-out-file=" COUNTS_PATH;
const char *const callgrind_words[] = {"valgrind",
                                       "--quiet",
                                       "--vgdb=no",
                                       "--tool=callgrind",
                                       "--dump-line=no",
                                       "--combine-dumps=yes",
                                       "--trace-children=yes",
                                       output_flag,
                                       NULL};

bool callgrind_is_installed(struct failure *failure)
{
    g_autofree char *path = g_find_program_in_path("valgrind");
    return path || FAIL(failure, "--instructions needs valgrind, which is not in the PATH");
}

/* Each mark dumps what ran since the one before. From a start to a stop, that was timed. */
GArray *callgrind_runs(const struct subprocess *subprocess, const struct clock_marks *marks)
{
    g_autofree char *dumps = subprocess_read_file(subprocess, COUNTS_FILE);
    GArray *runs = g_array_new(false, true, sizeof(double));
    bool running = false, timed = false;
    for (char *rest = dumps, *line; (line = strsep(&rest, "\n"));) {
        if (g_str_has_prefix(line, "desc: Trigger: ")) {
            const char *mark = line + strlen("desc: Trigger: ");
            timed = running && g_strv_contains(marks->stops, mark);
            running = g_strv_contains(marks->starts, mark);
            if (g_str_equal(mark, marks->starts[0]))
                g_array_set_size(runs, runs->len + 1);
        } else if (timed && runs->len > 0 && g_str_has_prefix(line, "totals:")) {
            g_array_index(runs, double, runs->len - 1) += strtod(line + strlen("totals:"), NULL);
        }
    }
    return runs;
}
