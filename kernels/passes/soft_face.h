/* The passes of a step on a face in space. */
#ifndef CAROM_KERNELS_PASSES_SOFT_FACE_H
#define CAROM_KERNELS_PASSES_SOFT_FACE_H

#include "../model/soft_face.h"

#include "soft_space.h"

/* In the face's axes. */
struct manifold {
    struct vec3 centres;    /* of A relative to B: a velocity, or a movement */
    struct vec3 impulse;    /* on the centres, so far */
    struct side a, b;       /* B's vectors are reversed, so that both sides are treated alike */
    struct planar friction; /* the latest point's change, which is not yet in the rest */
    vec m;                  /* the sum of both inverse masses */
};

enum { WORKING_VECTORS = 7, WORKING = 3 * WORKING_VECTORS, STAGES = SOFT_STAGES };

INLINE struct manifold manifold_of(struct slots at, struct body a, struct body b)
{
    const struct axes axes = load_axes(at);
    /* Adding to -0 changes nothing, and so costs nothing. */
    const struct vec3 none = {-vec_zero(), -vec_zero(), -vec_zero()};
    return (struct manifold){.centres = in_axes(axes, minus(a.v, b.v)),
                             .impulse = none,
                             .a = {in_axes(axes, a.w), none},
                             .b = {minus(none, in_axes(axes, b.w)), none},
                             .m = a.m + b.m};
}

INLINE struct vec3 velocity_at(struct slots at, const struct manifold *m)
{
    return plus(m->centres,
                plus(cross(m->a.spin, load_arm(at, END_A)), cross(m->b.spin, load_arm(at, END_B))));
}

INLINE vec normal_velocity(struct slots at, const struct manifold *m)
{
    return velocity_at(at, m).x;
}

INLINE struct planar slip_of(struct slots at, const struct manifold *m)
{
    const struct vec3 v = velocity_at(at, m);
    if (!at.net->substep.drives)
        return planar_part(v);
    return (struct planar){v.y - load_field(at, FIELD_SURFACE_Y),
                           v.z - load_field(at, FIELD_SURFACE_Z)};
}

INLINE void add_normal(struct slots at, struct manifold *m, vec change)
{
    m->centres.x = m->centres.x + m->m * change;
    m->impulse.x = m->impulse.x + change;
    turn_by_normal(&m->a, own_tensor(at, END_A), load_arm(at, END_A), change);
    turn_by_normal(&m->b, own_tensor(at, END_B), load_arm(at, END_B), change);
}

INLINE void add_tangential(struct slots at, struct manifold *m, struct planar change)
{
    m->centres.y = m->centres.y + m->m * change.y;
    m->centres.z = m->centres.z + m->m * change.z;
    m->impulse.y = m->impulse.y + change.y;
    m->impulse.z = m->impulse.z + change.z;
    turn_by_moment(&m->a, own_tensor(at, END_A), moment_of(load_arm(at, END_A), change));
    turn_by_moment(&m->b, own_tensor(at, END_B), moment_of(load_arm(at, END_B), change));
}

/* The change is in world axes. */
INLINE void add_rolling(struct slots at, struct manifold *m, struct vec3 change)
{
    const struct vec3 moment = in_axes(load_axes(at), change);
    turn_by_moment(&m->a, own_tensor(at, END_A), moment);
    turn_by_moment(&m->b, own_tensor(at, END_B), moment);
}

INLINE void add_linear(struct slots at, struct manifold *m, struct components j)
{
    add_normal(at, m, j.n);
    add_tangential(at, m, planar_part(in_axes(load_axes(at), j.t)));
}

INLINE void add_warm_start(struct slots at, struct manifold *m)
{
    add_linear(at, m, load_impulse(at));
    if (at.net->substep.rolls)
        add_rolling(at, m, load_vector(at, FIELD_JR));
}

INLINE void find_gaps(struct slots at)
{
    const struct manifold moved = manifold_of(at, gather_body(at, at.net->moves, END_A),
                                              gather_body(at, at.net->moves, END_B));
    EACH_POINT (point, at)
        store_field(point, FIELD_GAP,
                    load_field(point, FIELD_SEPARATION) + normal_velocity(point, &moved));
}

INLINE void resist_rolling(enum update update, struct slots at, struct manifold *m)
{
    const struct vec3 spin = in_world(load_axes(at), plus(m->a.spin, m->b.spin));
    add_rolling(at, m, count_rolling(update, at, spin));
}

