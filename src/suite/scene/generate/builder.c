#include "builder.h"

#include "suite/set/shape.h"
#include "suite/util/progress.h"

static const float friction = 0.4f, restitution = 0.25f;

void builder_begin(struct builder *builder, size_t expected_bodies)
{
    struct set *set = builder->set;
    const struct space *space = set_space(set);
    const bool boxes = set->outline == OUTLINE_BOXES;
    const column_mask shapes[SPACE_COUNT] = {
        COLUMNS(SHAPE_X, SHAPE_ANGLE),
        COLUMNS(SHAPE_X, SHAPE_Y) | COLUMNS(SHAPE_Z, SHAPE_NZ) |
            (boxes ? COLUMN(SHAPE_LENGTH) | COLUMNS(SHAPE_WIDTH, SHAPE_QZ) : COLUMN(SHAPE_RADIUS))};
    const column_mask contacts = NORMAL_COLUMNS | (boxes ? ARM_COLUMNS : ROUND_COLUMNS) |
                                 COLUMN(CONTACT_FRICTION) | COLUMN(CONTACT_RESTITUTION);
    builder->failed =
        !set_reserve_bodies(set, expected_bodies + 64, shapes[set->space],
                            boxes ? TENSOR_COLUMNS & space->body_columns : 0) ||
        !set_reserve_contacts(set, builder->wanted, contacts & space->contact_columns);
}

/* `shape` is its row of the shape's columns, but for its place. */
static uint32_t add_body(struct builder *builder, struct vector centre,
                         const double shape[SHAPE_COLUMNS], double mass, double inertia,
                         double reach)
{
    struct set *set = builder->set;
    const struct space *space = set_space(set);
    if (!builder->failed && set->bodies == set->body_room)
        builder->failed = !set_reserve_bodies(set, set->bodies + 1, 0, 0);
    if (builder->failed)
        return 0;
    const uint32_t row = (uint32_t)set->bodies++;
    for (size_t k = 0; k < SHAPE_COLUMNS; k++)
        if (set->shape[k])
            set->shape[k][row] = shape[k];
    put_centre(set, row, centre);
    reals_put(set->body[BODY_INV_MASS], row, 1 / mass);
    if (!set_has_tensors(set))
        reals_put(set->body[BODY_INV_INERTIA], row, 1 / inertia);
    for (size_t k = 0; isfinite(mass) && k < space->velocities; k++) {
        const double spread = k < space->dimensions ? 1 : 1 / reach,
                     mean = k == up_axis(set) ? -0.5 : 0;
        reals_put(set->body[space->velocity[k]], row,
                  random_between(&builder->random, mean - spread, mean + spread));
    }
    return row;
}

uint32_t add_capsule(struct builder *builder, struct vector centre, double radius, double length,
                     double mass, double inertia)
{
    const double shape[SHAPE_COLUMNS] = {[SHAPE_RADIUS] = radius, [SHAPE_LENGTH] = length};
    return add_body(builder, centre, shape, mass, inertia, radius + length / 2);
}

uint32_t add_disc(struct builder *builder, struct vector centre, double radius)
{
    const double mass = shape_area(radius, 0);
    return add_capsule(builder, centre, radius, 0, mass, mass * shape_gyration_squared(radius, 0));
}

uint32_t add_sphere(struct builder *builder, struct vector centre, double radius)
{
    const double mass = 4 * PI / 3 * radius * radius * radius;
    return add_capsule(builder, centre, radius, 0, mass, 0.4 * mass * radius * radius);
}

uint32_t add_plane(struct builder *builder, struct vector place, struct vector normal)
{
    const double shape[SHAPE_COLUMNS] = {[SHAPE_NX] = normal.x, normal.y, normal.z, [SHAPE_QW] = 1};
    return add_body(builder, place, shape, INFINITY, INFINITY, 0);
}

