#include "joints.h"

#include <math.h>

static bool accept_part(struct part *part, void *context)
{
    const struct state *state = context;
    const struct range share = team_share(&part->share, state->plan.bodies, CACHE_LINE);
    part->result = !state->body_loops->work_on_bodies(
        &state->network, &(struct body_work){.update = BODIES_ACCEPT}, share.begin, share.end);
    return true;
}

static carom_status explain_row(const struct state *state, size_t row, struct error *error)
{
    const size_t body = body_offset(state, state->plan.number[row]);
    for (size_t k = 0; k < body_reals(state); k++) {
        const double before = state_value(state, state->network.before_joints, body + k),
                     now = state_value(state, state->network.state, body + k);
        if (k % QUAD == QUAD - 1 && now != before && isfinite(before))
            return error_set(error, CAROM_BAD_VALUE, (struct place){"bodies", "", row},
                             "solve_in_place changed its number [%zu], which is not a velocity", k);
        if (isfinite(now) || !isfinite(before))
            continue;
        const char *name = body_column_names[state->space->velocity[k - k / QUAD]];
        return error_set(error, CAROM_BAD_VALUE, (struct place){"bodies", name, row},
                         "solve_in_place set %s to %g; it must be finite", name, now);
    }
    return CAROM_OK;
}

bool joints_accept(struct state *state, struct dispatcher *dispatcher, struct error *error)
{
    if (dispatch_job(dispatcher, accept_part, state) == 0)
        return true;
    for (size_t row = 0; row < state->plan.bodies; row++)
        if (explain_row(state, row, error) != CAROM_OK)
            break;
    return false;
}
