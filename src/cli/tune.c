/* carom tune */

#include "bench/output/host.h"
#include "bench/output/recommendation.h"
#include "bench/output/results.h"
#include "bench/tune/profile_write.h"
#include "bench/tune/race.h"
#include "plugins.h"
#include "print.h"
#include "suite/util/paths.h"
#include "workload.h"

static double budget = 45;

static json_t *lines_of_c(struct variant variant)
{
    g_autofree char *placement = g_ascii_strup(placement_name(variant.placement), -1);
    return json_pack(
        "[o, o*, o, o*, o*]",
        json_sprintf("carom_set_kernel(solver, \"%s\");", variant.kernel->name),
        variant.schedule
            ? json_sprintf("carom_set_schedule(solver, \"%s\");", schedule_name(variant.schedule))
            : NULL,
        json_sprintf("carom_set_threads(solver, %d);", variant.threads),
        variant.placement
            ? json_sprintf("carom_set_placement(solver, CAROM_PLACEMENT_%s);", placement)
            : NULL,
        variant.tile ? json_sprintf("carom_set_tile(solver, %d);", variant.tile) : NULL);
}

static json_t *name_of(struct variant variant)
{
    char name[128];
    if (!variant.kernel)
        return json_null();
    variant_name(variant, name, sizeof name);
    return json_string(name);
}

static void describe(json_t *choice, const struct tuned *row, const struct race_result *result)
{
    const struct decision *decision = &result->decision;
    const struct variant chosen = decision->choice;
    json_t *members = json_pack(
        "{s:o, s:i, s:b, s:o, s:s, s:s, s:i, s:s, s:i, s:o, s:o, s:o, s:o, s:o, s:o, s:O, s:o, "
        "s:O}",
        "contacts", json_count(row->key.contacts), "sweeps", row->sweeps, "decided",
        decision->decided, "variant", name_of(chosen), "kernel", chosen.kernel->name, "schedule",
        schedule_name(chosen.schedule), "threads", chosen.threads, "placement",
        placement_name(chosen.placement), "tile", chosen.tile, "cost",
        json_pricing(result->pricing), "ns_per_contact", json_estimate(decision->cost), "rounds",
        json_count(decision->rounds), "runner_up", name_of(decision->runner_up.variant), "default",
        name_of(decision->by_default.variant), "raced", json_count(result->raced), "failed",
        result->failed, "c", lines_of_c(chosen), "plugins", result->plugins);
    json_object_update_new(choice, members);
    describe_margin(choice, "runner_up", decision->runner_up.margin);
    describe_margin(choice, "default", decision->by_default.margin);
}

static void print_plugin(const json_t *entry, const char *choice)
{
    printf("  The plug-in %s", text_at(entry, "variant"));
    if (json_object_get(entry, "reason")) {
        printf(" has no time: %s\n", text_at(entry, "reason"));
        return;
    }
    printf(" costs %.3g ns", number_at(json_object_get(entry, "ns_per_contact"), "median"));
    print_closeness(entry);
    puts(", and is");
    print_margin(json_object_get(entry, "over_choice"), "the choice", choice);
}

static void print_choice(const json_t *choice, const struct race_result *result)
{
    const char *set = text_at(choice, "name"), *variant = text_at(choice, "variant");
    const struct decision *decision = &result->decision;
    if (decision->decided)
        printf("\n%s: %s, the best of %zu\n", set, variant, result->raced);
    else
        printf("\n%s: undecided among %zu, so the profile gets the simplest that none beat, %s\n"
               "  No winner was confirmed in %zu rounds. Try a longer --budget, or a quieter "
               "machine.\n",
               set, result->raced, variant, decision->rounds);
    if (decision->decided && decision->runner_up.variant.kernel)
        printf("  %zu rounds confirm that it is within %.0f%% of every rival, or ahead.\n",
               decision->rounds, 100 * CONTEST_SLACK);
    printf("  It costs %.3g ns per contact for %s.\n", decision->cost.median,
           text_at(json_object_get(choice, "cost"), "meaning"));
    if (json_object_get(choice, "verdict"))
        printf("  It reaches the tolerance in %d sweeps of %s, in %s precision.\n",
               result->reached.sweeps, text_at(choice, "method"), text_at(choice, "precision"));
    print_rivals(choice);
    json_t *entry;
    size_t k;
    json_array_foreach (result->plugins, k, entry)
        print_plugin(entry, variant);
    json_array_foreach (result->failed, k, entry)
        printf("  FAILED verification: %s: %s\n", text_at(entry, "variant"),
               text_at(entry, "reason"));
    json_array_foreach (json_object_get(choice, "c"), k, entry)
        printf("    %s\n", json_string_value(entry));
    fflush(stdout);
}

