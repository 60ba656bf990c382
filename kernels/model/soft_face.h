/* The soft law on a face in space. The arms and the surface's velocity are in the face's axes, and
 * the impulses in the world's.
 *
 * What the points share is dealt out among them, so that none has much room unused. In place of its
 * normal, point k holds axis k. Each holds one tensor: A's or B's, in the world's axes or the
 * face's. */
#ifndef CAROM_KERNELS_MODEL_SOFT_FACE_H
#define CAROM_KERNELS_MODEL_SOFT_FACE_H

#include "soft_3d.h"

#include "../law/soft_face.h"

enum { FIELD_TENSOR = FIELD_TENSOR_A };
enum { POINT_OF_WORLD_TENSORS = 0, POINT_OF_OWN_TENSORS = ENDS };

INLINE size_t field_count(void)
{
    return FIELD_TENSOR + 6;
}

INLINE struct axes load_axes(struct slots at)
{
    return (struct axes){load_vector(point_of(at, 0), FIELD_NORMAL),
                         load_vector(point_of(at, 1), FIELD_NORMAL),
                         load_vector(point_of(at, 2), FIELD_NORMAL)};
}

INLINE struct tensor world_tensor(struct slots at, size_t end)
{
    return load_tensor(point_of(at, POINT_OF_WORLD_TENSORS + end), FIELD_TENSOR);
}

INLINE struct tensor own_tensor(struct slots at, size_t end)
{
    return load_tensor(point_of(at, POINT_OF_OWN_TENSORS + end), FIELD_TENSOR);
}

INLINE void prepare_shared(struct slots at, struct axes axes, const struct tensors *inertia)
{
    store_vector(point_of(at, 0), FIELD_NORMAL, axes.x);
    store_vector(point_of(at, 1), FIELD_NORMAL, axes.y);
    store_vector(point_of(at, 2), FIELD_NORMAL, axes.z);
    EACH_INDEX (end, ENDS) {
        const struct tensor t = end == END_A ? inertia->a : inertia->b;
        store_tensor(point_of(at, POINT_OF_WORLD_TENSORS + end), FIELD_TENSOR, t);
        store_tensor(point_of(at, POINT_OF_OWN_TENSORS + end), FIELD_TENSOR,
                     tensor_in_axes(axes, t));
    }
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
    const struct vec3 arm_a = in_axes(axes, c->arm_a), arm_b = in_axes(axes, c->arm_b),
                      surface = in_axes(axes, f.surface);
    store_field(at, FIELD_SURFACE + 1, surface.y);
    store_field(at, FIELD_SURFACE + 2, surface.z);
    store_vector(at, FIELD_ARM_A, arm_a);
    store_vector(at, FIELD_ARM_B, arm_b);
    struct stiffness k =
        general_stiffness(c, turning_in_axes(own_tensor(at, END_A), arm_a),
                          turning_in_axes(own_tensor(at, END_B), arm_b), ends->a, ends->b);
    k.live = mask_and(k.live, vec_less(vec_zero(), normal_size(filed[FILED_GEOMETRY])));
    const struct masses masses = masses_of(FORM, &k, f.friction);
    store_masses(at, &masses);
    return prepare_point(at, &f, &k, ends);
}

#endif
