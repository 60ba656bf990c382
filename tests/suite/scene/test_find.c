/* Contact finding misses nothing, and puts each contact where the geometry says. */
#include "support.h"

#include "suite/scene/collide/find.h"
#include "suite/scene/collide/geometry.h"
#include "suite/set/shape.h"

TEST(contact_finding_matches_a_search_of_all_pairs)
{
    enum { DISCS = 1500 };
    struct set set = {.bodies = DISCS};
    struct random random = {7};
    struct failure failure;
    size_t coincident, found = 0;
    CHECK(set_reserve_bodies(&set, DISCS, COLUMN(SHAPE_X) | COLUMN(SHAPE_Y) | COLUMN(SHAPE_RADIUS),
                             0));
    double *x = set.shape[SHAPE_X], *y = set.shape[SHAPE_Y], *radius = set.shape[SHAPE_RADIUS];
    for (size_t k = 0; k < DISCS; k++) {
        x[k] = random_between(&random, -50, 50);
        y[k] = random_between(&random, -50, 50);
        radius[k] = pow(10, random_between(&random, -2, 1));
        set.body[BODY_INV_MASS].singles[k] = 1;
    }
    CHECK(find_contacts(&set, 0.05, &coincident, &failure) && coincident == 0);
    for (uint32_t a = 0; a < DISCS; a++) {
        for (uint32_t b = 0; b < a; b++) {
            double apart = hypot(x[a] - x[b], y[a] - y[b]);
            if (apart > 1.05 * (radius[a] + radius[b]))
                continue;
            CHECK(found < set.contacts && set.a[found] == a && set.b[found] == b);
            CHECK(fabs(set.contact[CONTACT_RA].singles[found] +
                       set.contact[CONTACT_RB].singles[found] - apart) < 1e-5);
            CHECK(fabs(set.contact[CONTACT_NX].singles[found] * apart - (x[a] - x[b])) < 1e-5);
            found++;
        }
    }
    CHECK(found == set.contacts && found > DISCS);
    set_release(&set);
}

TEST(a_periodic_box_gives_a_contact_for_each_image_that_touches)
{
    enum { DISCS = 100 };
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct random random = {seed};
        struct set set = {.bodies = DISCS,
                          .box = {-3,
                                  5,
                                  20,
                                  16,
                                  seed % 2 ? random_between(&random, -25, 25) : 0,
                                  {seed % 3 != 0, seed % 3 != 1}}};
        struct failure failure;
        size_t coincident, found = 0;
        CHECK(set_reserve_bodies(&set, DISCS,
                                 COLUMN(SHAPE_X) | COLUMN(SHAPE_Y) | COLUMN(SHAPE_RADIUS), 0));
        double *x = set.shape[SHAPE_X], *y = set.shape[SHAPE_Y], *radius = set.shape[SHAPE_RADIUS];
        for (size_t k = 0; k < DISCS; k++) {
            x[k] = random_between(&random, -25, 25);
            y[k] = random_between(&random, -25, 25);
            radius[k] = pow(10, random_between(&random, -2.2, 0.8));
            set.body[BODY_INV_MASS].singles[k] = 1;
        }
        EXPECT(find_contacts(&set, 0.05, &coincident, &failure), "%s", failure.text);
        const int across = set.box.periodic[0] ? 9 : 0, up = set.box.periodic[1] ? 4 : 0;
        for (uint32_t a = 0; a < DISCS; a++)
            for (uint32_t b = 0; b < a; b++)
                for (int i = -across; i <= across; i++)
                    for (int j = -up; j <= up; j++) {
                        double dx = x[a] - x[b] - 20 * i - set.box.xy * j,
                               dy = y[a] - y[b] - 16 * j;
                        if (sqrt(dx * dx + dy * dy) > 1.05 * (radius[a] + radius[b]))
                            continue;
                        CHECK(found < set.contacts && set.a[found] == a && set.b[found] == b);
                        found++;
                    }
        CHECK(found == set.contacts && found > 20);
        radius[0] = 30;
        CHECK(!find_contacts(&set, 0, &coincident, &failure) &&
              strstr(failure.text, "periodic box"));
        set_release(&set);
    }
}

