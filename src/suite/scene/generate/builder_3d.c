/* The bodies and contacts of 3D sets, and the regular ones: boxes, and pairs of either shape. */
#include "builder_3d.h"

static const struct vector up = {0, 0, 1};

void builder_begin_3d(struct builder *builder, size_t expected_bodies, enum outline outline)
{
    const bool boxes = outline == OUTLINE_BOXES;
    const unsigned shapes =
        COLUMNS(SHAPE_X, SHAPE_Y) | COLUMNS(SHAPE_Z, SHAPE_NZ) |
        (boxes ? COLUMN(SHAPE_LENGTH) | COLUMNS(SHAPE_WIDTH, SHAPE_QZ) : COLUMN(SHAPE_RADIUS));
    builder->set->is_3d = true;
    builder->set->outline = outline;
    builder->failed =
        !set_reserve_bodies(builder->set, expected_bodies + 64, shapes,
                            boxes ? TENSOR_COLUMNS : 0) ||
        !set_reserve_contacts(builder->set, builder->wanted,
                              NORMAL_COLUMNS | (boxes ? ARM_COLUMNS : ROUND_COLUMNS) |
                                  COLUMN(CONTACT_FRICTION) | COLUMN(CONTACT_RESTITUTION));
}

struct vector random_vector(struct random *random, struct vector low, struct vector high)
{
    const double x = random_between(random, low.x, high.x);
    const double y = random_between(random, low.y, high.y);
    return (struct vector){x, y, random_between(random, low.z, high.z)};
}

static struct vector random_within(struct random *random, struct vector most)
{
    return random_vector(random, vector_times(most, -1), most);
}

static void put_shape(struct set *set, size_t row, enum shape_column x, enum shape_column y,
                      enum shape_column z, struct vector value)
{
    set->shape[x][row] = value.x;
    set->shape[y][row] = value.y;
    set->shape[z][row] = value.z;
}

static void put_of_body(struct set *set, size_t row, const enum body_column *columns,
                        struct vector value)
{
    reals_put(set->body[columns[0]], row, value.x);
    reals_put(set->body[columns[1]], row, value.y);
    reals_put(set->body[columns[2]], row, value.z);
}

static struct vector of_body(const struct set *set, size_t row, const enum body_column *columns)
{
    return (struct vector){set_body_value(set, columns[0], row),
                           set_body_value(set, columns[1], row),
                           set_body_value(set, columns[2], row)};
}

static void put_of_contact(struct set *set, size_t row, const enum contact_column *columns,
                           struct vector value)
{
    reals_put(set->contact[columns[0]], row, value.x);
    reals_put(set->contact[columns[1]], row, value.y);
    reals_put(set->contact[columns[2]], row, value.z);
}

static uint32_t add_fixed_body(struct builder *builder, struct vector place)
{
    const uint32_t row = add_body_row(builder);
    if (builder->failed)
        return 0;
    put_shape(builder->set, row, SHAPE_X, SHAPE_Y, SHAPE_Z, place);
    if (builder->set->shape[SHAPE_QW])
        builder->set->shape[SHAPE_QW][row] = 1;
    return row;
}

static void set_moving(struct builder *builder, uint32_t row, double mass, double reach)
{
    struct set *set = builder->set;
    const struct vector slowest = {-1, -1, -1.5}, fastest = {1, 1, 0.5};
    const double spin = 1 / reach;
    reals_put(set->body[BODY_INV_MASS], row, 1 / mass);
    put_of_body(set, row, space_3d.velocity, random_vector(&builder->random, slowest, fastest));
    put_of_body(set, row, space_3d.velocity + 3,
                random_within(&builder->random, (struct vector){spin, spin, spin}));
}

uint32_t add_plane(struct builder *builder, struct vector place, struct vector normal)
{
    const uint32_t row = add_fixed_body(builder, place);
    if (!builder->failed)
        put_shape(builder->set, row, SHAPE_NX, SHAPE_NY, SHAPE_NZ, normal);
    return row;
}

uint32_t add_sphere(struct builder *builder, struct vector centre, double radius)
{
    const uint32_t row = add_fixed_body(builder, centre);
    const double mass = 4 * PI / 3 * radius * radius * radius;
    if (builder->failed)
        return 0;
    builder->set->shape[SHAPE_RADIUS][row] = radius;
    reals_put(builder->set->body[BODY_INV_INERTIA], row, 1 / (0.4 * mass * radius * radius));
    set_moving(builder, row, mass, radius);
    return row;
}

