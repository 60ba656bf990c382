/* Damping, caps and locks in each sub-step. */
#include "column_world.h"

static struct column_world world;
static struct world_results first;
static carom_solver *solver;

static const double gravity = 10, h = STEP_SECONDS / 4;

static void add_free_body(void)
{
    world.body[BODY_INV_MASS][world.bodies] = world.body[BODY_INV_INERTIA][world.bodies] = 1;
    world.bodies++;
}

/* Feeds the results back. The one contact, if any, is between body 0 and body 1. */
static void run(int steps)
{
    const struct space *space = world.space;
    for (int step = 0; step < steps; step++) {
        EXPECT_OK(solver, take_step(solver, &world, NULL, NULL));
        for (size_t axis = 0; axis < space->velocities; axis++)
            memcpy(world.body[space->velocity[axis]], world.out.body[space->out_velocity[axis]],
                   sizeof *world.body);
        for (size_t axis = 0; axis < space->dimensions; axis++) {
            const double *moved = world.out.body[space->out_move[axis]];
            world.contact[CONTACT_SEPARATION][0] +=
                world.contact[space->normal[axis]][0] * (moved[0] - moved[1]);
        }
        world.contact[CONTACT_JN][0] = world.out.warm_jn[0];
    }
}

/* A sub-step rounds by 2^-24 of the speed a few times, and damping forgets that in 1/(h*damping)
 * of them. */
TEST(a_damped_body_tends_to_the_speed_at_which_a_substep_gains_nothing)
{
    for (int way = 0; (solver = next_world(&world, way)); way++) {
        const size_t spin = world.space->velocities - 1;
        add_free_body();
        world.body[BODY_KICK_Y][0] = -gravity * STEP_SECONDS;
        world.body[world.space->kick[spin]][0] = 3 * STEP_SECONDS;
        world.body[BODY_LINEAR_DAMPING][0] = 8;
        world.body[BODY_ANGULAR_DAMPING][0] = 12;
        run(150);
        EXPECT_NEAR(world.body[BODY_VY][0], -gravity * (1.0 / 8 + h), 2e-5);
        EXPECT_NEAR(world.out.body[OUT_DY][0], -gravity * (1.0 / 8 + h) * STEP_SECONDS, 1e-6);
        EXPECT_NEAR(world.body[world.space->velocity[spin]][0], 3 * (1.0 / 12 + h), 1e-5);
    }
}

TEST(a_body_that_is_locked_in_x_rests_on_a_slope_without_friction)
{
    for (int way = 0; (solver = next_world(&world, way)); way++) {
        add_free_body();
        world.bodies = 2;
        world.contacts = world.b[0] = 1;
        world.contact[CONTACT_NX][0] = 0.6;
        world.contact[CONTACT_NY][0] = 0.8;
        world.body[BODY_KICK_Y][0] = -gravity * STEP_SECONDS;
        world.body[BODY_VX][0] = 5;
        world.body[BODY_LOCKS][0] = CAROM_LOCK_X;
        for (int step = 0; step < 120; step++) {
            run(1);
            CHECK(world.out.body[OUT_DX][0] == 0 && world.body[BODY_VX][0] == 0);
        }
        EXPECT_NEAR(world.body[BODY_VY][0], 0, 1e-4);
        EXPECT_NEAR(world.contact[CONTACT_SEPARATION][0], 0, 1e-3);
        EXPECT_NEAR(world.out.jn[0], gravity * STEP_SECONDS / 0.8, 1e-4);
    }
}

TEST(a_cap_keeps_the_direction_at_any_speed_and_is_not_repeated)
{
    for (int way = 0; (solver = next_world(&world, way)); way++) {
        const double speeds[] = {1.9, 2.1, 50, 1e30};
        for (size_t k = 0; k < COUNT_OF(speeds); k++) {
            add_free_body();
            world.body[BODY_VX][k] = 0.6 * speeds[k];
            world.body[BODY_VY][k] = -0.8 * speeds[k];
            world.body[BODY_MAX_SPEED][k] = 2;
        }
        run(1);
        for (size_t k = 0; k < COUNT_OF(speeds); k++) {
            const double speed = fmin(speeds[k], 2);
            EXPECT_NEAR(world.body[BODY_VX][k], 0.6 * speed, 2e-6);
            EXPECT_NEAR(world.body[BODY_VY][k], -0.8 * speed, 2e-6);
            EXPECT_NEAR(world.out.body[OUT_DX][k], 0.6 * speed * STEP_SECONDS, 1e-7);
        }
    }
}

