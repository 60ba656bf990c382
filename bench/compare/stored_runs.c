#include "stored_runs.h"

#include "run_file.h"
#include "suite/util/json.h"

#include <glib.h>

#include <math.h>

/* One value from each run that has this among its "cases" or "controls". */
static void add_medians(const json_t *runs, const char *kind, const char *name,
                        struct sample *medians)
{
    for (size_t run = 0; run < json_array_size(runs); run++) {
        const double median = run_file_median(
            json_object_get(json_object_get(json_array_get(runs, run), kind), name));
        if (!isnan(median))
            sample_add(medians, median);
    }
}

static double spread_of(const struct sample *sample)
{
    return sample->count ? sample->values[sample->count - 1] / sample->values[0] : 1;
}

/* What no commit can change shows how far the machine itself moved between the runs. */
static double drift_of_controls(json_t *const runs[SIDES])
{
    double drift = 0;
    const char *name;
    json_t *unused;
    json_object_foreach (json_object_get(json_array_get(runs[OLD], 0), "controls"), name, unused) {
        struct sample medians = {.count = 0};
        for (enum side side = OLD; side < SIDES; side++)
            add_medians(runs[side], "controls", name, &medians);
        drift = fmax(drift, spread_of(&medians) - 1);
        sample_release(&medians);
    }
    return drift;
}

/* A machine that disturbs any case within a run may have slowed another throughout. The power and
 * the cap are those that held false alarms under 1 in 100 on a shared virtual machine. */
static double drift_from_scatter(json_t *const runs[SIDES])
{
    const double power = 6, cap = 2.5;
    double widest = 1;
    const char *name;
    json_t *run, *entry;
    size_t k;
    for (enum side side = OLD; side < SIDES; side++) {
        json_array_foreach (runs[side], k, run) {
            json_object_foreach (json_object_get(run, "cases"), name, entry) {
                const struct estimate range = run_file_range(entry);
                widest = fmax(widest, range.high / range.low);
            }
        }
    }
    return fmin(pow(widest, power), cap) - 1;
}

/* How far two runs of one build may lie apart: by assumption, and by what the files show. */
struct drift {
    double assumed, shown;
};

static struct drift drift_between(struct comparison *comparison, json_t *const runs[SIDES])
{
    const double given = comparison->options->drift, assumed = isnan(given) ? 0.1 : given,
                 controls = drift_of_controls(runs);
    if (controls > assumed)
        comparison_note(comparison,
                        "the machine's own limits moved by up to %.0f%% between the runs",
                        100 * controls);
    /* A busy neighbour has been seen to slow a kernel over twice as much as a control. */
    return (struct drift){assumed, fmax(3 * controls, isnan(given) ? drift_from_scatter(runs) : 0)};
}

/* Where only aggregates were kept, the extremes that they allow stand in for the ranks. */
static struct estimate ratio_of_repetitions(const struct gate_case *item, json_t *const runs[SIDES],
                                            struct risks risks)
{
    struct estimate ratio = unpaired_ratio(&item->costs[NEW], &item->costs[OLD], risks);
    double least[SIDES] = {INFINITY, INFINITY}, most[SIDES] = {0, 0};
    size_t counts[SIDES] = {0, 0};
    for (enum side side = OLD; side < SIDES; side++) {
        for (size_t run = 0; run < json_array_size(runs[side]); run++) {
            const json_t *entry = run_file_case(json_array_get(runs[side], run), item->name);
            const struct estimate range = run_file_range(entry);
            least[side] = fmin(least[side], range.low);
            most[side] = fmax(most[side], range.high);
            counts[side] += run_file_repetitions(entry);
        }
    }
    if (counts[OLD] + counts[NEW] > item->costs[OLD].count + item->costs[NEW].count &&
        enough_to_rank(counts[OLD], counts[NEW], risks))
        ratio = (struct estimate){ratio.median, least[NEW] / most[OLD], most[NEW] / least[OLD]};
    return ratio;
}

/* Repetitions in one process share its luck, so a test on them is overconfident. The interval is
 * widened by the spread that the runs do show, and a difference must also clear the drift that so
 * few runs cannot show. */
static void judge_by_repetitions(struct comparison *comparison, struct gate_case *item,
                                 json_t *const runs[SIDES], const struct sample medians[SIDES],
                                 struct drift drift)
{
    const double threshold = comparison->options->threshold;
    const double files = (double)MIN(medians[OLD].count, medians[NEW].count),
                 spread = fmax(spread_of(&medians[OLD]), spread_of(&medians[NEW])),
                 allowed = fmax(drift.assumed / sqrt(files), drift.shown),
                 margin = (1 + threshold) * (1 + allowed);
    comparison_note(comparison,
                    "there are too few files to show the noise between runs, so a difference must "
                    "also clear a --drift of %.0f%%; give more files a side, or two executables",
                    100 * allowed);
    item->ratio = ratio_of_repetitions(item, runs, comparison_risks(comparison));
    item->ratio.low /= spread;
    item->ratio.high *= spread;
    case_judge(item, threshold);
    if (item->ratio.low > margin || item->ratio.high < 1 / margin || item->verdict == GATE_SAME ||
        (item->ratio.low <= 1 && item->ratio.high >= 1))
        return;
    item->verdict = GATE_NOISY;
    snprintf(item->reason, sizeof item->reason, "separate runs of one build may drift this far");
}

static void judge_times(struct comparison *comparison, struct gate_case *item,
                        json_t *const runs[SIDES], struct drift drift)
{
    struct sample medians[SIDES] = {{.count = 0}, {.count = 0}};
    for (enum side side = OLD; side < SIDES; side++) {
        add_medians(runs[side], "cases", item->name, &medians[side]);
        for (size_t run = 0; run < json_array_size(runs[side]); run++)
            run_file_times(run_file_case(json_array_get(runs[side], run), item->name),
                           &item->costs[side]);
    }
    item->ratio = unpaired_ratio(&medians[NEW], &medians[OLD], comparison_risks(comparison));
    if (isfinite(item->ratio.high))
        case_judge(item, comparison->options->threshold);
    else
        judge_by_repetitions(comparison, item, runs, medians, drift);
    sample_release(&medians[OLD]);
    sample_release(&medians[NEW]);
}

/* A count repeats, so the interval is a point unless a side's files disagree. */
static void judge_counts(const struct comparison *comparison, struct gate_case *item,
                         json_t *const runs[SIDES])
{
    for (enum side side = OLD; side < SIDES; side++) {
        for (size_t run = 0; run < json_array_size(runs[side]); run++) {
            const double count = number_at(
                run_file_case(json_array_get(runs[side], run), item->name), "instructions");
            if (count > 0)
                sample_add(&item->costs[side], count);
        }
    }
    const struct sample *old = &item->costs[OLD], *new = &item->costs[NEW];
    item->ratio = (struct estimate){sample_median(new) / sample_median(old),
                                    new->values[0] / old->values[old->count - 1],
                                    new->values[new->count - 1] / old->values[0]};
    case_judge(item, comparison->options->threshold);
}

void judge_stored_runs(struct comparison *comparison, json_t *const runs[SIDES])
{
    const struct drift drift =
        comparison->counts ? (struct drift){0, 0} : drift_between(comparison, runs);
    for (size_t k = 0; k < comparison->count; k++) {
        struct gate_case *item = &comparison->cases[k];
        if (item->verdict == GATE_NOISY && comparison->counts)
            judge_counts(comparison, item, runs);
        else if (item->verdict == GATE_NOISY)
            judge_times(comparison, item, runs, drift);
    }
}
