/* The 2D law of docs/law.md. */
#include "reference_contact.h"

#include <math.h>

/* Of a contact that has its kn, kt and c, and knows whether it is locked. */
static void reduce(const struct set *set, struct reference_contact *c, double coupling_terms)
{
    const double least = precision_min(set->precision);
    c->rho_terms = c->locked ? 0 : coupling_terms / c->kn;
    /* The floor damps a nearly singular contact. */
    const double exact = c->kt - *c->c * (*c->c / c->kn), lowest = c->kt * 0x1p-16;
    c->reduced = c->locked ? 0 : exact > lowest ? exact : lowest;
    c->reduced = c->reduced < least ? 0 : c->reduced;
}

static void describe_block(const struct set *set, size_t block, struct reference_contact *c)
{
    c->kn = local_entry(set, block, 0, 0);
    c->kt = local_entry(set, block, 1, 1);
    c->c[0] = (local_entry(set, block, 0, 1) + local_entry(set, block, 1, 0)) / 2;
    reduce(set, c, fabs(c->c[0]));
}

static void describe(const struct set *set, size_t row, struct reference_contact *c)
{
    c->nx = set_contact_value(set, CONTACT_NX, row);
    c->ny = set_contact_value(set, CONTACT_NY, row);
    if (!set_is_round(set, row)) {
        double rax = set_contact_value(set, CONTACT_RAX, row),
               ray = set_contact_value(set, CONTACT_RAY, row);
        double rbx = set_contact_value(set, CONTACT_RBX, row),
               rby = set_contact_value(set, CONTACT_RBY, row);
        double tx = c->ny, ty = -c->nx;
        c->an = rax * c->ny - ray * c->nx;
        c->at = rax * ty - ray * tx;
        c->bn = rbx * c->ny - rby * c->nx;
        c->bt = rbx * ty - rby * tx;
    } else {
        c->an = c->bn = 0;
        c->at = set_contact_value(set, CONTACT_RA, row);
        c->bt = -set_contact_value(set, CONTACT_RB, row);
    }
    c->arm[0] = sqrt(c->an * c->an + c->at * c->at);
    c->arm[1] = sqrt(c->bn * c->bn + c->bt * c->bt);
    c->ia = is_all_locked(set, c->a, true) ? 0 : set_body_value(set, BODY_INV_INERTIA, c->a);
    c->ib = is_all_locked(set, c->b, true) ? 0 : set_body_value(set, BODY_INV_INERTIA, c->b);
    const double m = c->ma + c->mb + c->compliance;
    c->kn = m + c->ia * c->an * c->an + c->ib * c->bn * c->bn;
    c->kt = m + c->ia * c->at * c->at + c->ib * c->bt * c->bt;
    c->kr = c->ia + c->ib;
    const double of_a = c->ia * c->an * c->at, of_b = c->ib * c->bn * c->bt;
    c->c[0] = of_a + of_b;
    c->c[1] = c->c[2] = 0;
    c->locked = c->kn < c->kt * 0x1p-36 || c->kn < precision_min(set->precision);
    reduce(set, c, fabs(of_a) + fabs(of_b));

    bool one_freedom = m == 0 && (c->ia == 0 || c->ib == 0);
    c->mu = one_freedom ? 0 : c->mu;
}

static struct components relative(const struct reference_contact *c, const double *a,
                                  const double *b)
{
    double dx = a[BODY_VX] - b[BODY_VX], dy = a[BODY_VY] - b[BODY_VY];
    return (struct components){
        (dx * c->nx + dy * c->ny) + (c->an * a[BODY_OMEGA] - c->bn * b[BODY_OMEGA]),
        {dx * c->ny - dy * c->nx + c->at * a[BODY_OMEGA] - c->bt * b[BODY_OMEGA]},
        {a[BODY_OMEGA] - b[BODY_OMEGA]}};
}

static double term_size(const struct reference_contact *c, const double *a, const double *b)
{
    return fabs(a[BODY_VX] - b[BODY_VX]) + fabs(a[BODY_VY] - b[BODY_VY]) +
           (fabs(c->an) + fabs(c->at)) * fabs(a[BODY_OMEGA]) +
           (fabs(c->bn) + fabs(c->bt)) * fabs(b[BODY_OMEGA]);
}

static void apply(const struct reference_contact *c, struct components j, double *a, double *b)
{
    const double jn = j.n, jt = *j.t, px = jn * c->nx + jt * c->ny, py = jn * c->ny - jt * c->nx;
    a[BODY_VX] += c->ma * px;
    a[BODY_VY] += c->ma * py;
    a[BODY_OMEGA] = a[BODY_OMEGA] + c->ia * (c->an * jn + c->at * jt) + c->ia * *j.r;
    b[BODY_VX] -= c->mb * px;
    b[BODY_VY] -= c->mb * py;
    b[BODY_OMEGA] = b[BODY_OMEGA] - c->ib * (c->bn * jn + c->bt * jt) - c->ib * *j.r;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the seam's type */
static double project(const struct reference_contact *c, double t[MOST_AXES])
{
    (void)c;
    (void)t;
    return 0;
}

static void tangents(const struct reference_contact *c, double t[2][MOST_AXES])
{
    (void)c;
    t[0][0] = 1;
    t[0][1] = t[0][2] = 0;
}

static struct components update(const struct reference_contact *c, struct components j,
                                struct components u)
{
    /* Separate: with no impulse at all, would it still be approaching? */
    const double jt = *j.t, un_free = u.n - c->kn * j.n - *c->c * jt;
    if (c->locked || un_free >= 0)
        return (struct components){.n = -j.n, .t = {-jt}};

    /* Stick: bring un and ut to 0, by elimination. */
    const double rho = *c->c / c->kn, dt = c->reduced == 0 ? 0 : -(*u.t - rho * u.n) / c->reduced,
                 dn = -u.n / c->kn - rho * dt;
    /* In a jam the cone sets no limit, so the law sets one. */
    const double slope = jt + dt > 0 ? c->mu : -c->mu, p = -un_free / c->kn,
                 most = slope * p * 0x1p24;
    if (1 + slope * rho < 0x1p-24 && fabs(jt + dt) > fabs(most))
        return (struct components){.n = p - rho * most - j.n, .t = {most - jt}};
    if (j.n + dn > 0 && fabs(jt + dt) <= c->mu * (j.n + dn))
        return (struct components){.n = dn, .t = {dt}};

    /* Slide: bring un to 0 with the impulse on the edge of the cone. */
    const double jn = -un_free / (c->kn + *c->c * slope);
    return (struct components){.n = jn - j.n, .t = {slope * jn - jt}};
}

const struct reference_law reference_2d = {.space = &space_2d,
                                           .describe = describe,
                                           .describe_block = describe_block,
                                           .relative = relative,
                                           .term_size = term_size,
                                           .apply = apply,
                                           .project = project,
                                           .tangents = tangents,
                                           .update = update};
