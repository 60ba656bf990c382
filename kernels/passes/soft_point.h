/* The passes of a step at a single point in space. */
#ifndef CAROM_KERNELS_PASSES_SOFT_POINT_H
#define CAROM_KERNELS_PASSES_SOFT_POINT_H

#include "../model/soft_point.h"

#include "soft_space.h"

/* The bodies do not fit in the registers twice, so the last phase takes all the stages. */
enum { WORKING = 1, STAGES = 1 };

struct manifold {
    struct body *a, *b;
};

INLINE vec normal_velocity(struct slots at, const struct manifold *m)
{
    return velocity_between(at, *m->a, *m->b).n;
}

INLINE void add_normal(struct slots at, struct manifold *m, vec change)
{
    const struct geometry c = load_geometry(at);
    const struct tensors inertia = load_tensors(at);
    const struct vec3 p = times(change, c.n);
    apply_to_centres(p, m->a, m->b);
    if (FORM != FORM_ROUND)
        apply_moment(FORM, &c, &inertia, p, m->a, m->b);
}

INLINE void add_rolling(struct slots at, struct vec3 change, struct body *a, struct body *b)
{
    const struct tensors inertia = load_tensors(at);
    apply_rolling(FORM, &inertia, change, a, b);
}

INLINE void add_warm_start(struct slots at, struct manifold *m)
{
    apply_impulse(at, load_impulse(at), m->a, m->b);
    if (at.net->substep.rolls)
        add_rolling(at, load_vector(at, FIELD_JR), m->a, m->b);
}

/* Turns count to first order, as in 2D. */
INLINE void find_gaps(struct slots at)
{
    const struct components moved = velocity_between(at, gather_body(at, at.net->moves, END_A),
                                                     gather_body(at, at.net->moves, END_B));
    store_field(at, FIELD_GAP, load_field(at, FIELD_SEPARATION) + moved.n);
}

INLINE void resist_rolling(enum update update, struct slots at, struct manifold *m)
{
    add_rolling(at, count_rolling(update, at, minus(m->a->w, m->b->w)), m->a, m->b);
}

INLINE void resist_sliding(enum update update, struct slots at, struct manifold *m)
{
    const vec jn = load_working(update, at, IMPULSE_N);
    const struct vec3 slip =
        minus(velocity_between(at, *m->a, *m->b).t, load_vector(at, FIELD_SURFACE));
    const struct components trial = {
        jn, sticking_friction(load_vector(at, FIELD_NORMAL), load_field(at, FIELD_MT),
                              load_vector(at, working_field(update, IMPULSE_T)), slip)};
    const struct vec3 jt = within_cone(trial, load_field(at, FIELD_MU)).t;
    const struct vec3 change = count_vector(update, at, IMPULSE_T, jt);
    const struct geometry c = load_geometry(at);
    const struct tensors inertia = load_tensors(at);
    apply_to_centres(change, m->a, m->b);
    apply_moment(FORM, &c, &inertia, change, m->a, m->b);
}

enum { OVERLAPPED_UPDATES = 0 };

INLINE void measure_contacts(enum update update, struct slots at, struct body a, struct body b,
                             vec *working)
{
    (void)update, (void)at, (void)a, (void)b;
    working[0] = vec_zero();
}

INLINE void resolve_contacts(enum update update, size_t stage, struct slots at, vec *working)
{
    (void)update, (void)stage, (void)at, (void)working;
}

INLINE void apply_contacts(enum update update, struct slots at, const vec *working, struct body *a,
                           struct body *b)
{
    (void)working;
    EACH_INDEX (stage, SOFT_STAGES)
        take_stage(update, stage, at, &(struct manifold){a, b});
}

/* These two follow the list of impulses. The slip keeps its part along the normal. */
INLINE void relative_velocities(struct slots at, struct body a, struct body b, vec *g)
{
    const struct components linear = velocity_between(at, a, b);
    g[IMPULSE_N] = linear.n;
    put_vector(g + IMPULSE_T, minus(linear.t, load_vector(at, FIELD_SURFACE)));
    put_vector(g + IMPULSE_R, minus(a.w, b.w));
}

INLINE void apply_impulses(struct slots at, const vec *j, struct body *a, struct body *b)
{
    apply_impulse(at, (struct components){j[IMPULSE_N], vector_at(j + IMPULSE_T)}, a, b);
    add_rolling(at, vector_at(j + IMPULSE_R), a, b);
}

#endif
