/* Sets that mix kinds of contact. */
#include "engine_world.h"
#include "sets_3d.h"

enum shape { SOLVE_2D, STEP_2D, SOLVE_3D, STEP_3D, SHAPES };

/* Of arms. One seed in four has a hub, whose contacts overflow. */
static struct settings make_set(struct set *set, enum shape shape, uint64_t seed, size_t contacts)
{
    const size_t bodies = contacts / 2 + 2;
    if (shape == SOLVE_3D || shape == STEP_3D) {
        random_set_3d(set, seed, bodies, contacts, WITH_ARMS | (shape == STEP_3D ? AS_STEP : 0));
    } else if (shape == SOLVE_2D) {
        random_network(set, seed, bodies, contacts, true);
    } else {
        struct engine_world world = random_world(seed, bodies, contacts, 6, false, seed % 4 == 0);
        set_from_world(set, &world);
        release_world(&world);
    }
    struct settings settings = settings_for(open_settings(), set);
    settings.ordering = seed % 3 ? &ordering_manifold : NULL;
    return settings;
}

static uint64_t on_scalar(const struct set *set, struct settings settings)
{
    return checksum_of(set, settings,
                       (struct variant){kernel_table[0], &schedule_colour, .threads = 1}, NULL);
}

TEST(a_mixed_set_has_the_same_bits_on_every_variant)
{
    const unsigned percents[] = {90, 50, 5};
    size_t with_three_kinds = 0, with_serial_runs = 0, with_seams = 0;
    for (uint64_t seed = 0; seed < 48; seed++) {
        struct set set;
        const struct kernel *kernel;
        struct settings settings = make_set(&set, seed / 4 % SHAPES, seed, 300 + 61 * seed);
        mix_kinds(&set, seed, percents[seed / 16]);
        CHECK(seed % 5 != 0 || set_widen(&set));
        if (seed % 2 == 0) {
            settings.method = &method_momentum;
            settings.tolerance = 1e-3;
            settings.sweeps = 40;
        }
        const uint64_t expected = on_scalar(&set, settings);
        size_t turn = seed;
        EACH_EXACT_KERNEL (kernel) {
            turn++;
            const struct variant variant = {kernel, turn % 2 ? forced_tiles() : &schedule_colour,
                                            1 + (int)(turn % 3), .tile = 200};
            if (kernel->experiment && (seed / 4 % SHAPES != SOLVE_2D || seed % 3 || seed % 5 == 0))
                continue;
            EXPECT(checksum_of(&set, settings, variant, NULL) == expected, "seed %d on %s",
                   (int)seed, kernel->name);
            const struct plan *plan = solver_plan(shared_solver());
            CHECK(plan->row_kind != NULL);
            with_three_kinds += __builtin_popcount(plan->kinds) == 3;
            with_serial_runs += plan->overflow_run_count > plan->overflow_batches;
            with_seams += plan->parts > 1;
        }
        set_release(&set);
    }
    CHECK(with_three_kinds > 0 && with_serial_runs > 0 && with_seams > 0);
}

/* With normals along the axes, an arm is exactly its radius times the normal, and the two forms of
 * the law round alike. So the loops of one kind show what the mixture must give, in every pass. */
TEST(rows_give_the_same_answer_by_their_radii_as_by_their_arms)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct set set;
        struct settings settings = make_set(&set, seed / 12 ? STEP_2D : SOLVE_2D, seed, 700);
        settings.ordering = &ordering_greedy;
        for (size_t row = 0; row < set.bodies; row++)
            if (!set_is_fixed(&set, row) && set_body_value(&set, BODY_INV_MASS, row) == 0)
                reals_put(set.body[BODY_INV_MASS], row, 1);
        for (size_t row = 0; row < set.contacts; row++) {
            const double nx = row % 2, ny = 1 - nx,
                         values[] = {nx, ny, 0, 0, -nx / 2, -ny / 2, nx, ny};
            EACH_COLUMN (k, (NORMAL_COLUMNS | ARM_COLUMNS) & space_2d.contact_columns)
                reals_put(set.contact[k], row, values[k]);
        }
        const uint64_t expected = on_scalar(&set, settings);
        mix_kinds(&set, seed, seed % 2 ? 80 : 30);
        for (size_t row = 0; row < set.contacts; row++) {
            if (set_contact_value(&set, CONTACT_RA, row) != 0) {
                reals_put(set.contact[CONTACT_RA], row, 0.5);
                reals_put(set.contact[CONTACT_RB], row, 1);
            }
        }
        EXPECT(checksum_of(&set, settings, (struct variant){.threads = 1}, NULL) == expected,
               "seed %d", (int)seed);
        CHECK(solver_plan(shared_solver())->row_kind != NULL);
        set_release(&set);
    }
}

