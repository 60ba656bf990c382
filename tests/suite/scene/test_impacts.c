/* A step catches every impact that happens within it, and invents none. */
#include "scenes.h"

static const double dt = 1.0 / 60;

static struct stepping stepping_with(double gravity, double friction, double restitution)
{
    return (struct stepping){dt, gravity, 0, {friction, restitution, 0}, 200};
}

/* In a periodic box, to b's nearest image. Negative if the segments cross. */
static double distance_between(const struct set *set, struct shape a, struct shape b)
{
    if (set->box.periodic[0]) {
        b.centre.x += set->box.lx * round((a.centre.x - b.centre.x) / set->box.lx);
        b.centre.y += set->box.ly * round((a.centre.y - b.centre.y) / set->box.ly);
    }
    struct contact_point manifold[2];
    CHECK(geometry_2d.collide(&a, &b, INFINITY, manifold) > 0);
    return manifold[0].crossed ? -1 : manifold[0].distance;
}

static bool last_body_is_clear(const struct set *set)
{
    const struct shape last = geometry_2d.shape_of(set, set->bodies - 1);
    for (size_t body = 0; body + 1 < set->bodies; body++)
        if (distance_between(set, last, geometry_2d.shape_of(set, body)) <
            last.radius + set->shape[SHAPE_RADIUS][body] + 1e-3)
            return false;
    return true;
}

enum { BODIES = 14 };
enum setting { DISCS, CAPSULES, BARE_RODS, MOVING_BOX, PADDLE, PERIODIC, SETTINGS };

static void fill_box(struct set *set, struct random *random, enum setting setting, double speed,
                     double heaviest)
{
    if (setting == PERIODIC)
        set->box = (struct box){-5, -5, 10, 10, 0, {true, true}};
    for (int side = -5; setting != PERIODIC && side <= 5; side += 10) {
        put_body(set, (struct body){0, side, 0, 12, 0, .vx = setting == MOVING_BOX ? speed : 0});
        put_body(set,
                 (struct body){side, 0, 0, 12, PI / 2, .vx = setting == MOVING_BOX ? speed : 0});
    }
    if (setting == PADDLE)
        put_body(set, (struct body){.length = 6, .omega = speed / 5});
    while (set->bodies < BODIES) {
        struct body body = {.x = random_between(random, -4, 4)};
        body.y = random_between(random, -4, 4);
        body.radius = any_scale(random, 0.03, 0.7);
        body.mass = any_scale(random, 1, heaviest);
        body.vx = random_between(random, -speed, speed);
        body.vy = random_between(random, -speed, speed);
        if ((setting == CAPSULES || setting == BARE_RODS) && set->bodies % 2) {
            body.radius = setting == CAPSULES ? body.radius / 5 : 0;
            body.length = any_scale(random, 0.3, 1.8);
            body.angle = random_between(random, 0, 7);
            body.omega = random_between(random, -speed, speed);
        }
        put_body(set, body);
        set->bodies -= !last_body_is_clear(set);
    }
}

/* Looks at a pair often enough that it cannot close by a fifth of `least` unseen. */
static bool stays_apart(const struct set *set, const struct shape *before, const double *turns,
                        size_t a, size_t b, double least)
{
    const struct vector travel = minus(minus(centre_of(set, a), before[a].centre),
                                       minus(centre_of(set, b), before[b].centre));
    const struct moving_pair pair = {
        before[a], before[b], {travel, {.z = turns[a]}}, {.omega.z = turns[b]}};
    const double speed = norm(travel) + fabs(turns[a]) * before[a].half_length +
                         fabs(turns[b]) * before[b].half_length;
    for (double time = 0;;) {
        const struct moving_pair now = pair_after(&pair, time);
        const double distance = distance_between(set, now.a, now.b);
        if (distance < least || time == 1)
            return distance >= least;
        time = fmin(time + fmax(distance - 0.8 * least, 1e-3) / speed, 1);
    }
}

