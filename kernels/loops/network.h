/* The loops over a network's slots: prepare, and a pass of any update. */
#ifndef CAROM_KERNELS_LOOPS_NETWORK_H
#define CAROM_KERNELS_LOOPS_NETWORK_H

#include "../passes/passes.h"

INLINE struct quad gather_filed(struct slots at, size_t quad)
{
    size_t stride = layout_filed(at.net, 0, 1) - layout_filed(at.net, 0, 0);
    return gather_evenly(
        at.net->storage + layout_filed(at.net, block_of(at), at.lane) + quad * QUAD, stride);
}

INLINE mask share_a_normal(struct quad first, struct quad second)
{
    mask same = mask_and(vec_equal(first.x, second.x), vec_equal(first.y, second.y));
    if (DIMENSIONS == 3)
        same = mask_and(same, vec_equal(first.z, second.z));
    return mask_or(same, vec_equal(normal_size(second), vec_zero()));
}

static bool prepare(const struct network *shared, size_t begin, size_t end)
{
    const struct network net = *shared;
    const size_t quads = filed_quads();
    mask good = mask_true();
    for (size_t block = begin; block < end; block += LANES) {
        /* All that was filed is read first, for the constants may overwrite it. */
        struct quad filed[KERNEL_PARTS][POINTS][MOST_FILED_QUADS];
        EACH_PART (part)
            EACH_POINT (at, part_of(&net, block, part))
                EACH_INDEX (quad, quads)
                    filed[part][at.point][quad] = gather_filed(at, quad);
        for (size_t part = 0; part < KERNEL_PARTS; part++) {
            const struct given_ends ends = gather_given_ends(part_of(&net, block, part));
            UNROLL_FEW_POINTS
            for (struct slots at = part_of(&net, block, part); at.point < POINTS; at.point++)
                good = mask_and(good, prepare_contacts(at, filed[part][at.point], &ends));
            EACH_POINT (at, point_of(part_of(&net, block, part), 1))
                good = mask_and(good, share_a_normal(filed[part][0][FILED_GEOMETRY],
                                                     filed[part][at.point][FILED_GEOMETRY]));
        }
    }
    return mask_all(good);
}

/* A block on its way through a pass. The parts lie side by side, as a vectoriser needs. */
struct block_state {
    vec a[BODY_QUADS][QUAD][KERNEL_PARTS], b[BODY_QUADS][QUAD][KERNEL_PARTS];
    vec working[WORKING][KERNEL_PARTS];
};

INLINE struct quad quad_in(vec quad[QUAD][KERNEL_PARTS], size_t part)
{
    return (struct quad){quad[0][part], quad[1][part], quad[2][part], quad[3][part]};
}

INLINE void put_quad(vec quad[QUAD][KERNEL_PARTS], size_t part, struct quad value)
{
    quad[0][part] = value.x;
    quad[1][part] = value.y;
    quad[2][part] = value.z;
    quad[3][part] = value.w;
}

INLINE struct body body_in(vec bodies[BODY_QUADS][QUAD][KERNEL_PARTS], size_t part)
{
    const struct quad quads[] = {quad_in(bodies[0], part), quad_in(bodies[BODY_QUADS - 1], part)};
    return body_of(quads);
}

INLINE void put_body(vec bodies[BODY_QUADS][QUAD][KERNEL_PARTS], size_t part, struct body body)
{
    put_quad(bodies[0], part, quad_of(body, 0));
    if (BODY_QUADS > 1)
        put_quad(bodies[BODY_QUADS - 1], part, quad_of(body, 1));
}

INLINE void scatter_body(struct slots at, size_t end, struct body body)
{
    scatter_end(at, at.net->state, end, quad_of(body, 0));
    if (BODY_QUADS > 1)
        scatter_end(at, at.net->state + QUAD, end, quad_of(body, 1));
}

INLINE void get_working(const struct block_state *state, size_t part, vec *working)
{
#pragma GCC unroll 32
    for (size_t k = 0; k < WORKING; k++)
        working[k] = state->working[k][part];
}

