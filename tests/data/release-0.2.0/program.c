/* Written against release 0.2.0, and changed only by the upgrade steps in CHANGELOG.md, which are
 * marked. It calls every function that this release added. It expects the bits that it gave, except
 * from a bounce in a step or a solve to a tolerance. Usage: program PROFILE FOLDER. It captures into
 * FOLDER-step and FOLDER-3d. */
#include "carom.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define OK(call) EXPECT((call) == CAROM_OK)
#define COLUMN(rows, member) (carom_column) CAROM_MEMBER(rows, member)
#define OUTPUT(rows, member) (carom_output) CAROM_MEMBER(rows, member)

enum { BODIES = 600, CONTACTS = 2 * (BODIES - 1), FEW = 6 };

static struct body {
    bool used;
    float v[3], omega[3], kick, inv_mass, inv_inertia, product;
    double out[12];
} body[BODIES];

static struct contact {
    int32_t a, b;
    float n[3], plane[2], ra, rb, side, friction, gap, rolling, belt, warm;
    double out[10];
} contact[CONTACTS];

/* A later library must not write past the size that it is given. */
static struct {
    carom_outcome outcome;
    char beyond[256];
} guarded = {.outcome.size = sizeof(carom_outcome)};

static carom_solver *solver;
static carom_outcome *const outcome = &guarded.outcome;
static const double dt = 1.0 / 64;

static void fail(const char *condition, int line)
{
    fprintf(stderr, "program.c:%d: %s: %s\n", line, condition, carom_last_error(solver)->message);
    exit(1);
}

/* A sixteenth, from 0 to 15/16, so that nothing here rounds. */
static float next(void)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (float)(state >> 28) / 16;
}

/* Each body touches an earlier one or the world, at two points. The last is not used. */
static void fill(void)
{
    for (int k = 0; k < BODIES - 1; k++) {
        struct body *b = &body[k];
        for (int axis = 0; axis < 3; axis++)
            b->v[axis] = next() - 0.5f, b->omega[axis] = next();
        b->used = true, b->kick = -next() / 8, b->product = next() / 4;
        b->inv_mass = 1 + next(), b->inv_inertia = 2 + next();
    }
    for (int k = 0; k < CONTACTS; k++) {
        struct contact *c = &contact[k];
        c->a = k / 2, c->b = c->a % 5 ? c->a - 1 : -1;
        c->plane[0] = c->a % 2 ? 0.6f : -0.8f, c->plane[1] = c->a % 2 ? 0.8f : 0.6f;
        c->n[0] = 0.36f, c->n[1] = c->a % 2 ? 0.48f : -0.48f, c->n[2] = 0.8f;
        c->ra = 0.25f + next(), c->rb = 0.25f + next(), c->side = next() - 0.5f;
        c->friction = next() / 2, c->gap = (next() - 0.5f) / 64, c->rolling = next() / 16;
        c->belt = next() / 8, c->warm = next() / 8;
    }
}

static uint32_t mix(uint32_t hash, const void *values, size_t bytes)
{
    for (size_t k = 0; k < bytes; k++)
        hash = (hash ^ ((const unsigned char *)values)[k]) * 16777619;
    return hash;
}

/* This clears the outputs, so that the next call must write its own. */
static uint32_t take_bits(void)
{
    uint32_t hash = 2166136261;
    for (struct body *b = body; b < body + BODIES; b++)
        hash = mix(hash, b->out, sizeof b->out), memset(b->out, 0, sizeof b->out);
    for (struct contact *c = contact; c < contact + CONTACTS; c++)
        hash = mix(hash, c->out, sizeof c->out), memset(c->out, 0, sizeof c->out);
    EXPECT(memcmp(guarded.beyond, (char[sizeof guarded.beyond]){0}, sizeof guarded.beyond) == 0);
    return hash;
}

#define EXPECT_BITS(expected) expect_bits(expected, __LINE__)
static void expect_bits(uint32_t expected, int line)
{
    const uint32_t hash = take_bits();
    if (hash != expected) {
        fprintf(stderr, "the bits are %#010x, and were %#010x\n", hash, expected);
        fail("the same bits", line);
    }
}

