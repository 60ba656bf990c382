#include "verdict.h"

#include <math.h>

static double tolerance_of(const struct iteration *iteration)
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
    struct residuals residuals = {.largest = 0};
    state_measure_residuals(iteration->state, iteration->dispatcher, &residuals);
    return record_residual(iteration, residuals.largest);
}

/* Changes are since the snapshot. */
struct examination {
    double rounding; /* the most at a contact that misses the tolerance */
    double longest_arm;
    double largest_rise, largest_fall; /* of a normal impulse */
    size_t rising_row;
    struct contact_progress rising;
};

/* Both of these renew their part of the snapshot. */
static struct examination examine_contacts(const struct state *state, bool has_snapshot,
                                           double tolerance)
{
    struct examination found = {.rising_row = CAROM_NO_ROW};
    for (size_t row = 0; row < state->plan.rows; row++) {
        const struct contact_progress contact =
            contact_loops(state)->progress(&state->network, state->plan.row_slot[row]);
        const double rise = has_snapshot ? contact.jn - state->snapshot[row] : 0;
        state->snapshot[row] = contact.jn;
        if (contact.residual > tolerance && contact.rounding > found.rounding)
            found.rounding = contact.rounding;
        if (!state->plan.fixed[state->plan.row_a[row]] && contact.arm_a > found.longest_arm)
            found.longest_arm = contact.arm_a;
        if (!state->plan.fixed[state->plan.row_b[row]] && contact.arm_b > found.longest_arm)
            found.longest_arm = contact.arm_b;
        if (-rise > found.largest_fall)
            found.largest_fall = -rise;
        if (rise > found.largest_rise) {
            found.largest_rise = rise;
            found.rising_row = row;
            found.rising = contact;
        }
    }
    return found;
}

/* The impulse that the bodies have taken up, in all. */
static double examine_bodies(const struct state *state, int sweeps_since, double arm)
{
    const struct network *net = &state->network;
    const double unseen = sweeps_since * precision_epsilon(state->precision);
    double *earlier = state->snapshot + state->plan.rows, total = 0;
    for (size_t row = 0; row < state->plan.bodies; row++) {
        const size_t body = body_offset(state, state->plan.number[row]);
        const double m = state_value(state, net->state, body + QUAD - 1),
                     i = state_value(state, net->initial, body + body_reals(state) - 1);
        for (size_t axis = 0; axis < state->space->velocities; axis++, earlier++) {
            const double v = state_value(state, net->state, body + axis_offset(axis)),
                         inverse = axis < state->space->dimensions ? m : i * arm;
            /* A very heavy body takes up each sweep's impulse with no change of its velocity. */
            if (sweeps_since > 0 && inverse > 0 && state->plan.colours_of[row] != 0)
                total += (v == *earlier ? unseen * fabs(v) : fabs(v - *earlier)) / inverse;
            *earlier = v;
        }
    }
    return total;
}

/* A heavy body on a light one also makes impulses grow while the residual stands, but there they go
 * into that body's momentum. With no solution they only push against each other. */
static carom_verdict examine(struct monitor *monitor, const struct iteration *iteration)
{
    const double margin_of_rounding = 4, least_growth = 0.25, most_fall = 0.5, most_taken_up = 0.05;
    const carom_outcome *outcome = iteration->outcome;
    const int since = monitor->snapshot_sweeps > 0 ? outcome->sweeps - monitor->snapshot_sweeps : 0;
    const struct examination found =
        examine_contacts(iteration->state, since > 0, tolerance_of(iteration));
    const double taken_up = examine_bodies(iteration->state, since, found.longest_arm),
                 rise = found.largest_rise;
    monitor->snapshot_sweeps = outcome->sweeps;
    if (rise > least_growth * found.rising.jn && found.largest_fall < most_fall * rise &&
        taken_up < most_taken_up * rise) {
        monitor->growing_contact = found.rising_row;
        return CAROM_VERDICT_DIVERGING;
    }
    if (outcome->residual > margin_of_rounding * found.rounding)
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
    if (outcome->verdict == CAROM_VERDICT_DIVERGING)
        outcome->growing_contact = monitor->growing_contact;
}
