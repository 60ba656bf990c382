#include "verdict.h"

#include <math.h>

double tolerance_of(const struct iteration *iteration)
{
    const struct method_options *options = iteration->options;
    /* fmax passes over the NaN of a scale that was not measured. */
    return fmax(options->tolerance,
                options->relative_tolerance * iteration->outcome->residual_scale);
}

bool record_residual(const struct iteration *iteration, double residual)
{
    carom_outcome *outcome = iteration->outcome;
    outcome->residual = residual;
    if (aims_at_tolerance(iteration->options)) {
        outcome->converged = residual <= tolerance_of(iteration);
        outcome->verdict = outcome->converged ? CAROM_VERDICT_CONVERGED : CAROM_VERDICT_UNFINISHED;
    }
    return isfinite(residual);
}

bool measure_residual(const struct iteration *iteration)
{
    if (!aims_at_tolerance(iteration->options) && !iteration->options->measures_residual)
        return true;
    return record_residual(iteration, state_residual(iteration->state, iteration->dispatcher));
}

static const double harmless_drift = 1.0 / 16;

bool correct_drift(const struct iteration *iteration, double residual)
{
    const bool matters =
        iteration->system->drifts && drift_measure(iteration->transfer) >
                                         harmless_drift * fmax(tolerance_of(iteration), residual);
    if (matters)
        drift_remove(iteration->state, iteration->earlier_velocities);
    return matters;
}

bool confirm_residual(const struct iteration *iteration)
{
    if (!aims_at_tolerance(iteration->options))
        return true;
    const carom_outcome *outcome = iteration->outcome;
    const double tolerance = tolerance_of(iteration);
    const struct system *system = iteration->system;
    double drift = system->drifts ? drift_measure(iteration->transfer) : INFINITY;
    if (system->drifts && drift > harmless_drift * tolerance) {
        drift = drift_remove(iteration->state, iteration->earlier_velocities);
        if (!measure_residual(iteration))
            return false;
    }
    if (!outcome->converged || outcome->residual + drift <= tolerance)
        return true;
    const double most = outcome->residual + system->hidden_residual(iteration->transfer);
    return most <= tolerance || record_residual(iteration, most);
}

/* Each row's jn, then the system's own part. */
static double *snapshot_of(const struct state *state)
{
    return state->history.buffers[HISTORY_SNAPSHOT].data;
}

bool monitor_reserve(struct state *state, const struct method_options *options)
{
    const char *const purpose = "earlier sweeps";
    const size_t bodies = state->plan.bodies,
                 values = state->plan.rows + bodies * state->space->velocities;
    return !aims_at_tolerance(options) ||
           (pool_reserve(&state->history, HISTORY_SNAPSHOT, values * sizeof(double), purpose) &&
            pool_reserve(&state->history, HISTORY_DRIFT, (bodies + 1) * sizeof(struct drift),
                         purpose));
}

/* With no solution, impulses only push against each other, and something forces them to. They also
 * grow while the residual stands under a heavy body or in a shallow wedge, but there a steady share
 * of them goes into momentum. In a packing at rest they may creep, but nothing forces that. */
static bool diverges(struct monitor *monitor, const struct state *state, struct examination *found)
{
    const double least_growth = 0.25, most_fall = 0.5, most_share = 0.05, dwindling = 0.75,
                 margin = 2;
    /* A wedge's stiffness is the square of its angle, and rounding hides one that is shallower. */
    const double least_share = sqrt(precision_epsilon(state->precision));
    const double taken_up = state_total(state, &found->taken_up);
    const double forcing = state_total(state, &found->forcing);
    const double explained = state_total(state, &found->forcing_explained);
    const double rise = found->rising.rise, share = rise > 0 ? taken_up / rise : 0;
    const bool grows =
                   rise > least_growth * found->rising.jn && found->largest_fall < most_fall * rise,
               opposes = share < most_share &&
                         (share < dwindling * monitor->share_taken_up || share < least_share),
               is_forced = forcing - monitor->forcing > margin * explained;
    monitor->share_taken_up = share;
    monitor->forcing = forcing;
    return grows && opposes && is_forced;
}

static carom_verdict examine(struct monitor *monitor, const struct iteration *iteration)
{
    const struct state *state = iteration->state;
    const carom_outcome *outcome = iteration->outcome;
    struct examination found;
    examine_contacts(state, tolerance_of(iteration), snapshot_of(state), monitor->has_snapshot,
                     &found);
    iteration->system->examine(iteration->transfer, snapshot_of(state) + state->plan.rows,
                               monitor->has_snapshot, &found);
    monitor->has_snapshot = true;
    if (diverges(monitor, state, &found)) {
        monitor->growing = found.rising;
        return CAROM_VERDICT_DIVERGING;
    }
    if (!is_within_rounding(&found, outcome->residual))
        return CAROM_VERDICT_UNFINISHED;
    /* Impulses that grow without bound come to a stall too. */
    return monitor->suspicion == CAROM_VERDICT_DIVERGING ? CAROM_VERDICT_DIVERGING
                                                         : CAROM_VERDICT_STALLED;
}

/* Halvings of the cap, so that the last falls on it. */
static int next_examination(int sweeps, int cap)
{
    const int earliest = least_of(100, cap / 4);
    int next = cap;
    while (next / 2 > sweeps && next / 2 >= earliest)
        next /= 2;
    return next;
}

void monitor_note(struct monitor *monitor, const struct iteration *iteration)
{
    const double standing = 0.75;
    const carom_outcome *outcome = iteration->outcome;
    if (monitor->next_examination == 0) {
        monitor->least_before = outcome->residual;
    } else {
        monitor->least_since = fmin(monitor->least_since, outcome->residual);
        if (outcome->sweeps < monitor->next_examination)
            return;
        const bool stands = monitor->least_since > standing * monitor->least_before;
        const carom_verdict suspicion =
            stands ? examine(monitor, iteration) : CAROM_VERDICT_UNFINISHED;
        monitor->is_sure = suspicion == monitor->suspicion && suspicion != CAROM_VERDICT_UNFINISHED;
        monitor->suspicion = suspicion;
        monitor->least_before = fmin(monitor->least_before, monitor->least_since);
    }
    monitor->least_since = INFINITY;
    monitor->next_examination = next_examination(outcome->sweeps, iteration->options->sweeps);
}

void monitor_conclude(const struct monitor *monitor, carom_outcome *outcome)
{
    if (outcome->verdict != CAROM_VERDICT_UNFINISHED || monitor->suspicion == CAROM_VERDICT_NONE)
        return;
    outcome->verdict = monitor->suspicion;
    if (outcome->verdict == CAROM_VERDICT_DIVERGING) {
        outcome->growing_contact = monitor->growing.row;
        outcome->growing_rank = monitor->growing.rank;
    }
}
