/* The rigid law in space. */
#ifndef CAROM_KERNELS_MODEL_RIGID_3D_H
#define CAROM_KERNELS_MODEL_RIGID_3D_H

#include "rigid.h"

enum { FIELD_UN_OFFSET = MODEL_OUTPUTS, FIELD_UT_OFFSET, OWN_FIELDS = FIELD_UT_OFFSET + 3 };

#include "fields_3d.h"

/* Offsets count in twos, so a block of one lane needs an even count of fields. */
enum { FIELD_COUPLING = GENERAL_FIELDS, FIELD_UNUSED = FIELD_COUPLING + 3 };

INLINE size_t field_count(void)
{
    return FORM == FORM_ROUND ? ROUND_FIELDS : FIELD_UNUSED + 1;
}

INLINE struct masses load_masses(struct slots at)
{
    return (struct masses){load_field(at, FIELD_MN), load_field(at, FIELD_MT),
                           load_field(at, FIELD_MU),
                           FORM == FORM_ROUND ? vec3_zero() : load_vector(at, FIELD_COUPLING)};
}

INLINE struct components load_copied_impulse(struct slots at, const real *copy)
{
    return (struct components){load_copy(at, copy, FIELD_JN),
                               {load_copy(at, copy, FIELD_JT), load_copy(at, copy, FIELD_JT + 1),
                                load_copy(at, copy, FIELD_JT + 2)}};
}

INLINE void store_offsets(struct slots at, struct components offsets)
{
    store_field(at, FIELD_UN_OFFSET, offsets.n);
    store_vector(at, FIELD_UT_OFFSET, offsets.t);
}

INLINE struct components load_offsets(struct slots at)
{
    return (struct components){load_field(at, FIELD_UN_OFFSET), load_vector(at, FIELD_UT_OFFSET)};
}

INLINE vec largest_mass(struct slots at)
{
    return vec_max(load_field(at, FIELD_MN), load_field(at, FIELD_MT));
}

INLINE struct components dilated_at(struct slots at, struct components u, vec most)
{
    const struct masses masses = load_masses(at);
    return dilated(load_vector(at, FIELD_NORMAL), &masses, load_impulse(at), u, most);
}

INLINE mask file_contacts(const real *const *in, size_t k, struct quad *filed)
{
    const struct material m = read_material(in, k);
    return mask_and(file_with(in, k, m.tangential_restitution, m.bias, filed),
                    contact_is_good(normal_squared(in, k), m, false));
}

INLINE bool load_impulses(const struct network *net, const real *const *in, const uint32_t *slots,
                          size_t count)
{
    return !net->warm || load_warm_start(net, in, slots, count);
}

INLINE mask prepare_contacts(struct slots at, const struct quad *filed,
                             const struct given_ends *ends)
{
    const struct filed_contact f = unfile(filed);
    const struct geometry *c = &f.geometry;
    const struct material material = {f.friction, f.restitution, f.own[0], f.own[1]};
    const struct components g0 = relative_velocity(FORM, c, ends->a, ends->b);
    const struct stiffness k =
        stiffness_of(FORM, c, &ends->inertia, ends->a, ends->b, load_compliance(at));
    const struct masses masses = masses_of(FORM, &k, f.friction);

    struct components j = {vec_zero(), vec3_zero()};
    if (at.net->warm)
        j = warm_impulse(k.live, c->n, load_impulse(at));
    store_impulse(at, j);
    store_offsets(at,
                  offsets_of(c->n, material, f.surface, g0, vec_splat((real)at.net->bounce_below)));
    store_constants(at, c, &ends->inertia, &masses);
    if (FORM != FORM_ROUND)
        store_vector(at, FIELD_COUPLING, masses.coupling);
    return is_finite(overflow_witness(&k, g0));
}

INLINE void change_bias(struct slots at, const real *const *in, size_t row)
{
    const struct vec3 surface = {vec_splat(in[CONTACT_SURFACE_VX][row]),
                                 vec_splat(in[CONTACT_SURFACE_VY][row]),
                                 vec_splat(in[CONTACT_SURFACE_VZ][row])};
    const struct components g0 = velocity_between(at, gather_body(at, at.net->initial, END_A),
                                                  gather_body(at, at.net->initial, END_B));
    store_offsets(at, offsets_of(load_vector(at, FIELD_NORMAL), splat_material(in, row), surface,
                                 g0, vec_splat((real)at.net->bounce_below)));
}

/* The velocity that the law drives to zero, un and ut, at a contact that does not yield. */
INLINE struct components present_velocity(struct slots at)
{
    return sum(velocity_between(at, gather_body(at, at.net->state, END_A),
                                gather_body(at, at.net->state, END_B)),
               load_offsets(at));
}

INLINE struct correction contact_corrections(struct slots at)
{
    const struct masses masses = load_masses(at);
    return correction_of(FORM, load_vector(at, FIELD_NORMAL), &masses, load_impulse(at),
                         yielded(at, present_velocity(at)));
}

INLINE vec contact_approaches(struct slots at)
{
    return vec_select(vec_less(vec_zero(), load_field(at, FIELD_MN)), -present_velocity(at).n,
                      vec_zero());
}

/* No less than its length. */
INLINE vec size_of(struct vec3 a)
{
    return vec_abs(a.x) + vec_abs(a.y) + vec_abs(a.z);
}

INLINE struct contact_progress contact_progress(struct slots at)
{
    const struct geometry c = load_geometry(at);
    const struct body a = gather_body(at, at.net->state, END_A),
                      b = gather_body(at, at.net->state, END_B);
    const struct components j = load_impulse(at);
    const vec kn = inverse_or_zero(load_field(at, FIELD_MN)),
              kt = inverse_or_zero(load_field(at, FIELD_MT));
    const vec arm_a = vec_abs(c.ra) + size_of(c.arm_a), arm_b = vec_abs(c.rb) + size_of(c.arm_b);
    const vec speed =
        vec_max(size_of(a.v) + arm_a * size_of(a.w), size_of(b.v) + arm_b * size_of(b.w));
    const vec load = kn * (j.n + REAL_MIN) + kt * (size_of(j.t) + REAL_MIN);
    const struct components u = present_velocity(at);
    return (struct contact_progress){vec_first(j.n),
                                     vec_first(residual_of(contact_corrections(at))),
                                     (double)REAL_EPSILON * vec_first(speed + load + REAL_MIN),
                                     (double)vec_first(j.n) * vec_first(u.n) +
                                         (double)vec_first(j.t.x) * vec_first(u.t.x) +
                                         (double)vec_first(j.t.y) * vec_first(u.t.y) +
                                         (double)vec_first(j.t.z) * vec_first(u.t.z),
                                     sprung_impulse(at, j.n + size_of(j.t)),
                                     vec_first(load_compliance(at) * load_field(at, FIELD_MN))};
}

#endif
