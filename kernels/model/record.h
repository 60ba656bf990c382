/* How a soft model reads the contacts that persist. */
#ifndef CAROM_KERNELS_MODEL_RECORD_H
#define CAROM_KERNELS_MODEL_RECORD_H

#include "../record.h"
#include "model.h"

enum { MOST_HEAD_QUADS = 3 };

/* Each space defines these. The head is the quads that all of a manifold's points share. */
INLINE void gather_head(struct slots at, struct quad *head);
INLINE void file_record(struct slots at, const struct quad *head, struct quad *filed);

INLINE struct quad gather_record(struct slots at, size_t first_real)
{
    return vec_gather(at.net->records + first_real, at.net->record_of + at.block + at.lane, 1);
}

/* The record's gap if it has one, or else the one that the latest step left. */
INLINE vec take_gap(struct slots at, vec given)
{
    const mask is_given = vec_equal(given, given);
    const vec gap = vec_select(is_given, given, load_field(at, FIELD_GAP));
    const bool none_is_given =
        mask_all(vec_equal(vec_select(is_given, vec_splat(1.0f), vec_zero()), vec_zero()));
    if (none_is_given)
        return gap;
    const uint32_t *record_of = at.net->record_of + at.block + at.lane;
    EACH_INDEX (lane, VEC_WIDTH)
        if (record_of[lane])
            AT_OFFSET(at.net->records, record_of[lane])[record_gap(DIMENSIONS, at.point)] = NAN;
    return gap;
}

INLINE vec warm_start_of(struct slots at, size_t k)
{
    return vec_splat((real)at.net->warm_scale) * load_field(at, impulse_field(k));
}

#endif
