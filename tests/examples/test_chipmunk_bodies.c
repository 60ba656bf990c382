/* Bodies, and the space itself, under the drop-in step for Chipmunk. */
#include "spaces.h"

TEST(a_body_that_touches_nothing_keeps_chipmunks_bits)
{
    cpSpace *spaces[] = {new_space(GRAVITY), new_space(GRAVITY)};
    cpBody *bodies[2];
    for (int side = 0; side < 2; side++) {
        cpSpaceSetDamping(spaces[side], 0.7);
        bodies[side] = add_box(spaces[side], 0, 0, 3);
        for (int k = 0; k < 30; k++) {
            cpBodyApplyForceAtLocalPoint(bodies[side], cpv(5, 1), cpv(0, 0.3));
            run(side ? drop_in : cpSpaceStep, spaces[side], 1);
        }
    }
    CHECK(height(bodies[1]) < -0.5 && cpBodyGetAngle(bodies[1]) < 0);
    CHECK(cpveql(cpBodyGetPosition(bodies[0]), cpBodyGetPosition(bodies[1])));
    CHECK(cpBodyGetAngle(bodies[0]) == cpBodyGetAngle(bodies[1]));
    free_whole_space(spaces[0]);
    free_whole_space(spaces[1]);
}

TEST_BOTH(forces_torques_and_damping_act_on_bodies_in_contact)
{
    cpSpace *space = new_space(GRAVITY);
    add_floor(space, NULL);
    cpBody *pushed = add_box(space, 0, 0.499, 2), *turned = add_disc(space, -9, 0.499, 2);
    cpShapeSetFriction(shape_of(pushed), 0);
    for (int k = 0; k < 60; k++) {
        cpBodySetForce(pushed, cpv(6, 0));
        cpBodySetTorque(turned, 1.5);
        step(space, DT);
    }
    CHECK(cpveql(cpBodyGetForce(pushed), cpvzero) && cpBodyGetTorque(turned) == 0);
    NEAR(cpBodyGetVelocity(pushed).x, 3, 1e-3);
    NEAR(cpBodyGetPosition(pushed).x, 1.5, 0.06);
    NEAR(cpBodyGetVelocity(turned).x, -1, 0.01); /* torque / (1.5 m r), for a second */
    cpSpaceSetDamping(space, 0.5);
    run(step, space, 60);
    NEAR(cpBodyGetVelocity(pushed).x, 1.5, 1e-3);
    free_whole_space(space);
}

static void fall_sideways(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt)
{
    ++*(int *)cpBodyGetUserData(body);
    cpBodyUpdateVelocity(body, cpv(2, gravity.y), damping, dt);
}

static void wrap_round(cpBody *body, cpFloat dt)
{
    ++*(int *)cpBodyGetUserData(body);
    cpBodyUpdatePosition(body, dt);
    if (cpBodyGetPosition(body).x > 0.5)
        cpBodySetPosition(body, cpvsub(cpBodyGetPosition(body), cpv(10, 0)));
}

TEST_BOTH(custom_functions_run_once_a_step_and_have_their_effect)
{
    cpSpace *space = new_space(GRAVITY);
    cpShapeSetFriction(add_floor(space, NULL), 0);
    cpBody *box = add_box(space, 0, 0.499, 1);
    int calls = 0;
    cpBodySetUserData(box, &calls);
    cpBodySetVelocityUpdateFunc(box, fall_sideways);
    cpBodySetPositionUpdateFunc(box, wrap_round);
    run(step, space, 60);
    CHECK(calls == 120);
    NEAR(cpBodyGetVelocity(box).x, 2, 1e-3);
    NEAR(cpBodyGetPosition(box).x, -9, 0.04);
    NEAR(height(box), 0.5, SLOP);
    free_whole_space(space);
}

static void move_at_velocity(cpBody *body, cpFloat dt)
{
    cpBodySetPosition(body, cpvadd(cpBodyGetPosition(body), cpvmult(cpBodyGetVelocity(body), dt)));
}

