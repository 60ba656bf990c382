#include "builder.h"

#include "suite/set/rows.h"
#include "suite/set/shape.h"
#include "suite/util/progress.h"

static const float friction = 0.4f, restitution = 0.25f;

enum { SPARE_ROWS = 64 };

static void *resized(struct builder *builder, void *rows, size_t room, size_t width)
{
    void *moved = realloc(rows, (room + 1) * width);
    builder->failed |= !moved;
    return moved ? moved : rows;
}

static void make_room(struct builder *builder, size_t bodies, size_t contacts)
{
    struct set *set = builder->set;
    struct whole *whole = &set->whole;
    builder->failed = builder->failed || !set_reserve_bodies(set, bodies, 0, 0) ||
                      !set_reserve_contacts(set, contacts, 0);
    if (!whole->ranks)
        return;
    whole->body_row = resized(builder, whole->body_row, set->body_room, sizeof(uint64_t));
    whole->answers_for = resized(builder, whole->answers_for, set->body_room, sizeof(bool));
    whole->contact_row = resized(builder, whole->contact_row, set->contact_room, sizeof(uint64_t));
}

static uint64_t start_of_run(const struct builder *builder, size_t rank)
{
    const size_t ranks = (size_t)ranks_count(builder->set->whole.ranks),
                 spare = builder->wanted % ranks;
    return rank == ranks ? UINT64_MAX
                         : builder->wanted / ranks * rank + (rank < spare ? rank : spare);
}

void builder_begin(struct builder *builder, size_t expected_bodies)
{
    const size_t ranks = (size_t)ranks_count(builder->set->whole.ranks);
    builder_begin_with_room(builder, ranks > 1 ? 0 : expected_bodies,
                            builder->wanted / ranks + (ranks > 1 ? SPARE_ROWS : 0));
}

void builder_begin_with_room(struct builder *builder, size_t bodies, size_t contacts)
{
    struct set *set = builder->set;
    const struct space *space = set_space(set);
    const bool boxes = set->outline == OUTLINE_BOXES;
    const column_mask shapes[SPACE_COUNT] = {
        COLUMNS(SHAPE_X, SHAPE_ANGLE),
        COLUMNS(SHAPE_X, SHAPE_Y) | COLUMNS(SHAPE_Z, SHAPE_NZ) |
            (boxes ? COLUMN(SHAPE_LENGTH) | COLUMNS(SHAPE_WIDTH, SHAPE_QZ) : COLUMN(SHAPE_RADIUS))};
    const column_mask columns = NORMAL_COLUMNS | (boxes ? ARM_COLUMNS : ROUND_COLUMNS) |
                                COLUMN(CONTACT_FRICTION) | COLUMN(CONTACT_RESTITUTION);
    builder->failed = !set_reserve_bodies(set, bodies + SPARE_ROWS, shapes[set->space],
                                          boxes ? TENSOR_COLUMNS & space->body_columns : 0) ||
                      !set_reserve_contacts(set, contacts, columns & space->contact_columns);
    make_room(builder, 0, 0);
    builder->first = start_of_run(builder, (size_t)own_rank(set->whole.ranks));
    builder->end = start_of_run(builder, (size_t)own_rank(set->whole.ranks) + 1);
}

static void swap_bodies(struct set *set, struct set *other)
{
    const struct set old = *set;
    memcpy(set->shape, other->shape, sizeof set->shape);
    memcpy(set->body, other->body, sizeof set->body);
    memcpy(other->shape, old.shape, sizeof old.shape);
    memcpy(other->body, old.body, sizeof old.body);
    set->body_room = other->body_room;
}

/* Into new columns, so that the memory of the rest is given back. */
static void keep_marked(struct builder *builder, uint32_t *marks, bool will_grow)
{
    struct set *set = builder->set, kept = {.precision = set->precision, .space = set->space};
    struct array from[MOST_ARRAYS], into[MOST_ARRAYS];
    uint32_t *rows = calloc(set->bodies + 1, sizeof *rows), count = 0;
    for (uint32_t body = 0; rows && body < set->bodies; body++) {
        if (!marks[body])
            continue;
        set->whole.body_row[count] = set->whole.body_row[body];
        set->whole.answers_for[count] = set->whole.answers_for[body];
        rows[marks[body] = count++] = body;
    }
    builder->failed |=
        !rows || !set_make_rows(&kept, PART_BODIES, will_grow ? 2 * count + 16 * SPARE_ROWS : count,
                                set_columns_of(set));
    if (!builder->failed) {
        set_arrays(&kept, PART_BODIES, into);
        for (size_t k = set_arrays(set, PART_BODIES, from); k-- > 0;)
            pick_rows(into[k].data, from[k], rows, count);
        swap_bodies(set, &kept);
        set->bodies = count;
        make_room(builder, 0, 0);
    }
    set_release(&kept);
    free(rows);
}

static uint32_t *new_marks(struct builder *builder)
{
    uint32_t *marks = builder->failed ? NULL : calloc(builder->set->bodies + 1, sizeof *marks);
    builder->failed |= !marks;
    return marks;
}

