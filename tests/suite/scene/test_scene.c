/* The generated sets are what they claim to be. */
#include "support.h"

#include "suite/scene/collide/find.h"
#include "suite/scene/motion.h"

static carom_outcome outcome_of(const struct set *set)
{
    carom_outcome outcome;
    checksum_of(set, default_settings(),
                (struct variant){.schedule = &schedule_tiled, .threads = 1}, &outcome);
    return outcome;
}

TEST(pairs_separate_stick_and_slide_a_third_each)
{
    struct set set;
    struct solution solution;
    size_t regimes[3] = {0};
    generate_or_fail(&set, "pairs:9000");
    solve_or_fail(NULL, &set, default_settings(), &solution);
    for (size_t k = 0; k < set.contacts; k++) {
        float jn = solution.impulse[0].singles[k], jt = fabsf(solution.impulse[1].singles[k]);
        regimes[jn == 0                                                       ? 0
                : jt < 0.999f * set.contact[CONTACT_FRICTION].singles[k] * jn ? 1
                                                                              : 2]++;
    }
    for (size_t k = 0; k < 3; k++)
        CHECK(regimes[k] > 2800 && regimes[k] < 3200);
    solution_release(&solution);
    set_release(&set);
}

/* Finds the contacts again from the shapes alone, which also shows that none overlap. */
static void expect_true_packing(const char *recipe, double contacts_per_disc)
{
    struct set set;
    struct failure failure;
    size_t coincident;
    generate_or_fail(&set, recipe);
    CHECK(fabs(2.0 * (double)set.contacts / (double)set.bodies - contacts_per_disc) < 0.1);
    const size_t made = set.contacts;
    CHECK(find_contacts(&set, 1e-9, &coincident, &failure));
    EXPECT(set.contacts >= made && set.contacts <= made + 4, "%zu found, %zu made", set.contacts,
           made);
    CHECK(find_contacts(&set, -1e-6, &coincident, &failure) && set.contacts == 0);
    set_release(&set);
}

TEST(piles_and_hexagonal_packings_are_true_packings)
{
    expect_true_packing("pile:50k", 4);
    expect_true_packing("hex:50k", 6);
}

TEST(the_drum_overflows_and_bricks_need_many_colours)
{
    struct set set;
    generate_or_fail(&set, "drum:300k");
    CHECK(set.contacts == 300000 && outcome_of(&set).overflow > 1000 && !set_is_fixed(&set, 0));
    set_release(&set);
    generate_or_fail(&set, "bricks:5k");
    CHECK(outcome_of(&set).colours >= 12);
    set_release(&set);
}

TEST(renumbering_gives_a_shuffled_set_its_locality_back)
{
    struct set set;
    carom_outcome outcome;
    generate_or_fail(&set, "pile:100k,shuffle=1");
    checksum_of(&set, default_settings(), (struct variant){.schedule = &schedule_tiled}, &outcome);
    CHECK(strcmp(outcome.schedule, "tiled") == 0);
    const struct plan *plan = solver_plan(shared_solver());
    CHECK(plan->renumbered && plan->bandwidth < 700 && plan->reach <= 3);
    set_release(&set);
}

TEST(a_graph_with_no_locality_falls_back_to_colours)
{
    struct set set;
    random_network(&set, 2, 20000, 60000, false);
    CHECK(strcmp(outcome_of(&set).schedule, "colour") == 0);
    set_release(&set);
}

static const char *const networks[] = {"hex",   "pile", "heavy",  "bricks",
                                       "chain", "drum", "islands"};

TEST(a_network_at_rest_has_only_gravity_and_bears_on_something)
{
    for (size_t kind = 0; kind < COUNT_OF(networks); kind++) {
        char recipe[64];
        struct set set;
        snprintf(recipe, sizeof recipe, "%s:300,state=rest,seed=2,shuffle=1", networks[kind]);
        generate_or_fail(&set, recipe);
        CHECK(set.contacts == 300 && strcmp(set.suffix, "/seed:2/state:rest") == 0);
        CHECK(!reals_present(set.contact[CONTACT_RESTITUTION]) && !set.capture.present);
        for (size_t body = 0; body < set.bodies; body++) {
            const bool moves = set_body_value(&set, BODY_INV_MASS, body) > 0;
            CHECK(set_body_value(&set, BODY_KICK_Y, body) == (moves ? -1.0f / 6 : 0));
            for (size_t k = 0; k < VELOCITIES; k++)
                CHECK(set_body_value(&set, k, body) == 0);
        }
        struct solution solution;
        solve_or_fail(NULL, &set, with_sweeps(1), &solution);
        bool bears = false;
        for (size_t row = 0; row < set.contacts; row++)
            bears |= reals_at(solution.impulse[0], row) > 0;
        EXPECT(bears, "%s only falls", recipe);
        solution_release(&solution);
        set_release(&set);
    }
}

