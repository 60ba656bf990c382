#include "print.h"

#include "bench/output/summarise.h"
#include "bench/output/text_table.h"
#include "bench/subjects/plugins/plugin.h"

#include <inttypes.h>
#include <math.h>

void print_host_warnings(const json_t *context)
{
    const json_t *warnings = json_object_get(context, "warnings");
    for (size_t k = 0; k < json_array_size(warnings); k++)
        printf("Warning: %s\n", json_string_value(json_array_get(warnings, k)));
}

void print_host(const json_t *context)
{
    const json_t *topology = json_object_get(context, "topology"),
                 *caches = json_object_get(context, "caches");
    printf("Carom %s (%s), %s\n%s\n", text_at(context, "version"), text_at(context, "commit"),
           text_at(context, "compiler"), text_at(context, "processor"));
    printf("Usable: %.0f cores, %.0f hardware threads, %.0f packages, %.0f memory nodes",
           number_at(topology, "cores"), number_at(topology, "cpus"),
           number_at(topology, "packages"), number_at(topology, "memory_nodes"));
    if (number_at(topology, "quota") > 0)
        printf(", a quota of %g", number_at(topology, "quota"));
    printf("; up to %.0f threads by default\nCaches:", number_at(topology, "default_threads"));
    for (size_t k = 0; k < json_array_size(caches); k++)
        printf("%s L%.0f %.0f KiB", k > 0 ? "," : "", number_at(json_array_get(caches, k), "level"),
               number_at(json_array_get(caches, k), "size") / 1024);
    printf("%s; hardware counters: %s\n", json_array_size(caches) ? "" : " unknown",
           json_is_true(json_object_get(context, "hardware_counters"))
               ? "yes"
               : "not given by this system");
    print_host_warnings(context);
}

void print_margin(const json_t *margin, const char *who, const char *detail)
{
    if (!json_is_object(margin))
        return;
    const struct estimate gain = {number_at(margin, "median"), number_at(margin, "low"),
                                  number_at(margin, "high")};
    const enum standing standing = standing_of(gain);
    printf("  %5.2f [%.2f, %.2f] times as fast as %s, %s%s\n", gain.median, gain.low, gain.high,
           who, detail,
           standing == STANDING_TIE         ? ": a tie"
           : standing == STANDING_UNDECIDED ? ": undecided"
                                            : "");
}

void print_rivals(const json_t *choice)
{
    const char *by_default = text_at(choice, "default");
    if (!has_text(choice, "runner_up", by_default))
        print_margin(json_object_get(choice, "over_runner_up"), "the runner-up",
                     text_at(choice, "runner_up"));
    if (has_text(choice, "variant", by_default))
        puts("  It is the library's default.");
    else
        print_margin(json_object_get(choice, "over_default"), "the default", by_default);
}

static void print_heading(const struct rounds *rounds)
{
    const struct set *set = rounds->set;
    if (!set) {
        puts("\nThe machine's limits");
        return;
    }
    printf("\n%s%s: %" PRIu64 " bodies, %" PRIu64 " contacts", set->label, set->suffix,
           whole_bodies(set), whole_contacts(set));
    for (size_t colour = 0, shown = 0; colour < COLOURS; colour++)
        if (rounds->colour_size[colour] > 0)
            printf(shown++ ? " %zu" : "; colours of %zu", rounds->colour_size[colour]);
    if (rounds->colour_size[OVERFLOW_COLOUR] > 0)
        printf("; overflow %zu", rounds->colour_size[OVERFLOW_COLOUR]);
    putchar('\n');
}

static bool are_alike(const struct refusal *one, const struct refusal *other)
{
    return strcmp(one->why.text, other->why.text) == 0 &&
           (one->subject->plugin == other->subject->plugin ||
            !(is_from_file(one->subject->plugin) || is_from_file(other->subject->plugin))) &&
           (one->readiness == SUBJECT_SKIPPED ||
            (one->readiness == SUBJECT_UNCONVERGED &&
             one->subject->problem == other->subject->problem));
}

/* Subjects that have no time for one reason share a line. */
static void print_refusals(const struct rounds *rounds)
{
    static const char *const headings[] = {[SUBJECT_SKIPPED] = "Skipped",
                                           [SUBJECT_WRONG] = "FAILED verification",
                                           [SUBJECT_UNCONVERGED] = "No time"};
    const struct refusal *refusals = rounds->refusals;
    for (size_t k = 0; k < rounds->refusal_count; k++) {
        size_t alike = 0;
        bool said = false;
        for (size_t other = 0; other < rounds->refusal_count; other++) {
            bool same = other != k && are_alike(&refusals[k], &refusals[other]);
            said |= same && other < k;
            alike += same;
        }
        if (said)
            continue;
        const struct subject *subject = refusals[k].subject;
        printf("  %s: %s", headings[refusals[k].readiness],
               subject->attempt || subject->problem > 0 ? refusals[k].name : subject->name);
        if (alike > 0)
            printf(" and %zu more", alike);
        printf(": %s\n", refusals[k].why.text);
    }
}

