#include "timing.h"

#include "bench/analysis/picture.h"
#include "bench/output/host.h"
#include "bench/output/summarise.h"
#include "plugins.h"
#include "print.h"
#include "suite/util/output.h"
#include "suite/util/paths.h"

#include <stdlib.h>

static void warn_of_shared_cores(json_t *warnings, const struct groups *groups)
{
    for (const struct group *group = groups->list; group < groups->list + groups->count; group++)
        if (group->is_timed && group->ranks_per_core > 1)
            json_array_append_new(warnings, json_sprintf("%d ranks run up to %.3g to a usable core",
                                                         group->count, group->ranks_per_core));
}

bool timing_open(struct timing *timing, struct failure *failure)
{
    const struct arguments *arguments = timing->arguments;
    const struct topology *topology = solver_topology(arguments->solver);
    struct selection *selection = &timing->options.selection;
    if (selection->thread_count == 0)
        selection_add_doubling_threads(selection, team_default_threads(topology));
    selection_complete(selection);
    int most_threads = 1;
    /* On ranks, threads that would share a core are skipped. */
    for (size_t k = 0; !timing->study && k < selection->thread_count; k++)
        most_threads = MAX(most_threads, selection->threads[k]);
    timing->options.repetitions = arguments->repetitions;
    timing->options.least_seconds = arguments->min_time;
    timing->options.reuse = plan_reuse;
    timing->names = json_object();
    timing->options.roster = timing->study ? NULL : &plugins.roster;
    timing->options.groups = timing->study ? study_groups(timing->study) : NULL;
    json_t *context = host_describe(topology, most_threads);
    if (timing->study)
        warn_of_shared_cores(json_object_get(context, "warnings"), timing->options.groups);
    json_object_set(context, "plugins", plugins.files);
    timing->results = results_new(context);
    const char *const files[] = {arguments->output, arguments->summary, timing->csv, timing->page};
    const char *profile = getenv("CAROM_PROFILE");
    return outputs_are_possible(files, COUNT_OF(files), &profile, 1, failure) &&
           outputs_are_possible(files, COUNT_OF(files), plugins.paths, plugins.path_count,
                                failure) &&
           outputs_are_possible(files, COUNT_OF(files), arguments->inputs, arguments->input_count,
                                failure);
}

static bool note_names(struct timing *timing, const struct rounds *rounds, struct failure *failure)
{
    for (const struct timed_case *timed = rounds->cases; timed < rounds->cases + rounds->case_count;
         timed++) {
        if (json_object_get(timing->names, timed->name))
            return FAIL(failure, "two inputs would both give the case %s; drop or rename one",
                        timed->name);
        json_object_set_new_nocheck(timing->names, timed->name, json_text(timed->name));
    }
    return true;
}

static bool add_rounds(struct timing *timing, struct workload *workload, struct failure *failure)
{
    timing->options.problems = workload ? workload->problems : NULL;
    timing->options.problem_count = workload ? workload->problem_count : 0;
    carom_solver *solver = workload ? workload->solver : timing->arguments->solver;
    struct rounds rounds;
    bool good = rounds_open(&rounds, &timing->options, solver_topology(solver), failure) &&
                note_names(timing, &rounds, failure);
    if (good && rounds.case_count > 0 && !timing->arguments->list) {
        good = (!workload || workload_run(workload, solver, failure)) &&
               rounds_run(&rounds, solver, failure);
        progress_end();
        json_auto_t *rows = good ? results_add_rounds(timing->results, &rounds) : NULL;
        if (good && timing->prints_tables)
            print_cases(&rounds, rows);
        fflush(stdout);
        for (size_t k = 0; k < rounds.refusal_count; k++) {
            timing->wrong += rounds.refusals[k].readiness == SUBJECT_WRONG;
            timing->timed += rounds.refusals[k].readiness == SUBJECT_UNCONVERGED;
        }
        for (size_t k = 0; k < rounds.case_count; k++) {
            timing->timed += !workload || rounds.cases[k].stage != TIMED_LIMIT;
            timing->has_variant |= rounds.cases[k].subject->role == ROLE_VARIANT;
        }
    }
    rounds_close(&rounds);
    timing->options.problems = NULL;
    return good;
}

static bool add_picture(struct timing *timing, const struct problem *problem,
                        struct failure *failure)
{
    const struct set *set = problem->set;
    if (timing->pictures_left == 0 || !can_be_pictured(set))
        return true;
    timing->pictures_left--;
    json_t *picture = take_picture(timing->arguments->solver, set, problem->settings, failure);
    if (picture)
        results_add_entry(timing->results, "pictures", set, picture);
    return picture != NULL;
}

static bool time_workload(struct timing *timing, struct workload *workload, const char *input,
                          struct failure *failure)
{
    const struct arguments *arguments = timing->arguments;
    return workload_is_skipped(workload, arguments, input, &timing->empty_inputs) ||
           (add_rounds(timing, workload, failure) &&
            (arguments->list || timing->study ||
             (add_curves(timing, workload, failure) &&
              add_picture(timing, workload->problems, failure))));
}

static bool time_alone(struct timing *timing, const char *input, struct failure *failure)
{
    struct workload workload;
    const bool good = workload_open(&workload, timing->arguments, input, failure) &&
                      time_workload(timing, &workload, input, failure);
    workload_close(&workload);
    return good;
}

static bool time_on_ranks(struct timing *timing, const char *input, struct failure *failure)
{
    struct workload *workload = study_load(timing->study, input, &timing->options.selection,
                                           timing->options.processors, failure);
    const bool good = workload && time_workload(timing, workload, input, failure);
    study_unload(timing->study);
    return good;
}

bool time_input(struct timing *timing, const char *input, double seconds, struct failure *failure)
{
    const struct arguments *arguments = timing->arguments;
    timing->options.deadline = clock_ns() + (uint64_t)(seconds * 1e9);
    if (!input)
        return add_rounds(timing, NULL, failure);
    const bool good = (timing->study ? time_on_ranks : time_alone)(timing, input, failure);
    if (good || timing->refused_inputs + timing->empty_inputs + 1 >= arguments->input_count)
        return good;
    timing->refused_inputs++;
    progress_end();
    print_error("%s", failure->text);
    results_add_refused_input(timing->results, input, failure->text);
    return true;
}

bool timing_save(const struct timing *timing, struct failure *failure)
{
    const struct arguments *arguments = timing->arguments;
    json_auto_t *summary = arguments->summary ? summarise_results(timing->results) : NULL;
    json_object_del(summary, "pictures");
    outputs_begin();
    bool good = (timing->timed > 0 || timing->wrong > 0 ||
                 FAIL(failure, "nothing was timed, for every case was skipped")) &&
                (!arguments->output || json_save(timing->results, arguments->output, failure)) &&
                (!summary || json_save(summary, arguments->summary, failure)) &&
                (!timing->csv || results_save_csv(timing->results, timing->csv, failure));
    good = outputs_end(good, failure);
    if (good && arguments->json)
        print_json(json_incref(timing->results));
    return good;
}

enum exit_status timing_close(struct timing *timing, bool good)
{
    json_decref(timing->results);
    json_decref(timing->names);
    return status_of(good, timing->wrong + timing->refused_inputs + plugins.unloaded == 0);
}
