#include "share.h"

bool check_share_name(const char *input, const struct load_options *options, int ranks,
                      struct failure *failure)
{
    (void)ranks;
    return check_set_name(input, options, failure);
}

static bool load_and_deal(struct share *share, struct ranks *ranks, const char *input,
                          const struct load_options *options, struct failure *failure)
{
    struct set whole = {.bodies = 0};
    const bool good =
        all_succeed(ranks, own_rank(ranks) > 0 || load_set(&whole, input, options, failure),
                    failure) &&
        deal_set(share, ranks, &whole, PARTITION_BLOCKS, 0, failure);
    share->whole = whole;
    share->has_whole = good;
    return good;
}

bool load_share(struct share *share, struct ranks *ranks, const char *input,
                const struct load_options *options, struct failure *failure)
{
    *share = (struct share){.has_whole = false};
    return ranks ? load_and_deal(share, ranks, input, options, failure)
                 : load_set(&share->set, input, options, failure);
}
