#include "dispatch.h"

#include "lib/machine/cpu.h"
#include "lib/machine/memory.h"

#include <limits.h>
#include <sched.h>
#include <time.h>

/* Jobs are numbered in twos. A part's state is the latest job that it finished, plus HELD. */
enum { HELD = 1, NEXT_JOB = 2, SPIN_NS = 10000, YIELD_NS = 2000000 };

/* A shorter wait is the usual price of sharing work out. A longer one is a stall. */
enum { STALL_NS = 200000 };

struct shared_part {
    _Alignas(CACHE_LINE) atomic_uint state;
    struct part part;
    _Alignas(CACHE_LINE) atomic_size_t pieces_taken; /* of its share of a range */
};

/* Each line that members spin on is written only when there is news for them. */
struct dispatcher {
    _Alignas(CACHE_LINE) atomic_uint latest_job;
    atomic_bool closed;
    atomic_int allowed; /* members from this index on stand by */
    part_job *job;
    void *job_context;
    _Alignas(CACHE_LINE) atomic_uint barriers_passed;
    _Alignas(CACHE_LINE) atomic_uint barrier_arrivals;
    _Alignas(CACHE_LINE) atomic_int members;
    int size;
    bool crowded; /* there are more threads than processors, so spinning only delays others */
    struct shared_part *parts;
    leader_work *work;
    void *work_context;
    _Alignas(CACHE_LINE) _Atomic uint64_t waited_ns;
    /* The leader's own. */
    _Alignas(CACHE_LINE) struct team_request request;
    int team_size; /* asked of the executor, for the team that is running */
    uint64_t noted_until;
    struct team_report report;
};

/* A member's own state. */
struct worker {
    struct dispatcher *dispatcher;
    int index;
    bool holds_own_part;
    uint64_t waiting_since, waiting_ns, waited_ns, stalled_ns;
};

static void stop_waiting(struct worker *self)
{
    self->waited_ns += self->waiting_ns;
    self->stalled_ns += self->waiting_ns > STALL_NS ? self->waiting_ns : 0;
    self->waiting_since = self->waiting_ns = 0;
}

static void wait_a_little(struct worker *self)
{
    if (self->waiting_since == 0)
        self->waiting_since = clock_ns();
    if (self->waiting_ns < SPIN_NS && !self->dispatcher->crowded)
        cpu_relax();
    else if (self->waiting_ns < YIELD_NS)
        sched_yield();
    else /* yielding still spends a quota */
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    self->waiting_ns = clock_ns() - self->waiting_since;
}

/* This fails for a job that is over, so a member that is late to see one does no harm. */
static bool take_hold(struct shared_part *shared, unsigned job)
{
    unsigned vacant = job - NEXT_JOB;
    return atomic_load_explicit(&shared->state, memory_order_relaxed) == vacant &&
           atomic_compare_exchange_strong_explicit(&shared->state, &vacant, vacant + HELD,
                                                   memory_order_acquire, memory_order_relaxed);
}

enum progress { BLOCKED, ADVANCED, FINISHED };

static enum progress advance(const struct worker *self, struct shared_part *shared, unsigned job,
                             bool may_steal)
{
    const struct dispatcher *dispatcher = self->dispatcher;
    /* The job works on a copy, for the leader may be spinning on this line. */
    struct part part = shared->part;
    part.may_steal = may_steal;
    part.is_on_follower = self->index > 0;
    const bool finished = dispatcher->job(&part, dispatcher->job_context);
    if (!finished && part.step == shared->part.step && part.barriers == shared->part.barriers)
        return BLOCKED;
    shared->part = part;
    if (finished)
        atomic_store_explicit(&shared->state, job, memory_order_release);
    return finished ? FINISHED : ADVANCED;
}

static bool run_vacant_parts(struct worker *self, unsigned job)
{
    struct dispatcher *dispatcher = self->dispatcher;
    bool advanced = false;
    for (int k = 1; k < dispatcher->size; k++) {
        struct shared_part *shared = &dispatcher->parts[(self->index + k) % dispatcher->size];
        if (!take_hold(shared, job))
            continue;
        const enum progress progress = advance(self, shared, job, true);
        if (progress != FINISHED) /* its own member may yet come */
            atomic_store_explicit(&shared->state, job - NEXT_JOB, memory_order_release);
        advanced |= progress != BLOCKED;
    }
    return advanced;
}

