/* The open solve, and joints between the passes of a step. */
#include "engine_world.h"

static const struct variant variants[] = {{.threads = 1}, {.threads = 3, .tile = 20}};

static carom_solver *solver_for(uint64_t seed)
{
    struct variant variant = variants[seed % 2];
    variant.schedule = variant.tile ? forced_tiles() : NULL;
    return new_solver(variant, seed & 2 ? "manifold" : NULL);
}

/* A world twice over: one is solved whole, and the other in pieces. */
struct twins {
    carom_solver *solver;
    struct engine_world whole, open;
    carom_bodies bodies;
    carom_contacts contacts;
};

static struct twins make_twins(uint64_t seed, bool steps)
{
    struct twins t = {solver_for(seed), random_world(seed, 150, 400, 9, seed % 3 == 1, seed & 4)};
    t.open = copy_world(&t.whole);
    t.bodies = bodies_of(&t.open, steps);
    t.contacts = contacts_of(&t.open, steps);
    EXPECT_OK(t.solver, carom_plan(t.solver, &t.bodies, &t.contacts));
    return t;
}

static void expect_twins_agree(struct twins *t)
{
    CHECK(worlds_are_identical(&t->whole, &t->open));
    release_world(&t->whole);
    release_world(&t->open);
    carom_destroy(t->solver);
}

TEST(open_sweeps_give_the_bits_of_a_solve)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        struct twins t = make_twins(seed, false);
        carom_outcome whole = {sizeof whole}, open = whole;
        carom_set_measures(t.solver, CAROM_MEASURE_RESIDUAL | CAROM_MEASURE_ENERGY);
        carom_set_sweeps(t.solver, 71);
        EXPECT_OK(t.solver, carom_begin(t.solver, &t.bodies, &t.contacts) ||
                                carom_run_pass(t.solver, CAROM_PASS_SWEEP, 1) ||
                                carom_run_pass(t.solver, CAROM_PASS_SWEEP, 70));
        CHECK(worlds_are_identical(&t.whole, &t.open));
        EXPECT_OK(t.solver, carom_end(t.solver, &t.bodies, &t.contacts, &open) ||
                                solve_world(t.solver, &t.whole, &whole));
        CHECK(open.sweeps == 71 && open.residual == whole.residual &&
              open.energy_before == whole.energy_before && open.energy_after == whole.energy_after);
        expect_twins_agree(&t);
    }
}

TEST(changed_biases_act_as_if_they_had_been_loaded)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        struct twins t = make_twins(seed, false);
        EXPECT_OK(t.solver, carom_begin(t.solver, &t.bodies, &t.contacts));
        for (size_t k = 0; k < t.open.contacts; k++)
            t.whole.contact[k].bias = t.open.contact[k].bias = (float)(k % 7) / 4 - 0.75f;
        EXPECT_OK(t.solver, carom_change_biases(t.solver, &t.contacts));
        t.open.contact[0].bias = 9;
        t.open.contact[399].bias = NAN;
        EXPECT_ERROR(t.solver, carom_change_biases(t.solver, &t.contacts), CAROM_BAD_VALUE,
                     "row 399: bias");
        t.open.contact[0].bias = t.open.contact[399].bias = -0.75f;
        EXPECT_OK(t.solver, carom_run_pass(t.solver, CAROM_PASS_SWEEP, 8) ||
                                carom_end(t.solver, &t.bodies, &t.contacts, NULL) ||
                                solve_world(t.solver, &t.whole, NULL));
        expect_twins_agree(&t);
    }
}

/* A stand-in for joints, whose effect depends on all that it is given. */
static int nudge(void *context, carom_pass pass, double substep, carom_body_state *states)
{
    for (size_t k = 0; context && k < 3; k++) {
        states[k].vx += (double)pass * substep - states[(k + 1) % 3].dx;
        states[k].omega -= states[k].turn;
    }
    return 0;
}

static const uint16_t jointed_rows[] = {7, 0, 149};

static carom_status nudge_open(carom_solver *solver, const carom_chosen_bodies *chosen,
                               carom_pass pass)
{
    if (!chosen)
        return CAROM_OK;
    const float substep = (float)(STEP_SECONDS / 4);
    const carom_status status = carom_read_bodies(solver, chosen);
    if (pass == CAROM_PASS_PUSH)
        nudge(solver, CAROM_PASS_WARM_START, substep, chosen->states);
    nudge(solver, pass, substep, chosen->states);
    return status ? status : carom_write_bodies(solver, chosen);
}

