/* A plug-in as a subject. */
#ifndef CAROM_BENCH_SUBJECTS_PLUGINS_PLUGIN_SUBJECT_H
#define CAROM_BENCH_SUBJECTS_PLUGINS_PLUGIN_SUBJECT_H

#include "bench/subjects/subject.h"
#include "plugin.h"
#include "suite/solve/selection.h"

/* Why it does not take this kind of problem, or null. */
const char *reason_to_decline(const struct plugin *plugin, const struct problem *problem);

/* How many subjects it has: one for each count of threads that it can use. A peer that is not
 * for this kind of problem has none. Any other that declines has one, to be skipped by name. */
size_t count_plugin_subjects(const struct plugin *plugin, const struct problem *problem,
                             const struct selection *selection);
struct subject plugin_subject_at(const struct plugin *plugin, const struct problem *problem,
                                 const struct selection *selection, size_t index);

/* For the stage `converge`, or to follow its error on a network with no tolerance. */
struct subject converging_plugin(const struct plugin *plugin, int threads);

#endif
