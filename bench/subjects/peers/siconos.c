/* Siconos's nonsmooth Gauss-Seidel, on the Delassus matrix W in sparse blocks. */
#include "peer.h"

#include "bench/subjects/plugins/handover.h"
#include "siconos_numerics.h"
#include "suite/verify/posed_contact.h"

#include <fc3d_Solvers.h>
#include <glib.h>

#include <dlfcn.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_ENTRIES = 160000000 /* of W: about 2 GB, with the indices */ };

#define EACH_FUNCTION(X) X(NM_fill) X(fc2d_driver) X(fc3d_nsgs) X(solver_options_create)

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

struct posed {
    const struct set *set;
    const struct solution *solution;
    GPtrArray *arrays; /* all that is allocated here, which Siconos only borrows */
    size_t size;       /* a contact's unknowns */
    size_t count;      /* of the contacts that are not locked */
    size_t *rows;      /* theirs, in the set */
    struct posed_contact *contacts;
    double unit; /* of its impulses, in ours: a power of 2 */
    double *values, *impulses, *velocities;
    SparseBlockStructuredMatrix w;
    NumericsMatrix matrix;
    FrictionContactProblem problem;
    SolverOptions *options;
};

/* Zeros, or null if out of memory. */
static void *allocate(struct posed *posed, size_t count, size_t size)
{
    void *array = calloc(count + 1, size);
    g_ptr_array_add(posed->arrays, array);
    return array;
}

static void destroy(void *state)
{
    struct posed *posed = state;
    if (posed->options)
        free_solver_options(posed->options);
    g_ptr_array_unref(posed->arrays);
    g_free(posed);
}

/* Contact k has the ends 2k and 2k + 1. Those on each body that can move are linked in ascending
 * order, up to SIZE_MAX. */
struct incidence {
    size_t *first, *next;
    size_t couplings; /* no fewer than the blocks of W */
};

static bool find_incidence(struct incidence *incidence, struct posed *posed)
{
    const size_t bodies = posed->set->bodies;
    size_t *degree = allocate(posed, bodies, sizeof *degree);
    incidence->first = allocate(posed, bodies, sizeof(size_t));
    incidence->next = allocate(posed, 2 * posed->count, sizeof(size_t));
    if (!degree || !incidence->first || !incidence->next)
        return false;
    memset(incidence->first, 0xff, bodies * sizeof(size_t));
    for (size_t end = 2 * posed->count; end-- > 0;) {
        const size_t body = posed->contacts[end / 2].body[end % 2];
        if (set_is_fixed(posed->set, body))
            continue;
        incidence->next[end] = incidence->first[body];
        incidence->first[body] = end;
        incidence->couplings += 2 * degree[body]++ + 1; /* which add up to its square */
    }
    return true;
}

static bool allocate_problem(struct posed *posed, size_t blocks)
{
    const size_t count = posed->count, size = posed->size;
    SparseBlockStructuredMatrix *w = &posed->w;
    return (posed->values = allocate(posed, blocks, size * size * sizeof(double))) &&
           (w->block = allocate(posed, blocks, sizeof *w->block)) &&
           (w->index2_data = allocate(posed, blocks, sizeof *w->index2_data)) &&
           (w->index1_data = allocate(posed, count, sizeof *w->index1_data)) &&
           (w->blocksize0 = w->blocksize1 = allocate(posed, count, sizeof *w->blocksize0)) &&
           (w->diagonal_blocks = allocate(posed, count, sizeof *w->diagonal_blocks)) &&
           (posed->impulses = allocate(posed, count, size * sizeof(double))) &&
           (posed->velocities = allocate(posed, count, size * sizeof(double))) &&
           (posed->problem.q = allocate(posed, count, size * sizeof(double))) &&
           (posed->problem.mu = allocate(posed, count, sizeof(double)));
}

