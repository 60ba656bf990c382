/* A table may hold a trajectory, with a column that gives the frame or the time of each row. A time
 * may also be each body's own, such as its age, so the rows must show that it is not. */
#include "set_parts.h"

#include "suite/util/random.h"

struct sample {
    double frame, id;
    size_t row, rows; /* once they are merged: the frame's first row, and its count */
};

struct frames {
    int field, id_field; /* -1 if there is none */
    struct sample *samples;
    size_t count;
    size_t empty_line; /* the first whose frame is empty, plus 1 */
    bool has_text, ids_repeat, goes_back;
};

/* Text that is no number, such as the name of an image, is known by a hash. */
static double value_of(const struct table *table, int field, bool *is_text)
{
    const char *text = table->format->text(table, field);
    char plain[DECIMAL_BYTES];
    double value;
    if (g_strlcpy(plain, text, sizeof plain) < sizeof plain &&
        parse_real(g_strdelimit(plain, ",", '.'), &value))
        return value;
    uint64_t hash = 0;
    for (; *text; text++)
        hash = scramble(hash + (unsigned char)*text);
    *is_text = true;
    return (double)(hash >> 11);
}

bool table_next_in_frame(struct table *table)
{
    while (table_next(table))
        if (table->frame_field < 0 ||
            value_of(table, table->frame_field, &(bool){false}) == table->frame)
            return true;
    return false;
}

#define COMPARE(one, other) (((one) > (other)) - ((one) < (other)))

static int by_id(const void *one, const void *other)
{
    return COMPARE(((const struct sample *)one)->id, ((const struct sample *)other)->id);
}

static int by_row(const void *one, const void *other)
{
    return COMPARE(((const struct sample *)one)->row, ((const struct sample *)other)->row);
}

static int by_frame(const void *one, const void *other)
{
    const struct sample *a = one, *b = other;
    return a->frame != b->frame ? COMPARE(a->frame, b->frame) : by_row(one, other);
}

/* Leaves a sample for each frame: by number, or as they come if they are text. */
static void list_frames(struct table *table, struct frames *frames)
{
    struct sample *samples = frames->samples;
    size_t rows = 0;
    while (table_next(table) && rows < table->most_rows) {
        const char *text = table->format->text(table, frames->field);
        if (!*text || is_one_of(text, "nan")) {
            frames->empty_line = frames->empty_line ? frames->empty_line : table->line + 1;
            continue;
        }
        samples[rows].frame = value_of(table, frames->field, &frames->has_text);
        if (frames->id_field >= 0)
            samples[rows].id = value_of(table, frames->id_field, &(bool){false});
        samples[rows].row = rows;
        rows++;
    }
    if (frames->id_field >= 0) {
        qsort(samples, rows, sizeof *samples, by_id);
        for (size_t k = 1; k < rows; k++)
            frames->ids_repeat |= samples[k].id == samples[k - 1].id;
    }
    qsort(samples, rows, sizeof *samples, by_frame);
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

/* The same ids come again; or, with no ids, the rows come in blocks of one length. */
static bool looks_like_trajectory(const struct frames *frames)
{
    bool in_blocks = !frames->goes_back;
    for (size_t k = 0; k < frames->count; k++)
        in_blocks &= frames->samples[k].rows == frames->samples[0].rows;
    return frames->id_field >= 0 ? frames->ids_repeat : in_blocks && frames->samples[0].rows > 1;
}

static void choose_among(const struct table *table, const struct frames *frames)
{
    struct reading *reading = table->reading;
    const struct read_options *options = reading->options;
    const char *name = table->fields[frames->field].heading;
    const bool assumes = frames->count > 1 && !options->has_frame;
    const int64_t wanted = options->has_frame ? options->frame : -1,
                  index = wanted < 0 ? wanted + (int64_t)frames->count : wanted;
    if (assumes && reading->frame_key == NOTED_TIME && !looks_like_trajectory(frames)) {
        WARN_TABLE(table,
                   "%.40s varies, but the rows are taken for one frame; if they are several, "
                   "choose one with --frame",
                   name);
    } else if (index < 0 || (size_t)index >= frames->count) {
        FAIL_TABLE(table, "there is no frame %d; counted from 0, its frames are 0 to %zu",
                   options->frame, frames->count - 1);
    } else {
        reading->frames = frames->count;
        reading->frame = frames->samples[index].frame;
        char where[100] = "";
        if (!frames->has_text)
            append(where, sizeof where, ", where it is %.15g", reading->frame);
        if (assumes)
            WARN_TABLE(table, "assumed the last of %zu frames in the column %.40s%s (--frame)",
                       frames->count, name, where);
    }
}

static void keep_one_frame(struct table *table, const struct frames *frames)
{
    if (frames->empty_line)
        failure_note(&table->reading->fault, table->path, frames->empty_line - 1,
                     "%.40s is empty; with several frames, every row needs one",
                     table->fields[frames->field].heading);
    table->frame_field = frames->field;
    table->frame = table->reading->frame;
    table->most_rows = 0;
    for (size_t k = 0; k < frames->count; k++)
        if (frames->samples[k].frame == table->frame)
            table->most_rows = frames->samples[k].rows;
}

void choose_frame(struct table *table)
{
    struct reading *reading = table->reading;
    const bool is_bodies = table->part == PART_BODIES, follows = reading->frames > 0;
    if (!table->format->start)
        return;
    if (!follows)
        reading->frame_key = is_bodies && table_find_carried(table, &noted_keys[NOTED_FRAME]) < 0
                                 ? NOTED_TIME
                                 : NOTED_FRAME;
    const struct key *key = &noted_keys[reading->frame_key];
    const int track = table_find_carried(table, &noted_keys[NOTED_TRACK]);
    struct frames frames = {.field = table_find_carried(table, key), .id_field = -1};
    if (is_bodies)
        frames.id_field = track >= 0 ? track : table->field_of[KEY_ID];
    if (frames.field < 0 && reading->frames > 1)
        WARN_TABLE(table, "it has no column %s, so all its rows are taken for the bodies' frame",
                   *key->name);
    if (frames.field < 0)
        return;
    if (reading->options->slice) {
        refuse_slices(reading, table->path, "it may hold several frames");
        return;
    }
    table->fields[frames.field].is_unknown = false;
    if ((frames.samples = calloc(table->most_rows + 1, sizeof *frames.samples)))
        list_frames(table, &frames);
    else
        FAIL_TABLE(table, "out of memory for %zu rows", table->most_rows);
    if (table_start(table) && frames.count > 0 && !follows)
        choose_among(table, &frames);
    /* Beside one frame of bodies, a contact's time is its own. */
    if (reading->frames > 1 || (follows && frames.count > 1 && reading->frame_key == NOTED_FRAME))
        keep_one_frame(table, &frames);
    free(frames.samples);
}