struct segment {
    double x, y, radius, length, angle;
    bool fixed;
};

static void set_from_shapes(struct set *set, const struct segment *shapes, size_t count)
{
    *set = (struct set){.bodies = count};
    CHECK(set_reserve_bodies(set, count, COLUMN(SHAPE_COLUMNS_2D) - 1, 0));
    for (size_t k = 0; k < count; k++) {
        const double values[] = {shapes[k].x, shapes[k].y, shapes[k].radius, shapes[k].length,
                                 shapes[k].angle};
        for (size_t column = 0; column < SHAPE_COLUMNS_2D; column++)
            set->shape[column][k] = values[column];
        set->body[BODY_INV_MASS].singles[k] = set->body[BODY_INV_INERTIA].singles[k] =
            !shapes[k].fixed;
    }
}

static size_t find_or_fail(struct set *set, double gap)
{
    struct failure failure;
    size_t coincident;
    EXPECT(find_contacts(set, gap, &coincident, &failure), "%s", failure.text);
    return coincident;
}

static struct vector contact_vector_at(const struct set *set, enum contact_column x, size_t row)
{
    return (struct vector){set->contact[x].singles[row], set->contact[x + 1].singles[row]};
}

static struct vector point_along(const struct segment *shape, double along)
{
    return (struct vector){shape->x + along * cos(shape->angle),
                           shape->y + along * sin(shape->angle)};
}

static double distance_to(const struct segment *shape, struct vector point)
{
    const double along =
        (point.x - shape->x) * cos(shape->angle) + (point.y - shape->y) * sin(shape->angle);
    return norm(
        minus(point, point_along(shape, fmax(-shape->length / 2, fmin(along, shape->length / 2)))));
}

/* By ternary search, which shares nothing with the finder's cases: the distance is convex. */
static double distance_between(const struct segment *a, const struct segment *b)
{
    double low = -a->length / 2, high = a->length / 2;
    while (high - low > 1e-10) {
        const double left = (2 * low + high) / 3, right = (low + 2 * high) / 3;
        if (distance_to(b, point_along(a, left)) < distance_to(b, point_along(a, right)))
            high = right;
        else
            low = left;
    }
    return distance_to(b, point_along(a, low));
}

/* Returns the row after this pair's contacts. */
static size_t expect_pair(const struct set *set, size_t row, uint32_t a, const struct segment *one,
                          uint32_t b, const struct segment *other, double gap)
{
    const struct vector between = {one->x - other->x, one->y - other->y};
    const double radii = one->radius + other->radius;
    const double reach = radii > 0 ? (1 + gap) * radii : gap * fmin(one->length, other->length);
    if ((one->fixed && other->fixed) || norm(between) > reach + (one->length + other->length) / 2)
        return row;
    const double apart = distance_between(one, other), close = 1e-5;
    if (apart > reach + 1e-9)
        return row;
    size_t count = 0;
    for (; row < set->contacts && set->a[row] == a && set->b[row] == b; row++, count++) {
        const struct vector arm = contact_vector_at(set, CONTACT_RAX, row),
                            normal = contact_vector_at(set, CONTACT_NX, row);
        if (norm(minus(plus(between, arm), contact_vector_at(set, CONTACT_RBX, row))) > close)
            break; /* another image's */
        const struct vector at = plus(centre_of(set, a), arm);
        const double to_a = distance_to(one, at), to_b = distance_to(other, at);
        CHECK(fabs(norm(normal) - 1) < close && to_a + to_b <= reach + close);
        if (count > 0)
            continue;
        CHECK(fabs(to_a + to_b - apart) < close);
        CHECK(fmin(to_a, to_b) < close ||
              fabs((to_a - one->radius) - (to_b - other->radius)) < close);
        /* The normal is the way in which they part fastest. */
        struct segment moved = *one;
        moved.x += normal.x;
        moved.y += normal.y;
        CHECK(apart < close || fabs(distance_between(&moved, other) - apart - 1) < close);
    }
    EXPECT(count == 1 || (count == 2 && one->length > 0 && other->length > 0),
           "%zu contacts between %u and %u", count, a, b);
    return row;
}

