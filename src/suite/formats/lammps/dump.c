#include "dump.h"

#include "atoms.h"
#include "suite/util/text.h"

#include <math.h>
#include <string.h>

struct frame {
    char timestep[24];
    size_t atoms;
    struct box box;
    bool has_count, has_box, says_periodic;
};

enum frame_status { FRAME_WHOLE, FRAME_NONE, FRAME_CUT, FRAME_FAILED };

static bool is_item(const char *line)
{
    return strncasecmp(line + strspn(line, " \t"), "ITEM:", 5) == 0;
}

bool is_lammps_dump(const char *text)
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
static bool read_bounds(struct atom_file *source, struct frame *frame, struct failure *failure)
{
    const struct record *words = &source->words;
    const bool tilted = words_match(words, 3, "xy xz yz"),
               general = words_match(words, 3, "abc origin");
    const size_t flags = tilted ? 6 : general ? 5 : 3;
    frame->has_box = true;
    frame->says_periodic = words->count >= flags + 2;
    for (size_t k = 0; k < 2; k++)
        frame->box.periodic[k] = words_match(words, flags + k, "pp");

    double row[3][4] = {{0}};
    for (size_t k = 0; k < 3; k++)
        if (!atom_file_next_line(source, failure) || !atom_file_numbers(source,
                                                                        general  ? 4
                                                                        : tilted ? 3
                                                                                 : 2,
                                                                        row[k], failure))
            return false;
    const double xy = row[0][2], left = row[0][0] - fmin(xy, 0), right = row[0][1] - fmax(xy, 0);
    struct cell cell = {
        {left, row[1][0], 0},
        {{right - left, 0, 0}, {xy, row[1][1] - row[1][0], 0}, {row[1][2], row[2][2], 0}}};
    for (size_t k = 0; general && k < 3; k++) {
        memcpy(cell.edge[k], row[k], sizeof cell.edge[k]);
        cell.origin[k] = row[k][3];
    }
    return atom_file_box(source, &cell, &frame->box, failure);
}

/* From the frame's first line, which is current, to its "ITEM: ATOMS". Items such as UNITS and
 * TIME are passed over. */
static bool read_items(struct atom_file *source, struct frame *frame, struct failure *failure)
{
    const struct record *words = &source->words;
    bool good = true;
    *frame = (struct frame){.timestep = "unknown"};
    while (good && !words_match(words, 0, "ITEM: ATOMS")) {
        if (words_match(words, 0, "ITEM: TIMESTEP")) {
            *frame->timestep = '\0';
            if ((good = atom_file_next_line(source, failure)))
                append(frame->timestep, sizeof frame->timestep, "%s", words->field[0]);
        } else if (words_match(words, 0, "ITEM: NUMBER OF ATOMS")) {
            frame->has_count = good = atom_file_next_line(source, failure) &&
                                      atom_file_count(source, "atoms", &frame->atoms, failure);
        } else if (words_match(words, 0, "ITEM: NUMBER OF") && words->count > 3) {
            good = FAIL_AT(source, failure, "this dump lists %.40s, and Carom reads dumps of atoms",
                           words->field[3]);
        } else if (words_match(words, 0, "ITEM: BOX BOUNDS")) {
            good = read_bounds(source, frame, failure);
        }
        good = good && atom_file_next_line(source, failure);
    }
    return good && ((frame->has_count && frame->has_box) ||
                    FAIL_AT(source, failure, "the frame has no ITEM: %s",
                            frame->has_count ? "BOX BOUNDS" : "NUMBER OF ATOMS"));
}

/* Whether a fault on the current line is only the file's stopping in the middle. */
static enum frame_status cut_or_failed(struct atom_file *source, struct failure *failure)
{
    struct text_file sound = *source->file;
    const bool is_last = !*text_look_ahead(source->file, 1);
    sound.truncated = false;
    return text_check(&sound, failure) &&
                   (source->at_end || (is_last && source->file->lacks_last_newline))
               ? FRAME_CUT
               : FRAME_FAILED;
}

/* Moves to the first line of the next frame. */
static enum frame_status find_frame(struct atom_file *source, bool first, struct failure *failure)
{
    while (atom_file_next_line(source, failure)) {
        if (is_item(source->text))
            return FRAME_WHOLE;
        if (!first) {
            (void)FAIL_AT(source, failure, "%s", "the frame has more rows than its count of atoms");
            return *source->text == 'I' ? cut_or_failed(source, failure) : FRAME_FAILED;
        }
    }
    return source->at_end && text_check(source->file, failure) ? FRAME_NONE
                                                               : cut_or_failed(source, failure);
}

