/* The broad phase misses no pair, and no arrangement of the shapes makes its work quadratic. */
#include "scenes.h"

#include "suite/scene/collide/broad_phase.h"

enum { SIDE = 80, MANY = SIDE * SIDE };

static const double dt = 0.01, fast = 5000;

static struct body disc_of_grid(size_t k)
{
    const size_t row = k / SIDE;
    return (struct body){(double)(k % SIDE), (double)row, 0.2, .mass = 1};
}

static void grid(struct set *set)
{
    for (size_t k = 0; k < MANY; k++)
        put_body(set, disc_of_grid(k));
}

static void outliers_at_many_scales(struct set *set)
{
    grid(set);
    for (int k = 0; k < 280; k++)
        put_body(set, (struct body){(k % 2 ? 1 : -1) * pow(10, 3 + k / 2.0),
                                    k % 3 ? 0 : pow(10, k / 2.0), 0.2, .mass = 1});
}

static void a_column_far_away(struct set *set)
{
    for (int k = 0; k < MANY; k++)
        put_body(set, (struct body){1e30, k, 0.2, .mass = 1});
}

static void fixed_discs_in_one_place(struct set *set)
{
    grid(set);
    for (size_t k = 0; k < MANY; k++)
        put_body(set, (struct body){20.5, 20.5, 0.2});
}

static void huge_fixed_discs_beside_the_grid(struct set *set)
{
    grid(set);
    for (int k = 0; k < MANY; k++)
        put_body(set, (struct body){-1e4, -1e4 + k * 1e-3, 1.41e4});
}

static void radii_at_many_scales(struct set *set)
{
    grid(set);
    for (int k = 0; k < 15; k++)
        put_body(set, (struct body){-3 * pow(8, k), 0, pow(8, k), .mass = 1});
}

static void a_common_velocity_between_walls(struct set *set)
{
    grid(set);
    for (size_t k = 0; k < MANY; k++)
        set->body[BODY_VX].singles[k] = (float)fast;
    put_body(set, (struct body){0, -0.3, 0, 1e4});
    put_body(set, (struct body){0, SIDE, 0, 1e4});
}

static void two_grids_that_fly_apart(struct set *set)
{
    grid(set);
    for (size_t k = 0; k < MANY; k++)
        set->body[BODY_VX].singles[k] = set->body[BODY_VY].singles[k] =
            (float)(k < MANY / 2 ? -fast : fast);
}

static void a_common_velocity_in_a_periodic_box(struct set *set)
{
    grid(set);
    set->box = (struct box){0, 0, SIDE, SIDE, 0, {true, true}};
    for (size_t k = 0; k < MANY; k++)
        set->body[BODY_VX].singles[k] = set->body[BODY_VY].singles[k] = (float)(10 * fast);
}

static void an_explosion(struct set *set)
{
    grid(set);
    for (size_t k = 0; k < MANY; k++) {
        set->body[BODY_VX].singles[k] = (float)(fast * set->shape[SHAPE_X][k]);
        set->body[BODY_VY].singles[k] = (float)(fast * set->shape[SHAPE_Y][k]);
    }
}

static void a_few_bullets_in_lanes(struct set *set)
{
    grid(set);
    for (int k = 0; k < 10; k++)
        put_body(set, (struct body){-1, 7 * k + 0.5, 0.01, .mass = 1, .vx = fast * fast});
}

static void staggered_rods_on_a_slant(struct set *set)
{
    struct random random = {1};
    const struct vector axis = direction_of(0.7);
    for (int k = 0; k < MANY; k++) {
        const struct vector at =
            plus(times(axis, random_between(&random, -1e4, 1e4)), times(left_of(axis), k));
        put_body(set, (struct body){at.x, at.y, 0.1, random_between(&random, 1e4, 5e4), 0.7, 1});
    }
}

static void spokes(struct set *set)
{
    for (int k = 0; k < MANY; k++) {
        const double angle = 2 * PI * k / MANY;
        put_body(set, (struct body){100 * cos(angle), 100 * sin(angle), 0, 100, angle, 1});
    }
}

static void short_rods_every_way(struct set *set)
{
    for (size_t k = 0; k < MANY; k++) {
        struct body rod = disc_of_grid(k);
        rod.radius = 0.02;
        rod.length = 0.8;
        rod.angle = (double)k;
        put_body(set, rod);
    }
}

static void discs_in_a_lattice_of_long_walls(struct set *set)
{
    for (int k = 0; k < MANY / 2; k++) {
        put_body(set, (struct body){k + 0.5, 0, 0, 4 * MANY, PI / 2});
        put_body(set, (struct body){0, k + 0.5, 0, 4 * MANY, 0});
        put_body(set, (struct body){k, k * 37 % (MANY / 2), 0.2, .mass = 1});
    }
}

static void two_rows_side_by_side(struct set *set)
{
    for (int k = 0; k < MANY; k++)
        put_body(set, (struct body){k / 2.0, k % 2 * 0.5, 0.2, .mass = k % 2});
}

static void discs_over_a_rough_floor(struct set *set)
{
    for (int k = 0; k < MANY / 2; k++) {
        put_body(set, (struct body){k, 0.01 * sin(k), 0, 1});
        put_body(set, (struct body){k, 0.45, 0.4, .mass = 1});
    }
}

