/* Lists the subjects and cases of the rounds, and names them. */
#include "rounds.h"

#include "bench/subjects/cost_model.h"
#include "bench/subjects/group_subject.h"
#include "bench/subjects/plugins/plugin_subject.h"
#include "suite/util/text.h"

#include <stdlib.h>

const char *stage_name(enum timed_stage stage)
{
    static const char *const names[TIMED_STAGES] = {"plan",  "load", "sweep",    "store", "solve",
                                                    "total", "step", "converge", "limit"};
    return names[stage];
}

/* Appends those that are not the usual ones. */
static void name_settings(char *suffix, size_t size, const struct problem *problem)
{
    const struct set *set = problem->set;
    const struct procedure *procedure = procedure_of(set);
    const struct settings given = problem->settings;
    struct settings tolerant = open_settings();
    tolerant.tolerance = 1;
    const bool converges = has_tolerance(given);
    const struct settings usual = converges ? settings_for(tolerant, NULL) : default_settings();
    const struct {
        const char *key;
        bool applies;
        double value, usual;
    } numbers[] = {
        {"tolerance", converges, given.tolerance, 0},
        {"relative_tolerance", converges, given.relative_tolerance, 0},
        {"check_every", converges, given.check_every, usual.check_every},
        {"bounce_below", procedure->has_residual, given.bounce_below, usual.bounce_below},
        {"substeps", procedure->moves, given.step.substeps, usual.step.substeps},
        {"hertz", procedure->moves, given.step.hertz, usual.step.hertz},
        {"damping_ratio", procedure->moves, given.step.damping_ratio, usual.step.damping_ratio},
        {"push_speed", procedure->moves, given.step.push_speed, usual.step.push_speed},
        {"bounce_speed", procedure->moves, given.step.bounce_speed, usual.step.bounce_speed}};
    if (procedure->converges && given.sweeps != usual.sweeps)
        append(suffix, size, "/sweeps:%d", given.sweeps);
    for (size_t k = 0; k < COUNT_OF(numbers); k++)
        if (numbers[k].applies && numbers[k].value != numbers[k].usual)
            append(suffix, size, "/%s:%g", numbers[k].key, numbers[k].value);
    /* To name any ordering stops a scene from moving. */
    const struct settings own = settings_for(open_settings(), set);
    if (set_ordering(set, given) != set_ordering(set, own) ||
        (given.ordering != own.ordering && can_run_as_scene(set)))
        append(suffix, size, "/ordering:%s", set_ordering(set, given)->name);
}

/* A peer has one method and one precision, so its name needs neither. */
void name_case(char name[CASE_NAME_BYTES], const struct problem *problem,
               const struct subject *subject, enum timed_stage stage)
{
    const struct set *set = problem ? problem->set : NULL;
    const bool ours = subject->role <= ROLE_BASELINE;
    *name = '\0';
    append(name, CASE_NAME_BYTES, "%s/%s/%s%s", set ? set->label : "machine/ladder",
           stage_name(stage), subject->name, set ? set->suffix : "");
    if (set)
        name_settings(name, CASE_NAME_BYTES, problem);
    if (ours && (stage == TIMED_CONVERGE || subject->method != &method_gauss_seidel))
        append(name, CASE_NAME_BYTES, "/method:%s", method_name(subject->method));
    if (ours && subject->precision != PRECISION_SINGLE)
        append(name, CASE_NAME_BYTES, "/precision:%s", precision_name(subject->precision));
}

/* ---- Coverage ---- */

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

/* With none, the subject is left out. Short of everything, a step has its own stage alone, for the
 * ranked variants and the peers. Those also have the stage `converge`, narrow kernels aside. */
