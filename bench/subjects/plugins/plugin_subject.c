#include "plugin_subject.h"

#include "apart.h"
#include "isolation.h"
#include "judgement.h"
#include "search.h"
#include "simple_impacts.h"
#include "suite/util/progress.h"
#include "suite/util/random.h"

#include <glib.h>

static const char *reason_in_kind(const struct plugin *plugin, const struct problem *problem)
{
    static const struct {
        unsigned kind;
        const char *reason;
    } kinds[] = {{CAROM_PLUGIN_2D, "it does not take sets in 2D"},
                 {CAROM_PLUGIN_3D, "it does not take sets in 3D"},
                 {CAROM_PLUGIN_PAIRS, "it does not take pairs"},
                 {CAROM_PLUGIN_STEP, "it does not take soft steps"},
                 {CAROM_PLUGIN_TOLERANCE, "it does not solve to a tolerance"},
                 {CAROM_PLUGIN_NETWORK, "it does not take networks for a fixed count of sweeps"}};
    const unsigned kind = plugin_kind(problem);
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++)
        if (kinds[k].kind & kind & ~plugin->api.takes)
            return kinds[k].reason;
    if (is_engine(plugin) && (kind & (CAROM_PLUGIN_PAIRS | CAROM_PLUGIN_TOLERANCE)))
        return "it finds its own contacts, so it has no impulses to hold to a tolerance";
    if ((kind & CAROM_PLUGIN_STEP) && set_has_limits(problem->set))
        return "it is given no step with damping, caps or locks";
    if (!is_engine(plugin) || !(kind & CAROM_PLUGIN_STEP))
        return NULL;
    if (!problem->scene)
        return "it finds its own contacts, so it needs a generated scene from its start, with one "
               "kind of body and no --ordering";
    return needs_any_scene(&problem->scene->start) && !has_trait(plugin, CAROM_PLUGIN_ANY_SCENE)
               ? "it takes no driven walls, and no step of boxes in 3D"
               : NULL;
}

/* It would solve another problem than the one that it is given. */
static const char *reason_in_law(const struct plugin *plugin, const struct problem *problem)
{
    const unsigned kind = plugin_kind(problem),
                   lacked = kind & (is_engine(plugin) ? ~0u : ~plugin->api.takes);
    return lacked & CAROM_PLUGIN_COMPLIANCE ? "it does not take compliance"
           : lacked & CAROM_PLUGIN_LOCAL    ? "it does not take local problems"
           : (kind & CAROM_PLUGIN_LOCAL) && !(kind & CAROM_PLUGIN_TOLERANCE)
               ? "it is given a local problem only with a tolerance"
               : NULL;
}

const char *reason_to_decline(const struct plugin *plugin, const struct problem *problem)
{
    const char *reason = reason_in_kind(plugin, problem);
    return reason ? reason : reason_in_law(plugin, problem);
}

static bool times_only_solve(const struct plugin *plugin)
{
    return is_engine(plugin) || has_trait(plugin, CAROM_PLUGIN_ADAPTER);
}

static struct call_range calls_for(const struct plugin *plugin, enum timed_stage stage)
{
    if (times_only_solve(plugin))
        return SOLVE_AFRESH;
    if (stage <= TIMED_STORE)
        return (struct call_range){stage == TIMED_PLAN ? TIMED_PLAN : TIMED_LOAD, stage, stage};
    const enum timed_stage first = stage == TIMED_SOLVE ? TIMED_LOAD : TIMED_PLAN;
    return (struct call_range){first, first, TIMED_STORE};
}

static int sweeps_of(const struct subject *self, const struct handover *handover)
{
    return self->attempt ? self->reached.sweeps
                         : set_sweeps(&handover->recast.set, handover->settings);
}

static bool activate(struct subject *self, struct fixture *fixture, struct failure *failure)
{
    (void)self;
    (void)fixture;
    (void)failure;
    stop_idle_threads();
    return true;
}

/* An engine's state cannot be put back, so to reach the steps on which we are timed, it runs the
 * scene from its start. The handover's seconds become their mean. */
