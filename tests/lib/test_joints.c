/* Joints that work on the solver's bodies in place. */
#include "column_world.h"

static struct column_world world;
static struct world_results first;
static carom_solver *solver;

/* A stand-in for joints, whose effect depends on all that it is given, a zero's sign included. */
static double nudged(double v, double moved, carom_pass pass, double substep)
{
    return real_rounded(solver->precision,
                        0.9 * v - moved * pass + copysign(substep, v) + copysign(0.01, moved));
}

static bool is_jointed(size_t row)
{
    return row % 3 != 1 && world.body[BODY_INV_MASS][row] > 0;
}

static size_t place_of(const carom_body_arrays *bodies, size_t row, size_t axis)
{
    return bodies->places[row] * bodies->scale + (axis < 3 ? axis : axis + 1);
}

static int nudge_in_place(void *context, carom_pass pass, double substep,
                          const carom_body_arrays *bodies)
{
    (void)context;
    const enum precision precision = solver->precision;
    for (size_t row = 0; row < world.bodies; row++) {
        for (size_t axis = 0; is_jointed(row) && axis < world.space->velocities; axis++) {
            const size_t k = place_of(bodies, row, axis);
            real_put(precision, bodies->velocities, k,
                     nudged(real_at(precision, bodies->velocities, k),
                            real_at(precision, bodies->moves, k), pass, substep));
        }
    }
    return 0;
}

static int nudge_2d(void *context, carom_pass pass, double substep, carom_body_state *states)
{
    (void)context;
    for (size_t row = 0; row < world.bodies; row++) {
        carom_body_state *s = &states[row];
        if (!is_jointed(row))
            continue;
        s->vx = nudged(s->vx, s->dx, pass, substep);
        s->vy = nudged(s->vy, s->dy, pass, substep);
        s->omega = nudged(s->omega, s->turn, pass, substep);
    }
    return 0;
}

static int nudge_3d(void *context, carom_pass pass, double substep, carom_body_state_3d *states)
{
    (void)context;
    for (size_t row = 0; row < world.bodies; row++) {
        carom_body_state_3d *s = &states[row];
        for (size_t axis = 0; is_jointed(row) && axis < 3; axis++) {
            s->v[axis] = nudged(s->v[axis], s->move[axis], pass, substep);
            s->omega[axis] = nudged(s->omega[axis], s->turn[axis], pass, substep);
        }
    }
    return 0;
}

/* The struct has the size that it had before there were joints in place. */
static carom_status step_on_copies(void)
{
    static carom_body_state states[WORLD_BODIES];
    static carom_body_state_3d states_3d[WORLD_BODIES];
    int rows[WORLD_BODIES];
    for (int row = 0; row < WORLD_BODIES; row++)
        rows[row] = row;
    const carom_chosen_bodies chosen = {sizeof chosen, world.bodies, CAROM_ARRAY(rows), states,
                                        states_3d};
    const carom_joints joints = {offsetof(carom_joints, solve_in_place), &chosen, nudge_2d,
                                 .solve_3d = nudge_3d};
    return take_step(solver, &world, &joints, NULL);
}

TEST(joints_in_place_give_the_bits_of_joints_on_copies_on_every_variant)
{
    const carom_joints joints = {sizeof joints, .solve_in_place = nudge_in_place};
    for (int way = 0; (solver = next_world(&world, way)); way++) {
        for (uint64_t seed = 0; seed < 3; seed++) {
            fill_world(&world, seed, WORLD_BODIES - seed, seed == 2 ? 0 : WORLD_CONTACTS);
            world.limits = seed == 0 ? 0 : LIMIT_COLUMNS;
            EXPECT_OK(solver, step_on_copies());
            first = world.out;
            for (size_t variant = 0; use_variant(solver, variant); variant++) {
                EXPECT_OK(solver, take_step(solver, &world, &joints, NULL));
                EXPECT(has_results(&world, &first), "variant %zu differs", variant);
            }
            EXPECT_OK(solver, take_step(solver, &world, NULL, NULL));
            CHECK(!has_results(&world, &first));
        }
    }
}

struct mishap {
    int calls_left, result;
    size_t offset;
    double value;
};

static int go_wrong(void *context, carom_pass pass, double substep, const carom_body_arrays *bodies)
{
    (void)pass, (void)substep;
    struct mishap *mishap = context;
    if (mishap->calls_left-- != 0)
        return 0;
    real_put(solver->precision, bodies->velocities, place_of(bodies, 22, 0) + mishap->offset,
             mishap->value);
    return mishap->result;
}

TEST(joints_that_fail_or_write_nonsense_are_named_and_nothing_is_written)
{
    static const struct world_results none;
    static const struct {
        struct mishap mishap;
        const char *words;
    } cases[] = {{{.result = -7}, "solve_in_place returned -7"},
                 {{.offset = 1, .value = NAN}, "row 22: solve_in_place set vy to nan"},
                 {{.value = -INFINITY}, "row 22: solve_in_place set vx to -inf"},
                 {{.offset = 3, .value = 5}, "row 22: solve_in_place changed its number [3]"}};
    for (int way = 0; (solver = next_world(&world, way)); way++) {
        fill_world(&world, 7, 23, 30);
        EXPECT_OK(solver, take_step(solver, &world, NULL, NULL));
        first = world.out;
        for (size_t k = 0; k < 12 * COUNT_OF(cases); k++) {
            struct mishap mishap = cases[k / 12].mishap;
            mishap.calls_left = (int)(k % 12);
            const carom_joints joints = {sizeof joints, .context = &mishap,
                                         .solve_in_place = go_wrong};
            EXPECT_ERROR(solver, take_step(solver, &world, &joints, NULL),
                         mishap.result ? CAROM_CALLBACK_FAILED : CAROM_BAD_VALUE,
                         cases[k / 12].words);
            CHECK(has_results(&world, &none));
        }
        const carom_joints idle = {sizeof idle, .context = &(struct mishap){.calls_left = -1},
                                   .solve_in_place = go_wrong};
        const unsigned long allocations = solver->state.pool.allocations;
        EXPECT_OK(solver, carom_step(solver, &world.body_view, &world.contact_view, STEP_SECONDS,
                                     &idle, NULL));
        CHECK(has_results(&world, &first) && solver->state.pool.allocations == allocations);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joints_in_place_give_the_bits_of_joints_on_copies_on_every_variant),
        cmocka_unit_test(joints_that_fail_or_write_nonsense_are_named_and_nothing_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
