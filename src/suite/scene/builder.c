#include "builder.h"

#include "suite/set/shape.h"
#include "suite/util/progress.h"

#include <math.h>

static const float friction = 0.4f, restitution = 0.25f;
static const double dt = 1.0 / 60, gravity = 10;

void builder_begin(struct builder *builder, size_t expected_bodies, bool general)
{
    unsigned arms = general ? GENERAL_COLUMNS : ROUND_COLUMNS;
    unsigned material = COLUMN(CONTACT_FRICTION) | COLUMN(CONTACT_RESTITUTION);
    builder->failed =
        !set_reserve_bodies(builder->set, expected_bodies + 64, COLUMN(SHAPE_COLUMNS_2D) - 1, 0) ||
        !set_reserve_contacts(builder->set, builder->wanted,
                              COLUMN(CONTACT_NX) | COLUMN(CONTACT_NY) | arms | material);
}

uint32_t add_body(struct builder *builder, struct point centre, double radius, double length,
                  double mass, double inertia)
{
    struct set *set = builder->set;
    if (!builder->failed && set->bodies == set->body_room)
        builder->failed = !set_reserve_bodies(set, set->bodies + 1, 0, 0);
    if (builder->failed)
        return 0;
    size_t row = set->bodies++;
    set->shape[SHAPE_X][row] = centre.x;
    set->shape[SHAPE_Y][row] = centre.y;
    set->shape[SHAPE_RADIUS][row] = radius;
    set->shape[SHAPE_LENGTH][row] = length;
    reals_put(set->body[BODY_INV_MASS], row, 1 / mass);
    reals_put(set->body[BODY_INV_INERTIA], row, 1 / inertia);
    if (isfinite(mass)) {
        double spin = 1 / (radius + length / 2);
        reals_put(set->body[BODY_VX], row, random_between(&builder->random, -1, 1));
        reals_put(set->body[BODY_VY], row, random_between(&builder->random, -1.5, 0.5));
        reals_put(set->body[BODY_OMEGA], row, random_between(&builder->random, -spin, spin));
    }
    return (uint32_t)row;
}

uint32_t add_disc(struct builder *builder, struct point centre, double radius)
{
    double mass = shape_area(radius, 0);
    return add_body(builder, centre, radius, 0, mass, mass * shape_gyration_squared(radius, 0));
}

void add_box(struct builder *builder, double width, double height)
{
    add_body(builder, (struct point){width / 2, 0}, 0, width, INFINITY, INFINITY);
    add_body(builder, (struct point){0, height / 2}, 0, height, INFINITY, INFINITY);
    add_body(builder, (struct point){width, height / 2}, 0, height, INFINITY, INFINITY);
    if (!builder->failed)
        builder->set->shape[SHAPE_ANGLE][LEFT_WALL] = builder->set->shape[SHAPE_ANGLE][RIGHT_WALL] =
            PI / 2;
}

static size_t add_contact(struct set *set, uint32_t a, uint32_t b, struct point normal)
{
    size_t row = set->contacts++;
    progress_row("generating", row, set->contact_room);
    set->a[row] = a;
    set->b[row] = b;
    reals_put(set->contact[CONTACT_NX], row, normal.x);
    reals_put(set->contact[CONTACT_NY], row, normal.y);
    reals_put(set->contact[CONTACT_FRICTION], row, friction);
    reals_put(set->contact[CONTACT_RESTITUTION], row, restitution);
    return row;
}

void add_round_contact(struct builder *builder, uint32_t a, uint32_t b, struct point normal,
                       double ra, double rb)
{
    if (builder_done(builder))
        return;
    size_t row = add_contact(builder->set, a, b, normal);
    reals_put(builder->set->contact[CONTACT_RA], row, ra);
    reals_put(builder->set->contact[CONTACT_RB], row, rb);
}

void add_general_contact(struct builder *builder, uint32_t a, uint32_t b, struct point normal,
                         struct point at)
{
    if (builder_done(builder))
        return;
    struct set *set = builder->set;
    size_t row = add_contact(set, a, b, normal);
    reals_put(set->contact[CONTACT_RAX], row, at.x - centre_of(set, a).x);
    reals_put(set->contact[CONTACT_RAY], row, at.y - centre_of(set, a).y);
    reals_put(set->contact[CONTACT_RBX], row, at.x - centre_of(set, b).x);
    reals_put(set->contact[CONTACT_RBY], row, at.y - centre_of(set, b).y);
}

void add_disc_contact(struct builder *builder, uint32_t disc, uint32_t other, bool wall)
{
    static const struct point wall_normal[WALLS] = {{0, 1}, {1, 0}, {-1, 0}};
    if (builder_done(builder))
        return;
    const struct set *set = builder->set;
    struct point a = centre_of(set, disc), b = centre_of(set, other);
    double dx = a.x - b.x, dy = a.y - b.y, distance = sqrt(dx * dx + dy * dy);
    add_round_contact(builder, disc, other,
                      wall ? wall_normal[other] : (struct point){dx / distance, dy / distance},
                      set->shape[SHAPE_RADIUS][disc], set->shape[SHAPE_RADIUS][other]);
}

void hold_at_rest(struct builder *builder, uint32_t body, bool on_axle)
{
    if (!builder->at_rest || builder->failed)
        return;
    reals_put(builder->set->body[BODY_INV_MASS], body, 0);
    if (!on_axle)
        reals_put(builder->set->body[BODY_INV_INERTIA], body, 0);
}

void bring_to_rest(struct builder *builder)
{
    struct set *set = builder->set;
    set_drop_contact_columns(set, COLUMN(CONTACT_RESTITUTION));
    builder->failed =
        builder->failed || !set_reserve_bodies(set, set->bodies, 0, COLUMN(BODY_KICK_Y));
    for (size_t body = 0; !builder->failed && body < set->bodies; body++) {
        for (size_t k = 0; k < VELOCITIES; k++)
            reals_put(set->body[k], body, 0);
        if (set_body_value(set, BODY_INV_MASS, body) > 0)
            reals_put(set->body[BODY_KICK_Y], body, -gravity * dt);
    }
}

void make_standing_step(struct builder *builder)
{
    struct set *set = builder->set;
    set_drop_contact_columns(set, COLUMN(CONTACT_RESTITUTION));
    builder->failed = builder->failed ||
                      !set_reserve_bodies(set, set->bodies, 0, COLUMN(BODY_KICK_Y)) ||
                      !set_reserve_contacts(set, set->contacts, COLUMN(CONTACT_SEPARATION));
    if (builder->failed)
        return;
    for (size_t body = 0; body < set->bodies; body++) {
        for (size_t k = 0; k < VELOCITIES; k++)
            reals_put(set->body[k], body, reals_at(set->body[k], body) / 1024);
        reals_put(set->body[BODY_KICK_Y], body, -gravity * dt);
    }
    for (size_t row = 0; row < set->contacts; row++)
        reals_put(set->contact[CONTACT_FRICTION], row, 0.6f);
    set->capture = (struct capture){.present = true, .settings = default_settings()};
    set->capture.settings.dt = dt;
    set->capture.settings.ordering = set_is_general(set) ? &ordering_manifold : NULL;
}
