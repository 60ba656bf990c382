/* The 3D law, against answers that are known without it. */
#include "sets_3d.h"

static const struct triple none = {{0}};

static carom_outcome solve_with(const struct kernel *kernel, const struct set *set,
                                struct settings settings, struct solution *solution)
{
    struct failure failure;
    carom_outcome outcome;
    CHECK(solution_create(solution, set));
    EXPECT(solve_set(shared_solver(), set, settings, (struct variant){kernel, .threads = 1},
                     solution, &outcome, &failure),
           "%s", failure.text);
    return outcome;
}

/* In the order of the rows, which turning a set does not change. */
static carom_outcome solve(const struct set *set, struct solution *solution)
{
    struct settings settings = settings_for(open_settings(), set);
    settings.ordering = &ordering_greedy;
    return solve_with(NULL, set, settings, solution);
}

static void expect_near(struct triple got, struct triple expected, double tolerance,
                        const char *what, size_t row)
{
    EXPECT(norm_of(added(got, -1, expected)) <= tolerance,
           "%s of row %zu is (%g, %g, %g), not (%g, %g, %g)", what, row, got.x[0], got.x[1],
           got.x[2], expected.x[0], expected.x[1], expected.x[2]);
}

/* Rounding would decide which side of 0 a gap closes to, and what unlimited friction can hold. */
static void avoid_ties(struct set *set)
{
    for (size_t row = 0; row < set->contacts; row++) {
        reals_put(set->contact[CONTACT_FRICTION], row,
                  fmin(set_contact_value(set, CONTACT_FRICTION, row), 2));
        if (procedure_of(set)->moves)
            reals_put(set->contact[CONTACT_SEPARATION], row,
                      set_contact_value(set, CONTACT_SEPARATION, row) - 0.1);
    }
}

static void expect_as_in_the_plane(struct set *flat, struct random *random)
{
    const struct rotation plane = random_rotation(random);
    struct set set;
    struct solution expected, got;
    CHECK(set_widen(flat));
    for (size_t row = 0; row < flat->contacts; row++) { /* as 3D makes them */
        double *x = &flat->contact[CONTACT_NX].doubles[row],
               *y = &flat->contact[CONTACT_NY].doubles[row];
        const double length = hypot(*x, *y);
        *x /= length;
        *y /= length;
    }
    avoid_ties(flat);
    lift_set(&set, flat);
    rotate_set(&set, &plane);
    solve(flat, &expected);
    solve(&set, &got);
    for (size_t row = 0; row < set.bodies; row++) {
        for (size_t moves = 0; moves <= procedure_of(flat)->moves; moves++) {
            const struct triple v = solved_vector(moves ? expected.move : expected.velocity, row);
            const struct reals *found = moves ? got.move : got.velocity;
            expect_near(solved_vector(found, row),
                        rotated(&plane, (struct triple){{v.x[0], v.x[1], 0}}), 1e-9, flat->label,
                        row);
            expect_near(solved_vector(found + 3, row), added(none, v.x[2], plane.axis[2]), 1e-9,
                        "the spin", row);
        }
    }
    solution_release(&expected);
    solution_release(&got);
    set_release(&set);
    set_release(flat);
}

TEST(round_contacts_laid_in_any_plane_move_as_in_2d)
{
    struct random random = {1};
    struct set flat;
    for (uint64_t seed = 0; seed < 8; seed++) {
        random_network(&flat, seed, 30, 80, false);
        expect_as_in_the_plane(&flat, &random);
    }
    generate_or_fail(&flat, "heap:200");
    CHECK(set_reserve_contacts(&flat, flat.contacts, STEP_COLUMNS & space_2d.contact_columns));
    for (size_t row = 0; row < flat.contacts; row++) {
        reals_put(flat.contact[CONTACT_ROLLING_RESISTANCE], row, random_between(&random, 0, 0.1));
        reals_put(flat.contact[CONTACT_JR], row, random_between(&random, -1e-4, 1e-4));
    }
    for (size_t row = 0; row < flat.bodies; row++)
        reals_put(flat.body[BODY_VX], row,
                  set_is_fixed(&flat, row) ? 0 : random_between(&random, -2, 2));
    expect_as_in_the_plane(&flat, &random);
}

