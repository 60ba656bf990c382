#include "files.h"

#include "run_file.h"
#include "stored_runs.h"
#include "suite/util/json.h"
#include "suite/util/paths.h"
#include "suite/util/text.h"

#include <glib.h>

#include <dirent.h>
#include <errno.h>
#include <limits.h>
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
static void classify(struct gate_case *item, json_t *const runs[SIDES], bool counts)
{
    struct case_status statuses[SIDES] = {{.present = false}, {.present = false}};
    const json_t *first_checksum = NULL;
    bool changed = false;
    for (enum side side = OLD; side < SIDES; side++) {
        for (size_t run = 0; run < json_array_size(runs[side]); run++) {
            const json_t *entry = run_file_case(json_array_get(runs[side], run), item->name);
            struct case_status status = run_file_status(entry);
            if (counts && entry && !status.failed && number_at(entry, "instructions") <= 0) {
                status.skipped = json_string_value(json_object_get(entry, "instructions_skipped"));
                status.failed = status.skipped ? NULL : "it has no count of instructions";
            }
            if (status.failed || (side == NEW && status.refused) ||
                (status.present && (!statuses[side].present || statuses[side].skipped ||
                                    (side == OLD && statuses[side].refused))))
                statuses[side] = status;
            first_checksum = first_checksum ? first_checksum : status.checksum;
            changed |= status.checksum && !json_equal(status.checksum, first_checksum);
        }
    }
    case_classify(item, statuses);
    item->changed =
        changed && (item->verdict == GATE_NOISY || (counts && item->verdict == GATE_SKIPPED));
}

/* Counts are compared where every file has them. */
static bool choose_unit(struct comparison *comparison, const GPtrArray *all,
                        struct failure *failure)
{
    size_t counted = 0;
    for (size_t k = 0; k < all->len; k++)
        counted += json_is_true(
            json_object_get(json_object_get(all->pdata[k], "context"), "instructions_counted"));
    comparison->counts = counted == all->len;
    if (counted > 0 && !comparison->counts)
        comparison_note(comparison, "only some files count instructions, so times are compared");
    return comparison->counts || !comparison->options->instructions ||
           FAIL(failure, "--instructions needs two executables, or results that are all from "
                         "`carom bench --instructions`");
}

static bool compare_runs(struct comparison *comparison, json_t *const runs[SIDES],
                         struct failure *failure)
{
    json_t *names = json_object(), *sets = json_object(), *unused;
    GPtrArray *all = g_ptr_array_new();
    for (enum side side = OLD; side < SIDES; side++) {
        for (size_t k = 0; k < json_array_size(runs[side]); k++) {
            json_t *run = json_array_get(runs[side], k);
            comparison_add_context(comparison, side, json_object_get(run, "context"));
            note_sets(comparison, run, sets);
            json_object_update(names, json_object_get(run, "cases"));
            g_ptr_array_add(all, run);
        }
    }
    run_files_align((json_t *const *)all->pdata, all->len);
    const bool good = choose_unit(comparison, all, failure);
    const char *name;
    json_object_foreach (names, name, unused)
        if (comparison_wants(comparison, name))
            classify(comparison_add(comparison, name), runs, comparison->counts);
    comparison_share_risk(comparison);
    judge_stored_runs(comparison, runs);
    g_ptr_array_unref(all);
    json_decref(names);
    json_decref(sets);
    return good;
}

bool compare_files(struct comparison *comparison, struct failure *failure)
{
    json_t *runs[SIDES] = {json_array(), json_array()};
    comparison->method = "files";
    const bool good =
        read_side(comparison->options, runs[OLD], comparison->options->sides[OLD], failure) &&
        read_side(comparison->options, runs[NEW], comparison->options->sides[NEW], failure) &&
        compare_runs(comparison, runs, failure);
    json_decref(runs[OLD]);
    json_decref(runs[NEW]);
    return good;
}
