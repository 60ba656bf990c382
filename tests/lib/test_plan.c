/* Tiles, seams, the overflow's levels, planning on threads, and what the defaults choose. */
#include "engine_world.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static uint64_t on_scalar(const struct set *set, struct settings settings)
{
    return checksum_of(set, settings,
                       (struct variant){kernel_table[0], &schedule_colour, .threads = 1}, NULL);
}

static void expect_verified(const struct set *set, struct settings settings, struct variant variant)
{
    struct verifier verifier;
    struct verdict verdict;
    struct failure failure;
    EXPECT(verifier_open(&verifier, shared_solver(), set, settings, &failure) &&
               verify_variant(&verifier, variant, &verdict, &failure),
           "%s", failure.text);
    EXPECT(verdict_fault(&verdict) == CHECKS, "%s", verdict.findings[verdict_fault(&verdict)].text);
    verifier_close(&verifier);
}

/* Momentum also does work on the bodies, each of which must have one owner among the tiles. */
TEST(any_tile_size_and_count_of_parts_keeps_the_bits)
{
    struct random random = {13};
    size_t with_many_seams = 0, in_input_order = 0, sorted = 0;
    for (size_t trial = 0; trial < 48; trial++) {
        static const char *const kinds[] = {"hex", "pile", "bricks", "chain", "islands", "drum"};
        char recipe[64];
        struct set set;
        struct settings settings = with_sweeps(1 + (int)random_below(&random, 9));
        snprintf(recipe, sizeof recipe, "%s:%u,shuffle=%d", kinds[trial % COUNT_OF(kinds)],
                 2000 + random_below(&random, 6000), trial % 5 == 0);
        generate_or_fail(&set, recipe);
        settings.method = trial % 4 ? &method_momentum : NULL;
        const uint64_t expected = on_scalar(&set, settings);
        const struct variant variant = {NULL, forced_tiles(), 1 + (int)random_below(&random, 6),
                                        .tile = 30 + (int)random_below(&random, 700)};
        EXPECT(checksum_of(&set, settings, variant, NULL) == expected,
               "%s on %d threads with tiles of %d", recipe, variant.threads, variant.tile);
        const struct plan *plan = solver_plan(shared_solver());
        with_many_seams += plan->parts > 2;
        in_input_order += plan->tiles_follow_rows;
        sorted += !plan->tiles_follow_rows;
        set_release(&set);
    }
    CHECK(with_many_seams > 5 && in_input_order > 5 && sorted > 5);
}

/* The work of finding a tile that is ready grows with the square of the reach. */
TEST(a_small_tile_has_no_more_neighbours_in_a_larger_set)
{
    const char *const recipes[] = {"pile:8k", "pile:64k", "hex:64k,shuffle=1", "spheres:64k"};
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        struct set set;
        generate_or_fail(&set, recipes[k]);
        const uint64_t expected = on_scalar(&set, with_sweeps(2));
        CHECK(checksum_of(&set, with_sweeps(2),
                          (struct variant){NULL, &schedule_tiled, 1, .tile = 4}, NULL) == expected);
        /* A contact slides by at most a front for each colour, and a front is four tiles. */
        const struct plan *plan = solver_plan(shared_solver());
        EXPECT(plan->tiles > 1 && plan->reach <= 4 * (plan->colours + 1), "%s: %zu tiles reach %zu",
               recipes[k], plan->tiles, plan->reach);
        set_release(&set);
    }
}

