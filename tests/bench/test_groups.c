/* Rounds on ranks that are threads, where three ranks can be made to give a wrong answer. */
#include "support.h"

#include "bench/harness/rounds.h"
#include "bench/subjects/group_subject.h"
#include "suite/ranks/share.h"
#include "thread_ranks.h"

enum { RANKS = 3 };

struct race {
    int fewest; /* ranks in a group */
    bool spoils;
    bool is_timed[RANKS + 1], is_wrong[RANKS + 1];
};

static void require(bool good, const struct failure *failure)
{
    if (!good) {
        fprintf(stderr, "%s\n", failure->text);
        abort();
    }
}

static void drive(struct race *race, const struct groups *groups)
{
    const struct fixture *first = groups->list[0].fixtures;
    require(first, &(struct failure){"the first group holds no set"});
    struct rounds_options options = {.selection = {{kernel_table[0]},
                                                   {&schedule_colour},
                                                   {1},
                                                   .kernel_count = 1,
                                                   .schedule_count = 1,
                                                   .thread_count = 1},
                                     .problems = &first->problem,
                                     .problem_count = 1,
                                     .coverage = COVER_SCALING,
                                     .groups = groups,
                                     .repetitions = 2};
    struct rounds rounds;
    struct failure failure;
    selection_complete(&options.selection);
    require(rounds_open(&rounds, &options, solver_topology(first->solver), &failure) &&
                rounds_run(&rounds, first->solver, &failure),
            &failure);
    for (size_t k = 0; k < rounds.case_count; k++)
        race->is_timed[rounds.cases[k].subject->ranks] = rounds.cases[k].ns_per_unit[1] > 0;
    for (size_t k = 0; k < rounds.refusal_count; k++)
        race->is_wrong[rounds.refusals[k].subject->ranks] =
            rounds.refusals[k].readiness == SUBJECT_WRONG;
    rounds_close(&rounds);
    end_subjects(groups);
}

static void take_part(struct transport *transport, void *context)
{
    struct race *race = context;
    const struct load_options options = default_load_options();
    struct failure failure = {"out of memory"};
    struct ranks job;
    struct groups groups = {.job = &job};
    struct share shares[RANKS] = {0};
    carom_solver *solvers[RANKS] = {NULL};
    require(ranks_open(&job, transport), &failure);
    for (int k = 0; race->fewest + k <= RANKS; k++) {
        struct group *group = &groups.list[k];
        struct problem problem = {.set = &shares[k].set, .settings = default_settings()};
        problem.settings.ordering = &ordering_hashed;
        require(
            carom_create(&solvers[k]) == CAROM_OK &&
                groups_add(&groups, race->fewest + k, true, solver_topology(solvers[k]), &failure),
            &failure);
        require(!group->is_member ||
                    (solver_join(solvers[k], ranks_of(group), &failure) &&
                     load_share(&shares[k], ranks_of(group), "hex:300", &options, &failure) &&
                     group_hold(group, solvers[k], &problem, 1, &failure)),
                &failure);
        for (size_t row = 0;
             race->spoils && own_rank(&job) == RANKS - 1 && row < problem.set->contacts; row++)
            reals_put(problem.set->contact[CONTACT_FRICTION], row, 0);
    }
    if (own_rank(&job) == 0)
        drive(race, &groups);
    else
        serve_subjects(&groups);
    for (size_t k = 0; k < groups.count; k++) {
        group_release(&groups.list[k]);
        share_release(&shares[k]);
        carom_destroy(solvers[k]);
    }
    groups_close(&groups);
    ranks_close(&job);
}

TEST(ranks_without_the_bits_of_one_process_get_no_time)
{
    struct race race = {.fewest = 1, .spoils = true};
    run_on_ranks(RANKS, take_part, &race);
    CHECK(race.is_timed[1] && race.is_timed[2] && !race.is_timed[3] && race.is_wrong[3]);
}

TEST(with_no_lone_process_two_counts_of_ranks_check_each_other)
{
    struct race sound = {.fewest = 2}, spoilt = {.fewest = 2, .spoils = true};
    run_on_ranks(RANKS, take_part, &sound);
    run_on_ranks(RANKS, take_part, &spoilt);
    CHECK(sound.is_timed[2] && sound.is_timed[3]);
    CHECK(spoilt.is_wrong[2] && spoilt.is_wrong[3] && !spoilt.is_timed[2] && !spoilt.is_timed[3]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_without_the_bits_of_one_process_get_no_time),
        cmocka_unit_test(with_no_lone_process_two_counts_of_ranks_check_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
