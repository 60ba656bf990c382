/* Siconos, an independent solver, agrees with converged answers. Its Gauss-Seidel solver is used,
 * for its Lemke solver reports wrong answers as solved. */
#include "sets_3d.h"

#include "bench/subjects/peers/scaled_problem.h"
#include "bench/subjects/peers/siconos_numerics.h"
#include "suite/solve/selection.h"
#include "suite/verify/posed_contact.h"

#include <fc2d_compute_error.h>
#include <fc3d_compute_error.h>

/* In place of solver_options_delete. That frees the structs themselves in some versions and not in
 * others, and no header says which. */
static inline void free_solver_options(SolverOptions *options)
{
    for (size_t k = 0; k < options->numberOfInternalSolvers; k++)
        free_solver_options(options->internalSolvers[k]);
    free(options->internalSolvers);
    free(options->iparam);
    free(options->dparam);
    free(options->iWork);
    free(options->dWork);
    free(options);
}

enum { MOST = 48, UNKNOWNS = MOST_AXES * MOST };

/* u = W*j + q, with W dense. */
struct posed {
    const struct set *set;
    size_t size; /* a contact's unknowns */
    struct posed_contact contacts[MOST];
    double q[UNKNOWNS], mu[MOST], velocities[UNKNOWNS];
    FrictionContactProblem problem;
    SolverOptions *options;
};

static void pose(struct posed *posed, const struct set *set)
{
    const size_t size = set_space(set)->dimensions, count = size * set->contacts;
    CHECK(set->contacts <= MOST);
    *posed = (struct posed){
        set, size,
        .problem = {(int)size, (int)set->contacts, NM_create(NM_DENSE, (int)count, (int)count),
                    posed->q, posed->mu},
        .options = solver_options_create(set->space == SPACE_3D ? SICONOS_FRICTION_3D_NSGS
                                                                : SICONOS_FRICTION_2D_NSGS)};
    posed->options->iparam[SICONOS_IPARAM_MAX_ITER] = 100000;
    posed->options->dparam[SICONOS_DPARAM_TOL] = 1e-10;
    for (size_t i = 0; i < set->contacts; i++) {
        posed->contacts[i] = pose_contact(set, INFINITY, i);
        posed->mu[i] = posed->contacts[i].friction;
        memcpy(&posed->q[size * i], posed->contacts[i].free, size * sizeof(double));
    }
    for (size_t i = 0; i < set->contacts; i++) {
        for (size_t j = 0; j < set->contacts; j++) {
            double block[MOST_AXES * MOST_AXES];
            pose_coupling(set, &posed->contacts[i], &posed->contacts[j], block);
            for (size_t k = 0; k < size * size; k++)
                posed->problem.M->matrix0[size * i + k % size + (size * j + k / size) * count] =
                    block[k];
        }
    }
}

/* Our judge accepts the impulses that Siconos finds. Release the solution. */
static void solve_with_siconos(struct posed *posed, struct solution *theirs)
{
    const struct set *set = posed->set;
    double unknowns[UNKNOWNS] = {0};
    struct failure failure;
    struct answer answer;
    EXPECT((set->space == SPACE_3D ? fc3d_driver : fc2d_driver)(
               &posed->problem, unknowns, posed->velocities, posed->options) == 0,
           "Siconos does not converge on %s", set->label);
    CHECK(solution_create(theirs, set));
    for (size_t row = 0; row < set->contacts; row++) {
        double impulse[MOST_IMPULSES];
        if (set->space == SPACE_3D)
            cut_to_cone(unknowns + posed->size * row, posed->mu[row]);
        unpose_impulse(set, &posed->contacts[row], unknowns + posed->size * row, impulse);
        for (size_t k = 0; k < set_space(set)->impulses; k++)
            reals_put(theirs->impulse[k], row, impulse[k]);
    }
    CHECK(velocities_from_impulses(set, theirs, &failure) &&
          judge_answer(set, default_settings(), theirs, &answer, &failure));
    EXPECT(answer.meets_tolerance, "Siconos on %s: %s", set->label, answer_fault(&answer)->text);
}

