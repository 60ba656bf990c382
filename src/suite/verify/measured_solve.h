/* One solve, with the measures that say how far to trust it. On a rank's share the calls are
 * collective, and the measures are the whole set's. */
#ifndef CAROM_SUITE_VERIFY_MEASURED_SOLVE_H
#define CAROM_SUITE_VERIFY_MEASURED_SOLVE_H

#include "suite/solve/solve_set.h"

/* The least residual so far, at four counts of sweeps in each doubling. */
enum { MILESTONES = 128 };
struct milestone {
    int sweeps; /* 0 where none was noted */
    double least;
};

struct measured_solve {
    carom_outcome outcome;
    /* Without a tolerance these go by USUAL_RELATIVE_TOLERANCE. Pairs and steps are converged. */
    carom_verdict verdict;
    bool converged;
    double relative_residual;
    uint64_t growing_contact; /* if it is diverging; a row of the whole set */
    bool energy_rose;         /* by more than rounding and the kicks explain */
    bool timed_out;           /* the time limit came before the tolerance and the cap */
    double seconds;
    struct milestone course[MILESTONES];
};

/* It shows its progress, and stops soon after the time limit, which may be infinite. With no solver
 * the reference solves it, and is rounded to the set's precision at the end; that is converged or
 * unfinished. */
bool solve_and_measure_within(double seconds, carom_solver *solver, const struct set *set,
                              struct settings settings, struct variant variant,
                              const struct solution *solution, struct measured_solve *measured,
                              struct failure *failure);

bool solve_and_measure(carom_solver *solver, const struct set *set, struct settings settings,
                       struct variant variant, const struct solution *solution,
                       struct measured_solve *measured, struct failure *failure);

bool solve_and_measure_reference(const struct set *set, struct settings settings,
                                 const struct solution *solution, struct measured_solve *measured,
                                 struct failure *failure);

/* Says why a solve missed its tolerance or timed out, and what to try. A share has no names of
 * bodies, so a rank that has the whole set gives that too. Otherwise `whole` is null. */
void diagnose_solve(const struct set *set, const struct set *whole, struct settings settings,
                    const struct solution *solution, const struct measured_solve *measured,
                    struct failure *message);

#endif
