/* How far a state is from an answer, and its energy. */
#include "state.h"

static void measure_batch(const struct visitor *self, struct part *part, int pass,
                          struct batch batch)
{
    (void)pass;
    const struct state *state = self->context;
    real residual = contact_loops(state)->residual(&state->network, batch.begin, batch.end);
    part->result = residual > part->result ? residual : part->result;
}

static bool measure_part(struct part *part, void *context)
{
    struct state *state = context;
    const struct visitor visitor = {.visit = measure_batch, .context = state};
    if (part->share.index == 0)
        measure_batch(&visitor, part, 0, state->plan.overflow);
    state->variant.schedule->visit_own(&state->schedule_context, part, &visitor);
    return true;
}

real state_residual(struct state *state, struct dispatcher *dispatcher)
{
    return dispatch_job(dispatcher, measure_part, state);
}

/* On one thread and in the caller's order, so that the sum is the same on every variant. */
double state_energy(const struct state *state, const real *velocities)
{
    const struct network *net = &state->network;
    const real *with_inertia = net->moves ? net->moves : net->initial;
    double energy = 0;
    for (size_t row = 0; row < state->plan.bodies; row++) {
        const size_t body = state->plan.number[row];
        const real *v = velocities + body;
        energy += kinetic_energy(v[0], v[1], v[2], net->state[body + 3], with_inertia[body + 3]);
    }
    return energy;
}
