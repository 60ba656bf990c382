/* Who takes part in a heat, and what the cases are called. */
#include "cases.h"

#include "bench/subjects/cost_model.h"
#include "bench/subjects/peers/peer_subject.h"
#include "bench/subjects/probes.h"
#include "suite/util/text.h"

#include <stdlib.h>

const char *stage_name(enum timed_stage stage)
{
    static const char *const names[TIMED_STAGES] = {"plan",  "load",  "sweep", "store",
                                                    "solve", "total", "limit"};
    return names[stage];
}

static void name_case(const struct heat *heat, struct timed_case *timed)
{
    const struct set *set = heat->set;
    const struct settings *settings = &heat->options->settings, usual = default_settings();
    append(timed->name, sizeof timed->name, "%s/%s/%s%s", set ? set->label : "machine/ladder",
           stage_name(timed->stage), timed->contender->name, set ? set->suffix : "");
    if (set && !set->pair_step && settings->sweeps != usual.sweeps)
        append(timed->name, sizeof timed->name, "/sweeps:%d", settings->sweeps);
    if (set && settings->bounce_below != usual.bounce_below)
        append(timed->name, sizeof timed->name, "/bounce_below:%g", settings->bounce_below);
}

/* A contender with no case is not entered. A limit serves cases that passed the filter already. */
static bool enter(struct heat *heat, const struct sieve *sieve, struct contender contender)
{
    const regex_t *filter =
        heat->set && contender.stages == STAGE_BIT(TIMED_LIMIT) ? NULL : heat->options->filter;
    const unsigned stages = contender.stages & (heat->options->stages | STAGE_BIT(TIMED_LIMIT)) &
                            (sieve ? sieve->stages(sieve->context, heat->set, &contender) : ~0u);
    const size_t before = heat->case_count;
    heat->contenders[heat->contender_count] = contender;
    for (enum timed_stage stage = 0; stage < TIMED_STAGES; stage++) {
        if (!(stages & STAGE_BIT(stage)))
            continue;
        struct timed_case *timed = &heat->cases[heat->case_count];
        *timed = (struct timed_case){.contender = &heat->contenders[heat->contender_count],
                                     .stage = stage};
        name_case(heat, timed);
        heat->case_count += !filter || regexec(filter, timed->name, 0, NULL, 0) == 0;
    }
    heat->contender_count += heat->case_count > before;
    return heat->case_count > before;
}

static const size_t widths[] = {1, 4, 8, 16};

static void enter_limits(struct heat *heat, const struct sieve *sieve, int threads)
{
    bool needed[COUNT_OF(widths)] = {false}, any = false;
    for (size_t k = 0; k < heat->contender_count; k++) {
        const struct contender *contender = &heat->contenders[k];
        if (contender->role > ROLE_BASELINE || contender->variant.threads != threads)
            continue;
        for (size_t w = 0; w < COUNT_OF(widths); w++)
            needed[w] |= contender->width == widths[w];
        any = true;
    }
    for (size_t w = 0; w < COUNT_OF(widths); w++)
        if (needed[w])
            enter(heat, sieve, arithmetic_contender(widths[w], threads));
    if (any)
        enter(heat, sieve,
              bandwidth_contender(set_footprint(heat->set), heat->set->pair_step != 0, threads));
}

static void enter_for_set(struct heat *heat, const struct sieve *sieve,
                          const struct selection *with_one_thread)
{
    const struct heat_options *options = heat->options;
    const struct selection *selection = &options->selection;
    enter(heat, sieve, baseline_contender(heat->set));
    for (size_t k = 0; k < selection_size(selection, heat->set); k++)
        enter(heat, sieve, variant_contender(heat->set, selection_at(selection, heat->set, k)));
    for (const struct peer *const *peer = peer_table;
         options->peers && !heat->set->pair_step && *peer; peer++)
        for (size_t k = 0; k < ((*peer)->threaded ? selection->thread_count : 1); k++)
            enter(heat, sieve,
                  peer_contender(*peer, (*peer)->threaded ? selection->threads[k] : 1));
    for (size_t k = 0; options->limits && k < with_one_thread->thread_count; k++)
        enter_limits(heat, sieve, with_one_thread->threads[k]);
}

/* A rung in each cache, and one well past them all. */
static void enter_for_ladder(struct heat *heat, const struct topology *topology)
{
    const struct selection *selection = &heat->options->selection;
    const size_t l1 = topology->l1_bytes ? topology->l1_bytes : 32 << 10;
    const size_t l2 = topology->l2_bytes > 2 * l1 ? topology->l2_bytes : 512 << 10;
    const size_t l3 = topology->l3_bytes * (size_t)topology->l3_caches, far = 512 << 20;
    for (size_t k = 0; k < selection->thread_count; k++) {
        const int threads = selection->threads[k];
        const size_t rungs[] = {l1 / 2 * (size_t)threads, l2 / 2 * (size_t)threads,
                                4 * l2 * (size_t)threads, 4 * l3 > far ? 4 * l3 : far};
        for (size_t rung = 0; rung < COUNT_OF(rungs); rung++)
            enter(heat, NULL, bandwidth_contender(rungs[rung], false, threads));
        for (size_t w = 0; w < COUNT_OF(widths) && widths[w] <= widest_probe(); w++)
            enter(heat, NULL, arithmetic_contender(widths[w], threads));
    }
}

bool heat_open(struct heat *heat, const struct set *set, const struct heat_options *options,
               const struct topology *topology, struct failure *failure)
{
    return heat_open_sifted(heat, set, options, NULL, topology, failure);
}

bool heat_open_sifted(struct heat *heat, const struct set *set, const struct heat_options *options,
                      const struct sieve *sieve, const struct topology *topology,
                      struct failure *failure)
{
    const size_t others_per_count = 16; /* peers and limits */
    struct selection with_one_thread = options->selection;
    selection_add_threads(&with_one_thread, 1);
    const size_t variants = set ? selection_size(&options->selection, set) : 0;
    const size_t most = 1 + variants + others_per_count * with_one_thread.thread_count;
    *heat =
        (struct heat){.set = set,
                      .options = options,
                      .contenders = calloc(most + 1, sizeof *heat->contenders),
                      .cases = calloc(most + (variants + 1) * TIMED_STAGES, sizeof *heat->cases),
                      .refusals = calloc(most, sizeof *heat->refusals)};
    if (!heat->contenders || !heat->cases || !heat->refusals)
        return FAIL(failure, "out of memory for %zu contenders", most);
    if (set && set->contacts == 0)
        return FAIL(failure, "%s: there are no contacts to time", set->label);
    if (set)
        enter_for_set(heat, sieve, &with_one_thread);
    else
        enter_for_ladder(heat, topology);
    return true;
}

void heat_close(struct heat *heat)
{
    for (size_t k = 0; k < heat->contender_count; k++)
        if (heat->contenders[k].ops->release)
            heat->contenders[k].ops->release(&heat->contenders[k]);
    free(heat->contenders);
    free(heat->cases);
    free(heat->refusals);
}
