#ifndef CAROM_LIB_PLAN_KINDS_H
#define CAROM_LIB_PLAN_KINDS_H

#include "plan.h"

/* Once every contact has a slot, this splits each batch by kind, and gives each kind a run of the
 * slots. False if out of memory. */
bool plan_split_batches(struct plan *plan);

/* Once every row has its slot. */
bool plan_list_rows_by_kind(struct plan *plan);

#endif
