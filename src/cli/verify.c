/* carom verify */
#include "job.h"

#include "bench/harness/fixture.h"
#include "bench/output/results.h"
#include "bench/output/text_table.h"
#include "bench/subjects/plugins/plugin_subject.h"
#include "plugins.h"
#include "suite/ranks/verify_ranks.h"
#include "suite/verify/usual_sets.h"

static int by_answer;

static TAKER(take_by)
{
    (void)arguments;
    by_answer = find_choice(option, text, "bits|answer", failure);
    return by_answer >= 0;
}

/* clang-format off */
static const struct option options[] = {
    {"by", 0, 0, "WHAT", "Check by \"bits\" (the default) or by the \"answer\". The latter solves to the "
     "set's own tolerance, or to a relative 1e-5, and allows other bits.",
     take_by, NO_TARGET, 0, 0},
    PLUGIN_OPTIONS("30"),
    END_OF_OPTIONS,
};
/* clang-format on */

enum { STEPS_OF_AN_ENGINE = 60 };

static void add_subject(struct verification *verification, const struct problem *problem,
                        const char *input, const struct subject *subject, const char *fault)
{
    const struct plugin *plugin = subject->plugin;
    const struct answer *answer = &subject->reached.answer;
    struct verdict verdict = {
        .findings = {[CHECK_BALANCE] = answer->balance,
                     [CHECK_CONE] = answer->cone,
                     [CHECK_ANSWER] = {.mark = fault ? MARK_FAIL : MARK_PASS}},
        .outcome.sweeps = subject->attempt ? subject->reached.sweeps
                                           : set_sweeps(problem->set, problem->settings),
        .checksum = subject->checksum};
    if (!fault && needed_allowance(&answer->of_residual))
        verdict.findings[CHECK_ANSWER] = answer->of_residual;
    char flags[4096] = " --plugin";
    append_shell_word(flags, sizeof flags, plugin->path);
    append(flags, sizeof flags, " --kernel scalar --threads %d", subject->variant.threads);
    const struct checked checked = {subject->precision, input, subject->name,
                                    plugin->method,     flags, fault};
    json_t *result = verification_add(verification, checked, &verdict);
    json_object_set_new(result, "plugin", json_text(plugin->path));
    json_object_set_new(result, "verdict",
                        json_string(carom_verdict_name(subject->reached.verdict)));
    if (!fault || answer->cone.mark != MARK_NOT_RUN)
        describe_closeness(result, subject);
}

static bool verify_subject(struct verification *verification, struct fixture *fixture,
                           const char *input, struct subject subject, struct failure *failure)
{
    const enum readiness readiness = fixture_prepare(fixture, &subject, failure);
    subject_release(&subject);
    if (readiness == SUBJECT_SKIPPED) {
        char what[256] = "";
        append(what, sizeof what, "%s on %s:", subject.kernel, fixture->problem.set->label);
        verification_skip(verification, what, failure->text);
    } else if (readiness != SUBJECT_ERROR) {
        const char *fault = readiness == SUBJECT_READY ? NULL : failure->text;
        add_subject(verification, &fixture->problem, input, &subject, fault);
    }
    return readiness != SUBJECT_ERROR;
}

/* With the verification's settings. False if it could not be checked. */
static bool verify_plugins(struct verification *verification, const struct set *set,
                           const char *input, struct failure *failure)
{
    const struct scene scene = {.start = *set, .steps = STEPS_OF_AN_ENGINE};
    struct fixture fixture = {.problem = {.set = set,
                                          .scene = can_run_as_scene(set) ? &scene : NULL,
                                          .settings = verification->settings,
                                          .peer_seconds = peer_seconds},
                              .solver = verification->solver};
    const struct problem *problem = &fixture.problem;
    bool good = true;
    for (size_t p = 0; p < plugins.roster.count && set->contacts > 0; p++) {
        const struct plugin *plugin = &plugins.roster.plugins[p];
        const size_t count = is_from_file(plugin)
                                 ? count_plugin_subjects(plugin, problem, verification->selection)
                                 : 0;
        for (size_t k = 0; good && k < count; k++)
            good = verify_subject(verification, &fixture, input,
                                  plugin_subject_at(plugin, problem, verification->selection, k),
                                  failure);
    }
    return good;
}

