/* carom bench */
#include "bench/compare/callgrind.h"
#include "bench/compare/counts.h"
#include "bench/harness/collection.h"
#include "plugins.h"
#include "print.h"
#include "suite/scene/generate/generate.h"
#include "timing.h"

#include <limits.h>

static const char *csv, *collection;
static bool picture, no_limits, instructions;

static const struct option options[] = {
    {"collection", 0, 0, "NAME",
     "Race a collection in place of inputs. hard is pile, spheres, heavy and boxes at rest, at 3k, "
     "10k, 30k and 100k, and hard:pile,boxes,3k is a part of it. Unless you say otherwise, both "
     "methods of the widest kernel race the peers once, in double precision on one thread, to a "
     "relative 1e-4 within 8 s and 1M sweeps.",
     take_text, OWN(collection), 0, 0},
    {"time-limit", 0, 0, "SECONDS",
     "Any solver that needs longer than this to reach the tolerance has failed to.", take_real,
     OWN(race_seconds), 1e-9, 1e6},
    CSV_OPTION(csv),
    {"picture", 0, 0, NULL,
     "Also keep the middle of each of the first 8 solved sets, so that the report can draw its "
     "force chains. A set needs positions.",
     take_switch, OWN(picture), 0, 0},
    {"no-limits", 0, 0, NULL, "Do not measure the machine's bandwidth and arithmetic peak.",
     take_switch, OWN(no_limits), 0, 0},
    {"instructions", 0, 0, NULL,
     "Also count each case's instructions with Valgrind's callgrind. Only Carom's own kernels are "
     "counted, on one thread.",
     take_switch, OWN(instructions), 0, 0},
    {"ranks", 0, 0, "LIST",
     "Under mpiexec, the counts of ranks to time; default 1, 2, 4 and so on, and all. One rank is "
     "a "
     "lone process. Threads that would share a core are skipped, and mpiexec may bind a rank to "
     "one, so give it --bind-to none, or --map-by slot:PE=THREADS.",
     take_ranks, NO_TARGET, 1, INT_MAX},
    REUSE_OPTION,
    STEPS_OPTION,
    PLUGIN_OPTIONS("30"),
    END_OF_OPTIONS,
};

static bool time_titled(struct timing *timing, const char *input, struct failure *failure)
{
    progress_title(input ? input : "limits");
    const size_t refused = timing->refused_inputs;
    return time_input(timing, input, SECONDS_FOR_AN_INPUT, failure) &&
           (!instructions || timing->refused_inputs > refused ||
            add_instruction_counts(timing->results, input, timing->arguments->case_words, failure));
}

static bool time_multiplied(struct timing *timing, const char *input, const struct recipe *recipe,
                            int factor, struct failure *failure)
{
    const char *settings = strchr(input, ',');
    char grown[256] = "";
    append(grown, sizeof grown, "%s:%zu%s", generator_name(recipe->kind),
           recipe->contacts * (size_t)factor, settings ? settings : "");
    return time_titled(timing, grown, failure);
}

/* The largest comes first, so that a set which is too large is refused at once. */
static bool time_weakly_on_ranks(struct timing *timing, const char *input,
                                 const struct recipe *recipe, struct failure *failure)
{
    struct rounds_options *asked = &timing->options;
    const size_t refused = timing->refused_inputs;
    bool good = true;
    asked->weak_input = input;
    asked->processors = INT_MAX;
    while (
        good && timing->refused_inputs == refused &&
        (asked->processors = next_processors(timing->study, &asked->selection, asked->processors)))
        good = time_multiplied(timing, input, recipe, asked->processors, failure);
    return good;
}

/* Each count of threads, times each of ranks, gets that many times the contacts. */
static bool time_weakly(struct timing *timing, const char *input, struct failure *failure)
{
    const struct selection whole = timing->options.selection;
    struct recipe recipe;
    bool good = (timing->study ? recipe_parse_any_size : recipe_parse)(&recipe, input, failure) ||
                FAIL(failure, "--weak needs generated sets: %s", failure->text);
    if (timing->study)
        return good && time_weakly_on_ranks(timing, input, &recipe, failure);
    timing->options.selection.thread_count = 1;
    for (size_t k = 0; good && k < whole.thread_count; k++) {
        timing->options.selection.threads[0] = whole.threads[k];
        good = time_multiplied(timing, input, &recipe, whole.threads[k], failure);
    }
    timing->options.selection = whole;
    return good;
}

static void print_names(const struct timing *timing)
{
    json_t *names = json_array(), *name;
    const char *key;
    json_object_foreach (timing->names, key, name) {
        json_array_append(names, name);
        if (!timing->arguments->json)
            puts(key);
    }
    if (timing->arguments->json)
        print_json(json_pack("{s:O}", "cases", names));
    json_decref(names);
}

static void print_ending(const struct timing *timing)
{
    if (timing->study)
        print_scaling(timing->results);
    if (timing->wrong > 0)
        printf("\nFAILED: %zu solvers gave wrong results and were not timed; carom verify shows "
               "more\n",
               timing->wrong);
    else
        puts("\nEvery variant was verified before it was timed.");
    print_unloaded_plugins();
    print_refused_inputs(timing->results);
    if (timing->arguments->output)
        printf("Results: %s\n", timing->arguments->output);
}

static bool is_usual(const struct kernel *kernel)
{
    return kernel->automatic && !kernel_obstacle(kernel);
}

static const struct kernel *widest_usual_kernel(void)
{
    const struct kernel *widest = kernel_table[0];
    for (const struct kernel *const *kernel = kernel_table; *kernel; kernel++)
        if (is_usual(*kernel) && (*kernel)->width > widest->width)
            widest = *kernel;
    return widest;
}

