#include "free_memory.h"

#include "lib/internal.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The number after `label` on a line of a file. NaN if there is none, as for "max". */
static double labelled(const char *folder, const char *name, const char *label)
{
    char path[2 * PATH_MAX], line[256], *end;
    double value = NAN;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    while (file && isnan(value) && fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) != 0)
            continue;
        const double number = strtod(line + strlen(label), &end);
        if (end != line + strlen(label))
            value = strstr(end, "kB") ? number * 1024 : number;
    }
    if (file)
        fclose(file);
    return value;
}

static void tighten(struct free_memory *free_memory, double limit, double used, const char *bound)
{
    const double left = limit - (isnan(used) ? 0 : used);
    if (left < free_memory->bytes)
        *free_memory = (struct free_memory){fmax(left, 0), bound};
}

/* 0 if the kernel does not report it. */
static double group_statistic(const char *folder, const char *label)
{
    return fmax(labelled(folder, "memory.stat", label), 0);
}

/* A group uses all that is charged to it, less the cached files, which the system drops. Shared
 * memory and files in tmpfs are charged as cache, but are on neither list of files. Where a sandbox
 * reports only some of this, the anonymous and shared memory are a lower bound. */
static double used_by_group(const char *folder, bool unified)
{
    const double charged =
        labelled(folder, unified ? "memory.current" : "memory.usage_in_bytes", "");
    const double droppable =
        labelled(folder, "memory.stat", unified ? "active_file " : "total_active_file ") +
        labelled(folder, "memory.stat", unified ? "inactive_file " : "total_inactive_file ") +
        group_statistic(folder, "slab_reclaimable ");
    /* Version 1 charges the kernel's caches too, without saying how much of them it can drop. */
    const double kernel = unified ? 0 : fmax(labelled(folder, "memory.kmem.usage_in_bytes", ""), 0);
    return fmax(charged - droppable - kernel,
                group_statistic(folder, unified ? "anon " : "total_rss ") +
                    group_statistic(folder, unified ? "shmem " : "total_shmem "));
}

static void heed_group(void *free_memory, const char *folder, bool unified)
{
    const double limit = labelled(folder, unified ? "memory.max" : "memory.limit_in_bytes", "");
    if (!isnan(limit))
        tighten(free_memory, limit, used_by_group(folder, unified),
                "under the control group's limit");
}

static double limit_on(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY
               ? (double)limit.rlim_cur
               : INFINITY;
}

static double data_in_use(const char *root)
{
    return labelled(root, "proc/self/status", "VmData:");
}

/* The limit on data that the user set, while ours stands in for it. Else NaN. */
static double users_limit = NAN;

struct free_memory free_memory_read(const char *root)
{
    struct free_memory free_memory = {INFINITY, ""};

    tighten(&free_memory, labelled(root, "proc/meminfo", "MemAvailable:"), 0, "on this machine");
    tighten(&free_memory, limit_on(RLIMIT_AS), labelled(root, "proc/self/status", "VmSize:"),
            "under ulimit -v");
    tighten(&free_memory, isnan(users_limit) ? limit_on(RLIMIT_DATA) : users_limit,
            data_in_use(root), "under ulimit -d");
    cgroup_walk(root, "memory", heed_group, &free_memory);
    return free_memory;
}

bool free_memory_allows(double bytes, const char *subject, struct failure *failure)
{
    if (bytes < 4e6) /* not worth the reading */
        return true;
    const struct free_memory free_memory = free_memory_read("");
    return bytes <= free_memory.bytes ||
           FAIL(failure, "%s: this needs about %.0f MB more memory, and %.0f MB are free %s",
                subject, ceil(bytes / 1e6), floor(free_memory.bytes / 1e6), free_memory.bound);
}

struct rlimit free_memory_limit_allocations(void)
{
    struct rlimit before = {RLIM_INFINITY, RLIM_INFINITY};
    const double most = data_in_use("") + free_memory_read("").bytes;
    if (getrlimit(RLIMIT_DATA, &before) == 0 && most < fmin(limit_on(RLIMIT_DATA), 0x1p62)) {
        users_limit = limit_on(RLIMIT_DATA);
        (void)setrlimit(RLIMIT_DATA, &(struct rlimit){(rlim_t)most, before.rlim_max});
    }
    return before;
}

void free_memory_restore_limit(struct rlimit before)
{
    (void)setrlimit(RLIMIT_DATA, &before);
    users_limit = NAN;
}
