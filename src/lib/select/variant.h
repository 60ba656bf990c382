/* A variant, and the names of its parts. */
#ifndef CAROM_LIB_SELECT_VARIANT_H
#define CAROM_LIB_SELECT_VARIANT_H

#include "kernels/traits.h"
#include "lib/schedule/names.h"

#include <carom.h>

/* One way to run. A null or 0 member is left to the solver. */
struct variant {
    const struct kernel *kernel;
    const struct schedule *schedule;
    int threads;
    carom_placement placement;
    int tile;
};

/* Null, or false, if this build has none of that name. */
const struct kernel *kernel_named(const char *name);
const struct schedule *schedule_named(const char *name);
bool placement_named(const char *name, carom_placement *placement);

/* From 0 until null. */
const char *placement_name(size_t placement);

/* Of enum cpu_need. */
unsigned cpu_has(void);
/* Those of them that pay on it. */
unsigned cpu_runs_well(void);

/* What this processor lacks to run a kernel, or null. */
const char *kernel_obstacle(const struct kernel *kernel);

/* Such as "avx2/tiled/threads:2/placement:spread". No schedule means pairs. */
void variant_name(struct variant variant, char *buffer, size_t size);

#endif