/* A plug-in that did not load, or took none of the sets, has shown nothing, and so fails. */
static void fail_unchecked_plugins(struct verification *verification)
{
    for (size_t p = 0; p < plugins.roster.count; p++) {
        const struct plugin *plugin = &plugins.roster.plugins[p];
        bool checked = !is_from_file(plugin);
        for (size_t k = 0; !checked && k < json_array_size(verification->results); k++)
            checked = g_str_equal(text_at(json_array_get(verification->results, k), "plugin"),
                                  plugin->path);
        if (!checked)
            verification_skip(verification, plugin->api.name,
                              "took none of the sets, so nothing shows that it is right");
        verification->compared += !checked;
        verification->failed += !checked;
    }
    verification->compared += plugins.unloaded;
    verification->failed += plugins.unloaded;
}

static void skip_kernels(struct verification *verification)
{
    char reason[128];
    for (const struct kernel *const *kernel = kernel_table; *kernel; kernel++)
        if (reason_to_skip(*kernel, reason, sizeof reason))
            verification_skip(verification, (*kernel)->name, reason);
    for (const struct foreign_kernel *kernel = foreign_kernels; kernel->name; kernel++) {
        snprintf(reason, sizeof reason, "is built only for %s", kernel->architecture);
        verification_skip(verification, kernel->name, reason);
    }
}

static const char *shown(const json_t *result, const char *check)
{
    const char *mark = text_at(result, check);
    if (json_object_get(json_object_get(result, "allowances"), check))
        return "ok*";
    return strcmp(mark, "pass") == 0 ? "ok" : strcmp(mark, "fail") == 0 ? "FAIL" : "";
}

/* A column that no row fills is left out. */
static const char headings[] =
    "variant|partition|bits|balance|cone|reference|answer|error|residual|relative|"
    "approach|deviation|verdict|>sweeps|checksum|";

static void add_row(struct text_table *table, const json_t *result)
{
    static const char *const numbers[] = {"reference_error", "residual", "relative_residual",
                                          "residual_approach", "deviation"};
    const char *verdict = text_at(result, "verdict");
    text_table_row(table, "%s", text_at(result, "variant"));
    text_table_cell(table, "%s", text_at(result, "partition"));
    for (enum check check = 0; check < CHECKS; check++)
        text_table_cell(table, "%s", shown(result, check_names[check]));
    for (size_t k = 0; k < COUNT_OF(numbers); k++) {
        if (json_is_number(json_object_get(result, numbers[k])))
            text_table_cell(table, "%.2e", number_at(result, numbers[k]));
        else
            text_table_cell(table, "%s", "");
    }
    text_table_cell(table, "%s", strcmp(verdict, "none") == 0 ? "" : verdict);
    text_table_cell(table, "%.0f", number_at(result, "sweeps"));
    text_table_cell(table, "%s", text_at(result, "checksum"));
    text_table_cell(table, "%s", text_at(result, "shortfall"));
    if (*text_at(result, "fault")) {
        text_table_note(table, "  %s", text_at(result, "fault"));
        text_table_note(table, "  to repeat: %s", text_at(result, "repeat"));
    }
}

static void print_table(const struct verification *verification, const struct set *set,
                        const char *input, size_t first)
{
    struct text_table *table = text_table_new(2, headings);
    json_auto_t *allowances = json_object(); /* variants with the same bits need the same ones */
    json_t *value;
    const char *check, *text;
    for (size_t k = first; k < json_array_size(verification->results); k++) {
        const json_t *result = json_array_get(verification->results, k);
        add_row(table, result);
        json_object_foreach (json_object_get(result, "allowances"), check, value)
            json_object_set_new(allowances, json_string_value(value), json_string(check));
    }
    json_object_foreach (allowances, text, value)
        text_table_note(table, "* %s: %s.", json_string_value(value), text);
    progress_end();
    if (procedure_of(set)->is_local)
        printf("%s: a local problem of %zu contacts", input, set->contacts);
    else
        printf("%s: %zu bodies, %zu contacts", input, (size_t)whole_bodies(set),
               (size_t)whole_contacts(set));
    if (procedure_of(set)->converges)
        printf(", by %s", method_name(method_of(verification->settings)));
    printf(", in %s precision", precision_name(set->precision));
    if (procedure_of(set)->is_planned)
        printf(", with the ordering %s", set_ordering(set, verification->settings)->name);
    if (verification->ranks)
        printf(", on %d rank%s", ranks_count(verification->ranks),
               ranks_count(verification->ranks) > 1 ? "s" : "");
    putchar('\n');
    text_table_print(table, stdout);
    putchar('\n');
}