TEST(so_do_general_impacts)
{
    struct random random = {2};
    struct set flat;
    generate_or_fail(&flat, "pairs:300");
    CHECK(set_reserve_contacts(&flat, flat.contacts, GENERAL_COLUMNS));
    set_drop_contact_columns(&flat, ROUND_COLUMNS);
    for (size_t row = 0; row < flat.contacts; row++) {
        EACH_COLUMN (k, GENERAL_COLUMNS)
            reals_put(flat.contact[k], row, random_between(&random, -0.5, 0.5));
        reals_put(flat.contact[CONTACT_FRICTION], row, random_between(&random, 0, 0.5));
    }
    expect_as_in_the_plane(&flat, &random);
}

TEST(turning_a_set_turns_its_answer)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        const unsigned kinds[] = {0, AS_STEP, AS_PAIRS};
        struct random random = {seed};
        const struct rotation rotation = random_rotation(&random);
        struct set set;
        struct solution first, second;
        random_set_3d(&set, seed, 60, 90,
                      (seed & (WITH_ARMS | WITH_TENSORS)) | WITH_DOUBLES | WITH_OBLIQUE_LOCKS |
                          kinds[seed % 3]);
        avoid_ties(&set);
        carom_set_measures(shared_solver(), CAROM_MEASURE_ENERGY | CAROM_MEASURE_RESIDUAL);
        const carom_outcome before = solve(&set, &first);
        rotate_set(&set, &rotation);
        const carom_outcome after = solve(&set, &second);
        carom_set_measures(shared_solver(), 0);
        for (size_t row = 0; row < set.bodies; row++)
            for (size_t k = 0; k < MOST_VELOCITIES; k += 3)
                expect_near(solved_vector(second.velocity + k, row),
                            rotated(&rotation, solved_vector(first.velocity + k, row)), 1e-7,
                            set.label, row);
        EXPECT(fabs(after.energy_after / before.energy_after - 1) < 1e-7, "%s: %g, then %g",
               set.label, before.energy_after, after.energy_after);
        CHECK(seed % 3 > 0 || fabs(after.residual / before.residual - 1) < 1e-6);
        solution_release(&first);
        solution_release(&second);
        set_release(&set);
    }
}

/* A solid sphere of radius 1/2, row 0, on a floor. Gravity kicks it by 1/100. */
static void ball_on_floor(struct set *set, struct triple up, double mass, double friction)
{
    *set = (struct set){.space = SPACE_3D, .bodies = 2, .contacts = 1};
    CHECK(set_reserve_bodies(set, 2, 0, KICK_COLUMNS & space_3d.body_columns));
    CHECK(set_reserve_contacts(
        set, 1,
        (NORMAL_COLUMNS | ROUND_COLUMNS | WARM_COLUMNS | COLUMN(CONTACT_FRICTION)) &
            space_3d.contact_columns));
    reals_put(set->body[BODY_INV_MASS], 0, 1 / mass);
    reals_put(set->body[BODY_INV_INERTIA], 0, 10 / mass);
    put_body_vector(set, space_3d.kick, 0, added(none, -0.01, up));
    set->b[0] = 1;
    put_contact_vector(set, space_3d.normal, 0, up);
    reals_put(set->contact[CONTACT_RA], 0, 0.5);
    reals_put(set->contact[CONTACT_FRICTION], 0, friction);
}

static void take_a_step(const struct kernel *kernel, struct set *set)
{
    struct solution solution;
    solve_with(kernel, set, with_sweeps(1), &solution);
    for (size_t k = 0; k < MOST_VELOCITIES; k++)
        reals_copy(set->body[space_3d.velocity[k]], solution.velocity[k], set->bodies);
    solution_release(&solution);
}

