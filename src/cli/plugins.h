/* --plugin, for the commands that take it. */
#ifndef CAROM_CLI_PLUGINS_H
#define CAROM_CLI_PLUGINS_H

#include "bench/subjects/plugins/roster.h"
#include "cli.h"

option_taker take_plugin;

extern double peer_seconds;

/* clang-format off */
#define PLUGIN_OPTIONS(usual_seconds) \
    {"plugin", 0, 0, "FILE", \
     "Also check and time a solver of your own: a shared library, written against " \
     "carom_plugin.h. It runs with your rights. Give this up to 16 times.", \
     take_plugin, NO_TARGET, 0, 0}, \
    {"peer-time", 0, 0, "SECONDS", \
     "Skip a plug-in or a peer that needs longer than this to reach a tolerance. A plug-in " \
     "fails if one call takes twice as long, and over a second. The default is " usual_seconds ".", \
     take_real, OWN(peer_seconds), 0, 1e6}
/* clang-format on */

struct plugins {
    struct roster roster;
    const char *paths[MOST_PLUGIN_FILES];
    size_t path_count;
    json_t *files; /* {file, name} or {file, error} for each path */
    size_t unloaded;
};

extern struct plugins plugins;

/* Fills the roster, and names each file that cannot serve on standard error. */
void plugins_load(double usual_seconds);

/* Continues a line with what describe_closeness wrote. */
void print_closeness(const json_t *row);

/* A line for each file that did not load. */
void print_unloaded_plugins(void);

#endif
