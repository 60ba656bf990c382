/* The reference's soft step. It has none of the kernels' short cuts: every sub-step has its own
 * kick and its own warm start. */
#include "reference.h"

#include "suite/util/random.h"

#include <math.h>
#include <stdlib.h>

/* What the bounce needs to know of a row. */
struct point {
    double pressure; /* the most that a relaxing pass has asked of jn, as a speed; may be below 0 */
    double offset;   /* un - gn */
    double approach; /* -gn0, if it bounces */
    double fall;     /* what the kick added to gn before the impact */
    struct components unbounced; /* the totals of the sub-steps */
};

struct step {
    const struct set *set;
    struct step_options options;
    const struct reference_guide *guide;
    double h;
    int substep;
    struct random *random;
    struct reference *state;
    struct reference_manifold *manifolds; /* in the order of a pass */
    size_t manifold_count;
    struct point *points;
    /* What a pass changes: a sub-step's impulses, or in the bounce the totals. */
    struct components *impulse;
};

typedef void point_update(const struct step *step, const struct reference_contact *c, size_t row);

static double draw_error(const struct step *step)
{
    const double share = step->guide->noise.share;
    return share == 0 ? 0 : share * random_between(step->random, -1, 1);
}

static double draw_noise(const struct step *step)
{
    return draw_error(step) * step->guide->noise.of_speed;
}

static double column(const struct step *step, enum contact_column which, size_t row)
{
    return set_contact_value(step->set, which, row);
}

static struct components velocity(const struct step *step, const struct reference_contact *c)
{
    return reference_relative(c, step->state->velocity[c->a], step->state->velocity[c->b]);
}

static struct components velocity_at_start(const struct step *step,
                                           const struct reference_contact *c, bool kicked)
{
    double a[MOST_VELOCITIES], b[MOST_VELOCITIES];
    reference_start_of_step(step->set, c->a, step->h, kicked, a);
    reference_start_of_step(step->set, c->b, step->h, kicked, b);
    return reference_relative(c, a, b);
}

static double separation(const struct step *step, const struct reference_contact *c, size_t row)
{
    return column(step, CONTACT_SEPARATION, row) +
           reference_relative(c, step->state->move[c->a], step->state->move[c->b]).n;
}

static bool is_positive(const struct step *step, double speed, enum tie tie, size_t row)
{
    if (step->guide->holds && fabs(speed) <= step->guide->tie_speed)
        return step->guide->holds(step->guide->context, tie, step->substep, row);
    return speed > 0;
}

static void apply(const struct step *step, const struct reference_contact *c, struct components j)
{
    reference_apply(c, j, step->state->velocity[c->a], step->state->velocity[c->b]);
}

static void set_jn(const struct step *step, const struct reference_contact *c, size_t row,
                   double jn)
{
    apply(step, c, (struct components){.n = jn - step->impulse[row].n});
    step->impulse[row].n = jn;
}

static void warm_start(const struct step *step, const struct reference_contact *c, size_t row)
{
    const struct components j = step->impulse[row], normal = {.n = j.n};
    apply(step, c, normal);
    apply(step, c, components_sum(j, -1, normal));
}

/* It is fixed, or its locks leave it no inverse mass or inertia. */
static bool feels_fixed(const struct set *set, size_t body)
{
    const struct space *space = set_space(set);
    for (size_t axis = 0; axis < space->velocities; axis++)
        if (reference_inverse_mass(set, body, axis) != 0 &&
            !is_all_locked(set, body, axis >= space->dimensions))
            return false;
    return true;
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
    const bool at_wall = feels_fixed(step->set, c->a) || feels_fixed(step->set, c->b);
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
    step->points[row].pressure = fmax(step->points[row].pressure, jn * c->kn);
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
        next[k] = j[k] * (1 + draw_error(step)) - speed[k] / stiffness;
    limit_length(next, limit);
    for (size_t k = 0; k < MOST_AXES; k++) {
        change[k] = next[k] - j[k];
        j[k] = next[k];
    }
}

