#include "bodies_table.h"

#include "suite/set/shape.h"
#include "suite/util/text.h"

#include <math.h>
#include <string.h>

enum { GROUP_MASS = 1, GROUP_INERTIA, GROUP_SIZE };

/* clang-format off */
static const struct key keys[BODY_KEYS] = {
    [BODY_VX] = {&body_column_names[BODY_VX], .quantity = QUANTITY_SPEED},
    [BODY_VY] = {&body_column_names[BODY_VY], .quantity = QUANTITY_SPEED},
    [BODY_OMEGA] = {&body_column_names[BODY_OMEGA], QUANTITY_SPIN, .other_names = "w omegaz wz"},
    [BODY_INV_MASS] = {&body_column_names[BODY_INV_MASS], QUANTITY_INV_MASS, "inverse_mass", .group = GROUP_MASS},
    [BODY_INV_INERTIA] = {&body_column_names[BODY_INV_INERTIA], QUANTITY_INV_INERTIA, "inverse_inertia", .group = GROUP_INERTIA},
    [BODY_KICK_X] = {&body_column_names[BODY_KICK_X], .quantity = QUANTITY_SPEED},
    [BODY_KICK_Y] = {&body_column_names[BODY_KICK_Y], .quantity = QUANTITY_SPEED},
    [BODY_KICK_OMEGA] = {&body_column_names[BODY_KICK_OMEGA], .quantity = QUANTITY_SPIN},
    [KEY_X] = {&shape_column_names[SHAPE_X], .quantity = QUANTITY_LENGTH},
    [KEY_Y] = {&shape_column_names[SHAPE_Y], .quantity = QUANTITY_LENGTH},
    [KEY_RADIUS] = {&shape_column_names[SHAPE_RADIUS], QUANTITY_LENGTH, "r", .group = GROUP_SIZE},
    [KEY_LENGTH] = {&shape_column_names[SHAPE_LENGTH], .quantity = QUANTITY_LENGTH},
    [KEY_ANGLE] = {&shape_column_names[SHAPE_ANGLE], .quantity = QUANTITY_ANGLE},
    [KEY_MASS] = {KEY_NAME("mass"), QUANTITY_MASS, "m", .group = GROUP_MASS},
    [KEY_INERTIA] = {KEY_NAME("inertia"), QUANTITY_INERTIA, .group = GROUP_INERTIA},
    [KEY_DIAMETER] = {KEY_NAME("diameter"), QUANTITY_LENGTH, .group = GROUP_SIZE},
    [KEY_DENSITY] = {KEY_NAME("density"), QUANTITY_DENSITY, .use = KEY_IS_CARRIED},
    [KEY_ID] = {KEY_NAME("id"), .quantity = QUANTITY_TEXT},
    [KEY_Z] = {KEY_NAME("z"), QUANTITY_LENGTH, .use = KEY_IS_CHECKED},
    [KEY_VZ] = {KEY_NAME("vz"), QUANTITY_SPEED, .use = KEY_IS_CHECKED},
    [KEY_OMEGAX] = {KEY_NAME("omegax"), QUANTITY_SPIN, "wx", .use = KEY_IS_CHECKED},
    [KEY_OMEGAY] = {KEY_NAME("omegay"), QUANTITY_SPIN, "wy", .use = KEY_IS_CHECKED},
    [KEY_STEP_MOVE] = {KEY_NAME("step_dx"), QUANTITY_LENGTH, .use = KEY_IS_CARRIED},
    {KEY_NAME("step_dy"), QUANTITY_LENGTH, .use = KEY_IS_CARRIED},
    {KEY_NAME("step_turn"), QUANTITY_ANGLE, .use = KEY_IS_CARRIED},
};
/* clang-format on */

static bool check_header(const struct table *table, struct failure *failure)
{
    for (size_t key = BODY_KEYS; key-- > 0;) {
        const int other = table_has(table, key) ? table_alternative(table, key) : -1;
        if (other >= 0)
            return FAIL(failure, "%s: it has both %s and %s; keep one", table->path,
                        key_name(table, key), key_name(table, (size_t)other));
    }
    return true;
}

