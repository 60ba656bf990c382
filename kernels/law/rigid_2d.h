/* The contact law, over the vector operations of an instruction set. docs/law.md derives it, in
 * the same letters. `form` is a constant in every caller, so round contacts get the leaner code.
 *
 * Every exact kernel gives the same bits because it runs these operations in this order. */
#ifndef CAROM_KERNELS_LAW_RIGID_2D_H
#define CAROM_KERNELS_LAW_RIGID_2D_H

#include "common.h"

struct body {
    vec vx, vy, w, m;
};

/* The two components of an impulse or of a relative velocity. */
struct components {
    vec n, t;
};

/* A contact's constants for one solve. */
struct contact {
    vec nx, ny, at, bt;
    vec ia, ib; /* in a round contact, already times at and bt */
    vec mn, mt, up;
    vec un_offset, ut_offset; /* un - gn and ut - gt */
    vec an, bn, rho, down;    /* general contacts only */
};

INLINE struct contact round_geometry(vec nx, vec ny, vec ra, vec rb)
{
    return (struct contact){.nx = nx, .ny = ny, .at = ra, .bt = -rb};
}

INLINE struct contact general_geometry(vec nx, vec ny, vec rax, vec ray, vec rbx, vec rby)
{
    return (struct contact){.nx = nx,
                            .ny = ny,
                            .an = rax * ny - ray * nx,
                            .at = -(rax * nx + ray * ny),
                            .bn = rbx * ny - rby * nx,
                            .bt = -(rbx * nx + rby * ny)};
}

INLINE struct components relative_velocity(enum form form, const struct contact *c, struct body a,
                                           struct body b)
{
    vec dx = a.vx - b.vx, dy = a.vy - b.vy;
    vec gn = dx * c->nx + dy * c->ny;
    vec gt = (dx * c->ny - dy * c->nx) + (c->at * a.w - c->bt * b.w);
    if (form != FORM_ROUND)
        gn = gn + (c->an * a.w - c->bn * b.w);
    return (struct components){gn, gt};
}

/* The velocity that the law drives to zero, un and ut, at a contact that does not yield. */
INLINE struct components formal_velocity(const struct contact *c, struct components g)
{
    return (struct components){g.n + c->un_offset, g.t + c->ut_offset};
}

INLINE struct components scaled(vec factor, struct components x)
{
    return (struct components){factor * x.n, factor * x.t};
}

INLINE struct components with_compliance(struct components u, vec compliance, struct components j)
{
    return (struct components){u.n + compliance * j.n, u.t + compliance * j.t};
}

struct stiffness {
    vec kn, kt;
    mask live; /* something can move along the normal */
};

INLINE struct stiffness stiffness_of(enum form form, const struct contact *c, vec ma, vec ia,
                                     vec mb, vec ib, vec compliance)
{
    vec m = linear_stiffness(ma, mb, compliance),
        kt = m + (ia * c->at * c->at + ib * c->bt * c->bt);
    vec kn = form == FORM_ROUND ? m : m + (ia * c->an * c->an + ib * c->bn * c->bn);
    return (struct stiffness){kn, kt, is_live(kn, kt)};
}

/* A hinged flap on a wall has one freedom. With friction its impulses would grow unbounded. */
INLINE vec usable_friction(enum form form, vec friction, vec m, vec ia, vec ib)
{
    const vec zero = vec_zero(), mu = capped_friction(friction);
    return form == FORM_ROUND ? mu : vec_select(vec_equal(m + vec_min(ia, ib), zero), zero, mu);
}

INLINE void set_general_masses(struct contact *c, struct stiffness k, vec coupling, vec mu)
{
    const vec zero = vec_zero(), one = vec_splat(1.0f), tiny = vec_splat(REAL_MIN);
    c->mn = vec_select(k.live, one / k.kn, zero);
    c->rho = vec_select(k.live, coupling / k.kn, zero);
    vec reduced = vec_max(k.kt - coupling * c->rho, k.kt * vec_splat(0x1p-16f));
    c->mt = vec_select(mask_and(k.live, vec_at_most(tiny, reduced)), one / reduced, zero);
    c->up = mu / vec_max(one + mu * c->rho, vec_splat(0x1p-24f));
    c->down = mu / vec_max(one - mu * c->rho, vec_splat(0x1p-24f));
}

/* Sets the effective masses and the cone, from the geometry and the inverse masses. */
INLINE struct stiffness set_masses(enum form form, struct contact *c, vec ma, vec ia, vec mb,
                                   vec ib, vec friction, vec compliance)
{
    const vec zero = vec_zero(), one = vec_splat(1.0f);
    const struct stiffness k = stiffness_of(form, c, ma, ia, mb, ib, compliance);
    const vec ia_at = ia * c->at, ib_bt = ib * c->bt;
    const vec mu = usable_friction(form, friction, linear_stiffness(ma, mb, compliance), ia, ib);

    if (form == FORM_ROUND) {
        c->mn = vec_select(k.live, one / k.kn, zero);
        c->ia = ia_at;
        c->ib = ib_bt;
        c->mt = vec_select(k.live, one / k.kt, zero);
        c->up = mu;
        return k;
    }
    c->ia = ia;
    c->ib = ib;
    set_general_masses(c, k, ia_at * c->an + ib_bt * c->bn, mu);
    return k;
}

/* `simple` promises no bias, no tangential restitution and the default bounce_below, so that every
 * contact bounces. */
