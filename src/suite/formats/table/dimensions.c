/* Whether a set is 3D, which must be known before its rows are read. A 2D file may have columns of
 * the third axis too, so their values decide, unless the settings do. */
#include "set_parts.h"

#include <ctype.h>
#include <math.h>

/* In 2D these are the user's own columns, unless one holds a number other than 0. Names that a 2D
 * file may well have, such as height, Ixx, inertia_zz or jt_x, are not among them. */
static const size_t suspects[][6] = {
    [PART_BODIES] = {BODY_KICK_Z, BODY_KICK_OMEGA_X, BODY_KICK_OMEGA_Y, BODY_KICK_OMEGA_Z,
                     BODY_INV_INERTIA_ZZ, KEY_INERTIA_XX},
    [PART_CONTACTS] = {CONTACT_NZ, CONTACT_RAZ, CONTACT_RBZ, CONTACT_JT_Z, CONTACT_SURFACE_VZ}};
static const size_t of_planes[COUNT_OF(*suspects)] = {KEY_SHAPE + SHAPE_NX, KEY_SHAPE + SHAPE_NY,
                                                      KEY_SHAPE + SHAPE_NZ};

struct fields {
    size_t count;
    int field[COUNT_OF(*suspects)];
};

/* The keys are those of 3D, and end at a 0. */
static struct fields find_fields(const struct table *table, const size_t *keys)
{
    struct fields found = {.count = 0};
    for (size_t k = 0; k < COUNT_OF(found.field) && keys[k]; k++) {
        struct key key = set_parts[table->part]->keys[SPACE_3D][keys[k]];
        key.other_names = key.quantity == QUANTITY_INERTIA ? NULL : key.other_names;
        found.field[found.count] = table_find_carried(table, &key);
        found.count += found.field[found.count] >= 0;
    }
    return found;
}

void decide_on_3d(struct reading *reading, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(reading->why_3d, sizeof reading->why_3d, format, values);
    va_end(values);
    reading->set->space = SPACE_3D;
    reading->mass_as = reading->inertia_as = SOLID_SPHERE;
    reading->knows_dimensions = true;
}

/* In any way of writing decimals. */
static void look_for_not_zero(const struct table *table, const struct fields *fields)
{
    for (size_t k = 0; k < fields->count && !table->reading->knows_dimensions; k++) {
        const char *text = table->format->text(table, fields->field[k]);
        text += strspn(text, "+-0., ");
        if ((*text >= '1' && *text <= '9') || strcasecmp(text, "inf") == 0)
            decide_on_3d(table->reading, "%.40s is not 0 at %.200s:%zu",
                         table->fields[fields->field[k]].heading, table->path, table->line);
    }
}

/* That of a value in the current row, or -1. */
static int key_out_of_plane(struct table *table, double radius)
{
    const double z = table_finite(table, KEY_Z);
    table->plane = isnan(table->plane) ? z : table->plane;
    if (fabs(z - table->plane) > 1e-9 * fabs(radius))
        return KEY_Z;
    for (size_t key = BODY_VZ; key <= BODY_OMEGA_Y; key++)
        if (fabs(table_number(table, key, 0)) > 0)
            return (int)key;
    return -1;
}

void check_flat(struct table *table, double radius)
{
    const int key = table->keys[KEY_Z].use == KEY_IS_CHECKED ? key_out_of_plane(table, radius) : -1;
    if (key >= 0)
        table_refuse(table, (size_t)key,
                     key == KEY_Z ? "the rows above differ, so this is 3D, and not 2D; if the "
                                    "column is your own, rename it"
                                  : "that motion is 3D, and not 2D");
}

static double radius_in_row(struct table *table)
{
    const size_t key = table_has(table, KEY_DIAMETER) ? KEY_DIAMETER : KEY_RADIUS;
    if (table_is_empty(table, key))
        return table_has(table, key) ? 0 : fmax(table->reading->options->radius, 0);
    return table_number(table, key, 0) / (key == KEY_DIAMETER ? 2 : 1);
}

/* By the unit of its density. */
static bool has_density_of(const struct table *table, enum quantity quantity)
{
    return table_has(table, KEY_DENSITY) && is_unit_of(table->unit[KEY_DENSITY], quantity);
}

bool may_hold_spheres(const struct table *table)
{
    return table_has(table, KEY_Z) && !table_has(table, BODY_OMEGA) &&
           !table_has(table, BODY_KICK_OMEGA) && !table_has(table, KEY_ANGLE) &&
           !table_has(table, KEY_LENGTH) &&
           (!has_density_of(table, QUANTITY_DENSITY) || has_density_of(table, QUANTITY_DENSITY_3D));
}

bool leaves_solid_open(const struct table *table)
{
    const struct reading *reading = table->reading;
    const bool has_inertia =
        reading->inertia_as || table_has(table, KEY_INERTIA) || table_has(table, BODY_INV_INERTIA);
    return !reading->knows_dimensions && !reading->mass_as && may_hold_spheres(table) &&
           !(gives_mass(table) && has_inertia);
}

/* Z is also the field's letter for a body's count of contacts, and for an element's number. This
 * counts the ways in which its heading is unlike those of x and y. */
