/* The generated 3D sets are what they claim to be. */
#include "sets_3d.h"

static struct triple shape_vector(const struct set *set, size_t body, enum shape_column x,
                                  enum shape_column y, enum shape_column z)
{
    return (struct triple){{set_shape_value(set, x, body), set_shape_value(set, y, body),
                            set_shape_value(set, z, body)}};
}

static struct triple place(const struct set *set, size_t body)
{
    return shape_vector(set, body, SHAPE_X, SHAPE_Y, SHAPE_Z);
}

/* A is a sphere, and B a sphere or a plane. */
static double gap_between(const struct set *set, size_t a, size_t b)
{
    const struct triple away = added(place(set, a), -1, place(set, b));
    const struct triple normal = shape_vector(set, b, SHAPE_NX, SHAPE_NY, SHAPE_NZ);
    return (norm_of(normal) > 0 ? dot_of(away, normal) : norm_of(away)) -
           set->shape[SHAPE_RADIUS][a] - set->shape[SHAPE_RADIUS][b];
}

TEST(spheres_are_a_true_packing_with_six_contacts_each)
{
    struct set set;
    generate_or_fail(&set, "spheres:6k,seed=4");
    size_t touching = 0, on_the_floor = 0;
    for (size_t a = 5; a < set.bodies; a++) {
        for (size_t b = 0; b < a; b++) {
            const double gap = gap_between(&set, a, b);
            EXPECT(gap > -1e-9, "%zu and %zu overlap by %g", a, b, -gap);
            touching += gap < 1e-9;
            on_the_floor += gap < 1e-9 && b == 0;
        }
    }
    CHECK(set.contacts == 6000 && touching >= 6000 && touching <= 6002);
    CHECK(fabs((double)(set.contacts - on_the_floor) / (double)(set.bodies - on_the_floor) - 3) <
          0.1);
    for (size_t row = 0; row < set.contacts; row++) {
        const uint32_t a = set.a[row], b = set.b[row];
        const struct triple n = contact_vector(&set, space_3d.normal, row);
        CHECK(fabs(gap_between(&set, a, b)) < 1e-9 && fabs(norm_of(n) - 1) < 1e-6);
        CHECK(fabs(dot_of(n, added(place(&set, a), -1, place(&set, b))) -
                   set_contact_value(&set, CONTACT_RA, row) -
                   set_contact_value(&set, CONTACT_RB, row)) < 1e-5);
    }
    set_release(&set);
}

TEST(fcc_lists_every_touching_pair_once_and_has_no_overlap)
{
    struct set set;
    generate_or_fail(&set, "fcc:1500");
    size_t row = 0;
    for (size_t a = 5; a + 1 < set.bodies; a++) { /* the last may be cut short */
        const size_t first = row;
        while (set.a[row] == a)
            row++;
        for (size_t b = 0; b < a; b++) {
            size_t listed = 0;
            for (size_t k = first; k < row; k++)
                listed += set.b[k] == b;
            const double gap = gap_between(&set, a, b);
            EXPECT(gap > -1e-9 && listed == (gap < 1e-9), "%zu and %zu are %g apart", a, b, gap);
        }
    }
    CHECK(set.contacts == 1500 && row >= 1500 - 6);
    set_release(&set);
}

/* In the box's own axes. */
static struct triple seen_from(const struct set *set, size_t body, struct triple a)
{
    const struct triple v = shape_vector(set, body, SHAPE_QX, SHAPE_QY, SHAPE_QZ);
    return added(added(a, -2 * set->shape[SHAPE_QW][body], cross_of(v, a)), 2,
                 cross_of(v, cross_of(v, a)));
}

/* How far a point lies outside a box, or above the floor. */
static double distance_outside(const struct set *set, size_t body, struct triple arm)
{
    const struct triple own = seen_from(set, body, arm);
    const struct triple edges = shape_vector(set, body, SHAPE_LENGTH, SHAPE_WIDTH, SHAPE_HEIGHT);
    double distance = -INFINITY;
    for (size_t k = edges.x[2] > 0 ? 0 : 2; k < 3; k++)
        distance = fmax(distance, fabs(own.x[k]) - edges.x[k] / 2);
    return distance;
}

static void expect_tensor_of_its_shape(const struct set *set, size_t body, struct triple moment)
{
    const struct triple edges = shape_vector(set, body, SHAPE_LENGTH, SHAPE_WIDTH, SHAPE_HEIGHT);
    double t[TENSOR_ENTRIES];
    set_inv_inertia(set, body, t);
    const struct triple spin = {{dot_of((struct triple){{t[0], t[3], t[4]}}, moment),
                                 dot_of((struct triple){{t[3], t[1], t[5]}}, moment),
                                 dot_of((struct triple){{t[4], t[5], t[2]}}, moment)}};
    for (size_t k = 0; k < 3; k++) {
        const double inertia = (dot_of(edges, edges) - edges.x[k] * edges.x[k]) / 12 /
                               set_body_value(set, BODY_INV_MASS, body);
        CHECK(fabs(inertia * seen_from(set, body, spin).x[k] - seen_from(set, body, moment).x[k]) <
              1e-5);
    }
}

