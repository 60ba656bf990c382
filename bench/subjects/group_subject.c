/* Each member runs the plain variant's own code on its share, so the two are timed alike. */
#include "group_subject.h"

#include "suite/ranks/share.h"
#include "suite/util/text.h"

#include <string.h>

enum task { TASK_END, TASK_SOLVE, TASK_CONVERGE, TASK_TURN };

/* Pointers differ between ranks, so the kernel and the schedule are places in their tables. */
struct order {
    enum task task;
    size_t group, problem, kernel, schedule;
    struct variant variant;
};

static void announce(enum task task, const struct group *group, size_t problem,
                     struct variant variant)
{
    struct order order;
    memset(&order, 0, sizeof order); /* its padding is sent too */
    order.task = task;
    order.group = (size_t)(group - group->all->list);
    order.problem = problem;
    order.variant = variant;
    while (kernel_table[order.kernel] != variant.kernel)
        order.kernel++;
    while (schedule_table[order.schedule] != variant.schedule)
        order.schedule++;
    groups_announce(group->all, &order, sizeof order);
}

/* ---- What all members do ---- */

static struct ranks *ranks_in(const struct fixture *fixture)
{
    return fixture->problem.set->whole.ranks;
}

static enum readiness solve_for_bits(struct subject *own, struct fixture *fixture,
                                     struct failure *failure)
{
    const struct problem *problem = &fixture->problem;
    carom_outcome outcome;
    fill_with_nan(problem->set, &fixture->solution);
    if (!solve_set(fixture->solver, problem->set, problem->settings, own->variant,
                   &fixture->solution, &outcome, failure))
        return SUBJECT_ERROR;
    own->checksum = result_checksum(problem->set, problem->settings, &fixture->solution);
    return variant_shortfall(own->variant, &outcome, failure->text, sizeof failure->text)
               ? SUBJECT_SKIPPED
               : SUBJECT_READY;
}

/* Fills in `own`. A solve that misses its tolerance is still ready. */
static enum readiness solve_once(enum task task, struct subject *own, struct fixture *fixture,
                                 struct failure *failure)
{
    struct ranks *ranks = ranks_in(fixture);
    const struct kernel *kernel = own->variant.kernel;
    const char *obstacle = kernel_obstacle(kernel);
    if (!all_succeed(ranks, !obstacle || FAIL(failure, "%s needs %s", kernel->name, obstacle),
                     failure))
        return SUBJECT_SKIPPED;
    const enum readiness readiness = task == TASK_CONVERGE
                                         ? prepare_to_converge(own, fixture, failure)
                                         : solve_for_bits(own, fixture, failure);
    if (!all_succeed(ranks, readiness != SUBJECT_ERROR, failure))
        return SUBJECT_ERROR;
    own->solver_bytes = most_of_ranks(ranks, (double)solver_bytes_in_use(fixture->solver));
    return all_succeed(ranks, readiness != SUBJECT_SKIPPED, failure) ? SUBJECT_READY
                                                                     : SUBJECT_SKIPPED;
}

static bool plan(struct subject *own, struct fixture *fixture, struct failure *failure)
{
    return all_succeed(ranks_in(fixture), own->ops->activate(own, fixture, failure), failure);
}

/* Takes rank 0's stage. TIMED_STAGES ends the turn. */
static enum timed_stage agree_on_stage(const struct fixture *fixture, enum timed_stage stage)
{
    ranks_broadcast(ranks_in(fixture), 0, &stage, sizeof stage);
    return stage;
}

/* The slowest rank's time. A rank that ends sooner has waited for that one. */
static double time_members(struct subject *own, struct fixture *fixture, enum timed_stage stage)
{
    struct ranks *ranks = ranks_in(fixture);
    const struct traffic before = solver_traffic(fixture->solver);
    fixture->waited_seconds = 0;
    const double seconds = own->ops->time(own, fixture, stage), threads = own->variant.threads;
    const struct traffic after = solver_traffic(fixture->solver);
    double most[] = {seconds, (double)(after.bytes_sent - before.bytes_sent),
                     (double)(after.messages - before.messages),
                     (double)(after.collectives - before.collectives)};
    int64_t busy_ns = (int64_t)(1e9 * (threads * seconds - fixture->waited_seconds)) -
                      (int64_t)(after.waiting_ns - before.waiting_ns);
    ranks_most(ranks, most, COUNT_OF(most));
    ranks_sum(ranks, &busy_ns, 1);
    fixture->waited_seconds = threads * most[0] - 1e-9 * (double)busy_ns / ranks_count(ranks);
    fixture->sent = (struct sent){most[1], most[2], most[3]};
    return most[0];
}

