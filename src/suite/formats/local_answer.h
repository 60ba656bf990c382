/* A local problem's answer as a folder of plain tables: impulses.csv, and velocities.csv if it was
 * made from a global one. They are not a set, and only such tables are ever replaced. */
#ifndef CAROM_SUITE_FORMATS_LOCAL_ANSWER_H
#define CAROM_SUITE_FORMATS_LOCAL_ANSWER_H

#include "suite/set/set.h"
#include "suite/util/failure.h"

bool local_answer_may_be_written(const char *folder, struct failure *failure);
bool write_local_answer(const char *folder, const struct set *set, const struct solution *solution,
                        struct failure *failure);

#endif
