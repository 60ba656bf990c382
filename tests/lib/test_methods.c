/* Momentum, the relative tolerance, and the verdicts. */
#include "sets_3d.h"
#include "support.h"

#include "suite/verify/answer.h"
#include "suite/verify/local_form.h"

static const struct body_spec wall = {0, 0, 0, INFINITY, INFINITY};

#define EACH_METHOD(method) for (size_t nth_ = 0; ((method) = method_table[nth_]); nth_++)

static struct settings aiming_at(double relative_tolerance, const struct method *method, int cap)
{
    struct settings settings = with_sweeps(cap);
    settings.relative_tolerance = relative_tolerance;
    settings.method = method;
    return settings;
}

/* An answer that is called converged must satisfy the independent judge too. */
static carom_outcome outcome_of(const struct set *set, struct settings settings)
{
    struct solution solution;
    struct failure failure;
    struct answer answer;
    carom_outcome outcome;
    CHECK(solution_create(&solution, set));
    EXPECT(solve_set(shared_solver(), set, settings, (struct variant){.threads = 1}, &solution,
                     &outcome, &failure) &&
               judge_answer(set, settings, &solution, &answer, &failure),
           "%s", failure.text);
    CHECK(outcome.converged == (outcome.verdict == CAROM_VERDICT_CONVERGED));
    CHECK((outcome.growing_contact != CAROM_NO_ROW) ==
          (outcome.verdict == CAROM_VERDICT_DIVERGING));
    EXPECT(answer.cone.mark == MARK_PASS && answer.balance.mark == MARK_PASS, "%s%s",
           answer.cone.text, answer.balance.text);
    EXPECT(!outcome.converged || answer.meets_tolerance, "%s: %g", set->label,
           answer.relative_residual);
    solution_release(&solution);
    return outcome;
}

static carom_outcome outcome_on(const char *recipe, enum precision precision,
                                struct settings settings)
{
    struct set set;
    generate_or_fail(&set, recipe);
    CHECK(precision == PRECISION_SINGLE || set_widen(&set));
    const carom_outcome outcome = outcome_of(&set, settings);
    set_release(&set);
    return outcome;
}

TEST(momentum_needs_a_fifth_of_the_sweeps_on_a_packing_at_rest)
{
    const char *const recipes[] = {"hex:1500,state=rest", "bricks:1500,state=rest"};
    for (size_t k = 0; k < COUNT_OF(recipes) * PRECISIONS; k++) {
        const carom_outcome plain = outcome_on(recipes[k / PRECISIONS], k % PRECISIONS,
                                               aiming_at(1e-4, &method_gauss_seidel, 10000));
        const carom_outcome fast = outcome_on(recipes[k / PRECISIONS], k % PRECISIONS,
                                              aiming_at(1e-4, &method_momentum, 10000));
        EXPECT(plain.converged && fast.converged && 5 * fast.sweeps < plain.sweeps, "%d against %d",
               fast.sweeps, plain.sweeps);
        CHECK(strcmp(fast.method, "momentum") == 0 &&
              fast.precision == precision_type(k % PRECISIONS));
    }
}

TEST(single_precision_stalls_where_double_goes_on)
{
    const struct method *method;
    EACH_METHOD (method) {
        const struct settings settings = aiming_at(1e-10, method, 4000);
        CHECK(outcome_on("hex:200,state=rest", PRECISION_SINGLE, settings).verdict ==
              CAROM_VERDICT_STALLED);
        CHECK(outcome_on("hex:200,state=rest", PRECISION_DOUBLE, settings).converged);
        CHECK(outcome_on("hex:200,state=rest", PRECISION_SINGLE, aiming_at(1e-10, method, 16))
                  .verdict == CAROM_VERDICT_UNFINISHED);
    }
}

/* Solves a set at rest as seen from a frame that sinks at `speed`, which changes no impulse. The
 * impulses alone are then judged in double precision, in the set's own frame. */
