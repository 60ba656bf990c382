/* Contacts that yield: u = g + offset + C*J. */
#include "engine_world.h"
#include "sets_3d.h"

#include <unistd.h>

static const struct body_spec wall = {0, 0, 0, INFINITY, INFINITY};
static const struct variant alone = {.threads = 1};

#define EACH_METHOD(method) for (size_t nth_ = 0; ((method) = method_table[nth_]); nth_++)

static void give_compliance(struct set *set, double compliance)
{
    CHECK(set_reserve_contacts(set, set->contacts, COLUMN(CONTACT_COMPLIANCE)));
    for (size_t row = 0; row < set->contacts; row++)
        reals_put(set->contact[CONTACT_COMPLIANCE], row, compliance);
}

/* A quarter of the contacts stay rigid. */
static void draw_compliance(struct set *set, uint64_t seed)
{
    struct random random = {seed};
    give_compliance(set, 0);
    for (size_t row = 0; row < set->contacts; row++)
        if (random_below(&random, 4) > 0)
            reals_put(set->contact[CONTACT_COMPLIANCE], row, random_between(&random, 0.01, 3));
}

static struct settings aiming_at(double tolerance, const struct method *method, int cap)
{
    struct settings settings = with_sweeps(cap);
    settings.tolerance = tolerance;
    settings.method = method;
    return settings;
}

/* Release the solution. */
static carom_outcome solve(const struct set *set, struct settings settings,
                           struct solution *solution)
{
    struct failure failure;
    carom_outcome outcome;
    CHECK(solution_create(solution, set));
    EXPECT(solve_set(shared_solver(), set, settings, alone, solution, &outcome, &failure), "%s",
           failure.text);
    return outcome;
}

static double squared_difference(const struct set *set, const struct solution *one,
                                 const struct solution *other, size_t row)
{
    double sum = 0;
    for (size_t k = 0; k < set_space(set)->impulses; k++)
        sum += pow(reals_at(one->impulse[k], row) - reals_at(other->impulse[k], row), 2);
    return sum;
}

TEST(a_landing_disc_or_sphere_shares_its_speed_with_the_spring)
{
    const struct body_spec bodies[] = {{3, -2, 0, 1, 0.5f}, wall};
    const struct contact_spec contact = {0, 1, 0, 1, 1, 0, .friction = 1, .restitution = 0.5f};
    for (int k = 0; k < 16; k++) {
        struct set flat, lifted, *set = k & 1 ? &lifted : &flat;
        struct solution solution;
        set_from_specs(&flat, bodies, 2, &contact, 1, k & 2);
        give_compliance(&flat, 1);
        CHECK(!(k & 4) || set_widen(&flat));
        CHECK(!(k & 8) || set_mark_as_pairs(&flat) == SIZE_MAX);
        lift_set(&lifted, &flat);
        solve(set, with_sweeps(2), &solution);
        /* With the compliance, kn is 2 and kt is 4. */
        CHECK(reals_at(solution.impulse[0], 0) == 1.5 && reals_at(solution.impulse[1], 0) == -0.75);
        CHECK(reals_at(solution.velocity[0], 0) == 2.25 &&
              reals_at(solution.velocity[1], 0) == -0.5);
        solution_release(&solution);
        set_release(&flat);
        set_release(&lifted);
    }
}

TEST(a_wheel_on_an_axle_is_braked_by_the_spring_that_presses_it)
{
    const struct body_spec bodies[] = {{0, 0, 8, INFINITY, 1}, wall};
    const struct contact_spec contact = {0, 1, 0, 1, 1, 0, .friction = 0.5f, .bias = -1};
    for (int k = 0; k < 8; k++) {
        struct set flat, lifted, *set = k & 1 ? &lifted : &flat;
        struct solution solution;
        set_from_specs(&flat, bodies, 2, &contact, 1, k & 2);
        give_compliance(&flat, k & 4 ? 0.25 : 0);
        lift_set(&lifted, &flat);
        CHECK(solve(set, aiming_at(1e-6, NULL, 100), &solution).converged);
        CHECK(reals_at(solution.impulse[0], 0) == (k & 4 ? 4 : 0));
        CHECK(reals_at(solution.velocity[set_space(set)->velocities - 1], 0) == (k & 4 ? 6 : 8));
        solution_release(&solution);
        set_release(&flat);
        set_release(&lifted);
    }
}

