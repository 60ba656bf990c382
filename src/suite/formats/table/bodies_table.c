/* The table of bodies. In 2D, z, vz, omega_x and omega_y are only checked, omega_z stands for
 * omega, and other names of 3D are the user's own. */
#include "set_parts.h"

#include <math.h>

_Static_assert((int)BODY_KEYS <= (int)MOST_KEYS, "a table holds every key");

enum { GROUP_MASS = 1, GROUP_INERTIA, GROUP_SIZE };

/* clang-format off */
#define BODY(column, kind, ...) [column] = {&body_column_names[column], .quantity = kind, __VA_ARGS__}
#define SHAPE(column, kind, ...) [KEY_SHAPE + (column)] = {&shape_column_names[column], .quantity = kind, __VA_ARGS__}
#define MOVE(index, name, kind) [KEY_STEP_MOVE + (index)] = {KEY_NAME(name), kind, .use = KEY_IS_CARRIED}
#define ENTRY(index, axes, others, inverse_others, ...) \
    [KEY_INERTIA_XX + (index)] = {KEY_NAME("inertia_" axes), QUANTITY_INERTIA, .other_names = "i" axes others, __VA_ARGS__}, \
    BODY(BODY_INV_INERTIA_XX + (index), QUANTITY_INV_INERTIA, .other_names = "inverse_inertia_" axes inverse_others, __VA_ARGS__)
#define OFF_DIAGONAL(index, axes, mirrored) \
    ENTRY(index, axes, " i" mirrored " inertia_" mirrored, " inv_inertia_" mirrored, )

#define KEYS_OF_BOTH \
    BODY(BODY_VX, QUANTITY_SPEED, ), \
    BODY(BODY_VY, QUANTITY_SPEED, ), \
    BODY(BODY_INV_MASS, QUANTITY_INV_MASS, .other_names = "inverse_mass", .group = GROUP_MASS), \
    BODY(BODY_INV_INERTIA, QUANTITY_INV_INERTIA, .other_names = "inverse_inertia", .group = GROUP_INERTIA), \
    BODY(BODY_KICK_X, QUANTITY_SPEED, ), \
    BODY(BODY_KICK_Y, QUANTITY_SPEED, ), \
    BODY(BODY_LINEAR_DAMPING, QUANTITY_FREQUENCY, ), \
    BODY(BODY_ANGULAR_DAMPING, QUANTITY_FREQUENCY, ), \
    BODY(BODY_MAX_SPEED, QUANTITY_SPEED, ), \
    BODY(BODY_MAX_SPIN, QUANTITY_SPIN, ), \
    BODY(BODY_LOCKS, QUANTITY_RATIO, ), \
    SHAPE(SHAPE_X, QUANTITY_LENGTH, ), \
    SHAPE(SHAPE_Y, QUANTITY_LENGTH, ), \
    SHAPE(SHAPE_RADIUS, QUANTITY_LENGTH, .other_names = "r", .group = GROUP_SIZE), \
    SHAPE(SHAPE_LENGTH, QUANTITY_LENGTH, ), \
    [KEY_MASS] = {KEY_NAME("mass"), QUANTITY_MASS, "m", .group = GROUP_MASS}, \
    [KEY_INERTIA] = {KEY_NAME("inertia"), QUANTITY_INERTIA, .group = GROUP_INERTIA}, \
    [KEY_DIAMETER] = {KEY_NAME("diameter"), QUANTITY_LENGTH, .group = GROUP_SIZE}, \
    [KEY_ID] = {KEY_NAME("id"), .quantity = QUANTITY_TEXT}, \
    [KEY_HASH_ID] = {KEY_NAME("hash_id"), QUANTITY_TEXT, .use = KEY_IS_CARRIED}, \
    MOVE(0, "step_dx", QUANTITY_LENGTH), \
    MOVE(1, "step_dy", QUANTITY_LENGTH)

static const struct key keys_2d[BODY_KEYS] = {
    KEYS_OF_BOTH,
    BODY(BODY_OMEGA, QUANTITY_SPIN, .other_names = "w"),
    BODY(BODY_KICK_OMEGA, QUANTITY_SPIN, ),
    SHAPE(SHAPE_ANGLE, QUANTITY_ANGLE, ),
    SHAPE(SHAPE_Z, QUANTITY_LENGTH, .use = KEY_IS_CHECKED),
    BODY(BODY_VZ, QUANTITY_SPEED, .use = KEY_IS_CHECKED),
    BODY(BODY_OMEGA_X, QUANTITY_SPIN, .other_names = "wx", .use = KEY_IS_CHECKED),
    BODY(BODY_OMEGA_Y, QUANTITY_SPIN, .other_names = "wy", .use = KEY_IS_CHECKED),
    BODY(BODY_OMEGA_Z, QUANTITY_SPIN, .other_names = "wz"),
    [KEY_DENSITY] = {KEY_NAME("density"), QUANTITY_DENSITY, .use = KEY_IS_CARRIED},
    MOVE(2, "step_turn", QUANTITY_ANGLE),
};