TEST(shapes_of_every_kind_and_size_match_a_search_of_all_pairs)
{
    enum { SHAPES = 150 };
    for (uint64_t seed = 0; seed < 12; seed++) {
        struct random random = {seed};
        struct segment shapes[SHAPES];
        for (size_t k = 0; k < SHAPES; k++)
            shapes[k] = (struct segment){
                random_between(&random, -15, 15),
                random_between(&random, -15, 15),
                k % 6 == 1 ? 0 : pow(10, random_between(&random, -2.5, 0.5)),
                k % 2 ? pow(10, random_between(&random, -1.5, 1.5)) : 0,
                seed % 3 ? random_between(&random, -7, 7) : random_between(&random, -0.05, 0.05),
                k % 5 == 0};
        struct set set;
        set_from_shapes(&set, shapes, SHAPES);
        const int images = seed % 2 ? 3 : 0;
        if (images)
            set.box = (struct box){0, 0, 30, 28, 6, {true, true}};
        const double gap = seed % 4 < 2 ? 0 : 0.1;
        CHECK(find_or_fail(&set, gap) == 0);
        size_t row = 0;
        for (uint32_t a = 0; a < SHAPES; a++)
            for (uint32_t b = 0; b < a; b++)
                for (int i = -images; i <= images; i++)
                    for (int j = -images; j <= images; j++) {
                        struct segment image = shapes[b];
                        image.x += 30 * i + 6 * j;
                        image.y += 28 * j;
                        row = expect_pair(&set, row, a, &shapes[a], b, &image, gap);
                    }
        EXPECT(row == set.contacts && row > 50, "%zu of %zu contacts", row, set.contacts);
        set_release(&set);
    }
}

struct placed_shape {
    double x, y, nx, ny;
};

/* In both orders of the bodies. The normals are towards `upper`. */
static void expect_places(struct segment lower, struct segment upper, size_t coincident,
                          size_t count, const struct placed_shape *places)
{
    for (int sign = 1; sign >= -1; sign -= 2) {
        struct set set;
        const struct segment far_rod = {1e3, 1e3, 1, 1}; /* so that the contacts have arms */
        set_from_shapes(
            &set, (struct segment[]){sign > 0 ? lower : upper, sign > 0 ? upper : lower, far_rod},
            3);
        CHECK(find_or_fail(&set, 0) == coincident);
        EXPECT(set.contacts == count, "%zu contacts", set.contacts);
        for (const struct placed_shape *place = places; place < places + count; place++) {
            size_t matches = 0;
            for (size_t row = 0; row < count; row++) {
                const struct vector at =
                    plus(centre_of(&set, 1), contact_vector_at(&set, CONTACT_RAX, row));
                const struct vector normal = times(contact_vector_at(&set, CONTACT_NX, row), sign);
                matches += hypot(at.x - place->x, at.y - place->y) < 1e-6 &&
                           hypot(normal.x - place->nx, normal.y - place->ny) < 1e-6;
            }
            EXPECT(matches == 1, "no contact at (%g, %g)", place->x, place->y);
        }
        set_release(&set);
    }
}

#define PLACES(...)                                                                                \
    COUNT_OF(((struct placed_shape[]){__VA_ARGS__})), (struct placed_shape[])                      \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

static const struct segment ground = {0, 0, 0, 100, 0, true};

TEST(a_ball_on_a_wall_takes_the_walls_normal)
{
    expect_places(ground, (struct segment){30, 1, 1}, 0, PLACES({30, 0, 0, 1}));
    expect_places((struct segment){0, 0, 0, 100, PI / 2, true}, (struct segment){-0.3, 40, 0.3}, 0,
                  PLACES({0, 40, -1, 0}));
    expect_places(ground, (struct segment){53, 4, 5}, 0, PLACES({50, 0, 0.6, 0.8}));
}

