/* The caller's rows as the law's types, with the tests of their ranges. `k` is a row. */
#ifndef CAROM_KERNELS_MODEL_INPUTS_H
#define CAROM_KERNELS_MODEL_INPUTS_H

#include "../law/common.h"
#include "../law/ranges.h"

INLINE vec input(const real *const *columns, int column, size_t k)
{
    return vec_load(columns[column] + k);
}

INLINE mask three_are_finite(const real *const *in, int first, size_t k)
{
    return mask_and(is_finite(input(in, first, k)), mask_and(is_finite(input(in, first + 1, k)),
                                                             is_finite(input(in, first + 2, k))));
}

INLINE mask masses_are_good(const real *const *in, size_t k)
{
    return mask_and(is_inverse_mass(input(in, BODY_INV_MASS, k)),
                    is_inverse_mass(input(in, BODY_INV_INERTIA, k)));
}

INLINE struct material read_material(const real *const *in, size_t k)
{
    return (struct material){input(in, CONTACT_FRICTION, k), input(in, CONTACT_RESTITUTION, k),
                             input(in, CONTACT_TANGENTIAL_RESTITUTION, k),
                             input(in, CONTACT_BIAS, k)};
}

INLINE mask compliance_is_good(const real *const *in, size_t k)
{
    return is_finite_not_negative(input(in, CONTACT_COMPLIANCE, k));
}

/* Radii and arms need no test here: one that is not finite shows in kt. */
INLINE mask contact_is_good(vec normal_squared, struct material material, bool simple)
{
    mask good = mask_and(is_unit(normal_squared), mask_and(is_not_negative(material.friction),
                                                           is_fraction(material.restitution)));
    return simple ? good
                  : mask_and(good, mask_and(is_fraction(material.tangential_restitution),
                                            is_finite(material.bias)));
}

#endif