static void resist_rolling(const struct step *step, const struct reference_contact *c, size_t row)
{
    struct components *j = &step->impulse[row], change = {0};
    const struct components g = velocity(step, c);
    resist(step, j->r, g.r, c->kr, column(step, CONTACT_ROLLING_RESISTANCE, row) * j->n, change.r);
    apply(step, c, change);
}

static void resist_sliding(const struct step *step, const struct reference_contact *c, size_t row)
{
    struct components *j = &step->impulse[row], change = {0};
    const struct components u =
        components_sum(velocity(step, c), -1, reference_surface(step->set, c, row));
    resist(step, j->t, u.t, c->kt, c->mu * j->n, change.t);
    apply(step, c, change);
}

/* Each update in turn, at every point. */
static void update_manifold(const struct step *step, const struct reference_manifold *manifold,
                            point_update *const *updates)
{
    struct reference_contact c[CAROM_MAX_POINTS];
    for (size_t k = 0; k < manifold->points; k++)
        c[k] = reference_contact(step->set, manifold->rows[k]);
    for (point_update *const *update = updates; *update; update++)
        for (size_t k = 0; k < manifold->points; k++)
            if (!c[k].locked)
                (*update)(step, &c[k], manifold->rows[k]);
}

static void run_pass(const struct step *step, point_update *const *updates)
{
    for (size_t k = 0; k < step->manifold_count; k++)
        update_manifold(step, &step->manifolds[k], updates);
}

static void limit_every_body(const struct step *step,
                             void (*limit)(const struct set *, size_t, double *))
{
    for (size_t body = set_has_limits(step->set) ? step->set->bodies : 0; body-- > 0;)
        limit(step->set, body, step->state->velocity[body]);
}

static void lock_ends(const struct step *step, size_t row)
{
    const struct set *set = step->set;
    reference_lock(set, set->a[row], step->state->velocity[set->a[row]]);
    reference_lock(set, set->b[row], step->state->velocity[set->b[row]]);
}

static void begin(const struct step *step)
{
    const struct set *set = step->set;
    for (size_t body = 0; body < set->bodies; body++)
        reference_initial(set, body, false, step->state->velocity[body]);
    for (size_t row = 0; row < set->contacts; row++) {
        const struct reference_contact c = reference_contact(set, row);
        const bool rolls = column(step, CONTACT_ROLLING_RESISTANCE, row) > 0 && c.kr > 0;
        step->points[row].pressure = -INFINITY;
        if (c.locked)
            continue;
        step->state->warm[row].n = column(step, CONTACT_JN, row);
        if (c.kt >= precision_min(set->precision))
            step->state->warm[row] = reference_warm_start(set, &c, row);
        for (size_t k = 0; rolls && k < c.law->space->spins; k++)
            step->state->warm[row].r[k] = column(step, c.law->space->rolling[k], row);
    }
}

static void run_substep(const struct step *step)
{
    const struct set *set = step->set;
    const struct space *space = set_space(set);
    struct reference *state = step->state;
    for (size_t body = 0; body < set->bodies; body++) {
        reference_damp(set, body, step->h, state->velocity[body]);
        for (size_t axis = 0; axis < space->velocities; axis++)
            state->velocity[body][axis] += reference_kick(set, body, axis) / step->options.substeps;
        for (size_t axis = 0;
             axis < space->dimensions && set_body_value(set, BODY_INV_MASS, body) > 0; axis++)
            state->velocity[body][axis] += draw_noise(step);
    }
    run_pass(step, (point_update *[]){warm_start, NULL});
    limit_every_body(step, reference_lock);
    run_pass(step, (point_update *[]){push, NULL});
    limit_every_body(step, reference_lock_and_cap);
    for (size_t body = 0; body < set->bodies; body++)
        for (size_t axis = 0; axis < space->velocities; axis++)
            state->move[body][axis] += step->h * state->velocity[body][axis];
    run_pass(step, (point_update *[]){relax, resist_rolling, resist_sliding, NULL});
    for (size_t row = 0; row < set->contacts; row++)
        state->impulse[row] = components_sum(state->impulse[row], 1, state->warm[row]);
}