TEST(a_rod_lying_on_another_gets_two_points)
{
    const struct segment rod = {0, 0, 0.5, 4};
    expect_places(ground, (struct segment){7, 0.5, 0.5, 4, PI}, 0,
                  PLACES({5, 0, 0, 1}, {9, 0, 0, 1}));
    expect_places(ground, (struct segment){50, 0.5, 0.5, 4}, 0,
                  PLACES({48, 0, 0, 1}, {50, 0, 0, 1}));
    expect_places(rod, (struct segment){0, 1, 0.5, 4}, 0, PLACES({-2, 0.5, 0, 1}, {2, 0.5, 0, 1}));
    expect_places(rod, (struct segment){0.1, 0.8, 0.5, 4}, 0,
                  PLACES({-1.9, 0.4, 0, 1}, {2, 0.4, 0, 1}));
    expect_places(ground, (struct segment){7, 0, 0, 4}, 2, PLACES({5, 0, 0, 1}, {9, 0, 0, 1}));
}

TEST(a_rod_on_its_end_gets_one_point)
{
    expect_places(ground, (struct segment){7, 2.5, 0.5, 4, PI / 2}, 0, PLACES({7, 0, 0, 1}));
    expect_places(ground, (struct segment){7, 2, 0, 4, PI / 2}, 0, PLACES({7, 0, 0, 1}));
    expect_places(ground, (struct segment){52, 0, 0, 4}, 0, PLACES({50, 0, 1, 0}));
}

TEST(crossing_segments_meet_at_their_intersection_and_part_the_shortest_way)
{
    expect_places(ground, (struct segment){10, 4, 0, 12, atan2(4, 3)}, 0, PLACES({7, 0, 0, 1}));
    expect_places(ground, (struct segment){49.875, 1, 0.2, 12, PI / 2}, 0,
                  PLACES({49.875, 0, 1, 0}));
}

TEST(a_centre_on_a_wall_is_pushed_up_and_counted)
{
    expect_places(ground, (struct segment){3, 0, 1}, 1, PLACES({3, 0, 0, 1}));
}

TEST(discs_among_walls_stay_round_until_a_wall_turns)
{
    struct set set;
    set_from_shapes(&set, (struct segment[]){ground, {30, 1, 1}}, 2);
    find_or_fail(&set, 0);
    CHECK(set.contacts == 1 && !set_is_general(&set) && set.contact[CONTACT_RA].singles[0] == 1);
    set.body[BODY_OMEGA].singles[0] = 1;
    find_or_fail(&set, 0);
    CHECK(set.contacts == 1 && !set.contact[CONTACT_RA].singles &&
          set.contact[CONTACT_RBX].singles[0] == 30);
    set_release(&set);
}

TEST(the_series_give_the_cosine_and_sine)
{
    for (int k = -2000; k <= 2000; k++) {
        const struct vector unit = direction_of(k * 0.01);
        CHECK(hypot(unit.x - cos(k * 0.01), unit.y - sin(k * 0.01)) < 2e-15);
    }
    CHECK(direction_of(PI / 2).x == 0 && direction_of(-PI).x == -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(contact_finding_matches_a_search_of_all_pairs),
        cmocka_unit_test(a_periodic_box_gives_a_contact_for_each_image_that_touches),
        cmocka_unit_test(shapes_of_every_kind_and_size_match_a_search_of_all_pairs),
        cmocka_unit_test(a_ball_on_a_wall_takes_the_walls_normal),
        cmocka_unit_test(a_rod_lying_on_another_gets_two_points),
        cmocka_unit_test(a_rod_on_its_end_gets_one_point),
        cmocka_unit_test(crossing_segments_meet_at_their_intersection_and_part_the_shortest_way),
        cmocka_unit_test(a_centre_on_a_wall_is_pushed_up_and_counted),
        cmocka_unit_test(discs_among_walls_stay_round_until_a_wall_turns),
        cmocka_unit_test(the_series_give_the_cosine_and_sine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
