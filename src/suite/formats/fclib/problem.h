/* The global problem of Siconos and FCLIB: M v = H r + f and u = H'v + w, with Coulomb's law
 * between u and r. */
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

/* The last three are a solution. They are null if there is none. */
enum { VECTOR_F, VECTOR_W, VECTOR_MU, VECTOR_V, VECTOR_U, VECTOR_R, VECTORS };
enum { PROBLEM_VECTORS = VECTOR_V };

extern const char *const vector_names[VECTORS];

/* A body has its velocities and then its spins. A contact has a normal and then its tangents. */
struct global_problem {
    struct failure *fault; /* which keeps the first; nothing is added after it */
    const char *place;     /* for a fault; may be null */
    size_t dimension, contacts;
    struct matrix m, h;
    double *vector[VECTORS];
};

#define FAIL_PROBLEM(problem, ...) FAIL_AT((problem)->fault, (problem)->place, NO_LINE, __VA_ARGS__)

/* These refuse what a file claims, before anything is allocated for it. */
void problem_set_kind(struct global_problem *problem, int64_t dimension, bool is_local,
                      bool has_rolling);
void problem_set_contacts(struct global_problem *problem, int64_t contacts);
void matrix_set_size(struct global_problem *problem, struct matrix *matrix, int64_t rows,
                     int64_t columns);
void problem_check_sizes(struct global_problem *problem);

/* Grows `old`, or gives zeros if that is null. If there is a fault, it returns `old`. */
void *problem_make_room(const struct global_problem *problem, void *old, size_t count, size_t size);

void matrix_add(struct global_problem *problem, struct matrix *matrix, int64_t row, int64_t column,
                double value);

size_t vector_length(const struct global_problem *problem, size_t vector);
void vector_check(struct global_problem *problem, size_t vector);

void problem_release(struct global_problem *problem);

/* siconos_text.c */
bool is_siconos_text(const char *text);
void read_siconos_text(struct reading *reading, struct text_file *file);

/* from_set.c: fills an empty problem, with all of the law but Coulomb's folded into f and w. Fixed
 * bodies are left out, and so are contacts between two of them. The solution may be null. */
void problem_from_set(struct global_problem *problem, const struct set *set, double bounce_below,
                      const struct solution *solution);

/* to_set.c: finds the rigid bodies and the contacts, unless the reading has a fault. If any contact
 * has only one body, a fixed world comes after the problem's own bodies. */
void problem_to_set(const struct global_problem *problem, struct reading *reading,
                    const char *path);

#endif
