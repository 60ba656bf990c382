/* carom run */
#include "print.h"
#include "timing.h"

/* The kernels that one might ship, on one thread and on all. `bench` has the rest. */
static void select_candidates(struct selection *selection, const struct topology *topology)
{
    const bool kernels_named = selection->kernel_count > 0;
    for (const struct kernel *const *kernel = kernel_table; *kernel && !kernels_named; kernel++)
        if (!(*kernel)->experiment && !(*kernel)->inexact && !kernel_obstacle(*kernel) &&
            selection->kernel_count < MOST_CHOICES)
            selection->kernels[selection->kernel_count++] = *kernel;
    if (selection->thread_count == 0) {
        selection_add_threads(selection, 1);
        selection_add_threads(selection, team_default_threads(topology));
    }
}

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    static const char *const usual[] = {"pairs:100k", "pile:10k", "pile:100k",
                                        "pile:100k,shuffle=1", "bricks:100k"};
    USE_INPUTS_IF_NONE(arguments, usual);
    if (!arguments->output)
        arguments->output = "carom-results.json";
    select_candidates(&arguments->selection, solver_topology(arguments->solver));
    struct heat_options options = {.stages = STAGE_BIT(TIMED_SWEEP) | STAGE_BIT(TIMED_SOLVE) |
                                             STAGE_BIT(TIMED_TOTAL)};
    return time_inputs(arguments, options, print_ranking, failure);
}

const struct command command_run = {
    "run",
    "[INPUT...] [-o FILE]",
    "Verifies and times the variants, and says which is fastest.\nThe results go to "
    "carom-results.json unless -o names a file.",
    "carom run my-packing pile:1M",
    TAKES_INPUT | TAKES_OUTPUT | TAKES_VARIANTS | TAKES_TIMING,
    0,
    SIZE_MAX,
    run,
    NULL};
