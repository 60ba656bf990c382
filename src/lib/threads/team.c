#include "team.h"

#include "lib/machine/affinity.h"
#include "lib/machine/cpu.h"
#include "lib/machine/float_mode.h"
#include "lib/machine/memory.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#endif

struct team {
    /* Waiters spin on the first line, and arrivals write to the others. */
    _Alignas(CACHE_LINE) atomic_uint barriers;
    float largest[2]; /* by the barrier's parity: nobody can be two barriers ahead of a reader */
    bool crowded;     /* there are more threads than processors, so spinning only delays others */
    _Alignas(CACHE_LINE) atomic_uint arrivals;
    float values[CAROM_MAX_THREADS];
};

static bool has_reached(const atomic_uint *counter, unsigned least)
{
    /* The difference stays right when the counter wraps. */
    return (int)(atomic_load_explicit(counter, memory_order_acquire) - least) >= 0;
}

void team_await(struct member *self, const atomic_uint *counter, unsigned least)
{
    if (has_reached(counter, least))
        return;
    const uint64_t spin_ns = self->team->crowded ? 0 : 10000, yield_ns = 2000000;
    const uint64_t start = clock_ns();
    uint64_t waited = 0;
    while (!has_reached(counter, least)) {
        if (waited < spin_ns)
            cpu_relax();
        else if (waited < yield_ns)
            sched_yield();
        else /* yielding still spends a quota */
            nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
        waited = clock_ns() - start;
    }
    self->waited_ns += waited;
}

float team_largest(struct member *self, float value)
{
    if (self->size == 1)
        return value;
    struct team *team = self->team;
    unsigned barrier = ++self->barriers;
    team->values[self->index] = value;
    unsigned arrivals = atomic_fetch_add_explicit(&team->arrivals, 1, memory_order_acq_rel) + 1;
    if (arrivals == barrier * (unsigned)self->size) {
        for (int k = 0; k < self->size; k++)
            value = team->values[k] > value ? team->values[k] : value;
        team->largest[barrier % 2] = value;
        atomic_store_explicit(&team->barriers, barrier, memory_order_release);
    }
    team_await(self, &team->barriers, barrier);
    return team->largest[barrier % 2];
}

struct range team_share(const struct member *self, size_t count, size_t grain)
{
    if (self->size == 1)
        return (struct range){0, count};
    size_t grains = (count + grain - 1) / grain, size = (size_t)self->size;
    size_t begin = grains * (size_t)self->index / size * grain;
    size_t end = grains * ((size_t)self->index + 1) / size * grain;
    return (struct range){begin < count ? begin : count, end < count ? end : count};
}

static bool run_member(struct member *self, const struct team_request *request, team_work *work,
                       void *context)
{
    /* Pool threads are shared with the caller, so each is left as it was found. */
    struct cpu_mask previous;
    bool pinned =
        request->placement != CAROM_PLACEMENT_NONE &&
        affinity_pin(topology_place(request->topology, request->placement, self->index, self->size),
                     &previous);
    float_mode mode;
    float_mode_enter(&mode);
    work(self, context);
    float_mode_leave(&mode);
    if (pinned)
        affinity_restore(&previous);
    return pinned;
}

#ifdef _OPENMP

/* Written once, when the library is loaded. */
static pid_t original_process;

__attribute__((constructor)) static void note_process(void)
{
    original_process = getpid();
}

const char *team_obstacle(void)
{
    if (original_process != 0 && getpid() != original_process)
        return "this process is a fork, where OpenMP's threads are gone and a team would hang";
    return NULL;
}

int team_default_threads(const struct topology *topology)
{
    if (team_obstacle())
        return 1;
    if (!getenv("OMP_NUM_THREADS"))
        return topology_useful_threads(topology);
    int threads = omp_get_max_threads();
    return threads < CAROM_MAX_THREADS ? threads : CAROM_MAX_THREADS;
}

static struct team_report run_together(const struct team_request *request, team_work *work,
                                       void *context)
{
    const struct topology *topology = request->topology;
    struct team team;
    atomic_init(&team.arrivals, 0);
    atomic_init(&team.barriers, 0);
    team.crowded = request->threads > topology->cpus ||
                   (topology->quota > 0 && request->threads > topology->quota);
    atomic_int granted = 0, pinned = 0;
    _Atomic uint64_t waited_ns = 0;
#pragma omp parallel num_threads(request->threads)
    {
        struct member self = {omp_get_thread_num(), omp_get_num_threads(), &team, 0, 0};
        atomic_fetch_add(&pinned, run_member(&self, request, work, context));
        atomic_fetch_add(&granted, 1);
        atomic_fetch_add(&waited_ns, self.waited_ns);
    }
    return (struct team_report){granted, pinned == granted, waited_ns};
}

#else

const char *team_obstacle(void)
{
    return "this build has no OpenMP";
}

int team_default_threads(const struct topology *topology)
{
    (void)topology;
    return 1;
}

#endif

struct team_report team_run(struct team_request request, team_work *work, void *context)
{
#ifdef _OPENMP
    if (request.threads > 1 && !team_obstacle())
        return run_together(&request, work, context);
#endif
    struct member self = {.size = 1};
    return (struct team_report){.threads = 1, .pinned = run_member(&self, &request, work, context)};
}
