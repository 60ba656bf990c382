/* The faces of 3D steps: manifolds of two, three and four points. */
#include "sets_3d.h"

enum { FACE = WITH_ARMS | WITH_TENSORS | AS_STEP };

static const struct triple none = {{0}};
static const double gravity = 10, dt = 1.0 / 60, friction = 0.5, reach = 0.5, inv_inertia = 6;

static struct settings ordered(const struct set *set, const struct ordering *ordering)
{
    struct settings settings = settings_for(open_settings(), set);
    settings.ordering = ordering;
    return settings;
}

static carom_outcome step(const struct set *set, const struct ordering *ordering,
                          struct solution *solution)
{
    struct failure failure;
    carom_outcome outcome;
    CHECK(solution_create(solution, set));
    EXPECT(solve_set(shared_solver(), set, ordered(set, ordering), (struct variant){.threads = 1},
                     solution, &outcome, &failure),
           "%s", failure.text);
    return outcome;
}

/* A cube of unit mass, row 0, whose points lie evenly on a circle under it. */
struct cube {
    struct set set;
    struct rotation axes; /* the last is up */
    struct solution last;
};

static void open_cube(struct cube *cube, size_t points, double pull)
{
    *cube = (struct cube){.set = {.space = SPACE_3D, .precision = PRECISION_DOUBLE, .bodies = 2},
                          .axes = random_rotation(&(struct random){points})};
    struct set *set = &cube->set;
    const struct triple *axis = cube->axes.axis;
    CHECK(set_reserve_bodies(set, 2, 0, KICK_COLUMNS & space_3d.body_columns));
    CHECK(set_reserve_contacts(set, points,
                               (NORMAL_COLUMNS | ARM_COLUMNS | WARM_COLUMNS |
                                COLUMNS(CONTACT_FRICTION, CONTACT_RESTITUTION) |
                                COLUMN(CONTACT_SEPARATION)) &
                                   space_3d.contact_columns));
    set->contacts = points;
    set->capture = (struct capture){.present = true, .settings = default_settings()};
    set->capture.settings.dt = dt;
    reals_put(set->body[BODY_INV_MASS], 0, 1);
    reals_put(set->body[BODY_INV_INERTIA], 0, inv_inertia);
    put_body_vector(set, space_3d.kick, 0, added(none, -pull * dt, axis[2]));
    for (size_t row = 0; row < points; row++) {
        const double angle = 2 * M_PI * (double)row / (double)points;
        set->b[row] = 1;
        put_contact_vector(set, space_3d.normal, row, axis[2]);
        put_contact_vector(
            set, space_3d.arm_a, row,
            rotated(&cube->axes, (struct triple){{reach * cos(angle), reach * sin(angle), -0.25}}));
        reals_put(set->contact[CONTACT_FRICTION], row, friction);
    }
}

static void advance(struct cube *cube, int steps)
{
    struct set *set = &cube->set;
    for (; steps > 0; steps--) {
        solution_release(&cube->last);
        CHECK(step(set, &ordering_hashed, &cube->last).manifolds == 1);
        for (size_t k = 0; k < MOST_VELOCITIES; k++)
            reals_copy(set->body[space_3d.velocity[k]], cube->last.velocity[k], set->bodies);
        for (size_t k = 0; k < MOST_IMPULSES; k++)
            reals_copy(set->contact[space_3d.impulse[k]], cube->last.warm[k], set->contacts);
        for (size_t row = 0; row < set->contacts; row++) {
            const struct triple moved = added(solved_vector(cube->last.move, 0), 1,
                                              cross_of(solved_vector(cube->last.move + 3, 0),
                                                       contact_vector(set, space_3d.arm_a, row)));
            reals_put(set->contact[CONTACT_SEPARATION], row,
                      set_contact_value(set, CONTACT_SEPARATION, row) +
                          dot_of(moved, cube->axes.axis[2]));
        }
    }
}

/* Its springs settle at some 17 a second, so two seconds leave nothing of the start. */
static void open_resting_cube(struct cube *cube, size_t points)
{
    open_cube(cube, points, gravity);
    advance(cube, 120);
}

static void close_cube(struct cube *cube)
{
    solution_release(&cube->last);
    set_release(&cube->set);
}

