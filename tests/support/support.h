/* What the tests share: sets written out by hand or drawn at random, and every way to solve one. */
#ifndef CAROM_TESTS_SUPPORT_SUPPORT_H
#define CAROM_TESTS_SUPPORT_SUPPORT_H

#include "harness.h"

#include "lib/api/solver.h"
#include "suite/scene/generate/generate.h"
#include "suite/util/random.h"
#include "suite/util/text.h"
#include "suite/verify/measured_solve.h"
#include "suite/verify/verify.h"

#include <math.h>
#include <string.h>

/* One solver serves a whole test program. */
carom_solver *shared_solver(void);

static inline const struct plan *solver_plan(const carom_solver *solver)
{
    return &solver->state.plan;
}

/* The kernels that run here, and AVX-512 over SIMDe, from index 0 until null. */
const struct kernel *kernel_at(size_t index, bool exact_only);

#define EACH_KERNEL(kernel) for (size_t at_ = 0; ((kernel) = kernel_at(at_, false)); at_++)
#define EACH_EXACT_KERNEL(kernel) for (size_t at_ = 0; ((kernel) = kernel_at(at_, true)); at_++)

/* A kernel's loops in single precision. */
const struct kind_loops *loops_of(const struct kernel *kernel, enum model_index model,
                                  const struct kind *kind);

/* Gives a copy of a kernel its own copy of those, in which to plant a fault. One kernel at a time
 * can have them. */
struct kind_loops *own_loops(struct kernel *copy, enum model_index model, const struct kind *kind);

/* The tiled schedule on any graph and with any tile, however badly they suit. */
const struct schedule *forced_tiles(void);

struct body_spec {
    float vx, vy, omega, mass, inertia, kick_y;
};

/* Round, unless an arm is given. */
struct contact_spec {
    uint32_t a, b;
    float nx, ny, ra, rb, rax, ray, friction, restitution, beta, bias;
};

/* With `general`, radii become arms. */
void set_from_specs(struct set *set, const struct body_spec *bodies, size_t body_count,
                    const struct contact_spec *contacts, size_t contact_count, bool general);

/* A network with every awkward thing in it: walls, locks, axles, hubs, -0, and every column. */
void random_network(struct set *set, uint64_t seed, size_t bodies, size_t contacts, bool general);
/* The same, with two bodies of its own for each contact. A simple one has few columns. */
void random_pairs(struct set *set, uint64_t seed, size_t contacts, bool general, bool simple);

/* Gives a set of arms radii too, and makes about that many in a hundred of its rows round. */
void mix_kinds(struct set *set, uint64_t seed, unsigned percent);

void generate_or_fail(struct set *set, const char *recipe);

/* A null kernel is the reference. Release the solution. */
struct measured_solve solve_or_fail(const struct kernel *kernel, const struct set *set,
                                    struct settings settings, struct solution *solution);

/* By bits. The test fails only if the checks cannot be run. */
struct verdict verify_or_fail(const struct set *set, struct settings settings,
                              struct variant variant);

uint64_t checksum_of(const struct set *set, struct settings settings, struct variant variant,
                     carom_outcome *outcome);

struct settings with_sweeps(int sweeps);

#endif
