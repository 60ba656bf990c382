/* Holds ranks to the bits and the outcome of one process, however the set is dealt. */
#ifndef CAROM_SUITE_RANKS_VERIFY_RANKS_H
#define CAROM_SUITE_RANKS_VERIFY_RANKS_H

#include "share.h"
#include "suite/verify/verification.h"

/* Drops the kernels that some rank lacks, and those whose bits are their own. */
void keep_kernels_of_all_ranks(struct verification *verification, struct selection *selection);

/* As load_share, but rank 0 has the whole set too, and loads that by itself. */
bool load_share_and_whole(struct share *share, struct ranks *ranks, const char *input,
                          const struct load_options *options, struct failure *failure);

/* As verify_selection, on that share and then in each partition. Only rank 0 learns of faults. */
bool verify_on_ranks(struct verification *verification, const struct share *loaded,
                     const char *input, struct failure *failure);

#endif