static const struct key keys_3d[BODY_KEYS] = {
    KEYS_OF_BOTH,
    BODY(BODY_OMEGA, QUANTITY_SPIN, .other_names = "w", .instead = "omega_x, omega_y and omega_z"),
    BODY(BODY_KICK_OMEGA, QUANTITY_SPIN, .instead = "kick_omega_x, kick_omega_y and kick_omega_z"),
    SHAPE(SHAPE_ANGLE, QUANTITY_ANGLE, .instead = "qw, qx, qy and qz"),
    BODY(BODY_VZ, QUANTITY_SPEED, ),
    BODY(BODY_OMEGA_X, QUANTITY_SPIN, .other_names = "wx"),
    BODY(BODY_OMEGA_Y, QUANTITY_SPIN, .other_names = "wy"),
    BODY(BODY_OMEGA_Z, QUANTITY_SPIN, .other_names = "wz"),
    BODY(BODY_KICK_Z, QUANTITY_SPEED, ),
    BODY(BODY_KICK_OMEGA_X, QUANTITY_SPIN, ),
    BODY(BODY_KICK_OMEGA_Y, QUANTITY_SPIN, ),
    BODY(BODY_KICK_OMEGA_Z, QUANTITY_SPIN, ),
    ENTRY(0, "xx", "", "", .group = GROUP_INERTIA),
    ENTRY(1, "yy", "", "", ),
    ENTRY(2, "zz", "", "", ),
    OFF_DIAGONAL(3, "xy", "yx"),
    OFF_DIAGONAL(4, "xz", "zx"),
    OFF_DIAGONAL(5, "yz", "zy"),
    SHAPE(SHAPE_Z, QUANTITY_LENGTH, ),
    SHAPE(SHAPE_NX, QUANTITY_RATIO, ),
    SHAPE(SHAPE_NY, QUANTITY_RATIO, ),
    SHAPE(SHAPE_NZ, QUANTITY_RATIO, ),
    SHAPE(SHAPE_WIDTH, QUANTITY_LENGTH, ),
    SHAPE(SHAPE_HEIGHT, QUANTITY_LENGTH, ),
    SHAPE(SHAPE_QW, QUANTITY_RATIO, .other_names = "quatw"),
    SHAPE(SHAPE_QX, QUANTITY_RATIO, .other_names = "quatx quati"),
    SHAPE(SHAPE_QY, QUANTITY_RATIO, .other_names = "quaty quatj"),
    SHAPE(SHAPE_QZ, QUANTITY_RATIO, .other_names = "quatz quatk"),
    [KEY_DENSITY] = {KEY_NAME("density"), QUANTITY_DENSITY_3D, .use = KEY_IS_CARRIED},
    MOVE(2, "step_dz", QUANTITY_LENGTH),
    MOVE(3, "step_turn_x", QUANTITY_ANGLE),
    MOVE(4, "step_turn_y", QUANTITY_ANGLE),
    MOVE(5, "step_turn_z", QUANTITY_ANGLE),
};
/* clang-format on */

#define MOTION_COLUMNS (~(COLUMN(BODY_INV_MASS) | COLUMN(BODY_INV_INERTIA) | TENSOR_COLUMNS))
#define EDGE_SHAPES (COLUMN(SHAPE_LENGTH) | COLUMNS(SHAPE_WIDTH, SHAPE_HEIGHT))
#define NORMAL_SHAPES COLUMNS(SHAPE_NX, SHAPE_NZ)
#define QUATERNION_SHAPES COLUMNS(SHAPE_QW, SHAPE_QZ)

/* Columns that mean something only together, as masks from a first key. */
static const struct {
    size_t first;
    column_mask any, all;
} groups[] = {{KEY_SHAPE, EDGE_SHAPES, EDGE_SHAPES},
              {KEY_SHAPE, NORMAL_SHAPES, NORMAL_SHAPES},
              {KEY_SHAPE, QUATERNION_SHAPES, QUATERNION_SHAPES},
              {BODY_INV_INERTIA_XX, COLUMNS(0, 5), COLUMNS(0, 2)},
              {KEY_INERTIA_XX, COLUMNS(0, 5), COLUMNS(0, 2)}};

