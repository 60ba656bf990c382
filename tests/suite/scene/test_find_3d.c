/* Among spheres and planes, finding misses no contact, and no arrangement makes it quadratic. */
#include "scenes_3d.h"

#include "suite/scene/collide/broad_phase.h"
#include "suite/scene/collide/find.h"

static size_t find_or_fail(struct set *set, double gap)
{
    struct failure failure;
    size_t coincident;
    EXPECT(find_contacts(set, gap, &coincident, &failure), "%s", failure.text);
    return coincident;
}

static struct vector contact_point_at(const struct set *set, const enum contact_column *columns,
                                      size_t row)
{
    return (struct vector){set_contact_value(set, columns[0], row),
                           set_contact_value(set, columns[1], row),
                           set_contact_value(set, columns[2], row)};
}

/* Whether one of the pair's rows spans that vector, from b's core to a's. */
static bool has_contact(const struct set *set, uint32_t a, uint32_t b, struct vector between)
{
    for (size_t row = 0; row < set->contacts; row++) {
        if (set->a[row] != a || set->b[row] != b)
            continue;
        const double distance =
            set_contact_value(set, CONTACT_RA, row) + set_contact_value(set, CONTACT_RB, row);
        const struct vector normal = contact_point_at(set, space_3d.normal, row);
        if (norm(minus(times(normal, distance), between)) < 1e-5)
            return true;
    }
    return false;
}

/* Returns how many contacts the two should have. */
static size_t expect_pair(const struct set *set, const struct ball *balls, uint32_t a, uint32_t b,
                          const struct vector edges[MOST_AXES], double gap)
{
    const struct vector normal = plus(balls[a].normal, balls[b].normal);
    const bool flat = norm(normal) > 0;
    int most[MOST_AXES];
    for (size_t k = 0; k < MOST_AXES; k++)
        most[k] = set->box.periodic[k] && !flat ? 10 - 3 * (int)k - (k == 2) : 0;
    size_t count = 0;
    for (int i = -most[0]; i <= most[0]; i++)
        for (int j = -most[1]; j <= most[1]; j++)
            for (int k = -most[2]; k <= most[2]; k++) {
                struct vector between =
                    minus(minus(balls[a].at, balls[b].at),
                          plus(plus(times(edges[0], i), times(edges[1], j)), times(edges[2], k)));
                if (flat)
                    between = times(normal, dot(between, normal) / dot(normal, normal));
                if (norm(between) > (1 + gap) * (balls[a].radius + balls[b].radius))
                    continue;
                EXPECT(has_contact(set, a, b, between), "%u and %u are missed", a, b);
                count++;
            }
    return count;
}

TEST(spheres_and_planes_in_any_box_match_a_search_of_all_pairs_and_images)
{
    enum { BODIES = 70 };
    for (uint64_t seed = 0; seed < 32; seed++) {
        struct random random = {seed};
        const struct vector tilt = random_point(&random, seed & 8 ? 12 : 0);
        const struct vector edges[] = {{14, 0, 0}, {tilt.x, 13, 0}, {tilt.y, tilt.z, 15}};
        struct set set = {
            .box = {-3, 5, 14, 13, tilt.x, {seed & 1, seed & 2, seed & 4}, 2, 15, tilt.y, tilt.z}};
        struct ball balls[BODIES];
        for (size_t k = 0; k < BODIES; k++) {
            balls[k] = (struct ball){random_point(&random, 12), .mass = k % 5 > 0};
            balls[k].radius = pow(10, random_between(&random, -1, 0.6));
            /* A plane must lie along the edges that repeat. */
            const size_t edge = k / 10 % MOST_AXES;
            if (k % 10 == 0 && !set.box.periodic[edge]) {
                balls[k].normal = seed & 7 ? cross(edges[(edge + 1) % 3], edges[(edge + 2) % 3])
                                           : random_point(&random, 5);
                balls[k].radius = k % 20 ? 0 : 0.3;
            }
            put_ball(&set, balls[k]);
        }
        CHECK(find_or_fail(&set, 0.05) == 0);
        size_t expected = 0;
        for (uint32_t a = 0; a < BODIES; a++)
            for (uint32_t b = 0; b < a; b++)
                if (balls[a].mass + balls[b].mass > 0)
                    expected += expect_pair(&set, balls, a, b, edges, 0.05);
        EXPECT(expected == set.contacts && expected > 15, "seed %d has %zu, not %zu", (int)seed,
               set.contacts, expected);
        for (size_t row = 1; row < set.contacts; row++)
            CHECK(set.a[row] > set.a[row - 1] ||
                  (set.a[row] == set.a[row - 1] && set.b[row] >= set.b[row - 1]));
        set_release(&set);
    }
}

