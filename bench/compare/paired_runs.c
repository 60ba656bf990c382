/* What both kinds of executable share. */
#include "paired_runs.h"

#include "suite/util/progress.h"
#include "suite/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool paired_runs_start(struct paired_runs *runs, enum side side, const char *const *words,
                       const char *const *marks, struct subprocess *subprocess,
                       struct failure *failure)
{
    const struct words *arguments = &runs->comparison->options->arguments;
    const char *line[MOST_GATE_WORDS + 32] = {NULL};
    char from[128] = "", to[128] = "";
    size_t count = 0;
    if (marks) {
        append(from, sizeof from, "--zero-before=%s", marks[0]);
        append(to, sizeof to, "--dump-before=%s", marks[1]);
        const char *file = "--callgrind-out-file=" SUBPROCESS_COUNTS;
        const char *const callgrind[] = {"valgrind",
                                         "--quiet",
                                         "--vgdb=no",
                                         "--tool=callgrind",
                                         "--combine-dumps=yes",
                                         "--trace-children=yes",
                                         file,
                                         from,
                                         to};
        for (size_t k = 0; k < COUNT_OF(callgrind); k++)
            line[count++] = callgrind[k];
    }
    line[count++] = runs->paths[side];
    while (*words)
        line[count++] = *words++;
    for (size_t k = 0; k < arguments->count; k++)
        line[count++] = arguments->items[k];
    return subprocess_start(subprocess, line, SUBPROCESS_OWN_INPUTS, failure) ||
           (marks && FAIL(failure, "--instructions needs valgrind: %s", failure->text));
}

double paired_runs_counted(const struct subprocess *subprocess)
{
    /* Opened anew, for the subprocess's own place in the file must not move. */
    char path[64] = "", line[512];
    append(path, sizeof path, "/dev/fd/%d", fileno(subprocess->counts));
    FILE *file = fopen(path, "re");
    double count = NAN;
    for (bool marked = false; file && fgets(line, sizeof line, file);) {
        if (strncmp(line, "desc: Trigger:", 14) == 0)
            marked = strstr(line, "--dump-before") != NULL;
        else if (marked && strncmp(line, "totals:", 7) == 0)
            count = strtod(line + 7, NULL);
    }
    if (file)
        fclose(file);
    return count > 0 ? count : NAN;
}

const char *paired_runs_fault(struct paired_runs *runs, enum side side,
                              struct subprocess *subprocess, enum subprocess_wait wait,
                              uint64_t since, struct failure *why)
{
    const uint64_t waited = clock_ns() - since, grace_ns = 2000000000, hung = 20;
    if (wait == SUBPROCESS_READY && side == OLD && waited > runs->longest_wait)
        runs->longest_wait = waited;
    if (wait == SUBPROCESS_ENDED)
        subprocess_describe_end(subprocess, why->text, sizeof why->text);
    else if (wait == SUBPROCESS_LATE && side == NEW && runs->longest_wait > 0 &&
             waited > grace_ns + hung * runs->longest_wait)
        failure_write(why, "it gave no answer in %.0f s, and OLD never took over %.2g s",
                      (double)waited * 1e-9, (double)runs->longest_wait * 1e-9);
    else
        return NULL;
    return why->text;
}

void case_fail(struct gate_case *item, enum side side, const char *why)
{
    item->verdict = GATE_FAILED;
    snprintf(item->reason, sizeof item->reason, "%s%.380s", side == OLD ? "in OLD: " : "", why);
}

void paired_runs_record(struct paired_runs *runs, struct gate_case *item, const double costs[SIDES],
                        double ratio)
{
    const struct comparison *comparison = runs->comparison;
    sample_add(&item->costs[OLD], costs[OLD]);
    sample_add(&item->costs[NEW], costs[NEW]);
    sample_add(&item->ratios, ratio);
    item->ratio = comparison->options->instructions
                      ? (struct estimate){ratio, ratio, ratio}
                      : sequential_median(&item->ratios, comparison_risk(comparison));
    case_judge(item, comparison->options->threshold);
}

void paired_runs_show_progress(const struct paired_runs *runs)
{
    const uint64_t millisecond = 1000000;
    progress_show("comparing", (clock_ns() - runs->began) / millisecond,
                  (runs->deadline - runs->began) / millisecond);
}