INLINE void put_working(struct block_state *state, size_t part, const vec *working)
{
#pragma GCC unroll 32
    for (size_t k = 0; k < WORKING; k++)
        state->working[k][part] = working[k];
}

INLINE void gather_block(enum update update, const struct network *net, size_t block,
                         struct block_state *state)
{
    EACH_PART (part) {
        put_body(state->a, part, gather_body(part_of(net, block, part), net->state, END_A));
        put_body(state->b, part, gather_body(part_of(net, block, part), net->state, END_B));
    }
    EACH_PART_AT_ONCE (part) {
        vec working[WORKING];
        measure_contacts(update, part_of(net, block, part), body_in(state->a, part),
                         body_in(state->b, part), working);
        put_working(state, part, working);
    }
}

INLINE void resolve_block(enum update update, size_t stage, const struct network *net, size_t block,
                          struct block_state *state)
{
    EACH_PART_AT_ONCE (part) {
        vec working[WORKING];
        get_working(state, part, working);
        resolve_contacts(update, stage, part_of(net, block, part), working);
        put_working(state, part, working);
    }
}

INLINE void scatter_block(enum update update, const struct network *net, size_t block,
                          struct block_state *state)
{
    EACH_PART_AT_ONCE (part) {
        struct body a = body_in(state->a, part), b = body_in(state->b, part);
        vec working[WORKING];
        get_working(state, part, working);
        apply_contacts(update, part_of(net, block, part), working, &a, &b);
        put_body(state->a, part, a);
        put_body(state->b, part, b);
    }
    EACH_PART (part) {
        scatter_body(part_of(net, block, part), END_A, body_in(state->a, part));
        scatter_body(part_of(net, block, part), END_B, body_in(state->b, part));
    }
}

INLINE void prefetch_ahead(const struct network *net, size_t block)
{
    EACH_POINT (ahead, part_of(net, block + PREFETCH_SLOTS, 0))
        prefetch_block(ahead);
    prefetch_bytes(net->ends + (block + PREFETCH_SLOTS) * ENDS, LANES * ENDS * sizeof *net->ends);
}

/* In 3D even the bodies of one tile outgrow the core's own cache. */
INLINE void prefetch_bodies(const struct network *net, size_t block)
{
    EACH_INDEX (lane, LANES)
        EACH_INDEX (end, ENDS)
            __builtin_prefetch(AT_OFFSET(net->state, net->ends[(block + lane) * ENDS + end]));
}

/* A vector at a time, or the compiler would keep both states in memory. */
INLINE void copy_state(struct block_state *to, struct block_state *from)
{
    EACH_PART (part) {
        vec working[WORKING];
        get_working(from, part, working);
        put_working(to, part, working);
        put_body(to->a, part, body_in(from->a, part));
        put_body(to->b, part, body_in(from->b, part));
    }
}

/* One block is a single chain of some 90 cycles, so the next is gathered while this one resolves.
 * Separate passes over many blocks, and a pipeline three blocks deep, were both slower. */
INLINE void run_overlapped(enum update update, const struct network *net, size_t begin, size_t end)
{
    struct block_state current, next;
    size_t block = begin;
    if (begin == end)
        return;
    gather_block(update, net, block, &current);
    for (; block + LANES < end; block += LANES) {
        prefetch_ahead(net, block);
        resolve_block(update, 0, net, block, &current);
        gather_block(update, net, block + LANES, &next);
        scatter_block(update, net, block, &current);
        copy_state(&current, &next);
    }
    resolve_block(update, 0, net, block, &current);
    scatter_block(update, net, block, &current);
}

/* A longer chain fills the processor's queue before the next block is in sight, so two blocks take
 * their stages in turn. Three were no faster, and prefetching a step's many fields was slower.
 * Returns the slot that it got to. */
