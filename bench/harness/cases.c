/* Lists the subjects and cases of the rounds, and names them. */
#include "rounds.h"

#include "bench/subjects/cost_model.h"
#include "bench/subjects/peers/peer_subject.h"
#include "bench/subjects/probes.h"
#include "suite/util/text.h"

#include <stdlib.h>

const char *stage_name(enum timed_stage stage)
{
    static const char *const names[TIMED_STAGES] = {"plan",  "load",  "sweep", "store",
                                                    "solve", "total", "step",  "limit"};
    return names[stage];
}

static const char *name_of_ordering(struct settings settings)
{
    return (settings.ordering ? settings.ordering : &ordering_greedy)->name;
}

static void name_settings(struct rounds *rounds)
{
    const struct set *set = rounds->set;
    const struct settings given = rounds->options->settings, usual = default_settings();
    const bool step = set_is_step(set);
    const struct {
        const char *key;
        bool applies;
        double value, usual;
    } numbers[] = {{"bounce_below", !step, given.bounce_below, usual.bounce_below},
                   {"substeps", step, given.step.substeps, usual.step.substeps},
                   {"hertz", step, given.step.hertz, usual.step.hertz},
                   {"damping_ratio", step, given.step.damping_ratio, usual.step.damping_ratio},
                   {"push_speed", step, given.step.push_speed, usual.step.push_speed},
                   {"bounce_speed", step, given.step.bounce_speed, usual.step.bounce_speed}};
    char *suffix = rounds->settings_suffix;
    const size_t size = sizeof rounds->settings_suffix;
    if (!set->pair_step && !step && given.sweeps != usual.sweeps)
        append(suffix, size, "/sweeps:%d", given.sweeps);
    for (size_t k = 0; k < COUNT_OF(numbers); k++)
        if (numbers[k].applies && numbers[k].value != numbers[k].usual)
            append(suffix, size, "/%s:%g", numbers[k].key, numbers[k].value);
    const char *own = name_of_ordering(settings_for(open_settings(), set));
    rounds->ordering = set->pair_step ? own : name_of_ordering(given);
    if (rounds->ordering != own)
        append(suffix, size, "/ordering:%s", rounds->ordering);
}

static void name_case(const struct rounds *rounds, struct timed_case *timed)
{
    const struct set *set = rounds->set;
    append(timed->name, sizeof timed->name, "%s/%s/%s%s%s", set ? set->label : "machine/ladder",
           stage_name(timed->stage), timed->subject->name, set ? set->suffix : "",
           rounds->settings_suffix);
}

/* A subject with no case is left out. A limit serves cases that passed the filter already. */
static void add_subject(struct rounds *rounds, struct subject subject)
{
    const struct rounds_options *options = rounds->options;
    const regex_t *filter =
        rounds->set && subject.stages == STAGE_BIT(TIMED_LIMIT) ? NULL : options->filter;
    const unsigned stages =
        subject.stages & covered_stages(options->coverage, options->ranked, rounds->set, &subject);
    const size_t before = rounds->case_count;
    rounds->subjects[rounds->subject_count] = subject;
    for (enum timed_stage stage = 0; stage < TIMED_STAGES; stage++) {
        if (!(stages & STAGE_BIT(stage)))
            continue;
        struct timed_case *timed = &rounds->cases[rounds->case_count];
        *timed = (struct timed_case){.subject = &rounds->subjects[rounds->subject_count],
                                     .stage = stage};
        name_case(rounds, timed);
        rounds->case_count += !filter || regexec(filter, timed->name, 0, NULL, 0) == 0;
    }
    rounds->subject_count += rounds->case_count > before;
}

static const size_t widths[] = {1, 4, 8, 16};

static void add_limits(struct rounds *rounds, int threads)
{
    bool needed[COUNT_OF(widths)] = {false}, any = false;
    for (size_t k = 0; k < rounds->subject_count; k++) {
        const struct subject *subject = &rounds->subjects[k];
        if (subject->role > ROLE_BASELINE || subject->variant.threads != threads)
            continue;
        for (size_t w = 0; w < COUNT_OF(widths); w++)
            needed[w] |= subject->width == widths[w];
        any = true;
    }
    for (size_t w = 0; w < COUNT_OF(widths); w++)
        if (needed[w])
            add_subject(rounds, arithmetic_subject(widths[w], threads));
    if (any)
        add_subject(rounds, bandwidth_subject(set_footprint(rounds->set),
                                              rounds->set->pair_step != 0, threads));
}

