/* Why a solve did not converge, and what to try. */
#include "measured_solve.h"

#include "advice.h"
#include "answer.h"
#include "suite/util/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum cause {
    UNKNOWN,
    FRICTION,
    MIXED_RESTITUTION,
    BOUNCE_BELOW,
    BIAS,
    MOVING_WALL,
    SURFACE_SPEED,
    NO_BODIES,
    CAUSES
};

static const char *const cause_texts[CAUSES] = {
    [UNKNOWN] = "Nothing in the set rules out a solution, so it may only be far off; look at the "
                "masses and the friction there",
    [FRICTION] = "The likely cause is restitution with friction on a wedged body; try a tangential "
                 "restitution equal to the restitution, or no restitution",
    [MIXED_RESTITUTION] = "The likely cause is unequal restitutions on a wedged body; try one "
                          "restitution for all contacts",
    [BOUNCE_BELOW] = "The likely cause is that bounce_below lets only some contacts of a wedged "
                     "body bounce; try --bounce-below inf, or no restitution",
    [BIAS] = "The likely cause is a bias that leaves a wedged body no room; try a bias of 0 there",
    [MOVING_WALL] = "The likely cause is a moving fixed body that leaves another no room; try it "
                    "at rest, or with a finite mass",
    [SURFACE_SPEED] = "The likely cause is a surface speed that drives a body into a wedge; try "
                      "less friction there",
    [NO_BODIES] = "The problem probably has no solution; look at q and the friction there",
};

/* Of the contact whose impulse grows fastest. */
struct fastest {
    double jn, restitution;
};

/* Its impulse has grown with that one's. */
static bool shares_the_load(const struct solution *solution, size_t row, struct fastest fastest)
{
    return reals_at(solution->impulse[0], row) >= 0.05 * fastest.jn;
}

static double mean_restitution(const struct set *set, const struct solution *solution,
                               struct fastest fastest)
{
    /* Summed as differences, so that equal restitutions give exactly their own value. */
    const double own = fastest.restitution;
    struct exact_sum sums[2] = {{.above_all = 0}};
    for (size_t row = 0; row < set->contacts; row++) {
        const double jn =
            shares_the_load(solution, row, fastest) ? reals_at(solution->impulse[0], row) : 0;
        exact_sum_add(&sums[0], jn * (set_contact_value(set, CONTACT_RESTITUTION, row) - own));
        exact_sum_add(&sums[1], jn);
    }
    ranks_sum_exactly(set->whole.ranks, sums, COUNT_OF(sums));
    const double load = exact_sum_value(&sums[1]);
    return load > 0 ? own + exact_sum_value(&sums[0]) / load : own;
}

/* Impulses can grow without end only if they cancel on every body that moves. They then do no work
 * on any motion that the bodies can make, such as one share e of all the first velocities. This
 * adds their work on the rest of u, cause by cause. It is negative where a cause leaves no room. */
static void add_work(const struct set *set, double bounce_below, const struct solution *solution,
                     size_t row, double mean_e, struct exact_sum work[CAUSES])
{
    const struct reference_contact c = reference_contact(set, row);
    double v[2][MOST_VELOCITIES], held[2][MOST_VELOCITIES];
    for (size_t side = 0; side < 2; side++) {
        const size_t body = side ? c.b : c.a;
        reference_initial(set, body, false, v[side]);
        for (size_t axis = 0; axis < set_space(set)->velocities; axis++)
            held[side][axis] = reference_inverse_mass(set, body, axis) > 0 ? 0 : v[side][axis];
    }
    const struct components g0 = reference_relative(&c, v[0], v[1]),
                            driven = reference_relative(&c, held[0], held[1]);
    const struct reference_bounce bounce = reference_bounce(set, row, bounce_below);
    const struct components j = solution_impulse(solution, row),
                            surface = reference_surface(set, &c, row);
    const double e = set_contact_value(set, CONTACT_RESTITUTION, row),
                 beta = set_contact_value(set, CONTACT_TANGENTIAL_RESTITUTION, row);
    const double on_slip = dot_product(j.t, g0.t), rebound = j.n * e * g0.n + beta * on_slip;
    const bool is_fast = g0.n < bounce_below;
    exact_sum_add(&work[FRICTION], (beta - e) * on_slip);
    exact_sum_add(&work[MIXED_RESTITUTION], (e - mean_e) * components_dot(j, g0));
    exact_sum_add(&work[BOUNCE_BELOW], is_fast ? 0 : -rebound);
    exact_sum_add(&work[MOVING_WALL], (1 + mean_e) * components_dot(j, driven));
    exact_sum_add(&work[SURFACE_SPEED], -components_dot(j, surface));
    if (set_contact_value(set, CONTACT_BIAS, row) != 0)
        exact_sum_add(&work[BIAS],
                      components_dot(j, components_sum(bounce.offset[bounce.bounces], 1, surface)) -
                          (is_fast ? rebound : 0));
}