TEST(a_sphere_laid_on_a_slope_touches_it_and_a_far_one_above_a_floor_does_not)
{
    struct random random = {3};
    for (int k = 0; k < 200; k++) {
        struct set set = {.bodies = 0};
        const struct vector normal = random_point(&random, 1), at = random_point(&random, 100);
        const struct vector along = cross(normal, random_point(&random, 100));
        put_ball(&set, (struct ball){at, .normal = times(normal, k % 2 ? 1e200 : 1e-200)});
        put_ball(&set, (struct ball){plus(plus(at, along), divided(normal, norm(normal))), 1, 1});
        find_or_fail(&set, 0);
        CHECK(set.contacts == 1);
        set_release(&set);
    }
    struct set set = {.bodies = 0};
    put_ball(&set, (struct ball){.normal = {0, 0, 1}});
    put_ball(&set, (struct ball){{1e30, -1e30, 1.001}, 1, 1});
    find_or_fail(&set, 0);
    CHECK(set.contacts == 0);
    set_release(&set);
}

TEST(centres_that_coincide_get_a_chosen_normal_and_a_turntable_gets_arms)
{
    struct set set = {.bodies = 0};
    put_ball(&set, (struct ball){{3, 0, 4}, 1, 1});
    put_ball(&set, (struct ball){{3, 0, 4}, 2, 1});
    put_ball(&set, (struct ball){.normal = {0, 2, 0}, .omega = {0, 1, 0}});
    CHECK(find_or_fail(&set, 0) == 3 && set.contacts == 3);
    CHECK(contact_point_at(&set, space_3d.normal, 0).z == 1);
    CHECK(contact_point_at(&set, space_3d.normal, 1).y == -1); /* from the sphere to the plane */
    CHECK(norm(minus(contact_point_at(&set, space_3d.arm_a, 1), (struct vector){3, 0, 4})) == 0);
    set_release(&set);
}

static void expect_refusal(struct set *set, const char *cause)
{
    struct failure failure;
    size_t coincident;
    CHECK(!find_contacts(set, 0, &coincident, &failure));
    EXPECT(strstr(failure.text, cause), "%s", failure.text);
}

TEST(what_cannot_be_searched_is_refused_with_its_place)
{
    struct set set = {.box = {.lx = 9, .ly = 9, .lz = 1.5, .periodic = {false, false, true}}};
    put_ball(&set, (struct ball){{1, 2, 3}, 1, 1});
    put_ball(&set, (struct ball){{4, 5, 6}, .normal = {0, 1, 1}});
    expect_refusal(&set, "(1, 2, 3) reaches 2 across");
    set.box.lz = 0;
    expect_refusal(&set, "no width");
    set.box.lz = 9;
    expect_refusal(&set, "(4, 5, 6) does not lie along");
    set.box.periodic[2] = false;
    reals_put(set.body[BODY_INV_MASS], 1, 1);
    expect_refusal(&set, "must be fixed");
    CHECK(set_reserve_bodies(&set, 2, COLUMN(SHAPE_HEIGHT), 0));
    set.shape[SHAPE_HEIGHT][0] = 1;
    expect_refusal(&set, "(1, 2, 3) is a box");
    set_release(&set);
}

enum { SIDE = 18, MANY = SIDE * SIDE * SIDE };

