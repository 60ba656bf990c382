#include "profile_write.h"

#include "suite/util/output.h"

#include <string.h>
#include <sys/stat.h>

struct merger {
    FILE *stream; /* null to write nothing */
    const struct tuned *rows;
    size_t count;
};

static bool is_replaced(const struct profile_key *key, const struct tuned *rows, size_t count)
{
    for (const struct tuned *row = rows; row < rows + count; row++)
        if (strcmp(row->key.processor, key->processor) == 0 && row->key.cores == key->cores &&
            row->key.pairs == key->pairs && row->key.contacts == key->contacts)
            return true;
    return false;
}

static void keep_line(void *context, size_t number, const char *line, const struct profile_row *row)
{
    (void)number;
    const struct merger *merger = context;
    if (merger->stream && !(row && is_replaced(&row->key, merger->rows, merger->count)))
        fprintf(merger->stream, "%s\n", line);
}

static bool has_content(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

static bool merge(const char *path, struct merger *merger, struct failure *failure)
{
    struct error error;
    return profile_read(path, keep_line, merger, &error) == CAROM_OK ||
           FAIL(failure, "%s; tune adds to a file that exists, so mend it or name another",
                error.public.message);
}

bool profile_is_possible(const char *path, struct failure *failure)
{
    return output_is_possible(path, failure) &&
           (!has_content(path) || merge(path, &(struct merger){.count = 0}, failure));
}

static void write_row(FILE *stream, const struct tuned *row)
{
    const struct variant *variant = &row->variant;
    fprintf(stream,
            "work=%s contacts=%zu kernel=%s schedule=%s threads=%d placement=%s tile=%d sweeps=%d "
            "reuse=%d carom=%s cores=%d processor=%s\n",
            row->key.pairs ? "pairs" : "network", row->key.contacts, variant->kernel->name,
            schedule_name(variant->schedule), variant->threads, placement_name(variant->placement),
            variant->tile, row->sweeps, row->reuse, carom_version(), row->key.cores,
            row->key.processor);
}

bool profile_write(const char *path, const struct tuned *rows, size_t count,
                   struct failure *failure)
{
    struct output output;
    bool good = output_open(&output, path, failure);
    if (good && has_content(path))
        good = merge(path, &(struct merger){output.stream, rows, count}, failure);
    else if (good)
        fprintf(output.stream, "%s %d\n", PROFILE_MAGIC, PROFILE_FORMAT_VERSION);
    for (size_t k = 0; good && k < count; k++)
        if (!is_replaced(&rows[k].key, rows + k + 1, count - k - 1))
            write_row(output.stream, &rows[k]);
    good = good && output_commit(&output, 1, failure);
    output_discard(&output);
    return good;
}
