/* Verification catches planted faults, and passes what is right. */
#include "kernels/real.h" /* the faulty kernels work in floats */

#include "support.h"

static const struct kernel *honest;
static struct kernel faulty;
static const struct kind_loops *honest_loops;
static struct kind_loops *faulty_loops; /* for round contacts */

/* Makes `faulty` a copy with no fault yet. False for null. */
static bool copy_kernel(const struct kernel *kernel)
{
    if (!kernel)
        return false;
    faulty = *(honest = kernel);
    honest_loops = loops_of(honest, MODEL_RIGID_2D, &kind_round);
    faulty_loops = own_loops(&faulty, MODEL_RIGID_2D, &kind_round);
    return true;
}

static void sweep_without_the_last_lane(const struct network *net, size_t begin, size_t end)
{
    honest_loops->serially[UPDATE_SWEEP](net, begin, end - 1);
}

static void store_with_the_wrong_sign(const struct network *net, const struct contact_rows *rows,
                                      const uint32_t *slots, size_t count)
{
    honest_loops->store(net, rows, slots, count);
    for (size_t k = 0; k < count; k++)
        rows->out[1][k] = -rows->out[1][k];
}

/* The law itself goes wrong: B's spin counts backwards. */
static bool load_with_the_wrong_sign(const struct network *net, const struct contact_rows *rows,
                                     const uint32_t *slots, size_t count)
{
    float flipped[4096];
    struct contact_rows changed = *rows;
    for (size_t k = 0; k < count; k++)
        flipped[k] = -rows->in[CONTACT_RB][k];
    changed.in[CONTACT_RB] = flipped;
    return honest_loops->load(net, &changed, slots, count);
}

enum { SPOILT_CONTACT = 77 };

static void store_one_bit_off(const struct network *net, const struct contact_rows *rows,
                              const uint32_t *slots, size_t count)
{
    honest_loops->store(net, rows, slots, count);
    if (slots == solver_plan(shared_solver())->slot)
        rows->out[0][SPOILT_CONTACT] = nextafterf(rows->out[0][SPOILT_CONTACT], INFINITY);
}

static size_t pairs_without_the_last_block(const struct pair_rows *rows, size_t count)
{
    honest_loops->solve_pairs(rows, count - honest->lanes);
    return count;
}

/* Swaps a contact of colour 1 into colour 0's batch, where its body is already. */
static bool arrange_with_a_clash(struct plan *plan, size_t threads, size_t tile)
{
    bool good = schedule_colour.arrange(plan, threads, tile);
    size_t row = 0, other = plan->contacts - 1;
    while (plan->mark[row] != 1)
        row++;
    while (plan->mark[other] != 0)
        other--;
    const uint32_t slot = plan->slot[row], other_slot = plan->slot[other];
    const struct ends ends = plan->ends[slot];
    plan->ends[slot] = plan->ends[other_slot];
    plan->ends[other_slot] = ends;
    plan->slot[row] = other_slot;
    plan->slot[other] = slot;
    return good;
}

static struct verdict verdict_on_faulty(const char *recipe, const struct schedule *schedule)
{
    struct set set;
    generate_or_fail(&set, recipe);
    struct verdict verdict =
        verify_or_fail(&set, default_settings(), (struct variant){&faulty, schedule, .threads = 1});
    set_release(&set);
    return verdict;
}

static void generate_with_friction(struct set *set, const char *recipe, double friction,
                                   bool is_double)
{
    generate_or_fail(set, recipe);
    CHECK(!is_double || set_widen(set));
    for (size_t row = 0; row < set->contacts; row++)
        reals_put(set->contact[CONTACT_FRICTION], row, friction);
}

#define FAILS(verdict, check) ((verdict).findings[check].mark == MARK_FAIL)
#define EACH_FAULTY_KERNEL for (size_t at = 0; copy_kernel(kernel_at(at, true)); at++)

TEST(a_wrong_sign_fails_the_bits_the_balance_and_the_reference)
{
    EACH_FAULTY_KERNEL
    {
        faulty_loops->load = load_with_the_wrong_sign;
        struct verdict verdict = verdict_on_faulty("pile:500", &schedule_colour);
        CHECK(FAILS(verdict, CHECK_BITS) && FAILS(verdict, CHECK_BALANCE) &&
              FAILS(verdict, CHECK_REFERENCE));
        copy_kernel(honest);
        faulty_loops->store = store_with_the_wrong_sign;
        verdict = verdict_on_faulty("pile:500", &schedule_colour);
        CHECK(FAILS(verdict, CHECK_BALANCE) && !FAILS(verdict, CHECK_REFERENCE));
    }
}

