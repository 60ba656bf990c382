/* The reference's solve: sweeps of Gauss-Seidel, with momentum or without. */
#include "reference.h"

#include <math.h>
#include <stdlib.h>

struct problem {
    const struct set *set;
    struct settings settings;
    const struct reference_guide *guide;
    struct reference *state;
    struct components *offset; /* un - gn and ut - gt, in the order of a sweep */
    /* For momentum: the last swept state, and the impulses at this sweep's start. */
    double (*last_velocity)[MOST_VELOCITIES];
    struct components *last, *before;
};

static inline void push(const struct problem *problem, const struct reference_contact *c,
                        size_t row, struct components change)
{
    struct reference *state = problem->state;
    state->impulse[row] = components_sum(state->impulse[row], 1, change);
    reference_apply(c, change, state->velocity[c->a], state->velocity[c->b]);
}

/* Takes the offsets, and applies the kick and the warm start. */
static void start(const struct problem *problem)
{
    const struct set *set = problem->set;
    const struct reference_guide *guide = problem->guide;
    struct reference *state = problem->state;
    for (size_t body = 0; body < set->bodies; body++)
        reference_initial(set, body, true, state->velocity[body]);
    for (uint32_t k = 0; k < set->contacts; k++) {
        const size_t row = state->order[k] = guide->input_order ? k : state->order[k];
        const struct reference_contact c = reference_contact(set, row);
        struct reference_bounce bounce = reference_bounce(set, row, problem->settings.bounce_below);
        if (bounce.is_tied && guide->holds)
            bounce.bounces = guide->holds(guide->context, TIE_BOUNCES, 0, row);
        problem->offset[k] = bounce.offset[bounce.bounces];
        if (!c.locked)
            state->scale = fmax(state->scale, -reference_free(set, &c, problem->offset[k]).n);
    }
    bool is_warm = procedure_of(set)->is_local;
    EACH_COLUMN (k, WARM_COLUMNS)
        is_warm |= reals_present(set->contact[k]);
    for (size_t row = 0; is_warm && row < set->contacts; row++) {
        const struct reference_contact c = reference_contact(set, row);
        if (!c.locked)
            push(problem, &c, row, reference_warm_start(set, &c, row));
    }
}

/* From a solution, or from no impulse at all. */
static void restart(const struct problem *problem, const struct solution *from)
{
    const struct set *set = problem->set;
    struct reference *state = problem->state;
    for (size_t body = 0; body < set->bodies; body++) {
        if (from)
            reference_motion(set, from->velocity, body, state->velocity[body]);
        else
            reference_initial(set, body, true, state->velocity[body]);
    }
    for (size_t row = 0; row < set->contacts; row++)
        state->impulse[row] = from ? solution_impulse(from, row) : (struct components){0};
}

static inline struct components formal_velocity(const struct problem *problem,
                                                const struct reference_contact *c, size_t k)
{
    const struct reference *state = problem->state;
    const struct components u = components_sum(
        reference_relative(c, state->velocity[c->a], state->velocity[c->b]), 1, problem->offset[k]);
    return set_yields(problem->set)
               ? components_sum(
                     u, 1,
                     reference_yield(problem->set, c, (struct impulses){.own = state->impulse}).g)
               : u;
}

static void sweep(const struct problem *problem)
{
    const struct set *set = problem->set;
    const struct reference_guide *guide = problem->guide;
    const bool outright = reference_solves_outright(set);
    for (size_t k = 0; k < set->contacts; k++) {
        const size_t row = problem->state->order[k];
        const struct reference_contact c = reference_contact(set, row);
        const struct components j = problem->state->impulse[row],
                                u = formal_velocity(problem, &c, k);
        push(problem, &c, row,
             guide->update ? guide->update(guide->context, problem->state, &c, row, u)
                           : (outright ? c.law->settle : c.law->update)(&c, j, u));
    }
}

static double residual(const struct problem *problem)
{
    double largest = 0;
    for (size_t k = 0; k < problem->set->contacts; k++) {
        const size_t row = problem->state->order[k];
        const struct reference_contact c = reference_contact(problem->set, row);
        largest = fmax(largest, reference_size(reference_wanted(&c, problem->state->impulse[row],
                                                                formal_velocity(problem, &c, k))));
    }
    return largest;
}