static bool read_shape(struct table *table, struct set *set, double radius, struct failure *failure)
{
    for (size_t k = 0; k < SHAPE_COLUMNS_2D; k++) {
        bool halved = k == SHAPE_RADIUS && table_has(table, KEY_DIAMETER);
        size_t key = halved ? KEY_DIAMETER : KEY_SHAPE + k;
        bool optional =
            k == SHAPE_LENGTH || k == SHAPE_ANGLE; /* a disc among rods leaves them empty */
        double value = k == SHAPE_RADIUS ? radius : 0;
        if (table_has(table, key) && !(optional && table_is_empty(table, key)) &&
            !table_finite(table, key, &value, failure))
            return false;
        if (value < 0 && (k == SHAPE_RADIUS || k == SHAPE_LENGTH))
            return table_refuse(table, key, "it must be 0 or more", failure);
        if (set->shape[k])
            set->shape[k][set->bodies] = halved ? value / 2 : value;
    }
    return true;
}

/* Leaves `*inverse` alone if the table gives neither the value nor its inverse. */
static bool read_inverse(struct table *table, size_t key, size_t inverse_key, double *inverse,
                         struct failure *failure)
{
    double value;
    if (table_has(table, inverse_key))
        return table_number(table, inverse_key, inverse, failure) &&
               (*inverse == 0 || (isfinite(*inverse) && is_mass(*inverse)) ||
                table_refuse(table, inverse_key, "it must be 0, or from 2^-100 to 2^100", failure));
    if (!table_has(table, key))
        return true;
    if (!table_number(table, key, &value, failure))
        return false;
    if (value == 0)
        return table_refuse(table, key,
                            key == KEY_MASS ? "for a body that cannot move, write inf"
                                            : "for a body that cannot turn, write inf",
                            failure);
    *inverse = 1 / value;
    return is_mass(value) ||
           table_refuse(table, key, "it must be from 2^-100 to 2^100, or inf", failure);
}

static double volume_of(enum solid solid, double radius, double length)
{
    return solid == SOLID_SPHERE && length == 0 ? 4 * PI / 3 * radius * radius * radius
                                                : shape_area(radius, length);
}

double inverse_inertia_of(const struct reading *reading, size_t row, double inverse_mass)
{
    const double radius = set_shape_value(reading->ids.set, SHAPE_RADIUS, row),
                 length = set_shape_value(reading->ids.set, SHAPE_LENGTH, row);
    if (inverse_mass == 0 || (reading->has_points && radius == 0 && length == 0))
        return 0;
    return inverse_mass / (reading->inertia_as == SOLID_SPHERE && length == 0
                               ? 0.4 * radius * radius
                               : shape_gyration_squared(radius, length));
}

static bool read_masses(struct table *table, const struct reading *reading, struct failure *failure)
{
    struct set *set = reading->ids.set;
    const size_t row = set->bodies;
    const double radius = set_shape_value(set, SHAPE_RADIUS, row),
                 volume =
                     volume_of(reading->mass_as, radius, set_shape_value(set, SHAPE_LENGTH, row));
    double density = 1;
    if (table_has(table, KEY_DENSITY) &&
        !(table_number(table, KEY_DENSITY, &density, failure) &&
          (density > 0 || table_refuse(table, KEY_DENSITY, "it must be above 0", failure))))
        return false;
    double m = 1 / (reading->has_points && volume == 0 ? density : density * volume);
    if (!read_inverse(table, KEY_MASS, BODY_INV_MASS, &m, failure))
        return false;
    double i = inverse_inertia_of(reading, row, m);
    if (!read_inverse(table, KEY_INERTIA, BODY_INV_INERTIA, &i, failure))
        return false;
    if (!is_mass(1 / fabs(m)) || !is_mass(1 / fabs(i)))
        return FAIL(failure, "%s:%zu: there is no %s, and a radius of %g gives %s", table->path,
                    table->line, is_mass(1 / fabs(m)) ? "inertia" : "mass", radius,
                    radius == 0 ? "none; add that column, a radius, or --radius"
                                : "one outside 2^-100 to 2^100; use other units");
    reals_put(set->body[BODY_INV_MASS], row, m);
    reals_put(set->body[BODY_INV_INERTIA], row, i);
    return true;
}

static bool is_label_of_sums(const char *text)
{
    return *text > '9' && is_one_of(text, "total totals sum total: sum:");
}

static bool read_id(const struct table *table, struct ids *ids, struct failure *failure)
{
    const char *id = table_text(table, KEY_ID);
    size_t earlier = ids_find(ids, id);
    if (!*id)
        return table_refuse(table, KEY_ID, "every body needs one", failure);
    if (is_label_of_sums(id))
        return table_refuse(table, KEY_ID,
                            "a row of sums is not a body; remove it, or rename the body", failure);
    if (earlier != SIZE_MAX) {
        char advice[64] = "";
        append(advice, sizeof advice, "that is already %s %u",
               table->format->is_text ? "on line" : "in row", ids->set->body_origin.line[earlier]);
        return table_refuse(table, KEY_ID, advice, failure);
    }
    return ids_add(ids, id) || FAIL(failure, "%s:%zu: out of memory", table->path, table->line);
}

