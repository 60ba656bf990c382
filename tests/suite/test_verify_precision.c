/* The checks by bits follow the precision and the method. */
#include "engine_world.h"

/* Widens a set, and gives its values digits that a float cannot hold. */
static void refine(struct set *set)
{
    CHECK(set_widen(set));
    for (size_t k = 0; k < BODY_COLUMNS_2D; k++)
        for (size_t row = 0; reals_present(set->body[k]) && row < set->bodies; row++)
            reals_put(set->body[k], row, set_body_value(set, k, row) * (1 - 2e-8));
    for (size_t k = 0; k < CONTACT_COLUMNS_2D; k++)
        for (size_t row = 0; reals_present(set->contact[k]) && row < set->contacts; row++)
            reals_put(set->contact[k], row, set_contact_value(set, k, row) * (1 - 2e-8));
}

static void expect_pass(struct set *set, struct settings settings, uint64_t seed)
{
    struct verifier verifier;
    struct verdict verdict;
    struct failure failure;
    EXPECT(verifier_open(&verifier, shared_solver(), set, settings, &failure) &&
               verify_variant(&verifier, (struct variant){.threads = 1}, &verdict, &failure),
           "%s", failure.text);
    const enum check fault = verdict_fault(&verdict);
    EXPECT(fault == CHECKS, "seed %d: %s: %s", (int)seed, check_names[fault],
           verdict.findings[fault].text);
    verifier_close(&verifier);
    set_release(set);
}

static void add_belts(struct set *set)
{
    CHECK(set_reserve_contacts(set, set->contacts, COLUMN(CONTACT_SURFACE_SPEED)));
    for (size_t row = 0; row < set->contacts; row++)
        reals_put(set->contact[CONTACT_SURFACE_SPEED], row, sin((double)row));
}

TEST(right_kernels_pass_with_either_method_in_either_precision)
{
    for (uint64_t seed = 0; seed < 80; seed++) {
        struct set set;
        struct settings settings = with_sweeps(1 + (int)seed % 13 + (seed % 7 == 0 ? 200 : 0));
        if (seed % 5 == 4)
            random_pairs(&set, seed, 200, seed % 3 == 0, false);
        else
            random_network(&set, seed, 200, 300, seed % 3 == 0);
        if (seed & 16)
            add_belts(&set);
        if (seed & 4)
            refine(&set);
        settings.method = seed & 8 ? NULL : &method_momentum;
        expect_pass(&set, settings, seed);
    }
}

static void normalise(const struct set *set)
{
    for (size_t row = 0; row < set->contacts; row++) {
        const double nx = set_contact_value(set, CONTACT_NX, row),
                     ny = set_contact_value(set, CONTACT_NY, row);
        reals_put(set->contact[CONTACT_NX], row, nx / hypot(nx, ny));
        reals_put(set->contact[CONTACT_NY], row, ny / hypot(nx, ny));
    }
}

TEST(right_steps_pass_in_double_precision)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct set set;
        struct engine_world world = random_world(seed, 200, 300, 12, seed % 4 == 1, seed % 5 == 4);
        set_from_world(&set, &world);
        release_world(&world);
        refine(&set);
        if (seed % 3 > 0)
            normalise(&set);
        struct settings settings = set.capture.settings;
        settings.ordering = seed & 2 ? NULL : &ordering_manifold;
        expect_pass(&set, settings, seed);
    }
}

/* A solver that is right, but for one thing. */
struct flaw {
    const struct reals *rounded; /* a column that it takes as floats */
    size_t rows;
    bool forgets_momentum;
};

static bool solve_with_flaw(void *context, const struct set *set, struct settings settings,
                            const struct solution *solution, struct failure *failure)
{
    const struct flaw *flaw = context;
    double kept[1024];
    CHECK(flaw->rows <= COUNT_OF(kept));
    for (size_t row = 0; row < flaw->rows; row++)
        reals_put(*flaw->rounded, row, (float)(kept[row] = reals_at(*flaw->rounded, row)));
    settings.method = flaw->forgets_momentum ? NULL : settings.method;
    const bool good = solve_set(shared_solver(), set, settings, (struct variant){.threads = 1},
                                solution, NULL, failure);
    for (size_t row = 0; row < flaw->rows; row++)
        reals_put(*flaw->rounded, row, kept[row]);
    return good;
}

static bool agrees(struct set *set, struct settings settings, struct flaw flaw)
{
    struct verifier verifier;
    struct agreement agreement;
    struct finding finding;
    struct failure failure;
    const struct exam exam = {set, &verifier.scales, settings, .failure = &failure,
                              .other = {solve_with_flaw, &flaw}};
    CHECK(verifier_open(&verifier, shared_solver(), set, settings, &failure) &&
          exam_solve(&exam, &verifier.found) &&
          check_agreement(&exam, &verifier.reference, &verifier.found, &agreement, &finding));
    verifier_close(&verifier);
    return finding.mark == MARK_PASS;
}

TEST(a_double_kernel_that_rounds_any_input_to_float_fails)
{
    size_t tried = 0;
    for (size_t k = 0; k < BODY_COLUMNS_2D + CONTACT_COLUMNS_2D; k++) {
        struct set set;
        generate_or_fail(&set, "pile:300");
        refine(&set);
        const struct flaw flaw =
            k < BODY_COLUMNS_2D ? (struct flaw){&set.body[k], set.bodies}
                                : (struct flaw){&set.contact[k - BODY_COLUMNS_2D], set.contacts};
        if (reals_present(*flaw.rounded)) {
            CHECK(agrees(&set, default_settings(), (struct flaw){.rows = 0}));
            EXPECT(!agrees(&set, default_settings(), flaw), "column %zu went unnoticed", k);
            tried++;
        }
        set_release(&set);
    }
    CHECK(tried >= 11);
}

TEST(plain_sweeps_do_not_pass_for_momentum)
{
    struct set set;
    struct settings settings = default_settings();
    settings.method = &method_momentum;
    generate_or_fail(&set, "hex:300,state=rest");
    CHECK(agrees(&set, settings, (struct flaw){.rows = 0}));
    CHECK(!agrees(&set, settings, (struct flaw){.forgets_momentum = true}));
    set_release(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_kernels_pass_with_either_method_in_either_precision),
        cmocka_unit_test(right_steps_pass_in_double_precision),
        cmocka_unit_test(a_double_kernel_that_rounds_any_input_to_float_fails),
        cmocka_unit_test(plain_sweeps_do_not_pass_for_momentum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
