/* Projected Gauss-Seidel: sweeps until the cap, or until the residual meets the tolerance. */
#include "names.h"
#include "verdict.h"

/* Brings the count of sweeps up to `until`. */
static bool sweep(const struct iteration *iteration, int until)
{
    struct pass passes[MOST_PASSES];
    int *sweeps = &iteration->outcome->sweeps;
    do {
        const int count = least_of(until - *sweeps, MOST_PASSES);
        for (int k = 0; k < count; k++)
            passes[k] = (struct pass){.contacts = UPDATE_SWEEP};
        show_progress(iteration);
        if (!state_run(iteration->state, iteration->dispatcher, passes, count))
            return false;
        *sweeps += count;
    } while (*sweeps < until);
    return true;
}

/* It goes on to the cap whatever the monitor suspects, so that old captures keep their bits. */
static bool run(const struct iteration *iteration)
{
    const struct method_options *options = iteration->options;
    const int between_checks = aims_at_tolerance(options) ? options->check_every : options->sweeps;
    carom_outcome *outcome = iteration->outcome;
    struct monitor monitor = {.is_sure = false};
    do {
        if (!sweep(iteration, least_of(outcome->sweeps + between_checks, options->sweeps)) ||
            !measure_residual(iteration))
            return false;
        if (outcome->verdict == CAROM_VERDICT_UNFINISHED)
            monitor_note(&monitor, iteration);
    } while (outcome->sweeps < options->sweeps && !outcome->converged);
    monitor_conclude(&monitor, outcome);
    return true;
}

const struct method method_gauss_seidel = {"gauss-seidel", run, false};
