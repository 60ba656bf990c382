#include "reference.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

struct reference_contact reference_contact(const struct set *set, size_t row)
{
    struct reference_contact c = {.a = set->a[row],
                                  .b = set->b[row],
                                  .nx = set->contact[CONTACT_NX].singles[row],
                                  .ny = set->contact[CONTACT_NY].singles[row]};
    if (set_is_general(set)) {
        double rax = set->contact[CONTACT_RAX].singles[row],
               ray = set->contact[CONTACT_RAY].singles[row];
        double rbx = set->contact[CONTACT_RBX].singles[row],
               rby = set->contact[CONTACT_RBY].singles[row];
        double tx = c.ny, ty = -c.nx;
        c.an = rax * c.ny - ray * c.nx;
        c.at = rax * ty - ray * tx;
        c.bn = rbx * c.ny - rby * c.nx;
        c.bt = rbx * ty - rby * tx;
    } else {
        c.at = set->contact[CONTACT_RA].singles[row];
        c.bt = -set->contact[CONTACT_RB].singles[row];
    }
    c.ma = set->body[BODY_INV_MASS].singles[c.a];
    c.mb = set->body[BODY_INV_MASS].singles[c.b];
    c.ia = set->body[BODY_INV_INERTIA].singles[c.a];
    c.ib = set->body[BODY_INV_INERTIA].singles[c.b];
    c.kn = c.ma + c.mb + c.ia * c.an * c.an + c.ib * c.bn * c.bn;
    c.kt = c.ma + c.mb + c.ia * c.at * c.at + c.ib * c.bt * c.bt;
    c.c = c.ia * c.an * c.at + c.ib * c.bn * c.bt;
    c.locked = c.kn < c.kt * 0x1p-36 || c.kn < FLT_MIN;

    bool one_freedom = c.ma + c.mb == 0 && (c.ia == 0 || c.ib == 0);
    double friction = set_contact_value(set, CONTACT_FRICTION, row);
    c.mu = one_freedom ? 0 : friction < 0x1p40 ? friction : 0x1p40;
    return c;
}

void reference_apply(const struct reference_contact *c, double jn, double jt, double *a, double *b)
{
    double px = jn * c->nx + jt * c->ny, py = jn * c->ny - jt * c->nx;
    a[BODY_VX] += c->ma * px;
    a[BODY_VY] += c->ma * py;
    a[BODY_OMEGA] += c->ia * (c->an * jn + c->at * jt);
    b[BODY_VX] -= c->mb * px;
    b[BODY_VY] -= c->mb * py;
    b[BODY_OMEGA] -= c->ib * (c->bn * jn + c->bt * jt);
}

double reference_kick(const struct set *set, size_t body, size_t axis)
{
    bool can_move =
        set->body[axis == BODY_OMEGA ? BODY_INV_INERTIA : BODY_INV_MASS].singles[body] > 0;
    return can_move ? set_body_value(set, (enum body_column)(BODY_KICK_X + axis), body) : 0;
}

struct reference_components reference_relative(const struct reference_contact *c, const double *a,
                                               const double *b)
{
    double dx = a[BODY_VX] - b[BODY_VX], dy = a[BODY_VY] - b[BODY_VY];
    return (struct reference_components){
        dx * c->nx + dy * c->ny + c->an * a[BODY_OMEGA] - c->bn * b[BODY_OMEGA],
        dx * c->ny - dy * c->nx + c->at * a[BODY_OMEGA] - c->bt * b[BODY_OMEGA]};
}

/* The change of impulse that satisfies this one contact, whose impulse so far is j. */
static struct reference_components solve_contact(const struct reference_contact *c,
                                                 struct reference_components j,
                                                 struct reference_components u)
{
    /* Separate: with no impulse at all, would it still be approaching? */
    double un_free = u.n - c->kn * j.n - c->c * j.t;
    if (c->locked || un_free >= 0)
        return (struct reference_components){-j.n, -j.t};