/* Of those that the set's precision does not lose. */
static bool has_kicks(const struct step *step)
{
    const struct set *set = step->set;
    for (size_t body = 0; body < set->bodies; body++) {
        double start[MOST_VELOCITIES];
        reference_start_of_step(set, body, step->h, false, start);
        for (size_t axis = 0; axis < set_space(set)->velocities; axis++) {
            const double v = set_round(set, start[axis]);
            if (!reference_is_locked(set, body, axis) &&
                set_round(set, v + reference_kick(set, body, axis) / step->options.substeps) != v)
                return true;
        }
    }
    return false;
}

static void aim(const struct step *step, struct reference_manifold *manifold, size_t row,
                bool is_kicked)
{
    const struct reference_contact c = reference_contact(step->set, row);
    if (c.locked)
        return;
    struct point *point = &step->points[row];
    const double h = step->h, dt = h * step->options.substeps, slowest = step->options.bounce_speed;
    const double e = column(step, CONTACT_RESTITUTION, row), s = separation(step, &c, row),
                 s0 = column(step, CONTACT_SEPARATION, row),
                 gn0 = velocity_at_start(step, &c, false).n,
                 a = (velocity_at_start(step, &c, true).n - gn0) / step->options.substeps;
    const bool took_an_impulse = is_positive(step, point->pressure, TIE_TOOK_AN_IMPULSE, row);
    manifold->passed_on |= took_an_impulse && s0 >= 0 && !is_kicked;
    point->unbounced = step->impulse[row];
    point->offset = fmax(fmin(s, s0 + fmax(gn0, 0) * dt), 0) / h;
    if (e > 0 && is_positive(step, gn0 - slowest, TIE_PARTS_FAST, row))
        point->offset = fmax(point->offset, e * gn0);
    if (e == 0 || !is_positive(step, -gn0 - slowest, TIE_APPROACHES_FAST, row) ||
        !(took_an_impulse || is_positive(step, -(s + h * gn0) / dt, TIE_GAP_CLOSES, row)))
        return;
    const double speed = sqrt(fmax((gn0 + a / 2) * (gn0 + a / 2) - 2 * (a / h) * (s0 - s), 0));
    manifold->bounces = true;
    point->offset = a / 2 - e * speed;
    point->fall = a / 2 - speed - gn0;
    point->approach = -gn0;
    step->state->warm[row] = (struct components){0};
}

static void rebound(const struct step *step, const struct reference_contact *c, size_t row)
{
    const double un = velocity(step, c).n + step->points[row].offset + draw_noise(step);
    set_jn(step, c, row, fmax(step->impulse[row].n * (1 + draw_error(step)) - un / c->kn, 0));
}

#define EACH_ROW_OF_CLUSTER(row, first)                                                            \
    for (const struct reference_manifold *each = (first); each; each = each->next)                 \
        for (size_t at = 0, row; at < each->points && ((row) = each->rows[at], true); at++)

/* Returns the most that a contact's impulse changed its speed by. */
static double sweep_cluster(const struct step *step, const struct reference_manifold *first)
{
    double most = 0;
    for (const struct reference_manifold *each = first; each; each = each->next) {
        struct components before[CAROM_MAX_POINTS];
        for (size_t k = 0; k < each->points; k++)
            before[k] = step->impulse[each->rows[k]];
        update_manifold(step, each,
                        (point_update *[]){rebound, resist_rolling, resist_sliding, NULL});
        lock_ends(step, *each->rows);
        for (size_t k = 0; k < each->points; k++) {
            const struct components j = components_sum(step->impulse[each->rows[k]], -1, before[k]);
            most = fmax(most, reference_contact(step->set, each->rows[k]).kn *
                                  (fabs(j.n) + fabs(j.t[0]) + fabs(j.t[1]) + fabs(j.t[2])));
        }
    }
    return most;
}

