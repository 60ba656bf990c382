#include "rigid_rounds.h"

enum { MOST_PARTS = 16 };

bool solve_problem(struct rigid_scheme *scheme, const struct set *problem, double tolerance,
                   carom_outcome *outcome, struct failure *failure)
{
    struct solution *solution = &scheme->solution;
    if (!reals_present(solution->velocity[0]) || solution->contacts < problem->contacts) {
        solution_release(solution);
        if (!solution_create(solution, &(struct set){.precision = problem->precision,
                                                     .is_3d = problem->is_3d,
                                                     .bodies = problem->bodies,
                                                     .contacts = problem->contact_room}))
            return FAIL(failure, "out of memory");
    }
    struct settings settings = default_settings();
    settings.sweeps = scheme->stepping->sweeps;
    settings.tolerance = tolerance;
    settings.method = scheme->stepping->method;
    return solve_set(scheme->solver, problem, settings, solver_wanted(scheme->solver), solution,
                     outcome, failure);
}

bool predict_from_solution(struct rigid_scheme *scheme, struct failure *failure)
{
    return predict_contacts(scheme->tracker, movement_of(scheme), &scheme->contacts,
                            &scheme->predicted, failure);
}

bool any_sinks(const struct rigid_scheme *scheme, double slops)
{
    for (size_t row = 0; row < scheme->contacts.count; row++)
        if (sinks(&scheme->contacts.rows[row], movement_of(scheme), slops))
            return true;
    return false;
}

bool halve_part(struct rigid_scheme *scheme)
{
    if (scheme->dt * MOST_PARTS <= scheme->stepping->dt)
        return false;
    scheme->dt /= 2;
    struct contact_list *contacts = &scheme->contacts;
    size_t kept = 0;
    for (size_t row = 0; row < contacts->count; row++)
        if (!contacts->rows[row].predicted)
            contacts->rows[kept++] = contacts->rows[row];
    contacts->count = kept;
    scheme->predicted.count = 0;
    return true;
}
