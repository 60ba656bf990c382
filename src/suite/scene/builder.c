#include "builder.h"

#include "suite/set/shape.h"
#include "suite/util/progress.h"

#include <math.h>

static const float friction = 0.4f, restitution = 0.25f;

void builder_begin(struct builder *builder, size_t expected_bodies, bool general)
{
    unsigned arms = general ? GENERAL_COLUMNS : ROUND_COLUMNS;
    unsigned material = COLUMN(CONTACT_FRICTION) | COLUMN(CONTACT_RESTITUTION);
    builder->failed =
        !set_reserve_bodies(builder->set, expected_bodies + 64, COLUMN(SHAPE_COLUMNS) - 1, 0) ||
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
    set->body[BODY_INV_MASS].singles[row] = (float)(1 / mass);
    set->body[BODY_INV_INERTIA].singles[row] = (float)(1 / inertia);
    if (isfinite(mass)) {
        double spin = 1 / (radius + length / 2);
        set->body[BODY_VX].singles[row] = (float)random_between(&builder->random, -1, 1);
        set->body[BODY_VY].singles[row] = (float)random_between(&builder->random, -1.5, 0.5);
        set->body[BODY_OMEGA].singles[row] = (float)random_between(&builder->random, -spin, spin);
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
    set->contact[CONTACT_NX].singles[row] = (float)normal.x;
    set->contact[CONTACT_NY].singles[row] = (float)normal.y;
    set->contact[CONTACT_FRICTION].singles[row] = friction;
    set->contact[CONTACT_RESTITUTION].singles[row] = restitution;
    return row;
}

void add_round_contact(struct builder *builder, uint32_t a, uint32_t b, struct point normal,
                       double ra, double rb)
{
    if (builder_done(builder))
        return;
    size_t row = add_contact(builder->set, a, b, normal);
    builder->set->contact[CONTACT_RA].singles[row] = (float)ra;
    builder->set->contact[CONTACT_RB].singles[row] = (float)rb;
}

void add_general_contact(struct builder *builder, uint32_t a, uint32_t b, struct point normal,
                         struct point at)
{
    if (builder_done(builder))
        return;
    struct set *set = builder->set;
    size_t row = add_contact(set, a, b, normal);
    set->contact[CONTACT_RAX].singles[row] = (float)(at.x - centre_of(set, a).x);
    set->contact[CONTACT_RAY].singles[row] = (float)(at.y - centre_of(set, a).y);
    set->contact[CONTACT_RBX].singles[row] = (float)(at.x - centre_of(set, b).x);
    set->contact[CONTACT_RBY].singles[row] = (float)(at.y - centre_of(set, b).y);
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

void make_standing_step(struct builder *builder)
{
    const double dt = 1.0 / 60, gravity = 10;
    struct set *set = builder->set;
    set_drop_contact_columns(set, COLUMN(CONTACT_RESTITUTION));
    builder->failed = builder->failed ||
                      !set_reserve_bodies(set, set->bodies, 0, COLUMN(BODY_KICK_Y)) ||
                      !set_reserve_contacts(set, set->contacts, COLUMN(CONTACT_SEPARATION));
    if (builder->failed)
        return;
    for (size_t body = 0; body < set->bodies; body++) {
        for (size_t k = 0; k < VELOCITIES; k++)
            set->body[k].singles[body] /= 1024;
        set->body[BODY_KICK_Y].singles[body] = (float)(-gravity * dt);
    }
    for (size_t row = 0; row < set->contacts; row++)
        set->contact[CONTACT_FRICTION].singles[row] = 0.6f;
    set->capture = (struct capture){.present = true, .settings = default_settings()};
    set->capture.settings.dt = dt;
    set->capture.settings.ordering = set_is_general(set) ? &ordering_manifold : NULL;
}
