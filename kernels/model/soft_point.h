/* The soft law at a single point in space, whose fields are in world axes. */
#ifndef CAROM_KERNELS_MODEL_SOFT_POINT_H
#define CAROM_KERNELS_MODEL_SOFT_POINT_H

#include "model.h"

/* Fields that a pass uses together lie together. */
enum {
    FIELD_JN,
    FIELD_GAP,
    FIELD_JT,
    FIELD_TOTAL_JN = FIELD_JT + 3,
    FIELD_TOTAL_JT,
    FIELD_JR = FIELD_TOTAL_JT + 3,
    FIELD_TOTAL_JR = FIELD_JR + 3,
    FIELD_RESTITUTION = FIELD_TOTAL_JR + 3, /* 0 where it does not act */
    CHANGING_FIELDS,

    FIELD_ROLLING = CHANGING_FIELDS,
    FIELD_MR,
    FIELD_SEPARATION,
    FIELD_SURFACE,
    FIELD_SOFT = FIELD_SURFACE + 3,
    FIELD_RATE,
    OWN_FIELDS
};

#include "fields_3d.h"
#include "soft_3d.h"

/* Rolling and restitution are rare. */
INLINE struct field_group group_of(size_t field)
{
    return field < FIELD_JR          ? (struct field_group){0, FIELD_JR}
           : field < CHANGING_FIELDS ? (struct field_group){FIELD_JR, CHANGING_FIELDS}
                                     : impulses_or_constants(field);
}

INLINE size_t field_count(void)
{
    return FORM == FORM_ROUND ? ROUND_FIELDS : GENERAL_FIELDS;
}

INLINE mask prepare_contacts(struct slots at, const struct quad *filed,
                             const struct given_ends *ends)
{
    const struct filed_contact f = unfile(filed);
    const struct geometry *c = &f.geometry;
    const struct stiffness k =
        stiffness_of(FORM, c, &ends->inertia, ends->a, ends->b, no_compliance());
    const struct masses masses = masses_of(FORM, &k, f.friction);
    store_vector(at, FIELD_SURFACE, tangential(f.surface, c->n));
    store_constants(at, c, &ends->inertia, &masses);
    return prepare_point(at, &f, &k, ends);
}

#endif
