#include "frame_column.h"

#include "suite/util/random.h"
#include "suite/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A time may also be each body's own, such as its age, so the rows must show that it is not. */
enum { KEY_FRAME, KEY_TIME, KEY_TRACK, FRAME_KEYS };

static const struct key keys[FRAME_KEYS] = {
    {.name = KEY_NAME("frame"),
     .other_names = "frames frame_id frame_index frame_number frame_no timestep snapshot"},
    {.name = KEY_NAME("time"),
     .quantity = QUANTITY_TIME,
     .other_names = "t step iteration timestamp slice"},
    {.name = KEY_NAME("particle"), .other_names = "particle_id track track_id trajectory"}};

struct sample {
    double frame, id;
    size_t row, rows; /* once they are merged: the frame's first row, and its count */
};

struct frames {
    struct extra_column *column;
    int id_field; /* -1 if there is none */
    struct sample *samples;
    size_t count;
    size_t empty_line; /* the first whose frame is empty, plus 1 */
    bool has_text, ids_repeat, goes_back;
};

bool is_frame_heading(const char *heading)
{
    return heading_parse(heading, keys, FRAME_KEYS).key >= 0;
}

static struct extra_column *find_column(const struct table *table, int key)
{
    for (size_t k = 0; k < table->extra_count; k++) {
        struct extra_column *extra = &table->extras[k];
        const struct heading heading = heading_parse(extra->name, keys, FRAME_KEYS);
        const char *unit = *heading.unit ? heading.unit : extra->unit;
        /* T (K) is a temperature. */
        if (heading.key == key &&
            (key != KEY_TIME || unit_is_blank(unit) ||
             unit_parse(unit, QUANTITY_TIME, &(struct unit_product){.count = 0})))
            return extra;
    }
    return NULL;
}

/* Text that is no number, such as the name of an image, is known by a hash. */
static double value_of(const char *text, bool *is_text)
{
    char plain[DECIMAL_BYTES] = "";
    double value;
    const size_t length = strlen(text);
    for (size_t k = 0; length < sizeof plain && k < length; k++)
        plain[k] = text[k] == ',' ? '.' : text[k];
    if (parse_real(plain, &value))
        return value;
    uint64_t hash = 0;
    for (; *text; text++)
        hash = scramble(hash + (unsigned char)*text);
    *is_text = true;
    return (double)(hash >> 11);
}

bool is_in_chosen_frame(const struct table *table)
{
    return table->frame_field < 0 ||
           value_of(table->format->text(table, table->frame_field), &(bool){false}) == table->frame;
}

#define COMPARE(one, other) (((one) > (other)) - ((one) < (other)))

static int by_id(const void *one, const void *other)
{
    const struct sample *a = one, *b = other;
    return COMPARE(a->id, b->id);
}

static int by_row(const void *one, const void *other)
{
    const struct sample *a = one, *b = other;
    return COMPARE(a->row, b->row);
}

static int by_frame(const void *one, const void *other)
{
    const struct sample *a = one, *b = other;
    return a->frame != b->frame ? COMPARE(a->frame, b->frame) : by_row(one, other);
}

/* Leaves a sample for each frame: by number, or as they come if they are text. */
static void merge_samples(struct frames *frames)
{
    struct sample *samples = frames->samples;
    const size_t rows = frames->count;
    if (frames->id_field >= 0) {
        qsort(samples, rows, sizeof *samples, by_id);
        for (size_t k = 1; k < rows; k++)
            frames->ids_repeat |= samples[k].id == samples[k - 1].id;
    }
    qsort(samples, rows, sizeof *samples, by_frame);
    frames->count = 0;
    for (size_t k = 0; k < rows; k++) {
        if (k == 0 || samples[k].frame != samples[frames->count - 1].frame)
            samples[frames->count++] = samples[k];
        struct sample *frame = &samples[frames->count - 1];
        frames->goes_back |= samples[k].row != frame->row + frame->rows;
        frame->rows++;
    }
    if (frames->has_text)
        qsort(samples, frames->count, sizeof *samples, by_row);
}

