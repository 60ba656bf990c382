#include "timing.h"

#include "bench/analysis/picture.h"
#include "bench/output/csv.h"
#include "bench/output/host.h"
#include "bench/output/results.h"
#include "suite/util/json.h"
#include "suite/util/text.h"

#include "print.h"
#include "suite/scene/generate.h"
#include "suite/util/paths.h"
#include "terminal.h"

#include <string.h>

enum { MOST_PICTURES = 8 };

struct meeting {
    struct arguments *arguments;
    const struct programme *programme;
    const struct leg *leg;
    struct results results;
    json_t *names; /* of every case so far, as keys */
    size_t timed, wrong, pictures;
    size_t followed_contacts; /* of the sets whose residual was followed */
};

static bool note_names(struct meeting *meeting, const struct rounds *rounds,
                       struct failure *failure)
{
    for (const struct timed_case *timed = rounds->cases; timed < rounds->cases + rounds->case_count;
         timed++) {
        if (json_object_get(meeting->names, timed->name))
            return FAIL(failure, "two inputs would both give the case %s; drop or rename one",
                        timed->name);
        json_object_set_new_nocheck(meeting->names, timed->name, json_text(timed->name));
    }
    return true;
}

static bool run_rounds(struct meeting *meeting, const struct set *set,
                       const struct rounds_options *options, struct failure *failure)
{
    const struct arguments *arguments = meeting->arguments;
    struct rounds rounds;
    bool good = rounds_open_sifted(&rounds, set, options, meeting->leg->sieve,
                                   solver_topology(arguments->solver), failure) &&
                note_names(meeting, &rounds, failure);
    if (good && rounds.case_count > 0 && !arguments->list) {
        good = rounds_run(&rounds, arguments->solver, failure);
        progress_end();
        if (good)
            results_add_rounds(&meeting->results, &rounds);
        if (good && !arguments->json)
            meeting->leg->print(&rounds);
        fflush(stdout);
        for (size_t k = 0; k < rounds.refusal_count; k++)
            meeting->wrong += rounds.refusals[k].wrong;
        for (size_t k = 0; k < rounds.case_count; k++)
            meeting->timed += !set || rounds.cases[k].stage != TIMED_LIMIT;
    }
    rounds_close(&rounds);
    return good;
}

static bool follow_residual(struct meeting *meeting, const struct set *set,
                            struct settings settings, struct failure *failure)
{
    const struct arguments *arguments = meeting->arguments;
    const struct selection *selection = &arguments->selection;
    const struct variant variant = {
        .kernel = selection->kernel_count == 1 ? selection->kernels[0] : NULL, .threads = 1};
    struct convergence convergence;
    if (set->pair_step ||
        meeting->followed_contacts + set->contacts > meeting->leg->most_followed_contacts)
        return true;
    meeting->followed_contacts += set->contacts;
    if (!measure_convergence(&convergence, arguments->solver, set, settings, variant, failure))
        return false;
    progress_end();
    results_add_convergence(&meeting->results, set, &convergence);
    if (!arguments->json && arguments->convergence)
        print_convergence(set, &convergence);
    return true;
}

static bool add_picture(struct meeting *meeting, const struct set *set, struct settings settings,
                        struct failure *failure)
{
    const struct arguments *arguments = meeting->arguments;
    if (!meeting->leg->pictures || meeting->pictures == MOST_PICTURES || !can_be_pictured(set))
        return true;
    json_t *picture = take_picture(arguments->solver, set, settings, failure);
    if (!picture)
        return false;
    results_add_picture(&meeting->results, set, picture);
    meeting->pictures++;
    return true;
}

static bool time_input(struct meeting *meeting, const char *input,
                       const struct rounds_options *options, struct failure *failure)
{
    const struct arguments *arguments = meeting->arguments;
    struct rounds_options own = *options;
    struct set set;
    progress_title(input);
    bool good =
        load_set(&set, input, &arguments->input, failure) &&
        fixed_settings_for(arguments->solver, arguments->given, &set, &own.settings, failure) &&
        run_rounds(meeting, &set, &own, failure) &&
        (arguments->list || (follow_residual(meeting, &set, own.settings, failure) &&
                             add_picture(meeting, &set, own.settings, failure)));
    set_release(&set);
    return good;
}

