/* One solve, with the measures that say how far to trust it. */
#ifndef CAROM_SUITE_VERIFY_MEASURED_SOLVE_H
#define CAROM_SUITE_VERIFY_MEASURED_SOLVE_H

#include "suite/solve/solve_set.h"

struct measured_solve {
    carom_outcome outcome;
    /* Without a tolerance these go by USUAL_RELATIVE_TOLERANCE. Pairs and steps are converged. */
    carom_verdict verdict;
    bool converged;
    double relative_residual;
    bool energy_rose; /* by more than rounding and the kicks explain */
};

bool solve_and_measure(carom_solver *solver, const struct set *set, struct settings settings,
                       struct variant variant, const struct solution *solution,
                       struct measured_solve *measured, struct failure *failure);

/* The same from the reference, rounded to the set's precision at the end. It is converged or
 * unfinished. */
bool solve_and_measure_reference(const struct set *set, struct settings settings,
                                 const struct solution *solution, struct measured_solve *measured,
                                 struct failure *failure);

/* Says why a solve missed its tolerance, and what to try. */
void diagnose_solve(const struct set *set, struct settings settings,
                    const struct solution *solution, const struct measured_solve *measured,
                    struct failure *message);

#endif