static carom_outcome outcome_in_a_moving_frame(struct set *set, struct settings settings,
                                               double speed, double *floor_load)
{
    struct solution found, exact;
    struct failure failure;
    struct answer answer;
    carom_outcome outcome;
    const double epsilon = precision_epsilon(set->precision);
    for (size_t row = 0; row < set->bodies; row++)
        reals_put(set->body[BODY_VY], row, speed);
    CHECK(solution_create(&found, set) &&
          solve_set(shared_solver(), set, settings, (struct variant){.threads = 1}, &found,
                    &outcome, &failure));
    CHECK(solution_checksum(&found) ==
          checksum_of(set, settings,
                      (struct variant){kernel_table[0], forced_tiles(), 2, .tile = 40}, NULL));
    for (size_t row = 0; row < set->bodies; row++)
        reals_put(set->body[BODY_VY], row, 0);
    CHECK((set->precision == PRECISION_DOUBLE || set_widen(set)) && solution_create(&exact, set));
    for (size_t k = 0; k < set_space(set)->impulses; k++)
        for (size_t row = 0; row < set->contacts; row++)
            reals_put(exact.impulse[k], row, reals_at(found.impulse[k], row));
    CHECK(velocities_from_impulses(set, &exact, &failure) &&
          judge_answer(set, settings, &exact, &answer, &failure));

    /* A contact that bears no load may hide one rounding of the speed. */
    const double tolerance = settings.relative_tolerance * outcome.residual_scale;
    EXPECT(!outcome.converged || answer.residual <= 1.001 * tolerance + epsilon * speed,
           "%s by %s: %g of the tolerance", set->label, outcome.method,
           answer.residual / tolerance);
    for (size_t row = 0; row < set->bodies; row++)
        EXPECT(fabs(reals_at(found.velocity[1], row) - speed - reals_at(exact.velocity[1], row)) <=
                   tolerance / 16 + epsilon * (speed + 1),
               "%s by %s: body %zu", set->label, outcome.method, row);
    *floor_load = reals_at(found.impulse[0], 0);
    solution_release(&found);
    solution_release(&exact);
    return outcome;
}

TEST(the_verdict_and_the_velocities_follow_from_the_impulses)
{
    const char *const recipes[] = {"drum:500,state=rest", "bricks:200,state=rest",
                                   "spheres:150,state=rest", "boxes:100,state=rest"};
    const double speeds[PRECISIONS] = {[PRECISION_SINGLE] = 8, [PRECISION_DOUBLE] = 4e9};
    const struct method *method;
    int solves = 0, converged = 0;
    for (size_t k = 0; k < 3 * COUNT_OF(recipes); k++) {
        EACH_METHOD (method) {
            struct set set;
            double load;
            generate_or_fail(&set, recipes[k / 3]);
            CHECK(k % 3 < 2 || set_widen(&set));
            converged +=
                outcome_in_a_moving_frame(&set, aiming_at(k % 3 ? 1e-4 : 1e-5, method, 8000),
                                          k % 3 ? speeds[set.precision] : 0, &load)
                    .converged;
            solves++;
            set_release(&set);
        }
    }
    EXPECT(2 * converged > solves, "%d of %d", converged, solves);
}

/* Were the check's law not the kernels', it would find drift here and change the velocities. */
TEST(an_answer_without_drift_keeps_its_bits)
{
    for (uint64_t seed = 0; seed < 16; seed++) {
        struct set set;
        if (seed < 8)
            random_network(&set, seed, 60, 150, seed & 1);
        else
            random_set_3d(&set, seed, 60, 150, seed & (WITH_ARMS | WITH_TENSORS));
        CHECK(set_widen(&set));
        for (size_t row = 0; row < set.contacts; row++)
            reals_put(set.contact[CONTACT_NX], row,
                      1.00005 * set_contact_value(&set, CONTACT_NX, row));
        const struct variant alone = {.threads = 1};
        CHECK(checksum_of(&set, aiming_at(1e-9, &method_gauss_seidel, 5), alone, NULL) ==
              checksum_of(&set, with_sweeps(5), alone, NULL));
        set_release(&set);
    }
}

/* A sweep changes the top disc's velocity by less than a rounding, while its impulse keeps growing.
 */
TEST(a_fast_column_loads_its_floor_with_its_weight)
{
    const struct body_spec bodies[] = {
        wall, {0, 0, 0, 1, 1, -0.125f}, {0, 0, 0, 1, 1, -0.125f}, {0, 0, 0, 1024, 1024, -0.125f}};
    const struct contact_spec contacts[] = {
        {1, 0, 0, 1, 1, 1}, {2, 1, 0, 1, 1, 1}, {3, 2, 0, 1, 1, 1}};
    const struct method *method;
    for (int is_double = 0; is_double < 2; is_double++) {
        EACH_METHOD (method) {
            struct set set;
            double load;
            set_from_specs(&set, bodies, 4, contacts, 3, false);
            CHECK(!is_double || set_widen(&set));
            const carom_outcome outcome = outcome_in_a_moving_frame(
                &set, aiming_at(1e-3, method, 50000), is_double ? 5e10 : 100, &load);
            /* Each of three contacts may leave the top disc sinking by the tolerance. */
            EXPECT(outcome.converged && fabs(load / (1026 * 0.125) - 1) < 4e-3, "%s: %g",
                   carom_verdict_name(outcome.verdict), load);
            set_release(&set);
        }
    }
}

