/* Written against release 0.1.0, and never to be changed. It calls every function of that release,
 * and expects the bits that it gave. Usage: program PROFILE FOLDER */
#include "carom.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define OK(call) EXPECT((call) == CAROM_OK)

enum { BODIES = 300, CONTACTS = 700, PAIRS = BODIES / 2 };

static struct body {
    double vx, vy, omega, kick;
    float inv_mass, inv_inertia, out_vx, out_vy, out_omega;
} body[BODIES];

static struct contact {
    uint16_t a;
    int64_t b;
    float nx, ny, ra, rb, side, friction, restitution, bias, warm, jn, jt;
} contact[CONTACTS];

/* A later library must not write past the size that it is given. */
static struct {
    carom_outcome outcome;
    char beyond[256];
} guarded = {.outcome.size = sizeof(carom_outcome)};

static void fail(const char *condition, int line)
{
    fprintf(stderr, "program.c:%d: %s\n", line, condition);
    exit(1);
}

/* A sixteenth, from 0 to 15/16, so that nothing here rounds. */
static float next(void)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (float)(state >> 28) / 16;
}

static void fill(void)
{
    for (int k = 1; k < BODIES; k++) { /* body 0 is fixed */
        struct body *b = &body[k];
        b->vx = next() - 0.5, b->vy = next() - 0.5, b->omega = next(), b->kick = -next() / 8;
        b->inv_mass = 1 + next(), b->inv_inertia = 2 + next();
    }
    for (int k = 0; k < CONTACTS; k++) {
        struct contact *c = &contact[k];
        c->a = (uint16_t)(1 + k % (BODIES - 1)), c->b = (c->a + 1 + k % 17) % BODIES;
        c->nx = k % 2 ? 0.6f : -0.8f, c->ny = k % 3 ? 1 : -1, c->ny *= k % 2 ? 0.8f : 0.6f;
        c->ra = 0.25f + next(), c->rb = 0.25f + next(), c->side = next() - 0.5f;
        c->friction = next(), c->restitution = next(), c->bias = next() / 16, c->warm = next() / 8;
    }
}

static uint32_t mix(uint32_t hash, const void *values, size_t bytes)
{
    for (size_t k = 0; k < bytes; k++)
        hash = (hash ^ ((const unsigned char *)values)[k]) * 16777619;
    return hash;
}

static void expect_bits(uint32_t expected)
{
    uint32_t hash = 2166136261;
    for (int k = 0; k < BODIES; k++)
        hash = mix(hash, (float[]){body[k].out_vx, body[k].out_vy, body[k].out_omega}, 12);
    for (int k = 0; k < CONTACTS; k++)
        hash = mix(hash, (float[]){contact[k].jn, contact[k].jt}, 8);
    if (hash != expected)
        fprintf(stderr, "the bits are %#x, and were %#x\n", hash, expected);
    EXPECT(hash == expected);
    EXPECT(memcmp(guarded.beyond, (char[sizeof guarded.beyond]){0}, sizeof guarded.beyond) == 0);
}

static carom_bodies bodies_from(struct body *first, size_t count)
{
    return (carom_bodies){.size = sizeof(carom_bodies),
                          .count = count,
                          .vx = CAROM_MEMBER(first, vx),
                          .vy = CAROM_MEMBER(first, vy),
                          .omega = CAROM_MEMBER(first, omega),
                          .inv_mass = CAROM_MEMBER(first, inv_mass),
                          .inv_inertia = CAROM_MEMBER(first, inv_inertia),
                          .kick_y = CAROM_MEMBER(first, kick),
                          .out_vx = CAROM_MEMBER(first, out_vx),
                          .out_vy = CAROM_MEMBER(first, out_vy),
                          .out_omega = CAROM_MEMBER(first, out_omega)};
}

static int lists(const char *(*name_at)(size_t), const char *name)
{
    size_t k = 0;
    while (name_at(k) && strcmp(name_at(k), name) != 0)
        k++;
    return name_at(k) != NULL;
}

