/* carom_solve: load, sweep and store, in one parallel region. */
#include "transfer.h"

#include <math.h>

struct solve {
    struct job job;
    unsigned stages;
    /* Written by member 0. */
    bool failed, converged;
    int sweeps;
    double residual, energy_before, energy_after;
};

/* One thread's view of the passes. Pass 0 may also prepare, and may stand for the warm start. */
struct runner {
    const struct network *network;
    const struct contact_loops *loops;
    bool prepares;
    int first_sweep;
    bool overflowed;
    float residual;
};

static void run_slots(const struct runner *runner, int pass, size_t begin, size_t end,
                      bool overflow)
{
    const struct contact_loops *loops = runner->loops;
    if (pass >= runner->first_sweep)
        (overflow ? loops->sweep_serially : loops->sweep)(runner->network, begin, end);
    else if (runner->network->warm)
        (overflow ? loops->warm_start_serially : loops->warm_start)(runner->network, begin, end);
}

static void run_batch(void *context, int pass, struct batch batch, bool overflow)
{
    struct runner *runner = context;
    const size_t last = overflow ? batch.padding : batch.end;
    if (pass > 0 || !runner->prepares) {
        run_slots(runner, pass, batch.begin, last, overflow);
        return;
    }
    /* Constants are used while they are still in the first cache. */
    const size_t step = 256;
    runner->loops->clear(runner->network, batch.padding, batch.end);
    for (size_t begin = batch.begin; begin < batch.end; begin += step) {
        size_t end = begin + step < batch.end ? begin + step : batch.end;
        runner->overflowed |= !runner->loops->prepare(runner->network, begin, end);
        run_slots(runner, pass, begin, end < last ? end : last, overflow);
    }
}

static void measure_batch(void *context, int pass, struct batch batch, bool overflow)
{
    (void)pass;
    (void)overflow;
    struct runner *runner = context;
    float residual = runner->loops->residual(runner->network, batch.begin, batch.end);
    runner->residual = residual > runner->residual ? residual : runner->residual;
}

static float measure_residual(const carom_solver *solver, struct member *self,
                              struct runner *runner)
{
    runner->residual = 0;
    if (self->index == 0)
        measure_batch(runner, 0, solver->plan.overflow, true);
    solver->chosen.schedule->visit_own(&solver->schedule_context, self,
                                       (struct visitor){measure_batch, runner});
    return team_largest(self, runner->residual);
}

/* All members take the same path through this, for they decide on what a barrier returned. */
static bool run_passes(struct solve *solve, struct member *self)
{
    const carom_solver *solver = solve->job.solver;
    const bool sweeping = solve->stages & STAGE_SWEEP, tolerant = sweeping && solver->tolerance > 0;
    const bool measuring = tolerant || (sweeping && (solver->measures & CAROM_MEASURE_RESIDUAL));
    const int cap = sweeping ? solver->sweeps : 0, watched_stride = 32;
    const int stride = tolerant ? solver->check_every : solver->watcher ? watched_stride : cap;
    struct runner runner = {.network = &solver->network,
                            .loops = &solver->chosen.kernel->forms[solver->form],
                            .prepares = solve->stages & STAGE_LOAD};
    runner.first_sweep = runner.prepares && (solver->network.warm || cap == 0);

    int sweeps = 0, passes = 0;
    float residual = NAN;
    do {
        if (solver->watcher && self->index == 0)
            solver->watcher((size_t)sweeps, (size_t)cap);
        sweeps += stride < cap - sweeps ? stride : cap - sweeps;
        solver->chosen.schedule->run(&solver->schedule_context, self,
                                     (struct visitor){run_batch, &runner}, passes,
                                     runner.first_sweep + sweeps);
        passes = runner.first_sweep + sweeps;
        if (team_largest(self, runner.overflowed) > 0)
            return false;
        if (tolerant || (measuring && sweeps == cap))
            residual = measure_residual(solver, self, &runner);
    } while (sweeps < cap && (!tolerant || (residual > solver->tolerance && isfinite(residual))));

    if (self->index == 0) {
        solve->sweeps = sweeps;
        solve->residual = residual;
        solve->converged = tolerant && residual <= solver->tolerance;
    }
    return !measuring || isfinite(residual);
}