static unsigned covered_stages(enum coverage coverage, const struct selection *ranked,
                               const struct set *set, const struct subject *subject)
{
    if (!set || coverage == COVER_EVERYTHING)
        return ~0u;
    if (coverage == COVER_SCALING)
        return subject->role == ROLE_VARIANT
                   ? ~(STAGE_BIT(TIMED_LOAD) | STAGE_BIT(TIMED_SWEEP) | STAGE_BIT(TIMED_STORE))
                   : 0;
    if (coverage == COVER_RACE)
        return subject->attempt && subject->role != ROLE_BASELINE ? ~0u : 0;
    if (procedure_of(set)->moves)
        return is_ranked(ranked, subject) ? STAGE_BIT(TIMED_STEP) : 0;
    if (subject->attempt)
        return is_ranked(ranked, subject) && !has_narrow_kernel(ranked, subject) &&
                       !is_slow_to_race(subject->plugin)
                   ? ~0u
                   : 0;
    switch (coverage) {
    case COVER_RANKING:
        return stages_for_ranking(ranked, subject);
    case COVER_BRIEF_RANKING:
        return stages_for_ranking(ranked, subject) &
               (has_narrow_kernel(ranked, subject) ? ~STAGE_BIT(TIMED_SWEEP) : ~0u);
    case COVER_SWEEPS:
        return stages_for_sweeps(ranked, set, subject);
    default:
        if (stages_for_ranking(ranked, subject) &&
            (subject->role != ROLE_VARIANT || subject->variant.kernel == widest_kernel(ranked)))
            return ~0u;
        return stages_for_ranking(ranked, subject) | stages_for_sweeps(ranked, set, subject);
    }
}

/* ---- Listing ---- */

/* A subject with no case is left out. A limit serves cases that passed the filter already. */
static void add_subject(struct rounds *rounds, size_t problem, struct subject subject)
{
    subject.problem = problem;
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
        name_case(timed->name, rounds->set ? problem_of(rounds, &subject) : NULL, &subject, stage);
        rounds->case_count += !filter || regexec(filter, timed->name, 0, NULL, 0) == 0;
    }
    rounds->subject_count += rounds->case_count > before;
}

static const size_t widths[] = {1, 4, 8, 16};

/* The baseline and the model of costs have one method and one precision. */
static bool is_plain(const struct problem *problem)
{
    return problem->set->precision == PRECISION_SINGLE &&
           method_of(problem->settings) == &method_gauss_seidel;
}

/* Returns whether any subject could use them. */
static bool add_limits(struct rounds *rounds, size_t index, int threads)
{
    const struct problem *problem = &rounds->options->problems[index];
    bool needed[COUNT_OF(widths)] = {false}, any = false;
    for (size_t k = 0; k < rounds->subject_count; k++) {
        const struct subject *subject = &rounds->subjects[k];
        if (subject->role > ROLE_BASELINE || subject->problem != index ||
            subject->variant.threads != threads)
            continue;
        for (size_t w = 0; w < COUNT_OF(widths); w++)
            needed[w] |= subject->width == widths[w];
        any = true;
    }
    if (!any || !is_plain(problem))
        return any;
    for (size_t w = 0; w < COUNT_OF(widths); w++)
        if (needed[w])
            add_subject(rounds, index, arithmetic_subject(widths[w], threads));
    add_subject(rounds, index,
                bandwidth_subject(set_footprint(problem->set),
                                  !procedure_of(problem->set)->is_planned, threads));
    return true;
}

static void add_variants(struct rounds *rounds, size_t index)
{
    const struct rounds_options *options = rounds->options;
    const struct problem *problem = &options->problems[index];
    for (size_t k = 0; k < selection_size(&options->selection, problem->set); k++) {
        const struct subject alone =
            subject_for(problem, selection_at(&options->selection, problem->set, k));
        if (!options->groups)
            add_subject(rounds, index, alone);
        for (size_t g = 0; options->groups && g < options->groups->count; g++) {
            const struct group *group = &options->groups->list[g];
            if (group->is_timed &&
                (!options->processors ||
                 (int64_t)group->count * alone.variant.threads == options->processors))
                add_subject(rounds, index, subject_on_group(alone, group));
        }
    }
}

static size_t count_plugins(const struct rounds_options *options)
{
    return options->roster ? options->roster->count : 0;
}

static void add_plugin(struct rounds *rounds, size_t index, const struct plugin *plugin)
{
    const struct selection *selection = &rounds->options->selection;
    const struct problem *problem = &rounds->options->problems[index];
    for (size_t k = 0; k < count_plugin_subjects(plugin, problem, selection); k++)
        add_subject(rounds, index, plugin_subject_at(plugin, problem, selection, k));
}