static void check_header(const struct table *table)
{
    for (size_t key = BODY_KEYS; key-- > 0;) {
        const int other = table_has(table, key) ? table_alternative(table, key) : -1;
        if (other >= 0)
            FAIL_TABLE(table, "it has both %s and %s; keep one", key_name(table, key),
                       key_name(table, (size_t)other));
    }
    if (table_has(table, BODY_OMEGA) && table_has(table, BODY_OMEGA_Z) &&
        !table->keys[BODY_OMEGA].instead)
        FAIL_TABLE(table, "it has both omega and omega_z; keep one");
    for (size_t k = 0; k < COUNT_OF(groups); k++) {
        const size_t first = groups[k].first;
        const column_mask present = table_mask(table, first, groups[k].any);
        EACH_COLUMN (missing, present ? groups[k].all & ~present : 0)
            if (table->keys[first + missing].name)
                FAIL_TABLE(table,
                           "there is a column %s, but no %s, and in 3D they go together; add "
                           "the one, or rename the other",
                           key_name(table, first + (size_t)__builtin_ctzll(present)),
                           key_name(table, first + missing));
    }
}

/* Returns whether there is one. A length that is 1 but for rounding keeps its bits. */
static bool make_unit(double shape[SHAPE_COLUMNS], column_mask columns)
{
    double length = 0;
    EACH_COLUMN (k, columns)
        length = hypot(length, shape[k]);
    EACH_COLUMN (k, length > 0 && fabs(length - 1) > 1e-6 ? columns : 0)
        shape[k] /= length;
    return length > 0;
}

/* A sphere, a plane or a box. Returns whether it is a sphere, which alone needs a radius. */
static bool settle_solid(const struct table *table, double shape[SHAPE_COLUMNS], size_t size_key)
{
    const bool is_plane = make_unit(shape, NORMAL_SHAPES);
    const bool is_box = shape[SHAPE_LENGTH] + shape[SHAPE_WIDTH] + shape[SHAPE_HEIGHT] > 0;
    EACH_COLUMN (k, is_box ? EDGE_SHAPES : 0)
        if (shape[k] == 0 || is_plane)
            table_refuse(table, KEY_SHAPE + k,
                         is_plane ? "a body with a normal is a plane, which has no edges"
                                  : "a box has a length, a width and a height above 0");
    if (!make_unit(shape, QUATERNION_SHAPES) && is_box)
        shape[SHAPE_QW] = 1;
    if (is_plane && shape[SHAPE_RADIUS] != 0)
        table_refuse(table, size_key,
                     "a body with nx, ny and nz is a plane, which has no size; if those columns "
                     "are your own, rename them");
    return !is_plane && !is_box;
}

/* A body leaves the columns of other shapes empty. */
static void read_shape(struct table *table, column_mask shapes)
{
    const column_mask places = COLUMN(SHAPE_X) | COLUMN(SHAPE_Y) | COLUMN(SHAPE_Z),
                      of_solids = NORMAL_SHAPES | COLUMN(SHAPE_HEIGHT) | QUATERNION_SHAPES;
    const size_t size_key = table_has(table, KEY_DIAMETER) ? KEY_DIAMETER : KEY_RADIUS;
    struct set *set = table->reading->set;
    double shape[SHAPE_COLUMNS] = {0};
    EACH_COLUMN (k, shapes) {
        const size_t key = k == SHAPE_RADIUS ? size_key : KEY_SHAPE + k;
        if ((places & COLUMN(k)) || !table_is_empty(table, key))
            shape[k] = table_finite(table, key) / (key == KEY_DIAMETER ? 2 : 1);
        if (shape[k] < 0 && (COLUMN(k) & (COLUMN(SHAPE_RADIUS) | EDGE_SHAPES)))
            table_refuse(table, key, "it must be 0 or more");
    }
    const bool is_round = !(shapes & of_solids) || settle_solid(table, shape, size_key);
    if (is_round && table_is_empty(table, size_key)) /* which is a fault, if there is a column */
        shape[SHAPE_RADIUS] = table_number(table, size_key, table->reading->options->radius);
    EACH_COLUMN (k, shapes)
        set->shape[k][set->bodies] = shape[k];
}

static const char not_a_body[] = "a row of sums is not a body; remove it, or rename the body";

