/* Between the caller's rows and the network. These loops run in the caller's order, so the many
 * columns stream, and only the network's side is scattered. */
#ifndef CAROM_KERNELS_LOOPS_TRANSFER_H
#define CAROM_KERNELS_LOOPS_TRANSFER_H

#include "../model/limits.h"

#include <string.h>

INLINE void scatter_quads(real *array, const uint32_t *bodies, const struct quad *quads)
{
    EACH_INDEX (quad, BODY_QUADS)
        vec_scatter(array + quad * QUAD, bodies, 1, quads[quad]);
}

static bool load_bodies(const struct network *shared, const struct body_rows *rows,
                        const uint32_t *bodies, size_t count)
{
    /* Local copies, here and below: a vector store may alias anything that a pointer reaches. */
    const struct network net = *shared;
    const struct body_rows own = *rows;
    const real *const *in = own.in;
    mask good = mask_true();
    for (size_t k = 0; k < count; k += VEC_WIDTH) {
        for (size_t lane = 0; net.scattered && lane < VEC_WIDTH; lane++) {
            __builtin_prefetch(AT_OFFSET(net.initial, bodies[k + lane + LOOK_AHEAD]), 1);
            __builtin_prefetch(AT_OFFSET(net.state, bodies[k + lane + LOOK_AHEAD]), 1);
        }
        struct body initial = read_body(in, k);
        struct quad quads[BODY_QUADS];
        mask turns = mask_true();
        if (HAS_SUBSTEPS && net.dampings) {
            good = mask_and(good, read_dampings(in, k, (real)net.substep.length, quads));
            scatter_quads(net.dampings, bodies + k, quads);
            initial = with_damping(initial, quads);
        }
        struct body moved = with_kick(initial, in, k, kick_share(&net));
        if (HAS_SUBSTEPS && net.caps) {
            good = mask_and(good, read_caps(in, k, net.has_locks, quads));
            scatter_quads(net.caps, bodies + k, quads);
            if (net.has_locks) {
                initial = with_locks(initial, quads);
                moved = with_locks(moved, quads);
                turns = vec_less(vec_zero(), greatest_cap(quads, true));
            }
        }
        good = mask_and(good,
                        file_bodies(&net, in, k, bodies + k, initial, moved, turns, HAS_SUBSTEPS));
    }
    return mask_all(good);
}

#if DIMENSIONS == 3
static bool has_good_tensor(const struct body_rows *row)
{
    return mask_all(tensor_is_good(row->in, 0));
}
#endif

INLINE bool are_in_range(enum value_range range, const real *values, size_t count)
{
    mask good = mask_true();
    size_t k = 0;
    for (; k + VEC_WIDTH <= count; k += VEC_WIDTH)
        good = mask_and(good, is_in_range(range, vec_load(values + k)));
    for (; k < count; k++)
        good = mask_and(good, is_in_range(range, vec_splat(values[k])));
    return mask_all(good);
}

static bool all_in_range(enum value_range range, const real *values, size_t count)
{
    /* Every result takes the first test. */
    return range == FINITE ? are_in_range(FINITE, values, count)
                           : are_in_range(range, values, count);
}

static void store_bodies(const real *quads, real *const *columns, const uint32_t *bodies,
                         size_t count)
{
    real *x = columns[0], *y = columns[1], *z = columns[2];
    for (size_t k = 0; k < count; k += VEC_WIDTH) {
        struct quad body = vec_gather(quads, bodies + k, 1);
        vec_store(x + k, without_negative_zero(body.x));
        vec_store(y + k, without_negative_zero(body.y));
        vec_store(z + k, without_negative_zero(body.z));
    }
}

INLINE size_t filed_of_slot(const struct network *net, size_t slot)
{
    return layout_filed(net, slot - slot % LANES, slot % LANES);
}

static void clear_slots(const struct network *net, size_t begin, size_t end)
{
    for (size_t slot = begin; slot < end; slot++) {
        for (size_t field = 0; field < impulse_fields(); field++)
            *field_address(lone_slot(net, slot), field) = 0;
        if (net->has_surface_speed)
            *field_address(lone_slot(net, slot), spare_field()) = 0;
        if (!HAS_SUBSTEPS && net->has_compliance)
            *compliance_address(lone_slot(net, slot)) = 0;
        memset(net->storage + filed_of_slot(net, slot), 0, filed_reals() * sizeof(real));
    }
}

static size_t storage_reals(size_t slots)
{
    return layout_reals(slots);
}

/* Files whole quads, so that a contact touches one cache line however the set is shuffled. */
static bool load_contacts(const struct network *shared, const struct contact_rows *rows,
                          const uint32_t *slots, size_t count)
{
    const struct network net = *shared;
    const struct contact_rows own = *rows;
    const real *const *in = own.in;
    const size_t quad_count = filed_quads();
    mask good = mask_true();
    for (size_t k = 0; k < count; k += VEC_WIDTH) {
        uint32_t filed[VEC_WIDTH];
        for (size_t lane = 0; lane < VEC_WIDTH; lane++)
            filed[lane] = (uint32_t)(filed_of_slot(&net, slots[k + lane]) / BODY_QUADS);
        for (size_t lane = 0; net.scattered && lane < VEC_WIDTH; lane++)
            __builtin_prefetch(net.storage + filed_of_slot(&net, slots[k + lane + LOOK_AHEAD]), 1);
        struct quad quads[MOST_FILED_QUADS];
        good = mask_and(good, file_contacts(in, k, quads));
        EACH_INDEX (quad, quad_count)
            vec_scatter(net.storage + quad * QUAD, filed, 1, quads[quad]);
    }
    if (!HAS_SUBSTEPS && net.has_compliance) {
        for (size_t k = 0; k < count; k += VEC_WIDTH)
            good = mask_and(good, compliance_is_good(in, k));
        for (size_t k = 0; k < count; k++)
            *compliance_address(lone_slot(&net, slots[k])) = in[CONTACT_COMPLIANCE][k];
    }
    return load_impulses(&net, in, slots, count) && mask_all(good);
}

INLINE void store_outputs(const struct network *shared, const struct contact_rows *rows,
                          const uint32_t *slots, size_t count, size_t first, size_t end)
{
    const struct network net = *shared;
    const struct contact_rows own = *rows;
    for (size_t k = 0; k < count; k++) {
        const struct slots at = lone_slot(&net, slots[k]);
        EACH_INDEX (output, end)
            if (output >= first)
                own.out[model_output(output).column][k] =
                    *field_address(at, model_output(output).field) + (real)0;
    }
}

static void store_contacts(const struct network *net, const struct contact_rows *rows,
                           const uint32_t *slots, size_t count)
{
    store_outputs(net, rows, slots, count, 0, USUAL_OUTPUTS);
    if (HAS_SUBSTEPS && rows->out[model_output(USUAL_OUTPUTS).column])
        store_outputs(net, rows, slots, count, USUAL_OUTPUTS, MODEL_OUTPUTS);
}

#endif