/* The stored velocities are equal, and only because they are too coarse to differ. */
TEST(velocities_too_coarse_for_the_tolerance_stall)
{
    const struct body_spec bodies[] = {{0, 1000, 0, 1, 1, -0.1f}, {0, 1000, 0, INFINITY, INFINITY}};
    const struct method *method;
    struct set set;
    set_from_specs(&set, bodies, 2, &(struct contact_spec){0, 1, 0, 1, 1, 1}, 1, false);
    EACH_METHOD (method)
        CHECK(outcome_of(&set, aiming_at(1e-6, method, 1000)).verdict == CAROM_VERDICT_STALLED);
    set_release(&set);
}

TEST(a_wedged_disc_diverges_unless_its_restitutions_agree)
{
    const struct method *method;
    for (int agree = 0; agree < 2; agree++) {
        const float beta = agree ? 0.5f : 0;
        const struct body_spec bodies[] = {{1, 0, 0, 1, 0.5f}, wall};
        const struct contact_spec contacts[] = {{0, 1, 0, 1, 1, 0, 0, 0, 0.5f, 0.5f, beta},
                                                {0, 1, 0.8f, -0.6f, 1, 0, 0, 0, 0.5f, 0.5f, beta},
                                                {0, 1, -0.8f, -0.6f, 1, 0, 0, 0, 0.5f, 0.5f, beta}};
        struct set set;
        set_from_specs(&set, bodies, 2, contacts, 3, false);
        for (int cap = 100; cap <= 10000; cap *= 10)
            EACH_METHOD (method)
                CHECK(outcome_of(&set, aiming_at(1e-5, method, cap)).verdict ==
                      (agree ? CAROM_VERDICT_CONVERGED : CAROM_VERDICT_DIVERGING));
        set_release(&set);
    }
}

TEST(a_piston_with_no_room_diverges_at_its_own_contacts)
{
    const struct body_spec bodies[] = {
        {0, -1, 0, 1, 1}, {0, 0, 0, 1, 1}, wall, {0, -1, 0, INFINITY, INFINITY}};
    const struct contact_spec contacts[] = {
        {0, 2, 0, 1, 1, 0}, {1, 2, 0, 1, 1, 0}, {1, 3, 0, -1, 1, 0}};
    const struct method *method;
    struct set set;
    set_from_specs(&set, bodies, 4, contacts, 3, false);
    EACH_METHOD (method) {
        const carom_outcome outcome = outcome_of(&set, aiming_at(1e-5, method, 1000));
        CHECK(outcome.verdict == CAROM_VERDICT_DIVERGING && outcome.growing_contact > 0);
        CHECK(outcome.sweeps < 1000);
    }
    set_release(&set);
}

/* Here too the impulses grow steadily while the residual stands. */
TEST(a_heavy_body_on_a_light_one_is_only_unfinished)
{
    const struct method *method;
    for (int k = 0; k < 4; k++) {
        const float mass = k % 2 ? 1e7f : 1e12f, lift = k / 2 ? 1 : 0;
        const struct body_spec bodies[] = {
            {0, lift - 1, 0, mass, mass}, {0, 0, 0, 1, 1}, {0, lift, 0, INFINITY, INFINITY}};
        const struct contact_spec contacts[] = {{0, 1, 0, 1, 1, 1}, {1, 2, 0, 1, 1, 0}};
        struct set set;
        set_from_specs(&set, bodies, 3, contacts, 2, false);
        EACH_METHOD (method)
            CHECK(outcome_of(&set, aiming_at(1e-4, method, 1000)).verdict ==
                  CAROM_VERDICT_UNFINISHED);
        set_release(&set);
    }
    EACH_METHOD (method) {
        CHECK(outcome_on("heavy:500,state=rest", PRECISION_DOUBLE, aiming_at(1e-6, method, 1000))
                  .verdict == CAROM_VERDICT_UNFINISHED);
        CHECK(outcome_on("chain:2000,state=rest", PRECISION_DOUBLE, aiming_at(1e-6, method, 500))
                  .verdict != CAROM_VERDICT_DIVERGING);
    }
}

