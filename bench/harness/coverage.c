#include "coverage.h"

/* Past this, building a peer's scene takes longer than all the rest. */
enum { MOST_PEER_CONTACTS = 200000 };

static bool is_ranked(const struct selection *ranked, const struct subject *subject)
{
    bool threads = subject->role != ROLE_VARIANT && subject->variant.threads == 1,
         placement = subject->role != ROLE_VARIANT;
    for (size_t k = 0; k < ranked->thread_count; k++)
        threads |= ranked->threads[k] == subject->variant.threads;
    for (size_t k = 0; k < ranked->placement_count; k++)
        placement |= ranked->placements[k] == subject->variant.placement;
    return threads && placement;
}

static const struct kernel *widest_kernel(const struct selection *selection)
{
    const struct kernel *widest = selection->kernels[0];
    for (size_t k = 1; k < selection->kernel_count; k++)
        if (selection->kernels[k]->width >= widest->width)
            widest = selection->kernels[k];
    return widest;
}

static unsigned stages_for_sweeps(const void *ranked, const struct set *set,
                                  const struct subject *subject)
{
    const struct variant *variant = &subject->variant;
    if (subject->role == ROLE_PEER && set->contacts > MOST_PEER_CONTACTS)
        return 0;
    if (is_ranked(ranked, subject))
        return STAGE_BIT(TIMED_SWEEP) | STAGE_BIT(TIMED_LIMIT);
    return variant->kernel == widest_kernel(ranked) && variant->threads > 1 ? STAGE_BIT(TIMED_SWEEP)
                                                                            : 0;
}

/* What is not ranked never has the stage `solve`, so it is never recommended. */
static unsigned stages_for_ranking(const void *ranked, const struct set *set,
                                   const struct subject *subject)
{
    (void)set;
    return subject->role <= ROLE_BASELINE && is_ranked(ranked, subject) ? RANKED_STAGES : 0;
}

static unsigned stages_for_study(const void *ranked, const struct set *set,
                                 const struct subject *subject)
{
    const unsigned for_ranking = stages_for_ranking(ranked, set, subject);
    const bool in_depth =
        subject->role == ROLE_BASELINE || subject->variant.kernel == widest_kernel(ranked);
    return for_ranking && in_depth ? ~0u : for_ranking | stages_for_sweeps(ranked, set, subject);
}

struct sieve sieve_for_ranking(const struct selection *ranked)
{
    return (struct sieve){stages_for_ranking, ranked};
}

struct sieve sieve_for_sweeps(const struct selection *ranked)
{
    return (struct sieve){stages_for_sweeps, ranked};
}

struct sieve sieve_for_study(const struct selection *ranked)
{
    return (struct sieve){stages_for_study, ranked};
}
