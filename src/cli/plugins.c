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
    for (size_t k = 0; k < plugins.path_count; k++) {
        struct failure why;
        if (roster_load(roster, plugins.paths[k], peer_seconds, &why))
            continue;
        plugins.errors[k] = why;
        plugins.unloaded++;
        failure_write(&why, "the plug-in %s is left out: %s", plugins.paths[k], why.text);
        print_error(why.text);
    }
}

json_t *describe_plugins(void)
{
    json_t *files = json_array();
    const struct plugin *next =
        plugins.roster.plugins + plugins.roster.count - (plugins.path_count - plugins.unloaded);
    for (size_t k = 0; k < plugins.path_count; k++) {
        const char *error = plugins.errors[k].text;
        json_array_append_new(files, json_pack("{s:o, s:o}", "file", json_text(plugins.paths[k]),
                                               *error ? "error" : "name",
                                               json_text(*error ? error : next++->api.name)));
    }
    return files;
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
    for (size_t k = 0; k < plugins.path_count; k++)
        if (*plugins.errors[k].text)
            printf("FAILED to load: %s: %s\n", plugins.paths[k], plugins.errors[k].text);
}