static void a_spinning_grid(struct set *set)
{
    grid(set);
    for (size_t k = 0; k < MANY; k++) {
        set->body[BODY_VX].singles[k] = (float)(-fast * set->shape[SHAPE_Y][k]);
        set->body[BODY_VY].singles[k] = (float)(fast * set->shape[SHAPE_X][k]);
    }
}

static double work_for_each_body(void (*build)(struct set *set))
{
    struct set set = {.bodies = 0};
    struct world world;
    build(&set);
    begin_or_fail(&world, &set, (struct stepping){dt, 0, 0, {0, 0, 0}, 8});
    step_or_fail(&world);
    const double work = (double)world.tracker.neighbours.work / (double)set.bodies;
    end_scene(&world);
    return work;
}

TEST(no_arrangement_takes_much_more_work_than_a_grid)
{
#define CASE(build)                                                                                \
    {                                                                                              \
#build, build                                                                              \
    }
    static const struct {
        const char *name;
        void (*build)(struct set *set);
    } cases[] = {
        CASE(outliers_at_many_scales),
        CASE(a_column_far_away),
        CASE(fixed_discs_in_one_place),
        CASE(huge_fixed_discs_beside_the_grid),
        CASE(radii_at_many_scales),
        CASE(a_common_velocity_between_walls),
        CASE(two_grids_that_fly_apart),
        CASE(a_common_velocity_in_a_periodic_box),
        CASE(an_explosion),
        CASE(a_few_bullets_in_lanes),
        CASE(staggered_rods_on_a_slant),
        CASE(spokes),
        CASE(two_rows_side_by_side),
        CASE(discs_over_a_rough_floor),
        CASE(a_spinning_grid),
        CASE(short_rods_every_way),
        CASE(discs_in_a_lattice_of_long_walls),
    };
    /* The step searches twice. */
    const double plain = work_for_each_body(grid);
    EXPECT(plain > 1 && plain < 2 * 2 * log2(MANY), "a grid takes %g", plain);
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        const double work = work_for_each_body(cases[k].build);
        EXPECT(work < 8 * plain, "%s takes %g, and a grid %g", cases[k].name, work, plain);
    }
}

enum { SHAPES = 60, MOMENTS = 8 };

/* Whether they overlap at one of a few moments. */
static bool is_seen_to_overlap(const struct pair_search *search, struct pair pair)
{
    for (int moment = 0; moment <= MOMENTS; moment++) {
        const struct swept_shape *of_a = &search->swept[pair.a], *of_b = &search->swept[pair.b];
        struct shape image, a = of_a->shape;
        const struct shape b = *image_of(search, &of_b->shape, &pair, &image);
        const struct vector travel = minus(of_a->travel, of_b->travel);
        struct contact_point manifold[2];
        a.centre = plus(a.centre, times(travel, (double)moment / MOMENTS));
        if (geometry_2d.collide(&a, &b, a.radius + b.radius + of_a->margin + of_b->margin,
                                manifold) > 0)
            return !(a.fixed && b.fixed);
    }
    return false;
}

TEST(moving_shapes_at_any_scale_and_place_match_a_search_of_all_pairs)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct random random = {seed};
        const double unit = pow(10, random_between(&random, -20, 20));
        const int images = seed % 4 == 0 ? 3 : 0;
        const double far = seed % 4 == 1 ? 1e14 : 0, common = seed % 3 ? 0 : 1e6;
        struct pair_search list;
        CHECK(search_open(
            &list, &(struct set){.box = {0, 0, 20 * unit, 20 * unit, 3 * unit, {images, images}},
                                 .bodies = SHAPES}));
        for (size_t k = 0; k < SHAPES; k++) {
            double draws[8];
            for (size_t n = 0; n < COUNT_OF(draws); n++)
                draws[n] = random_between(&random, -1, 1);
            list.swept[k].shape = (struct shape){
                times((struct vector){far + 10 * draws[0], 10 * draws[1]}, unit),
                direction_of(k % 2 ? 4 * draws[2] : 0), k % 2 ? unit * pow(8, draws[3]) : 0,
                k % 6 == 1 ? 0 : unit * pow(5, draws[4] - 0.5), k % 5 == 0};
            list.swept[k].travel =
                times((struct vector){common + 5 * draws[5], 5 * draws[6]}, unit);
            list.swept[k].margin = 0.1 * unit * fabs(draws[7]);
        }
        struct failure failure;
        EXPECT(find_near_pairs(&list, &failure), "%s", failure.text);
        size_t row = 0, seen = 0;
        for (uint32_t a = 0; a < SHAPES; a++)
            for (uint32_t b = 0; b < a; b++)
                for (int i = -images; i <= images; i++)
                    for (int j = -images; j <= images; j++) {
                        const struct pair pair = {a, b, {i, j}};
                        const bool listed =
                            row < list.count && compare_pairs(&list.pairs[row], &pair) == 0;
                        const bool overlaps = is_seen_to_overlap(&list, pair);
                        EXPECT(listed || !overlaps, "seed %d misses %u and %u", (int)seed, a, b);
                        row += listed;
                        seen += overlaps;
                    }
        EXPECT(row == list.count && seen > 30, "%zu of %zu pairs, %zu seen", row, list.count, seen);
        search_release(&list);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_arrangement_takes_much_more_work_than_a_grid),
        cmocka_unit_test(moving_shapes_at_any_scale_and_place_match_a_search_of_all_pairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
