/* What a running scene hands over in each step, and how it is judged. */
#include "scenes.h"

#include "suite/scene/simulate/running_scene.h"

static void begin_scene(struct world *world, struct set *set, const char *recipe, size_t steps)
{
    struct failure failure;
    generate_or_fail(set, recipe);
    solver_use(shared_solver(), (struct variant){.threads = 1});
    EXPECT(scene_begin(world, set, shared_solver(), set->capture.settings, &failure), "%s",
           failure.text);
    while (world->steps < steps)
        step_or_fail(world);
}

static struct quality judged(const char *recipe, size_t steps)
{
    struct set start, set;
    struct world world;
    struct failure failure;
    struct judge judge = {.start = &start, .steps = steps};
    generate_or_fail(&start, recipe);
    for (begin_scene(&world, &set, recipe, 0); world.steps < steps;) {
        step_or_fail(&world);
        EXPECT(judge_after_step(&judge, &set, &failure), "%s", failure.text);
    }
    end_scene(&world);
    set_release(&start);
    return judge.quality;
}

TEST(a_pyramid_at_rest_hands_over_nothing)
{
    struct set set;
    struct world world;
    begin_scene(&world, &set, "pyramid:290", 90);
    for (size_t kind = 0; kind < CALL_KINDS; kind++)
        CHECK(world.engine.changes.of[kind].count == 0);
    CHECK(world.engine.changes.points == 290 && world.engine.changes.manifolds == 145);
    end_scene(&world);
}

TEST(a_tumbler_keeps_its_shape_and_its_boxes_while_their_contacts_come_and_go)
{
    struct set set;
    struct world world;
    begin_scene(&world, &set, "tumbler:300", 100);
    const double arm = norm(centre_of(&set, 0));
    size_t manifolds = 0, added = 0, set_again = 0;
    while (world.steps < 432) { /* half a turn */
        step_or_fail(&world);
        const struct changes *changes = &world.engine.changes;
        manifolds += changes->manifolds;
        added += changes->of[CALL_ADD_MANIFOLD].count;
        set_again += changes->of[CALL_SET_MANIFOLD].count;
    }
    EXPECT(added > manifolds / 100 && added < manifolds / 10 && set_again < manifolds / 2,
           "of %zu, %zu were added and %zu set", manifolds, added, set_again);
    CHECK(fabs(set.shape[SHAPE_ANGLE][0] - PI) < 1e-4);
    CHECK(norm(plus_times(centre_of(&set, 0), -arm, unit_along(1))) < 1e-3);
    CHECK(norm(plus_times(centre_of(&set, 1), arm, unit_along(0))) < 1e-3);
    for (size_t box = 4; box < set.bodies; box++)
        CHECK(fmax(fabs(set.shape[SHAPE_X][box]), fabs(set.shape[SHAPE_Y][box])) < arm - 0.5);
    end_scene(&world);
}

TEST(a_large_tumbler_has_several_drums_whose_boxes_touch_as_it_says)
{
    struct set set;
    struct world world;
    begin_scene(&world, &set, "tumbler:10004", 0);
    size_t walls = 0, touching = 0;
    for (size_t body = 0; body < set.bodies; body++)
        walls += set_is_fixed(&set, body);
    for (size_t row = 0; row < set.contacts; row++)
        touching += fabs(set_contact_value(&set, CONTACT_SEPARATION, row)) < 1e-9;
    /* The last box may lie on one more than the count had room for. */
    CHECK(walls == 8 && touching >= 10004 && touching <= 10006 && touching == set.contacts);
    end_scene(&world);
}

