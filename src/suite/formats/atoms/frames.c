#include "frames.h"

#include "suite/util/text.h"

#include <string.h>

enum frame_status { FRAME_WHOLE, FRAME_NONE, FRAME_CUT, FRAME_FAILED };

struct trajectory {
    struct atom_file *source;
    const struct frame_format *format;
    struct frame passed; /* the last that was skipped */
};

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
static enum frame_status find_frame(const struct trajectory *trajectory, bool first,
                                    struct failure *failure)
{
    struct atom_file *source = trajectory->source;
    while (atom_file_next_line(source, failure)) {
        if (trajectory->format->starts_frame(source->text))
            return FRAME_WHOLE;
        if (!first) {
            (void)FAIL_AT(source, failure, "%s", "the frame has more rows than its count of atoms");
            /* It may be the first letters of a dump's "ITEM:". */
            return *source->text == 'I' ? cut_or_failed(source, failure) : FRAME_FAILED;
        }
    }
    return source->at_end && text_check(source->file, failure) ? FRAME_NONE
                                                               : cut_or_failed(source, failure);
}

static bool read_header(const struct trajectory *trajectory, struct frame *frame,
                        struct failure *failure)
{
    *frame = (struct frame){.atoms = 0};
    return trajectory->format->read_header(trajectory->source, frame, failure);
}

/* Only the last row is split, to see that all of it is there. */
static bool skip_atoms(const struct trajectory *trajectory, struct failure *failure)
{
    struct atom_file *source = trajectory->source;
    const size_t atoms = trajectory->passed.atoms, columns = trajectory->passed.columns;
    for (size_t rows = 0; rows < atoms;) {
        const char *line = rows + 1 < atoms ? text_next_line(source->file) : NULL;
        if (line)
            source->line = source->file->line - 1;
        else if (atom_file_next_line(source, failure))
            line = source->text;
        else
            return false;
        if (trajectory->format->starts_frame(line))
            return FAIL_AT(source, failure, "the rows end after %zu of the %zu atoms", rows, atoms);
        line += strspn(line, " \t");
        rows += *line != '\n' && *line != '#';
    }
    return atoms == 0 || source->words.count >= columns ||
           FAIL_AT(source, failure, "the row has %zu fields, but there are %zu columns",
                   source->words.count, columns);
}

/* Passes over up to `most` frames, counts the whole ones, and stops at the start of the next. */
static enum frame_status skip_frames(struct trajectory *trajectory, size_t most, size_t *count,
                                     struct failure *failure)
{
    enum frame_status status;
    for (*count = 0;
         (status = find_frame(trajectory, *count == 0, failure)) == FRAME_WHOLE && *count < most;
         ++*count)
        if (!read_header(trajectory, &trajectory->passed, failure) ||
            !skip_atoms(trajectory, failure))
            return cut_or_failed(trajectory->source, failure);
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
static bool count_back(struct trajectory *trajectory, int wanted, size_t *index, size_t *count,
                       struct failure *failure)
{
    struct atom_file *source = trajectory->source;
    const enum frame_status status = skip_frames(trajectory, SIZE_MAX, count, failure);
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

static bool read_frame(struct trajectory *trajectory, bool is_first, struct frame *frame,
                       struct failure *failure)
{
    struct atom_file *source = trajectory->source;
    const struct frame_format *format = trajectory->format;
    struct frame *neighbour = &trajectory->passed;
    if (!read_header(trajectory, frame, failure))
        return false;
    source->reading->ids.set->box = frame->box;
    if (!atom_rows_find_dimensions(source, format->open_rows, NULL, frame, failure))
        return false;
    if (!frame->says_periodic)
        atom_file_assume_periodic(source);
    if (!format->open_rows(source, frame, failure) || !format->read_atoms(source, failure))
        return false;
    const enum frame_status next = find_frame(trajectory, false, failure);
    if (next == FRAME_FAILED)
        return false;
    const bool has_neighbour =
        !is_first || (next == FRAME_WHOLE && read_header(trajectory, neighbour, failure));
    atom_file_check_deformation(source, has_neighbour ? &neighbour->box : NULL,
                                frame->is_triclinic);
    return true;
}

bool read_chosen_frame(struct atom_file *source, const struct frame_format *format,
                       struct failure *failure)
{
    const struct read_options *options = source->reading->options;
    const int wanted = options->has_frame ? options->frame : -1;
    size_t index = wanted < 0 ? 0 : (size_t)wanted, count = 0, passed;
    struct trajectory trajectory = {.source = source, .format = format};
    struct frame frame;
    source->reading->has_frames = true;
    if (wanted < 0 && !count_back(&trajectory, wanted, &index, &count, failure))
        return false;
    source->file->keep = false;
    source->file->doing = "reading";
    const enum frame_status status = skip_frames(&trajectory, index, &passed, failure);
    if (status != FRAME_WHOLE)
        return no_such_frame(source, wanted, passed, status, failure);
    if (!read_frame(&trajectory, index == 0, &frame, failure))
        return false;
    if (!options->has_frame && count > 1) {
        char choice[100] = "";
        append(choice, sizeof choice, "the last of %zu frames%s%s (--frame)", count,
               *frame.timestep ? ", at timestep " : "", frame.timestep);
        atom_file_assume(source, choice);
    }
    return true;
}
