#include "reference_contact.h"

#include <math.h>

struct reference_contact reference_contact(const struct set *set, size_t row)
{
    struct reference_contact c = {.a = set->a[row],
                                  .b = set->b[row],
                                  .nx = set_contact_value(set, CONTACT_NX, row),
                                  .ny = set_contact_value(set, CONTACT_NY, row)};
    if (set_is_general(set)) {
        double rax = set_contact_value(set, CONTACT_RAX, row),
               ray = set_contact_value(set, CONTACT_RAY, row);
        double rbx = set_contact_value(set, CONTACT_RBX, row),
               rby = set_contact_value(set, CONTACT_RBY, row);
        double tx = c.ny, ty = -c.nx;
        c.an = rax * c.ny - ray * c.nx;
        c.at = rax * ty - ray * tx;
        c.bn = rbx * c.ny - rby * c.nx;
        c.bt = rbx * ty - rby * tx;
    } else {
        c.at = set_contact_value(set, CONTACT_RA, row);
        c.bt = -set_contact_value(set, CONTACT_RB, row);
    }
    c.ma = set_body_value(set, BODY_INV_MASS, c.a);
    c.mb = set_body_value(set, BODY_INV_MASS, c.b);
    c.ia = set_body_value(set, BODY_INV_INERTIA, c.a);
    c.ib = set_body_value(set, BODY_INV_INERTIA, c.b);
    c.kn = c.ma + c.mb + c.ia * c.an * c.an + c.ib * c.bn * c.bn;
    c.kt = c.ma + c.mb + c.ia * c.at * c.at + c.ib * c.bt * c.bt;
    c.c = c.ia * c.an * c.at + c.ib * c.bn * c.bt;
    c.locked = c.kn < c.kt * 0x1p-36 || c.kn < precision_min(set->precision);
    /* The floor damps a nearly singular contact. */
    c.reduced = c.locked ? 0 : fmax(c.kt - c.c * (c.c / c.kn), c.kt * 0x1p-16);
    c.reduced = c.reduced < precision_min(set->precision) ? 0 : c.reduced;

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
    bool can_move = reference_inverse_mass(set, body, axis) > 0;
    return can_move ? set_body_value(set, (enum body_column)(BODY_KICK_X + axis), body) : 0;
}

struct reference_components reference_relative(const struct reference_contact *c, const double *a,
                                               const double *b)
{
    double dx = a[BODY_VX] - b[BODY_VX], dy = a[BODY_VY] - b[BODY_VY];
    return (struct reference_components){
        (dx * c->nx + dy * c->ny) + (c->an * a[BODY_OMEGA] - c->bn * b[BODY_OMEGA]),
        dx * c->ny - dy * c->nx + c->at * a[BODY_OMEGA] - c->bt * b[BODY_OMEGA]};
}

struct reference_components reference_update(const struct reference_contact *c,
                                             struct reference_components j,
                                             struct reference_components u)
{
    /* Separate: with no impulse at all, would it still be approaching? */
    double un_free = u.n - c->kn * j.n - c->c * j.t;
    if (c->locked || un_free >= 0)
        return (struct reference_components){-j.n, -j.t};

    /* Stick: bring un and ut to 0, by elimination. */
    const double rho = c->c / c->kn;
    struct reference_components stick;
    stick.t = c->reduced == 0 ? 0 : -(u.t - rho * u.n) / c->reduced;
    stick.n = -u.n / c->kn - rho * stick.t;
    if (j.n + stick.n > 0 && fabs(j.t + stick.t) <= c->mu * (j.n + stick.n))
        return stick;

    /* Slide: bring un to 0 with the impulse on the edge of the cone. */
    double slope = j.t + stick.t > 0 ? c->mu : -c->mu, jn = -un_free / (c->kn + c->c * slope);
    return (struct reference_components){jn - j.n, slope * jn - j.t};
}

struct reference_components reference_wanted(const struct reference_contact *c,
                                             struct reference_components j,
                                             struct reference_components u)
{
    if (c->locked)
        return (struct reference_components){-c->kn * j.n, -c->kt * j.t};
    /* In units where kn is 1, so that it shows even where the impulse would underflow. */
    const struct reference_contact unit = {.kn = 1,
                                           .kt = c->kt / c->kn,
                                           .c = c->c / c->kn,
                                           .reduced = c->reduced / c->kn,
                                           .mu = c->mu};
    const struct reference_components change =
        reference_update(&unit, (struct reference_components){c->kn * j.n, c->kn * j.t}, u);
    return (struct reference_components){change.n, unit.kt * change.t};
}

double reference_size(struct reference_components speeds)
{
    return isnan(speeds.n + speeds.t) ? INFINITY : fmax(fabs(speeds.n), fabs(speeds.t));
}

void reference_initial(const struct set *set, size_t body, bool kicked, double v[VELOCITIES])
{
    for (size_t axis = 0; axis < VELOCITIES; axis++)
        v[axis] = set_body_value(set, axis, body) + (kicked ? reference_kick(set, body, axis) : 0);
}

double reference_inverse_mass(const struct set *set, size_t body, size_t axis)
{
    return set_body_value(set, axis == BODY_OMEGA ? BODY_INV_INERTIA : BODY_INV_MASS, body);
}

double reference_term_size(const struct reference_contact *c, const double *a, const double *b)
{
    return fabs(a[BODY_VX] - b[BODY_VX]) + fabs(a[BODY_VY] - b[BODY_VY]) +
           (fabs(c->an) + fabs(c->at)) * fabs(a[BODY_OMEGA]) +
           (fabs(c->bn) + fabs(c->bt)) * fabs(b[BODY_OMEGA]);
}

struct reference_bounce reference_bounce(const struct set *set, size_t row, double bounce_below)
{
    const struct reference_contact c = reference_contact(set, row);
    double a[VELOCITIES], b[VELOCITIES];
    reference_initial(set, c.a, false, a);
    reference_initial(set, c.b, false, b);
    const struct reference_components g0 = reference_relative(&c, a, b);
    const double e = set_contact_value(set, CONTACT_RESTITUTION, row),
                 beta = set_contact_value(set, CONTACT_TANGENTIAL_RESTITUTION, row),
                 bias = set_contact_value(set, CONTACT_BIAS, row),
                 surface_speed = set_contact_value(set, CONTACT_SURFACE_SPEED, row);
    const double terms = reference_term_size(&c, a, b);
    const double rounding = 4 * precision_epsilon(set->precision) * (terms + fabs(g0.n));
    return (struct reference_bounce){
        .bounces = g0.n < bounce_below && (bias <= 0 || (e > 0 && g0.n + bias < 0)),
        .is_tied = fabs(g0.n - bounce_below) <= rounding ||
                   (bias > 0 && e > 0 && fabs(g0.n + bias) <= rounding),
        .offset = {{bias, -surface_speed},
                   {bias < 0 ? fmin(e * g0.n, bias) : e * g0.n, beta * g0.t - surface_speed}},
        .term_size = fmax(e, beta) * terms + fabs(bias) + fabs(surface_speed)};
}

struct reference_components reference_free(const struct set *set, const struct reference_contact *c,
                                           struct reference_components offset)
{
    double a[VELOCITIES], b[VELOCITIES];
    reference_initial(set, c->a, true, a);
    reference_initial(set, c->b, true, b);
    const struct reference_components g = reference_relative(c, a, b);
    return (struct reference_components){g.n + offset.n, g.t + offset.t};
}
