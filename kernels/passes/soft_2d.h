/* The passes of a step in the plane. */
#ifndef CAROM_KERNELS_PASSES_SOFT_2D_H
#define CAROM_KERNELS_PASSES_SOFT_2D_H

#include "../model/soft_2d.h"

#include "soft.h"

enum { WORKING_GN, WORKING_GT, WORKING_WA, WORKING_WB, WORKING_M, WORKING_JN, WORKING_JT, WORKING };

enum { STAGES = SOFT_STAGES };

struct manifold {
    struct motion velocity;
    struct inverse_masses masses;
    struct components impulse; /* on the centres, so far */
};

INLINE struct arms normal_arms(struct slots at)
{
    if (FORM == FORM_ROUND)
        return (struct arms){vec_zero(), vec_zero()};
    return (struct arms){load_field(at, FIELD_AN), load_field(at, FIELD_BN)};
}

INLINE struct arms tangent_arms(struct slots at)
{
    return (struct arms){load_field(at, FIELD_AT), load_field(at, FIELD_BT)};
}

INLINE void add_normal(struct slots at, struct manifold *m, vec change)
{
    apply_normal(FORM, &m->velocity, m->masses, normal_arms(at), change);
    m->impulse.n = m->impulse.n + change;
}

INLINE void add_tangential(struct slots at, struct manifold *m, vec change)
{
    apply_tangential(&m->velocity, m->masses, tangent_arms(at), change);
    m->impulse.t = m->impulse.t + change;
}

INLINE vec normal_velocity(struct slots at, const struct manifold *m)
{
    return along_normal(FORM, &m->velocity, normal_arms(at));
}

INLINE vec slip_of(struct slots at, const struct motion *velocity)
{
    const vec slip = along_tangent(velocity, tangent_arms(at));
    return at.net->substep.drives ? slip - load_field(at, FIELD_SURFACE_SPEED) : slip;
}

INLINE void add_impulses(struct slots at, struct manifold *m, vec jn, vec jt, vec jr)
{
    add_normal(at, m, jn);
    add_tangential(at, m, jt);
    apply_rolling(&m->velocity, m->masses, jr);
}

INLINE void add_warm_start(struct slots at, struct manifold *m)
{
    add_impulses(at, m, load_field(at, FIELD_JN), load_field(at, FIELD_JT),
                 at.net->substep.rolls ? load_field(at, FIELD_JR) : vec_zero());
}

INLINE void find_gaps(struct slots at)
{
    const real *moves = at.net->moves;
    const struct motion moved =
        relative_motion(load_field(at, FIELD_NX), load_field(at, FIELD_NY),
                        gather_body(at, moves, END_A), gather_body(at, moves, END_B));
    EACH_POINT (point, at)
        store_field(point, FIELD_GAP,
                    load_field(point, FIELD_SEPARATION) +
                        along_normal(FORM, &moved, normal_arms(point)));
}

INLINE void resist_rolling(enum update update, struct slots at, struct manifold *m)
{
    vec mass = vec_splat(1.0f) / vec_max(m->masses.ia + m->masses.ib, vec_splat(REAL_MIN));
    vec jr = resisting_impulse(load_working(update, at, IMPULSE_R), mass,
                               m->velocity.wa - m->velocity.wb,
                               load_field(at, FIELD_ROLLING) * load_working(update, at, IMPULSE_N));
    apply_rolling(&m->velocity, m->masses, count_impulse(update, at, IMPULSE_R, jr));
}

INLINE void resist_sliding(enum update update, struct slots at, struct manifold *m)
{
    vec jt = resisting_impulse(
        load_working(update, at, IMPULSE_T), load_field(at, FIELD_MT), slip_of(at, &m->velocity),
        load_field(at, FIELD_FRICTION) * load_working(update, at, IMPULSE_N));
    add_tangential(at, m, count_impulse(update, at, IMPULSE_T, jt));
}

enum { OVERLAPPED_UPDATES = EVERY_UPDATE };

INLINE void keep_working(const struct manifold *m, vec *working)
{
    working[WORKING_GN] = m->velocity.centres.n;
    working[WORKING_GT] = m->velocity.centres.t;
    working[WORKING_WA] = m->velocity.wa;
    working[WORKING_WB] = m->velocity.wb;
    working[WORKING_M] = m->masses.m;
    working[WORKING_JN] = m->impulse.n;
    working[WORKING_JT] = m->impulse.t;
}

INLINE void measure_contacts(enum update update, struct slots at, struct body a, struct body b,
                             vec *working)
{
    (void)update;
    /* Adding to -0 changes nothing, and so costs nothing. */
    const struct manifold m = {
        relative_motion(load_field(at, FIELD_NX), load_field(at, FIELD_NY), a, b),
        {.m = a.m + b.m},
        {-vec_zero(), -vec_zero()}};
    keep_working(&m, working);
}

INLINE struct manifold manifold_in(struct slots at, const vec *working)
{
    return (struct manifold){
        {{working[WORKING_GN], working[WORKING_GT]}, working[WORKING_WA], working[WORKING_WB]},
        {working[WORKING_M], load_field(at, FIELD_IA), load_field(at, FIELD_IB)},
        {working[WORKING_JN], working[WORKING_JT]}};
}

INLINE void resolve_contacts(enum update update, size_t stage, struct slots at, vec *working)
{
    struct manifold m = manifold_in(at, working);
    take_stage(update, stage, at, &m);
    keep_working(&m, working);
}

INLINE void apply_contacts(enum update update, struct slots at, const vec *working, struct body *a,
                           struct body *b)
{
    const vec nx = load_field(at, FIELD_NX), ny = load_field(at, FIELD_NY);
    const vec jn = working[WORKING_JN], jt = working[WORKING_JT];
    if (update == UPDATE_PUSH)
        apply_to_centres(jn * nx, jn * ny, a, b);
    else
        apply_to_centres(jn * nx + jt * ny, jn * ny - jt * nx, a, b);
    a->w = working[WORKING_WA];
    b->w = working[WORKING_WB];
}

/* These two are for one point, and follow the list of impulses. */
INLINE void relative_velocities(struct slots at, struct body a, struct body b, vec *g)
{
    const struct slots first = point_of(at, 0);
    const struct motion v =
        relative_motion(load_field(first, FIELD_NX), load_field(first, FIELD_NY), a, b);
    g[IMPULSE_N] = along_normal(FORM, &v, normal_arms(at));
    g[IMPULSE_T] = slip_of(at, &v);
    g[IMPULSE_R] = v.wa - v.wb;
}

INLINE void apply_impulses(struct slots at, const vec *j, struct body *a, struct body *b)
{
    const struct slots first = point_of(at, 0);
    vec working[WORKING];
    measure_contacts(UPDATE_BOUNCE, first, *a, *b, working);
    struct manifold m = manifold_in(first, working);
    add_impulses(at, &m, j[IMPULSE_N], j[IMPULSE_T], j[IMPULSE_R]);
    keep_working(&m, working);
    apply_contacts(UPDATE_BOUNCE, first, working, a, b);
}

#endif