static bool time_scene(const struct subject *self, struct handover *handover)
{
    const size_t steps = handover->fixture->problem.scene->steps;
    double sum = 0;
    bool good = handover_call(handover, OPEN_AFRESH, 0);
    for (size_t k = 0; good && k < steps; k++) {
        good = handover_call(handover, SOLVE_ON, handover->settings.step.substeps);
        sum += k + self->timed_steps >= steps ? handover->seconds : 0;
    }
    handover->seconds = sum / (double)self->timed_steps;
    return good;
}

static double time_stage(struct subject *self, struct fixture *fixture, enum timed_stage stage)
{
    struct handover *handover = self->state;
    if (times_moving_scene(self, stage)
            ? time_scene(self, handover)
            : handover_call(handover, calls_for(self->plugin, stage), sweeps_of(self, handover)))
        return handover->seconds;
    fixture->trouble = handover->why;
    return -1;
}

static void release(struct subject *self)
{
    handover_destroy(self->state);
    self->state = NULL;
}

/* ---- Checking ---- */

static bool solve_afresh(const struct subject *self, struct handover *handover)
{
    return handover_call(handover, SOLVE_AFRESH, sweeps_of(self, handover)) &&
           handover_answer(handover);
}

/* The search came in pieces, and the solve that is timed comes whole. */
static bool check_convergence(struct subject *self, struct handover *handover)
{
    struct attempt *reached = &self->reached;
    struct answer loosely;
    if (!search(handover, handover->settings.sweeps, reached) ||
        (reached->verdict == CAROM_VERDICT_CONVERGED &&
         !(solve_afresh(self, handover) &&
           judge_answer(&handover->recast.set, handover->settings, &handover->recast.solution,
                        &reached->answer, &handover->why))))
        return false;
    self->checksum = solution_checksum(&handover->recast.solution);
    return (handover->given.local || judge_impulses(handover, reached->sweeps, &loosely)) &&
           (handover->refusal = readiness_from_attempt(reached, &handover->why)) == SUBJECT_READY;
}

/* Every timed solve but the first follows another, so the second is the one to judge. */
static bool check_sweeps(struct subject *self, struct handover *handover)
{
    struct answer *answer = &self->reached.answer;
    uint64_t checksums[2];
    for (size_t k = 0; k < 2; k++) {
        if (!solve_afresh(self, handover))
            return false;
        self->checksum = checksums[k] = solution_checksum(&handover->recast.solution);
    }
    return (self->has_residual ? judge_impulses(handover, sweeps_of(self, handover), answer)
                               : judge_step(handover, answer, &self->deviation)) &&
           (self->variant.threads > 1 || checksums[0] == checksums[1] ||
            REFUSE(handover, SUBJECT_WRONG,
                   "a second solve gives another answer, so its restore leaves something out"));
}

/* A pair of boxes may have several contacts. */
static double count_pairs(const struct set *set)
{
    g_autoptr(GHashTable) pairs = g_hash_table_new(NULL, NULL);
    for (size_t k = 0; k < set->contacts; k++) {
        const uint64_t low = MIN(set->a[k], set->b[k]), high = MAX(set->a[k], set->b[k]);
        g_hash_table_add(pairs, GSIZE_TO_POINTER(scramble(low << 32 | high)));
    }
    return g_hash_table_size(pairs);
}

static bool check_engine(struct subject *self, struct handover *handover)
{
    if (!solve_afresh(self, handover))
        return false;
    const double pairs = count_pairs(&handover->recast.set);
    self->touching = handover_touching(handover);
    self->units = (double)self->touching;
    if (self->units >= 0.8 * pairs && self->units <= 1.25 * pairs)
        return judge_velocities(handover, &self->reached.answer);
    return REFUSE(handover, SUBJECT_SKIPPED, "it finds %.0f touching pairs where the set has %.0f",
                  self->units, pairs);
}

