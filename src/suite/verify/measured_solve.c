#include "measured_solve.h"

#include "answer.h"
#include "suite/util/progress.h"

#include <math.h>

/* Before the solve if there is no solution, with or without the kick. */
static double energy(const struct set *set, const struct solution *solution, bool kicked)
{
    double total = procedure_of(set)->is_local ? NAN : 0;
    for (size_t body = 0; body < set->bodies; body++) {
        double v[MOST_VELOCITIES];
        if (solution)
            reference_motion(set, solution->velocity, body, v);
        else
            reference_initial(set, body, kicked, v);
        total += set_answers_for(set, body) ? reference_energy(set, body, v) : 0;
    }
    struct exact_sum sum = {.above_all = 0};
    exact_sum_add(&sum, total);
    return set->whole.ranks && ranks_sum_exactly(set->whole.ranks, &sum, 1) ? exact_sum_value(&sum)
                                                                            : total;
}

static void judge(const struct set *set, struct settings settings, struct measured_solve *measured)
{
    const double rounding = 1e-5;
    const carom_outcome *outcome = &measured->outcome;
    measured->verdict = outcome->verdict;
    if (measured->verdict == CAROM_VERDICT_NONE)
        measured->verdict =
            !procedure_of(set)->converges ||
                    outcome->residual <= absolute_tolerance(settings, outcome->residual_scale)
                ? CAROM_VERDICT_CONVERGED
                : CAROM_VERDICT_UNFINISHED;
    measured->converged = measured->verdict == CAROM_VERDICT_CONVERGED;
    measured->relative_residual = relative_residual(outcome->residual, outcome->residual_scale);
    /* A step's springs and warm start hold energy of their own. */
    measured->energy_rose = !procedure_of(set)->moves &&
                            outcome->energy_after > (1 + rounding) * outcome->energy_before &&
                            outcome->energy_after > (1 + rounding) * energy(set, NULL, true);
    if (measured->verdict != CAROM_VERDICT_DIVERGING)
        return;
    if (outcome->growing_rank == own_rank(set->whole.ranks))
        measured->growing_contact = whole_contact_row(set, outcome->growing_contact);
    ranks_broadcast(set->whole.ranks, outcome->growing_rank, &measured->growing_contact,
                    sizeof measured->growing_contact);
}

struct watch {
    struct measured_solve *measured;
    uint64_t start_ns;
    double time_limit, least;
};

static void note(struct watch *watch, size_t sweeps, double residual)
{
    watch->least = fmin(watch->least, residual);
    watch->measured->seconds = (double)(clock_ns() - watch->start_ns) * 1e-9;
    if (sweeps > 0 && isfinite(watch->least))
        watch->measured->course[(size_t)(4 * log2((double)sweeps))] =
            (struct milestone){(int)sweeps, watch->least};
}

static bool is_due(void *context, size_t sweeps, size_t cap, double residual)
{
    struct watch *watch = context;
    note(watch, sweeps, residual);
    progress_show("sweeping", sweeps, cap);
    watch->measured->timed_out |= sweeps < cap && watch->measured->seconds >= watch->time_limit;
    return watch->measured->timed_out;
}

static bool solve_by_library(carom_solver *solver, const struct set *set, struct settings settings,
                             struct variant variant, const struct solution *solution,
                             struct watch *watch, struct failure *failure)
{
    struct measured_solve *measured = watch->measured;
    /* The library measures the energy of pairs on one thread, which would hide the threads asked
     * for. */
    const bool measures = procedure_of(set)->is_planned;
    carom_set_measures(
        solver, measures ? CAROM_MEASURE_RESIDUAL | CAROM_MEASURE_ENERGY | CAROM_MEASURE_SCALE : 0);
    solver_stop_when(solver, is_due, watch);
    const bool good =
        solve_set(solver, set, settings, variant, solution, &measured->outcome, failure);
    solver_stop_when(solver, NULL, NULL);
    carom_set_measures(solver, 0);
    if (!good)
        return false;
    if (!measures) {
        measured->outcome.energy_before = energy(set, NULL, false);
        measured->outcome.energy_after = energy(set, solution, false);
    }
    judge(set, settings, measured);
    if (!measured->converged || has_tolerance(settings) || !procedure_of(set)->converges)
        return true;
    /* Without a tolerance the library does not check that the velocities follow from the impulses.
     */
    struct answer answer;
    if (!judge_answer(set, settings, solution, &answer, failure))
        return false;
    if (answer.balance.mark == MARK_FAIL) {
        measured->verdict = CAROM_VERDICT_STALLED;
        measured->converged = false;
    }
    return true;
}

