/* A LAMMPS data file: a title, a header, and then sections, of which we need four. */
#include "atoms.h"

#include "suite/set/shape.h"

/* It is checked only once an atom takes it. */
struct type_mass {
    double value;
    size_t line;
};

struct data {
    size_t types;
    bool has_count, has_bonds, has_atoms, has_spin, has_own_masses, guessed_style, guessed_spheres;
    /* Atoms with no density have the mass of their type, whose section may come later. */
    int type_field;
    struct type_mass *mass;
    uint32_t *type_of; /* each atom's, from 0 */
    GHashTable *type_of_label;
};

static const char advice[] = "name its columns, as in --columns id,type,x,y,z,diameter,density";
static const char sphere_columns[] = "id type diameter density x y z",
                  atomic_columns[] = "id type x y z";
static const char *const styles[][2] = {
    {"sphere", sphere_columns},          {"bpm/sphere", "id mol type diameter density x y z"},
    {"atomic", atomic_columns},          {"charge", "id type q x y z"},
    {"dipole", "id type q x y z - - -"}, {"bond", "id mol type x y z"},
    {"angle", "id mol type x y z"},      {"molecular", "id mol type x y z"},
    {"full", "id mol type q x y z"}};

/* Whether a line is some numbers and then the keyword. */
static bool is_header_line(const char *line, const char *keyword)
{
    const char *rest = line + strspn(line, " \t0123456789+-.eE");
    const size_t length = strlen(keyword);
    return rest > line && strncasecmp(rest, keyword, length) == 0 && strchr(" \t#\n", rest[length]);
}

static bool is_data(const char *text)
{
    bool atoms = false, more = false;
    for (size_t k = 0; *text && k < MOST_TITLE_LINES; k++, text = after_line(text)) {
        atoms |= is_header_line(text, "atoms");
        more |= is_header_line(text, "atom types") || is_header_line(text, "xlo") ||
                is_header_line(text, "avec");
    }
    return atoms && more;
}

static void read_box_line(const struct atom_file *source, struct frame *frame)
{
    static const char *const spans[] = {"xlo xhi", "ylo yhi", "zlo zhi"};
    static const char *const edges[] = {"avec", "bvec", "cvec"};
    const struct record *words = &source->words;
    double values[3] = {0};
    for (size_t k = 0; k < 3; k++) {
        if (words_match(words, 2, spans[k])) {
            atom_file_numbers(source, 2, values);
            frame->origin[k] = values[0];
            frame->edge[k][k] = values[1] - values[0];
        } else if (words_match(words, 3, edges[k])) {
            atom_file_numbers(source, 3, frame->edge[k]);
            frame->is_general = true;
        }
    }
    if (words_match(words, 3, "abc origin"))
        atom_file_numbers(source, 3, frame->origin);
    if (words_match(words, 3, "xy xz yz")) {
        atom_file_numbers(source, 3, values);
        frame->edge[1][0] = values[0];
        frame->edge[2][0] = values[1];
        frame->edge[2][1] = values[2];
        frame->is_triclinic = true;
    }
    atom_file_check_box(source, frame);
}

static void read_count_line(struct atom_file *source, struct data *data)
{
    const struct record *words = &source->words;
    const char *counted =
        words->count > 1 && strcmp(words->field[0], "0") != 0 ? words->field[1] : "";
    if (is_one_of(counted, "ellipsoids lines triangles bodies"))
        FAIL_LINE(source, "it has %s, and Carom reads only round atoms", counted);
    data->has_bonds |= is_one_of(counted, "bonds");
    if (words_match(words, 1, "atom types"))
        data->types = atom_file_count(source, "atom types");
    if (words_match(words, 1, "atoms")) {
        source->frame.atoms = atom_file_count(source, "atoms");
        data->has_count = true;
    }
}

static bool starts_with_number(const struct atom_file *source)
{
    return strchr("0123456789+-.", *source->words.field[0]);
}