/* Its time has our divisor, so that the ratio of two rows is that of their steps. */
static bool check_scene(struct subject *self, struct handover *handover)
{
    const struct scene *scene = handover->fixture->problem.scene;
    struct set now = scene->start; /* with the plug-in's outputs for columns */
    for (size_t k = 0; k < SHAPE_COLUMNS; k++)
        now.shape[k] = handover->moved[k] ? handover->moved[k] : now.shape[k];
    for (size_t k = 0; k < set_space(&now)->velocities; k++)
        now.body[set_space(&now)->velocity[k]] = handover->recast.solution.velocity[k];
    handover->refusal = SUBJECT_WRONG; /* also if the places that it gives cannot be measured */
    struct judge judge = {.start = &scene->start, .steps = scene->steps};
    for (size_t k = 0; k < scene->steps; k++) {
        progress_show(handover->plugin->api.name, k, scene->steps);
        if (!handover_call(handover, SOLVE_ON, handover->settings.step.substeps) ||
            !handover_answer(handover) || !judge_after_step(&judge, &now, &handover->why))
            return false;
    }
    self->quality = judge.quality;
    self->touching = handover_touching(handover);
    return judge_scene(handover, scene);
}

/* The time to open and restore it counts in a curve of its error. */
static bool begin(struct subject *self, struct fixture *fixture)
{
    struct handover *handover;
    const bool good = handover_open(&handover, self, fixture, &fixture->problem);
    self->state = handover;
    if (self->attempt && self->reached.sweeps == 0)
        self->reached =
            (struct attempt){.verdict = CAROM_VERDICT_UNFINISHED,
                             .seconds = times_only_solve(self->plugin) ? 0 : handover->seconds};
    return good;
}

static enum readiness readiness_of(bool good, const struct handover *handover,
                                   struct failure *failure)
{
    if (!good)
        *failure = handover->why;
    return good ? SUBJECT_READY : handover->refusal;
}

static enum readiness check_simple_impacts(const struct subject *self, struct fixture *fixture,
                                           struct failure *failure)
{
    struct set impacts;
    struct problem simple;
    enum readiness readiness = SUBJECT_ERROR;
    if (make_simple_impacts(&fixture->problem, is_engine(self->plugin), &impacts, &simple,
                            failure)) {
        struct handover *handover;
        const bool good = handover_open(&handover, self, fixture, &simple) &&
                          handover_call(handover, SOLVE_ON, sweeps_of(self, handover)) &&
                          handover_answer(handover) && judge_impacts(handover);
        readiness = readiness_of(good, handover, failure);
        handover_destroy(handover);
    }
    set_release(&impacts);
    return readiness;
}

/* Pairs and a solve to a tolerance are held to the law on the set itself. The impacts come first,
 * so that one state is open at a time, but a fault on the user's own set says more. */
static enum readiness check(struct subject *self, struct fixture *fixture, struct failure *failure)
{
    const struct procedure *procedure = procedure_of(fixture->problem.set);
    struct failure of_impacts;
    const enum readiness on_impacts = self->attempt || !procedure->is_planned
                                          ? SUBJECT_READY
                                          : check_simple_impacts(self, fixture, &of_impacts);
    self->units = (double)fixture->problem.set->contacts;
    self->has_residual = procedure->has_residual;
    const bool good =
        begin(self, fixture) && (self->attempt              ? check_convergence
                                 : !is_engine(self->plugin) ? check_sweeps
                                 : procedure->moves         ? check_scene
                                                            : check_engine)(self, self->state);
    if (!good || on_impacts == SUBJECT_READY)
        return readiness_of(good, self->state, failure);
    failure_write(failure, "on simple impacts, which any solver gets right: %s", of_impacts.text);
    return on_impacts;
}

struct trial {
    struct subject subject;
    struct fixture *fixture;
    enum readiness readiness;
};

static bool check_and_release(void *data, struct failure *failure)
{
    struct trial *trial = data;
    struct subject subject = trial->subject;
    const enum readiness readiness = check(&subject, trial->fixture, failure);
    release(&subject);
    *trial = (struct trial){subject, trial->fixture, readiness};
    return readiness == SUBJECT_READY;
}

/* A file's code runs in this process only once it has passed in a copy. The subject keeps what the
 * copy found, so that a search is not made twice. */