TEST(a_kept_plan_is_stale_just_when_a_new_one_would_have_other_manifolds)
{
    struct random random = {18};
    int gained = 0, lost = 0, kept = 0;
    carom_solver *solver = new_solver((struct variant){.threads = 2}, "manifold"),
                 *fresh = new_solver((struct variant){.threads = 1}, "manifold");
    for (uint64_t trial = 0; trial < 300; trial++) {
        const bool steps = trial & 1;
        struct engine_world world = random_world(trial, 8, 2 + trial % 9, 4, false, false);
        struct engine_contact *row = &world.contact[1 + random_below(&random, 1 + trial % 9)];
        const carom_bodies bodies = bodies_of(&world, steps);
        const carom_contacts contacts = contacts_of(&world, steps);
        const bool joins = trial & 2;
        row->nx = joins ? -row[-1].nx : row[-1].nx;
        row->ny = joins ? -row[-1].ny : row[-1].ny;
        EXPECT_OK(solver, carom_plan(solver, &bodies, &contacts));
        row->nx = -row->nx;
        row->ny = -row->ny;

        struct engine_world before = copy_world(&world), want = copy_world(&world);
        EXPECT_OK(fresh,
                  steps ? step_world(fresh, &want, NULL, NULL) : solve_world(fresh, &want, NULL));
        const bool holds =
            memcmp(solver_plan(solver)->joined, solver_plan(fresh)->joined, world.contacts) == 0;
        CHECK((steps ? carom_step(solver, &bodies, &contacts, STEP_SECONDS, NULL, NULL)
                     : carom_solve(solver, &bodies, &contacts, NULL)) ==
              (holds ? CAROM_OK : CAROM_STALE_PLAN));
        CHECK(worlds_are_identical(&world, holds ? &want : &before));
        ++*(holds ? &kept : joins ? &gained : &lost);
        release_world(&world);
        release_world(&before);
        release_world(&want);
    }
    CHECK(gained > 10 && lost > 10 && kept > 10);
    carom_destroy(solver);
    carom_destroy(fresh);
}

TEST(a_plan_is_stale_once_spheres_gain_or_lose_their_tensors)
{
    float v = -1;
    const int one = 1, zero = 0, world = -1;
    const carom_column ones = CAROM_SHARED(&one), zeros = CAROM_SHARED(&zero);
    const carom_contacts floor = {
        sizeof floor, 1, zeros, CAROM_SHARED(&world), zeros, zeros, ones, zeros, .nz = ones};
    carom_bodies bodies[2];
    bodies[0] = bodies[1] =
        (carom_bodies){sizeof *bodies, 1, .inv_mass = ones, .out_vz = CAROM_ARRAY(&v)};
    bodies[0].inv_inertia = ones;
    bodies[1].inv_inertia_xx = bodies[1].inv_inertia_yy = bodies[1].inv_inertia_zz = ones;
    carom_solver *solver = new_solver((struct variant){.threads = 1}, NULL);
    for (int k = 0; k < 2; k++) {
        EXPECT_OK(solver, carom_set_world(solver, world) ||
                              carom_plan(solver, &bodies[k], &floor) ||
                              carom_solve(solver, &bodies[k], &floor, NULL));
        EXPECT_ERROR(solver, carom_solve(solver, &bodies[!k], &floor, NULL), CAROM_STALE_PLAN,
                     "tensors");
    }
    carom_destroy(solver);
}

TEST(a_plan_is_stale_once_a_step_would_change_an_experiment_that_the_environment_names)
{
    if (carom_set_kernel(shared_solver(), "avx2_fma") != CAROM_OK)
        skip();
    CHECK(setenv("CAROM_KERNEL", "avx2_fma", 1) == 0);
    carom_solver *solver;
    CHECK(carom_create(&solver) == CAROM_OK && unsetenv("CAROM_KERNEL") == 0);
    struct engine_world world = random_world(1, 8, 9, 4, true, false);
    for (int steps = 0; steps < 2; steps++) {
        const carom_bodies bodies = bodies_of(&world, steps);
        const carom_contacts contacts = contacts_of(&world, steps);
        EXPECT_OK(solver,
                  carom_set_world(solver, -1) || (steps ? solve_world(solver, &world, NULL)
                                                        : step_world(solver, &world, NULL, NULL)));
        EXPECT_ERROR(solver,
                     steps ? carom_step(solver, &bodies, &contacts, STEP_SECONDS, NULL, NULL)
                           : carom_solve(solver, &bodies, &contacts, NULL),
                     CAROM_STALE_PLAN, "method");
    }
    release_world(&world);
    carom_destroy(solver);
}