    /* Stick: bring un and ut to 0, by elimination. The floor damps a nearly singular contact. */
    double rho = c->c / c->kn, reduced = c->kt - c->c * rho;
    reduced = reduced > c->kt * 0x1p-16 ? reduced : c->kt * 0x1p-16;
    struct reference_components stick;
    stick.t = reduced < FLT_MIN ? 0 : -(u.t - rho * u.n) / reduced;
    stick.n = -u.n / c->kn - rho * stick.t;
    if (j.n + stick.n > 0 && fabs(j.t + stick.t) <= c->mu * (j.n + stick.n))
        return stick;

    /* Slide: bring un to 0 with the impulse on the edge of the cone. */
    double slope = j.t + stick.t > 0 ? c->mu : -c->mu, jn = -un_free / (c->kn + c->c * slope);
    return (struct reference_components){jn - j.n, slope * jn - j.t};
}

struct problem {
    const struct set *set;
    struct reference_options options;
    struct reference *state;
    uint32_t *order;
    struct reference_components *offset; /* un - gn and ut - gt */
};

static struct reference_components find_offset(const struct problem *problem, size_t row)
{
    const struct set *set = problem->set;
    const struct reference_options *options = &problem->options;
    const struct reference_contact c = reference_contact(set, row);
    const double *a = problem->state->velocity[c.a], *b = problem->state->velocity[c.b];
    const struct reference_components g0 = reference_relative(&c, a, b);
    const double e = set_contact_value(set, CONTACT_RESTITUTION, row);
    const double bias = set_contact_value(set, CONTACT_BIAS, row);
    bool bounces = g0.n < options->bounce_below && (bias <= 0 || (e > 0 && g0.n + bias < 0));

    double rounding = 4 * FLT_EPSILON *
                      (fabs(a[BODY_VX] - b[BODY_VX]) + fabs(a[BODY_VY] - b[BODY_VY]) + fabs(g0.n) +
                       (fabs(c.an) + fabs(c.at)) * fabs(a[BODY_OMEGA]) +
                       (fabs(c.bn) + fabs(c.bt)) * fabs(b[BODY_OMEGA]));
    if (options->break_tie && (fabs(g0.n - options->bounce_below) <= rounding ||
                               (bias > 0 && fabs(g0.n + bias) <= rounding)))
        bounces = options->break_tie(options->context, row);

    if (!bounces)
        return (struct reference_components){bias, 0};
    return (struct reference_components){
        bias < 0 ? fmin(e * g0.n, bias) : e * g0.n,
        set_contact_value(set, CONTACT_TANGENTIAL_RESTITUTION, row) * g0.t};
}

static void push(const struct problem *problem, const struct reference_contact *c, size_t row,
                 struct reference_components change)
{
    struct reference *state = problem->state;
    state->impulse[row][0] += change.n;
    state->impulse[row][1] += change.t;
    reference_apply(c, change.n, change.t, state->velocity[c->a], state->velocity[c->b]);
}

static void start(const struct problem *problem)
{
    const struct set *set = problem->set;
    for (size_t body = 0; body < set->bodies; body++)
        for (size_t axis = 0; axis < VELOCITIES; axis++)
            problem->state->velocity[body][axis] = set->body[axis].singles[body];
    for (size_t row = 0; row < set->contacts; row++) {
        problem->offset[row] = find_offset(problem, row);
        problem->offset[row].n +=
            problem->options.perturbation ? problem->options.perturbation[row] : 0;
    }
    for (size_t body = 0; body < set->bodies; body++)
        for (size_t axis = 0; axis < VELOCITIES; axis++)
            problem->state->velocity[body][axis] += reference_kick(set, body, axis);
    for (size_t row = 0; row < set->contacts; row++) {
        struct reference_contact c = reference_contact(set, row);
        if (!c.locked)
            push(problem, &c, row,
                 (struct reference_components){set_contact_value(set, CONTACT_JN, row),
                                               set_contact_value(set, CONTACT_JT, row)});
    }
}

