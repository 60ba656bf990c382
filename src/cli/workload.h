/* An input as the commands that time it need it. */
#ifndef CAROM_CLI_WORKLOAD_H
#define CAROM_CLI_WORKLOAD_H

#include "bench/subjects/subject.h"
#include "cli.h"

extern int scene_steps, plan_reuse;
extern double race_seconds; /* the time limit of a solve to the tolerance, or 0 */

/* clang-format off */
#define STEPS_OPTION \
    {"steps", 0, 0, "N", \
     "That a generated scene runs; default 240. The last quarter of them is timed.", \
     take_whole, OWN(scene_steps), 1, 1e6}
#define REUSE_OPTION \
    {"reuse", 0, 0, "N", "Solves that share a plan in the cost that is ranked; default 1.", \
     take_whole, OWN(plan_reuse), 1, 1e9}
/* clang-format on */

/* It points into itself, so it is never copied. */
struct workload {
    struct set sets[PRECISIONS]; /* one for each precision that was asked for */
    struct scene scenes[PRECISIONS];
    /* Each set with each method at a fixed count of sweeps, then the same to any tolerance. */
    struct problem problems[2 * PRECISIONS * MOST_CHOICES];
    size_t set_count, problem_count;
    carom_solver *solver; /* borrowed */
};

/* The usual sets may have no solution, so a tolerance has others. */
void use_sets_at_rest_if_none(struct arguments *arguments);

/* Close it either way. */
bool workload_open(struct workload *workload, const struct arguments *arguments, const char *input,
                   struct failure *failure);

/* The same under mpiexec, for this rank's share. The workload must have its solver, and nothing
 * else. Null ranks hold the whole. A scene does not run: its first step is repeated. */
bool workload_open_share(struct workload *workload, const struct arguments *arguments,
                         struct ranks *ranks, const char *input, struct failure *failure);

/* Whether to pass over it for having no contacts, in which case this warns and counts it. The last
 * of the inputs that remain is never passed over, so that timing it fails. */
bool workload_is_skipped(const struct workload *workload, const struct arguments *arguments,
                         const char *input, size_t *skipped);

/* Runs a generated scene, and records the steps that are timed. Any other set stays as it is. */
bool workload_run(struct workload *workload, carom_solver *solver, struct failure *failure);

void workload_close(struct workload *workload);

#endif
