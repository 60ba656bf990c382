#include "atom_file.h"

#include <math.h>

bool atom_file_find_line(struct atom_file *source)
{
    while (is_good(source->reading)) {
        const char *text = text_next_line(source->file);
        if (!text) {
            source->at_end = true;
            text_check(source->file, &source->reading->fault);
            break;
        }
        source->text = text;
        source->line = source->file->line - 1;
        const char *fault = record_read_words(&source->words, text);
        if (fault || source->words.count > 0)
            return !fault || FAIL_LINE(source, "%s", fault);
    }
    return false;
}

bool atom_file_next_line(struct atom_file *source)
{
    return atom_file_find_line(source) || FAIL_LINE(source, "the file is cut short here");
}

bool words_match(const struct record *words, size_t first, const char *phrase)
{
    for (size_t k = first; *phrase; k++) {
        const size_t length = strcspn(phrase, " ");
        if (k >= words->count || strncasecmp(words->field[k], phrase, length) != 0 ||
            words->field[k][length] != '\0')
            return false;
        phrase += length + (phrase[length] == ' ');
    }
    return true;
}

void atom_file_numbers(const struct atom_file *source, size_t count, double *values)
{
    if (source->words.count < count)
        FAIL_LINE(source, "the line needs %zu numbers", count);
    for (size_t k = 0; k < count && is_good(source->reading); k++)
        if (!parse_real(source->words.field[k], &values[k]) || !isfinite(values[k]))
            FAIL_LINE(source, "%.60s is not a finite number (column %zu)", source->words.field[k],
                      k + 1);
}

size_t atom_file_count(const struct atom_file *source, const char *of_what)
{
    uint64_t value;
    const char *word = source->words.field[0];
    if (parse_whole(word, &value) && value <= CAROM_MAX_ROWS)
        return (size_t)value;
    FAIL_LINE(source, "the count of %s is %.60s; it must be a whole number, and the limit is %zu",
              of_what, word, CAROM_MAX_ROWS);
    return 0;
}

void atom_file_assume(struct atom_file *source, const char *assumption)
{
    append(source->assumed, sizeof source->assumed, "%s%s", *source->assumed ? "; " : "",
           assumption);
}

void atom_file_check_deformation(const struct atom_file *source, const struct frame *neighbour)
{
    const struct reading *reading = source->reading;
    const struct set *set = reading->set;
    const struct frame *frame = &source->frame;
    const bool *periodic =
        reading->options->has_periodic ? reading->options->periodic : set->box.periodic;
    const double(*edge)[3] = frame->edge;
    /* Of printed bounds. */
    const double rounding =
        1e-12 * (fabs(edge[0][0]) + fabs(edge[1][1]) + fabs(edge[0][1]) + fabs(edge[0][2]));
    bool moves = false, is_sheared = false, is_resized = false, is_tilted = false;
    for (size_t row = 0; row < set->bodies && !moves; row++)
        moves = set_body_value(set, BODY_VX, row) != 0 || set_body_value(set, BODY_VY, row) != 0;
    for (size_t k = 0; k < set_space(set)->dimensions && !reading->options->has_box; k++) {
        for (size_t axis = 0; periodic[k] && axis < 3; axis++) {
            if (neighbour && fabs(edge[k][axis] - neighbour->edge[k][axis]) > rounding)
                *(axis == k ? &is_resized : &is_sheared) = true;
            is_tilted |= axis < k && (frame->is_triclinic || edge[k][axis] != 0);
        }
    }
    if (is_sheared || is_resized || (!neighbour && moves && is_tilted))
        WARN_AT(reading, source->file->path, NO_LINE,
                "the box %s the images of the bodies lack the box's own velocity, so contacts "
                "across its edges get the wrong relative velocity",
                is_sheared   ? "is being sheared, for its tilt changes between frames;"
                : is_resized ? "changes its size between frames;"
                             : "is triclinic; if it is being sheared,");
}

void atom_file_read(struct reading *reading, struct text_file *file,
                    const struct atom_format *format)
{
    struct atom_file source = {reading, file, .format = format};
    format->read(&source);
    if (*source.assumed)
        WARN_AT(reading, file->path, NO_LINE, "assumed %s", source.assumed);
    table_close(&source.table);
}
