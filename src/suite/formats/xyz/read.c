/* XYZ files: frames, each of a count, a comment and the atoms. In extended XYZ, as ASE and OVITO
 * write it, the comment gives the box and names the columns. */
#include "suite/formats/atoms/atom_file.h"

#include <ctype.h>
#include <math.h>

enum { NAME_BYTES = 48 };
static const char blanks[] = " \t", plain_properties[] = "species:S:1:pos:R:3";

/* The keys of the components, by how many there are. */
static const struct {
    const char *names;
    size_t count;
    int keys[3];
} known_properties[] = {
    {"pos position positions", 3, {KEY_X, KEY_Y, KEY_Z}},
    {"pos position positions", 2, {KEY_X, KEY_Y}},
    {"velo vel velocity velocities", 3, {BODY_VX, BODY_VY, BODY_VZ}},
    {"velo vel velocity velocities", 2, {BODY_VX, BODY_VY}},
    {"omega angular_velocity angularvelocity", 3, {BODY_OMEGA_X, BODY_OMEGA_Y, BODY_OMEGA_Z}},
    {"masses", 1, {KEY_MASS}},
    {"radii", 1, {KEY_RADIUS}},
};

static bool is_count(const char *line)
{
    line += strspn(line, blanks);
    const size_t digits = strspn(line, "0123456789");
    return digits > 0 && line[digits + strspn(line + digits, blanks)] == '\n';
}

/* Past a key or a value, which quotes or brackets may carry over blanks. */
static const char *skip_token(const char *text, const char *stops)
{
    char quote = 0;
    for (int depth = 0; *text != '\n' && (quote || depth > 0 || !strchr(stops, *text)); text++) {
        if (*text == '\\' && text[1] != '\n')
            text++;
        else if (quote)
            quote = *text == quote ? 0 : quote;
        else if (*text == '"' || (*text == '\'' && text[-1] == '='))
            quote = *text;
        else
            depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
    }
    return text;
}

/* The value in key=value, or null. */
static const char *find_value(const char *line, const char *key)
{
    while (*(line += strspn(line, blanks)) != '\n') {
        const char *name = line + (*line == '"'), *end = skip_token(line + (*line == '\''), " \t=");
        line = end + strspn(end, blanks);
        if (*line != '=')
            continue;
        line += 1 + strspn(line + 1, blanks);
        if (strncasecmp(name, key, strlen(key)) == 0 && strchr("\" \t=", name[strlen(key)]))
            return line;
        line = skip_token(line, blanks);
    }
    return NULL;
}

static bool is_plain_row(const char *line)
{
    char *end;
    line += strspn(line, blanks);
    const char *numbers = line + strcspn(line, " \t\n");
    for (size_t k = 0; k < 3; k++, numbers = end) {
        numbers += strspn(numbers, blanks);
        if (*numbers == '\n' || isnan(strtod(numbers, &end)) || end == numbers ||
            !strchr(" \t\n", *end))
            return false;
    }
    return isalpha((unsigned char)*line);
}

static bool names_x_and_y(const char *line)
{
    g_autofree char *rest = g_strndup(line, strcspn(line, "\n"));
    bool has_x = false, has_y = false;
    for (char *next = rest, *word; (word = strtok_r(next, " \t#", &next));) {
        const int key = heading_parse(word, bodies_part.keys[SPACE_2D], BODY_KEYS).key;
        has_x |= key == KEY_X;
        has_y |= key == KEY_Y;
    }
    return has_x && has_y;
}

/* A table may also open with a number, so a plain file must have just that many rows. */
static bool is_xyz(const char *text)
{
    const char *const start = text;
    while (*text && text[strspn(text, blanks)] == '\n')
        text = after_line(text);
    const char *comment = *text && is_count(text) ? after_line(text) : "";
    if (!*comment || find_value(comment, "Properties") || find_value(comment, "Lattice"))
        return *comment;
    /* LAMMPS writes this, and numbers for the species. */
    if (strncmp(comment + strspn(comment, blanks), "Atoms. Timestep", 15) == 0)
        return true;
    const unsigned long long count = strtoull(text, NULL, 10);
    const char *line = after_line(comment);
    if (!*line || !is_plain_row(line) || is_plain_row(comment) || names_x_and_y(comment))
        return false;
    size_t rows = 0;
    for (; *line && is_plain_row(line); line = after_line(line))
        rows++;
    return rows == count || (rows < count && !*line && (size_t)(line - start) >= TEXT_LOOK_AHEAD);
}

/* The items of a value such as "1 0 0", [1, 0, 0] or "T T F". False unless there are so many. */
static bool read_items(const char *value, size_t count, double *items)
{
    g_autofree char *rest = g_strndup(value, (size_t)(skip_token(value, blanks) - value));
    size_t found = 0;
    for (char *next = rest, *word; (word = strtok_r(next, " \t,\"'[]{}", &next)); found++) {
        if (found == count)
            return false;
        items[found] = is_one_of(word, "t true");
        if (!is_one_of(word, "t true f false") &&
            !(parse_real(word, &items[found]) && isfinite(items[found])))
            return false;
    }
    return found == count;
}

