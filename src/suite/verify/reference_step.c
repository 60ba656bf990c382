#include "reference_step.h"

#include "suite/util/random.h"

#include <math.h>
#include <stdlib.h>

enum { JN, JT, JR };

struct step {
    const struct set *set;
    struct step_options options;
    const struct step_ties *ties;
    bool manifolds;
    double h;
    int substep;
    double noise;
    struct random *random;
    struct reference *state;
    uint32_t *order;
    double *rebound;  /* the impulse of the bounce so far */
    double *approach; /* gn as the step began */
    double
        *pressure; /* the most that a relaxing pass has asked of jn, as a speed; may be below 0 */
};

typedef void point_update(const struct step *step, const struct reference_contact *c, size_t row);

static double noise(const struct step *step)
{
    return step->noise * random_between(step->random, -1, 1);
}

static double column(const struct step *step, enum contact_column which, size_t row)
{
    return set_contact_value(step->set, which, row);
}

static struct reference_components velocity(const struct step *step,
                                            const struct reference_contact *c)
{
    return reference_relative(c, step->state->velocity[c->a], step->state->velocity[c->b]);
}

static double separation(const struct step *step, const struct reference_contact *c, size_t row)
{
    return column(step, CONTACT_SEPARATION, row) +
           reference_relative(c, step->state->move[c->a], step->state->move[c->b]).n;
}

static bool is_positive(const struct step *step, double speed, enum tie tie, size_t row)
{
    if (step->ties && fabs(speed) <= step->ties->speed)
        return step->ties->holds(step->ties->context, tie, step->substep, row);
    return speed > 0;
}

static void apply(const struct step *step, const struct reference_contact *c, int which, double j)
{
    double *a = step->state->velocity[c->a], *b = step->state->velocity[c->b];
    reference_apply(c, which == JN ? j : 0, which == JT ? j : 0, a, b);
    a[BODY_OMEGA] += which == JR ? c->ia * j : 0;
    b[BODY_OMEGA] -= which == JR ? c->ib * j : 0;
}

static void set_impulse(const struct step *step, const struct reference_contact *c, size_t row,
                        int which, double j)
{
    apply(step, c, which, j - step->state->warm[row][which]);
    step->state->warm[row][which] = j;
}

static void warm_start(const struct step *step, const struct reference_contact *c, size_t row)
{
    for (int which = JN; which <= JR; which++)
        apply(step, c, which, step->state->warm[row][which]);
}

static void push(const struct step *step, const struct reference_contact *c, size_t row)
{
    const double pi = 3.14159265358979323846, h = step->h, dt = h * step->options.substeps;
    const double jn = step->state->warm[row][JN], gn = velocity(step, c).n,
                 s = separation(step, c, row);
    if (step->substep == 0 ? s > 0 : is_positive(step, s / dt, TIE_GAP_IS_OPEN, row)) {
        set_impulse(step, c, row, JN, fmax(jn - (gn + s / h) / c->kn, 0));
        return;
    }
    const bool at_wall = set_is_fixed(step->set, c->a) || set_is_fixed(step->set, c->b);
    const double w = 2 * pi * fmin(step->options.hertz, 0.125 / h) * (at_wall ? 2 : 1);
    const double a1 = 2 * step->options.damping_ratio + h * w, a2 = h * w * a1;
    const double rate = w / a1, soft = a2 / (1 + a2), leak = 1 / (1 + a2);
    const double bias = fmax(soft * rate * s, -step->options.push_speed);
    set_impulse(step, c, row, JN, fmax(jn - (soft * gn + bias) / c->kn - leak * jn, 0));
}

static void relax(const struct step *step, const struct reference_contact *c, size_t row)
{
    const double un =
        velocity(step, c).n + fmax(separation(step, c, row), 0) / step->h + noise(step);
    const double jn = step->state->warm[row][JN] - un / c->kn;
    step->pressure[row] = fmax(step->pressure[row], jn * c->kn);
    set_impulse(step, c, row, JN, fmax(jn, 0));
}

static void resist(const struct step *step, const struct reference_contact *c, size_t row,
                   int which, double speed, double stiffness, double coefficient)
{
    const double *j = step->state->warm[row], limit = coefficient * j[JN];
    if (stiffness >= precision_min(step->set->precision))
        set_impulse(step, c, row, which, fmin(fmax(j[which] - speed / stiffness, -limit), limit));
}

static void resist_rolling(const struct step *step, const struct reference_contact *c, size_t row)
{
    resist(step, c, row, JR,
           step->state->velocity[c->a][BODY_OMEGA] - step->state->velocity[c->b][BODY_OMEGA],
           c->ia + c->ib, column(step, CONTACT_ROLLING_RESISTANCE, row));
}

static void resist_sliding(const struct step *step, const struct reference_contact *c, size_t row)
{
    resist(step, c, row, JT, velocity(step, c).t - column(step, CONTACT_SURFACE_SPEED, row), c->kt,
           c->mu);
}

