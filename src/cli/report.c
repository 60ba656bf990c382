/* carom report */
#include "bench/report/report.h"

#include "options.h"
#include "terminal.h"

#include <sys/stat.h>

static struct report_folders folders;

static const struct option options[] = {
    {"svg", 0, 0, "FOLDER", "also write each plot as an SVG file", take_text, OWN(folders.svg), 0,
     0},
    {"paper", 0, 0, "FOLDER", "also write each plot as PDF and SVG, each table as CSV and LaTeX",
     take_text, OWN(folders.paper), 0, 0},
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

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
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
    "machines stand side by side. It needs Python with matplotlib.",
    "carom report laptop.json server.json -o report.html --svg plots",
    TAKES_OUTPUT,
    1,
    SIZE_MAX,
    run,
    options};
