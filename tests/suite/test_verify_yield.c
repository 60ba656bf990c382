/* Verification where impulses act straight on their contacts: compliance, and local problems. */
#include "sets_3d.h"

#include "suite/verify/local_form.h"
#include "suite/verify/posed_contact.h"

static struct settings to_tolerance(double relative_tolerance, const struct method *method)
{
    struct settings settings = with_sweeps(20000);
    settings.relative_tolerance = relative_tolerance;
    settings.method = method;
    return settings;
}

static struct answer judged(const struct set *set, const struct solution *solution)
{
    struct answer answer;
    struct failure failure;
    EXPECT(judge_answer(set, to_tolerance(1e-9, NULL), solution, &answer, &failure), "%s",
           failure.text);
    return answer;
}

static void generate_in_double(struct set *set, const char *recipe)
{
    struct failure failure;
    EXPECT(generate_in(PRECISION_DOUBLE, set, recipe, &failure), "%s", failure.text);
}

/* The seed's lowest bits choose the space, the kind of contact and the precision. */
static void awkward_compliant_set(struct set *set, uint64_t seed, bool as_pairs)
{
    static const double compliances[] = {0, 1e-3, 0.3, 30};
    struct random random = {seed};
    if (seed & 1)
        random_set_3d(set, seed, 60, 80,
                      (seed & 2 ? WITH_ARMS | WITH_TENSORS : 0) | (as_pairs ? AS_PAIRS : 0));
    else if (as_pairs)
        random_pairs(set, seed, 80, seed & 2, false);
    else
        random_network(set, seed, 60, 80, seed & 2);
    CHECK(set_reserve_contacts(set, set->contacts, COLUMN(CONTACT_COMPLIANCE)) &&
          (seed & 4 || set_widen(set)));
    for (size_t row = 0; row < set->contacts; row++)
        reals_put(set->contact[CONTACT_COMPLIANCE], row,
                  compliances[random_below(&random, COUNT_OF(compliances))]);
}

static void expect_right(struct set *set, uint64_t seed)
{
    struct settings settings = with_sweeps(1 + (int)seed % 11);
    settings.method = seed % 3 == 0 ? &method_momentum : NULL;
    const struct verdict verdict = verify_or_fail(set, settings, (struct variant){.threads = 1});
    const enum check fault = verdict_fault(&verdict);
    EXPECT(fault == CHECKS, "seed %d: %s: %s", (int)seed, check_names[fault],
           verdict.findings[fault].text);
    if (procedure_of(set)->converges && set->precision == PRECISION_DOUBLE) {
        struct solution solution;
        const carom_outcome ran = solve_or_fail(kernel_table[0], set, settings, &solution).outcome;
        const struct answer answer = judged(set, &solution);
        EXPECT(fabs(answer.residual - ran.residual) <= 1e-9 * ran.residual &&
                   fabs(answer.scale - ran.residual_scale) <= 1e-9 * answer.scale,
               "seed %d: %g of %g, but the library has %g of %g", (int)seed, answer.residual,
               answer.scale, ran.residual, ran.residual_scale);
        solution_release(&solution);
    }
    set_release(set);
}

TEST(right_kernels_pass_with_compliance_and_measure_as_the_judge_does)
{
    for (uint64_t seed = 0; seed < 64; seed++) {
        struct set set;
        awkward_compliant_set(&set, seed, seed % 32 >= 24);
        expect_right(&set, seed);
    }
}

TEST(right_kernels_pass_on_local_problems_and_measure_as_the_judge_does)
{
    for (uint64_t seed = 0; seed < 32; seed++) {
        struct set rigid, set;
        struct failure failure;
        awkward_compliant_set(&rigid, seed, false);
        EXPECT(local_form_of(&set, &rigid, INFINITY, &failure), "%s", failure.text);
        set_release(&rigid);
        expect_right(&set, seed);
    }
}

/* A body falls on a floor at speed 3, and is fixed if its mass is infinite. */
static void fall_on_a_spring(struct set *set, float mass, double compliance)
{
    const struct body_spec bodies[] = {{.vx = 1, .vy = -3, .mass = mass, .inertia = mass},
                                       {.mass = INFINITY, .inertia = INFINITY}};
    set_from_specs(
        set, bodies, 2,
        &(struct contact_spec){.b = 1, .ny = 1, .ra = 1, .friction = 1, .restitution = 0.5f}, 1,
        false);
    CHECK(set_reserve_contacts(set, 1, COLUMN(CONTACT_COMPLIANCE)));
    reals_put(set->contact[CONTACT_COMPLIANCE], 0, compliance);
}

