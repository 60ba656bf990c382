#include "render.h"

#include "bench/output/text_table.h"
#include "suite/util/json.h"
#include "suite/util/text.h"

#include <math.h>

enum column { VERDICT, NAME, OLD_COST, NEW_COST, RATIO, INTERVAL, REMARK, COLUMNS };

struct row {
    char cells[COLUMNS][600];
};

static void format_cost(const struct comparison *comparison, double cost, char *buffer, size_t size)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    if (isnan(cost))
        return;
    if (comparison->counts) {
        append(buffer, size, "%.0f", cost);
        return;
    }
    size_t unit = 0;
    for (; cost >= 999.95 && unit + 1 < COUNT_OF(units); unit++)
        cost /= 1000;
    append(buffer, size, "%#.4g %s", cost, units[unit]);
}

static struct row row_of(const struct comparison *comparison, const struct gate_case *item)
{
    struct row row = {{""}};
    const size_t size = sizeof row.cells[0];
    const bool is_fault =
        item->changed || item->verdict == GATE_FAILED || item->verdict == GATE_MISSING;
    append(row.cells[VERDICT], size, "%s%s", item->changed ? "changed, " : "",
           item->verdict == GATE_NOISY ? "too noisy" : gate_verdict_names[item->verdict]);
    append(row.cells[NAME], size, "%s", item->name);
    format_cost(comparison, case_side_cost(item, OLD), row.cells[OLD_COST], size);
    format_cost(comparison, case_side_cost(item, NEW), row.cells[NEW_COST], size);
    if (!isnan(item->ratio.median))
        append(row.cells[RATIO], size, "%.3f", item->ratio.median);
    const struct estimate ratio = item->ratio;
    if (!comparison->counts && ratio.low > 0 && isfinite(ratio.high))
        append(row.cells[INTERVAL], size, "%.3f to %.3f", ratio.low, ratio.high);
    else if (!comparison->counts && (ratio.low > 0 || isfinite(ratio.high)))
        append(row.cells[INTERVAL], size, "%s %.3f", ratio.low > 0 ? "at least" : "at most",
               ratio.low > 0 ? ratio.low : ratio.high);
    append(row.cells[REMARK], size, "%s%s%s%s", item->changed ? "its result has other bits" : "",
           item->changed && *item->reason ? "; " : "", item->reason,
           is_fault && !case_fails(item, comparison->options->allowed) ? " (allowed)" : "");
    return row;
}

/* Where there are many, it shows those that fail, and the first few of each other verdict. The
 * cases are in the order of their verdicts. */
static bool is_listed(const struct comparison *comparison, size_t index)
{
    const size_t many = 40, few = 10;
    const struct gate_case *item = &comparison->cases[index];
    return comparison->count <= many || index < few ||
           case_fails(item, comparison->options->allowed) || item->changed ||
           (item - few)->changed || (item - few)->verdict != item->verdict;
}

static void print_summary(const struct comparison *comparison, FILE *stream)
{
    static const char *const openings[] = {"Passed", "Failed", "Too noisy to judge"};
    size_t counts[GATE_VERDICTS] = {0}, changed = 0;
    for (size_t k = 0; k < comparison->count; k++) {
        counts[comparison->cases[k].verdict]++;
        changed += comparison->cases[k].changed;
    }
    fputs(openings[comparison_result(comparison)], stream);
    for (size_t verdict = 0, said = 0; verdict < GATE_VERDICTS; verdict++)
        if (counts[verdict] > 0)
            fprintf(stream, "%s %zu %s", said++ ? "," : ":", counts[verdict],
                    verdict == GATE_NOISY  ? "too noisy"
                    : verdict == GATE_SAME ? "the same"
                                           : gate_verdict_names[verdict]);
    if (changed > 0)
        fprintf(stream, "; the bits changed in %zu", changed);
}

static void print_method(const struct comparison *comparison, FILE *stream)
{
    fprintf(stream, "The threshold is %g%%. ", 100 * comparison->options->threshold);
    if (comparison->counts)
        fputs("Costs are instructions, which miss changes in caching and branching.", stream);
    else
        fprintf(stream, "The risk of a false alarm is %.0f in 100.", 100 * (1 - GATE_CONFIDENCE));
    if (!isnan(comparison->longest_period))
        fprintf(stream, " A cost that comes less than once in %.2g s can go unseen.",
                comparison->longest_period);
    if (strcmp(comparison->method, "files") != 0)
        fprintf(stream, " It took %.1f s.", comparison->seconds);
    fputc('\n', stream);
}

void comparison_print(const struct comparison *comparison, FILE *stream)
{
    struct text_table *table = text_table_new(0, "Verdict|Case|Old|New|New/old|Interval|Remark");
    size_t unlisted = 0;
    for (size_t k = 0; k < comparison->count; k++) {
        const struct row row = row_of(comparison, &comparison->cases[k]);
        unlisted += !is_listed(comparison, k);
        for (size_t column = 0; is_listed(comparison, k) && column < COLUMNS; column++)
            (column == 0 ? text_table_row : text_table_cell)(table, "%s", row.cells[column]);
    }
    if (unlisted > 0)
        text_table_note(table, "... and %zu more that do not fail, which --json lists", unlisted);
    text_table_note(table, "%s", "");
    for (size_t k = 0; k < json_array_size(comparison->notes); k++)
        text_table_note(table, "Note: %s", json_string_value(json_array_get(comparison->notes, k)));
    text_table_print(table, stream);
    print_method(comparison, stream);
    print_summary(comparison, stream);
    fputs(".\n", stream);
}

