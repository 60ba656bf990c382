#include "dynamic_relaxation.h"

#include "history.h"

struct start {
    const struct state *state;
    double gain, earlier_gain;
};

/* Each sweep leaks a share of the sum, and adds the velocity. The bodies take the sum after that,
 * and the earlier bodies the one before it, so that the later sweeps need only extrapolate. */
static bool start_part(struct part *part, void *context)
{
    const struct start *start = context;
    const struct state *state = start->state;
    const struct range own =
        team_share(&part->share, state_bodies(state) * body_reals(state), CACHE_LINE);
    real *now = state->network.state, *earlier = kept(state, EARLIER_BODIES);
    const bool is_first = start->earlier_gain == 0;
    const real *sums = is_first ? now : kept(state, SUMMED_BODIES);
    const double scale = is_first ? start->gain : start->gain / start->earlier_gain,
                 rest = 1 - 1 / start->gain;
    IN_PRECISION(
        state->precision, for (size_t k = own.begin; k < own.end; k++) {
            if (k % QUAD == QUAD - 1) /* a mass */
                continue;
            const double sum = scale * real_at(known, sums, k);
            real_put(known, earlier, k, sum);
            real_put(known, now, k, rest * sum + real_at(known, now, k));
        });
    return true;
}

void relax_dynamically(const struct iteration *iteration, struct dynamic_relaxation relaxation,
                       double earlier_gain, int sweeps)
{
    struct state *state = iteration->state;
    struct network *net = &state->network;
    dispatch_job(iteration->dispatcher, start_part,
                 &(struct start){state, relaxation.gain, earlier_gain});
    struct pass passes[MOST_PASSES] = {{.contacts = UPDATE_SWEEP}};
    for (int k = 1; k < sweeps; k++)
        passes[k] = (struct pass){
            UPDATE_SWEEP,
            {BODIES_EXTRAPOLATE, kept(state, EARLIER_BODIES), 1 - 1 / relaxation.gain, NULL},
            NULL};
    net->relaxation = relaxation;
    state_run(state, iteration->dispatcher, passes, sweeps);
    net->relaxation = (struct dynamic_relaxation){0};
    copy_bodies(iteration, kept(state, SUMMED_BODIES), net->state);
    copy_bodies(iteration, net->state, kept(state, KICKED));
    state_run(state, iteration->dispatcher, &(struct pass){.contacts = UPDATE_WARM_START}, 1);
    copy_bodies(iteration, kept(state, EARLIER_BODIES), net->state);
}