static void read_box(const struct atom_file *source, struct frame *frame)
{
    const char *lattice = find_value(source->text, "Lattice"),
               *pbc = find_value(source->text, "pbc"), *origin = find_value(source->text, "Origin");
    double edges[9] = {0}, periodic[3] = {0};
    if (lattice && !read_items(lattice, 9, edges))
        FAIL_LINE(source, "Lattice must hold 9 numbers");
    if (lattice && origin && !read_items(origin, 3, frame->origin))
        FAIL_LINE(source, "Origin must hold 3 numbers");
    if (pbc && !read_items(pbc, 3, periodic))
        FAIL_LINE(source, "pbc must hold T or F three times");
    frame->is_general = true;
    frame->says_periodic = pbc || !lattice;
    for (size_t k = 0; k < 3; k++)
        frame->periodic[k] = periodic[k] != 0;
    if (!source->reading->options->has_box)
        memcpy(frame->edge, edges, sizeof edges);
    atom_file_check_box(source, frame);
}

/* Takes the next NAME:TYPE:COUNT. False at the end, which a fault also brings. */
static bool next_property(const char **text, char name[NAME_BYTES], size_t *count)
{
    const size_t length = strcspn(*text, ": \t\n\"");
    const char *type = *text + length;
    char *end;
    if (length == 0 || *type != ':' || !isalpha((unsigned char)type[1]) || type[2] != ':' ||
        !isdigit((unsigned char)type[3]))
        return false;
    *count = strtoul(type + 3, &end, 10);
    if (*count < 1 || *count > MOST_FIELDS)
        return false;
    *name = '\0';
    append(name, NAME_BYTES, "%.*s", (int)length, *text);
    *text = end + (*end == ':');
    return true;
}

static const char *properties_of(const char *comment)
{
    const char *value = find_value(comment, "Properties");
    return value ? value + (*value == '"' || *value == '\'') : plain_properties;
}

static void read_header(struct atom_file *source, struct frame *frame)
{
    frame->atoms = atom_file_count(source, "atoms");
    /* The comment may be blank. At the end, the other call words the fault. */
    if (!is_good(source->reading) || !(source->text = text_next_line(source->file))) {
        atom_file_next_line(source);
        return;
    }
    source->line++;
    char name[NAME_BYTES];
    const char *properties = properties_of(source->text);
    for (size_t count; next_property(&properties, name, &count);)
        frame->columns += count;
    if (frame->columns == 0 || frame->columns > MOST_FIELDS || !strchr(" \t\n\"'", *properties))
        FAIL_LINE(source, "Properties must be a list of NAME:TYPE:COUNT, for up to 1024 columns");
    read_box(source, frame);
}

static void map_property(struct atom_file *source, const char *name, size_t count)
{
    struct table *table = &source->table;
    const int *keys = NULL;
    for (size_t k = 0; k < COUNT_OF(known_properties); k++)
        if (known_properties[k].count == count && is_one_of(name, known_properties[k].names))
            keys = known_properties[k].keys;
    const struct heading heading = table_heading(table, name);
    /* Z is the atomic number. */
    if (!keys && count == 1 && heading.key >= 0 && !heading.has_suffix && strcmp(name, "Z") != 0)
        keys = &heading.key;
    for (size_t k = 0; k < count; k++) {
        g_autofree char *component = g_strdup_printf(count > 1 ? "%s_%zu" : "%s", name, k + 1);
        if (!keys)
            atom_rows_carry(source, component, is_one_of(name, "species type Z force forces"));
        else if (table_has(table, (size_t)keys[k]))
            FAIL_LINE(source, "two columns give %s; remove one", key_name(table, (size_t)keys[k]));
        else
            table_add_field(table, component, keys[k]);
    }
}

/* A mass of 0 is refused next, by its own name. */
static void divide_by_mass(struct atom_file *source)
{
    struct table *table = &source->table;
    table->scale[BODY_VX] = table->scale[BODY_VY] = table->scale[BODY_VZ] =
        (struct scale){1, table_number(table, KEY_MASS, 0)};
}

static void map_properties(struct atom_file *source, const char *properties)
{
    struct table *table = &source->table;
    char name[NAME_BYTES];
    int momenta = -1; /* which ASE writes in place of velocities */
    for (size_t count; next_property(&properties, name, &count);) {
        const bool are_momenta = count == 3 && is_one_of(name, "momenta");
        momenta = are_momenta ? (int)table->field_count : momenta;
        for (size_t k = 0; are_momenta && k < count; k++)
            table_add_field(table, "", -1)->is_carried = false;
        if (!are_momenta)
            map_property(source, name, count);
    }
    if (momenta < 0 || table_has(table, BODY_VX))
        return;
    for (int k = 0; k < 3; k++)
        table->field_of[space_3d.velocity[k]] = momenta + k;
    source->on_row = divide_by_mass;
    if (!table_has(table, KEY_MASS))
        FAIL_LINE(source,
                  "momenta need a column of masses, for Carom does not know those of the elements");
}

static void name_columns(struct atom_file *source, const char *comment)
{
    if (source->reading->options->columns)
        table_name_columns(&source->table, source->reading->options->columns);
    else
        map_properties(source, properties_of(comment));
}

static void read_atoms(struct atom_file *source)
{
    struct table *table = &source->table;
    /* The format has no way to leave z out. */
    if (leaves_solid_open(table))
        atom_file_assume(source, "2D, with discs, for the atoms lie in one plane (--dimensions)");
    source->reading->knows_dimensions = true;
    if (!gives_radius(table) && !table_has(table, KEY_LENGTH) &&
        isnan(source->reading->options->radius))
        FAIL_LINE(source, "the atoms have no radius or diameter; give --radius, or --columns");
    if (is_good(source->reading))
        bodies_part.read(table);
}

const struct atom_format xyz = {is_xyz,   read_chosen_frame, name_columns, NULL,
                                is_count, read_header,       read_atoms};