/* Rounding may have moved z a little. */
static bool check_planar(struct table *table, const struct set *set, double *plane,
                         struct failure *failure)
{
    double z;
    if (!table_finite(table, KEY_Z, &z, failure))
        return false;
    *plane = set->bodies == 0 ? z : *plane;
    return fabs(z - *plane) <= 1e-9 * set_shape_value(set, SHAPE_RADIUS, set->bodies) ||
           table_refuse(table, KEY_Z, "the rows above differ, so this is 3D, and Carom is 2D",
                        failure);
}

bool read_motion(struct table *table, struct set *set, size_t row, struct failure *failure)
{
    double value;
    for (size_t k = 0; k < BODY_COLUMNS_2D; k++)
        if (k != BODY_INV_MASS && k != BODY_INV_INERTIA && table_has(table, k) &&
            !table_real(table, k, set->body[k], row, failure))
            return false;
    for (size_t key = KEY_VZ; key <= KEY_OMEGAY; key++)
        if (table_has(table, key) &&
            !(table_number(table, key, &value, failure) &&
              (value == 0 ||
               table_refuse(table, key, "that motion is 3D, and Carom is 2D", failure))))
            return false;
    return true;
}

static bool read_rows(struct reading *reading, struct table *table, struct failure *failure)
{
    struct set *set = reading->ids.set;
    const bool has_labels =
        table->format->is_text && table->extra_count > 0 && table->extras[0].field == 0;
    size_t sums = SIZE_MAX; /* the first row that is labelled so */
    double plane = 0;
    enum row_status status;
    while ((status = reading_next(reading, table, PART_BODIES, set->bodies, failure)) == ROW_READ) {
        if (has_labels && sums == SIZE_MAX && is_label_of_sums(table->format->text(table, 0)))
            sums = set->bodies;
        if (!read_shape(table, set, reading->options->radius, failure) ||
            (table_has(table, KEY_Z) && !check_planar(table, set, &plane, failure)) ||
            !read_motion(table, set, set->bodies, failure) ||
            !read_masses(table, reading, failure) ||
            (table_has(table, KEY_ID) && !read_id(table, &reading->ids, failure)))
            return false;
        set->body_origin.line[set->bodies++] = (uint32_t)table->line;
    }
    return status == ROW_END &&
           (sums == 0 || sums != set->bodies - 1 || set->bodies == 0 ||
            FAIL(failure, "%s:%u: a row of sums is not a body; remove it, or rename the body",
                 table->path, set->body_origin.line[sums]));
}

struct table bodies_table(const char *path)
{
    return (struct table){.path = path, .keys = keys, .key_count = BODY_KEYS};
}

bool read_bodies_table(struct reading *reading, struct table *table, struct failure *failure)
{
    struct set *set = reading->ids.set;
    unsigned present = COLUMN(BODY_INV_INERTIA + 1) - 1;
    for (size_t key = 0; key < KEY_MASS; key++)
        present |= table_has(table, key) ? COLUMN(key) : 0;
    present |= gives_radius(table) || !isnan(reading->options->radius) ? COLUMN(KEY_RADIUS) : 0;
    if (gives_radius(table) && !isnan(reading->options->radius))
        WARN(reading->options, "%s: it has its own radii, so --radius is ignored", table->path);
    const size_t shapes = (size_t)__builtin_popcount(present >> KEY_SHAPE),
                 reals = (size_t)__builtin_popcount(present) - shapes;
    const size_t row_bytes =
        sizeof(uint32_t) + shapes * sizeof(double) + reals * precision_bytes(set->precision);
    if (gives_mass(table))
        table->field_of[KEY_DENSITY] = -1;
    if (!check_header(table, failure) ||
        !reading_begin_table(reading, table, PART_BODIES, row_bytes, failure))
        return false;
    reading->ids.room = table->most_rows;
    return (set_reserve_bodies(set, table->most_rows,
                               present >> KEY_SHAPE & COLUMNS(SHAPE_X, SHAPE_ANGLE),
                               present & space_2d.body_columns) ||
            FAIL(failure, "%s: out of memory for %zu bodies", table->path, table->most_rows)) &&
           read_rows(reading, table, failure);
}
