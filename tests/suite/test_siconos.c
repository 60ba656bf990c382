/* Siconos, an independent solver, agrees with converged answers. Its Gauss-Seidel solver is used,
 * for its Lemke solver reports wrong answers as solved. */
#include "support.h"

#include "suite/verify/posed_contact.h"

#include <FrictionContactProblem.h>
#include <Friction_cst.h>
#include <NonSmoothDrivers.h>
#include <NumericsMatrix.h>
#include <SolverOptions.h>
#include <fc2d_compute_error.h>

enum { MOST = 40, UNKNOWNS = 2 * MOST };

/* u = W*j + q, with W dense. */
static void pose(const struct set *set, double *w, double *q, double *mu)
{
    const size_t count = IMPULSES * set->contacts;
    for (size_t i = 0; i < set->contacts; i++) {
        const struct posed_contact at = pose_contact(set, INFINITY, i);
        mu[i] = at.friction;
        memcpy(&q[IMPULSES * i], at.free, sizeof at.free);
        for (size_t j = 0; j < set->contacts; j++) {
            const struct posed_contact from = pose_contact(set, INFINITY, j);
            double block[IMPULSES * IMPULSES];
            pose_coupling(set, &at, &from, block);
            for (size_t k = 0; k < COUNT_OF(block); k++)
                w[2 * i + k % 2 + (2 * j + k / 2) * count] = block[k];
        }
    }
}

/* Our judge accepts the impulses that Siconos found. Release the solution. */
static void adopt(const struct set *set, const double *impulses, struct solution *theirs)
{
    struct failure failure;
    struct answer answer;
    CHECK(solution_create(theirs, set));
    for (size_t i = 0; i < IMPULSES * set->contacts; i++)
        reals_put(theirs->impulse[i % 2], i / 2, impulses[i]);
    CHECK(velocities_from_impulses(set, theirs, &failure) &&
          judge_answer(set, default_settings(), theirs, &answer, &failure));
    EXPECT(answer.meets_tolerance, "Siconos on %s: %s", set->label, answer_fault(&answer)->text);
}

static void expect_velocities(const struct set *set, const struct solution *ours,
                              const struct solution *theirs, const char *who)
{
    for (size_t k = 0; k < set->bodies * VELOCITIES; k++) {
        const size_t body = k / VELOCITIES, axis = k % VELOCITIES;
        const double own = reals_at(ours->velocity[axis], body),
                     other = reals_at(theirs->velocity[axis], body);
        EXPECT(fabs(own - other) < 2e-4, "%s on %s: body %zu has %g, Siconos %g", who, set->label,
               body, own, other);
    }
}

/* A frictional network with loops has several answers, so there Siconos only scores ours. */
static void compare(const char *recipe, float friction, bool unique)
{
    struct set set;
    generate_or_fail(&set, recipe);
    for (size_t k = 0; k < set.contacts; k++)
        reals_put(set.contact[CONTACT_FRICTION], k, friction);
    const int count = 2 * (int)set.contacts;
    double q[UNKNOWNS] = {0}, mu[MOST], impulses[UNKNOWNS] = {0}, velocities[UNKNOWNS] = {0}, error;
    FrictionContactProblem problem = {2, count / 2, NM_create(NM_DENSE, count, count), q, mu};
    pose(&set, problem.M->matrix0, q, mu);
    SolverOptions *options = solver_options_create(SICONOS_FRICTION_2D_NSGS);
    options->iparam[SICONOS_IPARAM_MAX_ITER] = 100000;
    options->dparam[SICONOS_DPARAM_TOL] = 1e-10;
    CHECK(!unique || fc2d_driver(&problem, impulses, velocities, options) == 0);
    struct solution theirs = {.bodies = 0};
    if (unique)
        adopt(&set, impulses, &theirs);

    const struct kernel *kernel = NULL;
    size_t next = 0;
    do {
        struct solution solution;
        const char *who = kernel ? kernel->name : "reference";
        EXPECT(solve_or_fail(kernel, &set, (struct settings){200000, 3e-6, INFINITY, 8}, &solution)
                   .converged,
               "%s on %s", who, recipe);
        if (unique)
            expect_velocities(&set, &solution, &theirs, who);
        double ours[UNKNOWNS];
        for (int i = 0; i < count; i++)
            ours[i] = reals_at(solution.impulse[i % 2], (size_t)i / 2);
        fc2d_compute_error(&problem, ours, velocities, 1, 1, &error);
        EXPECT(error < 1e-4, "%s on %s: Siconos finds an error of %g", who, recipe, error);
        solution_release(&solution);
    } while ((kernel = kernel_at(next++, false)));
    solution_release(&theirs);
    solver_options_delete(options);
    free(options);
    NM_free(problem.M);
    set_release(&set);
}

TEST(chains_agree_with_friction)
{
    compare("chain:12", 0.3f, true);
    compare("chain:7,seed=2", 1.5f, true);
}

TEST(frictionless_networks_agree)
{
    compare("pile:40", 0, true);
    compare("hex:30", 0, true);
    compare("bricks:24", 0, true);
}

TEST(frictional_loops_satisfy_its_own_measure_of_error)
{
    compare("pile:40", 0.3f, false);
    compare("bricks:24", 0.3f, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chains_agree_with_friction),
        cmocka_unit_test(frictionless_networks_agree),
        cmocka_unit_test(frictional_loops_satisfy_its_own_measure_of_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