static struct reference_components wanted_change(const struct problem *problem,
                                                 const struct reference_contact *c, size_t row)
{
    const struct reference *state = problem->state;
    struct reference_components g =
        reference_relative(c, state->velocity[c->a], state->velocity[c->b]);
    return solve_contact(
        c, (struct reference_components){state->impulse[row][0], state->impulse[row][1]},
        (struct reference_components){g.n + problem->offset[row].n, g.t + problem->offset[row].t});
}

static void sweep(const struct problem *problem)
{
    for (size_t k = 0; k < problem->set->contacts; k++) {
        size_t row = problem->order[k];
        struct reference_contact c = reference_contact(problem->set, row);
        push(problem, &c, row, wanted_change(problem, &c, row));
    }
}

static double residual(const struct problem *problem)
{
    double largest = 0;
    for (size_t row = 0; row < problem->set->contacts; row++) {
        struct reference_contact c = reference_contact(problem->set, row);
        struct reference_components change = wanted_change(problem, &c, row);
        largest = fmax(largest, fmax(c.kn * fabs(change.n), c.kt * fabs(change.t)));
    }
    return largest;
}

bool reference_create(struct reference *result, const struct set *set)
{
    const size_t bodies = set->bodies + 1, contacts = set->contacts + 1;
    const bool steps = set_is_step(set);
    *result = (struct reference){.velocity = calloc(bodies, sizeof *result->velocity),
                                 .impulse = calloc(contacts, sizeof *result->impulse),
                                 .move = calloc(steps ? bodies : 1, sizeof *result->move),
                                 .rolling = calloc(steps ? contacts : 1, sizeof *result->rolling),
                                 .warm = calloc(steps ? contacts : 1, sizeof *result->warm),
                                 .colour = calloc(contacts, sizeof *result->colour)};
    return result->velocity && result->impulse && result->move && result->rolling && result->warm &&
           result->colour;
}

bool reference_solve(const struct set *set, struct reference_options options,
                     struct reference *result)
{
    const size_t contacts = set->contacts + 1;
    struct problem problem = {set, options, result, calloc(contacts, sizeof *problem.order),
                              calloc(contacts, sizeof *problem.offset)};
    const bool good = reference_create(result, set) && problem.order && problem.offset &&
                      reference_order(set, options.manifolds, result->colour, problem.order);
    if (good) {
        for (uint32_t row = 0; options.input_order && row < set->contacts; row++)
            problem.order[row] = row;
        start(&problem);
        while (result->sweeps < options.sweeps) {
            sweep(&problem);
            result->sweeps++;
            if (options.tolerance > 0 && result->sweeps % options.check_every == 0 &&
                residual(&problem) <= options.tolerance)
                break;
        }
        result->residual = residual(&problem);
    }
    free(problem.order);
    free(problem.offset);
    return good;
}

static bool round_column(const double *from, size_t stride, float *to, size_t rows)
{
    bool finite = true;
    for (size_t row = 0; to && row < rows; row++)
        finite &= isfinite(to[row] = (float)from[row * stride] + 0.0f) != 0;
    return finite;
}

bool reference_to_solution(const struct reference *reference, const struct solution *solution)
{
    const size_t bodies = solution->bodies, contacts = solution->contacts;
    bool finite = round_column(reference->rolling, 1, solution->rolling.singles, contacts);
    for (size_t k = 0; k < VELOCITIES; k++) {
        finite &= round_column((const double *)reference->velocity + k, VELOCITIES,
                               solution->velocity[k].singles, bodies);
        finite &= round_column((const double *)reference->move + k, VELOCITIES,
                               solution->move[k].singles, bodies);
    }
    for (size_t k = 0; k < IMPULSES; k++)
        finite &= round_column((const double *)reference->impulse + k, IMPULSES,
                               solution->impulse[k].singles, contacts);
    for (size_t k = 0; k < WARM_IMPULSES; k++)
        finite &= round_column((const double *)reference->warm + k, WARM_IMPULSES,
                               solution->warm[k].singles, contacts);
    return finite;
}

void reference_release(struct reference *result)
{
    free(result->velocity);
    free(result->impulse);
    free(result->move);
    free(result->rolling);
    free(result->warm);
    free(result->colour);
    *result = (struct reference){.sweeps = 0};
}