TEST(a_bad_row_is_named_and_nothing_written_when_rows_are_loaded_by_tile)
{
    struct set set;
    struct solution solution;
    struct failure failure;
    generate_or_fail(&set, "hex:20k");
    CHECK(solution_create(&solution, &set));
    const uint64_t blank = solution_checksum(&solution);
    for (size_t row = 0; row < set.contacts; row += 3333) {
        reals_put(set.contact[CONTACT_FRICTION], row, -1);
        CHECK(!solve_set(shared_solver(), &set, default_settings(),
                         (struct variant){NULL, &schedule_tiled, 2, .tile = 1000}, &solution, NULL,
                         &failure));
        CHECK(solver_plan(shared_solver())->tiles_follow_rows &&
              carom_last_error(shared_solver())->row == row &&
              solution_checksum(&solution) == blank);
        reals_put(set.contact[CONTACT_FRICTION], row, 0.5);
    }
    solution_release(&solution);
    set_release(&set);
}

TEST(red_black_has_its_own_bits_on_any_count_of_threads)
{
    const char *const recipes[] = {"hex:30k", "pile:20k,shuffle=1", "drum:20k"};
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        struct set set;
        struct settings settings = with_sweeps(2);
        generate_or_fail(&set, recipes[k]);
        const uint64_t greedy = on_scalar(&set, settings);
        settings.ordering = ordering_named("red-black");
        const uint64_t expected = on_scalar(&set, settings);
        CHECK(expected != greedy);
        for (int threads = 2; threads <= 5; threads += 3)
            CHECK(checksum_of(&set, settings, (struct variant){.threads = threads}, NULL) ==
                  expected);
        expect_verified(&set, settings,
                        (struct variant){kernel_table[0], &schedule_tiled, .threads = 2});
        set_release(&set);
    }
}

TEST(a_clique_shares_vectors_in_its_overflow_and_a_star_cannot)
{
    enum { BODIES = 150, PAIRS = BODIES * (BODIES - 1) / 2 };
    const struct kernel *kernel;
    for (int is_star = 0; is_star < 2; is_star++) {
        struct set set;
        random_network(&set, 2, is_star ? PAIRS + 1 : BODIES, PAIRS, false);
        reals_put(set.body[BODY_INV_MASS], 0, 1);
        for (uint32_t a = 0, row = 0; a < BODIES; a++) {
            for (uint32_t b = a + 1; b < BODIES; b++, row++) {
                set.a[row] = is_star ? (row % 3 ? 0 : row + 1) : a;
                set.b[row] = is_star ? (row % 3 ? row + 1 : 0) : b;
            }
        }
        const uint64_t expected = on_scalar(&set, with_sweeps(2));
        EACH_EXACT_KERNEL (kernel) {
            CHECK(checksum_of(&set, with_sweeps(2), (struct variant){kernel, .threads = 1}, NULL) ==
                  expected);
            const struct plan *plan = solver_plan(shared_solver());
            size_t in_vectors = 0;
            for (size_t k = 0; k < plan->overflow_batches; k++)
                in_vectors += plan->overflow[k].is_serial
                                  ? 0
                                  : plan->overflow[k].batch.padding - plan->overflow[k].batch.begin;
            CHECK(is_star || kernel->lanes == 1
                      ? in_vectors == 0
                      : 2 * in_vectors > plan->colour_size[OVERFLOW_COLOUR]);
        }
        CHECK(checksum_of(&set, with_sweeps(2), (struct variant){.threads = 1}, NULL) == expected);
        CHECK(!is_star || solver_chosen(shared_solver()).kernel->lanes <= 4);
        set_release(&set);
    }
}

static pthread_t leader;
static atomic_size_t swept_by_leader, swept_in_all;

