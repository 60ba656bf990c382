/* What --convergence adds to a timing: how the residual falls, for solvers that pass their checks.
 */
#include "timing.h"

#include "bench/analysis/error_curve.h"
#include "bench/harness/fixture.h"
#include "bench/subjects/plugins/plugin_subject.h"
#include "plugins.h"
#include "print.h"
#include "terminal.h"

/* Enough for the bits to show a method's restarts. */
enum { SWEEPS_TO_VERIFY = 32, SWEEPS_WITH_NO_TOLERANCE = 512 };

/* What the options name. The rest is the library's own choice, on one thread. */
static struct selection chosen_variants(struct selection selection, const struct fixture *fixture)
{
    const struct variant usual = solver_chosen(fixture->solver);
    if (selection.kernel_count == 0)
        selection.kernels[selection.kernel_count++] = usual.kernel;
    if (selection.schedule_count == 0)
        selection.schedules[selection.schedule_count++] = usual.schedule;
    if (selection.thread_count == 0)
        selection_add_threads(&selection, 1);
    selection_complete(&selection);
    return selection;
}

/* False only if the run cannot go on. */
static bool note_refusal(struct timing *timing, const struct set *set,
                         const struct subject *subject, enum readiness readiness,
                         const struct failure *why)
{
    if (readiness == SUBJECT_READY || readiness == SUBJECT_ERROR)
        return readiness == SUBJECT_READY;
    const struct refusal refusal = {subject, readiness, *why, ""};
    timing->wrong += readiness == SUBJECT_WRONG;
    results_add_refusal(timing->results, set, &refusal);
    progress_end();
    if (timing->prints_tables)
        printf("\n%s: the curve of %s: %s\n",
               readiness == SUBJECT_WRONG ? "FAILED verification" : "Skipped", subject->name,
               why->text);
    return true;
}

/* Releases the subject. */
static bool follow(struct timing *timing, const struct problem *problem, struct subject *subject,
                   json_t *points, struct failure *failure)
{
    struct fixture fixture;
    const enum readiness readiness =
        fixture_open(&fixture, timing->arguments->solver, problem, failure)
            ? follow_error(points, subject, &fixture, failure)
            : SUBJECT_ERROR;
    progress_end();
    const bool good = note_refusal(timing, problem->set, subject, readiness, failure);
    subject_release(subject);
    fixture_close(&fixture);
    return good;
}

/* With the points of the input order, the curve goes beside them in "convergence". */
static bool add_curve(struct timing *timing, const struct problem *problem, struct subject subject,
                      const json_t *in_input_order, struct failure *failure)
{
    char name[CASE_NAME_BYTES];
    name_case(name, problem, &subject, TIMED_CONVERGE);
    json_auto_t *points = json_array();
    const bool good = follow(timing, problem, &subject, points, failure);
    if (json_array_size(points) > 0 && in_input_order) {
        results_add_entry(timing->results, "convergence", problem->set,
                          json_pack("{s:s, s:o}", "variant", subject.name, "points",
                                    compare_orders(points, in_input_order)));
    } else if (json_array_size(points) > 0) {
        json_t *curve = describe_solver(name, &subject);
        json_object_set(curve, "points", points);
        results_add_entry(timing->results, "error_curves", problem->set, curve);
        if (timing->prints_tables)
            print_error_curve(name, points);
    }
    return good;
}

static struct problem without_tolerance(struct problem problem, int sweeps)
{
    problem.settings.tolerance = problem.settings.relative_tolerance = 0;
    problem.settings.sweeps = sweeps;
    problem.counted_to = problem.settings;
    return problem;
}

static bool add_variants(struct timing *timing, const struct problem *problem,
                         const json_t *in_input_order, struct failure *failure)
{
    const struct problem brief = without_tolerance(*problem, SWEEPS_TO_VERIFY);
    struct fixture fixture;
    bool good = fixture_open(&fixture, timing->arguments->solver, &brief, failure);
    const struct selection selection = chosen_variants(timing->arguments->selection, &fixture);
    for (size_t k = 0; good && k < selection_size(&selection, brief.set); k++) {
        struct subject subject = variant_subject(&brief, selection_at(&selection, brief.set, k));
        enum readiness readiness = fixture_prepare(&fixture, &subject, failure);
        /* The library's choice of schedule may not suit so many threads. */
        if (readiness == SUBJECT_SKIPPED && timing->arguments->selection.schedule_count == 0) {
            subject.variant.schedule = &schedule_colour;
            subject = variant_subject(&brief, subject.variant);
            readiness = fixture_prepare(&fixture, &subject, failure);
        }
        good = readiness == SUBJECT_READY
                   ? add_curve(timing, problem, converging_variant(problem, subject.variant),
                               in_input_order, failure)
                   : note_refusal(timing, brief.set, &subject, readiness, failure);
    }
    fixture_close(&fixture);
    return good;
}

bool add_curves(struct timing *timing, const struct workload *workload, struct failure *failure)
{
    struct problem orders = without_tolerance(workload->problems[0], SWEEPS_WITH_NO_TOLERANCE);
    orders.settings.method = &method_gauss_seidel;
    struct subject plain = converging_baseline();
    json_auto_t *in_input_order = json_array();
    bool good = follow(timing, &orders, &plain, in_input_order, failure) &&
                add_variants(timing, &orders, in_input_order, failure);

    const bool converges = workload_converges(workload);
    if (!converges && !timing->arguments->convergence)
        return good;
    struct problem first = {.set = NULL};
    for (size_t k = 0; good && k < workload->problem_count; k++) {
        const struct problem *given = &workload->problems[k];
        if (has_tolerance(given->settings) != converges)
            continue;
        const struct problem problem =
            converges ? *given : without_tolerance(*given, SWEEPS_WITH_NO_TOLERANCE);
        first = first.set ? first : problem;
        good = add_variants(timing, &problem, NULL, failure);
    }
    good = good && add_curve(timing, &first, converging_baseline(), NULL, failure);
    for (size_t k = 0; good && k < plugins.roster.count; k++) {
        const struct plugin *plugin = &plugins.roster.plugins[k];
        struct problem to_tolerance = first;
        to_tolerance.settings.tolerance = 1;
        good = reason_to_decline(plugin, &to_tolerance) ||
               add_curve(timing, &first, converging_plugin(plugin, 1), NULL, failure);
    }
    return good;
}
