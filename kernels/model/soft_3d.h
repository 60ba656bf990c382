/* The soft law in space: what a single point and the points of a face keep alike. Each first
 * defines its fields. */
#ifndef CAROM_KERNELS_MODEL_SOFT_3D_H
#define CAROM_KERNELS_MODEL_SOFT_3D_H

#include "../law/soft_3d.h"
#include "filing_3d.h"
#include "soft.h"

enum { USUAL_OUTPUTS = 8, MODEL_OUTPUTS = USUAL_OUTPUTS + 6 };

/* clang-format off */
#define VECTOR_OUTPUTS(field, x) {field, x}, {(field) + 1, (x) + 1}, {(field) + 2, (x) + 2}
/* clang-format on */

INLINE struct output model_output(size_t index)
{
    static const struct output outputs[] = {{FIELD_TOTAL_JN, OUT_JN},
                                            VECTOR_OUTPUTS(FIELD_TOTAL_JT, OUT_JT_X),
                                            {FIELD_JN, OUT_WARM_JN},
                                            VECTOR_OUTPUTS(FIELD_JT, OUT_WARM_JT_X),
                                            VECTOR_OUTPUTS(FIELD_TOTAL_JR, OUT_JR_X),
                                            VECTOR_OUTPUTS(FIELD_JR, OUT_WARM_JR_X)};
    return outputs[index];
}

INLINE vec sum_of_totals(struct slots at)
{
    const vec linear = load_field(at, FIELD_TOTAL_JN) + sum_of(load_vector(at, FIELD_TOTAL_JT));
    return at.net->substep.rolls ? linear + sum_of(load_vector(at, FIELD_TOTAL_JR)) : linear;
}

INLINE mask file_contacts(const real *const *in, size_t k, struct quad *filed)
{
    const vec s = input(in, CONTACT_SEPARATION, k),
              rolling = input(in, CONTACT_ROLLING_RESISTANCE, k);
    return mask_and(mask_and(file_with(in, k, s, rolling, filed),
                             contact_is_good(normal_squared(in, k), read_material(in, k), true)),
                    mask_and(mask_and(is_finite(s), is_finite_not_negative(rolling)),
                             three_are_finite(in, CONTACT_JR_X, k)));
}

INLINE bool load_impulses(const struct network *net, const real *const *in, const uint32_t *slots,
                          size_t count)
{
    for (size_t k = 0; net->substep.rolls && k < count; k++)
        EACH_INDEX (axis, 3)
            *field_address(lone_slot(net, slots[k]), FIELD_JR + axis) = in[CONTACT_JR_X + axis][k];
    return load_warm_start(net, in, slots, count);
}

/* Stores the fields that do not depend on the axes that a kind works in. */
INLINE mask prepare_point(struct slots at, const struct filed_contact *f, const struct stiffness *k,
                          const struct given_ends *ends)
{
    const vec zero = vec_zero(), separation = f->own[0], rolling = f->own[1];
    const struct components g0 = relative_velocity(FORM, &f->geometry, ends->a, ends->b);
    store_impulse(at, warm_impulse(k->live, f->geometry.n, load_impulse(at)));
    store_field(at, FIELD_GAP, separation);
    store_field(at, FIELD_TOTAL_JN, zero);
    store_vector(at, FIELD_TOTAL_JT, vec3_zero());
    if (at.net->substep.bounces)
        store_restitution(at, f->restitution, g0.n, k->live);
    if (at.net->substep.rolls || at.net->substep.bounces)
        store_vector(at, FIELD_TOTAL_JR, vec3_zero());
    store_field(at, FIELD_SEPARATION, separation);
    if (at.point == 0)
        store_spring(at, ends->a.m + ends->a.i, ends->b.m + ends->b.i);
    if (at.net->substep.rolls) {
        const vec kr = rolling_stiffness(FORM, &ends->inertia, ends->a, ends->b);
        const mask rolls = mask_and(k->live, mask_and(vec_less(zero, rolling), vec_less(zero, kr)));
        store_vector(at, FIELD_JR, vec3_select(rolls, load_vector(at, FIELD_JR), vec3_zero()));
        store_field(at, FIELD_ROLLING, vec_select(rolls, rolling, zero));
        store_field(at, FIELD_MR, inverse_or_zero(kr));
    } else if (at.net->substep.bounces) {
        store_vector(at, FIELD_JR, vec3_zero());
    }
    return is_finite(overflow_witness(k, g0));
}

#endif
