/* The global problem of Siconos and FCLIB: M v = H r + f and u = H'v + w, with Coulomb's law
 * between u and r. A failure here names no place, so the caller adds that. */
#ifndef CAROM_SUITE_FORMATS_FCLIB_PROBLEM_H
#define CAROM_SUITE_FORMATS_FCLIB_PROBLEM_H

#include "suite/util/failure.h"

#include <stddef.h>
#include <stdint.h>

/* A body has its velocities and then its spins. A contact has a normal and then its tangents. */
static inline size_t rigid_freedoms(size_t dimension)
{
    return dimension * (dimension + 1) / 2;
}

struct entry {
    uint32_t row, column;
    double value;
};

/* Its entries that are not 0, in any order. Those in one place add up. */
struct matrix {
    size_t rows, columns, count, room;
    struct entry *entries;
};

enum { VECTOR_F, VECTOR_W, VECTOR_MU, PROBLEM_VECTORS };

extern const char *const vector_names[PROBLEM_VECTORS];

struct global_problem {
    size_t dimension, contacts;
    struct matrix m, h;
    double *vector[PROBLEM_VECTORS];
    double *v, *u, *r; /* a solution; null if there is none */
};

struct problem_kind {
    int64_t dimension; /* of a contact's impulse, so rolling adds to it */
    bool is_local, has_rolling;
};

/* These refuse what a file claims, before anything is allocated for it. */
bool problem_set_kind(struct global_problem *problem, struct problem_kind kind,
                      struct failure *failure);
bool problem_set_contacts(struct global_problem *problem, int64_t contacts,
                          struct failure *failure);
bool matrix_set_size(struct matrix *matrix, int64_t rows, int64_t columns, struct failure *failure);
bool problem_sizes_agree(const struct global_problem *problem, int64_t dimension,
                         struct failure *failure);

bool matrix_add(struct matrix *matrix, int64_t row, int64_t column, double value,
                struct failure *failure);

size_t vector_length(const struct global_problem *problem, size_t vector);
bool vector_create(double **vector, size_t length, struct failure *failure);
bool vector_put(struct global_problem *problem, size_t vector, size_t index, double value,
                struct failure *failure);

void problem_release(struct global_problem *problem);

#endif
