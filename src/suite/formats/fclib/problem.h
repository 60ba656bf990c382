/* The problems of Siconos and FCLIB, with Coulomb's law between u and r. A global one is
 * M v = H r + f and u = H'v + w, and a local one is u = W r + q. */
#ifndef CAROM_SUITE_FORMATS_FCLIB_PROBLEM_H
#define CAROM_SUITE_FORMATS_FCLIB_PROBLEM_H

#include "suite/formats/table/reading.h"
#include "suite/formats/text/text_file.h"

#include <inttypes.h>

/* Its entries that are not 0, in any order. Those in one place add up. */
struct matrix {
    size_t rows, columns, count, room;
    int *row, *column;
    double *value;
};

/* In a file, a matrix's nz is its count of triplets, -1 if it is compressed by columns, or this. */
enum { FCLIB_BY_ROWS = -2 };

/* The last three are a solution. They are null if there is none. */
enum { VECTOR_F, VECTOR_W, VECTOR_Q, VECTOR_MU, VECTOR_V, VECTOR_U, VECTOR_R, VECTORS };
enum { PROBLEM_VECTORS = VECTOR_V };

extern const char *const vector_names[VECTORS];

/* A body has its velocities and then its spins. A contact has a normal and then its tangents. */
struct fclib_problem {
    struct failure *fault; /* which keeps the first; nothing is added after it */
    const char *place;     /* for a fault; may be null */
    size_t dimension, contacts;
    bool is_local;
    struct matrix m, h; /* a local one has only W, in the place of M */
    double *vector[VECTORS];
};

#define FAIL_PROBLEM(problem, ...) FAIL_AT((problem)->fault, (problem)->place, NO_LINE, __VA_ARGS__)

/* These refuse what a file claims, before anything is allocated for it. */
void problem_set_kind(struct fclib_problem *problem, int64_t dimension, bool has_rolling);
void problem_set_contacts(struct fclib_problem *problem, int64_t contacts);
void matrix_set_size(struct fclib_problem *problem, struct matrix *matrix, int64_t rows,
                     int64_t columns);
void problem_check_sizes(struct fclib_problem *problem);

/* Grows `old`, or gives zeros if that is null. If there is a fault, it returns `old`. */
void *problem_make_room(const struct fclib_problem *problem, void *old, size_t count, size_t size);

void matrix_add(struct fclib_problem *problem, struct matrix *matrix, int64_t row, int64_t column,
                double value);

/* Whether its form has such a vector. */
bool problem_has(const struct fclib_problem *problem, size_t vector);
size_t vector_length(const struct fclib_problem *problem, size_t vector);
void vector_check(struct fclib_problem *problem, size_t vector);

/* From v, or in a local problem from r. */
void problem_find_u(struct fclib_problem *problem);

void problem_release(struct fclib_problem *problem);

/* siconos_text.c */
bool is_siconos_text(const char *text);
void read_siconos_text(struct reading *reading, struct text_file *file);

/* from_set.c: fills an empty problem, with all of the law but Coulomb's folded into f and w. Fixed
 * bodies are left out, and so are contacts between two of them. Compliance has no place there, so a
 * set with any gets its local form. The solution may be null. */
void problem_from_set(struct fclib_problem *problem, const struct set *set, double bounce_below,
                      const struct solution *solution);

/* from_local.c: the same for a local set. The impulses may be absent, and W's entries come by rows.
 */
void problem_from_local(struct fclib_problem *problem, const struct set *set, struct reals r);
/* Of the global problem that the set was made from; free them. */
double *local_velocities(const struct set *set, struct reals r, struct failure *fault);

/* to_set.c: unless the reading has a fault, finds the rigid bodies and the contacts. If any contact
 * has only one body, a fixed world comes after the problem's own bodies. Any other problem gives a
 * local set, which may take over its arrays. Release it either way. */
void problem_to_set(struct fclib_problem *problem, struct reading *reading, const char *path);

#endif
