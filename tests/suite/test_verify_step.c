/* Verification of steps and manifolds passes what is right, and catches planted faults. */
#include "kernels/real.h" /* the faulty kernels work in floats */

#include "engine_world.h"

static struct settings make_step(struct set *set, uint64_t seed)
{
    struct engine_world world = random_world(seed, 200, 300, 12, seed % 4 == 1, seed % 5 == 4);
    set_from_world(set, &world);
    release_world(&world);
    struct settings settings = set->capture.settings;
    settings.ordering = seed & 2 ? (seed & 4 ? NULL : &ordering_greedy) : &ordering_manifold;
    return settings;
}

static void expect_pass(const struct verdict *verdict, uint64_t seed)
{
    const enum check fault = verdict_fault(verdict);
    EXPECT(fault == CHECKS, "seed %d: %s: %s", (int)seed, check_names[fault],
           verdict->findings[fault].text);
}

TEST(steps_agree_with_the_reference_at_any_options)
{
    size_t amplified = 0;
    for (uint64_t seed = 0; seed < 120; seed++) {
        struct set set;
        struct settings settings = make_step(&set, seed);
        if (seed % 3 == 0)
            settings.step =
                (struct step_options){1 + (int)seed % 23, 1 + (double)seed, (double)(seed % 7),
                                      (double)(seed % 4), (double)(seed % 2)};
        for (size_t row = 0; seed % 10 == 7 && row < set.contacts; row++)
            set.contact[CONTACT_FRICTION].singles[row] = seed % 20 == 7 ? 5 : INFINITY;
        const struct verdict verdict = verify_or_fail(&set, settings, (struct variant){0});
        expect_pass(&verdict, seed);
        amplified += needed_allowance(&verdict.findings[CHECK_REFERENCE]);
        set_release(&set);
    }
    CHECK(amplified < 12);
}

TEST(rigid_manifolds_agree_with_the_reference)
{
    for (uint64_t seed = 0; seed < 20; seed += 4) {
        struct set set;
        struct settings settings = make_step(&set, seed);
        set.capture.present = false;
        set_drop_contact_columns(&set, ~(COLUMN(RIGID_CONTACT_COLUMNS) - 1));
        const struct verdict verdict = verify_or_fail(&set, settings, (struct variant){0});
        expect_pass(&verdict, seed);
        CHECK(verdict.outcome.manifolds > 50);
        set_release(&set);
    }
}

static enum contact_column spoilt;

static bool load_a_column_wrongly(const struct network *net, const struct contact_rows *rows,
                                  const uint32_t *slots, size_t count)
{
    float values[4096];
    struct contact_rows changed = *rows;
    for (size_t k = 0; k < count; k++)
        values[k] = 0.99f * rows->in[spoilt][k];
    changed.in[spoilt] = values;
    return loops_of(kernel_table[0], MODEL_SOFT_2D, &kind_manifold)
        ->load(net, &changed, slots, count);
}

TEST(the_reference_alone_catches_one_per_cent_in_any_column)
{
    struct kernel faulty = *kernel_table[0];
    own_loops(&faulty, MODEL_SOFT_2D, &kind_manifold)->load = load_a_column_wrongly;
    faulty.inexact = true;
    struct set set;
    const struct settings settings = make_step(&set, 0);
    for (spoilt = CONTACT_RAX; spoilt < CONTACT_NZ; spoilt++)
        EXPECT(!set.contact[spoilt].singles ||
                   verify_or_fail(&set, settings, (struct variant){.kernel = &faulty})
                           .findings[CHECK_REFERENCE]
                           .mark == MARK_FAIL,
               "%s went unnoticed", contact_column_names[spoilt]);
    set_release(&set);
}

static bool find_no_impacts(const struct network *net, size_t begin, size_t end,
                            enum impact_sign impact, uint8_t *impacts)
{
    (void)net, (void)begin, (void)end, (void)impact, (void)impacts;
    return false;
}

static bool settle_manifolds_at_once(const struct network *net, const struct bounce_run *run,
                                     double fastest)
{
    loops_of(kernel_table[0], MODEL_SOFT_2D, &kind_manifold)->sweep_bounce(net, run, fastest);
    return true;
}

static bool settle_points_at_once(const struct network *net, const struct bounce_run *run,
                                  double fastest)
{
    loops_of(kernel_table[0], MODEL_SOFT_2D, &kind_general)->sweep_bounce(net, run, fastest);
    return true;
}

TEST(a_wrong_bounce_is_caught_at_any_friction)
{
    const float frictions[] = {0, 0.6f, 5, INFINITY};
    for (uint64_t seed = 0; seed < 32; seed++) {
        struct set set;
        const struct settings settings = make_step(&set, 4 * seed);
        struct kernel faulty = *kernel_table[0];
        faulty.inexact = true;
        struct kind_loops *manifolds = own_loops(&faulty, MODEL_SOFT_2D, &kind_manifold),
                          *points = own_loops(&faulty, MODEL_SOFT_2D, &kind_general);
        manifolds->sweep_bounce = settle_manifolds_at_once;
        points->sweep_bounce = settle_points_at_once;
        if (seed % 2)
            manifolds->find_impacts = points->find_impacts = find_no_impacts;
        for (size_t row = 0; row < set.contacts; row++)
            set.contact[CONTACT_FRICTION].singles[row] = frictions[seed / 2 % COUNT_OF(frictions)];
        const struct verdict verdict =
            verify_or_fail(&set, settings, (struct variant){.kernel = &faulty});
        EXPECT(verdict.findings[CHECK_REFERENCE].mark == MARK_FAIL, "seed %d passed: %s", (int)seed,
               verdict.findings[CHECK_REFERENCE].text);
        set_release(&set);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_agree_with_the_reference_at_any_options),
        cmocka_unit_test(a_wrong_bounce_is_caught_at_any_friction),
        cmocka_unit_test(rigid_manifolds_agree_with_the_reference),
        cmocka_unit_test(the_reference_alone_catches_one_per_cent_in_any_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
