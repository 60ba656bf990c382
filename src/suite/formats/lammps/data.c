/* A LAMMPS data file: a title, a header, and then sections, of which we need four. */
#include "lammps.h"

#include "suite/util/text.h"
#include "types.h"

#include <string.h>

struct data {
    size_t atoms;
    struct atom_types types;
    bool has_count, has_bonds, has_atoms, has_spin, has_own_masses, guessed_spheres;
};

static const char sphere_columns[] = "id type diameter density x y z",
                  atomic_columns[] = "id type x y z";
static const char *const styles[][2] = {
    {"sphere", sphere_columns},          {"bpm/sphere", "id mol type diameter density x y z"},
    {"atomic", atomic_columns},          {"charge", "id type q x y z"},
    {"dipole", "id type q x y z - - -"}, {"bond", "id mol type x y z"},
    {"angle", "id mol type x y z"},      {"molecular", "id mol type x y z"},
    {"full", "id mol type q x y z"}};

/* Whether a line is some numbers and then the keyword. */
static bool states(const char *line, const char *keyword)
{
    const char *rest = line + strspn(line, " \t0123456789+-.eE");
    const size_t length = strlen(keyword);
    return rest > line && strncasecmp(rest, keyword, length) == 0 && strchr(" \t#\n", rest[length]);
}

bool is_lammps_data(const char *text)
{
    bool atoms = false, more = false;
    for (size_t k = 0; *text && k < MOST_TITLE_LINES; k++, text = after_line(text)) {
        atoms |= states(text, "atoms");
        more |= states(text, "atom types") || states(text, "xlo") || states(text, "avec");
    }
    return atoms && more;
}

static bool read_box_line(const struct lammps *lammps, struct cell *cell, struct failure *failure)
{
    static const char *const spans[] = {"xlo xhi", "ylo yhi"}, *const edges[] = {"avec", "bvec",
                                                                                 "cvec"};
    const struct record *words = &lammps->words;
    double values[3];
    for (size_t k = 0; k < COUNT_OF(spans); k++) {
        if (!words_say(words, 2, spans[k]))
            continue;
        if (!lammps_numbers(lammps, 2, values, failure))
            return false;
        cell->origin[k] = values[0];
        cell->edge[k][k] = values[1] - values[0];
    }
    for (size_t k = 0; k < COUNT_OF(edges); k++)
        if (words_say(words, 3, edges[k]))
            return lammps_numbers(lammps, 3, cell->edge[k], failure);
    if (words_say(words, 3, "abc origin"))
        return lammps_numbers(lammps, 3, cell->origin, failure);
    if (!words_say(words, 3, "xy xz yz"))
        return true;
    if (!lammps_numbers(lammps, 3, values, failure))
        return false;
    cell->edge[1][0] = values[0];
    cell->edge[2][0] = values[1];
    cell->edge[2][1] = values[2];
    return true;
}

static bool read_count_line(const struct lammps *lammps, struct data *data, struct failure *failure)
{
    static const char *const shapes[] = {"ellipsoids", "lines", "triangles", "bodies"};
    const struct record *words = &lammps->words;
    const bool some = strcmp(words->field[0], "0") != 0;
    for (size_t k = 0; k < COUNT_OF(shapes); k++)
        if (some && words_say(words, 1, shapes[k]))
            return FAIL_AT(lammps, failure, "it has %s, and Carom reads only round atoms",
                           shapes[k]);
    data->has_bonds |= some && words_say(words, 1, "bonds");
    if (words_say(words, 1, "atom types"))
        return lammps_count(lammps, "atom types", &data->types.count, failure);
    return !words_say(words, 1, "atoms") ||
           (data->has_count = lammps_count(lammps, "atoms", &data->atoms, failure));
}

static bool starts_with_number(const struct lammps *lammps)
{
    return strchr("0123456789+-.", *lammps->words.field[0]);
}

