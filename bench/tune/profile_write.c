#include "profile_write.h"

#include "suite/util/output.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct merger {
    FILE *stream; /* null to write nothing */
    const struct tuned *rows;
    size_t count;
};

static bool is_replaced(const struct profile_key *key, const struct tuned *rows, size_t count)
{
    for (const struct tuned *row = rows; row < rows + count; row++)
        if (strcmp(row->key.processor, key->processor) == 0 && row->key.cores == key->cores &&
            row->key.work == key->work && row->key.contacts == key->contacts &&
            row->key.dimensions == key->dimensions)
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
    return !has_content(path) || merge(path, &(struct merger){.count = 0}, failure);
}

static void write_row(FILE *stream, const struct tuned *row)
{
    const struct variant *variant = &row->variant;
    fprintf(stream,
            "work=%s contacts=%zu kernel=%s schedule=%s threads=%d placement=%s tile=%d sweeps=%d "
            "reuse=%d carom=%s dimensions=%zu cores=%d processor=%s\n",
            work_names[row->key.work], row->key.contacts, variant->kernel->name,
            schedule_name(variant->schedule), variant->threads, placement_name(variant->placement),
            variant->tile, row->sweeps, row->reuse, carom_version(), row->key.dimensions,
            row->key.cores, row->key.processor);
}

/* Waits until no other `tune` is writing the file, which it makes if need be. Returns a descriptor
 * that holds the lock, or -1. The lock is on the file itself, for NFS locks no folder. A writer
 * replaces that file, so one who waited for it must try again. */
static int lock_profile(const char *path)
{
    struct stat held, named;
    while (stat(path, &named) != 0 || S_ISREG(named.st_mode)) {
        const int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (descriptor < 0 || flock(descriptor, LOCK_EX) != 0 || fstat(descriptor, &held) != 0 ||
            (stat(path, &named) == 0 && named.st_dev == held.st_dev && named.st_ino == held.st_ino))
            return descriptor;
        close(descriptor);
    }
    return -1;
}

bool profile_write(const char *path, const struct tuned *rows, size_t count,
                   struct failure *failure)
{
    const bool is_new = access(path, F_OK) != 0;
    const int lock = lock_profile(path);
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
    char made[PATH_MAX];
    if (!good && is_new && lock >= 0 && !has_content(path) && resolve_path(path, made))
        unlink(made);
    if (lock >= 0)
        close(lock);
    return good;
}
