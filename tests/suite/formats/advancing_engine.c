/* An engine whose bodies and manifolds persist, and come and go. It captures its last step into a
 * folder, takes that step, and prints the results exactly.
 * Usage: FOLDER 2|3 single|double BODIES */
#include "suite/util/random.h"

#include <carom.h>

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BODIES = 200, STEPS = 6, HUB = 1 };

static carom_solver *solver;
static struct random draws = {11};
static size_t dimensions, body_count;
static carom_handle bodies[MOST_BODIES];

static struct held {
    carom_handle handle;
    size_t a, b, points;
} manifolds[2 * MOST_BODIES];

static void must(carom_status status)
{
    if (status != CAROM_OK) {
        fprintf(stderr, "%s\n", carom_last_error(solver)->message);
        exit(1);
    }
}

static void draw(double *values, size_t count, double least, double most)
{
    for (size_t k = 0; k < count; k++)
        values[k] = random_between(&draws, least, most);
}

static void add_body(size_t index)
{
    const size_t spins = dimensions == 2 ? 1 : 3;
    carom_body body = {.size = sizeof body, .acceleration = {0, -10}};
    draw(body.v, dimensions, -2, 2);
    draw(body.omega, spins, -2, 2);
    if (index % 9 != 0) {
        draw(&body.inv_mass, 1, 0.5, 2);
        draw(body.inv_inertia, spins, 1, 2);
        draw(body.inv_inertia + 3, index % 2 ? 0 : spins - 1, -0.2, 0.2);
    }
    body.linear_damping = body.angular_damping = index % 4 == 2 ? 3 : 0;
    body.max_speed = body.max_spin = index % 5 == 3 ? 0.7 : 0;
    body.locks = index % 7 == 4 ? CAROM_LOCK_X | CAROM_LOCK_TURN_Z : 0;
    must(carom_add_body(solver, &body, &bodies[index]));
}

/* It is round, or has from no points to the most. */
static carom_manifold draw_manifold(struct held *held)
{
    carom_manifold manifold = {.size = sizeof manifold, .friction = 0.4};
    const bool is_round = random_below(&draws, 3) == 0;
    double square = 0;
    draw(manifold.normal, dimensions, -1, 1);
    for (size_t k = 0; k < dimensions; k++)
        square += manifold.normal[k] * manifold.normal[k];
    for (size_t k = 0; k < dimensions; k++)
        manifold.normal[k] /= sqrt(square);
    manifold.count = held->points = is_round ? 1 : random_below(&draws, 2 * dimensions - 1);
    manifold.ra = manifold.rb = is_round ? 0.5 : 0;
    manifold.restitution = random_below(&draws, 3) == 0 ? 0.5 : 0;
    manifold.rolling_resistance = random_below(&draws, 3) == 0 ? 0.05 : 0;
    draw(manifold.surface_velocity, random_below(&draws, 4) == 0 ? dimensions : 0, -1, 1);
    for (size_t k = 0; k < manifold.count; k++) {
        draw(manifold.points[k].arm_a, dimensions, -0.5, 0.5);
        draw(manifold.points[k].arm_b, dimensions, -0.5, 0.5);
        draw(&manifold.points[k].separation, 1, -0.02, 0.01);
        manifold.points[k].id = (uint32_t)k;
    }
    return manifold;
}

/* The hub has more of them than there are colours, if there are enough bodies. */
static void add_manifold(size_t index)
{
    struct held *held = &manifolds[index];
    held->a = index % 3 == 0 ? HUB : random_below(&draws, body_count);
    held->b = (held->a + 1 + random_below(&draws, body_count - 1)) % body_count;
    const carom_manifold manifold = draw_manifold(held);
    must(carom_add_manifold(solver, bodies[held->a], bodies[held->b], &manifold, NULL,
                            &held->handle));
}

static void remove_manifold(struct held *held)
{
    if (held->handle)
        must(carom_remove(solver, held->handle));
    held->handle = 0;
}

/* Most manifolds are left to follow their bodies. */
static void change_manifolds(void)
{
    for (size_t k = 0; k < 2 * body_count; k++) {
        const uint32_t fate = random_below(&draws, 8);
        if (!manifolds[k].handle) {
            add_manifold(k);
        } else if (fate == 0) {
            remove_manifold(&manifolds[k]);
        } else if (fate == 1) {
            const carom_manifold manifold = draw_manifold(&manifolds[k]);
            must(carom_set_manifold(solver, manifolds[k].handle, &manifold));
        }
    }
}

static void remove_body(size_t index)
{
    for (size_t k = 0; k < 2 * body_count; k++)
        if (manifolds[k].a == index || manifolds[k].b == index)
            remove_manifold(&manifolds[k]);
    must(carom_remove(solver, bodies[index]));
    bodies[index] = 0;
}

static void print_values(const double *values, size_t count)
{
    for (size_t k = 0; k < count; k++)
        printf(" %a", values[k]);
}

static void print_results(void)
{
    const size_t spins = dimensions == 2 ? 1 : 3;
    for (size_t k = 0; k < body_count; k++) {
        carom_body_state_3d state;
        if (!bodies[k])
            continue;
        must(carom_get_body(solver, bodies[k], &state));
        printf("\nbody %zu", CAROM_ROW_OF(bodies[k]));
        print_values(state.v, dimensions);
        print_values(state.omega, spins);
        print_values(state.move, dimensions);
        print_values(state.turn, spins);
    }
    for (const struct held *held = manifolds; held < manifolds + 2 * body_count; held++) {
        carom_point_state points[CAROM_MAX_POINTS];
        if (!held->handle)
            continue;
        must(carom_get_manifold(solver, held->handle, points));
        for (size_t k = 0; k < held->points; k++) {
            printf("\npoint %zu", CAROM_ROW_OF(bodies[held->a]));
            print_values((double[]){points[k].jn, points[k].warm_jn}, 2);
            print_values(points[k].warm_jt, dimensions == 2 ? 1 : 3);
        }
    }
}

int main(int argc, char **argv)
{
    const double dt = 0.013;
    carom_outcome outcome = {.size = sizeof outcome};
    if (argc != 5 || carom_create(&solver) != CAROM_OK)
        return 2;
    dimensions = strtoul(argv[2], NULL, 10);
    body_count = strtoul(argv[4], NULL, 10);
    if (body_count < 4 || body_count > MOST_BODIES)
        return 2;
    must(carom_set_precision(solver, strcmp(argv[3], "double") == 0 ? CAROM_DOUBLE : CAROM_FLOAT));
    must(carom_set_substeps(solver, 3));
    must(carom_set_bounce_speed(solver, 0.3));
    must(carom_reset(solver, (int)dimensions));
    for (size_t k = 0; k < body_count; k++)
        add_body(k);
    for (int step = 0; step < STEPS; step++) {
        change_manifolds();
        if (step == STEPS - 1) {
            remove_body(2);
            must(carom_capture_advance(solver, dt, argv[1]));
        }
        must(carom_advance(solver, dt, NULL, &outcome));
    }
    printf("%zu %zu", outcome.overflow, outcome.manifolds);
    print_results();
    carom_destroy(solver);
    return 0;
}
