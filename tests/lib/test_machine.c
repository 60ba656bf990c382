/* Topologies and quotas that this machine does not have. */
#include "support.h"

#include "lib/machine/quota.h"

#include <hwloc.h>

#include <ftw.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Sizes are in bytes, because hwloc 2.4 does not know MiB. */
static const char two_sockets[] =
    "package:2 [numa] l3:1(size=67108864) l2:32(size=1048576) core:1 pu:2";

static struct topology read_with(const char *variable, const char *value)
{
    struct topology topology;
    setenv(variable, value, 1);
    topology_read(&topology);
    unsetenv(variable);
    topology.quota = 0;
    return topology;
}

TEST(sixty_four_cores_on_two_sockets_are_placed_as_asked)
{
    struct topology t = read_with("HWLOC_SYNTHETIC", two_sockets);
    CHECK(t.cpus == 128 && t.cores == 64 && t.packages == 2 && t.memory_nodes == 2 &&
          topology_useful_threads(&t) == 64);
    for (int k = 0; k < 4; k++) {
        CHECK(topology_place(&t, CAROM_PLACEMENT_COMPACT, k, 4) == 2 * k);
        CHECK(topology_place(&t, CAROM_PLACEMENT_SPREAD, k, 4) == 32 * k);
    }
    CHECK(topology_place(&t, CAROM_PLACEMENT_SPREAD, 64, 128) == 1); /* siblings come last */
    CHECK(topology_cache_share(&t, 64) == (1 << 20) + (24 << 20) / 32);
    t.quota = 2.5;
    CHECK(topology_useful_threads(&t) == 2);
    t.quota = 0.5;
    CHECK(topology_useful_threads(&t) == 1);
}

TEST(a_large_set_uses_all_sixty_four_cores_in_tiles)
{
    struct set set;
    struct solution solution;
    struct failure failure;
    carom_solver *solver;
    carom_outcome outcome;
    if (team_obstacle() || quota_read("") > 0 || getenv("OMP_NUM_THREADS"))
        skip();
    generate_or_fail(&set, "hex:1M");
    setenv("HWLOC_SYNTHETIC", "package:2 [numa] l3:1(size=33554432) l2:32(size=524288) core:1 pu:2",
           1);
    CHECK(carom_create(&solver) == CAROM_OK && solution_create(&solution, &set));
    unsetenv("HWLOC_SYNTHETIC");
    CHECK(solve_set(solver, &set, default_settings(),
                    (struct variant){.placement = CAROM_PLACEMENT_SPREAD}, &solution, &outcome,
                    &failure));
    /* They share the real cores, so the solve may back off from some. */
    CHECK(solver_chosen(solver).threads == 64 && strcmp(outcome.schedule, "tiled") == 0);
    CHECK(solution_checksum(&solution) ==
          checksum_of(&set, default_settings(), (struct variant){.threads = 1}, NULL));

    /* There is a part for at least every other thread, and no part or seam has much more than its
     * share. */
    const struct plan *plan = solver_plan(solver);
    CHECK(plan->parts >= 32);
    for (size_t part = 0; part < plan->parts; part++) {
        const size_t first = plan->tile[plan->part[part].begin].batches.begin,
                     end = plan->tile[plan->part[part].end - (part + 1 == plan->parts)].batches.end;
        size_t slots = 0;
        for (size_t k = first; k < end; k++)
            slots += plan->batches[k].end - plan->batches[k].begin;
        EXPECT(slots < 1.6 * (double)set.contacts / (double)plan->parts, "%zu in part %zu of %zu",
               slots, part, plan->parts);
    }
    carom_destroy(solver);
    solution_release(&solution);
    set_release(&set);
}

TEST(missing_caches_and_cores_get_cautious_values)
{
    struct topology t = read_with("HWLOC_SYNTHETIC", "pu:3");
    CHECK(t.cores == 3 && t.l2_bytes == 0 && topology_own_cache(&t) > 0 &&
          topology_cache_share(&t, 3) > 0);
    t = read_with("HWLOC_SYNTHETIC", "l3:1(size=1073741824) core:2 pu:1");
    CHECK(topology_cache_share(&t, 1) < 32 << 20);
    t = read_with("HWLOC_SYNTHETIC", "package:4 core:256 pu:2");
    CHECK(topology_useful_threads(&t) == CAROM_MAX_THREADS &&
          topology_place(&t, CAROM_PLACEMENT_SPREAD, 1, 2) == 512);
}

enum { MOST_CPU_KINDS = 6 };

/* Cores, and what hwloc knows of them. A list starts with the slowest. */
struct cpu_kind {
    unsigned long cores;
    struct hwloc_info_s facts[2];
};

static struct topology read_kinds(const char *layout, const struct cpu_kind kinds[MOST_CPU_KINDS])
{
    char path[] = "hybrid-XXXXXX";
    hwloc_topology_t tree;
    close(mkstemp(path));
    CHECK(hwloc_topology_init(&tree) == 0 && hwloc_topology_set_synthetic(tree, layout) == 0 &&
          hwloc_topology_load(tree) == 0);
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    for (int rank = 0; rank < MOST_CPU_KINDS && kinds[rank].cores; rank++) {
        struct cpu_kind kind = kinds[rank];
        const unsigned facts = kind.facts[1].name ? 2 : kind.facts[0].name ? 1 : 0;
        hwloc_bitmap_from_ulong(cpus, kind.cores);
        CHECK(hwloc_cpukinds_register(tree, cpus, rank, facts, kind.facts, 0) == 0);
    }
    CHECK(hwloc_topology_export_xml(tree, path, 0) == 0);
    const struct topology topology = read_with("HWLOC_XMLFILE", path);
    unlink(path);
    hwloc_bitmap_free(cpus);
    hwloc_topology_destroy(tree);
    return topology;
}

