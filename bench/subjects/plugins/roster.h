/* The plug-ins of one command: the peers, then the files that load. */
#ifndef CAROM_BENCH_SUBJECTS_PLUGINS_ROSTER_H
#define CAROM_BENCH_SUBJECTS_PLUGINS_ROSTER_H

#include "plugin.h"
#include "suite/util/failure.h"

enum { MOST_PLUGIN_FILES = 16, MOST_PEERS = 16 };

struct roster {
    struct plugin plugins[MOST_PEERS + MOST_PLUGIN_FILES];
    size_t count;
};

/* Borrows the path. A library is never unloaded. False, with the cause, if it cannot serve. */
bool roster_load(struct roster *roster, const char *path, double peer_seconds,
                 struct failure *failure);

#endif
