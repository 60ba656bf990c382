/* Projected Gauss-Seidel: sweeps until the cap, or until the residual meets the tolerance. */
#include "names.h"
#include "verdict.h"

#include <limits.h>

/* A heavy or a fast body can take up sweep after sweep with no change of its velocity, and its
 * impulses then run away. Looking for that costs several sweeps, so it is rare until it is found.
 */
struct drift_watch {
    int next, interval;
};

static void look_for_drift(const struct iteration *iteration, struct drift_watch *watch)
{
    const int shortest = 32;
    if (correct_drift(iteration, iteration->outcome->residual))
        watch->interval = shortest;
    else
        watch->interval *= 2;
    watch->next += watch->interval;
}

/* Brings the count of sweeps up to `until`. */
static bool sweep(const struct iteration *iteration, struct drift_watch *watch, int until)
{
    struct pass passes[MOST_PASSES];
    int *sweeps = &iteration->outcome->sweeps;
    do {
        if (*sweeps == watch->next)
            look_for_drift(iteration, watch);
        const int count = least_of(least_of(until, watch->next) - *sweeps, MOST_PASSES);
        for (int k = 0; k < count; k++)
            passes[k] = (struct pass){.contacts = UPDATE_SWEEP};
        if (!state_run(iteration->state, iteration->dispatcher, passes, count))
            return false;
        *sweeps += count;
        heed_deadline(iteration);
    } while (*sweeps < least_of(until, iteration->options->sweeps));
    return true;
}

static bool run(const struct iteration *iteration)
{
    const struct method_options *options = iteration->options;
    const int between_checks = aims_at_tolerance(options) ? options->check_every : options->sweeps;
    carom_outcome *outcome = iteration->outcome;
    struct monitor monitor = {.is_sure = false};
    struct drift_watch watch = {aims_at_tolerance(options) ? 256 : INT_MAX, 128};
    do {
        if (!sweep(iteration, &watch,
                   least_of(outcome->sweeps + between_checks, options->sweeps)) ||
            !measure_residual(iteration))
            return false;
        if ((outcome->converged || outcome->sweeps == options->sweeps) &&
            !confirm_residual(iteration))
            return false;
        if (outcome->verdict == CAROM_VERDICT_UNFINISHED)
            monitor_note(&monitor, iteration);
    } while (outcome->sweeps < options->sweeps && !outcome->converged && !monitor.is_sure);
    if (monitor.is_sure && outcome->sweeps < options->sweeps && !confirm_residual(iteration))
        return false;
    monitor_conclude(&monitor, outcome);
    return true;
}

const struct method method_gauss_seidel = {"gauss-seidel", run, monitor_reserve, NULL};