/* Each total times the mean of its velocities before and after. */
static double work_of(const struct step *step, const struct reference_manifold *first)
{
    double work = 0;
    EACH_ROW_OF_CLUSTER (row, first) {
        const struct reference_contact c = reference_contact(step->set, row);
        struct components g =
            components_sum(velocity_at_start(step, &c, false), 1, velocity(step, &c));
        g = components_sum(g, -2, reference_surface(step->set, &c, row));
        g.n += step->points[row].fall + draw_noise(step);
        work += components_dot(step->impulse[row], g) / 2;
    }
    return work;
}

/* Multiplies what the bounce has added to the totals. */
static void scale_bounce(const struct step *step, const struct reference_manifold *first,
                         double factor)
{
    EACH_ROW_OF_CLUSTER (row, first) {
        const struct reference_contact c = reference_contact(step->set, row);
        const struct components added = components_sum(step->impulse[row], -1,
                                                       step->points[row].unbounced),
                                change = components_sum((struct components){0}, factor - 1, added);
        step->impulse[row] = components_sum(step->impulse[row], 1, change);
        apply(step, &c, change);
        lock_ends(step, row);
    }
}

/* The work is a*x^2 + b*x + c, where x is the share of the bounce that is taken. This takes the
 * largest share that does no work, or else the one that does least. */
static void limit_work(const struct step *step, const struct reference_manifold *first)
{
    const double whole = work_of(step, first);
    if (!(whole > 0))
        return;
    scale_bounce(step, first, 0.5);
    const double half = work_of(step, first);
    scale_bounce(step, first, -2);
    const double opposite = work_of(step, first);
    const double b = (whole - opposite) / 2, a = (whole - half - b / 2) / 0.75, c = whole - a - b;
    double low = a > 0 ? fmin(fmax(-b / (2 * a), 0), 1) : b > 0 ? 0 : 1, high = 1;
    for (int halving = 0; halving < 60; halving++) {
        const double x = (low + high) / 2;
        *((a * x + b) * x + c > 0 ? &high : &low) = x;
    }
    scale_bounce(step, first, -low);
}

static bool bounce(struct step *step)
{
    const bool is_kicked = has_kicks(step);
    step->impulse = step->state->impulse;
    for (size_t k = 0; k < step->manifold_count; k++)
        for (size_t point = 0; point < step->manifolds[k].points; point++)
            aim(step, &step->manifolds[k], step->manifolds[k].rows[point], is_kicked);
    if (!reference_clusters(step->set, step->manifolds, step->manifold_count))
        return false;
    for (size_t k = 0; k < step->manifold_count; k++) {
        const struct reference_manifold *first = &step->manifolds[k];
        if (first->most_sweeps == 0)
            continue;
        double fastest = 0;
        EACH_ROW_OF_CLUSTER (row, first)
            fastest = fmax(fastest, step->points[row].approach);
        for (int sweep = 0; sweep < first->most_sweeps; sweep++)
            if (sweep_cluster(step, first) <= 8 * precision_epsilon(step->set->precision) * fastest)
                break;
        limit_work(step, first);
    }
    return true;
}

bool reference_step(const struct set *set, struct settings settings,
                    const struct reference_guide *guide, struct reference *state)
{
    struct step step = {.set = set,
                        .options = settings.step,
                        .guide = guide,
                        .h = set_dt(set) / settings.step.substeps,
                        .random = &(struct random){guide->noise.seed},
                        .state = state,
                        .manifolds = calloc(set->contacts + 1, sizeof *step.manifolds),
                        .points = calloc(set->contacts + 1, sizeof *step.points),
                        .impulse = state->warm};
    bool good = step.manifolds && step.points;
    if (good) {
        for (const uint32_t *row = state->order; row < state->order + set->contacts;
             row += state->points[*row])
            step.manifolds[step.manifold_count++] =
                (struct reference_manifold){.rows = row, .points = state->points[*row]};
        begin(&step);
        for (; step.substep < settings.step.substeps; step.substep++)
            run_substep(&step);
        good = bounce(&step);
        limit_every_body(&step, reference_lock_and_cap);
    }
    state->sweeps = step.substep;
    state->residual = state->scale = NAN;
    free(step.manifolds);
    free(step.points);
    return good;
}
