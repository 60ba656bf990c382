/* The floats that a layout stores for each contact, and the words that layouts use.
 *
 * A contact's place is a block, named by its first slot, and a lane. A layout defines:
 *
 *   layout_floats               the size of the storage
 *   layout_at                   the address of one float
 *   layout_load, layout_store   one field of VEC_WIDTH lanes
 *   layout_prefetch             asks for a block, which may lie past the end
 *   layout_filed                the offset of the quads that wait there between load and prepare.
 *                               They may lie over the constants of their own block. */
#ifndef CAROM_KERNELS_LAYOUT_FIELDS_H
#define CAROM_KERNELS_LAYOUT_FIELDS_H

#include "../law/rigid_2d.h"

#define LANES ((size_t)KERNEL_PARTS * VEC_WIDTH)
#define EACH_PART(part) _Pragma("GCC unroll 16") for (size_t part = 0; part < KERNEL_PARTS; part++)

/* The loops that hold the law, which a kernel of scalars may hand to the vectoriser. */
#ifndef EACH_PART_AT_ONCE
#define EACH_PART_AT_ONCE EACH_PART
#endif

/* clang-format off */
#define EACH_ROUND_CONSTANT(X) \
    X(nx) X(ny) X(at) X(bt) X(ia) X(ib) X(mn) X(mt) X(up) X(un_offset) X(ut_offset)
#define EACH_GENERAL_CONSTANT(X) X(an) X(bn) X(rho) X(down)
/* clang-format on */

enum { FIELD_JN, FIELD_JT, IMPULSE_FIELDS };
#define FIELD(member) (IMPULSE_FIELDS + offsetof(struct contact, member) / sizeof(vec))

INLINE size_t field_count(enum form form)
{
    return (form == FORM_ROUND ? FIELD(ut_offset) : FIELD(down)) + 1;
}

enum { FILED_GEOMETRY = 0, FILED_MATERIAL = QUAD, FILED_NORMAL_ARMS = 2 * QUAD };

INLINE size_t filed_floats(enum form form)
{
    return (form == FORM_ROUND ? FILED_MATERIAL : FILED_NORMAL_ARMS) + QUAD;
}

/* The processor's own prefetcher stops at each page, and starts late in a short batch. */
enum { PREFETCH_SLOTS = 64 };

INLINE void prefetch_bytes(const void *first, size_t bytes)
{
#pragma GCC unroll 32
    for (size_t k = 0; k < bytes; k += 64)
        __builtin_prefetch((const char *)first + k);
}

/* Gathers quads that lie `stride` floats apart. The offsets fold into the addresses. */
INLINE struct quad gather_evenly(const float *first, size_t stride)
{
    uint32_t offsets[VEC_WIDTH];
#pragma GCC unroll 64
    for (size_t lane = 0; lane < VEC_WIDTH; lane++)
        offsets[lane] = (uint32_t)(lane * stride);
    return vec_gather(first, offsets, 1);
}

#endif
