#include "google_list.h"

#include "google_rows.h"
#include "suite/util/json.h"

#include <sched.h>
#include <string.h>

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

static bool has_line(FILE *file, const char *words)
{
    char line[512];
    bool found = false;
    for (rewind(file); !found && fgets(line, sizeof line, file);)
        found = strstr(line, words) != NULL;
    return found;
}

/* What it prints when it lists, cut at each line end; null if that failed. With no filter it lists
 * every case that the user's own arguments leave. */
static char **list_lines(struct paired_runs *runs, enum side side, const char *filter,
                         bool *matches_nothing, struct failure *failure)
{
    const struct launch launch = {.before = (const char *const[]){"--benchmark_filter=.", NULL},
                                  .after = (const char *const[]){"--benchmark_list_tests=true",
                                                                 "--benchmark_format=console",
                                                                 "--benchmark_out=", filter, NULL},
                                  .cpu = filter ? sched_getcpu() : ANY_CPU};
    struct subprocess subprocess;
    struct failure why;
    const uint64_t since = clock_ns();
    bool good = paired_runs_start(runs, side, &launch, &subprocess, failure);
    const enum subprocess_wait wait =
        good ? subprocess_finish(&subprocess, runs->deadline) : SUBPROCESS_ENDED;
    /* A program may count it a failure that nothing matches. */
    if (good && wait != SUBPROCESS_READY && (!filter || wait == SUBPROCESS_LATE))
        good = FAIL(
            failure, "%s did not list its cases: %s", runs->comparison->options->sides[side],
            paired_runs_fault(runs, side, &subprocess, wait, since, &why) ? why.text
                                                                          : "the --budget ran out");
    runs->fewest_waits[side] = MIN(runs->fewest_waits[side], subprocess.usage.waits);
    if (good && matches_nothing)
        *matches_nothing = has_line(subprocess.errors, "Failed to match any benchmarks");
    g_string_append_c(subprocess.output, '\n');
    char **lines = good ? g_strsplit(subprocess.output->str, "\n", -1) : NULL;
    subprocess_close(&subprocess);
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
        char *filter = filter_for(lines[k]),
             **listed = list_lines(runs, side, filter, &is_banner, failure);
        g_free(filter);
        if (!listed)
            return false;
        if (is_banner)
            *lines[k] = '\0';
        g_strfreev(listed);
    }
    return true;
}

static size_t count_filled(char *const *lines)
{
    size_t count = 0;
    for (; *lines; lines++)
        count += **lines != '\0';
    return count;
}

static void add_cases(const struct comparison *comparison, char *const *lines, json_t *filters)
{
    json_t *counts = json_object();
    for (; *lines; lines++) {
        char *valid = g_utf8_make_valid(*lines, -1), *filter = filter_for(*lines);
        const size_t earlier = (size_t)number_at(counts, valid);
        char *name = numbered_name(valid, earlier);
        json_object_set_new(counts, valid, json_count(earlier + 1));
        if (*valid && comparison_wants(comparison, name))
            json_object_set_new(filters, name, json_string(filter));
        g_free(name);
        g_free(filter);
        g_free(valid);
    }
    json_decref(counts);
}

bool google_list_cases(struct paired_runs *runs, enum side side, json_t *filters,
                       struct failure *failure)
{
    char **lines = list_lines(runs, side, NULL, NULL, failure);
    /* A filter that starts with a minus leaves out what it matches, here every case. */
    char **banner = lines ? list_lines(runs, side, "--benchmark_filter=-.", NULL, failure) : NULL;
    const size_t banner_lines = banner ? g_strv_length(banner) : 0;
    const bool good =
        banner &&
        (blank_banner(lines, banner) == 0 ||
         blank_changing_lines(runs, side, lines, banner_lines, failure)) &&
        (count_filled(lines) + banner_lines >= g_strv_length(lines) ||
         FAIL(failure, "%s prints text that cannot be told from the names of its cases",
              runs->comparison->options->sides[side]));
    if (good)
        add_cases(runs->comparison, lines, filters);
    g_strfreev(lines);
    g_strfreev(banner);
    return good;
}
