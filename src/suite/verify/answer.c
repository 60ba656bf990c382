#include "answer.h"

#include <math.h>
#include <stdlib.h>

static const double most_allowance = 0.25; /* of the tolerance */

double absolute_tolerance(struct settings settings, double scale)
{
    const double share =
        has_tolerance(settings) ? settings.relative_tolerance : USUAL_RELATIVE_TOLERANCE;
    return fmax(fmax(settings.tolerance, share * scale), 0);
}

double relative_residual(double residual, double scale)
{
    return residual == 0 || isnan(residual) ? residual : scale > 0 ? residual / scale : INFINITY;
}

/* One contact of an answer. */
struct judged_contact {
    struct reference_contact c;
    struct components j, u;
    double residual;
    double strict;   /* the same, with no rounding forgiven */
    double approach; /* -un before any impulse */
    double terms;    /* the size of those of u and of the approach */
    double rounding; /* of both, in the set's precision */
};

/* The update multiplies an error in un or Jn by the friction, which may be infinite. A sweep ends
 * on an update, but a pair that was solved outright does not. So within rounding its un is taken to
 * be 0, and its impulse to be on the cone. */
static void forgive_rounding(const struct set *set, struct judged_contact *self)
{
    const struct reference_contact *c = &self->c;
    const double rounding = 4 * precision_epsilon(set->precision) *
                            (self->terms + (c->kn + c->kt) * reference_size(self->j));
    if (fabs(self->u.n) <= rounding)
        self->u.n = 0;
    if (c->mu > 0 && c->kn * fabs(self->j.n - length_of(self->j.t) / c->mu) <= rounding)
        self->j.n = length_of(self->j.t) / c->mu;
}

static struct judged_contact judge_contact(const struct set *set, double bounce_below,
                                           const struct solution *solution, size_t row)
{
    struct judged_contact self = {.c = reference_contact(set, row),
                                  .j = solution_impulse(solution, row)};
    self.c.law->project(&self.c, self.j.t); /* the cone's check holds the rest to 0 */
    const struct reference_bounce bounce = reference_bounce(set, row, bounce_below);
    const struct contact_velocity after = reference_after(set, &self.c, solution);
    self.terms = after.terms + bounce.term_size;
    self.rounding = 2 * precision_epsilon(set->precision) * self.terms;
    /* Where rounding alone decides a bounce, either side is an answer. */
    for (int other = 0; other <= bounce.is_tied; other++) {
        const struct components offset = bounce.offset[bounce.bounces != other];
        struct judged_contact side = self;
        side.u = components_sum(after.g, 1, offset);
        const bool finite = isfinite(reference_size(side.u) + reference_size(side.j));
        side.residual = side.strict =
            finite ? reference_size(reference_wanted(&side.c, side.j, side.u)) : INFINITY;
        if (finite && reference_solves_outright(set)) {
            forgive_rounding(set, &side);
            side.residual = reference_size(reference_wanted(&side.c, side.j, side.u));
        }
        side.approach = side.c.locked ? 0 : -reference_free(set, &side.c, offset).n;
        if (!other || side.residual < self.residual)
            self = side;
    }
    return self;
}

/* How far the residual moves when un, ut and the edge of the cone are each rounded. */
static double allowance_of(const struct judged_contact *self, double epsilon)
{
    const struct reference_contact *c = &self->c;
    const struct components base = reference_wanted(c, self->j, self->u);
    const size_t dimensions = c->law->space->dimensions;
    double tangents[2][MOST_AXES], allowance = 0;
    c->law->tangents(c, tangents);
    for (size_t moved = 0; moved <= dimensions; moved++) {
        struct components j = self->j, u = self->u;
        u.n += moved == 0 ? self->rounding : 0;
        for (size_t k = 0; k < MOST_AXES; k++) {
            if (moved == dimensions)
                j.t[k] *= 1 - 2 * epsilon;
            else if (moved > 0)
                u.t[k] += self->rounding * tangents[moved - 1][k];
        }
        allowance += reference_size(components_sum(reference_wanted(c, j, u), -1, base));
    }
    return allowance;
}

void check_each_contact(const struct set *set, double bounce_below, const struct solution *solution,
                        double share, struct finding *finding)
{
    finding_pass(finding);
    for (size_t row = 0; row < set->contacts && finding->mark == MARK_PASS; row++) {
        struct judged_contact one = judge_contact(set, bounce_below, solution, row);
        one.rounding = share * (one.terms + (one.c.kn + one.c.kt) * reference_size(one.j));
        const double allowed = one.rounding + allowance_of(&one, precision_epsilon(set->precision));
        if (!(isfinite(one.residual) && one.residual <= allowed))
            finding_fail(finding, row, "its residual is %.3g, where %.3g is allowed", one.residual,
                         allowed);
    }
}