static bool is_locked(size_t row, size_t axis)
{
    const size_t bit = world.space == &space_2d && axis == 2 ? 5 : axis;
    return (unsigned)world.body[BODY_LOCKS][row] >> bit & 1;
}

static double length_in(const double *v, bool spins)
{
    double square = 0;
    for (size_t axis = 0; axis < world.space->velocities; axis++)
        square += (axis >= world.space->dimensions) == spins ? v[axis] * v[axis] : 0;
    return sqrt(square);
}

/* The law for a moving body that touches nothing. */
static void take_substep(size_t row, double *v)
{
    const struct space *space = world.space;
    for (size_t axis = 0; axis < space->velocities; axis++) {
        const double damping = world.body[BODY_LINEAR_DAMPING + (axis >= space->dimensions)][row];
        v[axis] = is_locked(row, axis)
                      ? 0
                      : v[axis] / (1 + h * damping) + world.body[space->kick[axis]][row] / 4;
    }
    const double speeds[] = {length_in(v, false), length_in(v, true)};
    for (size_t axis = 0; axis < space->velocities; axis++) {
        const bool spins = axis >= space->dimensions;
        const double cap = world.body[BODY_MAX_SPEED + spins][row];
        v[axis] *= cap > 0 && speeds[spins] > cap ? cap / speeds[spins] : 1;
    }
}

/* Speeds stay below 8, and are rounded about 40 times. */
TEST(free_bodies_follow_the_law_and_fixed_ones_ignore_it)
{
    for (int way = 0; (solver = next_world(&world, way)); way++) {
        const struct space *space = world.space;
        fill_world(&world, 1, WORLD_BODIES, 0);
        EXPECT_OK(solver, take_step(solver, &world, NULL, NULL));
        for (size_t row = 0; row < world.bodies; row++) {
            double v[MOST_VELOCITIES] = {0}, moved[MOST_VELOCITIES] = {0};
            for (size_t axis = 0; axis < space->velocities; axis++)
                v[axis] = world.body[space->velocity[axis]][row];
            for (int substep = 0; substep < 4; substep++) {
                if (world.body[BODY_INV_MASS][row] > 0)
                    take_substep(row, v);
                for (size_t axis = 0; axis < space->velocities; axis++)
                    moved[axis] += h * v[axis];
            }
            for (size_t axis = 0; axis < space->velocities; axis++) {
                EXPECT_NEAR(world.out.body[space->out_velocity[axis]][row], v[axis], 2e-5);
                EXPECT_NEAR(world.out.body[space->out_move[axis]][row], moved[axis], 4e-7);
            }
        }
    }
}

TEST(no_contact_or_bounce_leaves_a_body_past_its_limits)
{
    for (int way = 0; (solver = next_world(&world, way)); way++) {
        const struct space *space = world.space;
        fill_world(&world, 2, WORLD_BODIES, WORLD_CONTACTS);
        EXPECT_OK(solver, take_step(solver, &world, NULL, NULL));
        for (size_t row = 0; row < world.bodies; row++) {
            double v[MOST_VELOCITIES] = {0}, mean[MOST_VELOCITIES] = {0};
            for (size_t axis = 0; world.body[BODY_INV_MASS][row] > 0 && axis < space->velocities;
                 axis++) {
                v[axis] = world.out.body[space->out_velocity[axis]][row];
                mean[axis] = world.out.body[space->out_move[axis]][row] / STEP_SECONDS;
                CHECK(!is_locked(row, axis) || (v[axis] == 0 && mean[axis] == 0));
            }
            for (int spins = 0; spins <= 1; spins++) {
                const double cap = world.body[BODY_MAX_SPEED + spins][row];
                CHECK(cap == 0 ||
                      fmax(length_in(v, spins), length_in(mean, spins)) <= cap * (1 + 1e-6));
            }
        }
    }
}

TEST(a_ball_leaves_a_locked_body_as_it_would_a_wall)
{
    for (int way = 0; (solver = next_world(&world, way)); way++) {
        add_free_body();
        add_free_body();
        world.contacts = world.b[0] = 1;
        world.contact[CONTACT_NY][0] = world.contact[CONTACT_RESTITUTION][0] = 1;
        world.body[BODY_VY][0] = -4;
        world.body[BODY_VY][1] = 7;
        world.body[BODY_KICK_Y][1] = -1;
        world.body[BODY_LOCKS][1] = CAROM_LOCK_Y;
        run(1);
        EXPECT_NEAR(world.body[BODY_VY][0], 4, 1e-4);
        EXPECT_NEAR(world.out.jn[0], 8, 1e-4);
    }
}

