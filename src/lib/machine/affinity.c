#include "affinity.h"

#include <sched.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#endif

enum { WORD_BITS = 8 * sizeof(unsigned long) };

static void add_cpu(struct cpu_mask *mask, int cpu)
{
    if (cpu >= 0 && cpu < MAX_CPUS)
        mask->words[cpu / WORD_BITS] |= 1ul << (cpu % WORD_BITS);
}

bool cpu_mask_has(const struct cpu_mask *mask, int cpu)
{
    return cpu >= 0 && cpu < MAX_CPUS && (mask->words[cpu / WORD_BITS] >> (cpu % WORD_BITS) & 1);
}

/* These go to the system, not through hwloc, whose calls allocate. */
static bool get_own(struct cpu_mask *mask)
{
    *mask = (struct cpu_mask){{0}};
#ifdef __linux__
    return sched_getaffinity(0, sizeof *mask, (cpu_set_t *)mask) == 0;
#else
    return false;
#endif
}

static bool set_own(const struct cpu_mask *mask)
{
#ifdef __linux__
    return sched_setaffinity(0, sizeof *mask, (const cpu_set_t *)mask) == 0;
#else
    (void)mask;
    return false;
#endif
}

void affinity_allowed(struct cpu_mask *allowed)
{
    if (!get_own(allowed))
        for (long cpu = sysconf(_SC_NPROCESSORS_ONLN); cpu-- > 0;)
            add_cpu(allowed, (int)cpu);
#ifdef _OPENMP
    /* Under OMP_PROC_BIND the runtime has pinned this thread already. Its places remember what
     * the process was given. */
    int places = omp_get_proc_bind() == omp_proc_bind_false ? 0 : omp_get_num_places();
    for (int place = 0; place < places; place++) {
        int cpus[MAX_CPUS], count = omp_get_place_num_procs(place);
        if (count > MAX_CPUS)
            continue;
        omp_get_place_proc_ids(place, cpus);
        for (int k = 0; k < count; k++)
            add_cpu(allowed, cpus[k]);
    }
#endif
}

bool affinity_pin(int cpu, struct cpu_mask *previous)
{
    struct cpu_mask one = {{0}};
    add_cpu(&one, cpu);
    return get_own(previous) && set_own(&one);
}

void affinity_restore(const struct cpu_mask *previous)
{
    (void)set_own(previous);
}
