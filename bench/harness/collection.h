/* The named collection of hard problems: its members, and the terms on which they are raced. A
 * published share rests on both, so a change to either needs another name. */
#ifndef CAROM_BENCH_HARNESS_COLLECTION_H
#define CAROM_BENCH_HARNESS_COLLECTION_H

#include "suite/util/failure.h"

#define COLLECTION_RELATIVE_TOLERANCE 1e-4
enum { COLLECTION_SECONDS = 8, COLLECTION_SWEEPS = 1000000 };

/* The inputs that "hard", or a part such as "hard:pile,boxes,3k", stands for, and then null. Free
 * them with g_strfreev. Null if there is no such collection or part. */
char **collection_inputs(const char *name, struct failure *failure);

#endif
