/* The soft law on a face in space. The arms and the surface's velocity are in the face's axes, and
 * the impulses in the world's. */
#ifndef CAROM_KERNELS_MODEL_SOFT_FACE_H
#define CAROM_KERNELS_MODEL_SOFT_FACE_H

#include "model.h"

#include "../law/soft_face.h"

/* As in 2D, the fields lie in groups, so that a pass reads few bytes: those of a push; those that a
 * relaxation adds; the rare ones; and those that the first point holds for all. Where there is one
 * for each body, A's comes first. */
enum {
    FIELD_JN,
    FIELD_GAP,
    FIELD_MN,
    FIELD_ARMS_Y,
    FIELD_ARMS_Z = FIELD_ARMS_Y + ENDS,

    FIELD_JT = FIELD_ARMS_Z + ENDS,
    FIELD_TOTAL_JN = FIELD_JT + 3,
    FIELD_TOTAL_JT,
    FIELD_SEPARATION = FIELD_TOTAL_JT + 3,
    FIELD_MT,
    FIELD_MU,
    FIELD_ARMS_X,

    FIELD_JR = FIELD_ARMS_X + ENDS,
    FIELD_TOTAL_JR = FIELD_JR + 3,
    FIELD_RESTITUTION = FIELD_TOTAL_JR + 3, /* 0 where it does not act */
    FIELD_ROLLING,
    FIELD_MR,
    FIELD_SURFACE_Y,
    FIELD_SURFACE_Z,

    FIELD_SOFT,
    FIELD_RATE,
    FIELD_AXES,
    FIELD_WORLD_TENSORS = FIELD_AXES + 9,
    FIELD_OWN_TENSORS = FIELD_WORLD_TENSORS + 6 * ENDS,
    FIELDS = FIELD_OWN_TENSORS + 6 * ENDS + 1, /* a scatter reaches only even offsets */
    CHANGING_FIELDS = FIELD_SOFT               /* every point files over its last group */
};

#include "soft_3d.h"

INLINE struct field_group group_of(size_t field)
{
    return field < FIELD_JT     ? (struct field_group){0, FIELD_JT}
           : field < FIELD_JR   ? (struct field_group){FIELD_JT, FIELD_JR}
           : field < FIELD_SOFT ? (struct field_group){FIELD_JR, FIELD_SOFT}
                                : (struct field_group){FIELD_SOFT, FIELDS};
}

INLINE size_t field_count(void)
{
    return FIELDS;
}

INLINE struct axes load_axes(struct slots at)
{
    const struct slots first = point_of(at, 0);
    return (struct axes){load_vector(first, FIELD_AXES), load_vector(first, FIELD_AXES + 3),
                         load_vector(first, FIELD_AXES + 6)};
}

INLINE struct tensor world_tensor(struct slots at, size_t end)
{
    return load_tensor(point_of(at, 0), FIELD_WORLD_TENSORS + 6 * end);
}

INLINE struct tensor own_tensor(struct slots at, size_t end)
{
    return load_tensor(point_of(at, 0), FIELD_OWN_TENSORS + 6 * end);
}

INLINE struct vec3 load_arm(struct slots at, size_t end)
{
    return (struct vec3){load_field(at, FIELD_ARMS_X + end), load_field(at, FIELD_ARMS_Y + end),
                         load_field(at, FIELD_ARMS_Z + end)};
}

INLINE void store_arm(struct slots at, size_t end, struct vec3 arm)
{
    store_field(at, FIELD_ARMS_X + end, arm.x);
    store_field(at, FIELD_ARMS_Y + end, arm.y);
    store_field(at, FIELD_ARMS_Z + end, arm.z);
}

INLINE void prepare_shared(struct slots at, struct axes axes, const struct tensors *inertia)
{
    store_vector(at, FIELD_AXES, axes.x);
    store_vector(at, FIELD_AXES + 3, axes.y);
    store_vector(at, FIELD_AXES + 6, axes.z);
    store_tensor(at, FIELD_WORLD_TENSORS, inertia->a);
    store_tensor(at, FIELD_WORLD_TENSORS + 6, inertia->b);
    store_tensor(at, FIELD_OWN_TENSORS, tensor_in_axes(axes, inertia->a));
    store_tensor(at, FIELD_OWN_TENSORS + 6, tensor_in_axes(axes, inertia->b));
}

/* The first point comes first. */
INLINE mask prepare_contacts(struct slots at, const struct quad *filed,
                             const struct given_ends *ends)
{
    const struct filed_contact f = unfile(filed);
    const struct geometry *c = &f.geometry;
    if (at.point == 0)
        prepare_shared(at, axes_of(c->n), &ends->inertia);
    const struct axes axes = load_axes(at);
    const struct vec3 arm_a = in_axes(axes, c->arm_a), arm_b = in_axes(axes, c->arm_b);
    store_arm(at, END_A, arm_a);
    store_arm(at, END_B, arm_b);
    if (at.net->substep.drives) {
        store_field(at, FIELD_SURFACE_Y, inner(axes.y, f.surface));
        store_field(at, FIELD_SURFACE_Z, inner(axes.z, f.surface));
    }
    struct stiffness k = general_stiffness(c, turning_in_axes(own_tensor(at, END_A), arm_a),
                                           turning_in_axes(own_tensor(at, END_B), arm_b), ends->a,
                                           ends->b, no_compliance());
    k.live = mask_and(k.live, vec_less(vec_zero(), normal_size(filed[FILED_GEOMETRY])));
    const struct masses masses = masses_of(FORM, &k, f.friction);
    store_masses(at, &masses);
    return prepare_point(at, &f, &k, ends);
}

#endif
