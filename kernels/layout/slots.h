/* A vector of neighbouring slots, through which a model reaches its fields and its bodies. */
#ifndef CAROM_KERNELS_LAYOUT_SLOTS_H
#define CAROM_KERNELS_LAYOUT_SLOTS_H

#include "fields.h"

#include KERNEL_LAYOUT

enum { END_A, END_B, ENDS };

/* `alone` and `point` are constants wherever this is made, so each loop keeps only its own case. */
struct slots {
    const struct network *net;
    size_t block, lane;
    bool alone;   /* every lane stands for the one contact in `lane` */
    size_t point; /* of a manifold */
};

INLINE struct slots point_of(struct slots at, size_t point)
{
    at.point = point;
    return at;
}

/* clang-format off */
#define EACH_POINT(name, at) _Pragma("GCC unroll 4") \
    for (struct slots name = (at); name.point < POINTS; name.point++)
/* clang-format on */

INLINE size_t block_of(struct slots at)
{
    return at.block + at.point * at.net->point_stride;
}

INLINE struct slots part_of(const struct network *net, size_t block, size_t part)
{
    return (struct slots){net, block, part * VEC_WIDTH, false, 0};
}

INLINE struct slots lone_slot(const struct network *net, size_t slot)
{
    return (struct slots){net, slot - slot % LANES, slot % LANES, true, 0};
}

/* `slot` may be that of a manifold's later point. */
INLINE struct slots lone_point(const struct network *net, size_t slot)
{
    const size_t point = POINTS > 1 ? slot / net->point_stride : 0;
    return point_of(lone_slot(net, slot - point * net->point_stride), point);
}

INLINE real *field_address(struct slots at, size_t field)
{
    return layout_at(at.net, block_of(at), at.lane, field);
}

INLINE vec load_field(struct slots at, size_t field)
{
    return at.alone ? vec_splat(*field_address(at, field))
                    : layout_load(at.net, block_of(at), at.lane, field);
}

INLINE void store_field(struct slots at, size_t field, vec value)
{
    if (at.alone)
        *field_address(at, field) = vec_first(value);
    else
        layout_store(at.net, block_of(at), at.lane, field, value);
}

/* A copy of the impulses lies in blocks, whatever the layout. */
INLINE size_t copy_offset(struct slots at, size_t field)
{
    return block_of(at) * impulse_fields() + field * LANES + at.lane;
}

INLINE vec load_copy(struct slots at, const real *copy, size_t field)
{
    const real *value = copy + copy_offset(at, field);
    return at.alone ? vec_splat(*value) : vec_load(value);
}

/* Compliances lie in the order of the slots, whatever the layout. */
INLINE real *compliance_address(struct slots at)
{
    return at.net->compliances + block_of(at) + at.lane;
}

INLINE void prefetch_block(struct slots at)
{
    layout_prefetch(at.net, block_of(at));
    if (at.net->has_compliance)
        prefetch_bytes(compliance_address(at), LANES * sizeof(real));
}

INLINE const uint32_t *ends_of(struct slots at, size_t end)
{
    return at.net->ends + (at.block + at.lane) * ENDS + end;
}

/* `quads` is the first body's first or second quad, in one of the network's arrays. */
INLINE struct quad gather_end(struct slots at, const real *quads, size_t end)
{
    if (!at.alone)
        return KERNEL_GATHER(quads, ends_of(at, end), ENDS);
    const real *quad = AT_OFFSET(quads, *ends_of(at, end));
    return (struct quad){vec_splat(quad[0]), vec_splat(quad[1]), vec_splat(quad[2]),
                         vec_splat(quad[3])};
}

INLINE void scatter_end(struct slots at, real *quads, size_t end, struct quad state)
{
    if (!at.alone) {
        vec_scatter(quads, ends_of(at, end), ENDS, state);
        return;
    }
    real *quad = AT_OFFSET(quads, *ends_of(at, end));
    quad[0] = vec_first(state.x);
    quad[1] = vec_first(state.y);
    quad[2] = vec_first(state.z);
}

#endif