TEST(recorded_changes_replay_on_another_solver_with_the_same_bits)
{
    enum { STEPS = 12 };
    static const char *const recipes[] = {"tumbler:300", "boxes:80,state=step", "heap:200"};
    for (size_t r = 0; r < COUNT_OF(recipes); r++) {
        struct set set;
        struct world world;
        struct changes record[STEPS];
        size_t size = 0;
        begin_scene(&world, &set, recipes[r], 40);
        CHECK(carom_snapshot(shared_solver(), NULL, &size) == CAROM_OK);
        void *snapshot = malloc(size);
        CHECK(carom_snapshot(shared_solver(), snapshot, &size) == CAROM_OK);
        for (size_t k = 0; k < STEPS; k++) {
            step_or_fail(&world);
            record[k] = world.engine.changes;
            world.engine.changes = (struct changes){.points = 0};
        }
        carom_solver *other;
        carom_body_state_3d *states = calloc(set.bodies, sizeof *states);
        CHECK(carom_create(&other) == CAROM_OK && carom_restore(other, snapshot, size) == CAROM_OK);
        for (size_t k = 0; k < STEPS; k++) {
            CHECK(carom_advance(other, set_dt(&set), NULL, NULL) == CAROM_OK &&
                  read_states(other, world.engine.bodies, set.bodies, states) == CAROM_OK &&
                  hand_over_changes(other, &record[k]) == CAROM_OK);
            changes_release(&record[k]);
        }
        CHECK(memcmp(states, world.engine.states, set.bodies * sizeof *states) == 0);
        carom_destroy(other);
        free(states);
        free(snapshot);
        end_scene(&world);
    }
}

TEST(stacks_in_3d_stand_and_could_sleep)
{
    const struct quality q = judged("boxes:160,state=step", 240);
    EXPECT(q.sinking > 0 && q.sinking < 0.1 && q.overlap < 0.02 && q.lean < 0.1 &&
               q.sleep_step >= 30 && q.sleep_step < 240,
           "they sink %g, overlap by %g, lean %g and sleep at %g", q.sinking, q.overlap, q.lean,
           q.sleep_step);
}

TEST(only_overlap_means_something_in_a_tumbler_and_lean_only_for_boxes)
{
    const struct quality tumbler = judged("tumbler:100", 10), heap = judged("heap:100", 10);
    CHECK(tumbler.overlap > 0 && isnan(tumbler.sinking) && isnan(tumbler.speed) &&
          isnan(tumbler.lean) && isnan(tumbler.sleep_step));
    CHECK(heap.sinking > 0 && heap.speed > 0 && isnan(heap.lean) && isinf(heap.sleep_step));
}

TEST(a_scene_could_sleep_half_a_second_after_its_last_stir)
{
    struct set start, now;
    struct failure failure;
    struct judge judge = {.start = &start, .steps = 80};
    generate_or_fail(&start, "pyramid:10");
    generate_or_fail(&now, "pyramid:10");
    now.shape[SHAPE_X][3] -= 0.25;
    for (size_t step = 1; step <= judge.steps; step++) {
        now.body[BODY_VX].singles[1] = step == 20   ? 0.06f
                                       : step == 73 ? 0.5f
                                       : step == 72 ? 1
                                                    : 0.04f;
        CHECK(judge_after_step(&judge, &now, &failure));
    }
    CHECK(judge.quality.sleep_step == 50 && judge.quality.lean == 0.25 &&
          judge.quality.sinking == 0 && fabs(judge.quality.speed - 0.5) < 0.005);
    set_release(&start);
    set_release(&now);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pyramid_at_rest_hands_over_nothing),
        cmocka_unit_test(a_tumbler_keeps_its_shape_and_its_boxes_while_their_contacts_come_and_go),
        cmocka_unit_test(a_large_tumbler_has_several_drums_whose_boxes_touch_as_it_says),
        cmocka_unit_test(recorded_changes_replay_on_another_solver_with_the_same_bits),
        cmocka_unit_test(stacks_in_3d_stand_and_could_sleep),
        cmocka_unit_test(only_overlap_means_something_in_a_tumbler_and_lean_only_for_boxes),
        cmocka_unit_test(a_scene_could_sleep_half_a_second_after_its_last_stir),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