TEST(a_skipped_last_lane_fails)
{
    EACH_FAULTY_KERNEL
    {
        faulty_loops->in_blocks[UPDATE_SWEEP] = sweep_without_the_last_lane;
        struct verdict verdict = verdict_on_faulty("chain:64,seed=3", &schedule_colour);
        CHECK(FAILS(verdict, CHECK_BITS) && FAILS(verdict, CHECK_REFERENCE));
        CHECK(verdict.findings[CHECK_BITS].contact >= 62);
        faulty_loops->solve_pairs = pairs_without_the_last_block;
        verdict = verdict_on_faulty("pairs:64", NULL);
        CHECK(FAILS(verdict, CHECK_BITS) && FAILS(verdict, CHECK_CONE) &&
              verdict.findings[CHECK_BITS].contact == 64 - honest->lanes);
    }
}

TEST(one_wrong_bit_fails_and_names_its_contact)
{
    EACH_FAULTY_KERNEL
    {
        faulty_loops->store = store_one_bit_off;
        struct verdict verdict = verdict_on_faulty("pile:500", &schedule_colour);
        CHECK(verdict_fault(&verdict) == CHECK_BITS &&
              verdict.findings[CHECK_BITS].contact == SPOILT_CONTACT);
        CHECK(!FAILS(verdict, CHECK_REFERENCE));
    }
}

TEST(a_plan_with_a_clash_fails_on_every_kernel)
{
    struct schedule clashing = schedule_colour;
    clashing.arrange = arrange_with_a_clash;
    EACH_FAULTY_KERNEL
    {
        struct verdict verdict = verdict_on_faulty("pile:500", &clashing);
        CHECK(FAILS(verdict, CHECK_BITS) &&
              strstr(verdict.findings[CHECK_BITS].text, "in one batch"));
    }
}

TEST(an_inexact_kernel_is_held_to_the_reference_even_where_rounding_is_amplified)
{
    struct set set;
    generate_with_friction(&set, "pile:500", 10, false);
    copy_kernel(kernel_table[0]);
    faulty.inexact = true;
    faulty_loops->load = load_with_the_wrong_sign;
    struct verdict verdict =
        verify_or_fail(&set, default_settings(), (struct variant){.kernel = &faulty});
    CHECK(verdict.findings[CHECK_BITS].mark == MARK_NOT_RUN && FAILS(verdict, CHECK_REFERENCE));
    set_release(&set);
}

/* Every update of such a solver is right, but the solve is not. */
struct wrong_solve {
    const char *what;
    int most_sweeps;
    const struct method *method;
};

static bool solve_wrongly(void *context, const struct set *set, struct settings settings,
                          const struct solution *solution, struct failure *failure)
{
    const struct wrong_solve *wrong = context;
    settings.sweeps = settings.sweeps < wrong->most_sweeps ? settings.sweeps : wrong->most_sweeps;
    settings.method = wrong->method;
    return solve_set(shared_solver(), set, settings, (struct variant){.threads = 1}, solution, NULL,
                     failure);
}

static enum mark agreement_of(struct verifier *verifier, struct wrong_solve wrong)
{
    struct agreement agreement;
    struct finding finding;
    struct failure failure;
    const struct exam exam = {verifier->set, &verifier->scales, verifier->settings,
                              .failure = &failure, .other = {solve_wrongly, &wrong}};
    CHECK(exam_solve(&exam, &verifier->found) &&
          check_agreement(&exam, &verifier->reference, &verifier->found, &agreement, &finding));
    return finding.mark;
}

TEST(too_few_sweeps_or_another_method_fail_at_any_friction)
{
    static const char *const recipes[] = {"pile:300", "bricks:300", "spheres:200", "boxes:200"};
    static const double frictions[] = {0.4, 0.6, 10, INFINITY};
    const struct wrong_solve wrongs[] = {
        {"1 sweep of 8", 1}, {"7 sweeps of 8", 7}, {"momentum", 8, &method_momentum}};
    for (size_t k = 0; k < 2 * COUNT_OF(recipes) * COUNT_OF(frictions); k++) {
        const double friction = frictions[k / 2 % COUNT_OF(frictions)];
        struct set set;
        struct verifier verifier;
        struct failure failure;
        generate_with_friction(&set, recipes[k / 2 / COUNT_OF(frictions)], friction, k % 2);
        CHECK(verifier_open(&verifier, shared_solver(), &set, default_settings(), &failure));
        CHECK(agreement_of(&verifier, (struct wrong_solve){"nothing", 8}) == MARK_PASS);
        for (size_t w = 0; w < COUNT_OF(wrongs); w++)
            EXPECT(agreement_of(&verifier, wrongs[w]) == MARK_FAIL, "%s passes on %s, friction %g",
                   wrongs[w].what, set.label, friction);
        verifier_close(&verifier);
        set_release(&set);
    }
}

