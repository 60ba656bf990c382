/* An engine with its own structs, in doubles and in its user's locale. It captures its set into a
 * folder, solves it in place, and prints the bits.
 * Usage: FOLDER round|general|mixed|pairs|empty|bad, or for a step FOLDER step|default|given */
#include "suite/util/random.h"

#include <carom.h>

#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { BODIES = 600, CONTACTS = 300 };

static struct body {
    double v[3], inv_mass, inv_inertia, limit;
    uint64_t id;
    uint8_t locks;
} bodies[BODIES];

static struct contact {
    int64_t a, colour;
    uint16_t b;
    double nx, ny, arm[4], radius, friction, bias, impulse[2];
} contacts[CONTACTS];

static void fill(void)
{
    struct random random = {7};
    for (size_t k = 0; k < BODIES; k++) {
        for (size_t axis = 0; axis < 3; axis++)
            bodies[k].v[axis] = k % 13 ? random_between(&random, -1, 1) : -0.0;
        bodies[k].inv_mass = k % 17 ? random_between(&random, 0.1, 3) : 0;
        bodies[k].inv_inertia = k % 17 && k % 5 ? random_between(&random, 0.1, 3) : 0;
    }
    for (struct contact *contact = contacts; contact < contacts + CONTACTS; contact++) {
        const double angle = random_between(&random, 0, 6);
        *contact =
            (struct contact){.a = random_below(&random, 200), .nx = cos(angle), .ny = sin(angle)};
        contact->b = (uint16_t)(contact->a + 1 + random_below(&random, 5));
        for (size_t k = 0; k < 4; k++)
            contact->arm[k] = random_between(&random, 0.1, 1);
        contact->friction = contact->b % 50 ? random_between(&random, 0, 0.4) : INFINITY;
        contact->bias = contact->b % 7 ? 0 : 1e-41;
        contact->impulse[0] = random_between(&random, 0, 0.1);
    }
}

static carom_bodies describe_bodies(struct body *first, size_t count)
{
    static const double kick = -0.1;
    return (carom_bodies){.size = sizeof(carom_bodies),
                          .count = count,
                          .vx = CAROM_MEMBER(first, v[0]),
                          .vy = CAROM_MEMBER(first, v[1]),
                          .omega = CAROM_MEMBER(first, v[2]),
                          .inv_mass = CAROM_MEMBER(first, inv_mass),
                          .inv_inertia = CAROM_MEMBER(first, inv_inertia),
                          .kick_y = {first == bodies ? &kick : NULL, 0, CAROM_DOUBLE},
                          .out_vx = CAROM_MEMBER(first, v[0]),
                          .out_vy = CAROM_MEMBER(first, v[1]),
                          .out_omega = CAROM_MEMBER(first, v[2])};
}

static carom_contacts describe_contacts(bool general)
{
    static const float restitution = 0.3f;
    carom_contacts table = {.size = sizeof table,
                            .count = CONTACTS,
                            .a = CAROM_MEMBER(contacts, a),
                            .b = CAROM_MEMBER(contacts, b),
                            .nx = CAROM_MEMBER(contacts, nx),
                            .ny = CAROM_MEMBER(contacts, ny),
                            .friction = CAROM_MEMBER(contacts, friction),
                            .restitution = CAROM_SHARED(&restitution),
                            .bias = CAROM_MEMBER(contacts, bias),
                            .jn = CAROM_MEMBER(contacts, impulse[0]),
                            .out_jn = CAROM_MEMBER(contacts, impulse[0]),
                            .out_jt = CAROM_MEMBER(contacts, impulse[1])};
    carom_column *const arms[] = {general ? &table.rax : &table.ra,
                                  general ? &table.ray : &table.rb, &table.rbx, &table.rby};
    for (size_t k = 0; k < (general ? 4 : 2); k++)
        *arms[k] = (carom_column)CAROM_MEMBER(contacts, arm[k]);
    return table;
}

/* Every third contact is round. */
static carom_contacts describe_mixed_contacts(void)
{
    carom_contacts table = describe_contacts(true);
    for (size_t k = 0; k < CONTACTS; k += 3) {
        contacts[k].radius = contacts[k].arm[0];
        memset(contacts[k].arm, 0, sizeof contacts[k].arm);
    }
    table.ra = table.rb = (carom_column)CAROM_MEMBER(contacts, radius);
    return table;
}