/* Those that can be the fastest on a large set. With sixteen lanes, eight may still be. */
static void select_wide_kernels(struct selection *selection)
{
    const size_t least = MIN(widest_usual_kernel()->width, 8);
    for (const struct kernel *const *kernel = kernel_table; *kernel; kernel++)
        if (is_usual(*kernel) && (*kernel)->width >= least)
            selection->kernels[selection->kernel_count++] = *kernel;
}

/* Fills in what the options leave open. */
static void use_terms_of_collection(struct arguments *arguments)
{
    struct selection *selection = &arguments->selection;
    if (!has_tolerance(arguments->given))
        arguments->given.relative_tolerance = COLLECTION_RELATIVE_TOLERANCE;
    if (arguments->given.sweeps < 0)
        arguments->given.sweeps = COLLECTION_SWEEPS;
    if (arguments->method_count == 0) {
        arguments->methods[arguments->method_count++] = &method_gauss_seidel;
        arguments->methods[arguments->method_count++] = method_named("momentum");
    }
    if (arguments->precision_count == 0)
        arguments->precisions[arguments->precision_count++] = CAROM_DOUBLE;
    if (selection->kernel_count == 0)
        selection->kernels[selection->kernel_count++] = widest_usual_kernel();
    if (selection->schedule_count == 0)
        selection->schedules[selection->schedule_count++] = &schedule_colour;
    if (selection->thread_count == 0)
        selection_add_threads(selection, 1);
    arguments->repetitions = MAX(arguments->repetitions, 1);
    race_seconds = race_seconds > 0 ? race_seconds : COLLECTION_SECONDS;
    no_limits = true;
}

static enum exit_status time_inputs(struct arguments *arguments, struct study *study,
                                    struct failure *failure)
{
    static const char *const usual[] = {"pairs:1k", "pairs:1M",  "hex:100k",    "pile:1k",
                                        "pile:10k", "pile:100k", "bricks:100k", NULL};
    static const char *const usual_on_ranks[] = {"hex:1M", "spheres:1M", NULL};
    g_auto(GStrv) members = NULL;
    if (collection) {
        if (arguments->input_count > 0 || arguments->weak || instructions) {
            failure_write(failure, "--collection takes no inputs, --weak or --instructions");
            return EXIT_BAD_INPUT;
        }
        if (!(members = collection_inputs(collection, failure)))
            return EXIT_BAD_INPUT;
        use_inputs_if_none(arguments, (const char *const *)members);
        use_terms_of_collection(arguments);
    }
    use_sets_at_rest_if_none(arguments);
    use_inputs_if_none(arguments, study ? usual_on_ranks : usual);
    struct timing timing = {.arguments = arguments,
                            .csv = csv,
                            .study = study,
                            .options = {.selection = arguments->selection,
                                        .coverage = study        ? COVER_SCALING
                                                    : collection ? COVER_RACE
                                                                 : COVER_EVERYTHING,
                                        .filter = arguments->filter,
                                        .limits = !no_limits,
                                        .counters = true},
                            .prints_tables = !arguments->json && !arguments->list,
                            .pictures_left = picture ? MOST_PICTURES : 0,
                            .convergence_contacts_left = arguments->convergence ? SIZE_MAX : 0};
    plugins_load(fmax(30, race_seconds));
    bool good = timing_open(&timing, failure) && (!instructions || callgrind_is_installed(failure));
    if (good && timing.prints_tables)
        print_host(json_object_get(timing.results, "context"));
    good = good && (no_limits || time_titled(&timing, NULL, failure));
    for (size_t k = 0; good && k < arguments->input_count; k++)
        good =
            (arguments->weak ? time_weakly : time_titled)(&timing, arguments->inputs[k], failure);
    good = good &&
           (json_object_size(timing.names) > 0 ||
            FAIL(failure, "--filter matches no case; --list names them")) &&
           (arguments->list || timing_save(&timing, failure));
    if (good && arguments->list)
        print_names(&timing);
    else if (good && timing.prints_tables)
        print_ending(&timing);
    return timing_close(&timing, good);
}

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    if (!arguments->ranks)
        return time_inputs(arguments, NULL, failure);
    struct study *study = study_open(arguments, failure);
    if (!study)
        return EXIT_BAD_INPUT;
    enum exit_status status = EXIT_GOOD;
    if (arguments->selection.kernel_count == 0)
        select_wide_kernels(&arguments->selection);
    no_limits = true;
    if (own_rank(arguments->ranks) == 0)
        status = time_inputs(arguments, study, failure);
    else
        study_serve(study);
    study_close(study);
    return status;
}

const struct command command_bench = {
    "bench",
    "[INPUT...] [-o FILE]",
    "Times variants, plug-ins, peers and the machine's limits.\n"
    "It verifies each first, allows each input about a minute, and prints every case with its "
    "median and 95% interval. A time is in nanoseconds per contact, and per sweep in the stage "
    "sweep. A tolerance adds the stage converge, which is the time to reach it, in milliseconds. A "
    "variant that would not run as named is skipped, with the reason. If some inputs are refused, "
    "the others are still timed, and the exit status is 1.\n"
    "Under mpiexec it measures scaling over ranks and threads, by default with the widest kernels. "
    "It then times no peers and no limits.",
    "carom bench pile:1M --filter 'sweep/(avx2|plain)/' --threads 1,2 -o pile.json",
    TAKES_CASE | TAKES_OUTPUT | TAKES_TIMING | TAKES_BENCH | RUNS_ON_RANKS,
    run,
    options};
