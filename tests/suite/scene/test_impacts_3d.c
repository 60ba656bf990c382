/* Among spheres and planes, a step catches every impact that happens within it, and invents none.
 */
#include "scenes_3d.h"

static struct stepping stepping_with(bool soft, double gravity, double friction, double restitution)
{
    return (struct stepping){.dt = 1.0 / 60,
                             .gravity = gravity,
                             .material = {friction, restitution, 0},
                             .sweeps = 200,
                             .soft = soft,
                             .settings = default_settings()};
}

static struct vector random_direction(struct random *random)
{
    const struct vector way = random_point(random, 1);
    return divided(way, norm(way));
}

static bool is_near(struct vector found, struct vector wanted, double within)
{
    return norm(minus(found, wanted)) <= within;
}

enum { BODIES = 30, SIDE = 5 };
enum setting { STILL_BOX, MOVING_BOX, PEGS, PERIODIC, PERIODIC_BETWEEN_PLANES, SETTINGS };

/* The least distance of two cores, as a's centre goes straight from one offset to another. It takes
 * nothing from the code under test. A sphere that crosses a plane has a distance of 0. */
static double least_distance(const struct set *set, size_t b, struct vector from, struct vector to)
{
    const struct vector normal = shape_vector(set, SHAPE_NX, b), travel = minus(to, from);
    if (norm(normal) > 0)
        return dot(from, normal) * dot(to, normal) <= 0
                   ? 0
                   : fmin(fabs(dot(from, normal)), fabs(dot(to, normal))) / norm(normal);
    double least = INFINITY;
    for (int image = 0; image < 125; image++) {
        const int step[] = {image % 5 - 2, image / 5 % 5 - 2, image / 25 - 2};
        struct vector start = from;
        bool exists = true;
        for (size_t k = 0; k < MOST_AXES; k++) {
            const double wraps = round(component(from, k) / SIDE) + step[k];
            exists &= set->box.periodic[k] || step[k] == 0;
            start = minus(start, times(unit_along(k), set->box.periodic[k] ? wraps * SIDE : 0));
        }
        if (exists) {
            const double share = fmin(fmax(-dot(start, travel) / dot(travel, travel), 0), 1);
            least = fmin(least, norm(plus(start, times(travel, share))));
        }
    }
    return least;
}

static bool last_body_is_clear(const struct set *set)
{
    const size_t last = set->bodies - 1;
    const double *radius = set->shape[SHAPE_RADIUS];
    for (size_t body = 0; body < last; body++) {
        const struct vector offset = minus(centre_of(set, last), centre_of(set, body));
        if (least_distance(set, body, offset, offset) < radius[last] + radius[body] + 1e-3)
            return false;
    }
    return true;
}

/* The planes come first. */
static void fill_box(struct set *set, struct random *random, enum setting setting, double speed,
                     double heaviest)
{
    if (setting >= PERIODIC)
        set->box = (struct box){
            .lx = SIDE, .ly = SIDE, .lz = SIDE, .periodic = {true, true, setting == PERIODIC}};
    const struct vector of_box = random_point(random, setting == MOVING_BOX ? speed / 2 : 0);
    for (size_t k = 0; k < 6; k++) {
        const struct vector normal = plus(times(unit_along(k / 2), k % 2 ? 1 : -1),
                                          random_point(random, setting == PEGS ? 0.1 : 0));
        if (!set->box.periodic[k / 2])
            put_ball(set, (struct ball){times(normal, -0.5 * SIDE), .velocity = of_box,
                                        .normal = normal});
    }
    while (set->bodies < BODIES) {
        struct ball ball = {.at = random_point(random, 1.8)};
        ball.radius = any_scale(random, 0.04, 0.7);
        if (setting != PEGS || set->bodies % 4) {
            ball.mass = any_scale(random, 1, heaviest);
            ball.velocity = random_point(random, speed);
            ball.omega = random_point(random, speed);
        }
        put_ball(set, ball);
        if (!last_body_is_clear(set))
            set->bodies--;
    }
}