struct set {
    carom_bodies bodies;
    carom_contacts contacts;
};
#define SET(set) solver, &(set).bodies, &(set).contacts

/* It has arms, and in 3D tensors. */
static struct set make_set(int dimensions, bool step)
{
    carom_bodies b = {.size = sizeof b, .count = BODIES, .used = CAROM_MEMBER(body, used)};
    carom_contacts c = {.size = sizeof c, .count = CONTACTS};
    b.vx = COLUMN(body, v[0]), b.vy = COLUMN(body, v[1]), b.kick_y = COLUMN(body, kick);
    b.inv_mass = COLUMN(body, inv_mass);
    b.out_vx = OUTPUT(body, out[0]), b.out_vy = OUTPUT(body, out[1]);
    c.a = COLUMN(contact, a), c.b = COLUMN(contact, b), c.friction = COLUMN(contact, friction);
    c.rax = c.rby = COLUMN(contact, side), c.ray = COLUMN(contact, ra), c.rbx = COLUMN(contact, rb);
    c.jn = COLUMN(contact, warm), c.out_jn = OUTPUT(contact, out[0]);
    if (dimensions == 2) {
        b.omega = COLUMN(body, omega[2]), b.inv_inertia = COLUMN(body, inv_inertia);
        b.out_omega = OUTPUT(body, out[2]);
        c.nx = COLUMN(contact, plane[0]), c.ny = COLUMN(contact, plane[1]);
        c.surface_speed = COLUMN(contact, belt), c.out_jt = OUTPUT(contact, out[1]);
    } else {
        b.vz = COLUMN(body, v[2]), b.omega_x = COLUMN(body, omega[0]);
        b.omega_y = COLUMN(body, omega[1]), b.omega_z = COLUMN(body, omega[2]);
        b.inv_inertia_xx = b.inv_inertia_yy = b.inv_inertia_zz = COLUMN(body, inv_inertia);
        b.inv_inertia_xz = COLUMN(body, product);
        b.out_vz = OUTPUT(body, out[2]), b.out_omega_x = OUTPUT(body, out[3]);
        b.out_omega_y = OUTPUT(body, out[4]), b.out_omega_z = OUTPUT(body, out[5]);
        c.nx = COLUMN(contact, n[0]), c.ny = COLUMN(contact, n[1]), c.nz = COLUMN(contact, n[2]);
        c.raz = c.rbx, c.rbz = c.ray, c.surface_vx = COLUMN(contact, belt);
        c.out_jt_x = OUTPUT(contact, out[1]), c.out_jt_z = OUTPUT(contact, out[2]);
    }
    if (step) {
        b.out_dx = OUTPUT(body, out[6]), b.out_dy = OUTPUT(body, out[7]);
        c.separation = COLUMN(contact, gap), c.rolling_resistance = COLUMN(contact, rolling);
        c.out_warm_jn = OUTPUT(contact, out[3]);
    }
    if (step && dimensions == 2) {
        b.out_turn = OUTPUT(body, out[8]), c.out_jr = OUTPUT(contact, out[4]);
        c.out_warm_jt = OUTPUT(contact, out[5]), c.out_warm_jr = OUTPUT(contact, out[6]);
    } else if (step) {
        b.out_dz = OUTPUT(body, out[8]), b.out_turn_z = OUTPUT(body, out[9]);
        c.out_jr_y = OUTPUT(contact, out[4]), c.out_warm_jt_y = OUTPUT(contact, out[5]);
        c.out_warm_jr_z = OUTPUT(contact, out[6]);
    }
    return (struct set){b, c};
}

static struct set first_few(struct set set)
{
    set.bodies.count = FEW, set.contacts.count = 2 * FEW;
    return set;
}

static const int16_t jointed_rows[] = {3, 40};
static carom_body_state states[2];
static carom_body_state_3d states_3d[2];
static const carom_chosen_bodies jointed = {sizeof jointed, 2, CAROM_ARRAY(jointed_rows), states,
                                            states_3d};

