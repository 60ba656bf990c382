/* Gauss-Seidel with Nesterov's momentum. Before each sweep, every impulse and velocity moves on by
 * a share of its latest change. The share grows with the sweeps since the last restart. Sliding
 * friction can make that oscillate, and the safeguard then takes over for a while. */
#include "dynamic_relaxation.h"
#include "history.h"
#include "names.h"
#include "safeguard.h"
#include "verdict.h"

#include <math.h>

enum { RESTART_PERIOD = 8, RELAXATION_PERIOD = 32 };

struct momentum {
    int age; /* the first two sweeps of a solve have no momentum */
    double least_square;
    double units_per_energy; /* 0 until the size of the terms is known */
    bool is_delicate;        /* the solver's own precision has proved too coarse for a rebuild */
    struct safeguard safeguard;
    double best_residual; /* of the state that is kept as the best, or infinite */
    double gain;          /* of the latest sweeps of this round */
};

static bool reserve(struct state *state, const struct method_options *options)
{
    return history_reserve(state, options->sweeps > FIRST_PATIENCE) &&
           monitor_reserve(state, options);
}

/* Two passes that rebuild the velocities from the impulses. The latest change is kept meanwhile,
 * and the sweep before follows from it. */
static int list_rebuild(const struct iteration *iteration, struct pass *passes)
{
    if (!iteration->system->drifts)
        return 0;
    const struct state *state = iteration->state;
    real *earlier = kept(state, EARLIER_BODIES);
    passes[0] =
        (struct pass){UPDATE_WARM_START, {BODIES_RESTART, earlier, 0, kept(state, KICKED)}, NULL};
    passes[1] = (struct pass){UPDATE_NONE, {BODIES_SUBTRACT, earlier, 0, NULL}, NULL};
    return 2;
}

/* Impulses and velocities are rounded apart, and momentum compounds the difference. */
static int rebuild_period(enum precision precision)
{
    return precision == PRECISION_SINGLE ? 32 : 256;
}

static bool sweep(const struct iteration *iteration, struct momentum *momentum, int count)
{
    int *sweeps = &iteration->outcome->sweeps, length = 0;
    const int most_age = safeguard_most_age(&momentum->safeguard);
    struct pass passes[RESTART_PERIOD + 2];
    if (*sweeps > 0 && *sweeps % rebuild_period(iteration->state->precision) == 0) {
        if (momentum->is_delicate)
            correct_drift(iteration, 0);
        else
            length = list_rebuild(iteration, passes);
    }
    for (int k = 0; k < count; k++, momentum->age++) {
        const double age = least_of(momentum->age > 0 ? momentum->age : 0, most_age);
        passes[length++] = (struct pass){
            UPDATE_SWEEP,
            {BODIES_EXTRAPOLATE, iteration->earlier_velocities, age / (age + 3), NULL},
            kept(iteration->state, EARLIER_IMPULSES)};
    }
    *sweeps += count;
    return state_run(iteration->state, iteration->dispatcher, passes, length);
}

/* Returns the residual. It restarts if the latest change went against what the contacts now ask
 * for, or if that has grown: the first test alone lets a set with no solution run away. */
static double measure_and_restart(const struct iteration *iteration, struct momentum *momentum)
{
    const double most_growth = 4, headroom = 256;
    /* No sum can overflow, and a double holds each term exactly. */
    const double most_units =
        ldexp(1, least_of(50, 61 - ilogb((double)state_all_rows(iteration->state) + 1)));
    struct residuals found = {.earlier_impulses = kept(iteration->state, EARLIER_IMPULSES),
                              .units_per_energy = momentum->units_per_energy,
                              .most_units = most_units};
    state_measure_residuals(iteration->state, iteration->dispatcher, &found);
    if (momentum->units_per_energy > 0) {
        const double square = (double)found.square / momentum->units_per_energy;
        const bool restarts = found.slope < 0 || square > most_growth * momentum->least_square;
        momentum->age = restarts ? 0 : momentum->age;
        momentum->least_square = restarts ? INFINITY : fmin(square, momentum->least_square);
    }
    momentum->units_per_energy = found.largest_term > 0
                                     ? fmin(most_units / headroom / found.largest_term,
                                            precision_max(iteration->state->precision))
                                     : 0;
    return found.largest;
}

/* The residual of velocities that have drifted from their impulses would flatter the answer. */
static bool rebuild_and_measure(const struct iteration *iteration, const struct momentum *momentum)
{
    struct pass passes[2];
    return (momentum->is_delicate || state_run(iteration->state, iteration->dispatcher, passes,
                                               list_rebuild(iteration, passes))) &&
           measure_residual(iteration);
}

static void keep_if_best(const struct iteration *iteration, struct momentum *momentum)
{
    const double worth_a_copy = 0.8, residual = iteration->outcome->residual;
    if (momentum->safeguard.stalled_at > 0 && residual < worth_a_copy * momentum->best_residual) {
        keep_as_best(iteration);
        momentum->best_residual = residual;
    }
}