static void run_substeps(carom_solver *solver, const carom_chosen_bodies *chosen, int repeats)
{
    for (int k = 0; k < 4; k++)
        EXPECT_OK(solver, (k > 0 && carom_run_pass(solver, CAROM_PASS_WARM_START, 1)) ||
                              nudge_open(solver, chosen, CAROM_PASS_PUSH) ||
                              carom_run_pass(solver, CAROM_PASS_PUSH, repeats) ||
                              carom_run_pass(solver, CAROM_PASS_MOVE, 1) ||
                              nudge_open(solver, chosen, CAROM_PASS_RELAX) ||
                              carom_run_pass(solver, CAROM_PASS_RELAX, repeats));
}

TEST(open_passes_give_the_bits_of_a_step_with_joints_or_without)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct twins t = make_twins(seed, true);
        carom_body_state states[3];
        const carom_chosen_bodies chosen = {sizeof chosen, 3, CAROM_ARRAY(jointed_rows), states};
        const bool nudges = seed >= 16; /* from 8, the joints do nothing */
        const carom_joints joints = {sizeof joints, &chosen, nudge, nudges ? &t : NULL};
        EXPECT_OK(t.solver, carom_begin_step(t.solver, &t.bodies, &t.contacts, STEP_SECONDS));
        run_substeps(t.solver, nudges ? &chosen : NULL, 1);
        EXPECT_OK(t.solver, carom_run_pass(t.solver, CAROM_PASS_BOUNCE, 1) ||
                                carom_end(t.solver, &t.bodies, &t.contacts, NULL) ||
                                step_world(t.solver, &t.whole, seed >= 8 ? &joints : NULL, NULL));
        expect_twins_agree(&t);
    }
}

static int lift(void *context, carom_pass pass, double substep, carom_body_state *states)
{
    (void)substep;
    states[0].vy += pass == *(const carom_pass *)context;
    return 0;
}

TEST(a_joints_impulse_counts_once_and_moves_its_body_from_then_on)
{
    carom_solver *solver = solver_for(0);
    for (carom_pass pass = CAROM_PASS_WARM_START; pass <= CAROM_PASS_RELAX; pass *= 2) {
        struct engine_body body = {.inv_mass = 1};
        struct engine_contact none;
        carom_body_state reached;
        const carom_chosen_bodies chosen = {sizeof chosen, 1, CAROM_SHARED(&jointed_rows[1]),
                                            &reached};
        EXPECT_OK(solver,
                  step_world(solver, &(struct engine_world){1, 0, &body, &none},
                             &(carom_joints){sizeof(carom_joints), &chosen, lift, &pass}, NULL));
        CHECK(body.vy == 4 &&
              fabs(body.dy - (pass == CAROM_PASS_RELAX ? 6 : 10) * STEP_SECONDS / 4) < 1e-7);
    }
    carom_destroy(solver);
}

TEST(repeated_passes_count_each_impulse_once)
{
    carom_solver *solver = solver_for(0);
    struct engine_body body[2] = {{.inv_mass = 0.5f, .inv_inertia = 1, .vx = 1, .kick_y = -1}};
    struct engine_contact contact = {.b = 1, .ny = 1, .rax = 0.3f, .ray = -0.5f, .friction = 0.2f};
    const struct engine_world world = {2, 1, body, &contact};
    const carom_bodies bodies = bodies_of(&world, true);
    const carom_contacts contacts = contacts_of(&world, true);
    EXPECT_OK(solver, carom_plan(solver, &bodies, &contacts) ||
                          carom_begin_step(solver, &bodies, &contacts, STEP_SECONDS));
    run_substeps(solver, NULL, 3);
    EXPECT_OK(solver, carom_end(solver, &bodies, &contacts, NULL));
    CHECK(contact.total_jn > 1 && fabsf(body[0].vy + 1 - contact.total_jn / 2) < 1e-5f &&
          fabsf(body[0].vx - 1 - contact.total_jt / 2) < 1e-5f);
    carom_destroy(solver);
}

