/* A small engine whose bodies and contacts persist in the solver. Discs fall into a box and settle,
 * and each step hands over only the contacts that began, moved or ended. */
#include <carom.h>

#include <math.h>
#include <stdio.h>

enum { FLOOR, LEFT_WALL, RIGHT_WALL, FIRST_DISC, BODIES = FIRST_DISC + 40, STEPS = 160 };
static const double box_width = 8.5, gravity = -10, dt = 1.0 / 60;
static const double margin = 0.2, recycling_distance = 0.02;

struct body {
    carom_handle handle;
    double x, y, radius; /* a wall's are 0 */
};

struct contact {
    carom_handle handle; /* 0 while the two are apart */
    double dx, dy;       /* between their centres, when it was last handed over */
};

struct world {
    carom_solver *solver;
    struct body bodies[BODIES];
    struct contact contacts[BODIES][BODIES];
    int touching, handed_over; /* in the latest step */
};

static carom_status fill_box(struct world *world)
{
    carom_status status = carom_reset(world->solver, 2);
    for (int k = 0; k < BODIES && status == CAROM_OK; k++) {
        struct body *own = &world->bodies[k];
        carom_body body = {.size = sizeof body}; /* with no inverse mass or inertia, it is fixed */
        if (k >= FIRST_DISC) {
            const int row = (k - FIRST_DISC) / 7, column = (k - FIRST_DISC) % 7;
            own->x = 0.6 + 1.1 * column + 0.3 * (row % 2);
            own->y = 1 + 1.1 * row;
            own->radius = 0.4 + 0.025 * (k % 5);
            body.inv_mass = 1 / (own->radius * own->radius);
            body.inv_inertia[0] = 2 * body.inv_mass / (own->radius * own->radius);
            body.acceleration[1] = gravity;
            body.angular_damping = 1;
        }
        status = carom_add_body(world->solver, &body, &own->handle);
    }
    return status;
}

/* The normal points from b to a. */
static carom_manifold collide(const struct world *world, int a, int b)
{
    const struct body *disc = &world->bodies[a], *other = &world->bodies[b];
    const double dx = disc->x - other->x, dy = disc->y - other->y;
    const double reach = b == FLOOR        ? dy
                         : b == LEFT_WALL  ? dx
                         : b == RIGHT_WALL ? box_width - dx
                                           : hypot(dx, dy);
    carom_manifold manifold = {.size = sizeof manifold,
                               .count = 1,
                               .ra = disc->radius,
                               .rb = other->radius,
                               .friction = 0.4};
    manifold.normal[0] = b < FIRST_DISC ? (b == LEFT_WALL) - (b == RIGHT_WALL) : dx / reach;
    manifold.normal[1] = b < FIRST_DISC ? b == FLOOR : dy / reach;
    manifold.points[0].separation = reach - disc->radius - other->radius;
    return manifold;
}

static carom_status update_contact(struct world *world, int a, int b)
{
    const struct body *first = &world->bodies[a], *second = &world->bodies[b];
    const double dx = first->x - second->x, dy = first->y - second->y;
    struct contact *contact = &world->contacts[a][b];
    const carom_handle handle = contact->handle;

    /* Erin Catto's contact recycling: while two bodies have hardly moved against each other, their
     * manifold serves as it is, and its separation follows them. */
    if (handle && hypot(dx - contact->dx, dy - contact->dy) < recycling_distance)
        return CAROM_OK;

    const carom_manifold manifold = collide(world, a, b);
    if (manifold.points[0].separation > margin) {
        contact->handle = 0;
        return handle ? carom_remove(world->solver, handle) : CAROM_OK;
    }
    *contact = (struct contact){handle, dx, dy};
    world->handed_over++;
    if (handle)
        return carom_set_manifold(world->solver, handle, &manifold);
    return carom_add_manifold(world->solver, first->handle, second->handle, &manifold, NULL,
                              &contact->handle);
}

static carom_status step(struct world *world, carom_outcome *outcome)
{
    carom_status status = CAROM_OK;
    world->touching = world->handed_over = 0;
    for (int a = FIRST_DISC; a < BODIES; a++) {
        for (int b = 0; b < a && status == CAROM_OK; b++) {
            status = update_contact(world, a, b);
            world->touching += world->contacts[a][b].handle != 0;
        }
    }
    if (status == CAROM_OK)
        status = carom_advance(world->solver, dt, NULL, outcome);
    for (int k = FIRST_DISC; k < BODIES && status == CAROM_OK; k++) {
        carom_body_state_3d state = {0};
        status = carom_get_body(world->solver, world->bodies[k].handle, &state);
        world->bodies[k].x += state.move[0];
        world->bodies[k].y += state.move[1];
    }
    return status;
}

int main(void)
{
    static struct world world;
    carom_outcome outcome = {.size = sizeof outcome};
    carom_status status = carom_create(&world.solver);
    if (status == CAROM_OK)
        status = carom_set_measures(world.solver, CAROM_MEASURE_ENERGY);
    if (status == CAROM_OK)
        status = fill_box(&world);
    for (int k = 1; k <= STEPS && status == CAROM_OK; k++) {
        status = step(&world, &outcome);
        if (status == CAROM_OK && k % 20 == 0)
            printf("step %3d: %3d contacts, %2d handed over, kinetic energy %.6f\n", k,
                   world.touching, world.handed_over, outcome.energy_after);
    }
    if (status != CAROM_OK)
        fprintf(stderr, "engine: %s\n",
                world.solver ? carom_last_error(world.solver)->message : carom_status_text(status));
    carom_destroy(world.solver);
    return status != CAROM_OK;
}
