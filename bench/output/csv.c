#include "csv.h"

#include "suite/formats/table/ids.h"
#include "suite/util/output.h"
#include "suite/util/text.h"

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
    "over_single", "over_siconos",
};
/* clang-format on */

static void write_text(FILE *stream, const char *text)
{
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    fprintf(stream, "%s%s", quote, id_needs_guard(text) ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    fputs(quote, stream);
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

static void write_table(FILE *stream, const json_t *rows, const json_t *context)
{
    for (size_t k = 0; k < COUNT_OF(columns); k++)
        fprintf(stream, "%s%c", columns[k], k + 1 < COUNT_OF(columns) ? ',' : '\n');
    for (size_t row = 0; row < json_array_size(rows); row++) {
        for (size_t k = 0; k < COUNT_OF(columns); k++) {
            const json_t *own = json_object_get(json_array_get(rows, row), columns[k]);
            write_cell(stream, own ? own : json_object_get(context, columns[k]));
            fputc(k + 1 < COUNT_OF(columns) ? ',' : '\n', stream);
        }
    }
}

bool results_save_csv(const json_t *rows, const json_t *context, const char *path,
                      struct failure *failure)
{
    struct output output;
    bool good = output_open(&output, path, failure);
    if (good) {
        write_table(output.stream, rows, context);
        good = output_commit(&output, 1, failure);
    }
    output_discard(&output);
    return good;
}