TEST(the_reference_gives_a_lone_spring_its_closed_form)
{
    for (int k = 0; k < 4; k++) {
        const double inv_mass = k % 2 ? 0 : 0.5;
        struct set flat, lifted = {.bodies = 0};
        struct solution solution;
        fall_on_a_spring(&flat, k % 2 ? INFINITY : 2, 1);
        if (k >= 2) {
            lift_set(&lifted, &flat);
            CHECK(set_reserve_contacts(&lifted, 1, COLUMN(CONTACT_COMPLIANCE)));
            reals_put(lifted.contact[CONTACT_COMPLIANCE], 0, 1);
        }
        CHECK(solve_or_fail(NULL, k >= 2 ? &lifted : &flat, with_sweeps(3), &solution).converged);
        const struct components j = solution_impulse(&solution, 0);
        CHECK(j.n == 1.5 * 3 / (inv_mass + 1) && j.t[0] == -1 / (2 * inv_mass + 1));
        solution_release(&solution);
        set_release(&flat);
        set_release(&lifted);
    }
}

/* A solver that solves another set, or with other settings. */
struct impostor {
    const struct set *set;
    int most_sweeps;
    const struct method *method;
};

static bool impose(void *context, const struct set *set, struct settings settings,
                   const struct solution *solution, struct failure *failure)
{
    const struct impostor *self = context;
    (void)set;
    settings.sweeps = settings.sweeps < self->most_sweeps ? settings.sweeps : self->most_sweeps;
    settings.method = self->method;
    return solve_set(shared_solver(), self->set, settings, (struct variant){.threads = 1}, solution,
                     NULL, failure);
}

static bool agrees(const struct set *set, struct impostor impostor)
{
    struct verifier verifier;
    struct agreement agreement;
    struct finding finding;
    struct failure failure;
    const struct exam exam = {set, &verifier.scales, default_settings(), .failure = &failure,
                              .other = {impose, &impostor}};
    CHECK(verifier_open(&verifier, shared_solver(), set, exam.settings, &failure) &&
          exam_solve(&exam, &verifier.found) &&
          check_agreement(&exam, &verifier.reference, &verifier.found, &agreement, &finding));
    verifier_close(&verifier);
    return finding.mark == MARK_PASS;
}

TEST(a_wrong_impulse_that_moves_no_body_fails)
{
    struct set set, wrong;
    fall_on_a_spring(&set, INFINITY, 1);
    fall_on_a_spring(&wrong, INFINITY, 1.001);
    CHECK(agrees(&set, (struct impostor){&set, 8}) && !agrees(&set, (struct impostor){&wrong, 8}));
    set_release(&set);
    set_release(&wrong);
}

static void scale_rows(struct reals column, size_t first, size_t count, double factor)
{
    for (size_t row = first; row < first + count; row++)
        reals_put(column, row, factor * reals_at(column, row));
}

TEST(one_wrong_number_too_few_sweeps_or_another_method_fail_the_reference)
{
    static const char *const recipes[] = {"pile:200,compliant=1", "boxes:100,compliant=1",
                                          "bricks:200,local=1", "spheres:100,local=1"};
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        struct set set, wrong;
        generate_in_double(&set, recipes[k]);
        generate_in_double(&wrong, recipes[k]);
        if (procedure_of(&set)->is_local)
            scale_rows(wrong.local.q, 0, set.contacts, 1 + 1e-9);
        else
            scale_rows(wrong.contact[CONTACT_COMPLIANCE], 0, set.contacts, 1 + 1e-9);
        EXPECT(agrees(&set, (struct impostor){&set, 8}) &&
                   !agrees(&set, (struct impostor){&wrong, 8}) &&
                   !agrees(&set, (struct impostor){&set, 7}) &&
                   !agrees(&set, (struct impostor){&set, 8, &method_momentum}),
               "%s", recipes[k]);
        set_release(&set);
        set_release(&wrong);
    }
}

TEST(a_rigid_answer_is_no_answer_with_compliance_nor_the_other_way)
{
    static const char *const recipes[][2] = {
        {"hex:60,state=rest", "hex:60,state=rest,compliant=1"},
        {"spheres:61,state=rest", "spheres:61,state=rest,compliant=1"}};
    for (size_t k = 0; k < 2 * COUNT_OF(recipes); k++) {
        struct set own, other;
        struct solution solution;
        generate_in_double(&own, recipes[k / 2][k % 2]);
        generate_in_double(&other, recipes[k / 2][1 - k % 2]);
        solve_or_fail(kernel_table[0], &own, to_tolerance(1e-10, &method_momentum), &solution);
        const struct answer answer = judged(&other, &solution);
        CHECK(judged(&own, &solution).meets_tolerance && answer.relative_residual > 0.01 &&
              answer_fault(&answer) == &answer.of_residual);
        solution_release(&solution);
        set_release(&own);
        set_release(&other);
    }
}

