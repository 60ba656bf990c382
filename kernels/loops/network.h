/* The loops over a network's slots: prepare, warm start, sweep and residual. */
#ifndef CAROM_KERNELS_LOOPS_NETWORK_H
#define CAROM_KERNELS_LOOPS_NETWORK_H

#include "transfer.h"

enum { END_A, END_B, ENDS };
enum pass { PASS_WARM_START, PASS_SWEEP };

/* Scalar blocks are short enough for the processor to overlap them by itself. */
#define OVERLAPS (VEC_WIDTH > 1)

INLINE struct body gather_body(const struct network *net, const float *quads, size_t slot,
                               size_t end)
{
    struct quad q = KERNEL_GATHER(quads, net->ends + slot * ENDS + end, ENDS);
    return (struct body){q.x, q.y, q.z, q.w};
}

INLINE void scatter_body(const struct network *net, size_t slot, size_t end, struct body body)
{
    vec_scatter(net->state, net->ends + slot * ENDS + end, ENDS,
                (struct quad){body.vx, body.vy, body.w, body.m});
}

/* With `alone`, every lane gets the one contact in `lane`. */
INLINE vec load_field(enum form form, const struct network *net, size_t block, size_t lane,
                      size_t field, bool alone)
{
    return alone ? vec_splat(*layout_at(form, net, block, lane, field))
                 : layout_load(form, net, block, lane, field);
}

INLINE struct contact load_constants(enum form form, const struct network *net, size_t block,
                                     size_t lane, bool alone)
{
    struct contact c = {.rho = vec_zero()};
#define LOAD(member) c.member = load_field(form, net, block, lane, FIELD(member), alone);
    EACH_ROUND_CONSTANT(LOAD)
    if (form == FORM_GENERAL) {
        EACH_GENERAL_CONSTANT(LOAD)
    }
#undef LOAD
    return c;
}

INLINE void store_constants(enum form form, const struct network *net, size_t block, size_t lane,
                            const struct contact *c)
{
#define STORE(member) layout_store(form, net, block, lane, FIELD(member), c->member);
    EACH_ROUND_CONSTANT(STORE)
    if (form == FORM_GENERAL) {
        EACH_GENERAL_CONSTANT(STORE)
    }
#undef STORE
}

INLINE struct components load_impulse(enum form form, const struct network *net, size_t block,
                                      size_t lane, bool alone)
{
    return (struct components){load_field(form, net, block, lane, FIELD_JN, alone),
                               load_field(form, net, block, lane, FIELD_JT, alone)};
}

INLINE void store_impulse(enum form form, const struct network *net, size_t block, size_t lane,
                          struct components j)
{
    layout_store(form, net, block, lane, FIELD_JN, j.n);
    layout_store(form, net, block, lane, FIELD_JT, j.t);
}

INLINE struct quad gather_filed(enum form form, const struct network *net, size_t block,
                                size_t lane, size_t which)
{
    size_t stride = layout_filed(form, net, 0, 1) - layout_filed(form, net, 0, 0);
    return gather_evenly(net->storage + layout_filed(form, net, block, lane) + which, stride);
}

