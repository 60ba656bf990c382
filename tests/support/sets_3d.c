#include "sets_3d.h"

double dot_of(struct triple a, struct triple b)
{
    return a.x[0] * b.x[0] + a.x[1] * b.x[1] + a.x[2] * b.x[2];
}

double norm_of(struct triple a)
{
    return sqrt(dot_of(a, a));
}

struct triple cross_of(struct triple a, struct triple b)
{
    return (struct triple){{a.x[1] * b.x[2] - a.x[2] * b.x[1], a.x[2] * b.x[0] - a.x[0] * b.x[2],
                            a.x[0] * b.x[1] - a.x[1] * b.x[0]}};
}

struct triple added(struct triple a, double factor, struct triple b)
{
    for (size_t k = 0; k < 3; k++)
        a.x[k] += factor * b.x[k];
    return a;
}

static struct triple random_triple(struct random *random, double most)
{
    struct triple a;
    for (size_t k = 0; k < 3; k++)
        a.x[k] = random_between(random, -most, most);
    return a;
}

static struct triple unit(struct triple a)
{
    return added((struct triple){{0}}, 1 / norm_of(a), a);
}

struct triple random_direction(struct random *random)
{
    return unit(random_triple(random, 1));
}

struct rotation random_rotation(struct random *random)
{
    const struct triple x = random_direction(random),
                        y = unit(cross_of(x, random_direction(random)));
    return (struct rotation){{x, y, cross_of(x, y)}};
}

struct triple rotated(const struct rotation *rotation, struct triple a)
{
    struct triple sum = {{0}};
    for (size_t k = 0; k < 3; k++)
        sum = added(sum, a.x[k], rotation->axis[k]);
    return sum;
}

struct triple solved_vector(const struct reals *x, size_t row)
{
    return (struct triple){{reals_at(x[0], row), reals_at(x[1], row), reals_at(x[2], row)}};
}

struct triple contact_vector(const struct set *set, const enum contact_column *columns, size_t row)
{
    const struct reals *all = set->contact;
    return solved_vector((struct reals[]){all[columns[0]], all[columns[1]], all[columns[2]]}, row);
}

struct triple body_vector(const struct set *set, const enum body_column *columns, size_t row)
{
    const struct reals *all = set->body;
    return solved_vector((struct reals[]){all[columns[0]], all[columns[1]], all[columns[2]]}, row);
}

static void put(struct reals column, size_t row, double value)
{
    if (reals_present(column))
        reals_put(column, row, value);
}

void put_contact_vector(struct set *set, const enum contact_column *columns, size_t row,
                        struct triple value)
{
    for (size_t k = 0; k < 3; k++)
        put(set->contact[columns[k]], row, value.x[k]);
}

void put_body_vector(struct set *set, const enum body_column *columns, size_t row,
                     struct triple value)
{
    for (size_t k = 0; k < 3; k++)
        put(set->body[columns[k]], row, value.x[k]);
}

static const size_t entry_axes[TENSOR_ENTRIES][2] = {{0, 0}, {1, 1}, {2, 2},
                                                     {0, 1}, {0, 2}, {1, 2}};

static void put_tensor(struct set *set, size_t row, const double value[3],
                       const struct rotation *axes)
{
    for (size_t entry = 0; entry < TENSOR_ENTRIES; entry++) {
        double sum = 0;
        for (size_t k = 0; k < 3; k++)
            sum += value[k] * axes->axis[k].x[entry_axes[entry][0]] *
                   axes->axis[k].x[entry_axes[entry][1]];
        put(set->body[BODY_INV_INERTIA_XX + entry], row, sum);
    }
}

