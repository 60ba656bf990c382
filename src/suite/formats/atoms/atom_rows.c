/* A frame's box and its rows, on their way to being a set's. */
#include "atom_file.h"

#include <math.h>

static bool next_row(struct table *table)
{
    struct atom_file *source = table->state;
    if (source->rows_read == table->most_rows) {
        if (!*text_look_ahead(source->file, 1) && source->file->lacks_last_newline)
            WARN_AT(source->reading, table->path, source->line,
                    "the line has no end, so its last value may be cut short");
        return false;
    }
    if (!atom_file_next_line(source))
        return false;
    const size_t count = source->words.count, fields = table->field_count;
    if (words_match(&source->words, 0, "ITEM:") || (count < 3 && *source->words.field[0] >= 'A'))
        return FAIL_LINE(source, "the rows end after %zu of the %zu atoms", source->rows_read,
                         table->most_rows);
    if (count != fields && !(source->may_have_images && count == fields + 3))
        return FAIL_LINE(source, "the row has %zu fields, but there are %zu columns%s", count,
                         fields,
                         *text_look_ahead(source->file, 1) ? "" : "; the file may be cut short");
    if (source->line > UINT32_MAX)
        return FAIL_LINE(source, "this is past the limit of 2^32 lines; split the file");
    table->line = source->line;
    if (source->on_row)
        source->on_row(source);
    source->rows_read++;
    return true;
}

static const char *cell_text(const struct table *table, int field)
{
    return ((const struct atom_file *)table->state)->words.field[field];
}

static double cell_number(struct table *table, size_t key)
{
    double value;
    return parse_real(table_text(table, key), &value)
               ? value
               : table_refuse(table, key, "it must be a number");
}

void atom_rows_open(struct atom_file *source, const char *names)
{
    static const struct table_format format = {
        .next = next_row, .text = cell_text, .number = cell_number, .is_text = true};
    struct table *table = &source->table;
    table_close(table);
    *table = table_of(source->reading, PART_BODIES);
    table_begin(table, &format, source, g_strdup(source->file->path));
    table->line = source->line;
    table->most_rows = source->frame.atoms;
    source->rows_read = 0;
    source->on_row = NULL;
    if (!text_could_hold(source->file, table->most_rows))
        FAIL_LINE(source, "the file is cut short: it is too small for %zu atoms", table->most_rows);
    source->format->name_columns(source, names);
}

static struct box box_of(const struct frame *frame)
{
    const double *o = frame->origin, *a = frame->edge[0], *b = frame->edge[1], *c = frame->edge[2];
    const bool is_turned = frame->is_general && (a[1] != 0 || a[2] != 0 || b[2] != 0 || a[0] < 0 ||
                                                 b[1] < 0 || c[2] < 0);
    /* clang-format off */
    return (struct box){.x = o[0], .y = o[1], .z = o[2],
                        .lx = a[0], .yx = a[1], .zx = a[2],
                        .xy = b[0], .ly = b[1], .zy = b[2],
                        .xz = c[0], .yz = c[1], .lz = c[2], .is_turned = is_turned};
    /* clang-format on */
}

static bool leaves_plane(const struct box *box)
{
    return box->xz != 0 || box->yz != 0 || box->zx != 0 || box->zy != 0;
}

/* The third edge counts only in 3D, which may not be known yet. */
void atom_file_check_box(const struct atom_file *source, const struct frame *frame)
{
    const struct box box = box_of(frame);
    if (source->reading->options->dimensions == 2 && leaves_plane(&box))
        FAIL_LINE(source, "the box tilts out of the plane, so this is 3D, and not 2D");
    for (size_t k = 0; k < set_space(source->reading->set)->dimensions; k++) {
        const double *edge = frame->edge[k];
        if ((edge[k] < 0 && !box.is_turned) ||
            !isfinite(frame->origin[k] + edge[0] + edge[1] + edge[2]))
            FAIL_LINE(source, "the box ends before it begins in %c, or is too large", "xyz"[k]);
    }
}

static void search_rows(struct atom_file *source, const char *names)
{
    struct reading *reading = source->reading;
    const size_t line = source->line;
    text_mark(source->file);
    reading->is_searching = true;
    atom_rows_open(source, names);
    search_table(&source->table);
    if (source->format->search_further && !reading->knows_dimensions)
        source->format->search_further(source);
    text_return_to_mark(source->file);
    source->line = line;
    *reading->fault.text = '\0';
    reading->is_searching = source->at_end = false;
}

void atom_rows_open_bodies(struct atom_file *source, const char *names)
{
    struct reading *reading = source->reading;
    const struct frame *frame = &source->frame;
    struct box *box = &reading->set->box;
    *box = box_of(frame);
    for (size_t k = 0; k < 3; k++)
        box->periodic[k] = frame->periodic[k] || !frame->says_periodic;
    if (!frame->says_periodic && !reading->options->has_periodic && !reading->options->has_box)
        atom_file_assume(source, "periodic along every axis (--periodic)");
    if (!reading->knows_dimensions && leaves_plane(box))
        decide_on_3d(reading, "its box tilts out of the plane");
    if (!reading->knows_dimensions && is_good(reading))
        search_rows(source, names);
    atom_file_check_box(source, frame);
    atom_rows_open(source, names);
}

void atom_rows_carry(struct atom_file *source, const char *name, bool is_expected)
{
    /* In a written table, such a name would be read as something else. */
    const bool clashes = table_heading(&source->table, name).key >= 0 ||
                         heading_parse(name, noted_keys, NOTED_MOLECULE).key >= 0;
    g_autofree char *renamed = g_strconcat(clashes ? "atom_" : "", name, NULL);
    table_add_field(&source->table, renamed, -1)->is_unknown = !is_expected;
}
