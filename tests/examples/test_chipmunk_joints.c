/* Chipmunk's joints between the passes of the drop-in step. */
#include "spaces.h"

enum { PIN, SLIDE, PIVOT, GROOVE, SPRING, FIRST_ROTARY };
enum { ROTARY_SPRING = FIRST_ROTARY, ROTARY_LIMIT, RATCHET, GEAR, MOTOR, JOINT_KINDS };

/* Each holds a body at the origin against a pull down, or against a clockwise torque. */
static cpConstraint *add_joint(cpSpace *space, int kind, cpBody *b)
{
    cpBody *a = cpSpaceGetStaticBody(space);
    const cpVect above = cpv(0, 2);
    return cpSpaceAddConstraint(
        space, kind == PIN             ? cpPinJointNew(a, b, above, cpvzero)
               : kind == SLIDE         ? cpSlideJointNew(a, b, above, cpvzero, 1, 2)
               : kind == PIVOT         ? cpPivotJointNew(a, b, above)
               : kind == GROOVE        ? cpGrooveJointNew(a, b, cpv(-1, 0), cpv(1, 0), cpvzero)
               : kind == SPRING        ? cpDampedSpringNew(a, b, above, cpvzero, 2, 100, 20)
               : kind == ROTARY_SPRING ? cpDampedRotarySpringNew(a, b, 0, 100, 10)
               : kind == ROTARY_LIMIT  ? cpRotaryLimitJointNew(a, b, 0, 1)
               : kind == RATCHET       ? cpRatchetJointNew(a, b, 0, 1)
               : kind == GEAR          ? cpGearJointNew(a, b, 0, 1)
                                       : cpSimpleMotorNew(a, b, 0));
}

static void pull(step_function *step, cpBody *body, int kind, cpFloat load, cpFloat dt)
{
    if (kind < FIRST_ROTARY)
        cpBodySetForce(body, cpv(0, -load));
    else
        cpBodySetTorque(body, -load);
    step(cpBodyGetSpace(body), dt);
}

TEST_BOTH(every_kind_holds_its_load_and_reports_a_whole_steps_impulse)
{
    for (int kind = 0; kind < JOINT_KINDS; kind++) {
        cpSpace *space = new_space(0);
        cpBody *body = add_box(space, 0, 0, 2);
        cpConstraint *joint = add_joint(space, kind, body);
        for (int k = 0; k < 80; k++)
            pull(step, body, kind, 1, DT);
        const cpFloat given = -(kind < FIRST_ROTARY ? height(body) : cpBodyGetAngle(body));
        NEAR(given, kind == SPRING || kind == ROTARY_SPRING ? 0.01 : 0, 1e-4);
        NEAR(fabs(cpConstraintGetImpulse(joint)), DT, 1e-4);
        free_whole_space(space);
    }
}

TEST_BOTH(every_rigid_kind_gives_way_at_its_max_force)
{
    for (int kind = 0; kind < JOINT_KINDS; kind++) {
        if (kind == SPRING || kind == ROTARY_SPRING)
            continue;
        cpSpace *space = new_space(0);
        cpBody *body = add_box(space, 0, 0, 2);
        cpBodySetMoment(body, 2);
        cpConstraint *joint = add_joint(space, kind, body);
        cpConstraintSetMaxForce(joint, 3);
        for (int k = 0; k < 60; k++)
            pull(step, body, kind, 5, DT);
        NEAR(speed(body) - cpBodyGetAngularVelocity(body), 1, 0.03);
        NEAR(cpConstraintGetImpulse(joint), 3 * DT, 1e-6);
        free_whole_space(space);
    }
}

TEST(a_joint_stays_still_while_the_time_step_changes)
{
    for (carom_type precision = CAROM_FLOAT; precision <= CAROM_DOUBLE; precision++) {
        cpSpace *space = new_space(0);
        CHECK(carom_set_precision(carom_space_solver(space), precision) == CAROM_OK);
        cpBody *body = add_box(space, 0, 0, 2);
        cpConstraint *joint = add_joint(space, PIVOT, body);
        for (int k = 0; k < 30; k++) {
            const cpFloat dt = DT * (1 + k % 3 * 7) / 8;
            pull(drop_in, body, PIVOT, 20, dt);
            NEAR(speed(body), 0, 1e-5);
            NEAR(cpConstraintGetImpulse(joint), 20 * dt, 1e-5);
        }
        free_whole_space(space);
    }
}

static void record_impulse(cpConstraint *joint, cpSpace *space)
{
    (void)space;
    *(cpFloat *)cpConstraintGetUserData(joint) += cpConstraintGetImpulse(joint);
}

TEST_BOTH(a_post_solve_sees_the_whole_of_a_jolt)
{
    cpSpace *space = new_space(0);
    cpBody *body = add_box(space, 0, 0, 2);
    cpConstraint *joint = add_joint(space, PIN, body);
    cpFloat impulse = 0;
    cpConstraintSetUserData(joint, &impulse);
    cpConstraintSetPostSolveFunc(joint, record_impulse);
    cpBodySetVelocity(body, cpv(0, -0.01));
    cpConstraintSetMaxBias(joint, 0);
    run(step, space, 1);
    NEAR(impulse, 0.02, 1e-6);
    free_whole_space(space);
}