static void expect_no_tunnelling(struct world *world, size_t steps, uint64_t seed)
{
    const struct set *set = world->set;
    CHECK(set->bodies <= BODIES);
    while (world->steps < steps) {
        struct shape before[BODIES];
        double turns[BODIES];
        for (size_t body = 0; body < set->bodies; body++) {
            before[body] = geometry_2d.shape_of(set, body);
            turns[body] = -set->shape[SHAPE_ANGLE][body];
        }
        struct failure failure;
        EXPECT(world_step_part(world, &failure), "%s", failure.text);
        for (size_t a = 0; a < set->bodies; a++) {
            turns[a] += set->shape[SHAPE_ANGLE][a];
            for (size_t b = 0; b < a; b++)
                EXPECT((before[a].fixed && before[b].fixed) ||
                           stays_apart(set, before, turns, a, b,
                                       0.7 * (before[a].radius + before[b].radius)),
                       "seed %d, step %zu: %zu sinks into %zu", (int)seed, world->steps, a, b);
        }
    }
}

TEST(nothing_tunnels_at_up_to_a_hundred_radii_a_step)
{
    size_t impacts = 0;
    for (uint64_t seed = 0; seed < 24 * SETTINGS; seed++) {
        struct random random = {seed};
        struct set set = {.bodies = 0};
        struct world world;
        const uint64_t mix = seed / SETTINGS;
        fill_box(&set, &random, seed % SETTINGS, any_scale(&random, 5, 200), mix < 12 ? 3 : 1000);
        begin_or_fail(
            &world, &set,
            stepping_with(mix % 2 ? 10 : 0, mix % 4 < 2 ? 0 : 0.5, (double)(mix % 3) / 2));
        expect_no_tunnelling(&world, 15, seed);
        impacts += world.impacts;
        end_scene(&world);
    }
    EXPECT(impacts > 5000, "only %zu impacts", impacts);
}

TEST(an_elastic_gas_keeps_its_energy_with_or_without_gravity)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        struct random random = {seed};
        struct set set = {.bodies = 0};
        struct world world;
        fill_box(&set, &random, seed % 2 ? DISCS : CAPSULES, 20, 10);
        begin_or_fail(&world, &set, stepping_with(seed % 3 ? 10 : 0, 0, 1));
        const double energy = total_energy(&world);
        expect_no_tunnelling(&world, 120, seed);
        EXPECT(fabs(total_energy(&world) / energy - 1) < 1e-5 && world.impacts > 20,
               "seed %d: %.9g becomes %.9g", (int)seed, energy, total_energy(&world));
        end_scene(&world);
    }
}

TEST(a_struck_ball_bounces_from_the_wall_behind_it)
{
    struct set set = {.bodies = 0};
    struct world world;
    put_body(&set, (struct body){0.45, 0, 0, 4, PI / 2});
    put_body(&set, (struct body){0, 0, 0.1, .mass = 1, .vx = 20});
    put_body(&set, (struct body){0.21, 0, 0.1, .mass = 1});
    run_for(&world, &set, stepping_with(0, 0, 1), 5);
    CHECK(set.body[BODY_VX].singles[1] == -20 && set.body[BODY_VX].singles[2] == 0 &&
          world.impacts == 3);
    CHECK(set.shape[SHAPE_X][2] <= 0.35);
    end_scene(&world);
}

TEST(an_impact_runs_along_a_row_within_one_step)
{
    enum { BALLS = 100 };
    for (int on_floor = 0; on_floor < 2; on_floor++) {
        struct set set = {.bodies = 0};
        struct world world;
        for (int k = 0; k < BALLS; k++)
            put_body(&set, (struct body){0.201 * k, 0.1, 0.1, .mass = 1, .vx = k == 0 ? 20 : 0});
        put_body(&set, (struct body){.y = on_floor ? 0 : -1, .length = 100});
        run_for(&world, &set, stepping_with(10 * on_floor, 0, 1), 1);
        for (int k = 0; k < BALLS; k++)
            EXPECT(fabsf(set.body[BODY_VX].singles[k] - (k == BALLS - 1 ? 20.0f : 0)) < 1e-3f,
                   "ball %d has %g", k, set.body[BODY_VX].singles[k]);
        end_scene(&world);
    }
}

