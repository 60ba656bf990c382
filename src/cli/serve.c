/* carom serve */
#include "cli.h"

#include "bench/compare/server.h"

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    solver_ignore_environment(arguments->solver);
    if (arguments->selection.thread_count == 0)
        selection_add_threads(&arguments->selection, 1);
    selection_complete(&arguments->selection);
    struct rounds_options options = {.selection = arguments->selection};
    struct set set;
    struct rounds rounds = {.set = NULL};
    const bool good =
        load_set(&set, arguments->inputs[0], &arguments->input, failure) &&
        fixed_settings_for(arguments->solver, arguments->given, &set, &options.settings, failure) &&
        rounds_open(&rounds, &set, &options, solver_topology(arguments->solver), failure) &&
        serve(&rounds, arguments->solver, stdin, stdout, failure);
    rounds_close(&rounds);
    set_release(&set);
    return good ? EXIT_GOOD : EXIT_BAD_INPUT;
}

const struct command command_serve = {"serve",
                                      "INPUT",
                                      "Times a set's cases for `compare`, which starts it.\nIt "
                                      "reads and writes a line of JSON at a time.",
                                      "carom serve pile:10k </dev/null",
                                      TAKES_INPUT | TAKES_VARIANTS,
                                      1,
                                      1,
                                      run,
                                      NULL};