enum shape { DISCS, ARMS_2D, SPHERES, ARMS_3D, TENSORS, SHAPES };

static void draw_set(struct set *set, enum shape shape, uint64_t seed, bool as_pairs)
{
    const unsigned traits[SHAPES] = {[ARMS_3D] = WITH_ARMS, [TENSORS] = WITH_TENSORS};
    if (shape >= SPHERES)
        random_set_3d(set, seed, 70, 211, traits[shape] | (as_pairs ? AS_PAIRS : 0));
    else if (as_pairs)
        random_pairs(set, seed, 211, shape == ARMS_2D, false);
    else
        random_network(set, seed, 70, 211, shape == ARMS_2D);
    set_drop_contact_columns(set, COLUMN(CONTACT_COMPLIANCE));
}

/* A body of inverse mass C that cannot turn recoils by C*J, so the rigid law is the judge. */
TEST(a_compliant_wall_acts_as_a_rigid_body_that_recoils)
{
    /* The floor in mt allows a gain of 2^16 on some tens of roundings. */
    const double allowance = 0x1p16 * 64 * DBL_EPSILON;
    for (int k = 0; k < 2 * SHAPES; k++) {
        struct set set;
        struct solution yielding, recoiling;
        draw_set(&set, k / 2, (uint64_t)k, true);
        set.pair_step = k % 2 ? set.pair_step : 0;
        CHECK(set_widen(&set));
        draw_compliance(&set, (uint64_t)k);
        /* In 2D the recoil also has the square of the normal's length, which was rounded to 1. */
        for (size_t row = 0; set.space == SPACE_2D && row < set.contacts; row++) {
            const double x = set_contact_value(&set, CONTACT_NX, row),
                         y = set_contact_value(&set, CONTACT_NY, row);
            reals_put(set.contact[CONTACT_NX], row, x / hypot(x, y));
            reals_put(set.contact[CONTACT_NY], row, y / hypot(x, y));
        }
        EACH_COLUMN (column,
                     COLUMNS(BODY_INV_MASS, BODY_INV_INERTIA) | TENSOR_COLUMNS | KICK_COLUMNS)
            for (size_t row = 0; reals_present(set.body[column]) && row < set.contacts; row++)
                reals_put(set.body[column], set.b[row], 0);
        solve(&set, with_sweeps(2), &yielding);
        for (size_t row = 0; row < set.contacts; row++)
            reals_put(set.body[BODY_INV_MASS], set.b[row],
                      set_contact_value(&set, CONTACT_COMPLIANCE, row));
        set_drop_contact_columns(&set, COLUMN(CONTACT_COMPLIANCE));
        solve(&set, with_sweeps(2), &recoiling);
        for (size_t row = 0; row < set.contacts; row++)
            EXPECT(sqrt(squared_difference(&set, &yielding, &recoiling, row)) <=
                       allowance * (1 + reals_at(recoiling.impulse[0], row)),
                   "case %d, row %zu", k, row);
        solution_release(&yielding);
        solution_release(&recoiling);
        set_release(&set);
    }
}

/* Returns the checksum that every exact kernel gives, with the same residual. */
static uint64_t common_checksum(const struct set *set, struct settings settings, size_t most)
{
    const struct kernel *kernel;
    carom_outcome due, found;
    const uint64_t checksum =
        checksum_of(set, settings, (struct variant){kernel_table[0], .threads = 1}, &due);
    EACH_EXACT_KERNEL (kernel) {
        const bool serves = !kernel->experiment || (set->space == SPACE_2D && !settings.ordering &&
                                                    set->precision == PRECISION_SINGLE);
        const struct variant variants[] = {{kernel, .threads = 1},
                                           {kernel, forced_tiles(), 2, .tile = 20}};
        for (size_t k = 0; serves && k < most; k++)
            EXPECT(checksum_of(set, settings, variants[k], &found) == checksum &&
                       (set->pair_step || found.residual == due.residual),
                   "%s on %s", kernel->name, set->label);
    }
    return checksum;
}

static void expect_the_same_bits(struct set *set, struct settings settings)
{
    const uint64_t rigid = checksum_of(set, settings, alone, NULL);
    draw_compliance(set, 1);
    CHECK(common_checksum(set, settings, set->pair_step ? 1 : 2) != rigid);
    give_compliance(set, 0);
    EXPECT(common_checksum(set, settings, 1) == rigid, "%s", set->label);
    set_release(set);
}

