/* An independent impact in space. Spheres get the bits that one sweep would give them. One sweep is
 * not exact for a general contact, so that is solved outright, and its warm start changes nothing.
 */
#ifndef CAROM_KERNELS_MODEL_PAIRS_3D_H
#define CAROM_KERNELS_MODEL_PAIRS_3D_H

#include "../law/impact_3d.h"
#include "rigid_3d.h"

/* Whether there is leaner code for rows that are simple. */
enum { HAS_SIMPLE_PAIRS = false };

INLINE struct impact solve_pair(bool simple, bool all_move, const struct pair_rows *rows, size_t k)
{
    (void)simple, (void)all_move;
    const real *const *in = rows->contacts.in;
    const struct body a0 = read_body(rows->a.in, k), b0 = read_body(rows->b.in, k);
    const struct tensors inertia = {read_tensor(rows->a.in, k), read_tensor(rows->b.in, k)};
    const struct geometry c = read_geometry(in, k);
    const struct material material = read_material(in, k);
    const struct vec3 surface = input_vector(in, CONTACT_SURFACE_VX, k);
    const struct components given = read_warm_start(in, k);
    const vec compliance = input(in, CONTACT_COMPLIANCE, k);
    mask good = mask_and(mask_and(body_is_good(rows->a.in, k), body_is_good(rows->b.in, k)),
                         mask_and(mask_and(contact_is_good(normal_squared(in, k), material, false),
                                           compliance_is_good(in, k)),
                                  mask_and(vec3_is_finite(surface), warm_start_is_good(given))));

    const struct components g0 = relative_velocity(FORM, &c, a0, b0);
    const struct components offsets =
        offsets_of(c.n, material, surface, g0, vec_splat((real)rows->bounce_below));
    const struct stiffness stiffness = stiffness_of(FORM, &c, &inertia, a0, b0, compliance);
    const struct masses masses = masses_of(FORM, &stiffness, material.friction);
    struct impact impact = {.a = read_kicked_body(rows->a.in, k, 1),
                            .b = read_kicked_body(rows->b.in, k, 1)};
    const struct components before = FORM == FORM_ROUND
                                         ? warm_impulse(stiffness.live, c.n, given)
                                         : (struct components){vec_zero(), vec3_zero()};
    struct components j;
    if (FORM == FORM_ROUND)
        apply(FORM, &c, &inertia, before, &impact.a, &impact.b);
    const struct components u = sum(relative_velocity(FORM, &c, impact.a, impact.b), offsets);
    if (FORM == FORM_ROUND) {
        j = within_cone(
            trial_impulse(FORM, c.n, &masses, before, with_compliance(u, compliance, before)),
            masses.mu);
    } else {
        good =
            mask_and(good, mask_and(tensor_is_good(rows->a.in, k), tensor_is_good(rows->b.in, k)));
        j = impact_impulse(&stiffness, &masses, u);
    }
    apply(FORM, &c, &inertia, difference(j, before), &impact.a, &impact.b);

    /* A radius, arm or impulse that is not finite spoils this sum. */
    const vec witness = overflow_witness(&stiffness, g0) +
                        sum_of(plus(plus(impact.a.v, impact.a.w), plus(impact.b.v, impact.b.w)));
    impact.good = mask_and(good, is_finite(witness));
    keep_components(j, impact.impulse);
    return impact;
}

static inline struct contact_terms first_terms(const struct pair_rows *rows)
{
    const real *const *in = rows->contacts.in;
    const struct geometry c = read_geometry(in, 0);
    const struct body a = read_body(rows->a.in, 0), b = read_body(rows->b.in, 0);
    const struct tensors inertia = {read_tensor(rows->a.in, 0), read_tensor(rows->b.in, 0)};
    const struct components g0 = relative_velocity(FORM, &c, a, b);
    const struct stiffness k =
        stiffness_of(FORM, &c, &inertia, a, b, input(in, CONTACT_COMPLIANCE, 0));
    return (struct contact_terms){
        vec_first(g0.n),
        vec_first(length_of(tangential(g0.t, c.n))),
        vec_first(k.kn),
        vec_first(k.kt),
        vec_first(length_of((struct vec3){k.c[0], k.c[1], vec_zero()})),
        mask_all(bounces(read_material(in, 0), g0.n, vec_splat((real)rows->bounce_below))),
        mask_all(is_unit(normal_squared(in, 0)))};
}

#endif