/* By Siconos's own measure. */
static double error_of(struct posed *posed, const struct solution *solution)
{
    const struct set *set = posed->set;
    double unknowns[UNKNOWNS], error;
    for (size_t row = 0; row < set->contacts; row++) {
        double impulse[MOST_IMPULSES];
        for (size_t k = 0; k < set_space(set)->impulses; k++)
            impulse[k] = reals_at(solution->impulse[k], row);
        pose_impulse(set, &posed->contacts[row], impulse, unknowns + posed->size * row);
    }
    if (set->space == SPACE_3D)
        fc3d_compute_error(&posed->problem, unknowns, posed->velocities, 1, posed->options, 1,
                           &error);
    else
        fc2d_compute_error(&posed->problem, unknowns, posed->velocities, 1, 1, &error);
    return error;
}

static void expect_velocities(const struct set *set, const struct solution *ours,
                              const struct solution *theirs, const char *who)
{
    const size_t velocities = set_space(set)->velocities;
    for (size_t k = 0; k < set->bodies * velocities; k++) {
        const size_t body = k / velocities, axis = k % velocities;
        const double own = reals_at(ours->velocity[axis], body),
                     other = reals_at(theirs->velocity[axis], body);
        EXPECT(fabs(own - other) < 2e-4, "%s on %s: body %zu has %g, Siconos %g", who, set->label,
               body, own, other);
    }
}

/* A frictional network with loops has several answers, so there Siconos only scores ours. This
 * releases the set. */
static void compare_on(struct set *set, float friction, bool unique)
{
    for (size_t k = 0; k < set->contacts; k++)
        reals_put(set->contact[CONTACT_FRICTION], k, friction);
    struct posed posed;
    struct solution theirs = {.bodies = 0};
    pose(&posed, set);
    if (unique)
        solve_with_siconos(&posed, &theirs);

    const struct settings settings = {200000, 3e-6, INFINITY, 8};
    const struct kernel *kernel = NULL;
    size_t next = 0;
    do {
        if (kernel && reason_to_leave_out(kernel, set, settings))
            continue;
        struct solution solution;
        const char *who = kernel ? kernel->name : "reference";
        EXPECT(solve_or_fail(kernel, set, settings, &solution).converged, "%s on %s", who,
               set->label);
        if (unique)
            expect_velocities(set, &solution, &theirs, who);
        const double error = error_of(&posed, &solution);
        EXPECT(error < 1e-4, "%s on %s: Siconos finds an error of %g", who, set->label, error);
        solution_release(&solution);
    } while ((kernel = kernel_at(next++, false)));
    solution_release(&theirs);
    free_solver_options(posed.options);
    NM_free(posed.problem.M);
    set_release(set);
}

static void compare(const char *recipe, float friction, bool unique)
{
    struct set set;
    generate_or_fail(&set, recipe);
    compare_on(&set, friction, unique);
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

TEST(piles_and_stacks_agree_in_3d)
{
    compare("spheres:24", 0, true);
    compare("boxes:16", 0, true);
    compare("spheres:24,state=rest", 0.3f, false);
    compare("boxes:16,state=rest", 0.3f, false);
}

/* With every column. Each A is free, for Siconos needs a block that is not singular. */
TEST(lone_contacts_agree_with_friction_in_3d)
{
    static const unsigned forms[] = {0, WITH_ARMS, WITH_ARMS | WITH_TENSORS};
    for (size_t k = 0; k < 2 * COUNT_OF(forms); k++) {
        struct set set;
        random_set_3d(&set, k, 0, MOST, AS_PAIRS | WITH_DOUBLES | forms[k / 2]);
        for (size_t row = 0; row < set.contacts; row++)
            reals_put(set.body[BODY_INV_MASS], set.a[row], 1);
        set.pair_step = k % 2 ? set.pair_step : 0;
        compare_on(&set, 0.4f, true);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chains_agree_with_friction),
        cmocka_unit_test(frictionless_networks_agree),
        cmocka_unit_test(frictional_loops_satisfy_its_own_measure_of_error),
        cmocka_unit_test(piles_and_stacks_agree_in_3d),
        cmocka_unit_test(lone_contacts_agree_with_friction_in_3d),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