/* Each joint gives its two bodies one velocity along an axis. */
static int solve_joint(void *calls, carom_pass pass, double substep, carom_body_state *at)
{
    ++*(int *)calls;
    if (pass != CAROM_PASS_WARM_START)
        at[0].vx = at[1].vx = (at[0].vx + at[1].vx) / 2;
    return substep != dt / 2;
}

static int solve_joint_3d(void *calls, carom_pass pass, double substep, carom_body_state_3d *at)
{
    ++*(int *)calls;
    if (pass != CAROM_PASS_WARM_START)
        at[0].v[2] = at[1].v[2] = (at[0].v[2] + at[1].v[2]) / 2;
    return substep != dt / 2;
}

/* A pool that runs its tasks only when it is waited for. */
static struct pool {
    carom_task *task;
    void *work;
    int count, starts;
} pool;

static void *start_tasks(void *context, carom_task *task, void *work, int count)
{
    pool = (struct pool){task, work, count, pool.starts + 1};
    return context;
}

static void finish_tasks(void *context, void *started)
{
    EXPECT(context == &pool && started == &pool);
    for (int k = 0; k < pool.count; k++)
        pool.task(pool.work, k);
}

static void take_steps(const char *folder)
{
    const struct set flat = make_set(2, true), solid = make_set(3, true), few = first_few(flat);
    OK(carom_set_ordering(solver, "greedy")); /* an upgrade step */
    OK(carom_plan(SET(flat)));
    OK(carom_step(SET(flat), dt, NULL, outcome));
    EXPECT(outcome->sweeps == 4 && outcome->verdict == CAROM_VERDICT_NONE);
    EXPECT_BITS(0x8662ccbe);

    OK(carom_set_substeps(solver, 2));
    OK(carom_set_softness(solver, 12, 8, 2));
    OK(carom_set_bounce_speed(solver, 0.25));
    OK(carom_set_ordering(solver, "manifold"));
    OK(carom_capture_step(SET(few), dt, folder));
    OK(carom_plan(SET(flat)));
    OK(carom_step(SET(flat), dt, NULL, outcome));
    EXPECT(outcome->manifolds == CONTACTS / 2 && strcmp(outcome->ordering, "manifold") == 0);
    const uint32_t whole = take_bits();

    OK(carom_begin_step(SET(flat), dt));
    EXPECT(carom_run_pass(solver, CAROM_PASS_RELAX, 1) == CAROM_OUT_OF_ORDER);
    for (int substep = 0; substep < 2; substep++)
        for (int pass = CAROM_PASS_WARM_START + !substep; pass <= CAROM_PASS_RELAX; pass++)
            OK(carom_run_pass(solver, (carom_pass)pass, 1));
    OK(carom_run_pass(solver, CAROM_PASS_BOUNCE, 1));
    OK(carom_end(SET(flat), outcome));
    EXPECT_BITS(whole);

    int calls = 0;
    const carom_joints joints = {sizeof joints, &jointed, solve_joint, &calls, solve_joint_3d};
    OK(carom_step(SET(flat), dt, &joints, outcome));
    EXPECT_BITS(0x90e23273);
    EXPECT(carom_step(SET(flat), 2 * dt, &joints, NULL) == CAROM_CALLBACK_FAILED && calls == 7);

    OK(carom_set_ordering(solver, NULL));
    OK(carom_set_ordering(solver, "greedy")); /* an upgrade step */
    OK(carom_plan(SET(solid)));
    OK(carom_step(SET(solid), dt, &joints, outcome));
    EXPECT(calls == 13);
    EXPECT_BITS(0x1adb966e);
}