TEST_BOTH(a_position_function_of_ones_own_still_rests_on_a_floor)
{
    cpSpace *space = new_space(GRAVITY);
    add_floor(space, NULL);
    cpBody *disc = add_disc(space, 0, 0.499, 1);
    cpBodySetPositionUpdateFunc(disc, move_at_velocity);
    run(step, space, 300);
    NEAR(height(disc), 0.499, 1e-4);
    free_whole_space(space);
}

static void speed_up(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt)
{
    (void)gravity, (void)damping;
    cpBodySetVelocity(body, cpvadd(cpBodyGetVelocity(body), cpv(0.7 * dt, 0.1 * dt)));
}

TEST_BOTH(a_kinematic_floor_carries_a_box_and_feels_nothing)
{
    cpSpace *space = new_space(GRAVITY);
    cpBody *lift = cpSpaceAddBody(space, cpBodyNewKinematic());
    add_floor(space, lift);
    cpBodySetVelocityUpdateFunc(lift, speed_up);
    cpBody *box = add_box(space, 0, 0.499, 50);
    run(step, space, 120);
    NEAR(cpvdist(cpBodyGetVelocity(lift), cpv(1.4, 0.2)), 0, 1e-12);
    NEAR(cpvdist(cpBodyGetVelocity(box), cpv(1.4, 0.2)), 0, 3e-3);
    NEAR(cpvdist(cpBodyGetPosition(box), cpvadd(cpBodyGetPosition(lift), cpv(0, 0.5))), 0, 0.01);
    CHECK(cpBodyGetAngle(lift) == 0);
    free_whole_space(space);
}

TEST_BOTH(a_box_tips_over_its_centre_of_gravity_unless_its_moment_is_infinite)
{
    cpSpace *space = new_space(GRAVITY);
    add_floor(space, NULL);
    cpBody *boxes[3];
    for (int k = 0; k < 3; k++) {
        boxes[k] = add_box(space, 0, 0, 1);
        cpBodySetCenterOfGravity(boxes[k], cpv(k == 0 ? 0.4 : 0.7, 0.2));
        cpBodySetPosition(boxes[k], cpv(5 * k, 0.5));
    }
    cpBodySetMoment(boxes[1], INFINITY);
    run(step, space, 240);
    NEAR(cpBodyGetAngle(boxes[0]), 0, SLOP);
    CHECK(cpBodyGetAngle(boxes[1]) == 0);
    NEAR(cpBodyGetAngle(boxes[2]), -CP_PI / 2, 0.01);
    for (int k = 0; k < 3; k++)
        NEAR(height(boxes[k]), 0.5, 2 * SLOP);
    free_whole_space(space);
}

TEST_BOTH(a_tower_sleeps_and_is_woken_by_a_blow)
{
    cpSpace *space = new_space(GRAVITY);
    cpSpaceSetSleepTimeThreshold(space, 0.3);
    add_floor(space, NULL);
    cpBody *top = add_tower(space, 0, 3), *trailer = add_box(space, 2, 0.5, 1);
    cpSpaceAddConstraint(space, cpPinJointNew(top, trailer, cpvzero, cpvzero));
    run(step, space, 90);
    CHECK(cpBodyIsSleeping(top) && cpBodyIsSleeping(trailer));
    cpBody *falling = add_box(space, 0, 3.8, 1);
    run(step, space, 20);
    CHECK(!cpBodyIsSleeping(top) && !cpBodyIsSleeping(trailer));
    run(step, space, 120);
    CHECK(cpBodyIsSleeping(top) && cpBodyIsSleeping(falling));
    NEAR(height(falling), 3.5, 5 * SLOP);

    cpBodyActivate(top);
    run(step, space, 1);
    NEAR(speed(falling), 0, GRAVITY * DT / 10); /* the warm start slept too */

    run(step, space, 60);
    CHECK(cpBodyIsSleeping(top));
    const cpVect asleep = cpBodyGetVelocity(falling);
    cpBodyActivate(top);
    step(space, DT / 4); /* and it is scaled to the step that wakes it */
    NEAR(cpvdist(cpBodyGetVelocity(falling), asleep), 0, GRAVITY * DT / 4 / 10);
    free_whole_space(space);
}

static void remove_body(cpSpace *space, cpBody *body)
{
    cpShape *shape = shape_of(body);
    cpSpaceRemoveShape(space, shape);
    cpSpaceRemoveBody(space, body);
    cpShapeFree(shape);
    cpBodyFree(body);
}

