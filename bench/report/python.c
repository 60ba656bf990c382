#include "python.h"

#include "suite/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define NEEDED "Python 3.10 or later with matplotlib 3.6 or later"
#define ADVICE                                                                                     \
    "install python3-matplotlib (Debian, Ubuntu) or matplotlib (conda, pip), or name a Python "    \
    "that has it in CAROM_PYTHON"

enum { LONG_PATH = 2 * PATH_MAX };

/* Relative to the executable, so that an install can be moved. The second is the build folder's. */
static bool find_script(const char *name, char path[LONG_PATH], struct failure *failure)
{
    static const char *const places[] = {REPORT_FROM_BINDIR, "bench/report"};
    char folder[PATH_MAX];
    if (!realpath("/proc/self/exe", folder))
        return FAIL(failure, "cannot find the report's program: /proc/self/exe: %s",
                    strerror(errno));
    *strrchr(folder, '/') = '\0';
    for (size_t k = 0; k < COUNT_OF(places); k++) {
        snprintf(path, LONG_PATH, "%s/%s/%s", folder, places[k], name);
        if (access(path, R_OK) == 0)
            return true;
    }
    return FAIL(failure, "the report's program is not in %s/%s; meson install puts it there",
                folder, places[0]);
}

/* An `output` below 0 silences it. Returns an errno. */
static int spawn(pid_t *process, const char *const *argv, int output)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error != 0)
        return error;
    if (output < 0)
        error = posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (error == 0)
        error = posix_spawn_file_actions_adddup2(&actions, output < 0 ? STDERR_FILENO : output,
                                                 STDOUT_FILENO);

    if (error == 0)
        error = posix_spawnp(process, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int wait_for(pid_t process)
{
    int status = -1;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static bool suits(const char *python, const char *probe)
{
    pid_t process;
    return spawn(&process, (const char *[]){python, "-B", probe, NULL}, -1) == 0 &&
           wait_for(process) == 0;
}

/* The first python3 on PATH is often a private one, without the system's packages. */
static bool find_python(char python[LONG_PATH], struct failure *failure)
{
    const char *named = getenv("CAROM_PYTHON"), *folders = getenv("PATH");
    char probe[LONG_PATH];
    if (!find_script("probe.py", probe, failure))
        return false;
    if (named && *named) {
        snprintf(python, LONG_PATH, "%s", named);
        return suits(python, probe) ||
               FAIL(failure, "CAROM_PYTHON is \"%.200s\", which is not " NEEDED "; " ADVICE, named);
    }
    while (folders && *folders) {
        const size_t length = strcspn(folders, ":");
        snprintf(python, LONG_PATH, "%.*s/python3", (int)length, folders);
        if (*python == '/' && length > 0 && access(python, X_OK) == 0 && suits(python, probe))
            return true;
        folders += length + (folders[length] == ':');
    }
    snprintf(python, LONG_PATH, "/usr/bin/python3");
    return suits(python, probe) || FAIL(failure, "the report needs " NEEDED "; " ADVICE);
}

/* Short of address space, the OpenBLAS under matplotlib retries for ever instead of failing. */
static bool has_room(struct failure *failure)
{
    const rlim_t least = (rlim_t)512 << 20;
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur >= least ||
           FAIL(failure, "the report needs %d MiB of memory, and ulimit -v allows %d",
                (int)(least >> 20), (int)(limit.rlim_cur >> 20));
}

bool python_start(struct python *python, const char *scope, const char *const *paths, size_t count,
                  struct failure *failure)
{
    char interpreter[LONG_PATH], script[LONG_PATH];
    if (!has_room(failure) || !find_script("main.py", script, failure) ||
        !find_python(interpreter, failure))
        return false;
    const char *const head[] = {interpreter, "-B", script, scope};
    const char **argv = calloc(COUNT_OF(head) + count + 1, sizeof *argv);
    int ends[2];
    if (!argv || pipe2(ends, O_CLOEXEC) != 0) {
        failure_write(failure, "cannot start %s: %s", interpreter, strerror(errno));
        free(argv);
        return false;
    }
    memcpy(argv, head, sizeof head);
    memcpy(argv + COUNT_OF(head), paths, count * sizeof *argv);
    python->output = fdopen(ends[0], "r");
    const int error = python->output ? spawn(&python->process, argv, ends[1]) : ENOMEM;
    close(ends[1]);
    free(argv);
    if (error == 0)
        return true;
    if (python->output)
        fclose(python->output);
    else
        close(ends[0]);
    return FAIL(failure, "cannot start %s: %s", interpreter, strerror(error));
}

bool python_finish(struct python *python, struct failure *failure)
{
    while (fgetc(python->output) != EOF) /* so that it does not die of a closed pipe */
        continue;
    fclose(python->output);
    const int status = wait_for(python->process);
    if (WIFSIGNALED(status))
        return FAIL(failure, "the report's program was stopped: %s", strsignal(WTERMSIG(status)));
    return status == 0 ||
           FAIL(failure, "the report's program failed, with status %d", WEXITSTATUS(status));
}