/* No two come nearer than that share of the sum of their radii. */
static void expect_no_tunnelling(struct world *world, size_t steps, double share, uint64_t seed)
{
    const struct set *set = world->set;
    const double *radius = set->shape[SHAPE_RADIUS];
    CHECK(set->bodies <= BODIES);
    while (world->steps < steps) {
        struct vector before[BODIES];
        for (size_t body = 0; body < set->bodies; body++)
            before[body] = centre_of(set, body);
        struct failure failure;
        EXPECT(world_step_part(world, &failure), "%s", failure.text);
        for (size_t a = 0; a < set->bodies; a++)
            for (size_t b = 0; b < a; b++)
                EXPECT((set_is_fixed(set, a) && set_is_fixed(set, b)) ||
                           least_distance(set, b, minus(before[a], before[b]),
                                          minus(centre_of(set, a), centre_of(set, b))) >
                               share * (radius[a] + radius[b]),
                       "seed %d, step %zu: %zu sinks into %zu", (int)seed, world->steps, a, b);
    }
}

TEST(nothing_tunnels_at_up_to_a_hundred_radii_a_step)
{
    size_t impacts = 0;
    for (uint64_t seed = 0; seed < 12 * SETTINGS; seed++) {
        struct random random = {seed};
        struct set set = {.bodies = 0};
        struct world world;
        const uint64_t mix = seed / SETTINGS;
        fill_box(&set, &random, seed % SETTINGS, any_scale(&random, 5, 150), mix < 6 ? 3 : 1000);
        begin_or_fail(
            &world, &set,
            stepping_with(false, mix % 2 ? 10 : 0, mix % 4 < 2 ? 0 : 0.5, (double)(mix % 3) / 2));
        expect_no_tunnelling(&world, 10, 0.9, seed);
        impacts += world.impacts;
        end_scene(&world);
    }
    EXPECT(impacts > 3000, "only %zu impacts", impacts);
}

TEST(no_soft_sphere_passes_through_a_plane)
{
    size_t impacts = 0;
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct random random = {seed};
        struct set set = {.bodies = 0};
        struct world world;
        fill_box(&set, &random, seed % 2 ? STILL_BOX : PEGS, any_scale(&random, 5, 100), 3);
        begin_or_fail(&world, &set, stepping_with(true, 10, 0.3, (double)(seed % 3) / 2));
        while (world.steps < 20) {
            step_or_fail(&world);
            for (size_t body = 6; body < BODIES; body++)
                for (size_t plane = 0; !set_is_fixed(&set, body) && plane < 6; plane++)
                    EXPECT(dot(minus(centre_of(&set, body), centre_of(&set, plane)),
                               shape_vector(&set, SHAPE_NX, plane)) > 0,
                           "seed %d, step %zu: %zu is out", (int)seed, world.steps, body);
        }
        impacts += world.impacts;
        end_scene(&world);
    }
    EXPECT(impacts > 1000, "only %zu impacts", impacts);
}

TEST(an_elastic_gas_keeps_its_energy_with_or_without_gravity)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct random random = {seed};
        struct set set = {.bodies = 0};
        struct world world;
        fill_box(&set, &random, seed % 2 ? STILL_BOX : PEGS, 10, 10);
        begin_or_fail(&world, &set, stepping_with(false, seed % 3 ? 10 : 0, 0, 1));
        const double energy = total_energy(&world);
        expect_no_tunnelling(&world, 60, 0.9, seed);
        EXPECT(fabs(total_energy(&world) / energy - 1) < 1e-5 && world.impacts > 50,
               "seed %d: %.9g becomes %.9g", (int)seed, energy, total_energy(&world));
        end_scene(&world);
    }
}

TEST(a_struck_ball_bounces_from_the_wall_behind_it_and_one_beyond_is_shielded)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct random random = {seed};
        struct set set = {.bodies = 0};
        struct world world;
        const bool soft = seed % 2;
        /* A soft ball sinks into the wall, and so reaches a little past it. */
        const struct vector way = random_direction(&random), beyond = times(way, soft ? 0.7 : 0.56);
        put_ball(&set, (struct ball){ORIGIN, 0.1, 1, times(way, 20)});
        put_ball(&set, (struct ball){times(way, 0.21), 0.1, 1});
        put_ball(&set,
                 (struct ball){times(way, 0.45), .normal = times(way, seed % 4 < 2 ? 1 : -1)});
        put_ball(&set, (struct ball){beyond, 0.1, 1});
        run_for(&world, &set, stepping_with(soft, 0, 0, 1), 5);
        const double first = dot(centre_of(&set, 0), way), second = dot(centre_of(&set, 1), way);
        EXPECT(first < second - 0.19 && second < 0.36 && is_near(centre_of(&set, 3), beyond, 0),
               "seed %d: they are at %g and %g", (int)seed, first, second);
        CHECK(soft || (is_near(motion_of(&set, 0).velocity, times(way, -20), 1e-2) &&
                       is_near(motion_of(&set, 1).velocity, ORIGIN, 1e-2) && world.impacts == 3));
        end_scene(&world);
    }
}

