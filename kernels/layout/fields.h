/* What a layout is given, and what it defines.
 *
 * A contact's place is a block, named by its first slot, and a lane. A layout defines:
 *
 *   layout_reals                the size of the storage
 *   layout_at                   the address of one real
 *   layout_load, layout_store   one field of VEC_WIDTH lanes
 *   layout_prefetch             asks for a block, which may lie past the end
 *   layout_filed                the offset of the quads that wait there between load and prepare.
 *                               They may lie over the constants of their own block. */
#ifndef CAROM_KERNELS_LAYOUT_FIELDS_H
#define CAROM_KERNELS_LAYOUT_FIELDS_H

#include "../interface.h"

#define EACH_INDEX(k, count) _Pragma("GCC unroll 16") for (size_t k = 0; k < (count); k++)
#define EACH_PART(part) EACH_INDEX (part, KERNEL_PARTS)

/* The loops that hold the law, which a kernel of scalars may hand to the vectoriser. */
#ifndef EACH_PART_AT_ONCE
#define EACH_PART_AT_ONCE EACH_PART
#endif

/* The model defines these. A contact's first fields are its impulses, with whatever else
 * passes write, and the rest are constants. */
INLINE size_t field_count(void);
INLINE size_t impulse_fields(void);
INLINE size_t filed_quads(void);

/* Fields that a layout should keep together, and apart from the others. */
struct field_group {
    size_t begin, end;
};

INLINE struct field_group group_of(size_t field);

/* The groups of most models. */
INLINE struct field_group impulses_or_constants(size_t field)
{
    return field < impulse_fields() ? (struct field_group){0, impulse_fields()}
                                    : (struct field_group){impulse_fields(), field_count()};
}

/* The rigid 2D model files nothing over its last field, so a rare column can wait there. */
INLINE size_t spare_field(void)
{
    return field_count() - 1;
}

INLINE size_t filed_reals(void)
{
    return filed_quads() * QUAD;
}

INLINE void prefetch_bytes(const void *first, size_t bytes)
{
#pragma GCC unroll 32
    for (size_t k = 0; k < bytes; k += 64)
        __builtin_prefetch((const char *)first + k);
}

/* Gathers quads that lie `stride` reals apart. The offsets fold into the addresses. */
INLINE struct quad gather_evenly(const real *first, size_t stride)
{
    uint32_t offsets[VEC_WIDTH];
#pragma GCC unroll 64
    for (size_t lane = 0; lane < VEC_WIDTH; lane++)
        offsets[lane] = (uint32_t)(lane * stride / BODY_QUADS);
    return vec_gather(first, offsets, 1);
}

#endif