/* In a code span nothing is markup, a link or a mention. Only a table's bar needs a backslash. */
static void print_code(const char *text, bool in_table, FILE *stream)
{
    g_autoptr(GString) fence = g_string_new(*text ? "`" : "");
    while (*text && strstr(text, fence->str))
        g_string_append_c(fence, '`');
    const char *gap = fence->len > 1 ? " " : "";
    fprintf(stream, "%s%s", fence->str, gap);
    for (const char *at = text; *at; at++)
        fprintf(stream, in_table && *at == '|' ? "\\%c" : "%c", (guchar)*at < ' ' ? ' ' : *at);
    fprintf(stream, "%s%s", gap, fence->str);
}

static bool is_notable(const struct comparison *comparison, size_t index)
{
    const struct gate_case *item = &comparison->cases[index];
    return (item->changed || item->verdict < GATE_SAME) && is_listed(comparison, index);
}

static void print_table(const struct comparison *comparison, bool notable, FILE *stream)
{
    fputs("| Verdict | Case | Old | New | New/old | Interval | Remark |\n"
          "|---|---|--:|--:|--:|---|---|\n",
          stream);
    for (size_t k = 0; k < comparison->count; k++) {
        if (is_notable(comparison, k) != notable)
            continue;
        const struct row row = row_of(comparison, &comparison->cases[k]);
        const bool fails = case_fails(&comparison->cases[k], comparison->options->allowed);
        fprintf(stream, fails ? "| **%s** | " : "| %s | ", row.cells[VERDICT]);
        print_code(row.cells[NAME], true, stream);
        fprintf(stream, " | %s | %s | %s | %s | ", row.cells[OLD_COST], row.cells[NEW_COST],
                row.cells[RATIO], row.cells[INTERVAL]);
        print_code(row.cells[REMARK], true, stream);
        fputs(" |\n", stream);
    }
    fputc('\n', stream);
}

void comparison_print_markdown(const struct comparison *comparison, FILE *stream)
{
    fputs("### ", stream);
    print_summary(comparison, stream);
    fputs("\n\n", stream);
    size_t notable = 0;
    for (size_t k = 0; k < comparison->count; k++)
        notable += is_notable(comparison, k);
    if (notable > 0)
        print_table(comparison, true, stream);
    if (notable < comparison->count) {
        fprintf(stream, "<details><summary>%s</summary>\n\n",
                notable ? "The other cases" : "The cases");
        print_table(comparison, false, stream);
        fputs("</details>\n\n", stream);
    }
    for (size_t k = 0; k < json_array_size(comparison->notes); k++) {
        fputs("Note: ", stream);
        print_code(json_string_value(json_array_get(comparison->notes, k)), false, stream);
        fputs("\n\n", stream);
    }
    print_method(comparison, stream);
}

static json_t *describe_case(const struct comparison *comparison, const struct gate_case *item)
{
    const bool bounded = item->ratio.low > 0 || isfinite(item->ratio.high);
    const size_t samples = MIN(item->costs[OLD].count, item->costs[NEW].count);
    return json_pack(
        "{s:o, s:s, s:b, s:b, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:s?}", "name",
        json_text(item->name), "verdict", gate_verdict_names[item->verdict], "changed",
        item->changed, "fails", case_fails(item, comparison->options->allowed), "ratio",
        json_number(item->ratio.median), "low", json_number(bounded ? item->ratio.low : NAN),
        "high", json_number(item->ratio.high), "old", json_number(case_side_cost(item, OLD)), "new",
        json_number(case_side_cost(item, NEW)), "samples", json_count(samples), "long_samples",
        json_count(item->means.count), "reason", json_text(item->reason), "clock",
        comparison->counts || samples == 0 ? NULL
        : item->by_cpu_time                ? "cpu"
                                           : "real");
}

json_t *comparison_json(const struct comparison *comparison)
{
    static const char *const result_names[] = {"passed", "failed", "noisy"};
    const struct gate_options *options = comparison->options;
    json_t *cases = json_array(), *sides[SIDES];
    for (size_t k = 0; k < comparison->count; k++)
        json_array_append_new(cases, describe_case(comparison, &comparison->cases[k]));
    for (enum side side = OLD; side < SIDES; side++)
        sides[side] = json_pack("{s:o, s:O?}", "path", json_text(options->sides[side]), "context",
                                comparison->contexts[side]);
    return json_pack("{s:s, s:s, s:s, s:f, s:f, s:f, s:o, s:o, s:O, s:o, s:o, s:o}", "result",
                     result_names[comparison_result(comparison)], "method", comparison->method,
                     "unit", comparison->counts ? "instructions" : "ns", "threshold",
                     options->threshold, "confidence", GATE_CONFIDENCE, "seconds",
                     comparison->seconds, "budget_needed", json_number(comparison->budget_needed),
                     "longest_period", json_number(comparison->longest_period), "notes",
                     comparison->notes, "cases", cases, "old", sides[OLD], "new", sides[NEW]);
}