/* What the inputs have given so far. There is a row for each choice. */
struct tuning {
    GArray *rows;
    json_t *choices, *unconverged;
    size_t wrong, empty_inputs;
};

static void add_result(struct tuning *tuning, const struct arguments *arguments,
                       const struct problem *problem, const struct race_result *result)
{
    const struct set *set = problem->set;
    const bool converges = has_tolerance(problem->settings);
    json_t *entry = json_pack("{s:o, s:s, s:s}", "name", json_set_name(set), "method",
                              method_name(method_of(problem->settings)), "precision",
                              precision_name(set->precision));
    if (converges)
        describe_attempt(entry, &result->reached);
    progress_end();
    if (!result->decision.choice.kernel) {
        struct failure why;
        readiness_from_attempt(&result->reached, &why);
        json_array_append_new(tuning->unconverged, entry);
        if (!arguments->json)
            printf("\n%s: no variant reaches the tolerance, so none is chosen: %s\n",
                   text_at(entry, "name"), why.text);
        return;
    }
    struct tuned row = {{"", profile_cores(solver_topology(arguments->solver)),
                         procedure_of(set)->work, set->contacts, set_space(set)->dimensions},
                        result->decision.choice,
                        converges ? result->reached.sweeps : set_sweeps(set, problem->settings),
                        result->pricing.reuse};
    cpu_name(row.key.processor);
    g_array_append_val(tuning->rows, row);
    describe(entry, &row, result);
    json_array_append_new(tuning->choices, entry);
    tuning->wrong += json_array_size(result->failed);
    if (!arguments->json)
        print_choice(entry, result);
}

static bool tune_input(const struct arguments *arguments, const char *input,
                       struct race_options options, struct tuning *tuning, struct failure *failure)
{
    struct workload workload;
    struct race_result result = {.failed = NULL};
    progress_title(input);
    bool good = workload_open(&workload, arguments, input, failure) &&
                (!procedure_of(&workload.sets[0])->is_local ||
                 FAIL(failure,
                      "%s is a local problem, for which the library reads no profile; carom run "
                      "names the variant to use",
                      input)) &&
                workload_run(&workload, arguments->solver, failure);
    if (good && !workload_is_skipped(&workload, arguments, input, &tuning->empty_inputs)) {
        const struct problem *problem = &workload.problems[workload.problem_count - 1];
        good = race(&result, arguments->solver, problem, &options, failure);
        if (good)
            add_result(tuning, arguments, problem, &result);
    }
    json_decref(result.failed);
    json_decref(result.plugins);
    workload_close(&workload);
    return good;
}

