#include "callbacks.h"

#include "lib/machine/cpu.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum phase { STARTING, LEADING, OVER };

struct tasks {
    team_work *work;
    void *context;
    int threads;
    pthread_t caller;
    _Atomic enum phase phase;
};

/* A pool may run its tasks on the calling thread, or not return from `start` until they are done.
 * A member would then wait for the leader for ever, so it joins only a leader that is at work. */
static void run_task(void *work, int index)
{
    struct tasks *tasks = work;
    const uint64_t patience_ns = 1000000, start = clock_ns();
    if (index < 0 || index >= tasks->threads - 1 || pthread_equal(pthread_self(), tasks->caller))
        return;
    while (tasks->phase == STARTING && clock_ns() - start < patience_ns)
        sched_yield();
    if (tasks->phase == LEADING)
        tasks->work(&(struct member){index + 1, tasks->threads}, tasks->context);
}

static void run(const struct executor *self, int threads, team_work *work, void *context)
{
    const carom_executor *pool = &((const struct callback_executor *)self)->pool;
    struct tasks tasks = {work, context, threads, pthread_self(), STARTING};
    void *started = pool->start(pool->context, run_task, &tasks, threads - 1);
    tasks.phase = LEADING;
    work(&(struct member){0, threads}, context);
    tasks.phase = OVER;
    pool->wait(pool->context, started);
}

struct callback_executor callback_executor(const carom_executor *pool)
{
    return (struct callback_executor){{run}, *pool};
}
