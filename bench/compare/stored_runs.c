#include "stored_runs.h"

#include "drift.h"
#include "results_reader.h"
#include "run_file.h"
#include "suite/util/json.h"
#include "suite/util/paths.h"
#include "suite/util/text.h"

#include <math.h>

static gboolean is_copy(const void *one, const void *other)
{
    const struct run_file *first = one, *second = other;
    return (first->context == second->context || json_equal(first->context, second->context)) &&
           json_equal(json_object_get(first->results, "benchmarks"),
                      json_object_get(second->results, "benchmarks"));
}

static bool list_side(GPtrArray *paths, const char *side, struct failure *failure)
{
    if (!*side || g_file_test(side, G_FILE_TEST_EXISTS))
        return results_list(paths, side, failure);
    g_auto(GStrv) names = g_strsplit(side, ",", -1);
    bool good = true;
    for (char **name = names; good && *name; name++)
        good = **name ? results_list(paths, *name, failure)
                      : FAIL(failure, "\"%.200s\" has an empty name in it", side);
    return good;
}

static bool read_side(const struct gate_options *options, enum side side, GPtrArray *runs,
                      struct failure *failure)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!list_side(paths, options->sides[side], failure) ||
        !outputs_are_possible(options->outputs, COUNT_OF(options->outputs),
                              (const char **)paths->pdata, paths->len, failure))
        return false;
    for (size_t k = 0; k < paths->len; k++) {
        const char *path = paths->pdata[k];
        struct run_file *run = run_file_new(results_load(path, failure), path, failure);
        if (!run)
            return false;
        if (g_ptr_array_find_with_equal_func(runs, run, is_copy, NULL))
            run_file_free(run); /* it is no new evidence */
        else
            g_ptr_array_add(runs, run);
    }
    return true;
}

/* `seen` gathers each set's checksum under its name. */
static void note_sets(struct comparison *comparison, const struct run_file *run, json_t *seen)
{
    json_t *set;
    size_t k;
    json_array_foreach (json_object_get(run->results, "sets"), k, set) {
        const char *name = text_at(set, "name");
        json_t *checksum = json_object_get(set, "checksum"); /* none if no rank held it all */
        if (!json_object_get(seen, name))
            json_object_set(seen, name, checksum);
        else if (checksum && !json_equal(json_object_get(seen, name), checksum))
            comparison_note(comparison,
                            "the set %.300s differs between the runs, so its times do not compare",
                            name);
    }
}

/* A failure in any run counts, and so do other bits in any run. */
static void classify(struct gate_case *item, GPtrArray *const runs[SIDES], bool counts)
{
    struct case_status statuses[SIDES] = {{.present = false}, {.present = false}};
    const json_t *first_checksum = NULL;
    bool changed = false, timed[2] = {false, false}; /* a repeated step, and a moving one */
    for (enum side side = OLD; side < SIDES; side++) {
        for (size_t k = 0; k < runs[side]->len; k++) {
            const struct run_case *entry = run_file_entry(runs[side]->pdata[k], CASES, item->name);
            struct case_status status = entry->status;
            if (counts && status.present && !status.failed &&
                number_at(entry->row, "instructions") <= 0) {
                status.skipped =
                    json_string_value(json_object_get(entry->row, "instructions_skipped"));
                status.failed = status.skipped ? NULL : "it has no count of instructions";
            }
            if (status.failed || (side == NEW && status.refused) ||
                (status.present && (!statuses[side].present || statuses[side].skipped ||
                                    (side == OLD && statuses[side].refused))))
                statuses[side] = status;
            timed[status.moves] |= entry->count > 0;
            first_checksum = first_checksum ? first_checksum : status.checksum;
            changed |= status.checksum && !json_equal(status.checksum, first_checksum);
        }
    }
    if (timed[false] && timed[true]) /* even within one side */
        statuses[OLD].moves = !statuses[NEW].moves;
    case_classify(item, statuses);
    item->changed =
        changed && (item->verdict == GATE_NOISY || (counts && item->verdict == GATE_SKIPPED));
}

