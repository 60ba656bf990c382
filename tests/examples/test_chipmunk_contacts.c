/* Materials and collision handlers under the drop-in step for Chipmunk. */
#include <chipmunk/chipmunk_structs.h>

#include "spaces.h"

TEST_BOTH(a_box_holds_on_a_slope_or_slides_as_coulomb_says)
{
    cpSpace *space = new_space(0);
    cpSpaceSetGravity(space, cpv(3, -GRAVITY));
    add_floor(space, NULL);
    cpBody *rough = add_box(space, -5, 0.499, 1), *smooth = add_box(space, 0, 0.499, 1);
    cpShapeSetFriction(shape_of(rough), 0.35);
    cpShapeSetFriction(shape_of(smooth), 0.2);
    run(step, space, 300);
    NEAR(cpBodyGetPosition(rough).x, -5, 1e-3);
    NEAR(cpBodyGetVelocity(smooth).x, 5, 0.01);
    NEAR(cpvdist(contact_impulse(rough), cpv(-3 * DT, GRAVITY * DT)), 0, 1e-4);
    NEAR(cpvdist(contact_impulse(smooth), cpv(-2 * DT, GRAVITY * DT)), 0, 1e-4);
    free_whole_space(space);
}

TEST_BOTH(a_conveyor_carries_boxes_and_spins_discs)
{
    cpSpace *space = new_space(GRAVITY);
    cpShapeSetSurfaceVelocity(add_floor(space, NULL), cpv(3, 0));
    cpBody *box = add_box(space, 0, 0.499, 1), *disc = add_disc(space, -5, 0.499, 1);
    run(step, space, 60);
    NEAR(cpBodyGetVelocity(box).x, 3, 1e-3);
    NEAR(cpBodyGetVelocity(disc).x, 1, 0.01);
    NEAR(cpBodyGetAngularVelocity(disc), 4, 0.02);
    free_whole_space(space);
}

TEST_BOTH(discs_and_flat_boxes_rebound_by_their_elasticity_and_leave_at_once)
{
    const cpFloat elasticities[] = {0.3, 1, 1.5};
    for (int k = 0; k < 6; k++) {
        const cpFloat e = elasticities[k / 2];
        cpSpace *space = new_space(0);
        cpShapeSetElasticity(add_floor(space, NULL), e);
        cpBody *body = (k % 2 ? add_box : add_disc)(space, 0, 0.54, 2);
        cpShapeSetElasticity(shape_of(body), 1);
        cpBodySetVelocity(body, cpv(0, -3));
        run(step, space, 1);
        NEAR(cpBodyGetVelocity(body).y, 3 * e, 0.01);
        NEAR(cpBodyGetAngularVelocity(body), 0, 0.01);
        NEAR(contact_impulse(body).y, 6 * (1 + e), 0.02);
        run(step, space, 1);
        NEAR(height(body), 0.49 + 3 * e * DT, 1e-3);
        run(step, space, 9);
        NEAR(cpBodyGetVelocity(body).y, 3 * e, 0.01);
        free_whole_space(space);
    }
}

TEST(an_elastic_ball_and_an_elastic_tower_come_to_rest_in_any_units)
{
    for (int unit = 1; unit <= 100; unit *= 100) {
        cpSpace *space = new_space(GRAVITY / unit); /* lengths stay, so times stretch */
        cpShapeSetElasticity(add_floor(space, NULL), 0.8);
        cpBody *bodies[] = {add_disc(space, 5, 1, 1), add_box(space, 0, 0.5, 1),
                            add_box(space, 0, 1.5, 1), add_box(space, 0, 2.6, 1)};
        for (int k = 0; k < 4; k++)
            cpShapeSetElasticity(shape_of(bodies[k]), 0.9);
        cpFloat fastest_rise = 0;
        for (int k = 0; k < 400; k++) {
            drop_in(space, DT * sqrt(unit));
            fastest_rise = fmax(fastest_rise, cpBodyGetVelocity(bodies[0]).y);
        }
        NEAR(fastest_rise * sqrt(unit), 0.72 * sqrt(GRAVITY), 0.15);
        for (int k = 0; k < 4; k++)
            NEAR(speed(bodies[k]), 0, 1e-4);
        free_whole_space(space);
    }
}

struct events {
    int begins, pre_solves, post_solves, separations, first_contacts;
    cpFloat first_impulse, first_energy;
    cpBool accepts;
};

static cpBool count_begin(cpArbiter *arbiter, cpSpace *space, void *data)
{
    struct events *events = data;
    (void)arbiter, (void)space;
    events->begins++;
    return events->accepts;
}

static cpBool count_pre_solve(cpArbiter *arbiter, cpSpace *space, void *events)
{
    (void)arbiter, (void)space;
    ((struct events *)events)->pre_solves++;
    return cpTrue;
}

static void count_post_solve(cpArbiter *arbiter, cpSpace *space, void *data)
{
    struct events *events = data;
    CHECK(cpSpaceIsLocked(space));
    events->post_solves++;
    if (cpArbiterIsFirstContact(arbiter)) {
        events->first_contacts++;
        events->first_impulse = cpvlength(cpArbiterTotalImpulse(arbiter));
        events->first_energy = cpArbiterTotalKE(arbiter);
    }
}

