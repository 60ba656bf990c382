/* Siconos's nonsmooth Gauss-Seidel, on the Delassus matrix W in sparse blocks. */
#include "peer.h"

#include "suite/util/failure.h"
#include "suite/verify/posed_contact.h"

#include <FrictionContactProblem.h>
#include <Friction_cst.h>
#include <NonSmoothDrivers.h>
#include <NumericsMatrix.h>
#include <SolverOptions.h>
#include <SparseBlockMatrix.h>
#include <glib.h>

#include <dlfcn.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { BLOCK = IMPULSES * IMPULSES, MOST_BLOCKS = 40000000 /* about 2 GB */ };

#define EACH_FUNCTION(X) X(NM_fill) X(fc2d_driver) X(solver_options_create) X(solver_options_delete)

#define POINTER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
static struct {
    EACH_FUNCTION(POINTER)
} siconos;

/* It brings BLAS, LAPACK and MUMPS with it, which would slow the start of every command. OpenBLAS
 * also starts a thread on each core as it loads, unless it is told not to. */
static bool load_library(struct failure *failure)
{
    static void *library;
    if (!library) {
        const char *const variable = "OPENBLAS_NUM_THREADS";
        char *usual = g_strdup(getenv(variable));
        setenv(variable, "1", true);
        library = dlopen(SICONOS_LIBRARY, RTLD_NOW | RTLD_LOCAL);
        (void)(usual ? setenv(variable, usual, true) : unsetenv(variable));
        g_free(usual);
    }
#define FIND(name) &&(siconos.name = (__typeof__(siconos.name))dlsym(library, #name))
    return (library EACH_FUNCTION(FIND)) || FAIL(failure, "it could not be loaded: %s", dlerror());
}

/* Siconos only borrows the arrays. */
struct posed {
    const carom_plugin_set *given;
    size_t count; /* of the contacts that are not locked */
    size_t *rows; /* theirs, in the set */
    double unit;  /* of its impulses, in ours: a power of 2 */
    double *values, *impulses, *velocities;
    SparseBlockStructuredMatrix w;
    NumericsMatrix matrix;
    FrictionContactProblem problem;
    SolverOptions *options;
};

static void destroy(void *state)
{
    struct posed *posed = state;
    void *const arrays[] = {posed->rows,          posed->values,        posed->impulses,
                            posed->velocities,    posed->w.block,       posed->w.blocksize0,
                            posed->w.index1_data, posed->w.index2_data, posed->w.diagonal_blocks,
                            posed->problem.q,     posed->problem.mu,    posed->options};
    if (posed->options)
        siconos.solver_options_delete(posed->options);
    for (size_t k = 0; k < G_N_ELEMENTS(arrays); k++)
        free(arrays[k]);
    free(posed);
}

/* The contacts on each body that can move, in ascending order: those of body k are at
 * first[k] up to first[k + 1]. */
struct incidence {
    size_t *first, *contacts;
    size_t couplings; /* no fewer than the blocks of W */
};

static bool find_incidence(struct incidence *incidence, const struct set *set,
                           const struct posed_contact *contacts, size_t count)
{
    size_t *first = incidence->first = calloc(set->bodies + 1, sizeof *first);
    incidence->contacts = calloc(2 * count, sizeof *incidence->contacts);
    if (!first || !incidence->contacts)
        return false;
    for (size_t end = 0; end < 2 * count; end++) {
        const size_t body = contacts[end / 2].body[end % 2];
        first[body] += !set_is_fixed(set, body);
    }
    for (size_t body = 0; body < set->bodies; body++) {
        const size_t degree = first[body] - (body > 0 ? first[body - 1] : 0);
        incidence->couplings += degree * degree;
        first[body + 1] += first[body];
    }
    for (size_t end = 2 * count; end-- > 0;) {
        const size_t body = contacts[end / 2].body[end % 2];
        if (!set_is_fixed(set, body))
            incidence->contacts[--first[body]] = end / 2;
    }
    return true;
}

static bool allocate(struct posed *posed, size_t blocks)
{
    const size_t count = posed->count;
    SparseBlockStructuredMatrix *w = &posed->w;
    return (posed->values = calloc(blocks + 1, BLOCK * sizeof(double))) &&
           (w->block = calloc(blocks + 1, sizeof *w->block)) &&
           (w->index2_data = calloc(blocks + 1, sizeof *w->index2_data)) &&
           (w->index1_data = calloc(count + 1, sizeof *w->index1_data)) &&
           (w->blocksize0 = w->blocksize1 = calloc(count, sizeof *w->blocksize0)) &&
           (w->diagonal_blocks = calloc(count, sizeof *w->diagonal_blocks)) &&
           (posed->impulses = calloc(count, IMPULSES * sizeof(double))) &&
           (posed->velocities = calloc(count, IMPULSES * sizeof(double))) &&
           (posed->problem.q = calloc(count, IMPULSES * sizeof(double))) &&
           (posed->problem.mu = calloc(count, sizeof(double)));
}

