/* How far a state is from an answer, and its energy. */
#include "state.h"

#include "lib/columns/inertia.h"

#include <math.h>

struct visit {
    const struct state *state;
    batch_job *job;
    void *context;
    double most;
};

static void visit_batch(const struct visitor *self, struct part *part, int pass, struct batch batch)
{
    (void)part, (void)pass;
    struct visit *visit = self->context;
    const struct contact_store *store = &visit->state->stores[batch.kind];
    const double result = visit->job(store, batch_within(store, batch), visit->context);
    visit->most = result > visit->most ? result : visit->most;
}

/* All parts share the overflow's wide batches, and the first takes the rest. */
double state_visit_own(const struct state *state, struct part *part, batch_job *job, void *context)
{
    struct visit visit = {state, job, context, 0};
    const struct visitor visitor = {.visit = visit_batch, .context = &visit};
    for (size_t k = 0; k < state->plan.overflow_batches; k++) {
        const struct batch batch = state->plan.overflow[k].batch;
        if (!is_thin(batch))
            visit_batch(&visitor, part, 0,
                        share_of_batch(batch, &part->share, state->schedule_context.lanes));
        else if (part->share.index == 0)
            visit_batch(&visitor, part, 0, batch);
    }
    state->variant.schedule->visit_own(&state->schedule_context, part, &visitor);
    return visit.most;
}

static bool visit_part(struct part *part, void *context)
{
    const struct visit *visit = context;
    part->result = state_visit_own(visit->state, part, visit->job, visit->context);
    return true;
}

double state_visit_all(const struct state *state, struct dispatcher *dispatcher, batch_job *job,
                       void *context)
{
    return dispatch_job(dispatcher, visit_part, &(struct visit){state, job, context, 0});
}

struct residual_job {
    const struct state *state;
    struct residuals given;
    _Atomic double largest_term;
    _Atomic int64_t square, slope;
};

struct own_residuals {
    const struct residual_job *job;
    struct residuals found;
};

static double measure_batch(const struct contact_store *store, struct batch batch, void *context)
{
    struct own_residuals *own = context;
    const real *copy = own->job->given.earlier_impulses;
    if (copy)
        own->found.earlier_impulses = state_address(own->job->state, copy, store->copy_offset);
    store->loops->measure_residuals(&store->network, batch.begin, batch.end, &own->found);
    return 0;
}

static bool measure_part(struct part *part, void *context)
{
    struct residual_job *job = context;
    struct own_residuals own = {job, job->given};
    state_visit_own(job->state, part, measure_batch, &own);
    part->result = own.found.largest;
    if (job->given.earlier_impulses) {
        job->square += own.found.square;
        job->slope += own.found.slope;
        double largest = job->largest_term;
        while (largest < own.found.largest_term &&
               !atomic_compare_exchange_weak(&job->largest_term, &largest, own.found.largest_term))
            continue;
    }
    return true;
}

void state_measure_residuals(struct state *state, struct dispatcher *dispatcher,
                             struct residuals *residuals)
{
    struct residual_job job = {.state = state, .given = *residuals};
    const double largest = dispatch_job(dispatcher, measure_part, &job);
    double most[] = {largest, job.largest_term};
    int64_t sums[] = {job.square, job.slope};
    const bool good = ranks_most(state->ranks, most, 2) &&
                      (!residuals->earlier_impulses || ranks_sum(state->ranks, sums, 2));
    residuals->largest = good ? most[0] : NAN;
    residuals->largest_term = most[1];
    residuals->square = sums[0];
    residuals->slope = sums[1];
}

double state_residual(struct state *state, struct dispatcher *dispatcher)
{
    struct residuals found = {.largest = 0};
    state_measure_residuals(state, dispatcher, &found);
    return found.largest;
}

static double approach_batch(const struct contact_store *store, struct batch batch, void *context)
{
    (void)context;
    return store->loops->fastest_approach(&store->network, batch.begin, batch.end);
}

double state_fastest_approach(struct state *state, struct dispatcher *dispatcher)
{
    return most_of_ranks(state->ranks, state_visit_all(state, dispatcher, approach_batch, NULL));
}

double state_total(const struct state *state, struct exact_sum *sum)
{
    ranks_sum_exactly(state->ranks, sum, 1);
    return exact_sum_value(sum);
}

double state_energy(const struct state *state, const real *velocities)
{
    const struct network *net = &state->network;
    const real *with_inertia = net->moves ? net->moves : net->initial;
    struct exact_sum energy = {.above_all = 0};
    for (size_t row = 0; row < state->plan.bodies; row++) {
        if (!state_counts_body(state, row))
            continue;
        const size_t body = body_offset(state, state->plan.number[row]);
        const double i = state_value(state, with_inertia, body + body_reals(state) - 1);
        double v[MOST_VELOCITIES], tensor[TENSOR_ENTRIES] = {i, i, i};
        for (size_t axis = 0; axis < state->space->velocities; axis++)
            v[axis] = state_value(state, velocities, body + axis_offset(axis));
        for (size_t k = 0; net->tensors && k < TENSOR_ENTRIES; k++)
            tensor[k] = state_value(state, net->tensors, body + axis_offset(k));
        exact_sum_add(&energy, kinetic_energy(state->space, v,
                                              state_value(state, net->state, body + QUAD - 1),
                                              tensor, state->precision));
    }
    return state_total(state, &energy);
}
