#include "scaled_problem.h"

#include "suite/solve/solve_set.h"
#include "suite/util/vector_3d.h"
#include "suite/verify/local_form.h"
#include "suite/verify/reference_contact.h"

#include <float.h>
#include <stdlib.h>

static double normal_entry(const struct set *local, size_t row)
{
    size_t block = local->local.starts[row];
    while (local->local.block_columns[block] != row)
        block++;
    return local_entry(local, block, 0, 0);
}

bool scaled_problem_open(struct scaled_problem *problem, const struct set *set, double bounce_below,
                         size_t size, struct failure *failure)
{
    const bool has_bodies = !procedure_of(set)->is_local;
    const size_t count = set->contacts, d = set_space(set)->dimensions;
    *problem = (struct scaled_problem){
        .set = set,
        .local = has_bodies ? &problem->derived : set,
        .contacts = has_bodies ? calloc(count, sizeof *problem->contacts) : NULL,
        .size = size,
        .scale = calloc(count, sizeof(double)),
        .q = calloc(count * size, sizeof(double)),
        .start = calloc(count * size, sizeof(double)),
        .friction = calloc(count, sizeof(double))};
    if ((has_bodies && !problem->contacts) || !problem->scale || !problem->q || !problem->start ||
        !problem->friction)
        return set_out_of_memory(set, failure);
    if (has_bodies && !local_form_of(&problem->derived, set, bounce_below, failure))
        return false;

    const struct set *local = problem->local;
    for (size_t row = 0; row < count; row++) {
        if (has_bodies)
            problem->contacts[row] = pose_contact(set, bounce_below, row);
        problem->scale[row] = 1 / sqrt(normal_entry(local, row));
        problem->friction[row] = set_contact_value(local, CONTACT_FRICTION, row);
        problem->speed =
            fmax(problem->speed, -problem->scale[row] * reals_at(local->local.q, row * d));
    }
    problem->speed = problem->speed > 0 ? problem->speed : 1;
    for (size_t k = 0; k < count * d; k++) {
        const size_t at = k / d * size + k % d;
        problem->q[at] = reals_at(local->local.q, k) * problem->scale[k / d] / problem->speed;
        problem->start[at] = reals_at(local->local.r, k) / problem->scale[k / d] / problem->speed;
    }
    return true;
}

void scaled_problem_close(struct scaled_problem *problem)
{
    set_release(&problem->derived);
    free(problem->contacts);
    free(problem->scale);
    free(problem->q);
    free(problem->start);
    free(problem->friction);
}

void scaled_block(const struct scaled_problem *problem, size_t row, size_t block, double *entries)
{
    const size_t size = problem->size, d = set_space(problem->set)->dimensions,
                 column = problem->local->local.block_columns[block];
    const double scale = problem->scale[row] * problem->scale[column];
    for (size_t j = 0; j < size; j++)
        for (size_t i = 0; i < size; i++)
            entries[j * size + i] = i < d && j < d
                                        ? scale * local_entry(problem->local, block, i, j)
                                        : i == j && row == column;
}

/* Multiplies a contact's column of H, on one body, by a root of that body's inverse mass. */
static void take_in_mass(const struct set *set, size_t body, const double *h, double *weighted)
{
    for (size_t axis = 0; axis < set_space(set)->velocities; axis++)
        weighted[axis] = h[axis] * sqrt(reference_inverse_mass(set, body, axis));
    if (!set_has_tensors(set))
        return;
    double tensor[TENSOR_ENTRIES];
    set_inv_inertia(set, body, tensor);
    const struct principal_axes axes = principal_axes_of(tensor);
    for (size_t k = 0; k < 3; k++)
        weighted[3 + k] = sqrt(fmax(axes.value[k], 0)) * dot_product(axes.axis[k], h + 3);
}

/* What a contact adds to W's diagonal by itself comes from freedoms of its own. */
size_t scaled_global_form(const struct scaled_problem *problem, entry_taker *put, void *matrix)
{
    const struct set *set = problem->set;
    const size_t d = set_space(set)->dimensions, velocities = set_space(set)->velocities;
    size_t rows = set->bodies * velocities;
    for (size_t k = 0; k < set->contacts * d; k++) {
        const struct posed_contact *c = &problem->contacts[k / d];
        const size_t column = k / d * problem->size + k % d;
        const double scale = problem->scale[k / d],
                     own = c->locked ? 1 : set_contact_value(set, CONTACT_COMPLIANCE, k / d);
        if (own > 0 && put)
            put(matrix, rows, column, scale * sqrt(own));
        rows += own > 0;
        for (size_t side = 0; put && !c->locked && side < 2; side++) {
            double h[MOST_VELOCITIES] = {0};
            take_in_mass(set, c->body[side], c->h[side][k % d], h);
            for (size_t axis = 0; axis < velocities; axis++)
                if (h[axis] != 0)
                    put(matrix, c->body[side] * velocities + axis, column, scale * h[axis]);
        }
    }
    return rows;
}

void scaled_answer(const struct scaled_problem *problem, const double *unknowns,
                   const struct solution *solution)
{
    const struct set *set = problem->set;
    const struct space *space = set_space(set);
    for (size_t row = 0; row < set->contacts; row++) {
        const struct posed_contact *c = problem->contacts ? &problem->contacts[row] : NULL;
        double r[MOST_AXES] = {0}, impulse[MOST_IMPULSES];
        for (size_t k = 0; !(c && c->locked) && k < space->dimensions; k++) {
            r[k] = unknowns[row * problem->size + k] * problem->scale[row] * problem->speed;
            r[k] = fabs(r[k]) < DBL_MIN ? 0 : r[k]; /* too few digits to lie in the cone */
        }
        cut_to_cone(r, problem->friction[row]);
        for (size_t k = 0; !c && k < space->dimensions; k++)
            reals_put(solution->r, row * space->dimensions + k, r[k]);
        if (!c)
            continue;
        unpose_impulse(set, c, r, impulse);
        for (size_t k = 0; k < space->impulses; k++)
            reals_put(solution->impulse[k], row, impulse[k]);
    }
}
