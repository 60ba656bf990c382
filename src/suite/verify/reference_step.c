#include "reference_step.h"

#include "suite/util/random.h"

#include <math.h>
#include <stdlib.h>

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

static double draw_noise(const struct step *step)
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

static void apply(const struct step *step, const struct reference_contact *c,
                  struct reference_components j)
{
    reference_apply(c, j, step->state->velocity[c->a], step->state->velocity[c->b]);
}

static void apply_normal(const struct step *step, const struct reference_contact *c, double jn)
{
    apply(step, c, (struct reference_components){.n = jn});
}

static void apply_friction(const struct step *step, const struct reference_contact *c,
                           const double *jt)
{
    apply(step, c, (struct reference_components){0, {jt[0], jt[1], jt[2]}});
}

static void apply_rolling(const struct step *step, const struct reference_contact *c,
                          const double *jr)
{
    c->law->apply_moment(c, jr, step->state->velocity[c->a], step->state->velocity[c->b]);
}

static void set_jn(const struct step *step, const struct reference_contact *c, size_t row,
                   double jn)
{
    apply_normal(step, c, jn - step->state->warm[row].n);
    step->state->warm[row].n = jn;
}

static void warm_start(const struct step *step, const struct reference_contact *c, size_t row)
{
    apply_normal(step, c, step->state->warm[row].n);
    apply_friction(step, c, step->state->warm[row].t);
    apply_rolling(step, c, step->state->warm_rolling[row]);
}

static void push(const struct step *step, const struct reference_contact *c, size_t row)
{
    const double pi = 3.14159265358979323846, h = step->h, dt = h * step->options.substeps;
    const double jn = step->state->warm[row].n, gn = velocity(step, c).n,
                 s = separation(step, c, row);
    if (step->substep == 0 ? s > 0 : is_positive(step, s / dt, TIE_GAP_IS_OPEN, row)) {
        set_jn(step, c, row, fmax(jn - (gn + s / h) / c->kn, 0));
        return;
    }
    const bool at_wall = set_is_fixed(step->set, c->a) || set_is_fixed(step->set, c->b);
    const double w = 2 * pi * fmin(step->options.hertz, 0.125 / h) * (at_wall ? 2 : 1);
    const double a1 = 2 * step->options.damping_ratio + h * w, a2 = h * w * a1;
    const double rate = w / a1, soft = a2 / (1 + a2), leak = 1 / (1 + a2);
    const double bias = fmax(soft * rate * s, -step->options.push_speed);
    set_jn(step, c, row, fmax(jn - (soft * gn + bias) / c->kn - leak * jn, 0));
}

static void relax(const struct step *step, const struct reference_contact *c, size_t row)
{
    const double un =
        velocity(step, c).n + fmax(separation(step, c, row), 0) / step->h + draw_noise(step);
    const double jn = step->state->warm[row].n - un / c->kn;
    step->pressure[row] = fmax(step->pressure[row], jn * c->kn);
    set_jn(step, c, row, fmax(jn, 0));
}

/* Moves the impulse j against a speed, within a limit. `change` is by how much. */
static void resist(const struct step *step, double j[MOST_AXES], const double speed[MOST_AXES],
                   double stiffness, double limit, double change[MOST_AXES])
{
    double next[MOST_AXES];
    if (stiffness < precision_min(step->set->precision))
        return;
    for (size_t k = 0; k < MOST_AXES; k++)
        next[k] = j[k] - speed[k] / stiffness;
    limit_length(next, limit);
    for (size_t k = 0; k < MOST_AXES; k++) {
        change[k] = next[k] - j[k];
        j[k] = next[k];
    }
}