TEST(a_near_miss_is_untouched_and_a_near_hit_is_not)
{
    for (uint64_t seed = 0; seed < 240; seed++) {
        struct random random = {seed / 2};
        struct set set = {.bodies = 0};
        struct world world;
        const bool misses = seed % 2, soft = seed / 2 % 2;
        const struct vector way = random_direction(&random), common = random_point(&random, 30);
        const struct vector aside = cross(way, random_direction(&random));
        const double one = any_scale(&random, 0.05, 0.3), other = any_scale(&random, 0.05, 0.3);
        const double speed = any_scale(&random, 3, 300);
        const struct vector start =
            minus(times(aside, (one + other + (misses ? 1e-4 : -1e-3)) / norm(aside)),
                  times(way, random_between(&random, 2.6, 3)));
        put_ball(&set, (struct ball){ORIGIN, one, seed % 8 < 4, common});
        put_ball(&set, (struct ball){start, other, 1, plus(common, times(way, speed))});
        const struct vector velocity = motion_of(&set, 1).velocity;
        run_for(&world, &set, stepping_with(soft, 0, 0.5, (double)(seed / 2 % 3) / 2), 70);
        const bool untouched =
            world.impacts == 0 && is_near(motion_of(&set, 1).velocity, velocity, 0);
        EXPECT(untouched == misses, "seed %d has %zu impacts", (int)seed, world.impacts);
        end_scene(&world);
    }
}

TEST(a_slow_near_miss_is_untouched_wherever_a_step_begins)
{
    for (int k = 0; k < 200; k++) {
        struct set set = {.bodies = 0};
        struct world world;
        put_ball(&set, (struct ball){ORIGIN, 0.25, 1});
        put_ball(&set, (struct ball){{-0.15 - k * 2.5e-4, 0, 0.5001}, 0.25, 1, {3, 0, 0}});
        run_for(&world, &set, stepping_with(k % 2, 0, 0.5, 1), 6);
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
        const struct vector normal = {-0.8, 0.36, 0.48}, velocity = {30, 0, 0};
        put_ball(&set, (struct ball){ORIGIN, 0.1});
        put_ball(&set, (struct ball){{-1 - 0.025 * k, 0.072, 0.096}, 0.1, 1, velocity});
        run_for(&world, &set, stepping_with(false, 0, 0, e), 6);
        CHECK(is_near(motion_of(&set, 1).velocity, plus(velocity, times(normal, (1 + e) * 24)),
                      0.02));
        end_scene(&world);
    }
}

TEST(a_grain_of_any_size_comes_to_rest_on_a_plane)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct random random = {seed};
        struct set set = {.bodies = 0};
        struct world world;
        const double radius = any_scale(&random, 1e-5, 1), drop = any_scale(&random, 1e-5, 0.1);
        put_ball(&set, (struct ball){.normal = {0, 0, 1}});
        put_ball(&set, (struct ball){{100, -7, radius + drop}, radius, 1});
        run_for(&world, &set, stepping_with(false, 9.81, 0, seed % 2 ? 0.5 : 0), 90);
        EXPECT(fabs(centre_of(&set, 1).z / radius - 1) < 1e-3 &&
                   is_near(motion_of(&set, 1).velocity, ORIGIN, 1e-5),
               "seed %d: a radius of %g rests at %g", (int)seed, radius, centre_of(&set, 1).z);
        end_scene(&world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_tunnels_at_up_to_a_hundred_radii_a_step),
        cmocka_unit_test(no_soft_sphere_passes_through_a_plane),
        cmocka_unit_test(an_elastic_gas_keeps_its_energy_with_or_without_gravity),
        cmocka_unit_test(a_struck_ball_bounces_from_the_wall_behind_it_and_one_beyond_is_shielded),
        cmocka_unit_test(a_near_miss_is_untouched_and_a_near_hit_is_not),
        cmocka_unit_test(a_slow_near_miss_is_untouched_wherever_a_step_begins),
        cmocka_unit_test(a_glancing_ball_leaves_along_the_normal_of_the_moment_of_impact),
        cmocka_unit_test(a_grain_of_any_size_comes_to_rest_on_a_plane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