static void draw_body(struct set *set, struct random *random, size_t row, unsigned traits)
{
    const uint32_t kind = random_below(random, 12);
    const bool moves = kind > 1, turns = kind != 0 && kind != 2;
    double inverse[3];
    for (size_t k = 0; k < 3; k++)
        inverse[k] = turns && !(kind == 3 && k > 0) ? random_between(random, 1, 6) : 0;
    const struct rotation upright = {{{{0, 0, 1}}, {{1, 0, 0}}, {{0, 1, 0}}}},
                          axes = random_rotation(random);
    put(set->body[BODY_INV_MASS], row, moves ? random_between(random, 0.2, 3) : 0);
    put(set->body[BODY_INV_INERTIA], row, inverse[0]);
    put_tensor(set, row, inverse, kind == 3 && !(traits & WITH_OBLIQUE_LOCKS) ? &upright : &axes);
    for (size_t first = 0; first < MOST_VELOCITIES; first += 3) {
        put_body_vector(set, space_3d.velocity + first, row, random_triple(random, 1));
        if (first == 0 || !(traits & WITH_OBLIQUE_LOCKS))
            put_body_vector(set, space_3d.kick + first, row, random_triple(random, 0.2));
    }
}

static double maybe(struct random *random, double low, double high)
{
    return random_below(random, 3) == 0 ? 0 : random_between(random, low, high);
}

static void draw_contact(struct set *set, struct random *random, size_t row)
{
    static const struct {
        enum contact_column column;
        double low, high;
    } ranges[] = {{CONTACT_RA, 0.1, 1},
                  {CONTACT_RB, 0.1, 1},
                  {CONTACT_FRICTION, 0, 0.8},
                  {CONTACT_RESTITUTION, 0, 1},
                  {CONTACT_BIAS, -0.2, 0.5},
                  {CONTACT_TANGENTIAL_RESTITUTION, 0, 1},
                  {CONTACT_JN, 0, 0.3},
                  {CONTACT_SEPARATION, -0.02, 0.02},
                  {CONTACT_ROLLING_RESISTANCE, 0, 0.1}};
    for (size_t k = 0; k < COUNT_OF(ranges); k++)
        put(set->contact[ranges[k].column], row, maybe(random, ranges[k].low, ranges[k].high));
    put_contact_vector(set, space_3d.normal, row, random_direction(random));
    put_contact_vector(set, space_3d.arm_a, row, random_triple(random, 0.6));
    put_contact_vector(set, space_3d.arm_b, row, random_triple(random, 0.6));
    put_contact_vector(set, space_3d.impulse + 1, row, random_triple(random, 0.1));
    put_contact_vector(set, space_3d.rolling, row, random_triple(random, 0.01));
    put_contact_vector(set, space_3d.surface, row, random_triple(random, maybe(random, 0, 0.3)));
}

void random_set_3d(struct set *set, uint64_t seed, size_t bodies, size_t contacts, unsigned traits)
{
    struct random random = {seed};
    const unsigned absent =
        (traits & WITH_ARMS ? ROUND_COLUMNS : ARM_COLUMNS) |
        (traits & AS_STEP ? SOLVE_COLUMNS : STEP_COLUMNS | COLUMN(CONTACT_COMPLIANCE));
    *set = (struct set){.space = SPACE_3D,
                        .precision = traits & WITH_DOUBLES ? PRECISION_DOUBLE : PRECISION_SINGLE,
                        .bodies = traits & AS_PAIRS ? 2 * contacts : bodies,
                        .contacts = contacts};
    snprintf(set->label, sizeof set->label, "seed %u with traits %u", (unsigned)seed, traits);
    CHECK(set_reserve_bodies(set, set->bodies + 1, 0,
                             (KICK_COLUMNS & space_3d.body_columns) |
                                 (traits & WITH_TENSORS ? TENSOR_COLUMNS : 0)));
    CHECK(set_reserve_contacts(set, contacts + 1, space_3d.contact_columns & ~absent));
    for (size_t row = 0; row < set->bodies; row++)
        draw_body(set, &random, row, traits);
    for (size_t row = 0; row < contacts; row++) {
        draw_contact(set, &random, row);
        /* One seed in four gives body 0 enough to overflow. */
        const size_t a = traits & AS_PAIRS          ? row
                         : seed % 4 == 0 && row % 2 ? 0
                                                    : random_below(&random, bodies);
        set->a[row] = (uint32_t)a;
        set->b[row] =
            (uint32_t)(traits & AS_PAIRS
                           ? contacts + row
                           : (a + 1 + random_below(&random, bodies > 7 ? 6 : 1)) % bodies);
    }
    CHECK(!(traits & AS_PAIRS) || set_mark_as_pairs(set) == SIZE_MAX);
    if (traits & AS_STEP) {
        set->capture = (struct capture){.present = true, .settings = default_settings()};
        set->capture.settings.dt = 1.0 / 60;
        set->capture.settings.step.bounce_speed = 0.5;
    }
}

