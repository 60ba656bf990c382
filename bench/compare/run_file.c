#include "run_file.h"

#include "results_reader.h"
#include "suite/util/json.h"
#include "suite/util/text.h"

#include <math.h>

const struct run_case *run_file_entry(const struct run_file *run, enum run_group group,
                                      const char *name)
{
    static const struct run_case absent = {.means = {NAN, NAN}, .least = NAN, .most = NAN};
    const json_t *index = run ? json_object_get(run->names[group], name) : NULL;
    return index ? &run->entries[json_integer_value(index)] : &absent;
}

static struct run_case *entry_for(struct run_file *run, enum run_group group, const char *name)
{
    if (!json_object_get(run->names[group], name)) {
        json_object_set_new(run->names[group], name, json_count(run->count));
        run->entries = g_renew(struct run_case, run->entries, run->count + 1);
        run->entries[run->count++] = (struct run_case){.status.present = true};
    }
    return &run->entries[(size_t)number_at(run->names[group], name)];
}

static double time_in(const json_t *row, enum stored_clock clock)
{
    const double time = row_time(row, clock == REAL_TIME ? "real_time" : "cpu_time");
    return time < LEAST_TIME ? LEAST_TIME : time;
}

static bool take_time(struct run_case *entry, const json_t *row, struct failure *failure)
{
    if (isnan(time_in(row, REAL_TIME)))
        return FAIL(failure,
                    "it needs a real_time of 0 or more, in a time_unit of ns, us, ms or s");
    for (enum stored_clock clock = REAL_TIME; clock < STORED_CLOCKS; clock++) {
        entry->times[clock] = g_renew(double, entry->times[clock], entry->count + 1);
        entry->times[clock][entry->count] = fmax(time_in(row, clock), 0); /* 0 if it has none */
    }
    entry->count++;
    entry->row = row;
    entry->status.moves = json_object_get(row, "timed_steps") != NULL;
    if (json_object_get(row, "checksum"))
        entry->status.checksum = json_object_get(row, "checksum");
    return true;
}

/* An aggregate stands in only for a case that has no repetitions of its own in the file. */
static bool take_row(struct run_file *run, const json_t *row, struct failure *failure)
{
    /* Of our own rows, only those of our own code have a checksum. */
    const bool is_control = results_are_ours(run->results) && !json_object_get(row, "checksum");
    const enum run_group group = is_control ? CONTROLS : CASES;
    const char *name = text_at(row, "run_name"), *aggregate = text_at(row, "aggregate_name");
    if (!*name)
        return FAIL(failure, "it has no name");
    if (g_str_equal(aggregate, "stddev") && !json_object_get(run->names[group], name))
        return FAIL(failure, "it is a standard deviation with no mean");
    struct run_case *entry = entry_for(run, group, name);
    if (!*aggregate)
        entry->place = ++run->repetitions;
    else if (entry->place)
        return true;
    if (g_str_equal(aggregate, "mean"))
        entry->mean_row = row;
    if (g_str_equal(aggregate, "stddev"))
        entry->stddev_row = row;
    if (json_is_true(json_object_get(row, "error_occurred")))
        entry->status.refused = text_at(row, "error_message");
    else if (json_is_true(json_object_get(row, "skipped")))
        entry->status.skipped = text_at(row, "skip_message");
    else if (!*aggregate || entry->count == 0)
        return take_time(entry, row, failure);
    return true;
}

static void summarise(struct run_case *entry)
{
    for (enum stored_clock clock = REAL_TIME; clock < STORED_CLOCKS; clock++) {
        const double kept = time_in(entry->mean_row, clock);
        entry->means[clock] = isnan(kept) ? mean_of(entry->times[clock], entry->count) : kept;
    }
    entry->least = entry->most = NAN;
    for (size_t k = 0; k < entry->count; k++) {
        entry->least = fmin(entry->least, entry->times[REAL_TIME][k]);
        entry->most = fmax(entry->most, entry->times[REAL_TIME][k]);
    }
    /* Early releases give the repetitions only in a name, if at all. */
    const char *named = strstr(text_at(entry->stddev_row, "run_name"), "/repeats:");
    const double count = named ? strtod(named + strlen("/repeats:"), NULL)
                               : number_at(entry->stddev_row, "repetitions"),
                 mean = time_in(entry->mean_row, REAL_TIME),
                 stddev = time_in(entry->stddev_row, REAL_TIME);
    entry->repetitions =
        isnan(mean + stddev) ? entry->count : (size_t)fmin(fmax(count, 1), INT_MAX);
    if (entry->repetitions > entry->count) {
        /* No value lies further from the mean than this (Samuelson's inequality). */
        const double n = (double)entry->repetitions, reach = stddev * (n - 1) / sqrt(n);
        entry->least = fmax(mean - reach, LEAST_TIME);
        entry->most = mean + reach;
    }
}

