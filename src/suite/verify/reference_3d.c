/* The 3D law of docs/law.md. A sphere contact is a general one here, and W is worked out
 * in a frame of the normal and two tangents, from what unit impulses do to the bodies. */
#include "reference_contact.h"

#include <math.h>

enum { SPIN = 3 }; /* where it starts among a body's velocities */

static void cross(const double a[3], const double b[3], double product[3])
{
    product[0] = a[1] * b[2] - a[2] * b[1];
    product[1] = a[2] * b[0] - a[0] * b[2];
    product[2] = a[0] * b[1] - a[1] * b[0];
}

static void add_scaled(double sum[3], double factor, const double x[3])
{
    for (size_t k = 0; k < 3; k++)
        sum[k] += factor * x[k];
}

static void normalise(double x[3])
{
    const double length = sqrt(dot_product(x, x));
    for (size_t k = 0; k < 3; k++)
        x[k] /= length;
}

static void add_spin(double spin[3], double sign, const double i[TENSOR_ENTRIES],
                     const double moment[3])
{
    spin[0] += sign * (i[0] * moment[0] + i[3] * moment[1] + i[4] * moment[2]);
    spin[1] += sign * (i[3] * moment[0] + i[1] * moment[1] + i[5] * moment[2]);
    spin[2] += sign * (i[4] * moment[0] + i[5] * moment[1] + i[2] * moment[2]);
}

static double project(const struct reference_contact *c, double t[MOST_AXES])
{
    const double along = dot_product(t, c->n);
    add_scaled(t, -along, c->n);
    return along;
}

static void tangents(const struct reference_contact *c, double t[2][MOST_AXES])
{
    const bool near_x = fabs(c->n[0]) > 0.7;
    t[0][0] = !near_x;
    t[0][1] = near_x;
    t[0][2] = 0;
    project(c, t[0]);
    normalise(t[0]);
    cross(c->n, t[0], t[1]);
}

static struct components relative(const struct reference_contact *c, const double *a,
                                  const double *b)
{
    double of_a[3], of_b[3];
    struct components g;
    cross(a + SPIN, c->r[0], of_a);
    cross(b + SPIN, c->r[1], of_b);
    for (size_t k = 0; k < 3; k++) {
        g.t[k] = (a[k] - b[k]) + (of_a[k] - of_b[k]);
        g.r[k] = a[SPIN + k] - b[SPIN + k];
    }
    g.n = project(c, g.t);
    return g;
}

static double term_size(const struct reference_contact *c, const double *a, const double *b)
{
    double size = 0;
    for (size_t k = 0; k < 3; k++)
        size += fabs(a[k] - b[k]) + c->arm[0] * fabs(a[SPIN + k]) + c->arm[1] * fabs(b[SPIN + k]);
    return size;
}

static void apply(const struct reference_contact *c, struct components j, double *a, double *b)
{
    double *whole = j.t, moment[3];
    add_scaled(whole, j.n, c->n);
    add_scaled(a, c->ma, whole);
    add_scaled(b, -c->mb, whole);
    cross(c->r[0], whole, moment);
    add_spin(a + SPIN, 1, c->inv_inertia[0], moment);
    cross(c->r[1], whole, moment);
    add_spin(b + SPIN, -1, c->inv_inertia[1], moment);
    if (j.r[0] != 0 || j.r[1] != 0 || j.r[2] != 0) {
        add_spin(a + SPIN, 1, c->inv_inertia[0], j.r);
        add_spin(b + SPIN, -1, c->inv_inertia[1], j.r);
    }
}

struct frame {
    double t[2][3];
    double nn, nt[2], tt[2][2]; /* the entries of W */
};

static struct components response(const struct reference_contact *c, struct components j)
{
    double a[MOST_VELOCITIES] = {0}, b[MOST_VELOCITIES] = {0};
    apply(c, j, a, b);
    return components_sum(relative(c, a, b), c->compliance, j);
}

