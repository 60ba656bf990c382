/* States a set that holds a local problem, in the form in which it came if it can. */
#include "condense.h"

static void copy_vector(struct fclib_problem *problem, size_t vector, struct reals from)
{
    const size_t length = vector_length(problem, vector);
    problem->vector[vector] = problem_make_room(problem, NULL, length, sizeof(double));
    for (size_t k = 0; problem->vector[vector] && k < length; k++)
        problem->vector[vector][k] = reals_at(from, k);
}

static void copy_matrix(struct fclib_problem *problem, struct matrix *to, const struct matrix *from)
{
    matrix_set_size(problem, to, (int64_t)from->rows, (int64_t)from->columns);
    for (size_t k = 0; k < from->count; k++)
        matrix_add(problem, to, from->row[k], from->column[k], from->value[k]);
}

static void state_global(struct fclib_problem *problem, const struct fclib_problem *global)
{
    copy_matrix(problem, &problem->m, &global->m);
    copy_matrix(problem, &problem->h, &global->h);
    for (size_t k = 0; k < PROBLEM_VECTORS; k++)
        if (problem_has(problem, k))
            copy_vector(problem, k, (struct reals){.doubles = global->vector[k]});
}

static void state_local(struct fclib_problem *problem, const struct set *set)
{
    const struct local_problem *w = &set->local;
    const size_t d = problem->dimension, rows = d * set->contacts;
    problem->is_local = true;
    matrix_set_size(problem, &problem->m, (int64_t)rows, (int64_t)rows);
    for (size_t row = 0; !has_failed(problem->fault) && row < rows; row++)
        for (size_t k = d * w->starts[row / d]; k < d * w->starts[row / d + 1]; k++)
            matrix_add(problem, &problem->m, (int64_t)row,
                       (int64_t)(d * w->block_columns[k / d] + k % d),
                       local_entry(set, k / d, row % d, k % d));
    copy_vector(problem, VECTOR_Q, w->q);
    copy_vector(problem, VECTOR_MU, set->contact[CONTACT_FRICTION]);
}

double *local_velocities(const struct set *set, struct reals r, struct failure *fault)
{
    struct fclib_problem global = *set->local.global; /* it borrows all but v */
    global.fault = fault;
    global.place = NULL;
    copy_vector(&global, VECTOR_V, (struct reals){.doubles = global.vector[VECTOR_F]});
    double *v = global.vector[VECTOR_V];
    for (size_t k = 0; v && k < global.h.count; k++)
        v[global.h.row[k]] += global.h.value[k] * reals_at(r, (size_t)global.h.column[k]);
    if (v)
        solve_with_masses(&global, v);
    return v;
}

void problem_from_local(struct fclib_problem *problem, const struct set *set, struct reals r)
{
    problem->dimension = set_space(set)->dimensions;
    problem->contacts = set->contacts;
    const bool is_global = set->local.global && !set->local.is_altered;
    if (is_global)
        state_global(problem, set->local.global);
    else
        state_local(problem, set);
    if (!reals_present(r))
        return;
    copy_vector(problem, VECTOR_R, r);
    if (is_global)
        problem->vector[VECTOR_V] = local_velocities(set, r, problem->fault);
    problem_find_u(problem);
}
