/* Small inputs that have broken other solvers, on every kernel and on the reference, as round and
 * as general contacts, and as pairs where there is one contact. */
#include "support.h"

/* clang-format off */
#define DISC(...) {.mass = 1, .inertia = 0.5f, __VA_ARGS__}
#define WALL(...) {.mass = INFINITY, .inertia = INFINITY, __VA_ARGS__}
#define ON_FLOOR(...) {.a = 0, .b = 1, .ny = 1, .ra = 1, __VA_ARGS__}
/* clang-format on */

struct trial {
    const struct body_spec *bodies;
    const struct contact_spec *contacts;
    size_t body_count, contact_count;
    struct settings settings;
    /* The way in use, and what it gave. */
    size_t way;
    char name[64];
    struct solution solution;
    struct measured_solve measured;
};

/* clang-format off */
#define TRIAL(bodies, contacts) \
    {bodies, contacts, COUNT_OF(bodies), COUNT_OF(contacts), default_settings(), .way = 0}
/* clang-format on */

static bool next_way(struct trial *trial)
{
    for (;; trial->way++) {
        const size_t solver = trial->way / 4;
        const bool general = trial->way & 1, as_pairs = trial->way & 2;
        const struct kernel *kernel = solver > 0 ? kernel_at(solver - 1, false) : NULL;
        solution_release(&trial->solution);
        if (solver > 0 && !kernel)
            return false;
        if ((as_pairs && trial->contact_count != 1) || (!general && trial->contacts->ray != 0))
            continue;
        struct set set;
        set_from_specs(&set, trial->bodies, trial->body_count, trial->contacts,
                       trial->contact_count, general);
        CHECK(!as_pairs || set_mark_as_pairs(&set) == SIZE_MAX);
        snprintf(trial->name, sizeof trial->name, "%s, %s%s", kernel ? kernel->name : "reference",
                 general ? "general" : "round", as_pairs ? ", pairs" : "");
        trial->measured = solve_or_fail(kernel, &set, trial->settings, &trial->solution);
        set_release(&set);
        trial->way++;
        return true;
    }
}