/* The squares of the extreme impulses lie far outside single precision. */
TEST(a_sliding_sphere_of_any_mass_rolls_off_at_five_sevenths_in_any_direction)
{
    const double masses[] = {1, 0x1p-95, 0x1p95};
    struct random random = {3};
    const struct kernel *kernel;
    EACH_EXACT_KERNEL (kernel) {
        for (size_t k = 0; !kernel->experiment && k < COUNT_OF(masses); k++) {
            const struct rotation axes = random_rotation(&random);
            struct set set;
            ball_on_floor(&set, axes.axis[2], masses[k], 0.5);
            put_body_vector(&set, space_3d.velocity, 0, axes.axis[0]);
            take_a_step(kernel, &set);
            expect_near(body_vector(&set, space_3d.velocity, 0), added(none, 0.995, axes.axis[0]),
                        1e-6, "v", 0);
            for (int step = 0; step < 70; step++)
                take_a_step(kernel, &set);
            expect_near(body_vector(&set, space_3d.velocity, 0), added(none, 5.0 / 7, axes.axis[0]),
                        1e-5, "v", 0);
            expect_near(body_vector(&set, space_3d.velocity + 3, 0),
                        added(none, 10.0 / 7, axes.axis[1]), 1e-5, "the spin", 0);
            set_release(&set);
        }
    }
}

/* A constant force makes a parabola. A pyramid of friction would turn the slip. */
TEST(a_ball_that_spins_about_its_path_feels_one_force_until_it_rolls)
{
    const struct triple start = {{1, 0, 0}}, slip = {{1, 2, 0}};
    struct set set;
    ball_on_floor(&set, (struct triple){{0, 0, 1}}, 3, 0.5);
    put_body_vector(&set, space_3d.velocity, 0, start);
    put_body_vector(&set, space_3d.velocity + 3, 0, (struct triple){{4, 0, 0}});
    for (int step = 1; step <= 150; step++) {
        take_a_step(NULL, &set);
        const double share = fmin(step * 0.005 / norm_of(slip), 2.0 / 7);
        expect_near(body_vector(&set, space_3d.velocity, 0), added(start, -share, slip), 1e-5, "v",
                    (size_t)step);
    }
    set_release(&set);
}

TEST(a_warm_start_loses_its_part_along_the_normal)
{
    const struct triple up = {{0.6, 0, 0.80004}}; /* as long as a normal may be */
    struct set set;
    struct solution solution;
    ball_on_floor(&set, up, 1, INFINITY);
    put_contact_vector(&set, space_3d.impulse + 1, 0, up);
    solve_with(NULL, &set, with_sweeps(1000), &solution);
    expect_near(solved_vector(solution.impulse + 1, 0), none, 1e-7, "jt", 0);
    CHECK(fabs(reals_at(solution.impulse[0], 0) - 0.01 * norm_of(up)) < 1e-7);
    solution_release(&solution);
    set_release(&set);
}

static struct triple point_velocity(const struct solution *solution, size_t body, struct triple arm)
{
    return added(solved_vector(solution->velocity, body), 1,
                 cross_of(solved_vector(solution->velocity + 3, body), arm));
}

/* For general contacts with no offsets. Returns how many slide. */
static size_t expect_coulombs_law(const struct set *set, const struct solution *solution,
                                  double tolerance)
{
    size_t sliding = 0;
    for (size_t row = 0; row < set->contacts; row++) {
        const struct triple n = contact_vector(set, space_3d.normal, row),
                            jt = solved_vector(solution->impulse + 1, row);
        const struct triple g = added(
            point_velocity(solution, set->a[row], contact_vector(set, space_3d.arm_a, row)), -1,
            point_velocity(solution, set->b[row], contact_vector(set, space_3d.arm_b, row)));
        const double gn = dot_of(g, n), jn = reals_at(solution->impulse[0], row);
        const double limit = set_contact_value(set, CONTACT_FRICTION, row) * jn;
        const struct triple slip = added(g, -gn, n);
        EXPECT(jn >= 0 && gn > -tolerance && (jn == 0 || gn < tolerance) &&
                   norm_of(jt) <= limit * (1 + tolerance),
               "%s, row %zu: jn %g, gn %g, jt %g of %g", set->label, row, jn, gn, norm_of(jt),
               limit);
        if (limit == 0 || norm_of(slip) <= tolerance)
            continue;
        expect_near(added(none, -norm_of(slip) / limit, jt), slip, tolerance,
                    "the friction's direction", row);
        sliding++;
    }
    return sliding;
}

