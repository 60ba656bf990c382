#include "reference_contact.h"

#include <math.h>

double length_of(const double a[MOST_AXES])
{
    const double flat = a[1] == 0 ? fabs(a[0]) : hypot(a[0], a[1]);
    return a[2] == 0 ? flat : hypot(flat, a[2]);
}

bool limit_length(double a[MOST_AXES], double limit)
{
    const double length = length_of(a);
    const bool is_longer = length > limit;
    for (size_t k = 0; is_longer && length > 0 && k < MOST_AXES; k++)
        a[k] = a[k] / length * fmax(limit, 0);
    return is_longer;
}

bool reference_is_locked(const struct set *set, size_t body, size_t axis)
{
    static const unsigned bits[SPACE_COUNT][MOST_VELOCITIES] = {
        {CAROM_LOCK_X, CAROM_LOCK_Y, CAROM_LOCK_TURN_Z},
        {CAROM_LOCK_X, CAROM_LOCK_Y, CAROM_LOCK_Z, CAROM_LOCK_TURN_X, CAROM_LOCK_TURN_Y,
         CAROM_LOCK_TURN_Z}};
    /* A fixed body's row may hold anything. */
    const double locks = set_body_value(set, BODY_LOCKS, body);
    return locks != 0 && !set_is_fixed(set, body) && ((unsigned)locks & bits[set->space][axis]);
}

static size_t diagonal_block(const struct set *set, size_t row)
{
    size_t block = set->local.starts[row];
    while (set->local.block_columns[block] != row)
        block++;
    return block;
}

struct reference_contact reference_contact(const struct set *set, size_t row)
{
    const double friction = set_contact_value(set, CONTACT_FRICTION, row);
    const bool is_local = procedure_of(set)->is_local;
    struct reference_contact c;
    if (is_local)
        memset(&c, 0, sizeof c);
    c.law = reference_law_of(set);
    c.row = row;
    c.mu = friction < 0x1p40 ? friction : 0x1p40;
    if (is_local) {
        c.law->describe_block(set, diagonal_block(set, row), &c);
        return c;
    }
    c.a = set->a[row];
    c.b = set->b[row];
    c.ma = is_all_locked(set, c.a, false) ? 0 : set_body_value(set, BODY_INV_MASS, c.a);
    c.mb = is_all_locked(set, c.b, false) ? 0 : set_body_value(set, BODY_INV_MASS, c.b);
    c.compliance = set_contact_value(set, CONTACT_COMPLIANCE, row);
    c.law->describe(set, row, &c);
    return c;
}

double reference_inverse_mass(const struct set *set, size_t body, size_t axis)
{
    const size_t dimensions = set_space(set)->dimensions;
    return set_body_value(set,
                          axis < dimensions      ? BODY_INV_MASS
                          : set_has_tensors(set) ? BODY_INV_INERTIA_XX + (axis - dimensions)
                                                 : BODY_INV_INERTIA,
                          body);
}

double reference_kick(const struct set *set, size_t body, size_t axis)
{
    const double kick = set_body_value(set, set_space(set)->kick[axis], body);
    return kick != 0 && reference_inverse_mass(set, body, axis) > 0 ? kick : 0;
}

void reference_initial(const struct set *set, size_t body, bool kicked, double *v)
{
    const struct space *space = set_space(set);
    for (size_t axis = 0; axis < space->velocities; axis++)
        v[axis] = set_body_value(set, space->velocity[axis], body) +
                  (kicked ? reference_kick(set, body, axis) : 0);
}

void reference_motion(const struct set *set, const struct reals *columns, size_t body, double *v)
{
    for (size_t axis = 0; axis < set_space(set)->velocities; axis++)
        v[axis] = reals_at(columns[axis], body);
}

double reference_energy(const struct set *set, size_t body, const double *v)
{
    double tensor[TENSOR_ENTRIES];
    set_inv_inertia(set, body, tensor);
    return kinetic_energy(set_space(set), v, set_body_value(set, BODY_INV_MASS, body), tensor,
                          set->precision);
}