void builder_end(struct builder *builder)
{
    struct set *set = builder->set;
    uint32_t *marks = set->whole.ranks ? new_marks(builder) : NULL;
    if (!marks)
        return;
    for (size_t body = 0; body < set->bodies; body++)
        marks[body] = set->whole.answers_for[body];
    for (size_t row = 0; row < set->contacts; row++)
        marks[set->a[row]] = marks[set->b[row]] = 1;
    keep_marked(builder, marks, false);
    for (size_t row = 0; row < set->contacts; row++) {
        set->a[row] = marks[set->a[row]];
        set->b[row] = marks[set->b[row]];
    }
    free(marks);
}

uint32_t *builder_marks(struct builder *builder)
{
    const bool is_nearly_full = builder->set->bodies + SPARE_ROWS / 4 >= builder->set->body_room;
    return builder->next_contact < builder->first && is_nearly_full ? new_marks(builder) : NULL;
}

void builder_forget(struct builder *builder, uint32_t *marks)
{
    for (size_t body = 0; body < builder->set->bodies; body++)
        marks[body] |= set_is_fixed(builder->set, body);
    keep_marked(builder, marks, true);
}

void builder_forget_all_but(struct builder *builder, size_t latest)
{
    uint32_t *marks = builder_marks(builder);
    for (size_t body = 0; marks && body < builder->set->bodies; body++)
        marks[body] = body + latest >= builder->set->bodies;
    if (marks)
        builder_forget(builder, marks);
    free(marks);
}

size_t side_of_cube(const struct builder *builder, size_t contacts_in_unit)
{
    const size_t deepest = builder->is_step ? 20 : SIZE_MAX;
    size_t side = 3;
    while (contacts_in_unit * side * side * (side < deepest ? side : deepest) < builder->wanted)
        side++;
    return side;
}

/* `shape` is its row of the shape's columns, but for its place. */
static uint32_t add_body(struct builder *builder, struct vector centre,
                         const double shape[SHAPE_COLUMNS], double mass, double inertia,
                         double reach)
{
    struct set *set = builder->set;
    const struct space *space = set_space(set);
    if (set->bodies == set->body_room)
        make_room(builder, set->bodies + 1, 0);
    if (builder->failed)
        return 0;
    const uint32_t row = (uint32_t)set->bodies++;
    builder->keeps =
        builder->next_contact >= builder->first && builder->next_contact < builder->end;
    if (set->whole.ranks) {
        set->whole.body_row[row] = builder->next_body++;
        set->whole.answers_for[row] = builder->keeps;
    }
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

void add_planes(struct builder *builder, double width)
{
    const double half = width / 2;
    for (size_t k = 0; k < PLANES; k++)
        add_plane(builder, plus_times((struct vector){half, half, half}, -half, plane_normal[k]),
                  plane_normal[k]);
}

static void put_vector(struct set *set, const enum contact_column *columns, size_t row,
                       struct vector value)
{
    for (size_t k = 0; k < set_space(set)->dimensions; k++)
        reals_put(set->contact[columns[k]], row, component(value, k));
}

/* Whether it is kept, as the set's last row. */
static bool add_contact(struct builder *builder, uint32_t a, uint32_t b, struct vector normal)
{
    struct set *set = builder->set;
    if (builder->next_contact >= builder->wanted)
        return false;
    const uint64_t whole_row = builder->next_contact++;
    if (builder->keeps && set->contacts == set->contact_room)
        make_room(builder, 0, set->contacts + 1);
    if (builder->failed || !builder->keeps)
        return false;
    const size_t row = set->contacts++;
    progress_row("generating", row, set->contact_room);
    if (set->whole.ranks)
        set->whole.contact_row[row] = whole_row;
    set->a[row] = a;
    set->b[row] = b;
    put_vector(set, set_space(set)->normal, row, normal);
    reals_put(set->contact[CONTACT_FRICTION], row, friction);
    reals_put(set->contact[CONTACT_RESTITUTION], row, restitution);
    return true;
}

void add_round_contact(struct builder *builder, uint32_t a, uint32_t b, struct vector normal)
{
    if (!add_contact(builder, a, b, normal))
        return;
    struct set *set = builder->set;
    const size_t row = set->contacts - 1;
    reals_put(set->contact[CONTACT_RA], row, set->shape[SHAPE_RADIUS][a]);
    reals_put(set->contact[CONTACT_RB], row, set->shape[SHAPE_RADIUS][b]);
}

void add_contact_at(struct builder *builder, uint32_t a, uint32_t b, struct vector normal,
                    struct vector at)
{
    if (!add_contact(builder, a, b, normal))
        return;
    struct set *set = builder->set;
    const size_t row = set->contacts - 1;
    put_vector(set, set_space(set)->arm_a, row, minus(at, centre_of(set, a)));
    put_vector(set, set_space(set)->arm_b, row, minus(at, centre_of(set, b)));
}

void add_disc_contact(struct builder *builder, uint32_t disc, uint32_t other, bool wall)
{
    static const struct vector wall_normal[WALLS] = {{0, 1, 0}, {1, 0, 0}, {-1, 0, 0}};
    if (builder->failed)
        return;
    const struct vector *walls = builder->set->space == SPACE_2D ? wall_normal : plane_normal;
    const struct vector between =
        minus(centre_of(builder->set, disc), centre_of(builder->set, other));
    add_round_contact(builder, disc, other, wall ? walls[other] : divided(between, norm(between)));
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