void serve_subjects(struct groups *groups)
{
    struct failure failure = {""}; /* rank 0 is told */
    for (struct order order;;) {
        groups_announce(groups, &order, sizeof order);
        if (order.task == TASK_END)
            return;
        if (!groups->list[order.group].is_member)
            continue;
        struct fixture *fixture = &groups->list[order.group].fixtures[order.problem];
        order.variant.kernel = kernel_table[order.kernel];
        order.variant.schedule = schedule_table[order.schedule];
        struct subject own = subject_for(&fixture->problem, order.variant);
        if (order.task != TASK_TURN)
            solve_once(order.task, &own, fixture, &failure);
        else if (plan(&own, fixture, &failure))
            for (enum timed_stage stage; (stage = agree_on_stage(fixture, 0)) != TIMED_STAGES;)
                time_members(&own, fixture, stage);
    }
}

/* ---- What rank 0 does ---- */

void end_subjects(const struct groups *groups)
{
    struct order order;
    memset(&order, 0, sizeof order);
    groups_announce(groups, &order, sizeof order);
}

static struct fixture *fixture_of(const struct subject *self)
{
    const struct group *group = self->description;
    return &group->fixtures[self->problem];
}

static enum readiness solve_on(const struct group *group, enum task task, size_t problem,
                               struct variant variant, struct subject *own, struct failure *failure)
{
    struct fixture *fixture = &group->fixtures[problem];
    announce(task, group, problem, variant);
    *own = subject_for(&fixture->problem, variant);
    return solve_once(task, own, fixture, failure);
}

/* Another count of ranks has another partition, and no rank need hold the whole set to compare the
 * two. A group checks itself only if no other could take the set. */
static const struct group *witness_of(const struct group *group)
{
    const struct groups *all = group->all;
    for (const struct group *other = all->list; other < all->list + all->count; other++)
        if (other != group && other->fixtures)
            return other;
    return group;
}

static enum readiness check_checksum(const struct subject *self, struct failure *failure)
{
    const struct group *witness = witness_of(self->description);
    uint64_t *expected = &witness->fixtures[self->problem].of_scalar.checksum;
    if (*expected == 0) {
        struct subject scalar;
        if (solve_on(witness, TASK_SOLVE, self->problem, scalar_variant(), &scalar, failure) !=
            SUBJECT_READY)
            return SUBJECT_ERROR;
        *expected = scalar.checksum;
    }
    if (self->checksum == *expected)
        return SUBJECT_READY;
    failure_write(failure, "bits: its checksum is not that of scalar on %d rank%s", witness->count,
                  witness->count == 1 ? "" : "s");
    return SUBJECT_WRONG;
}

static enum readiness prepare(struct subject *self, struct fixture *fixture,
                              struct failure *failure)
{
    const struct kernel *kernel = self->variant.kernel;
    const char *reason = kernel->inexact ? "is inexact, so another count of ranks cannot check it"
                                         : reason_to_leave_out(kernel, fixture->problem.set,
                                                               fixture->problem.settings);
    if (reason) {
        failure_write(failure, "%s %s", kernel->name, reason);
        return SUBJECT_SKIPPED;
    }
    struct subject own;
    enum readiness readiness =
        solve_on(self->description, self->attempt ? TASK_CONVERGE : TASK_SOLVE, self->problem,
                 self->variant, &own, failure);
    self->units = (double)whole_contacts(fixture->problem.set);
    self->checksum = own.checksum;
    self->reached = own.reached;
    self->solver_bytes = own.solver_bytes;
    if (readiness == SUBJECT_READY && self->attempt)
        readiness = readiness_from_attempt(&self->reached, failure);
    return readiness == SUBJECT_READY ? check_checksum(self, failure) : readiness;
}

static bool activate(struct subject *self, struct fixture *fixture, struct failure *failure)
{
    struct subject own = subject_for(&fixture->problem, self->variant);
    announce(TASK_TURN, self->description, self->problem, self->variant);
    return plan(&own, fixture_of(self), failure);
}

static double time_stage(struct subject *self, struct fixture *fixture, enum timed_stage stage)
{
    struct subject own = subject_for(&fixture->problem, self->variant);
    struct fixture *shared = fixture_of(self);
    const double seconds = time_members(&own, shared, agree_on_stage(shared, stage));
    fixture->waited_seconds += shared->waited_seconds;
    fixture->sent = shared->sent;
    if (seconds < 0)
        failure_write(&fixture->trouble, "%s", carom_last_error(shared->solver)->message);
    return seconds;
}

static void deactivate(struct subject *self)
{
    agree_on_stage(fixture_of(self), TIMED_STAGES);
}

struct subject subject_on_group(struct subject variant, const struct group *group)
{
    static const struct subject_ops ops = {prepare, activate, time_stage, deactivate, NULL};
    struct subject subject = variant;
    subject.ranks = group->count;
    subject.is_oversubscribed = group->ranks_per_core > 1;
    subject.reason_to_skip = reason_against_threads(group, variant.variant.threads);
    if (!subject.reason_to_skip && !group->fixtures)
        subject.reason_to_skip = group->trouble.text;
    if (variant.variant.placement != CAROM_PLACEMENT_NONE && group->shares_cores)
        subject.reason_to_skip = "its ranks are not bound, so they would pin to the same cores";
    if (group->count > 1) {
        subject.ops = &ops;
        subject.description = group;
        append(subject.name, sizeof subject.name, "/ranks:%d", group->count);
    }
    return subject;
}