static void print_summary(const struct verification *verification)
{
    for (size_t k = 0; k < json_array_size(verification->skipped); k++) {
        const json_t *skip = json_array_get(verification->skipped, k);
        printf("Skipped: %s %s\n", text_at(skip, "what"), text_at(skip, "reason"));
    }
    print_unloaded_plugins();
    if (verification->compared == 0)
        puts("FAILED: nothing was compared");
    else if (verification->failed > 0)
        printf("FAILED: %zu of %zu comparisons\n", verification->failed, verification->compared);
    else if (verification->allowed > 0)
        printf("All %zu comparisons pass, %zu of them only with an allowance (*)\n",
               verification->compared, verification->allowed);
    else
        printf("All %zu comparisons pass\n", verification->compared);
}

static bool verify_by_method(struct verification *verification, struct settings given,
                             const struct share *share, const char *input, struct failure *failure)
{
    const struct set *set = &share->set;
    struct ranks *ranks = verification->ranks;
    struct settings *settings = &verification->settings;
    if (verification->by == BY_ANSWER && !has_tolerance(settings_for(given, set)))
        given.relative_tolerance = USUAL_RELATIVE_TOLERANCE;
    *settings = settings_for(given, set);
    const bool good =
        (verification->by != BY_BITS && procedure_of(set)->has_residual) ||
        fixed_settings_for(ranks ? verification->solver_of_ranks : verification->solver, given, set,
                           settings, failure);
    return all_succeed(ranks, good, failure) &&
           (ranks ? verify_on_ranks(verification, share, input, failure)
                  : verify_selection(verification, set, input, failure));
}

/* What the arguments leave open is taken from `wanted`. A precision of 0 is the set's own. */
static bool verify_in_precision(struct verification *verification,
                                const struct arguments *arguments, struct usual_set wanted,
                                struct failure *failure)
{
    char flags[4096] = "";
    struct load_options loading = arguments->input;
    struct share share;
    const struct set *set = &share.set;
    loading.precision = wanted.precision;
    progress_title(wanted.input);
    bool good = load_share_and_whole(&share, arguments->ranks, wanted.input, &loading, failure) &&
                (arguments->input_count == 0 || ordering_suits_ranks(arguments, set, failure));
    for (size_t k = 0; k < arguments->input_words->len; k++)
        append_shell_word(flags, sizeof flags, arguments->input_words->pdata[k]);
    if (good && wanted.precision)
        append(flags, sizeof flags, " --precision %s", precision_name(set->precision));
    verification->input_flags = flags;
    struct settings given = arguments->given;
    given.ordering = given.ordering ? given.ordering : wanted.ordering;
    /* Pairs and steps have no method, and are checked once. */
    const size_t methods = good && procedure_of(set)->converges ? arguments->method_count : 0;
    for (size_t k = 0; good && (k == 0 || k < methods); k++) {
        const size_t first = json_array_size(verification->results);
        given.method = methods > 0 ? arguments->methods[k] : wanted.method;
        good = verify_by_method(verification, given, &share, wanted.input, failure) &&
               (k > 0 || wanted.spares_plugins ||
                verify_plugins(verification, set, wanted.input, failure));
        if (good && !arguments->json && json_array_size(verification->results) > first)
            print_table(verification, set, wanted.input, first);
    }
    verification->input_flags = NULL;
    share_release(&share);
    return good;
}

static bool verify_set(struct verification *verification, const struct arguments *arguments,
                       struct usual_set wanted, struct failure *failure)
{
    bool good = true;
    for (size_t k = 0; good && (k == 0 || k < arguments->precision_count); k++) {
        if (arguments->precision_count > 0)
            wanted.precision = arguments->precisions[k];
        good = verify_in_precision(verification, arguments, wanted, failure);
    }
    return good;
}

