/* The loader would bind a plug-in's calls to the command's own Chipmunk, Bullet or zlib first, so
 * it is told to look in the plug-in first. Two cases need more, and get a namespace with its own
 * libc. That is not the rule, since namespaces are few and debuggers see them badly. */
#include "library.h"

#include "isolation.h"

#include <glib.h>

#include <dlfcn.h>
#include <stdio.h>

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

void *open_library(const char *file, struct failure *failure)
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