struct contact_velocity reference_before(const struct set *set, const struct reference_contact *c,
                                         bool kicked)
{
    double a[MOST_VELOCITIES], b[MOST_VELOCITIES];
    reference_initial(set, c->a, kicked, a);
    reference_initial(set, c->b, kicked, b);
    return (struct contact_velocity){reference_relative(c, a, b), c->law->term_size(c, a, b)};
}

struct contact_velocity reference_after(const struct set *set, const struct reference_contact *c,
                                        const struct solution *solution)
{
    double a[MOST_VELOCITIES], b[MOST_VELOCITIES];
    reference_motion(set, solution->velocity, c->a, a);
    reference_motion(set, solution->velocity, c->b, b);
    const struct contact_velocity yield =
        reference_yield(set, c, (struct impulses){.stored = solution});
    return (struct contact_velocity){components_sum(reference_relative(c, a, b), 1, yield.g),
                                     c->law->term_size(c, a, b) + yield.terms};
}

static struct components impulse_among(struct impulses impulses, size_t row)
{
    return impulses.own ? impulses.own[row] : solution_impulse(impulses.stored, row);
}

static struct contact_velocity row_of_product(const struct set *set, size_t row,
                                              struct impulses impulses)
{
    const size_t dimensions = set_space(set)->dimensions;
    double u[MOST_AXES] = {0}, terms = 0;
    for (size_t block = set->local.starts[row]; block < set->local.starts[row + 1]; block++) {
        const struct components r = impulse_among(impulses, set->local.block_columns[block]);
        for (size_t i = 0; i < dimensions; i++) {
            for (size_t j = 0; j < dimensions; j++) {
                const double term = local_entry(set, block, i, j) * (j == 0 ? r.n : r.t[j - 1]);
                u[i] += term;
                terms += fabs(term);
            }
        }
    }
    return (struct contact_velocity){{.n = u[0], .t = {u[1], u[2]}}, terms};
}

struct contact_velocity reference_yield(const struct set *set, const struct reference_contact *c,
                                        struct impulses impulses)
{
    struct contact_velocity yield = {.terms = 0};
    if (procedure_of(set)->is_local)
        return row_of_product(set, c->row, impulses);
    if (c->compliance > 0) {
        yield.g = components_sum(yield.g, c->compliance, impulse_among(impulses, c->row));
        yield.terms = fabs(yield.g.n) + length_of(yield.g.t);
    }
    return yield;
}

struct contact_velocity local_velocity(const struct set *set, const struct reference_contact *c,
                                       const struct solution *solution)
{
    const struct reference_bounce q = reference_bounce(set, c->row, INFINITY);
    const struct contact_velocity after = reference_after(set, c, solution);
    return (struct contact_velocity){components_sum(after.g, 1, *q.offset),
                                     after.terms + q.term_size};
}

size_t local_summands(const struct set *set, size_t row)
{
    const size_t *starts = set->local.starts;
    return starts ? (starts[row + 1] - starts[row]) * set_space(set)->dimensions : 0;
}

struct components local_rows(const struct space *space, struct reals column, size_t row)
{
    struct components x = {.n = reals_at(column, row * space->dimensions)};
    for (size_t k = 1; k < space->dimensions; k++)
        x.t[k - 1] = reals_at(column, row * space->dimensions + k);
    return x;
}

void put_local_rows(const struct space *space, struct reals column, size_t row, struct components x)
{
    for (size_t k = 0; k < space->dimensions; k++) {
        const size_t at = row * space->dimensions + k;
        reals_put(column, at, k == 0 ? x.n : x.t[k - 1]);
        reals_put(column, at, reals_at(column, at) + 0.0); /* no negative zero */
    }
}

static struct components read_impulse(const struct space *space, const struct reals *impulse,
                                      const struct reals *rolling, size_t row)
{
    struct components j = {.n = reals_at(impulse[0], row)};
    for (size_t k = 1; k < space->impulses; k++)
        j.t[k - 1] = reals_at(impulse[k], row);
    for (size_t k = 0; k < space->spins; k++)
        j.r[k] = reals_at(rolling[k], row);
    return j;
}