static void add_for_set(struct rounds *rounds, const struct selection *with_one_thread)
{
    const struct rounds_options *options = rounds->options;
    const struct selection *selection = &options->selection;
    const bool step = set_is_step(rounds->set);
    /* A peer needs a scene from its start, which a captured step lacks. */
    const bool peers = options->peers && !rounds->set->pair_step && (!step || options->scene);
    name_settings(rounds);
    if (!step)
        add_subject(rounds, baseline_subject(rounds->set));
    for (size_t k = 0; k < selection_size(selection, rounds->set); k++)
        add_subject(rounds, variant_subject(rounds->set, selection_at(selection, rounds->set, k)));
    for (const struct peer *const *peer = peer_table; peers && *peer; peer++)
        for (size_t k = 0; k < ((*peer)->threaded ? selection->thread_count : 1); k++)
            add_subject(rounds, peer_subject(*peer, rounds->set,
                                             (*peer)->threaded ? selection->threads[k] : 1));
    for (size_t k = 0; options->limits && !step && k < with_one_thread->thread_count; k++)
        add_limits(rounds, with_one_thread->threads[k]);
}

/* A size in each cache, and one well past them all. */
static void add_machine_limits(struct rounds *rounds, const struct topology *topology)
{
    const struct selection *selection = &rounds->options->selection;
    const size_t l1 = topology->l1_bytes ? topology->l1_bytes : 32 << 10;
    const size_t l2 = topology->l2_bytes > 2 * l1 ? topology->l2_bytes : 512 << 10;
    const size_t l3 = topology->l3_bytes * (size_t)topology->l3_caches, far = 512 << 20;
    for (size_t k = 0; k < selection->thread_count; k++) {
        const int threads = selection->threads[k];
        const size_t sizes[] = {l1 / 2 * (size_t)threads, l2 / 2 * (size_t)threads,
                                4 * l2 * (size_t)threads, 4 * l3 > far ? 4 * l3 : far};
        for (size_t level = 0; level < COUNT_OF(sizes); level++)
            add_subject(rounds, bandwidth_subject(sizes[level], false, threads));
        for (size_t w = 0; w < COUNT_OF(widths) && widths[w] <= widest_probe(); w++)
            add_subject(rounds, arithmetic_subject(widths[w], threads));
    }
}

bool rounds_open(struct rounds *rounds, const struct set *set, const struct rounds_options *options,
                 const struct topology *topology, struct failure *failure)
{
    const size_t others_per_count = 16; /* peers and limits */
    struct selection with_one_thread = options->selection;
    selection_add_threads(&with_one_thread, 1);
    const size_t variants = set ? selection_size(&options->selection, set) : 0;
    const size_t most = 1 + variants + others_per_count * with_one_thread.thread_count;
    *rounds = (struct rounds){
        .set = set,
        .options = options,
        .subjects = calloc(most + 1, sizeof *rounds->subjects),
        .cases = calloc(most + (variants + 1) * TIMED_STAGES, sizeof *rounds->cases),
        .refusals = calloc(most, sizeof *rounds->refusals)};
    if (!rounds->subjects || !rounds->cases || !rounds->refusals)
        return FAIL(failure, "out of memory for %zu subjects", most);
    if (set && set->contacts == 0)
        return FAIL(failure, "%s: there are no contacts to time", set->label);
    if (set)
        add_for_set(rounds, &with_one_thread);
    else
        add_machine_limits(rounds, topology);
    return true;
}

void rounds_close(struct rounds *rounds)
{
    for (size_t k = 0; k < rounds->subject_count; k++)
        if (rounds->subjects[k].ops->release)
            rounds->subjects[k].ops->release(&rounds->subjects[k]);
    free(rounds->subjects);
    free(rounds->cases);
    free(rounds->refusals);
}
