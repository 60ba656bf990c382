#include "google_list.h"

#include "results_reader.h"
#include "suite/util/json.h"

#include <sched.h>

/* Its flavour of regular expression depends on the build, and they escape differently. A class of
 * one character means the same in all; what cannot go in one matches anything. So do the high
 * bytes of a name that is not UTF-8, for names that differ only there are read as namesakes. */
static char *filter_for(const char *name)
{
    GString *filter = g_string_new("--benchmark_filter=^");
    for (const bool valid = g_utf8_validate(name, -1, NULL); *name; name++)
        g_string_append_printf(filter, strchr(".*+?(){}|$", *name) ? "[%c]" : "%c",
                               strchr("[]^\\", *name) || (!valid && *name & 0x80) ? '.' : *name);
    return g_string_free(g_string_append_c(filter, '$'), false);
}

/* What it prints when it lists, cut at each line end; null if that failed. With no filter it lists
 * every case that the user's own arguments leave. */
static char **list_lines(struct paired_runs *runs, enum side side, const char *filter,
                         bool *matches_nothing, struct failure *failure)
{
    const char *const before[] = {"--benchmark_filter=.", NULL};
    const char *const after[] = {"--benchmark_list_tests=true", "--benchmark_format=console",
                                 "--benchmark_out=", filter, NULL};
    struct process process = {.runs = runs, .side = side};
    struct subprocess *subprocess = &process.subprocess;
    bool good = process_start(&process, before, after, filter ? sched_getcpu() : ANY_CPU, failure);
    /* A program may count it a failure that nothing matches. */
    if (good && !process_wait(&process, subprocess_finish) &&
        (!filter || paired_runs_is_over(runs)))
        good = FAIL(failure, "%s did not list its cases: %s", runs->options->sides[side],
                    fault_of(&process) ? fault_of(&process) : "the --budget ran out");
    runs->fewest_waits[side] = MIN(runs->fewest_waits[side], subprocess->waits);
    g_autofree char *errors = subprocess_read_file(subprocess, ERRORS_FILE);
    if (matches_nothing)
        *matches_nothing = strstr(errors, "Failed to match any benchmarks") != NULL;
    g_string_append_c(subprocess->output, '\n');
    char **lines = good ? g_strsplit(subprocess->output->str, "\n", -1) : NULL;
    subprocess_close(subprocess);
    return lines;
}

/* Empties the lines that the banner has too. Returns how many of its own it did not find. */
static size_t blank_banner(char **lines, char *const *banner)
{
    size_t unmatched = 0;
    for (; *banner; banner++) {
        char **line = lines;
        while (*line && strcmp(*line, *banner) != 0)
            line++;
        const bool lacks_line_end = banner[1] && !banner[2];
        for (char **joined = lines; !*line && lacks_line_end && *joined; joined++)
            line = g_str_has_prefix(*joined, *banner) ? joined : line;
        if (*line)
            memmove(*line, *line + strlen(*banner), strlen(*line) - strlen(*banner) + 1);
        unmatched += !*line;
    }
    return unmatched;
}

/* A line of a banner may differ each time, as a date does. Such lines lie at either end, and a
 * filter for one of them matches nothing. */
static bool blank_changing_lines(struct paired_runs *runs, enum side side, char **lines,
                                 size_t banner_lines, struct failure *failure)
{
    const size_t count = g_strv_length(lines);
    for (size_t k = 0; k < count; k++) {
        if (!*lines[k] || (k >= banner_lines && k + banner_lines < count))
            continue;
        bool is_banner = false;
        g_autofree char *filter = filter_for(lines[k]);
        g_auto(GStrv) listed = list_lines(runs, side, filter, &is_banner, failure);
        if (!listed)
            return false;
        if (is_banner)
            *lines[k] = '\0';
    }
    return true;
}

bool google_list_cases(struct paired_runs *runs, enum side side, json_t *filters,
                       struct failure *failure)
{
    g_auto(GStrv) lines = list_lines(runs, side, NULL, NULL, failure);
    /* A filter that starts with a minus leaves out what it matches, here every case. */
    g_auto(GStrv) banner =
        lines ? list_lines(runs, side, "--benchmark_filter=-.", NULL, failure) : NULL;
    if (!banner || (blank_banner(lines, banner) > 0 &&
                    !blank_changing_lines(runs, side, lines, g_strv_length(banner), failure)))
        return false;
    json_auto_t *namesakes = json_object();
    size_t blanks = 0;
    for (char **line = lines; *line; line++) {
        g_autofree char *valid = g_utf8_make_valid(*line, -1), *filter = filter_for(*line);
        const size_t earlier = (size_t)number_at(namesakes, valid);
        g_autofree char *name = numbered_name(valid, earlier);
        json_object_set_new(namesakes, valid, json_count(earlier + 1));
        blanks += !*valid;
        if (*valid && comparison_wants(runs->comparison, name))
            json_object_set_new(filters, name, json_string(filter));
    }
    return blanks <= g_strv_length(banner) ||
           FAIL(failure, "%s prints text that cannot be told from the names of its cases",
                runs->options->sides[side]);
}
