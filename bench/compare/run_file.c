#include "run_file.h"

#include "bench/output/results.h"
#include "suite/formats/text/text_file.h"
#include "suite/util/json.h"
#include "suite/util/progress.h"
#include "suite/util/text.h"

#include <glib.h>

#include <math.h>
#include <string.h>

/* Google Benchmark prints these bare, which is not JSON. Each becomes "", of the same length. */
static void blank_non_numbers(char *text)
{
    static const char *const words[] = {"-Infinity", "Infinity", "-NaN", "NaN",
                                        "-nan",      "nan",      "-inf", "inf"};
    for (bool quoted = false; *text; text++) {
        if (quoted && *text == '\\' && text[1])
            text++;
        else if (*text == '"')
            quoted = !quoted;
        for (size_t k = 0; !quoted && strchr("-INni", *text) && k < COUNT_OF(words); k++) {
            const size_t length = strlen(words[k]);
            if (strncmp(text, words[k], length) != 0)
                continue;
            memset(text, ' ', length);
            text[0] = text[1] = '"';
            text += length - 1;
            break;
        }
    }
}

static json_t *parse(const char *path, struct failure *failure)
{
    struct text_file file;
    json_t *root = NULL;
    progress_display *const display = progress_connect(NULL); /* the comparison has its own */
    if (text_open_whole(&file, path, failure) &&
        (*file.cursor || FAIL(failure, "%s: the file is empty", path))) {
        json_error_t error;
        char *text = g_strchomp(g_strdup(file.cursor));
        blank_non_numbers(text);
        root = json_loads(text, JSON_DECODE_INT_AS_REAL, &error);
        if (!root)
            failure_write(failure, "%s:%d:%d: this is not a file of results in JSON: %s", path,
                          error.line, error.column, error.text);
        g_free(text);
    }
    progress_connect(display);
    text_close(&file);
    return root;
}

static json_t *entry_for(json_t *cases, const char *name)
{
    if (!json_object_get(cases, name))
        json_object_set_new(cases, name, json_pack("{s:[]}", "times"));
    return json_object_get(cases, name);
}

static double nanoseconds_in(const char *unit)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    for (size_t k = 0; k < COUNT_OF(units); k++)
        if (strcmp(unit, units[k]) == 0)
            return pow(1000, (double)k);
    return *unit ? NAN : 1;
}

static bool take_time(json_t *entry, const json_t *row, struct failure *failure)
{
    const double time = number_at(row, "real_time") * nanoseconds_in(text_at(row, "time_unit"));
    if (!json_is_number(json_object_get(row, "real_time")) || !isfinite(time) || time < 0)
        return FAIL(failure,
                    "it needs a real_time of 0 or more, in a time_unit of ns, us, ms or s");
    /* An empty loop takes no time that the clock can show. */
    const double least_time = 1e-6;
    json_array_append_new(json_object_get(entry, "times"), json_real(fmax(time, least_time)));
    json_object_set(entry, "iterations", json_object_get(row, "iterations"));
    json_object_set(entry, "checksum", json_object_get(row, "checksum"));
    return true;
}

/* An aggregate stands in only for a case that has no repetitions of its own in the file. */
static bool take_row(json_t *cases, const json_t *row, const char *aggregate,
                     struct failure *failure)
{
    const char *name = text_at(row, json_object_get(row, "run_name") ? "run_name" : "name");
    if (!*name)
        return FAIL(failure, "it has no name");
    if (strcmp(text_at(row, "aggregate_name"), aggregate) != 0 ||
        (*aggregate && json_object_get(cases, name)))
        return true;
    json_t *entry = entry_for(cases, name);
    if (json_is_true(json_object_get(row, "error_occurred")))
        json_object_set_new(entry, "failed", json_string(text_at(row, "error_message")));
    else if (json_is_true(json_object_get(row, "skipped")))
        json_object_set_new(entry, "skipped", json_string(text_at(row, "skip_message")));
    else
        return take_time(entry, row, failure);
    return true;
}

/* A variant that failed verification has no rows. */
static void take_failures(json_t *cases, const json_t *sets)
{
    for (size_t k = 0; k < json_array_size(sets); k++) {
        const json_t *set = json_array_get(sets, k), *failed = json_object_get(set, "failed");
        for (size_t f = 0; f < json_array_size(failed); f++) {
            const json_t *refusal = json_array_get(failed, f);
            json_t *name =
                json_sprintf("%s/verify/%s", text_at(set, "name"), text_at(refusal, "variant"));
            if (name)
                json_object_set_new(entry_for(cases, json_string_value(name)), "failed",
                                    json_string(text_at(refusal, "reason")));
            json_decref(name);
        }
    }
}

static bool take_rows(json_t *cases, json_t *controls, const json_t *root, const char *path,
                      struct failure *failure)
{
    static const char *const aggregates[] = {"", "median", "mean"};
    const json_t *rows = json_object_get(root, "benchmarks"),
                 *context = json_object_get(root, "context");
    const bool ours = strcmp(text_at(context, "executable"), "carom") == 0 &&
                      json_object_get(context, "format_version");
    if (!json_is_array(rows))
        return FAIL(failure, "%s: it has no list of \"benchmarks\", so it is not a file of results",
                    path);
    if (ours && number_at(context, "format_version") > RESULTS_FORMAT_VERSION)
        return FAIL(failure, "%s: its format version is %g, and this release reads up to %d", path,
                    number_at(context, "format_version"), RESULTS_FORMAT_VERSION);
    for (size_t pass = 0; pass < COUNT_OF(aggregates); pass++) {
        for (size_t k = 0; k < json_array_size(rows); k++) {
            const json_t *row = json_array_get(rows, k);
            /* Peers and the machine's limits have no checksum, and are not our code. */
            if (!take_row(!ours || json_object_get(row, "checksum") ? cases : controls, row,
                          aggregates[pass], failure))
                return FAIL(failure, "%s: row %zu of \"benchmarks\": %s", path, k + 1,
                            failure->text);
        }
    }
    take_failures(cases, json_object_get(root, "sets"));
    return true;
}

json_t *run_file_read(const char *path, struct failure *failure)
{
    json_t *root = parse(path, failure), *cases = json_object(), *controls = json_object(),
           *run = NULL;
    if (root && take_rows(cases, controls, root, path, failure)) {
        run =
            json_pack("{s:O*, s:O*, s:O, s:O}", "context", json_object_get(root, "context"), "sets",
                      json_object_get(root, "sets"), "cases", cases, "controls", controls);
        failure_write(failure, "%s: out of memory", path);
    }
    json_decref(cases);
    json_decref(controls);
    json_decref(root);
    return run;
}

struct case_status run_file_status(const json_t *entry)
{
    return (struct case_status){entry != NULL, json_string_value(json_object_get(entry, "failed")),
                                json_string_value(json_object_get(entry, "skipped")),
                                json_object_get(entry, "checksum")};
}

void run_file_times(const json_t *entry, struct sample *times)
{
    const json_t *list = json_object_get(entry, "times");
    for (size_t k = 0; k < json_array_size(list); k++)
        sample_add(times, json_real_value(json_array_get(list, k)));
}

double run_file_median(const json_t *entry)
{
    struct sample times = {.count = 0};
    run_file_times(entry, &times);
    const double median = sample_median(&times);
    sample_release(&times);
    return median;
}