static struct frame frame_of(const struct reference_contact *c)
{
    struct frame w;
    tangents(c, w.t);
    w.nn = response(c, (struct components){.n = 1}).n;
    for (size_t k = 0; k < 2; k++) {
        const double *t = w.t[k];
        const struct components g = response(c, (struct components){.t = {t[0], t[1], t[2]}});
        w.nt[k] = g.n;
        w.tt[k][0] = dot_product(g.t, w.t[0]);
        w.tt[k][1] = dot_product(g.t, w.t[1]);
    }
    return w;
}

static bool has_one_freedom(const struct frame *w)
{
    const double trace = w->nn + w->tt[0][0] + w->tt[1][1];
    const double minors = w->nn * (w->tt[0][0] + w->tt[1][1]) - w->nt[0] * w->nt[0] -
                          w->nt[1] * w->nt[1] + w->tt[0][0] * w->tt[1][1] -
                          w->tt[0][1] * w->tt[0][1];
    return minors < trace * trace * 0x1p-16;
}

static double rolling_stiffness(const struct reference_contact *c)
{
    double sum[TENSOR_ENTRIES], square = 0;
    for (size_t k = 0; k < TENSOR_ENTRIES; k++)
        sum[k] = c->inv_inertia[0][k] + c->inv_inertia[1][k];
    const double mean = (sum[0] + sum[1] + sum[2]) / 3;
    for (size_t k = 0; k < 3; k++)
        square += (sum[k] - mean) * (sum[k] - mean) + 2 * sum[3 + k] * sum[3 + k];
    return mean + sqrt(square * 2 / 3);
}

static void read_geometry(const struct set *set, size_t row, struct reference_contact *c)
{
    for (size_t k = 0; k < 3; k++)
        c->n[k] = set_contact_value(set, space_3d.normal[k], row);
    normalise(c->n);
    const double ra = set_contact_value(set, CONTACT_RA, row),
                 rb = set_contact_value(set, CONTACT_RB, row);
    for (size_t k = 0; k < 3; k++) { /* either the arms or the radii are 0 */
        c->r[0][k] = set_contact_value(set, space_3d.arm_a[k], row) - ra * c->n[k];
        c->r[1][k] = set_contact_value(set, space_3d.arm_b[k], row) + rb * c->n[k];
    }
}

static void take_masses(const struct frame *w, struct reference_contact *c)
{
    const double half_gap = (w->tt[0][0] - w->tt[1][1]) / 2;
    c->kn = w->nn;
    c->kt = c->reduced =
        (w->tt[0][0] + w->tt[1][1]) / 2 + sqrt(half_gap * half_gap + w->tt[0][1] * w->tt[0][1]);
    for (size_t k = 0; k < 3; k++)
        c->c[k] = w->nt[0] * w->t[0][k] + w->nt[1] * w->t[1][k];
    c->rho_terms = 0; /* Jt is cut to the cone last */
}

static void describe_block(const struct set *set, size_t block, struct reference_contact *c)
{
    struct frame w = {.nn = local_entry(set, block, 0, 0)};
    c->n[2] = 1;
    tangents(c, w.t);
    for (size_t k = 0; k < 2; k++) {
        w.nt[k] = local_entry(set, block, 1 + k, 0);
        for (size_t other = 0; other < 2; other++)
            w.tt[k][other] = (local_entry(set, block, 1 + k, 1 + other) +
                              local_entry(set, block, 1 + other, 1 + k)) /
                             2;
    }
    take_masses(&w, c);
}

