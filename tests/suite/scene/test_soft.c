/* The soft scheme, and the scenes that run on it. */
#include "scenes.h"

#include "suite/scene/simulate/running_scene.h"

static struct stepping soft(double gravity, double friction, double restitution)
{
    return (struct stepping){.dt = 1.0 / 60,
                             .gravity = gravity,
                             .material = {friction, restitution, 0},
                             .soft = true,
                             .settings = default_settings()};
}

static void run_or_fail(struct set *set, struct variant variant, size_t steps)
{
    struct failure failure;
    solver_use(shared_solver(), variant);
    EXPECT(run_scene(set, shared_solver(), settings_for(open_settings(), set), steps, &failure),
           "%s", failure.text);
}

static struct quality quality_of(const char *recipe, struct set *now)
{
    struct set start;
    struct quality quality;
    struct failure failure;
    generate_or_fail(&start, recipe);
    EXPECT(measure_quality(&start, now, &quality, &failure), "%s", failure.text);
    set_release(&start);
    set_release(now);
    return quality;
}

static struct quality quality_after(const char *recipe, size_t steps)
{
    struct set set;
    generate_or_fail(&set, recipe);
    run_or_fail(&set, (struct variant){.threads = 1}, steps);
    return quality_of(recipe, &set);
}

TEST(pyramids_and_heaps_stand)
{
    static const char *const recipes[] = {"pyramid:1180", "pyramid:1180,shuffle=1", "heap:400"};
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        const struct quality q = quality_after(recipes[k], 360);
        EXPECT(q.sinking > 0.01 && q.sinking < (k < 2 ? 0.033 : 0.15) &&
                   q.overlap < (k < 2 ? 0.005 : 0.03) && q.speed < 0.005,
               "%s sinks %g, overlaps by %g and moves at %g", recipes[k], q.sinking, q.overlap,
               q.speed);
    }
}

TEST(quality_is_measured_from_places_and_velocities)
{
    struct set set;
    generate_or_fail(&set, "pyramid:10");
    set.shape[SHAPE_Y][3] -= 0.125;
    set.shape[SHAPE_ANGLE][3] = PI / 2;
    set.body[BODY_OMEGA].singles[1] = 2;
    const struct quality quality = quality_of("pyramid:10", &set);
    CHECK(quality.sinking == 0.125 && fabs(quality.overlap - 0.125) < 1e-9 &&
          fabs(quality.speed - sqrt(2)) < 0.002);
}

TEST(a_whole_pyramid_has_the_contacts_that_its_boxes_make)
{
    struct set set;
    generate_or_fail(&set, "pyramid:59800,shuffle=1");
    CHECK(set.bodies == 2 * 5050 + 1);
    for (size_t row = 0; row < set.contacts; row += 2)
        CHECK(set.a[row] == set.a[row + 1] && set.b[row] == set.b[row + 1]);
    run_or_fail(&set, (struct variant){.threads = 1}, 0);
    CHECK(set.contacts == 59800);
    set_release(&set);
}

TEST(a_thrown_box_comes_to_lie_on_a_side)
{
    for (int k = 0; k < 8; k++) {
        struct set set = {.outline = OUTLINE_BOXES};
        struct world world;
        put_body(&set, (struct body){.length = 400});
        put_body(&set, (struct body){0, 3, 0.25, 2, 0.4 * k, 1, 1, -10.0 * k, k});
        begin_or_fail(&world, &set, soft(10, 0.6, 0));
        while (world.steps < 400)
            step_or_fail(&world);
        const double y = set.shape[SHAPE_Y][1];
        EXPECT(fmin(fabs(y - 0.25), fabs(y - 1)) < 1e-3 && world_energy(&world).kinetic < 1e-6,
               "box %d ends at height %g", k, y);
        end_scene(&world);
    }
}

TEST(a_ball_bounces_to_the_height_that_its_restitution_gives)
{
    struct set set = {.bodies = 0};
    struct world world;
    put_body(&set, (struct body){.length = 10});
    put_body(&set, (struct body){.y = 5.5, .radius = 0.5, .mass = 1});
    begin_or_fail(&world, &set, soft(10, 0, 0.8));
    const double energy = total_energy(&world);
    while (world.impacts == 0 && world.steps < 100) {
        CHECK(fabs(total_energy(&world) - energy) < 1e-3);
        step_or_fail(&world);
    }
    while (set.body[BODY_VY].singles[1] > 0)
        step_or_fail(&world);
    /* It may turn a sub-step's travel, 0.04, above the floor, and keeps 0.36 of that height. */
    CHECK(world.impacts == 1 && fabs(set.shape[SHAPE_Y][1] - 0.5 - 0.64 * 5) < 0.02);
    end_scene(&world);
}