TEST(every_variant_gives_the_same_bits_and_zeros_give_those_of_no_column)
{
    struct set set;
    for (int k = 0; k < 4 * SHAPES; k++) {
        const enum shape shape = k / 4;
        draw_set(&set, shape, (uint64_t)k, k % 4 == 3); /* the first of each four overflows */
        if (k % 4 == 1 && (shape == ARMS_2D || shape == ARMS_3D))
            mix_kinds(&set, 1, 40);
        CHECK((k + shape) % 2 || set_widen(&set));
        expect_the_same_bits(&set, aiming_at(1e-9, method_table[k / 2 % 2], 12));
    }
    struct settings settings = aiming_at(1e-9, &method_momentum, 12);
    carom_outcome outcome;
    settings.ordering = &ordering_manifold;
    generate_or_fail(&set, "bricks:201");
    checksum_of(&set, settings, alone, &outcome);
    CHECK(outcome.manifolds > 0);
    expect_the_same_bits(&set, settings);
}

/* Returns the root mean square of the difference between the two methods' impulses. */
static double disagreement(const struct set *set, double tolerance)
{
    struct solution swept, hastened;
    EXPECT(solve(set, aiming_at(tolerance, &method_gauss_seidel, 40000), &swept).converged &&
               solve(set, aiming_at(tolerance, &method_momentum, 40000), &hastened).converged,
           "%s", set->label);
    double sum = 0;
    for (size_t row = 0; row < set->contacts; row++)
        sum += squared_difference(set, &swept, &hastened, row);
    solution_release(&swept);
    solution_release(&hastened);
    return sqrt(sum / (double)set->contacts);
}

/* W + C has no eigenvalue below C. Each of two answers leaves at most the tolerance along each
 * normal and in each tangent plane, and so lies within sqrt(2) * tolerance / C of the solution. */
TEST(both_methods_give_the_same_forces_with_compliance_and_not_without)
{
    const char *const recipes[] = {"hex:200,state=rest", "pile:200,state=rest",
                                   "bricks:150,state=rest", "spheres:150,state=rest"};
    const double tolerance = 1e-10;
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        struct set set;
        generate_or_fail(&set, recipes[k]);
        CHECK(set_widen(&set));
        const double rigid = disagreement(&set, tolerance),
                     compliance = 0.01 * set_body_value(&set, BODY_INV_MASS, set.a[0]),
                     allowance = 2 * sqrt(2) * tolerance / compliance;
        give_compliance(&set, compliance);
        const double compliant = disagreement(&set, tolerance);
        EXPECT(compliant <= allowance && rigid > 1000 * allowance, "%s: %g and %g, against %g",
               recipes[k], compliant, rigid, allowance);
        set_release(&set);
    }
}

/* Two walls overlap the first disc, and a piston closes on the second. Neither has a rigid
 * solution.
 */
static void squeeze_two_discs(struct set *set, const double compliances[4])
{
    const struct body_spec bodies[] = {
        {0, 0, 0, 1, 1}, {0, 0, 0, 1, 1}, wall, {0, -1, 0, INFINITY, INFINITY}};
    const struct contact_spec contacts[] = {{0, 2, 0, 1, 1, 0, .bias = -1},
                                            {0, 2, 0, -1, 1, 0, .bias = -1},
                                            {1, 2, 0, 1, 1, 0},
                                            {1, 3, 0, -1, 1, 0}};
    set_from_specs(set, bodies, 4, contacts, 4, false);
    give_compliance(set, 0);
    CHECK(set_widen(set));
    for (size_t row = 0; row < 4; row++)
        reals_put(set->contact[CONTACT_COMPLIANCE], row, compliances[row]);
}

TEST(impulses_that_grow_against_a_spring_do_not_diverge)
{
    const double stiff = 1e-12;
    const struct {
        double compliances[4];
        carom_verdict verdict;
    } cases[] = {{{stiff, stiff, stiff, stiff}, CAROM_VERDICT_UNFINISHED},
                 {{stiff, 0, 0, stiff}, CAROM_VERDICT_UNFINISHED},
                 {{0.1, 0, 0, 0.1}, CAROM_VERDICT_CONVERGED},
                 {{0.1, 0, 0, 0}, CAROM_VERDICT_DIVERGING}};
    const struct method *method;
    for (size_t k = 0; k < 2 * COUNT_OF(cases); k++) {
        struct set flat, lifted;
        squeeze_two_discs(&flat, cases[k / 2].compliances);
        lift_set(&lifted, &flat);
        EACH_METHOD (method) {
            carom_outcome outcome;
            checksum_of(k % 2 ? &lifted : &flat, aiming_at(1e-6, method, 4000), alone, &outcome);
            EXPECT(outcome.verdict == cases[k / 2].verdict && outcome.growing_contact >= 2,
                   "case %zu by %s: %s", k, outcome.method, carom_verdict_name(outcome.verdict));
        }
        set_release(&flat);
        set_release(&lifted);
    }
}

