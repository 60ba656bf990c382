/* A small engine that keeps its own arrays of structs. Discs fall into a box and settle; their
 * contacts come and go, so it plans in every step, and carries impulses over as the warm start. */
#include <carom.h>

#include <math.h>
#include <stdio.h>

enum { FLOOR, LEFT_WALL, RIGHT_WALL, FIRST_DISC, BODIES = FIRST_DISC + 40, STEPS = 1500 };
static const double box_width = 8.5, gravity = -10, dt = 1.0 / 240;

struct body {
    double x, y, radius;
    double vx, vy, omega;
    double inv_mass, inv_inertia;
};

struct contact {
    int a, b;
    float nx, ny, ra, rb;
    float jn, jt;
};

struct world {
    struct body bodies[BODIES];
    struct contact contacts[BODIES * BODIES / 2];
    size_t contact_count;
    struct contact latest[BODIES][BODIES];
};

static void fill_box(struct world *world)
{
    for (int k = 0; k < BODIES - FIRST_DISC; k++) {
        int row = k / 7, column = k % 7;
        double radius = 0.4 + 0.025 * (k % 5), mass = radius * radius;
        world->bodies[FIRST_DISC + k] = (struct body){.x = 0.6 + 1.1 * column + 0.3 * (row % 2),
                                                      .y = 1 + 1.1 * row,
                                                      .radius = radius,
                                                      .inv_mass = 1 / mass,
                                                      .inv_inertia = 2 / (mass * radius * radius)};
    }
}

/* Keeps a contact if its gap is closed, or closes within this step. */
static void offer(struct world *world, int a, int b, double nx, double ny, double gap)
{
    const struct body *first = &world->bodies[a], *second = &world->bodies[b];
    double approach = (first->vx - second->vx) * nx + (first->vy - second->vy) * ny;
    struct contact *latest = &world->latest[a][b];
    if (gap + dt * fmin(approach, 0) > 0) {
        latest->jn = latest->jt = 0;
        return;
    }
    world->contacts[world->contact_count++] = (struct contact){
        a,          b,         (float)nx, (float)ny, (float)first->radius, (float)second->radius,
        latest->jn, latest->jt};
}

static void find_contacts(struct world *world)
{
    world->contact_count = 0;
    for (int a = FIRST_DISC; a < BODIES; a++) {
        const struct body *disc = &world->bodies[a];
        offer(world, a, FLOOR, 0, 1, disc->y - disc->radius);
        offer(world, a, LEFT_WALL, 1, 0, disc->x - disc->radius);
        offer(world, a, RIGHT_WALL, -1, 0, box_width - disc->x - disc->radius);
        for (int b = FIRST_DISC; b < a; b++) {
            const struct body *other = &world->bodies[b];
            double dx = disc->x - other->x, dy = disc->y - other->y, apart = hypot(dx, dy);
            offer(world, a, b, dx / apart, dy / apart, apart - disc->radius - other->radius);
        }
    }
}

static carom_status step(struct world *world, carom_solver *solver, carom_outcome *outcome)
{
    const double kick = gravity * dt, friction = 0.4;
    find_contacts(world);

    carom_bodies bodies = {
        .size = sizeof bodies,
        .count = BODIES,
        .vx = CAROM_MEMBER(world->bodies, vx),
        .vy = CAROM_MEMBER(world->bodies, vy),
        .omega = CAROM_MEMBER(world->bodies, omega),
        .inv_mass = CAROM_MEMBER(world->bodies, inv_mass),
        .inv_inertia = CAROM_MEMBER(world->bodies, inv_inertia),
        .kick_y = CAROM_SHARED(&kick),
        .out_vx = CAROM_MEMBER(world->bodies, vx),
        .out_vy = CAROM_MEMBER(world->bodies, vy),
        .out_omega = CAROM_MEMBER(world->bodies, omega),
    };
    carom_contacts contacts = {
        .size = sizeof contacts,
        .count = world->contact_count,
        .a = CAROM_MEMBER(world->contacts, a),
        .b = CAROM_MEMBER(world->contacts, b),
        .nx = CAROM_MEMBER(world->contacts, nx),
        .ny = CAROM_MEMBER(world->contacts, ny),
        .ra = CAROM_MEMBER(world->contacts, ra),
        .rb = CAROM_MEMBER(world->contacts, rb),
        .friction = CAROM_SHARED(&friction),
        .jn = CAROM_MEMBER(world->contacts, jn),
        .jt = CAROM_MEMBER(world->contacts, jt),
        .out_jn = CAROM_MEMBER(world->contacts, jn),
        .out_jt = CAROM_MEMBER(world->contacts, jt),
    };
    carom_status status = carom_plan(solver, &bodies, &contacts);
    if (status == CAROM_OK)
        status = carom_solve(solver, &bodies, &contacts, outcome);
    if (status != CAROM_OK)
        return status;

    for (size_t k = 0; k < world->contact_count; k++)
        world->latest[world->contacts[k].a][world->contacts[k].b] = world->contacts[k];
    for (int k = FIRST_DISC; k < BODIES; k++) {
        world->bodies[k].x += dt * world->bodies[k].vx;
        world->bodies[k].y += dt * world->bodies[k].vy;
    }
    return CAROM_OK;
}

int main(void)
{
    static struct world world;
    fill_box(&world);

    carom_solver *solver = NULL;
    carom_outcome outcome = {.size = sizeof outcome};
    carom_status status = carom_create(&solver);
    if (status == CAROM_OK)
        status = carom_set_measures(solver, CAROM_MEASURE_ENERGY);
    for (int k = 1; k <= STEPS && status == CAROM_OK; k++) {
        status = step(&world, solver, &outcome);
        if (status == CAROM_OK && k % 150 == 0)
            printf("step %4d: %3zu contacts, kinetic energy %.6f\n", k, world.contact_count,
                   outcome.energy_after);
    }
    if (status != CAROM_OK)
        fprintf(stderr, "engine: %s\n",
                solver ? carom_last_error(solver)->message : carom_status_text(status));
    carom_destroy(solver);
    return status != CAROM_OK;
}
