/* Any two Google Benchmark programs. A pair is one short run of one case by each. */
#include "paired_runs.h"

#include "run_file.h"
#include "suite/util/json.h"
#include "suite/util/text.h"

#include <math.h>
#include <string.h>

/* Fills `names` with keys. */
static bool list_cases(struct paired_runs *runs, enum side side, json_t *names,
                       struct failure *failure)
{
    static const char *const words[] = {"--benchmark_list_tests=true", "--benchmark_filter=.",
                                        "--benchmark_format=console", "--benchmark_out=", NULL};
    struct subprocess subprocess;
    struct failure why;
    const uint64_t since = clock_ns();
    bool good = paired_runs_start(runs, side, words, NULL, &subprocess, failure);
    const enum subprocess_wait wait =
        good ? subprocess_finish(&subprocess, runs->deadline) : SUBPROCESS_ENDED;
    if (good && wait != SUBPROCESS_READY)
        good = FAIL(
            failure, "%s did not list its cases: %s", runs->comparison->options->sides[side],
            paired_runs_fault(runs, side, &subprocess, wait, since, &why) ? why.text
                                                                          : "the --budget ran out");
    char *rest = good ? subprocess.output->str : NULL;
    for (const char *name; (name = strsep(&rest, "\n"));)
        if (*name && comparison_wants(runs->comparison, name))
            json_object_set_new_nocheck(names, name, json_true());
    subprocess_close(&subprocess);
    return good;
}

/* Its flavour of regular expression depends on the build, and they escape differently. A class of
 * one character means the same in all; what cannot go in one matches anything. */
static char *filter_for(const char *name)
{
    GString *filter = g_string_new("--benchmark_filter=^");
    for (; *name; name++)
        g_string_append_printf(filter, strchr(".*+?(){}|$", *name) ? "[%c]" : "%c",
                               strchr("[]^\\", *name) ? '.' : *name);
    return g_string_free(g_string_append_c(filter, '$'), false);
}

/* What one process made of one case. */
struct turn {
    json_t *run;
    struct case_status status;
    struct failure why;
    double cost; /* NaN if it has none */
};

static void read_turn(struct paired_runs *runs, enum side side, const struct gate_case *item,
                      const struct subprocess *subprocess, struct turn *turn)
{
    char path[64] = "";
    append(path, sizeof path, "/dev/fd/%d", fileno(subprocess->results));
    turn->run = run_file_read(path, &turn->why);
    const json_t *entry = json_object_get(json_object_get(turn->run, "cases"), item->name);
    turn->status = run_file_status(entry);
    if (turn->run)
        comparison_add_context(runs->comparison, side, json_object_get(turn->run, "context"));
    turn->cost = run_file_median(entry);
    if (runs->comparison->options->instructions && !isnan(turn->cost))
        turn->cost = paired_runs_counted(subprocess) / number_at(entry, "iterations");
}

static bool take_turn(struct paired_runs *runs, enum side side, const struct gate_case *item,
                      struct turn *turn, struct failure *failure)
{
    static const char *const marks[] = {"benchmark::State::StartKeepRunning()",
                                        "benchmark::State::FinishKeepRunning()"};
    const bool counting = runs->comparison->options->instructions;
    /* Short turns lie close in time, and so share more of the machine's noise. Under callgrind
     * a longer one hides the few instructions that start the clock. */
    char least_time[64] = "", *filter = filter_for(item->name);
    append(least_time, sizeof least_time, "--benchmark_min_time=%g%s", counting ? 0.1 : 0.004,
           runs->wants_unit[side] ? "s" : "");
    const char *out = "--benchmark_out=" SUBPROCESS_RESULTS;
    const char *const words[] = {filter,
                                 least_time,
                                 out,
                                 "--benchmark_out_format=json",
                                 "--benchmark_repetitions=1",
                                 "--benchmark_list_tests=false",
                                 "--benchmark_report_aggregates_only=false",
                                 NULL};
    struct subprocess subprocess;
    const uint64_t since = clock_ns();
    const bool good =

        paired_runs_start(runs, side, words, counting ? marks : NULL, &subprocess, failure);
    if (good) {
        const enum subprocess_wait wait = subprocess_finish(&subprocess, runs->deadline);
        turn->status.failed = paired_runs_fault(runs, side, &subprocess, wait, since, &turn->why);
        if (wait == SUBPROCESS_READY)
            read_turn(runs, side, item, &subprocess, turn);
    }
    subprocess_close(&subprocess);
    g_free(filter);
    return good;
}

static bool take_pair(struct paired_runs *runs, struct gate_case *item, struct failure *failure)
{
    struct turn turns[SIDES] = {{.status = {.present = true}, .cost = NAN},
                                {.status = {.present = true}, .cost = NAN}};
    /* OLD opens, to show how long a turn should take. */
    const enum side first = item->ratios.count > 0 ? random_below(&runs->random, SIDES) : OLD;
    bool good =
        take_turn(runs, first, item, &turns[first], failure) &&
        (paired_runs_is_over(runs) || take_turn(runs, !first, item, &turns[!first], failure));
    const double costs[SIDES] = {turns[OLD].cost, turns[NEW].cost};
    const bool changed = item->changed;
    if (good)
        case_classify(item, (const struct case_status[]){turns[OLD].status, turns[NEW].status});
    item->changed |= changed;
    if (turns[OLD].status.failed && item->ratios.count > 0)
        case_fail(item, OLD, turns[OLD].status.failed);
    if (good && case_is_open(item) && !isnan(costs[OLD] + costs[NEW]))
        paired_runs_record(runs, item, costs, costs[NEW] / costs[OLD]);
    else if (good && case_is_open(item) && !paired_runs_is_over(runs))
        good = FAIL(failure,
                    "%.300s gave no cost; --instructions needs executables that are not stripped",
                    item->name);
    json_decref(turns[OLD].run);
    json_decref(turns[NEW].run);
    paired_runs_show_progress(runs);
    return good;
}

static bool add_all_cases(struct paired_runs *runs, struct failure *failure)
{
    json_t *names[SIDES] = {json_object(), json_object()}, *all = json_object(), *unused;
    bool good =
        list_cases(runs, OLD, names[OLD], failure) && list_cases(runs, NEW, names[NEW], failure);
    json_object_update(all, names[OLD]);
    json_object_update(all, names[NEW]);
    const char *name;
    json_object_foreach (all, name, unused)
        case_classify(
            comparison_add(runs->comparison, name),
            (const struct case_status[]){{.present = json_object_get(names[OLD], name) != NULL},
                                         {.present = json_object_get(names[NEW], name) != NULL}});
    json_decref(names[OLD]);
    json_decref(names[NEW]);
    json_decref(all);
    return good;
}

static bool sample(struct paired_runs *runs, struct failure *failure)
{
    struct comparison *comparison = runs->comparison;
    bool good = true;
    for (size_t k = 0; good && k < comparison->count && !paired_runs_is_over(runs); k++)
        good =
            !case_is_open(&comparison->cases[k]) || take_pair(runs, &comparison->cases[k], failure);
    return good;
}

const struct executable_kind google_executables = {add_all_cases, sample};