TEST_BOTH(bodies_come_and_go_between_steps)
{
    cpSpace *space = new_space(GRAVITY);
    add_floor(space, NULL);
    cpBody *boxes[40];
    for (int k = 0; k < 40; k++) {
        const int column = k / 2;
        boxes[k] = add_box(space, 2 * column, 0.5 + k % 2, 1);
        run(step, space, 2);
    }
    for (int k = 0; k < 40; k += 2) {
        remove_body(space, boxes[k]);
        run(step, space, 2);
    }
    run(step, space, 90);
    for (int k = 1; k < 40; k += 2) {
        NEAR(height(boxes[k]), 0.5, 2 * SLOP);
        remove_body(space, boxes[k]);
    }
    run(step, space, 2);
    free_whole_space(space);
}

TEST_BOTH(a_body_under_a_load_may_change_its_type_and_its_mass)
{
    cpSpace *space = new_space(GRAVITY);
    add_floor(space, NULL);
    cpBody *lower = add_box(space, 0, 0.499, 1), *upper = add_box(space, 0, 1.498, 1);
    const cpBodyType types[] = {CP_BODY_TYPE_KINEMATIC, CP_BODY_TYPE_DYNAMIC, CP_BODY_TYPE_STATIC,
                                CP_BODY_TYPE_DYNAMIC};
    for (int k = 0; k < 4; k++) {
        run(step, space, 30);
        cpBodySetType(lower, types[k]);
        if (types[k] == CP_BODY_TYPE_DYNAMIC) {
            cpBodySetMass(lower, 1);
            cpBodySetMoment(lower, 1);
        }
        cpBodySetMass(upper, k + 2);
        run(step, space, 30);
        NEAR(height(upper), 1.5, 2 * SLOP);
        NEAR(contact_impulse(upper).y, (k + 2) * GRAVITY * DT, 1e-3);
    }
    cpBodySetType(lower, CP_BODY_TYPE_KINEMATIC);
    cpBodySetVelocity(lower, cpv(0, 1));
    run(step, space, 60);
    NEAR(height(upper), 2.5, 0.03);
    free_whole_space(space);
}

TEST_BOTH(a_tower_stands_when_its_floor_is_replaced)
{
    cpSpace *space = new_space(GRAVITY);
    cpShape *floor = add_floor(space, NULL);
    cpBody *top = add_tower(space, 0, 3);
    run(step, space, 120);
    cpSpaceRemoveShape(space, floor);
    cpShapeFree(floor);
    add_floor(space, NULL);
    run(step, space, 120);
    NEAR(height(top), 2.5, 3 * SLOP);
    NEAR(speed(top), 0, 1e-3);
    free_whole_space(space);
}

TEST(a_tower_stays_still_while_the_time_step_and_iterations_change)
{
    cpSpace *space = new_space(GRAVITY);
    add_floor(space, NULL);
    cpBody *top = add_tower(space, 0, 5);
    run(drop_in, space, 120);
    const cpFloat steps[] = {DT, DT / 2, 2 * DT, DT / 16, 1.5 * DT, DT, 0.9 * DT};
    for (int k = 0; k < 280; k++) {
        cpSpaceSetIterations(space, k % 20 < 10 ? 10 : 30);
        drop_in(space, steps[k % 7]);
        CHECK(cpSpaceGetCurrentTimeStep(space) == steps[k % 7]);
        NEAR(height(top), 4.5, 3 * SLOP);
        NEAR(speed(top), 0, GRAVITY * DT / 2);
    }
    free_whole_space(space);
}

TEST_BOTH(a_step_of_no_time_changes_nothing)
{
    cpSpace *space = new_space(GRAVITY);
    add_floor(space, NULL);
    cpBody *box = add_box(space, 0, 0.499, 1);
    run(step, space, 3);
    cpBodySetForce(box, cpv(1, 0));
    const cpVect position = cpBodyGetPosition(box), impulse = contact_impulse(box);
    step(space, 0);
    CHECK(cpveql(position, cpBodyGetPosition(box)) && cpveql(impulse, contact_impulse(box)));
    CHECK(cpBodyGetForce(box).x == 1 && cpSpaceGetCurrentTimeStep(space) == DT);
    free_whole_space(space);
}