/* A row's blocks are in the order of their columns, so the lists of its two bodies are merged. */
static void add_row(struct posed *posed, const struct set *set,
                    const struct posed_contact *contacts, const struct incidence *incidence,
                    size_t row)
{
    SparseBlockStructuredMatrix *w = &posed->w;
    const struct posed_contact *own = &contacts[row];
    const size_t *first = incidence->first;
    size_t next[2] = {first[own->body[0]], first[own->body[1]]};
    for (;;) {
        size_t heads[2];
        for (size_t end = 0; end < 2; end++)
            heads[end] =
                next[end] < first[own->body[end] + 1] ? incidence->contacts[next[end]] : SIZE_MAX;
        const size_t column = MIN(heads[0], heads[1]);
        if (column == SIZE_MAX)
            break;
        for (size_t end = 0; end < 2; end++)
            next[end] += heads[end] == column;
        if (column == row)
            w->diagonal_blocks[row] = w->nbblocks;
        w->index2_data[w->nbblocks] = column;
        w->block[w->nbblocks] = posed->values + (size_t)BLOCK * w->nbblocks;
        pose_coupling(set, own, &contacts[column], w->block[w->nbblocks++]);
    }
    w->index1_data[row + 1] = w->nbblocks;
    w->blocksize0[row] = IMPULSES * (unsigned)(row + 1);
    posed->problem.mu[row] = own->friction;
    for (size_t k = 0; k < IMPULSES; k++)
        posed->problem.q[IMPULSES * row + k] = own->free[k];
}

/* It gives up, and prints, at a contact whose own block has a determinant under DBL_EPSILON, in
 * whatever units. Scaling by a power of 2 spares heavy bodies that, and changes no other bit. */
static bool choose_unit(struct posed *posed, struct failure *failure)
{
    double least = INFINITY;
    for (size_t row = 0; row < posed->count; row++) {
        const double *own = posed->values + (size_t)BLOCK * posed->w.diagonal_blocks[row];
        const double determinant = own[0] * own[3] - own[1] * own[2];
        if (!(determinant > 16 * DBL_EPSILON * own[0] * own[3]))
            return FAIL(failure, "it cannot solve contact %zu, which can move in one way only",
                        posed->rows[row]);
        least = fmin(least, determinant);
    }
    posed->unit = ldexp(1, -ilogb(least) / 2);
    for (size_t k = 0; k < (size_t)BLOCK * posed->w.nbblocks; k++)
        posed->values[k] *= posed->unit;
    return true;
}

static bool build_matrix(struct posed *posed, const struct set *set,
                         const struct posed_contact *contacts, struct failure *failure)
{
    struct incidence incidence = {.couplings = 0};
    const size_t count = posed->count;
    bool good =
        (count > 0 || FAIL(failure, "no contact can move, and it takes no empty problem")) &&
        (find_incidence(&incidence, set, contacts, count) || FAIL(failure, "out of memory")) &&
        (incidence.couplings <= MOST_BLOCKS ||
         FAIL(failure, "its matrix would have about %zu blocks, and the limit is %d",
              incidence.couplings, MOST_BLOCKS)) &&
        (allocate(posed, incidence.couplings) || FAIL(failure, "out of memory for its matrix"));
    for (size_t row = 0; good && row < count; row++)
        add_row(posed, set, contacts, &incidence, row);
    posed->w.blocknumber0 = posed->w.blocknumber1 = (unsigned)count;
    posed->w.filled1 = count + 1;
    posed->w.filled2 = posed->w.nbblocks;
    free(incidence.first);
    free(incidence.contacts);
    return good && choose_unit(posed, failure);
}

/* The light test only sums the changes of the impulses, and with a tolerance of 0 it never passes.
 * The default test also multiplies by W, and stops the process on such a tolerance. */
static void hand_over(struct posed *posed)
{
    const int size = IMPULSES * (int)posed->count;
    siconos.NM_fill(&posed->matrix, NM_SPARSE_BLOCK, size, size, &posed->w);
    posed->problem.dimension = IMPULSES;
    posed->problem.numberOfContacts = (int)posed->count;
    posed->problem.M = &posed->matrix;
    posed->options = siconos.solver_options_create(SICONOS_FRICTION_2D_NSGS);
    posed->options->dparam[SICONOS_DPARAM_TOL] = 0;
    posed->options->iparam[SICONOS_FRICTION_3D_IPARAM_ERROR_EVALUATION] =
        SICONOS_FRICTION_3D_NSGS_ERROR_EVALUATION_LIGHT;
}