static void make_free_and_inelastic(struct set *set, double friction)
{
    set_drop_contact_columns(set, SURFACE_COLUMNS | COLUMNS(CONTACT_RESTITUTION, CONTACT_BIAS));
    for (size_t row = 0; row < set->bodies; row++) {
        reals_put(set->body[BODY_INV_MASS], row,
                  fmax(set_body_value(set, BODY_INV_MASS, row), 0.1));
        put_body_vector(set, space_3d.velocity + 3, row,
                        none); /* about a locked axis, it could wedge */
    }
    for (size_t row = 0; row < set->contacts; row++)
        reals_put(set->contact[CONTACT_FRICTION], row, friction);
}

/* Repeating the update would cycle on hundreds of these. */
TEST(every_impact_off_centre_obeys_the_law_at_any_friction)
{
    const double frictions[] = {0.01, 0.5, 1, 2, 5, 100};
    for (size_t k = 0; k < 2 * COUNT_OF(frictions); k++) {
        struct set set;
        struct solution solution;
        random_set_3d(&set, k, 0, 2000,
                      WITH_ARMS | WITH_TENSORS | AS_PAIRS | (k % 2 ? WITH_DOUBLES : 0));
        make_free_and_inelastic(&set, frictions[k / 2]);
        solve(&set, &solution);
        CHECK(expect_coulombs_law(&set, &solution, k % 2 ? 1e-9 : 2e-4) > 10);
        solution_release(&solution);
        set_release(&set);
    }
}

TEST(a_network_converges_to_the_law_by_either_method)
{
    for (size_t k = 0; k < 2; k++) {
        struct set set;
        struct solution solution;
        struct settings settings = with_sweeps(20000);
        random_set_3d(&set, 5, 100, 120, WITH_ARMS | WITH_TENSORS | WITH_DOUBLES);
        make_free_and_inelastic(&set, 0.3);
        settings.tolerance = 1e-10;
        settings.method = k ? &method_momentum : &method_gauss_seidel;
        CHECK(solve_with(NULL, &set, settings, &solution).verdict == CAROM_VERDICT_CONVERGED);
        CHECK(expect_coulombs_law(&set, &solution, 1e-8) > 10);
        solution_release(&solution);
        set_release(&set);
    }
}

TEST(no_impulse_or_kick_acts_along_a_locked_axis)
{
    size_t hinges = 0;
    struct set set;
    struct solution solution;
    random_set_3d(&set, 7, 100, 300, WITH_ARMS | WITH_TENSORS);
    solve(&set, &solution);
    for (size_t row = 0; row < set.bodies; row++) {
        for (size_t k = 0; k < MOST_VELOCITIES; k++) {
            const bool locked =
                set_body_value(&set, k < 3 ? BODY_INV_MASS : BODY_INV_INERTIA_XX + k - 3, row) == 0;
            CHECK(locked == (reals_at(solution.velocity[k], row) ==
                             set_body_value(&set, space_3d.velocity[k], row)));
        }
        hinges += set_body_value(&set, BODY_INV_INERTIA_XX, row) == 0 &&
                  set_body_value(&set, BODY_INV_INERTIA_ZZ, row) > 0;
    }
    CHECK(hinges > 0);
    solution_release(&solution);
    set_release(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(round_contacts_laid_in_any_plane_move_as_in_2d),
        cmocka_unit_test(so_do_general_impacts),
        cmocka_unit_test(turning_a_set_turns_its_answer),
        cmocka_unit_test(a_sliding_sphere_of_any_mass_rolls_off_at_five_sevenths_in_any_direction),
        cmocka_unit_test(a_ball_that_spins_about_its_path_feels_one_force_until_it_rolls),
        cmocka_unit_test(a_warm_start_loses_its_part_along_the_normal),
        cmocka_unit_test(every_impact_off_centre_obeys_the_law_at_any_friction),
        cmocka_unit_test(a_network_converges_to_the_law_by_either_method),
        cmocka_unit_test(no_impulse_or_kick_acts_along_a_locked_axis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
