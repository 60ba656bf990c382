/* Siconos's solvers. They run in a copy of the process, which ends without freeing their memory. */
#include "peer.h"

#include "bench/subjects/plugins/handover.h"
#include "scaled_problem.h"
#include "siconos_numerics.h"

#include <GlobalFrictionContactProblem.h>
#include <NumericsSparseMatrix.h>
#include <fc3d_Solvers.h>
#include <gfc3d_Solvers.h>
#include <glib.h>

#include <dlfcn.h>
#include <float.h>

/* clang-format off */
#if SICONOS_HAS_EXACT_IPM
#define EACH_IPM(X) X(fc3d_IPM_SNM) X(gfc3d_IPM_SNM)
#else
#define EACH_IPM(X) X(gfc3d_IPM)
#endif
#define EACH_FUNCTION(X) \
    X(NM_create) X(NM_csc) X(NM_entry) X(NM_eye) X(NM_fill) X(NM_is_symmetric) \
    X(NM_setSparseSolver) X(NM_triplet_alloc) X(fc2d_driver) X(fc3d_admm) X(fc3d_nsgs) \
    X(fc3d_proximal) X(gfc3d_ADMM) X(solver_options_create) EACH_IPM(X)
/* clang-format on */

#define POINTER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
static struct {
    EACH_FUNCTION(POINTER)
} siconos;
static void *library;

/* It brings BLAS, LAPACK and MUMPS with it, which would slow the start of every command. OpenBLAS
 * also starts a thread on each core as it loads, unless it is told not to. */
static bool load_library(struct failure *failure)
{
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
    struct scaled_problem scaled;
    const struct solution *solution;
    FrictionContactProblem local;
    GlobalFrictionContactProblem global;
    double *entries, *r, *u, *v;
    double relative_tolerance; /* ours, or 0 */
    SolverOptions *options;
    void (*choose)(struct posed *posed); /* sets the options, and these */
    __typeof__(gfc3d_ADMM) *solve_global;
    __typeof__(fc3d_nsgs) *solve_local; /* if that is null; if both are, it is in 2D */
};

static struct failure reason;

/* ---- Its matrices ---- */

/* It gives up at a contact whose own block has a determinant under DBL_EPSILON. */
static bool is_regular(const double *w, size_t size)
{
    const double determinant = size == 2 ? w[0] * w[3] - w[1] * w[2]
                                         : w[0] * (w[4] * w[8] - w[5] * w[7]) -
                                               w[3] * (w[1] * w[8] - w[2] * w[7]) +
                                               w[6] * (w[1] * w[5] - w[2] * w[4]);
    return determinant > DBL_EPSILON * fmax(1, 16 * w[size + 1] * (size == 2 ? 1 : w[8]));
}

static bool give_blocks(struct posed *posed)
{
    const struct local_problem *given = &posed->scaled.local->local;
    const size_t size = posed->scaled.size, count = posed->scaled.set->contacts,
                 blocks = given->starts[count];
    posed->entries = g_malloc_n(blocks, size * size * sizeof(double));
    SparseBlockStructuredMatrix *w = g_new0(SparseBlockStructuredMatrix, 1);
    w->block = g_new(double *, blocks);
    w->index1_data = given->starts;
    w->index2_data = g_new(size_t, blocks);
    w->blocksize0 = w->blocksize1 = g_malloc_n(count, sizeof *w->blocksize0);
    w->diagonal_blocks = g_malloc_n(count, sizeof *w->diagonal_blocks);
    w->blocknumber0 = w->blocknumber1 = (unsigned)count;
    w->filled1 = count + 1;
    w->filled2 = w->nbblocks = (unsigned)blocks;
    posed->local.M = g_new0(NumericsMatrix, 1);
    siconos.NM_fill(posed->local.M, NM_SPARSE_BLOCK, (int)(size * count), (int)(size * count), w);
    for (size_t row = 0; row < count; row++) {
        w->blocksize0[row] = (unsigned)(size * (row + 1));
        for (size_t at = given->starts[row]; at < given->starts[row + 1]; at++) {
            w->index2_data[at] = given->block_columns[at];
            w->block[at] = posed->entries + at * size * size;
            scaled_block(&posed->scaled, row, at, w->block[at]);
            if (given->block_columns[at] != row)
                continue;
            w->diagonal_blocks[row] = (unsigned)at;
            if (!is_regular(w->block[at], size))
                return FAIL(&reason,
                            "it cannot solve contact %zu, which cannot move in every direction",
                            row);
        }
    }
    return true;
}

