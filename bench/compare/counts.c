#include "counts.h"

#include "session.h"
#include "suite/util/json.h"
#include "suite/util/progress.h"

#include <math.h>
#include <sys/stat.h>

static const char *why_not_served(const json_t *row, const char *input)
{
    const struct kernel *const *kernel = kernel_table;
    while (*kernel && !g_str_equal((*kernel)->name, text_at(row, "kernel")))
        kernel++;
    struct stat status;
    if (!input || !*kernel)
        return "only Carom's own kernels are counted";
    if (number_at(row, "threads") > 1)
        return THREADS_HAVE_NO_COUNT;
    if (g_str_has_prefix((*kernel)->name, "avx512"))
        return "valgrind cannot run this kernel";
    return stat(input, &status) == 0 && S_ISFIFO(status.st_mode) ? "a pipe cannot be read twice"
                                                                 : NULL;
}

/* Puts the count, or the reason for none, in `counts`. */
static bool count_case(struct session *session, const char *name, json_t *counts,
                       struct failure *failure)
{
    const char *why = why_not_counted(session, name);
    int turns = -1;
    const double count = why ? 0 : session_count(session, name, &turns);
    if (!why && !(count > 0))
        return FAIL(failure, "%.300s was not counted: %s", name,
                    count == 0 ? "carom must not be stripped" : session->process.fault.text);
    json_object_set_new(counts, name, why ? json_string(why) : json_integer(llround(count)));
    return true;
}

/* `kernels` has the kernel of each case to be counted, under the case's name. This very program
 * serves them, as the only side of a gate that has no budget. */
static bool count_cases(json_t *kernels, const char *input, const GPtrArray *options,
                        json_t *counts, struct failure *failure)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    const char *name;
    json_t *kernel;
    for (size_t k = 0; k < options->len; k++)
        if (!g_str_has_prefix(options->pdata[k], "--kernel=")) /* valgrind lacks some */
            g_ptr_array_add(words, g_strdup(options->pdata[k]));
    json_object_foreach (kernels, name, kernel)
        g_ptr_array_add(words, g_strconcat("--kernel=", json_string_value(kernel), NULL));
    const struct gate_options gate = {.sides[NEW] = "carom", .arguments = words};
    struct paired_runs runs = {.options = &gate, .deadline = UINT64_MAX};
    struct session session = {.process = {&runs, NEW, .marks = &carom_marks}, .input = input};
    bool good = (realpath("/proc/self/exe", runs.paths[NEW]) ||
                 FAIL(failure, "cannot find this program in /proc/self/exe")) &&
                session_start(&session, failure) && session_greet(&session, failure);
    if (good && !session.greeting)
        good = FAIL(failure, "carom does not run under valgrind: %s", session.process.fault.text);
    size_t done = 0;
    json_object_foreach (kernels, name, kernel) {
        progress_show("counting", done++, json_object_size(kernels));
        good = good && count_case(&session, name, counts, failure);
    }
    progress_end();
    session_close(&session);
    return good;
}

bool add_instruction_counts(json_t *results, const char *input, const GPtrArray *options,
                            struct failure *failure)
{
    json_auto_t *counts = json_object(), *kernels = json_object();
    json_t *rows = json_object_get(results, "benchmarks"), *row;
    size_t k;
    json_array_foreach (rows, k, row) {
        if (json_is_integer(json_object_get(row, "instructions")) ||
            json_object_get(row, "instructions_skipped"))
            continue;
        const char *name = text_at(row, "name"), *why = why_not_served(row, input);
        if (why)
            json_object_set_new(counts, name, json_string(why));
        else
            json_object_set(kernels, name, json_object_get(row, "kernel"));
    }
    if (json_object_size(kernels) > 0 && !count_cases(kernels, input, options, counts, failure))
        return false;
    json_array_foreach (rows, k, row) {
        json_t *count = json_object_get(counts, text_at(row, "name"));
        if (count) {
            json_object_del(row, "instructions"); /* the processor's own counter */
            json_object_set(row, json_is_string(count) ? "instructions_skipped" : "instructions",
                            count);
        }
    }
    json_object_set_new(json_object_get(results, "context"), "instructions_counted", json_true());
    return true;
}
