#include "quota.h"

#include "cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* The two numbers that begin a file. One that is missing, or is "max", reads as 0. */
static void read_numbers(const char *folder, const char *name, long long numbers[2])
{
    char path[PATH_MAX], line[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    char *rest;
    numbers[0] = strtoll(line, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

static double quota_of_group(const char *folder, bool unified)
{
    long long quota[2], period[2];
    read_numbers(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", quota);
    if (!unified && quota[0] > 0) {
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    return quota[0] > 0 && quota[1] > 0 ? (double)quota[0] / (double)quota[1] : 0;
}

static void heed_group(void *context, const char *folder, bool unified)
{
    double *tightest = context;
    const double quota = quota_of_group(folder, unified);
    if (quota > 0 && (*tightest <= 0 || quota < *tightest))
        *tightest = quota;
}

double quota_read(const char *root)
{
    double quota = 0;
    cgroup_walk(root, "cpu", heed_group, &quota);
    return quota;
}
