/* The processes that a launcher such as mpiexec started together. */
#ifndef CAROM_CLI_JOB_H
#define CAROM_CLI_JOB_H

#include "cli.h"

bool build_has_mpi(void);

/* Without MPI in the build, the first of several launched processes says that none shares. */
void warn_if_ranks_run_alone(void);

/* Starts MPI if this process is a rank, and leaves `ranks` null if it is not. From here on only
 * rank 0 prints, and no child takes itself for a rank. End the job even if this fails. */
bool job_start(const char *const *argv, struct ranks **ranks, struct failure *failure);

/* Waits asleep for the other ranks, and returns the highest status of any. */
enum exit_status job_end(struct ranks *ranks, enum exit_status status);

/* Ranks solve under `hashed` alone. This chooses it, and refuses any other in the options. */
bool use_ordering_of_ranks(struct arguments *arguments, struct failure *failure);

/* Refuses a capture whose own ordering would be replaced unasked. */
bool ordering_suits_ranks(const struct arguments *arguments, const struct set *set,
                          struct failure *failure);

#endif