/* On one thread and in the caller's order, so that the sums are the same on every variant. */
static void measure_energy(struct solve *solve)
{
    const carom_solver *solver = solve->job.solver;
    solve->energy_before = solve->energy_after = 0;
    for (size_t row = 0; row < solver->plan.bodies; row++) {
        const float *now = solver->network.state + solver->plan.number[row];
        const float *then = solver->network.initial + solver->plan.number[row];
        solve->energy_before += kinetic_energy(then[0], then[1], then[2], now[3], then[3]);
        solve->energy_after += kinetic_energy(now[0], now[1], now[2], now[3], then[3]);
    }
}

static void work(struct member *self, void *context)
{
    struct solve *solve = context;
    const unsigned stages = solve->stages;
    bool good = (!(stages & STAGE_LOAD) || transfer_load(&solve->job, self)) &&
                (stages == STAGE_STORE || run_passes(solve, self)) &&
                (!(stages & STAGE_STORE) || transfer_store(&solve->job, self));
    if (self->index > 0)
        return;
    solve->failed = !good;
    if (!good)
        transfer_explain(&solve->job);
    else if (solve->job.solver->measures & CAROM_MEASURE_ENERGY)
        measure_energy(solve);
}

static carom_status check_plan(const struct job *job)
{
    carom_solver *solver = job->solver;
    const struct plan *plan = &solver->plan;
    if (solver->stale)
        return error_set(&solver->error, CAROM_STALE_PLAN, NOWHERE, "%s; call carom_plan",
                         solver->stale);
    if (job->bodies.count != plan->bodies || job->contacts.count != plan->contacts) {
        bool of_bodies = job->bodies.count != plan->bodies;
        return error_set(&solver->error, CAROM_STALE_PLAN,
                         (struct place){of_bodies ? "bodies" : "contacts", "count", CAROM_NO_ROW},
                         "count is %zu, but was %zu when planned; call carom_plan again",
                         of_bodies ? job->bodies.count : job->contacts.count,
                         of_bodies ? plan->bodies : plan->contacts);
    }
    if (job->contacts.form != solver->form)
        return error_set(&solver->error, CAROM_STALE_PLAN,
                         (struct place){"contacts", "rax", CAROM_NO_ROW},
                         "they changed between radii and arms; call carom_plan again");
    return CAROM_OK;
}

carom_status solver_run_stages(carom_solver *solver, const carom_bodies *bodies,
                               const carom_contacts *contacts, unsigned stages,
                               carom_outcome *outcome)
{
    if (!solver)
        return CAROM_BAD_ARGUMENT;
    struct solve solve = {.job = {.solver = solver},
                          .stages = stages,
                          .residual = NAN,
                          .energy_before = NAN,
                          .energy_after = NAN};
    struct job *job = &solve.job;
    carom_status status = open_network(solver, bodies, contacts, &job->bodies, &job->contacts);
    if (status == CAROM_OK)
        status = outcome_check(outcome, &solver->error);
    if (status == CAROM_OK)
        status = check_plan(job);
    if (status == CAROM_OK)
        status = outputs_check(&job->bodies, &job->bodies, &job->contacts, &solver->error);
    if (status != CAROM_OK)
        return status;

    solver->network.bounce_below = solver->bounce_below;
    solver->network.warm = has_warm_start(&job->contacts);
    for (size_t tile = 0; tile < solver->plan.tiles; tile++)
        atomic_init(&solver->schedule_context.passes_done[tile], 0);
    solver->latest_team = team_run(team_for(solver, &solver->chosen), work, &solve);
    if (solve.failed)
        return solver->error.public.status;

    carom_outcome result =
        blank_outcome(solver, solver->chosen.kernel, solver->chosen.schedule->name);
    result.sweeps = solve.sweeps;
    result.residual = solve.residual;
    result.converged = solve.converged;
    result.energy_before = solve.energy_before;
    result.energy_after = solve.energy_after;
    result.colours = solver->plan.colours;
    result.overflow = solver->plan.colour_size[OVERFLOW_COLOUR];
    deliver_outcome(outcome, &result);
    return CAROM_OK;
}

carom_status carom_solve(carom_solver *solver, const carom_bodies *bodies,
                         const carom_contacts *contacts, carom_outcome *outcome)
{
    return solver_run_stages(solver, bodies, contacts, STAGE_ALL, outcome);
}
