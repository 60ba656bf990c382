/* Under mpiexec, cases run on groups: the first so many ranks of the job. Rank 0 alone runs the
 * rounds. It tells the others what to do, and those that have no part in a case sleep. */
#ifndef CAROM_BENCH_SUBJECTS_GROUPS_H
#define CAROM_BENCH_SUBJECTS_GROUPS_H

#include "subject.h"
#include "suite/solve/selection.h"

enum { MOST_GROUPS = 2 * MOST_CHOICES };

struct group {
    const struct groups *all;
    int count;
    bool is_timed; /* or else it only checks another's bits */
    bool is_member;
    struct ranks ranks; /* open on the members, if there are several */
    double ranks_per_core;
    bool shares_cores; /* some ranks may run on the same processor */

    /* A member has a fixture for each problem of the input that the group holds. */
    struct fixture *fixtures;
    size_t fixture_count;
    struct failure trouble; /* why it holds none */
};

/* It points into itself, so it is never copied. */
struct groups {
    struct ranks *job;
    struct group list[MOST_GROUPS]; /* the fewest ranks first */
    size_t count;
};

/* Null for a group of one, which is a lone process. */
static inline struct ranks *ranks_of(struct group *group)
{
    return group->ranks.transport ? &group->ranks : NULL;
}

/* All ranks of the job add each group, in order. Close the groups either way. */
bool groups_add(struct groups *groups, int count, bool is_timed, const struct topology *topology,
                struct failure *failure);
void groups_close(struct groups *groups);

/* The other ranks sleep until rank 0 has this for them. */
void groups_announce(const struct groups *groups, void *data, size_t bytes);

/* Collective among the members, which give it their own shares. It borrows the solver. */
bool group_hold(struct group *group, carom_solver *solver, const struct problem *problems,
                size_t count, struct failure *failure);
void group_release(struct group *group);

/* Why it cannot run that many threads on each rank, or null. */
const char *reason_against_threads(const struct group *group, int threads);

#endif
