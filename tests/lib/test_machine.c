/* Topologies and quotas that this machine does not have. */
#include "support.h"

#include "lib/machine/quota.h"

#include <hwloc.h>

#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

static const char two_sockets[] = "package:2 [numa] l3:1(size=64MiB) l2:32(size=1MiB) core:1 pu:2";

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
    setenv("HWLOC_SYNTHETIC", "package:2 [numa] l3:1(size=32MiB) l2:32(size=512KiB) core:1 pu:2",
           1);
    CHECK(carom_create(&solver) == CAROM_OK && solution_create(&solution, &set));
    unsetenv("HWLOC_SYNTHETIC");
    CHECK(solve_set(solver, &set, default_settings(),
                    (struct variant){.placement = CAROM_PLACEMENT_SPREAD}, &solution, &outcome,
                    &failure));
    CHECK(outcome.threads == 64 && strcmp(outcome.schedule, "tiled") == 0);
    CHECK(solution_checksum(&solution) ==
          checksum_of(&set, default_settings(), (struct variant){.threads = 1}, NULL));

    /* Parts have equal work, and a tile's neighbours lie in the next part at most. */
    const struct plan *plan = solver_plan(solver);
    const size_t per_part = plan->tiles / 64;
    CHECK(plan->reach <= per_part);
    for (size_t part = 0; part < 64; part++) {
        size_t first = plan->tile[part * per_part].first_batch,
               last = plan->tile[(part + 1) * per_part - 1].end_batch - 1;
        CHECK(plan->batches[last].end - plan->batches[first].begin <
              1.3 * (double)set.contacts / 64);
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
    t = read_with("HWLOC_SYNTHETIC", "l3:1(size=1GiB) core:2 pu:1");
    CHECK(topology_cache_share(&t, 1) < 32 << 20);
    t = read_with("HWLOC_SYNTHETIC", "package:4 core:256 pu:2");
    CHECK(topology_useful_threads(&t) == CAROM_MAX_THREADS &&
          topology_place(&t, CAROM_PLACEMENT_SPREAD, 1, 2) == 512);
}

TEST(a_hybrid_processor_uses_its_fast_cores)
{
    char path[] = "hybrid-XXXXXX";
    hwloc_topology_t tree;
    close(mkstemp(path));
    CHECK(hwloc_topology_init(&tree) == 0 &&
          hwloc_topology_set_synthetic(tree, "core:6 pu:1") == 0 && hwloc_topology_load(tree) == 0);
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    for (int fast = 0; fast <= 1; fast++) {
        hwloc_bitmap_from_ulong(cpus, fast ? 0x30 : 0x0f);
        CHECK(hwloc_cpukinds_register(tree, cpus, fast, 0, NULL, 0) == 0);
    }
    CHECK(hwloc_topology_export_xml(tree, path, 0) == 0);
    struct topology t = read_with("HWLOC_XMLFILE", path);
    unlink(path);
    CHECK(t.cores == 6 && topology_useful_threads(&t) == 2);
    CHECK(topology_place(&t, CAROM_PLACEMENT_COMPACT, 0, 2) == 4 &&
          topology_place(&t, CAROM_PLACEMENT_SPREAD, 1, 2) == 5);
    hwloc_bitmap_free(cpus);
    hwloc_topology_destroy(tree);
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
        cmocka_unit_test(quotas_are_read_from_both_kinds_of_control_group),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
