/* Somebody else's solver, behind carom_plugin.h: a peer that is built in, or a user's file. */
#ifndef CAROM_BENCH_SUBJECTS_PLUGINS_PLUGIN_H
#define CAROM_BENCH_SUBJECTS_PLUGINS_PLUGIN_H

#include "carom_plugin.h"
#include "suite/util/failure.h"

#include <stdbool.h>

/* What the library that was linked says of itself. */
struct peer_build {
    char version[32];
    int assertions; /* 1 if they are compiled in, 0 if not, and -1 if that cannot be told */
    int lanes;      /* contacts that its solver takes at a time; 0 if that cannot be told */
};

struct plugin {
    carom_plugin api;
    const char *order;                /* stands for the schedule in a case's name */
    const char *method;               /* in its rows to a tolerance */
    struct peer_build (*build)(void); /* null for a file */
    const char *path;                 /* null for a peer */
    struct {                          /* all 0, except in a peer that runs apart; see apart.h */
        bool (*load)(struct failure *failure); /* which alone is called in this process */
        bool cannot_resume;                    /* each `solve` must follow a `restore` */
        int most_iterations;                   /* a cap of its own, or 0 */
    } apart;
};

/* It finds its own contacts. The plug-in may be null. */
static inline bool is_engine(const struct plugin *plugin)
{
    return plugin && plugin->api.touching;
}

/* The user named it, and so wants to know of every set that it is not timed on. */
static inline bool is_from_file(const struct plugin *plugin)
{
    return plugin && plugin->path;
}

/* Finding how many iterations it needs takes many solves, so only `bench` races it. The plug-in may
 * be null. */
static inline bool is_slow_to_race(const struct plugin *plugin)
{
    return plugin && plugin->apart.cannot_resume;
}

static inline bool has_trait(const struct plugin *plugin, unsigned trait)
{
    return (plugin->api.traits & trait) != 0;
}

/* As carom_plugin.h defines one. */
static inline bool is_driven_wall(const carom_plugin_set *set, size_t row)
{
    return set->dt > 0 && carom_plugin_get(set->bodies->inv_mass, row) == 0 &&
           carom_plugin_get(set->bodies->omega, row) != 0;
}

#endif