uint32_t add_cuboid(struct builder *builder, struct vector centre, struct vector edges,
                    struct quaternion turn)
{
    struct set *set = builder->set;
    const uint32_t row = add_fixed_body(builder, centre);
    if (builder->failed)
        return 0;
    put_shape(set, row, SHAPE_LENGTH, SHAPE_WIDTH, SHAPE_HEIGHT, edges);
    put_shape(set, row, SHAPE_QX, SHAPE_QY, SHAPE_QZ, turn.v);
    set->shape[SHAPE_QW][row] = turn.w;

    const double mass = edges.x * edges.y * edges.z, diagonal = vector_dot(edges, edges);
    double tensor[TENSOR_ENTRIES] = {0};
    for (int k = 0; k < 3; k++) {
        const struct vector own = {k == 0, k == 1, k == 2}, axis = vector_turned(turn, own);
        const double edge = vector_dot(edges, own);
        const struct vector row_k = vector_times(axis, 12 / (mass * (diagonal - edge * edge)));
        const double part[] = {row_k.x * axis.x, row_k.y * axis.y, row_k.z * axis.z,
                               row_k.x * axis.y, row_k.x * axis.z, row_k.y * axis.z};
        for (size_t entry = 0; entry < TENSOR_ENTRIES; entry++)
            tensor[entry] += part[entry];
    }
    for (size_t entry = 0; entry < TENSOR_ENTRIES; entry++)
        reals_put(set->body[BODY_INV_INERTIA_XX + entry], row, tensor[entry]);
    set_moving(builder, row, mass, sqrt(diagonal) / 2);
    return row;
}

void add_sphere_contact(struct builder *builder, uint32_t a, uint32_t b, struct vector normal)
{
    if (builder_done(builder))
        return;
    struct set *set = builder->set;
    add_round_contact(builder, a, b, (struct point){normal.x, normal.y},
                      set->shape[SHAPE_RADIUS][a], set->shape[SHAPE_RADIUS][b]);
    reals_put(set->contact[CONTACT_NZ], set->contacts - 1, normal.z);
}

void add_contact_at(struct builder *builder, uint32_t a, uint32_t b, struct vector normal,
                    struct vector at)
{
    if (builder_done(builder))
        return;
    struct set *set = builder->set;
    const size_t row = add_contact_row(set, a, b);
    put_of_contact(set, row, space_3d.normal, normal);
    put_of_contact(set, row, space_3d.arm_a, vector_minus(at, place_of(set, a)));
    put_of_contact(set, row, space_3d.arm_b, vector_minus(at, place_of(set, b)));
}

/* Every axis that `axes` allows is as likely as another. */
static struct quaternion random_turn(struct random *random, struct vector axes)
{
    for (;;) {
        const double w = random_between(random, -1, 1);
        const struct vector v = random_within(random, axes);
        const double length = sqrt(w * w + vector_dot(v, v));
        if (length > 0.1 && length <= 1)
            return (struct quaternion){w / length, vector_times(v, 1 / length)};
    }
}

static const struct vector any_axis = {1, 1, 1};

static struct vector random_edges(struct random *random)
{
    return random_vector(random, (struct vector){0.8, 0.8, 0.5}, (struct vector){1.6, 1.6, 1});
}

/* Its boxes are square with each other but off centre, so two meet in a rectangle. */
static void add_stack(struct builder *builder, struct vector foot, size_t boxes)
{
    const struct quaternion turn = random_turn(&builder->random, up);
    struct vector under[2] = {{-INFINITY, -INFINITY, 0}, {INFINITY, INFINITY, 0}};
    for (size_t k = 0; k < boxes && !builder_done(builder); k++) {
        const struct vector edges = random_edges(&builder->random);
        struct vector centre = random_within(&builder->random, (struct vector){0.1, 0.1, 0});
        centre.z = under[1].z + edges.z / 2;
        const struct vector low = vector_along(centre, -0.5, edges),
                            high = vector_along(centre, 0.5, edges);
        const uint32_t box =
            add_cuboid(builder, vector_plus(foot, vector_turned(turn, centre)), edges, turn);
        const double x[] = {fmax(low.x, under[0].x), fmin(high.x, under[1].x)},
                     y[] = {fmax(low.y, under[0].y), fmin(high.y, under[1].y)};
        for (size_t corner = 0; corner < 4; corner++) {
            const struct vector at = {x[corner % 2], y[corner / 2], low.z};
            add_contact_at(builder, box, k == 0 ? FLOOR : box - 1, up,
                           vector_plus(foot, vector_turned(turn, at)));
        }
        under[0] = low;
        under[1] = high;
    }
}