static void count_separation(cpArbiter *arbiter, cpSpace *space, void *events)
{
    (void)arbiter, (void)space;
    ((struct events *)events)->separations++;
}

static void count_events(cpSpace *space, struct events *events)
{
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(space);
    handler->beginFunc = count_begin;
    handler->preSolveFunc = count_pre_solve;
    handler->postSolveFunc = count_post_solve;
    handler->separateFunc = count_separation;
    handler->userData = events;
}

TEST_BOTH(a_landing_is_one_contact_that_lasts_until_the_jump)
{
    for (int is_box = 0; is_box < 2; is_box++) {
        cpSpace *space = new_space(GRAVITY);
        struct events events = {.accepts = cpTrue};
        count_events(space, &events);
        add_floor(space, NULL);
        cpBody *body = (is_box ? add_box : add_disc)(space, 0, 0.51, 2);
        cpBodySetVelocity(body, cpv(0, -3));
        run(step, space, 600);
        CHECK(events.begins == 1 && events.first_contacts == 1 && events.separations == 0);
        CHECK(events.pre_solves == 600 && events.post_solves == 600);
        const cpFloat impulse = 2 * (3 + GRAVITY * DT);
        NEAR(events.first_impulse, impulse,
             is_box ? 0.3 : 0.01); /* two points keep some of the push */
        if (!is_box)
            NEAR(events.first_energy, impulse * impulse / 2, 0.1);
        cpBodySetVelocity(body, cpv(0, 3));
        run(step, space, 5);
        CHECK(events.separations == 1 && events.post_solves == 600);
        free_whole_space(space);
    }
}

TEST_BOTH(sensors_and_refused_contacts_are_reported_and_stop_nothing)
{
    for (int is_sensor = 0; is_sensor < 2; is_sensor++) {
        cpSpace *space = new_space(GRAVITY);
        struct events events = {.accepts = is_sensor};
        count_events(space, &events);
        cpShapeSetSensor(add_floor(space, NULL), is_sensor);
        cpBody *box = add_box(space, 0, 0.6, 1);
        run(step, space, 60);
        NEAR(speed(box), GRAVITY, 1e-9);
        CHECK(events.begins == 1 && events.separations == 1 && events.post_solves == 0);
        CHECK((events.pre_solves > 0) == is_sensor);
        free_whole_space(space);
    }
}

static cpBool make_a_springy_conveyor(cpArbiter *arbiter, cpSpace *space, void *data)
{
    (void)space, (void)data;
    cpArbiterSetRestitution(arbiter, 0.5);
    cpArbiterSetFriction(arbiter, 0.1);
    cpArbiterSetSurfaceVelocity(arbiter, cpv(2, 0));
    return cpTrue;
}

TEST_BOTH(a_handler_sets_elasticity_friction_and_surface_velocity)
{
    for (int swapped = 0; swapped < 2; swapped++) {
        cpSpace *space = new_space(GRAVITY);
        cpSpaceAddCollisionHandler(space, swapped, !swapped)->preSolveFunc =
            make_a_springy_conveyor;
        cpShapeSetCollisionType(add_floor(space, NULL), 1);
        cpBody *box = add_box(space, 0, 0.499, 1), *ball = add_disc(space, 20, 0.54, 1);
        cpBodySetVelocity(ball, cpv(0, -4));
        run(step, space, 1);
        NEAR(cpBodyGetVelocity(ball).y, 2, 1e-3);
        run(step, space, 59);
        NEAR(cpBodyGetVelocity(box).x, swapped ? -1 : 1, 0.01);
        run(step, space, 120);
        NEAR(cpBodyGetVelocity(box).x, swapped ? -2 : 2, 0.01);
        free_whole_space(space);
    }
}

static void destroy_body(cpSpace *space, void *body, void *destroyed)
{
    cpShape *shape = shape_of(body);
    cpSpaceRemoveShape(space, shape);
    cpSpaceRemoveBody(space, body);
    cpShapeFree(shape);
    cpBodyFree(body);
    ++*(int *)destroyed;
}

static void break_on_impact(cpArbiter *arbiter, cpSpace *space, void *destroyed)
{
    CP_ARBITER_GET_BODIES(arbiter, fragile, other);
    if (cpvlength(cpArbiterTotalImpulse(arbiter)) > 3)
        cpSpaceAddPostStepCallback(space, destroy_body, fragile, destroyed);
}

TEST_BOTH(a_post_step_callback_removes_what_was_hit_hard)
{
    cpSpace *space = new_space(GRAVITY);
    int destroyed = 0;
    cpCollisionHandler *handler = cpSpaceAddWildcardHandler(space, 1);
    handler->postSolveFunc = break_on_impact;
    handler->userData = &destroyed;
    add_floor(space, NULL);
    cpBody *gentle = add_box(space, 0, 0.6, 1);
    cpShapeSetCollisionType(shape_of(gentle), 1);
    cpShapeSetCollisionType(shape_of(add_box(space, 5, 2, 1)), 1);
    run(step, space, 60);
    CHECK(destroyed == 1 && cpSpaceContainsBody(space, gentle));
    free_whole_space(space);
}

