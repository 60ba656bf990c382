/* Ranks as threads of one process, which start sooner than MPI's and run under every sanitiser. */
#ifndef CAROM_TESTS_SUPPORT_THREAD_RANKS_H
#define CAROM_TESTS_SUPPORT_THREAD_RANKS_H

#include "lib/ranks/transport.h"

enum { MOST_THREAD_RANKS = 16 };

/* It must close the transport, or give it to a solver that it destroys. It may not use a test's
 * assertions, which are for the main thread. */
typedef void rank_work(struct transport *transport, void *context);

/* Runs the work on that many ranks. It ends the program if their calls do not match, or if all that
 * remain are waiting. A send waits for its receive, as MPI's may. */
void run_on_ranks(int ranks, rank_work *work, void *context);

#endif