/* Each count of threads gets that many times the contacts. */
static bool time_weakly(struct meeting *meeting, const char *input,
                        const struct rounds_options *options, struct failure *failure)
{
    struct recipe recipe;
    bool good = recipe_parse(&recipe, input, failure) ||
                FAIL(failure, "--weak needs generated sets: %s", failure->text);
    for (size_t k = 0; good && k < options->selection.thread_count; k++) {
        struct rounds_options own = *options;
        const char *settings = strchr(input, ',');
        char grown[256] = "";
        own.selection.threads[0] = options->selection.threads[k];
        own.selection.thread_count = 1;
        append(grown, sizeof grown, "%s:%zu%s", generator_name(recipe.kind),
               recipe.contacts * (size_t)own.selection.threads[0], settings ? settings : "");
        good = time_input(meeting, grown, &own, failure);
    }
    return good;
}

static bool run_leg(struct meeting *meeting, const struct leg *leg, struct rounds_options options,
                    struct failure *failure)
{
    bool good = true;
    meeting->leg = leg;
    options.repetitions = options.repetitions ? options.repetitions : leg->repetitions;
    for (size_t k = 0; good && k < leg->input_count; k++)
        good = (meeting->arguments->weak ? time_weakly : time_input)(meeting, leg->inputs[k],
                                                                     &options, failure);
    return good;
}

/* Returns the largest count. */
static int complete_threads(struct selection *selection, const struct topology *topology)
{
    if (selection->thread_count == 0)
        selection_add_doubling_threads(selection, team_default_threads(topology));
    int most = 1;
    for (size_t k = 0; k < selection->thread_count; k++)
        most = selection->threads[k] > most ? selection->threads[k] : most;
    return most;
}

static void print_names(const struct meeting *meeting)
{
    json_t *names = json_array(), *name;
    const char *key;
    json_object_foreach (meeting->names, key, name) {
        json_array_append(names, name);
        if (!meeting->arguments->json)
            puts(key);
    }
    if (meeting->arguments->json)
        print_json(json_pack("{s:O}", "cases", names));
    json_decref(names);
}

static bool finish(const struct meeting *meeting, struct failure *failure)
{
    const struct arguments *arguments = meeting->arguments;
    const char *csv = meeting->programme->csv;
    if (json_object_size(meeting->names) == 0)
        return FAIL(failure, "--filter matches no case; --list names them");
    if (arguments->list) {
        print_names(meeting);
        return true;
    }
    if (meeting->timed == 0 && meeting->wrong == 0)
        return FAIL(failure, "nothing was timed, for every case was skipped");
    if ((arguments->output && !json_save(meeting->results.full, arguments->output, failure)) ||
        (arguments->summary && !json_save(meeting->results.summary, arguments->summary, failure)) ||
        (csv && !results_save_csv(meeting->results.csv_rows,
                                  json_object_get(meeting->results.full, "context"), csv, failure)))
        return false;
    if (arguments->json)
        print_json(json_incref(meeting->results.full));
    else if (meeting->wrong > 0)
        printf("\nFAILED: %zu variants gave wrong results and were not timed; carom verify shows "
               "more\n",
               meeting->wrong);
    else
        puts("\nEvery variant was verified before it was timed.");
    if (!arguments->json && arguments->output)
        printf("Results: %s\n", arguments->output);
    return true;
}

enum exit_status time_inputs(struct arguments *arguments, const struct programme *programme,
                             struct failure *failure)
{
    const struct topology *topology = solver_topology(arguments->solver);
    const int most_threads = complete_threads(&arguments->selection, topology);
    selection_complete(&arguments->selection);
    struct rounds_options options = programme->options;
    options.selection = arguments->selection;
    options.settings = settings_for(arguments->given, NULL);
    options.repetitions = arguments->repetitions;
    options.least_seconds = arguments->min_time;

    const char *const files[] = {arguments->output, arguments->summary, programme->csv,
                                 programme->page};
    struct meeting meeting = {.arguments = arguments,
                              .programme = programme,
                              .leg = programme->legs,
                              .names = json_object()};
    results_open(&meeting.results, host_describe(topology, most_threads));
    bool good = outputs_are_possible(files, COUNT_OF(files), arguments->inputs,
                                     arguments->input_count, failure);
    if (good && !arguments->json && !arguments->list)
        print_host(json_object_get(meeting.results.full, "context"));
    progress_title("limits");
    good = good && (!programme->ladder || run_rounds(&meeting, NULL, &options, failure));
    for (size_t k = 0; good && k < MOST_LEGS; k++)
        good = run_leg(&meeting, &programme->legs[k], options, failure);
    good = good && finish(&meeting, failure);
    results_close(&meeting.results);
    json_decref(meeting.names);
    return !good ? EXIT_BAD_INPUT : meeting.wrong > 0 ? EXIT_CHECK_FAILED : EXIT_GOOD;
}