TEST(the_contacts_of_boxes_lie_on_both_of_them)
{
    const char *const recipes[] = {"boxes:400,shuffle=1", "boxes:100,state=pairs"};
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        struct set set;
        generate_or_fail(&set, recipes[k]);
        CHECK(set.bodies == (k == 0 ? 101 : 200));
        for (size_t row = 0; row < set.contacts; row++) {
            const struct triple ra = contact_vector(&set, space_3d.arm_a, row),
                                rb = contact_vector(&set, space_3d.arm_b, row);
            const uint32_t a = set.a[row], b = set.b[row];
            CHECK(norm_of(added(added(place(&set, a), 1, ra), -1, added(place(&set, b), 1, rb))) <
                  1e-5);
            CHECK(fabs(distance_outside(&set, a, ra)) < 1e-6 &&
                  fabs(distance_outside(&set, b, rb)) < 1e-6);
            CHECK(dot_of(ra, contact_vector(&set, space_3d.normal, row)) < 0);
            expect_tensor_of_its_shape(&set, a, ra);
        }
        set_release(&set);
    }
}

TEST(every_state_has_the_contacts_that_were_asked_for)
{
    const char *const states[] = {"shuffle=1", "state=rest", "state=step", "state=pairs"};
    for (size_t k = 0; k < 2 * COUNT_OF(states); k++) {
        for (size_t count = 0; count < 200; count += 1 + count / 8) {
            char recipe[64];
            struct set set;
            struct failure failure;
            snprintf(recipe, sizeof recipe, "%s:%zu,%s", k % 2 ? "boxes" : "spheres", count,
                     states[k / 2]);
            generate_or_fail(&set, recipe);
            CHECK(set.space == SPACE_3D && set.contacts == count && set_has_tensors(&set) == k % 2);
            CHECK(procedure_of(&set)->moves == (k / 2 == 2) && set.pair_step == (k / 2 == 3));
            CHECK(count % 8 || library_accepts(&set, &failure));
            set_release(&set);
        }
    }
    struct recipe recipe;
    struct failure failure;
    CHECK(!recipe_parse(&recipe, "pile:9,state=step", &failure) && strstr(failure.text, "heap"));
}

TEST(a_set_at_rest_is_held_up)
{
    const char *const recipes[] = {"spheres:200,state=rest", "boxes:80,state=rest"};
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        struct set set;
        struct solution solution;
        generate_or_fail(&set, recipes[k]);
        CHECK(set_body_value(&set, BODY_KICK_Z, set.bodies - 1) == -1.0f / 6);
        solve_or_fail(kernel_table[0], &set, with_sweeps(2000), &solution);
        double fall = 0;
        for (size_t body = 0; body < set.bodies; body++)
            fall -= reals_at(solution.velocity[2], body) / (double)set.bodies;
        EXPECT(fabs(fall) < 0.02 / 6, "%s falls at %g", recipes[k], fall);
        solution_release(&solution);
        set_release(&set);
    }
}

TEST(pairs_of_spheres_separate_stick_and_slide_a_third_each)
{
    struct set set;
    struct solution solution;
    size_t regimes[3] = {0};
    generate_or_fail(&set, "spheres:3000,state=pairs");
    solve_or_fail(kernel_table[0], &set, default_settings(), &solution);
    for (size_t k = 0; k < set.contacts; k++) {
        const double limit =
            reals_at(solution.impulse[0], k) * set_contact_value(&set, CONTACT_FRICTION, k);
        const double jt = norm_of(solved_vector(solution.impulse + 1, k));
        regimes[limit == 0 ? 0 : jt < 0.999 * limit ? 1 : 2]++;
    }
    for (size_t k = 0; k < 3; k++)
        EXPECT(regimes[k] > 900 && regimes[k] < 1100, "%zu in regime %zu", regimes[k], k);
    solution_release(&solution);
    set_release(&set);
}

TEST(a_shake_moves_every_axis_but_a_locked_one)
{
    struct set set;
    generate_or_fail(&set, "boxes:4,state=rest");
    /* It turns freely about z and (1, 1, 0), and not at all about (1, -1, 0). */
    const double tensor[TENSOR_ENTRIES] = {1, 1, 3, 1, 0, 0};
    for (size_t k = 0; k < TENSOR_ENTRIES; k++)
        reals_put(set.body[BODY_INV_INERTIA_XX + k], 1, tensor[k]);
    shake(&set, 1, 1);
    for (size_t k = 0; k < space_3d.velocities; k++)
        CHECK(set_body_value(&set, space_3d.velocity[k], 0) == 0 &&
              set_body_value(&set, space_3d.velocity[k], 1) != 0);
    CHECK(fabs(set_body_value(&set, BODY_OMEGA_X, 1) - set_body_value(&set, BODY_OMEGA_Y, 1)) <
          1e-6);
    set_release(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spheres_are_a_true_packing_with_six_contacts_each),
        cmocka_unit_test(fcc_lists_every_touching_pair_once_and_has_no_overlap),
        cmocka_unit_test(the_contacts_of_boxes_lie_on_both_of_them),
        cmocka_unit_test(every_state_has_the_contacts_that_were_asked_for),
        cmocka_unit_test(a_set_at_rest_is_held_up),
        cmocka_unit_test(pairs_of_spheres_separate_stick_and_slide_a_third_each),
        cmocka_unit_test(a_shake_moves_every_axis_but_a_locked_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