TEST(a_ball_that_crosses_its_slot_many_times_a_step_stays_in_it)
{
    struct set set = {.bodies = 0};
    struct world world;
    put_body(&set, (struct body){-0.101, 0, 0, 100, PI / 2});
    put_body(&set, (struct body){0.101, 0, 0, 100, PI / 2});
    put_body(&set, (struct body){0, 0, 0.1, .mass = 1, .vx = 500, .vy = 6});
    begin_or_fail(&world, &set, stepping_with(0, 0, 1));
    expect_no_tunnelling(&world, 10, 0);
    CHECK(fabsf(set.body[BODY_VX].singles[2]) == 500 && fabs(set.shape[SHAPE_Y][2] - 1) < 1e-9);
    end_scene(&world);
}

TEST(a_heavy_ball_does_not_pass_through_a_light_one_at_a_wall)
{
    struct set set = {.bodies = 0};
    struct world world;
    put_body(&set, (struct body){0.45, 0, 0, 4, PI / 2});
    put_body(&set, (struct body){0, 0, 0.1, .mass = 1e6, .vx = 20});
    put_body(&set, (struct body){0.21, 0, 0.1, .mass = 1});
    begin_or_fail(&world, &set, stepping_with(0, 0, 0));
    expect_no_tunnelling(&world, 20, 0);
    CHECK(world.unconverged_steps > 0 && world.overlapping_steps == 0);
    end_scene(&world);
}

TEST(a_grain_of_any_size_comes_to_rest_on_the_floor)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
        struct random random = {seed};
        struct set set = {.bodies = 0};
        struct world world;
        const double radius = any_scale(&random, 1e-5, 1);
        put_body(&set, (struct body){.length = 1});
        put_body(&set, (struct body){0, radius + any_scale(&random, 1e-5, 0.1), radius, .mass = 1});
        run_for(&world, &set, stepping_with(9.81, 0, seed % 2 ? 0.5 : 0), 90);
        EXPECT(fabs(set.shape[SHAPE_Y][1] / radius - 1) < 1e-3 &&
                   fabsf(set.body[BODY_VY].singles[1]) < 1e-5f,
               "seed %d: a radius of %g rests at %g", (int)seed, radius, set.shape[SHAPE_Y][1]);
        end_scene(&world);
    }
}

/* The second body passes the first along `way`, and clears it by so much. */
static void set_up_passing(struct set *set, struct random *random, struct vector way,
                           double clearance)
{
    struct body bodies[2];
    double reach = clearance, speed = any_scale(random, 3, 300);
    for (size_t k = 0; k < 2; k++) {
        bodies[k] = (struct body){.radius = any_scale(random, 0.05, 0.3)};
        bodies[k].length = random_below(random, 2) ? any_scale(random, 0.1, 2) : 0;
        bodies[k].angle = random_between(random, 0, 7);
        bodies[k].mass = k == 1 || random_below(random, 2);
        bodies[k].radius *= k == 1 || bodies[k].length == 0 || random_below(random, 2);
        reach += bodies[k].radius +
                 bodies[k].length / 2 * fabs(cross_z(way, direction_of(bodies[k].angle)));
    }
    bodies[0].vx = random_between(random, -50, 50) * random_below(random, 2);
    const struct vector start =
        minus(times(left_of(way), reach), times(way, random_between(random, 2.6, 3)));
    bodies[1].x = start.x;
    bodies[1].y = start.y;
    bodies[1].vx = bodies[0].vx + speed * way.x;
    bodies[1].vy = speed * way.y;
    put_body(set, bodies[0]);
    put_body(set, bodies[1]);
}

