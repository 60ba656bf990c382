#include "topology.h"

#include "affinity.h"
#include "quota.h"

static void add_cpu(struct topology *topology, int cpu)
{
    if (topology->cpus < CAROM_MAX_THREADS)
        topology->order[topology->cpus] = (int16_t)cpu;
    topology->cpus++;
}

#ifdef CAROM_HAVE_HWLOC
#include <hwloc.h>

#include <stdlib.h>
#include <string.h>

static bool restrict_to(hwloc_topology_t tree, const struct cpu_mask *allowed)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    bool done = set != NULL &&
                hwloc_bitmap_from_ulongs(set, sizeof allowed->words / sizeof *allowed->words,
                                         allowed->words) == 0 &&
                hwloc_topology_restrict(tree, set, HWLOC_RESTRICT_FLAG_REMOVE_CPULESS) == 0;
    hwloc_bitmap_free(set);
    return done;
}

/* "" if hwloc does not know it. */
static const char *fact_of_kind(hwloc_topology_t tree, int kind, const char *name)
{
    unsigned count = 0;
    struct hwloc_info_s *facts = NULL;
    hwloc_cpukinds_get_info(tree, (unsigned)kind, NULL, NULL, &count, &facts, 0);
    for (unsigned k = 0; k < count; k++)
        if (strcmp(facts[k].name, name) == 0)
            return facts[k].value;
    return "";
}

/* hwloc makes a kind of every difference, however small: the ten large cores of NVIDIA's GB10 have
 * the capacities 997, 1017 and 1024. The first measure that both kinds have decides. A frequency
 * must be closer than a capacity, because a small core also does less in each cycle. */
static bool is_nearly_as_fast(hwloc_topology_t tree, int kind, int fastest)
{
    static const struct {
        const char *name;
        double least_share;
    } measures[] = {{"LinuxCapacity", 0.85}, {"FrequencyMaxMHz", 0.9}, {"FrequencyBaseMHz", 0.9}};
    if (strcmp(fact_of_kind(tree, kind, "CoreType"), fact_of_kind(tree, fastest, "CoreType")) != 0)
        return false;
    for (size_t k = 0; k < sizeof measures / sizeof *measures; k++) {
        const long own = strtol(fact_of_kind(tree, kind, measures[k].name), NULL, 10),
                   best = strtol(fact_of_kind(tree, fastest, measures[k].name), NULL, 10);
        if (own > 0 && best > 0)
            return (double)own >= measures[k].least_share * (double)best;
    }
    return false;
}

/* Kinds are listed from the slowest, if hwloc could rank them at all. */
static bool is_fast(hwloc_topology_t tree, hwloc_obj_t core)
{
    int fastest = hwloc_cpukinds_get_nr(tree, 0) - 1, efficiency = -1;
    int kind = fastest > 0 ? hwloc_cpukinds_get_by_cpuset(tree, core->cpuset, 0) : -1;
    if (kind >= 0)
        hwloc_cpukinds_get_info(tree, (unsigned)kind, NULL, &efficiency, NULL, NULL, 0);
    return efficiency < 0 || kind == fastest || is_nearly_as_fast(tree, kind, fastest);
}

/* Adds hardware thread `sibling` of every core of one speed. */
static void add_cores(struct topology *topology, hwloc_topology_t tree, unsigned sibling, bool fast)
{
    int depth = hwloc_get_type_or_below_depth(tree, HWLOC_OBJ_CORE);
    for (hwloc_obj_t core = NULL; (core = hwloc_get_next_obj_by_depth(tree, depth, core));) {
        hwloc_obj_t cpu =
            hwloc_get_obj_inside_cpuset_by_type(tree, core->cpuset, HWLOC_OBJ_PU, sibling);
        if (cpu && is_fast(tree, core) == fast)
            add_cpu(topology, (int)cpu->os_index);
    }
}

static size_t cache_bytes(hwloc_topology_t tree, hwloc_obj_type_t type)
{
    hwloc_obj_t cache = hwloc_get_obj_by_type(tree, type, 0);
    return cache ? (size_t)cache->attr->cache.size : 0;
}

