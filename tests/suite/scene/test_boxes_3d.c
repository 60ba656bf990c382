/* Where boxes meet in 3D, and how they move. */
#include "scenes_3d.h"

#include "suite/scene/collide/boxes.h"
#include "suite/scene/generate/builder.h"
#include "suite/scene/simulate/running_scene.h"

static struct oriented_box box_at(struct vector centre, struct vector edges, struct quaternion turn)
{
    struct oriented_box box = {.centre = centre};
    vector_into(box.half, times(edges, 0.5));
    for (size_t k = 0; k < MOST_AXES; k++)
        box.axis[k] = rotated(turn, unit_along(k));
    return box;
}

static struct quaternion about(size_t axis, double angle)
{
    return (struct quaternion){cos(angle / 2), times(unit_along(axis), sin(angle / 2))};
}

/* Positive outside. The arm is from its centre. */
static double height_over(const struct oriented_box *box, struct vector arm)
{
    double height = -INFINITY;
    for (size_t k = 0; k < MOST_AXES; k++)
        height = fmax(height, fabs(dot(arm, box->axis[k])) - box->half[k]);
    return height;
}

/* Whether some point of one's edges, of 33 on each, lies in the other. */
static bool edges_enter(const struct oriented_box *own, const struct oriented_box *other)
{
    for (size_t edge = 0; edge < 12; edge++) {
        for (int share = -16; share <= 16; share++) {
            const double along[] = {share / 16.0, edge & 1 ? 1 : -1, edge & 2 ? 1 : -1};
            struct vector at = minus(own->centre, other->centre);
            for (size_t k = 0, axis = edge / 4; k < MOST_AXES; k++, axis = (axis + 1) % 3)
                at = plus_times(at, along[k] * own->half[axis], own->axis[axis]);
            if (height_over(other, at) < 0)
                return true;
        }
    }
    return false;
}

static const struct vector unit_edges = {1, 1, 1};

TEST(a_cube_that_is_twisted_on_another_has_four_points_that_span_their_octagon)
{
    const struct oriented_box b = box_at(ORIGIN, unit_edges, about(2, 0)),
                              a = box_at((struct vector){0, 0, 0.99}, unit_edges,
                                         about(2, M_PI / 4));
    struct contact_point points[CAROM_MAX_POINTS];
    CHECK(collide_boxes_3d(&a, &b, 0.02, 1e-3, points) == 4);
    struct vector sum = ORIGIN;
    for (size_t k = 0; k < 4; k++) {
        CHECK(points[k].normal.z == 1 && fabs(points[k].distance + 0.01) < 1e-12);
        sum = plus(sum, points[k].arm_b);
        for (size_t j = 0; j < k; j++) /* the side of a square in that octagon is 0.765 */
            CHECK(norm(minus(points[j].arm_b, points[k].arm_b)) > 0.76);
    }
    CHECK(norm(minus(sum, (struct vector){0, 0, 2})) < 1e-12);
}

TEST(edges_that_cross_meet_at_one_point)
{
    const struct oriented_box b = box_at(ORIGIN, unit_edges, about(0, M_PI / 4)),
                              a = box_at((struct vector){0.2, 0.1, sqrt(2) - 0.01}, unit_edges,
                                         about(1, M_PI / 4));
    struct contact_point points[CAROM_MAX_POINTS];
    CHECK(collide_boxes_3d(&a, &b, 0.02, 1e-3, points) == 1);
    CHECK(fabs(points->distance + 0.01) < 1e-12 && fabs(points->normal.z - 1) < 1e-12);
    CHECK(norm(minus(points->arm_b, (struct vector){0.2, 0, sqrt(0.5)})) < 1e-12);
    CHECK(norm(minus(points->arm_a, (struct vector){0, -0.1, -sqrt(0.5)})) < 1e-12);
}