/* The change waits for the next stage. So another block's work follows the root and the division,
 * where work that depends on them would fill the processor's queue. */
INLINE void resist_sliding(enum update update, struct slots at, struct manifold *m)
{
    if (at.point > 0)
        add_tangential(point_of(at, at.point - 1), m, m->friction);
    const struct axes axes = load_axes(at);
    const struct planar before =
        planar_part(in_axes(axes, load_vector(at, working_field(update, IMPULSE_T))));
    const struct planar jt =
        sliding_impulse(before, load_field(at, FIELD_MT), slip_of(at, m),
                        load_field(at, FIELD_MU) * load_working(update, at, IMPULSE_N));
    m->friction = (struct planar){jt.y - before.y, jt.z - before.z};
    count_vector(update, at, IMPULSE_T, planar_in_world(axes, jt));
}

/* The warm start has no long chain. */
enum { OVERLAPPED_UPDATES = 1 << UPDATE_PUSH | 1 << UPDATE_RELAX };

INLINE void keep_working(const struct manifold *m, vec *working)
{
    const struct vec3 all[WORKING_VECTORS] = {m->centres,
                                              m->impulse,
                                              m->a.spin,
                                              m->a.moment,
                                              m->b.spin,
                                              m->b.moment,
                                              {m->m, m->friction.y, m->friction.z}};
    EACH_INDEX (k, WORKING_VECTORS)
        put_vector(working + 3 * k, all[k]);
}

INLINE struct manifold manifold_in(const vec *working)
{
    struct vec3 all[WORKING_VECTORS];
    EACH_INDEX (k, WORKING_VECTORS)
        all[k] = vector_at(working + 3 * k);
    return (struct manifold){
        all[0], all[1], {all[2], all[3]}, {all[4], all[5]}, planar_part(all[6]), all[6].x};
}

INLINE void measure_contacts(enum update update, struct slots at, struct body a, struct body b,
                             vec *working)
{
    (void)update;
    const struct manifold m = manifold_of(at, a, b);
    keep_working(&m, working);
}

INLINE void resolve_contacts(enum update update, size_t stage, struct slots at, vec *working)
{
    struct manifold m = manifold_in(working);
    take_stage(update, stage, at, &m);
    keep_working(&m, working);
}

/* A push has no impulse along the tangents, and no moment about the normal. */
INLINE void apply_manifold(bool is_push, struct slots at, const struct manifold *m, struct body *a,
                           struct body *b)
{
    const struct axes axes = load_axes(at);
    const struct vec3 on_a = m->a.moment, on_b = m->b.moment;
    apply_to_centres(is_push ? times(m->impulse.x, axes.x) : in_world(axes, m->impulse), a, b);
    a->w = plus(a->w, tensor_times(world_tensor(at, END_A),
                                   is_push ? planar_in_world(axes, planar_part(on_a))
                                           : in_world(axes, on_a)));
    b->w = minus(b->w, tensor_times(world_tensor(at, END_B),
                                    is_push ? planar_in_world(axes, planar_part(on_b))
                                            : in_world(axes, on_b)));
}

INLINE void apply_contacts(enum update update, struct slots at, const vec *working, struct body *a,
                           struct body *b)
{
    struct manifold m = manifold_in(working);
    if (has_friction(update))
        add_tangential(point_of(at, POINTS - 1), &m, m.friction);
    apply_manifold(update == UPDATE_PUSH, at, &m, a, b);
}

/* These two are for one point, and follow the list of impulses. */
INLINE void relative_velocities(struct slots at, struct body a, struct body b, vec *g)
{
    const struct manifold m = manifold_of(at, a, b);
    g[IMPULSE_N] = normal_velocity(at, &m);
    put_vector(g + IMPULSE_T, planar_in_world(load_axes(at), slip_of(at, &m)));
    put_vector(g + IMPULSE_R, minus(a.w, b.w));
}

INLINE void apply_impulses(struct slots at, const vec *j, struct body *a, struct body *b)
{
    struct manifold m = manifold_of(at, *a, *b);
    add_linear(at, &m, (struct components){j[IMPULSE_N], vector_at(j + IMPULSE_T)});
    add_rolling(at, &m, vector_at(j + IMPULSE_R));
    apply_manifold(false, at, &m, a, b);
}

#endif
