#include "problem.h"

#include "suite/util/free_memory.h"

#include <carom.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

const char *const vector_names[PROBLEM_VECTORS] = {"f", "w", "mu"};

bool problem_set_kind(struct global_problem *problem, struct problem_kind kind,
                      struct failure *failure)
{
    if (kind.is_local)
        return FAIL(failure, "this is a local problem, which has only W and q, and so no bodies; "
                             "Carom reads global problems");
    if (kind.has_rolling)
        return FAIL(failure, "the problem has rolling friction, which the rigid law does not");
    problem->dimension = (size_t)kind.dimension;
    return kind.dimension == 2 || kind.dimension == 3 ||
           FAIL(failure, "the dimension is %" PRId64 "; it must be 2 or 3", kind.dimension);
}

bool problem_set_contacts(struct global_problem *problem, int64_t contacts, struct failure *failure)
{
    if (contacts < 0 || contacts > (int64_t)CAROM_MAX_ROWS)
        return FAIL(failure, "it claims %" PRId64 " contacts; the limits are 0 and %zu", contacts,
                    CAROM_MAX_ROWS);
    problem->contacts = (size_t)contacts;
    return true;
}

bool matrix_set_size(struct matrix *matrix, int64_t rows, int64_t columns, struct failure *failure)
{
    const int64_t most = (int64_t)(rigid_freedoms(3) * CAROM_MAX_ROWS);
    if (rows < 0 || columns < 0 || rows > most || columns > most)
        return FAIL(failure,
                    "it claims a matrix of %" PRId64 " by %" PRId64
                    "; the limits are 0 and %" PRId64 ", for %zu bodies",
                    rows, columns, most, CAROM_MAX_ROWS);
    matrix->rows = (size_t)rows;
    matrix->columns = (size_t)columns;
    return true;
}

bool problem_sizes_agree(const struct global_problem *problem, int64_t dimension,
                         struct failure *failure)
{
    const struct matrix *m = &problem->m, *h = &problem->h;
    const size_t columns = (size_t)dimension * problem->contacts;
    if (m->rows != m->columns)
        return FAIL(failure, "the sizes disagree: M is %zu by %zu, and must be square", m->rows,
                    m->columns);
    return (h->rows == m->rows && h->columns == columns) ||
           FAIL(failure,
                "the sizes disagree: H is %zu by %zu, but M and %zu contacts call for %zu by %zu",
                h->rows, h->columns, problem->contacts, m->rows, columns);
}

bool matrix_add(struct matrix *matrix, int64_t row, int64_t column, double value,
                struct failure *failure)
{
    if (row < 0 || column < 0 || (size_t)row >= matrix->rows || (size_t)column >= matrix->columns)
        return FAIL(failure,
                    "the entry (%" PRId64 ", %" PRId64
                    ") is out of range in a matrix of %zu by %zu, numbered from 0",
                    row, column, matrix->rows, matrix->columns);
    if (!isfinite(value))
        return FAIL(failure, "the entry (%" PRId64 ", %" PRId64 ") is %g; it must be finite", row,
                    column, value);
    if (value == 0)
        return true;
    if (matrix->count == matrix->room) {
        const size_t room = matrix->room + matrix->room / 2 + 1024;
        struct entry *grown = realloc(matrix->entries, room * sizeof *grown);
        if (!grown)
            return FAIL(failure, "out of memory");
        matrix->entries = grown;
        matrix->room = room;
    }
    matrix->entries[matrix->count++] = (struct entry){(uint32_t)row, (uint32_t)column, value};
    return true;
}

size_t vector_length(const struct global_problem *problem, size_t vector)
{
    return vector == VECTOR_F   ? problem->m.rows
           : vector == VECTOR_W ? problem->h.columns
                                : problem->contacts;
}

bool vector_create(double **vector, size_t length, struct failure *failure)
{
    return free_memory_allows((double)length * sizeof **vector, "a vector", failure) &&
           ((*vector = calloc(length + 1, sizeof **vector)) || FAIL(failure, "out of memory"));
}

bool vector_put(struct global_problem *problem, size_t vector, size_t index, double value,
                struct failure *failure)
{
    problem->vector[vector][index] = value;
    return (vector == VECTOR_MU ? value >= 0 : isfinite(value)) ||
           FAIL(failure, "%s[%zu] is %g; it must be %s", vector_names[vector], index, value,
                vector == VECTOR_MU ? "0 or more" : "finite");
}

void problem_release(struct global_problem *problem)
{
    free(problem->m.entries);
    free(problem->h.entries);
    for (size_t k = 0; k < PROBLEM_VECTORS; k++)
        free(problem->vector[k]);
    free(problem->v);
    free(problem->u);
    free(problem->r);
    *problem = (struct global_problem){.contacts = 0};
}