/* A row's blocks are in the order of their columns, so the lists of its two bodies are merged. */
static void add_row(struct posed *posed, const struct incidence *incidence, size_t row)
{
    const size_t size = posed->size;
    SparseBlockStructuredMatrix *w = &posed->w;
    const struct posed_contact *own = &posed->contacts[row];
    size_t a = incidence->first[own->body[0]], b = incidence->first[own->body[1]];
    while (MIN(a, b) != SIZE_MAX) {
        const size_t column = MIN(a, b) / 2;
        a = a / 2 == column ? incidence->next[a] : a;
        b = b / 2 == column ? incidence->next[b] : b;
        if (column == row)
            w->diagonal_blocks[row] = w->nbblocks;
        w->index2_data[w->nbblocks] = column;
        w->block[w->nbblocks] = posed->values + size * size * w->nbblocks;
        pose_coupling(posed->set, own, &posed->contacts[column], w->block[w->nbblocks++]);
    }
    w->index1_data[row + 1] = w->nbblocks;
    w->blocksize0[row] = (unsigned)(size * (row + 1));
    posed->problem.mu[row] = own->friction;
    memcpy(posed->problem.q + size * row, own->free, size * sizeof(double));
}

static double determinant_of(const double *w, size_t size)
{
    return size == 2 ? w[0] * w[3] - w[1] * w[2]
                     : w[0] * (w[4] * w[8] - w[5] * w[7]) - w[3] * (w[1] * w[8] - w[2] * w[7]) +
                           w[6] * (w[1] * w[5] - w[2] * w[4]);
}

/* It gives up, and prints, at a contact whose own block has a determinant under DBL_EPSILON, in
 * whatever units. Scaling by a power of 2 spares heavy bodies that, and changes no other bit. */
static bool choose_unit(struct posed *posed, struct failure *failure)
{
    const size_t size = posed->size;
    double least = INFINITY;
    for (size_t row = 0; row < posed->count; row++) {
        const double *own = posed->w.block[posed->w.diagonal_blocks[row]];
        const double determinant = determinant_of(own, size);
        double rounding = 16 * DBL_EPSILON;
        for (size_t k = 0; k < size; k++)
            rounding *= own[k * (size + 1)];
        if (!(determinant > rounding))
            return FAIL(failure,
                        "it cannot solve contact %zu, which cannot move in every direction",
                        posed->rows[row]);
        least = fmin(least, determinant);
    }
    const int exponent = (int)(-ilogb(least) / (double)size);
    posed->unit = ldexp(1, exponent);
    for (size_t k = 0; k < size * size * posed->w.nbblocks; k++)
        posed->values[k] *= posed->unit;
    return true;
}

static bool build_matrix(struct posed *posed, struct failure *failure)
{
    struct incidence incidence = {.couplings = 0};
    const size_t count = posed->count, most_blocks = MOST_ENTRIES / (posed->size * posed->size);
    bool good =
        (count > 0 || FAIL(failure, "no contact can move, and it takes no empty problem")) &&
        (find_incidence(&incidence, posed) || FAIL(failure, "out of memory")) &&
        (incidence.couplings <= most_blocks ||
         FAIL(failure, "its matrix would have about %zu blocks, and the limit is %zu",
              incidence.couplings, most_blocks)) &&
        (allocate_problem(posed, incidence.couplings) ||
         FAIL(failure, "out of memory for its matrix"));
    for (size_t row = 0; good && row < count; row++)
        add_row(posed, &incidence, row);
    posed->w.blocknumber0 = posed->w.blocknumber1 = (unsigned)count;
    posed->w.filled1 = count + 1;
    posed->w.filled2 = posed->w.nbblocks;
    return good && choose_unit(posed, failure);
}

/* The light test only sums the changes of the impulses, and with a tolerance of 0 it never passes.
 * The default test also multiplies by W, and stops the process on such a tolerance. */
static void hand_over(struct posed *posed)
{
    static const int solvers[SPACE_COUNT] = {SICONOS_FRICTION_2D_NSGS, SICONOS_FRICTION_3D_NSGS};
    const int size = (int)(posed->size * posed->count);
    siconos.NM_fill(&posed->matrix, NM_SPARSE_BLOCK, size, size, &posed->w);
    posed->problem.dimension = (int)posed->size;
    posed->problem.numberOfContacts = (int)posed->count;
    posed->problem.M = &posed->matrix;
    posed->options = siconos.solver_options_create(solvers[posed->set->space]);
    posed->options->dparam[SICONOS_DPARAM_TOL] = 0;
    posed->options->iparam[SICONOS_FRICTION_3D_IPARAM_ERROR_EVALUATION] =
        SICONOS_FRICTION_3D_NSGS_ERROR_EVALUATION_LIGHT;
}