enum arrangement {
    GRID,
    OUTLIERS_AT_MANY_SCALES,
    A_COLUMN_FAR_AWAY,
    A_SLANTED_SHEET_OVER_A_PLANE,
    FIXED_SPHERES_IN_ONE_PLACE,
    HUGE_FIXED_SPHERES_AT_A_CORNER,
    PLANES_IN_ONE_PLACE,
    PLANES_ALL_AROUND,
    RADII_AT_MANY_SCALES,
    A_COMMON_VELOCITY_OVER_A_FLOOR,
    A_COMMON_VELOCITY_IN_A_TRICLINIC_BOX,
    AN_EXPLOSION,
    BULLETS_IN_LANES,
    ARRANGEMENTS
};

/* The velocities are whole travels. */
static void arrange(struct set *set, enum arrangement how, int k, struct random *random)
{
    const int row = k / SIDE % SIDE, layer = k / SIDE / SIDE, long_row = k / 80;
    const struct vector slant = {1, 2, 3}, middle = {8.5, 8.5, 8.5};
    struct ball ball = {{k % SIDE, row, layer}, 0.2, 1}, extra = {.radius = -1};
    if (how == OUTLIERS_AT_MANY_SCALES && k < 280)
        extra = (struct ball){times(unit_along(k % 3), pow(10, 3 + k / 2.0) * (k % 2 - 0.5)), 1, 1};
    if (how == A_COLUMN_FAR_AWAY)
        ball.at = (struct vector){1e30, -1e30, k};
    if (how == A_SLANTED_SHEET_OVER_A_PLANE) {
        ball.at = (struct vector){k % 80, long_row, 1 - (k % 80 + 2 * long_row) / 3.0};
        extra = (struct ball){.radius = k == 0 ? 0 : -1, .normal = slant};
    }
    if (how == FIXED_SPHERES_IN_ONE_PLACE)
        extra = (struct ball){middle, 0.2};
    if (how == HUGE_FIXED_SPHERES_AT_A_CORNER)
        extra = (struct ball){{-1e4, -1e4, -1e4 + k * 1e-3}, 1.73e4};
    if (how == PLANES_IN_ONE_PLACE)
        extra = (struct ball){{0, 0, -0.3}, .normal = slant};
    if (how == PLANES_ALL_AROUND) {
        extra = (struct ball){.normal = random_point(random, 1)};
        extra.at = plus(middle, times(extra.normal, 15.1 / norm(extra.normal)));
    }
    if (how == RADII_AT_MANY_SCALES && k < 15)
        extra = (struct ball){{-3 * pow(8, k), 0, 0}, pow(8, k), 1};
    if (how == A_COMMON_VELOCITY_OVER_A_FLOOR) {
        ball.velocity = (struct vector){500, 300, 0};
        extra = (struct ball){{0, 0, -0.3}, k == 0 ? 0 : -1, .normal = {0, 0, 1}};
    }
    if (how == A_COMMON_VELOCITY_IN_A_TRICLINIC_BOX) {
        set->box = (struct box){0, 0, SIDE, SIDE, 3, {true, true, true}, 0, SIDE, -4, 5};
        ball.velocity = times(slant, 500);
    }
    if (how == AN_EXPLOSION)
        ball.velocity = times(ball.at, 50);
    if (how == BULLETS_IN_LANES && k < 10)
        extra = (struct ball){{-1, k + 0.5, k + 0.5}, 0.01, 1, {1e6, 0, 0}};
    put_ball(set, ball);
    if (extra.radius >= 0)
        put_ball(set, extra);
}

static double work_for_each_body(enum arrangement how)
{
    struct random random = {1};
    struct set set = {.bodies = 0};
    for (int k = 0; k < MANY; k++)
        arrange(&set, how, k, &random);
    struct pair_search list;
    CHECK(search_open(&list, &set));
    for (size_t body = 0; body < set.bodies; body++)
        list.swept[body] = (struct swept_shape){geometry_3d.shape_of(&set, body), 0,
                                                motion_of(&set, body).velocity};
    struct failure failure;
    EXPECT(find_near_pairs(&list, &failure), "%s", failure.text);
    search_release(&list);
    set_release(&set);
    return (double)list.work / (double)list.bodies;
}

