#include "problem.h"

#include "suite/util/free_memory.h"

#include <math.h>

const char *const vector_names[VECTORS] = {"f", "w", "q", "mu", "v", "u", "r"};

void problem_set_kind(struct fclib_problem *problem, int64_t dimension, bool has_rolling)
{
    if (has_rolling || dimension == 5)
        FAIL_PROBLEM(problem, "the problem has rolling friction, which the rigid law does not");
    if (dimension != 2 && dimension != 3)
        FAIL_PROBLEM(problem, "the dimension is %" PRId64 "; it must be 2 or 3", dimension);
    problem->dimension = (size_t)dimension;
}

void problem_set_contacts(struct fclib_problem *problem, int64_t contacts)
{
    if (contacts < 0 || contacts > (int64_t)CAROM_MAX_ROWS)
        FAIL_PROBLEM(problem, "it claims %" PRId64 " contacts; the limits are 0 and %zu", contacts,
                     CAROM_MAX_ROWS);
    else
        problem->contacts = (size_t)contacts;
}

void matrix_set_size(struct fclib_problem *problem, struct matrix *matrix, int64_t rows,
                     int64_t columns)
{
    const int64_t most = (int64_t)(MOST_VELOCITIES * CAROM_MAX_ROWS);
    if (rows < 0 || columns < 0 || rows > most || columns > most)
        FAIL_PROBLEM(problem,
                     "it claims a matrix of %" PRId64 " by %" PRId64
                     "; the limits are 0 and %" PRId64 ", for %zu bodies",
                     rows, columns, most, CAROM_MAX_ROWS);
    else
        *matrix = (struct matrix){.rows = (size_t)rows, .columns = (size_t)columns};
}

void problem_check_sizes(struct fclib_problem *problem)
{
    const struct matrix *m = &problem->m, *h = &problem->h;
    const size_t columns = problem->dimension * problem->contacts;
    if (problem->is_local && (m->rows != columns || m->columns != columns))
        FAIL_PROBLEM(problem,
                     "W is not square in blocks: it is %zu by %zu, and %zu contacts in %zuD call "
                     "for %zu by %zu",
                     m->rows, m->columns, problem->contacts, problem->dimension, columns, columns);
    if (m->rows != m->columns)
        FAIL_PROBLEM(problem, "the sizes disagree: M is %zu by %zu, and must be square", m->rows,
                     m->columns);
    if (!problem->is_local && (h->rows != m->rows || h->columns != columns))
        FAIL_PROBLEM(
            problem,
            "the sizes disagree: H is %zu by %zu, but M and %zu contacts call for %zu by %zu",
            h->rows, h->columns, problem->contacts, m->rows, columns);
}

void *problem_make_room(const struct fclib_problem *problem, void *old, size_t count, size_t size)
{
    const char *subject = problem->place ? problem->place : "the problem";
    if (has_failed(problem->fault) ||
        !free_memory_allows((double)count * (double)size, subject, problem->fault))
        return old;
    void *room = old ? reallocarray(old, count, size) : calloc(count + 1, size);
    if (!room)
        FAIL_PROBLEM(problem, "out of memory");
    return room ? room : old;
}

void matrix_add(struct fclib_problem *problem, struct matrix *matrix, int64_t row, int64_t column,
                double value)
{
    if (row < 0 || column < 0 || (size_t)row >= matrix->rows || (size_t)column >= matrix->columns)
        FAIL_PROBLEM(problem,
                     "the entry (%" PRId64 ", %" PRId64
                     ") is out of range in a matrix of %zu by %zu, numbered from 0",
                     row, column, matrix->rows, matrix->columns);
    if (!isfinite(value))
        FAIL_PROBLEM(problem, "the entry (%" PRId64 ", %" PRId64 ") is %g; it must be finite", row,
                     column, value);
    if (matrix->count == matrix->room) {
        matrix->room += matrix->room / 2 + 1024;
        matrix->row = problem_make_room(problem, matrix->row, matrix->room, sizeof(int));
        matrix->column = problem_make_room(problem, matrix->column, matrix->room, sizeof(int));
        matrix->value = problem_make_room(problem, matrix->value, matrix->room, sizeof(double));
    }
    if (value == 0 || has_failed(problem->fault))
        return;
    matrix->row[matrix->count] = (int)row;
    matrix->column[matrix->count] = (int)column;
    matrix->value[matrix->count++] = value;
}

bool problem_has(const struct fclib_problem *problem, size_t vector)
{
    return problem->is_local ? vector != VECTOR_F && vector != VECTOR_W && vector != VECTOR_V
                             : vector != VECTOR_Q;
}

size_t vector_length(const struct fclib_problem *problem, size_t vector)
{
    return vector == VECTOR_F || vector == VECTOR_V ? problem->m.rows
           : vector == VECTOR_MU                    ? problem->contacts
                                                    : problem->dimension * problem->contacts;
}

void vector_check(struct fclib_problem *problem, size_t vector)
{
    const double *values = problem->vector[vector];
    for (size_t k = 0; values && !has_failed(problem->fault) && k < vector_length(problem, vector);
         k++)
        if (!(vector == VECTOR_MU ? values[k] >= 0 : isfinite(values[k])))
            FAIL_PROBLEM(problem, "%s[%zu] is %g; it must be %s", vector_names[vector], k,
                         values[k], vector == VECTOR_MU ? "0 or more" : "finite");
}

void problem_find_u(struct fclib_problem *problem)
{
    const struct matrix *m = &problem->m, *h = &problem->h;
    const size_t rows = vector_length(problem, VECTOR_U);
    double *const *vector = problem->vector;
    double *u = problem->vector[VECTOR_U] = problem_make_room(problem, NULL, rows, sizeof *u);
    if (!u)
        return;
    memcpy(u, vector[problem->is_local ? VECTOR_Q : VECTOR_W], rows * sizeof *u);
    for (size_t k = 0; problem->is_local && k < m->count; k++)
        u[m->row[k]] += m->value[k] * vector[VECTOR_R][m->column[k]];
    for (size_t k = 0; k < h->count; k++)
        u[h->column[k]] += h->value[k] * vector[VECTOR_V][h->row[k]];
}

void problem_release(struct fclib_problem *problem)
{
    for (size_t k = 0; k < 2; k++) {
        const struct matrix *matrix = k ? &problem->h : &problem->m;
        free(matrix->row);
        free(matrix->column);
        free(matrix->value);
    }
    for (size_t k = 0; k < VECTORS; k++)
        free(problem->vector[k]);
}