TEST(the_two_steps_can_take_turns)
{
    cpSpace *space = new_space(GRAVITY);
    add_floor(space, NULL);
    cpBody *top = add_tower(space, 0, 5), *hung = add_disc(space, 9, 5, 1);
    cpSpaceAddConstraint(space, cpPivotJointNew(cpSpaceGetStaticBody(space), hung, cpv(9, 6)));
    run(drop_in, space, 120);
    for (int k = 0; k < 60; k++) {
        run(k % 3 ? drop_in : cpSpaceStep, space, 1);
        NEAR(speed(top) + speed(hung), 0, 0.01);
    }
    free_whole_space(space);
}

static cpFloat sinking_under_a_heavy_box(int iterations)
{
    cpSpace *space = new_space(GRAVITY);
    cpSpaceSetIterations(space, iterations);
    add_floor(space, NULL);
    add_box(space, 0, 0.5, 1);
    cpBody *heavy = add_box(space, 0, 1.5, 100);
    run(drop_in, space, 120);
    const cpFloat sinking = 1.5 - height(heavy);
    free_whole_space(space);
    return sinking;
}

TEST(more_iterations_make_stiffer_contacts)
{
    CHECK(sinking_under_a_heavy_box(10) < 3 * SLOP);
    CHECK(sinking_under_a_heavy_box(20) < sinking_under_a_heavy_box(10) / 2);
    CHECK(sinking_under_a_heavy_box(1000) < SLOP);
}

TEST_BOTH(static_shapes_can_still_be_queried_moved_and_hashed)
{
    cpSpace *space = new_space(GRAVITY);
    cpBody *ground = cpSpaceAddBody(space, cpBodyNewStatic()), *box = add_box(space, 0, 0.5, 1);
    run(step, space, 1);
    cpShape *floor = add_floor(space, ground);
    for (int k = 1; k <= 3; k++) {
        cpBodySetPosition(ground, cpv(0, -3 * k));
        if (k == 1)
            cpSpaceReindexStatic(space);
        else
            cpSpaceReindexShapesForBody(space, ground);
        if (k == 3)
            cpSpaceUseSpatialHash(space, 5, 100);
        run(step, space, 120);
        NEAR(height(box), 0.5 - 3 * k, 2 * SLOP);
        const cpVect above = cpv(9, 0.1 - 3 * k), below = cpv(9, -50);
        CHECK(cpSpacePointQueryNearest(space, above, 1, CP_SHAPE_FILTER_ALL, NULL) == floor);
        CHECK(cpSpaceSegmentQueryFirst(space, above, below, 0, CP_SHAPE_FILTER_ALL, NULL) == floor);
    }
    cpSpaceRemoveShape(space, floor);
    cpShapeFree(floor);
    run(step, space, 60);
    CHECK(height(box) < -13);
    free_whole_space(space);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_that_touches_nothing_keeps_chipmunks_bits),
        cmocka_unit_test(forces_torques_and_damping_act_on_bodies_in_contact),
        cmocka_unit_test(custom_functions_run_once_a_step_and_have_their_effect),
        cmocka_unit_test(a_position_function_of_ones_own_still_rests_on_a_floor),
        cmocka_unit_test(a_kinematic_floor_carries_a_box_and_feels_nothing),
        cmocka_unit_test(a_box_tips_over_its_centre_of_gravity_unless_its_moment_is_infinite),
        cmocka_unit_test(a_tower_sleeps_and_is_woken_by_a_blow),
        cmocka_unit_test(bodies_come_and_go_between_steps),
        cmocka_unit_test(a_body_under_a_load_may_change_its_type_and_its_mass),
        cmocka_unit_test(a_tower_stands_when_its_floor_is_replaced),
        cmocka_unit_test(a_tower_stays_still_while_the_time_step_and_iterations_change),
        cmocka_unit_test(a_step_of_no_time_changes_nothing),
        cmocka_unit_test(the_two_steps_can_take_turns),
        cmocka_unit_test(more_iterations_make_stiffer_contacts),
        cmocka_unit_test(static_shapes_can_still_be_queried_moved_and_hashed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