TEST(a_near_miss_is_untouched_and_a_near_hit_is_not)
{
    for (uint64_t seed = 0; seed < 400; seed++) {
        struct random random = {seed / 2};
        struct set set = {.bodies = 0};
        struct world world;
        const struct vector way = direction_of(random_between(&random, 0, 7));
        const bool misses = seed % 2;
        set_up_passing(&set, &random, way, misses ? 1e-4 : -1e-3);
        const float vx = set.body[BODY_VX].singles[1], vy = set.body[BODY_VY].singles[1];
        run_for(&world, &set, stepping_with(0, 0.5, (double)(seed / 2 % 3) / 2), 120);
        const bool untouched = world.impacts == 0 && set.body[BODY_VX].singles[1] == vx &&
                               set.body[BODY_VY].singles[1] == vy;
        EXPECT(untouched == misses, "seed %d has %zu impacts", (int)seed, world.impacts);
        end_scene(&world);
    }
}

TEST(a_slow_near_miss_is_untouched_wherever_a_step_begins)
{
    for (int k = 0; k < 200; k++) {
        struct set set = {.bodies = 0};
        struct world world;
        struct stepping stepping = stepping_with(0, 0.5, 1);
        stepping.soft = k % 2;
        stepping.settings = default_settings();
        put_body(&set, (struct body){0, 0, 0.25, .mass = 1});
        put_body(&set, (struct body){-0.15 - k * 2.5e-4, 0.5001, 0.25, .mass = 1, .vx = 3});
        run_for(&world, &set, stepping, 6);
        EXPECT(world.impacts == 0, "start %d has an impact", k);
        end_scene(&world);
    }
}

TEST(a_glancing_ball_leaves_along_the_normal_of_the_moment_of_impact)
{
    for (int k = 0; k < 20; k++) {
        struct set set = {.bodies = 0};
        struct world world;
        const double e = k % 2;
        put_body(&set, (struct body){0, 0, 0.1});
        put_body(&set, (struct body){-1 - 0.025 * k, 0.12, 0.1, .mass = 1, .vx = 30});
        run_for(&world, &set, stepping_with(0, 0, e), 6);
        const double push = (1 + e) * 30 * 0.8; /* along (-0.8, 0.6) */
        CHECK(hypot(set.body[BODY_VX].singles[1] - (30 - 0.8 * push),
                    set.body[BODY_VY].singles[1] - 0.6 * push) < 0.02);
        end_scene(&world);
    }
}

TEST(a_spinning_rod_strikes_only_what_its_ends_reach)
{
    for (int k = 0; k < 40; k++) {
        struct set set = {.bodies = 0};
        struct world world;
        const bool misses = k % 2;
        put_body(&set, (struct body){0, 0, 0.01, 2, 0.1, k % 4 < 2 ? 0 : 5, .omega = 25 * (k + 4)});
        put_body(&set, (struct body){0, misses ? 1.061 : 1.05, 0.05, .mass = 1});
        begin_or_fail(&world, &set, stepping_with(0, 0, 1));
        expect_no_tunnelling(&world, 4, (uint64_t)k);
        CHECK((world.impacts == 0) == misses);
        end_scene(&world);
    }
}

TEST(a_wall_shields_the_ball_behind_it)
{
    for (int k = 0; k < 3; k++) {
        struct set set = {.bodies = 0};
        struct world world;
        put_body(&set, (struct body){0.5, 0, 0, 4, PI / 2});
        put_body(&set, (struct body){0, 0, 0.1, .mass = 1, .vx = 100});
        put_body(&set, (struct body){0.7, 0, 0.1, .mass = 1});
        run_for(&world, &set, stepping_with(0, 0, k / 2.0), 3);
        CHECK(fabs(set.body[BODY_VX].singles[1] + 50.0 * k) < 1e-3 && set.shape[SHAPE_X][2] == 0.7);
        end_scene(&world);
    }
}