void rotate_set(struct set *set, const struct rotation *rotation)
{
    const struct space *s = &space_3d;
    const enum body_column *const of_bodies[] = {s->velocity, s->velocity + 3, s->kick,
                                                 s->kick + 3};
    const enum contact_column *const of_contacts[] = {s->normal,      s->arm_a,   s->arm_b,
                                                      s->impulse + 1, s->surface, s->rolling};
    for (size_t row = 0; row < set->bodies; row++) {
        for (size_t k = 0; k < COUNT_OF(of_bodies); k++)
            put_body_vector(set, of_bodies[k], row,
                            rotated(rotation, body_vector(set, of_bodies[k], row)));
        double tensor[TENSOR_ENTRIES];
        set_inv_inertia(set, row, tensor);
        const struct principal_axes axes = principal_axes_of(tensor);
        struct rotation turned;
        for (size_t k = 0; k < 3; k++)
            turned.axis[k] = rotated(
                rotation, (struct triple){{axes.axis[k][0], axes.axis[k][1], axes.axis[k][2]}});
        put_tensor(set, row, axes.value, &turned);
    }
    for (size_t row = 0; row < set->contacts; row++)
        for (size_t k = 0; k < COUNT_OF(of_contacts); k++)
            put_contact_vector(set, of_contacts[k], row,
                               rotated(rotation, contact_vector(set, of_contacts[k], row)));
}

void lift_set(struct set *lifted, const struct set *flat)
{
    unsigned columns = NORMAL_COLUMNS | WARM_COLUMNS | SURFACE_COLUMNS |
                       (procedure_of(flat)->moves ? STEP_COLUMNS : 0);
    for (size_t k = 0; k < CONTACT_COLUMNS_2D; k++)
        columns |= reals_present(flat->contact[k]) ? COLUMN(k) : 0;
    columns |= set_is_general(flat) ? ARM_COLUMNS : 0;
    *lifted = (struct set){.space = SPACE_3D,
                           .precision = flat->precision,
                           .capture = flat->capture,
                           .pair_step = flat->pair_step,
                           .bodies = flat->bodies,
                           .contacts = flat->contacts};
    memcpy(lifted->label, flat->label, sizeof flat->label);
    CHECK(set_reserve_bodies(lifted, flat->bodies + 1, 0, KICK_COLUMNS & space_3d.body_columns));
    CHECK(set_reserve_contacts(lifted, flat->contacts + 1, columns & space_3d.contact_columns));
    for (size_t row = 0; row < flat->bodies; row++)
        for (size_t k = 0; k < BODY_COLUMNS_2D; k++)
            put(lifted->body[k == BODY_OMEGA        ? BODY_OMEGA_Z
                             : k == BODY_KICK_OMEGA ? BODY_KICK_OMEGA_Z
                                                    : k],
                row, set_body_value(flat, k, row));
    for (size_t row = 0; row < flat->contacts; row++) {
        lifted->a[row] = flat->a[row];
        lifted->b[row] = flat->b[row];
        for (size_t k = 0; k < CONTACT_COLUMNS_2D; k++)
            put(lifted->contact[k == CONTACT_JR ? CONTACT_JR_Z : k], row,
                set_contact_value(flat, k, row));
        const struct triple none = {{0}},
                            tangent = {{set_contact_value(flat, CONTACT_NY, row),
                                        -set_contact_value(flat, CONTACT_NX, row), 0}};
        put_contact_vector(lifted, space_3d.impulse + 1, row,
                           added(none, set_contact_value(flat, CONTACT_JT, row), tangent));
        put_contact_vector(
            lifted, space_3d.surface, row,
            added(none, set_contact_value(flat, CONTACT_SURFACE_SPEED, row), tangent));
    }
}