TEST(locking_every_spin_gives_the_bits_of_an_infinite_inertia)
{
    for (int way = 0; (solver = next_world(&world, way)); way++) {
        fill_world(&world, 8, 40, 80);
        for (size_t row = 0; row < world.bodies; row += 2)
            world.body[BODY_LOCKS][row] = CAROM_LOCK_TURN_X + CAROM_LOCK_TURN_Y + CAROM_LOCK_TURN_Z;
        EXPECT_OK(solver, take_step(solver, &world, NULL, NULL));
        first = world.out;
        for (size_t row = 0; row < world.bodies; row += 2)
            world.body[BODY_INV_INERTIA][row] = 0;
        EXPECT_OK(solver, take_step(solver, &world, NULL, NULL));
        CHECK(has_results(&world, &first));
    }
}

TEST(a_bounce_among_locked_bodies_gains_no_energy)
{
    for (int way = 0; (solver = next_world(&world, way)); way++) {
        const struct space *space = world.space;
        world.limits = COLUMN(BODY_LOCKS);
        carom_set_measures(solver, CAROM_MEASURE_ENERGY);
        for (uint64_t seed = 0; seed < 100; seed++) {
            fill_world(&world, seed, 5, 1 + seed % 4);
            EACH_COLUMN (k, KICK_COLUMNS)
                memset(world.body[k], 0, sizeof *world.body);
            for (size_t row = 0; row < world.bodies; row++) {
                world.body[BODY_LOCKS][row] = (double)((seed * 37 + row * 11) % 64);
                for (size_t axis = 0; axis < space->velocities; axis++)
                    if (is_locked(row, axis) || world.body[BODY_INV_MASS][row] == 0)
                        world.body[space->velocity[axis]][row] = 0;
                world.contact[CONTACT_JN][row] = world.contact[CONTACT_SEPARATION][row] = 0;
                world.contact[CONTACT_RESTITUTION][row] = 1;
            }
            carom_outcome outcome = {sizeof outcome};
            EXPECT_OK(solver, take_step(solver, &world, NULL, &outcome));
            EXPECT(outcome.energy_after <= outcome.energy_before * (1 + 1e-5),
                   "seed %d: %g became %g", (int)seed, outcome.energy_before, outcome.energy_after);
        }
    }
}

TEST(the_energy_before_is_that_of_the_given_velocities)
{
    for (int way = 0; (solver = next_world(&world, way)); way++) {
        carom_outcome with = {sizeof with}, without = {sizeof without};
        fill_world(&world, 3, 40, 60);
        EXPECT_OK(solver, take_step(solver, &world, NULL, NULL));
        first = world.out;
        carom_set_measures(solver, CAROM_MEASURE_ENERGY);
        EXPECT_OK(solver, take_step(solver, &world, NULL, &with));
        CHECK(has_results(&world, &first));
        world.limits = 0;
        EXPECT_OK(solver, take_step(solver, &world, NULL, &without));
        CHECK(with.energy_before == without.energy_before && with.energy_before > 0);
    }
}

TEST(limits_that_do_nothing_change_no_bit)
{
    for (int way = 0; (solver = next_world(&world, way)); way++) {
        fill_world(&world, 4, WORLD_BODIES, WORLD_CONTACTS);
        world.limits = 0;
        EXPECT_OK(solver, take_step(solver, &world, NULL, NULL));
        first = world.out;
        memset(world.body[BODY_LINEAR_DAMPING], 0, 5 * sizeof *world.body);
        for (size_t row = 0; row < world.bodies; row++)
            world.body[BODY_MAX_SPEED + row % 2][row] = (const double[]){0, 1e3, INFINITY}[row % 3];
        const column_mask choices[] = {LIMIT_COLUMNS, COLUMN(BODY_ANGULAR_DAMPING),
                                       COLUMN(BODY_MAX_SPEED), COLUMN(BODY_LOCKS)};
        for (size_t k = 0; k < COUNT_OF(choices); k++) {
            world.limits = choices[k];
            EXPECT_OK(solver, take_step(solver, &world, NULL, NULL));
            CHECK(has_results(&world, &first));
        }
    }
}