/* The same columns, as pose_contact takes them. */
static struct set borrow_set(const carom_plugin_set *given)
{
    struct set set = {.precision = PRECISION_DOUBLE,
                      .bodies = given->bodies->count,
                      .contacts = given->contacts->count,
                      .a = (uint32_t *)given->contacts->a.data,
                      .b = (uint32_t *)given->contacts->b.data};
#define BODY(column, member, range) set.body[column].doubles = (double *)given->bodies->member.data;
#define CONTACT(column, member, range)                                                             \
    set.contact[column].doubles = (double *)given->contacts->member.data;
    EACH_BODY_COLUMN(BODY)
    EACH_CONTACT_COLUMN(CONTACT)
    return set;
}

static struct posed *pose(const struct set *set, double bounce_below, struct failure *failure)
{
    struct posed *posed = calloc(1, sizeof *posed);
    struct posed_contact *contacts = calloc(set->contacts, sizeof *contacts);
    bool good = posed && contacts && (posed->rows = calloc(set->contacts, sizeof *posed->rows));
    if (!good)
        failure_write(failure, "out of memory");
    for (size_t row = 0; good && row < set->contacts; row++) {
        contacts[posed->count] = pose_contact(set, bounce_below, row);
        posed->rows[posed->count] = row;
        posed->count += !contacts[posed->count].locked;
    }
    good = good && load_library(failure) && build_matrix(posed, set, contacts, failure);
    if (good)
        hand_over(posed);
    else if (posed)
        destroy(posed);
    free(contacts);
    return good ? posed : NULL;
}

static struct failure reason;

static const char *open_problem(const carom_plugin_set *given, void **state)
{
    const struct set set = borrow_set(given);
    struct posed *posed = *state = pose(&set, given->bounce_below, &reason);
    if (posed)
        posed->given = given;
    return posed ? NULL : reason.text;
}

static void restore(void *state)
{
    const struct posed *posed = state;
    const carom_contacts *contacts = posed->given->contacts;
    for (size_t k = 0; k < IMPULSES * posed->count; k++)
        posed->impulses[k] = carom_plugin_get(k % IMPULSES ? contacts->jt : contacts->jn,
                                              posed->rows[k / IMPULSES]) /
                             posed->unit;
}

static const char *solve(void *state, int iterations)
{
    struct posed *posed = state;
    int *counts = posed->options->iparam;
    counts[SICONOS_IPARAM_MAX_ITER] = iterations;
    siconos.fc2d_driver(&posed->problem, posed->impulses, posed->velocities, posed->options);
    if (counts[SICONOS_IPARAM_ITER_DONE] == iterations)
        return NULL;
    failure_write(&reason, "it stopped after %d of %d iterations", counts[SICONOS_IPARAM_ITER_DONE],
                  iterations);
    return reason.text;
}

/* A contact that cannot move has no impulse. */
static void answer(void *state)
{
    const struct posed *posed = state;
    const carom_contacts *contacts = posed->given->contacts;
    for (size_t k = 0; k < IMPULSES * contacts->count; k++)
        carom_plugin_put(k % IMPULSES ? contacts->out_jt : contacts->out_jn, k / IMPULSES, 0);
    for (size_t k = 0; k < IMPULSES * posed->count; k++)
        carom_plugin_put(k % IMPULSES ? contacts->out_jt : contacts->out_jn,
                         posed->rows[k / IMPULSES], posed->impulses[k] * posed->unit);
}

static struct peer_build build(void)
{
    return (struct peer_build){SICONOS_BUILD_VERSION, SICONOS_ASSERTIONS, 1};
}

const struct plugin peer_siconos = {
    .api = {.size = sizeof(carom_plugin),
            .version = CAROM_PLUGIN_VERSION,
            .name = "siconos",
            .takes = CAROM_PLUGIN_2D | CAROM_PLUGIN_TOLERANCE,
            .traits = CAROM_PLUGIN_IMPULSES_ONLY | CAROM_PLUGIN_ADAPTER,
            .precision = CAROM_DOUBLE,
            .open = open_problem,
            .restore = restore,
            .solve = solve,
            .answer = answer,
            .close = destroy},
    .order = "input",
    .method = "gauss-seidel",
    .build = build};