static size_t slots_of(const struct kind *kind)
{
    return solver_plan(shared_solver())->kind_slots[kind_index(kind)].count;
}

TEST(one_box_among_discs_leaves_them_their_one_point)
{
    struct set set;
    generate_or_fail(&set, "hex:2000");
    CHECK(set_reserve_contacts(&set, set.contacts, ARM_COLUMNS & space_2d.contact_columns));
    struct settings settings = default_settings();
    settings.ordering = &ordering_manifold;
    set.a[8] = set.a[7];
    set.b[8] = set.b[7];
    EACH_COLUMN (k, COLUMNS(CONTACT_NX, CONTACT_NY))
        reals_put(set.contact[k], 8, set_contact_value(&set, k, 7));
    for (int has_radii = 1; has_radii >= 0; has_radii--) {
        EACH_COLUMN (k, ROUND_COLUMNS)
            for (size_t row = has_radii ? 7 : 0; row < (has_radii ? 9 : set.contacts); row++)
                reals_put(set.contact[k], row, 0);
        carom_outcome outcome = {.size = sizeof outcome};
        checksum_of(&set, settings, (struct variant){kernel_table[0], .threads = 1}, &outcome);
        CHECK(outcome.manifolds == 1 && slots_of(&kind_manifold) == 1 &&
              slots_of(has_radii ? &kind_round : &kind_general) == set.contacts - 2);
    }
    set_release(&set);
}

TEST(a_row_with_a_radius_and_an_arm_is_refused_and_one_that_changes_kind_needs_a_new_plan)
{
    carom_solver *solver = shared_solver();
    for (enum shape shape = 0; shape < SHAPES; shape++) {
        struct set set;
        struct solution solution;
        struct view view;
        const struct settings settings = make_set(&set, shape, 3, 600);
        mix_kinds(&set, 1, 50);
        CHECK(solution_create(&solution, &set));
        const uint64_t blank = solution_checksum(&solution);
        view_open(&view, &set, &solution, false);
        CHECK(plan_set(solver, &set, &view, settings, (struct variant){.threads = 1}) == CAROM_OK);
        size_t row = 400;
        while (set_contact_value(&set, CONTACT_RA, row) == 0)
            row++;
        const struct space *space = set_space(&set);
        reals_put(set.contact[space->arm_b[space->dimensions - 1]], row, 1);
        EXPECT_ERROR(solver, solve_planned_set(solver, &set, &view, NULL), CAROM_BAD_VALUE,
                     "both a radius and an arm");
        CHECK(carom_last_error(solver)->row == row);
        EACH_COLUMN (k, ROUND_COLUMNS)
            reals_put(set.contact[k], row, 0);
        EXPECT_ERROR(solver, solve_planned_set(solver, &set, &view, NULL), CAROM_STALE_PLAN,
                     "is general, but was round");
        CHECK(carom_last_error(solver)->row == row && solution_checksum(&solution) == blank);
        solution_release(&solution);
        set_release(&set);
    }
}

TEST(pairs_have_one_kind)
{
    struct set set;
    struct failure failure;
    random_pairs(&set, 1, 20, true, false);
    mix_kinds(&set, 1, 50);
    CHECK(!library_accepts(&set, &failure) && strstr(failure.text, "pairs take only one"));
    set_release(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mixed_set_has_the_same_bits_on_every_variant),
        cmocka_unit_test(rows_give_the_same_answer_by_their_radii_as_by_their_arms),
        cmocka_unit_test(one_box_among_discs_leaves_them_their_one_point),
        cmocka_unit_test(
            a_row_with_a_radius_and_an_arm_is_refused_and_one_that_changes_kind_needs_a_new_plan),
        cmocka_unit_test(pairs_have_one_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
