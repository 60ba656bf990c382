#include "write_set.h"

#include "ids.h"
#include "output.h"

#include <stdlib.h>
#include <string.h>

static void write_id(FILE *stream, const struct set *set, size_t body)
{
    if (!set->id) {
        fprintf(stream, "%zu", body);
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

static void write_names(FILE *stream, const char *const *names, const float *const *columns,
                        size_t count)
{
    for (size_t k = 0; k < count; k++)
        if (columns[k])
            fprintf(stream, ",%s", names[k]);
    fputc('\n', stream);
}

static void write_floats(FILE *stream, const float *const *columns, size_t count, size_t row)
{
    for (size_t k = 0; k < count; k++)
        if (columns[k])
            fprintf(stream, ",%.9g", columns[k][row]);
    fputc('\n', stream);
}

/* What someone typed comes back as they typed it. */
static void write_double(FILE *stream, double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.15g", value);
    if (strtod(text, NULL) == value)
        fprintf(stream, ",%s", text);
    else
        fprintf(stream, ",%.17g", value);
}

static void write_bodies(FILE *stream, const struct set *set, const struct solution *solution)
{
    const float *columns[BODY_COLUMNS];
    for (size_t k = 0; k < BODY_COLUMNS; k++)
        columns[k] = solution && k < VELOCITIES ? solution->velocity[k] : set->body[k];
    fputs("id", stream);
    for (size_t k = 0; k < SHAPE_COLUMNS; k++)
        if (set->shape[k])
            fprintf(stream, ",%s", shape_column_names[k]);
    write_names(stream, body_column_names, columns, BODY_COLUMNS);
    for (size_t row = 0; row < set->bodies && !ferror(stream); row++) {
        write_id(stream, set, row);
        for (size_t k = 0; k < SHAPE_COLUMNS; k++)
            if (set->shape[k])
                write_double(stream, set->shape[k][row]);
        write_floats(stream, columns, BODY_COLUMNS, row);
    }
}

static void write_contacts(FILE *stream, const struct set *set, const struct solution *solution)
{
    const float *columns[CONTACT_COLUMNS];
    for (size_t k = 0; k < CONTACT_COLUMNS; k++)
        columns[k] = solution && k >= SET_JN ? solution->impulse[k - SET_JN] : set->contact[k];
    fputs("a,b", stream);
    write_names(stream, contact_column_names, columns, CONTACT_COLUMNS);
    for (size_t row = 0; row < set->contacts && !ferror(stream); row++) {
        write_id(stream, set, set->a[row]);
        fputc(',', stream);
        write_id(stream, set, set->b[row]);
        write_floats(stream, columns, CONTACT_COLUMNS, row);
    }
}

bool write_set(const char *folder, const struct set *set, const struct solution *solution,
               struct failure *failure)
{
    static const char *const files[] = {"bodies.csv", "contacts.csv"};
    struct output outputs[2] = {{.stream = NULL}, {.stream = NULL}};
    bool good = make_folder(folder, failure);
    for (size_t k = 0; good && k < 2; k++) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, files[k]);
        good = output_open(&outputs[k], path, failure);
    }
    if (good) {
        write_bodies(outputs[0].stream, set, solution);
        if (!ferror(outputs[0].stream))
            write_contacts(outputs[1].stream, set, solution);
        good = output_commit(outputs, 2, failure);
    }
    output_discard(&outputs[0]);
    output_discard(&outputs[1]);
    return good;
}