static void describe(const struct set *set, size_t row, struct reference_contact *c)
{
    read_geometry(set, row, c);
    double turning = 0;
    for (size_t side = 0; side < 2; side++) {
        double *i = c->inv_inertia[side];
        const double square = dot_product(c->r[side], c->r[side]);
        set_inv_inertia(set, side ? c->b : c->a, i);
        if (is_all_locked(set, side ? c->b : c->a, true))
            memset(i, 0, sizeof c->inv_inertia[side]);
        c->arm[side] = sqrt(square);
        turning += fmax(i[0], fmax(i[1], i[2])) * square;
    }
    const struct frame w = frame_of(c);
    take_masses(&w, c);
    c->kr = rolling_stiffness(c);

    const bool pinned = c->ma + c->mb + c->compliance == 0;
    c->locked = c->kn < c->kt * 0x1p-36 || c->kn < precision_min(set->precision) ||
                (pinned && c->kn < turning * 0x1p-16);
    c->mu = pinned && has_one_freedom(&w) ? 0 : c->mu;
}

static struct components update(const struct reference_contact *c, struct components j,
                                struct components u)
{
    const struct components none = {0};
    if (c->locked)
        return components_sum(none, -1, j);
    struct components change = {.n = fmax(-u.n / c->kn, -j.n)};
    for (size_t k = 0; c->mu > 0 && k < 3; k++)
        change.t[k] = -(u.t[k] + c->c[k] * change.n) / c->kt;
    project(c, change.t);

    /* While it sticks the change stands as it is, which keeps its digits under a heavy load. */
    struct components next = components_sum(j, 1, change);
    project(c, next.t);
    if (limit_length(next.t, c->mu * next.n))
        for (size_t k = 0; k < 3; k++)
            change.t[k] = next.t[k] - j.t[k];
    return change;
}

/* The impulse that makes un 0 and the slip -lambda*Jt, where q is u with no impulse. */
static struct components impulse_for(const struct frame *w, struct components q, double lambda)
{
    double s[2][2], slip[2]; /* with Jn eliminated */
    for (size_t k = 0; k < 2; k++) {
        slip[k] = dot_product(q.t, w->t[k]) - w->nt[k] / w->nn * q.n;
        for (size_t other = 0; other < 2; other++)
            s[k][other] =
                w->tt[k][other] - w->nt[k] / w->nn * w->nt[other] + (k == other ? lambda : 0);
    }
    const double ratio = s[1][0] / s[0][0],
                 second = -(slip[1] - ratio * slip[0]) / (s[1][1] - ratio * s[0][1]),
                 first = -(slip[0] + s[0][1] * second) / s[0][0];
    struct components j = {.n = -(q.n + w->nt[0] * first + w->nt[1] * second) / w->nn};
    add_scaled(j.t, first, w->t[0]);
    add_scaled(j.t, second, w->t[1]);
    return j;
}

static bool is_in_cone(const struct reference_contact *c, struct components j)
{
    return length_of(j.t) <= c->mu * j.n;
}

/* The least lambda is not quite 0, since W may be singular. */
static struct components impulse_alone(const struct reference_contact *c, struct components q)
{
    if (c->locked || q.n >= 0)
        return (struct components){0};
    if (c->mu == 0)
        return (struct components){.n = -q.n / c->kn};
    const struct frame w = frame_of(c);
    double outside = c->kt * 0x1p-50, inside = c->kt;
    if (is_in_cone(c, impulse_for(&w, q, outside)))
        return impulse_for(&w, q, outside);
    while (!is_in_cone(c, impulse_for(&w, q, inside)) && inside < 0x1p900)
        inside *= 16;
    while (inside > outside * (1 + 0x1p-50)) {
        const double middle =
            inside > 4 * outside ? sqrt(outside) * sqrt(inside) : (outside + inside) / 2;
        *(is_in_cone(c, impulse_for(&w, q, middle)) ? &inside : &outside) = middle;
    }
    return impulse_for(&w, q, inside);
}

static struct components settle(const struct reference_contact *c, struct components j,
                                struct components u)
{
    return components_sum(impulse_alone(c, components_sum(u, -1, response(c, j))), -1, j);
}

const struct reference_law reference_3d = {.space = &space_3d,
                                           .describe = describe,
                                           .describe_block = describe_block,
                                           .relative = relative,
                                           .term_size = term_size,
                                           .apply = apply,
                                           .project = project,
                                           .tangents = tangents,
                                           .update = update,
                                           .settle = settle};
