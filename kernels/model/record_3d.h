/* From a record in space to what a row would have filed. */
#ifndef CAROM_KERNELS_MODEL_RECORD_3D_H
#define CAROM_KERNELS_MODEL_RECORD_3D_H

#include "record.h"

INLINE struct quad quad_or_zeros(mask m, struct quad q)
{
    return quad_with(vec3_select(m, vec3_of(q), vec3_zero()), vec_select(m, q.w, vec_zero()));
}

INLINE void file_record(struct slots at, const struct quad *head, struct quad *filed)
{
    const mask is_present = vec_less(vec_splat((real)at.point), head[2].w);
    const vec restitution = head[1].x, rolling = head[1].y, ra = head[1].z, rb = head[1].w;
    const struct quad first = gather_record(at, record_arm(DIMENSIONS, at.point, END_A));
    filed[0] = head[0];
    filed[1] = quad_with(vec3_of(head[2]), take_gap(at, first.w));
    filed[2] = (struct quad){ra, rb, restitution, rolling};
    if (FORM != FORM_ROUND) {
        const struct vec3 a = vec3_of(first),
                          b = vec3_of(gather_record(at, record_arm(DIMENSIONS, at.point, END_B)));
        /* Only a lone point can have radii. */
        filed[2] = quad_with(POINTS > 1 ? a : minus(a, times(ra, vec3_of(head[0]))), rolling);
        filed[3] = quad_with(POINTS > 1 ? b : plus(b, times(rb, vec3_of(head[0]))), restitution);
    }
    EACH_INDEX (quad, filed_quads())
        filed[quad] = quad_or_zeros(is_present, filed[quad]);
    EACH_INDEX (k, IMPULSES)
        if (at.net->warm_scale != 1)
            store_field(at, impulse_field(k), warm_start_of(at, k));
}

INLINE void gather_head(struct slots at, struct quad *head)
{
    const struct quad first = gather_record(at, RECORD_NORMAL);
    head[0] = quad_with(unit_normal(vec3_of(first)), first.w);
    head[1] = gather_record(at, RECORD_RESTITUTION);
    head[2] = gather_record(at, record_surface(DIMENSIONS));
}

#endif
