#include "paths.h"

#include "output.h"

#include <limits.h>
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

static bool would_replace(const char *path, const char *other)
{
    char one[2 * PATH_MAX], two[2 * PATH_MAX];
    resolve(path, one);
    resolve(other, two);
    return strcmp(one, two) == 0 && can_be_read_back(path);
}

bool outputs_are_possible(const char *const *outputs, size_t count, const char *const *inputs,
                          size_t input_count, struct failure *failure)
{
    for (size_t k = 0; k < count; k++) {
        if (!outputs[k])
            continue;
        if (!output_is_possible(outputs[k], failure))
            return false;
        for (size_t other = 0; other < k; other++)
            if (outputs[other] && would_replace(outputs[k], outputs[other]))
                return FAIL(failure, "two of the files to write are both %s", outputs[k]);
        for (size_t input = 0; input < input_count; input++)
            if (would_replace(outputs[k], inputs[input]))
                return FAIL(failure, "writing %s would replace an input", outputs[k]);
    }
    return true;
}
