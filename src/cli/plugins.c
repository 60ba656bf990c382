#include "plugins.h"

#include "bench/subjects/peers/peer.h"

struct plugins plugins;
double peer_seconds = NAN;

TAKER(take_plugin)
{
    (void)arguments;
    if (plugins.path_count == MOST_PLUGIN_FILES)
        return FAIL(failure, "--%s takes up to %d files", option->name, MOST_PLUGIN_FILES);
    plugins.paths[plugins.path_count++] = text;
    return *text || FAIL(failure, "--%s is empty", option->name);
}

void plugins_load(double usual_seconds)
{
    struct roster *roster = &plugins.roster;
    peer_seconds = isnan(peer_seconds) ? usual_seconds : peer_seconds;
    for (const struct plugin *const *peer = peer_table; *peer; peer++)
        roster->plugins[roster->count++] = **peer;
    plugins.files = json_array();
    for (size_t k = 0; k < plugins.path_count; k++) {
        struct failure why;
        const bool loaded = roster_load(roster, plugins.paths[k], peer_seconds, &why);
        json_array_append_new(
            plugins.files,
            json_pack("{s:o, s:o}", "file", json_text(plugins.paths[k]), loaded ? "name" : "error",
                      json_text(loaded ? roster->plugins[roster->count - 1].api.name : why.text)));
        plugins.unloaded += !loaded;
        if (!loaded)
            print_error("the plug-in %s is left out: %s", plugins.paths[k], why.text);
    }
}

void print_closeness(const json_t *row)
{
    static const char *const measures[][2] = {{"residual", "residual"},
                                              {"residual_approach", "residual approach"},
                                              {"deviation", "deviation"}};
    for (size_t k = 0; k < G_N_ELEMENTS(measures); k++)
        if (json_is_number(json_object_get(row, measures[k][0])))
            printf(", %s %.2g", measures[k][1], number_at(row, measures[k][0]));
}

void print_unloaded_plugins(void)
{
    for (size_t k = 0; k < plugins.path_count; k++) {
        const char *error = text_at(json_array_get(plugins.files, k), "error");
        if (*error)
            printf("FAILED to load: %s: %s\n", plugins.paths[k], error);
    }
}
