/* The caller's own threads, however badly they behave, in a build with OpenMP or without. */
#include "engine_world.h"

#include <pthread.h>
#include <sched.h>

enum { WORKERS = 3 };
enum behaviour {
    PROMPT,
    ONE_ONLY,
    NEVER,
    INLINE_AT_START,
    INLINE_AT_WAIT,
    BLOCKS_AT_START,
    BEHAVIOURS
};

struct pool_task {
    pthread_t thread;
    carom_task *task;
    void *work;
    int index;
};

struct test_pool {
    enum behaviour behaviour;
    struct pool_task tasks[WORKERS];
    int count, running, starts, waits;
};

static void *run_task(void *context)
{
    const struct pool_task *task = context;
    task->task(task->work, task->index);
    return NULL;
}

static void join_threads(struct test_pool *pool)
{
    while (pool->running > 0)
        CHECK(pthread_join(pool->tasks[--pool->running].thread, NULL) == 0);
}

static void *start(void *context, carom_task *task, void *work, int count)
{
    struct test_pool *pool = context;
    const enum behaviour behaviour = pool->behaviour;
    CHECK(count > 0 && count <= WORKERS && pool->starts++ == pool->waits);
    pool->count = count;
    for (int k = 0; k < count; k++) {
        struct pool_task *queued = &pool->tasks[k];
        *queued = (struct pool_task){.task = task, .work = work, .index = count - 1 - k};
        if (behaviour == INLINE_AT_START)
            run_task(queued);
        if (behaviour == PROMPT || behaviour == BLOCKS_AT_START ||
            (behaviour == ONE_ONLY && k == 0))
            CHECK(pthread_create(&pool->tasks[pool->running++].thread, NULL, run_task, queued) ==
                  0);
    }
    if (behaviour == BLOCKS_AT_START)
        join_threads(pool);
    return pool->tasks;
}

static void wait_for_tasks(void *context, void *started)
{
    struct test_pool *pool = context;
    CHECK(started == pool->tasks && ++pool->waits == pool->starts);
    for (int k = 0; pool->behaviour == INLINE_AT_WAIT && k < pool->count; k++)
        run_task(&pool->tasks[k]);
    join_threads(pool);
}

static carom_executor executor_of(struct test_pool *pool)
{
    return (carom_executor){sizeof(carom_executor), WORKERS, start, wait_for_tasks, pool};
}

TEST(any_pool_gives_the_bits_of_one_thread)
{
    for (int k = 0; k < 4 * BEHAVIOURS; k++) {
        const bool steps = k & 1;
        struct test_pool pool = {(enum behaviour)(k / 4)};
        const carom_executor executor = executor_of(&pool);
        carom_solver *alone = new_solver((struct variant){.threads = 1}, "manifold");
        carom_solver *pooled = new_solver(
            (struct variant){.schedule = k & 2 ? forced_tiles() : &schedule_colour, .tile = 300},
            "manifold");
        struct engine_world world = random_world((uint64_t)k, 8000, 24000, 40, false, k % 3 == 0),
                            want = copy_world(&world);
        carom_outcome outcome = {sizeof outcome};
        EXPECT_OK(pooled,
                  carom_set_executor(pooled, &executor) || carom_set_threads(pooled, WORKERS + 1));
        EXPECT_OK(pooled, steps ? step_world(pooled, &world, NULL, &outcome)
                                : solve_world(pooled, &world, &outcome));
        EXPECT_OK(alone,
                  steps ? step_world(alone, &want, NULL, NULL) : solve_world(alone, &want, NULL));
        CHECK(worlds_are_identical(&world, &want) && pool.count == WORKERS &&
              pool.waits == pool.starts);
        CHECK(outcome.threads <= (pool.behaviour == PROMPT     ? 4
                                  : pool.behaviour == ONE_ONLY ? 2
                                                               : 1));
        release_world(&world);
        release_world(&want);
        carom_destroy(alone);
        carom_destroy(pooled);
    }
}

TEST(so_does_it_for_a_local_problem)
{
    struct set set;
    struct settings settings = with_sweeps(9);
    settings.method = &method_momentum;
    generate_or_fail(&set, "hex:6k,local=1");
    const uint64_t expected = checksum_of(&set, settings, (struct variant){.threads = 1}, NULL);
    for (int k = 0; k < BEHAVIOURS; k++) {
        struct test_pool pool = {(enum behaviour)k};
        const carom_executor executor = executor_of(&pool);
        EXPECT_OK(shared_solver(), carom_set_executor(shared_solver(), &executor));
        CHECK(checksum_of(&set, settings, (struct variant){.threads = WORKERS + 1}, NULL) ==
              expected);
        CHECK(pool.count == WORKERS && pool.waits == pool.starts);
    }
    EXPECT_OK(shared_solver(), carom_set_executor(shared_solver(), NULL));
    set_release(&set);
}

