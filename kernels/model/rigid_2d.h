/* The rigid law in the plane. */
#ifndef CAROM_KERNELS_MODEL_RIGID_2D_H
#define CAROM_KERNELS_MODEL_RIGID_2D_H

#include "rigid.h"

/* clang-format off */
#define EACH_ROUND_CONSTANT(X) \
    X(nx) X(ny) X(at) X(bt) X(ia) X(ib) X(mn) X(mt) X(up) X(un_offset) X(ut_offset)
#define EACH_GENERAL_CONSTANT(X) X(an) X(bn) X(rho) X(down)
/* clang-format on */

#define FIELD(member) (MODEL_OUTPUTS + offsetof(struct contact, member) / sizeof(vec))

enum { FILED_MATERIAL = FILED_GEOMETRY + 1, FILED_NORMAL_ARMS };

INLINE size_t field_count(void)
{
    return (FORM == FORM_ROUND ? FIELD(ut_offset) : FIELD(down)) + 1;
}

INLINE size_t filed_quads(void)
{
    return (FORM == FORM_ROUND ? FILED_MATERIAL : FILED_NORMAL_ARMS) + 1;
}

INLINE struct contact load_constants(struct slots slots)
{
    struct contact c = {.rho = vec_zero()};
#define LOAD(member) c.member = load_field(slots, FIELD(member));
    EACH_ROUND_CONSTANT(LOAD)
    if (FORM != FORM_ROUND) {
        EACH_GENERAL_CONSTANT(LOAD)
    }
#undef LOAD
    return c;
}

INLINE void store_constants(struct slots slots, const struct contact *c)
{
#define STORE(member) store_field(slots, FIELD(member), c->member);
    EACH_ROUND_CONSTANT(STORE)
    if (FORM != FORM_ROUND) {
        EACH_GENERAL_CONSTANT(STORE)
    }
#undef STORE
}

INLINE struct components load_impulse(struct slots at)
{
    return (struct components){load_field(at, FIELD_JN), load_field(at, FIELD_JT)};
}

INLINE void store_impulse(struct slots at, struct components j)
{
    store_field(at, FIELD_JN, j.n);
    store_field(at, FIELD_JT, j.t);
}

INLINE struct components load_copied_impulse(struct slots at, const real *copy)
{
    return (struct components){load_copy(at, copy, FIELD_JN), load_copy(at, copy, FIELD_JT)};
}

INLINE struct components load_offsets(struct slots at)
{
    return (struct components){load_field(at, FIELD(un_offset)), load_field(at, FIELD(ut_offset))};
}

INLINE vec largest_mass(struct slots at)
{
    return vec_max(load_field(at, FIELD(mn)), load_field(at, FIELD(mt)));
}

INLINE struct components dilated_at(struct slots at, struct components u, vec most)
{
    const struct contact c = load_constants(at);
    return dilated(FORM, &c, load_impulse(at), u, most);
}

INLINE mask file_contacts(const real *const *in, size_t k, struct quad *filed)
{
    struct contact c = read_geometry(in, k);
    struct material m = read_material(in, k);
    filed[FILED_GEOMETRY] = (struct quad){c.nx, c.ny, c.at, c.bt};
    filed[FILED_MATERIAL] =
        (struct quad){m.friction, m.restitution, m.tangential_restitution, m.bias};
    filed[FILED_NORMAL_ARMS] = (struct quad){c.an, c.bn, c.an, c.bn};
    return contact_is_good(normal_squared(&c), m, false);
}

INLINE bool load_impulses(const struct network *net, const real *const *in, const uint32_t *slots,
                          size_t count)
{
    mask good = mask_true();
    for (size_t k = 0; net->warm && k < count; k += VEC_WIDTH)
        good = mask_and(good, warm_start_is_good(read_warm_start(in, k)));
    for (size_t k = 0; net->warm && k < count; k++) {
        struct slots at = lone_slot(net, slots[k]);
        *field_address(at, FIELD_JN) = in[CONTACT_JN][k];
        *field_address(at, FIELD_JT) = in[CONTACT_JT][k];
    }
    for (size_t k = 0; net->has_surface_speed && k < count; k++) {
        good = mask_and(good, is_finite(vec_splat(in[CONTACT_SURFACE_SPEED][k])));
        *field_address(lone_slot(net, slots[k]), spare_field()) = in[CONTACT_SURFACE_SPEED][k];
    }
    return mask_all(good);
}

