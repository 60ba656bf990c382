/* carom serve */

#include "bench/compare/server.h"
#include "workload.h"

static const struct option own_options[] = {STEPS_OPTION, END_OF_OPTIONS};

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    solver_ignore_environment(arguments->solver);
    if (arguments->selection.thread_count == 0)
        selection_add_threads(&arguments->selection, 1);
    selection_complete(&arguments->selection);
    struct workload workload;
    struct rounds rounds = {.set = NULL};
    bool good = workload_open(&workload, arguments, arguments->inputs[0], failure) &&
                workload_run(&workload, arguments->solver, failure);
    const struct rounds_options options = {.selection = arguments->selection,
                                           .problems = workload.problems,
                                           .problem_count = workload.problem_count};
    good = good && rounds_open(&rounds, &options, solver_topology(arguments->solver), failure) &&
           rounds_open_fixtures(&rounds, arguments->solver, failure);
    if (good)
        serve(&rounds, stdin, stdout);
    rounds_close(&rounds);
    workload_close(&workload);
    return good ? EXIT_GOOD : EXIT_BAD_INPUT;
}

const struct command command_serve = {"serve",
                                      "INPUT",
                                      "Times a set's cases for `compare`, which starts it.\nIt "
                                      "reads and writes a line of JSON at a time.",
                                      "carom serve pile:10k </dev/null",
                                      TAKES_CASE,
                                      run,
                                      own_options};