static bool complete(struct selection *selection, const struct topology *topology,
                     struct failure *failure)
{
    const int cores = profile_cores(topology);
    for (size_t k = 0; k < selection->kernel_count; k++)
        if (selection->kernels[k]->inexact)
            return FAIL(failure, "%s is inexact, and a profile never picks such a kernel",
                        selection->kernels[k]->name);
    for (size_t k = 0; k < selection->thread_count; k++)
        if (selection->threads[k] > cores)
            return FAIL(failure,
                        "--threads has %d, and a profile would give this process at most %d",
                        selection->threads[k], cores);
    if (selection->thread_count == 0)
        selection_add_doubling_threads(selection, cores);
    /* With a thread on every core, spreading them and packing them are the same. */
    if (selection->placement_count == 0)
        for (size_t k = 0; placement_name(k) && (k != CAROM_PLACEMENT_SPREAD || cores > 2); k++)
            selection->placements[selection->placement_count++] = (carom_placement)k;
    static const int tiles[] = {0, 128, 512, 2048, 8192};
    if (selection->tile_count == 0)
        for (size_t k = 0; k < COUNT_OF(tiles); k++)
            selection->tiles[selection->tile_count++] = tiles[k];
    selection_complete(selection);
    return true;
}

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    static const char *const usual[] = {"pairs:1k",  "pairs:8k", "pairs:64k", "pairs:1M",
                                        "pile:1k",   "pile:4k",  "pile:16k",  "pile:64k",
                                        "pile:256k", "pile:1M",  NULL};
    use_sets_at_rest_if_none(arguments);
    use_inputs_if_none(arguments, usual);
    const char *path = arguments->output ? arguments->output : "carom.profile";
    const struct topology *topology = solver_topology(arguments->solver);
    const uint64_t began = clock_ns();
    solver_ignore_environment(arguments->solver);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct tuned));
    json_auto_t *choices = json_array(), *unconverged = json_array();
    struct tuning tuning = {rows, choices, unconverged, 0, 0};
    json_auto_t *context = host_describe(topology, 1);
    plugins_load(30);
    json_object_set(context, "plugins", plugins.files);
    bool good =
        ((arguments->method_count <= 1 && arguments->precision_count <= 1) ||
         FAIL(failure, "tune races within one --method and one --precision; give one of each")) &&
        complete(&arguments->selection, topology, failure) &&
        outputs_are_possible(&path, 1, arguments->inputs, arguments->input_count, failure) &&
        profile_is_possible(path, failure);
    if (good && !arguments->json)
        print_host(context);
    for (size_t k = 0; good && k < arguments->input_count; k++) {
        const double left = budget - (double)(clock_ns() - began) * 1e-9;
        const struct race_options options = {
            .selection = arguments->selection,
            .reuse = plan_reuse,
            .admits_default = !any_given(arguments, "kernel schedule threads placement tile"),
            .roster = &plugins.roster,
            .seconds = left > 0 ? left / (double)(arguments->input_count - k) : 0};
        good = tune_input(arguments, arguments->inputs[k], options, &tuning, failure);
    }
    const size_t chosen = rows->len;
    good =
        good && (chosen == 0 || profile_write(path, (struct tuned *)rows->data, chosen, failure));
    if (good && arguments->json)
        print_json(json_pack("{s:o, s:i, s:O, s:O, s:O}", "profile",
                             chosen ? json_text(path) : json_null(), "reuse", plan_reuse, "context",
                             context, "sets", choices, "unconverged", unconverged));
    else if (good && chosen)
        printf("\nProfile: %s. Name it in CAROM_PROFILE, or to carom_set_profile.\n", path);
    else if (good)
        puts("\nNo profile was written.");
    if (good && !arguments->json)
        print_unloaded_plugins();
    return status_of(good, tuning.wrong + plugins.unloaded == 0 &&
                               chosen + tuning.empty_inputs == arguments->input_count);
}

/* clang-format off */
static const struct option options[] = {
    REUSE_OPTION,
    {"budget", 0, 0, "SECONDS", "For all the races; default 45. Past it, a race has 15 to 21 rounds.",
     take_real, OWN(budget), 0, 1e6},
    STEPS_OPTION,
    PLUGIN_OPTIONS("30"),
    END_OF_OPTIONS,
};
/* clang-format on */

const struct command command_tune = {
    "tune",
    "[INPUT...] [-o FILE]",
    "Races the verified variants, and writes a profile for the library.\n"
    "With no input it takes 2D pairs and piles of 1k to 1M contacts. It adds to carom.profile "
    "unless -o names a file, and keeps the rows of other machines and sizes. The lists bound the "
    "race. With a tolerance, given or captured, it races by the time to reach that.\n\n"
    "A row is the simplest variant that no other beats. It is confirmed if it is shown to cost at "
    "most 5% more than each rival; if not, it is undecided, and is written all the same. The exit "
    "status is 1 if a variant is wrong, or if none reaches the tolerance on some input.",
    "carom tune my-capture --reuse 4 -o fleet.profile",
    TAKES_INPUT | TAKES_OUTPUT | TAKES_VARIANTS | TAKES_STEP | TAKES_TARGET | TAKES_METHOD |
        TAKES_PRECISION,
    run,
    options};