/* Returns whether some case goes without the limits that were asked for. */
static bool add_for_sweeps(struct rounds *rounds, size_t index,
                           const struct selection *with_one_thread)
{
    const struct rounds_options *options = rounds->options;
    const struct problem *problem = &options->problems[index];
    const struct set *set = problem->set;
    const bool has_baseline = procedure_of(set)->has_residual; /* and a model of its costs */
    if (has_baseline && is_plain(problem))
        add_subject(rounds, index, baseline_subject(set));
    add_variants(rounds, index);
    for (size_t k = 0; index == 0 && k < count_plugins(options); k++)
        add_plugin(rounds, index, &options->roster->plugins[k]);
    bool wanted = false;
    for (size_t k = 0; options->limits && has_baseline && !procedure_of(set)->is_local &&
                       k < with_one_thread->thread_count;
         k++)
        wanted |= add_limits(rounds, index, with_one_thread->threads[k]);
    return wanted && !is_plain(problem);
}

/* The time to one tolerance compares across methods and precisions. So the baseline and each peer
 * run once, on the set that is nearest to their own precision. */
static void add_for_tolerance(struct rounds *rounds, size_t first)
{
    const struct rounds_options *options = rounds->options;
    size_t nearest[PRECISIONS] = {first, first};
    for (size_t k = first; k < options->problem_count; k++)
        nearest[options->problems[k].set->precision] = k;
    add_subject(rounds, nearest[PRECISION_SINGLE], converging_baseline(rounds->set));
    for (size_t k = first; k < options->problem_count; k++)
        add_variants(rounds, k);
    for (size_t k = 0; k < count_plugins(options); k++) {
        const struct plugin *plugin = &options->roster->plugins[k];
        add_plugin(rounds, nearest[precision_of_type(plugin->api.precision)], plugin);
    }
}

static void add_for_input(struct rounds *rounds, const struct selection *with_one_thread)
{
    const struct rounds_options *options = rounds->options;
    name_settings(rounds->settings_suffix, sizeof rounds->settings_suffix, options->problems);
    size_t k = 0;
    bool lacks_limits = false;
    for (; k < options->problem_count && !has_tolerance(options->problems[k].settings); k++)
        lacks_limits |= add_for_sweeps(rounds, k, with_one_thread);
    if (lacks_limits)
        add_subject(rounds, 0,
                    skipped_limit("only Gauss-Seidel in single precision is set against them"));
    if (k < options->problem_count)
        add_for_tolerance(rounds, k);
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
            add_subject(rounds, 0, bandwidth_subject(sizes[level], false, threads));
        for (size_t w = 0; w < COUNT_OF(widths) && widths[w] <= widest_probe(); w++)
            add_subject(rounds, 0, arithmetic_subject(widths[w], threads));
    }
}

bool rounds_open(struct rounds *rounds, const struct rounds_options *options,
                 const struct topology *topology, struct failure *failure)
{
    const struct set *set = options->problem_count ? options->problems[0].set : NULL;
    const size_t others_per_count = 16; /* limits */
    struct selection with_one_thread = options->selection;
    selection_add_threads(&with_one_thread, 1);
    const size_t problems = set ? options->problem_count : 1;
    const size_t theirs = count_plugins(options) * with_one_thread.thread_count;
    const size_t groups = options->groups ? options->groups->count : 1;
    const size_t solvers =
        set ? problems * (groups * selection_size(&options->selection, set) + 1 + theirs) : 0;
    const size_t most = solvers + problems * others_per_count * with_one_thread.thread_count;
    *rounds =
        (struct rounds){.set = set,
                        .options = options,
                        .subjects = calloc(most + 1, sizeof *rounds->subjects),
                        .cases = calloc(most + (solvers + 1) * TIMED_STAGES, sizeof *rounds->cases),
                        .refusals = calloc(most, sizeof *rounds->refusals)};
    if (!rounds->subjects || !rounds->cases || !rounds->refusals)
        return FAIL(failure, "out of memory for %zu subjects", most);
    if (set && whole_contacts(set) == 0)
        return FAIL(failure, "%s: there are no contacts to time", set->label);
    if (set)
        add_for_input(rounds, &with_one_thread);
    else
        add_machine_limits(rounds, topology);
    return true;
}