static void check_residual(const struct set *set, struct settings settings,
                           const struct solution *solution, struct answer *answer)
{
    bool approaches = false; /* by more than rounding */
    double strict = 0;
    for (size_t row = 0; row < set->contacts; row++) {
        const struct judged_contact one = judge_contact(set, settings.bounce_below, solution, row);
        strict = fmax(strict, fmax(one.strict, one.residual));
        answer->worst_contact = one.residual > answer->residual ? row : answer->worst_contact;
        answer->residual = fmax(answer->residual, one.residual);
        answer->scale = fmax(answer->scale, one.approach);
        approaches |= one.approach > one.rounding;
    }
    struct ranks *ranks = set->whole.ranks;
    const double own = answer->residual;
    answer->residual = most_of_ranks(ranks, own);
    answer->scale = most_of_ranks(ranks, answer->scale);
    strict = most_of_ranks(ranks, strict);
    approaches = on_any_rank(ranks, approaches);
    if (answer->residual > 0)
        answer->worst_contact = (size_t)-most_of_ranks(
            ranks, own < answer->residual ? -INFINITY
                                          : -(double)whole_contact_row(set, answer->worst_contact));
    answer->relative_residual = relative_residual(answer->residual, answer->scale);
    answer->tolerance = absolute_tolerance(settings, answer->scale);

    const double most = approaches ? most_allowance * answer->tolerance : INFINITY;
    bool good = isfinite(answer->residual);
    for (size_t row = 0; good && answer->residual > answer->tolerance && row < set->contacts;
         row++) {
        const struct judged_contact one = judge_contact(set, settings.bounce_below, solution, row);
        good =
            one.residual <= answer->tolerance ||
            one.residual <= answer->tolerance +
                                fmin(allowance_of(&one, precision_epsilon(set->precision)), most);
    }
    good = !on_any_rank(ranks, !good);
    if (good && strict <= answer->tolerance)
        finding_pass(&answer->of_residual);
    else if (good)
        finding_allow(&answer->of_residual,
                      "the residual of %.3g meets the tolerance of %.3g only once four roundings "
                      "of the answer are allowed for",
                      strict, answer->tolerance);
    else
        finding_fail(&answer->of_residual, answer->worst_contact,
                     "the residual is %.3g, where the tolerance is %.3g", answer->residual,
                     answer->tolerance);
}

bool judge_answer(const struct set *set, struct settings settings, const struct solution *solution,
                  struct answer *answer, struct failure *failure)
{
    *answer = (struct answer){.worst_contact = SIZE_MAX};
    if (!procedure_of(set)->has_residual)
        return FAIL(failure, "%s: a soft step has no residual, so its answer cannot be judged",
                    set->label);
    check_residual(set, settings, solution, answer);
    check_cone(set, solution, &answer->cone);
    struct scales scales;
    const struct drift drift = {settings.sweeps, answer->tolerance};
    const bool good = (scales_measure(&scales, set) &&
                       check_balance(set, &scales, drift, solution, &answer->balance)) ||
                      set_out_of_memory(set, failure);
    scales_release(&scales);
    answer->meets_tolerance = good && !answer_fault(answer);
    return good;
}

const struct finding *answer_fault(const struct answer *answer)
{
    return answer->of_residual.mark == MARK_FAIL ? &answer->of_residual
           : answer->cone.mark == MARK_FAIL      ? &answer->cone
           : answer->balance.mark == MARK_FAIL   ? &answer->balance
                                                 : NULL;
}

bool velocities_from_impulses(const struct set *set, const struct solution *solution,
                              struct failure *failure)
{
    double(*velocity)[MOST_VELOCITIES] = calloc(set->bodies + 1, sizeof *velocity);
    if (!velocity)
        return set_out_of_memory(set, failure);
    for (size_t body = 0; body < set->bodies; body++)
        reference_initial(set, body, true, velocity[body]);
    for (size_t row = 0; row < set->contacts; row++) {
        const struct reference_contact c = reference_contact(set, row);
        if (procedure_of(set)->is_local)
            put_local_rows(set_space(set), solution->u, row, local_velocity(set, &c, solution).g);
        else
            reference_apply(&c, solution_impulse(solution, row), velocity[c.a], velocity[c.b]);
    }
    for (size_t body = 0; body < set->bodies; body++)
        for (size_t axis = 0; axis < set_space(set)->velocities; axis++)
            reals_put(solution->velocity[axis], body, velocity[body][axis]);
    free(velocity);
    return true;
}
