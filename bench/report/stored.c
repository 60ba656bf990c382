#include "stored.h"

#include "bench/compare/results_reader.h"
#include "bench/output/summarise.h"
#include "suite/util/json.h"

#include <math.h>

/* The reader makes every number a real, which would be saved with only seven digits. */
static json_t *with_whole_numbers(json_t *value)
{
    const double number = json_real_value(value);
    if (json_is_real(value) && number == floor(number) && fabs(number) < 0x1p53)
        return json_integer((json_int_t)number);
    const char *key;
    json_t *member;
    size_t index;
    json_object_foreach (value, key, member)
        json_object_set_new(value, key, with_whole_numbers(member));
    json_array_foreach (value, index, member)
        json_array_set_new(value, index, with_whole_numbers(member));
    return json_incref(value);
}

/* Puts its times in nanoseconds. A median would hide a bad value, so each row is checked. */
static bool take_row(json_t *row, bool is_ours, struct failure *failure)
{
    static const char *const rates[] = {"ns_per_contact", "bytes_per_second",
                                        "operations_per_second"};
    const char *aggregate = text_at(row, "aggregate_name");
    if (row_did_not_run(row) ||
        (*aggregate && !g_str_equal(aggregate, "median") && !g_str_equal(aggregate, "mean")))
        return true;
    if (!*text_at(row, "run_name"))
        return FAIL(failure, "name is missing");
    for (size_t k = 0; is_ours && k < G_N_ELEMENTS(rates); k++)
        if (json_object_get(row, rates[k]) && number_at(row, rates[k]) <= 0)
            return FAIL(failure, "%s must be a number above 0", rates[k]);
    const double time = row_time(row, "real_time"), cpu_time = row_time(row, "cpu_time");
    if (isnan(time))
        return FAIL(failure, "real_time must be 0 or more, in a time_unit of ns, us, ms or s");
    json_object_update_new(row, json_pack("{s:f, s:f, s:s}", "real_time", time, "cpu_time",
                                          isnan(cpu_time) ? 0 : cpu_time, "time_unit", "ns"));
    return true;
}

json_t *read_summary(const char *path, struct failure *failure)
{
    json_auto_t *results = results_load(path, failure);
    json_t *row;
    const json_t *context = json_object_get(results, "context");
    bool good = results &&
                (json_is_object(context) ||
                 FAIL(failure, "%s: it has no \"context\", so it is not a file of results", path));
    size_t index;
    json_array_foreach (json_object_get(results, "benchmarks"), index, row)
        good = good && (take_row(row, json_is_number(json_object_get(context, "format_version")),
                                 failure) ||
                        FAIL(failure, "%s: benchmarks[%zu].%s", path, index, failure->text));
    json_auto_t *summary = good ? summarise_results(results) : NULL;
    return with_whole_numbers(summary);
}