struct components solution_impulse(const struct solution *solution, size_t row)
{
    const struct space *space = solution_space(solution);
    return reals_present(solution->r)
               ? local_rows(space, solution->r, row)
               : read_impulse(space, solution->impulse, solution->rolling, row);
}

struct components solution_next_start(const struct solution *solution, size_t row)
{
    const struct space *space = solution_space(solution);
    return reals_present(solution->warm[0])
               ? read_impulse(space, solution->warm, solution->warm + space->impulses, row)
               : solution_impulse(solution, row);
}

static struct components read_tangent(const struct set *set, const struct reference_contact *c,
                                      const enum contact_column *columns, size_t row)
{
    struct components x = {0};
    for (size_t k = 0; k + 1 < set_space(set)->impulses; k++)
        x.t[k] = set_contact_value(set, columns[k], row);
    c->law->project(c, x.t);
    return x;
}

struct components reference_warm_start(const struct set *set, const struct reference_contact *c,
                                       size_t row)
{
    if (procedure_of(set)->is_local)
        return local_rows(set_space(set), set->local.r, row);
    struct components j = read_tangent(set, c, set_space(set)->impulse + 1, row);
    j.n = set_contact_value(set, CONTACT_JN, row);
    return j;
}

struct components reference_surface(const struct set *set, const struct reference_contact *c,
                                    size_t row)
{
    return read_tangent(set, c, set_space(set)->surface, row);
}

struct reference_bounce reference_bounce(const struct set *set, size_t row, double bounce_below)
{
    if (procedure_of(set)->is_local) {
        const struct components q = local_rows(set_space(set), set->local.q, row);
        return (struct reference_bounce){.offset = {q, q}, .term_size = fabs(q.n) + length_of(q.t)};
    }
    const struct reference_contact c = reference_contact(set, row);
    const struct contact_velocity first = reference_before(set, &c, false);
    const struct components g0 = first.g, surface = reference_surface(set, &c, row);
    const double e = set_contact_value(set, CONTACT_RESTITUTION, row),
                 beta = set_contact_value(set, CONTACT_TANGENTIAL_RESTITUTION, row),
                 bias = set_contact_value(set, CONTACT_BIAS, row);
    const double rounding = 4 * precision_epsilon(set->precision) * (first.terms + fabs(g0.n));
    struct reference_bounce bounce = {
        .bounces = g0.n < bounce_below && (bias <= 0 || (e > 0 && g0.n + bias < 0)),
        .is_tied = fabs(g0.n - bounce_below) <= rounding ||
                   (bias > 0 && e > 0 && fabs(g0.n + bias) <= rounding),
        .offset = {{.n = bias}, {.n = bias < 0 ? fmin(e * g0.n, bias) : e * g0.n}},
        .term_size = fmax(e, beta) * first.terms + fabs(bias) + length_of(surface.t)};
    for (size_t k = 0; k < MOST_AXES; k++) {
        bounce.offset[false].t[k] = -surface.t[k];
        bounce.offset[true].t[k] = beta * g0.t[k] - surface.t[k];
    }
    return bounce;
}

struct components reference_free(const struct set *set, const struct reference_contact *c,
                                 struct components offset)
{
    return components_sum(reference_before(set, c, true).g, 1, offset);
}

static struct components scaled(struct components x, double n, double t)
{
    return (struct components){.n = n * x.n, .t = {t * x.t[0], t * x.t[1], t * x.t[2]}};
}

struct components reference_wanted(const struct reference_contact *c, struct components j,
                                   struct components u)
{
    if (c->locked)
        return scaled(j, -c->kn, -c->kt);
    /* In units where kn is 1, so that it shows even where the impulse would underflow. */
    struct reference_contact unit = *c;
    unit.kn = 1;
    unit.kt /= c->kn;
    unit.reduced /= c->kn;
    for (size_t k = 0; k < MOST_AXES; k++)
        unit.c[k] /= c->kn;
    return scaled(c->law->update(&unit, scaled(j, c->kn, c->kn), u), 1, unit.kt);
}

double reference_size(struct components speeds)
{
    const double t = length_of(speeds.t);
    return isnan(speeds.n + t) ? INFINITY : fmax(fabs(speeds.n), t);
}