void build_boxes(struct builder *builder)
{
    const size_t height = 10;
    const size_t columns = (size_t)sqrt((double)builder->wanted / (4.0 * (double)height)) + 1;
    const double pitch = 3, first = pitch * (1 - (double)columns) / 2;
    builder_begin_3d(builder, builder->wanted / 4, OUTLINE_BOXES);
    add_plane(builder, (struct vector){0, 0, 0}, up);
    for (size_t k = 0; !builder_done(builder); k++) {
        const size_t row = k / columns, column = k % columns;
        add_stack(builder,
                  (struct vector){first + pitch * (double)column, first + pitch * (double)row, 0},
                  height);
    }
}

/* Gives the latest pair its material, and A a velocity with which spheres would separate, stick or
 * slide, each a third of the time. */
static void aim(struct builder *builder, struct vector normal, struct vector at)
{
    struct set *set = builder->set;
    struct random *random = &builder->random;
    const size_t row = set->contacts - 1;
    const uint32_t a = set->a[row], b = set->b[row];
    const struct impact_speeds speeds = random_impact(builder, row, 3.5);
    const struct vector any = vector_turned(random_turn(random, any_axis), up);
    struct vector v = vector_along(of_body(set, b, space_3d.velocity), speeds.normal, normal);
    v = vector_along(v, speeds.tangent, vector_unit(vector_cross(normal, any)));
    v = vector_plus(v, vector_cross(of_body(set, b, space_3d.velocity + 3),
                                    vector_minus(at, place_of(set, b))));
    v = vector_minus(v, vector_cross(of_body(set, a, space_3d.velocity + 3),
                                     vector_minus(at, place_of(set, a))));
    put_of_body(set, a, space_3d.velocity, v);
}

static void add_sphere_pair(struct builder *builder, uint32_t a, uint32_t b)
{
    struct set *set = builder->set;
    const struct vector n = vector_turned(random_turn(&builder->random, any_axis), up);
    const struct vector at = vector_along(place_of(set, b), set->shape[SHAPE_RADIUS][b], n);
    put_shape(set, a, SHAPE_X, SHAPE_Y, SHAPE_Z, vector_along(at, set->shape[SHAPE_RADIUS][a], n));
    add_sphere_contact(builder, a, b, n);
    aim(builder, n, at);
}

static struct vector half_edges_of(const struct set *set, size_t body)
{
    return (struct vector){set->shape[SHAPE_LENGTH][body] / 2, set->shape[SHAPE_WIDTH][body] / 2,
                           set->shape[SHAPE_HEIGHT][body] / 2};
}

static struct quaternion turn_of(const struct set *set, size_t body)
{
    return (struct quaternion){
        set->shape[SHAPE_QW][body],
        {set->shape[SHAPE_QX][body], set->shape[SHAPE_QY][body], set->shape[SHAPE_QZ][body]}};
}

/* A's nearest corner strikes B's top face. */
static void add_box_pair(struct builder *builder, uint32_t a, uint32_t b)
{
    struct set *set = builder->set;
    const struct quaternion turn = turn_of(set, a), back = {-turn.w, turn.v};
    const struct vector n = vector_turned(turn_of(set, b), up), seen = vector_turned(back, n);
    const struct vector half = half_edges_of(set, a);
    const struct vector from_corner = {copysign(half.x, seen.x), copysign(half.y, seen.y),
                                       copysign(half.z, seen.z)};
    struct vector at = random_within(&builder->random, half_edges_of(set, b));
    at.z = half_edges_of(set, b).z;
    at = vector_plus(place_of(set, b), vector_turned(turn_of(set, b), at));
    put_shape(set, a, SHAPE_X, SHAPE_Y, SHAPE_Z, vector_plus(at, vector_turned(turn, from_corner)));
    add_contact_at(builder, a, b, n, at);
    aim(builder, n, at);
}

static void build_pairs_of(struct builder *builder, enum outline outline)
{
    const uint32_t count = (uint32_t)builder->wanted;
    struct random *random = &builder->random;
    builder_begin_3d(builder, 2 * (size_t)count, outline);
    for (uint32_t k = 0; k < 2 * count; k++) {
        const struct vector place = {8.0 * (k % count), 0, 0};
        if (outline == OUTLINE_BOXES) {
            const struct vector edges = random_edges(random);
            add_cuboid(builder, place, edges, random_turn(random, any_axis));
        } else {
            add_sphere(builder, place, random_between(random, 0.3, 0.7));
        }
    }
    for (uint32_t k = 0; !builder_done(builder); k++)
        (outline == OUTLINE_BOXES ? add_box_pair : add_sphere_pair)(builder, k, count + k);
    builder->set->outline = OUTLINE_NONE; /* as in 2D, no engine is handed pairs */
    builder->set->pair_step = 1;
}

void build_sphere_pairs(struct builder *builder)
{
    build_pairs_of(builder, OUTLINE_SPHERES);
}

void build_box_pairs(struct builder *builder)
{
    build_pairs_of(builder, OUTLINE_BOXES);
}