static bool is_label_of_sums(const char *text)
{
    return *text > '9' && is_one_of(text, "total totals sum total: sum:");
}

static void note_sliced_id(const struct table *table, const char *id)
{
    struct reading *reading = table->reading;
    char buffer[WHOLE_BYTES];
    reading->has_names |= strcmp(id, id_of_whole((int64_t)number_of_id(id), buffer)) != 0;
    if (reading->has_names && reading->options->keeps_user_data)
        refuse_slices(reading, table->path,
                      "its ids are to be written, and are not signed integers");
}

static void read_id(const struct table *table)
{
    struct reading *reading = table->reading;
    const char *id = table_id(table, KEY_ID);
    const size_t earlier =
        reading->options->slice ? SIZE_MAX : ids_find(reading->ids, reading->set, id);
    if (!*id || is_label_of_sums(id))
        table_refuse(table, KEY_ID, "%s", *id ? not_a_body : "every body needs one");
    else if (reading->options->slice)
        note_sliced_id(table, id);
    else if (earlier != SIZE_MAX)
        table_refuse(table, KEY_ID, "that is already %s %u",
                     table->format->is_text ? "on line" : "in row",
                     reading->set->body_origin.line[earlier]);
    else if (!ids_add(&reading->ids, reading->set, table->most_rows, id))
        FAIL_ROW(table, "the ids need more memory than is free");
}

/* An engine's ids may repeat, so its capture has them beside the ids that the contacts use. */
static int key_of_id_numbers(const struct table *table)
{
    return table_has(table, KEY_HASH_ID) ? KEY_HASH_ID : table_has(table, KEY_ID) ? KEY_ID : -1;
}

/* Where the ids so far have been the rows. */
static void begin_id_numbers(const struct table *table)
{
    struct set *set = table->reading->set;
    const size_t first = slice_start(table->reading, PART_BODIES);
    if (!set_reserve_id_numbers(set))
        FAIL_ROW(table, "the ids need more memory than is free");
    for (size_t row = 0; set->id_number && row < set->bodies; row++)
        set->id_number[row] = first + row;
}

static void read_id_number(const struct table *table, size_t key)
{
    struct set *set = table->reading->set;
    const uint64_t number = number_of_id(table_id(table, key));
    if (!set->id_number && number != slice_start(table->reading, PART_BODIES) + set->bodies)
        begin_id_numbers(table);
    if (set->id_number)
        set->id_number[set->bodies] = number;
}

void read_motion(struct table *table, size_t row)
{
    struct set *set = table->reading->set;
    check_flat(table, set_shape_value(set, SHAPE_RADIUS, row));
    EACH_COLUMN (k, (set_space(set)->body_columns & MOTION_COLUMNS) | LIMIT_COLUMNS) {
        const size_t key = k == BODY_OMEGA && !table_has(table, k) ? BODY_OMEGA_Z : k;
        if (table_has(table, key))
            table_real(table, key, set->body[k], row);
    }
}

/* A column such as LAMMPS's mol or Yade's clumpId joins bodies into one. Carom has no such bodies,
 * so it has to say that it solves the parts. */
struct clumps {
    int field;         /* -1 if there is none */
    bool has_number_0; /* else 0 stands for no clump, as a negative number does */
    GHashTable *seen, *shared;
    size_t joined;
};

static void note_clump(struct clumps *clumps, const char *name)
{
    const bool is_none = !*name || *name == '-' ||
                         (*name == '0' && !clumps->has_number_0 && strtod(name, NULL) == 0);
    if (!is_none && !g_hash_table_add(clumps->seen, g_strdup(name)))
        clumps->joined += 1 + (size_t)g_hash_table_add(clumps->shared, g_strdup(name));
}

/* A header may claim rows that are not there, so room is made as they come, in a few large steps
 * that end at its count. */
static bool make_room(const struct table *table, column_mask shapes, column_mask columns)
{
    struct set *set = table->reading->set;
    size_t room = table->most_rows;
    while (room / 16 > set->bodies + 1024)
        room /= 16;
    return set_reserve_bodies(set, room, shapes, columns) ||
           FAIL_TABLE(table, "out of memory for %zu bodies", table->most_rows);
}