static NumericsMatrix *new_matrix(size_t rows, size_t columns)
{
    NumericsMatrix *matrix = siconos.NM_create(NM_SPARSE, (int)rows, (int)columns);
    siconos.NM_triplet_alloc(matrix, (CS_INT)columns);
    matrix->matrix2->origin = NSM_TRIPLET;
    return matrix;
}

static void put_entry(void *matrix, size_t row, size_t column, double value)
{
    if (value != 0)
        siconos.NM_entry(matrix, (int)row, (int)column, value);
}

static void give_sparse_w(struct posed *posed)
{
    const struct local_problem *given = &posed->scaled.local->local;
    const size_t count = posed->scaled.set->contacts;
    posed->local.M = new_matrix(3 * count, 3 * count);
    for (size_t row = 0; row < count; row++) {
        for (size_t at = given->starts[row]; at < given->starts[row + 1]; at++) {
            double block[9];
            scaled_block(&posed->scaled, row, at, block);
            for (size_t k = 0; k < 9; k++)
                put_entry(posed->local.M, 3 * row + k % 3,
                          3 * (size_t)given->block_columns[at] + k / 3, block[k]);
        }
    }
    siconos.NM_csc(posed->local.M);
}

/* It takes a problem whose f is 0 for solved, so one more freedom, which touches nothing, moves. */
static void give_global_form(struct posed *posed)
{
    const size_t rows = scaled_global_form(&posed->scaled, NULL, NULL) + 1,
                 count = posed->scaled.set->contacts;
    posed->global = (GlobalFrictionContactProblem){.dimension = 3,
                                                   .numberOfContacts = (int)count,
                                                   .M = siconos.NM_eye((int)rows),
                                                   .H = new_matrix(rows, 3 * count),
                                                   .q = g_new0(double, rows),
                                                   .b = posed->scaled.q,
                                                   .mu = posed->scaled.friction};
    posed->global.q[rows - 1] = 1;
    posed->v = g_new0(double, rows);
    scaled_global_form(&posed->scaled, put_entry, posed->global.H);
    siconos.NM_csc(posed->global.M);
    siconos.NM_csc(posed->global.H);
}

/* ---- Its solvers ----
 * Each has the form and the settings that were fastest, on the exact law, in trials on piles,
 * stacks and local problems. */

/* Our judge says when to stop, so it gets a tolerance that it does not meet, or only at the end. */
static SolverOptions *options_for(int solver, double tolerance)
{
    SolverOptions *options = siconos.solver_options_create(solver);
    options->dparam[SICONOS_DPARAM_TOL] = tolerance;
    return options;
}

/* The light test only sums the changes of the impulses. The default one also multiplies by W. In 3D
 * this is not fc3d_driver, which in later versions warns whenever the iterations run out. Its
 * plain Newton solver for one contact takes as many iterations as the default, in half the time. */
static void choose_nsgs(struct posed *posed)
{
    const bool is_3d = posed->local.dimension == 3;
    posed->solve_local = is_3d ? siconos.fc3d_nsgs : NULL;
    posed->options = options_for(is_3d ? SICONOS_FRICTION_3D_NSGS : SICONOS_FRICTION_2D_NSGS, 0);
    posed->options->iparam[SICONOS_FRICTION_3D_IPARAM_ERROR_EVALUATION] =
        SICONOS_FRICTION_3D_NSGS_ERROR_EVALUATION_LIGHT;
    if (is_3d)
        posed->options->internalSolvers[0] =
            options_for(SICONOS_FRICTION_3D_ONECONTACT_NSN,
                        CLAMP(1e-4 * posed->relative_tolerance, 1e-14, 1e-8));
}

/* Where it lets us choose, CSparse is faster than MUMPS on a small problem. */
static bool is_small(const struct posed *posed)
{
    return posed->local.numberOfContacts <= 5000;
}

/* The global form's penalty is a mass, and the local form's is the inverse of one. */
static void choose_admm(struct posed *posed, double penalty, int strategy)
{
    const bool is_global = posed->global.M != NULL;
    posed->solve_global = is_global ? siconos.gfc3d_ADMM : NULL;
    posed->solve_local = siconos.fc3d_admm;
    posed->options =
        options_for(is_global ? SICONOS_GLOBAL_FRICTION_3D_ADMM : SICONOS_FRICTION_3D_ADMM, 0);
    int *choices = posed->options->iparam;
    choices[SICONOS_FRICTION_3D_IPARAM_ERROR_EVALUATION_FREQUENCY] = 0;
    choices[SICONOS_FRICTION_3D_ADMM_IPARAM_RHO_STRATEGY] = strategy;
    if (!is_global && is_small(posed)) {
        siconos.NM_setSparseSolver(posed->local.M, NSM_CSPARSE);
        if (siconos.NM_is_symmetric(posed->local.M)) /* with MUMPS, its Cholesky exits */
            choices[SICONOS_FRICTION_3D_ADMM_IPARAM_SYMMETRY] =
                SICONOS_FRICTION_3D_ADMM_ASSUME_SYMMETRY;
    }
    posed->options->dparam[SICONOS_FRICTION_3D_ADMM_RHO] = is_global ? penalty : 1 / penalty;
    posed->options->dparam[SICONOS_FRICTION_3D_ADMM_BALANCING_RESIDUAL_PHI] = 10;
}