static int count_of(hwloc_topology_t tree, hwloc_obj_type_t type)
{
    int count = hwloc_get_nbobjs_by_type(tree, type);
    return count > 0 ? count : 1;
}

static void summarise(struct topology *topology, hwloc_topology_t tree)
{
    add_cores(topology, tree, 0, true);
    topology->fast_cores = topology->cpus;
    add_cores(topology, tree, 0, false);
    topology->cores = topology->cpus;
    int before = 0;
    for (unsigned sibling = 1; topology->cpus > before; sibling++) {
        before = topology->cpus;
        add_cores(topology, tree, sibling, true);
        add_cores(topology, tree, sibling, false);
    }
    if (topology->fast_cores == 0)
        topology->fast_cores = topology->cores;
    topology->packages = count_of(tree, HWLOC_OBJ_PACKAGE);
    topology->memory_nodes = count_of(tree, HWLOC_OBJ_NUMANODE);
    topology->l3_caches = count_of(tree, HWLOC_OBJ_L3CACHE);
    topology->l1_bytes = cache_bytes(tree, HWLOC_OBJ_L1CACHE);
    topology->l2_bytes = cache_bytes(tree, HWLOC_OBJ_L2CACHE);
    topology->l3_bytes = cache_bytes(tree, HWLOC_OBJ_L3CACHE);
}

static void read_from_hwloc(struct topology *topology, const struct cpu_mask *allowed)
{
    hwloc_topology_t tree;
    if (hwloc_topology_init(&tree) != 0)
        return;
    /* This component moves the calling thread over every core, and the flag that forbids that is
     * newer than hwloc 2.4. The call fails harmlessly where there is no such component. */
    (void)hwloc_topology_set_components(tree, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if (hwloc_topology_load(tree) == 0) {
        bool real = hwloc_topology_is_thissystem(tree) != 0;
        if (!real || restrict_to(tree, allowed)) {
            topology->source = real ? "hwloc" : "synthetic";
            summarise(topology, tree);
        }
    }
    hwloc_topology_destroy(tree);
}
#endif

void topology_read(struct topology *topology)
{
    struct cpu_mask allowed;
    affinity_allowed(&allowed);
    *topology = (struct topology){
        .packages = 1, .memory_nodes = 1, .l3_caches = 1, .quota = quota_read("")};
#ifdef CAROM_HAVE_HWLOC
    read_from_hwloc(topology, &allowed);
#endif
    if (topology->cpus > 0)
        return;
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        if (cpu_mask_has(&allowed, cpu))
            add_cpu(topology, cpu);
    if (topology->cpus == 0)
        add_cpu(topology, 0);
    topology->source = "system";
    topology->cores = topology->fast_cores = topology->cpus;
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

int topology_useful_threads(const struct topology *topology)
{
    int threads = smaller(topology->fast_cores, CAROM_MAX_THREADS);
    /* Rounded down: a team that outruns its quota is stopped in the middle of a wait. */
    if (topology->quota > 0 && topology->quota < threads)
        threads = topology->quota < 1 ? 1 : (int)topology->quota;
    return threads;
}

int topology_place(const struct topology *topology, carom_placement placement, int thread,
                   int threads)
{
    int fast_cores = smaller(topology->fast_cores, CAROM_MAX_THREADS);
    if (placement == CAROM_PLACEMENT_SPREAD && threads <= fast_cores)
        return topology->order[thread * fast_cores / threads];
    return topology->order[thread % smaller(topology->cpus, CAROM_MAX_THREADS)];
}

size_t topology_own_cache(const struct topology *topology)
{
    const size_t assumed = 512 << 10;
    return topology->l2_bytes > 0 ? topology->l2_bytes : assumed;
}

size_t topology_cache_share(const struct topology *topology, int threads)
{
    /* A virtual machine shows the host's whole L3, which its neighbours use too. */
    const size_t most_of_l3 = 24 << 20;
    size_t l3 = topology->l3_bytes / 2 < most_of_l3 ? topology->l3_bytes / 2 : most_of_l3;
    size_t sharers = (size_t)((threads + topology->l3_caches - 1) / topology->l3_caches);
    return topology_own_cache(topology) + l3 / sharers;
}
