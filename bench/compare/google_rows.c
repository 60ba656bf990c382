#include "google_rows.h"

#include "suite/util/json.h"

#include <glib.h>

#include <string.h>

char *numbered_name(const char *name, size_t earlier)
{
    return earlier ? g_strdup_printf("%s #%zu", name, earlier + 1) : g_strdup(name);
}

static bool has_row(const json_t *names, const char *stem, const char *ending)
{
    char *name = g_strconcat(stem, "_", ending, NULL);
    const bool found = json_object_get(names, name) != NULL;
    g_free(name);
    return found;
}

/* Early releases mark an aggregate by its ending alone. They always print two together, which
 * tells one from a case that is merely named compute_mean. */
static bool is_unmarked_aggregate(const json_t *names, const char *stem, const char *ending)
{
    static const char *const statistics[] = {"mean", "median", "stddev", "cv", NULL};
    static const char *const fits[] = {"BigO", "RMS", NULL};
    return (g_strv_contains(statistics, ending) && has_row(names, stem, "mean") &&
            has_row(names, stem, "stddev")) ||
           (g_strv_contains(fits, ending) && has_row(names, stem, "BigO") &&
            has_row(names, stem, "RMS"));
}

static void split_name(json_t *row, const json_t *names)
{
    char *stem = g_strdup(text_at(row, "name")), *bar = strrchr(stem, '_');
    const char *type = text_at(row, "run_type"), *marked = text_at(row, "aggregate_name");
    if (bar)
        *bar = '\0';
    const bool aggregate = bar && (*marked || strcmp(type, "aggregate") == 0 ||
                                   (!*type && is_unmarked_aggregate(names, stem, bar + 1)));
    if (!*text_at(row, "run_name"))
        json_object_set_new(row, "run_name", json_string(aggregate ? stem : text_at(row, "name")));
    if (!*marked)
        json_object_set_new(row, "aggregate_name", json_string(aggregate ? bar + 1 : ""));
    g_free(stem);
}

/* Rows of one name have the same place only if they are of one case. Without the library's indices,
 * a case begins where the repetitions, or the aggregates, start again. */
static double place_of(const json_t *row, const json_t *previous)
{
    const double most_in_a_family = 1e7;
    if (json_object_get(row, "family_index"))
        return number_at(row, "family_index") * most_in_a_family +
               number_at(row, "per_family_instance_index");
    const char *aggregate = text_at(row, "aggregate_name");
    const bool restarts =
        *text_at(previous, "aggregate_name")
            ? !*aggregate || (strcmp(aggregate, "mean") == 0 &&
                              strcmp(text_at(previous, "aggregate_name"), "median") != 0)
            : !*aggregate && json_object_get(row, "repetition_index") &&
                  number_at(row, "repetition_index") == 0;
    return previous ? number_at(previous, "case place") + restarts : 0;
}

static size_t count_below(const json_t *places, double place)
{
    size_t count = 0;
    while (count < json_array_size(places) &&
           json_real_value(json_array_get(places, count)) < place)
        count++;
    return count;
}

void google_rows_label(json_t *rows)
{
    json_t *names = json_object(), *latest = json_object(), *places = json_object(), *row;
    size_t k;
    json_array_foreach (rows, k, row)
        json_object_set_new(names, text_at(row, "name"), json_true());
    json_array_foreach (rows, k, row) {
        split_name(row, names);
        const char *name = text_at(row, "run_name");
        json_t *place = json_real(place_of(row, json_object_get(latest, name)));
        if (!json_object_get(places, name))
            json_object_set_new(places, name, json_array());
        json_t *sorted = json_object_get(places, name);
        const size_t at = count_below(sorted, json_real_value(place));
        if (!json_equal(json_array_get(sorted, at), place))
            json_array_insert(sorted, at, place);
        json_object_set_new(row, "case place", place);
        json_object_set(latest, name, row);
    }
    json_array_foreach (rows, k, row) {
        const char *name = text_at(row, "run_name");
        char *numbered = numbered_name(
            name, count_below(json_object_get(places, name), number_at(row, "case place")));
        json_object_set_new(row, "run_name", json_string(numbered));
        g_free(numbered);
    }
    json_decref(names);
    json_decref(latest);
    json_decref(places);
}