static carom_status step(carom_solver *solver, const char *folder, const char *kind,
                         carom_outcome *outcome)
{
    const carom_bodies all = describe_bodies(bodies, BODIES), a = describe_bodies(bodies, CONTACTS),
                       b = describe_bodies(bodies + CONTACTS, CONTACTS);
    const carom_contacts table = strcmp(kind, "empty") == 0 ? (carom_contacts){.size = sizeof table}
                                 : strcmp(kind, "mixed") == 0
                                     ? describe_mixed_contacts()
                                     : describe_contacts(strcmp(kind, "general") == 0);
    const carom_pairs pairs = {sizeof pairs, &a, &b, &table};
    const bool of_pairs = strcmp(kind, "pairs") == 0;
    if (strcmp(kind, "bad") == 0)
        contacts[7].friction = -1;
    carom_set_sweeps(solver, 500);
    carom_set_tolerance(solver, 0.25);
    carom_set_check_every(solver, 3);
    carom_set_bounce_below(solver, -0.1);
    carom_status status = of_pairs ? carom_capture_pairs(solver, &pairs, folder)
                                   : carom_capture(solver, &all, &table, folder);
    if (status == CAROM_OK)
        status = of_pairs ? carom_solve_pairs(solver, &pairs, outcome)
                          : carom_plan(solver, &all, &table);
    return status == CAROM_OK && !of_pairs ? carom_solve(solver, &all, &table, outcome) : status;
}

/* Ids of all 64 bits, of which some repeat, and colours of which some are the overflow. */
static void add_limits_ids_and_colours(carom_bodies *all, carom_contacts *table)
{
    for (size_t k = 0; k < BODIES; k++) {
        bodies[k].limit = k % 3 ? 0 : 0.7;
        bodies[k].locks = k % 5 ? 0 : k % 64;
        bodies[k].id = scramble(k % 150);
    }
    for (size_t k = 0; k < CONTACTS; k++)
        contacts[k].colour = k % 3 == 2 ? (int64_t)scramble(k) : (int64_t)k / 3;
    all->linear_damping = all->angular_damping = all->max_speed = all->max_spin =
        (carom_column)CAROM_MEMBER(bodies, limit);
    all->locks = (carom_column)CAROM_MEMBER(bodies, locks);
    all->id = (carom_column)CAROM_MEMBER(bodies, id);
    table->colour = (carom_column)CAROM_MEMBER(contacts, colour);
}

/* With manifolds, the world, and every option off its default. */
static carom_status soft_step(carom_solver *solver, const char *folder, const char *kind,
                              carom_outcome *outcome)
{
    static const double rolling = 0.05, dt = 0.013;
    carom_bodies all = describe_bodies(bodies, BODIES);
    carom_contacts table = describe_contacts(true);
    for (size_t k = 0; k + 1 < CONTACTS; k += 3) {
        contacts[k].a = k % 2 ? -1 : contacts[k].a;
        contacts[k + 1] = contacts[k];
        contacts[k + 1].arm[0] /= 2;
        contacts[k + 1].bias = -0.01;
    }
    table.separation = table.surface_speed = table.bias;
    table.bias.data = NULL;
    table.rolling_resistance = (carom_column)CAROM_SHARED(&rolling);
    table.out_warm_jn = table.out_jn;
    table.out_warm_jt = table.out_jt;
    table.out_jn.data = table.out_jt.data = NULL;
    carom_set_world(solver, -1);
    if (strcmp(kind, "step") == 0)
        carom_set_ordering(solver, "manifold");
    else
        add_limits_ids_and_colours(&all, &table);
    if (strcmp(kind, "given") == 0)
        carom_set_ordering(solver, kind);
    carom_set_substeps(solver, 3);
    carom_set_softness(solver, 11, 2, 0.1);
    carom_set_bounce_speed(solver, 0.3);
    carom_status status = carom_capture_step(solver, &all, &table, dt, folder);
    if (status == CAROM_OK)
        status = carom_plan(solver, &all, &table);
    return status == CAROM_OK ? carom_step(solver, &all, &table, dt, NULL, outcome) : status;
}

static void print_bits(const double *values, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        uint32_t bits;
        memcpy(&bits, &(float){(float)values[k] + 0.0f}, sizeof bits);
        printf("%08x\n", bits);
    }
}

int main(int argc, char **argv)
{
    carom_solver *solver;
    carom_outcome outcome = {.size = sizeof outcome};
    if (argc != 3 || !setlocale(LC_ALL, "") || carom_create(&solver) != CAROM_OK)
        return 2;
    fill();
    fesetround(FE_UPWARD);
    const carom_status status = strstr("step default given", argv[2])
                                    ? soft_step(solver, argv[1], argv[2], &outcome)
                                    : step(solver, argv[1], argv[2], &outcome);
    fesetround(FE_TONEAREST);
    if (status != CAROM_OK)
        fprintf(stderr, "%s\n", carom_last_error(solver)->message);
    carom_destroy(solver);
    printf("%d %s\n", outcome.sweeps, localeconv()->decimal_point);
    for (size_t k = 0; k < BODIES; k++)
        print_bits(bodies[k].v, 3);
    for (size_t k = 0; k < CONTACTS && strcmp(argv[2], "empty") != 0; k++)
        print_bits(contacts[k].impulse, 2);
    return status != CAROM_OK;
}
