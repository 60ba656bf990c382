/* The library among other people's threads, modes and processes. */
#include "support.h"

#include "lib/machine/affinity.h"

#include <fenv.h>
#include <omp.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static struct set pile;
static uint64_t expected;

static void make_pile(void)
{
    if (pile.contacts > 0)
        return;
    generate_or_fail(&pile, "pile:30k");
    for (size_t k = 0; k < VELOCITIES; k++) /* some results are subnormal */
        for (size_t body = 0; body < pile.bodies / 4; body++)
            pile.body[k].singles[body] *= 1e-38f;
    expected = checksum_of(&pile, default_settings(), (struct variant){.threads = 1}, NULL);
}

/* With its own solver, and no assertion, so that any thread may call it. Returns the threads used,
 * or 0 if the bits are wrong. */
static int solve_pile(struct variant variant, carom_outcome *outcome)
{
    carom_solver *solver = NULL;
    struct solution solution;
    struct failure failure;
    bool good =
        solution_create(&solution, &pile) && carom_create(&solver) == CAROM_OK &&
        solve_set(solver, &pile, default_settings(), variant, &solution, outcome, &failure) &&
        solution_checksum(&solution) == expected;
    solution_release(&solution);
    carom_destroy(solver);
    return good ? outcome->threads : 0;
}

static int threads_used(const struct schedule *schedule, int threads)
{
    carom_outcome outcome;
    return solve_pile((struct variant){NULL, schedule, threads, .tile = 500}, &outcome);
}

TEST(a_solver_works_inside_the_callers_parallel_region)
{
    make_pile();
    for (int levels = 1; levels <= 2; levels++) {
        int used[3] = {0};
        omp_set_max_active_levels(levels);
#pragma omp parallel num_threads(3)
        /* One thread stays out: a stray barrier of ours would wait for it for ever. */
        if (omp_get_thread_num() > 0)
            used[omp_get_thread_num()] = threads_used(schedule_table[omp_get_thread_num() - 1], 4);
        CHECK(used[1] == (levels == 1 ? 1 : 4) && used[2] == used[1]);
    }
    omp_set_max_active_levels(1);
}

static bool three_of_sixteen_give_the_same_bits(void)
{
    make_pile();
    return threads_used(forced_tiles(), 16) == 3 && threads_used(&schedule_colour, 16) == 3;
}

/* OpenMP reads its limit as a program starts, so this program runs itself again. */
TEST(a_team_smaller_than_planned_gives_the_same_bits)
{
    char *const words[] = {"test_threads", "limited", NULL};
    pid_t child;
    int status;
    setenv("OMP_THREAD_LIMIT", "3", 1);
    CHECK(posix_spawn(&child, "/proc/self/exe", NULL, NULL, words, environ) == 0);
    unsetenv("OMP_THREAD_LIMIT");
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0);
}

TEST(sixty_four_threads_give_the_same_bits)
{
    make_pile();
    CHECK(threads_used(forced_tiles(), 64) == 64 && threads_used(&schedule_colour, 64) == 64);
}

/* Here so that the race detector sees the overflow, the warm start, the tolerance and pairs. */
TEST(every_path_through_a_team_gives_the_same_bits)
{
    const struct settings settings = {20, 1e-3, 0, 8};
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct set set;
        if (seed < 5)
            random_network(&set, seed, 2000, 6000, seed & 2);
        else
            random_pairs(&set, seed, 6000, false, false);
        const uint64_t alone = checksum_of(&set, settings, (struct variant){.threads = 1}, NULL);
        CHECK(checksum_of(&set, settings, (struct variant){NULL, &schedule_colour, .threads = 3},
                          NULL) == alone);
        CHECK(checksum_of(&set, settings, (struct variant){NULL, forced_tiles(), 5, .tile = 20},
                          NULL) == alone);
        set_release(&set);
    }
}

static void *solve_on_own_thread(void *used)
{
    *(int *)used = threads_used(&schedule_tiled, 2);
    return NULL;
}

TEST(separate_solvers_work_from_separate_threads)
{
    pthread_t threads[4];
    int used[4];
    make_pile();
    for (size_t k = 0; k < 4; k++)
        CHECK(pthread_create(&threads[k], NULL, solve_on_own_thread, &used[k]) == 0);
    for (size_t k = 0; k < 4; k++)
        CHECK(pthread_join(threads[k], NULL) == 0 && used[k] == 2);
}

static void set_hostile_mode(void)
{
    fesetround(FE_UPWARD);
#ifdef __x86_64__
    /* Flush subnormals, and trap on invalid operations and division by zero. */
    _mm_setcsr((_mm_getcsr() | 0x8040) & ~0x2bfu);
#endif
}

static bool mode_is_hostile(void)
{
#ifdef __x86_64__
    if ((_mm_getcsr() & 0xe2c0) != 0xc040)
        return false;
#endif
    return fegetround() == FE_UPWARD;
}

TEST(the_callers_floating_point_mode_neither_matters_nor_changes)
{
    int kept = 0;
    make_pile();
#pragma omp parallel num_threads(3)
    set_hostile_mode();
    set_hostile_mode(); /* libomp undoes what a region does to the first thread */
    int used = threads_used(&schedule_tiled, 3);
#pragma omp parallel num_threads(3) reduction(+ : kept)
    {
        kept += mode_is_hostile();
        fesetenv(FE_DFL_ENV);
    }
    fesetenv(FE_DFL_ENV);
    CHECK(used == 3 && kept == 3);
}

TEST(threads_are_pinned_only_when_asked_and_only_for_the_call)
{
    struct cpu_mask before;
    carom_outcome outcome;
    int kept = 0;
    make_pile();
    affinity_allowed(&before);
    for (carom_placement placement = CAROM_PLACEMENT_NONE; placement <= CAROM_PLACEMENT_SPREAD;
         placement++) {
        CHECK(solve_pile((struct variant){.threads = 2, .placement = placement}, &outcome) == 2);
        CHECK(outcome.pinned == (placement != CAROM_PLACEMENT_NONE));
    }
#pragma omp parallel num_threads(2) reduction(+ : kept)
    {
        struct cpu_mask after;
        affinity_allowed(&after);
        kept += memcmp(&before, &after, sizeof after) == 0;
    }
    CHECK(kept == 2);
}

TEST(a_forked_child_solves_on_one_thread_instead_of_hanging)
{
    make_pile();
    CHECK(threads_used(&schedule_tiled, 3) == 3);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(threads_used(&schedule_tiled, 3) == 1 && team_obstacle() ? 0 : 1);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "limited") == 0)
        return !three_of_sixteen_give_the_same_bits();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_solver_works_inside_the_callers_parallel_region),
        cmocka_unit_test(a_team_smaller_than_planned_gives_the_same_bits),
        cmocka_unit_test(sixty_four_threads_give_the_same_bits),
        cmocka_unit_test(every_path_through_a_team_gives_the_same_bits),
        cmocka_unit_test(separate_solvers_work_from_separate_threads),
        cmocka_unit_test(the_callers_floating_point_mode_neither_matters_nor_changes),
        cmocka_unit_test(threads_are_pinned_only_when_asked_and_only_for_the_call),
        cmocka_unit_test(a_forked_child_solves_on_one_thread_instead_of_hanging),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