/* Leaves the first section's heading as the current line. */
static bool read_header(struct atom_file *source, struct data *data)
{
    static const char said[] = ", units = "; /* in the title that write_data gives */
    const char *title = text_next_line(source->file),
               *units = title ? memmem(title, strcspn(title, "\n"), said, strlen(said)) : NULL;
    if (units)
        lammps_use_units(source, units + strlen(said));
    source->frame =
        (struct frame){.origin = {-0.5, -0.5, -0.5}, .edge = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    while (atom_file_find_line(source) && (starts_with_number(source) || !data->has_count)) {
        read_count_line(source, data);
        read_box_line(source, &source->frame);
    }
    if (!data->has_count)
        return FAIL_AT(&source->reading->fault, source->file->path, 1,
                       "a data file's first line is a title, so it has no count of atoms");
    return source->at_end ? FAIL_LINE(source, "the file is cut short here")
                          : is_good(source->reading);
}

/* By its number or its label, and from 0. */
static uint32_t type_in_field(const struct atom_file *source, const struct data *data, int field)
{
    const char *word = source->words.field[field];
    const char *labelled = g_hash_table_lookup(data->type_of_label, word);
    uint64_t number;
    if ((parse_whole(word, &number) || (labelled && parse_whole(labelled, &number))) &&
        number >= 1 && number <= data->types)
        return (uint32_t)(number - 1);
    FAIL_LINE(source, "type is %.60s; the header has %zu atom types (column %d)", word, data->types,
              field + 1);
    return 0;
}

/* In a section that has a value for each. */
static bool next_type(struct atom_file *source, const struct data *data, uint32_t *type)
{
    if (atom_file_next_line(source) && source->words.count < 2)
        FAIL_LINE(source, "the section needs a value for each of %zu types", data->types);
    *type = is_good(source->reading) ? type_in_field(source, data, 0) : 0;
    return is_good(source->reading);
}

static void read_labels(struct atom_file *source, struct data *data)
{
    uint32_t type;
    for (size_t k = 0; k < data->types && next_type(source, data, &type); k++)
        g_hash_table_insert(data->type_of_label, g_strdup(source->words.field[1]),
                            g_strdup_printf("%u", type + 1));
}

static void read_type_masses(struct atom_file *source, struct data *data)
{
    uint32_t type;
    if (data->mass)
        FAIL_LINE(source, "the file has this section twice");
    else if (!text_could_hold(source->file, data->types))
        FAIL_LINE(source, "the file is too small for its count of atom types");
    else if (!(data->mass = calloc(data->types + 1, sizeof *data->mass)))
        FAIL_LINE(source, "out of memory");
    for (size_t k = 0; data->mass && k < data->types && next_type(source, data, &type); k++) {
        const char *word = source->words.field[1];
        if (data->mass[type].line != 0)
            FAIL_LINE(source, "type %u has a mass already", type + 1);
        if (!parse_real(word, &data->mass[type].value))
            FAIL_LINE(source, "mass is %.60s; it must be a number (column 2)", word);
        data->mass[type].line = source->line;
    }
}

/* From the heading's comment, or else from the width of the first row. */
static const char *find_columns(struct atom_file *source, struct data *data)
{
    const char *comment = source->text + strcspn(source->text, "#\n");
    comment += strspn(comment, "# \t");
    const size_t length = strcspn(comment, " \t\n");
    for (size_t k = 0; k < COUNT_OF(styles); k++) {
        const size_t known = strlen(styles[k][0]); /* a suffix such as /kk may follow */
        if (strncasecmp(comment, styles[k][0], known) == 0 && strchr(" \t\n/", comment[known]))
            return styles[k][1];
    }
    if (length > 0)
        FAIL_LINE(source, "Carom does not know the atom style %.*s; %s", (int)MIN(length, 40),
                  comment, advice);
    text_mark(source->file);
    const size_t count = atom_file_next_line(source) ? source->words.count : 0;
    text_return_to_mark(source->file);
    data->guessed_style = true;
    /* Style full is as wide as sphere, but has its masses by type. */
    data->guessed_spheres = (count == 7 || count == 10) && !data->has_bonds && !data->mass;
    if (!data->guessed_spheres && count != 5 && count != 8)
        FAIL_LINE(source, "no style follows Atoms, and several have %zu columns; %s", count,
                  advice);
    atom_file_assume(source, data->guessed_spheres ? "atom style sphere (--columns)"
                                                   : "atom style atomic (--columns)");
    return data->guessed_spheres ? sphere_columns : atomic_columns;
}

/* They count crossings of the box, which a 2D run never makes in z. LAMMPS holds each in 10 bits
 * unless it is built for more. */
static bool are_image_flags(const struct atom_file *source, const char *const words[3],
                            bool is_guess)
{
    for (size_t k = 0; k < 3; k++) {
        const double most = k < set_space(source->reading->set)->dimensions ? 512 : 0;
        double flag;
        if (!parse_real(words[k], &flag) ||
            (flag != 0 && (strpbrk(words[k], ".eEiI") || (is_guess && fabs(flag) > most))))
            return false;
    }
    return true;
}

/* A style with other columns may be just as wide, so the values must fit too. */
static void inspect_atom(struct atom_file *source)
{
    const struct data *data = source->context;
    const struct box *box = &source->reading->set->box;
    const char *const *last = &source->words.field[source->table.field_count];
    double z;
    if (!source->reading->options->columns && source->words.count > source->table.field_count &&
        !are_image_flags(source, last, data->guessed_style))
        FAIL_LINE(source,
                  "%.20s %.20s %.20s are not image flags, so the atoms have some other style; %s",
                  last[0], last[1], last[2], advice);
    if (data->guessed_style && parse_real(table_text(&source->table, KEY_Z), &z) && z != 0 &&
        !box->is_turned && (z < box->z || z > box->z + box->lz))
        FAIL_LINE(source, "z would be %g, outside the box, so the atoms have some other style; %s",
                  z, advice);
    if (data->type_of)
        data->type_of[source->rows_read] = type_in_field(source, data, data->type_field);
}

static bool is_heading(const struct atom_file *source, const char *heading, size_t words)
{
    return source->words.count == words && words_match(&source->words, 0, heading);
}

static void open_velocities(struct atom_file *source, bool has_spin)
{
    source->may_have_images = false;
    atom_rows_open(source, has_spin ? "id vx vy vz omegax omegay omegaz" : "id vx vy vz");
}

/* Atoms in one plane may still move out of it. */
static void search_velocities(struct atom_file *source)
{
    while (atom_file_next_line(source) && !is_heading(source, "Velocities", 1))
        continue;
    open_velocities(source, gives_radius(&source->table));
    search_table(&source->table);
    source->may_have_images = true;
}

static void read_atoms(struct atom_file *source, struct data *data)
{
    const struct table *table = &source->table;
    const char *columns = source->reading->options->columns;
    if (data->has_atoms) {
        FAIL_LINE(source, "this is a second section of Atoms");
        return;
    }
    data->has_atoms = source->may_have_images = true;
    atom_rows_open_bodies(source, columns ? columns : find_columns(source, data));
    source->on_row = inspect_atom;
    data->has_spin = gives_radius(table);
    data->has_own_masses = gives_mass(table) || table_has(table, KEY_DENSITY);
    data->type_field = table_find_carried(table, &(struct key){.name = KEY_NAME("type")});
    if (data->has_own_masses && !gives_mass(table))
        lammps_assume_mass(source, true);
    if (!data->has_own_masses && data->type_field >= 0 &&
        !(data->type_of = calloc(table->most_rows + 1, sizeof *data->type_of)))
        FAIL_LINE(source, "out of memory");
    lammps_read_atoms(source);
}

static void read_velocities(struct atom_file *source, const struct data *data)
{
    struct table *table = &source->table;
    if (!data->has_atoms)
        FAIL_LINE(source, "Velocities must come after Atoms");
    open_velocities(source, data->has_spin);
    while (table_next(table)) {
        const size_t row =
            ids_find(source->reading->ids, source->reading->set, table_text(table, KEY_ID));
        if (row == SIZE_MAX)
            table_refuse(table, KEY_ID, "no atom has that id");
        else
            read_motion(table, row);
    }
}

static void read_sections(struct atom_file *source, struct data *data)
{
    bool after_known = false;
    do {
        if (after_known && starts_with_number(source))
            FAIL_LINE(source, "the section has more rows than the header says");
        after_known = true;
        if (is_heading(source, "Atoms", 1))
            read_atoms(source, data);
        else if (is_heading(source, "Velocities", 1))
            read_velocities(source, data);
        else if (is_heading(source, "Masses", 1))
            read_type_masses(source, data);
        else if (is_heading(source, "Atom Type Labels", 3))
            read_labels(source, data);
        else
            after_known = false;
    } while (atom_file_find_line(source));
}

static void give_masses_by_type(struct reading *reading, const struct data *data)
{
    struct set *set = reading->set;
    for (size_t row = 0; row < set->bodies && is_good(reading); row++) {
        const struct type_mass *mass = &data->mass[data->type_of[row]];
        const double m = 1 / mass->value, i = inverse_inertia_of(reading, row, m);
        if (!is_mass(mass->value))
            failure_note(&reading->fault, set->body_origin.path, mass->line,
                         "mass is %g; it must be from 2^-100 to 2^100 (column 2)", mass->value);
        if (!is_mass(1 / i))
            failure_note(&reading->fault, set->body_origin.path, set->body_origin.line[row],
                         "the inertia is outside 2^-100 to 2^100; use other units");
        reals_put(set->body[BODY_INV_MASS], row, m);
        reals_put(set->body[BODY_INV_INERTIA], row, i);
    }
}

static void read_data(struct atom_file *source)
{
    struct reading *reading = source->reading;
    const char *path = source->file->path;
    struct data data = {.type_of_label =
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    source->context = &data;
    source->file->keep = false;
    source->file->doing = "reading";
    if (read_header(source, &data))
        read_sections(source, &data);
    if (!data.has_atoms)
        failure_note(&reading->fault, path, NO_LINE, "the data file has no section of Atoms");
    if (data.guessed_spheres && data.mass)
        failure_note(&reading->fault, path, NO_LINE,
                     "no style follows Atoms, and it may be sphere or full; write the style after "
                     "a #, or use --columns");
    if (data.mass && data.type_of)
        give_masses_by_type(reading, &data);
    else if (!data.has_own_masses)
        lammps_assume_mass(source, false);
    atom_file_check_deformation(source, NULL);
    if (data.has_bonds)
        WARN_AT(reading, path, NO_LINE,
                "Carom has no bonds, so bonded atoms are solved as free bodies");
    source->context = NULL;
    free(data.mass);
    free(data.type_of);
    g_hash_table_unref(data.type_of_label);
}

const struct atom_format lammps_data = {is_data, read_data, lammps_name_columns,
                                        .search_further = search_velocities};
