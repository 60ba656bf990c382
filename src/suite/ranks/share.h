/* A rank's share of a set: some of its contacts, and at least the bodies that they touch.
 *
 * Every call here that can fail is collective, and so must follow an agreement. It succeeds on all
 * ranks, or gives all the same failure. Release a share either way. */
#ifndef CAROM_SUITE_RANKS_SHARE_H
#define CAROM_SUITE_RANKS_SHARE_H

#include "suite/load_set.h"

struct share {
    /* It has the whole's label, settings and columns, even if it has no rows, and its origins are
     * the file's lines. It has no names of bodies, and none of the user's own columns. load_share
     * leaves it the shapes only if it will be written. */
    struct set set;
    /* Rank 0 has the whole set if it was dealt by load_share, or has been gathered. */
    bool has_whole; /* the same on all ranks */
    struct set whole;
};

/* Whether all are good. If not, all get the failure of the first rank that caused that, and the
 * ranks are ready for more calls. It meets any call of ranks.h that the others are making, as long
 * as they come here once that returns false. */
bool all_succeed(struct ranks *ranks, bool good, struct failure *failure);

/* As check_set_name, for a set that will be shared among that many ranks. It is not collective. */
bool check_share_name(const char *input, const struct load_options *options, int ranks,
                      struct failure *failure);

/* As load_set. Each rank makes or reads only its own rows where the input and the options allow,
 * and otherwise rank 0 loads the set and deals it by position. Only rank 0 warns. Pairs and local
 * problems are refused, unless `ranks` is null. */
bool load_share(struct share *share, struct ranks *ranks, const char *input,
                const struct load_options *options, struct failure *failure);

enum partition {
    PARTITION_BLOCKS,     /* by position, with the rows between two bodies together */
    PARTITION_SLABS,      /* runs of rows */
    PARTITION_RANDOM,     /* single rows */
    PARTITION_EMPTY_RANK, /* blocks, but the last of several ranks has no contacts and no bodies */
    PARTITIONS
};

extern const char *const partition_names[PARTITIONS];

/* Deals out rank 0's set, which stays the caller's. Others may pass null. `ranks` is not null. */
bool deal_set(struct share *share, struct ranks *ranks, const struct set *whole,
              enum partition partition, uint64_t seed, struct failure *failure);

/* These are refused if the whole is past the limit of one process. The first fills `whole` on rank
 * 0, unless that has it already. The second creates rank 0's solution, and leaves the others'
 * empty; release it either way. `ranks` is not null. */
bool gather_set(struct share *share, struct failure *failure);
bool gather_solution(const struct share *share, const struct solution *own, struct solution *whole,
                     struct failure *failure);

/* As write_set_suits and write_solved_set. Rank 0 alone should ask write_set_is_possible. */
bool write_share_suits(const char *path, const struct share *share, struct failure *failure);
bool write_solved_share(const char *path, struct share *share, const struct solution *solution,
                        double bounce_below, struct failure *failure);

void share_release(struct share *share);

#endif
