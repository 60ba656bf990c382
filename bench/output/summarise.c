#include "summarise.h"

#include "bench/harness/statistics.h"
#include "suite/util/json.h"

#include <glib.h>

/* Each case's repetitions, or else the aggregate that stands for them, under its name. */
static json_t *rows_by_case(const json_t *rows)
{
    static const char *const aggregates[] = {"", "median", "mean"};
    json_t *cases = json_object(), *row;
    size_t index;
    for (size_t k = 0; k < G_N_ELEMENTS(aggregates); k++) {
        json_array_foreach (rows, index, row) {
            const char *name = text_at(row, "run_name");
            if (!g_str_equal(text_at(row, "aggregate_name"), aggregates[k]))
                continue;
            if (!json_object_get(cases, name))
                json_object_set_new(cases, name, json_pack("[O]", row));
            else if (k == 0)
                json_array_append(json_object_get(cases, name), row);
        }
    }
    return cases;
}

/* Free it with g_free. */
static double *column_of(const json_t *rows, const char *key)
{
    double *values = g_new(double, json_array_size(rows));
    for (size_t k = 0; k < json_array_size(rows); k++)
        values[k] = number_at(json_array_get(rows, k), key);
    return values;
}

static struct estimate estimate_of(const json_t *rows, const char *key)
{
    const json_t *first = json_array_get(rows, 0);
    if (g_str_equal(key, "real_time") && json_object_get(first, "real_time_low"))
        return (struct estimate){number_at(first, key), number_at(first, "real_time_low"),
                                 number_at(first, "real_time_high")};
    double *values = column_of(rows, key);
    const struct estimate estimate = estimate_median(values, json_array_size(rows));
    g_free(values);
    return estimate;
}

/* The share of all the time, for a typical round would hide the stalls. */
static double waiting_in(const json_t *rows)
{
    double waited = 0, all = 0;
    for (size_t k = 0; k < json_array_size(rows); k++) {
        const json_t *row = json_array_get(rows, k);
        const double time = number_at(row, "real_time") * number_at(row, "iterations");
        waited += number_at(row, "waiting") * time;
        all += time;
    }
    return waited / all;
}

/* Within rounds. An earlier summary has none, so there the intervals' extremes are taken. */
static struct estimate speed_up_of(const json_t *rows, const json_t *against)
{
    const size_t count = json_array_size(rows);
    if (count > 1 && count == json_array_size(against)) {
        double *own = column_of(rows, "real_time"), *other = column_of(against, "real_time");
        const struct estimate ratio = estimate_ratio(other, own, count);
        g_free(own);
        g_free(other);
        return ratio;
    }
    const struct estimate fast = estimate_of(rows, "real_time"),
                          slow = estimate_of(against, "real_time");
    return (struct estimate){slow.median / fast.median, slow.low / fast.high, slow.high / fast.low};
}

/* The same case on one thread, unpinned if that was timed. It may be null. */
static const json_t *on_one_thread(const json_t *cases, const char *name)
{
    g_auto(GStrv) parts = g_regex_split_simple("/threads:\\d+((?:/placement:\\w+)?)", name, 0, 0);
    if (g_strv_length(parts) != 3)
        return NULL;
    g_autofree char *unpinned = g_strconcat(parts[0], "/threads:1", parts[2], NULL),
                    *pinned = g_strconcat(parts[0], "/threads:1", parts[1], parts[2], NULL);
    return json_object_get(cases, json_object_get(cases, unpinned) ? unpinned : pinned);
}

static void set_interval(json_t *row, const char *key, struct estimate estimate)
{
    g_autofree char *low = g_strconcat(key, "_low", NULL), *high = g_strconcat(key, "_high", NULL);
    json_object_set_new(row, key, json_number(estimate.median));
    json_object_set_new(row, low, json_number(estimate.low));
    json_object_set_new(row, high, json_number(estimate.high));
}

double processors_of(const json_t *row)
{
    return number_at(row, "ranks") * number_at(row, "threads");
}

int compare_families(const json_t *row, const json_t *other)
{
    const char *const keys[] = {json_object_get(row, "weak") ? "weak" : "set", "stage", "method",
                                "precision"};
    int order = 0;
    for (size_t k = 0; order == 0 && k < G_N_ELEMENTS(keys); k++)
        order = strcmp(text_at(row, keys[k]), text_at(other, keys[k]));
    return order;
}

/* Among the medians of this one's family: the fastest on those ranks and threads, or with 0 for
 * both, on the fewest processors. It may be null. */
static const json_t *fastest_on(const json_t *medians, const json_t *row, double ranks,
                                double threads)
{
    const json_t *best = NULL, *other;
    size_t k;
    json_array_foreach (medians, k, other) {
        if (compare_families(row, other) != 0 ||
            (ranks > 0 &&
             (number_at(other, "ranks") != ranks || number_at(other, "threads") != threads)))
            continue;
        if (!best || processors_of(other) < processors_of(best) ||
            (processors_of(other) == processors_of(best) &&
             number_at(other, "real_time") < number_at(best, "real_time")))
            best = other;
    }
    return best;
}

