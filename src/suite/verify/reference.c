#include "reference.h"

#include <math.h>
#include <stdlib.h>

struct problem {
    const struct set *set;
    struct reference_options options;
    struct reference *state;
    uint32_t *order;
    struct reference_components *offset; /* un - gn and ut - gt */
};

static struct reference_components find_offset(const struct problem *problem, size_t row)
{
    const struct reference_options *options = &problem->options;
    const struct reference_bounce bounce =
        reference_bounce(problem->set, row, options->bounce_below);
    return bounce
        .offset[bounce.is_tied && options->break_tie ? options->break_tie(options->context, row)
                                                     : bounce.bounces];
}

static void push(const struct problem *problem, const struct reference_contact *c, size_t row,
                 struct reference_components change)
{
    struct reference *state = problem->state;
    state->impulse[row][0] += change.n;
    state->impulse[row][1] += change.t;
    reference_apply(c, change.n, change.t, state->velocity[c->a], state->velocity[c->b]);
}

static void start(const struct problem *problem)
{
    const struct set *set = problem->set;
    for (size_t body = 0; body < set->bodies; body++)
        for (size_t axis = 0; axis < VELOCITIES; axis++)
            problem->state->velocity[body][axis] = set_body_value(set, axis, body);
    for (size_t row = 0; row < set->contacts; row++) {
        problem->offset[row] = find_offset(problem, row);
        problem->offset[row].n +=
            problem->options.perturbation ? problem->options.perturbation[row] : 0;
    }
    for (size_t body = 0; body < set->bodies; body++)
        for (size_t axis = 0; axis < VELOCITIES; axis++)
            problem->state->velocity[body][axis] += reference_kick(set, body, axis);
    for (size_t row = 0; row < set->contacts; row++) {
        struct reference_contact c = reference_contact(set, row);
        if (!c.locked)
            push(problem, &c, row,
                 (struct reference_components){set_contact_value(set, CONTACT_JN, row),
                                               set_contact_value(set, CONTACT_JT, row)});
    }
}

static struct reference_components wanted_change(const struct problem *problem,
                                                 const struct reference_contact *c, size_t row)
{
    const struct reference *state = problem->state;
    struct reference_components g =
        reference_relative(c, state->velocity[c->a], state->velocity[c->b]);
    return reference_update(
        c, (struct reference_components){state->impulse[row][0], state->impulse[row][1]},
        (struct reference_components){g.n + problem->offset[row].n, g.t + problem->offset[row].t});
}

static void sweep(const struct problem *problem)
{
    for (size_t k = 0; k < problem->set->contacts; k++) {
        size_t row = problem->order[k];
        struct reference_contact c = reference_contact(problem->set, row);
        push(problem, &c, row, wanted_change(problem, &c, row));
    }
}

static double residual(const struct problem *problem)
{
    double largest = 0;
    for (size_t row = 0; row < problem->set->contacts; row++) {
        struct reference_contact c = reference_contact(problem->set, row);
        struct reference_components change = wanted_change(problem, &c, row);
        largest = fmax(largest, fmax(c.kn * fabs(change.n), c.kt * fabs(change.t)));
    }
    return largest;
}

bool reference_create(struct reference *result, const struct set *set)
{
    const size_t bodies = set->bodies + 1, contacts = set->contacts + 1;
    const bool steps = set_is_step(set);
    *result = (struct reference){.velocity = calloc(bodies, sizeof *result->velocity),
                                 .impulse = calloc(contacts, sizeof *result->impulse),
                                 .move = calloc(steps ? bodies : 1, sizeof *result->move),
                                 .rolling = calloc(steps ? contacts : 1, sizeof *result->rolling),
                                 .warm = calloc(steps ? contacts : 1, sizeof *result->warm),
                                 .colour = calloc(contacts, sizeof *result->colour)};
    return result->velocity && result->impulse && result->move && result->rolling && result->warm &&
           result->colour;
}

bool reference_solve(const struct set *set, struct reference_options options,
                     struct reference *result)
{
    const size_t contacts = set->contacts + 1;
    struct problem problem = {set, options, result, calloc(contacts, sizeof *problem.order),
                              calloc(contacts, sizeof *problem.offset)};
    const bool good = reference_create(result, set) && problem.order && problem.offset &&
                      reference_order(set, options.manifolds, result->colour, problem.order);
    if (good) {
        for (uint32_t row = 0; options.input_order && row < set->contacts; row++)
            problem.order[row] = row;
        start(&problem);
        while (result->sweeps < options.sweeps) {
            sweep(&problem);
            result->sweeps++;
            if (options.tolerance > 0 && result->sweeps % options.check_every == 0 &&
                residual(&problem) <= options.tolerance)
                break;
        }
        result->residual = residual(&problem);
    }
    free(problem.order);
    free(problem.offset);
    return good;
}

static bool round_column(const double *from, size_t stride, struct reals to, size_t rows)
{
    bool finite = true;
    for (size_t row = 0; reals_present(to) && row < rows; row++) {
        reals_put(to, row, from[row * stride]);
        reals_put(to, row, reals_at(to, row) + 0.0); /* no negative zero */
        finite &= isfinite(reals_at(to, row)) != 0;
    }
    return finite;
}

bool reference_to_solution(const struct reference *reference, const struct solution *solution)
{
    const size_t bodies = solution->bodies, contacts = solution->contacts;
    bool finite = round_column(reference->rolling, 1, solution->rolling, contacts);
    for (size_t k = 0; k < VELOCITIES; k++) {
        finite &= round_column((const double *)reference->velocity + k, VELOCITIES,
                               solution->velocity[k], bodies);
        finite &= round_column((const double *)reference->move + k, VELOCITIES, solution->move[k],
                               bodies);
    }
    for (size_t k = 0; k < IMPULSES; k++)
        finite &= round_column((const double *)reference->impulse + k, IMPULSES,
                               solution->impulse[k], contacts);
    for (size_t k = 0; k < WARM_IMPULSES; k++)
        finite &= round_column((const double *)reference->warm + k, WARM_IMPULSES,
                               solution->warm[k], contacts);
    return finite;
}

void reference_release(struct reference *result)
{
    free(result->velocity);
    free(result->impulse);
    free(result->move);
    free(result->rolling);
    free(result->warm);
    free(result->colour);
    *result = (struct reference){.sweeps = 0};
}