static bool pose(struct posed *posed, double bounce_below, struct failure *failure)
{
    const struct set *set = posed->set;
    posed->contacts = allocate(posed, set->contacts, sizeof *posed->contacts);
    posed->rows = allocate(posed, set->contacts, sizeof *posed->rows);
    if (!posed->contacts || !posed->rows)
        return FAIL(failure, "out of memory");
    for (size_t row = 0; row < set->contacts; row++) {
        posed->contacts[posed->count] = pose_contact(set, bounce_below, row);
        posed->rows[posed->count] = row;
        posed->count += !posed->contacts[posed->count].locked;
    }
    return load_library(failure) && build_matrix(posed, failure);
}

static struct failure reason;

static const char *open_problem(const carom_plugin_set *given, void **state)
{
    const struct recast *recast = &((const struct handover *)given)->recast;
    struct posed *posed = *state = g_new(struct posed, 1);
    *posed = (struct posed){&recast->set, &recast->solution, g_ptr_array_new_with_free_func(free),
                            .size = set_space(&recast->set)->dimensions};
    if (!pose(posed, given->bounce_below, &reason)) {
        destroy(posed);
        return reason.text;
    }
    hand_over(posed);
    return NULL;
}

static void restore(void *state)
{
    const struct posed *posed = state;
    const struct set *set = posed->set;
    const struct space *space = set_space(set);
    for (size_t contact = 0; contact < posed->count; contact++) {
        double impulse[MOST_IMPULSES];
        for (size_t k = 0; k < space->impulses; k++)
            impulse[k] =
                set_contact_value(set, space->impulse[k], posed->rows[contact]) / posed->unit;
        pose_impulse(set, &posed->contacts[contact], impulse,
                     posed->impulses + posed->size * contact);
    }
}

static const char *solve(void *state, int iterations)
{
    struct posed *posed = state;
    int *counts = posed->options->iparam;
    counts[SICONOS_IPARAM_MAX_ITER] = iterations;
    int unsolved = 1;
    /* Not fc3d_driver, which in later versions prints a warning whenever the iterations run out. */
    if (posed->problem.dimension == 3)
        siconos.fc3d_nsgs(&posed->problem, posed->impulses, posed->velocities, &unsolved,
                          posed->options);
    else
        unsolved = siconos.fc2d_driver(&posed->problem, posed->impulses, posed->velocities,
                                       posed->options);
    if (!unsolved || counts[SICONOS_IPARAM_ITER_DONE] == iterations)
        return NULL;
    failure_write(&reason, "it stopped after %d of %d iterations", counts[SICONOS_IPARAM_ITER_DONE],
                  iterations);
    return reason.text;
}

/* A contact that cannot move has no impulse. */
static void answer(void *state)
{
    const struct posed *posed = state;
    const struct set *set = posed->set;
    for (size_t row = 0, contact = 0; row < set->contacts; row++) {
        double impulse[MOST_IMPULSES] = {0};
        if (contact < posed->count && posed->rows[contact] == row) {
            double unknowns[MOST_AXES] = {0};
            for (size_t k = 0; k < posed->size; k++) {
                /* A subnormal has too few digits to lie in the cone. */
                const double value = posed->impulses[posed->size * contact + k];
                unknowns[k] = fabs(value) < DBL_MIN ? 0 : value;
            }
            if (posed->problem.dimension == 3)
                cut_to_cone(unknowns, posed->problem.mu[contact]);
            unpose_impulse(set, &posed->contacts[contact], unknowns, impulse);
            contact++;
        }
        for (size_t k = 0; k < set_space(set)->impulses; k++)
            reals_put(posed->solution->impulse[k], row, impulse[k] * posed->unit);
    }
}

static struct peer_build build(void)
{
    return (struct peer_build){SICONOS_BUILD_VERSION, SICONOS_ASSERTIONS, 1};
}

const struct plugin peer_siconos = {
    .api = {.size = sizeof(carom_plugin),
            .version = CAROM_PLUGIN_VERSION,
            .name = "siconos",
            .takes = CAROM_PLUGIN_2D | CAROM_PLUGIN_3D | CAROM_PLUGIN_TOLERANCE,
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