TEST(calls_out_of_order_are_refused_and_change_nothing)
{
    struct twins t = make_twins(0, true);
    carom_solver *solver = t.solver;
    carom_body_state states[3] = {{1}, {2}, {3, NAN}};
    carom_chosen_bodies chosen = {sizeof chosen, 3, CAROM_ARRAY(jointed_rows), states};
#define EXPECT_EARLY(call, words) EXPECT_ERROR(solver, call, CAROM_OUT_OF_ORDER, words)
    EXPECT_EARLY(carom_run_pass(solver, CAROM_PASS_PUSH, 1), "no solve is open");
    EXPECT_EARLY(carom_read_bodies(solver, &chosen), "no solve is open");
    EXPECT_EARLY(carom_end(solver, &t.bodies, &t.contacts, NULL), "no solve is open");
    EXPECT_OK(solver, carom_cancel(solver) || carom_begin_step(solver, &t.bodies, &t.contacts, 1) ||
                          carom_run_pass(solver, CAROM_PASS_PUSH, 1) || carom_cancel(solver) ||
                          carom_begin_step(solver, &t.bodies, &t.contacts, STEP_SECONDS));
    EXPECT_EARLY(carom_plan(solver, &t.bodies, &t.contacts), "a solve is open");
    EXPECT_EARLY(carom_step(solver, &t.bodies, &t.contacts, 1, NULL, NULL), "a solve is open");
    EXPECT_EARLY(carom_begin_step(solver, &t.bodies, &t.contacts, 1), "a solve is open");
    EXPECT_EARLY(carom_run_pass(solver, CAROM_PASS_RELAX, 1),
                 "sub-step 1 of 4, the push pass must follow");
    EXPECT_EARLY(carom_run_pass(solver, CAROM_PASS_SWEEP, 1), "the push pass must follow");
    EXPECT_EARLY(carom_end(solver, &t.bodies, &t.contacts, NULL), "the push pass must follow");
    EXPECT_EARLY(carom_change_biases(solver, &t.contacts), "no biases");
    EXPECT_ERROR(solver, carom_run_pass(solver, CAROM_PASS_PUSH, 0), CAROM_BAD_ARGUMENT,
                 "times is 0");
    EXPECT_ERROR(solver, carom_run_pass(solver, (carom_pass)6, 1), CAROM_BAD_ARGUMENT,
                 "not a carom_pass");
    EXPECT_ERROR(solver, carom_write_bodies(solver, &chosen), CAROM_BAD_VALUE, "row 2: vy is nan");
    chosen.rows = (carom_column)CAROM_SHARED(&(int){150});
    EXPECT_ERROR(solver, carom_read_bodies(solver, &chosen), CAROM_BAD_VALUE, "150 is not the row");
    run_substeps(solver, NULL, 1);
    EXPECT_EARLY(carom_run_pass(solver, CAROM_PASS_WARM_START, 1), "the bounce pass must follow");
    EXPECT_OK(solver, carom_run_pass(solver, CAROM_PASS_BOUNCE, 1));
    EXPECT_EARLY(carom_run_pass(solver, CAROM_PASS_BOUNCE, 1), "the step is over");
    t.bodies.count--;
    EXPECT_ERROR(solver, carom_end(solver, &t.bodies, &t.contacts, NULL), CAROM_STALE_PLAN,
                 "count is 149");
    t.bodies.count++;
    EXPECT_OK(solver, carom_end(solver, &t.bodies, &t.contacts, NULL) ||
                          step_world(solver, &t.whole, NULL, NULL));
    expect_twins_agree(&t);
}

struct saboteur {
    struct twins *twins;
    int calls_left, kind;
};

static int sabotage(void *context, carom_pass pass, double substep, carom_body_state *states)
{
    (void)pass;
    (void)substep;
    struct saboteur *self = context;
    struct twins *t = self->twins;
    CHECK(carom_plan(t->solver, &t->bodies, &t->contacts) == CAROM_OUT_OF_ORDER &&
          carom_cancel(t->solver) == CAROM_OUT_OF_ORDER);
    if (self->calls_left-- != 0)
        return 0;
    if (self->kind > 0)
        states[1].omega = self->kind == 1 ? NAN : 1e39;
    return self->kind == 0 ? -7 : 0;
}

TEST(joints_that_fail_or_write_nonsense_leave_the_data_alone)
{
    struct twins t = make_twins(1, true);
    carom_body_state states[3];
    const carom_chosen_bodies chosen = {sizeof chosen, 3, CAROM_ARRAY(jointed_rows), states};
    for (int k = 0; k < 3 * 12; k++) {
        struct saboteur saboteur = {&t, k / 3, k % 3};
        const carom_joints joints = {sizeof joints, &chosen, sabotage, &saboteur};
        EXPECT_ERROR(t.solver,
                     carom_step(t.solver, &t.bodies, &t.contacts, STEP_SECONDS, &joints, NULL),
                     k % 3 ? CAROM_BAD_VALUE : CAROM_CALLBACK_FAILED,
                     k % 3 ? "row 1: omega is" : "returned -7");
    }
    EXPECT_ERROR(t.solver,
                 carom_step(t.solver, &t.bodies, &t.contacts, 1,
                            &(carom_joints){sizeof(carom_joints), &chosen}, NULL),
                 CAROM_BAD_ARGUMENT, "solve is missing");
    expect_twins_agree(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(open_sweeps_give_the_bits_of_a_solve),
        cmocka_unit_test(changed_biases_act_as_if_they_had_been_loaded),
        cmocka_unit_test(open_passes_give_the_bits_of_a_step_with_joints_or_without),
        cmocka_unit_test(a_joints_impulse_counts_once_and_moves_its_body_from_then_on),
        cmocka_unit_test(repeated_passes_count_each_impulse_once),
        cmocka_unit_test(calls_out_of_order_are_refused_and_change_nothing),
        cmocka_unit_test(joints_that_fail_or_write_nonsense_leave_the_data_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
