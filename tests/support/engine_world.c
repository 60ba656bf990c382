#include "engine_world.h"

#define IN(structs, member) ((carom_column)CAROM_MEMBER(structs, member))
#define OUT(structs, member) ((carom_output)CAROM_MEMBER(structs, member))

carom_bodies bodies_of(const struct engine_world *world, bool for_step)
{
    struct engine_body *b = world->body;
    carom_bodies bodies = {sizeof bodies, world->bodies,     IN(b, vx),          IN(b, vy),
                           IN(b, omega),  IN(b, inv_mass),   IN(b, inv_inertia), IN(b, kick_x),
                           IN(b, kick_y), IN(b, kick_omega), OUT(b, vx),         OUT(b, vy),
                           OUT(b, omega)};
    if (for_step) {
        bodies.out_dx = OUT(b, dx);
        bodies.out_dy = OUT(b, dy);
        bodies.out_turn = OUT(b, turn);
    }
    return bodies;
}

carom_contacts contacts_of(const struct engine_world *world, bool for_step)
{
    struct engine_contact *c = world->contact;
    carom_contacts contacts = {sizeof contacts,
                               world->contacts,
                               IN(c, a),
                               IN(c, b),
                               IN(c, nx),
                               IN(c, ny),
                               .friction = IN(c, friction),
                               .restitution = IN(c, restitution),
                               .jn = IN(c, jn),
                               .jt = IN(c, jt),
                               .out_jn = OUT(c, total_jn),
                               .out_jt = OUT(c, total_jt)};
    *(world->round ? &contacts.ra : &contacts.rax) = IN(c, rax);
    *(world->round ? &contacts.rb : &contacts.rbx) = IN(c, rbx);
    if (!world->round) {
        contacts.ray = IN(c, ray);
        contacts.rby = IN(c, rby);
    }
    if (!for_step) {
        contacts.bias = IN(c, bias);
        return contacts;
    }
    contacts.separation = IN(c, separation);
    contacts.rolling_resistance = IN(c, rolling_resistance);
    contacts.surface_speed = IN(c, surface_speed);
    contacts.jr = IN(c, jr);
    contacts.out_jr = OUT(c, total_jr);
    contacts.out_warm_jn = OUT(c, jn);
    contacts.out_warm_jt = OUT(c, jt);
    contacts.out_warm_jr = OUT(c, jr);
    return contacts;
}

static float between(struct random *random, double low, double high)
{
    return (float)random_between(random, low, high);
}

/* Often 0, which takes other paths. */
static float maybe(struct random *random, double low, double high)
{
    const float value = between(random, low, high);
    return random_below(random, 3) ? value : 0;
}

static void fill_body(struct random *random, struct engine_body *body)
{
    float *const speeds[] = {&body->vx,     &body->vy,     &body->omega,
                             &body->kick_x, &body->kick_y, &body->kick_omega};
    for (size_t k = 0; k < COUNT_OF(speeds); k++)
        *speeds[k] = maybe(random, -2, 2);
    const uint64_t kind = random_below(random, 16);
    body->inv_mass = kind <= 1 ? 0 : between(random, 0.2, 2);
    body->inv_inertia = kind == 0 || kind == 2 ? 0 : between(random, 0.5, 5);
    body->used = 1;
}

static void fill_point(struct random *random, struct engine_contact *c)
{
    float *const signed_values[] = {&c->rax, &c->ray,           &c->rbx,
                                    &c->rby, &c->surface_speed, &c->bias};
    float *const fractions[] = {&c->friction, &c->restitution};
    float *const small[] = {&c->separation, &c->jt, &c->jr};
    for (size_t k = 0; k < COUNT_OF(signed_values); k++)
        *signed_values[k] = maybe(random, -0.5, 0.5);
    for (size_t k = 0; k < COUNT_OF(fractions); k++)
        *fractions[k] = maybe(random, 0, 0.8);
    for (size_t k = 0; k < COUNT_OF(small); k++)
        *small[k] = maybe(random, -0.03, 0.03);
    c->rolling_resistance = maybe(random, 0, 0.1);
    c->jn = maybe(random, 0, 0.2);
}