/* Its first contact sticks, its second slides and its third is open, with a friction of 0.5. */
static const double known_r[3][MOST_AXES] = {{2, 0.25, -0.5}, {10, -3, 4}, {0, 0, 0}},
                    known_u[3][MOST_AXES] = {{0, 0, 0}, {0, 0.75, -1}, {1, 2, 3}};

/* W has blocks only on and above its diagonal, which dominates, so there is no other solution. In
 * 2D the second contact is on the cone of a friction of 0.3. */
static void pose_known_problem(struct set *set, enum space_index space)
{
    static const uint32_t columns[] = {0, 1, 2, 1, 2, 2};
    static const size_t starts[] = {0, 3, 5, 6};
    struct random random = {space};
    *set = (struct set){.precision = PRECISION_DOUBLE, .space = space};
    CHECK(set_reserve_local(set, 3, COUNT_OF(columns)));
    memcpy(set->local.starts, starts, sizeof starts);
    memcpy(set->local.block_columns, columns, sizeof columns);
    const size_t d = set_space(set)->dimensions;
    for (size_t k = 0; k < 3 * d; k++) {
        const size_t row = k / d, i = k % d;
        double q = known_u[row][i];
        for (size_t at = starts[row] * d; at < starts[row + 1] * d; at++) {
            const size_t block = at / d, j = at % d;
            const double entry =
                (columns[block] == row && i == j) + random_between(&random, -0.1, 0.1);
            reals_put(set->local.entries, (block * d + i) * d + j, entry);
            q -= entry * known_r[columns[block]][j];
        }
        reals_put(set->local.q, k, q);
        reals_put(set->contact[CONTACT_FRICTION], row, d == 2 ? 0.3 : 0.5);
    }
}

TEST(the_reference_finds_a_known_solution_where_w_is_not_symmetric)
{
    for (enum space_index space = 0; space < SPACE_COUNT; space++) {
        struct set set;
        struct solution solution;
        pose_known_problem(&set, space);
        const size_t d = set_space(&set)->dimensions;
        CHECK(solve_or_fail(NULL, &set, with_sweeps(100), &solution).outcome.colours == 3);
        for (size_t k = 0; k < 3 * d; k++)
            CHECK(fabs(reals_at(solution.r, k) - known_r[k / d][k % d]) < 1e-13 &&
                  fabs(reals_at(solution.u, k) - known_u[k / d][k % d]) < 1e-13);
        solution_release(&solution);
        expect_right(&set, 1);
    }
}

TEST(a_local_answer_is_judged_by_its_r_and_must_store_the_u_of_that)
{
    for (enum space_index space = 0; space < SPACE_COUNT; space++) {
        struct set set;
        struct solution solution;
        struct failure failure;
        pose_known_problem(&set, space);
        const size_t d = set_space(&set)->dimensions;
        CHECK(solution_create(&solution, &set));
        for (size_t k = 0; k < 3 * d; k++)
            reals_put(solution.r, k, known_r[k / d][k % d]);
        CHECK(velocities_from_impulses(&set, &solution, &failure) &&
              judged(&set, &solution).meets_tolerance);

        scale_rows(solution.u, 2 * d, 1, 1 + 1e-12);
        struct answer answer = judged(&set, &solution);
        CHECK(answer_fault(&answer) == &answer.balance && answer.balance.contact == 2);

        scale_rows(solution.r, d + 1, 1, 1 + 1e-12);
        answer = judged(&set, &solution);
        CHECK(answer_fault(&answer) == &answer.cone && answer.cone.contact == 1);

        /* The stored u would pass. */
        scale_rows(solution.r, 0, 1, 1 + 1e-6);
        answer = judged(&set, &solution);
        CHECK(answer_fault(&answer) == &answer.of_residual && answer.worst_contact == 0);

        reals_put(solution.r, 2 * d + 1, NAN);
        CHECK(isinf(judged(&set, &solution).residual));
        solution_release(&solution);
        set_release(&set);
    }
}

TEST(a_local_plan_with_another_colour_or_a_wrong_bit_fails_and_names_its_contact)
{
    struct set set;
    struct verifier verifier;
    struct verdict verdict;
    struct finding finding;
    struct failure failure;
    generate_or_fail(&set, "boxes:401,varied=2,local=1");
    CHECK(verifier_open(&verifier, shared_solver(), &set, default_settings(), &failure) &&
          verify_variant(&verifier, (struct variant){.threads = 1}, &verdict, &failure));
    CHECK(verdict_fault(&verdict) == CHECKS && verdict.outcome.colours > REFERENCE_COLOURS);

    verifier.found.r.singles[3 * 77 + 2] = nextafterf(verifier.found.r.singles[3 * 77 + 2], 9);
    verifier.found.u.singles[0] += 1;
    check_bits(&set, verifier.reference.colour, &verifier.expected, &verifier.found, &finding);
    CHECK(finding.mark == MARK_FAIL && finding.contact == 77);

    verifier.reference.colour[40]++;
    CHECK(check_plan_batches(&set, &verifier.reference, shared_solver(), &finding) &&
          finding.mark == MARK_FAIL && finding.contact == 40);
    verifier_close(&verifier);
    set_release(&set);
}

