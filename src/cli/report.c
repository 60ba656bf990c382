/* carom report */
#include "cli.h"

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    (void)arguments;
    failure_write(failure, "report is not built yet");
    return EXIT_BAD_INPUT;
}

const struct command command_report = {"report",
                                       "FILE... -o FILE",
                                       "Writes a page of plots from results.",
                                       "carom report carom-results.json -o report.html",
                                       TAKES_OUTPUT,
                                       1,
                                       SIZE_MAX,
                                       run,
                                       NULL};
