/* OpenMP as an executor. */
#include "executor.h"

#include <stdlib.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>

/* Written once, when the library is loaded. */
static pid_t original_process;

__attribute__((constructor)) static void note_process(void)
{
    original_process = getpid();
}
#endif

const char *openmp_obstacle(void)
{
#ifdef _OPENMP
    if (original_process != 0 && getpid() != original_process)
        return "this process is a fork, where OpenMP's threads are gone and a team would hang";
    return NULL;
#else
    return "this build has no OpenMP";
#endif
}

int openmp_threads_asked(void)
{
#ifdef _OPENMP
    if (getenv("OMP_NUM_THREADS"))
        return omp_get_max_threads();
#endif
    return 0;
}

static void run(const struct executor *self, int threads, team_work *work, void *context)
{
    (void)self;
    (void)threads;
#ifdef _OPENMP
    if (!openmp_obstacle()) {
#pragma omp parallel num_threads(threads)
        work(&(struct member){omp_get_thread_num(), omp_get_num_threads()}, context);
        return;
    }
#endif
    work(&(struct member){0, 1}, context);
}

const struct executor openmp_executor = {run};
