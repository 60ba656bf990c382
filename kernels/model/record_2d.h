/* From a record in the plane to what a row would have filed. */
#ifndef CAROM_KERNELS_MODEL_RECORD_2D_H
#define CAROM_KERNELS_MODEL_RECORD_2D_H

#include "record.h"

INLINE void file_record(struct slots at, const struct quad *head, struct quad *filed)
{
    const vec nx = head[0].x, ny = head[0].y;
    const struct quad arms = gather_record(at, record_arm(DIMENSIONS, at.point, END_A));
    const struct contact c = FORM == FORM_ROUND
                                 ? round_geometry(nx, ny, arms.x, arms.y)
                                 : general_geometry(nx, ny, arms.x, arms.y, arms.z, arms.w);
    const vec gap = take_gap(at, at.point == 0 ? head[1].z : head[1].w);
    filed[FILED_GEOMETRY] = (struct quad){nx, ny, c.at, c.bt};
    filed[FILED_MATERIAL] = (struct quad){head[0].w, head[1].x, gap, head[0].z};
    filed[FILED_WARM_START] =
        (struct quad){warm_start_of(at, 0), warm_start_of(at, 1), warm_start_of(at, 2), head[1].y};
    filed[FILED_NORMAL_ARMS] = (struct quad){c.an, c.bn, c.an, c.bn};
}

/* An engine's other work has evicted the fields, and stores that miss would stall the core. */
INLINE void prefetch_fields(struct slots at)
{
    at.block += LOOK_AHEAD;
    prefetch_bytes(field_address(at, FIELD_NX), (FIELD_JN - FIELD_NX) * LANES * sizeof(real));
    EACH_POINT (point, at) {
        prefetch_bytes(field_address(point, FIELD_JN),
                       (FIELD_JT - FIELD_JN) * LANES * sizeof(real));
        prefetch_bytes(field_address(point, FIELD_JT), (FIELDS - FIELD_JT) * LANES * sizeof(real));
    }
}

INLINE void gather_head(struct slots at, struct quad *head)
{
    prefetch_fields(at);
    head[0] = gather_record(at, RECORD_NORMAL);
    head[1] = gather_record(at, RECORD_RESTITUTION);
}

#endif
