#include "results_reader.h"

#include "bench/output/results.h"
#include "suite/formats/text/text_file.h"
#include "suite/util/json.h"
#include "suite/util/progress.h"
#include "suite/util/text.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>

/* ---- Google Benchmark prints its JSON by hand, and what it prints is not always JSON ---- */

static const char *copy_string(const char *at, GString *mended)
{
    g_string_append_c(mended, *at++);
    for (; *at && *at != '"' && *at != '\n'; at++) {
        if (*at == '\\' && at[1])
            g_string_append_c(mended, *at++);
        if ((unsigned char)*at < ' ')
            g_string_append_printf(mended, "\\u%04x", (unsigned)*at);
        else
            g_string_append_c(mended, *at);
    }
    if (*at)
        g_string_append_c(mended, *at++);
    return at;
}

/* Counters follow the library's own keys, and of two equal keys a parser keeps the later. */
static bool repeats_key(const char *string, const char *after, unsigned *seen)
{
    static const char *const keys[] = {
        "\"name\"",           "\"run_name\"",   "\"run_type\"",
        "\"family_index\"",   "\"threads\"",    "\"per_family_instance_index\"",
        "\"repetitions\"",    "\"iterations\"", "\"repetition_index\"",
        "\"real_time\"",      "\"cpu_time\"",   "\"time_unit\"",
        "\"aggregate_name\"", "\"skipped\"",    "\"error_occurred\""};
    for (size_t k = 0; *after == ':' && k < COUNT_OF(keys); k++) {
        if (strcmp(string, keys[k]) == 0) {
            const bool repeated = *seen >> k & 1;
            *seen |= 1U << k;
            return repeated;
        }
    }
    return false;
}

static size_t non_number_at(const char *text)
{
    static const char *const words[] = {"-Infinity", "Infinity", "-NaN", "NaN",
                                        "-nan",      "nan",      "-inf", "inf"};
    for (size_t k = 0; strchr("-INni", *text) && k < COUNT_OF(words); k++)
        if (g_str_has_prefix(text, words[k]))
            return strlen(words[k]);
    return 0;
}

static char *mend(const char *at)
{
    GString *mended = g_string_new("");
    for (unsigned seen = 0; *at;) {
        const size_t start = mended->len, length = non_number_at(at);
        if (*at == '"') {
            at = copy_string(at, mended);
            if (repeats_key(mended->str + start, at, &seen))
                g_string_insert(mended, (gssize)start + 1, "counter ");
        } else if (length > 0) {
            g_string_append_printf(mended, "%-*s", (int)length, "\"\"");
            at += length;
        } else {
            seen = *at == '{' || *at == '}' ? 0 : seen;
            g_string_append_c(mended, *at++);
        }
    }
    return g_strchomp(g_string_free(mended, false));
}

/* The library prints a key to a line, a real always with an exponent, and an integer with none. */
static gboolean mend_number(const GMatchInfo *match, GString *mended, void *unused)
{
    (void)unused;
    g_autofree char *key = g_match_info_fetch(match, 1), *number = g_match_info_fetch(match, 2);
    const bool is_real = strchr(number, 'e') != NULL;
    g_string_append(mended, key);
    if (*number == '[') /* the load averages, whose commas could be of either kind */
        g_string_append(mended, "[]");
    for (const char *at = number; *number != '[' && *at; at = g_utf8_next_char(at))
        if (strchr("0123456789+-e", *at) || is_real)
            g_string_append_c(mended, strchr("0123456789+-e", *at) ? *at : '.');
    return false;
}

