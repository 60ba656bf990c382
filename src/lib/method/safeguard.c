#include "safeguard.h"

#include <limits.h>
#include <math.h>

static const int most_ages[] = {INT_MAX, 32, 8, 0};
enum { CAPS = sizeof most_ages / sizeof *most_ages };

int safeguard_most_age(const struct safeguard *safeguard)
{
    return most_ages[safeguard->cap];
}

static void mark_progress(struct safeguard *safeguard, int sweeps, double residual)
{
    safeguard->progress_at = sweeps;
    safeguard->restarts_since = 0;
    safeguard->residual_then = residual;
}

/* Returns the sweeps since the residual last fell to that share. */
static int follow(struct safeguard *safeguard, int sweeps, double residual, double share)
{
    if (safeguard->first_residual == 0)
        safeguard->first_residual = safeguard->least_residual = safeguard->residual_then = residual;
    safeguard->least_residual = fmin(safeguard->least_residual, residual);
    if (residual <= share * safeguard->residual_then)
        mark_progress(safeguard, sweeps, residual);
    return sweeps - safeguard->progress_at;
}

/* The residual also stands while a load passes down a tall stack, but then nothing restarts. A
 * young solve often recovers by itself. After a spell that did not help, momentum gets as long. */
static bool has_stalled(const struct safeguard *safeguard, int sweeps, int waited)
{
    const bool is_young = sweeps < 1000 && safeguard->stalled_at == 0,
               has_helped = safeguard->least_residual < 0.7 * safeguard->least_at_stall;
    return waited >= FIRST_PATIENCE && safeguard->restarts_since >= (is_young ? 6 : 3) &&
           (has_helped ||
            sweeps - safeguard->freed_at >= safeguard->freed_at - safeguard->stalled_at);
}

bool safeguard_wants_round(struct safeguard *safeguard, int sweeps, double residual, bool restarted)
{
    const bool is_free = safeguard->cap == 0;
    const int capped_patience = 128,
              waited = follow(safeguard, sweeps, residual, is_free ? 0.5 : 0.8);
    safeguard->restarts_since += restarted && waited > 0;
    /* Patience grows with the solve, so any steady rate passes for progress in the end. */
    if (waited < sweeps / 32 ||
        (is_free ? !has_stalled(safeguard, sweeps, waited) : waited < capped_patience))
        return false;
    if (is_free) {
        safeguard->stalled_at = sweeps;
        safeguard->least_at_stall = safeguard->least_residual;
    }
    mark_progress(safeguard, sweeps, residual);
    if (safeguard->cap + 1 == CAPS)
        return true;
    safeguard->cap++;
    return false;
}

void safeguard_begin_round(struct safeguard *safeguard, int sweeps, double yielding)
{
    /* With less gain the contacts' springs do not damp an oscillation, and more is slow. */
    const double elastic_gain = (safeguard->rounds % 4 == 1 ? 0.25 : 0.5) / yielding,
                 most_gain = 0x1p24;
    const int longest = 6144, round = safeguard->rounds++;
    if (elastic_gain > 1 && elastic_gain < most_gain)
        safeguard->round = round % 2 == 0 ? ROUND_DILATANT : ROUND_ELASTIC;
    else
        safeguard->round = round % 6 < 2 ? ROUND_DILATANT : ROUND_ANNEALED;
    safeguard->elastic_gain = elastic_gain;
    safeguard->round_length =
        safeguard->round == ROUND_ELASTIC ? 4.0 * sweeps : fmin(1.5 * sweeps, longest);
    safeguard->round_start = sweeps;
    mark_progress(safeguard, sweeps, INFINITY);
}

/* About 2 to the power of -halvings. The C library's own would differ between systems. */
static double halved(double halvings)
{
    const double whole = floor(halvings);
    return ldexp(1 - (halvings - whole) / 2, -(int)whole);
}

/* Goes from one value to the other by equal ratios, as the share goes from 0 to 1. */
static double falling(double from, double to, double share)
{
    return from * halved(share * ilogb(from / to));
}

/* Where sliding opens contacts at mu times the slip, the problem is convex, and as few bodies move
 * as can. Taking that away slowly keeps a packing from an avalanche that it need not have. */
static struct dynamic_relaxation dilatant(double length, double done, double speed)
{
    const double convex_until = 0.15, dilates_until = 0.7, gain = length / 4;
    if (done < convex_until)
        return (struct dynamic_relaxation){gain, 16 * speed};
    if (done >= dilates_until)
        return (struct dynamic_relaxation){
            falling(gain / 4, 3, (done - dilates_until) / (1 - dilates_until)), 0};
    const double share = (done - convex_until) / (dilates_until - convex_until);
    return (struct dynamic_relaxation){gain * halved(2 * share), speed / 8 * halved(13 * share)};
}

struct dynamic_relaxation safeguard_relaxation(const struct safeguard *safeguard, int sweeps)
{
    const double length = safeguard->round_length,
                 done = (sweeps - safeguard->round_start) / length;
    if (safeguard->round == ROUND_DILATANT)
        return dilatant(length, done, safeguard->first_residual);
    return (struct dynamic_relaxation){
        safeguard->round == ROUND_ELASTIC ? safeguard->elastic_gain : falling(16 * length, 8, done),
        0};
}

bool safeguard_round_goes_on(struct safeguard *safeguard, int sweeps, double residual)
{
    const int waited = follow(safeguard, sweeps, residual, 0.5),
              done = sweeps - safeguard->round_start;
    return done < safeguard->round_length ||
           (safeguard->round == ROUND_ELASTIC && waited < done / 4);
}

void safeguard_end_round(struct safeguard *safeguard, int sweeps)
{
    safeguard->round = ROUND_NONE;
    safeguard->cap = 0;
    safeguard->freed_at = sweeps;
    mark_progress(safeguard, sweeps, INFINITY);
}
