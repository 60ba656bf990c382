/* Reads the stored runs of both sides, and settles the cases that need no statistics. */
#include "stored_runs.h"

#include "results_reader.h"
#include "run_file.h"
#include "suite/util/json.h"
#include "suite/util/paths.h"
#include "suite/util/text.h"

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
        if (!json_object_get(seen, name))
            json_object_set(seen, name, json_object_get(set, "checksum"));
        else if (!json_equal(json_object_get(seen, name), json_object_get(set, "checksum")))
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
    bool changed = false;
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
            first_checksum = first_checksum ? first_checksum : status.checksum;
            changed |= status.checksum && !json_equal(status.checksum, first_checksum);
        }
    }
    case_classify(item, statuses);
    item->changed =
        changed && (item->verdict == GATE_NOISY || (counts && item->verdict == GATE_SKIPPED));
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