static pthread_t caller;
static atomic_bool worker_swept;

/* The caller holds back, so that a worker that can help is sure to. */
static void sweep_once_a_worker_has(const struct network *net, size_t begin, size_t end)
{
    if (!pthread_equal(pthread_self(), caller))
        worker_swept = true;
    for (uint64_t since = clock_ns(); !worker_swept && clock_ns() - since < 20000000;)
        sched_yield();
    loops_of(kernel_table[0], MODEL_RIGID_2D, &kind_round)
        ->in_blocks[UPDATE_SWEEP](net, begin, end);
}

TEST(a_pools_workers_do_a_share)
{
    struct kernel kernel = *kernel_table[0];
    own_loops(&kernel, MODEL_RIGID_2D, &kind_round)->in_blocks[UPDATE_SWEEP] =
        sweep_once_a_worker_has;
    struct test_pool pool = {PROMPT};
    const carom_executor executor = executor_of(&pool);
    carom_solver *solver =
        new_solver((struct variant){&kernel, &schedule_colour, WORKERS + 1}, NULL);
    struct engine_world world = random_world(1, 8000, 24000, 40, true, false);
    caller = pthread_self();
    EXPECT_OK(solver, carom_set_executor(solver, &executor));
    for (int tries = 0; tries < 5 && !worker_swept; tries++)
        EXPECT_OK(solver, solve_world(solver, &world, NULL));
    CHECK(worker_swept);

    const int starts = pool.starts;
    EXPECT_OK(solver, carom_set_executor(solver, NULL) || solve_world(solver, &world, NULL));
    CHECK(pool.starts == starts);
    release_world(&world);
    carom_destroy(solver);
}

TEST(a_pools_workers_set_the_default_count_of_threads)
{
    struct set set;
    struct test_pool pool = {PROMPT};
    const carom_executor executor = executor_of(&pool);
    generate_or_fail(&set, "hex:40k");
    EXPECT_OK(shared_solver(), carom_set_executor(shared_solver(), &executor));
    checksum_of(&set, with_sweeps(1), (struct variant){.threads = 0}, NULL);
    CHECK(pool.count == WORKERS);
    EXPECT_OK(shared_solver(), carom_set_executor(shared_solver(), NULL));
    set_release(&set);
}

struct intruder {
    carom_solver *solver;
    int visits;
};

static void try_every_call(struct intruder *self)
{
    carom_solver *s = self->solver;
    /* Any call that was let in would refuse its arguments, or succeed. */
    const carom_status statuses[] = {carom_plan(s, NULL, NULL),
                                     carom_solve(s, NULL, NULL, NULL),
                                     carom_solve_pairs(s, NULL, NULL),
                                     carom_plan_local(s, NULL),
                                     carom_solve_local(s, NULL, NULL),
                                     carom_step(s, NULL, NULL, 1, NULL, NULL),
                                     carom_begin(s, NULL, NULL),
                                     carom_begin_step(s, NULL, NULL, 1),
                                     carom_run_pass(s, CAROM_PASS_SWEEP, 1),
                                     carom_read_bodies(s, NULL),
                                     carom_write_bodies(s, NULL),
                                     carom_change_biases(s, NULL),
                                     carom_end(s, NULL, NULL, NULL),
                                     carom_cancel(s),
                                     carom_capture(s, NULL, NULL, NULL),
                                     carom_capture_pairs(s, NULL, NULL),
                                     carom_capture_step(s, NULL, NULL, 1, NULL),
                                     carom_set_sweeps(s, 1),
                                     carom_set_tolerance(s, 1),
                                     carom_set_relative_tolerance(s, 1),
                                     carom_set_method(s, "momentum"),
                                     carom_set_precision(s, CAROM_DOUBLE),
                                     carom_set_check_every(s, 1),
                                     carom_set_bounce_below(s, 0),
                                     carom_set_substeps(s, 1),
                                     carom_set_softness(s, 1, 1, 1),
                                     carom_set_bounce_speed(s, 0),
                                     carom_set_ordering(s, NULL),
                                     carom_set_world(s, 0),
                                     carom_set_measures(s, 0),
                                     carom_set_kernel(s, NULL),
                                     carom_set_schedule(s, NULL),
                                     carom_set_threads(s, 1),
                                     carom_set_placement(s, CAROM_PLACEMENT_NONE),
                                     carom_set_tile(s, 0),
                                     carom_set_executor(s, NULL),
                                     carom_set_profile(s, NULL)};
    for (size_t k = 0; k < COUNT_OF(statuses); k++)
        EXPECT(statuses[k] == CAROM_OUT_OF_ORDER, "call %zu gave %d", k, statuses[k]);
    carom_destroy(s);
    CHECK(strstr(carom_last_error(s)->message, "called back") &&
          strstr(carom_explain(s), "called back"));
    self->visits++;
}