TEST(the_scale_leaves_out_what_the_warm_start_yields)
{
    const struct body_spec bodies[] = {{0, -2, 0, 1, 1}, wall};
    struct settings settings = with_sweeps(100);
    settings.relative_tolerance = 1e-5;
    struct set sets[2];
    set_from_specs(sets, bodies, 2, &(struct contact_spec){0, 1, 0, 1, 1, 0}, 1, false);
    give_compliance(sets, 1);
    reals_put(sets->contact[CONTACT_JN], 0, 7);
    lift_set(&sets[1], sets);
    for (size_t k = 0; k < 2; k++) {
        carom_outcome outcome;
        checksum_of(&sets[k], settings, alone, &outcome);
        CHECK(outcome.converged && outcome.residual_scale == 2);
        set_release(&sets[k]);
    }
}

TEST(hashed_orders_rows_that_differ_only_in_compliance)
{
    const struct body_spec bodies[] = {{0, -1, 0, 1, 1}, wall};
    const struct contact_spec contacts[] = {{0, 1, 0, 1, 1, 0}, {0, 1, 0, 1, 1, 0}};
    struct settings settings = with_sweeps(1);
    settings.ordering = &ordering_hashed;
    for (size_t soft = 0; soft < 2; soft++) {
        struct set set;
        struct solution solution;
        set_from_specs(&set, bodies, 2, contacts, 2, false);
        give_compliance(&set, 1);
        reals_put(set.contact[CONTACT_COMPLIANCE], soft, 3);
        solve(&set, settings, &solution);
        /* The first in the list gets the highest colour at a wall, and so the last turn. */
        CHECK(reals_at(solution.impulse[0], soft) == 0.25 &&
              reals_at(solution.impulse[0], 1 - soft) == 0.375);
        solution_release(&solution);
        set_release(&set);
    }
}

TEST(an_open_solve_keeps_its_compliance_and_a_plan_serves_with_it_or_without)
{
    const float compliance = 0.25f;
    carom_solver *solver = new_solver(alone, "manifold");
    struct engine_world open = random_world(1, 150, 400, 9, false, true), whole = copy_world(&open),
                        later = copy_world(&open), rigid = copy_world(&open);
    const carom_bodies bodies = bodies_of(&open, false), whole_bodies = bodies_of(&whole, false);
    carom_contacts contacts = contacts_of(&open, false), all = contacts_of(&whole, false);
    EXPECT_OK(solver, solve_world(solver, &rigid, NULL));
    contacts.compliance = all.compliance = (carom_column)CAROM_SHARED(&compliance);
    EXPECT_OK(solver, carom_begin(solver, &bodies, &contacts));
    for (size_t k = 0; k < open.contacts; k++)
        whole.contact[k].bias = open.contact[k].bias = (float)(k % 7) / 4 - 0.75f;
    contacts.compliance.data = NULL;
    EXPECT_OK(solver, carom_change_biases(solver, &contacts) ||
                          carom_run_pass(solver, CAROM_PASS_SWEEP, 8) ||
                          carom_end(solver, &bodies, &contacts, NULL) ||
                          carom_solve(solver, &whole_bodies, &all, NULL) ||
                          solve_world(solver, &later, NULL));
    CHECK(worlds_are_identical(&open, &whole) && worlds_are_identical(&later, &rigid));
    release_world(&open);
    release_world(&whole);
    release_world(&later);
    release_world(&rigid);
    carom_destroy(solver);
}

