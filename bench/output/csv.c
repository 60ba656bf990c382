/* Results as tidy CSV: a row for each round of each case. */
#include "results.h"

#include "suite/util/json.h"
#include "suite/util/output.h"
#include "suite/util/text.h"

#include <glib.h>

#include <string.h>

/* clang-format off */
static const char *const columns[] = {
    "name", "set", "bodies", "contacts", "stage", "kernel", "schedule", "threads", "placement",
    "tile", "sweeps", "repetition_index", "iterations", "real_time", "time_unit", "ns_per_contact",
    "bytes_per_second", "operations_per_second", "bytes_per_contact", "operations_per_contact",
    "limit", "limit_share", "waiting", "cycles", "instructions", "cache_misses", "page_faults",
    "checksum", "processor", "compiler", "commit", "date", "sinking", "overlap", "jitter",
    "over_box2d3", "equal_quality_box2d3", "over_chipmunk", "equal_quality_chipmunk",
    "method", "precision", "residual", "relative_residual", "verdict", "over_gauss_seidel",
    "over_single", "over_siconos", "residual_approach", "deviation", "lean", "sleep_step",
    "timed_steps", "share_added", "share_removed", "share_set",
    "ranks", "bytes_sent", "messages", "collectives", "solver_bytes",
};
/* clang-format on */

static void write_text(FILE *stream, const char *text)
{
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    g_autoptr(GString) doubled = g_string_new(text);
    g_string_replace(doubled, "\"", "\"\"", 0);
    fprintf(stream, "%s%s%s%s", quote, id_needs_guard(text) ? "'" : "", doubled->str, quote);
}

static void write_cell(FILE *stream, const json_t *value)
{
    if (json_is_string(value))
        write_text(stream, json_string_value(value));
    else if (json_is_integer(value))
        fprintf(stream, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", stream);
    else if (json_is_real(value))
        fprintf(stream, "%.7g", json_real_value(value));
}

/* As keys: the usual ones, then the ratios to any other plug-in. */
static json_t *list_columns(const json_t *rows)
{
    json_t *names = json_object(), *value;
    const char *key;
    for (size_t k = 0; k < COUNT_OF(columns); k++)
        json_object_set(names, columns[k], json_null());
    for (size_t row = 0; row < json_array_size(rows); row++)
        json_object_foreach (json_array_get(rows, row), key, value)
            if (g_str_has_prefix(key, "over_") || g_str_has_prefix(key, "equal_quality_"))
                json_object_set(names, key, json_null());
    return names;
}

/* The entry whose name and settings the row has. Null for the machine's limits. */
static const json_t *set_of(const json_t *row, const json_t *sets)
{
    const json_t *found = NULL;
    for (size_t k = 0; k < json_array_size(sets); k++) {
        const json_t *set = json_array_get(sets, k);
        const char *suffix = text_at(set, "settings_suffix");
        if (g_str_equal(text_at(set, "name"), text_at(row, "set")) &&
            (!found || (strstr(text_at(row, "name"), suffix) &&
                        strlen(suffix) > strlen(text_at(found, "settings_suffix")))))
            found = set;
    }
    return found;
}

static void write_table(FILE *stream, const json_t *results)
{
    const json_t *rows = json_object_get(results, "benchmarks"), *row, *unused;
    json_auto_t *names = list_columns(rows);
    const char *name, *comma = "";
    size_t index;
    json_object_foreach (names, name, unused) {
        fprintf(stream, "%s%s", comma, name);
        comma = ",";
    }
    json_array_foreach (rows, index, row) {
        const json_t *set = set_of(row, json_object_get(results, "sets"));
        comma = "\n";
        json_object_foreach (names, name, unused) {
            const json_t *own = json_object_get(row, name),
                         *other = is_one_of(name, "bodies contacts sweeps")
                                      ? set
                                      : json_object_get(results, "context");
            fputs(comma, stream);
            write_cell(stream, own ? own : json_object_get(other, name));
            comma = ",";
        }
    }
    fputc('\n', stream);
}

bool results_save_csv(const json_t *results, const char *path, struct failure *failure)
{
    struct output output;
    if (!output_open(&output, path, failure))
        return false;
    write_table(output.stream, results);
    return output_commit(&output, 1, failure);
}