static enum cause likely_cause(const struct set *set, double bounce_below,
                               const struct solution *solution, const carom_outcome *ran)
{
    struct ranks *ranks = set->whole.ranks;
    struct fastest fastest = {0, 0};
    if (ran->growing_rank == own_rank(ranks))
        fastest =
            (struct fastest){reals_at(solution->impulse[0], ran->growing_contact),
                             set_contact_value(set, CONTACT_RESTITUTION, ran->growing_contact)};
    ranks_broadcast(ranks, ran->growing_rank, &fastest, sizeof fastest);
    const double mean_e = mean_restitution(set, solution, fastest);
    struct exact_sum work[CAUSES] = {{.above_all = 0}};
    for (size_t row = 0; row < set->contacts; row++)
        if (shares_the_load(solution, row, fastest))
            add_work(set, bounce_below, solution, row, mean_e, work);
    ranks_sum_exactly(ranks, work, CAUSES);
    enum cause worst = UNKNOWN;
    for (enum cause cause = 0; cause < CAUSES; cause++)
        worst = exact_sum_value(&work[cause]) < exact_sum_value(&work[worst]) ? cause : worst;
    return worst;
}

static void describe_growth(const struct set *set, size_t row, struct failure *message)
{
    const struct origin *origin = &set->contact_origin;
    const uint32_t a = set->a[row], b = set->b[row];
    char bodies[160];
    if (procedure_of(set)->is_local) {
        failure_write(message, "%s: contact %zu: its impulse keeps growing; ", set->label, row);
        return;
    }
    if (set->id)
        snprintf(bodies, sizeof bodies, "\"%.60s\" and \"%.60s\"", set->id[a], set->id[b]);
    else if (set->whole.ranks && set->id_number) /* a set that is read in slices has whole ids */
        snprintf(bodies, sizeof bodies, "\"%" PRId64 "\" and \"%" PRId64 "\"",
                 (int64_t)set->id_number[a], (int64_t)set->id_number[b]);
    else
        snprintf(bodies, sizeof bodies, "%" PRIu64 " and %" PRIu64, whole_body_row(set, a),
                 whole_body_row(set, b));
    if (origin->path)
        failure_write(message, "%s:%u: ", origin->path, origin->line[row]);
    else
        failure_write(message, "%s: contact %" PRIu64 ": ", set->label,
                      whole_contact_row(set, row));
    append(message->text, sizeof message->text, "the impulse between bodies %s keeps growing; ",
           bodies);
}

void diagnose_solve(const struct set *set, const struct set *whole, struct settings settings,
                    const struct solution *solution, const struct measured_solve *measured,
                    struct failure *message)
{
    const carom_outcome *ran = &measured->outcome;
    const bool diverges = measured->verdict == CAROM_VERDICT_DIVERGING;
    *message->text = '\0';
    if (diverges && ran->growing_rank == own_rank(set->whole.ranks))
        describe_growth(set, ran->growing_contact, message);
    if (diverges)
        ranks_broadcast(set->whole.ranks, ran->growing_rank, message, sizeof *message);
    if (diverges && whole)
        describe_growth(whole, measured->growing_contact, message);
    if (has_tolerance(settings))
        append(
            message->text, sizeof message->text,
            "not converged (%s): the residual is %.3g after %d sweeps, and the tolerance is %.3g. ",
            carom_verdict_name(measured->verdict), ran->residual, ran->sweeps,
            absolute_tolerance(settings, ran->residual_scale));
    if (diverges)
        append(message->text, sizeof message->text, "%s",
               cause_texts[procedure_of(set)->is_local
                               ? NO_BODIES
                               : likely_cause(set, settings.bounce_below, solution, ran)]);
    else if (has_tolerance(settings))
        append_advice(set, settings, solution, measured, message);
    else
        append(message->text, sizeof message->text, "the time limit came before the %d sweeps",
               settings.sweeps);
    if (measured->timed_out)
        append(message->text, sizeof message->text, "; --sweeps %d repeats this run", ran->sweeps);
}