static void read_rows(struct table *table, column_mask shapes, struct clumps *clumps)
{
    struct set *set = table->reading->set;
    const bool has_labels = table->format->is_text && table->fields[0].is_carried;
    const int numbers = key_of_id_numbers(table);
    size_t sums = 0; /* the first row that is labelled so, plus 1 */
    while (table_next_row(table, set->bodies) &&
           (set->bodies < set->body_room || make_room(table, 0, 0))) {
        if (has_labels && !sums && is_label_of_sums(table->format->text(table, 0)))
            sums = set->bodies + 1;
        if (clumps->field >= 0)
            note_clump(clumps, table->format->text(table, clumps->field));
        read_shape(table, shapes);
        read_motion(table, set->bodies);
        read_masses(table);
        if (table_has(table, KEY_ID))
            read_id(table);
        if (numbers >= 0)
            read_id_number(table, (size_t)numbers);
        set->body_origin.line[set->bodies++] = (uint32_t)table->line;
    }
    if (sums > 1 && sums == set->bodies)
        failure_note(&table->reading->fault, table->path, set->body_origin.line[sums - 1], "%s",
                     not_a_body);
}

/* A tracker's table may well have a max_speed of its own, so these are not refused. */
static void warn_of_idle_limits(struct table *table)
{
    EACH_COLUMN (k, LIMIT_COLUMNS) {
        const int field = table_find_carried(table, &keys_2d[k]);
        if (field < 0 || table->keys[k].name)
            continue;
        table->fields[field].is_unknown = false;
        WARN_TABLE(table, "%.40s is taken for a column of your own, and does not act; %s",
                   table->fields[field].heading,
                   table->reading->is_step ? "to use it, set format_version to 4"
                                           : "only a soft step has damping, caps and locks");
    }
}

/* These are judged by comparing all the rows. */
static void check_can_be_sliced(const struct table *table, const struct clumps *clumps)
{
    if (table_has(table, KEY_Z) && table->keys[KEY_Z].use == KEY_IS_CHECKED)
        refuse_slices(table->reading, table->path, "it has a z, but seems to be 2D");
    if (table_has(table, KEY_HASH_ID) || clumps->field >= 0)
        refuse_slices(table->reading, table->path, "it has a second column of ids");
}

static void read_bodies(struct table *table)
{
    const struct set *set = table->reading->set;
    const struct space *space = set_space(set);
    const bool has_option = !isnan(table->reading->options->radius);
    column_mask shapes = gives_radius(table) || has_option ? COLUMN(SHAPE_RADIUS) : 0;
    EACH_COLUMN (k, table_mask(table, KEY_SHAPE, COLUMN(SHAPE_COLUMNS) - 1))
        shapes |= table->keys[KEY_SHAPE + k].use == KEY_IS_STORED ? COLUMN(k) : 0;
    const column_mask columns =
        table_mask(table, 0, (space->body_columns & KICK_COLUMNS) | LIMIT_COLUMNS) |
        (needs_tensors(table) ? TENSOR_COLUMNS : 0);
    if (gives_radius(table) && has_option)
        WARN_TABLE(table, "it has its own radii, so --radius is ignored");
    if (gives_mass(table))
        table->field_of[KEY_DENSITY] = -1;
    const int molecules = table_find_carried(table, &noted_keys[NOTED_MOLECULE]);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) shared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct clumps clumps = {molecules >= 0 ? molecules
                                           : table_find_carried(table, &noted_keys[NOTED_CLUMP]),
                            molecules < 0, seen, shared, 0};
    const size_t reals = space->velocities + 2 + (size_t)__builtin_popcountll(columns),
                 row_bytes = sizeof(uint32_t) + reals * precision_bytes(set->precision) +
                             (size_t)__builtin_popcountll(shapes) * sizeof(double) +
                             (key_of_id_numbers(table) >= 0 ? sizeof(uint64_t) : 0) +
                             (clumps.field >= 0 ? HASHED_BYTES : 0);
    check_z_is_a_place(table);
    check_header(table);
    warn_of_idle_limits(table);
    if (table->reading->options->slice)
        check_can_be_sliced(table, &clumps);
    if (!table_begin_rows(table, row_bytes) || !make_room(table, shapes, columns))
        return;
    read_rows(table, shapes, &clumps);
    check_solid_is_known(table);
    table->reading->has_names = in_any_slice(table->reading, table->reading->has_names);
    if (in_any_slice(table->reading, set->id_number) && !set->id_number)
        begin_id_numbers(table);
    if (clumps.joined > 0)
        WARN_TABLE(table,
                   "%zu bodies share their %.40s with another, but Carom has no clumps: they are "
                   "solved as free bodies, which may touch each other",
                   clumps.joined, table->fields[clumps.field].heading);
}

const struct set_part bodies_part = {"bodies", BODY_KEYS, {keys_2d, keys_3d}, read_bodies, NULL};
