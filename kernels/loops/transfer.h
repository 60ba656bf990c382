/* Between the caller's rows and the network. These loops run in the caller's order, so the many
 * columns stream, and only the network's side is scattered. */
#ifndef CAROM_KERNELS_LOOPS_TRANSFER_H
#define CAROM_KERNELS_LOOPS_TRANSFER_H

#include "inputs.h"

static bool load_bodies(const struct network *shared, const struct body_rows *rows,
                        const uint32_t *bodies, size_t count)
{
    /* Local copies, here and below: a vector store may alias anything that a pointer reaches. */
    const struct network net = *shared;
    const struct body_rows own = *rows;
    const float *const *in = own.in;
    mask good = mask_true();
    for (size_t k = 0; k < count; k += VEC_WIDTH) {
        good = mask_and(
            mask_and(good, masses_are_good(in, k)),
            mask_and(three_are_finite(in, BODY_VX, k), three_are_finite(in, BODY_KICK_X, k)));
        for (size_t lane = 0; net.scattered && lane < VEC_WIDTH; lane++) {
            __builtin_prefetch(net.initial + bodies[k + lane + LOOK_AHEAD], 1);
            __builtin_prefetch(net.state + bodies[k + lane + LOOK_AHEAD], 1);
        }
        struct body given = read_body(in, k), moved = read_kicked_body(in, k);
        vec_scatter(net.initial, bodies + k, 1,
                    (struct quad){given.vx, given.vy, given.w, input(in, BODY_INV_INERTIA, k)});
        vec_scatter(net.state, bodies + k, 1, (struct quad){moved.vx, moved.vy, moved.w, moved.m});
    }
    return mask_all(good);
}

static bool all_finite(const float *values, size_t count)
{
    mask good = mask_true();
    size_t k = 0;
    for (; k + VEC_WIDTH <= count; k += VEC_WIDTH)
        good = mask_and(good, is_finite(vec_load(values + k)));
    for (; k < count; k++)
        good = mask_and(good, is_finite(vec_splat(values[k])));
    return mask_all(good);
}

static void store_bodies(const struct network *shared, const struct body_rows *rows,
                         const uint32_t *bodies, size_t count)
{
    const float *state = shared->state;
    float *vx = rows->out[BODY_VX], *vy = rows->out[BODY_VY], *w = rows->out[BODY_OMEGA];
    for (size_t k = 0; k < count; k += VEC_WIDTH) {
        struct quad body = vec_gather(state, bodies + k, 1);
        vec_store(vx + k, without_negative_zero(body.x));
        vec_store(vy + k, without_negative_zero(body.y));
        vec_store(w + k, without_negative_zero(body.z));
    }
}

INLINE float *field_of_slot(enum form form, const struct network *net, size_t slot, size_t field)
{
    return layout_at(form, net, slot - slot % LANES, slot % LANES, field);
}

INLINE size_t filed_of_slot(enum form form, const struct network *net, size_t slot)
{
    return layout_filed(form, net, slot - slot % LANES, slot % LANES);
}

INLINE void clear_slots(enum form form, const struct network *net, size_t begin, size_t end)
{
    for (size_t slot = begin; slot < end; slot++) {
        *field_of_slot(form, net, slot, FIELD_JN) = 0;
        *field_of_slot(form, net, slot, FIELD_JT) = 0;
        memset(net->storage + filed_of_slot(form, net, slot), 0,
               filed_floats(form) * sizeof(float));
    }
}

/* Files whole quads, so that a contact touches one cache line however the set is shuffled. */
INLINE bool load_contacts(enum form form, const struct network *shared,
                          const struct contact_rows *rows, const uint32_t *slots, size_t count)
{
    const struct network net = *shared;
    const struct contact_rows own = *rows;
    const float *const *in = own.in;
    mask good = mask_true();
    for (size_t k = 0; k < count; k += VEC_WIDTH) {
        uint32_t filed[VEC_WIDTH];
        for (size_t lane = 0; lane < VEC_WIDTH; lane++)
            filed[lane] = (uint32_t)filed_of_slot(form, &net, slots[k + lane]);
        for (size_t lane = 0; net.scattered && lane < VEC_WIDTH; lane++)
            __builtin_prefetch(
                net.storage + filed_of_slot(form, &net, slots[k + lane + LOOK_AHEAD]), 1);
        struct contact c = read_geometry(form, in, k);
        struct material m = read_material(in, k);
        good = mask_and(good, contact_is_good(&c, m, false));
        vec_scatter(net.storage + FILED_GEOMETRY, filed, 1, (struct quad){c.nx, c.ny, c.at, c.bt});
        vec_scatter(net.storage + FILED_MATERIAL, filed, 1,
                    (struct quad){m.friction, m.restitution, m.tangential_restitution, m.bias});
        if (form == FORM_GENERAL)
            vec_scatter(net.storage + FILED_NORMAL_ARMS, filed, 1,
                        (struct quad){c.an, c.bn, c.an, c.bn});
    }
    for (size_t k = 0; net.warm && k < count; k += VEC_WIDTH)
        good = mask_and(good, warm_start_is_good(read_warm_start(in, k)));
    for (size_t k = 0; net.warm && k < count; k++) {
        *field_of_slot(form, &net, slots[k], FIELD_JN) = in[CONTACT_JN][k];
        *field_of_slot(form, &net, slots[k], FIELD_JT) = in[CONTACT_JT][k];
    }
    return mask_all(good);
}

INLINE void store_contacts(enum form form, const struct network *shared,
                           const struct contact_rows *rows, const uint32_t *slots, size_t count)
{
    const struct network net = *shared;
    float *jn = rows->out[FIELD_JN], *jt = rows->out[FIELD_JT];
    for (size_t k = 0; k < count; k++) {
        size_t slot = slots[k];
        jn[k] = *field_of_slot(form, &net, slot, FIELD_JN) + 0.0f;
        jt[k] = *field_of_slot(form, &net, slot, FIELD_JT) + 0.0f;
    }
}

#endif
