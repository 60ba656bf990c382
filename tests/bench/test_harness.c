/* The parts of the suite that the command line cannot reach: statistics, counters, and what
 * becomes of a kernel that is wrong. */
#include "support.h"

#include "bench/analysis/ranking.h"
#include "bench/tune/race.h"
#include "suite/verify/verification.h"

#include <sys/mman.h>

TEST(the_interval_of_a_median_follows_the_binomial_table)
{
    /* Values, and the rank of the low end, at 95%. */
    static const size_t table[][2] = {{1, 1},  {5, 1},  {8, 1},    {9, 2},
                                      {12, 3}, {20, 6}, {100, 40}, {2000, 956}};
    double values[2000];
    for (size_t k = 0; k < COUNT_OF(table); k++) {
        size_t count = table[k][0], low = table[k][1];
        for (size_t i = 0; i < count; i++)
            values[i] = (double)(count - i);
        struct estimate estimate = estimate_median(values, count);
        CHECK(estimate.median == (double)(count + 1) / 2 && estimate.low == (double)low &&
              estimate.high == (double)(count + 1 - low));
    }
}

TEST(a_ratio_within_rounds_ignores_drift)
{
    struct estimate ratio = estimate_ratio((double[]){2, 20, 200}, (double[]){1, 10, 100}, 3);
    CHECK(ratio.low == 2 && ratio.high == 2);
}

