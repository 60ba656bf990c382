/* The caller's rows as the law's types, with the tests of their ranges. `k` is a row. */
#ifndef CAROM_KERNELS_MODEL_INPUTS_H
#define CAROM_KERNELS_MODEL_INPUTS_H

#include "../columns.h"
#include "../law/ranges.h"
#include "../law/rigid_2d.h"

INLINE vec input(const real *const *columns, int column, size_t k)
{
    return vec_load(columns[column] + k);
}

INLINE mask three_are_finite(const real *const *in, int first, size_t k)
{
    return mask_and(is_finite(input(in, first, k)), mask_and(is_finite(input(in, first + 1, k)),
                                                             is_finite(input(in, first + 2, k))));
}

INLINE struct body read_body(const real *const *in, size_t k)
{
    return (struct body){input(in, BODY_VX, k), input(in, BODY_VY, k), input(in, BODY_OMEGA, k),
                         input(in, BODY_INV_MASS, k)};
}

INLINE struct body read_kicked_body(const real *const *in, size_t k, real share)
{
    return kicked(read_body(in, k), input(in, BODY_INV_INERTIA, k),
                  input(in, BODY_KICK_X, k) * share, input(in, BODY_KICK_Y, k) * share,
                  input(in, BODY_KICK_OMEGA, k) * share);
}

INLINE mask masses_are_good(const real *const *in, size_t k)
{
    return mask_and(is_inverse_mass(input(in, BODY_INV_MASS, k)),
                    is_inverse_mass(input(in, BODY_INV_INERTIA, k)));
}

INLINE struct contact read_geometry(enum form form, const real *const *in, size_t k)
{
    vec nx = input(in, CONTACT_NX, k), ny = input(in, CONTACT_NY, k);
    if (form == FORM_ROUND)
        return round_geometry(nx, ny, input(in, CONTACT_RA, k), input(in, CONTACT_RB, k));
    return general_geometry(nx, ny, input(in, CONTACT_RAX, k), input(in, CONTACT_RAY, k),
                            input(in, CONTACT_RBX, k), input(in, CONTACT_RBY, k));
}

INLINE struct material read_material(const real *const *in, size_t k)
{
    return (struct material){input(in, CONTACT_FRICTION, k), input(in, CONTACT_RESTITUTION, k),
                             input(in, CONTACT_TANGENTIAL_RESTITUTION, k),
                             input(in, CONTACT_BIAS, k)};
}

/* Radii and arms need no test here: one that is not finite shows in kt. */
INLINE mask contact_is_good(const struct contact *c, struct material material, bool simple)
{
    mask good = mask_and(is_unit(c->nx, c->ny), mask_and(is_not_negative(material.friction),
                                                         is_fraction(material.restitution)));
    return simple ? good
                  : mask_and(good, mask_and(is_fraction(material.tangential_restitution),
                                            is_finite(material.bias)));
}

/* Not finite if setting a contact up overflowed. A round contact's kn is part of its kt. */
INLINE vec overflow_witness(enum form form, struct stiffness k, struct components g0)
{
    return (form == FORM_ROUND ? k.kt : k.kn + k.kt) + (g0.n + g0.t);
}

INLINE struct components read_warm_start(const real *const *in, size_t k)
{
    return (struct components){input(in, CONTACT_JN, k), input(in, CONTACT_JT, k)};
}

INLINE mask warm_start_is_good(struct components j)
{
    return mask_and(is_finite_not_negative(j.n), is_finite(j.t));
}

#endif