/* The local form's r, as impulses of the rigid set, with the velocities that they give. */
static void solve_as_local(const struct kernel *kernel, const struct set *rigid,
                           struct settings settings, struct solution *solution)
{
    struct set local;
    struct solution found;
    struct failure failure;
    CHECK(local_form_of(&local, rigid, INFINITY, &failure) && solution_create(solution, rigid) &&
          solve_or_fail(kernel, &local, settings, &found).converged);
    for (size_t row = 0; row < rigid->contacts; row++) {
        const struct posed_contact c = pose_contact(rigid, INFINITY, row);
        double impulse[MOST_IMPULSES];
        unpose_impulse(rigid, &c, found.r.doubles + row * set_space(rigid)->dimensions, impulse);
        for (size_t k = 0; k < set_space(rigid)->impulses; k++)
            reals_put(solution->impulse[k], row, impulse[k]);
    }
    CHECK(velocities_from_impulses(rigid, solution, &failure));
    solution_release(&found);
    set_release(&local);
}

/* Over columns of one kind, as a share of their largest value, or of 1. */
static double difference(const struct reals *one, const struct reals *other, size_t columns,
                         size_t rows)
{
    double largest = 1, apart = 0;
    for (size_t k = 0; k < columns * rows; k++) {
        const double x = reals_at(one[k / rows], k % rows);
        largest = fmax(largest, fabs(x));
        apart = fmax(apart, fabs(x - reals_at(other[k / rows], k % rows)));
    }
    return apart / largest;
}

/* Without friction the velocities are unique, so both orders and methods must find them. An error
 * is at most the residual times the square of the count of contacts. */
TEST(a_set_and_its_local_form_have_the_same_velocities_and_with_compliance_the_same_forces)
{
    static const char *const recipes[] = {"hex:60",
                                          "bricks:60",
                                          "spheres:60",
                                          "boxes:40,seed=2",
                                          "hex:60,state=rest,compliant=1",
                                          "bricks:60,state=rest,compliant=1",
                                          "spheres:60,state=rest,compliant=1",
                                          "boxes:40,state=rest,compliant=1"};
    for (size_t k = 0; k < 2 * COUNT_OF(recipes); k++) {
        struct set set;
        struct solution rigid, local;
        generate_in_double(&set, recipes[k / 2]);
        const bool is_compliant = set_yields(&set);
        if (!is_compliant)
            set_drop_contact_columns(&set, MATERIAL_COLUMNS);
        CHECK(solve_or_fail(kernel_table[0], &set, to_tolerance(1e-11, NULL), &rigid).converged);
        solve_as_local(k % 2 ? kernel_table[0] : NULL, &set, to_tolerance(1e-11, &method_momentum),
                       &local);
        EXPECT(difference(rigid.velocity, local.velocity, MOST_VELOCITIES, set.bodies) < 1e-7 &&
                   (!is_compliant ||
                    difference(rigid.impulse, local.impulse, MOST_IMPULSES, set.contacts) < 1e-7),
               "%s", recipes[k / 2]);
        solution_release(&rigid);
        solution_release(&local);
        set_release(&set);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_kernels_pass_with_compliance_and_measure_as_the_judge_does),
        cmocka_unit_test(right_kernels_pass_on_local_problems_and_measure_as_the_judge_does),
        cmocka_unit_test(the_reference_gives_a_lone_spring_its_closed_form),
        cmocka_unit_test(a_wrong_impulse_that_moves_no_body_fails),
        cmocka_unit_test(one_wrong_number_too_few_sweeps_or_another_method_fail_the_reference),
        cmocka_unit_test(a_rigid_answer_is_no_answer_with_compliance_nor_the_other_way),
        cmocka_unit_test(the_reference_finds_a_known_solution_where_w_is_not_symmetric),
        cmocka_unit_test(a_local_answer_is_judged_by_its_r_and_must_store_the_u_of_that),
        cmocka_unit_test(
            a_local_plan_with_another_colour_or_a_wrong_bit_fails_and_names_its_contact),
        cmocka_unit_test(
            a_set_and_its_local_form_have_the_same_velocities_and_with_compliance_the_same_forces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
