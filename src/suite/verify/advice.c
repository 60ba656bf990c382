#include "advice.h"

#include "answer.h"
#include "suite/util/text.h"

#include <math.h>

#define SAY(message, ...) append((message)->text, sizeof(message)->text, __VA_ARGS__)

/* An answer with a larger relative residual is too rough to settle for. */
static const double roughest = 0.01;

struct evidence {
    double tolerance, least; /* the least residual on the way */
    double sweeps_needed; /* at the rate of the last half; infinite if it stood, NaN if unknown */
    double rounding;      /* of the heaviest load, as a speed */
    double mass_ratio;    /* the largest at a loaded contact */
    size_t loaded, sliding;
    bool began_at_rest, may_cycle, bounces_unlike;
};

static void read_course(const struct measured_solve *measured, struct evidence *found)
{
    const double standing = 0.75;
    const int sweeps = measured->outcome.sweeps;
    struct milestone half = {.sweeps = 0};
    found->least = INFINITY;
    for (const struct milestone *at = measured->course; at < measured->course + MILESTONES; at++) {
        half = at->sweeps > 0 && at->sweeps <= sweeps / 2 ? *at : half;
        found->least = at->sweeps > 0 ? at->least : found->least;
    }
    if (half.sweeps == 0 || found->least <= found->tolerance)
        found->sweeps_needed = NAN;
    else if (measured->outcome.residual > standing * half.least) /* a passing dip is no progress */
        found->sweeps_needed = INFINITY;
    else
        found->sweeps_needed = sweeps + (sweeps - half.sweeps) *
                                            log(found->least / found->tolerance) /
                                            log(half.least / found->least);
}

static void read_contacts(const struct set *set, double bounce_below,
                          const struct solution *solution, const carom_outcome *ran,
                          struct evidence *found)
{
    /* Only a slip far above the residual is the answer's own. */
    const double least_slip = fmax(10 * ran->residual, roughest * ran->residual_scale);
    found->began_at_rest = !procedure_of(set)->is_local;
    for (size_t row = 0; row < set->contacts; row++) {
        const struct reference_contact c = reference_contact(set, row);
        const struct reference_bounce bounce = reference_bounce(set, row, bounce_below);
        const struct components j = solution_impulse(solution, row),
                                u = components_sum(reference_after(set, &c, solution).g, 1,
                                                   bounce.offset[bounce.bounces]);
        found->began_at_rest &= reference_before(set, &c, false).terms + bounce.term_size == 0;
        if (!(j.n > 0))
            continue;
        found->loaded++;
        found->sliding += length_of(u.t) > least_slip;
        found->rounding = fmax(found->rounding, precision_epsilon(set->precision) * c.kn * j.n);
        if (c.ma > 0 && c.mb > 0)
            found->mass_ratio = fmax(found->mass_ratio, fmax(c.ma / c.mb, c.mb / c.ma));
        /* Where Jn causes a slip, one update in 3D is not exact. */
        found->may_cycle |= c.law->settle && c.mu >= 1 && length_of(c.c) > roughest * c.kn;
        found->bounces_unlike |=
            c.mu > 0 && set_contact_value(set, CONTACT_RESTITUTION, row) !=
                            set_contact_value(set, CONTACT_TANGENTIAL_RESTITUTION, row);
    }
}

static void pool_evidence(struct ranks *ranks, struct evidence *found)
{
    int64_t counts[] = {(int64_t)found->loaded, (int64_t)found->sliding};
    ranks_sum(ranks, counts, COUNT_OF(counts));
    found->loaded = (size_t)counts[0];
    found->sliding = (size_t)counts[1];
    found->rounding = most_of_ranks(ranks, found->rounding);
    found->mass_ratio = most_of_ranks(ranks, found->mass_ratio);
    found->began_at_rest = !on_any_rank(ranks, !found->began_at_rest);
    found->may_cycle = on_any_rank(ranks, found->may_cycle);
    found->bounces_unlike = on_any_rank(ranks, found->bounces_unlike);
}

/* To one digit. */
static double rounded_up(double x)
{
    const double unit = pow(10, floor(log10(x)));
    return ceil(x / unit) * unit;
}

enum obstacle { NO_OBSTACLE, MASSES, SLIPPING, CYCLING, BOUNCING };

/* What holds back a solve that is far from its end. */
static enum obstacle find_obstacle(const struct evidence *found, int sweeps)
{
    const double many_fold = 1000, far = 2;
    /* Most piles have a few loose grains, and converge all the same. */
    const size_t few = isinf(found->sweeps_needed) ? 0 : found->loaded / 200;
    return !(found->sweeps_needed > far * sweeps)         ? NO_OBSTACLE
           : found->mass_ratio >= many_fold               ? MASSES
           : found->began_at_rest && found->sliding > few ? SLIPPING
           : found->may_cycle                             ? CYCLING
           : found->bounces_unlike                        ? BOUNCING
                                                          : NO_OBSTACLE;
}

