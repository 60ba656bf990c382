#include "history.h"

#include <string.h>

bool history_reserve(struct state *state, bool has_safeguard)
{
    bool good = true;
    for (size_t k = KICKED; good && k <= (has_safeguard ? BEST_IMPULSES : EARLIER_IMPULSES); k++) {
        const bool of_impulses = k == EARLIER_IMPULSES || k == BEST_IMPULSES;
        good = pool_reserve(&state->history, k,
                            of_impulses ? state_bytes(state, state->copy_reals)
                                        : body_array_bytes(state),
                            "earlier sweeps");
    }
    return good;
}

struct copy {
    const struct state *state;
    real *to;
    const real *from;
};

static bool copy_part(struct part *part, void *context)
{
    const struct copy *copy = context;
    const struct state *state = copy->state;
    const struct range own =
        team_share(&part->share, state_bodies(state) * body_reals(state), CACHE_LINE);
    memcpy(state_address(state, copy->to, own.begin), state_address(state, copy->from, own.begin),
           state_bytes(state, own.end - own.begin));
    return true;
}

void copy_bodies(const struct iteration *iteration, real *to, const real *from)
{
    dispatch_job(iteration->dispatcher, copy_part, &(struct copy){iteration->state, to, from});
}

static bool begin_part(struct part *part, void *context)
{
    const struct state *state = context;
    const struct range impulses = team_share(&part->share, state->copy_reals, CACHE_LINE);
    copy_part(part, &(struct copy){state, kept(state, KICKED), state->network.state});
    copy_part(part, &(struct copy){state, kept(state, EARLIER_BODIES), state->network.state});
    memset(state_address(state, kept(state, EARLIER_IMPULSES), impulses.begin), 0,
           state_bytes(state, impulses.end - impulses.begin));
    return true;
}

void history_begin(struct state *state, struct dispatcher *dispatcher)
{
    dispatch_job(dispatcher, begin_part, state);
}

struct best {
    const struct state *state;
    bool back;
};

static double copy_batch(const struct contact_store *store, struct batch batch, void *context)
{
    const struct best *best = context;
    real *copy = state_address(best->state, kept(best->state, BEST_IMPULSES), store->copy_offset);
    store->loops->copy_impulses(&store->network, batch.begin, batch.end, copy, best->back);
    return 0;
}

void keep_as_best(const struct iteration *iteration)
{
    const struct state *state = iteration->state;
    state_visit_all(state, iteration->dispatcher, copy_batch, &(struct best){state, false});
    copy_bodies(iteration, kept(state, BEST_BODIES), state->network.state);
}

void return_to_best(const struct iteration *iteration)
{
    const struct state *state = iteration->state;
    state_visit_all(state, iteration->dispatcher, copy_batch, &(struct best){state, true});
    copy_bodies(iteration, state->network.state, kept(state, BEST_BODIES));
    copy_bodies(iteration, kept(state, EARLIER_BODIES), kept(state, BEST_BODIES));
}