TEST(a_bad_compliance_is_refused_with_its_row_and_its_cause)
{
    const struct {
        double value;
        const char *cause;
    } cases[] = {{-1, "compliance is -1; it must be finite, and 0 or more"},
                 {NAN, "compliance is nan;"},
                 {INFINITY, "compliance is inf;"}};
    const carom_error *error = carom_last_error(shared_solver());
    for (size_t k = 0; k < 2 * SHAPES * COUNT_OF(cases); k++) {
        struct set set;
        struct solution solution;
        struct failure failure;
        draw_set(&set, k / 2 % SHAPES, k, k % 2);
        draw_compliance(&set, k);
        const size_t row = set.contacts - 1 - k, bad = k / 2 / SHAPES;
        reals_put(set.contact[CONTACT_COMPLIANCE], row, cases[bad].value);
        CHECK(solution_create(&solution, &set) &&
              !solve_set(shared_solver(), &set, with_sweeps(1), alone, &solution, NULL, &failure));
        EXPECT(error->status == CAROM_BAD_VALUE && error->row == row &&
                   strcmp(error->column, "compliance") == 0 &&
                   strstr(error->cause, cases[bad].cause),
               "%s", error->message);
        solution_release(&solution);
        set_release(&set);
    }
}

TEST(a_step_refuses_compliance_by_name)
{
    const float zero = 0;
    carom_solver *solver = new_solver(alone, NULL);
    struct engine_world world = random_world(1, 10, 20, 3, true, false);
    const carom_bodies bodies = bodies_of(&world, true);
    carom_contacts contacts = contacts_of(&world, true);
    EXPECT_OK(solver, carom_plan(solver, &bodies, &contacts));
    contacts.compliance = (carom_column)CAROM_SHARED(&zero);
    EXPECT_ERROR(solver, carom_begin_step(solver, &bodies, &contacts, STEP_SECONDS),
                 CAROM_BAD_ARGUMENT, "compliance is not for a step");
    EXPECT_ERROR(solver, carom_step(solver, &bodies, &contacts, STEP_SECONDS, NULL, NULL),
                 CAROM_BAD_ARGUMENT, "compliance is not for a step");
    release_world(&world);
    carom_destroy(solver);
}

TEST(a_capture_has_the_column)
{
    const float one = 1, compliance = 0.125f;
    const int ends[] = {0, 1};
    const carom_bodies bodies = {sizeof bodies, 2, .inv_mass = CAROM_SHARED(&one),
                                 .inv_inertia = CAROM_SHARED(&one)};
    const carom_contacts contacts = {sizeof contacts,
                                     1,
                                     CAROM_SHARED(ends),
                                     CAROM_SHARED(ends + 1),
                                     CAROM_SHARED(&one),
                                     CAROM_SHARED(ends),
                                     CAROM_SHARED(&one),
                                     CAROM_SHARED(&one),
                                     .compliance = CAROM_SHARED(&compliance)};
    char folder[] = "capture-XXXXXX", text[99] = "";
    CHECK(mkdtemp(folder) &&
          carom_capture(shared_solver(), &bodies, &contacts, folder) == CAROM_OK &&
          chdir(folder) == 0);
    FILE *file = fopen("contacts.csv", "r");
    CHECK(file && fread(text, 1, sizeof text - 1, file) > 0 && fclose(file) == 0);
    CHECK(!remove("bodies.csv") && !remove("contacts.csv") && !remove("settings.csv") &&
          !chdir("..") && !remove(folder));
    EXPECT(strcmp(text, "a,b,nx,ny,ra,rb,compliance\n0,1,1,0,1,1,0.125\n") == 0, "%s", text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_landing_disc_or_sphere_shares_its_speed_with_the_spring),
        cmocka_unit_test(a_wheel_on_an_axle_is_braked_by_the_spring_that_presses_it),
        cmocka_unit_test(a_compliant_wall_acts_as_a_rigid_body_that_recoils),
        cmocka_unit_test(every_variant_gives_the_same_bits_and_zeros_give_those_of_no_column),
        cmocka_unit_test(both_methods_give_the_same_forces_with_compliance_and_not_without),
        cmocka_unit_test(impulses_that_grow_against_a_spring_do_not_diverge),
        cmocka_unit_test(the_scale_leaves_out_what_the_warm_start_yields),
        cmocka_unit_test(hashed_orders_rows_that_differ_only_in_compliance),
        cmocka_unit_test(an_open_solve_keeps_its_compliance_and_a_plan_serves_with_it_or_without),
        cmocka_unit_test(a_bad_compliance_is_refused_with_its_row_and_its_cause),
        cmocka_unit_test(a_step_refuses_compliance_by_name),
        cmocka_unit_test(a_capture_has_the_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