static int count_doubts_of_z(const struct table *table)
{
    const int x = table->field_of[KEY_X], y = table->field_of[KEY_Y], z = table->field_of[KEY_Z];
    if (!table->format->start || table->reading->options->columns || x < 0 || y < 0 || z < 0 ||
        table_has(table, BODY_VZ) || table_has(table, BODY_OMEGA_X) ||
        !unit_is_blank(table->unit[KEY_Z]))
        return 0;
    return (!isupper((unsigned char)*table->fields[z].heading) !=
            !isupper((unsigned char)*table->fields[x].heading)) +
           (table->format->is_text && abs(z - x) > 1 && abs(z - y) > 1 && z - y != y - x) +
           !unit_is_blank(table->unit[KEY_X]);
}

static void search_bodies(struct table *table, const struct fields *others)
{
    struct reading *reading = table->reading;
    choose_frame(table);
    reading->frames = 0;
    convert_units(table, (const struct unit *[SET_BASES]){NULL});
    const struct fields normal = find_fields(table, of_planes);
    /* A rod of no thickness may have its direction in those columns. */
    const bool may_have_planes = normal.count == 3 && table_has(table, KEY_Z) &&
                                 gives_radius(table) && !table_has(table, KEY_LENGTH);
    const int doubts = count_doubts_of_z(table);
    bool holds_counts = doubts > 0;
    while (!reading->knows_dimensions && table_next_in_frame(table)) {
        const double radius = radius_in_row(table),
                     z = holds_counts ? table_number(table, KEY_Z, 0) : 0;
        int key = key_out_of_plane(table, radius);
        holds_counts = holds_counts && z >= 0 && z == floor(z);
        reading->z_may_be_a_count |= key == KEY_Z;
        if (reading->z_may_be_a_count)
            key = doubts + holds_counts < 2 ? KEY_Z : -1;
        if (key >= 0)
            decide_on_3d(reading, "%s %s at %.200s:%zu", key_name(table, (size_t)key),
                         key == KEY_Z ? "varies" : "is not 0", table->path, table->line);
        look_for_not_zero(table, others);
        if (may_have_planes && radius == 0)
            look_for_not_zero(table, &normal);
    }
    if (reading->z_may_be_a_count || !leaves_solid_open(table))
        return;
    reading->is_unsettled = true;
    if (!gives_mass(table) && has_density_of(table, QUANTITY_DENSITY_3D))
        decide_on_3d(reading, "the density in %.200s is that of a volume", table->path);
}

static void search_settings(struct table *table)
{
    struct reading *reading = table->reading;
    if (!table_start(table) || !table_next(table))
        return;
    reading->is_step |= table_has(table, SETTING_DT);
    if (!reading->knows_precision && precision_in_row(table) == PRECISION_DOUBLE)
        reading->set->precision = PRECISION_DOUBLE;
    const double dimensions = table_number(table, SETTING_DIMENSIONS, 0);
    if (dimensions == 3 && !reading->knows_dimensions)
        decide_on_3d(reading, "dimensions is 3 at %.200s:%zu", table->path, table->line);
    reading->knows_dimensions |= dimensions == 2;
}

void search_table(struct table *table)
{
    struct reading *reading = table->reading;
    if (table->part == PART_SETTINGS) {
        search_settings(table);
        return;
    }
    const struct fields others = find_fields(table, suspects[table->part]);
    if (table->part == PART_BODIES) {
        if ((others.count > 0 || table_has(table, KEY_Z) ||
             table_mask(table, 0, COLUMNS(BODY_VZ, BODY_OMEGA_Y))) &&
            table_start(table))
            search_bodies(table, &others);
    } else if (others.count == 0) {
        reading->knows_dimensions |= reading->is_unsettled; /* a normal of two components */
    } else if (table_start(table)) {
        while (!reading->knows_dimensions && table_next(table))
            look_for_not_zero(table, &others);
    }
}

void check_z_is_a_place(const struct table *table)
{
    if (table->reading->z_may_be_a_count && table->keys[KEY_Z].use == KEY_IS_CHECKED)
        FAIL_TABLE(table,
                   "the column %.40s is unlike x and y, and may be a count or the third "
                   "coordinate; if it is your own, rename it, and otherwise give --dimensions 3",
                   table_has(table, KEY_Z) ? table->fields[table->field_of[KEY_Z]].heading : "z");
}

void check_solid_is_known(const struct table *table)
{
    const struct reading *reading = table->reading;
    const bool unsettled = reading->set->bodies > 0 && leaves_solid_open(table);
    if (unsettled && !gives_mass(table))
        FAIL_TABLE(table, "every body has the same z, and none has a mass, so they may be discs or "
                          "one layer of spheres; give --dimensions 2 or --dimensions 3");
    if (unsettled)
        WARN_TABLE(table, "assumed 2D, with the inertia of discs, for every body has the same z "
                          "(--dimensions)");
    if (!reading->mass_as && has_density_of(table, QUANTITY_DENSITY_3D))
        WARN_TABLE(table,
                   "the density is that of a volume, so the bodies are taken as 1 %s thick "
                   "(--mass-as)",
                   reading->set->units[BASE_LENGTH]->symbol);
}
