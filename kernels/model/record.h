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

INLINE vec warm_start_of(struct slots at, size_t k)
{
    return vec_splat((real)at.net->warm_scale) * load_field(at, impulse_field(k));
}

#endif
