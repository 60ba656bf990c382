/* Whether a solver agrees with the double-precision reference. */
#ifndef CAROM_SUITE_VERIFY_AGREEMENT_H
#define CAROM_SUITE_VERIFY_AGREEMENT_H

#include "checks.h"
#include "suite/solve/solve_set.h"

/* The solver under test. */
struct solver_under_test {
    bool (*solve)(void *context, const struct set *set, struct settings settings,
                  const struct solution *solution, struct failure *failure);
    void *context;
};

struct agreement {
    double error, tolerance; /* as shares of the largest speed */
    bool by_single_updates, by_the_law;
};

/* The reference, taking the kernels' side wherever rounding alone decides a bounce. */
bool agreement_reference(const struct set *set, struct settings settings, bool input_order,
                         struct reference *reference, struct failure *failure);

/* Compares a solution with the reference. If they differ on a set that itself amplifies rounding,
 * it says so, and has the solver make single updates from the reference's state instead. A
 * general pair in 3D may have several solutions, and is then judged by the law. */
bool check_agreement(const struct set *set, const struct scales *scales, struct settings settings,
                     const struct reference *reference, const struct solution *solution,
                     struct solver_under_test tested, struct agreement *agreement,
                     struct finding *finding, struct failure *failure);

#endif