/* One is brought towards the other in steps of 0.01, until they have a point in overlap. */
TEST(boxes_have_a_contact_on_both_surfaces_as_soon_as_they_overlap)
{
    struct random random = {5};
    for (int trial = 0; trial < 300; trial++) {
        struct oriented_box boxes[2];
        for (size_t k = 0; k < 2; k++) {
            const struct vector edges = random_edges(&random);
            boxes[k] = box_at(ORIGIN, edges, random_turn(&random, unit_edges));
        }
        const struct vector way = normalised(random_point(&random, 1));
        struct contact_point points[CAROM_MAX_POINTS];
        size_t count = 0;
        int steps = 260;
        for (; count == 0 && steps > 0; steps--) {
            boxes[0].centre = times(way, 0.01 * steps);
            count = collide_boxes_3d(&boxes[0], &boxes[1], 0, 1e-6, points);
        }
        CHECK(count > 0);
        for (size_t k = 0; k < count; k++) {
            const struct contact_point *point = &points[k];
            const struct vector gap = minus(plus(boxes[0].centre, point->arm_a), point->arm_b);
            EXPECT(point->distance <= 0 && point->distance > -0.0101 &&
                       dot(point->normal, way) > 0 &&
                       norm(plus_times(gap, -point->distance, point->normal)) < 1e-12 &&
                       fabs(height_over(&boxes[0], point->arm_a)) < 0.0101 &&
                       fabs(height_over(&boxes[1], point->arm_b)) < 0.0101,
                   "trial %d has a bad point at a distance of %g", trial, point->distance);
        }
        boxes[0].centre = times(way, 0.01 * (steps + 2));
        EXPECT(!edges_enter(&boxes[0], &boxes[1]) && !edges_enter(&boxes[1], &boxes[0]),
               "trial %d missed an overlap", trial);
    }
}

TEST(stacks_have_the_contacts_that_their_boxes_make)
{
    struct set set;
    struct failure failure;
    generate_or_fail(&set, "boxes:400,state=step,shuffle=1");
    CHECK(run_scene(&set, shared_solver(), set.capture.settings, 0, &failure));
    CHECK(set.contacts == 400);
    for (size_t row = 0; row < set.contacts; row++)
        CHECK(fabs(set_contact_value(&set, CONTACT_SEPARATION, row)) < 1e-12 &&
              fabs(fabs(set_contact_value(&set, CONTACT_NZ, row)) - 1) < 1e-6);
    set_release(&set);
}

TEST(thrown_stacks_come_to_rest_with_tensors_that_have_turned_as_their_boxes_have)
{
    struct set set;
    struct world world;
    generate_or_fail(&set, "boxes:80,state=step");
    shake(&set, 4, 2);
    const struct stepping stepping = {
        .dt = 1.0 / 60, .gravity = 10, .soft = true, .settings = default_settings()};
    run_for(&world, &set, stepping, 500);
    CHECK(world_energy(&world).kinetic < 1e-6);
    size_t toppled = 0;
    for (size_t body = 1; body < set.bodies; body++) {
        const struct vector edges = {set.shape[SHAPE_LENGTH][body], set.shape[SHAPE_WIDTH][body],
                                     set.shape[SHAPE_HEIGHT][body]};
        const struct oriented_box box = box_at(ORIGIN, edges, orientation_of(&set, body));
        double tensor[TENSOR_ENTRIES], lowest = set.shape[SHAPE_Z][body];
        set_inv_inertia(&set, body, tensor);
        for (size_t k = 0; k < MOST_AXES; k++) {
            const double edge = component(edges, k),
                         own = 12 * set_body_value(&set, BODY_INV_MASS, body) /
                               (dot(edges, edges) - edge * edge);
            /* Each step rounds the tensor once, by 6e-8 of its largest entry. */
            CHECK(norm(plus_times(tensor_times(tensor, box.axis[k]), -own, box.axis[k])) <
                  1e-4 * own);
            lowest -= fabs(box.axis[k].z) * box.half[k];
        }
        CHECK(lowest > -0.005);
        toppled += box.axis[2].z < 0.5;
    }
    CHECK(toppled > 2);
    end_scene(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cube_that_is_twisted_on_another_has_four_points_that_span_their_octagon),
        cmocka_unit_test(edges_that_cross_meet_at_one_point),
        cmocka_unit_test(boxes_have_a_contact_on_both_surfaces_as_soon_as_they_overlap),
        cmocka_unit_test(stacks_have_the_contacts_that_their_boxes_make),
        cmocka_unit_test(
            thrown_stacks_come_to_rest_with_tensors_that_have_turned_as_their_boxes_have),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
