/* A trajectory: frames, each of a header and then its atoms. */
#include "atom_file.h"

/* Whether there was a fault that is only the file's stopping in the middle. It then has none. */
static bool forgive_cut(struct atom_file *source)
{
    const bool is_last = !*text_look_ahead(source->file, 1);
    if (is_good(source->reading) || source->has_extra_row || has_failed(&source->file->fault) ||
        !(source->at_end || (is_last && source->file->lacks_last_newline)))
        return false;
    *source->reading->fault.text = '\0';
    return true;
}

/* Moves to the first line of the next frame. */
static bool find_frame(struct atom_file *source, bool first)
{
    while (atom_file_find_line(source)) {
        if (source->format->starts_frame(source->text))
            return true;
        if (!first) {
            /* It may be the first letters of a dump's "ITEM:". */
            source->has_extra_row = *source->text != 'I';
            FAIL_LINE(source, "the frame has more rows than its count of atoms");
        }
    }
    return false;
}

static bool read_header(struct atom_file *source, struct frame *frame)
{
    *frame = (struct frame){.atoms = 0};
    source->format->read_header(source, frame);
    return is_good(source->reading);
}

/* Only the last row is split, to see that all of it is there. */
static bool skip_atoms(struct atom_file *source, const struct frame *frame)
{
    for (size_t rows = 0; rows < frame->atoms;) {
        const char *line = rows + 1 < frame->atoms ? text_next_line(source->file) : NULL;
        if (line)
            source->line = source->file->line - 1;
        else if (atom_file_next_line(source))
            line = source->text;
        else
            return false;
        if (source->format->starts_frame(line))
            return FAIL_LINE(source, "the rows end after %zu of the %zu atoms", rows, frame->atoms);
        line += strspn(line, " \t");
        rows += *line != '\n' && *line != '#';
    }
    return frame->atoms == 0 || source->words.count >= frame->columns ||
           FAIL_LINE(source, "the row has %zu fields, but there are %zu columns",
                     source->words.count, frame->columns);
}

/* Passes over up to `most` frames, counts the whole ones, and stops at the start of the next. */
static size_t skip_frames(struct atom_file *source, size_t most)
{
    size_t count = 0;
    while ((source->at_frame = find_frame(source, count == 0)) && count < most &&
           read_header(source, &source->passed) && skip_atoms(source, &source->passed))
        count++;
    return count;
}

/* With no whole frame, the fault that there is says more. */
static bool no_such_frame(struct atom_file *source, size_t count)
{
    const bool is_cut = count > 0 && forgive_cut(source);
    return FAIL_AT(&source->reading->fault, source->file->path, NO_LINE,
                   "there is no frame %d; its whole frames are 0 to %zu%s",
                   source->reading->options->frame, count - 1,
                   is_cut ? ", and the next is cut short" : "");
}

/* Counting from the end takes a pass over the whole file. */
static bool find_chosen_frame(struct atom_file *source, size_t *index, size_t *count)
{
    const struct read_options *options = source->reading->options;
    const int64_t wanted = options->has_frame ? options->frame : -1;
    *count = wanted < 0 ? skip_frames(source, SIZE_MAX) : 0;
    if (wanted + (int64_t)*count < 0)
        return no_such_frame(source, *count);
    if (forgive_cut(source))
        WARN_AT(source->reading, source->file->path, source->line,
                "the last frame is cut short, and does not count");
    *index = (size_t)(wanted + (int64_t)*count);
    text_rewind(source->file);
    source->file->keep = source->at_end = false;
    const size_t passed = skip_frames(source, *index);
    return (source->at_frame && is_good(source->reading)) || no_such_frame(source, passed);
}

void read_chosen_frame(struct atom_file *source)
{
    struct reading *reading = source->reading;
    size_t index = 0, count = 0;
    reading->has_frames = true;
    if (!find_chosen_frame(source, &index, &count) || !read_header(source, &source->frame))
        return;
    g_autofree char *names = g_strndup(source->text, strcspn(source->text, "\n") + 1);
    atom_rows_open_bodies(source, names);
    source->format->read_atoms(source);
    if (!is_good(reading))
        return;
    const bool has_next = find_frame(source, false);
    if (!is_good(reading) && !forgive_cut(source))
        return;
    const bool has_neighbour = index > 0 || (has_next && read_header(source, &source->passed));
    *reading->fault.text = '\0'; /* the next frame was not asked for */
    atom_file_check_deformation(source, has_neighbour ? &source->passed : NULL);
    if (!reading->options->has_frame && count > 1) {
        char choice[100] = "";
        append(choice, sizeof choice, "the last of %zu frames%s%s (--frame)", count,
               *source->frame.timestep ? ", at timestep " : "", source->frame.timestep);
        atom_file_assume(source, choice);
    }
}
