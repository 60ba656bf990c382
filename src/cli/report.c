/* carom report */
#include "bench/report/report.h"

#include "bench/compare/results_reader.h"
#include "bench/output/text_table.h"
#include "bench/report/stored.h"
#include "cli.h"
#include "suite/util/paths.h"

#include <sys/stat.h>

static const char *svg, *paper, *summary;

static const struct option options[] = {
    {"svg", 0, 0, "FOLDER",
     "Also write every plot as an SVG file, including those for which the page has no room.",
     take_text, OWN(svg), 0, 0},
    {"paper", 0, 0, "FOLDER",
     "Also write every plot as PDF and SVG, and every table as CSV and as a LaTeX tabular that "
     "needs booktabs. A plot and its table share a name. Letters outside the Latin alphabets need "
     "XeLaTeX or LuaLaTeX.",
     take_text, OWN(paper), 0, 0},
    {"summary", 0, 0, "FILE",
     "Draw nothing, and write one file's results with a row for each case, for a dashboard. This "
     "needs no Python.",
     take_text, OWN(summary), 0, 0},
    END_OF_OPTIONS,
};

/* With nothing else asked for, the page of one file goes beside it. */
static bool choose_page(struct arguments *arguments, struct failure *failure)
{
    static char page[PATH_MAX];
    struct stat status;
    if (arguments->output || svg || paper)
        return true;
    const char *first = arguments->inputs[0];
    const bool is_other = lstat(first, &status) == 0 && !S_ISREG(status.st_mode);
    if (arguments->input_count > 1 || is_other)
        return FAIL(failure, "unless it is given one ordinary file, report needs -o FILE for the "
                             "page, or --svg FOLDER or --paper FOLDER for the plots");
    arguments->output = page_beside(first, page);
    return page_is_ours(page, failure);
}

static bool summarise(const struct arguments *arguments, struct failure *failure)
{
    if (arguments->input_count > 1 || arguments->output || svg || paper)
        return FAIL(failure, "--summary takes one file of results, and no -o, --svg or --paper");
    json_auto_t *made = outputs_are_possible(&summary, 1, arguments->inputs, 1, failure)
                            ? read_summary(arguments->inputs[0], failure)
                            : NULL;
    json_object_del(made, "pictures");
    const bool good = made &&
                      (json_array_size(json_object_get(made, "benchmarks")) > 0 ||
                       FAIL(failure, "%s: it holds no timed case", arguments->inputs[0])) &&
                      json_save(made, summary, failure);
    if (good && arguments->json)
        print_json(json_pack("{s:o}", "summary", json_text(summary)));
    return good;
}

static json_t *draw(const struct arguments *arguments, struct failure *failure)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    bool good = true;
    for (size_t k = 0; good && k < arguments->input_count; k++)
        good = results_list(files, arguments->inputs[k], failure) ||
               FAIL(failure,
                    "%s; to time the problems in a folder, use carom bench FOLDER/* "
                    "--relative-tolerance 1e-4 -o results.json",
                    failure->text);
    const struct report_request request = {(const char *const *)files->pdata, files->len,
                                           arguments->output, svg, paper};
    json_auto_t *summaries = json_array();
    good = good && report_is_possible(&request, failure);
    for (size_t k = 0; good && k < files->len; k++)
        good = json_array_append_new(summaries, read_summary(files->pdata[k], failure)) == 0;
    return good ? report_write(&request, summaries, failure) : NULL;
}

static void print_written(const json_t *written, const char *page)
{
    enum { MOST_PRINTED = 20 };
    const json_t *changes = json_object_get(written, "changes");
    const size_t count = json_array_size(changes);
    struct text_table *table = text_table_new(0, "|>|");
    for (size_t k = 0; k < count && k < MOST_PRINTED; k++) {
        const json_t *change = json_array_get(changes, k);
        text_table_row(table, "%s", text_at(change, "kind"));
        text_table_cell(table, "%+.1f%%", 100 * (number_at(change, "ratio") - 1));
        text_table_cell(table, "%s, in %s, %s..%s (%s)", text_at(change, "name"),
                        text_at(change, "measure"), text_at(change, "from"), text_at(change, "to"),
                        text_at(change, "machine"));
    }
    text_table_print(table, stdout);
    if (count > MOST_PRINTED)
        printf("There are %zu smaller changes, which --json lists.\n", count - MOST_PRINTED);
    if (page)
        printf("Report: %s\n", page);
    if (svg)
        printf("Plots: %zu in %s\n", json_array_size(json_object_get(written, "plots")), svg);
    if (paper)
        printf("For a paper: %zu files in %s\n", json_array_size(json_object_get(written, "paper")),
               paper);
}

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    if (summary)
        return summarise(arguments, failure) ? EXIT_GOOD : EXIT_BAD_INPUT;
    if (!choose_page(arguments, failure))
        return EXIT_BAD_INPUT;
    progress_title("report");
    json_auto_t *written = draw(arguments, failure);
    progress_end();
    if (!written)
        return EXIT_BAD_INPUT;
    if (arguments->json)
        print_json(json_incref(written));
    else
        print_written(written, arguments->output);
    return EXIT_GOOD;
}

const struct command command_report = {
    "report",
    "FILE|FOLDER... [-o FILE]",
    "Writes one HTML page of answers and plots from results.\n"
    "A folder stands for its .json files, which may also come from any Google Benchmark program. "
    "Without -o, the page of one file goes beside it, unless something that is not a report is "
    "there. Files from one machine merge, and machines stand side by side. Results of many commits "
    "show each case's steps and creep.\n\n"
    "It needs Python 3.10, matplotlib 3.6 and Jinja2, or later versions. The build chose python3 "
    "if that had them, and otherwise /usr/bin/python3. CAROM_PYTHON names another.",
    "carom report laptop.json server.json -o report.html --svg plots",
    TAKES_OUTPUT,
    run,
    options};
