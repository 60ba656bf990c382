#include "isolation.h"

#include "bench/subjects/subject.h"
#include "suite/util/progress.h"

#include <glib.h>

#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct shared {
    const char *_Atomic function; /* the latest */
    _Atomic uint64_t called_ns;   /* 0 while our own code runs */
    bool finished, good, is_overdue;
    struct failure failure;
    max_align_t data[];
};

static struct shared *with_parent; /* null, except in the copy */

void note_call(const char *function)
{
    if (!with_parent)
        return;
    with_parent->function = function;
    with_parent->called_ns = clock_ns();
}

static GSList *libraries;

void note_library(void *library)
{
    libraries = g_slist_prepend(libraries, library);
}

/* A copy of this process would wait for OpenMP threads that it does not have. */
static void stop_every_openmp(void)
{
    enum { OMP_PAUSE_SOFT = 1 };
    stop_idle_threads();
    for (const GSList *item = libraries; item; item = item->next) {
        int (*pause_all)(int) = dlsym(item->data, "omp_pause_resource_all");
        if (pause_all)
            pause_all(OMP_PAUSE_SOFT);
    }
}

struct shield shield_raise(void)
{
    fflush(stdout);
    struct shield shield = {.output = dup(STDOUT_FILENO)};
    if (shield.output >= 0)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    fegetenv(&shield.mode);
    return shield;
}

void shield_lower(const struct shield *shield)
{
    if (with_parent)
        with_parent->called_ns = 0;
    fesetenv(&shield->mode);
    fflush(stdout);
    if (shield->output >= 0) {
        dup2(shield->output, STDOUT_FILENO);
        close(shield->output);
    }
}

static _Noreturn void work_and_exit(isolated_work *work, struct shared *shared)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    with_parent = shared;
    progress_connect(NULL);
    shared->good = work(shared->data, &shared->failure);
    shared->finished = true;
    _exit(0);
}

static bool await(pid_t child, struct shared *shared, double seconds, struct failure *failure)
{
    int status = 0;
    bool late = false;
    while (waitpid(child, &status, late ? 0 : WNOHANG) == 0) {
        g_usleep(500);
        const uint64_t called = shared->called_ns;
        late = called > 0 && (double)(clock_ns() - called) * 1e-9 > seconds;
        if (late)
            kill(child, SIGKILL);
    }
    if (shared->finished)
        return shared->good || FAIL(failure, "%s", shared->failure.text);
    const char *function = shared->function, *when = shared->called_ns ? "in" : "after";
    shared->is_overdue = late;
    if (late)
        return FAIL(failure,
                    "its %s did not return within %g s; if it is only slow, raise --peer-time",
                    function, seconds);
    if (WIFSIGNALED(status))
        return FAIL(failure, "it crashed %s its %s (%s)", when, function,
                    strsignal(WTERMSIG(status)));
    return FAIL(failure, "it exited with %d %s its %s", WEXITSTATUS(status), when, function);
}

bool run_isolated(isolated_work *work, void *data, size_t bytes, double seconds, bool *is_overdue,
                  struct failure *failure)
{
    const size_t size = sizeof(struct shared) + bytes;
    struct shared *shared =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return FAIL(failure, "out of memory");
    shared->function = "loading";
    memcpy(shared->data, data, bytes);
    stop_every_openmp();
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0)
        work_and_exit(work, shared);
    const bool good =
        child > 0 ? await(child, shared, fmax(seconds, 1), failure)
                  : FAIL(failure, "cannot start a process to check it in: %s", strerror(errno));
    memcpy(data, shared->data, bytes);
    if (is_overdue)
        *is_overdue = shared->is_overdue;
    munmap(shared, size);
    return good;
}