static void bounce(const struct step *step, const struct reference_contact *c, size_t row)
{
    const double e = column(step, CONTACT_RESTITUTION, row), gn0 = step->approach[row];
    if (e == 0 || !is_positive(step, -gn0 - step->options.bounce_speed, TIE_IS_FAST, row) ||
        !is_positive(step, step->pressure[row], TIE_TOOK_AN_IMPULSE, row))
        return;
    const double change = fmax(-(velocity(step, c).n + e * gn0) / c->kn,
                               -step->state->warm[row][JN] - step->rebound[row]);
    apply(step, c, JN, change);
    step->rebound[row] += change;
    step->state->impulse[row][JN] += change;
}

/* Each update in turn, at both points of a manifold, before the next manifold. */
static void run_pass(const struct step *step, point_update *const *updates)
{
    for (size_t k = 0, points; k < step->set->contacts; k += points) {
        const size_t first = step->order[k];
        points = step->manifolds && reference_continues_manifold(step->set, first + 1) ? 2 : 1;
        for (point_update *const *update = updates; *update; update++) {
            for (size_t row = first; row < first + points; row++) {
                const struct reference_contact c = reference_contact(step->set, row);
                if (!c.locked)
                    (*update)(step, &c, row);
            }
        }
    }
}

static void begin(const struct step *step)
{
    const struct set *set = step->set;
    for (size_t body = 0; body < set->bodies; body++)
        for (size_t axis = 0; axis < VELOCITIES; axis++)
            step->state->velocity[body][axis] = set_body_value(set, axis, body);
    for (size_t row = 0; row < set->contacts; row++) {
        const struct reference_contact c = reference_contact(set, row);
        const bool rolls = column(step, CONTACT_ROLLING_RESISTANCE, row) > 0 && c.ia + c.ib > 0;
        step->approach[row] = velocity(step, &c).n;
        step->pressure[row] = -INFINITY;
        if (c.locked)
            continue;
        step->state->warm[row][JN] = column(step, CONTACT_JN, row);
        step->state->warm[row][JT] =
            c.kt >= precision_min(set->precision) ? column(step, CONTACT_JT, row) : 0;
        step->state->warm[row][JR] = rolls ? column(step, CONTACT_JR, row) : 0;
    }
}

static void run_substep(const struct step *step)
{
    const struct set *set = step->set;
    struct reference *state = step->state;
    for (size_t body = 0; body < set->bodies; body++) {
        for (size_t axis = 0; axis < VELOCITIES; axis++)
            state->velocity[body][axis] += reference_kick(set, body, axis) / step->options.substeps;
        for (size_t axis = BODY_VX; axis <= BODY_VY && set_body_value(set, BODY_INV_MASS, body) > 0;
             axis++)
            state->velocity[body][axis] += noise(step);
    }
    run_pass(step, (point_update *[]){warm_start, NULL});
    run_pass(step, (point_update *[]){push, NULL});
    for (size_t body = 0; body < set->bodies; body++)
        for (size_t axis = 0; axis < VELOCITIES; axis++)
            state->move[body][axis] += step->h * state->velocity[body][axis];
    run_pass(step, (point_update *[]){relax, resist_rolling, resist_sliding, NULL});
    for (size_t row = 0; row < set->contacts; row++) {
        state->impulse[row][JN] += state->warm[row][JN];
        state->impulse[row][JT] += state->warm[row][JT];
        state->rolling[row] += state->warm[row][JR];
    }
}

bool reference_step(const struct set *set, struct settings settings, const struct step_ties *ties,
                    double noise_size, struct reference *result)
{
    const size_t contacts = set->contacts + 1;
    struct step step = {.set = set,
                        .options = settings.step,
                        .ties = ties,
                        .manifolds = joins_manifolds(settings),
                        .h = set->capture.settings.dt / settings.step.substeps,
                        .noise = noise_size,
                        .random = &(struct random){1},
                        .state = result,
                        .order = calloc(contacts, sizeof *step.order),
                        .rebound = calloc(contacts, sizeof *step.rebound),
                        .approach = calloc(contacts, sizeof *step.approach),
                        .pressure = calloc(contacts, sizeof *step.pressure)};
    const bool good = reference_create(result, set) && step.order && step.rebound &&
                      step.approach && step.pressure &&
                      reference_order(set, settings.ordering, result->colour, step.order);
    if (good) {
        begin(&step);
        for (; step.substep < settings.step.substeps; step.substep++)
            run_substep(&step);
        /* A point alone is settled by its first turn. */
        run_pass(&step, (point_update *[]){bounce, bounce, bounce, bounce, bounce, bounce, bounce,
                                           bounce, NULL});
        result->sweeps = step.substep;
        result->residual = NAN;
    }
    free(step.order);
    free(step.rebound);
    free(step.approach);
    free(step.pressure);
    return good;
}
