/* `bench` under mpiexec is a scaling study: its counts of ranks, and each input as they hold it. */
#ifndef CAROM_CLI_BENCH_RANKS_H
#define CAROM_CLI_BENCH_RANKS_H

#include "bench/subjects/groups.h"
#include "workload.h"

option_taker take_ranks;

struct study;

/* Collective. Null if that failed, on every rank. */
struct study *study_open(const struct arguments *arguments, struct failure *failure);
const struct groups *study_groups(const struct study *study);

/* The other ranks do what rank 0 tells them, until it closes the study. All must close it. */
void study_serve(struct study *study);
void study_close(struct study *study);

/* The greatest product of ranks and threads below this one that can be timed, or 0. It warns of
 * those that it passes over. */
int next_processors(const struct study *study, const struct selection *selection, int below);

/* Has each group load its shares, or with `processors` only those that give that product. Returns
 * rank 0's part in the smallest, or null. Unload it either way. */
struct workload *study_load(struct study *study, const char *input,
                            const struct selection *selection, int processors,
                            struct failure *failure);
void study_unload(struct study *study);

#endif