int main(int count, char **arguments)
{
    EXPECT(count == 3);
    fill();
    static const float beta = 0.25f;
    carom_outcome *outcome = &guarded.outcome;
    const carom_bodies bodies = bodies_from(body, BODIES);
    const carom_contacts round = {.size = sizeof round,
                                  .count = CONTACTS,
                                  .a = CAROM_MEMBER(contact, a),
                                  .b = CAROM_MEMBER(contact, b),
                                  .nx = CAROM_MEMBER(contact, nx),
                                  .ny = CAROM_MEMBER(contact, ny),
                                  .ra = CAROM_MEMBER(contact, ra),
                                  .rb = CAROM_MEMBER(contact, rb),
                                  .friction = CAROM_MEMBER(contact, friction),
                                  .restitution = CAROM_MEMBER(contact, restitution),
                                  .tangential_restitution = CAROM_SHARED(&beta),
                                  .bias = CAROM_MEMBER(contact, bias),
                                  .jn = CAROM_MEMBER(contact, warm),
                                  .out_jn = CAROM_MEMBER(contact, jn),
                                  .out_jt = CAROM_MEMBER(contact, jt)};
    carom_solver *solver;
    OK(carom_create(&solver));
    EXPECT(*carom_version() && *carom_status_text(CAROM_STALE_PLAN));
    EXPECT(lists(carom_kernel_name, "scalar") && lists(carom_kernel_name, "autovec"));
    EXPECT(lists(carom_schedule_name, "colour") && lists(carom_schedule_name, "tiled"));

    EXPECT(carom_solve(solver, &bodies, &round, NULL) == CAROM_STALE_PLAN);
    OK(carom_plan(solver, &bodies, &round));
    OK(carom_solve(solver, &bodies, &round, outcome));
    EXPECT(outcome->sweeps == 8 && strcmp(outcome->ordering, "greedy") == 0);
    expect_bits(0xde1b3e55);

    OK(carom_set_profile(solver, arguments[1]));
    OK(carom_set_kernel(solver, "scalar"));
    OK(carom_set_schedule(solver, "tiled"));
    OK(carom_set_threads(solver, 1));
    OK(carom_set_placement(solver, CAROM_PLACEMENT_COMPACT));
    OK(carom_set_tile(solver, 64));
    OK(carom_plan(solver, &bodies, &round));
    OK(carom_solve(solver, &bodies, &round, outcome));
    EXPECT(strcmp(outcome->kernel, "scalar") == 0 && outcome->threads == 1);
    EXPECT(strstr(carom_explain(solver), "scalar"));
    expect_bits(0xde1b3e55);

    carom_contacts general = round;
    general.ra = general.rb = general.restitution = (carom_column){0};
    general.rax = general.rby = (carom_column)CAROM_MEMBER(contact, side);
    general.ray = round.ra, general.rbx = round.rb;
    OK(carom_set_sweeps(solver, 500));
    OK(carom_set_tolerance(solver, 0.03));
    OK(carom_set_check_every(solver, 3));
    OK(carom_set_bounce_below(solver, -0.25));
    OK(carom_set_measures(solver, CAROM_MEASURE_RESIDUAL | CAROM_MEASURE_ENERGY));
    OK(carom_capture(solver, &bodies, &general, arguments[2]));
    OK(carom_plan(solver, &bodies, &general));
    OK(carom_solve(solver, &bodies, &general, outcome));
    EXPECT(outcome->converged && outcome->sweeps == 21 && outcome->residual <= 0.03);
    EXPECT(outcome->energy_after < outcome->energy_before && outcome->colours == 8);
    expect_bits(0x41373c0a);

    const carom_bodies a = bodies_from(body, PAIRS), b = bodies_from(body + PAIRS, PAIRS);
    carom_contacts impacts = round;
    impacts.count = PAIRS;
    impacts.a = impacts.b = impacts.jn = (carom_column){0};
    const carom_pairs pairs = {sizeof pairs, &a, &b, &impacts};
    OK(carom_capture_pairs(solver, &pairs, arguments[2]));
    OK(carom_solve_pairs(solver, &pairs, outcome));
    expect_bits(0x6c58d733);

    contact[7].friction = -1;
    EXPECT(carom_solve_pairs(solver, &pairs, outcome) == CAROM_BAD_VALUE && outcome->bad_rows == 1);
    const carom_error *error = carom_last_error(solver);
    EXPECT(error->status == CAROM_BAD_VALUE && error->row == 7 && *error->cause && *error->message);
    EXPECT(strcmp(error->table, "contacts") == 0 && strcmp(error->column, "friction") == 0);
    EXPECT(carom_set_kernel(solver, "none") == CAROM_UNAVAILABLE);
    EXPECT(carom_set_sweeps(solver, -1) == CAROM_BAD_ARGUMENT);
    EXPECT(carom_set_profile(solver, arguments[0]) == CAROM_BAD_FILE);
    carom_destroy(solver);
    return 0;
}