INLINE size_t run_interleaved(enum update update, const struct network *net, size_t slot,
                              size_t end)
{
    struct block_state first, second;
    for (; slot + 2 * LANES <= end; slot += 2 * LANES) {
        gather_block(update, net, slot, &first);
        gather_block(update, net, slot + LANES, &second);
        EACH_INDEX (stage, STAGES) {
            /* The requests go between the stages, for in one burst they would stall the core. */
            const bool prefetches =
                DIMENSIONS == 3 && !HAS_SUBSTEPS && stage < 2 && net->outgrows_cache;
            if (prefetches)
                prefetch_ahead(net, slot + stage * LANES);
            resolve_block(update, stage, net, slot, &first);
            if (prefetches && slot + 4 * LANES <= end)
                prefetch_bodies(net, slot + (2 + stage) * LANES);
            resolve_block(update, stage, net, slot + LANES, &second);
        }
        scatter_block(update, net, slot, &first);
        scatter_block(update, net, slot + LANES, &second);
    }
    return slot;
}

/* Scalar blocks are short enough for the processor to overlap them by itself. Even so, the loop is
 * 5% faster if it ends with the next block's gather than if it begins with its own. */
INLINE void run_in_turn(enum update update, const struct network *net, size_t slot, size_t end)
{
    struct block_state state;
    if (slot == end)
        return;
    gather_block(update, net, slot, &state);
    for (; slot + LANES < end; slot += LANES) {
        resolve_block(update, 0, net, slot, &state);
        scatter_block(update, net, slot, &state);
        gather_block(update, net, slot + LANES, &state);
    }
    resolve_block(update, 0, net, slot, &state);
    scatter_block(update, net, slot, &state);
}

INLINE bool overlaps(enum update update)
{
    return OVERLAPPED_UPDATES >> update & 1;
}

INLINE bool is_usual_sweep(const struct network *net)
{
    return !net->has_compliance && net->relaxation.gain == 0;
}

/* In the usual copy those two are constants, so its loop pays for neither. */
INLINE struct network network_for(bool is_usual, const struct network *shared)
{
    struct network net = *shared;
    if (is_usual) {
        net.has_compliance = false;
        net.relaxation.gain = 0;
    }
    return net;
}

INLINE void run_blocks(enum update update, bool is_usual, const struct network *shared, size_t slot,
                       size_t end)
{
    const struct network net = network_for(is_usual, shared);
    if (STAGES == 1 && overlaps(update) && LANES == 1) {
        run_in_turn(update, &net, slot, end);
        return;
    }
    if (STAGES == 1 && overlaps(update) && VEC_WIDTH > 1) {
        run_overlapped(update, &net, slot, end);
        return;
    }
    if (VEC_WIDTH > 1 && overlaps(update))
        slot = run_interleaved(update, &net, slot, end);
    for (; slot < end; slot += LANES) {
        struct block_state state;
        gather_block(update, &net, slot, &state);
        EACH_INDEX (stage, STAGES)
            resolve_block(update, stage, &net, slot, &state);
        scatter_block(update, &net, slot, &state);
    }
}

/* The same vector code runs on one contact, so there is no second copy of the law. */
INLINE void update_alone(enum update update, struct slots at, struct body *a, struct body *b)
{
    vec working[WORKING];
    measure_contacts(update, at, *a, *b, working);
    EACH_INDEX (stage, STAGES)
        resolve_contacts(update, stage, at, working);
    apply_contacts(update, at, working, a, b);
    scatter_body(at, END_A, *a);
    scatter_body(at, END_B, *b);
}

INLINE void run_serially(enum update update, bool is_usual, const struct network *shared,
                         size_t begin, size_t end)
{
    const struct network net = network_for(is_usual, shared);
    struct body a = {.m = vec_zero()}, b = a;
    uint32_t last_a = UINT32_MAX, last_b = UINT32_MAX;
    for (size_t slot = begin; slot < end; slot++) {
        const struct slots at = lone_slot(&net, slot);
        /* Neighbours here mostly share a body, and each waits for it. Memory would add to the wait.
         */
        const uint32_t end_a = *ends_of(at, END_A), end_b = *ends_of(at, END_B);
        const struct body held_a = a, held_b = b;
        a = end_a == last_a ? held_a : end_a == last_b ? held_b : gather_body(at, net.state, END_A);
        b = end_b == last_b ? held_b : end_b == last_a ? held_a : gather_body(at, net.state, END_B);
        last_a = end_a;
        last_b = end_b;
        update_alone(update, at, &a, &b);
    }
}

#endif