static void resist_rolling(const struct step *step, const struct reference_contact *c, size_t row)
{
    const struct space *space = c->law->space;
    const struct reference *state = step->state;
    double spin[MOST_SPINS] = {0}, change[MOST_SPINS] = {0};
    for (size_t k = 0, axis = space->dimensions; k < space->spins; k++, axis++)
        spin[k] = state->velocity[c->a][axis] - state->velocity[c->b][axis];
    resist(step, state->warm_rolling[row], spin, c->kr,
           column(step, CONTACT_ROLLING_RESISTANCE, row) * state->warm[row].n, change);
    apply_rolling(step, c, change);
}

static void resist_sliding(const struct step *step, const struct reference_contact *c, size_t row)
{
    struct reference_components *j = &step->state->warm[row];
    const struct reference_components u =
        components_sum(velocity(step, c), -1, reference_surface(step->set, c, row));
    double change[MOST_AXES] = {0};
    resist(step, j->t, u.t, c->kt, c->mu * j->n, change);
    apply_friction(step, c, change);
}

static void bounce(const struct step *step, const struct reference_contact *c, size_t row)
{
    const double e = column(step, CONTACT_RESTITUTION, row), gn0 = step->approach[row];
    if (e == 0 || !is_positive(step, -gn0 - step->options.bounce_speed, TIE_IS_FAST, row) ||
        !is_positive(step, step->pressure[row], TIE_TOOK_AN_IMPULSE, row))
        return;
    const double change = fmax(-(velocity(step, c).n + e * gn0) / c->kn,
                               -step->state->warm[row].n - step->rebound[row]);
    apply_normal(step, c, change);
    step->rebound[row] += change;
    step->state->impulse[row].n += change;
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
        reference_initial(set, body, false, step->state->velocity[body]);
    for (size_t row = 0; row < set->contacts; row++) {
        const struct reference_contact c = reference_contact(set, row);
        const bool rolls = column(step, CONTACT_ROLLING_RESISTANCE, row) > 0 && c.kr > 0;
        step->approach[row] = velocity(step, &c).n;
        step->pressure[row] = -INFINITY;
        if (c.locked)
            continue;
        step->state->warm[row].n = column(step, CONTACT_JN, row);
        if (c.kt >= precision_min(set->precision))
            step->state->warm[row] = reference_warm_start(set, &c, row);
        for (size_t k = 0; rolls && k < c.law->space->spins; k++)
            step->state->warm_rolling[row][k] = column(step, c.law->space->rolling[k], row);
    }
}

static void run_substep(const struct step *step)
{
    const struct set *set = step->set;
    const struct space *space = set_space(set);
    struct reference *state = step->state;
    for (size_t body = 0; body < set->bodies; body++) {
        for (size_t axis = 0; axis < space->velocities; axis++)
            state->velocity[body][axis] += reference_kick(set, body, axis) / step->options.substeps;
        for (size_t axis = 0;
             axis < space->dimensions && set_body_value(set, BODY_INV_MASS, body) > 0; axis++)
            state->velocity[body][axis] += draw_noise(step);
    }
    run_pass(step, (point_update *[]){warm_start, NULL});
    run_pass(step, (point_update *[]){push, NULL});
    for (size_t body = 0; body < set->bodies; body++)
        for (size_t axis = 0; axis < space->velocities; axis++)
            state->move[body][axis] += step->h * state->velocity[body][axis];
    run_pass(step, (point_update *[]){relax, resist_rolling, resist_sliding, NULL});
    for (size_t row = 0; row < set->contacts; row++) {
        state->impulse[row] = components_sum(state->impulse[row], 1, state->warm[row]);
        for (size_t k = 0; k < space->spins; k++)
            state->rolling[row][k] += state->warm_rolling[row][k];
    }
}

bool reference_step(const struct set *set, struct settings settings, const struct step_ties *ties,
                    struct step_noise noise, struct reference *result)
{
    const size_t contacts = set->contacts + 1;
    struct step step = {.set = set,
                        .options = settings.step,
                        .ties = ties,
                        .manifolds = joins_manifolds(settings),
                        .h = set->capture.settings.dt / settings.step.substeps,
                        .noise = noise.size,
                        .random = &(struct random){noise.seed},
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