static void work_or_wait(struct worker *self, unsigned job)
{
    struct dispatcher *dispatcher = self->dispatcher;
    struct shared_part *own = &dispatcher->parts[self->index];
    /* A member that is present gets a moment to take its own work, whose data it has in cache. */
    const bool may_help =
        self->waiting_ns >= SPIN_NS || dispatcher->crowded ||
        atomic_load_explicit(&dispatcher->members, memory_order_relaxed) < dispatcher->size;
    enum progress progress = BLOCKED;
    if (self->holds_own_part || take_hold(own, job)) {
        progress = advance(self, own, job, may_help);
        self->holds_own_part = progress != FINISHED;
    }
    if (progress == BLOCKED && may_help && self->holds_own_part) {
        /* It may be about to lose its processor, and must not hold the others up meanwhile. */
        atomic_store_explicit(&own->state, job - NEXT_JOB, memory_order_release);
        self->holds_own_part = false;
    }
    if (progress != BLOCKED || (may_help && run_vacant_parts(self, job)))
        stop_waiting(self);
    else
        wait_a_little(self);
}

static void begin_part(struct part *part)
{
    part->step = 0;
    part->result = 0;
}

static int allowed_threads(const struct dispatcher *dispatcher)
{
    return backoff_threads(dispatcher->request.backoff, dispatcher->size);
}

static void note_progress(struct dispatcher *dispatcher, uint64_t stalled_ns)
{
    if (!dispatcher->request.backoff)
        return;
    const uint64_t now = clock_ns();
    const int before = allowed_threads(dispatcher);
    backoff_note(dispatcher->request.backoff,
                 before < dispatcher->team_size ? before : dispatcher->team_size,
                 now - dispatcher->noted_until, stalled_ns);
    dispatcher->noted_until = now;
    if (allowed_threads(dispatcher) != before)
        atomic_store_explicit(&dispatcher->allowed, allowed_threads(dispatcher),
                              memory_order_relaxed);
}

static void stand_by(struct worker *self)
{
    struct dispatcher *dispatcher = self->dispatcher;
    stop_waiting(self);
    atomic_fetch_sub_explicit(&dispatcher->members, 1, memory_order_relaxed);
    while (self->index >= atomic_load_explicit(&dispatcher->allowed, memory_order_relaxed) &&
           !atomic_load_explicit(&dispatcher->closed, memory_order_relaxed))
        nanosleep(&(struct timespec){.tv_nsec = STALL_NS}, NULL);
    atomic_fetch_add_explicit(&dispatcher->members, 1, memory_order_relaxed);
}

static void lead_or_follow(struct member *member, void *context)
{
    struct dispatcher *dispatcher = context;
    if (member->index == 0) {
        dispatcher->work(dispatcher, dispatcher->work_context);
        atomic_store_explicit(&dispatcher->closed, true, memory_order_relaxed);
        return;
    }
    struct worker self = {.dispatcher = dispatcher, .index = member->index};
    atomic_fetch_add_explicit(&dispatcher->members, 1, memory_order_relaxed);
    while (!atomic_load_explicit(&dispatcher->closed, memory_order_relaxed)) {
        if (self.holds_own_part ||
            self.index < atomic_load_explicit(&dispatcher->allowed, memory_order_relaxed))
            work_or_wait(&self,
                         atomic_load_explicit(&dispatcher->latest_job, memory_order_acquire));
        else
            stand_by(&self);
    }
    stop_waiting(&self);
    atomic_fetch_add_explicit(&dispatcher->waited_ns, self.waited_ns, memory_order_relaxed);
}

static void run_team(struct dispatcher *dispatcher, leader_work *work, void *context)
{
    struct team_request request = dispatcher->request;
    request.threads = dispatcher->team_size = allowed_threads(dispatcher);
    dispatcher->work = work;
    dispatcher->work_context = context;
    atomic_store_explicit(&dispatcher->closed, false, memory_order_relaxed);
    atomic_store_explicit(&dispatcher->members, 1, memory_order_relaxed);
    const struct team_report team = team_run(request, lead_or_follow, dispatcher);
    note_progress(dispatcher, team.waited_ns);
    dispatcher->team_size = 1;
    if (team.threads > dispatcher->report.threads)
        dispatcher->report.threads = team.threads;
    dispatcher->report.pinned &= team.pinned;
    dispatcher->report.waited_ns += team.waited_ns;
}

static void run_job(struct dispatcher *dispatcher, void *result)
{
    struct worker self = {.dispatcher = dispatcher};
    const unsigned number = dispatcher->latest_job + NEXT_JOB;
    atomic_store_explicit(&dispatcher->latest_job, number, memory_order_release);
    double largest = 0;
    for (int k = 0; k < dispatcher->size; k++) {
        struct shared_part *shared = &dispatcher->parts[k];
        while (!has_reached(&shared->state, number))
            work_or_wait(&self, number);
        largest = shared->part.result > largest ? shared->part.result : largest;
        begin_part(&shared->part);
    }
    stop_waiting(&self);
    atomic_fetch_add_explicit(&dispatcher->waited_ns, self.waited_ns, memory_order_relaxed);
    note_progress(dispatcher, self.stalled_ns);
    *(double *)result = largest;
}