static void say_cause(const struct evidence *found, enum obstacle obstacle, bool timed_out,
                      struct failure *message)
{
    SAY(message, "The %s came first", timed_out ? "time limit" : "cap");
    if (!isnan(found->sweeps_needed))
        SAY(message, ", with the residual %s",
            isinf(found->sweeps_needed) ? "not falling steadily" : "still falling");
    if (obstacle == MASSES)
        SAY(message,
            "; bodies that touch differ %.0f-fold in mass, and a light one passes on little of a "
            "load in each sweep",
            found->mass_ratio);
    else if (obstacle == SLIPPING)
        SAY(message,
            "; the packing still slips at %zu of its %zu loaded contacts, so its forces are not "
            "static",
            found->sliding, found->loaded);
    else if (obstacle == CYCLING)
        SAY(message, "; with a friction of 1 or more an off-centre contact in 3D may cycle");
    else if (obstacle == BOUNCING)
        SAY(message, "; with restitution and friction a packing may have no solution");
}

/* The first remedy opens a sentence. */
static void say_remedy(size_t *count, const char *joint, struct failure *message)
{
    SAY(message, "%s ", (*count)++ == 0 ? ". Try" : joint);
}

static void say_more_sweeps(const struct evidence *found, const struct measured_solve *measured,
                            struct failure *message)
{
    /* The residual mostly falls more slowly as it goes. */
    const double sweeps = rounded_up(2 * found->sweeps_needed),
                 seconds = rounded_up(measured->seconds * sweeps / measured->outcome.sweeps);
    if (!(sweeps <= CAROM_MAX_SWEEPS))
        SAY(message, "%s",
            measured->timed_out           ? "a longer --time-limit"
            : isinf(found->sweeps_needed) ? "many more --sweeps"
                                          : "more --sweeps");
    else if (measured->timed_out)
        SAY(message, "--time-limit %g, for about %.0f sweeps", seconds, sweeps);
    else if (seconds >= 10)
        SAY(message, "--sweeps %.0f, which takes up to %g s", sweeps, seconds);
    else
        SAY(message, "--sweeps %.0f", sweeps);
}

void append_advice(const struct set *set, struct settings settings, const struct solution *solution,
                   const struct measured_solve *measured, struct failure *message)
{
    const carom_outcome *ran = &measured->outcome;
    struct evidence found = {.tolerance = absolute_tolerance(settings, ran->residual_scale)};
    read_course(measured, &found);
    read_contacts(set, settings.bounce_below, solution, ran, &found);
    pool_evidence(set->whole.ranks, &found);
    const bool stalled = measured->verdict == CAROM_VERDICT_STALLED,
               stands = isinf(found.sweeps_needed),
               is_rough = !(found.least <= roughest * ran->residual_scale);

    const enum obstacle obstacle = stalled ? NO_OBSTACLE : find_obstacle(&found, ran->sweeps);
    if (stalled)
        SAY(message, "Rounding allows no better");
    else
        say_cause(&found, obstacle, measured->timed_out, message);

    /* The residuals on the way were not checked for drift, which may hide a few roundings. */
    const double hidden = 4 * found.rounding, met = 1.25 * found.least + hidden;
    const bool has_momentum = method_of(settings) == &method_momentum,
               is_at_floor = stalled || (stands && !is_rough && found.least < hidden);
    /* A large set stands at first, while its load spreads, and momentum's safeguard needs time. */
    const bool may_move_on =
        has_momentum ? obstacle != BOUNCING : is_rough && obstacle == NO_OBSTACLE;

    size_t remedies = 0;
    if (!is_at_floor && !has_momentum && obstacle != CYCLING) {
        say_remedy(&remedies, "", message);
        SAY(message, "--method momentum");
    }
    if (!is_at_floor && (!stands || may_move_on)) {
        say_remedy(&remedies, " or", message);
        say_more_sweeps(&found, measured, message);
    }
    if (set->precision == PRECISION_SINGLE &&
        (is_at_floor || (remedies > 0 && found.tolerance < found.rounding))) {
        say_remedy(&remedies, ", with", message);
        SAY(message, "--precision double");
    }
    if (met <= roughest * ran->residual_scale && met > found.tolerance) {
        const bool is_relative = settings.relative_tolerance > 0;
        say_remedy(&remedies, ", or", message);
        SAY(message, "--%stolerance %.0e, which it met", is_relative ? "relative-" : "",
            rounded_up(met / (is_relative ? ran->residual_scale : 1)));
    }
    if (obstacle == MASSES || obstacle == BOUNCING) {
        say_remedy(&remedies, ", or", message);
        SAY(message, "%s",
            obstacle == MASSES ? "masses that are more alike"
                               : "a tangential restitution equal to the restitution");
    }
}
