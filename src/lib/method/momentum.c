/* Gauss-Seidel with Nesterov's momentum. Before each sweep, every impulse and velocity moves on by
 * a share of its latest change. The share grows with the sweeps since the last restart. */
#include "names.h"
#include "verdict.h"

#include <math.h>
#include <string.h>

enum { RESTART_PERIOD = 8 };

struct momentum {
    int age; /* the first two sweeps of a solve have no momentum */
    double least_square;
    double units_per_energy; /* 0 until the size of the terms is known */
    bool is_delicate;        /* the solver's own precision has proved too coarse for a rebuild */
};

/* The bodies after the kick, and the bodies and impulses of the sweep before. */
enum history { KICKED = HISTORY_OF_METHOD, EARLIER_BODIES, EARLIER_IMPULSES };

static real *kept(const struct state *state, enum history which)
{
    return state->history.buffers[which].data;
}

static bool reserve(struct state *state, const struct method_options *options)
{
    const char *const purpose = "earlier sweeps";
    struct pool *pool = &state->history;
    return pool_reserve(pool, KICKED, body_array_bytes(state), purpose) &&
           pool_reserve(pool, EARLIER_BODIES, body_array_bytes(state), purpose) &&
           pool_reserve(pool, EARLIER_IMPULSES, state_bytes(state, state->copy_reals), purpose) &&
           monitor_reserve(state, options);
}

static bool begin_part(struct part *part, void *context)
{
    const struct state *state = context;
    const struct range bodies =
        team_share(&part->share, state_bodies(state) * body_reals(state), CACHE_LINE);
    const struct range impulses = team_share(&part->share, state->copy_reals, CACHE_LINE);
    const void *kicked = state_address(state, state->network.state, bodies.begin);
    const size_t bytes = state_bytes(state, bodies.end - bodies.begin);
    memcpy(state_address(state, kept(state, KICKED), bodies.begin), kicked, bytes);
    memcpy(state_address(state, kept(state, EARLIER_BODIES), bodies.begin), kicked, bytes);
    memset(state_address(state, kept(state, EARLIER_IMPULSES), impulses.begin), 0,
           state_bytes(state, impulses.end - impulses.begin));
    return true;
}

static void begin(struct state *state, struct dispatcher *dispatcher)
{
    dispatch_job(dispatcher, begin_part, state);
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
    struct pass passes[RESTART_PERIOD + 2];
    if (*sweeps > 0 && *sweeps % rebuild_period(iteration->state->precision) == 0) {
        if (momentum->is_delicate)
            correct_drift(iteration, 0);
        else
            length = list_rebuild(iteration, passes);
    }
    for (int k = 0; k < count; k++, momentum->age++) {
        const double age = momentum->age > 0 ? momentum->age : 0;
        passes[length++] = (struct pass){
            UPDATE_SWEEP,
            {BODIES_EXTRAPOLATE, iteration->earlier_velocities, age / (age + 3), NULL},
            kept(iteration->state, EARLIER_IMPULSES)};
    }
    show_progress(iteration);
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
        ldexp(1, least_of(50, 61 - ilogb((double)iteration->state->plan.rows + 1)));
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

static bool iterate(const struct iteration *iteration)
{
    const struct method_options *options = iteration->options;
    const int between_checks = aims_at_tolerance(options) ? options->check_every : CAROM_MAX_SWEEPS;
    carom_outcome *outcome = iteration->outcome;
    struct momentum momentum = {.age = -1, .least_square = INFINITY};
    struct monitor monitor = {.is_sure = false};
    while (!monitor.is_sure) {
        const int to_check = between_checks - outcome->sweeps % between_checks;
        const int count =
            least_of(least_of(RESTART_PERIOD - outcome->sweeps % RESTART_PERIOD, to_check),
                     options->sweeps - outcome->sweeps);
        if (!sweep(iteration, &momentum, count))
            return false;
        heed_deadline(iteration);
        if (outcome->sweeps == options->sweeps)
            break;
        const bool good =
            outcome->sweeps % RESTART_PERIOD == 0
                ? record_residual(iteration, measure_and_restart(iteration, &momentum))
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
    outcome->residual = NAN; /* unless it was asked for */
    if (!rebuild_and_measure(iteration, &momentum) || !confirm_residual(iteration))
        return false;
    if (outcome->verdict == CAROM_VERDICT_UNFINISHED && !monitor.is_sure)
        monitor_note(&monitor, iteration);
    monitor_conclude(&monitor, outcome);
    return true;
}

static bool run(const struct iteration *given)
{
    struct iteration iteration = *given;
    iteration.earlier_velocities = kept(given->state, EARLIER_BODIES);
    return iterate(&iteration);
}

const struct method method_momentum = {"momentum", run, reserve, begin};
