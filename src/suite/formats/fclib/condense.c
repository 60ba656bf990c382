#include "condense.h"

#include "suite/util/free_memory.h"
#include "suite/util/progress.h"
#include "to_local.h"

#define CS_LONG
#define NCOMPLEX
#include <suitesparse/cs.h>

#include <errno.h>
#include <float.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cs_dl, cs_dl_spfree)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cs_dls, cs_dl_sfree)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cs_dln, cs_dl_nfree)

/* Minimum degree on M + M', with a pivot off the diagonal only where that is 1,000 times larger. */
enum { ORDERING = 1 };
static const double pivoting = 1e-3;

static bool out_of_memory(const struct fclib_problem *problem)
{
    return FAIL_PROBLEM(problem, "out of memory, while factorising M");
}

/* With `row_of`, which may be null, and a width above 1, it merges rows and columns. Like
 * CXSparse's own functions, it gives null if memory ran out, and they pass that on. */
static cs_dl *compress(const struct matrix *matrix, const size_t *row_of, size_t width)
{
    g_autoptr(cs_dl) triplets = cs_dl_spalloc(
        (CS_INT)matrix->rows, (CS_INT)(matrix->columns / width), (CS_INT)matrix->count, true, true);
    for (size_t k = 0; k < matrix->count; k++)
        cs_dl_entry(triplets, row_of ? (CS_INT)row_of[matrix->row[k]] : matrix->row[k],
                    matrix->column[k] / (CS_INT)width, matrix->value[k]);
    cs_dl *compressed = cs_dl_compress(triplets);
    return cs_dl_dupl(compressed) ? compressed : cs_dl_spfree(compressed);
}

static size_t root_of(size_t *parent, size_t k)
{
    while (parent[k] != k)
        k = parent[k] = parent[parent[k]];
    return k;
}

/* A part is a set of rows that M joins, and W couples all the contacts that touch one. This needs
 * no factors. Past `most`, it goes by the contacts that it has counted. */
static size_t count_blocks(const struct fclib_problem *problem, double most)
{
    const struct matrix *m = &problem->m;
    g_autofree size_t *part = problem_make_room(problem, NULL, m->rows, sizeof *part),
                      *seen_by = problem_make_room(problem, NULL, problem->contacts, sizeof *part);
    if (!part || !seen_by)
        return 0;
    for (size_t k = 0; k < m->rows; k++)
        part[k] = k;
    for (size_t k = 0; k < m->count; k++) {
        const size_t root = root_of(part, (size_t)m->row[k]);
        part[root_of(part, (size_t)m->column[k])] = root;
    }
    for (size_t k = 0; k < m->rows; k++)
        part[k] = root_of(part, k);
    g_autoptr(cs_dl) parts = compress(&problem->h, part, problem->dimension);
    g_autoptr(cs_dl) contacts = cs_dl_transpose(parts, false);
    if (!contacts)
        return out_of_memory(problem);
    size_t blocks = 0, done = 0;
    for (; done < problem->contacts && (double)blocks <= most; done++) {
        for (CS_INT k = parts->p[done]; k < parts->p[done + 1]; k++) {
            for (CS_INT j = contacts->p[parts->i[k]]; j < contacts->p[parts->i[k] + 1]; j++) {
                blocks += seen_by[contacts->i[j]] != done + 1;
                seen_by[contacts->i[j]] = done + 1;
            }
        }
    }
    return done < problem->contacts ? (blocks / MAX(done, 1) + 1) * problem->contacts : blocks;
}

/* P M' Q = L U. The transpose gives W by rows. */
static cs_dln *factorise(const struct fclib_problem *problem, const cs_dl *transposed,
                         const cs_dls *order)
{
    g_autofree double *diagonal = problem_make_room(problem, NULL, problem->m.rows, sizeof(double));
    for (size_t k = 0; diagonal && k < problem->m.count; k++)
        if (problem->m.row[k] == problem->m.column[k])
            diagonal[problem->m.row[k]] += problem->m.value[k];
    for (size_t k = 0; diagonal && k < problem->m.rows; k++)
        if (!(diagonal[k] > 0))
            FAIL_PROBLEM(problem, "M's entry (%zu, %zu) is %g; a mass must be positive", k, k,
                         diagonal[k]);
    if (!diagonal || has_failed(problem->fault))
        return NULL;
    errno = 0;
    cs_dln *factors = cs_dl_lu(transposed, order, pivoting);
    bool is_regular = factors || ((!order || errno == ENOMEM) && out_of_memory(problem));
    for (CS_INT k = 0; factors && k < transposed->n; k++)
        is_regular &= fabs(factors->U->x[factors->U->p[k + 1] - 1]) >
                      64 * DBL_EPSILON * diagonal[order->q[k]];
    if (is_regular)
        return factors;
    FAIL_PROBLEM(problem, "M is singular, so the impulses do not give the velocities");
    return cs_dl_nfree(factors);
}

