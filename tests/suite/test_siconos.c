/* Siconos, an independent solver, agrees with converged answers. Its Gauss-Seidel solver is used,
 * for its Lemke solver reports wrong answers as solved. */
#include "support.h"

#include <FrictionContactProblem.h>
#include <Friction_cst.h>
#include <NonSmoothDrivers.h>
#include <NumericsMatrix.h>
#include <SolverOptions.h>
#include <fc2d_compute_error.h>

enum { MOST = 40, UNKNOWNS = 2 * MOST };

/* What a unit impulse along n (axis 0) or t (axis 1) at a contact does to a body: straight from the
 * arms, and not through the reference's geometry. */
static void jacobian(const struct set *set, size_t unknown, size_t body, double row[VELOCITIES])
{
    const size_t k = unknown / 2;
    const double nx = set->contact[CONTACT_NX].singles[k], ny = set->contact[CONTACT_NY].singles[k];
    const double dx = unknown % 2 ? ny : nx, dy = unknown % 2 ? -nx : ny;
    const double sign = body == set->a[k] ? 1 : body == set->b[k] ? -1 : 0;
    const double radius = set_contact_value(set, sign > 0 ? CONTACT_RA : CONTACT_RB, k);
    const double rx =
        set_contact_value(set, sign > 0 ? CONTACT_RAX : CONTACT_RBX, k) - sign * radius * nx;
    const double ry =
        set_contact_value(set, sign > 0 ? CONTACT_RAY : CONTACT_RBY, k) - sign * radius * ny;
    row[BODY_VX] = sign * dx;
    row[BODY_VY] = sign * dy;
    row[BODY_OMEGA] = sign * (rx * dy - ry * dx);
}

static double inverse_mass(const struct set *set, size_t body, size_t axis)
{
    return set->body[axis == BODY_OMEGA ? BODY_INV_INERTIA : BODY_INV_MASS].singles[body];
}

/* u = W*j + q, where q holds Moreau's restitution. */
static void pose(const struct set *set, double *w, double *q, double *mu)
{
    const size_t count = 2 * set->contacts;
    for (size_t i = 0; i < count; i++) {
        mu[i / 2] = set->contact[CONTACT_FRICTION].singles[i / 2];
        for (size_t k = 0; k < set->bodies * VELOCITIES; k++) {
            size_t body = k / VELOCITIES, axis = k % VELOCITIES;
            double own[VELOCITIES], other[VELOCITIES];
            jacobian(set, i, body, own);
            q[i] += own[axis] * set->body[axis].singles[body] *
                    (i % 2 ? 1 : 1.0 + set->contact[CONTACT_RESTITUTION].singles[i / 2]);
            for (size_t j = 0; j < count && own[axis] != 0; j++) {
                jacobian(set, j, body, other);
                w[i + j * count] += own[axis] * inverse_mass(set, body, axis) * other[axis];
            }
        }
    }
}

static void expect_velocities(const struct set *set, const struct solution *ours,
                              const double *theirs, const char *who)
{
    for (size_t k = 0; k < set->bodies * VELOCITIES; k++) {
        size_t body = k / VELOCITIES, axis = k % VELOCITIES;
        double velocity = set->body[axis].singles[body], row[VELOCITIES];
        for (size_t i = 0; i < 2 * set->contacts; i++) {
            jacobian(set, i, body, row);
            velocity += inverse_mass(set, body, axis) * row[axis] * theirs[i];
        }
        EXPECT(fabs(velocity - ours->velocity[axis].singles[body]) < 2e-4,
               "%s on %s: body %zu has %g, Siconos %g", who, set->label, body,
               ours->velocity[axis].singles[body], velocity);
    }
}

/* A frictional network with loops has several answers, so there Siconos only scores ours. */
static void compare(const char *recipe, float friction, bool unique)
{
    struct set set;
    generate_or_fail(&set, recipe);
    for (size_t k = 0; k < set.contacts; k++)
        set.contact[CONTACT_FRICTION].singles[k] = friction;
    const int count = 2 * (int)set.contacts;
    double q[UNKNOWNS] = {0}, mu[MOST], impulses[UNKNOWNS] = {0}, velocities[UNKNOWNS] = {0}, error;
    FrictionContactProblem problem = {2, count / 2, NM_create(NM_DENSE, count, count), q, mu};
    memset(problem.M->matrix0, 0, sizeof(double) * (size_t)count * (size_t)count);
    pose(&set, problem.M->matrix0, q, mu);
    SolverOptions *options = solver_options_create(SICONOS_FRICTION_2D_NSGS);
    options->iparam[SICONOS_IPARAM_MAX_ITER] = 100000;
    options->dparam[SICONOS_DPARAM_TOL] = 1e-10;
    CHECK(!unique || fc2d_driver(&problem, impulses, velocities, options) == 0);

    const struct kernel *kernel = NULL;
    size_t next = 0;
    do {
        struct solution solution;
        const char *who = kernel ? kernel->name : "reference";
        EXPECT(solve_or_fail(kernel, &set, (struct settings){200000, 3e-6, INFINITY, 8}, &solution)
                   .converged,
               "%s on %s", who, recipe);
        if (unique)
            expect_velocities(&set, &solution, impulses, who);
        double ours[UNKNOWNS];
        for (int i = 0; i < count; i++)
            ours[i] = solution.impulse[i % 2].singles[i / 2];
        fc2d_compute_error(&problem, ours, velocities, 1, 1, &error);
        EXPECT(error < 1e-4, "%s on %s: Siconos finds an error of %g", who, recipe, error);
        solution_release(&solution);
    } while ((kernel = kernel_at(next++, false)));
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