#define NEAR(trial, found, wanted)                                                                 \
    EXPECT(fabs((found) - (double)(wanted)) <= 1e-5, "%s: %s is %.9g, not %.9g", (trial).name,     \
           #found, (double)(found), (double)(wanted))
#define VELOCITY(trial, axis, body) ((trial).solution.velocity[axis].singles[body])

struct motion {
    double vx, vy, omega, jn, jt;
};

/* Body 0 against body 1. */
static void expect_impact(struct body_spec a, struct body_spec b, struct contact_spec contact,
                          double bounce_below, struct motion after)
{
    const struct body_spec bodies[] = {a, b};
    const struct contact_spec contacts[] = {contact};
    struct trial trial = TRIAL(bodies, contacts);
    trial.settings.bounce_below = bounce_below;
    while (next_way(&trial)) {
        NEAR(trial, VELOCITY(trial, BODY_VX, 0), after.vx);
        NEAR(trial, VELOCITY(trial, BODY_VY, 0), after.vy);
        NEAR(trial, VELOCITY(trial, BODY_OMEGA, 0), after.omega);
        NEAR(trial, trial.solution.impulse[0].singles[0], after.jn);
        NEAR(trial, trial.solution.impulse[1].singles[0], after.jt);
        CHECK(VELOCITY(trial, BODY_VX, 1) == b.vx && VELOCITY(trial, BODY_VY, 1) == b.vy);
    }
}

static const struct body_spec ground = WALL();

#define EXPECT_ON_FLOOR(body, contact, ...)                                                        \
    expect_impact((struct body_spec)body, ground, (struct contact_spec)contact, INFINITY,          \
                  (struct motion){__VA_ARGS__})

TEST(an_open_gap_does_not_eat_the_bounce)
{
    EXPECT_ON_FLOOR(DISC(.vy = -2), ON_FLOOR(.restitution = 1, .bias = 1.5f), .vy = 2, .jn = 4);
    EXPECT_ON_FLOOR(DISC(.vy = -2), ON_FLOOR(.restitution = 1, .bias = 3), .vy = -2);
}

TEST(push_out_does_not_feed_the_bounce)
{
    EXPECT_ON_FLOOR(DISC(.vy = -2), ON_FLOOR(.restitution = 1, .bias = -0.5f), .vy = 2, .jn = 4);
}

TEST(a_resting_ball_does_not_hop)
{
    EXPECT_ON_FLOOR(DISC(.kick_y = -0.25f), ON_FLOOR(.restitution = 0.5f), .jn = 0.25);
}

TEST(a_moving_platform_grips)
{
    expect_impact((struct body_spec)DISC(.vy = -1), (struct body_spec)WALL(.vx = 3),
                  (struct contact_spec)ON_FLOOR(.friction = 0.5f), INFINITY,
                  (struct motion){.vx = 0.5, .omega = 1, .jn = 1, .jt = 0.5});
}

TEST(locked_rotation_stops_the_slide_without_spin)
{
    const struct body_spec locked = {.vx = 10, .vy = -10, .mass = 1, .inertia = INFINITY};
    const struct contact_spec contact = ON_FLOOR(.restitution = 0.9f, .friction = 0.6f);
    expect_impact(locked, ground, contact, INFINITY, (struct motion){0, 9, 0, 19, -10});
    expect_impact((struct body_spec)DISC(.vx = 10, .vy = -10), ground, contact, INFINITY,
                  (struct motion){20.0 / 3, 9, -20.0 / 3, 19, -10.0 / 3});
}

TEST(a_rolling_disc_rolls_on_whichever_body_is_a)
{
    EXPECT_ON_FLOOR(DISC(.vx = 1, .vy = -1, .omega = -1), ON_FLOOR(.friction = 0.5f), .vx = 1,
                    .omega = -1, .jn = 1);
    expect_impact((struct body_spec)DISC(.vx = 1, .vy = -1, .omega = -1), ground,
                  (struct contact_spec){.a = 1, .b = 0, .ny = -1, .rb = 1, .friction = 0.5f},
                  INFINITY, (struct motion){.vx = 1, .omega = -1, .jn = 1});
}

TEST(a_shallow_shot_bounces_unless_told_not_to)
{
    EXPECT_ON_FLOOR(DISC(.vx = 5, .vy = -0.5f), ON_FLOOR(.restitution = 1), .vx = 5, .vy = 0.5,
                    .jn = 1);
    expect_impact((struct body_spec)DISC(.vx = 5, .vy = -0.5f), ground,
                  (struct contact_spec)ON_FLOOR(.restitution = 1), -1,
                  (struct motion){.vx = 5, .jn = 0.5});
}

TEST(the_wet_tissue_neither_bounces_nor_slips)
{
    EXPECT_ON_FLOOR(DISC(.vx = 3, .vy = -1e-3f), ON_FLOOR(.friction = INFINITY), .vx = 2,
                    .omega = -2, .jn = 1e-3, .jt = -1);
}

TEST(a_locked_axis_takes_no_impulse)
{
    const struct body_spec on_axle = {.mass = INFINITY, .inertia = 1};
    expect_impact(on_axle, (struct body_spec)WALL(.vx = 0.6f, .vy = 0.8f),
                  (struct contact_spec){
                      .b = 1, .nx = 0.6f, .ny = 0.8f, .rax = -1.8f, .ray = -2.4f, .friction = 1},
                  INFINITY, (struct motion){.vx = 0});
}

TEST(a_hinged_flap_on_a_wall_is_frictionless)
{
    const struct body_spec flap = {.omega = -1, .mass = INFINITY, .inertia = 1};
    expect_impact(flap, ground,
                  (struct contact_spec){.b = 1, .ny = 1, .rax = 2, .ray = -1, .friction = 5},
                  INFINITY, (struct motion){.jn = 0.5});
}

TEST(sticking_loses_energy_unless_beta_is_one)
{
    EXPECT_ON_FLOOR(DISC(.vx = 3, .vy = -2), ON_FLOOR(.restitution = 1, .friction = 2), 2, 2, -2, 4,
                    -1);
    EXPECT_ON_FLOOR(DISC(.vx = 3, .vy = -2), ON_FLOOR(.restitution = 1, .friction = 2, .beta = 1),
                    1, 2, -4, 4, -2);
    for (int beta = 0; beta <= 1; beta++) {
        const struct body_spec bodies[] = {DISC(.vx = 3, .vy = -2), WALL()};
        const struct contact_spec contacts[] = {
            ON_FLOOR(.restitution = 1, .friction = 2, .beta = (float)beta)};
        for (struct trial trial = TRIAL(bodies, contacts); next_way(&trial);)
            NEAR(trial, trial.measured.outcome.energy_before - trial.measured.outcome.energy_after,
                 beta ? 0 : 1.5);
    }
}

TEST(a_heavy_body_that_sinks_is_reported)
{
    const struct body_spec bodies[] = {DISC(), WALL(), {.vy = -1, .mass = 100, .inertia = 50}};
    const struct contact_spec lower = ON_FLOOR(),
                              upper = {.a = 2, .b = 0, .ny = 1, .ra = 1, .rb = 1};
    for (int swapped = 0; swapped <= 1; swapped++) {
        const struct contact_spec contacts[] = {swapped ? upper : lower, swapped ? lower : upper};
        for (struct trial trial = TRIAL(bodies, contacts); next_way(&trial);) {
            NEAR(trial, VELOCITY(trial, BODY_VY, 0), 0);
            NEAR(trial, VELOCITY(trial, BODY_VY, 2), -0.92348);
            CHECK(!trial.measured.converged);
        }
    }
}

TEST(the_residual_is_the_speed_of_sinking_under_any_load)
{
    const struct body_spec bodies[] = {DISC(), WALL(), {.vy = -1, .mass = 1e7f, .inertia = 5e6f}};
    const struct contact_spec contacts[] = {ON_FLOOR(),
                                            {.a = 2, .b = 0, .ny = 1, .ra = 1, .rb = 1}};
    for (int sweeps = 1; sweeps <= 10000; sweeps *= 100) {
        struct trial trial = TRIAL(bodies, contacts);
        trial.settings = (struct settings){sweeps, 1e-3, INFINITY, 8};
        while (next_way(&trial)) {
            EXPECT(fabs(trial.measured.outcome.residual + VELOCITY(trial, BODY_VY, 2)) < 1e-2, "%s",
                   trial.name);
            CHECK(trial.measured.outcome.residual > 0.9 && !trial.measured.converged &&
                  !trial.measured.outcome.converged);
        }
    }
}

TEST(a_touching_cradle_acts_at_once)
{
    const struct body_spec bodies[] = {DISC(.vx = 1), DISC(), DISC()};
    const struct contact_spec contacts[] = {
        {.a = 1, .b = 0, .nx = 1, .ra = 1, .rb = 1, .restitution = 1},
        {.a = 2, .b = 1, .nx = 1, .ra = 1, .rb = 1, .restitution = 1}};
    struct trial trial = TRIAL(bodies, contacts);
    trial.settings = (struct settings){1000, 1e-6, INFINITY, 8};
    while (next_way(&trial)) {
        CHECK(trial.measured.converged && trial.measured.outcome.sweeps == 16);
        for (size_t body = 0; body < 3; body++)
            NEAR(trial, VELOCITY(trial, BODY_VX, body), body == 0 ? -1.0 / 3 : 2.0 / 3);
    }
}

TEST(contacts_past_the_last_colour_are_still_solved)
{
    struct body_spec bodies[41] = {{.vy = 1, .mass = 40, .inertia = INFINITY}};
    struct contact_spec contacts[40];
    for (uint32_t k = 0; k < 40; k++) {
        bodies[k + 1] = (struct body_spec)DISC();
        contacts[k] = (struct contact_spec){.a = k + 1, .b = 0, .ny = 1, .ra = 1};
    }
    struct trial trial = TRIAL(bodies, contacts);
    trial.settings = (struct settings){1000, 1e-6, INFINITY, 8};
    while (next_way(&trial)) {
        CHECK(trial.measured.converged && trial.measured.outcome.overflow == 8 &&
              trial.measured.outcome.colours == 32);
        for (size_t body = 0; body <= 40; body++)
            NEAR(trial, VELOCITY(trial, BODY_VY, body), 0.5);
    }
}

/* The two examples of docs/law.md. */
TEST(each_rule_of_bouncing_has_its_price)
{
    const struct body_spec row[] = {DISC(.vx = 4), DISC(), DISC(.vx = 1)};
    const struct contact_spec links[] = {{.a = 1, .b = 0, .nx = 1, .restitution = 1},
                                         {.a = 2, .b = 1, .nx = 1, .restitution = 1}};
    struct trial trial = TRIAL(row, links);
    for (trial.settings.sweeps = 64; next_way(&trial);)
        NEAR(trial, VELOCITY(trial, BODY_VX, 2) - VELOCITY(trial, BODY_VX, 1), -1);

    const struct body_spec wedged[] = {DISC(.vx = 1), WALL()};
    const struct contact_spec walls[] = {{.b = 1, .nx = 1, .restitution = 1},
                                         {.b = 1, .nx = -1, .restitution = 1}};
    for (int forbid = 0; forbid <= 1; forbid++) {
        struct trial between = TRIAL(wedged, walls);
        for (between.settings.bounce_below = forbid ? 0 : INFINITY; next_way(&between);)
            NEAR(between, between.measured.outcome.residual, forbid);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_open_gap_does_not_eat_the_bounce),
        cmocka_unit_test(push_out_does_not_feed_the_bounce),
        cmocka_unit_test(a_resting_ball_does_not_hop),
        cmocka_unit_test(a_moving_platform_grips),
        cmocka_unit_test(locked_rotation_stops_the_slide_without_spin),
        cmocka_unit_test(a_rolling_disc_rolls_on_whichever_body_is_a),
        cmocka_unit_test(a_shallow_shot_bounces_unless_told_not_to),
        cmocka_unit_test(the_wet_tissue_neither_bounces_nor_slips),
        cmocka_unit_test(a_locked_axis_takes_no_impulse),
        cmocka_unit_test(a_hinged_flap_on_a_wall_is_frictionless),
        cmocka_unit_test(sticking_loses_energy_unless_beta_is_one),
        cmocka_unit_test(a_heavy_body_that_sinks_is_reported),
        cmocka_unit_test(the_residual_is_the_speed_of_sinking_under_any_load),
        cmocka_unit_test(a_touching_cradle_acts_at_once),
        cmocka_unit_test(contacts_past_the_last_colour_are_still_solved),
        cmocka_unit_test(each_rule_of_bouncing_has_its_price),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