static enum readiness check_apart(struct subject *self, struct fixture *fixture,
                                  struct failure *failure)
{
    struct trial trial = {*self, fixture, SUBJECT_WRONG}; /* unless the copy says otherwise */
    /* A search may use all of --peer-time, and one call then repeats it. */
    run_isolated(check_and_release, &trial, sizeof trial, 2 * fixture->problem.peer_seconds, NULL,
                 failure);
    *self = trial.subject;
    return trial.readiness;
}

/* A peer's fault is neither Carom's nor the user's, so it does not fail the run. */
static enum readiness blame(const struct subject *self, enum readiness readiness,
                            struct failure *failure)
{
    if (readiness != SUBJECT_WRONG || is_from_file(self->plugin))
        return readiness;
    failure_write(failure, "its answer is wrong: %s", failure->text);
    return SUBJECT_SKIPPED;
}

static enum readiness prepare(struct subject *self, struct fixture *fixture,
                              struct failure *failure)
{
    enum readiness readiness =
        is_from_file(self->plugin) ? check_apart(self, fixture, failure) : SUBJECT_READY;
    if (readiness == SUBJECT_READY)
        readiness = check(self, fixture, failure);
    if (readiness != SUBJECT_READY)
        release(self);
    return blame(self, readiness, failure);
}

/* For a curve of its error. One that ends short of the tolerance still has a curve. */
static enum readiness attempt(struct subject *self, struct fixture *fixture, int cap,
                              struct failure *failure)
{
    struct subject trial = *self;
    const enum readiness apart = !self->state && is_from_file(self->plugin)
                                     ? check_apart(&trial, fixture, failure)
                                     : SUBJECT_READY;
    if (apart == SUBJECT_WRONG || apart == SUBJECT_ERROR)
        return apart;
    const bool good =
        (self->state || begin(self, fixture)) && search(self->state, cap, &self->reached);
    return blame(self, readiness_of(good, self->state, failure), failure);
}

/* ---- Listing ---- */

static struct subject subject_in(unsigned stages, const struct plugin *plugin, int threads)
{
    static const struct subject_ops ops = {prepare, activate, time_stage, NULL, release};
    struct subject subject = {.ops = &ops,
                              .role = ROLE_PEER,
                              .plugin = plugin,
                              .stages = stages,
                              .precision = precision_of_type(plugin->api.precision),
                              .variant.threads = threads};
    subject_set_name(&subject, plugin->api.name, plugin->order);
    return subject;
}

struct subject converging_plugin(const struct plugin *plugin, int threads)
{
    struct subject subject = subject_in(STAGE_BIT(TIMED_CONVERGE), plugin, threads);
    subject.attempt = attempt;
    if (plugin->apart.load)
        run_apart(&subject);
    return subject;
}

size_t count_plugin_subjects(const struct plugin *plugin, const struct problem *problem,
                             const struct selection *selection)
{
    return reason_in_kind(plugin, problem)            ? is_from_file(plugin)
           : reason_in_law(plugin, problem)           ? 1
           : has_trait(plugin, CAROM_PLUGIN_THREADED) ? selection->thread_count
                                                      : 1;
}

struct subject plugin_subject_at(const struct plugin *plugin, const struct problem *problem,
                                 const struct selection *selection, size_t index)
{
    const int threads = has_trait(plugin, CAROM_PLUGIN_THREADED) ? selection->threads[index] : 1;
    const unsigned stages[WORKS] = {
        [WORK_NETWORK] = times_only_solve(plugin) ? STAGE_BIT(TIMED_SWEEP) : STAGES_OF_A_SOLVE,
        [WORK_PAIRS] = STAGE_BIT(TIMED_SOLVE),
        [WORK_STEP] = STAGE_BIT(TIMED_STEP)};
    struct subject subject =
        plugin_kind(problem) & CAROM_PLUGIN_TOLERANCE
            ? converging_plugin(plugin, threads)
            : subject_in(stages[procedure_of(problem->set)->work], plugin, threads);
    subject.timed_steps = is_engine(plugin) ? timed_steps_of(problem->scene) : 0;
    subject.reason_to_skip = reason_to_decline(plugin, problem);
    return subject;
}