/* A local problem would refuse most orderings and options of the input. */
static bool is_left_out(struct verification *verification, const struct arguments *arguments,
                        const struct usual_set *usual)
{
    const bool is_local = strstr(usual->input, "local=1"),
               needs_bodies = arguments->input_words->len > 0 ||
                              ordering_for(arguments->given.ordering, false) != &ordering_greedy;
    const char *reason = NULL;
    if (arguments->ranks && (is_local || strstr(usual->input, "pairs")))
        reason = "is not a network, and ranks take only those";
    else if (arguments->ranks && usual->repeats_a_contact)
        reason = "has a contact twice, which ranks refuse";
    else if (is_local && needs_bodies)
        reason = "is a local problem, and the options are for bodies";
    if (reason)
        verification_skip(verification, usual->input, reason);
    return reason != NULL;
}

static bool join_ranks(struct verification *verification, struct arguments *arguments,
                       struct failure *failure)
{
    const char *refused = by_answer ? "by answer" : any_given(arguments, "plugin");
    if (refused)
        return FAIL(failure,
                    "under MPI, verify holds ranks to the bits of one process, so it takes no --%s",
                    refused);
    verification->ranks = arguments->ranks;
    verification->partitions_take_turns = arguments->input_count == 0;
    keep_kernels_of_all_ranks(verification, &arguments->selection);
    return (carom_create(&verification->solver_of_ranks) == CAROM_OK ||
            FAIL(failure, "out of memory")) &&
           solver_join(verification->solver_of_ranks, arguments->ranks, failure);
}

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    struct selection *selection = &arguments->selection;
    json_auto_t *results = json_array(), *skipped = json_array();
    struct verification verification = {.solver = arguments->solver,
                                        .selection = selection,
                                        .results = results,
                                        .skipped = skipped,
                                        .by = by_answer                         ? BY_ANSWER
                                              : has_tolerance(arguments->given) ? BY_BOTH
                                                                                : BY_BITS};
    if (selection->kernel_count == 0)
        skip_kernels(&verification);
    /* Ranks need one list, whatever their machines, and may share their cores. */
    if (selection->thread_count == 0 && arguments->ranks)
        selection_add_doubling_threads(selection, 2);
    if (selection->thread_count == 0) {
        for (int threads = 1; threads <= 3; threads++)
            selection_add_threads(selection, threads);
        selection_add_threads(selection, team_default_threads(solver_topology(arguments->solver)));
    }
    selection_complete(selection);

    bool good = !arguments->ranks || join_ranks(&verification, arguments, failure);
    if (good)
        plugins_load(30);
    for (size_t k = 0; good && k < arguments->input_count; k++)
        good = verify_set(&verification, arguments,
                          (struct usual_set){.input = arguments->inputs[k]}, failure);
    for (const struct usual_set *usual = verification.by == BY_BITS ? usual_for_bits
                                                                    : usual_for_answers;
         good && arguments->input_count == 0 && usual->input; usual++)
        good = is_left_out(&verification, arguments, usual) ||
               verify_set(&verification, arguments, *usual, failure);
    fail_unchecked_plugins(&verification);
    carom_destroy(verification.solver_of_ranks);
    if (good && arguments->json)
        print_json(
            json_pack("{s:b, s:i, s:o, s:o, s:o, s:O, s:O, s:O}", "passed",
                      verification_passed(&verification), "ranks", ranks_count(arguments->ranks),
                      "compared", json_count(verification.compared), "failed",
                      json_count(verification.failed), "allowed", json_count(verification.allowed),
                      "results", results, "skipped", skipped, "plugins", plugins.files));
    else if (good)
        print_summary(&verification);
    return status_of(good, verification_passed(&verification));
}

const struct command command_verify = {
    "verify",
    "[INPUT...]",
    "Checks every variant against the scalar kernel and the reference.\n"
    "With a tolerance it judges each one's answer too. The method and the precision are a "
    "capture's own, or else gauss-seidel and single, unless you name them. "
    "With no input it takes generated sets that cover the whole law. The exit status is 1 if a "
    "check fails, and the table then gives a command that repeats it.\n\n"
    "Under mpiexec it checks that the ranks give the bits and the outcome of one process, in "
    "several partitions.",
    "carom verify pile:20k --threads 1,2 --precision single,double",
    TAKES_CASE | RUNS_ON_RANKS,
    run,
    options};