static void expect_motion(const struct cube *cube, struct triple v, struct triple spin,
                          double tolerance)
{
    const double v_off = norm_of(added(solved_vector(cube->last.velocity, 0), -1, v)),
                 spin_off = norm_of(added(solved_vector(cube->last.velocity + 3, 0), -1, spin));
    EXPECT(v_off <= tolerance && spin_off <= tolerance,
           "on %zu points, the velocity is off by %g and the spin by %g", cube->set.contacts, v_off,
           spin_off);
}

TEST(a_cube_rests_evenly_on_its_points)
{
    for (size_t points = 2; points <= 4; points++) {
        struct cube cube;
        open_resting_cube(&cube, points);
        expect_motion(&cube, none, none, 1e-6);
        for (size_t row = 0; row < points; row++) {
            const double share = reals_at(cube.last.impulse[0], row) / (gravity * dt);
            EXPECT(fabs(share * (double)points - 1) < 1e-6, "point %zu of %zu bears %g", row,
                   points, share);
        }
        close_cube(&cube);
    }
}

/* Here and below, the tolerance is a tenth of one step's change, for the load shifts at first. */
TEST(a_sliding_cube_slows_by_its_friction_and_stops)
{
    const double loss = friction * gravity * dt;
    for (size_t points = 2; points <= 4; points++) {
        struct cube cube;
        open_resting_cube(&cube, points);
        put_body_vector(&cube.set, space_3d.velocity, 0, added(none, 50 * loss, cube.axes.axis[0]));
        advance(&cube, 40);
        expect_motion(&cube, added(none, 10 * loss, cube.axes.axis[0]), none, loss / 10);
        advance(&cube, 120);
        expect_motion(&cube, none, none, 1e-6);
        close_cube(&cube);
    }
}

TEST(a_twisting_cube_slows_by_the_moment_of_its_friction_and_stops)
{
    const double loss = inv_inertia * reach * friction * gravity * dt;
    for (size_t points = 2; points <= 4; points++) {
        struct cube cube;
        open_resting_cube(&cube, points);
        put_body_vector(&cube.set, space_3d.velocity + 3, 0,
                        added(none, 30 * loss, cube.axes.axis[2]));
        advance(&cube, 20);
        expect_motion(&cube, none, added(none, 10 * loss, cube.axes.axis[2]), loss / 10);
        advance(&cube, 120);
        expect_motion(&cube, none, none, 1e-6);
        close_cube(&cube);
    }
}

TEST(a_cube_that_lands_flat_bounces_flat)
{
    for (size_t points = 2; points <= 4; points++) {
        struct cube cube;
        open_cube(&cube, points, 0);
        put_body_vector(&cube.set, space_3d.velocity, 0, added(none, -4, cube.axes.axis[2]));
        for (size_t row = 0; row < points; row++)
            reals_put(cube.set.contact[CONTACT_RESTITUTION], row, 0.5);
        advance(&cube, 1);
        expect_motion(&cube, added(none, 2, cube.axes.axis[2]), none, 1e-3);
        close_cube(&cube);
    }
}

static void join_to_the_row_before(struct set *set, size_t row)
{
    set->a[row] = set->a[row - 1];
    set->b[row] = set->b[row - 1];
    put_contact_vector(set, space_3d.normal, row, contact_vector(set, space_3d.normal, row - 1));
}

/* With `points` 0, each face has from one to five rows. */
static void random_faces(struct set *set, uint64_t seed, size_t points, unsigned traits)
{
    struct random random = {seed};
    random_set_3d(set, seed, 60, 420, FACE | traits);
    for (size_t row = 0, left = 0; row < set->contacts; row++, left--) {
        if (left > 0)
            join_to_the_row_before(set, row);
        else
            left = points ? points : 1 + random_below(&random, 5);
    }
}