static struct estimate margin_of(const json_t *cases, const json_t *row, const json_t *against,
                                 double factor)
{
    const struct estimate ratio = speed_up_of(json_object_get(cases, text_at(row, "name")),
                                              json_object_get(cases, text_at(against, "name")));
    return (struct estimate){factor * ratio.median, factor * ratio.low, factor * ratio.high};
}

/* Each count of ranks and threads is taken at its best, and so is what it is set against. */
static void add_scaling(const json_t *medians, const json_t *cases, json_t *row)
{
    const double ranks = number_at(row, "ranks");
    if (ranks < 1 || json_object_get(row, "scaling") ||
        fastest_on(medians, row, ranks, number_at(row, "threads")) != row)
        return;
    const json_t *first = fastest_on(medians, row, 0, 0),
                 *threaded = fastest_on(medians, row, 1, processors_of(row));
    const double more = processors_of(row) / processors_of(first);
    const struct estimate scaling =
        row == first ? (struct estimate){1, 1, 1}
                     : margin_of(cases, row, first, json_object_get(row, "weak") ? more : 1);
    set_interval(row, "scaling", scaling);
    json_object_set_new(row, "efficiency", json_number(scaling.median / more));
    if (threaded && ranks > 1)
        set_interval(row, "over_threads", margin_of(cases, row, threaded, 1));
}

static json_t *summarise_case(const json_t *rows, const json_t *alone)
{
    json_t *first = json_array_get(rows, 0), *row = json_copy(first), *value;
    const char *key;
    json_object_foreach (first, key, value) {
        const double median = json_is_number(value) ? estimate_of(rows, key).median : 0;
        if (median != json_number_value(value))
            json_object_set_new(row, key,
                                g_str_equal(key, "iterations") ? json_integer((json_int_t)median)
                                                               : json_number(median));
    }
    if (json_object_get(row, "waiting"))
        json_object_set_new(row, "waiting", json_number(waiting_in(rows)));
    /* A row that is no repetition is a median already, and says of how many. */
    const bool is_median = json_array_size(rows) == 1 && !json_object_get(row, "repetition_index");
    const size_t count =
        is_median ? (size_t)CLAMP(number_at(row, "repetitions"), 1, 1e6) : json_array_size(rows);
    json_object_update_new(row,
                           json_pack("{s:s, s:s, s:o}", "name", text_at(row, "run_name"),
                                     "run_type", "iteration", "repetitions", json_count(count)));
    if (!is_median)
        set_interval(row, "real_time", estimate_of(rows, "real_time"));
    if (json_object_get(row, "real_time_low"))
        json_object_set_new(row, "real_time_confidence", json_real(median_confidence(count)));
    if (alone && number_at(row, "threads") > 1 && !json_object_get(row, "over_one_thread"))
        set_interval(row, "over_one_thread", speed_up_of(rows, alone));
    json_object_del(row, "repetition_index");
    json_object_del(row, "aggregate_name");
    json_object_del(row, "aggregate_unit");
    return row;
}

bool row_did_not_run(const json_t *row)
{
    return json_is_true(json_object_get(row, "error_occurred")) ||
           json_is_true(json_object_get(row, "skipped"));
}

/* Null if the case has a time. */
static json_t *why_untimed(const char *name, const json_t *rows)
{
    for (size_t k = 0; k < json_array_size(rows); k++) {
        const json_t *row = json_array_get(rows, k);
        if (row_did_not_run(row))
            return json_sprintf("%s did not run: %s%s", name, text_at(row, "error_message"),
                                text_at(row, "skip_message"));
    }
    return estimate_of(rows, "real_time").low > 0
               ? NULL
               : json_sprintf("%s took no time, and is left out", name);
}

json_t *summarise_results(const json_t *results)
{
    json_t *cases = rows_by_case(json_object_get(results, "benchmarks")), *rows,
           *context = json_deep_copy(json_object_get(results, "context")),
           *summary = json_copy((json_t *)results), *medians = json_array();
    const bool is_ours = json_is_number(json_object_get(context, "format_version"));
    const char *name;
    /* Bencher knows the format by its caches. */
    json_object_update_missing_new(context, json_pack("{s:[], s:[]}", "caches", "warnings"));
    json_object_foreach (cases, name, rows) {
        json_t *warning = why_untimed(name, rows);
        if (warning)
            json_array_append_new(json_object_get(context, "warnings"), warning);
        else
            json_array_append_new(
                medians, summarise_case(rows, is_ours ? on_one_thread(cases, name) : NULL));
    }
    for (size_t k = 0; is_ours && k < json_array_size(medians); k++)
        add_scaling(medians, cases, json_array_get(medians, k));
    json_object_set_new(summary, "context", context);
    json_object_set_new(summary, "benchmarks", medians);
    json_decref(cases);
    return summary;
}
