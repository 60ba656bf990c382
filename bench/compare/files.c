#include "files.h"

#include "run_file.h"
#include "suite/util/json.h"
#include "suite/util/paths.h"
#include "suite/util/text.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A copy of a run is no new evidence. */
static bool read_file(const struct gate_options *options, json_t *runs, const char *path,
                      struct failure *failure)
{
    if (!outputs_are_possible(options->outputs, COUNT_OF(options->outputs), &path, 1, failure))
        return false;
    json_t *run = run_file_read(path, failure);
    size_t at = 0;
    while (run && at < json_array_size(runs) && !json_equal(json_array_get(runs, at), run))
        at++;
    if (run && at == json_array_size(runs))
        json_array_append(runs, run);
    const bool good = run != NULL;
    json_decref(run);
    return good;
}

static int is_json(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && dot && strcasecmp(dot, ".json") == 0;
}

static bool read_path(const struct gate_options *options, json_t *runs, const char *path,
                      struct failure *failure)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return read_file(options, runs, path, failure);
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, is_json, alphasort);
    bool good = count > 0 || FAIL(failure, "%s: %s", path,
                                  count < 0 ? strerror(errno) : "the folder has no .json file");
    for (int k = 0; k < count; k++) {
        char inner[PATH_MAX] = "";
        append(inner, sizeof inner, "%s/%s", path, entries[k]->d_name);
        good = good && read_file(options, runs, inner, failure);
        free(entries[k]);
    }
    free(entries);
    return good;
}

static bool read_side(const struct gate_options *options, json_t *runs, const char *side,
                      struct failure *failure)
{
    if (access(side, F_OK) == 0)
        return read_path(options, runs, side, failure);
    char *copy = strdup(side), *rest = copy;
    bool good = copy || FAIL(failure, "out of memory");
    for (const char *path; good && (path = strsep(&rest, ","));)
        good = *path ? read_path(options, runs, path, failure)
                     : FAIL(failure, "\"%.200s\" has an empty name in it", side);
    free(copy);
    return good;
}

static const json_t *entry_in(const json_t *runs, size_t run, const char *name)
{
    return json_object_get(json_object_get(json_array_get(runs, run), "cases"), name);
}

/* `seen` gathers each set's checksum under its name. */
static void note_sets(struct comparison *comparison, const json_t *run, json_t *seen)
{
    const json_t *sets = json_object_get(run, "sets");
    for (size_t k = 0; k < json_array_size(sets); k++) {
        const char *name = text_at(json_array_get(sets, k), "name");
        json_t *checksum = json_object_get(json_array_get(sets, k), "checksum");
        if (!json_object_get(seen, name))
            json_object_set(seen, name, checksum);
        else if (!json_equal(json_object_get(seen, name), checksum))
            comparison_note(comparison,
                            "the set %.300s differs between the runs, so its times do not compare",
                            name);
    }
}

/* A failure in any run counts, and so do other bits in any run. */
static void classify(struct gate_case *item, json_t *const runs[SIDES])
{
    struct case_status statuses[SIDES] = {{.present = false}, {.present = false}};
    const json_t *first_checksum = NULL;
    bool changed = false;
    for (enum side side = OLD; side < SIDES; side++) {
        for (size_t run = 0; run < json_array_size(runs[side]); run++) {
            const struct case_status status =
                run_file_status(entry_in(runs[side], run, item->name));
            if (status.failed ||
                (status.present && (!statuses[side].present || statuses[side].skipped)))
                statuses[side] = status;
            first_checksum = first_checksum ? first_checksum : status.checksum;
            changed |= status.checksum && !json_equal(status.checksum, first_checksum);
        }
    }
    case_classify(item, statuses);
    item->changed = changed && item->verdict == GATE_NOISY;
}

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

/* Repetitions in one process share its luck, so a test on them is overconfident. The interval is
 * widened by the spread that the runs do show, and a difference must also clear the drift that so
 * few runs cannot show. */