/* What a row says besides its time. */
static void add_remarks(GString *line, json_t *row)
{
    static const struct {
        const char *key, *before, *after;
        double scale;
        int decimals; /* or else it has three digits */
    } remarks[] = {{"sweeps", "", " sweeps", 1, 0},
                   {"residual", "residual ", "", 1, -1},
                   {"relative_residual", "relative ", "", 1, -1},
                   {"residual_approach", "residual approach ", "", 1, -1},
                   {"deviation", "deviation ", "", 1, -1},
                   {"timed_steps", "mean of ", " moving steps", 1, 0},
                   {"share_added", "", "% added", 100, 1},
                   {"share_removed", "", "% removed", 100, 1},
                   {"share_set", "", "% set", 100, 1},
                   {"sinking", "sinking ", " mm", 1e3, 1},
                   {"overlap", "overlap ", " mm", 1e3, 1},
                   {"jitter", "jitter ", " mm/s", 1e3, 1},
                   {"lean", "lean ", " mm", 1e3, 1},
                   {"sleep_step", "could sleep at step ", "", 1, 0},
                   {"touching_pairs", "with ", " touching pairs", 1, 0},
                   {"contacts", "divided by ", " contacts", 1, 0},
                   {"waiting", "", "% waiting", 100, 0},
                   {"bytes_sent", "sends ", " kB", 1e-3, 1},
                   {"messages", "", " messages", 1, 0},
                   {"collectives", "", " collectives", 1, 0},
                   {"solver_bytes", "holds ", " MB", 1e-6, 1},
                   {"cycles", "", " cycles", 1, -1},
                   {"instructions", "", " instructions", 1, -1},
                   {"cache_misses", "", " cache misses", 1, -1}};
    if (has_text(row, "stage", stage_name(TIMED_STEP)) && !json_object_get(row, "timed_steps"))
        g_string_append(line, ", one step repeated");
    for (size_t k = 0; k < G_N_ELEMENTS(remarks); k++)
        if (json_is_number(json_object_get(row, remarks[k].key)))
            g_string_append_printf(
                line, remarks[k].decimals < 0 ? ", %s%.*g%s" : ", %s%.*f%s", remarks[k].before,
                remarks[k].decimals < 0 ? 3 : remarks[k].decimals,
                remarks[k].scale * number_at(row, remarks[k].key), remarks[k].after);
    if (json_object_get(row, "speed_up") && !has_text(row, "kernel", "plain"))
        g_string_append_printf(line, ", %.2fx plain", number_at(row, "speed_up"));
    const char *key;
    json_t *value;
    json_object_foreach (row, key, value) {
        if (g_str_has_prefix(key, "over_"))
            g_string_append_printf(line, ", %.2fx %s", json_number_value(value),
                                   key + strlen("over_"));
        if (g_str_has_prefix(key, "equal_quality_")) /* which follows its ratio */
            g_string_append(line, json_is_true(value) ? " (equal quality)" : " (lower quality)");
    }
    if (*text_at(row, "limit"))
        g_string_append_printf(line, ", %.0f%% of %s", 100 * number_at(row, "limit_share"),
                               text_at(row, "limit"));
}

static void add_case(struct text_table *table, json_t *row)
{
    const double time = number_at(row, "real_time"), low = number_at(row, "real_time_low") / time,
                 high = number_at(row, "real_time_high") / time,
                 bytes = number_at(row, "bytes_per_second"),
                 rate = 1e-9 * (bytes + number_at(row, "operations_per_second"));
    text_table_row(table, "%s", text_at(row, "name"));
    if (rate > 0) {
        text_table_cell(table, "%.1f", rate);
        text_table_cell(table, "[%.1f, %.1f] %s", rate / high, rate / low,
                        bytes > 0 ? "GB/s" : "Gop/s");
        return;
    }
    const bool is_whole = has_text(row, "stage", stage_name(TIMED_CONVERGE));
    const double shown = is_whole ? 1e-6 * time : number_at(row, "ns_per_contact");
    g_autoptr(GString) line = g_string_new("");
    g_string_printf(line, is_whole ? "[%.4g, %.4g] ms" : "[%.2f, %.2f] ns", shown * low,
                    shown * high);
    add_remarks(line, row);
    text_table_cell(table, is_whole ? "%.4g" : "%.2f", shown);
    text_table_cell(table, "%s", line->str);
}

void print_cases(const struct rounds *rounds, json_t *rows)
{
    json_auto_t *results = json_pack("{s:{}, s:O}", "context", "benchmarks", rows),
                *summary = summarise_results(results);
    struct text_table *table = text_table_new(2, "|>|");
    json_t *row;
    size_t k;
    for (enum timed_stage stage = 0; stage < TIMED_STAGES; stage++)
        json_array_foreach (json_object_get(summary, "benchmarks"), k, row)
            if (has_text(row, "stage", stage_name(stage)))
                add_case(table, row);
    if (rounds->case_count > 0 && median_confidence(rounds->count) < 0.95)
        text_table_note(table, "With so few rounds, the confidence of these intervals is %.4g%%.",
                        100 * median_confidence(rounds->count));
    print_heading(rounds);
    text_table_print(table, stdout);
    print_refusals(rounds);
}

void print_error_curve(const char *name, const json_t *points)
{
    struct text_table *table = text_table_new(2, ">sweeps|>ms|>residual|>relative");
    for (size_t k = 0; k < json_array_size(points); k++) {
        const json_t *point = json_array_get(points, k);
        const bool is_finite = json_is_number(json_object_get(point, "residual"));
        text_table_row(table, "%.0f", number_at(point, "sweeps"));
        text_table_cell(table, "%.3g", 1e3 * number_at(point, "seconds"));
        text_table_cell(table, "%.3g", is_finite ? number_at(point, "residual") : INFINITY);
        text_table_cell(table, "%.3g",
                        is_finite ? number_at(point, "relative_residual") : INFINITY);
    }
    printf("\n%s\n", name);
    text_table_print(table, stdout);
}