static carom_status take_open_step(bool bounces)
{
    carom_status status =
        plan_world_step(solver, &world) ||
        carom_begin_step(solver, &world.body_view, &world.contact_view, STEP_SECONDS);
    for (int place = 1; place < bounce_place(4) + bounces && status == CAROM_OK; place++)
        status = carom_run_pass(solver, pass_at(place, 4), 1);
    return status || carom_end(solver, &world.body_view, &world.contact_view, NULL);
}

TEST(every_variant_and_an_open_step_give_the_same_bits)
{
    for (int way = 0; (solver = next_world(&world, way)); way++) {
        for (int bounces = 0; bounces <= 1; bounces++) {
            fill_world(&world, 5, WORLD_BODIES, WORLD_CONTACTS);
            if (!bounces)
                memset(world.contact[CONTACT_RESTITUTION], 0, sizeof *world.contact);
            EXPECT_OK(solver, take_open_step(bounces));
            first = world.out;
            for (size_t variant = 0; use_variant(solver, variant); variant++) {
                EXPECT_OK(solver, take_step(solver, &world, NULL, NULL));
                EXPECT(has_results(&world, &first), "variant %zu differs", variant);
            }
        }
    }
}

TEST(a_bad_limit_is_named_and_nothing_is_written)
{
    static const struct world_results none;
    for (int way = 0; (solver = next_world(&world, way)); way++) {
        fill_world(&world, 6, 30, 40);
        EACH_COLUMN (k, LIMIT_COLUMNS) {
            const double bad[] = {-1, NAN, INFINITY, 64, 1.5}, good = world.body[k][17];
            const size_t count = k == BODY_LOCKS ? 5 : k < BODY_MAX_SPEED ? 3 : 2;
            for (size_t each = 0; each < count; each++) {
                world.body[k][17] = bad[each];
                EXPECT_ERROR(solver, take_step(solver, &world, NULL, NULL), CAROM_BAD_VALUE,
                             body_column_names[k]);
                CHECK(carom_last_error(solver)->row == 17 && has_results(&world, &none));
            }
            world.body[k][17] = good;
        }
    }
}

TEST(a_solve_and_pairs_refuse_limits_by_name)
{
    const float one = 1;
    float out;
    const carom_bodies bodies = {sizeof bodies,
                                 1,
                                 .inv_mass = CAROM_SHARED(&one),
                                 .inv_inertia = CAROM_SHARED(&one),
                                 .out_vx = CAROM_SHARED(&out),
                                 .max_spin = CAROM_SHARED(&one)};
    carom_contacts contacts = {sizeof contacts};
    solver = shared_solver();
    EXPECT_ERROR(solver, carom_solve(solver, &bodies, &contacts, NULL), CAROM_BAD_ARGUMENT,
                 "max_spin is for carom_step alone");
    contacts.count = 1;
    contacts.nx = contacts.ny = contacts.ra = contacts.rb = bodies.inv_mass;
    const carom_pairs pairs = {sizeof pairs, &bodies, &bodies, &contacts};
    EXPECT_ERROR(solver, carom_solve_pairs(solver, &pairs, NULL), CAROM_BAD_ARGUMENT,
                 "max_spin is for carom_step alone");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_damped_body_tends_to_the_speed_at_which_a_substep_gains_nothing),
        cmocka_unit_test(a_body_that_is_locked_in_x_rests_on_a_slope_without_friction),
        cmocka_unit_test(a_cap_keeps_the_direction_at_any_speed_and_is_not_repeated),
        cmocka_unit_test(free_bodies_follow_the_law_and_fixed_ones_ignore_it),
        cmocka_unit_test(no_contact_or_bounce_leaves_a_body_past_its_limits),
        cmocka_unit_test(a_ball_leaves_a_locked_body_as_it_would_a_wall),
        cmocka_unit_test(locking_every_spin_gives_the_bits_of_an_infinite_inertia),
        cmocka_unit_test(a_bounce_among_locked_bodies_gains_no_energy),
        cmocka_unit_test(the_energy_before_is_that_of_the_given_velocities),
        cmocka_unit_test(limits_that_do_nothing_change_no_bit),
        cmocka_unit_test(every_variant_and_an_open_step_give_the_same_bits),
        cmocka_unit_test(a_bad_limit_is_named_and_nothing_is_written),
        cmocka_unit_test(a_solve_and_pairs_refuse_limits_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
