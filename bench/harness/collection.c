#include "collection.h"

#include <glib.h>

static const char *const kinds[] = {"pile", "spheres", "heavy", "boxes", NULL};
static const char *const sizes[] = {"3k", "10k", "30k", "100k", NULL};
static const int seeds[] = {3, 2, 1, 1}; /* at each size */

/* A part that names none of the choices has them all. */
static bool is_chosen(const char *const *words, const char *const *choices, size_t choice)
{
    bool names_any = false;
    for (size_t k = 0; choices[k]; k++)
        names_any |= g_strv_contains(words, choices[k]);
    return !names_any || g_strv_contains(words, choices[choice]);
}

char **collection_inputs(const char *name, struct failure *failure)
{
    g_auto(GStrv) split = g_strsplit_set(name, ":,", -1);
    const char *const *words = (const char *const *)split;
    bool good = words[0] && g_str_equal(words[0], "hard");
    for (size_t k = 1; good && words[k]; k++)
        good = g_strv_contains(kinds, words[k]) || g_strv_contains(sizes, words[k]);
    if (!good) {
        g_autofree char *all_kinds = g_strjoinv(", ", (char **)kinds),
                        *all_sizes = g_strjoinv(", ", (char **)sizes);
        failure_write(failure,
                      "there is no collection \"%.40s\"; write hard, or for a part of it such as "
                      "hard:pile,3k choose among %s and %s",
                      name, all_kinds, all_sizes);
        return NULL;
    }
    GPtrArray *inputs = g_ptr_array_new();
    for (size_t size = 0; sizes[size]; size++)
        for (size_t kind = 0; kinds[kind]; kind++)
            for (int seed = 1; seed <= seeds[size] && is_chosen(words, sizes, size) &&
                               is_chosen(words, kinds, kind);
                 seed++)
                g_ptr_array_add(inputs, g_strdup_printf("%s:%s,seed=%d,state=rest", kinds[kind],
                                                        sizes[size], seed));
    g_ptr_array_add(inputs, NULL);
    return (char **)g_ptr_array_free(inputs, false);
}