static cpFloat overlap_left(cpFloat collision_bias)
{
    cpSpace *space = new_space(0);
    cpSpaceSetCollisionBias(space, collision_bias);
    add_floor(space, NULL);
    cpBody *disc = add_disc(space, 0, 0.45, 1);
    run(drop_in, space, 20);
    NEAR(speed(disc), 0, 1e-5);
    const cpFloat overlap = 0.5 - height(disc);
    free_whole_space(space);
    return overlap;
}

TEST(the_collision_bias_sets_how_fast_overlap_goes_and_adds_no_speed)
{
    NEAR(overlap_left(1), 0.05, 1e-5);
    NEAR(overlap_left(0.8), 0.03, 0.005);
    NEAR(overlap_left(pow(0.9, 60)), 0, SLOP);
    NEAR(overlap_left(0), 0, SLOP);
}

TEST_BOTH(a_tower_built_to_overlap_by_the_slop_is_not_thrown_up)
{
    cpSpace *space = new_space(GRAVITY);
    cpSpaceSetCollisionSlop(space, 0.05);
    struct events events = {.accepts = cpTrue};
    count_events(space, &events);
    add_floor(space, NULL);
    cpBody *top = NULL;
    for (int k = 0; k < 8; k++)
        top = add_box(space, 0, 0.45 + 0.95 * k, 1);
    for (int k = 0; k < 120; k++) {
        const cpFloat before = height(top);
        step(space, DT);
        CHECK(height(top) - before < 1 * DT);
    }
    CHECK(events.begins == 8 && events.separations == 0);
    free_whole_space(space);
}

TEST_BOTH(shapes_made_at_one_place_do_no_harm)
{
    for (int k = 0; k < 4; k++) {
        cpSpace *space = new_space(GRAVITY);
        add_floor(space, NULL);
        cpBody *a = (k & 1 ? add_box : add_disc)(space, 0, 1, 1);
        cpBody *b = (k & 2 ? add_box : add_disc)(space, 0, 1, 1);
        cpSpaceAddShape(space, cpSegmentShapeNew(a, cpvzero, cpvzero, 0.1));
        cpSpaceAddShape(space, cpSegmentShapeNew(b, cpvzero, cpvzero, 0.1));
        run(step, space, 180);
        CHECK(height(a) > 0.48 && height(b) > 0.48);
        CHECK(cpvdist(cpBodyGetPosition(a), cpBodyGetPosition(b)) > 0.98);
        free_whole_space(space);
    }
}

/* The order of a pair follows the tree of shapes, which changes as they move. */
TEST(a_contact_holds_its_load_while_chipmunk_swaps_its_shapes)
{
    cpSpace *space = new_space(0);
    cpSpaceSetGravity(space, cpv(2, -GRAVITY));
    add_floor(space, NULL);
    cpBody *lower = add_box(space, 0, 0.499, 1), *upper = add_box(space, 0, 1.498, 1);
    run(drop_in, space, 120);
    const cpShape *first = NULL;
    int swaps = 0;
    for (int k = 0; k < 20; k++) {
        cpShape *shape = shape_of(k % 2 ? lower : upper);
        cpSpatialIndexRemove(space->dynamicShapes, shape, shape->hashid);
        cpSpatialIndexInsert(space->dynamicShapes, shape, shape->hashid);
        drop_in(space, DT);
        swaps += first && first != upper->arbiterList->a;
        first = upper->arbiterList->a;
        NEAR(speed(upper), 0, 1e-3);
        NEAR(cpvdist(contact_impulse(upper), cpv(-2 * DT, GRAVITY * DT)), 0, 1e-3);
    }
    CHECK(swaps > 5);
    free_whole_space(space);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_holds_on_a_slope_or_slides_as_coulomb_says),
        cmocka_unit_test(a_conveyor_carries_boxes_and_spins_discs),
        cmocka_unit_test(discs_and_flat_boxes_rebound_by_their_elasticity_and_leave_at_once),
        cmocka_unit_test(an_elastic_ball_and_an_elastic_tower_come_to_rest_in_any_units),
        cmocka_unit_test(a_landing_is_one_contact_that_lasts_until_the_jump),
        cmocka_unit_test(sensors_and_refused_contacts_are_reported_and_stop_nothing),
        cmocka_unit_test(a_handler_sets_elasticity_friction_and_surface_velocity),
        cmocka_unit_test(a_post_step_callback_removes_what_was_hit_hard),
        cmocka_unit_test(the_collision_bias_sets_how_fast_overlap_goes_and_adds_no_speed),
        cmocka_unit_test(a_tower_built_to_overlap_by_the_slop_is_not_thrown_up),
        cmocka_unit_test(shapes_made_at_one_place_do_no_harm),
        cmocka_unit_test(a_contact_holds_its_load_while_chipmunk_swaps_its_shapes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