static void end_round(const struct iteration *iteration, struct momentum *momentum)
{
    safeguard_end_round(&momentum->safeguard, iteration->outcome->sweeps);
    momentum->age = 0;
    momentum->least_square = INFINITY;
    momentum->gain = 0;
}

/* False where rounding has stopped the solve, which a round would only disturb. */
static bool begin_round(const struct iteration *iteration, struct momentum *momentum)
{
    const struct state *state = iteration->state;
    struct examination found;
    examine_contacts(state, tolerance_of(iteration), NULL, false, &found);
    if (is_within_rounding(&found, iteration->outcome->residual))
        return false;
    safeguard_begin_round(&momentum->safeguard, iteration->outcome->sweeps,
                          state_total(state, &found.yielding) / (double)state_all_rows(state));
    return true;
}

/* False if a value overflows. */
static bool measure_and_guard(const struct iteration *iteration, struct momentum *momentum)
{
    const carom_outcome *outcome = iteration->outcome;
    if (!record_residual(iteration, measure_and_restart(iteration, momentum)))
        return false;
    const bool is_due = safeguard_wants_round(&momentum->safeguard, outcome->sweeps,
                                              outcome->residual, momentum->age == 0);
    keep_if_best(iteration, momentum);
    if (is_due && (outcome->converged || !begin_round(iteration, momentum)))
        end_round(iteration, momentum);
    return true;
}

static void relax(const struct iteration *iteration, struct momentum *momentum)
{
    carom_outcome *outcome = iteration->outcome;
    struct dynamic_relaxation relaxation =
        safeguard_relaxation(&momentum->safeguard, outcome->sweeps);
    const int count = least_of(RELAXATION_PERIOD, iteration->options->sweeps - outcome->sweeps);
    relax_dynamically(iteration, relaxation, momentum->gain, count);
    momentum->gain = relaxation.gain;
    outcome->sweeps += count;
    heed_deadline(iteration);
    const bool is_finite =
        record_residual(iteration, state_residual(iteration->state, iteration->dispatcher));
    keep_if_best(iteration, momentum);
    if (is_finite && !outcome->converged &&
        safeguard_round_goes_on(&momentum->safeguard, outcome->sweeps, outcome->residual))
        return;
    if (!is_finite) {
        return_to_best(iteration);
        record_residual(iteration, momentum->best_residual);
    }
    end_round(iteration, momentum);
}

/* Ends a solve that has not converged, with the best state that it found. */
static bool conclude(const struct iteration *iteration, struct momentum *momentum,
                     struct monitor *monitor)
{
    carom_outcome *outcome = iteration->outcome;
    outcome->residual = NAN; /* unless it was asked for */
    if (!rebuild_and_measure(iteration, momentum) || !confirm_residual(iteration))
        return false;
    if (outcome->verdict == CAROM_VERDICT_UNFINISHED && !monitor->is_sure &&
        momentum->safeguard.round == ROUND_NONE)
        monitor_note(monitor, iteration);
    if (momentum->safeguard.stalled_at > 0 && !outcome->converged &&
        state_residual(iteration->state, iteration->dispatcher) > momentum->best_residual) {
        return_to_best(iteration);
        if (!rebuild_and_measure(iteration, momentum) || !confirm_residual(iteration))
            return false;
    }
    monitor_conclude(monitor, outcome);
    return true;
}

static bool iterate(const struct iteration *iteration)
{
    const struct method_options *options = iteration->options;
    const int between_checks = aims_at_tolerance(options) ? options->check_every : CAROM_MAX_SWEEPS;
    carom_outcome *outcome = iteration->outcome;
    struct momentum momentum = {.age = -1, .least_square = INFINITY, .best_residual = INFINITY};
    struct monitor monitor = {.is_sure = false};
    while (!monitor.is_sure) {
        while (momentum.safeguard.round != ROUND_NONE && outcome->sweeps < options->sweeps)
            relax(iteration, &momentum);
        if (outcome->sweeps > 0 && outcome->sweeps == options->sweeps)
            break;
        const int to_check = between_checks - outcome->sweeps % between_checks;
        const int count =
            least_of(least_of(RESTART_PERIOD - outcome->sweeps % RESTART_PERIOD, to_check),
                     options->sweeps - outcome->sweeps);
        if (!sweep(iteration, &momentum, count))
            return false;
        heed_deadline(iteration);
        if (outcome->sweeps == options->sweeps)
            break;
        const bool good = outcome->sweeps % RESTART_PERIOD == 0
                              ? measure_and_guard(iteration, &momentum)
                              : measure_residual(iteration);
        if (!good)
            return false;
        if (count < to_check)
            continue;
        if (outcome->converged && !rebuild_and_measure(iteration, &momentum))
            return false;
        momentum.is_delicate |= outcome->converged;
        if (outcome->converged && !confirm_residual(iteration))
            return false;
        if (outcome->converged)
            return true;
        monitor_note(&monitor, iteration);
    }
    return conclude(iteration, &momentum, &monitor);
}

static bool run(const struct iteration *given)
{
    struct iteration iteration = *given;
    iteration.earlier_velocities = kept(given->state, EARLIER_BODIES);
    return iterate(&iteration);
}

const struct method method_momentum = {"momentum", run, reserve, history_begin};
