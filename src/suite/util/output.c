#include "output.h"

#include <glib.h>

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, PLACING = -1 };

enum state { SETTLED, BEING_WRITTEN, WRITTEN, TO_BE_REMOVED, NEW_FOLDER };

/* Something on the disk that is not final yet. */
struct change {
    struct change *earlier;
    _Atomic enum state state;
    char *path, *temporary;
};

/* A signal's handler may walk these on any thread, so none is ever freed. */
static struct change *_Atomic latest;
static atomic_int interruption; /* 0, PLACING, or a signal */
static atomic_bool lingers;
static int depth;

static bool system_failed(const char *path, struct failure *failure)
{
    return FAIL(failure, "cannot write %s: %s", path, strerror(errno));
}

/* The folder is resolved already. Null after too many links. */
static char *resolve_from(const char *folder, const char *path, int *links)
{
    g_auto(GStrv) names = g_strsplit(path, "/", 0);
    char *resolved = g_strdup(*path == '/' ? "/" : folder);
    for (char **name = names; resolved && *name; name++) {
        g_autofree char *parent = resolved, *next = g_canonicalize_filename(*name, parent),
                        *target = g_file_read_link(next, NULL);
        resolved = !target                 ? g_steal_pointer(&next)
                   : ++*links > MOST_LINKS ? NULL
                                           : resolve_from(parent, target, links);
    }
    return resolved;
}

bool resolve_path(const char *path, char resolved[PATH_MAX])
{
    int links = 0;
    if (*path != '/' && !getcwd(resolved, PATH_MAX))
        return false;
    g_autofree char *found = resolve_from(resolved, path, &links);
    errno = found ? ENAMETOOLONG : ELOOP;
    return found && g_strlcpy(resolved, found, PATH_MAX) < PATH_MAX;
}

static struct change *add_change(const char *path, enum state state)
{
    struct change *change = g_new(struct change, 1);
    *change =
        (struct change){latest, state, g_strdup(path), g_strconcat(path, ".part-XXXXXX", NULL)};
    latest = change;
    return change;
}

static void undo(struct change *change)
{
    if (change->state == BEING_WRITTEN || change->state == WRITTEN)
        unlink(change->temporary);
    else if (change->state == NEW_FOLDER)
        rmdir(change->path);
    change->state = SETTLED;
}

static bool open_temporary(struct output *output, mode_t mode)
{
    struct change *change = add_change(output->path, SETTLED);
    const int descriptor = mkstemp(change->temporary);
    if (descriptor < 0)
        return false;
    change->state = BEING_WRITTEN;
    output->change = change;
    (void)fchmod(descriptor, mode); /* some file systems have no modes */
    output->stream = fdopen(descriptor, "w");
    if (!output->stream)
        close(descriptor);
    return output->stream != NULL;
}

bool output_open(struct output *output, const char *path, struct failure *failure)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    *output = (struct output){.stream = NULL};
    if (strlen(path) >= sizeof output->path)
        return FAIL(failure, "cannot write %.60s...: %s", path, strerror(ENAMETOOLONG));
    /* A link keeps pointing at the file, and a device or a pipe is not replaced by one. */
    if (!exists || !S_ISREG(status.st_mode) || !realpath(path, output->path))
        snprintf(output->path, sizeof output->path, "%s", path);
    if (exists && !S_ISREG(status.st_mode))
        return (output->stream = fopen(path, "w")) || system_failed(path, failure);
    if (!exists && g_file_test(path, G_FILE_TEST_IS_SYMLINK) && !resolve_path(path, output->path))
        return system_failed(path, failure);

    mode_t mask = umask(0);
    umask(mask);
    if ((!exists || access(path, W_OK) == 0) &&
        open_temporary(output, exists ? status.st_mode & 0777 : 0666 & ~mask))
        return true;
    system_failed(path, failure);
    output_discard(output);
    return false;
}

void outputs_begin(void)
{
    depth++;
}