static void judge_by_repetitions(const struct comparison *comparison, struct gate_case *item,
                                 const struct sample medians[SIDES])
{
    const struct gate_options *options = comparison->options;
    const size_t runs =
        medians[OLD].count < medians[NEW].count ? medians[OLD].count : medians[NEW].count;
    const double spread = fmax(spread_of(&medians[OLD]), spread_of(&medians[NEW]));
    /* A busy neighbour has been seen to slow a kernel over twice as much as a control. */
    const double drift = fmax(options->drift / sqrt((double)runs), 3 * comparison->drift_seen),
                 margin = (1 + options->threshold) * (1 + drift);
    item->ratio = unpaired_ratio(&item->costs[NEW], &item->costs[OLD], comparison_risk(comparison));
    item->ratio.low /= spread;
    item->ratio.high *= spread;
    case_judge(item, options->threshold);
    if (item->ratio.low > margin || item->ratio.high < 1 / margin || item->verdict == GATE_SAME ||
        (item->ratio.low <= 1 && item->ratio.high >= 1))
        return;
    item->verdict = GATE_NOISY;
    snprintf(item->reason, sizeof item->reason, "separate runs of one build may drift this far");
}

static void judge(struct comparison *comparison, struct gate_case *item, json_t *const runs[SIDES])
{
    struct sample medians[SIDES] = {{.count = 0}, {.count = 0}};
    for (enum side side = OLD; side < SIDES; side++) {
        add_medians(runs[side], "cases", item->name, &medians[side]);
        for (size_t run = 0; run < json_array_size(runs[side]); run++)
            run_file_times(entry_in(runs[side], run, item->name), &item->costs[side]);
    }
    item->ratio = unpaired_ratio(&medians[NEW], &medians[OLD], comparison_risk(comparison));
    if (isfinite(item->ratio.high)) {
        case_judge(item, comparison->options->threshold);
    } else {
        judge_by_repetitions(comparison, item, medians);
        comparison_note(comparison,
                        "there are too few files to show the noise between runs, so a difference "
                        "must also clear --drift; give more files a side, or two executables");
    }
    sample_release(&medians[OLD]);
    sample_release(&medians[NEW]);
}

/* What no commit can change shows how far the machine itself moved between the runs. */
static void measure_drift(struct comparison *comparison, json_t *const runs[SIDES])
{
    const char *name;
    json_t *unused;
    json_object_foreach (json_object_get(json_array_get(runs[OLD], 0), "controls"), name, unused) {
        struct sample medians = {.count = 0};
        for (enum side side = OLD; side < SIDES; side++)
            add_medians(runs[side], "controls", name, &medians);
        comparison->drift_seen = fmax(comparison->drift_seen, spread_of(&medians) - 1);
        sample_release(&medians);
    }
    if (comparison->drift_seen > comparison->options->drift)
        comparison_note(comparison,
                        "the machine's own limits moved by up to %.0f%% between the runs",
                        100 * comparison->drift_seen);
}

static void compare_runs(struct comparison *comparison, json_t *const runs[SIDES])
{
    json_t *names = json_object(), *sets = json_object(), *unused;
    for (enum side side = OLD; side < SIDES; side++) {
        for (size_t k = 0; k < json_array_size(runs[side]); k++) {
            const json_t *run = json_array_get(runs[side], k);
            comparison_add_context(comparison, side, json_object_get(run, "context"));
            note_sets(comparison, run, sets);
            json_object_update(names, json_object_get(run, "cases"));
        }
    }
    measure_drift(comparison, runs);
    const char *name;
    json_object_foreach (names, name, unused)
        if (comparison_wants(comparison, name))
            classify(comparison_add(comparison, name), runs);
    comparison_share_risk(comparison);
    for (size_t k = 0; k < comparison->count; k++)
        if (comparison->cases[k].verdict == GATE_NOISY)
            judge(comparison, &comparison->cases[k], runs);
    json_decref(names);
    json_decref(sets);
}

bool compare_files(struct comparison *comparison, struct failure *failure)
{
    json_t *runs[SIDES] = {json_array(), json_array()};
    comparison->method = "files";
    const bool good =
        read_side(comparison->options, runs[OLD], comparison->options->sides[OLD], failure) &&
        read_side(comparison->options, runs[NEW], comparison->options->sides[NEW], failure);
    if (good)
        compare_runs(comparison, runs);
    json_decref(runs[OLD]);
    json_decref(runs[NEW]);
    return good;
}
