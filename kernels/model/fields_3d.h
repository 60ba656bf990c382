/* The constants of a single point in space, which both models keep in world axes. A model first
 * defines its impulses' fields, and OWN_FIELDS, which is where these begin. */
#ifndef CAROM_KERNELS_MODEL_FIELDS_3D_H
#define CAROM_KERNELS_MODEL_FIELDS_3D_H

enum {
    FIELD_NORMAL = OWN_FIELDS,
    FIELD_MN = FIELD_NORMAL + 3,
    FIELD_MT,
    FIELD_MU,

    FIELD_RA,
    FIELD_RB,
    ROUND_FIELDS,

    FIELD_ARM_A = FIELD_RA,
    FIELD_ARM_B = FIELD_ARM_A + 3,
    FIELD_TENSOR_A = FIELD_ARM_B + 3,
    FIELD_TENSOR_B = FIELD_TENSOR_A + 6,
    GENERAL_FIELDS = FIELD_TENSOR_B + 6
};

#include "filing_3d.h"

INLINE struct geometry load_geometry(struct slots at)
{
    const struct vec3 n = load_vector(at, FIELD_NORMAL);
    if (FORM == FORM_ROUND)
        return (struct geometry){n, .ra = load_field(at, FIELD_RA), .rb = load_field(at, FIELD_RB)};
    return (struct geometry){n, .arm_a = load_vector(at, FIELD_ARM_A),
                             .arm_b = load_vector(at, FIELD_ARM_B)};
}

INLINE struct tensors load_tensors(struct slots at)
{
    if (FORM == FORM_ROUND)
        return (struct tensors){.a.xx = vec_zero()};
    return (struct tensors){load_tensor(at, FIELD_TENSOR_A), load_tensor(at, FIELD_TENSOR_B)};
}

INLINE void store_constants(struct slots at, const struct geometry *c,
                            const struct tensors *inertia, const struct masses *masses)
{
    store_vector(at, FIELD_NORMAL, c->n);
    store_masses(at, masses);
    if (FORM == FORM_ROUND) {
        store_field(at, FIELD_RA, c->ra);
        store_field(at, FIELD_RB, c->rb);
        return;
    }
    store_vector(at, FIELD_ARM_A, c->arm_a);
    store_vector(at, FIELD_ARM_B, c->arm_b);
    store_tensor(at, FIELD_TENSOR_A, inertia->a);
    store_tensor(at, FIELD_TENSOR_B, inertia->b);
}

INLINE struct components velocity_between(struct slots at, struct body a, struct body b)
{
    const struct geometry c = load_geometry(at);
    return relative_velocity(FORM, &c, a, b);
}

INLINE void apply_impulse(struct slots at, struct components j, struct body *a, struct body *b)
{
    const struct geometry c = load_geometry(at);
    const struct tensors inertia = load_tensors(at);
    apply(FORM, &c, &inertia, j, a, b);
}

#endif
