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
    static const size_t table[][2] = {{1, 1}, {5, 1}, {8, 1}, {9, 2}, {12, 3}, {20, 6}, {100, 40}};
    double values[100];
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
    static struct model_loops loops;
    loops = *idle->models[PRECISION_SINGLE][MODEL_RIGID_2D];
    loops.forms[FORM_ROUND].in_blocks[UPDATE_SWEEP] = sweep_nothing;
    idle->models[PRECISION_SINGLE][MODEL_RIGID_2D] = &loops;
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

/* Variants whose solves took these times in three rounds. */
static struct ranking ranking_of(const double times[][3], size_t count, size_t usual,
                                 struct rounds *rounds)
{
    static struct subject subjects[8];
    static struct timed_case cases[8];
    for (size_t k = 0; k < count; k++) {
        subjects[k] = (struct subject){.role = ROLE_VARIANT, .is_default = k == usual};
        cases[k] = (struct timed_case){.subject = &subjects[k], .stage = TIMED_SOLVE};
        memcpy(cases[k].ns_per_unit, times[k], sizeof times[k]);
    }
    *rounds = (struct rounds){.cases = cases, .case_count = count, .count = 3};
    return rank_variants(rounds, (struct pricing){TIMED_SOLVE, 1});
}

TEST(the_winner_of_most_rounds_beats_a_lower_median)
{
    struct rounds rounds;
    const double times[][3] = {{10, 15, 30}, {9, 16, 29}, {20, 30, 60}};
    const struct ranking top = ranking_of(times, 3, 2, &rounds);
    CHECK(top.best == &rounds.cases[1] && top.runner_up == &rounds.cases[0]);
}

TEST(no_margin_of_the_winner_is_under_one_even_when_each_beats_the_next)
{
    struct rounds rounds;
    const double circle[][3] = {{1, 2, 3}, {2, 3, 1}, {3, 1, 2}};
    for (size_t usual = 0; usual < 3; usual++) {
        const struct ranking top = ranking_of(circle, 3, usual, &rounds);
        CHECK(top.runner_up && speed_up(&rounds, top.best, top.runner_up).median >= 1);
        CHECK(speed_up(&rounds, top.best, top.by_default).median >= 1);
    }
}

TEST(a_dear_plan_loses_unless_enough_solves_share_it)
{
    /* The second solves in 8 and plans in 10. The first solves in 10, plans in 2, and has one
     * thread. */
    const double times[] = {10, 12, 8, 18};
    static struct timed_case cases[4];
    const struct subject subjects[] = {{.variant.threads = 1}, {.variant.threads = 2}};
    for (size_t k = 0; k < 4; k++)
        cases[k] = (struct timed_case){.subject = &subjects[k / 2],
                                       .stage = k % 2 ? TIMED_TOTAL : TIMED_SOLVE,
                                       .ns_per_unit = {times[k]}};
    const struct rounds rounds = {.cases = cases, .case_count = 4, .count = 1};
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

TEST(a_tie_goes_to_fewer_threads_and_a_lead_does_not)
{
    const struct variant one = {kernel_table[0], &schedule_tiled, 1, CAROM_PLACEMENT_COMPACT, 64},
                         two = {kernel_table[0], &schedule_tiled, .threads = 2};
    CHECK(contest_sort_key(&one, 1.019) < contest_sort_key(&two, 1));
    CHECK(contest_sort_key(&one, 1.021) > contest_sort_key(&two, 1));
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
        cmocka_unit_test(the_winner_of_most_rounds_beats_a_lower_median),
        cmocka_unit_test(no_margin_of_the_winner_is_under_one_even_when_each_beats_the_next),
        cmocka_unit_test(a_dear_plan_loses_unless_enough_solves_share_it),
        cmocka_unit_test(a_wide_interval_that_holds_one_is_undecided_and_no_tie),
        cmocka_unit_test(a_tie_goes_to_fewer_threads_and_a_lead_does_not),
        cmocka_unit_test(a_kernel_without_the_bits_of_scalar_has_no_time_to_a_tolerance),
        cmocka_unit_test(a_claim_to_have_converged_is_not_taken_on_trust),
        cmocka_unit_test(a_wrong_kernel_is_named_and_never_tuned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
