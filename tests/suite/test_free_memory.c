/* The free memory under made-up control groups, and the limit that makes allocations fail. */
#include "harness.h"

#include "suite/util/free_memory.h"
#include "suite/util/output.h"

#include <ftw.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>

static char root[] = "free-memory-XXXXXX";

static void put(const char *folder, const char *name, const char *text)
{
    char path[256];
    struct failure failure;
    snprintf(path, sizeof path, "%s/%s", root, folder);
    CHECK(make_folder(path, &failure));
    snprintf(path, sizeof path, "%s/%s/%s", root, folder, name);
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

TEST(the_tightest_control_group_of_either_kind_sets_the_free_memory)
{
    put("proc", "meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
    put("proc/self", "cgroup", "0::/jobs/one\n");
    put("sys/fs/cgroup/jobs/one", "memory.max", "max\n");
    CHECK(free_memory_read(root).bytes == 8000 * 1024);
    put("sys/fs/cgroup/jobs", "memory.max", "5000000\n");
    put("sys/fs/cgroup/jobs", "memory.stat", "anon_thp 7\nanon 1000000\nfile 3900000\n");
    CHECK(free_memory_read(root).bytes == 4e6 &&
          strstr(free_memory_read(root).bound, "control group"));
    put("proc/self", "cgroup", "4:memory:/docker/hidden\n0::/\n");
    put("sys/fs/cgroup/memory", "memory.limit_in_bytes", "3000000\n");
    put("sys/fs/cgroup/memory", "memory.stat", "rss 5\ntotal_rss 500000\n");
    CHECK(free_memory_read(root).bytes == 2.5e6);
}

TEST(all_that_a_control_group_cannot_drop_counts_as_used)
{
    const char *second = "sys/fs/cgroup/shared", *first = "sys/fs/cgroup/memory";
    put("proc", "meminfo", "MemAvailable: 80000 kB\n");
    put("proc/self", "cgroup", "0::/shared\n");
    put(second, "memory.max", "9000000\n");
    put(second, "memory.stat", "anon 1000000\nfile 5000000\nshmem_thp 7\nshmem 3000000\n");
    CHECK(free_memory_read(root).bytes == 5e6);
    /* Half a million more are locked files and the kernel's own. */
    put(second, "memory.current", "6600000\n");
    put(second, "memory.stat",
        "anon 1000000\nshmem 3000000\ninactive_file 1500000\nactive_file 500000\n"
        "slab_reclaimable 100000\n");
    CHECK(free_memory_read(root).bytes == 4.5e6);

    put("proc/self", "cgroup", "4:memory:/\n");
    put(first, "memory.limit_in_bytes", "9000000\n");
    put(first, "memory.stat", "shmem 5\ntotal_rss 1000000\ntotal_shmem 3000000\n");
    CHECK(free_memory_read(root).bytes == 5e6);
    put(first, "memory.usage_in_bytes", "6600000\n");
    put(first, "memory.kmem.usage_in_bytes", "100000\n");
    put(first, "memory.stat",
        "total_rss 1000000\ntotal_shmem 3000000\ntotal_inactive_file 1500000\n"
        "total_active_file 500000\n");
    CHECK(free_memory_read(root).bytes == 4.5e6);
}

/* Linux would promise both halves, since neither is touched. */
static bool can_map_twice(size_t bytes)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *blocks[2];
    for (size_t k = 0; k < 2; k++)
        blocks[k] = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    for (size_t k = 0; k < 2; k++)
        if (blocks[k] != MAP_FAILED)
            munmap(blocks[k], bytes);
    return blocks[0] != MAP_FAILED && blocks[1] != MAP_FAILED;
}

TEST(the_limit_makes_an_allocation_past_the_free_memory_fail)
{
    const size_t most = (size_t)(0.7 * fmin(free_memory_read("").bytes, 1e13));
    if (!can_map_twice(most))
        skip();
    const struct rlimit before = free_memory_limit_allocations();
    const bool large = can_map_twice(most), small = can_map_twice(most / 10);
    free_memory_restore_limit(before);
    CHECK(!large && small && can_map_twice(most));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_control_group_of_either_kind_sets_the_free_memory),
        cmocka_unit_test(all_that_a_control_group_cannot_drop_counts_as_used),
        cmocka_unit_test(the_limit_makes_an_allocation_past_the_free_memory_fail),
    };
    if (!mkdtemp(root))
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return failures;
}
