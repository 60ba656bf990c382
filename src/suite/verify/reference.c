#include "reference.h"

#include <math.h>
#include <stdlib.h>

/* A kind of contact keeps its model's law, and differs only in its geometry and its points. */
static const struct {
    const struct reference_law *law;
    reference_method *run;
} references[MODELS] = {[MODEL_RIGID_2D] = {&reference_2d, reference_sweeps},
                        [MODEL_SOFT_2D] = {&reference_2d, reference_step},
                        [MODEL_RIGID_3D] = {&reference_3d, reference_sweeps},
                        [MODEL_SOFT_3D] = {&reference_3d, reference_step}};

const struct reference_law *reference_law_of(const struct set *set)
{
    return references[set_model(set)->index].law;
}

bool reference_open(struct reference *result, const struct set *set,
                    const struct ordering *ordering)
{
    const size_t bodies = set->bodies + 1, contacts = set->contacts + 1;
    const bool moves = procedure_of(set)->moves;
    *result = (struct reference){
        .velocity = calloc(bodies, sizeof *result->velocity),
        .move = calloc(moves ? bodies : 1, sizeof *result->move),
        .impulse = calloc(contacts, sizeof *result->impulse),
        .warm = calloc(moves ? contacts : 1, sizeof *result->warm),
        .u = calloc(procedure_of(set)->is_local ? contacts : 1, sizeof *result->u),
        .colour = calloc(contacts, sizeof *result->colour),
        .points = calloc(contacts, sizeof *result->points),
        .order = calloc(contacts, sizeof *result->order)};
    return result->velocity && result->move && result->impulse && result->warm && result->u &&
           result->colour && result->points && result->order &&
           reference_order(result, set, set_ordering(set, (struct settings){.ordering = ordering}));
}

bool reference_solve(const struct set *set, struct settings settings,
                     const struct reference_guide *guide, struct reference *result)
{
    reference_method *run = references[set_model(set)->index].run;
    return reference_open(result, set, settings.ordering) &&
           run(set, settings, guide ? guide : &(struct reference_guide){0}, result);
}

/* Into a row of those columns that are present. False if a value overflows. */
static bool round_row(const struct reals *to, size_t row, const double *values, size_t count)
{
    bool finite = true;
    for (size_t k = 0; k < count && reals_present(to[k]); k++) {
        reals_put(to[k], row, values[k]);
        reals_put(to[k], row, reals_at(to[k], row) + 0.0); /* no negative zero */
        finite &= isfinite(reals_at(to[k], row)) != 0;
    }
    return finite;
}

static bool round_impulse(const struct space *space, const struct reals *impulse,
                          const struct reals *rolling, size_t row, const struct components *j)
{
    return round_row(impulse, row, &j->n, 1) &&
           round_row(impulse + 1, row, j->t, space->impulses - 1) &&
           round_row(rolling, row, j->r, space->spins);
}

static bool round_local(const struct space *space, struct reals to, size_t row, struct components x)
{
    put_local_rows(space, to, row, x);
    return isfinite(reference_size(local_rows(space, to, row)));
}

bool reference_to_solution(const struct reference *from, const struct solution *to)
{
    const struct space *space = solution_space(to);
    const bool moves = reals_present(to->move[0]);
    bool finite = true;
    for (size_t row = 0; reals_present(to->r) && row < to->contacts; row++)
        finite &= round_local(space, to->r, row, from->impulse[row]) &&
                  round_local(space, to->u, row, from->u[row]);
    for (size_t body = 0; body < to->bodies; body++)
        finite &= round_row(to->velocity, body, from->velocity[body], space->velocities) &&
                  (!moves || round_row(to->move, body, from->move[body], space->velocities));
    for (size_t row = 0; row < to->contacts; row++)
        finite &= round_impulse(space, to->impulse, to->rolling, row, &from->impulse[row]) &&
                  (!moves || round_impulse(space, to->warm, to->warm + space->impulses, row,
                                           &from->warm[row]));
    return finite;
}

void reference_release(struct reference *result)
{
    free(result->velocity);
    free(result->move);
    free(result->impulse);
    free(result->warm);
    free(result->u);
    free(result->colour);
    free(result->points);
    free(result->order);
    *result = (struct reference){.sweeps = 0};
}