/* The walls overlap the disc, and it must slide out from between them at a great speed. */
TEST(a_shallow_wedge_does_not_diverge_and_parallel_walls_do)
{
    const float angles[] = {0, 0.002f, 0.02f};
    const struct body_spec bodies[] = {{0, 0, 0, 1, 1}, wall};
    const struct method *method;
    for (size_t k = 0; k < COUNT_OF(angles); k++) {
        const struct contact_spec contacts[] = {
            {0, 1, 0, 1, 1, 0, .bias = -1},
            {0, 1, sinf(angles[k]), -cosf(angles[k]), 1, 0, .bias = -1}};
        struct set set;
        set_from_specs(&set, bodies, 2, contacts, 2, false);
        for (int cap = 100; cap <= 10000; cap *= 10)
            EACH_METHOD (method)
                CHECK((outcome_of(&set, aiming_at(1e-3, method, cap)).verdict ==
                       CAROM_VERDICT_DIVERGING) == (k == 0));
        set_release(&set);
    }
}

/* Their impulses creep up against each other, and the safeguard speeds that up. */
TEST(a_packing_at_rest_does_not_diverge)
{
    for (int cap = 2000; cap <= 8000; cap += 1500)
        CHECK(
            outcome_on(cap % 1000 ? "pile:800,state=rest,seed=8" : "spheres:400,state=rest,seed=18",
                       PRECISION_DOUBLE, aiming_at(1e-6, &method_momentum, cap))
                .verdict == CAROM_VERDICT_UNFINISHED);
}

/* Without the safeguard, momentum misses these in twice the sweeps. */
TEST(momentum_solves_piles_that_slip_and_gauss_seidel_does_not)
{
    const char *const recipes[] = {"pile:400,state=rest,seed=24", "spheres:400,state=rest,seed=13"};
    const struct settings settings = aiming_at(1e-5, &method_momentum, 4000);
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        struct set set, local;
        struct failure failure;
        generate_or_fail(&set, recipes[k]);
        CHECK(set_widen(&set) && local_form_of(&local, &set, INFINITY, &failure));
        CHECK(outcome_of(&set, settings).converged && outcome_of(&local, settings).converged);
        CHECK(!outcome_of(&set, aiming_at(1e-5, &method_gauss_seidel, 4000)).converged);
        set_release(&local);
        set_release(&set);
    }
}

/* A round passes through residuals that are hundreds of times larger. A state is kept if it is a
 * fifth better than the best, and its residual is measured again after a rebuild. */
TEST(more_sweeps_never_leave_a_stalled_solve_much_worse)
{
    double least = INFINITY;
    for (int cap = 1000; cap < 3000; cap += 250) {
        const double residual = outcome_on("spheres:400,state=rest,seed=18", PRECISION_DOUBLE,
                                           aiming_at(1e-9, &method_momentum, cap))
                                    .residual;
        EXPECT(residual <= 1.26 * least, "%g after %d sweeps, against %g", residual, cap, least);
        least = fmin(least, residual);
    }
}

TEST(the_scale_counts_kick_and_bounce_and_no_warm_start_or_bystander)
{
    const struct body_spec bodies[] = {
        {0, -2, 0, 1, 1, -0.25f}, {1e9f, 0, 0, 1, 1}, wall, {0, -50, 0, INFINITY, INFINITY}};
    const struct contact_spec contacts[] = {{0, 2, 0, 1, 1, 0, .restitution = 0.5f},
                                            {3, 2, 0, 1, 1, 0}};
    struct set set;
    set_from_specs(&set, bodies, 4, contacts, 2, false);
    reals_put(set.contact[CONTACT_JN], 0, 7);
    CHECK(outcome_of(&set, aiming_at(1e-5, &method_momentum, 100)).residual_scale == 3.25);
    CHECK(isnan(outcome_of(&set, default_settings()).residual_scale));
    CHECK(outcome_of(&set, default_settings()).verdict == CAROM_VERDICT_NONE);
    set_release(&set);
}

TEST(with_nothing_approaching_the_answer_is_no_impulse)
{
    const struct body_spec bodies[] = {{0, 1, 0, 3, 1}, wall};
    const struct contact_spec contact = {0, 1, 0, 1, 1, 0, .friction = 1};
    const struct method *method;
    for (size_t contacts = 0; contacts < 2; contacts++) {
        struct set set;
        set_from_specs(&set, bodies, 2, &contact, 1, false);
        reals_put(set.contact[CONTACT_JN], 0, 0.7);
        set.contacts = contacts;
        EACH_METHOD (method) {
            const carom_outcome outcome = outcome_of(&set, aiming_at(1e-12, method, 100));
            CHECK(outcome.converged && outcome.sweeps == 0 && outcome.residual == 0);
        }
        set_release(&set);
    }
}

