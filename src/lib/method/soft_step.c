#include "soft_step.h"

static void set_spring(double hertz, double damping_ratio, double h, double *soft, double *rate)
{
    const double w = 2 * 3.14159265358979323846 * hertz;
    const double a1 = 2 * damping_ratio + h * w, a2 = h * w * a1;
    *soft = a2 / (1 + a2);
    *rate = h * w * w / (1 + a2);
}

struct substep substep_of(const struct step_options *options, double dt)
{
    const double h = dt / options->substeps, stable = 0.125 / h;
    const double hertz = options->hertz < stable ? options->hertz : stable;
    struct substep substep = {.length = h,
                              .inverse_length = 1 / h,
                              .kick_share = 1.0 / options->substeps,
                              .push_speed = options->push_speed,
                              .bounce_speed = options->bounce_speed};
    set_spring(hertz, options->damping_ratio, h, &substep.soft, &substep.rate);
    set_spring(2 * hertz, options->damping_ratio, h, &substep.wall_soft, &substep.wall_rate);
    return substep;
}

carom_pass pass_at(int place, int substeps)
{
    static const carom_pass substep[PASSES_PER_SUBSTEP] = {CAROM_PASS_WARM_START, CAROM_PASS_PUSH,
                                                           CAROM_PASS_MOVE, CAROM_PASS_RELAX};
    return place == bounce_place(substeps) ? CAROM_PASS_BOUNCE
                                           : substep[place % PASSES_PER_SUBSTEP];
}

struct pass pass_of(const struct state *state, carom_pass pass)
{
    const struct network *net = &state->network;
    switch (pass) {
    case CAROM_PASS_WARM_START:
        /* This sub-step's kick and impulses are the last one's again, and together they are the
         * change in each body's velocity. */
        return (struct pass){.bodies = {BODIES_REPEAT, net->initial, 1, NULL}};
    case CAROM_PASS_PUSH:
        return (struct pass){.contacts = UPDATE_PUSH};
    case CAROM_PASS_MOVE:
        return (struct pass){.bodies = {BODIES_MOVE, net->moves, net->substep.length, NULL}};
    case CAROM_PASS_RELAX:
        return (struct pass){.contacts = UPDATE_RELAX};
    default:
        return (struct pass){.contacts = UPDATE_SWEEP};
    }
}

const char *pass_name(carom_pass pass)
{
    static const char *const names[] = {"sweep", "warm start", "push", "move", "relax", "bounce"};
    return names[pass];
}

static bool cap_bodies(struct range bodies, void *context)
{
    const struct state *state = context;
    return state->body_loops->work_on_bodies(
        &state->network, &(struct body_work){.update = BODIES_CAP}, bodies.begin, bodies.end);
}

/* This is no pass, for all ranks must run those, and only some may have caps. */
void soft_step_end(struct state *state, struct dispatcher *dispatcher)
{
    if (state->network.caps)
        dispatch_range(dispatcher, state_bodies(state), PIECE_ROWS, cap_bodies, state);
}

/* Many passes go to the schedule at once, so that it can overlap them. */
bool soft_step_run(struct state *state, struct dispatcher *dispatcher, int substeps, int begin,
                   int end)
{
    const int last = least_of(end, bounce_place(substeps));
    /* The first warm start comes with the load, all but its locks and the copy for the joints. */
    if (begin == 0 && !state->network.has_locks && !state->network.before_joints)
        begin = 1;
    for (int place = begin; place < last;) {
        struct pass passes[MOST_PASSES];
        int count = 0;
        for (; place < last && count < MOST_PASSES; count++) {
            passes[count] = place == 0 ? (struct pass){.bodies.update = BODIES_LOCK}
                                       : pass_of(state, pass_at(place, substeps));
            place++;
            if (passes[count].contacts == UPDATE_NONE && place < last)
                passes[count].contacts = pass_of(state, pass_at(place++, substeps)).contacts;
        }
        if (!state_run(state, dispatcher, passes, count))
            return false;
    }
    if (end > last) {
        state_bounce(state, dispatcher);
        soft_step_end(state, dispatcher);
    }
    return !state->ranks || !state->ranks->has_stopped;
}

static bool run(const struct iteration *iteration)
{
    const int substeps = iteration->outcome->sweeps, bounce = bounce_place(substeps);
    return soft_step_run(iteration->state, iteration->dispatcher, substeps, 0, bounce) &&
           state_load_for_bounce(iteration->transfer, iteration->dispatcher) &&
           soft_step_run(iteration->state, iteration->dispatcher, substeps, bounce, bounce + 1);
}

const struct method method_soft_step = {"soft-step", run, NULL, NULL};