static void sweep_slowly_unless_leading(const struct network *net, size_t begin, size_t end)
{
    swept_in_all += end - begin;
    if (pthread_equal(pthread_self(), leader))
        swept_by_leader += end - begin;
    else
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    loops_of(kernel_table[0], MODEL_RIGID_2D, &kind_round)
        ->in_blocks[UPDATE_SWEEP](net, begin, end);
}

TEST(a_thread_takes_tiles_from_a_slower_one)
{
    struct set set;
    struct kernel kernel = *kernel_table[0];
    own_loops(&kernel, MODEL_RIGID_2D, &kind_round)->in_blocks[UPDATE_SWEEP] =
        sweep_slowly_unless_leading;
    leader = pthread_self();
    generate_or_fail(&set, "chain:100k");
    const uint64_t expected = on_scalar(&set, default_settings());
    CHECK(checksum_of(&set, default_settings(),
                      (struct variant){&kernel, &schedule_tiled, 2, .tile = 500},
                      NULL) == expected);
    EXPECT(4 * swept_by_leader > 3 * swept_in_all, "%zu of %zu", (size_t)swept_by_leader,
           (size_t)swept_in_all);
    set_release(&set);
}

static struct variant default_for(const char *recipe, int sweeps, int threads)
{
    struct set set;
    struct solution solution;
    struct view view;
    generate_or_fail(&set, recipe);
    CHECK(solution_create(&solution, &set));
    view_open(&view, &set, &solution, false);
    CHECK(plan_set(shared_solver(), &set, &view, with_sweeps(sweeps),
                   (struct variant){.threads = threads}) == CAROM_OK);
    solution_release(&solution);
    set_release(&set);
    return solver_chosen(shared_solver());
}

TEST(the_defaults_count_the_plan_and_pass_over_a_slow_wide_vector)
{
    CHECK(default_for("hex:20k", 8, 1).schedule == &schedule_colour);
    CHECK(default_for("hex:300k", 8, 1).schedule == &schedule_tiled);
    CHECK(default_for("hex:70k", 1000, 1).schedule == &schedule_tiled);
    CHECK(default_for("pile:20k,shuffle=1", 8, 0).threads == 1 &&
          !solver_plan(shared_solver())->renumbered);
    CHECK(default_for("pile:20k,shuffle=1", 8, 2).threads == 2 &&
          solver_plan(shared_solver())->renumbered);
    /* A packing of spheres keeps its numbers while it has the fronts for its threads. */
    CHECK(default_for("spheres:150k", 1000, 1).schedule == &schedule_tiled &&
          !solver_plan(shared_solver())->renumbered);
    CHECK(default_for("spheres:150k", 1000, 2).threads == 2 &&
          solver_plan(shared_solver())->renumbered);
    /* Skylake and Zen 4; Ice Lake and Zen 5. */
    CHECK(is_slow_at_avx512(6, 85) && is_slow_at_avx512(25, 17) && !is_slow_at_avx512(6, 106) &&
          !is_slow_at_avx512(26, 2));
    CHECK(!cpu_is_slow_at_avx512() || !(default_for("hex:20k", 8, 1).kernel->needs & NEEDS_AVX512));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_tile_size_and_count_of_parts_keeps_the_bits),
        cmocka_unit_test(a_small_tile_has_no_more_neighbours_in_a_larger_set),
        cmocka_unit_test(a_kept_plan_is_stale_just_when_a_new_one_would_have_other_manifolds),
        cmocka_unit_test(a_plan_is_stale_once_spheres_gain_or_lose_their_tensors),
        cmocka_unit_test(
            a_plan_is_stale_once_a_step_would_change_an_experiment_that_the_environment_names),
        cmocka_unit_test(a_bad_row_is_named_and_nothing_written_when_rows_are_loaded_by_tile),
        cmocka_unit_test(red_black_has_its_own_bits_on_any_count_of_threads),
        cmocka_unit_test(a_clique_shares_vectors_in_its_overflow_and_a_star_cannot),
        cmocka_unit_test(a_thread_takes_tiles_from_a_slower_one),
        cmocka_unit_test(the_defaults_count_the_plan_and_pass_over_a_slow_wide_vector),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