TEST(a_hybrid_processor_uses_its_fast_cores)
{
    struct topology t =
        read_kinds("core:6 pu:1", (struct cpu_kind[MOST_CPU_KINDS]){{0x0f}, {0x30}});
    CHECK(t.cores == 6 && topology_useful_threads(&t) == 2);
    CHECK(topology_place(&t, CAROM_PLACEMENT_COMPACT, 0, 2) == 4 &&
          topology_place(&t, CAROM_PLACEMENT_SPREAD, 1, 2) == 5);
}

TEST(kinds_of_core_that_are_nearly_as_fast_count_as_one)
{
    static char capacity[] = "LinuxCapacity", most[] = "FrequencyMaxMHz", type[] = "CoreType";
    static const struct {
        unsigned long fast;
        struct cpu_kind kinds[MOST_CPU_KINDS];
    } machines[] = {
        /* NVIDIA's GB10 */
        {0xf83e0,
         {{0x0001f, {{capacity, "718"}, {most, "2808"}}},
          {0x07c00, {{capacity, "731"}, {most, "2808"}}},
          {0x003e0, {{capacity, "997"}, {most, "3900"}}},
          {0x78000, {{capacity, "1017"}, {most, "3900"}}},
          {0x80000, {{capacity, "1024"}, {most, "3900"}}}}},
        /* One design, of which two cores boost a little higher */
        {0xfffff, {{0xffffc, {{most, "4600"}}}, {0x00003, {{most, "4800"}}}}},
        /* The same, beside small cores */
        {0x000ff,
         {{0xfff00, {{most, "4400"}}}, {0x000fc, {{most, "5700"}}}, {0x00003, {{most, "6000"}}}}},
        /* Small cores at the large ones' frequency, told by their type or their capacity */
        {0x000ff,
         {{0xfff00, {{most, "4600"}, {type, "IntelAtom"}}},
          {0x000ff, {{most, "4800"}, {type, "IntelCore"}}}}},
        {0x000ff,
         {{0xfff00, {{most, "2400"}, {capacity, "446"}}},
          {0x000ff, {{most, "2400"}, {capacity, "1024"}}}}},
        /* Small steps do not add up to a large one. */
        {0x000ff,
         {{0xfff00, {{capacity, "830"}}},
          {0x000f0, {{capacity, "920"}}},
          {0x0000f, {{capacity, "1024"}}}}},
    };
    for (size_t k = 0; k < sizeof machines / sizeof *machines; k++) {
        const struct topology t = read_kinds("core:20 pu:1", machines[k].kinds);
        const int threads = topology_useful_threads(&t);
        unsigned long used = 0;
        for (int thread = 0; thread < threads; thread++)
            used |= 1ul << topology_place(&t, CAROM_PLACEMENT_COMPACT, thread, threads);
        CHECK(t.cores == 20 && used == machines[k].fast);
    }
}

static int moves;

/* Stands in for the C library's, in hwloc too. */
int sched_setaffinity(pid_t pid, size_t cpusetsize, const cpu_set_t *cpuset)
{
    moves++;
    return (int)syscall(SYS_sched_setaffinity, pid, cpusetsize, cpuset);
}

TEST(reading_the_topology_does_not_move_the_thread)
{
    struct topology topology;
    moves = 0;
    topology_read(&topology);
    CHECK(strcmp(topology.source, "hwloc") == 0 && moves == 0);
}

static void put_file(const char *root, const char *name, const char *text)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

TEST(quotas_are_read_from_both_kinds_of_control_group)
{
    char root[] = "cgroup-XXXXXX";
    CHECK(mkdtemp(root) && quota_read(root) == 0);
    put_file(root, "proc/self/cgroup", "0::/jobs/one\n");
    put_file(root, "sys/fs/cgroup/jobs/one/cpu.max", "max 100000\n");
    CHECK(quota_read(root) == 0);
    put_file(root, "sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
    CHECK(quota_read(root) == 2.5);
    put_file(root, "proc/self/cgroup", "3:cpuset:/\n2:cpu,cpuacct:/docker/hidden\n");
    put_file(root, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    put_file(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    CHECK(quota_read(root) == 0);
    put_file(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    CHECK(quota_read(root) == 0.5);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sixty_four_cores_on_two_sockets_are_placed_as_asked),
        cmocka_unit_test(a_large_set_uses_all_sixty_four_cores_in_tiles),
        cmocka_unit_test(missing_caches_and_cores_get_cautious_values),
        cmocka_unit_test(a_hybrid_processor_uses_its_fast_cores),
        cmocka_unit_test(kinds_of_core_that_are_nearly_as_fast_count_as_one),
        cmocka_unit_test(reading_the_topology_does_not_move_the_thread),
        cmocka_unit_test(quotas_are_read_from_both_kinds_of_control_group),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
