#include "curves.h"

#include "bench/harness/fixture.h"
#include "bench/subjects/plugins/plugin_subject.h"
#include "plugins.h"
#include "print.h"
#include "terminal.h"

/* Enough for the bits to show a method's restarts. */
enum { SWEEPS_TO_VERIFY = 32, SWEEPS_WITH_NO_TOLERANCE = 1 << (CONVERGENCE_POINTS - 1) };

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
static bool note_refusal(struct curves *curves, const struct set *set,
                         const struct subject *subject, enum readiness readiness,
                         const struct failure *why)
{
    if (readiness == SUBJECT_READY || readiness == SUBJECT_ERROR)
        return readiness == SUBJECT_READY;
    const struct refusal refusal = {subject, readiness, *why, ""};
    curves->wrong += readiness == SUBJECT_WRONG;
    results_add_refusal(curves->results, set, &refusal);
    progress_end();
    if (curves->prints_tables)
        printf("\n%s: the curve of %s: %s\n",
               readiness == SUBJECT_WRONG ? "FAILED verification" : "Skipped", subject->name,
               why->text);
    return true;
}

/* Releases the subject. */
static bool add_error_curve(struct curves *curves, const struct problem *problem,
                            struct subject subject, struct failure *failure)
{
    struct fixture fixture;
    struct error_curve curve = {.count = 0};
    const enum readiness readiness =
        fixture_open(&fixture, curves->arguments->solver, problem, failure)
            ? follow_error(&curve, &subject, &fixture, failure)
            : SUBJECT_ERROR;
    progress_end();
    if (curve.count > 0)
        results_add_error_curve(curves->results, problem, &subject, &curve);
    if (curve.count > 0 && curves->prints_tables)
        print_error_curve(problem, &subject, &curve);
    const bool good = note_refusal(curves, problem->set, &subject, readiness, failure);
    subject_release(&subject);
    fixture_close(&fixture);
    return good;
}

static bool add_variant_curve(struct curves *curves, const struct problem *problem,
                              struct variant variant, struct failure *failure)
{
    return add_error_curve(curves, problem, converging_variant(problem, variant), failure);
}

static bool compare_orders(struct curves *curves, const struct problem *problem,
                           struct variant variant, struct failure *failure)
{
    struct convergence convergence;
    if (!measure_convergence(&convergence, curves->arguments->solver, problem->set,
                             problem->settings, variant, failure))
        return false;
    progress_end();
    results_add_convergence(curves->results, problem->set, &convergence);
    if (curves->prints_tables)
        print_convergence(problem->set, &convergence);
    return true;
}

static struct problem without_tolerance(struct problem problem, int sweeps)
{
    problem.settings.tolerance = problem.settings.relative_tolerance = 0;
    problem.settings.sweeps = sweeps;
    problem.counted_to = problem.settings;
    return problem;
}

typedef bool curve_maker(struct curves *curves, const struct problem *problem,
                         struct variant variant, struct failure *failure);

static bool for_verified_variants(struct curves *curves, const struct problem *problem,
                                  curve_maker *make, struct failure *failure)
{
    const struct problem brief = without_tolerance(*problem, SWEEPS_TO_VERIFY);
    struct fixture fixture;
    bool good = fixture_open(&fixture, curves->arguments->solver, &brief, failure);
    const struct selection selection = chosen_variants(curves->arguments->selection, &fixture);
    for (size_t k = 0; good && k < selection_size(&selection, brief.set); k++) {
        struct subject subject = variant_subject(&brief, selection_at(&selection, brief.set, k));
        enum readiness readiness = fixture_prepare(&fixture, &subject, failure);
        /* The library's choice of schedule may not suit so many threads. */
        if (readiness == SUBJECT_SKIPPED && curves->arguments->selection.schedule_count == 0) {
            subject.variant.schedule = &schedule_colour;
            subject = variant_subject(&brief, subject.variant);
            readiness = fixture_prepare(&fixture, &subject, failure);
        }
        good = readiness == SUBJECT_READY
                   ? make(curves, problem, subject.variant, failure)
                   : note_refusal(curves, brief.set, &subject, readiness, failure);
    }
    fixture_close(&fixture);
    return good;
}

bool add_curves(struct curves *curves, const struct workload *workload, struct failure *failure)
{
    struct problem orders = without_tolerance(workload->problems[0], SWEEPS_WITH_NO_TOLERANCE);
    orders.settings.method = &method_gauss_seidel;
    bool good = for_verified_variants(curves, &orders, compare_orders, failure);

    const bool converges = workload_converges(workload);
    if (!converges && !curves->arguments->convergence)
        return good;
    struct problem first = {.set = NULL};
    for (size_t k = 0; good && k < workload->problem_count; k++) {
        const struct problem *given = &workload->problems[k];
        if (has_tolerance(given->settings) != converges)
            continue;
        const struct problem problem =
            converges ? *given : without_tolerance(*given, SWEEPS_WITH_NO_TOLERANCE);
        first = first.set ? first : problem;
        good = for_verified_variants(curves, &problem, add_variant_curve, failure);
    }
    good = good && add_error_curve(curves, &first, converging_baseline(), failure);
    for (size_t k = 0; good && k < plugins.roster.count; k++) {
        const struct plugin *plugin = &plugins.roster.plugins[k];
        struct problem to_tolerance = first;
        to_tolerance.settings.tolerance = 1;
        good = reason_to_decline(plugin, &to_tolerance) ||
               add_error_curve(curves, &first, converging_plugin(plugin, 1), failure);
    }
    return good;
}
