/* The generated sets are what they claim to be, and contact finding misses nothing. */
#include "support.h"

#include "scene/find.h"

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
        float jn = solution.impulse[0][k], jt = fabsf(solution.impulse[1][k]);
        regimes[jn == 0 ? 0 : jt < 0.999f * set.contact[SET_FRICTION][k] * jn ? 1 : 2]++;
    }
    for (size_t k = 0; k < 3; k++)
        CHECK(regimes[k] > 2800 && regimes[k] < 3200);
    solution_release(&solution);
    set_release(&set);
}

/* Finds the contacts again from the discs alone, which also shows that none overlap. */
static void expect_true_packing(const char *recipe, double contacts_per_disc)
{
    struct set set;
    struct failure failure;
    size_t coincident, between_discs = 0;
    generate_or_fail(&set, recipe);
    CHECK(fabs(2.0 * (double)set.contacts / (double)set.bodies - contacts_per_disc) < 0.1);
    for (size_t k = 0; k < set.contacts; k++)
        between_discs += !set_is_fixed(&set, set.b[k]);
    CHECK(find_contacts(&set, 1e-9, &coincident, &failure));
    EXPECT(set.contacts >= between_discs && set.contacts <= between_discs + 4,
           "%zu found, %zu made", set.contacts, between_discs);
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
    generate_or_fail(&set, "pile:100k,shuffle=1");
    CHECK(strcmp(outcome_of(&set).schedule, "tiled") == 0);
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

TEST(contact_finding_matches_a_search_of_all_pairs)
{
    enum { DISCS = 1500 };
    struct set set = {.bodies = DISCS};
    struct random random = {7};
    struct failure failure;
    size_t coincident, found = 0;
    CHECK(set_reserve_bodies(&set, DISCS, COLUMN(SET_X) | COLUMN(SET_Y) | COLUMN(SET_RADIUS), 0));
    double *x = set.shape[SET_X], *y = set.shape[SET_Y], *radius = set.shape[SET_RADIUS];
    for (size_t k = 0; k < DISCS; k++) {
        x[k] = random_between(&random, -50, 50);
        y[k] = random_between(&random, -50, 50);
        radius[k] = pow(10, random_between(&random, -2, 1));
        set.body[SET_INV_MASS][k] = 1;
    }
    CHECK(find_contacts(&set, 0.05, &coincident, &failure) && coincident == 0);
    for (uint32_t a = 0; a < DISCS; a++) {
        for (uint32_t b = 0; b < a; b++) {
            double apart = hypot(x[a] - x[b], y[a] - y[b]);
            if (apart > 1.05 * (radius[a] + radius[b]))
                continue;
            CHECK(found < set.contacts && set.a[found] == a && set.b[found] == b);
            CHECK(fabs(set.contact[SET_RA][found] + set.contact[SET_RB][found] - apart) < 1e-5);
            CHECK(fabs(set.contact[SET_NX][found] * apart - (x[a] - x[b])) < 1e-5);
            found++;
        }
    }
    CHECK(found == set.contacts && found > DISCS);
    set_release(&set);
}

TEST(a_periodic_box_gives_a_contact_for_each_image_that_touches)
{
    enum { DISCS = 100 };
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct random random = {seed};
        struct set set = {.bodies = DISCS,
                          .box = {-3,
                                  5,
                                  20,
                                  16,
                                  seed % 2 ? random_between(&random, -25, 25) : 0,
                                  {seed % 3 != 0, seed % 3 != 1}}};
        struct failure failure;
        size_t coincident, found = 0;
        CHECK(
            set_reserve_bodies(&set, DISCS, COLUMN(SET_X) | COLUMN(SET_Y) | COLUMN(SET_RADIUS), 0));
        double *x = set.shape[SET_X], *y = set.shape[SET_Y], *radius = set.shape[SET_RADIUS];
        for (size_t k = 0; k < DISCS; k++) {
            x[k] = random_between(&random, -25, 25);
            y[k] = random_between(&random, -25, 25);
            radius[k] = pow(10, random_between(&random, -2.2, 0.8));
            set.body[SET_INV_MASS][k] = 1;
        }
        EXPECT(find_contacts(&set, 0.05, &coincident, &failure), "%s", failure.text);
        const int across = set.box.periodic[0] ? 9 : 0, up = set.box.periodic[1] ? 4 : 0;
        for (uint32_t a = 0; a < DISCS; a++)
            for (uint32_t b = 0; b < a; b++)
                for (int i = -across; i <= across; i++)
                    for (int j = -up; j <= up; j++) {
                        double dx = x[a] - x[b] - 20 * i - set.box.xy * j,
                               dy = y[a] - y[b] - 16 * j;
                        if (sqrt(dx * dx + dy * dy) > 1.05 * (radius[a] + radius[b]))
                            continue;
                        CHECK(found < set.contacts && set.a[found] == a && set.b[found] == b);
                        found++;
                    }
        CHECK(found == set.contacts && found > 20);
        radius[0] = 30;
        CHECK(!find_contacts(&set, 0, &coincident, &failure) &&
              strstr(failure.text, "periodic box"));
        set_release(&set);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_separate_stick_and_slide_a_third_each),
        cmocka_unit_test(piles_and_hexagonal_packings_are_true_packings),
        cmocka_unit_test(the_drum_overflows_and_bricks_need_many_colours),
        cmocka_unit_test(renumbering_gives_a_shuffled_set_its_locality_back),
        cmocka_unit_test(a_graph_with_no_locality_falls_back_to_colours),
        cmocka_unit_test(contact_finding_matches_a_search_of_all_pairs),
        cmocka_unit_test(a_periodic_box_gives_a_contact_for_each_image_that_touches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