TEST(fast_balls_and_those_that_they_strike_stay_within_thin_walls)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        struct set set = {.bodies = 0};
        struct world world;
        struct random random = {seed};
        for (int k = 0; k < 4; k++) {
            const struct vector out = direction_of(k * PI / 2);
            put_body(&set, (struct body){3 * out.x, 3 * out.y, 0, 6, (k + 1) * PI / 2});
        }
        for (int k = 0; k < 5; k++)
            put_body(&set, (struct body){k - 2, random_between(&random, -2, 2), 0.3, 0, 0, 1,
                                         k % 2 * random_between(&random, -500, 500),
                                         k % 2 * random_between(&random, -500, 500)});
        begin_or_fail(&world, &set, soft(10, 0.3, (double)(seed % 3) / 2));
        while (world.steps < 60) {
            step_or_fail(&world);
            for (size_t ball = 4; ball < set.bodies; ball++)
                EXPECT(fabs(set.shape[SHAPE_X][ball]) < 3 && fabs(set.shape[SHAPE_Y][ball]) < 3,
                       "seed %d: ball %zu is out at step %zu", (int)seed, ball, world.steps);
        }
        end_scene(&world);
    }
}

TEST(rods_and_capsules_come_to_lie_on_the_floor)
{
    for (int k = 0; k < 6; k++) {
        struct set set = {.bodies = 0};
        struct world world;
        const double radius = k % 2 * 0.2;
        put_body(&set, (struct body){.length = 100});
        put_body(&set, (struct body){0, 2, radius, 2, 0.25 * k, 1});
        begin_or_fail(&world, &set, soft(10, 0.6, 0));
        while (world.steps < 300)
            step_or_fail(&world);
        EXPECT(fabs(set.shape[SHAPE_Y][1] - fmax(radius, 0.01)) < 1e-3, "rod %d ends at height %g",
               k, set.shape[SHAPE_Y][1]);
        end_scene(&world);
    }
}

/* A uniform disc slows at 2/3 of gravity times the length over its radius. */
TEST(a_disc_rolls_over_seams_and_slows_by_its_rolling_resistance)
{
    struct set set = {.bodies = 0};
    struct world world;
    struct stepping stepping = soft(10, 0.6, 0);
    stepping.rolling_resistance = 0.03;
    put_body(&set, (struct body){.y = 0.5, .radius = 0.5, .mass = 1, .vx = 4, .omega = -8});
    for (int k = 0; k < 10; k++)
        put_body(&set, (struct body){.x = k, .length = 1});
    begin_or_fail(&world, &set, stepping);
    while (world.steps < 120)
        step_or_fail(&world);
    EXPECT(fabs(set.body[BODY_VX].singles[0] - 3.2) < 0.02, "it rolls at %g",
           set.body[BODY_VX].singles[0]);
    end_scene(&world);
}

static uint64_t bits_after(const char *recipe, struct variant variant, size_t runs, size_t steps)
{
    struct set set;
    generate_or_fail(&set, recipe);
    shake(&set, 3, 1);
    for (size_t k = 0; k < runs; k++)
        run_or_fail(&set, variant, steps);
    const uint64_t bits = set_checksum(&set);
    set_release(&set);
    return bits;
}

TEST(no_kernel_thread_or_restart_changes_a_bit)
{
    static const char *const recipes[] = {"pyramid:301", "heap:300,shuffle=1",
                                          "boxes:80,state=step"};
    const struct kernel *kernel;
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        const uint64_t expected = bits_after(recipes[k], (struct variant){.threads = 1}, 1, 30);
        CHECK(bits_after(recipes[k], (struct variant){.threads = 1}, 30, 1) == expected);
        EACH_EXACT_KERNEL (kernel)
            CHECK(kernel->experiment ||
                  bits_after(recipes[k], (struct variant){kernel, forced_tiles(), 3, .tile = 40}, 1,
                             30) == expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pyramids_and_heaps_stand),
        cmocka_unit_test(quality_is_measured_from_places_and_velocities),
        cmocka_unit_test(a_whole_pyramid_has_the_contacts_that_its_boxes_make),
        cmocka_unit_test(a_thrown_box_comes_to_lie_on_a_side),
        cmocka_unit_test(a_ball_bounces_to_the_height_that_its_restitution_gives),
        cmocka_unit_test(fast_balls_and_those_that_they_strike_stay_within_thin_walls),
        cmocka_unit_test(rods_and_capsules_come_to_lie_on_the_floor),
        cmocka_unit_test(a_disc_rolls_over_seams_and_slows_by_its_rolling_resistance),
        cmocka_unit_test(no_kernel_thread_or_restart_changes_a_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