static void *intrude_at_start(void *context, carom_task *task, void *work, int count)
{
    (void)task, (void)work, (void)count;
    try_every_call(context);
    return NULL;
}

static void intrude_at_wait(void *context, void *started)
{
    (void)started;
    try_every_call(context);
}

static int intrude_as_joint(void *context, carom_pass pass, double substep,
                            carom_body_state *states)
{
    (void)pass, (void)substep, (void)states;
    try_every_call(context);
    return 0;
}

/* A solve, a step with joints and an open solve, one after another. */
static void run_each_kind(struct intruder *intruder, struct engine_world *world)
{
    carom_solver *solver = intruder->solver;
    const carom_bodies bodies = bodies_of(world, false);
    const carom_contacts contacts = contacts_of(world, false);
    carom_body_state state;
    const carom_chosen_bodies chosen = {sizeof chosen, 1, contacts.a, &state};
    const carom_joints joints = {sizeof joints, &chosen, intrude_as_joint, intruder};
    EXPECT_OK(solver, step_world(solver, world, &joints, NULL) ||
                          solve_world(solver, world, NULL) ||
                          carom_begin(solver, &bodies, &contacts) ||
                          carom_run_pass(solver, CAROM_PASS_SWEEP, 2) ||
                          carom_end(solver, &bodies, &contacts, NULL));
    world->contact[7].friction = -1;
    EXPECT_ERROR(solver, carom_solve(solver, &bodies, &contacts, NULL), CAROM_BAD_VALUE, "row 7");
}

TEST(every_call_from_a_callback_is_refused_and_the_outer_call_is_unharmed)
{
    struct intruder alone = {new_solver((struct variant){.threads = 1}, NULL)},
                    pooled = {new_solver((struct variant){.threads = 2}, NULL)};
    const carom_executor executor = {sizeof executor, 1, intrude_at_start, intrude_at_wait,
                                     &pooled};
    struct engine_world world = random_world(1, 100, 300, 40, true, false),
                        want = copy_world(&world);
    EXPECT_OK(pooled.solver, carom_set_executor(pooled.solver, &executor));
    run_each_kind(&alone, &want);
    run_each_kind(&pooled, &world);
    CHECK(worlds_are_identical(&world, &want) && alone.visits > 0 && pooled.visits > alone.visits);

    struct set pairs;
    struct solution solution;
    struct failure failure;
    const int visits = pooled.visits;
    random_pairs(&pairs, 1, 300, false, true);
    CHECK(solution_create(&solution, &pairs) &&
          solve_set(pooled.solver, &pairs, default_settings(), (struct variant){.threads = 2},
                    &solution, NULL, &failure));
    CHECK(pooled.visits == visits + 2 &&
          solution_checksum(&solution) ==
              checksum_of(&pairs, default_settings(), (struct variant){.threads = 1}, NULL));
    solution_release(&solution);
    set_release(&pairs);
    release_world(&world);
    release_world(&want);
    carom_destroy(alone.solver);
    carom_destroy(pooled.solver);
}

TEST(an_incomplete_executor_is_refused)
{
    carom_solver *solver = shared_solver();
    carom_executor executor = executor_of(NULL);
    executor.wait = NULL;
    EXPECT_ERROR(solver, carom_set_executor(solver, &executor), CAROM_BAD_ARGUMENT,
                 "wait is missing");
    executor.workers = -1;
    EXPECT_ERROR(solver, carom_set_executor(solver, &executor), CAROM_BAD_ARGUMENT,
                 "workers is -1");
    executor.size = 0;
    EXPECT_ERROR(solver, carom_set_executor(solver, &executor), CAROM_BAD_ARGUMENT, "size");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_pool_gives_the_bits_of_one_thread),
        cmocka_unit_test(so_does_it_for_a_local_problem),
        cmocka_unit_test(a_pools_workers_do_a_share),
        cmocka_unit_test(a_pools_workers_set_the_default_count_of_threads),
        cmocka_unit_test(every_call_from_a_callback_is_refused_and_the_outer_call_is_unharmed),
        cmocka_unit_test(an_incomplete_executor_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
