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

uint32_t add_body_row(struct builder *builder)
{
    struct set *set = builder->set;
    if (!builder->failed && set->bodies == set->body_room)
        builder->failed = !set_reserve_bodies(set, set->bodies + 1, 0, 0);
    return builder->failed ? 0 : (uint32_t)set->bodies++;
}

uint32_t add_body(struct builder *builder, struct point centre, double radius, double length,
                  double mass, double inertia)
{
    struct set *set = builder->set;
    const uint32_t row = add_body_row(builder);
    if (builder->failed)
        return 0;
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
    return row;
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

size_t add_contact_row(struct set *set, uint32_t a, uint32_t b)
{
    size_t row = set->contacts++;
    progress_row("generating", row, set->contact_room);
    set->a[row] = a;
    set->b[row] = b;
    reals_put(set->contact[CONTACT_FRICTION], row, friction);
    reals_put(set->contact[CONTACT_RESTITUTION], row, restitution);
    return row;
}

static size_t add_contact(struct set *set, uint32_t a, uint32_t b, struct point normal)
{
    size_t row = add_contact_row(set, a, b);
    reals_put(set->contact[CONTACT_NX], row, normal.x);
    reals_put(set->contact[CONTACT_NY], row, normal.y);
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

struct impact_speeds random_impact(struct builder *builder, size_t row, double kt_over_kn)
{
    struct set *set = builder->set;
    struct random *random = &builder->random;
    reals_put(set->contact[CONTACT_FRICTION], row, random_between(random, 0.1, 0.5));
    reals_put(set->contact[CONTACT_RESTITUTION], row, random_between(random, 0, 1));
    const uint32_t regime = random_below(random, 3);
    const double gn = random_between(random, 0.5, 2) * (regime == 0 ? 1 : -1);
    const double sticks_up_to = kt_over_kn * set_contact_value(set, CONTACT_FRICTION, row) *
                                (1.0 + set_contact_value(set, CONTACT_RESTITUTION, row)) * gn;
    const double gt = sticks_up_to * (regime == 2 ? random_between(random, 1.1, 3)
                                                  : random_between(random, 0, 0.9));
    return (struct impact_speeds){gn, random_below(random, 2) ? gt : -gt};
}

void hold_at_rest(struct builder *builder, uint32_t body, bool on_axle)
{
    if (builder->state != STATE_REST || builder->failed)
        return;
    reals_put(builder->set->body[BODY_INV_MASS], body, 0);
    if (!on_axle)
        reals_put(builder->set->body[BODY_INV_INERTIA], body, 0);
}

/* Leaves the bodies a share of their velocities and no restitution, and kicks them once. */
static void stand_under_gravity(struct builder *builder, double share)
{
    struct set *set = builder->set;
    const struct space *space = set_space(set);
    const enum body_column upward = space->kick[space->dimensions - 1];
    set_drop_contact_columns(set, COLUMN(CONTACT_RESTITUTION));
    builder->failed = builder->failed || !set_reserve_bodies(set, set->bodies, 0, COLUMN(upward));
    for (size_t body = 0; !builder->failed && body < set->bodies; body++) {
        for (size_t k = 0; k < space->velocities; k++) {
            const struct reals velocity = set->body[space->velocity[k]];
            reals_put(velocity, body, share > 0 ? share * reals_at(velocity, body) : 0);
        }
        if (set_body_value(set, BODY_INV_MASS, body) > 0 || builder->state != STATE_REST)
            reals_put(set->body[upward], body, -gravity * dt);
    }
}

void bring_to_rest(struct builder *builder)
{
    stand_under_gravity(builder, 0);
}

void make_standing_step(struct builder *builder)
{
    struct set *set = builder->set;
    stand_under_gravity(builder, 1.0 / 1024);
    builder->failed =
        builder->failed || !set_reserve_contacts(set, set->contacts, COLUMN(CONTACT_SEPARATION));
    if (builder->failed)
        return;
    for (size_t row = 0; row < set->contacts; row++)
        reals_put(set->contact[CONTACT_FRICTION], row, 0.6f);
    set->capture = (struct capture){.present = true, .settings = default_settings()};
    set->capture.settings.dt = dt;
    set->capture.settings.ordering = set_is_general(set) && !set->is_3d ? &ordering_manifold : NULL;
}
