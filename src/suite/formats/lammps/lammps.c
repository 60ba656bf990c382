#include "lammps.h"

#include "suite/util/text.h"

#include <carom.h>

#include <stdlib.h>
#include <string.h>

bool lammps_next(struct lammps *lammps, struct failure *failure)
{
    do {
        if (!(lammps->text = text_next_line(lammps->file))) {
            lammps->at_end = true;
            return text_is_sound(lammps->file, failure) &&
                   FAIL_AT(lammps, failure, "%s", "the file is cut short here");
        }
        lammps->line = lammps->file->line - 1;
        const char *fault = record_read_words(&lammps->words, lammps->text);
        if (fault)
            return FAIL_AT(lammps, failure, "%s", fault);
    } while (lammps->words.count == 0);
    return true;
}

void lammps_put_back(struct lammps *lammps)
{
    lammps->file->cursor = lammps->text;
    lammps->file->line--;
}

bool words_say(const struct record *words, size_t first, const char *phrase)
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

bool lammps_numbers(const struct lammps *lammps, size_t count, double *values,
                    struct failure *failure)
{
    if (lammps->words.count < count)
        return FAIL_AT(lammps, failure, "the line needs %zu numbers", count);
    for (size_t k = 0; k < count; k++)
        if (!parse_real(lammps->words.field[k], &values[k]) || !isfinite(values[k]))
            return FAIL_AT(lammps, failure, "%.60s is not a finite number (column %zu)",
                           lammps->words.field[k], k + 1);
    return true;
}

bool lammps_count(const struct lammps *lammps, const char *of_what, size_t *count,
                  struct failure *failure)
{
    uint64_t value;
    const char *word = lammps->words.field[0];
    if (!parse_whole(word, &value) || value > CAROM_MAX_ROWS)
        return FAIL_AT(lammps, failure,
                       "the count of %s is %.60s; it must be a whole number, and the limit is %zu",
                       of_what, word, CAROM_MAX_ROWS);
    *count = (size_t)value;
    return true;
}

bool lammps_box(const struct lammps *lammps, const struct cell *cell, struct box *box,
                struct failure *failure)
{
    const double *a = cell->edge[0], *b = cell->edge[1], *c = cell->edge[2];
    const char *fault = NULL;
    if (a[2] != 0 || b[2] != 0 || c[0] != 0 || c[1] != 0)
        fault = "the box tilts out of the plane, so this is 3D, and Carom is 2D";
    else if (a[1] != 0)
        fault = "the box's first edge is not along x; write the file without triclinic/general";
    else if (a[0] < 0 || b[1] < 0 || !isfinite(a[0] + b[1] + b[0] + cell->origin[0]))
        fault = "the box ends before it begins, or is too large";
    box->x = cell->origin[0];
    box->y = cell->origin[1];
    box->lx = a[0];
    box->ly = b[1];
    box->xy = b[0];
    return !fault || FAIL_AT(lammps, failure, "%s", fault);
}

void lammps_assume(struct lammps *lammps, const char *assumption)
{
    append(lammps->assumed, sizeof lammps->assumed, "%s%s", *lammps->assumed ? "; " : "",
           assumption);
}

void lammps_assume_periodic(struct lammps *lammps)
{
    const struct read_options *options = lammps->reading->options;
    bool *periodic = lammps->reading->ids.set->box.periodic;
    periodic[0] = periodic[1] = true;
    if (!options->has_periodic && !options->has_box)
        lammps_assume(lammps, "periodic in x and y (--periodic)");
}

void lammps_assume_mass(struct lammps *lammps, bool has_density)
{
    if (lammps->reading->options->mass_as == SOLID_DEFAULT)
        lammps_assume(lammps, has_density ? "a sphere's mass (--mass-as)"
                                          : "a sphere's mass at density 1 (--mass-as)");
}

bool read_lammps(struct reading *reading, struct text_file *file, lammps_reader *read,
                 struct failure *failure)
{
    struct lammps *lammps = calloc(1, sizeof *lammps);
    if (!lammps)
        return FAIL(failure, "%s: out of memory", file->path);
    lammps->reading = reading;
    lammps->file = file;
    reading->has_points = reading->ids.literal = true;
    reading->mass_as = reading->mass_as == SOLID_DISC ? SOLID_DISC : SOLID_SPHERE;
    reading->inertia_as = reading->inertia_as == SOLID_DISC ? SOLID_DISC : SOLID_SPHERE;
    const bool good = read(lammps, failure);
    if (good && *lammps->assumed)
        WARN(reading->options, "%s: assumed %s", file->path, lammps->assumed);
    free(lammps);
    return good;
}