static bool solve_ten_sweeps_at_most(void *context, const struct set *set, struct settings settings,
                                     const struct solution *solution, struct failure *failure)
{
    struct reference reference;
    (void)context;
    settings.sweeps = settings.sweeps < 10 ? settings.sweeps : 10;
    const struct exam exam = {set, .settings = settings, .failure = failure, .input_order = true};
    CHECK(agreement_reference(&exam, &reference) && reference_to_solution(&reference, solution));
    reference_release(&reference);
    return true;
}

TEST(a_long_solve_that_stops_early_fails)
{
    struct set set;
    generate_or_fail(&set, "hex:300,state=rest");
    for (int sweeps = 10; sweeps <= 11; sweeps++) {
        struct verifier verifier;
        struct verdict verdict;
        struct failure failure;
        CHECK(verifier_open(&verifier, shared_solver(), &set, with_sweeps(sweeps), &failure) &&
              verify_input_order(&verifier, (struct solver_under_test){solve_ten_sweeps_at_most},
                                 &verdict, &failure));
        CHECK(verdict_fault(&verdict) == (sweeps == 10 ? CHECKS : CHECK_REFERENCE));
        verifier_close(&verifier);
    }
    set_release(&set);
}

TEST(a_pass_says_when_it_needed_an_allowance)
{
    for (int is_rough = 0; is_rough < 2; is_rough++) {
        struct set set;
        generate_with_friction(&set, "pile:1k", is_rough ? 10 : 0.6, false);
        const struct verdict verdict =
            verify_or_fail(&set, default_settings(), (struct variant){0});
        CHECK(verdict_fault(&verdict) == CHECKS &&
              needed_allowance(&verdict.findings[CHECK_REFERENCE]) == is_rough &&
              (verdict.agreement.error > verdict.agreement.tolerance) == is_rough);
        set_release(&set);
    }
}

TEST(an_allowance_is_bounded_where_a_load_leaves_no_digits_for_the_speeds)
{
    struct set set;
    generate_or_fail(&set, "chain:64");
    CHECK(set_reserve_contacts(&set, set.contacts, COLUMN(CONTACT_JN)));
    reals_put(set.body[BODY_INV_MASS], 0, 0);
    reals_put(set.body[BODY_INV_MASS], 64, 0);
    for (size_t row = 0; row < set.contacts; row++)
        reals_put(set.contact[CONTACT_JN], row, 1e7);
    const struct verdict verdict = verify_or_fail(&set, default_settings(), (struct variant){0});
    EXPECT(strstr(verdict.findings[CHECK_REFERENCE].text, "--precision double"), "%s",
           verdict.findings[CHECK_REFERENCE].text);
    set_release(&set);
}

TEST(the_cone_is_tight)
{
    struct set set;
    struct solution solution;
    struct finding finding;
    generate_or_fail(&set, "pile:100");
    solve_or_fail(kernel_table[0], &set, default_settings(), &solution);
    solution.impulse[0].singles[5] = 1;
    solution.impulse[1].singles[5] = 1.00001f * set.contact[CONTACT_FRICTION].singles[5];
    check_cone(&set, &solution, &finding);
    CHECK(finding.mark == MARK_FAIL && finding.contact == 5);
    solution_release(&solution);
    set_release(&set);
}

static void expect_all_pass(struct set *set, struct settings settings, uint64_t seed)
{
    const struct kernel *kernel;
    EACH_KERNEL (kernel) {
        struct verdict verdict = verify_or_fail(set, settings, (struct variant){.kernel = kernel});
        enum check fault = verdict_fault(&verdict);
        EXPECT(fault == CHECKS, "seed %d on %s: %s: %s", (int)seed, kernel->name,
               check_names[fault], verdict.findings[fault].text);
    }
    set_release(set);
}

TEST(right_kernels_pass_on_awkward_sets)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct set set;
        random_network(&set, seed, 200, 300, seed % 3 == 0);
        expect_all_pass(&set, with_sweeps(1 + (int)seed % 12), seed);
        random_pairs(&set, seed, 200, seed & 2, seed & 4);
        expect_all_pass(&set, default_settings(), seed);
    }
}

