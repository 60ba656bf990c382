/* The schedules, as the suite names them. */
#ifndef CAROM_LIB_SCHEDULE_NAMES_H
#define CAROM_LIB_SCHEDULE_NAMES_H

#include <stdbool.h>

struct schedule;

/* The two that the defaults choose between. */
extern const struct schedule schedule_colour, schedule_tiled;

/* `tiled` needs that many layers of bodies for each thread. */
enum { FRONTS_IN_A_PART = 8 };

/* Every schedule, then null. */
extern const struct schedule *const schedule_table[];

/* Pairs have no schedule, and go by "stream". */
const char *schedule_name(const struct schedule *schedule);
bool schedule_takes_tile(const struct schedule *schedule);

#endif