/* Carries every impulse and velocity on, by a share of its change since the sweep before. */
static void extrapolate(const struct problem *problem, int age)
{
    const struct reference *x = problem->state;
    const double share = age / (age + 3.0);
    for (size_t body = 0; body < problem->set->bodies; body++) {
        for (size_t axis = 0; axis < MOST_VELOCITIES; axis++) {
            const double v = x->velocity[body][axis];
            x->velocity[body][axis] += share * (v - problem->last_velocity[body][axis]);
            problem->last_velocity[body][axis] = v;
        }
    }
    for (size_t row = 0; row < problem->set->contacts; row++) {
        const struct components j = x->impulse[row];
        x->impulse[row] = problem->before[row] =
            components_sum(j, share, components_sum(j, -1, problem->last[row]));
        problem->last[row] = j;
    }
}

/* Whether the sweep's own change s opposed the whole change d, or has grown since its least. */
static bool overshoots(const struct problem *problem, double *least)
{
    double along = 0, square = 0;
    for (size_t row = 0; row < problem->set->contacts; row++) {
        const struct reference_contact c = reference_contact(problem->set, row);
        const struct components j = problem->state->impulse[row],
                                s = components_sum(j, -1, problem->before[row]),
                                d = components_sum(j, -1, problem->last[row]);
        along += c.kn * s.n * d.n + c.kt * dot_product(s.t, d.t);
        square += c.kn * s.n * s.n + c.kt * dot_product(s.t, s.t);
    }
    const bool is_over = along < 0 || square > 2 * *least;
    *least = is_over ? INFINITY : fmin(*least, square);
    return is_over;
}

static void run_sweeps(const struct problem *problem)
{
    const int between_restarts = 8;
    const struct settings *options = &problem->settings;
    struct reference *state = problem->state;
    const double tolerance = fmax(options->tolerance, options->relative_tolerance * state->scale);
    const bool momentum = method_of(*options) == &method_momentum;
    const struct reference_guide *guide = problem->guide;
    double least = INFINITY, latest = NAN;
    for (int age = 0; state->sweeps < options->sweeps;) {
        if (momentum && state->sweeps > 0)
            extrapolate(problem, age++);
        sweep(problem);
        state->sweeps++;
        if (tolerance > 0 && state->sweeps % options->check_every == 0 &&
            (latest = residual(problem)) <= tolerance)
            break;
        if (guide->is_due &&
            guide->is_due(guide->context, (size_t)state->sweeps, (size_t)options->sweeps, latest))
            break;
        if (momentum && state->sweeps % between_restarts == 0 && overshoots(problem, &least))
            age = 0;
    }
}

bool reference_sweeps(const struct set *set, struct settings settings,
                      const struct reference_guide *guide, struct reference *state)
{
    if (!procedure_of(set)->converges)
        settings = (struct settings){.sweeps = 1, .bounce_below = settings.bounce_below};
    const bool momentum = method_of(settings) == &method_momentum;
    const size_t bodies = momentum ? set->bodies : 0, contacts = momentum ? set->contacts : 0;
    const struct problem problem = {set,
                                    settings,
                                    guide,
                                    state,
                                    .offset = calloc(set->contacts + 1, sizeof *problem.offset),
                                    .last_velocity =
                                        calloc(bodies + 1, sizeof *problem.last_velocity),
                                    .last = calloc(contacts + 1, sizeof *problem.last),
                                    .before = calloc(contacts + 1, sizeof *problem.before)};
    const bool good = problem.offset && problem.last_velocity && problem.last && problem.before;
    if (good) {
        start(&problem);
        state->sweeps = guide->skipped;
        if (guide->skipped > 0)
            restart(&problem, guide->result);
        if (state->scale > 0 || settings.relative_tolerance == 0)
            run_sweeps(&problem);
        else
            restart(&problem, NULL); /* nothing approaches */
        state->residual = guide->holds ? NAN : residual(&problem);
        for (size_t k = 0; procedure_of(set)->is_local && k < set->contacts; k++) {
            const struct reference_contact c = reference_contact(set, state->order[k]);
            state->u[c.row] = formal_velocity(&problem, &c, k);
        }
    }
    free(problem.offset);
    free(problem.last_velocity);
    free(problem.last);
    free(problem.before);
    return good;
}