/* In these, a jam takes an impulse a million times the others, and may give it back. */
TEST(right_kernels_pass_in_grazing_jams)
{
    static const uint64_t seeds[] = {73, 157, 245, 477, 488, 1879};
    for (size_t k = 0; k < 2 * COUNT_OF(seeds); k++) {
        struct set set;
        struct settings settings = default_settings();
        random_network(&set, seeds[k / 2], 200, 300, true);
        for (size_t row = 0; row < set.contacts; row++)
            reals_put(set.contact[CONTACT_FRICTION], row, seeds[k / 2] == 1879 ? 1 : 3);
        CHECK(k % 2 == 0 || set_widen(&set));
        settings.method = seeds[k / 2] % 3 == 1 ? &method_momentum : NULL;
        const struct verdict verdict = verify_or_fail(&set, settings, (struct variant){0});
        EXPECT(verdict_fault(&verdict) == CHECKS, "seed %d", (int)seeds[k / 2]);
        set_release(&set);
    }
}

/* The reference must not lose its own digits to a friction of 2^40. */
TEST(right_kernels_pass_at_any_friction_and_restitution)
{
    static const char *const recipes[] = {"bricks:20k", "heavy:3k", "drum:3k"};
    static const float frictions[] = {0, 1, 100, INFINITY};
    for (size_t k = 0; k < COUNT_OF(recipes) * COUNT_OF(frictions); k++) {
        struct set set;
        generate_or_fail(&set, recipes[k / COUNT_OF(frictions)]);
        CHECK(set_reserve_contacts(&set, set.contacts, COLUMN(CONTACT_TANGENTIAL_RESTITUTION)));
        for (size_t row = 0; row < set.contacts; row++) {
            set.contact[CONTACT_FRICTION].singles[row] = frictions[k % COUNT_OF(frictions)];
            set.contact[CONTACT_RESTITUTION].singles[row] =
                set.contact[CONTACT_TANGENTIAL_RESTITUTION].singles[row] = 1;
        }
        struct verdict verdict =
            verify_or_fail(&set, default_settings(), (struct variant){.threads = 1});
        CHECK(verdict_fault(&verdict) == CHECKS);
        set_release(&set);
    }

    /* It jams: Jn falls to 0, and Jt takes over the load. */
    const struct body_spec bodies[] = {{.vx = -3, .vy = -0.3f, .mass = 1, .inertia = 1},
                                       {.mass = INFINITY, .inertia = INFINITY}};
    struct set set;
    struct reference reference;
    set_from_specs(
        &set, bodies, 2,
        &(struct contact_spec){.b = 1, .ny = 1, .rax = 1, .ray = -1, .friction = INFINITY}, 1,
        true);
    set.contact[CONTACT_JN].singles[0] = 1.1f;
    CHECK(reference_solve(&set, with_sweeps(1), NULL, &reference));
    CHECK(fabs(reference.impulse[0].n) < 1e-11 && fabs(reference.impulse[0].t[0] - 0.3f) < 1e-11);
    reference_release(&reference);
    set_release(&set);
}

TEST(a_bounce_that_only_rounding_decides_may_go_either_way)
{
    struct set set;
    generate_or_fail(&set, "pairs:500");
    CHECK(set_reserve_contacts(&set, set.contacts, COLUMN(CONTACT_BIAS)));
    for (size_t row = 0; row < set.contacts; row++) {
        struct reference_contact c = reference_contact(&set, row);
        set.contact[CONTACT_BIAS].singles[row] = (float)fabs(
            ((double)set.body[BODY_VX].singles[c.a] - set.body[BODY_VX].singles[c.b]) * c.nx +
            ((double)set.body[BODY_VY].singles[c.a] - set.body[BODY_VY].singles[c.b]) * c.ny);
    }
    struct verdict verdict =
        verify_or_fail(&set, default_settings(), (struct variant){.threads = 1});
    CHECK(verdict_fault(&verdict) == CHECKS &&
          !needed_allowance(&verdict.findings[CHECK_REFERENCE]));
    set_release(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_sign_fails_the_bits_the_balance_and_the_reference),
        cmocka_unit_test(a_skipped_last_lane_fails),
        cmocka_unit_test(one_wrong_bit_fails_and_names_its_contact),
        cmocka_unit_test(a_plan_with_a_clash_fails_on_every_kernel),
        cmocka_unit_test(
            an_inexact_kernel_is_held_to_the_reference_even_where_rounding_is_amplified),
        cmocka_unit_test(too_few_sweeps_or_another_method_fail_at_any_friction),
        cmocka_unit_test(a_long_solve_that_stops_early_fails),
        cmocka_unit_test(a_pass_says_when_it_needed_an_allowance),
        cmocka_unit_test(an_allowance_is_bounded_where_a_load_leaves_no_digits_for_the_speeds),
        cmocka_unit_test(the_cone_is_tight),
        cmocka_unit_test(right_kernels_pass_in_grazing_jams),
        cmocka_unit_test(right_kernels_pass_on_awkward_sets),
        cmocka_unit_test(right_kernels_pass_at_any_friction_and_restitution),
        cmocka_unit_test(a_bounce_that_only_rounding_decides_may_go_either_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