TEST(a_packing_at_rest_is_held_up)
{
    const char *const recipes[] = {"hex:200,state=rest", "bricks:200,state=rest",
                                   "pile:200,state=rest", "drum:200,state=rest",
                                   "chain:20,state=rest"};
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        struct set set;
        struct solution solution;
        generate_or_fail(&set, recipes[k]);
        solve_or_fail(NULL, &set, with_sweeps(2000), &solution);
        double fall = 0;
        for (size_t body = 0; body < set.bodies; body++)
            fall -= reals_at(solution.velocity[BODY_VY], body) / (double)set.bodies;
        EXPECT(fabs(fall) < 0.02 / 6, "%s falls at %g", recipes[k], fall);
        solution_release(&solution);
        set_release(&set);
    }
}

TEST(only_a_network_can_be_at_rest)
{
    const char *const recipes[] = {"pairs:9,state=rest", "pyramid:9,state=rest",
                                   "heap:9,state=rest", "hex:9,state=still"};
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        struct recipe recipe;
        struct failure failure;
        CHECK(!recipe_parse(&recipe, recipes[k], &failure));
        CHECK(strstr(failure.text, k < 3 ? "is for a network" : "and state=rest"));
    }
}

static bool is_box(const struct set *set, size_t body)
{
    return set->shape[SHAPE_LENGTH][body] == 1 && !set_is_fixed(set, body);
}

static struct vector end_of_arm(const struct set *set, size_t row, size_t side)
{
    double arms[2][MOST_AXES];
    set_arms(set, row, arms);
    return plus(centre_of(set, (side ? set->b : set->a)[row]), vector_from(arms[side]));
}

TEST(one_body_in_ten_of_mixed_is_a_box_and_only_its_contacts_have_arms)
{
    const char *const recipes[] = {"mixed:2k", "mixed:5001,shuffle=1", "mixed:50k,seed=3"};
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        struct set set;
        generate_or_fail(&set, recipes[k]);
        CHECK(set_mixes_kinds(&set) && procedure_of(&set)->moves && find_unlisted(&set).count == 0);
        size_t boxes = 0, faces = 0, against_boxes = 0;
        for (size_t body = 0; body < set.bodies; body++)
            boxes += is_box(&set, body);
        for (size_t row = 0; row < set.contacts; row++) {
            const uint32_t a = set.a[row], b = set.b[row];
            CHECK(set_is_round(&set, row) == !(is_box(&set, a) || is_box(&set, b)));
            const struct vector apart = minus(end_of_arm(&set, row, 0), end_of_arm(&set, row, 1));
            CHECK(set_is_round(&set, row) && set_is_fixed(&set, b) ? fabs(apart.y) < 1e-5
                                                                   : norm(apart) < 1e-3);
            faces += row > 0 && a == set.a[row - 1] && b == set.b[row - 1];
            against_boxes += !is_box(&set, a) && is_box(&set, b);
            if (is_box(&set, b)) /* on its outline */
                CHECK(fabs(fabs(set_contact_value(&set, CONTACT_RBX, row)) - 0.5) < 1e-6 &&
                      fabs(set_contact_value(&set, CONTACT_RBY, row)) <= 0.5);
        }
        const double share = (double)boxes / (double)set.bodies;
        EXPECT(share > 0.09 && share < 0.115, "%s has a share of %g", recipes[k], share);
        CHECK(faces + 1 >= boxes && faces <= boxes && against_boxes > boxes / 2);
        set_release(&set);
    }
}

TEST(arms_change_the_kind_of_one_contact_in_four_and_not_its_place)
{
    const char *const recipes[][2] = {{"pile:400", "pile:400,arms=1"},
                                      {"spheres:400,state=step", "spheres:400,state=step,arms=1"}};
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        struct set plain, mixed;
        generate_or_fail(&plain, recipes[k][0]);
        generate_or_fail(&mixed, recipes[k][1]);
        for (size_t row = 0; row < mixed.contacts; row++) {
            CHECK(set_is_round(&mixed, row) == (row % 4 != 1));
            for (size_t side = 0; side < 2; side++)
                CHECK(norm(minus(end_of_arm(&plain, row, side), end_of_arm(&mixed, row, side))) <
                      1e-6);
        }
        set_release(&plain);
        set_release(&mixed);
    }
    struct recipe recipe;
    struct failure failure;
    CHECK(!recipe_parse(&recipe, "pairs:9,arms=1", &failure) && strstr(failure.text, "one kind"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_separate_stick_and_slide_a_third_each),
        cmocka_unit_test(piles_and_hexagonal_packings_are_true_packings),
        cmocka_unit_test(the_drum_overflows_and_bricks_need_many_colours),
        cmocka_unit_test(renumbering_gives_a_shuffled_set_its_locality_back),
        cmocka_unit_test(a_graph_with_no_locality_falls_back_to_colours),
        cmocka_unit_test(a_network_at_rest_has_only_gravity_and_bears_on_something),
        cmocka_unit_test(a_packing_at_rest_is_held_up),
        cmocka_unit_test(only_a_network_can_be_at_rest),
        cmocka_unit_test(one_body_in_ten_of_mixed_is_a_box_and_only_its_contacts_have_arms),
        cmocka_unit_test(arms_change_the_kind_of_one_contact_in_four_and_not_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
