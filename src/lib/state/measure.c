/* How far a state is from an answer, and its energy. */
#include "state.h"

#include "lib/columns/inertia.h"

/* The overflow goes with the first part. */
void state_visit_own(const struct state *state, struct part *part, const struct visitor *visitor)
{
    for (size_t k = 0; part->share.index == 0 && k < state->plan.overflow_batches; k++)
        visitor->visit(visitor, part, 0, state->plan.overflow[k].batch);
    state->variant.schedule->visit_own(&state->schedule_context, part, visitor);
}

struct residual_job {
    struct state *state;
    struct residuals given;
    _Atomic double largest_term;
    _Atomic int64_t square, slope;
};

struct own_residuals {
    const struct state *state;
    struct residuals found;
};

static void measure_batch(const struct visitor *self, struct part *part, int pass,
                          struct batch batch)
{
    (void)part, (void)pass;
    struct own_residuals *own = self->context;
    contact_loops(own->state)
        ->measure_residuals(&own->state->network, batch.begin, batch.end, &own->found);
}

static bool measure_part(struct part *part, void *context)
{
    struct residual_job *job = context;
    struct own_residuals own = {job->state, job->given};
    state_visit_own(job->state, part, &(struct visitor){.visit = measure_batch, .context = &own});
    part->result = own.found.largest;
    if (job->given.most_units > 0) {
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
    residuals->largest = dispatch_job(dispatcher, measure_part, &job);
    residuals->largest_term = job.largest_term;
    residuals->square = job.square;
    residuals->slope = job.slope;
}

static void approach_batch(const struct visitor *self, struct part *part, int pass,
                           struct batch batch)
{
    (void)pass;
    const struct state *state = self->context;
    const double speed =
        contact_loops(state)->fastest_approach(&state->network, batch.begin, batch.end);
    part->result = speed > part->result ? speed : part->result;
}

static bool approach_part(struct part *part, void *state)
{
    state_visit_own(state, part, &(struct visitor){.visit = approach_batch, .context = state});
    return true;
}

double state_fastest_approach(struct state *state, struct dispatcher *dispatcher)
{
    return dispatch_job(dispatcher, approach_part, state);
}

/* On one thread and in the caller's order, so that the sum is the same on every variant. */
double state_energy(const struct state *state, const real *velocities)
{
    const struct network *net = &state->network;
    const real *with_inertia = net->moves ? net->moves : net->initial;
    double energy = 0;
    for (size_t row = 0; row < state->plan.bodies; row++) {
        const size_t body = body_offset(state, state->plan.number[row]);
        const double i = state_value(state, with_inertia, body + body_reals(state) - 1);
        double v[MOST_VELOCITIES], tensor[TENSOR_ENTRIES] = {i, i, i};
        for (size_t axis = 0; axis < state->space->velocities; axis++)
            v[axis] = state_value(state, velocities, body + axis_offset(axis));
        for (size_t k = 0; net->tensors && k < TENSOR_ENTRIES; k++)
            tensor[k] = state_value(state, net->tensors, body + axis_offset(k));
        energy += kinetic_energy(state->space, v, state_value(state, net->state, body + QUAD - 1),
                                 tensor, state->precision);
    }
    return energy;
}