TEST(an_impulse_that_underflows_is_not_converged)
{
    const struct method *method;
    for (int general = 0; general < 2; general++) {
        const struct body_spec bodies[] = {{0, -1e-30f, 0, 1e-20f, 1e-20f}, wall};
        struct set set;
        set_from_specs(&set, bodies, 2, &(struct contact_spec){0, 1, 0, 1, 1, 0}, 1, general);
        EACH_METHOD (method) {
            const carom_outcome outcome = outcome_of(&set, aiming_at(1e-3, method, 500));
            CHECK(outcome.verdict == CAROM_VERDICT_STALLED && outcome.residual > 0.99e-30);
        }
        CHECK(set_widen(&set) &&
              outcome_of(&set, aiming_at(1e-3, &method_momentum, 500)).converged);
        set_release(&set);
    }
}

TEST(testing_the_tolerance_more_often_does_not_change_the_sweeps)
{
    struct set set;
    generate_or_fail(&set, "pile:500,state=rest");
    CHECK(set_widen(&set)); /* so that no drift needs removing */
    const uint64_t untested =
        checksum_of(&set, aiming_at(0, &method_momentum, 75), (struct variant){.threads = 1}, NULL);
    for (int every = 1; every < 100; every += 9) {
        struct settings settings = aiming_at(1e-10, &method_momentum, 75);
        settings.check_every = every;
        CHECK(checksum_of(&set, settings, (struct variant){.threads = 1}, NULL) == untested);
    }
    set_release(&set);
}

TEST(the_method_may_change_after_the_plan_and_an_experiment_refuses_momentum)
{
    struct set set;
    struct solution solution;
    struct view view;
    const struct kernel *kernel;
    carom_solver *solver = shared_solver();
    generate_or_fail(&set, "hex:300");
    const uint64_t expected =
        checksum_of(&set, aiming_at(0, &method_momentum, 8), (struct variant){.threads = 1}, NULL);
    CHECK(solution_create(&solution, &set));
    view_open(&view, &set, &solution, false);
    EACH_KERNEL (kernel) {
        CHECK(plan_set(solver, &set, &view, default_settings(), (struct variant){kernel}) ==
              CAROM_OK);
        CHECK(carom_set_method(solver, "momentum") == CAROM_OK);
        CHECK(carom_set_method(solver, "jacobi") == CAROM_UNAVAILABLE &&
              strstr(carom_last_error(solver)->message, "gauss-seidel, momentum"));
        CHECK(solve_planned_set(solver, &set, &view, NULL) == CAROM_OK);
        CHECK(kernel->inexact || solution_checksum(&solution) == expected);
    }
    solution_release(&solution);
    set_release(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(momentum_needs_a_fifth_of_the_sweeps_on_a_packing_at_rest),
        cmocka_unit_test(single_precision_stalls_where_double_goes_on),
        cmocka_unit_test(the_verdict_and_the_velocities_follow_from_the_impulses),
        cmocka_unit_test(an_answer_without_drift_keeps_its_bits),
        cmocka_unit_test(a_fast_column_loads_its_floor_with_its_weight),
        cmocka_unit_test(velocities_too_coarse_for_the_tolerance_stall),
        cmocka_unit_test(a_wedged_disc_diverges_unless_its_restitutions_agree),
        cmocka_unit_test(a_piston_with_no_room_diverges_at_its_own_contacts),
        cmocka_unit_test(a_heavy_body_on_a_light_one_is_only_unfinished),
        cmocka_unit_test(a_shallow_wedge_does_not_diverge_and_parallel_walls_do),
        cmocka_unit_test(a_packing_at_rest_does_not_diverge),
        cmocka_unit_test(momentum_solves_piles_that_slip_and_gauss_seidel_does_not),
        cmocka_unit_test(more_sweeps_never_leave_a_stalled_solve_much_worse),
        cmocka_unit_test(the_scale_counts_kick_and_bounce_and_no_warm_start_or_bystander),
        cmocka_unit_test(with_nothing_approaching_the_answer_is_no_impulse),
        cmocka_unit_test(an_impulse_that_underflows_is_not_converged),
        cmocka_unit_test(testing_the_tolerance_more_often_does_not_change_the_sweeps),
        cmocka_unit_test(the_method_may_change_after_the_plan_and_an_experiment_refuses_momentum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