TEST_BOTH(an_error_fades_by_the_error_bias_and_no_faster_than_the_max_bias)
{
    cpSpace *space = new_space(0);
    cpBody *fading = add_box(space, 0, 0, 1), *limited = add_box(space, 0, 0, 1);
    cpShapeSetSensor(shape_of(limited), cpTrue);
    cpConstraintSetErrorBias(add_joint(space, PIVOT, fading), 0.25);
    cpConstraintSetMaxBias(add_joint(space, PIVOT, limited), 0.3);
    cpBodySetPosition(fading, cpv(0, 1));
    cpBodySetPosition(limited, cpv(0, 1));
    run(step, space, 61);
    NEAR(height(fading), 0.25, 1e-3);
    NEAR(height(limited), 0.7, 1e-3);
    free_whole_space(space);
}

TEST_BOTH(a_spring_swings_at_its_own_period)
{
    cpSpace *space = new_space(0);
    cpBody *body = add_box(space, 0, 0, 1);
    cpConstraint *spring = add_joint(space, SPRING, body);
    cpDampedSpringSetStiffness(spring, 4 * CP_PI * CP_PI);
    cpDampedSpringSetDamping(spring, 0);
    cpBodySetPosition(body, cpv(0, 0.5));
    run(step, space, 31);
    NEAR(height(body), -0.5, 0.01);
    run(step, space, 30);
    NEAR(height(body), 0.5, 0.01);
    free_whole_space(space);
}

static void open_throttle(cpConstraint *motor, cpSpace *space)
{
    (void)space;
    cpSimpleMotorSetRate(motor, fmin(4, cpSimpleMotorGetRate(motor) + 0.05));
}

TEST_BOTH(a_motor_drives_a_geared_cart_over_the_floor)
{
    cpSpace *space = new_space(GRAVITY);
    add_floor(space, NULL);
    cpBody *cart = add_box(space, 0, 0, 3), *wheels[2];
    cpBodySetCenterOfGravity(cart, cpv(0.2, -0.3));
    cpBodySetPosition(cart, cpv(0, 1));
    for (int k = 0; k < 2; k++) {
        wheels[k] = add_disc(space, 3 * k - 1.5, 0.5, 1);
        cpSpaceAddConstraint(space, cpPivotJointNew(cart, wheels[k], cpv(3 * k - 1.5, 0.5)));
    }
    cpSpaceAddConstraint(space, cpGearJointNew(wheels[0], wheels[1], 0, 1));
    cpConstraint *motor = cpSpaceAddConstraint(space, cpSimpleMotorNew(cart, wheels[0], 0));
    cpConstraintSetPreSolveFunc(motor, open_throttle);
    run(step, space, 40);
    NEAR(cpSimpleMotorGetRate(motor), 2, 1e-9);
    run(step, space, 140);
    NEAR(cpBodyGetVelocity(cart).x, 2, 0.02);
    NEAR(height(cart), 1, 2 * SLOP);
    NEAR(cpvdist(cpBodyLocalToWorld(cart, cpv(1.5, -0.5)), cpBodyGetPosition(wheels[1])), 0, 1e-3);
    free_whole_space(space);
}

TEST_BOTH(a_body_outside_the_space_drags_one_inside)
{
    cpSpace *space = new_space(GRAVITY);
    add_floor(space, NULL);
    cpBody *mouse = cpBodyNewKinematic(), *box = add_box(space, 0, 0.5, 1);
    cpBodySetPosition(mouse, cpv(3, 4));
    cpConstraintSetMaxForce(
        cpSpaceAddConstraint(space, cpPivotJointNew2(mouse, box, cpvzero, cpvzero)), 100);
    run(step, space, 180);
    NEAR(cpvdist(cpBodyGetPosition(box), cpv(3, 4)), 0, 1e-3);
    CHECK(cpveql(cpBodyGetPosition(mouse), cpv(3, 4)) && speed(mouse) == 0);
    free_whole_space(space);
    cpBodyFree(mouse);
}

static cpFloat widest_gap_in_a_swing(step_function *step, cpFloat last_mass)
{
    enum { LINKS = 12 };
    cpSpace *space = new_space(GRAVITY);
    cpBody *links[LINKS + 1] = {cpSpaceGetStaticBody(space)};
    for (int k = 1; k <= LINKS; k++) {
        links[k] = add_disc(space, k, 0, k == LINKS ? last_mass : 1);
        cpShapeSetSensor(shape_of(links[k]), cpTrue);
        cpSpaceAddConstraint(space, cpPivotJointNew(links[k - 1], links[k], cpv(k - 0.5, 0)));
    }
    cpFloat widest = 0;
    for (int steps = 0; steps < 300; steps++) {
        step(space, DT);
        for (int k = 1; k <= LINKS; k++)
            widest = fmax(widest, cpvdist(cpBodyLocalToWorld(links[k - 1], cpv(0.5, 0)),
                                          cpBodyLocalToWorld(links[k], cpv(-0.5, 0))));
    }
    free_whole_space(space);
    return widest;
}

TEST(a_swinging_chain_holds_better_than_under_chipmunks_step)
{
    for (int mass = 1; mass <= 100; mass *= 10)
        CHECK(widest_gap_in_a_swing(drop_in, mass) < widest_gap_in_a_swing(cpSpaceStep, mass));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_holds_its_load_and_reports_a_whole_steps_impulse),
        cmocka_unit_test(every_rigid_kind_gives_way_at_its_max_force),
        cmocka_unit_test(a_joint_stays_still_while_the_time_step_changes),
        cmocka_unit_test(a_post_solve_sees_the_whole_of_a_jolt),
        cmocka_unit_test(an_error_fades_by_the_error_bias_and_no_faster_than_the_max_bias),
        cmocka_unit_test(a_spring_swings_at_its_own_period),
        cmocka_unit_test(a_motor_drives_a_geared_cart_over_the_floor),
        cmocka_unit_test(a_body_outside_the_space_drags_one_inside),
        cmocka_unit_test(a_swinging_chain_holds_better_than_under_chipmunks_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