/* No one setting is best. Where contacts slide or open, the penalty must be small and adapt. */
static void choose_adaptive_admm(struct posed *posed)
{
    choose_admm(posed, 1, SICONOS_FRICTION_3D_ADMM_RHO_STRATEGY_SCALED_RESIDUAL_BALANCING);
}

/* Where they all stick, a large one is several times as fast, and needs only one factorisation. */
static void choose_fixed_admm(struct posed *posed)
{
    choose_admm(posed, 1000, SICONOS_FRICTION_3D_ADMM_RHO_STRATEGY_CONSTANT);
}

/* Newton's method on Alart and Curnier's function. By itself it fails on a packing, whose W is
 * singular, so it takes proximal steps, which are its iterations. They leave their rounding in W
 * and q, so each solve has its own. */
static void choose_newton(struct posed *posed)
{
    give_sparse_w(posed);
    posed->local.q = g_memdup2(posed->scaled.q, 3 * posed->scaled.set->contacts * sizeof(double));
    posed->solve_local = siconos.fc3d_proximal;
    posed->options = options_for(SICONOS_FRICTION_3D_PROX, 1e-12);
    posed->options->dparam[SICONOS_FRICTION_3D_PROXIMAL_DPARAM_SIGMA] = 0.5;
    SolverOptions *inner = siconos.solver_options_create(SICONOS_FRICTION_3D_NSN_AC);
    inner->iparam[SICONOS_IPARAM_MAX_ITER] = 20;
    if (is_small(posed))
        inner->iparam[SICONOS_FRICTION_3D_NSN_LINEAR_SOLVER] = SICONOS_FRICTION_3D_NSN_USE_CSLUSOL;
    posed->options->internalSolvers[0] = inner;
}

/* Release 4.4 has only that of the convex relaxation, whose answer holds if nothing slides. */
static void choose_interior_point(struct posed *posed)
{
#if SICONOS_HAS_EXACT_IPM
    const bool is_global = posed->global.M != NULL;
    posed->global.name = "carom"; /* which it copies unchecked */
    posed->solve_global = is_global ? siconos.gfc3d_IPM_SNM : NULL;
    posed->solve_local = siconos.fc3d_IPM_SNM;
    posed->options = options_for(
        is_global ? SICONOS_GLOBAL_FRICTION_3D_IPM_SNM : SICONOS_FRICTION_3D_IPM_SNM, 1e-14);
    int *choices = posed->options->iparam;
    choices[SICONOS_FRICTION_3D_IPM_IPARAM_ITERATES_MATLAB_FILE] = 0;
    choices[SICONOS_FRICTION_3D_IPM_IPARAM_REFINEMENT] =
        SICONOS_FRICTION_3D_IPM_IPARAM_REFINEMENT_NO;
    if (!is_global)
        choices[SICONOS_FRICTION_3D_IPM_IPARAM_MEHROTRA] =
            SICONOS_FRICTION_3D_IPM_IPARAM_MEHROTRA_YES;
#else
    posed->solve_global = siconos.gfc3d_IPM;
    posed->options = options_for(SICONOS_GLOBAL_FRICTION_3D_IPM, 1e-14);
#endif
}

/* ---- As plug-ins ---- */

enum form { IN_BLOCKS, GIVEN_LATER, GLOBAL_IF_IT_HAS_BODIES };

/* Only the solver that takes blocks has a version for 2D. */
static const char *open_as(const carom_plugin_set *given, void **state, enum form form,
                           void (*choose)(struct posed *posed))
{
    const struct handover *handover = (const struct handover *)given;
    const struct recast *recast = &handover->recast;
    const size_t count = recast->set.contacts,
                 size = form == IN_BLOCKS ? set_space(&recast->set)->dimensions : 3;
    struct posed *posed = *state = g_new0(struct posed, 1);
    setenv("SCOTCH_PTHREAD_NUMBER", "1", true); /* which orders MUMPS's matrices */
    posed->choose = choose;
    posed->relative_tolerance = handover->settings.relative_tolerance;
    posed->solution = &recast->solution;
    posed->r = g_malloc_n(count, size * sizeof(double));
    posed->u = g_malloc_n(count, size * sizeof(double));
    if (!scaled_problem_open(&posed->scaled, &recast->set, given->bounce_below, size, &reason))
        return reason.text;
    posed->local = (FrictionContactProblem){.dimension = (int)size,
                                            .numberOfContacts = (int)count,
                                            .q = posed->scaled.q,
                                            .mu = posed->scaled.friction};
    if (form == IN_BLOCKS)
        return give_blocks(posed) ? NULL : reason.text;
    if (form == GLOBAL_IF_IT_HAS_BODIES)
        (given->local ? give_sparse_w : give_global_form)(posed);
    return NULL;
}