/* Leaves the first section's heading as the current line. */
static bool read_header(struct lammps *lammps, struct data *data, struct failure *failure)
{
    struct cell cell = {{-0.5, -0.5, -0.5}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    struct box *box = &lammps->reading->ids.set->box;
    text_next_line(lammps->file); /* the title */
    bool good;
    while ((good = lammps_next(lammps, failure)) &&
           (starts_with_number(lammps) || !data->has_count))
        if (!read_count_line(lammps, data, failure) || !read_box_line(lammps, &cell, failure) ||
            !lammps_box(lammps, &cell, box, failure))
            return false;
    if (lammps->at_end && !data->has_count)
        return FAIL(failure,
                    "%s:1: a data file's first line is a title, so it has no count of atoms",
                    lammps->file->path);
    lammps_assume_periodic(lammps);
    return good;
}

/* From the heading's comment, or else from the width of the first row. */
static bool find_columns(struct lammps *lammps, struct data *data, const char **columns,
                         struct failure *failure)
{
    static const char advice[] = "name its columns, as in --columns id,type,x,y,z,diameter,density";
    const char *comment = lammps->text + strcspn(lammps->text, "#\n");
    comment += strspn(comment, "# \t");
    const size_t length = strcspn(comment, " \t\n");
    for (size_t k = 0; k < COUNT_OF(styles); k++) {
        const size_t known = strlen(styles[k][0]); /* a suffix such as /kk may follow */
        *columns = styles[k][1];
        if (strncasecmp(comment, styles[k][0], known) == 0 && strchr(" \t\n/", comment[known]))
            return true;
    }
    if (length > 0)
        return FAIL_AT(lammps, failure, "Carom does not know the atom style %.*s; %s",
                       length < 40 ? (int)length : 40, comment, advice);
    if (!lammps_next(lammps, failure))
        return false;
    const size_t count = lammps->words.count;
    lammps_put_back(lammps);
    /* Style full is as wide as sphere, but has its masses by type. */
    data->guessed_spheres = (count == 7 || count == 10) && !data->has_bonds && !data->types.mass;
    *columns = data->guessed_spheres ? sphere_columns : atomic_columns;
    if (!data->guessed_spheres && count != 5 && count != 8)
        return FAIL_AT(lammps, failure, "no style follows Atoms, and several have %zu columns; %s",
                       count, advice);
    lammps_assume(lammps, data->guessed_spheres ? "atom style sphere (--columns)"
                                                : "atom style atomic (--columns)");
    return true;
}

static bool read_atoms(struct lammps *lammps, struct data *data, struct failure *failure)
{
    const char *columns = lammps->reading->options->columns;
    const struct table *table = &lammps->table;
    if (data->has_atoms)
        return FAIL_AT(lammps, failure, "%s", "this is a second section of Atoms");
    if ((!columns && !find_columns(lammps, data, &columns, failure)) ||
        !lammps_open_rows(lammps, columns, data->atoms, failure))
        return false;
    data->has_atoms = lammps->may_have_images = true;
    data->has_spin = gives_radius(table);
    data->has_own_masses = gives_mass(table) || table_has(table, KEY_DENSITY);
    if (data->has_own_masses && !gives_mass(table))
        lammps_assume_mass(lammps, true);
    return (data->has_own_masses || types_watch_atoms(&data->types, lammps, failure)) &&
           lammps_read_atoms(lammps, failure);
}

static bool read_velocities(struct lammps *lammps, const struct data *data, struct failure *failure)
{
    struct table *table = &lammps->table;
    const struct ids *ids = &lammps->reading->ids;
    if (!data->has_atoms)
        return FAIL_AT(lammps, failure, "%s", "Velocities must come after Atoms");
    lammps->may_have_images = false;
    if (!lammps_open_rows(lammps,
                          data->has_spin ? "id vx vy vz omegax omegay omegaz" : "id vx vy vz",
                          data->atoms, failure))
        return false;
    enum row_status status;
    while ((status = table_next(table, failure)) == ROW_READ) {
        const size_t row = ids_find(ids, table_text(table, KEY_ID));
        if (row == SIZE_MAX)
            return table_refuse(table, KEY_ID, "no atom has that id", failure);
        if (!read_motion(table, ids->set, row, failure))
            return false;
    }
    return status == ROW_END;
}

static bool is_heading(const struct lammps *lammps, const char *heading, size_t words)
{
    return lammps->words.count == words && words_say(&lammps->words, 0, heading);
}

static bool read_sections(struct lammps *lammps, struct data *data, struct failure *failure)
{
    bool good = true, after_known = false;
    do {
        if (after_known && starts_with_number(lammps))
            return FAIL_AT(lammps, failure, "%s", "the section has more rows than the header says");
        after_known = true;
        if (is_heading(lammps, "Atoms", 1))
            good = read_atoms(lammps, data, failure);
        else if (is_heading(lammps, "Velocities", 1))
            good = read_velocities(lammps, data, failure);
        else if (is_heading(lammps, "Masses", 1))
            good = types_read_masses(&data->types, lammps, failure);
        else if (is_heading(lammps, "Atom Type Labels", 3))
            good = types_read_labels(&data->types, lammps, failure);
        else
            after_known = false;
    } while (good && lammps_next(lammps, failure));
    return good && lammps->at_end && text_is_sound(lammps->file, failure);
}

static bool settle_masses(struct lammps *lammps, const struct data *data, struct failure *failure)
{
    const char *path = lammps->file->path;
    if (!data->has_atoms)
        return FAIL(failure, "%s: the data file has no section of Atoms", path);
    if (data->guessed_spheres && data->types.mass)
        return FAIL(failure,
                    "%s: no style follows Atoms, and it may be sphere or full; write the style "
                    "after a #, or use --columns",
                    path);
    if (data->types.mass && data->types.of_atom)
        return types_give_masses(&data->types, lammps->reading, failure);
    if (!data->has_own_masses)
        lammps_assume_mass(lammps, false);
    return true;
}

bool read_data(struct lammps *lammps, struct failure *failure)
{
    struct data data = {.atoms = 0};
    lammps->file->keep = false;
    lammps->file->doing = "reading";
    const bool good = read_header(lammps, &data, failure) &&
                      read_sections(lammps, &data, failure) &&
                      settle_masses(lammps, &data, failure);
    types_release(&data.types);
    return good;
}
