/* A global problem's entries, sorted by body and by contact, on their way to being a set. */
#ifndef CAROM_SUITE_FORMATS_FCLIB_RECOVERY_H
#define CAROM_SUITE_FORMATS_FCLIB_RECOVERY_H

#include "problem.h"
#include "suite/util/vector_3d.h"

/* Siconos prints a sparse matrix to 6 digits. */
#define FIT 1e-5
/* A normal's length may be as far from 1 as the library lets it be, for it divides out exactly. */
#define LENGTH_FIT 1.1e-4

struct recovery {
    struct fclib_problem problem; /* borrowed, but with a fault of its own */
    const struct rigid_fit *fit;
    size_t freedoms, bodies; /* with no more freedoms than dimensions, a body cannot turn */
    struct joined {
        uint32_t count, body[2]; /* in ascending order */
    } * ends;
    double *blocks, *loads;
    struct own_axes *own_axes; /* of each body in 3D, once it has been fitted */
};

/* What differs between 2D and 3D. */
struct rigid_fit {
    const struct space *space;
    /* The least principal one, about the centre of mass. */
    double (*least_inertia)(const struct recovery *self, size_t body);
    /* Null, or what keeps a contact's tangents from being a rigid contact's. */
    const char *(*find_misfit)(const struct recovery *self, size_t contact);
    /* Gives a value for each column, and says whether the arms lie along the normal. */
    bool (*describe_contact)(const struct recovery *self, size_t contact,
                             double values[CONTACT_COLUMNS]);
    /* Likewise, and says whether it needs a tensor. */
    bool (*describe_body)(const struct recovery *self, size_t body, double values[BODY_COLUMNS]);
    /* May be null. It finds the bodies' own axes. */
    void (*fit_axes)(struct recovery *self);
};

/* A row of a body's block of M. Like a load, it is as long as a rigid body's. */
static inline double *block_row(const struct recovery *self, size_t body, size_t row)
{
    const size_t width = self->fit->space->velocities;
    return self->blocks + (body * width + row) * width;
}

/* One of a contact's columns of H, at one of its bodies: a force, then a moment. */
static inline double *load_of(const struct recovery *self, size_t contact, size_t side, size_t axis)
{
    const size_t dimension = self->problem.dimension;
    return self->loads + ((2 * contact + side) * dimension + axis) * self->fit->space->velocities;
}

extern const struct rigid_fit rigid_fit_2d, rigid_fit_3d;

#endif
