#include "write_set.h"

#include "suite/formats/hdf5/hdf5_set.h"
#include "suite/formats/table/box_table.h"
#include "suite/formats/table/settings_table.h"
#include "suite/util/output.h"
#include "suite/util/progress.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_id(FILE *stream, const struct set *set, size_t body)
{
    char buffer[WHOLE_BYTES];
    if (!set->id) {
        fputs(id_of_whole((int64_t)body, buffer), stream);
        return;
    }
    const char *id = set->id[body];
    bool quoted = strpbrk(id, ",\"\n") != NULL;
    fputs(quoted ? "\"" : "", stream);
    fputs(id_needs_guard(id) ? "'" : "", stream);
    for (; *id; id++) {
        if (*id == '"')
            fputc('"', stream);
        fputc(*id, stream);
    }
    fputs(quoted ? "\"" : "", stream);
}

static void write_names(FILE *stream, const char *const *names, float *const *columns, size_t count)
{
    for (size_t k = 0; k < count; k++)
        if (columns[k])
            fprintf(stream, ",%s", names[k]);
    fputc('\n', stream);
}

static void write_floats(FILE *stream, float *const *columns, size_t count, size_t row)
{
    for (size_t k = 0; k < count; k++)
        if (columns[k])
            fprintf(stream, ",%.9g", columns[k][row]);
    fputc('\n', stream);
}

/* What someone typed comes back as they typed it. */
static void write_double(FILE *stream, const char *before, double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.15g", value);
    if (strtod(text, NULL) == value)
        fprintf(stream, "%s%s", before, text);
    else
        fprintf(stream, "%s%.17g", before, value);
}

static void write_bodies(FILE *stream, const struct set *set)
{
    fputs("id", stream);
    for (size_t k = 0; k < SHAPE_COLUMNS; k++)
        if (set->shape[k])
            fprintf(stream, ",%s", shape_column_names[k]);
    write_names(stream, body_column_names, set->body, BODY_COLUMNS);
    for (size_t row = 0; row < set->bodies && !ferror(stream); row++) {
        progress_row("writing bodies", row, set->bodies);
        write_id(stream, set, row);
        for (size_t k = 0; k < SHAPE_COLUMNS; k++)
            if (set->shape[k])
                write_double(stream, ",", set->shape[k][row]);
        write_floats(stream, set->body, BODY_COLUMNS, row);
    }
}

static void write_contacts(FILE *stream, const struct set *set)
{
    fputs("a,b", stream);
    write_names(stream, contact_column_names, set->contact, CONTACT_COLUMNS);
    for (size_t row = 0; row < set->contacts && !ferror(stream); row++) {
        progress_row("writing contacts", row, set->contacts);
        write_id(stream, set, set->a[row]);
        fputc(',', stream);
        write_id(stream, set, set->b[row]);
        write_floats(stream, set->contact, CONTACT_COLUMNS, row);
    }
}

/* A table of one row, which is left open for more columns. */
static void write_numbers(FILE *stream, const char *const *names, size_t name_count,
                          const double *row, size_t count)
{
    for (size_t k = 0; k < name_count; k++)
        fprintf(stream, "%s%s", k > 0 ? "," : "", names[k]);
    for (size_t k = 0; k < count; k++)
        write_double(stream, k > 0 ? "," : "\n", row[k]);
}

static void write_box(FILE *stream, const struct set *set)
{
    double row[BOX_COLUMNS];
    box_to_row(&set->box, row);
    write_numbers(stream, box_column_names, BOX_COLUMNS, row, BOX_COLUMNS);
    fputc('\n', stream);
}

static void write_settings(FILE *stream, const struct set *set)
{
    const char *kernel = set->capture.kernel;
    double row[SETTING_KERNEL];
    capture_to_row(&set->capture, row);
    write_numbers(stream, setting_column_names, *kernel ? SETTING_COLUMNS : SETTING_KERNEL, row,
                  SETTING_KERNEL);
    fprintf(stream, "%s%s\n", *kernel ? "," : "", kernel);
}

static bool write_folder(const char *folder, const struct set *set, struct failure *failure)
{
    static void (*const writers[SET_PARTS])(FILE *, const struct set *) = {
        write_bodies, write_contacts, write_box, write_settings};
    const bool present[SET_PARTS] = {true, true, box_is_given(&set->box), set->capture.present};
    struct output outputs[SET_PARTS] = {{.stream = NULL}};
    const bool is_new = access(folder, F_OK) != 0;
    bool good = make_folder(folder, failure);
    for (size_t k = 0; good && k < SET_PARTS; k++) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s/%s.csv", folder, set_parts[k].name);
        if (!present[k]) /* an earlier set may have left its own */
            output_remove(&outputs[k], path);
        else
            good = output_open(&outputs[k], path, failure);
    }
    for (size_t k = 0; good && k < SET_PARTS; k++) {
        if (!present[k])
            continue;
        writers[k](outputs[k].stream, set);
        if (ferror(outputs[k].stream)) /* the commit reports it */
            break;
    }
    good = good && output_commit(outputs, SET_PARTS, failure);
    for (size_t k = 0; k < SET_PARTS; k++)
        output_discard(&outputs[k]);
    if (!good && is_new)
        rmdir(folder);
    return good;
}

static bool names_hdf5(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && (strcasecmp(ending, ".h5") == 0 || strcasecmp(ending, ".hdf5") == 0);
}

bool write_set(const char *path, const struct set *set, const struct solution *solution,
               struct failure *failure)
{
    struct set shown = *set; /* it borrows every column */
    if (solution) {
        memcpy(shown.body, solution->velocity, sizeof solution->velocity);
        memcpy(shown.contact + CONTACT_JN, solution->impulse, sizeof solution->impulse);
    }
    const bool good = (names_hdf5(path) ? write_hdf5 : write_folder)(path, &shown, failure);
    progress_end();
    return good;
}

bool write_set_is_possible(const char *path, struct failure *failure)
{
    if (names_hdf5(path))
        return hdf5_is_built(path, failure) && output_is_possible(path, failure);
    char nearest[PATH_MAX];
    struct stat status;
    snprintf(nearest, sizeof nearest, "%s%s", *path == '/' ? "/" : "./", path);
    if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
        return make_folder(path, failure); /* which refuses it */
    for (char *slash; access(nearest, W_OK | X_OK) != 0; *slash = '\0')
        if (errno != ENOENT || !(slash = strrchr(nearest, '/')))
            return FAIL(failure, "cannot write %s: %s", path, strerror(errno));
    return true;
}