struct condensation {
    const struct fclib_problem *problem;
    const cs_dls *order;
    const cs_dln *factors;
    cs_dl *loads, *gains; /* P H, and H'Q */
    cs_dl *column;        /* between the two triangles */
    CS_INT *places;       /* of those values that are not 0, from some place to M's size */
    double *values;
};

/* Both solves are sparse, so a row costs only as much as the parts that its contact touches. */
static void add_row(const struct condensation *self, struct w_rows *rows, size_t axis)
{
    const struct fclib_problem *problem = self->problem;
    const size_t row = rows->contact * problem->dimension + axis;
    const CS_INT size = self->column->m, *places = self->places;
    const CS_INT lower = cs_dl_spsolve(self->factors->L, self->loads, (CS_INT)row, self->places,
                                       self->values, NULL, true);
    self->column->p[0] = 0;
    self->column->p[1] = size - lower;
    for (CS_INT k = lower; k < size; k++) {
        self->column->i[k - lower] = places[k];
        self->column->x[k - lower] = self->values[places[k]];
    }
    double q = problem->vector[VECTOR_W][row];
    for (CS_INT k = cs_dl_spsolve(self->factors->U, self->column, 0, self->places, self->values,
                                  NULL, false);
         k < size; k++) {
        const double value = self->values[places[k]];
        q += value * problem->vector[VECTOR_F][self->order->q[places[k]]];
        for (CS_INT j = self->gains->p[places[k]]; j < self->gains->p[places[k] + 1]; j++)
            w_rows_add(rows, axis, (size_t)self->gains->i[j], value * self->gains->x[j]);
    }
    reals_put(rows->set->local.q, row, q);
}

static void add_rows(const struct fclib_problem *problem, struct w_rows *rows)
{
    const size_t size = problem->m.rows;
    g_autoptr(cs_dl) m = compress(&problem->m, NULL, 1);
    g_autoptr(cs_dl) transposed = cs_dl_transpose(m, true);
    g_autoptr(cs_dls) order = cs_dl_sqr(ORDERING, transposed, false);
    g_autoptr(cs_dln) factors = factorise(problem, transposed, order);
    if (!factors)
        return;
    g_autoptr(cs_dl) h = compress(&problem->h, NULL, 1);
    g_autoptr(cs_dl) h_transposed = cs_dl_transpose(h, true);
    g_autoptr(cs_dl) loads = cs_dl_permute(h, factors->pinv, NULL, true);
    g_autoptr(cs_dl) gains = cs_dl_permute(h_transposed, NULL, order->q, true);
    g_autoptr(cs_dl) column = cs_dl_spalloc((CS_INT)size, 1, (CS_INT)size, true, false);
    g_autofree CS_INT *places = problem_make_room(problem, NULL, 2 * size, sizeof *places);
    g_autofree double *values = problem_make_room(problem, NULL, size, sizeof *values);
    const struct condensation self = {problem, order,  factors, loads,
                                      gains,   column, places,  values};
    if (!loads || !gains || !column || !places || !values) {
        out_of_memory(problem);
        return;
    }
    while (!has_failed(problem->fault) && rows->contact < problem->contacts) {
        progress_show("forming W", rows->contact, problem->contacts);
        for (size_t axis = 0; axis < problem->dimension; axis++)
            add_row(&self, rows, axis);
        w_rows_finish(rows);
    }
}

void condense_to_set(const struct fclib_problem *problem, struct set *set)
{
    const double most = free_memory_read("").bytes / local_block_bytes(set);
    const size_t blocks = count_blocks(problem, most);
    struct w_rows rows;
    /* A count that is only an estimate must not size W, even if memory has since come free. */
    if (w_rows_open(&rows, problem, set, blocks) &&
        ((double)blocks <= most || out_of_memory(problem)))
        add_rows(problem, &rows);
    w_rows_close(&rows);
}

void solve_with_masses(const struct fclib_problem *problem, double *b)
{
    g_autoptr(cs_dl) m = compress(&problem->m, NULL, 1);
    if (!cs_dl_lusol(ORDERING, m, b, pivoting))
        out_of_memory(problem);
}