uint32_t add_cuboid(struct builder *builder, struct vector centre, struct vector edges,
                    struct quaternion turn)
{
    const double shape[SHAPE_COLUMNS] = {[SHAPE_LENGTH] = edges.x,
                                         [SHAPE_WIDTH] = edges.y,
                                         edges.z,
                                         [SHAPE_QW] = turn.w,
                                         turn.v.x,
                                         turn.v.y,
                                         turn.v.z};
    const double mass = edges.x * edges.y * edges.z, diagonal = dot(edges, edges);
    const uint32_t row = add_body(builder, centre, shape, mass, NAN, sqrt(diagonal) / 2);
    double tensor[TENSOR_ENTRIES] = {0};
    for (size_t k = 0; k < MOST_AXES; k++) {
        const struct vector axis = rotated(turn, unit_along(k));
        const double edge = component(edges, k),
                     inv_inertia = 12 / (mass * (diagonal - edge * edge));
        for (size_t i = 0; i < MOST_AXES; i++)
            for (size_t j = i; j < MOST_AXES; j++)
                tensor[tensor_index(i, j)] += component(axis, i) * inv_inertia * component(axis, j);
    }
    for (size_t entry = 0; !builder->failed && entry < TENSOR_ENTRIES; entry++)
        reals_put(builder->set->body[BODY_INV_INERTIA_XX + entry], row, tensor[entry]);
    return row;
}

void add_bin(struct builder *builder, double width, double height)
{
    const double wall[SHAPE_COLUMNS] = {[SHAPE_LENGTH] = height, [SHAPE_ANGLE] = PI / 2};
    add_capsule(builder, (struct vector){width / 2, 0, 0}, 0, width, INFINITY, INFINITY);
    add_body(builder, (struct vector){0, height / 2, 0}, wall, INFINITY, INFINITY, 0);
    add_body(builder, (struct vector){width, height / 2, 0}, wall, INFINITY, INFINITY, 0);
}

static void put_vector(struct set *set, const enum contact_column *columns, size_t row,
                       struct vector value)
{
    for (size_t k = 0; k < set_space(set)->dimensions; k++)
        reals_put(set->contact[columns[k]], row, component(value, k));
}

static size_t add_contact(struct set *set, uint32_t a, uint32_t b, struct vector normal)
{
    const size_t row = set->contacts++;
    progress_row("generating", row, set->contact_room);
    set->a[row] = a;
    set->b[row] = b;
    put_vector(set, set_space(set)->normal, row, normal);
    reals_put(set->contact[CONTACT_FRICTION], row, friction);
    reals_put(set->contact[CONTACT_RESTITUTION], row, restitution);
    return row;
}

void add_round_contact(struct builder *builder, uint32_t a, uint32_t b, struct vector normal)
{
    if (builder_done(builder))
        return;
    struct set *set = builder->set;
    const size_t row = add_contact(set, a, b, normal);
    reals_put(set->contact[CONTACT_RA], row, set->shape[SHAPE_RADIUS][a]);
    reals_put(set->contact[CONTACT_RB], row, set->shape[SHAPE_RADIUS][b]);
}

void add_contact_at(struct builder *builder, uint32_t a, uint32_t b, struct vector normal,
                    struct vector at)
{
    if (builder_done(builder))
        return;
    struct set *set = builder->set;
    const size_t row = add_contact(set, a, b, normal);
    put_vector(set, set_space(set)->arm_a, row, minus(at, centre_of(set, a)));
    put_vector(set, set_space(set)->arm_b, row, minus(at, centre_of(set, b)));
}

void add_disc_contact(struct builder *builder, uint32_t disc, uint32_t other, bool wall)
{
    static const struct vector wall_normal[WALLS] = {{0, 1, 0}, {1, 0, 0}, {-1, 0, 0}};
    if (builder_done(builder))
        return;
    const struct vector between =
        minus(centre_of(builder->set, disc), centre_of(builder->set, other));
    add_round_contact(builder, disc, other,
                      wall ? wall_normal[other] : divided(between, norm(between)));
}

void hold_at_rest(struct builder *builder, uint32_t body, bool on_axle)
{
    if (!builder->at_rest || builder->failed)
        return;
    reals_put(builder->set->body[BODY_INV_MASS], body, 0);
    if (!on_axle)
        reals_put(builder->set->body[BODY_INV_INERTIA], body, 0);
}

struct vector random_vector(struct random *random, struct vector low, struct vector high)
{
    const double x = random_between(random, low.x, high.x);
    const double y = random_between(random, low.y, high.y);
    return (struct vector){x, y, random_between(random, low.z, high.z)};
}

struct vector random_edges(struct random *random)
{
    return random_vector(random, (struct vector){0.8, 0.8, 0.5}, (struct vector){1.6, 1.6, 1});
}

struct quaternion random_turn(struct random *random, struct vector axes)
{
    for (;;) {
        const double w = random_between(random, -1, 1);
        const struct vector v = random_vector(random, times(axes, -1), axes);
        const double length = sqrt(w * w + dot(v, v));
        if (length > 0.1 && length <= 1)
            return (struct quaternion){w / length, times(v, 1 / length)};
    }
}