INLINE bool prepare(enum form form, const struct network *shared, size_t begin, size_t end)
{
    const struct network net = *shared;
    const vec bounce_below = vec_splat(net.bounce_below);
    mask good = mask_true();
    for (size_t block = begin; block < end; block += LANES) {
        /* All that was filed is read first, for the constants may overwrite it. */
        struct quad geometry[KERNEL_PARTS], material[KERNEL_PARTS], arms[KERNEL_PARTS];
        EACH_PART (part) {
            size_t lane = part * VEC_WIDTH;
            geometry[part] = gather_filed(form, &net, block, lane, FILED_GEOMETRY);
            material[part] = gather_filed(form, &net, block, lane, FILED_MATERIAL);
            arms[part] = form == FORM_GENERAL
                             ? gather_filed(form, &net, block, lane, FILED_NORMAL_ARMS)
                             : geometry[part];
        }
        for (size_t part = 0; part < KERNEL_PARTS; part++) {
            size_t lane = part * VEC_WIDTH, slot = block + lane;
            struct quad g = geometry[part], f = material[part];
            struct contact c = {
                .nx = g.x, .ny = g.y, .at = g.z, .bt = g.w, .an = arms[part].x, .bn = arms[part].y};
            struct material m = {f.x, f.y, f.z, f.w};

            /* The fourth float of an initial quad is the inverse inertia. */
            struct body a = gather_body(&net, net.initial, slot, END_A);
            struct body b = gather_body(&net, net.initial, slot, END_B);
            struct components g0 = relative_velocity(form, &c, a, b);
            set_offsets(&c, m, g0, bounce_below, false);
            struct stiffness k =
                set_masses(form, &c, gather_body(&net, net.state, slot, END_A).m, a.m,
                           gather_body(&net, net.state, slot, END_B).m, b.m, m.friction);
            good = mask_and(good, is_finite(overflow_witness(form, k, g0)));

            struct components j = {vec_zero(), vec_zero()};
            if (net.warm)
                j = warm_impulse(k, load_impulse(form, &net, block, lane, false));
            store_constants(form, &net, block, lane, &c);
            store_impulse(form, &net, block, lane, j);
        }
    }
    return mask_all(good);
}

/* A block's bodies, and what is to be done to them, on its way through a pass. */
struct block_state {
    vec a[QUAD][KERNEL_PARTS], b[QUAD][KERNEL_PARTS];
    vec n[KERNEL_PARTS], t[KERNEL_PARTS]; /* first the velocity, then the change of impulse */
};

INLINE struct body body_in(vec bodies[QUAD][KERNEL_PARTS], size_t part)
{
    return (struct body){bodies[0][part], bodies[1][part], bodies[2][part], bodies[3][part]};
}

INLINE void put_body(vec bodies[QUAD][KERNEL_PARTS], size_t part, struct body body)
{
    bodies[0][part] = body.vx;
    bodies[1][part] = body.vy;
    bodies[2][part] = body.w;
    bodies[3][part] = body.m;
}

INLINE void gather_block(enum form form, const struct network *net, size_t block,
                         struct block_state *f)
{
    EACH_PART (part) {
        put_body(f->a, part, gather_body(net, net->state, block + part * VEC_WIDTH, END_A));
        put_body(f->b, part, gather_body(net, net->state, block + part * VEC_WIDTH, END_B));
    }
    EACH_PART_AT_ONCE (part) {
        struct contact c = load_constants(form, net, block, part * VEC_WIDTH, false);
        struct components u = formal_velocity(
            &c, relative_velocity(form, &c, body_in(f->a, part), body_in(f->b, part)));
        f->n[part] = u.n;
        f->t[part] = u.t;
    }
}

INLINE void resolve_block(enum form form, enum pass pass, const struct network *net, size_t block,
                          struct block_state *f)
{
    EACH_PART_AT_ONCE (part) {
        size_t lane = part * VEC_WIDTH;
        struct components change = load_impulse(form, net, block, lane, false);
        if (pass == PASS_SWEEP) {
            struct contact c = load_constants(form, net, block, lane, false);
            struct components j =
                resolve(form, &c, change, (struct components){f->n[part], f->t[part]});
            store_impulse(form, net, block, lane, j);
            change = difference(j, change);
        }
        f->n[part] = change.n;
        f->t[part] = change.t;
    }
}

INLINE void scatter_block(enum form form, const struct network *net, size_t block,
                          struct block_state *f)
{
    EACH_PART_AT_ONCE (part) {
        struct contact c = load_constants(form, net, block, part * VEC_WIDTH, false);
        struct body a = body_in(f->a, part), b = body_in(f->b, part);
        apply(form, &c, (struct components){f->n[part], f->t[part]}, &a, &b);
        put_body(f->a, part, a);
        put_body(f->b, part, b);
    }
    EACH_PART (part) {
        scatter_body(net, block + part * VEC_WIDTH, END_A, body_in(f->a, part));
        scatter_body(net, block + part * VEC_WIDTH, END_B, body_in(f->b, part));
    }
}

