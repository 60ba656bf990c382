#include "cgroup.h"

#include <stdio.h>
#include <string.h>

enum { LINE_BYTES = 1024 };

static bool lists(char *controllers, const char *controller)
{
    char *rest;
    for (char *name = strtok_r(controllers, ",", &rest); name; name = strtok_r(NULL, ",", &rest))
        if (strcmp(name, controller) == 0)
            return true;
    return false;
}

void cgroup_walk(const char *root, const char *controller, cgroup_visitor *visit, void *context)
{
    char line[LINE_BYTES], folder[2 * LINE_BYTES];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    while (file && fgets(line, sizeof line, file)) { /* number:controllers:path */
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':');
        char *group = controllers ? strchr(++controllers, ':') : NULL;
        if (!group)
            continue;
        *group++ = '\0';
        const bool unified = *controllers == '\0';
        if (!unified && !lists(controllers, controller))
            continue;
        for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
            *end = '\0';
            snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s%s", root, unified ? "" : "/",
                     unified ? "" : controller, group);
            visit(context, folder, unified);
        }
    }
    if (file)
        fclose(file);
}
