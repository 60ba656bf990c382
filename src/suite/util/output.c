#include "output.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_OPEN = 8, MOST_LINKS = 40 };

/* Static, so that a signal handler can reach them. */
static struct {
    volatile sig_atomic_t live;
    char path[PATH_MAX + 16];
} temporaries[MOST_OPEN];

static bool system_failed(const char *path, struct failure *failure)
{
    return FAIL(failure, "cannot write %s: %s", path, strerror(errno));
}

bool resolve_path(const char *path, char resolved[PATH_MAX])
{
    char pending[PATH_MAX], target[PATH_MAX];
    *resolved = '\0'; /* the root, so that each name adds a slash */
    if (*path != '/' && !getcwd(resolved, PATH_MAX))
        return false;
    size_t end = strcmp(resolved, "/") == 0 ? 0 : strlen(resolved);
    for (int links = 0; *path; path += strspn(path, "/")) {
        const char *name = path;
        const int length = (int)strcspn(name, "/");
        path += length;
        if (length <= 2 && strncmp(name, "..", (size_t)length) == 0) {
            while (length == 2 && end > 0 && resolved[--end] != '/')
                continue;
            continue;
        }
        errno = ENAMETOOLONG;
        if ((size_t)snprintf(resolved + end, PATH_MAX - end, "/%.*s", length, name) >=
            PATH_MAX - end)
            return false;
        const ssize_t size = readlink(resolved, target, sizeof target);
        if (size < 0) {
            end += (size_t)length + 1;
            continue;
        }
        errno = ++links > MOST_LINKS ? ELOOP : ENAMETOOLONG;
        if (links > MOST_LINKS || (size_t)size + strlen(path) >= sizeof target)
            return false;
        memcpy(target + size, path, strlen(path) + 1);
        path = memcpy(pending, target, strlen(target) + 1);
        end = *path == '/' ? 0 : end;
    }
    snprintf(resolved + end, PATH_MAX - end, "%s", end > 0 ? "" : "/");
    return true;
}

static bool is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static bool open_temporary(struct output *output, mode_t mode)
{
    int slot = 0;
    while (slot < MOST_OPEN && temporaries[slot].live)
        slot++;
    if (slot == MOST_OPEN) {
        errno = EMFILE;
        return false;
    }
    snprintf(temporaries[slot].path, sizeof temporaries[slot].path, "%s.part-XXXXXX", output->path);
    int descriptor = mkstemp(temporaries[slot].path);
    if (descriptor < 0)
        return false;
    temporaries[slot].live = 1;
    output->slot = slot + 1;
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
    if (!exists && is_link(path) && !resolve_path(path, output->path))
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

void output_remove(struct output *output, const char *path)
{
    *output = (struct output){.removes = true};
    snprintf(output->path, sizeof output->path, "%s", path);
}

const char *output_temporary(const struct output *output)
{
    return output->slot ? temporaries[output->slot - 1].path : NULL;
}

static bool finish(struct output *output)
{
    bool good = fflush(output->stream) == 0 && !ferror(output->stream) &&
                (!output->slot || fsync(fileno(output->stream)) == 0 || errno == EINVAL);
    int cause = errno;
    bool closed = fclose(output->stream) == 0;
    output->stream = NULL;
    errno = good ? errno : cause;
    return good && closed;
}

bool output_commit(struct output *outputs, size_t count, struct failure *failure)
{
    for (size_t k = 0; k < count; k++)
        if (!outputs[k].removes && !finish(&outputs[k]))
            return system_failed(outputs[k].path, failure);

    /* Ctrl-C between two renames would leave a set with one old table and one new. */
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous);
    bool good = true;
    for (struct output *output = outputs; good && output < outputs + count; output++) {
        if (output->removes)
            good = unlink(output->path) == 0 || errno == ENOENT ||
                   system_failed(output->path, failure);
        if (!output->slot)
            continue;
        good = rename(temporaries[output->slot - 1].path, output->path) == 0 ||
               system_failed(output->path, failure);
        if (good) {
            temporaries[output->slot - 1].live = 0;
            output->slot = 0;
        }
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return good;
}

void output_discard(struct output *output)
{
    if (output->stream)
        fclose(output->stream);
    if (output->slot) {
        unlink(temporaries[output->slot - 1].path);
        temporaries[output->slot - 1].live = 0;
    }
    output->stream = NULL;
    output->slot = 0;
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

bool make_folder(const char *path, struct failure *failure)
{
    char part[PATH_MAX];
    if (!*path || !resolve_path(path, part)) /* a link may lead to a folder not yet made */
        snprintf(part, sizeof part, "%s", path);
    for (char *slash = *part ? strchr(part + 1, '/') : NULL; slash;
         slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(part, 0777); /* the last one reports any failure */
        *slash = '/';
    }
    struct stat status;
    if (mkdir(part, 0777) == 0)
        return true;
    if (errno != EEXIST)
        return system_failed(path, failure);
    return (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) ||
           FAIL(failure,
                "cannot write %s: it is a file, and a set is a folder unless its name ends in .h5",
                path);
}

static void remove_temporaries(int number)
{
    for (int slot = 0; slot < MOST_OPEN; slot++)
        if (temporaries[slot].live)
            unlink(temporaries[slot].path);
    signal(number, SIG_DFL);
    raise(number);
}

void output_guard_signals(void)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t k = 0; k < sizeof fatal / sizeof *fatal; k++)
        if (signal(fatal[k], remove_temporaries) == SIG_IGN) /* as under nohup */
            signal(fatal[k], SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}