static void bounce(void)
{
    static const float zero = 0, one = 1, half = 0.5f;
    static const int ball = 0, ground = -1;
    float speed = -4;
    struct set set = {{.size = sizeof(carom_bodies), .count = 1},
                      {.size = sizeof(carom_contacts), .count = 1}};
    set.bodies.vy = (carom_column)CAROM_SHARED(&speed);
    set.bodies.out_vy = (carom_output)CAROM_ARRAY(&speed);
    set.bodies.inv_mass = set.bodies.inv_inertia = (carom_column)CAROM_SHARED(&one);
    set.contacts.a = (carom_column)CAROM_SHARED(&ball);
    set.contacts.b = (carom_column)CAROM_SHARED(&ground);
    set.contacts.ny = set.contacts.ra = set.bodies.inv_mass;
    set.contacts.nx = set.contacts.rb = set.contacts.separation = (carom_column)CAROM_SHARED(&zero);
    set.contacts.restitution = (carom_column)CAROM_SHARED(&half);
    OK(carom_plan(SET(set)));
    OK(carom_step(SET(set), dt, NULL, outcome));
    EXPECT(speed > 1.9999f && speed < 2.0001f);
}

static void solve_in_the_open(void)
{
    struct set set = make_set(2, false);
    OK(carom_plan(SET(set)));
    OK(carom_begin(SET(set)));
    OK(carom_cancel(solver));
    OK(carom_begin(SET(set)));
    OK(carom_run_pass(solver, CAROM_PASS_SWEEP, 3));
    OK(carom_read_bodies(solver, &jointed));
    states[0].omega = states[1].vy;
    OK(carom_write_bodies(solver, &jointed));
    set.contacts.bias = COLUMN(contact, belt);
    OK(carom_change_biases(solver, &set.contacts));
    OK(carom_run_pass(solver, CAROM_PASS_SWEEP, 2));
    OK(carom_end(SET(set), outcome));
    EXPECT_BITS(0xb0b07e24);
}

static void solve_in_3d(const char *folder)
{
    const struct set set = make_set(3, false), few = first_few(set);
    OK(carom_set_ordering(solver, "red-black"));
    OK(carom_plan(SET(set)));
    OK(carom_solve(SET(set), outcome));
    EXPECT_BITS(0xaedd3434);

    OK(carom_set_method(solver, "momentum"));
    OK(carom_set_precision(solver, CAROM_DOUBLE));
    OK(carom_capture(SET(few), folder));
    OK(carom_plan(SET(set)));
    OK(carom_solve(SET(set), outcome));
    EXPECT(strcmp(outcome->method, "momentum") == 0 && outcome->precision == CAROM_DOUBLE);
    EXPECT_BITS(0x2a5fffaf);

    const carom_executor executor = {sizeof executor, 1, start_tasks, finish_tasks, &pool};
    OK(carom_set_executor(solver, &executor));
    OK(carom_set_threads(solver, 2));
    OK(carom_plan(SET(set)));
    OK(carom_solve(SET(set), outcome));
    EXPECT(pool.starts > 0);
    EXPECT_BITS(0x2a5fffaf);

    OK(carom_set_sweeps(solver, 10000));
    OK(carom_set_relative_tolerance(solver, 1e-5));
    OK(carom_set_measures(solver, CAROM_MEASURE_SCALE));
    OK(carom_plan(SET(set)));
    OK(carom_solve(SET(set), outcome));
    EXPECT(strcmp(carom_verdict_name(outcome->verdict), "converged") == 0 && outcome->converged);
    EXPECT(outcome->residual <= 1e-5 * outcome->residual_scale && outcome->sweeps > 8);
    EXPECT(outcome->growing_contact == CAROM_NO_ROW);
}

int main(int count, char **arguments)
{
    EXPECT(count == 3);
    char step_folder[256], solid_folder[256];
    snprintf(step_folder, sizeof step_folder, "%s-step", arguments[2]);
    snprintf(solid_folder, sizeof solid_folder, "%s-3d", arguments[2]);
    fill();
    OK(carom_create(&solver));
    OK(carom_set_profile(solver, arguments[1]));
    OK(carom_set_world(solver, -1));
    take_steps(step_folder);
    bounce();
    solve_in_the_open();
    solve_in_3d(solid_folder);
    carom_destroy(solver);
    return 0;
}
