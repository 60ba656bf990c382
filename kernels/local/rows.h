/* A local problem's stored fields, and its rows of W, in either space. The model has already listed
 * its CONSTANTS. interface.h says how the blocks lie. */
#ifndef CAROM_KERNELS_LOCAL_ROWS_H
#define CAROM_KERNELS_LOCAL_ROWS_H

#define POINTS 1
#include "../layout/slots.h"

enum {
    FIELD_R,
    FIELD_Q = FIELD_R + DIMENSIONS,
    FIELD_FRICTION = FIELD_Q + DIMENSIONS,
    FIELD_CONSTANTS,
    FIELD_U = FIELD_CONSTANTS + CONSTANTS,
    FIELDS = FIELD_U + DIMENSIONS,
    MODEL_OUTPUTS = DIMENSIONS,
    BLOCK_ENTRIES = DIMENSIONS * DIMENSIONS
};

INLINE size_t field_count(void)
{
    return FIELDS;
}

INLINE size_t impulse_fields(void)
{
    return DIMENSIONS;
}

INLINE size_t filed_quads(void)
{
    return 0;
}

/* No sweep reads u. */
INLINE struct field_group group_of(size_t field)
{
    return field < FIELD_Q   ? (struct field_group){FIELD_R, FIELD_Q}
           : field < FIELD_U ? (struct field_group){FIELD_Q, FIELD_U}
                             : (struct field_group){FIELD_U, FIELDS};
}

/* The normal component, then those along the tangents. */
struct axial {
    vec along[3];
};

INLINE struct axial load_axial(struct slots at, size_t first_field)
{
    struct axial x = {{vec_zero(), vec_zero(), vec_zero()}};
    EACH_INDEX (k, DIMENSIONS)
        x.along[k] = load_field(at, first_field + k);
    return x;
}

INLINE void store_axial(struct slots at, size_t first_field, struct axial x)
{
    EACH_INDEX (k, DIMENSIONS)
        store_field(at, first_field + k, x.along[k]);
}

/* Where the rows of these contacts begin, or with `past` end, counted in blocks of W. */
INLINE size_t row_start(struct slots at, bool past)
{
    return at.net->row_starts[at.block / LANES + past];
}

INLINE vec load_entry(struct slots at, size_t start, size_t row, size_t column)
{
    return vec_load(at.net->blocks + start * BLOCK_ENTRIES + (row * DIMENSIONS + column) * LANES +
                    at.lane);
}

INLINE vec own_entry(struct slots at, size_t row, size_t column)
{
    return load_entry(at, row_start(at, false), row, column);
}

INLINE vec mean_entry(struct slots at, size_t row, size_t column)
{
    return vec_splat(0.5f) * (own_entry(at, row, column) + own_entry(at, column, row));
}

INLINE vec term_of(bool as_size, vec term)
{
    return as_size ? vec_abs(term) : term;
}

INLINE void add_block(bool as_sizes, struct axial *u, struct slots at, size_t start, struct axial r)
{
    EACH_INDEX (row, DIMENSIONS) {
        vec total = term_of(as_sizes, load_entry(at, start, row, 0) * r.along[0]);
        EACH_INDEX (k, DIMENSIONS - 1)
            total = total + term_of(as_sizes, load_entry(at, start, row, k + 1) * r.along[k + 1]);
        u->along[row] = u->along[row] + total;
    }
}

/* u + W r, or else the sum of the sizes of its terms. The bodies hold the others' share of r. */
INLINE struct axial add_row(bool as_sizes, struct slots at, struct axial u, struct axial own)
{
    EACH_INDEX (k, DIMENSIONS)
        u.along[k] = term_of(as_sizes, u.along[k]);
    const size_t first = row_start(at, false), end = row_start(at, true);
    add_block(as_sizes, &u, at, first, own);
    for (size_t start = first + LANES; start < end; start += LANES) {
        const struct quad r = KERNEL_GATHER(at.net->state, at.net->ends + start + at.lane, 1);
        add_block(as_sizes, &u, at, start, (struct axial){{r.x, r.y, r.z}});
    }
    return u;
}

INLINE struct axial row_sum(bool as_sizes, struct slots at)
{
    return add_row(as_sizes, at, load_axial(at, FIELD_Q), load_axial(at, FIELD_R));
}

INLINE real *own_bodies(struct slots at, uint32_t offsets[VEC_WIDTH])
{
    EACH_INDEX (lane, VEC_WIDTH)
        offsets[lane] = (uint32_t)(lane * QUAD);
    return at.net->state + (at.block + at.lane) * QUAD;
}

/* For the neighbours to gather. */
INLINE void publish(struct slots at, struct axial r)
{
    uint32_t offsets[VEC_WIDTH];
    real *first = own_bodies(at, offsets);
    vec_scatter(first, offsets, 1, (struct quad){r.along[0], r.along[1], r.along[2], vec_zero()});
}

INLINE struct axial published(struct slots at)
{
    uint32_t offsets[VEC_WIDTH];
    const real *first = own_bodies(at, offsets);
    const struct quad r = vec_gather(first, offsets, 1);
    return (struct axial){{r.x, r.y, r.z}};
}

#endif
