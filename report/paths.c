#include "paths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool can_be_read_back(const char *path)
{
    struct stat status, output;
    if (stat(path, &status) != 0)
        return true;
    return S_ISREG(status.st_mode) &&
           (fstat(fileno(stdout), &output) != 0 || output.st_dev != status.st_dev ||
            output.st_ino != status.st_ino);
}

/* A file that is not there yet is known by its folder and its name. */
static void resolve(const char *path, char resolved[2 * PATH_MAX])
{
    if (realpath(path, resolved))
        return;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char folder[PATH_MAX], real[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    snprintf(resolved, (size_t)2 * PATH_MAX, "%s/%s", realpath(folder, real) ? real : folder, name);
}

bool would_replace(const char *path, const char *other)
{
    char one[2 * PATH_MAX], two[2 * PATH_MAX];
    resolve(path, one);
    resolve(other, two);
    return strcmp(one, two) == 0 && can_be_read_back(path);
}

const char *page_beside(const char *results, char page[PATH_MAX])
{
    const char *ending = strrchr(results, '.');
    const size_t kept =
        ending && strcasecmp(ending, ".json") == 0 ? (size_t)(ending - results) : strlen(results);
    snprintf(page, PATH_MAX, "%.*s.html", (int)kept, results);
    return page;
}
