#include "reference_contact.h"

#include <math.h>

double length_of(const double a[MOST_AXES])
{
    return a[1] == 0 && a[2] == 0 ? fabs(a[0]) : hypot(hypot(a[0], a[1]), a[2]);
}

bool limit_length(double a[MOST_AXES], double limit)
{
    const double length = length_of(a);
    const bool is_longer = length > limit;
    for (size_t k = 0; is_longer && length > 0 && k < MOST_AXES; k++)
        a[k] = a[k] / length * fmax(limit, 0);
    return is_longer;
}

struct reference_contact reference_contact(const struct set *set, size_t row)
{
    const double friction = set_contact_value(set, CONTACT_FRICTION, row);
    struct reference_contact c;
    c.law = set->is_3d ? &reference_3d : &reference_2d;
    c.a = set->a[row];
    c.b = set->b[row];
    c.ma = set_body_value(set, BODY_INV_MASS, c.a);
    c.mb = set_body_value(set, BODY_INV_MASS, c.b);
    c.mu = friction < 0x1p40 ? friction : 0x1p40;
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

struct reference_components reference_impulse(const struct set *set, const struct reals *columns,
                                              size_t row)
{
    struct reference_components j = {.n = reals_at(columns[0], row)};
    for (size_t k = 1; k < set_space(set)->impulses; k++)
        j.t[k - 1] = reals_at(columns[k], row);
    return j;
}

static struct reference_components read_tangent(const struct set *set,
                                                const struct reference_contact *c,
                                                const enum contact_column *columns, size_t row)
{
    struct reference_components x = {0};
    for (size_t k = 0; k + 1 < set_space(set)->impulses; k++)
        x.t[k] = set_contact_value(set, columns[k], row);
    c->law->project(c, x.t);
    return x;
}

struct reference_components reference_warm_start(const struct set *set,
                                                 const struct reference_contact *c, size_t row)
{
    struct reference_components j = read_tangent(set, c, set_space(set)->impulse + 1, row);
    j.n = set_contact_value(set, CONTACT_JN, row);
    return j;
}

struct reference_components reference_surface(const struct set *set,
                                              const struct reference_contact *c, size_t row)
{
    return read_tangent(set, c, set_space(set)->surface, row);
}

struct reference_bounce reference_bounce(const struct set *set, size_t row, double bounce_below)
{
    const struct reference_contact c = reference_contact(set, row);
    double a[MOST_VELOCITIES], b[MOST_VELOCITIES];
    reference_initial(set, c.a, false, a);
    reference_initial(set, c.b, false, b);
    const struct reference_components g0 = reference_relative(&c, a, b),
                                      surface = reference_surface(set, &c, row);
    const double e = set_contact_value(set, CONTACT_RESTITUTION, row),
                 beta = set_contact_value(set, CONTACT_TANGENTIAL_RESTITUTION, row),
                 bias = set_contact_value(set, CONTACT_BIAS, row);
    const double terms = reference_term_size(&c, a, b);
    const double rounding = 4 * precision_epsilon(set->precision) * (terms + fabs(g0.n));
    struct reference_bounce bounce = {
        .bounces = g0.n < bounce_below && (bias <= 0 || (e > 0 && g0.n + bias < 0)),
        .is_tied = fabs(g0.n - bounce_below) <= rounding ||
                   (bias > 0 && e > 0 && fabs(g0.n + bias) <= rounding),
        .offset = {{.n = bias}, {.n = bias < 0 ? fmin(e * g0.n, bias) : e * g0.n}},
        .term_size = fmax(e, beta) * terms + fabs(bias) + length_of(surface.t)};
    for (size_t k = 0; k < MOST_AXES; k++) {
        bounce.offset[false].t[k] = -surface.t[k];
        bounce.offset[true].t[k] = beta * g0.t[k] - surface.t[k];
    }
    return bounce;
}

struct reference_components reference_free(const struct set *set, const struct reference_contact *c,
                                           struct reference_components offset)
{
    double a[MOST_VELOCITIES], b[MOST_VELOCITIES];
    reference_initial(set, c->a, true, a);
    reference_initial(set, c->b, true, b);
    return components_sum(reference_relative(c, a, b), 1, offset);
}

static struct reference_components scaled(struct reference_components x, double n, double t)
{
    return (struct reference_components){n * x.n, {t * x.t[0], t * x.t[1], t * x.t[2]}};
}

struct reference_components reference_wanted(const struct reference_contact *c,
                                             struct reference_components j,
                                             struct reference_components u)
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

double reference_size(struct reference_components speeds)
{
    const double t = length_of(speeds.t);
    return isnan(speeds.n + t) ? INFINITY : fmax(fabs(speeds.n), t);
}