struct engine_world random_world(uint64_t seed, size_t bodies, size_t contacts, size_t spread,
                                 bool round, bool hub)
{
    struct random random = {seed};
    struct engine_world world = {bodies, contacts, calloc(bodies + 1, sizeof *world.body),
                                 calloc(contacts + 1, sizeof *world.contact), round};
    CHECK(world.body && world.contact);
    for (size_t k = 0; k < bodies; k++)
        fill_body(&random, &world.body[k]);
    world.body[0].inv_mass = 0.01f;
    for (size_t k = 0; k < contacts; k++) {
        struct engine_contact *c = &world.contact[k];
        if (k > 0 && random_below(&random, 2)) {
            *c = c[-1];
        } else {
            const double x = random_between(&random, -1, 1), y = random_between(&random, 0.1, 1);
            c->nx = (float)(x / sqrt(x * x + y * y));
            c->ny = (float)(y / sqrt(x * x + y * y));
            c->a = (int32_t)(1 + random_below(&random, bodies - 1));
            c->b = c->a - 1 - (int32_t)random_below(&random, spread);
            c->b = c->b < 0 || (hub && k % 4 == 0) ? 0 : c->b;
        }
        fill_point(&random, c);
    }
    return world;
}

struct engine_world copy_world(const struct engine_world *world)
{
    struct engine_world copy = *world;
    copy.body = calloc(world->bodies + 1, sizeof *copy.body);
    copy.contact = calloc(world->contacts + 1, sizeof *copy.contact);
    CHECK(copy.body && copy.contact);
    memcpy(copy.body, world->body, world->bodies * sizeof *copy.body);
    memcpy(copy.contact, world->contact, world->contacts * sizeof *copy.contact);
    return copy;
}

void release_world(struct engine_world *world)
{
    free(world->body);
    free(world->contact);
}

bool worlds_are_identical(const struct engine_world *one, const struct engine_world *other)
{
    const void *const bodies[] = {one->body, other->body}, *const contacts[] = {one->contact,
                                                                                other->contact};
    return memcmp(bodies[0], bodies[1], one->bodies * sizeof *one->body) == 0 &&
           memcmp(contacts[0], contacts[1], one->contacts * sizeof *one->contact) == 0;
}

void set_from_world(struct set *set, const struct engine_world *world)
{
    *set = (struct set){.label = "a step",
                        .bodies = world->bodies,
                        .contacts = world->contacts,
                        .capture = {.present = true, .settings = default_settings()}};
    set->capture.settings.dt = STEP_SECONDS;
    const carom_bodies bodies = bodies_of(world, true);
    const carom_contacts contacts = contacts_of(world, true);
    CHECK(set_reserve_bodies(set, world->bodies, 0, COLUMN(BODY_COLUMNS_2D) - 1));
#define COPY(table, given, constant, member)                                                       \
    for (size_t row = 0; given.member.data && row < given.count; row++)                            \
        memcpy(&set->table[constant].singles[row],                                                 \
               (const char *)given.member.data + (ptrdiff_t)row * given.member.stride,             \
               sizeof(float));
#define COPY_BODIES(constant, member, range) COPY(body, bodies, constant, member)
#define COPY_CONTACTS(constant, member, range) COPY(contact, contacts, constant, member)
#define PRESENT(constant, member, range) | (contacts.member.data ? COLUMN(constant) : 0)
    CHECK(set_reserve_contacts(set, world->contacts, 0 EACH_CONTACT_COLUMN_2D(PRESENT)));
    EACH_BODY_COLUMN_2D(COPY_BODIES)
    EACH_CONTACT_COLUMN_2D(COPY_CONTACTS)
    for (size_t row = 0; row < world->contacts; row++) {
        set->a[row] = (uint32_t)world->contact[row].a;
        set->b[row] = (uint32_t)world->contact[row].b;
    }
}

carom_status step_world(carom_solver *solver, struct engine_world *world,
                        const carom_joints *joints, carom_outcome *outcome)
{
    const carom_bodies bodies = bodies_of(world, true);
    const carom_contacts contacts = contacts_of(world, true);
    const carom_status status = carom_plan(solver, &bodies, &contacts);
    return status ? status : carom_step(solver, &bodies, &contacts, STEP_SECONDS, joints, outcome);
}

carom_status solve_world(carom_solver *solver, struct engine_world *world, carom_outcome *outcome)
{
    const carom_bodies bodies = bodies_of(world, false);
    const carom_contacts contacts = contacts_of(world, false);
    const carom_status status = carom_plan(solver, &bodies, &contacts);
    return status ? status : carom_solve(solver, &bodies, &contacts, outcome);
}

carom_solver *new_solver(struct variant variant, const char *ordering)
{
    carom_solver *solver;
    CHECK(carom_create(&solver) == CAROM_OK && carom_set_ordering(solver, ordering) == CAROM_OK);
    solver_use(solver, variant);
    return solver;
}