/* Page faults go the same way as cycles, and a virtual machine counts them too. */
TEST(counters_count_the_timed_stretch_alone)
{
    enum { PAGES = 200, PAGE = 1 << 16 };
    static struct stopwatch watch;
    volatile char *memory =
        mmap(NULL, (size_t)2 * PAGES * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    (void)madvise((void *)memory, (size_t)2 * PAGES * PAGE, MADV_NOHUGEPAGE);
    stopwatch_open(&watch, 1);
    for (size_t page = 0; page < (size_t)2 * PAGES; page++) {
        if (page == PAGES + PAGES / 2)
            stopwatch_start(&watch);
        memory[page * PAGE] = 1;
    }
    CHECK(stopwatch_stop(&watch) > 0);
    stopwatch_close(&watch);
    CHECK(isnan(watch.counts[COUNT_CYCLES]) == !hardware_counters_work());
    if (isnan(watch.counts[COUNT_PAGE_FAULTS]))
        skip();
    CHECK(watch.counts[COUNT_PAGE_FAULTS] >= 0.5 * PAGES &&
          watch.counts[COUNT_PAGE_FAULTS] < 1.5 * PAGES);
}

static void sweep_nothing(const struct network *net, size_t begin, size_t end)
{
    (void)net;
    (void)begin;
    (void)end;
}

static struct selection with_an_idle_kernel(struct kernel *idle)
{
    *idle = *kernel_table[0];
    idle->name = "idle";
    own_loops(idle, MODEL_RIGID_2D, &kind_round)->in_blocks[UPDATE_SWEEP] = sweep_nothing;
    return (struct selection){{kernel_table[0], idle}, {&schedule_colour},  {1},
                              .kernel_count = 2,       .schedule_count = 1, .thread_count = 1,
                              .placement_count = 1,    .tile_count = 1};
}

TEST(a_wrong_kernel_gets_no_time_however_fast_it_is)
{
    struct kernel idle;
    struct set set;
    struct rounds rounds;
    struct failure failure;
    regex_t solves;
    CHECK(regcomp(&solves, "/solve/", REG_NOSUB) == 0);
    const struct problem problem = {.set = &set, .settings = default_settings()};
    const struct rounds_options options = {with_an_idle_kernel(&idle), &problem, 1,
                                           .filter = &solves, .repetitions = 2};
    generate_or_fail(&set, "pile:300");
    CHECK(rounds_open(&rounds, &options, solver_topology(shared_solver()), &failure) &&
          rounds.case_count == 3);
    CHECK(rounds_run(&rounds, shared_solver(), &failure) && rounds.case_count == 2);
    CHECK(rounds.refusal_count == 1 && rounds.refusals[0].readiness == SUBJECT_WRONG &&
          strstr(rounds.refusals[0].why.text, "bits: contact"));
    CHECK(rank_variants(&rounds, (struct pricing){TIMED_SOLVE, 1}).best->subject->variant.kernel ==
          kernel_table[0]);
    rounds_close(&rounds);
    regfree(&solves);
    set_release(&set);
}

TEST(a_mismatch_names_its_contact_and_the_command_that_repeats_it)
{
    struct kernel idle;
    struct set set;
    struct failure failure;
    const struct selection selection = with_an_idle_kernel(&idle);
    struct verification verification = {shared_solver(),         &selection,
                                        with_sweeps(3),          " --shake 2",
                                        .results = json_array(), .skipped = json_array()};
    CHECK(!verification_passed(&verification));
    generate_or_fail(&set, "pile:300");
    CHECK(verify_selection(&verification, &set, "Bob's pile", &failure) &&
          verification.compared == 2 && verification.failed == 1 &&
          !verification_passed(&verification));
    const json_t *result = json_array_get(verification.results, 1);
    CHECK(json_is_integer(json_object_get(result, "contact")));
    CHECK(strcmp(json_string_value(json_object_get(result, "repeat")),
                 "carom verify 'Bob'\\''s pile' --shake 2 --kernel idle --schedule colour "
                 "--threads 1 --sweeps 3") == 0);
    json_decref(verification.results);
    json_decref(verification.skipped);
    set_release(&set);
}

enum { ROUNDS = 9 };

struct timed_variant {
    int threads;
    bool is_default;
    double times[ROUNDS]; /* of a solve, in turns that are equally long */
};

static struct ranking ranking_of(const struct timed_variant *variants, size_t count,
                                 struct rounds *rounds)
{
    static struct subject subjects[8];
    static struct timed_case cases[8];
    for (size_t k = 0; k < count; k++) {
        subjects[k] = (struct subject){.variant = {kernel_table[0], .threads = variants[k].threads},
                                       .is_default = variants[k].is_default};
        cases[k] = (struct timed_case){.subject = &subjects[k], .stage = TIMED_SOLVE, .units = 1};
        for (size_t round = 0; round < ROUNDS; round++) {
            cases[k].ns_per_unit[round] = variants[k].times[round];
            cases[k].iterations[round] = fmax(1, 100 / variants[k].times[round]);
        }
    }
    *rounds = (struct rounds){.cases = cases, .case_count = count, .count = ROUNDS};
    return rank_variants(rounds, (struct pricing){TIMED_SOLVE, 1});
}

static ptrdiff_t choice_among(const struct timed_variant *variants, size_t count)
{
    struct rounds rounds;
    const struct timed_case *best = ranking_of(variants, count, &rounds).best;
    return best - rounds.cases;
}

static const struct timed_variant steady = {1, false, {10, 10.1, 10, 9.9, 10, 10, 10.2, 10, 10}};

TEST(more_threads_are_named_only_if_they_are_shown_to_pay)
{
    const struct timed_variant paying = {2, true, {7, 7, 8, 7, 6, 7, 7, 9, 7}},
                               doubtful = {2, true, {8, 55, 8, 6, 8, 60, 8, 6, 12}},
                               stalling = {2, true, {7, 7, 7, 7, 900, 7, 7, 7, 7}};
    CHECK(choice_among((struct timed_variant[]){steady, paying}, 2) == 1);
    CHECK(choice_among((struct timed_variant[]){doubtful, steady}, 2) == 1);
    struct rounds rounds;
    const struct ranking top = ranking_of((struct timed_variant[]){stalling, steady}, 2, &rounds);
    const struct estimate gain =
        price_margin(&rounds, (struct pricing){TIMED_SOLVE, 1}, top.threaded, top.one_thread);
    CHECK(top.best == &rounds.cases[1] && standing_of(gain) == STANDING_UNDECIDED);
    CHECK(fabs(gain.median - 10.02 / (1700 / (800 / 7.0 + 1))) < 1e-3);
}

TEST(the_default_stays_until_it_is_shown_to_be_beaten)
{
    const struct timed_variant near = {1, true, {11, 9, 11, 11, 9, 11, 10, 11, 11}},
                               behind = {1, true, {11, 11, 12, 11, 9, 11, 11, 11, 11}};
    CHECK(choice_among((struct timed_variant[]){steady, near}, 2) == 1);
    CHECK(choice_among((struct timed_variant[]){steady, behind}, 2) == 0);
}

TEST(a_slow_variant_does_not_win_by_being_too_noisy_to_beat)
{
    const struct timed_variant wild = {1, false, {30, 2, 30, 30, 2, 30, 30, 30, 30}},
                               paying = {2, true, {8, 8, 8.1, 8, 8, 8, 8, 8, 8}};
    CHECK(choice_among((struct timed_variant[]){wild, steady}, 2) == 1);
    CHECK(choice_among((struct timed_variant[]){wild, steady, paying}, 3) == 2);
}

TEST(a_dear_plan_loses_unless_enough_solves_share_it)
{
    /* The second solves in 8 and plans in 10. The first solves in 10, plans in 2, and has one
     * thread. */
    const double times[] = {10, 12, 8, 18};
    static struct timed_case cases[4];
    const struct subject subjects[] = {{.variant = {kernel_table[0], .threads = 1}},
                                       {.variant = {kernel_table[0], .threads = 2}}};
    for (size_t k = 0; k < 4; k++)
        cases[k] = (struct timed_case){.subject = &subjects[k / 2],
                                       .stage = k % 2 ? TIMED_TOTAL : TIMED_SOLVE,
                                       .units = 1,
                                       .ns_per_unit = {times[k], times[k] + 0.01, times[k] - 0.01},
                                       .iterations = {1, 1, 1}};
    const struct rounds rounds = {.cases = cases, .case_count = 4, .count = 3};
    for (int reuse = 1; reuse <= 8; reuse += 2) {
        const struct pricing pricing = {TIMED_TOTAL, reuse};
        const struct ranking top = rank_variants(&rounds, pricing);
        CHECK(top.best->subject == &subjects[reuse > 4]);
        CHECK(top.one_thread == &cases[1] && top.threaded == &cases[3]);
        CHECK(fabs(case_price(&rounds, pricing, top.threaded).median - (8 + 10.0 / reuse)) < 1e-12);
    }
}

TEST(a_wide_interval_that_holds_one_is_undecided_and_no_tie)
{
    CHECK(standing_of((struct estimate){1.13, 0.96, 1.47}) == STANDING_UNDECIDED);
    CHECK(standing_of((struct estimate){1.00, 0.90, 1.01}) == STANDING_UNDECIDED);
    CHECK(standing_of((struct estimate){1.13, 1.13, 1.13}) == STANDING_UNDECIDED);
    CHECK(standing_of((struct estimate){1.01, 0.99, 1.02}) == STANDING_TIE);
    CHECK(standing_of((struct estimate){1.13, 1.01, 1.47}) == STANDING_AHEAD);
    CHECK(standing_of((struct estimate){0.90, 0.80, 0.99}) == STANDING_BEHIND);
}

TEST(a_kernel_without_the_bits_of_scalar_has_no_time_to_a_tolerance)
{
    struct kernel idle;
    struct set set;
    struct rounds rounds;
    struct failure failure;
    regex_t filter;
    CHECK(regcomp(&filter, "/converge/", REG_NOSUB) == 0);
    struct problem problems[2] = {{.set = &set, .settings = default_settings()}};
    problems[1] = problems[0];
    problems[1].settings.sweeps = 1000;
    problems[1].settings.tolerance = 1e-3;
    const struct rounds_options options = {with_an_idle_kernel(&idle), problems, 2,
                                           .filter = &filter, .repetitions = 1};
    generate_or_fail(&set, "hex:60,state=rest");
    CHECK(rounds_open(&rounds, &options, solver_topology(shared_solver()), &failure) &&
          rounds_run(&rounds, shared_solver(), &failure));
    CHECK(rounds.case_count == 2 && rounds.refusal_count == 1);
    CHECK(rounds.refusals[0].readiness == SUBJECT_WRONG &&
          rounds.refusals[0].subject->variant.kernel == &idle);
    rounds_close(&rounds);
    regfree(&filter);
    set_release(&set);
}

TEST(a_claim_to_have_converged_is_not_taken_on_trust)
{
    struct attempt attempt = {.verdict = CAROM_VERDICT_CONVERGED};
    struct failure failure;
    CHECK(readiness_from_attempt(&attempt, &failure) == SUBJECT_READY);
    finding_fail(&attempt.answer.balance, 0, "off");
    CHECK(readiness_from_attempt(&attempt, &failure) == SUBJECT_WRONG);
}

TEST(a_wrong_kernel_is_named_and_never_tuned)
{
    struct kernel idle;
    struct set set;
    struct race_result result;
    struct failure failure;
    const struct problem problem = {.set = &set, .settings = default_settings()};
    const struct race_options options = {with_an_idle_kernel(&idle), .reuse = 1};
    generate_or_fail(&set, "hex:300");
    EXPECT(race(&result, shared_solver(), &problem, &options, &failure), "%s", failure.text);
    CHECK(result.decision.choice.kernel == kernel_table[0] && json_array_size(result.failed) == 1);
    json_decref(result.failed);
    json_decref(result.plugins);
    set_release(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_of_a_median_follows_the_binomial_table),
        cmocka_unit_test(a_ratio_within_rounds_ignores_drift),
        cmocka_unit_test(counters_count_the_timed_stretch_alone),
        cmocka_unit_test(a_wrong_kernel_gets_no_time_however_fast_it_is),
        cmocka_unit_test(a_mismatch_names_its_contact_and_the_command_that_repeats_it),
        cmocka_unit_test(more_threads_are_named_only_if_they_are_shown_to_pay),
        cmocka_unit_test(the_default_stays_until_it_is_shown_to_be_beaten),
        cmocka_unit_test(a_slow_variant_does_not_win_by_being_too_noisy_to_beat),
        cmocka_unit_test(a_dear_plan_loses_unless_enough_solves_share_it),
        cmocka_unit_test(a_wide_interval_that_holds_one_is_undecided_and_no_tie),
        cmocka_unit_test(a_kernel_without_the_bits_of_scalar_has_no_time_to_a_tolerance),
        cmocka_unit_test(a_claim_to_have_converged_is_not_taken_on_trust),
        cmocka_unit_test(a_wrong_kernel_is_named_and_never_tuned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