static double spread_of(const struct sample *sample)
{
    return sample->count ? sample->values[sample->count - 1] / sample->values[0] : 1;
}

/* A case in all the runs of one side. */
struct gathered {
    struct sample means; /* one for each run */
    double least, most;  /* bounds on its repetitions */
    size_t repetitions;
};

/* Also adds the times to the case's costs. */
static struct gathered gather(struct gate_case *item, enum side side, const GPtrArray *runs)
{
    struct gathered all = {.least = INFINITY};
    for (size_t run = 0; run < runs->len; run++) {
        const struct run_case *entry = run_file_entry(runs->pdata[run], CASES, item->name);
        for (size_t k = 0; k < entry->count; k++)
            sample_add(&item->costs[side], entry->times[REAL_TIME][k]);
        if (!isnan(entry->means[REAL_TIME]))
            sample_add(&all.means, entry->means[REAL_TIME]);
        all.least = fmin(all.least, entry->least);
        all.most = fmax(all.most, entry->most);
        all.repetitions += entry->repetitions;
    }
    return all;
}

/* Where only aggregates were kept, the extremes that they allow stand in for the ranks. */
static struct estimate ratio_of_repetitions(const struct gate_case *item, struct gathered old,
                                            struct gathered new, struct risks risks)
{
    const struct estimate ratio = unpaired_ratio(&item->costs[NEW], &item->costs[OLD], risks);
    if (old.repetitions + new.repetitions > item->costs[OLD].count + item->costs[NEW].count &&
        enough_to_rank(old.repetitions, new.repetitions, risks))
        return (struct estimate){ratio.median, new.least / old.most, new.most / old.least};
    return ratio;
}

/* Repetitions in one process share its luck, so a test on them is overconfident. A change must
 * clear the drift. A loss is ruled out only if neither the drift, nor the spread among the runs,
 * nor a few slow repetitions leave room for one. */
static struct estimate ratio_despite_drift(const struct comparison *comparison,
                                           const struct gate_case *item, struct gathered old,
                                           struct gathered new, double hiding_factor)
{
    const struct estimate ranked =
        ratio_of_repetitions(item, old, new, comparison_risks(comparison));
    const double most = 1 + comparison->options->threshold,
                 of_means = mean_of(new.means.values, new.means.count) /
                            mean_of(old.means.values, old.means.count),
                 spread = fmax(spread_of(&old.means), spread_of(&new.means)),
                 low = item->least_ratios[NEW], gain = item->least_ratios[OLD],
                 high = gain > most ? 1 / gain
                                    : fmax(fmax(ranked.high, of_means) * spread * hiding_factor, 1);
    const bool is_typical = ranked.median >= low && ranked.median <= high;
    return (struct estimate){is_typical ? ranked.median : of_means, fmin(low, high), high};
}

static void judge_times(struct comparison *comparison, struct gate_case *item,
                        GPtrArray *const runs[SIDES], double hiding_factor)
{
    const double threshold = comparison->options->threshold;
    struct gathered old = gather(item, OLD, runs[OLD]), new = gather(item, NEW, runs[NEW]);
    const struct risks risks = comparison_risks(comparison);
    const bool has_enough_runs = enough_to_rank(old.means.count, new.means.count, risks);
    const struct estimate of_runs = unpaired_ratio(&new.means, &old.means, risks),
                          despite_drift =
                              ratio_despite_drift(comparison, item, old, new, hiding_factor);
    /* One disturbed run can keep the ranks from showing a gross loss. */
    const bool is_gross = verdict_of(of_runs, threshold) == GATE_NOISY &&
                          verdict_of(despite_drift, threshold) == GATE_SLOWER;
    item->ratio = has_enough_runs && !is_gross ? of_runs : despite_drift;
    case_settle(item, threshold);
    if (!has_enough_runs && item->verdict == GATE_NOISY) {
        if (item->ratio.median > 1 + threshold || isfinite(item->ratio.high))
            snprintf(item->reason, sizeof item->reason, "runs of one build may drift this far");
        comparison_note(comparison,
                        "with so few files, only the other cases and the repetitions show how far "
                        "the machine drifted; give six files a side, or two executables");
    }
    if (!has_enough_runs && item->verdict == GATE_SLOWER)
        comparison_note(comparison, "a busy neighbour can slow one case for a whole run; to be "
                                    "sure, give more files a side, or two executables");
    sample_release(&old.means);
    sample_release(&new.means);
}

