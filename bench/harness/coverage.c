#include "coverage.h"

#include "bench/subjects/plugins/plugin.h"

/* Past this, building an engine's scene takes longer than all the rest. */
enum { LARGE_SET_CONTACTS = 200000 };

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

/* One with under half the lanes of the widest is all but sure to lose. */
static bool has_narrow_kernel(const struct selection *ranked, const struct subject *subject)
{
    return subject->role == ROLE_VARIANT && 2 * subject->width < widest_kernel(ranked)->width;
}

static unsigned stages_for_sweeps(const struct selection *ranked, const struct set *set,
                                  const struct subject *subject)
{
    const struct variant *variant = &subject->variant;
    if (set->contacts > LARGE_SET_CONTACTS &&
        ((is_engine(subject->plugin) && !is_from_file(subject->plugin)) ||
         has_narrow_kernel(ranked, subject)))
        return 0;
    if (is_ranked(ranked, subject))
        return STAGE_BIT(TIMED_SWEEP) | STAGE_BIT(TIMED_LIMIT);
    return variant->kernel == widest_kernel(ranked) && variant->threads > 1 ? STAGE_BIT(TIMED_SWEEP)
                                                                            : 0;
}

/* What is not ranked has neither `solve` nor `total`, so it is never recommended. */
static unsigned stages_for_ranking(const struct selection *ranked, const struct subject *subject)
{
    return (subject->role <= ROLE_BASELINE || is_from_file(subject->plugin)) &&
                   is_ranked(ranked, subject)
               ? STAGE_BIT(TIMED_SWEEP) | STAGE_BIT(TIMED_SOLVE) | STAGE_BIT(TIMED_TOTAL)
               : 0;
}

unsigned covered_stages(enum coverage coverage, const struct selection *ranked,
                        const struct set *set, const struct subject *subject)
{
    if (coverage != COVER_EVERYTHING && procedure_of(set)->moves)
        return is_ranked(ranked, subject) ? STAGE_BIT(TIMED_STEP) : 0;
    if (coverage != COVER_EVERYTHING && subject->attempt)
        return is_ranked(ranked, subject) && !has_narrow_kernel(ranked, subject) ? ~0u : 0;
    switch (coverage) {
    case COVER_RANKING:
        return stages_for_ranking(ranked, subject);
    case COVER_BRIEF_RANKING:
        return stages_for_ranking(ranked, subject) &
               (has_narrow_kernel(ranked, subject) ? ~STAGE_BIT(TIMED_SWEEP) : ~0u);
    case COVER_SWEEPS:
        return stages_for_sweeps(ranked, set, subject);
    case COVER_REPORT:
        if (stages_for_ranking(ranked, subject) &&
            (subject->role != ROLE_VARIANT || subject->variant.kernel == widest_kernel(ranked)))
            return ~0u;
        return stages_for_ranking(ranked, subject) | stages_for_sweeps(ranked, set, subject);
    default:
        return ~0u;
    }
}
