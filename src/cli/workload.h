/* An input as the commands that time it need it. */
#ifndef CAROM_CLI_WORKLOAD_H
#define CAROM_CLI_WORKLOAD_H

#include "bench/subjects/scene.h"
#include "cli.h"

extern int scene_steps;

/* clang-format off */
#define STEPS_OPTION \
    {"steps", 0, 0, "N", "that a generated scene runs before it is timed; default 240", \
     take_whole, OWN(scene_steps), 1, 1e6}
/* clang-format on */

struct workload {
    struct set set;
    struct settings settings;
    struct scene scene;
};

/* Close it either way. */
bool workload_open(struct workload *workload, const struct arguments *arguments, const char *input,
                   struct failure *failure);

/* Runs a generated scene up to the step that is timed. Any other set stays as it is. */
bool workload_run(struct workload *workload, carom_solver *solver, struct failure *failure);

void workload_close(struct workload *workload);

#endif
