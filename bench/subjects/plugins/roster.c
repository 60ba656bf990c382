#include "roster.h"

#include "isolation.h"
#include "lib/internal.h"
#include "suite/util/text.h"

#include <glib.h>

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#ifdef __GLIBC__
#include <gnu/lib-names.h>

static void *loaded(const char *name)
{
    return dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
}

/* Any copy of these serves, and a second OpenMP would compete with ours for the cores. */
static bool is_runtime(const char *name)
{
    return g_regex_match_simple("^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|gomp)\\.so", name, 0, 0);
}

/* One case is a library that it needs under the name of another that is loaded, which would be
 * taken instead. The other is a malloc that replaces libc's, as a sanitiser's does: looking in its
 * own libraries first, the plug-in would free with libc's what libc allocated with that one. */
static bool choose_namespace(const char *file, Lmid_t *space, struct failure *failure)
{
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "LD_PRELOAD");
    g_autofree char *listing = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_spawn_sync(NULL, (char *[]){"ldd", (char *)file, NULL}, environment,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &listing, NULL,
                      NULL, &error))
        return FAIL(failure, "ldd cannot list its libraries: %s", error->message);
    /* Each match gives the text before it, a name and a path. */
    g_auto(GStrv) parts = g_regex_split_simple("\\t(\\S+) => (.+) \\(0x", listing, 0, 0);
    void *const allocator = dlsym(RTLD_DEFAULT, "malloc");
    bool clashes = false, shares_allocator = dlsym(loaded(LIBC_SO), "malloc") == allocator;
    for (size_t k = 1; k + 1 < g_strv_length(parts); k += 3) {
        void *namesake = loaded(parts[k]);
        clashes |= namesake && namesake != loaded(parts[k + 1]) && !is_runtime(parts[k]);
        shares_allocator |= namesake && dlsym(namesake, "malloc") == allocator;
    }
    *space = clashes || !shares_allocator ? LM_ID_NEWLM : LM_ID_BASE;
    return true;
}
#endif

/* The loader would bind a plug-in's calls to the command's own Chipmunk, Bullet or zlib first, so
 * it is told to look in the plug-in first. Two cases need more, and get a namespace with its own
 * libc. That is not the rule, since namespaces are few and debuggers see them badly. */
static void *open_library(const char *file, struct failure *failure)
{
#ifdef __GLIBC__
    Lmid_t space;
    if (!choose_namespace(file, &space, failure))
        return NULL;
    note_call("loading");
    void *library = dlmopen(space, file, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
#else
    note_call("loading");
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
#endif
    if (!library) {
        failure_write(failure, "it will not load: %s", dlerror());
        return NULL;
    }
    /* Nothing would flush what a second libc holds back. */
    int (*set_buffer)(FILE *, char *, int, size_t) = dlsym(library, "setvbuf");
    FILE **output = dlsym(library, "stdout");
    if (set_buffer && output && *output != stdout)
        set_buffer(*output, NULL, _IONBF, 0);
    note_library(library);
    return library;
}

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
    if (!(api->takes & dimensions) || !(api->takes & (CAROM_PLUGIN_2D - 1)))
        return FAIL(failure, "its `takes` needs a kind of set and a dimension, such as "
                             "CAROM_PLUGIN_NETWORK | CAROM_PLUGIN_2D");
    return api->precision == CAROM_FLOAT || api->precision == CAROM_DOUBLE ||
           FAIL(failure, "its precision must be CAROM_FLOAT or CAROM_DOUBLE");
}

struct loading {
    const struct roster *roster;
    const char *file;
    carom_plugin api;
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

static bool load(void *loading, struct failure *failure)
{
    const struct shield shield = shield_raise();
    const bool good = read_library(loading, failure);
    shield_lower(&shield);
    return good;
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
    if (!run_isolated(load, &loading, sizeof loading, 2 * peer_seconds, NULL, failure) ||
        !load(&loading, failure))
        return false;
    roster->plugins[roster->count++] = (struct plugin){loading.api, "plugin", "own", .path = path};
    return true;
}
