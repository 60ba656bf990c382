/* The drop-in step for Chipmunk keeps each scene as well as cpSpaceStep does. */
#include "spaces.h"

static struct quality quality_of(step_function *step, enum scene_kind kind, cpFloat unit)
{
    struct scene scene = scene_create(kind, 150, unit);
    while (scene.steps < SETTLING_STEPS + MEASURED_STEPS) {
        step(scene.space, DT);
        scene_observe(&scene);
    }
    free_whole_space(scene.space);
    return scene.quality;
}

#define NO_WORSE(measure, allowance)                                                               \
    EXPECT(ours.measure <= theirs.measure + (allowance), "%s is %g, and cpSpaceStep's is %g",      \
           #measure, ours.measure, theirs.measure)

/* A hundredth of a millimetre a second is rest, and is near the rounding of single precision. */
static const double at_rest = 0.01;

TEST(a_pyramid_stands_as_well_in_pixels_and_in_metres)
{
    const struct quality theirs = quality_of(cpSpaceStep, PYRAMID, 20);
    const cpFloat units[] = {1, 20, 200};
    for (size_t k = 0; k < sizeof units / sizeof *units; k++) {
        const struct quality ours = quality_of(drop_in, PYRAMID, units[k]);
        CHECK(ours.sinking > 0 && ours.mean_overlap > 0);
        NO_WORSE(sinking, 0);
        NO_WORSE(jitter, at_rest);
        NO_WORSE(mean_overlap, 0);
        NO_WORSE(deepest_overlap, 0);
    }
}

TEST(a_tumbler_overlaps_no_more)
{
    const struct quality theirs = quality_of(cpSpaceStep, TUMBLER, 20);
    const struct quality ours = quality_of(drop_in, TUMBLER, 20);
    NO_WORSE(mean_overlap, 0);
    /* This one is how far the fastest body goes before it is seen, which is chance. */
    NO_WORSE(deepest_overlap, 0.2 * theirs.deepest_overlap);
}

TEST(a_chain_lies_on_a_pile_as_well)
{
    const struct quality theirs = quality_of(cpSpaceStep, CHAIN, 20);
    const struct quality ours = quality_of(drop_in, CHAIN, 20);
    NO_WORSE(jitter, at_rest);
    NO_WORSE(mean_overlap, 0);
    NO_WORSE(deepest_overlap, 0);
    NO_WORSE(joint_gap, 0);
}

static void expect_inside(cpBody *body, void *reach)
{
    CHECK(cpvlength(cpBodyGetPosition(body)) < *(cpFloat *)reach);
}

static void add_position(cpBody *body, void *sum)
{
    *(cpVect *)sum = cpvadd(*(cpVect *)sum, cpBodyGetPosition(body));
}

TEST(a_tumbler_holds_its_load_and_takes_one_path_whatever_runs_it)
{
    struct scene scenes[] = {scene_create(TUMBLER, 50, 20), scene_create(TUMBLER, 50, 20)};
    carom_solver *solver = carom_space_solver(scenes[1].space);
    CHECK(solver != carom_space_solver(scenes[0].space));
    CHECK(carom_set_kernel(solver, "scalar") == CAROM_OK);
    for (int k = 0; k < 2 * 400; k++)
        drop_in(scenes[k % 2].space, DT);
    CHECK(strstr(carom_explain(solver), "scalar"));

    cpVect sums[] = {cpvzero, cpvzero};
    for (int k = 0; k < 2; k++) {
        cpSpaceEachBody(scenes[k].space, expect_inside, &(cpFloat){20 * 5.6 * sqrt(2)});
        cpSpaceEachBody(scenes[k].space, add_position, &sums[k]);
        free_whole_space(scenes[k].space);
    }
    CHECK(cpveql(sums[0], sums[1]));
    CHECK(sums[0].x > 0 && sums[0].y < 0); /* carried up the rising side */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pyramid_stands_as_well_in_pixels_and_in_metres),
        cmocka_unit_test(a_tumbler_overlaps_no_more),
        cmocka_unit_test(a_chain_lies_on_a_pile_as_well),
        cmocka_unit_test(a_tumbler_holds_its_load_and_takes_one_path_whatever_runs_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