INLINE void set_offsets(struct contact *c, struct material material, struct components g0,
                        vec bounce_below, bool simple)
{
    const vec zero = vec_zero();
    if (simple) {
        c->un_offset = material.restitution * g0.n;
        c->ut_offset = -zero; /* adding -0 changes nothing, and so costs nothing */
        return;
    }
    mask bounce = bounces(material, g0.n, bounce_below);
    c->un_offset = normal_offset(material, bounce, g0.n);
    c->ut_offset = vec_select(bounce, material.tangential_restitution * g0.t, zero);
}

INLINE void drive_surface(struct contact *c, vec surface_speed)
{
    c->ut_offset = c->ut_offset - surface_speed;
}

/* No kick acts along an axis that cannot move. */
INLINE struct body kicked(struct body body, vec i, vec kick_x, vec kick_y, vec kick_w)
{
    const vec zero = vec_zero();
    mask moves = vec_less(zero, body.m), turns = vec_less(zero, i);
    return (struct body){body.vx + vec_select(moves, kick_x, zero),
                         body.vy + vec_select(moves, kick_y, zero),
                         body.w + vec_select(turns, kick_w, zero), body.m};
}

INLINE struct components warm_impulse(struct stiffness k, struct components given)
{
    return (struct components){vec_select(k.live, given.n, vec_zero()),
                               vec_select(k.live, given.t, vec_zero())};
}

/* Solves the contact's own 2x2 problem: push just enough, then stick if the cone allows. */
INLINE struct components resolve(enum form form, const struct contact *c, struct components j,
                                 struct components u)
{
    if (form == FORM_ROUND) {
        vec jn = vec_max(j.n - c->mn * u.n, vec_zero());
        vec limit = c->up * jn;
        return (struct components){jn, vec_clamp(j.t - c->mt * u.t, -limit, limit)};
    }
    vec p = vec_max((j.n + c->rho * j.t) - c->mn * u.n, vec_zero());
    vec jt = vec_clamp(j.t - c->mt * (u.t - c->rho * u.n), -(c->down * p), c->up * p);
    return (struct components){vec_max(p - c->rho * jt, vec_zero()), jt};
}

/* The velocity for which that update is the one of a contact that dilates. */
INLINE struct components dilated(enum form form, const struct contact *c, struct components j,
                                 struct components u, vec most)
{
    const bool round = form == FORM_ROUND;
    const vec push = (round ? j.n : j.n + c->rho * j.t) - c->mn * u.n,
              friction = j.t - c->mt * (round ? u.t : u.t - c->rho * u.n);
    const vec mu = round ? c->up : vec_select(vec_less(friction, vec_zero()), c->down, c->up);
    return (struct components){u.n - dilation_of(push, vec_abs(friction), mu, c->mn, c->mt, most),
                               u.t};
}

INLINE void apply_to_centres(vec px, vec py, struct body *a, struct body *b)
{
    a->vx = a->vx + a->m * px;
    a->vy = a->vy + a->m * py;
    b->vx = b->vx - b->m * px;
    b->vy = b->vy - b->m * py;
}

INLINE void apply(enum form form, const struct contact *c, struct components j, struct body *a,
                  struct body *b)
{
    apply_to_centres(j.n * c->nx + j.t * c->ny, j.n * c->ny - j.t * c->nx, a, b);
    a->w = a->w + c->ia * (form == FORM_ROUND ? j.t : c->an * j.n + c->at * j.t);
    b->w = b->w - c->ib * (form == FORM_ROUND ? j.t : c->bn * j.n + c->bt * j.t);
}

INLINE struct components sum(struct components a, struct components b)
{
    return (struct components){a.n + b.n, a.t + b.t};
}

INLINE struct components difference(struct components to, struct components from)
{
    return (struct components){to.n - from.n, to.t - from.t};
}

INLINE vec dot(struct components a, struct components b)
{
    return a.n * b.n + a.t * b.t;
}

/* Of a contact whose masses are set. */
INLINE struct components stiffness_between(enum form form, const struct contact *c, struct body a,
                                           struct body b, vec compliance)
{
    const vec m = linear_stiffness(a.m, b.m, compliance);
    if (form == FORM_ROUND)
        return (struct components){m, m + (c->ia * c->at + c->ib * c->bt)};
    return (struct components){m + (c->ia * c->an * c->an + c->ib * c->bn * c->bn),
                               m + (c->ia * c->at * c->at + c->ib * c->bt * c->bt)};
}

struct correction {
    struct components impulse, velocity;
};

/* What one more update would ask for. It works in increments: under a heavy load the difference of
 * two impulses rounds to 0 while the body still sinks. The velocity is not taken from the impulse,
 * which may have underflowed. */
INLINE struct correction correction_of(enum form form, const struct contact *c, struct components j,
                                       struct components u, struct components k)
{
    const bool round = form == FORM_ROUND;
    const vec load = round ? j.n : j.n + c->rho * j.t, slip = round ? u.t : u.t - c->rho * u.n;
    const vec dp = vec_max(-(c->mn * u.n), -load), p = load + dp;
    const vec low = -((round ? c->up : c->down) * p) - j.t, high = c->up * p - j.t;
    const vec dt = vec_clamp(-(c->mt * slip), low, high);
    const vec push = vec_max(-(k.n * c->mn * u.n), -(k.n * load));
    return (struct correction){{round ? dp : dp - c->rho * dt, dt},
                               {round ? push : push - k.n * c->rho * dt,
                                vec_clamp(-(k.t * c->mt * slip), k.t * low, k.t * high)}};
}

INLINE vec residual_of(struct correction correction)
{
    return vec_max(vec_abs(correction.velocity.n), vec_abs(correction.velocity.t));
}

#endif
