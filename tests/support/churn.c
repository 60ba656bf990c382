#include "churn.h"

enum { HUB = 7, NEIGHBOURS = 3 };

static double any(struct churn *churn, double size)
{
    return random_between(&churn->random, -size, size);
}

static bool one_in(struct churn *churn, size_t count)
{
    return random_below(&churn->random, count) == 0;
}

static carom_body random_body(struct churn *churn, bool is_fixed)
{
    carom_body body = {.size = sizeof body};
    for (size_t k = 0; k < 3; k++) {
        body.v[k] = any(churn, 2);
        body.omega[k] = any(churn, 2);
        body.acceleration[k] = any(churn, 10);
        body.angular_acceleration[k] = any(churn, 1);
    }
    if (is_fixed)
        return body;
    body.inv_mass = 1.5 + any(churn, 1);
    body.inv_inertia[0] = body.inv_inertia[1] = body.inv_inertia[2] = 3 + any(churn, 1);
    /* They begin part way through, when spheres have slots already. */
    for (size_t k = 1; churn->has_tensors && churn->steps > 2 && k < 6; k++)
        body.inv_inertia[k] += any(churn, 0.4);
    body.linear_damping = one_in(churn, 4) ? 2 : 0;
    body.angular_damping = one_in(churn, 4) ? 3 : 0;
    body.max_speed = one_in(churn, 4) ? 1 : 0;
    body.max_spin = one_in(churn, 4) ? 1 : 0;
    body.locks = one_in(churn, 8) ? random_below(&churn->random, 64) : 0;
    return body;
}

static carom_manifold random_manifold(struct churn *churn, size_t count)
{
    carom_manifold m = {.size = sizeof m, .count = count, .friction = 0.5 + any(churn, 0.5)};
    double square = 0;
    for (size_t k = 0; k < churn->dimensions; k++) {
        m.normal[k] = any(churn, 1);
        square += m.normal[k] * m.normal[k];
        m.surface_velocity[k] = one_in(churn, 8) ? any(churn, 1) : 0;
    }
    for (size_t k = 0; k < churn->dimensions; k++)
        m.normal[k] /= sqrt(square);
    m.restitution = one_in(churn, 8) ? 0.6 : 0;
    m.rolling_resistance = churn->steps > 1 && one_in(churn, 8) ? 0.1 : 0;
    m.ra = count == 1 && one_in(churn, 2) ? 0.5 : 0;
    m.rb = m.ra / 2;
    for (carom_point *point = m.points; point < m.points + count; point++) {
        for (size_t k = 0; m.ra == 0 && k < churn->dimensions; k++) {
            point->arm_a[k] = any(churn, 0.5);
            point->arm_b[k] = any(churn, 0.5);
        }
        point->separation = any(churn, 0.01);
        point->id =
            one_in(churn, 4) ? random_below(&churn->random, 4) : (uint32_t)(point - m.points);
    }
    return m;
}

static size_t random_count(struct churn *churn)
{
    return one_in(churn, 12) ? 0 : 1 + random_below(&churn->random, 2 * (churn->dimensions - 1));
}

static void change_body(struct churn *churn, carom_solver *solver, size_t place)
{
    struct churn_body *own = &churn->bodies[place];
    if (own->handle && own->manifolds == 0 && place != HUB) {
        SUCCEEDS(solver, carom_remove(solver, own->handle));
        own->handle = 0;
        return;
    }
    own->body = random_body(churn, own->handle ? own->body.inv_mass == 0
                                               : place != HUB && one_in(churn, 8));
    SUCCEEDS(solver, own->handle ? carom_set_body(solver, own->handle, &own->body)
                                 : carom_add_body(solver, &own->body, &own->handle));
}

static void add_manifold(struct churn *churn, carom_solver *solver, struct churn_manifold *own)
{
    own->a = random_below(&churn->random, CHURN_BODIES - NEIGHBOURS);
    own->b = one_in(churn, 7) ? HUB : own->a + 1 + random_below(&churn->random, NEIGHBOURS);
    struct churn_body *a = &churn->bodies[own->a], *b = &churn->bodies[own->b];
    if (a == b || !a->handle || !b->handle)
        return;
    own->manifold = random_manifold(churn, random_count(churn));
    const carom_point_state warm[CAROM_MAX_POINTS] = {{.warm_jn = 0.1, .warm_jt = {0.01}}};
    SUCCEEDS(solver, carom_add_manifold(solver, a->handle, b->handle, &own->manifold,
                                        one_in(churn, 4) ? warm : NULL, &own->handle));
    a->manifolds++;
    b->manifolds++;
}

static void change_manifold(struct churn *churn, carom_solver *solver, struct churn_manifold *own)
{
    if (!own->handle) {
        add_manifold(churn, solver, own);
    } else if (one_in(churn, 4)) {
        SUCCEEDS(solver, carom_remove(solver, own->handle));
        own->handle = 0;
        churn->bodies[own->a].manifolds--;
        churn->bodies[own->b].manifolds--;
    } else {
        own->manifold =
            random_manifold(churn, one_in(churn, 2) ? own->manifold.count : random_count(churn));
        SUCCEEDS(solver, carom_set_manifold(solver, own->handle, &own->manifold));
    }
}

void churn_begin(struct churn *churn, carom_solver *solver, uint64_t seed, size_t dimensions,
                 bool has_tensors)
{
    *churn = (struct churn){{seed}, dimensions, has_tensors};
    SUCCEEDS(solver, carom_reset(solver, (int)dimensions));
    for (size_t k = 0; k < CHURN_BODIES * 3 / 4; k++)
        change_body(churn, solver, k);
    for (size_t k = 0; k < CHURN_MANIFOLDS; k++)
        change_manifold(churn, solver, &churn->manifolds[k]);
}

double churn_change(struct churn *churn, carom_solver *solver)
{
    for (size_t k = 0; k < CHURN_BODIES / 6; k++)
        change_body(churn, solver, random_below(&churn->random, CHURN_BODIES));
    for (size_t k = 0; k < CHURN_MANIFOLDS / 6; k++)
        change_manifold(churn, solver,
                        &churn->manifolds[random_below(&churn->random, CHURN_MANIFOLDS)]);
    return ++churn->steps % 3 ? 1.0 / 60 : 0.011;
}

static uint64_t add_bits(uint64_t sum, const void *data, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof sum) {
        uint64_t word;
        memcpy(&word, (const char *)data + at, sizeof word);
        sum = scramble(sum ^ word);
    }
    return sum;
}

uint64_t churn_checksum(const struct churn *churn, carom_solver *solver)
{
    uint64_t sum = 1;
    for (const struct churn_body *own = churn->bodies; own < churn->bodies + CHURN_BODIES; own++) {
        carom_body_state_3d state = {.v = {0}};
        if (own->handle)
            SUCCEEDS(solver, carom_get_body(solver, own->handle, &state));
        sum = add_bits(sum, &state, sizeof state);
    }
    for (size_t k = 0; k < CHURN_MANIFOLDS; k++) {
        carom_point_state points[CAROM_MAX_POINTS] = {{0}};
        if (churn->manifolds[k].handle)
            SUCCEEDS(solver, carom_get_manifold(solver, churn->manifolds[k].handle, points));
        sum = add_bits(sum, points, sizeof points);
    }
    return sum;
}

uint64_t churn_run(struct churn *churn, carom_solver *solver, int steps)
{
    for (int k = 0; k < steps; k++)
        SUCCEEDS(solver, carom_advance(solver, churn_change(churn, solver), NULL, NULL));
    return churn_checksum(churn, solver);
}
