#include "stopwatch.h"

#include <linux/perf_event.h>
#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>

const char *const counter_names[COUNTERS] = {"cycles", "instructions", "cache_misses",
                                             "page_faults"};

/* For the calling thread, in user mode, which needs no privilege. */
static int open_counter(enum counter counter)
{
    static const unsigned events[COUNTERS] = {PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS,
                                              PERF_COUNT_HW_CACHE_MISSES,
                                              PERF_COUNT_SW_PAGE_FAULTS};
    struct perf_event_attr event = {.type = counter == COUNT_PAGE_FAULTS ? PERF_TYPE_SOFTWARE
                                                                         : PERF_TYPE_HARDWARE,
                                    .size = sizeof event,
                                    .config = events[counter],
                                    .pinned = 1, /* so that it fails rather than shares its time */
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

bool hardware_counters_work(void)
{
    int descriptor = open_counter(COUNT_CYCLES);
    return descriptor >= 0 && close(descriptor) == 0;
}

static void open_own_counters(struct member *self, void *context)
{
    struct stopwatch *watch = context;
    for (enum counter k = 0; k < COUNTERS; k++)
        watch->descriptors[self->index][k] = open_counter(k);
}

void stopwatch_open(struct stopwatch *watch, int threads)
{
    const struct topology anywhere = {.cpus = threads};
    watch->threads = 0;
    if (threads > 0)
        watch->threads =
            team_run(openmp_team(threads, &anywhere), open_own_counters, watch).threads;
    for (size_t k = 0; k < COUNTERS; k++)
        watch->counts[k] = threads > 0 ? 0 : NAN;
}

void stopwatch_close(struct stopwatch *watch)
{
    for (int thread = 0; thread < watch->threads; thread++)
        for (size_t k = 0; k < COUNTERS; k++)
            if (watch->descriptors[thread][k] >= 0)
                close(watch->descriptors[thread][k]);
    watch->threads = 0;
}

static void add_counts(struct stopwatch *watch, double sign)
{
    for (int thread = 0; thread < watch->threads; thread++) {
        for (size_t k = 0; k < COUNTERS; k++) {
            int descriptor = watch->descriptors[thread][k];
            uint64_t count;
            bool counted =
                descriptor >= 0 && read(descriptor, &count, sizeof count) == sizeof count;
            watch->counts[k] += counted ? sign * (double)count : NAN;
        }
    }
}

void stopwatch_start(struct stopwatch *watch)
{
    add_counts(watch, -1);
    watch->started_ns = clock_ns();
}

double stopwatch_stop(struct stopwatch *watch)
{
    uint64_t elapsed = clock_ns() - watch->started_ns;
    add_counts(watch, 1);
    return (double)elapsed * 1e-9;
}