static char *without_locale(const char *text)
{
    g_autoptr(GRegex) line = g_regex_new("^( *\"(?:[^\"\\\\\n]|\\\\.)*+\": )"
                                         "(-?[0-9][^0-9\n][0-9]+e[-+][0-9]+"
                                         "|-?[0-9]{1,3}(?:[^0-9\n][0-9]{2})*(?:[^0-9\n][0-9]{3})+"
                                         "|(?<=\"load_avg\": )\\[[^]\n]*\\])(?=,?$)",
                                         G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace_eval(line, text, -1, 0, 0, mend_number, NULL, NULL);
}

/* Takes UTF-8 with bare NaN or Infinity, control codes in strings, numbers in any locale, and
 * counters that repeat a key of the library's own. Every number becomes a real. */
static json_t *google_json_parse(const char *text, json_error_t *error)
{
    g_autofree char *mended = mend(text);
    json_t *root = json_loads(mended, JSON_DECODE_INT_AS_REAL, error);
    g_autofree char *plain = root ? NULL : without_locale(mended);
    return plain ? json_loads(plain, JSON_DECODE_INT_AS_REAL, error) : root;
}

/* ---- Rows and their cases ---- */

char *numbered_name(const char *name, size_t earlier)
{
    return earlier ? g_strdup_printf("%s #%zu", name, earlier + 1) : g_strdup(name);
}

static bool has_row(const json_t *names, const char *stem, const char *ending)
{
    g_autofree char *name = g_strconcat(stem, "_", ending, NULL);
    return json_object_get(names, name) != NULL;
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
    g_autofree char *stem = g_strdup(text_at(row, "name"));
    char *bar = strrchr(stem, '_');
    const char *type = text_at(row, "run_type"), *marked = text_at(row, "aggregate_name");
    if (bar)
        *bar = '\0';
    const bool aggregate = bar && (*marked || strcmp(type, "aggregate") == 0 ||
                                   (!*type && is_unmarked_aggregate(names, stem, bar + 1)));
    if (!*text_at(row, "run_name"))
        json_object_set_new(row, "run_name", json_string(aggregate ? stem : text_at(row, "name")));
    if (!*marked)
        json_object_set_new(row, "aggregate_name", json_string(aggregate ? bar + 1 : ""));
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

static void label_rows(json_t *rows)
{
    json_auto_t *names = json_object(), *latest = json_object(), *places = json_object();
    json_t *row;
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
        g_autofree char *numbered = numbered_name(
            name, count_below(json_object_get(places, name), number_at(row, "case place")));
        json_object_set_new(row, "run_name", json_string(numbered));
        json_object_del(row, "case place");
    }
}

bool results_are_ours(const json_t *results)
{
    const json_t *context = json_object_get(results, "context");
    return g_str_equal(text_at(context, "executable"), "carom") &&
           json_object_get(context, "format_version");
}

json_t *results_parse(const char *text, const char *source, struct failure *failure)
{
    json_error_t error;
    json_auto_t *results = google_json_parse(text, &error);
    json_t *rows = json_object_get(results, "benchmarks");
    const json_t *context = json_object_get(results, "context");
    const double version = number_at(context, "format_version");
    if (!*text)
        failure_write(failure, "%s: the file is empty", source);
    else if (!results)
        failure_write(failure, "%s:%d:%d: this is not a file of results in JSON: %s", source,
                      error.line, error.column, error.text);
    else if (!json_is_array(rows))
        failure_write(failure,
                      "%s: it has no list of \"benchmarks\", so it is not a file of results",
                      source);
    else if (results_are_ours(results) && version > RESULTS_FORMAT_VERSION)
        failure_write(failure, "%s: its format version is %g, and this release reads up to %d",
                      source, version, RESULTS_FORMAT_VERSION);
    else if (g_str_equal(text_at(context, "dry_run"), "true"))
        failure_write(failure, "%s: it is from a dry run, which measures nothing", source);
    else {
        label_rows(rows);
        return json_incref(results);
    }
    return NULL;
}

json_t *results_load(const char *path, struct failure *failure)
{
    struct text_file file;
    progress_display *const display = progress_connect(NULL); /* the caller has its own */
    json_t *results =
        text_open_whole(&file, path, failure) ? results_parse(file.cursor, path, failure) : NULL;
    progress_connect(display);
    text_close(&file);
    return results;
}

static int is_json(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && dot && strcasecmp(dot, ".json") == 0;
}

bool results_list(GPtrArray *paths, const char *path, struct failure *failure)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_ptr_array_add(paths, g_strdup(path));
        return true;
    }
    g_autofree struct dirent **entries = NULL;
    const int count = scandir(path, &entries, is_json, alphasort);
    if (count < 0)
        return FAIL(failure, "cannot read the folder %s: %s", path, strerror(errno));
    for (int k = 0; k < count; k++) {
        g_ptr_array_add(paths, g_build_filename(path, entries[k]->d_name, NULL));
        free(entries[k]);
    }
    return count > 0 || FAIL(failure, "%s holds no .json file of results", path);
}

double row_time(const json_t *row, const char *key)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    const char *unit = *text_at(row, "time_unit") ? text_at(row, "time_unit") : "ns";
    double time = NAN;
    for (size_t k = 0; json_is_number(json_object_get(row, key)) && k < COUNT_OF(units); k++)
        if (g_str_equal(unit, units[k]))
            time = number_at(row, key) * pow(1000, (double)k);
    return isfinite(time) && time >= 0 ? time : NAN;
}
