#include "share.h"

bool all_succeed(struct ranks *ranks, bool good, struct failure *failure)
{
    if (ranks_agree(ranks, good) || !ranks)
        return good;
    const bool is_cause = ranks->has_failed;
    if (ranks->lacks_memory)
        failure_write(failure, "rank %d: out of memory", own_rank(ranks));
    ranks_begin(ranks);
    const double first =
        -most_of_ranks(ranks, is_cause ? -own_rank(ranks) : 1 - ranks_count(ranks));
    ranks_broadcast(ranks, (int)first, failure, sizeof *failure);
    return false;
}

void share_release(struct share *share)
{
    set_release(&share->set);
    set_release(&share->whole);
    share->has_whole = false;
}
