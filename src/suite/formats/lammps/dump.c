/* A LAMMPS dump: frames, each of some items and then its atoms. */
#include "atoms.h"

#include <math.h>

static bool is_item(const char *line)
{
    line += strspn(line, " \t");
    return *line >= 'I' && strncasecmp(line, "ITEM:", 5) == 0;
}

static bool is_dump(const char *text)
{
    size_t items = 0;
    bool is_known = false;
    for (size_t k = 0; *text && k < MOST_TITLE_LINES; k++, text = after_line(text)) {
        if (!is_item(text))
            continue;
        const char *name = strchr(text, ':') + 1;
        name += strspn(name, " \t");
        is_known |= strncasecmp(name, "TIMESTEP", 8) == 0 || strncasecmp(name, "NUMBER", 6) == 0;
        items += k == 0 ? 2 : 1;
    }
    return is_known && items > 1; /* a table's title might have one such line */
}

/* A tilted box is given by the upright one around it. */
static void read_bounds(struct atom_file *source, struct frame *frame)
{
    const struct record *words = &source->words;
    frame->is_general = words_match(words, 3, "abc origin");
    frame->is_triclinic = frame->is_general || words_match(words, 3, "xy xz yz");
    const size_t flags = frame->is_general ? 5 : frame->is_triclinic ? 6 : 3;
    frame->says_periodic = words->count >= flags + 2;
    for (size_t k = 0; k < 3; k++)
        frame->periodic[k] = words_match(words, flags + k, "pp");

    double row[3][4] = {{0}};
    for (size_t k = 0; k < 3 && atom_file_next_line(source); k++)
        atom_file_numbers(source, 2 + frame->is_triclinic + frame->is_general, row[k]);
    const double xy = row[0][2], xz = row[1][2], yz = row[2][2];
    const double left = row[0][0] - fmin(xy, 0) - fmin(xz, 0),
                 right = row[0][1] - fmax(xy, 0) - fmax(xz, 0), front = row[1][0] - fmin(yz, 0),
                 back = row[1][1] - fmax(yz, 0);
    const double tilted[3][4] = {{right - left, 0, 0, left},
                                 {xy, back - front, 0, front},
                                 {xz, yz, row[2][1] - row[2][0], row[2][0]}};
    for (size_t k = 0; k < 3; k++) {
        const double *edge_and_origin = frame->is_general ? row[k] : tilted[k];
        memcpy(frame->edge[k], edge_and_origin, sizeof frame->edge[k]);
        frame->origin[k] = edge_and_origin[3];
    }
    atom_file_check_box(source, frame);
}

/* Up to "ITEM: ATOMS". Other items are passed over, but may be why one is missing. */
static void read_items(struct atom_file *source, struct frame *frame)
{
    const struct record *words = &source->words;
    const size_t first_line = source->line;
    bool has_count = false, has_box = false;
    char stray[120] = "";
    for (; is_good(source->reading) && !words_match(words, 0, "ITEM: ATOMS");
         atom_file_next_line(source)) {
        if (words_match(words, 0, "ITEM: TIMESTEP") && atom_file_next_line(source)) {
            g_strlcpy(frame->timestep, words->field[0], sizeof frame->timestep);
        } else if (words_match(words, 0, "ITEM: UNITS") && atom_file_next_line(source)) {
            lammps_use_units(source, words->field[0]);
        } else if (words_match(words, 0, "ITEM: NUMBER OF ATOMS") && atom_file_next_line(source)) {
            frame->atoms = atom_file_count(source, "atoms");
            has_count = true;
        } else if (words_match(words, 0, "ITEM: NUMBER OF") && words->count > 3) {
            FAIL_LINE(source, "this dump lists %.40s, and Carom reads dumps of atoms",
                      words->field[3]);
        } else if (words_match(words, 0, "ITEM: BOX BOUNDS")) {
            read_bounds(source, frame);
            has_box = true;
        } else if (words_match(words, 0, "ITEM: TIME")) {
            atom_file_next_line(source);
        } else if (!*stray) {
            append(stray, sizeof stray, "; line %zu, \"%.*s\", is not understood", source->line,
                   (int)MIN(strcspn(source->text, "\n"), 60), source->text);
        }
    }
    frame->columns = words->count - 2;
    if (!has_count || !has_box)
        FAIL_LINE(source, "the frame that starts at line %zu has no ITEM: %s before its atoms%s",
                  first_line, has_count ? "BOX BOUNDS" : "NUMBER OF ATOMS", stray);
}

static void name_columns(struct atom_file *source, const char *item)
{
    const char *columns = source->reading->options->columns;
    lammps_name_columns(source, columns ? columns : strcasestr(item, "ATOMS") + strlen("ATOMS"));
}

static void read_atoms(struct atom_file *source)
{
    if (!gives_mass(&source->table))
        lammps_assume_mass(source, table_has(&source->table, KEY_DENSITY));
    lammps_read_atoms(source);
}

const struct atom_format lammps_dump = {is_dump, read_chosen_frame, name_columns, NULL,
                                        is_item, read_items,        read_atoms};