/* One block is a single chain of some 90 cycles, so the next is gathered while this one resolves.
 * Separate passes over many blocks, and a pipeline three blocks deep, were both slower. */
INLINE void run_blocks(enum form form, enum pass pass, const struct network *shared, size_t begin,
                       size_t end)
{
    const struct network net = *shared;
    struct block_state current, next;
    size_t block = begin;
    if (begin == end)
        return;
    gather_block(form, &net, block, &current);
    for (; block + LANES < end; block += LANES) {
        if (OVERLAPS) {
            layout_prefetch(form, &net, block + PREFETCH_SLOTS);
            prefetch_bytes(net.ends + (block + PREFETCH_SLOTS) * ENDS,
                           LANES * ENDS * sizeof *net.ends);
        }
        resolve_block(form, pass, &net, block, &current);
        if (OVERLAPS)
            gather_block(form, &net, block + LANES, &next);
        scatter_block(form, &net, block, &current);
        if (OVERLAPS)
            current = next;
        else
            gather_block(form, &net, block + LANES, &current);
    }
    resolve_block(form, pass, &net, block, &current);
    scatter_block(form, &net, block, &current);
}

INLINE struct body splat_body(const float *quad)
{
    return (struct body){vec_splat(quad[0]), vec_splat(quad[1]), vec_splat(quad[2]),
                         vec_splat(quad[3])};
}

INLINE void store_first_lane(float *quad, struct body body)
{
    quad[0] = vec_first(body.vx);
    quad[1] = vec_first(body.vy);
    quad[2] = vec_first(body.w);
}

/* The overflow runs the same vector code on one contact, so there is no second copy of the law. */
INLINE void run_serially(enum form form, enum pass pass, const struct network *shared, size_t begin,
                         size_t end)
{
    const struct network net = *shared;
    for (size_t slot = begin; slot < end; slot++) {
        size_t lane = slot % LANES, block = slot - lane;
        float *quad_a = net.state + net.ends[slot * ENDS + END_A];
        float *quad_b = net.state + net.ends[slot * ENDS + END_B];
        struct body a = splat_body(quad_a), b = splat_body(quad_b);
        struct contact c = load_constants(form, &net, block, lane, true);
        struct components j = load_impulse(form, &net, block, lane, true);
        if (pass == PASS_SWEEP)
            j = update(form, &c, j, relative_velocity(form, &c, a, b), &a, &b);
        else
            apply(form, &c, j, &a, &b);
        *layout_at(form, &net, block, lane, FIELD_JN) = vec_first(j.n);
        *layout_at(form, &net, block, lane, FIELD_JT) = vec_first(j.t);
        store_first_lane(quad_a, a);
        store_first_lane(quad_b, b);
    }
}

INLINE float largest_residual(enum form form, const struct network *net, size_t begin, size_t end)
{
    vec largest = vec_zero();
    for (size_t slot = begin; slot < end; slot += VEC_WIDTH) {
        size_t lane = slot % LANES, block = slot - lane;
        struct contact c = load_constants(form, net, block, lane, false);
        vec r = residual(form, &c, load_impulse(form, net, block, lane, false),
                         gather_body(net, net->state, slot, END_A),
                         gather_body(net, net->state, slot, END_B));
        /* A NaN counts as infinite, or max would swallow it. */
        largest = vec_max(vec_min(r, vec_splat(INFINITY)), largest);
    }
    float lanes[VEC_WIDTH], result = 0;
    vec_store(lanes, largest);
    for (size_t lane = 0; lane < VEC_WIDTH; lane++)
        result = lanes[lane] > result ? lanes[lane] : result;
    return result;
}

#endif