double dispatch_job(struct dispatcher *dispatcher, part_job *job, void *context)
{
    if (dispatcher->size == 1) {
        struct part part = {.share = {0, 1}, .may_steal = true};
        while (!job(&part, context))
            continue;
        return part.result;
    }
    double largest = 0;
    dispatcher->job = job;
    dispatcher->job_context = context;
    /* A long call that began alone must not stay so. */
    if (dispatcher->team_size == 1 && allowed_threads(dispatcher) > 1)
        run_team(dispatcher, run_job, &largest);
    else
        run_job(dispatcher, &largest);
    return largest;
}

struct range_work {
    size_t count, grain;
    range_job *job;
    void *context;
};

static bool run_pieces(struct part *part, void *context)
{
    const struct range_work *work = context;
    const int size = part->share.size;
    const size_t pieces = (work->count + work->grain - 1) / work->grain;
    /* With few pieces each, taking another's would only move its data to a cold cache. */
    for (int k = 0; k < (pieces > 2 * (size_t)size ? size : 1); k++) {
        const struct member owner = {(part->share.index + k) % size, size};
        const struct range share = team_share(&owner, pieces, 1);
        atomic_size_t *taken = &part->dispatcher->parts[owner.index].pieces_taken;
        while (share.begin + atomic_load_explicit(taken, memory_order_relaxed) < share.end) {
            const size_t piece =
                share.begin + atomic_fetch_add_explicit(taken, 1, memory_order_relaxed);
            const size_t begin = piece * work->grain, end = begin + work->grain;
            if (piece < share.end &&
                !work->job((struct range){begin, end < work->count ? end : work->count},
                           work->context))
                part->result = 1;
        }
    }
    return true;
}

bool dispatch_range(struct dispatcher *dispatcher, size_t count, size_t grain, range_job *job,
                    void *context)
{
    if (dispatcher->size == 1 || count <= grain)
        return job((struct range){0, count}, context);
    for (int k = 0; k < dispatcher->size; k++)
        atomic_store_explicit(&dispatcher->parts[k].pieces_taken, 0, memory_order_relaxed);
    return dispatch_job(dispatcher, run_pieces, &(struct range_work){count, grain, job, context}) ==
           0;
}

int dispatcher_parts(const struct dispatcher *dispatcher)
{
    return dispatcher->size;
}

bool part_passes_barrier(struct part *part)
{
    struct dispatcher *dispatcher = part->dispatcher;
    if (part->share.size == 1)
        return true;
    if (!part->at_barrier) {
        const unsigned all = ++part->barriers * (unsigned)part->share.size;
        if (atomic_fetch_add_explicit(&dispatcher->barrier_arrivals, 1, memory_order_acq_rel) ==
            all - 1)
            atomic_store_explicit(&dispatcher->barriers_passed, part->barriers,
                                  memory_order_release);
    }
    part->at_barrier = !has_reached(&dispatcher->barriers_passed, part->barriers);
    return !part->at_barrier;
}

struct team_report dispatcher_run(struct team_request request, leader_work *work, void *context)
{
    const struct topology *topology = request.topology;
    struct dispatcher dispatcher;
    atomic_init(&dispatcher.latest_job, 0);
    atomic_init(&dispatcher.closed, false);
    atomic_init(&dispatcher.barriers_passed, 0);
    atomic_init(&dispatcher.barrier_arrivals, 0);
    atomic_init(&dispatcher.members, 1);
    atomic_init(&dispatcher.waited_ns, 0);
    dispatcher.size = request.threads;
    dispatcher.crowded = request.threads > topology->cpus ||
                         (topology->quota > 0 && request.threads > topology->quota);
    dispatcher.request = request;
    dispatcher.noted_until = request.backoff ? clock_ns() : 0;
    dispatcher.report = (struct team_report){.pinned = true};
    atomic_init(&dispatcher.allowed, allowed_threads(&dispatcher));
    /* Room for the most threads would be too much for the stack of an engine's fibre. */
    dispatcher.parts = __builtin_alloca_with_align(
        (size_t)request.threads * sizeof *dispatcher.parts, CACHE_LINE * CHAR_BIT);
    for (int k = 0; k < request.threads; k++) {
        atomic_init(&dispatcher.parts[k].state, 0);
        dispatcher.parts[k].part =
            (struct part){.share = {k, request.threads}, .dispatcher = &dispatcher};
    }
    run_team(&dispatcher, work, context);
    dispatcher.report.waited_ns += dispatcher.waited_ns;
    return dispatcher.report;
}
