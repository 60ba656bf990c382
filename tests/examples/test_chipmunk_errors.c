/* Bad input to the drop-in step for Chipmunk gets a status, and the space lives on. */
#include <chipmunk/chipmunk_structs.h> /* Chipmunk's setters may abort at a NaN */

#include "spaces.h"

struct stack {
    cpSpace *space;
    cpBody *top;
};

static struct stack settled_stack(void)
{
    cpSpace *space = new_space(GRAVITY);
    add_floor(space, NULL);
    const struct stack stack = {space, add_tower(space, 0, 2)};
    run(drop_in, space, 30);
    return stack;
}

/* Returns the body that is blamed. */
static cpBody *expect_failure(cpSpace *space, cpFloat dt, carom_status status, const char *words)
{
    const carom_status got = carom_space_step(space, dt);
    cpBody *culprit;
    const char *message = carom_space_error(space, &culprit);
    EXPECT(got == status && strstr(message, words), "%d \"%s\", not %d \"%s\"", got, message,
           status, words);
    CHECK(!cpSpaceIsLocked(space));
    return culprit;
}

static void expect_recovery(struct stack stack)
{
    for (int k = 0; k < 30; k++) {
        drop_in(stack.space, DT);
        NEAR(height(stack.top), 1.5, 2 * SLOP);
    }
    NEAR(speed(stack.top), 0, 1e-3);
    cpBody *culprit;
    CHECK(!*carom_space_error(stack.space, &culprit) && !culprit);
    free_whole_space(stack.space);
}

TEST(a_bad_body_is_named_before_anything_moves)
{
    const struct stack stack = settled_stack();
    cpBody *flying = add_box(stack.space, 9, 90, 1);
    for (int k = 0; k < 4; k++) {
        cpBody *body = k % 2 ? flying : stack.top;
        const struct {
            cpFloat *value;
            const char *words;
        } faults[] = {{&body->v.x, "vx is"},
                      {&body->v.y, "vy is"},
                      {&body->w, "omega is"},
                      {&body->f.x, ": acceleration"},
                      {&body->f.y, ": acceleration"},
                      {&body->t, "angular_acceleration"},
                      {&body->m_inv, "inv_mass is"},
                      {&body->i_inv, "inv_inertia is"},
                      {&body->p.x, "position"},
                      {&body->p.y, "position"},
                      {&body->a, "angle"}};
        for (size_t f = 0; f < sizeof faults / sizeof *faults; f++) {
            const cpFloat good = *faults[f].value;
            *faults[f].value = k / 2 ? NAN : INFINITY;
            CHECK(expect_failure(stack.space, DT, CAROM_BAD_VALUE, faults[f].words) == body);
            *faults[f].value = good;
            CHECK(height(flying) == 90 && speed(flying) == 0);
        }
    }
    expect_recovery(stack);
}

TEST(a_bad_impulse_gets_caroms_own_error)
{
    const struct stack stack = settled_stack();
    const cpFloat impulses[] = {NAN, 1e60};
    for (int k = 0; k < 2; k++) {
        cpBodyApplyImpulseAtLocalPoint(stack.top, cpv(impulses[k], 0), cpvzero);
        CHECK(expect_failure(stack.space, DT, CAROM_BAD_VALUE, "vx is") == stack.top);
        CHECK(strcmp(carom_last_error(carom_space_solver(stack.space))->column, "vx") == 0);
        stack.top->v = cpvzero;
        stack.top->w = 0;
    }
    expect_recovery(stack);
}

TEST(a_bad_time_step_is_refused)
{
    const struct stack stack = settled_stack();
    const cpFloat steps[] = {-DT, NAN, INFINITY};
    for (int k = 0; k < 3; k++) {
        CHECK(!expect_failure(stack.space, steps[k], CAROM_BAD_ARGUMENT, "dt is"));
        CHECK(cpSpaceGetCurrentTimeStep(stack.space) == DT);
    }
    expect_recovery(stack);
}

static void spoil_velocity(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt)
{
    (void)gravity, (void)damping, (void)dt;
    body->w = NAN;
}

TEST(a_bad_velocity_function_is_undone)
{
    const struct stack stack = settled_stack();
    cpBodySetVelocityUpdateFunc(stack.top, spoil_velocity);
    CHECK(expect_failure(stack.space, DT, CAROM_BAD_VALUE, "angular_acceleration") == stack.top);
    cpBodySetVelocityUpdateFunc(stack.top, cpBodyUpdateVelocity);
    expect_recovery(stack);
}

static void count_call(cpSpace *space, void *key, void *calls)
{
    (void)space, (void)key;
    ++*(int *)calls;
}

static cpBool spoil_friction(cpArbiter *arbiter, cpSpace *space, void *calls)
{
    if (*(int *)calls == 0) {
        cpArbiterSetFriction(arbiter, -1);
        cpSpaceAddPostStepCallback(space, count_call, calls, calls);
        CHECK(carom_space_step(space, DT) == CAROM_OUT_OF_ORDER);
    }
    return cpTrue;
}

TEST(a_bad_handler_fails_one_step_whose_post_step_callbacks_still_run)
{
    const struct stack stack = settled_stack();
    int calls = 0;
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(stack.space);
    handler->preSolveFunc = spoil_friction;
    handler->userData = &calls;
    cpBody *culprit = expect_failure(stack.space, DT, CAROM_BAD_VALUE, "friction is -1");
    CHECK(culprit && cpBodyGetType(culprit) == CP_BODY_TYPE_DYNAMIC && calls == 1);
    expect_recovery(stack);
}

TEST(a_bad_joint_spoils_neither_of_its_bodies)
{
    const struct stack stack = settled_stack();
    cpBody *ground = cpSpaceGetStaticBody(stack.space);
    cpConstraint *joint =
        cpSpaceAddConstraint(stack.space, cpPivotJointNew(ground, stack.top, cpv(0, 1.5)));
    cpPivotJointSetAnchorB(joint, cpv(NAN, 0));
    CHECK(expect_failure(stack.space, DT, CAROM_BAD_VALUE, "nan") == stack.top);
    CHECK(speed(ground) == 0 && cpConstraintGetImpulse(joint) == 0);
    cpPivotJointSetAnchorB(joint, cpvzero);
    expect_recovery(stack);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_body_is_named_before_anything_moves),
        cmocka_unit_test(a_bad_impulse_gets_caroms_own_error),
        cmocka_unit_test(a_bad_time_step_is_refused),
        cmocka_unit_test(a_bad_velocity_function_is_undone),
        cmocka_unit_test(a_bad_handler_fails_one_step_whose_post_step_callbacks_still_run),
        cmocka_unit_test(a_bad_joint_spoils_neither_of_its_bodies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
