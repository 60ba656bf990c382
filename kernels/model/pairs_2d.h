/* An independent impact in the plane. It gets the bits that one sweep would give it. */
#ifndef CAROM_KERNELS_MODEL_PAIRS_2D_H
#define CAROM_KERNELS_MODEL_PAIRS_2D_H

#include "rigid_2d.h"

/* Whether there is leaner code for rows that are simple. */
enum { HAS_SIMPLE_PAIRS = true };

INLINE struct impact solve_pair(bool simple, bool all_move, const struct pair_rows *rows, size_t k)
{
    const real *const *in = rows->contacts.in;
    const struct body a0 = read_body(rows->a.in, k), b0 = read_body(rows->b.in, k);
    vec ia = input(rows->a.in, BODY_INV_INERTIA, k), ib = input(rows->b.in, BODY_INV_INERTIA, k);
    struct contact c = read_geometry(in, k);
    struct material material = read_material(in, k);
    mask good = contact_is_good(normal_squared(&c), material, simple);
    if (!all_move)
        good = mask_and(good,
                        mask_and(masses_are_good(rows->a.in, k), masses_are_good(rows->b.in, k)));

    const vec compliance = simple ? no_compliance() : input(in, CONTACT_COMPLIANCE, k);
    struct stiffness stiffness =
        set_masses(FORM, &c, a0.m, ia, b0.m, ib, material.friction, compliance);
    struct components g0 = relative_velocity(FORM, &c, a0, b0);
    set_offsets(&c, material, g0, vec_splat((real)rows->bounce_below), simple);

    struct body a = a0, b = b0;
    struct components before = {vec_zero(), vec_zero()}, u = formal_velocity(&c, g0);
    if (!simple) {
        drive_surface(&c, input(in, CONTACT_SURFACE_SPEED, k));
        good = mask_and(good, mask_and(is_finite(input(in, CONTACT_SURFACE_SPEED, k)),
                                       compliance_is_good(in, k)));
        before = read_warm_start(in, k);
        good = mask_and(mask_and(good, warm_start_is_good(before)),
                        mask_and(three_are_finite(rows->a.in, BODY_KICK_X, k),
                                 three_are_finite(rows->b.in, BODY_KICK_X, k)));
        a = read_kicked_body(rows->a.in, k, 1);
        b = read_kicked_body(rows->b.in, k, 1);
        before = warm_impulse(stiffness, before);
        apply(FORM, &c, before, &a, &b);
        u = with_compliance(formal_velocity(&c, relative_velocity(FORM, &c, a, b)), compliance,
                            before);
    }
    const struct components j = resolve(FORM, &c, before, u);
    apply(FORM, &c, difference(j, before), &a, &b);

    /* A velocity, radius, arm or impulse that is not finite spoils this sum. */
    vec witness = overflow_witness(stiffness, g0) + ((a.vx + a.vy + a.w) + (b.vx + b.vy + b.w));
    return (struct impact){a, b, {j.n, j.t}, mask_and(good, is_finite(witness))};
}

static inline struct contact_terms first_terms(const struct pair_rows *rows)
{
    struct contact c = read_geometry(rows->contacts.in, 0);
    const struct body a = read_body(rows->a.in, 0), b = read_body(rows->b.in, 0);
    const struct components g0 = relative_velocity(FORM, &c, a, b);
    const struct stiffness k = set_masses(FORM, &c, a.m, input(rows->a.in, BODY_INV_INERTIA, 0),
                                          b.m, input(rows->b.in, BODY_INV_INERTIA, 0), vec_zero(),
                                          input(rows->contacts.in, CONTACT_COMPLIANCE, 0));
    const mask bounce =
        bounces(read_material(rows->contacts.in, 0), g0.n, vec_splat((real)rows->bounce_below));
    return (struct contact_terms){vec_first(g0.n),
                                  vec_first(g0.t),
                                  vec_first(k.kn),
                                  vec_first(k.kt),
                                  vec_first(c.rho * k.kn),
                                  mask_all(bounce),
                                  mask_all(is_unit(normal_squared(&c)))};
}

#endif
