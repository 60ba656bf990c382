/* carom bench */
#include "options.h"
#include "print.h"
#include "timing.h"

static const char *csv;
static bool picture, no_limits;

static const struct option options[] = {
    CSV_OPTION(csv),
    {"picture", 0, 0, NULL, "also keep a window on each solved set, for the report", take_switch,
     OWN(picture), 0, 0},
    {"no-limits", 0, 0, NULL, "do not measure the machine's limits", take_switch, OWN(no_limits), 0,
     0},
    END_OF_OPTIONS,
};

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    static const char *const usual[] = {"pairs:1k", "pairs:1M",  "hex:100k",   "pile:1k",
                                        "pile:10k", "pile:100k", "bricks:100k"};
    USE_INPUTS_IF_NONE(arguments, usual);
    regex_t filter;
    if (arguments->filter && !compile_filter(&filter, arguments->filter, failure))
        return EXIT_BAD_INPUT;
    const struct programme programme = {
        .options = {.stages = ~0u,
                    .filter = arguments->filter ? &filter : NULL,
                    .peers = true,
                    .limits = !no_limits,
                    .counters = true},
        .legs = {{.inputs = arguments->inputs,
                  .input_count = arguments->input_count,
                  .print = print_cases,
                  .pictures = picture,
                  .most_followed_contacts = arguments->convergence ? SIZE_MAX : 0}},
        .ladder = !no_limits,
        .csv = csv};
    enum exit_status status = time_inputs(arguments, &programme, failure);
    if (arguments->filter)
        regfree(&filter);
    return status;
}

const struct command command_bench = {
    "bench",
    "[INPUT...] [-o FILE]",
    "Times variants, peers and the machine's limits.\nA time is nanoseconds per contact, and per "
    "sweep in the sweep stage.",
    "carom bench pile:1M --filter 'sweep/(avx2|plain)/' --threads 1,2 -o pile.json",
    TAKES_INPUT | TAKES_OUTPUT | TAKES_VARIANTS | TAKES_TIMING | TAKES_BENCH,
    0,
    SIZE_MAX,
    run,
    options};