/* A count repeats, so the interval is a point unless a side's files disagree. */
static void judge_counts(const struct comparison *comparison, struct gate_case *item,
                         GPtrArray *const runs[SIDES])
{
    for (enum side side = OLD; side < SIDES; side++) {
        for (size_t run = 0; run < runs[side]->len; run++) {
            const json_t *row = run_file_entry(runs[side]->pdata[run], CASES, item->name)->row;
            const double count = number_at(row, "instructions");
            if (count > 0)
                sample_add(&item->costs[side], count);
        }
    }
    const struct sample *old = &item->costs[OLD], *new = &item->costs[NEW];
    item->ratio = (struct estimate){sample_median(new) / sample_median(old),
                                    new->values[0] / old->values[old->count - 1],
                                    new->values[new->count - 1] / old->values[0]};
    case_settle(item, comparison->options->threshold);
}

static void judge_stored_runs(struct comparison *comparison, GPtrArray *const runs[SIDES])
{
    const struct drift_factors drift = drift_assess(comparison, runs);
    if (!comparison->counts && drift.controls > 1.1)
        comparison_note(comparison, "the machine's own limits moved by %.0f%% between the runs",
                        100 * (drift.controls - 1));
    for (size_t k = 0; k < comparison->count; k++) {
        struct gate_case *item = &comparison->cases[k];
        if (item->verdict == GATE_NOISY && comparison->counts)
            judge_counts(comparison, item, runs);
        else if (item->verdict == GATE_NOISY)
            judge_times(comparison, item, runs, drift.hiding);
    }
}

bool compare_files(struct comparison *comparison, struct failure *failure)
{
    g_autoptr(GPtrArray) old = g_ptr_array_new_with_free_func(run_file_free);
    g_autoptr(GPtrArray) new = g_ptr_array_new_with_free_func(run_file_free);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    GPtrArray *const runs[SIDES] = {old, new};
    json_auto_t *names = json_object(), *sets = json_object();
    size_t counted = 0;
    comparison->method = "files";
    for (enum side side = OLD; side < SIDES; side++) {
        if (!read_side(comparison->options, side, runs[side], failure))
            return false;
        for (size_t k = 0; k < runs[side]->len; k++) {
            struct run_file *run = runs[side]->pdata[k];
            comparison_add_context(comparison, side, run->context);
            note_sets(comparison, run, sets);
            json_object_update(names, run->names[CASES]);
            counted += json_is_true(json_object_get(run->context, "instructions_counted"));
            g_ptr_array_add(all, run);
        }
    }
    run_files_align((struct run_file **)all->pdata, all->len);
    comparison->counts = counted == all->len;
    if (!comparison->counts && comparison->options->instructions)
        return FAIL(failure, "--instructions needs two executables, or results that are all from "
                             "`carom bench --instructions`");
    if (!comparison->counts && counted > 0)
        comparison_note(comparison, "only some files count instructions, so times are compared");
    const char *name;
    json_t *unused;
    json_object_foreach (names, name, unused)
        if (comparison_wants(comparison, name))
            classify(comparison_add(comparison, name), runs, comparison->counts);
    comparison_share_risk(comparison);
    judge_stored_runs(comparison, runs);
    return true;
}