TEST(no_arrangement_takes_much_more_work_than_a_grid)
{
    const double plain = work_for_each_body(GRID);
    EXPECT(plain > 1 && plain < 2 * log2(MANY), "a grid takes %g", plain);
    for (enum arrangement how = GRID + 1; how < ARRANGEMENTS; how++) {
        const double work = work_for_each_body(how);
        /* A split sheds the outliers of a few powers of ten on one side, and these span 140. */
        const double most = (how == OUTLIERS_AT_MANY_SCALES ? 16 : 4) * plain;
        EXPECT(work < most, "arrangement %d takes %g, and a grid %g", how, work, plain);
    }
}

TEST(moving_spheres_and_planes_at_any_scale_and_place_match_a_search_of_all_pairs)
{
    enum { SHAPES = 90, MOMENTS = 8 };
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct random random = {seed};
        const double unit = pow(10, random_between(&random, -20, 20));
        const struct vector far = {seed % 4 == 1 ? 1e14 : 0}, common = {0, 0, seed % 3 ? 0 : 1e6};
        struct set set = {.space = SPACE_3D};
        struct pair_search list;
        CHECK(search_open(&list, &(struct set){.space = SPACE_3D, .bodies = SHAPES}));
        struct swept_shape *swept = list.swept;
        for (size_t k = 0; k < SHAPES; k++) {
            const struct vector at = times(plus(far, random_point(&random, 8)), unit);
            const struct vector normal = random_point(&random, k % 15 == 0);
            const double radius = unit * pow(5, random_between(&random, -1.5, 0.5));
            put_ball(&set, (struct ball){at, k % 15 ? radius : 0, .normal = normal});
            swept[k].shape = geometry_3d.shape_of(&set, k);
            swept[k].shape.fixed = k % 5 == 0;
            swept[k].travel = times(plus(common, random_point(&random, 5)), unit);
            swept[k].margin = unit * random_between(&random, 0, 0.1);
        }
        struct failure failure;
        EXPECT(find_near_pairs(&list, &failure), "%s", failure.text);
        size_t row = 0, seen = 0;
        for (uint32_t a = 0; a < SHAPES; a++)
            for (uint32_t b = 0; b < a; b++) {
                const bool listed =
                    row < list.count && list.pairs[row].a == a && list.pairs[row].b == b;
                const struct moving_pair pair = {
                    swept[a].shape, swept[b].shape, {swept[a].travel}, {swept[b].travel}};
                const double reach =
                    pair.a.radius + pair.b.radius + swept[a].margin + swept[b].margin;
                for (int moment = 0; moment <= MOMENTS && !(a % 5 == 0 && b % 5 == 0); moment++) {
                    const struct moving_pair now = pair_after(&pair, (double)moment / MOMENTS);
                    struct contact_point manifold[2];
                    const bool overlaps = geometry_3d.collide(&now.a, &now.b, reach, manifold) > 0;
                    EXPECT(listed || !overlaps, "seed %d misses %u and %u", (int)seed, a, b);
                    seen += overlaps;
                }
                row += listed;
            }
        EXPECT(row == list.count && seen > 100, "%zu of %zu, %zu seen", row, list.count, seen);
        search_release(&list);
        set_release(&set);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spheres_and_planes_in_any_box_match_a_search_of_all_pairs_and_images),
        cmocka_unit_test(a_sphere_laid_on_a_slope_touches_it_and_a_far_one_above_a_floor_does_not),
        cmocka_unit_test(centres_that_coincide_get_a_chosen_normal_and_a_turntable_gets_arms),
        cmocka_unit_test(what_cannot_be_searched_is_refused_with_its_place),
        cmocka_unit_test(no_arrangement_takes_much_more_work_than_a_grid),
        cmocka_unit_test(
            moving_spheres_and_planes_at_any_scale_and_place_match_a_search_of_all_pairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