/* A ball rolls, or a capsule slides, over a floor of short pieces. It may have sunk into it. */
TEST(the_seams_of_a_floor_throw_nothing_up)
{
    for (uint64_t seed = 0; seed < 48; seed++) {
        struct random random = {seed};
        struct set set = {.bodies = 0};
        struct world world;
        const double speed = any_scale(&random, 1, 40), thickness = seed % 2 ? 0.05 : 0;
        const double height = 0.1 + thickness - (seed % 3 == 0 ? 0.002 : 0);
        const bool rolls = seed % 8 < 6;
        const size_t body = seed % 4 < 2 ? 0 : 50;
        for (int k = 0; k < 51; k++)
            put_body(&set, k == (int)body ? (struct body){1.02, height, 0.1, rolls ? 0 : 0.3, 0, 1,
                                                          speed, 0, rolls ? -10 * speed : 0}
                                          : (struct body){0.5 * k, 0, thickness, 0.5});
        run_for(&world, &set, stepping_with(9.81, rolls && seed % 3 ? 0.5 : 0, seed % 5 ? 0 : 0.8),
                30);
        EXPECT(fabs(set.body[BODY_VX].singles[body] / speed - 1) < 1e-5 &&
                   fabs(set.shape[SHAPE_Y][body] - height) < 1e-4,
               "seed %d: %g becomes %g, at %g", (int)seed, speed, set.body[BODY_VX].singles[body],
               set.shape[SHAPE_Y][body]);
        end_scene(&world);
    }
}

TEST(a_floor_as_long_as_its_periodic_box_has_no_end)
{
    struct set set = {.box = {0, 0, 1, 0, 0, {true, false}}};
    struct world world;
    put_body(&set, (struct body){0.5, 0, 0, 1});
    put_body(&set, (struct body){0.3, 0.099, 0.1, .mass = 1, .vx = 7});
    run_for(&world, &set, stepping_with(9.81, 0, 0), 120);
    CHECK(set.body[BODY_VX].singles[1] == 7 && fabs(set.shape[SHAPE_Y][1] - 0.099) < 1e-6);
    end_scene(&world);
}

TEST(a_step_in_a_floor_is_no_seam)
{
    struct set set = {.bodies = 0};
    struct world world;
    put_body(&set, (struct body){-5, 0, 0, 10});
    put_body(&set, (struct body){5, 0.04, 0, 10});
    put_body(&set, (struct body){-1.02, 0.1, 0.1, .mass = 1, .vx = 5});
    run_for(&world, &set, stepping_with(9.81, 0, 0), 15);
    CHECK(fabs(set.body[BODY_VX].singles[2] - 5 * 0.6 * 0.6) < 0.1 &&
          set.body[BODY_VY].singles[2] > 1);
    end_scene(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_tunnels_at_up_to_a_hundred_radii_a_step),
        cmocka_unit_test(an_elastic_gas_keeps_its_energy_with_or_without_gravity),
        cmocka_unit_test(a_struck_ball_bounces_from_the_wall_behind_it),
        cmocka_unit_test(an_impact_runs_along_a_row_within_one_step),
        cmocka_unit_test(a_ball_that_crosses_its_slot_many_times_a_step_stays_in_it),
        cmocka_unit_test(a_heavy_ball_does_not_pass_through_a_light_one_at_a_wall),
        cmocka_unit_test(a_grain_of_any_size_comes_to_rest_on_the_floor),
        cmocka_unit_test(a_near_miss_is_untouched_and_a_near_hit_is_not),
        cmocka_unit_test(a_slow_near_miss_is_untouched_wherever_a_step_begins),
        cmocka_unit_test(a_glancing_ball_leaves_along_the_normal_of_the_moment_of_impact),
        cmocka_unit_test(a_spinning_rod_strikes_only_what_its_ends_reach),
        cmocka_unit_test(a_wall_shields_the_ball_behind_it),
        cmocka_unit_test(the_seams_of_a_floor_throw_nothing_up),
        cmocka_unit_test(a_floor_as_long_as_its_periodic_box_has_no_end),
        cmocka_unit_test(a_step_in_a_floor_is_no_seam),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
