/* carom report */
#include "bench/report/report.h"

#include "options.h"
#include "terminal.h"

static const char *svg_folder;

static const struct option options[] = {
    {"svg", 0, 0, "FOLDER", "also write each plot as an SVG file", take_text, OWN(svg_folder), 0,
     0},
    END_OF_OPTIONS,
};

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    if (!arguments->output && !svg_folder) {
        failure_write(failure, "report needs -o FILE for the page, or --svg FOLDER for the plots");
        return EXIT_BAD_INPUT;
    }
    const struct report_request request = {arguments->inputs, arguments->input_count,
                                           arguments->output, svg_folder};
    progress_title("report");
    json_t *written = report_write(&request, failure);
    progress_end();
    if (!written)
        return EXIT_BAD_INPUT;
    if (arguments->json)
        print_json(json_incref(written));
    if (!arguments->json && arguments->output)
        printf("Report: %s\n", arguments->output);
    if (!arguments->json && svg_folder)
        printf("Plots: %zu in %s\n", json_array_size(json_object_get(written, "plots")),
               svg_folder);
    json_decref(written);
    return EXIT_GOOD;
}

const struct command command_report = {
    "report",
    "FILE... -o FILE",
    "Writes one HTML page of answers and plots from results.\nFiles from one machine merge, and "
    "machines stand side by side. It needs Python with matplotlib.",
    "carom report laptop.json server.json -o report.html --svg plots",
    TAKES_OUTPUT,
    1,
    SIZE_MAX,
    run,
    options};