/* Only the last row is split, to see that all of it is there. */
static bool skip_atoms(struct atom_file *source, size_t atoms, struct failure *failure)
{
    const size_t columns = source->words.count - 2;
    size_t rows = 0;
    for (const char *line; rows + 1 < atoms && (line = text_next_line(source->file));) {
        source->line = source->file->line - 1;
        line += strspn(line, " \t");
        if (*line == 'I' && is_item(line))
            return FAIL_AT(source, failure, "the rows end after %zu of the %zu atoms", rows, atoms);
        rows += *line != '\n' && *line != '#';
    }
    if (atoms == 0 || !atom_file_next_line(source, failure))
        return atoms == 0;
    if (is_item(source->text))
        return FAIL_AT(source, failure, "the rows end after %zu of the %zu atoms", rows, atoms);
    return source->words.count >= columns ||
           FAIL_AT(source, failure, "the row has %zu fields, but there are %zu columns",
                   source->words.count, columns);
}

/* Passes over up to `most` frames, counts the whole ones, and stops at the start of the next. */
static enum frame_status skip_frames(struct atom_file *source, size_t most, size_t *count,
                                     struct failure *failure)
{
    struct frame frame;
    enum frame_status status;
    for (*count = 0;
         (status = find_frame(source, *count == 0, failure)) == FRAME_WHOLE && *count < most;
         ++*count)
        if (!read_items(source, &frame, failure) || !skip_atoms(source, frame.atoms, failure))
            return cut_or_failed(source, failure);
    return status;
}

static bool no_such_frame(const struct atom_file *source, int wanted, size_t count,
                          enum frame_status status, struct failure *failure)
{
    if (status == FRAME_FAILED || count == 0)
        return false;
    return FAIL(failure, "%s: there is no frame %d; its whole frames are 0 to %zu%s",
                source->file->path, wanted, count - 1,
                status == FRAME_CUT ? ", and the next is cut short" : "");
}

/* Counting from the end takes a pass over the whole file. */
static bool count_back(struct atom_file *source, int wanted, size_t *index, size_t *count,
                       struct failure *failure)
{
    const enum frame_status status = skip_frames(source, SIZE_MAX, count, failure);
    const size_t back = (size_t)(-(int64_t)wanted);
    if (status == FRAME_FAILED || back > *count)
        return no_such_frame(source, wanted, *count, status, failure);
    if (status == FRAME_CUT)
        WARN(source->reading->options, "%s:%zu: the last frame is cut short, and does not count",
             source->file->path, source->line);
    *index = *count - back;
    source->at_end = false;
    return text_rewind(source->file, failure);
}

static bool read_frame(struct atom_file *source, struct frame *frame, struct failure *failure)
{
    const struct read_options *options = source->reading->options;
    if (!read_items(source, frame, failure))
        return false;
    source->reading->ids.set->box = frame->box;
    if (!frame->says_periodic)
        atom_file_assume_periodic(source);
    const char *own = strcasestr(source->text, "ATOMS") + strlen("ATOMS");
    if (!lammps_open_rows(source, options->columns ? options->columns : own, frame->atoms, failure))
        return false;
    if (!gives_mass(&source->table))
        lammps_assume_mass(source, table_has(&source->table, KEY_DENSITY));
    return lammps_read_atoms(source, failure) && find_frame(source, false, failure) != FRAME_FAILED;
}

bool read_lammps_dump(struct atom_file *source, struct failure *failure)
{
    const struct read_options *options = source->reading->options;
    const int wanted = options->has_frame ? options->frame : -1;
    size_t index = wanted < 0 ? 0 : (size_t)wanted, count = 0, passed;
    struct frame frame;
    source->reading->has_frames = true;
    if (wanted < 0 && !count_back(source, wanted, &index, &count, failure))
        return false;
    source->file->keep = false;
    source->file->doing = "reading";
    const enum frame_status status = skip_frames(source, index, &passed, failure);
    if (status != FRAME_WHOLE)
        return no_such_frame(source, wanted, passed, status, failure);
    if (!read_frame(source, &frame, failure))
        return false;
    if (!options->has_frame && count > 1) {
        char choice[100] = "";
        append(choice, sizeof choice, "the last of %zu frames, at timestep %s (--frame)", count,
               frame.timestep);
        atom_file_assume(source, choice);
    }
    return true;
}
