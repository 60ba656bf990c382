#include "atoms.h"

#include <math.h>

/* A dump may give a position in several ways, of which the earliest here is taken. Names must match
 * exactly, for v_x is a variable and not a velocity. */
/* clang-format off */
static const struct {
    const char *name;
    int key;
} spellings[] = {
    {"x", KEY_X}, {"xu", KEY_X}, {"xs", KEY_X}, {"xsu", KEY_X},
    {"y", KEY_Y}, {"yu", KEY_Y}, {"ys", KEY_Y}, {"ysu", KEY_Y},
    {"z", KEY_Z}, {"zu", KEY_Z}, {"zs", KEY_Z}, {"zsu", KEY_Z},
    {"omegax", BODY_OMEGA_X}, {"omegay", BODY_OMEGA_Y}, {"omegaz", BODY_OMEGA_Z}};
/* clang-format on */

static const char same_names[] =
    "id vx vy vz radius diameter mass density inertia length angle nx ny nz";

void lammps_name_columns(struct atom_file *source, const char *names)
{
    struct table *table = &source->table;
    g_autofree char *list = g_strndup(names, strcspn(names, "#\n"));
    size_t taken[BODY_KEYS] = {0};
    for (char *rest = list, *name; (name = strtok_r(rest, " \t,", &rest));) {
        size_t k = 0;
        while (k < COUNT_OF(spellings) && strcasecmp(name, spellings[k].name) != 0)
            k++;
        const int key = k < COUNT_OF(spellings)       ? spellings[k].key
                        : is_one_of(name, same_names) ? table_heading(table, name).key
                                                      : -1;
        if (strcmp(name, "-") == 0 || (key >= 0 && table_has(table, key) && taken[key] <= k)) {
            table_add_field(table, "", -1)->is_carried = false;
        } else if (key < 0) {
            atom_rows_carry(source, name, is_one_of(name, IDLE_ATOM_NAMES));
        } else {
            table_add_field(table, name, key);
            taken[key] = k;
            if (key == KEY_X || key == KEY_Y || key == KEY_Z)
                source->scaled[spellings[k].name[0] - 'x'] = spellings[k].name[1] == 's';
        }
    }
    if (table_has(table, KEY_RADIUS))
        table->field_of[KEY_DIAMETER] = -1;
}

static void unscale(const struct atom_file *source, struct set *set)
{
    const struct box *box = &set->box;
    const struct frame *frame = &source->frame;
    double *x = set->shape[SHAPE_X], *y = set->shape[SHAPE_Y], *z = set->shape[SHAPE_Z];
    double *const place[3] = {x, y, z};
    const bool *scaled = source->scaled;
    if (box->is_turned && (scaled[0] != scaled[1] || (z && scaled[0] != scaled[2])))
        FAIL_TABLE(&source->table, "in a general triclinic box, scale every coordinate, or none");
    for (size_t row = 0; row < set->bodies; row++) {
        double share[3] = {scaled[0] ? x[row] : 0}; /* of each edge */
        if (z)
            share[2] = scaled[2] ? z[row] : box->lz > 0 ? (z[row] - box->z) / box->lz : 0;
        if (scaled[1] || box->ly > 0)
            share[1] = scaled[1] ? y[row] : (y[row] - box->y - share[2] * box->yz) / box->ly;
        for (size_t k = 0; k < 3; k++) {
            const size_t p = (k + 1) % 3, q = (k + 2) % 3;
            if (!scaled[k] || !place[k])
                continue;
            place[k][row] = frame->origin[k] + share[k] * frame->edge[k][k] +
                            share[p] * frame->edge[p][k] + share[q] * frame->edge[q][k];
            if (!isfinite(place[k][row]))
                failure_note(&source->reading->fault, source->file->path,
                             set->body_origin.line[row], "the scaled position is too large");
        }
    }
}

void lammps_read_atoms(struct atom_file *source)
{
    struct table *table = &source->table;
    struct reading *reading = source->reading;
    if (!table_has(table, KEY_X) || !table_has(table, KEY_Y))
        FAIL_LINE(source, "the atoms have no column %s; --columns can name them",
                  table_has(table, KEY_X) ? "y, ys, yu or ysu" : "x, xs, xu or xsu");
    if (!table_has(table, KEY_Z) && reading->set->space == SPACE_3D)
        FAIL_LINE(source, "the atoms have no column z, zs, zu or zsu, but the set is 3D, for %s",
                  reading->why_3d);
    if (!gives_radius(table) && isnan(reading->options->radius))
        FAIL_LINE(source, "the atoms have no radius or diameter; give --radius");
    if (!table_has(table, KEY_Z))
        atom_file_assume(source, "2D, for there is no z");
    if (!table_has(table, KEY_INERTIA) && !reading->inertia_as)
        atom_file_assume(source, "a sphere's inertia (--inertia-as)");
    reading->has_points = true;
    reading->mass_as = reading->mass_as ? reading->mass_as : SOLID_SPHERE;
    reading->inertia_as = reading->inertia_as ? reading->inertia_as : SOLID_SPHERE;
    if (is_good(reading))
        bodies_part.read(table);
    if (is_good(reading))
        unscale(source, reading->set);
}

void lammps_assume_mass(struct atom_file *source, bool has_density)
{
    if (!source->reading->options->mass_as && source->reading->set->space == SPACE_2D)
        atom_file_assume(source, "a sphere's mass (--mass-as)");
    if (!has_density && !source->reading->options->mass_as)
        atom_file_assume(source, "a density of 1");
}

void lammps_use_units(struct atom_file *source, const char *style)
{
    static const char *const styles[][3] = {
        {"si", "m", "s"},     {"cgs", "cm", "s"},          {"micro", "um", "us"},
        {"nano", "nm", "ns"}, {"metal", "angstrom", "ps"}, {"real", "angstrom", "fs"}};
    g_autofree char *word = g_strndup(style, strcspn(style, " \t,\n"));
    for (size_t k = 0; k < COUNT_OF(styles); k++) {
        if (is_one_of(word, styles[k][0])) {
            source->reading->set->units[BASE_LENGTH] = unit_named(styles[k][1]);
            source->reading->set->units[BASE_TIME] = unit_named(styles[k][2]);
        }
    }
}
