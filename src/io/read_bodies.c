/* The table of bodies. */
#include "read_common.h"
#include "set/shape.h"

/* The set's body columns, then its shape columns, then what is converted on the way in. */
enum {
    KEY_SHAPE = BODY_COLUMNS,
    KEY_RADIUS = KEY_SHAPE + SET_RADIUS,
    KEY_MASS = KEY_SHAPE + SHAPE_COLUMNS,
    KEY_INERTIA,
    KEY_DIAMETER,
    KEY_ID,
    KEY_Z,
    KEYS
};

static const char *const names[KEYS] = {"vx ",
                                        "vy ",
                                        "omega w omegaz wz ",
                                        "inv_mass inverse_mass ",
                                        "inv_inertia inverse_inertia ",
                                        "kick_x ",
                                        "kick_y ",
                                        "kick_omega ",
                                        "x ",
                                        "y ",
                                        "radius r ",
                                        "length ",
                                        "angle ",
                                        "mass m ",
                                        "inertia ",
                                        "diameter ",
                                        "id ",
                                        "z "};

static bool check_header(const struct table *table, struct failure *failure)
{
    static const size_t rivals[][2] = {
        {KEY_MASS, SET_INV_MASS}, {KEY_INERTIA, SET_INV_INERTIA}, {KEY_RADIUS, KEY_DIAMETER}};
    for (size_t k = 0; k < COUNT_OF(rivals); k++) {
        const char *one = names[rivals[k][0]], *other = names[rivals[k][1]];
        if (table_has(table, rivals[k][0]) && table_has(table, rivals[k][1]))
            return FAIL(failure, "%s: it has both %.*s and %.*s; keep one", table->path,
                        (int)strcspn(one, " "), one, (int)strcspn(other, " "), other);
    }
    return true;
}

static bool read_shape(struct table *table, struct set *set, double radius, struct failure *failure)
{
    for (size_t k = 0; k < SHAPE_COLUMNS; k++) {
        bool halved = k == SET_RADIUS && table_has(table, KEY_DIAMETER);
        size_t key = halved ? KEY_DIAMETER : KEY_SHAPE + k;
        bool optional = k == SET_LENGTH || k == SET_ANGLE; /* a disc among rods leaves them empty */
        double value = k == SET_RADIUS ? radius : 0;
        if (table_has(table, key) && !(optional && !*table_text(table, key)) &&
            !read_finite(table, key, &value, failure))
            return false;
        if (value < 0 && (k == SET_RADIUS || k == SET_LENGTH))
            return table_refuse(table, key, "it must be 0 or more", failure);
        if (set->shape[k])
            set->shape[k][set->bodies] = halved ? value / 2 : value;
    }
    return true;
}

static bool is_mass(double value)
{
    return value == INFINITY || (value >= 0x1p-100 && value <= 0x1p100);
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

static bool read_masses(struct table *table, struct set *set, struct failure *failure)
{
    const size_t row = set->bodies;
    const double radius = set_shape_value(set, SET_RADIUS, row),
                 length = set_shape_value(set, SET_LENGTH, row);
    double m = 1 / shape_area(radius, length);
    if (!read_inverse(table, KEY_MASS, SET_INV_MASS, &m, failure))
        return false;
    double i = m == 0 ? 0 : m / shape_gyration_squared(radius, length);
    if (!read_inverse(table, KEY_INERTIA, SET_INV_INERTIA, &i, failure))
        return false;
    if (!is_mass(1 / fabs(m)) || !is_mass(1 / fabs(i)))
        return FAIL(failure,
                    "%s:%zu: there is no %s, and a radius of %g gives none; add that column, a "
                    "radius, or --radius",
                    table->path, table->line, is_mass(1 / fabs(m)) ? "inertia" : "mass", radius);
    set->body[SET_INV_MASS][row] = (float)m;
    set->body[SET_INV_INERTIA][row] = (float)i;
    return true;
}

static bool read_id(const struct table *table, struct ids *ids, struct failure *failure)
{
    const char *id = table_text(table, KEY_ID);
    size_t earlier = ids_find(ids, id);
    if (!*id)
        return table_refuse(table, KEY_ID, "every body needs one", failure);
    if (strcasecmp(id, "total") == 0 || strcasecmp(id, "totals") == 0 || strcasecmp(id, "sum") == 0)
        return table_refuse(table, KEY_ID,
                            "a row of sums is not a body; remove it, or rename the body", failure);
    if (earlier != SIZE_MAX)
        return FAIL(failure, "%s:%zu: id %.60s is already on line %u", table->path, table->line, id,
                    ids->set->body_origin.line[earlier]);
    return ids_add(ids, id) || FAIL(failure, "%s:%zu: out of memory", table->path, table->line);
}

static bool check_flat(struct table *table, bool first, double *plane, struct failure *failure)
{
    double z;
    if (!read_finite(table, KEY_Z, &z, failure))
        return false;
    *plane = first ? z : *plane;
    return z == *plane ||
           table_refuse(table, KEY_Z, "the rows above differ, and Carom is 2D", failure);
}

static bool read_rows(struct table *table, struct ids *ids, double radius, struct failure *failure)
{
    struct set *set = ids->set;
    double plane = 0;
    enum row_status status;
    while ((status = table_next(table, failure)) == ROW_READ) {
        for (size_t k = 0; k < BODY_COLUMNS; k++)
            if (k != SET_INV_MASS && k != SET_INV_INERTIA && table_has(table, k) &&
                !read_float(table, k, &set->body[k][set->bodies], failure))
                return false;
        if (!read_shape(table, set, radius, failure) || !read_masses(table, set, failure) ||
            (table_has(table, KEY_Z) && !check_flat(table, set->bodies == 0, &plane, failure)) ||
            (table_has(table, KEY_ID) && !read_id(table, ids, failure)))
            return false;
        set->body_origin.line[set->bodies++] = (uint32_t)table->line;
    }
    return status == ROW_END;
}

bool read_bodies_table(struct ids *ids, const char *path, const char *columns, double radius,
                       struct read_report *report, struct failure *failure)
{
    struct table table = {.path = path, .names = names, .keys = KEYS};
    bool good = open_rows(&table, columns, &ids->set->body_origin, report, failure) &&
                check_header(&table, failure);
    if (good) {
        unsigned present = 0;
        for (size_t key = 0; key < KEY_MASS; key++)
            present |= table_has(&table, key) ? COLUMN(key) : 0;
        present |= table_has(&table, KEY_DIAMETER) || !isnan(radius) ? COLUMN(KEY_RADIUS) : 0;
        good = (set_reserve_bodies(ids->set, table.most_rows, present >> KEY_SHAPE, present) &&
                (!table_has(&table, KEY_ID) || ids_reserve(ids, table.most_rows))) ||
               FAIL(failure, "%s: out of memory for %zu bodies", path, table.most_rows);
    }
    good = good && read_rows(&table, ids, radius, failure);
    table_close(&table);
    return good;
}
