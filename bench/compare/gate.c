#include "gate.h"

#include "paired_runs.h"
#include "stored_runs.h"

#include <errno.h>
#include <unistd.h>

/* By its first bytes, for some file systems mark every file as executable. */
static bool is_program(const char *path)
{
    char start[4] = "";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    const bool known = file && fread(start, 1, sizeof start, file) == sizeof start &&
                       (memcmp(start, "\177ELF", 4) == 0 || memcmp(start, "#!", 2) == 0);
    if (file)
        fclose(file);
    return known;
}

static const struct executable_kind *kind_of(struct paired_runs *runs, enum side side,
                                             struct failure *failure)
{
    const char *path = runs->options->sides[side];
    if (!realpath(path, runs->paths[side])) {
        failure_write(failure, "%s: %s", path, strerror(errno));
        return NULL;
    }
    const struct executable_kind *kind = NULL;
    const char *const words[] = {runs->paths[side], "--help", NULL};
    struct subprocess subprocess;
    if (subprocess_start_on(&subprocess, words, ANY_CPU, failure)) {
        const enum subprocess_wait wait = subprocess_finish(&subprocess, runs->deadline);
        const char *help = subprocess.output->str;
        char end[600] = "its --help is neither's";
        runs->helps[side] = g_strdup(help);
        runs->fewest_waits[side] = subprocess.waits;
        if (strstr(help, "--benchmark_list_tests"))
            kind = &google_executables;
        else if (strstr(help, "Usage: carom") && strstr(help, "serve"))
            kind = &carom_executables;
        else if (wait == SUBPROCESS_LATE)
            snprintf(end, sizeof end, "the budget ran out before it answered --help");
        else if (wait == SUBPROCESS_ENDED)
            subprocess_describe_end(&subprocess, end, sizeof end);
        failure_write(failure, "%s cannot be run as carom or as a Google Benchmark program: %s",
                      path, end);
    }
    subprocess_close(&subprocess);
    return kind;
}

/* Cases that look slower get up to half the time to themselves, for one of them decides the gate.
 * The intervals hold whichever cases are sampled. */
static bool sample_until_decided(struct paired_runs *runs, const struct executable_kind *kind,
                                 struct failure *failure)
{
    struct comparison *comparison = runs->comparison;
    const double opening_seconds = seconds_since(runs->began);
    uint64_t spent_on_suspects = 0;
    bool good = true;
    while (good && sampling_next_case(comparison, false) && !paired_runs_is_over(runs)) {
        if (comparison->options->fails_fast && comparison_result(comparison) == RESULT_FAILED &&
            !comparison_lacks_old(comparison)) {
            comparison_note(comparison, "--fail-fast left the other cases undecided");
            break;
        }
        const uint64_t now = clock_ns();
        const bool suspects_only =
            2 * spent_on_suspects < now - runs->began && sampling_next_case(comparison, true);
        good = kind->sample(runs, sampling_next_case(comparison, suspects_only), suspects_only,
                            failure);
        spent_on_suspects += suspects_only ? clock_ns() - now : 0;
        paired_runs_show_progress(runs);
    }
    if (paired_runs_is_over(runs) && sampling_next_case(comparison, false)) {
        comparison->budget_needed = sampling_budget_needed(comparison, opening_seconds);
        comparison_note(comparison,
                        "the --budget of %g s ran out; --budget %.0f should decide every case "
                        "that does not lie at the threshold",
                        comparison->options->budget, comparison->budget_needed);
    }
    sampling_end(comparison);
    return good;
}

static bool compare_executables(struct paired_runs *runs, struct failure *failure)
{
    struct comparison *comparison = runs->comparison;
    const struct gate_options *options = comparison->options;
    comparison->method = options->instructions ? "instructions" : "paired";
    comparison->counts = options->instructions;
    if (comparison->counts && !callgrind_is_installed(failure))
        return false;
    paired_runs_show_progress(runs);
    const struct executable_kind *kind = kind_of(runs, OLD, failure),
                                 *other = kind ? kind_of(runs, NEW, failure) : NULL;
    if (!other)
        return false;
    if (kind != other)
        return FAIL(failure, "one of %s and %s is carom and the other is not", options->sides[OLD],
                    options->sides[NEW]);
    if (kind != &carom_executables && options->inputs->len > 0)
        return FAIL(failure,
                    "--input is for carom's executables; --argument passes a word to any other");
    if (!kind->add_all_cases(runs, failure))
        return false;
    if (comparison->count == 0 && paired_runs_is_over(runs))
        return FAIL(failure, "the --budget of %g s ran out before the cases were listed",
                    options->budget);
    comparison_share_risk(comparison);
    return sample_until_decided(runs, kind, failure);
}

bool gate_run(struct comparison *comparison, struct failure *failure)
{
    const struct gate_options *options = comparison->options;
    const bool programs[SIDES] = {is_program(options->sides[OLD]), is_program(options->sides[NEW])};
    const uint64_t began = clock_ns();
    const char *other = options->sides[programs[OLD] ? NEW : OLD];
    if (programs[OLD] != programs[NEW])
        return access(other, R_OK) != 0 ? FAIL(failure, "%s: %s", other, strerror(errno))
                                        : FAIL(failure,
                                               "%s is not an executable, and the other side is; "
                                               "give two executables, or results for both",
                                               other);
    if (!programs[OLD] && (options->inputs->len || options->arguments->len))
        return FAIL(
            failure,
            "--input, --argument and the options of a set need two executables, not results");
    /* The order is random so that no rhythm of the machine's can fall in step with it. */
    struct paired_runs runs = {comparison, options, .random = {began}, .began = began,
                               .deadline = began + (uint64_t)(options->budget * 1e9)};
    const bool good =
        programs[OLD] ? compare_executables(&runs, failure) : compare_files(comparison, failure);
    g_free(runs.helps[OLD]);
    g_free(runs.helps[NEW]);
    if (!good)
        return false;
    comparison_conclude(comparison);
    comparison->seconds = seconds_since(began);
    if (comparison->count == 0)
        return FAIL(failure, options->filter ? "--filter matches no case"
                                             : "there are no cases on either side");
    const struct gate_case *failed = comparison_lacks_old(comparison);
    if (failed)
        return FAIL(failure,
                    "OLD (%.200s) failed before any case was measured, so nothing was compared; "
                    "for one, %.200s: %s",
                    options->sides[OLD], failed->name, failed->reason);
    return comparison_result(comparison) != RESULT_EMPTY ||
           FAIL(failure, "no case ran on both sides, so nothing was compared; for one, %.300s: %s",
                comparison->cases[0].name, comparison->cases[0].reason);
}