/* A variant that failed verification has no rows. */
static void take_failures(struct run_file *run)
{
    json_t *set, *refusal;
    size_t s, r;
    json_array_foreach (json_object_get(run->results, "sets"), s, set) {
        json_array_foreach (json_object_get(set, "failed"), r, refusal) {
            g_autofree char *name =
                g_strdup_printf("%s/verify/%s", text_at(set, "name"), text_at(refusal, "variant"));
            entry_for(run, CASES, name)->status.failed = text_at(refusal, "reason");
        }
    }
}

struct run_file *run_file_new(json_t *results, const char *source, struct failure *failure)
{
    static const char *const aggregates[] = {"", "median", "mean", "stddev"};
    if (!results)
        return NULL;
    struct run_file *run = g_new(struct run_file, 1);
    *run = (struct run_file){results, json_object_get(results, "context"),
                             .names = {json_object(), json_object()}};
    json_t *row;
    size_t k;
    for (size_t pass = 0; pass < COUNT_OF(aggregates); pass++) {
        json_array_foreach (json_object_get(results, "benchmarks"), k, row) {
            if (g_str_equal(text_at(row, "aggregate_name"), aggregates[pass]) &&
                !take_row(run, row, failure)) {
                failure_write(failure, "%s: row %zu of \"benchmarks\": %s", source, k + 1,
                              failure->text);
                run_file_free(run);
                return NULL;
            }
        }
    }
    take_failures(run);
    for (k = 0; k < run->count; k++)
        summarise(&run->entries[k]);
    return run;
}

void run_file_free(void *run)
{
    struct run_file *file = run;
    if (!file)
        return;
    for (size_t k = 0; k < file->count; k++)
        for (enum stored_clock clock = REAL_TIME; clock < STORED_CLOCKS; clock++)
            g_free(file->entries[k].times[clock]);
    g_free(file->entries);
    json_decref(file->names[CASES]);
    json_decref(file->names[CONTROLS]);
    json_decref(file->results);
    g_free(file);
}

/* Before 1.9.0 the library divided a case's real time by its threads. It names its version from
 * 1.8.4, unless it was built without one. */
enum threaded_time { DIVIDED, UNDIVIDED, UNKNOWN };

static enum threaded_time threaded_time_of(const struct run_file *run)
{
    const char *version = text_at(run->context, "library_version");
    if (!json_object_get(run->context, "library_version"))
        return results_are_ours(run->results) ? UNDIVIDED : DIVIDED;
    char *end;
    const long major = strtol(version + (*version == 'v'), &end, 10),
               minor = *end == '.' ? strtol(end + 1, NULL, 10) : 0;
    return major < 1 || g_str_has_prefix(version, "v1.8.5-") ? UNKNOWN
           : major == 1 && minor < 9                         ? DIVIDED
                                                             : UNDIVIDED;
}

void run_files_align(struct run_file *const runs[], size_t count)
{
    unsigned kinds = 0;
    for (size_t k = 0; k < count; k++)
        kinds |= 1U << threaded_time_of(runs[k]);
    for (size_t k = 0; k < count && (kinds & (kinds - 1)); k++) {
        for (size_t index = 0; index < runs[k]->count; index++) {
            struct run_case *entry = &runs[k]->entries[index];
            const double threads = number_at(entry->row, "threads");
            if (threads > 1 && kinds & 1U << UNKNOWN)
                entry->status.failed = "Google Benchmark 1.9 changed the time of threads, and one "
                                       "side does not say which version it has";
            if (threads <= 1 || threaded_time_of(runs[k]) != DIVIDED)
                continue;
            for (size_t at = 0; at < entry->count; at++)
                entry->times[REAL_TIME][at] *= threads;
            entry->means[REAL_TIME] *= threads;
            entry->least *= threads;
            entry->most *= threads;
        }
    }
}

double run_case_timed(const struct run_case *entry)
{
    return entry->means[REAL_TIME] * number_at(entry->row, "iterations") *
           (double)entry->repetitions;
}

bool asks_for_real_time(const char *name)
{
    return strstr(name, "/real_time") || strstr(name, "/manual_time");
}