static const char *open_nsgs(const carom_plugin_set *given, void **state)
{
    return open_as(given, state, IN_BLOCKS, choose_nsgs);
}

static const char *open_adaptive_admm(const carom_plugin_set *given, void **state)
{
    return open_as(given, state, GLOBAL_IF_IT_HAS_BODIES, choose_adaptive_admm);
}

static const char *open_fixed_admm(const carom_plugin_set *given, void **state)
{
    return open_as(given, state, GLOBAL_IF_IT_HAS_BODIES, choose_fixed_admm);
}

static const char *open_newton(const carom_plugin_set *given, void **state)
{
    return open_as(given, state, GIVEN_LATER, choose_newton);
}

static const char *open_interior_point(const carom_plugin_set *given, void **state)
{
    return given->local && !SICONOS_HAS_EXACT_IPM
               ? "in this version it does not take local problems"
               : open_as(given, state, GLOBAL_IF_IT_HAS_BODIES, choose_interior_point);
}

/* A solver leaves some of its state in its options, so those are new too. */
static void restore(void *state)
{
    struct posed *posed = state;
    const size_t bytes = posed->scaled.size * posed->scaled.set->contacts * sizeof(double);
    memcpy(posed->r, posed->scaled.start, bytes);
    memset(posed->u, 0, bytes);
    posed->choose(posed);
}

static const char *solve(void *state, int iterations)
{
    struct posed *posed = state;
    SolverOptions *options = posed->options;
    int unsolved = 1;
    options->iparam[SICONOS_IPARAM_MAX_ITER] = iterations;
    if (posed->solve_global)
        posed->solve_global(&posed->global, posed->r, posed->u, posed->v, &unsolved, options);
    else if (posed->solve_local)
        posed->solve_local(&posed->local, posed->r, posed->u, &unsolved, options);
    else
        siconos.fc2d_driver(&posed->local, posed->r, posed->u, options);
    return NULL;
}

static void answer(void *state)
{
    const struct posed *posed = state;
    scaled_answer(&posed->scaled, posed->r, posed->solution);
}

static struct peer_build build(void)
{
    return (struct peer_build){SICONOS_BUILD_VERSION, SICONOS_ASSERTIONS, 1};
}

#define SICONOS_PEER(its_name, its_method, its_open)                                               \
    .api = {.size = sizeof(carom_plugin),                                                          \
            .version = CAROM_PLUGIN_VERSION,                                                       \
            .name = (its_name),                                                                    \
            .takes = CAROM_PLUGIN_2D | CAROM_PLUGIN_3D | CAROM_PLUGIN_TOLERANCE |                  \
                     CAROM_PLUGIN_COMPLIANCE | CAROM_PLUGIN_LOCAL,                                 \
            .traits = CAROM_PLUGIN_IMPULSES_ONLY | CAROM_PLUGIN_ADAPTER,                           \
            .precision = CAROM_DOUBLE,                                                             \
            .open = (its_open),                                                                    \
            .restore = restore,                                                                    \
            .solve = solve,                                                                        \
            .answer = answer},                                                                     \
    .order = "input", .method = (its_method), .build = build, .apart.load = load_library

/* Two of them factorise in every iteration, and have long since failed when they reach their caps.
 */
const struct plugin peer_siconos = {SICONOS_PEER("siconos", "gauss-seidel", open_nsgs)},
                    peer_siconos_admm = {SICONOS_PEER("siconos_admm", "admm", open_adaptive_admm),
                                         .apart.cannot_resume = true},
                    peer_siconos_admm_fixed = {SICONOS_PEER("siconos_admm_fixed", "admm-fixed",
                                                            open_fixed_admm),
                                               .apart.cannot_resume = true},
                    peer_siconos_newton = {SICONOS_PEER("siconos_newton", "newton", open_newton),
                                           .apart.cannot_resume = true,
                                           .apart.most_iterations = 200},
                    peer_siconos_ipm = {
                        SICONOS_PEER("siconos_ipm", "interior-point", open_interior_point),
                        .apart.cannot_resume = true, .apart.most_iterations = 200};
