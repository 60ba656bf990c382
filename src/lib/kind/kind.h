/* A kind of contact says which rows are its own, and how many of them a contact holds. Its stored
 * fields and its passes are the file of the same name in kernels/kind/. A model is the law that all
 * the kinds of a set share, with the space of their bodies. */
#ifndef CAROM_LIB_KIND_KIND_H
#define CAROM_LIB_KIND_KIND_H

#include "kernels/traits.h"
#include "lib/columns/reals.h"
#include "lib/columns/space.h"

struct model {
    const char *name;
    const struct space *space;
    enum model_index index;
    bool has_substeps;
    /* The most that it takes of its space's, and what it needs beside a normal and a geometry. */
    column_mask contact_columns, contact_outputs, body_outputs, needed_columns;
    const char *refusal; /* of any other column */
};

const struct model *model_for(const struct space *space, bool steps);

struct kind {
    const char *name;
    column_mask geometry; /* the columns that place a point */
    size_t points;
    size_t points_3d;   /* if it has another count there */
    bool takes_tensors; /* else its bodies have the same inertia about every axis */
    /* If not null, it has no rows of its own, but joins neighbours of this kind that share their
     * bodies and their normal. */
    const struct kind *joins;
    /* Where other kinds suit a table too, this finds its own rows from these columns. */
    column_mask deciding_columns;
    void (*find_rows)(enum precision precision, const void *const *columns, size_t count,
                      uint8_t *restrict found);
};

/* The most that one contact holds. */
static inline size_t kind_points(const struct kind *kind, const struct space *space)
{
    return space->dimensions == 3 && kind->points_3d ? kind->points_3d : kind->points;
}

extern const struct kind kind_general, kind_round, kind_manifold;

/* Every kind, then null. A mask of kinds has a bit for each place here. */
extern const struct kind *const kind_table[];

/* What a kernel must have loops for. */
struct demand {
    const struct model *model;
    enum precision precision;
    unsigned kinds;
};

bool kernel_serves(const struct kernel *kernel, struct demand demand);

size_t kind_index(const struct kind *kind);

#endif
