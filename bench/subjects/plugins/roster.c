#include "roster.h"

#include "isolation.h"
#include "lib/internal.h"
#include "library.h"
#include "suite/util/text.h"

#include <glib.h>

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_NAME = 24 };

/* A name goes into cases' names, filters, keys and tables, unquoted. */
static bool is_well_formed(const char *name)
{
    const size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-");
    return g_ascii_isalpha(*name) && length <= LONGEST_NAME && !name[length];
}

static bool is_ours(const char *name)
{
    /* The last two would clash in the keys over_NAME. */
    bool ours =
        is_one_of(name, "carom plain reference limits bandwidth arithmetic single gauss_seidel");
    for (const struct kernel *const *kernel = kernel_table; *kernel; kernel++)
        ours |= is_one_of(name, (*kernel)->name);
    for (const struct foreign_kernel *kernel = foreign_kernels; kernel->name; kernel++)
        ours |= is_one_of(name, kernel->name);
    return ours;
}

static bool check_name(const struct roster *roster, const char *name, struct failure *failure)
{
    if (!name || !is_well_formed(name)) {
        g_autofree char *cut = g_strndup(name ? name : "", 40), *shown = g_strescape(cut, NULL);
        return FAIL(
            failure,
            "its name is \"%s\"; it must be a letter, then up to %d letters, digits, _ and -",
            shown, LONGEST_NAME - 1);
    }
    for (const struct plugin *other = roster->plugins; other < roster->plugins + roster->count;
         other++)
        if (is_one_of(name, other->api.name))
            return FAIL(failure, "its name, %s, is taken by %s", name,
                        other->path ? other->path : "a peer");
    return !is_ours(name) || FAIL(failure, "its name, %s, is taken by Carom", name);
}

static bool check_members(const carom_plugin *api, struct failure *failure)
{
    const unsigned dimensions = CAROM_PLUGIN_2D | CAROM_PLUGIN_3D;
    const char *missing = !api->open      ? "open"
                          : !api->restore ? "restore"
                          : !api->solve   ? "solve"
                          : !api->answer  ? "answer"
                          : !api->close   ? "close"
                                          : NULL;
    if (missing)
        return FAIL(failure, "its function %s is null", missing);
    if (!(api->takes & dimensions) || !(api->takes & ~dimensions))
        return FAIL(failure, "its `takes` needs a kind of set and a dimension, such as "
                             "CAROM_PLUGIN_NETWORK | CAROM_PLUGIN_2D");
    return api->precision == CAROM_FLOAT || api->precision == CAROM_DOUBLE ||
           FAIL(failure, "its precision must be CAROM_FLOAT or CAROM_DOUBLE");
}

struct loading {
    const struct roster *roster;
    const char *file;
    carom_plugin api;
    bool good;
    struct failure failure;
};

static bool read_library(struct loading *loading, struct failure *failure)
{
    void *library = open_library(loading->file, failure);
    if (!library)
        return false;
    const carom_plugin *api = dlsym(library, "carom_this_plugin");
    if (!api)
        return FAIL(failure, "it does not define carom_this_plugin; see carom_plugin.h");
    if (api->version != CAROM_PLUGIN_VERSION)
        return FAIL(failure,
                    "it is for version %d of carom_plugin.h, and this Carom takes version %d",
                    api->version, CAROM_PLUGIN_VERSION);
    if (api->size < offsetof(carom_plugin, touching))
        return FAIL(failure, "its size is %zu; set it to sizeof(carom_plugin)", api->size);
    memcpy(&loading->api, api, MIN(api->size, sizeof *api));
    return check_name(loading->roster, api->name, failure) && check_members(api, failure);
}

static void load(void *data)
{
    struct loading *loading = data;
    const struct shield shield = shield_raise();
    loading->good = read_library(loading, &loading->failure);
    shield_lower(&shield);
}

bool roster_load(struct roster *roster, const char *path, double peer_seconds,
                 struct failure *failure)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL(failure, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(failure, "it is not an ordinary file");
    /* dlopen would look for a bare name among the system's libraries. */
    g_autofree char *file = g_strconcat(strchr(path, '/') ? "" : "./", path, NULL);
    struct loading loading = {.roster = roster, .file = file};
    if (!run_isolated(load, &loading, sizeof loading, peer_seconds, failure))
        return false;
    if (loading.good)
        load(&loading);
    if (loading.good)
        roster->plugins[roster->count++] =
            (struct plugin){loading.api, "plugin", "own", NULL, path};
    *failure = loading.failure;
    return loading.good;
}
