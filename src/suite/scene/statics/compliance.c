#include "compliance.h"

#include "rounding.h"
#include "suite/solve/solve_set.h"

/* r.W r, which is twice the kinetic energy of the changes of velocity. */
static double work_of(const struct set *set, const struct solution *solution)
{
    const struct space *space = set_space(set);
    double work = 0;
    for (size_t k = 0; procedure_of(set)->is_local && k < space->dimensions * set->contacts; k++)
        work += reals_at(solution->r, k) * (reals_at(solution->u, k) - reals_at(set->local.q, k));
    for (size_t body = 0; body < set->bodies; body++) {
        const double inv_mass = set_body_value(set, BODY_INV_MASS, body);
        for (size_t k = 0; inv_mass > 0 && k < space->dimensions; k++) {
            const double change = reals_at(solution->velocity[k], body) -
                                  set_body_value(set, space->velocity[k], body) -
                                  set_body_value(set, space->kick[k], body);
            work += change * change / inv_mass;
        }
    }
    return work;
}

static double sum_of_squares(struct reals column, size_t rows)
{
    double sum = 0;
    for (size_t row = 0; reals_present(column) && row < rows; row++)
        sum += reals_at(column, row) * reals_at(column, row);
    return sum;
}

bool choose_compliance(const struct set *set, double *compliance, struct failure *failure)
{
    const double give = 1e-3;
    struct settings rough = default_settings();
    rough.method = &method_momentum;
    rough.relative_tolerance = 1e-4;
    rough.sweeps = 2000;
    carom_solver *solver = NULL;
    struct solution solution;
    const bool good =
        ((solution_create(&solution, set) && carom_create(&solver) == CAROM_OK) ||
         set_out_of_memory(set, failure)) &&
        solve_set(solver, set, rough, (struct variant){.threads = 0}, &solution, NULL, failure);
    if (good) {
        double squared = sum_of_squares(solution.r, set_space(set)->dimensions * set->contacts);
        for (size_t k = 0; k < MOST_IMPULSES; k++)
            squared += sum_of_squares(solution.impulse[k], set->contacts);
        *compliance = squared > 0 ? to_digits(give * work_of(set, &solution) / squared, 1) : 0;
    }
    solution_release(&solution);
    carom_destroy(solver);
    return good;
}
