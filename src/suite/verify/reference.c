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

/* Whether a row has the bodies and the normal of the one before, and both have arms in 2D. */
static bool continues_manifold(const struct set *set, size_t row)
{
    return set->space == SPACE_2D && row < set->contacts &&
           set_kind(set, row) == kind_manifold.joins &&
           set_kind(set, row - 1) == kind_manifold.joins && set->a[row] == set->a[row - 1] &&
           set->b[row] == set->b[row - 1] &&
           set_contact_value(set, CONTACT_NX, row) == set_contact_value(set, CONTACT_NX, row - 1) &&
           set_contact_value(set, CONTACT_NY, row) == set_contact_value(set, CONTACT_NY, row - 1);
}

/* A contact takes the lowest colour free on its moving bodies, or the highest at a wall. */
static int8_t take_colour(const struct set *set, uint32_t *taken, uint32_t a, uint32_t b)
{
    const bool at_wall = set_is_fixed(set, a) || set_is_fixed(set, b);
    for (int tries = 0; tries < REFERENCE_COLOURS; tries++) {
        const int colour = at_wall ? REFERENCE_COLOURS - 1 - tries : tries;
        if ((taken[a] | taken[b]) >> colour & 1)
            continue;
        taken[a] |= set_is_fixed(set, a) ? 0 : 1u << colour;
        taken[b] |= set_is_fixed(set, b) ? 0 : 1u << colour;
        return (int8_t)colour;
    }
    return REFERENCE_OVERFLOW;
}

/* The rows that are coloured together: all of them, unless the ordering is red-black. */
static size_t block_length(const struct set *set, const struct ordering *ordering)
{
    size_t length = 4096;
    while ((double)length < 16 * sqrt((double)set->contacts))
        length *= 2;
    return ordering == &ordering_red_black ? length : set->contacts;
}

static void colour_rows(struct reference *result, const struct set *set,
                        const struct ordering *ordering, uint32_t *taken)
{
    const size_t length = block_length(set, ordering);
    for (size_t parity = 0; parity < 2; parity++) {
        for (size_t row = 0, points; row < set->contacts; row += points) {
            points = ordering && ordering->joins_rows && continues_manifold(set, row + 1) ? 2 : 1;
            if (row / length % 2 != parity)
                continue;
            result->points[row] = (uint8_t)points;
            memset(result->colour + row, take_colour(set, taken, set->a[row], set->b[row]), points);
        }
    }
    size_t count = 0;
    for (int wanted = REFERENCE_OVERFLOW; count < set->contacts; wanted++)
        for (uint32_t row = 0; row < set->contacts; row++)
            if (result->colour[row] == wanted)
                result->order[count++] = row;
}

bool reference_open(struct reference *result, const struct set *set,
                    const struct ordering *ordering)
{
    const size_t bodies = set->bodies + 1, contacts = set->contacts + 1;
    const bool moves = procedure_of(set)->moves;
    *result = (struct reference){.velocity = calloc(bodies, sizeof *result->velocity),
                                 .move = calloc(moves ? bodies : 1, sizeof *result->move),
                                 .impulse = calloc(contacts, sizeof *result->impulse),
                                 .warm = calloc(moves ? contacts : 1, sizeof *result->warm),
                                 .colour = calloc(contacts, sizeof *result->colour),
                                 .points = calloc(contacts, sizeof *result->points),
                                 .order = calloc(contacts, sizeof *result->order)};
    uint32_t *taken = calloc(bodies, sizeof *taken);
    const bool good = result->velocity && result->move && result->impulse && result->warm &&
                      result->colour && result->points && result->order && taken;
    if (good)
        colour_rows(result, set, ordering, taken);
    free(taken);
    return good;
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

bool reference_to_solution(const struct reference *from, const struct solution *to)
{
    const struct space *space = solution_space(to);
    const bool moves = reals_present(to->move[0]);
    bool finite = true;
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
    free(result->colour);
    free(result->points);
    free(result->order);
    *result = (struct reference){.sweeps = 0};
}