static bool solve_by_reference(const struct set *set, struct settings settings,
                               const struct solution *solution, struct watch *watch,
                               struct failure *failure)
{
    struct measured_solve *measured = watch->measured;
    const struct reference_guide guide = {.is_due = is_due, .context = watch};
    if (procedure_of(set)->is_local && set_ordering(set, settings) != &ordering_greedy)
        return FAIL(failure, "%s: a local problem takes only the ordering greedy", set->label);
    struct reference reference = {.sweeps = 0};
    const bool good =
        library_takes_colours(set, settings, failure) &&
        (reference_solve(set, settings, &guide, &reference) || set_out_of_memory(set, failure)) &&
        (reference_to_solution(&reference, solution) ||
         FAIL(failure, "%s: the result overflows %s precision; use units nearer 1", set->label,
              precision_name(set->precision)));
    if (good) {
        carom_outcome *outcome = &measured->outcome;
        *outcome = (carom_outcome){.kernel = "reference",
                                   .schedule = "colour",
                                   .ordering = set_ordering(set, settings)->name,
                                   .threads = 1,
                                   .ranks = 1,
                                   .sweeps = reference.sweeps,
                                   .method = method_name(method_of(settings)),
                                   .precision = precision_type(set->precision),
                                   .residual = reference.residual,
                                   .residual_scale = reference.scale,
                                   .energy_before = energy(set, NULL, false),
                                   .energy_after = energy(set, solution, false)};
        int latest = REFERENCE_OVERFLOW; /* the order is colour by colour */
        for (size_t at = 0; at < set->contacts; at += reference.points[reference.order[at]]) {
            const size_t row = reference.order[at];
            outcome->manifolds += reference.points[row] > 1;
            outcome->overflow += reference.colour[row] == REFERENCE_OVERFLOW;
            outcome->colours += reference.colour[row] != latest;
            latest = reference.colour[row];
        }
        judge(set, settings, measured);
    }
    reference_release(&reference);
    return good;
}

bool solve_and_measure_within(double seconds, carom_solver *solver, const struct set *set,
                              struct settings settings, struct variant variant,
                              const struct solution *solution, struct measured_solve *measured,
                              struct failure *failure)
{
    struct watch watch = {measured, clock_ns(), seconds, INFINITY};
    *measured = (struct measured_solve){.timed_out = false};
    if (!(solver ? solve_by_library(solver, set, settings, variant, solution, &watch, failure)
                 : solve_by_reference(set, settings, solution, &watch, failure)))
        return false;
    note(&watch, (size_t)measured->outcome.sweeps, measured->outcome.residual);
    measured->timed_out = on_any_rank(set->whole.ranks, measured->timed_out) &&
                          !(measured->converged && has_tolerance(settings));
    return true;
}

bool solve_and_measure(carom_solver *solver, const struct set *set, struct settings settings,
                       struct variant variant, const struct solution *solution,
                       struct measured_solve *measured, struct failure *failure)
{
    return solve_and_measure_within(INFINITY, solver, set, settings, variant, solution, measured,
                                    failure);
}

bool solve_and_measure_reference(const struct set *set, struct settings settings,
                                 const struct solution *solution, struct measured_solve *measured,
                                 struct failure *failure)
{
    return solve_and_measure(NULL, set, settings, (struct variant){0}, solution, measured, failure);
}