static bool list_frames(struct table *table, struct frames *frames, struct failure *failure)
{
    if (!(frames->samples = calloc(table->most_rows + 1, sizeof *frames->samples)))
        return FAIL(failure, "%s: out of memory for %zu rows", table->path, table->most_rows);
    enum row_status status;
    while ((status = table_next(table, failure)) == ROW_READ && frames->count < table->most_rows) {
        struct sample *sample = &frames->samples[frames->count];
        const char *text = table->format->text(table, frames->column->field);
        if (!*text || is_one_of(text, "nan")) {
            frames->empty_line = frames->empty_line ? frames->empty_line : table->line + 1;
            continue;
        }
        sample->row = frames->count++;
        sample->frame = value_of(text, &frames->has_text);
        if (frames->id_field >= 0)
            sample->id = value_of(table->format->text(table, frames->id_field), &(bool){false});
    }
    merge_samples(frames);
    return status != ROW_FAILED && table->format->rewind(table, failure);
}

/* The same ids come again; or, with no ids, the rows come in blocks of one length. */
static bool looks_like_trajectory(const struct frames *frames)
{
    bool in_blocks = !frames->goes_back;
    for (size_t k = 0; k < frames->count; k++)
        in_blocks &= frames->samples[k].rows == frames->samples[0].rows;
    return frames->id_field >= 0 ? frames->ids_repeat : in_blocks && frames->samples[0].rows > 1;
}

static bool choose_among(const struct table *table, const struct frames *frames,
                         const struct read_options *options, struct frame_choice *choice,
                         struct failure *failure)
{
    const char *name = frames->column->name;
    if (choice->key == KEY_TIME && frames->count > 1 && !options->has_frame &&
        !looks_like_trajectory(frames)) {
        WARN(options,
             "%s: %.40s varies, but the rows are taken for one frame; if they are several, choose "
             "one with --frame",
             table->path, name);
        return true;
    }
    const int64_t wanted = options->has_frame ? options->frame : -1,
                  index = wanted < 0 ? wanted + (int64_t)frames->count : wanted;
    if (index < 0 || (size_t)index >= frames->count)
        return FAIL(failure, "%s: there is no frame %d; counted from 0, its frames are 0 to %zu",
                    table->path, options->frame, frames->count - 1);
    choice->count = frames->count;
    choice->frame = frames->samples[index].frame;
    char where[100] = "";
    if (!frames->has_text)
        append(where, sizeof where, ", where it is %.15g", choice->frame);
    if (frames->count > 1 && !options->has_frame)
        WARN(options, "%s: assumed the last of %zu frames in the column %.40s%s (--frame)",
             table->path, frames->count, name, where);
    return true;
}

static bool keep_one_frame(struct table *table, const struct frames *frames, double frame,
                           struct failure *failure)
{
    if (frames->empty_line)
        return FAIL(failure, "%s:%zu: %.40s is empty; with several frames, every row needs one",
                    table->path, frames->empty_line - 1, frames->column->name);
    table->frame_field = frames->column->field;
    table->frame = frame;
    table->most_rows = 0;
    for (size_t k = 0; k < frames->count; k++)
        if (frames->samples[k].frame == frame)
            table->most_rows = frames->samples[k].rows;
    return true;
}

static int find_id_field(const struct table *table)
{
    const struct extra_column *track = find_column(table, KEY_TRACK);
    return track ? track->field : table->field_of[table_heading(table, "id").key];
}

bool choose_frame(struct table *table, bool is_bodies, const struct read_options *options,
                  struct frame_choice *choice, struct failure *failure)
{
    const bool follows = choice->count > 0;
    if (!follows)
        choice->key = is_bodies && !find_column(table, KEY_FRAME) ? KEY_TIME : KEY_FRAME;
    struct frames frames = {.column = find_column(table, choice->key),
                            .id_field = is_bodies ? find_id_field(table) : -1};
    if (!frames.column && choice->count > 1)
        WARN(options, "%s: it has no column %s, so all its rows are taken for the bodies' frame",
             table->path, *keys[choice->key].name);
    if (!frames.column)
        return true;
    frames.column->is_expected = true;
    bool good = list_frames(table, &frames, failure);
    if (good && frames.count > 0 && !follows)
        good = choose_among(table, &frames, options, choice, failure);
    /* Beside one frame of bodies, a contact's time is its own. */
    if (good && (choice->count > 1 || (follows && frames.count > 1 && choice->key == KEY_FRAME)))
        good = keep_one_frame(table, &frames, choice->frame, failure);
    free(frames.samples);
    return good;
}
