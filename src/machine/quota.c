#include "quota.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_BYTES = 1024 };

/* The two numbers that begin a file. One that is missing, or is "max", reads as 0. */
static void read_numbers(const char *folder, const char *name, long long numbers[2])
{
    char path[2 * PATH_BYTES], line[64] = "";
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

static double tighter(double a, double b)
{
    return a > 0 && (b <= 0 || a < b) ? a : b;
}

/* A parent's quota binds its children. In a container only the mount's own root may exist. */
static double quota_along_path(const char *root, char *group, bool unified)
{
    double quota = 0;
    for (;;) {
        char folder[PATH_BYTES];
        snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s", root, unified ? "" : "/cpu", group);
        quota = tighter(quota_of_group(folder, unified), quota);
        char *slash = strrchr(group, '/');
        if (!slash)
            return quota;
        *slash = '\0';
    }
}

static bool lists_cpu(char *controllers)
{
    char *rest;
    for (char *name = strtok_r(controllers, ",", &rest); name; name = strtok_r(NULL, ",", &rest))
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

double quota_read(const char *root)
{
    char line[PATH_BYTES / 2];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    if (!file)
        return 0;
    double quota = 0;
    while (fgets(line, sizeof line, file)) { /* number:controllers:path */
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':');
        char *group = controllers ? strchr(++controllers, ':') : NULL;
        if (!group)
            continue;
        *group++ = '\0';
        bool unified = *controllers == '\0';
        if (unified || lists_cpu(controllers))
            quota = tighter(quota_along_path(root, group, unified), quota);
    }
    fclose(file);
    return quota;
}
