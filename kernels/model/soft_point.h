/* The soft law at a single point in space, whose fields are in world axes. */
#ifndef CAROM_KERNELS_MODEL_SOFT_POINT_H
#define CAROM_KERNELS_MODEL_SOFT_POINT_H

#include "soft_3d.h"

INLINE size_t field_count(void)
{
    return FORM == FORM_ROUND ? ROUND_FIELDS : GENERAL_FIELDS;
}

INLINE mask prepare_contacts(struct slots at, const struct quad *filed,
                             const struct given_ends *ends)
{
    const struct filed_contact f = unfile(filed);
    const struct geometry *c = &f.geometry;
    const struct stiffness k = stiffness_of(FORM, c, &ends->inertia, ends->a, ends->b);
    const struct masses masses = masses_of(FORM, &k, f.friction);
    store_vector(at, FIELD_SURFACE, tangential(f.surface, c->n));
    store_constants(at, c, &ends->inertia, &masses);
    return prepare_point(at, &f, &k, ends);
}

#endif
