/* A peer that solves to a tolerance in copies of this process, and never here. Whether it crashes,
 * exits, leaks, prints or runs on, the race goes on without it. It needs no `close`. */
#ifndef CAROM_BENCH_SUBJECTS_PLUGINS_APART_H
#define CAROM_BENCH_SUBJECTS_PLUGINS_APART_H

#include "bench/subjects/subject.h"

/* Replaces the operations of a plug-in's subject in the stage `converge`. */
void run_apart(struct subject *subject);

#endif
