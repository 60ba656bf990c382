/* carom report */
#include "bench/report/report.h"

#include "options.h"
#include "suite/util/json.h"
#include "terminal.h"

#include <sys/stat.h>

static struct report_folders folders;
static const char *summary;

static const struct option options[] = {
    {"svg", 0, 0, "FOLDER", "also write each plot as an SVG file", take_text, OWN(folders.svg), 0,
     0},
    {"paper", 0, 0, "FOLDER", "also write each plot as PDF and SVG, each table as CSV and LaTeX",
     take_text, OWN(folders.paper), 0, 0},
    {"summary", 0, 0, "FILE", "draw nothing, and write one row a case for a dashboard", take_text,
     OWN(summary), 0, 0},
    END_OF_OPTIONS,
};

/* With nothing else asked for, the page of one file goes beside it. */
static bool choose_page(struct arguments *arguments, struct failure *failure)
{
    static char page[PATH_MAX];
    struct stat status;
    if (arguments->output || folders.svg || folders.paper)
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
    if (arguments->input_count > 1 || arguments->output || folders.svg || folders.paper)
        return FAIL(failure, "--summary takes one file of results, and no -o, --svg or --paper");
    if (!report_summarise(arguments->inputs[0], summary, failure))
        return false;
    if (arguments->json)
        print_json(json_pack("{s:o}", "summary", json_text(summary)));
    return true;
}

static void print_changes(const json_t *changes)
{
    enum { MOST_PRINTED = 20 };
    const size_t count = json_array_size(changes);
    for (size_t k = 0; k < count && k < MOST_PRINTED; k++) {
        const json_t *change = json_array_get(changes, k);
        printf("%-11s %+6.1f%%  %s, in %s, %s..%s (%s)\n", text_at(change, "kind"),
               100 * (number_at(change, "ratio") - 1), text_at(change, "name"),
               text_at(change, "measure"), text_at(change, "from"), text_at(change, "to"),
               text_at(change, "machine"));
    }
    if (count > MOST_PRINTED)
        printf("There are %zu smaller changes, which --json lists.\n", count - MOST_PRINTED);
}

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    if (summary)
        return summarise(arguments, failure) ? EXIT_GOOD : EXIT_BAD_INPUT;
    if (!choose_page(arguments, failure))
        return EXIT_BAD_INPUT;
    const struct report_request request = {arguments->inputs, arguments->input_count,
                                           arguments->output, &folders};
    progress_title("report");
    json_t *written = report_write(&request, failure);
    progress_end();
    if (!written)
        return EXIT_BAD_INPUT;
    if (arguments->json)
        print_json(json_incref(written));
    else
        print_changes(json_object_get(written, "changes"));
    if (!arguments->json && arguments->output)
        printf("Report: %s\n", arguments->output);
    if (!arguments->json && folders.svg)
        printf("Plots: %zu in %s\n", json_array_size(json_object_get(written, "plots")),
               folders.svg);
    if (!arguments->json && folders.paper)
        printf("For a paper: %zu files in %s\n", json_array_size(json_object_get(written, "paper")),
               folders.paper);
    json_decref(written);
    return EXIT_GOOD;
}

const struct command command_report = {
    "report",
    "FILE|FOLDER... [-o FILE]",
    "Writes one HTML page of answers and plots from results.\nA folder stands for its .json files. "
    "Without -o, the page of one file goes beside it.\nFiles from one machine merge, and "
    "machines stand side by side.\nResults of many commits show each case's steps and creep. It "
    "needs Python with matplotlib.",
    "carom report laptop.json server.json -o report.html --svg plots",
    TAKES_OUTPUT,
    1,
    SIZE_MAX,
    run,
    options};