TEST(faces_of_any_count_give_the_same_bits_on_every_variant)
{
    const size_t counts[] = {0, 2, 3, 4};
    for (uint64_t seed = 0; seed < 2 * COUNT_OF(counts); seed++) {
        struct set set;
        carom_outcome outcome;
        const struct kernel *kernel;
        random_faces(&set, seed, counts[seed / 2], seed % 2 ? WITH_DOUBLES : 0);
        const struct settings settings = ordered(&set, &ordering_hashed);
        const uint64_t expected = checksum_of(
            &set, settings, (struct variant){kernel_table[0], &schedule_colour, 1}, &outcome);
        CHECK(outcome.manifolds > 80 && (seed % 4 != 0 || outcome.overflow > 0));
        for (int threads = 1; threads <= 3; threads += 2) {
            EACH_EXACT_KERNEL (kernel) {
                const struct variant variant = {
                    kernel, threads == 1 ? &schedule_colour : forced_tiles(), threads, .tile = 16};
                EXPECT(kernel->experiment ||
                           checksum_of(&set, settings, variant, &outcome) == expected,
                       "%s differs on %s", set.label, kernel->name);
            }
        }
        set_release(&set);
    }
}

/* Each pair of bodies gets one face, of which one point is near enough to act. It overlaps, for
 * rounding would decide which side of 0 a gap closes to. */
static void leave_one_point_acting(struct set *set)
{
    set_drop_contact_columns(set, COLUMN(CONTACT_RESTITUTION)); /* its clusters would differ */
    for (size_t row = 0; row < set->contacts; row++) {
        const size_t face = row / 4;
        set->a[row] = (uint32_t)(2 * face);
        set->b[row] = (uint32_t)(2 * face + 1);
        if (row % 4 > 0)
            join_to_the_row_before(set, row);
        const bool acts = row % 4 == face % 4;
        reals_put(set->contact[CONTACT_SEPARATION], row, acts ? -0.1 : 100);
        if (acts)
            continue;
        EACH_COLUMN (k, (WARM_COLUMNS | COLUMNS(CONTACT_JR_X, CONTACT_JR_Z)) &
                            space_3d.contact_columns)
            reals_put(set->contact[k], row, 0);
    }
}

TEST(each_point_of_a_face_obeys_the_law_of_a_lone_point)
{
    struct set set;
    struct solution joined, apart;
    struct solution_column got[SOLUTION_COLUMNS], expected[SOLUTION_COLUMNS];
    random_set_3d(&set, 1, 400, 800, FACE | WITH_DOUBLES | WITH_OBLIQUE_LOCKS);
    leave_one_point_acting(&set);
    CHECK(step(&set, &ordering_hashed, &joined).manifolds == 200);
    CHECK(step(&set, &ordering_greedy, &apart).manifolds == 0);
    const size_t columns = solution_columns(&joined, got);
    CHECK(solution_columns(&apart, expected) == columns);
    for (size_t k = 0; k < columns; k++) {
        for (size_t row = 0; row < got[k].rows; row++) {
            const double x = reals_at(got[k].values, row), y = reals_at(expected[k].values, row);
            EXPECT(fabs(x - y) <= 1e-9 * (1 + fabs(y)), "%s of row %zu is %g, not %g", got[k].name,
                   row, x, y);
        }
    }
    solution_release(&joined);
    solution_release(&apart);
    set_release(&set);
}

TEST(no_face_turns_a_body_about_an_axis_where_its_tensor_is_zero)
{
    size_t hinges = 0;
    struct set set;
    struct solution solution;
    random_faces(&set, 7, 4, 0);
    CHECK(step(&set, &ordering_hashed, &solution).manifolds > 0);
    for (size_t row = 0; row < set.bodies; row++) {
        if (set_body_value(&set, BODY_INV_INERTIA_XX, row) != 0)
            continue;
        CHECK(reals_at(solution.velocity[3], row) == set_body_value(&set, BODY_OMEGA_X, row));
        hinges += set_body_value(&set, BODY_INV_INERTIA_ZZ, row) > 0;
    }
    CHECK(hinges > 0);
    solution_release(&solution);
    set_release(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cube_rests_evenly_on_its_points),
        cmocka_unit_test(a_sliding_cube_slows_by_its_friction_and_stops),
        cmocka_unit_test(a_twisting_cube_slows_by_the_moment_of_its_friction_and_stops),
        cmocka_unit_test(a_cube_that_lands_flat_bounces_flat),
        cmocka_unit_test(faces_of_any_count_give_the_same_bits_on_every_variant),
        cmocka_unit_test(each_point_of_a_face_obeys_the_law_of_a_lone_point),
        cmocka_unit_test(no_face_turns_a_body_about_an_axis_where_its_tensor_is_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
