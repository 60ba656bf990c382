/* Projected Gauss-Seidel: sweeps until the cap, or until the residual meets the tolerance. */
#include "method.h"
#include "names.h"

#include <math.h>

static int least_of(int a, int b)
{
    return a < b ? a : b;
}

/* Brings the count of sweeps up to `until`. */
static bool sweep(struct state *state, struct dispatcher *dispatcher,
                  const struct method_options *options, int *sweeps, int until)
{
    struct pass passes[MOST_PASSES];
    do {
        const int count = least_of(until - *sweeps, MOST_PASSES);
        for (int k = 0; k < count; k++)
            passes[k] = (struct pass){.contacts = UPDATE_SWEEP};
        if (options->watcher)
            options->watcher((size_t)*sweeps, (size_t)options->sweeps);
        if (!state_run(state, dispatcher, passes, count))
            return false;
        *sweeps += count;
    } while (*sweeps < until);
    return true;
}

bool measure_residual(struct state *state, struct dispatcher *dispatcher,
                      const struct method_options *options, carom_outcome *outcome)
{
    if (options->tolerance == 0 && !options->measures_residual)
        return true;
    outcome->residual = state_residual(state, dispatcher);
    outcome->converged = options->tolerance > 0 && outcome->residual <= options->tolerance;
    return isfinite(outcome->residual);
}

static bool run(struct state *state, struct dispatcher *dispatcher,
                const struct method_options *options, carom_outcome *outcome)
{
    const int between_checks = options->tolerance > 0 ? options->check_every : options->sweeps;
    do {
        if (!sweep(state, dispatcher, options, &outcome->sweeps,
                   least_of(outcome->sweeps + between_checks, options->sweeps)) ||
            !measure_residual(state, dispatcher, options, outcome))
            return false;
    } while (outcome->sweeps < options->sweeps && !outcome->converged);
    return true;
}

const struct method method_gauss_seidel = {"gauss-seidel", run},
                    method_momentum = {"momentum", run};