INLINE mask prepare_contacts(struct slots at, const struct quad *filed,
                             const struct given_ends *ends)
{
    const struct network *net = at.net;
    const struct quad f = filed[FILED_MATERIAL];
    struct contact c = filed_geometry(filed, FILED_NORMAL_ARMS);
    struct material m = {f.x, f.y, f.z, f.w};
    struct components g0 = relative_velocity(FORM, &c, ends->a, ends->b);
    set_offsets(&c, m, g0, vec_splat((real)net->bounce_below), false);
    if (net->has_surface_speed)
        drive_surface(&c, load_field(at, spare_field()));
    struct stiffness k = set_masses(FORM, &c, ends->a.m, ends->ia, ends->b.m, ends->ib, m.friction,
                                    load_compliance(at));

    struct components j = {vec_zero(), vec_zero()};
    if (net->warm)
        j = warm_impulse(k, load_impulse(at));
    store_constants(at, &c);
    store_impulse(at, j);
    return is_finite(overflow_witness(k, g0));
}

INLINE void change_bias(struct slots at, const real *const *in, size_t row)
{
    struct contact c = load_constants(at);
    set_offsets(&c, splat_material(in, row),
                relative_velocity(FORM, &c, gather_body(at, at.net->initial, END_A),
                                  gather_body(at, at.net->initial, END_B)),
                vec_splat((real)at.net->bounce_below), false);
    drive_surface(&c, vec_splat(in[CONTACT_SURFACE_SPEED][row]));
    store_field(at, FIELD(un_offset), c.un_offset);
    store_field(at, FIELD(ut_offset), c.ut_offset);
}

INLINE struct correction contact_corrections(struct slots at)
{
    const vec compliance = load_compliance(at); /* a branch, as in yielded, costs more here */
    const struct contact c = load_constants(at);
    const struct body a = gather_body(at, at.net->state, END_A),
                      b = gather_body(at, at.net->state, END_B);
    const struct components j = load_impulse(at),
                            u = formal_velocity(&c, relative_velocity(FORM, &c, a, b));
    return correction_of(FORM, &c, j, with_compliance(u, compliance, j),
                         stiffness_between(FORM, &c, a, b, compliance));
}

INLINE vec contact_approaches(struct slots at)
{
    const struct contact c = load_constants(at);
    const struct components g = relative_velocity(FORM, &c, gather_body(at, at.net->state, END_A),
                                                  gather_body(at, at.net->state, END_B));
    return vec_select(vec_less(vec_zero(), c.mn), -formal_velocity(&c, g).n, vec_zero());
}

INLINE struct contact_progress contact_progress(struct slots at)
{
    const struct contact c = load_constants(at);
    const struct body a = gather_body(at, at.net->state, END_A),
                      b = gather_body(at, at.net->state, END_B);
    const struct components j = load_impulse(at),
                            k = stiffness_between(FORM, &c, a, b, load_compliance(at));
    const vec arm_a = vec_abs(c.an) + vec_abs(c.at), arm_b = vec_abs(c.bn) + vec_abs(c.bt);
    const vec speed = vec_max(vec_abs(a.vx) + vec_abs(a.vy) + arm_a * vec_abs(a.w),
                              vec_abs(b.vx) + vec_abs(b.vy) + arm_b * vec_abs(b.w));
    const vec load = k.n * (j.n + REAL_MIN) + k.t * (vec_abs(j.t) + REAL_MIN);
    const struct components u = formal_velocity(&c, relative_velocity(FORM, &c, a, b));
    return (struct contact_progress){vec_first(j.n),
                                     vec_first(residual_of(contact_corrections(at))),
                                     (double)REAL_EPSILON * vec_first(speed + load + REAL_MIN),
                                     (double)vec_first(j.n) * vec_first(u.n) +
                                         (double)vec_first(j.t) * vec_first(u.t),
                                     sprung_impulse(at, j.n + vec_abs(j.t)),
                                     vec_first(load_compliance(at) * c.mn)};
}

#endif