static bool put_in_place(const struct change *change)
{
    return change->state == WRITTEN
               ? rename(change->temporary, change->path) == 0
               : change->state != TO_BE_REMOVED || unlink(change->path) == 0 || errno == ENOENT;
}

bool outputs_end(bool good, struct failure *failure)
{
    if (--depth > 0)
        return good;
    /* Ctrl-C between two renames would leave one file old and one new, so it has to wait. */
    while (atomic_exchange(&interruption, PLACING) > 0)
        pause(); /* another thread is ending the process */
    for (struct change *change = latest; change; change = change->earlier) {
        if (change->state == BEING_WRITTEN)
            continue;
        good = good && (put_in_place(change) || system_failed(change->path, failure));
        if (good)
            change->state = SETTLED;
        else
            undo(change);
    }
    const int waiting = atomic_exchange(&interruption, 0);
    if (waiting > 0)
        raise(waiting);
    return good;
}

bool output_remove(const char *path, struct failure *failure)
{
    outputs_begin();
    add_change(path, TO_BE_REMOVED);
    return outputs_end(true, failure);
}

const char *output_temporary(const struct output *output)
{
    return output->change ? output->change->temporary : NULL;
}

static bool finish(struct output *output)
{
    bool good = fflush(output->stream) == 0 && !ferror(output->stream) &&
                (!output->change || fsync(fileno(output->stream)) == 0 || errno == EINVAL);
    int cause = errno;
    bool closed = fclose(output->stream) == 0;
    output->stream = NULL;
    errno = good ? errno : cause;
    return good && closed;
}

bool output_commit(struct output *outputs, size_t count, struct failure *failure)
{
    bool good = true;
    outputs_begin();
    for (struct output *output = outputs; output < outputs + count; output++) {
        good = good && (!output->stream || finish(output) || system_failed(output->path, failure));
        if (good && output->change) {
            output->change->state = WRITTEN;
            output->change = NULL;
        }
        output_discard(output);
    }
    return outputs_end(good, failure);
}

void output_discard(struct output *output)
{
    if (output->stream)
        fclose(output->stream);
    if (output->change)
        undo(output->change);
    output->stream = NULL;
    output->change = NULL;
}

bool output_is_possible(const char *path, struct failure *failure)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)) /* opening would end its reader */
        return true;
    struct output trial;
    bool good = output_open(&trial, path, failure);
    output_discard(&trial);
    return good;
}

static bool make_one_folder(const char *path)
{
    if (mkdir(path, 0777) != 0)
        return false;
    if (depth > 0)
        add_change(path, NEW_FOLDER);
    return true;
}

bool make_folder(const char *path, struct failure *failure)
{
    char part[PATH_MAX];
    if (!*path || !resolve_path(path, part)) /* a link may lead to a folder not yet made */
        snprintf(part, sizeof part, "%s", path);
    for (char *slash = *part ? strchr(part + 1, '/') : NULL; slash;
         slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)make_one_folder(part); /* the last one reports any failure */
        *slash = '/';
    }
    if (make_one_folder(part))
        return true;
    if (errno != EEXIST)
        return system_failed(path, failure);
    return g_file_test(path, G_FILE_TEST_IS_DIR) ||
           FAIL(failure,
                "cannot write %s: it is a file, and a set is a folder unless its name ends in .h5",
                path);
}

static void remove_temporaries(int number)
{
    if (atomic_exchange(&interruption, number) == PLACING)
        return;
    for (struct change *change = latest; change; change = change->earlier)
        undo(change);
    if (lingers)
        sleep(1);
    signal(number, SIG_DFL);
    raise(number);
}

void output_linger_at_signals(void)
{
    lingers = true;
}

void output_guard_signals(void)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t k = 0; k < sizeof fatal / sizeof *fatal; k++)
        if (signal(fatal[k], remove_temporaries) == SIG_IGN) /* as under nohup */
            signal(fatal[k], SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}
