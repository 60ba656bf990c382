/* Whether a solver agrees with the double-precision reference. A function that returns false could
 * not tell, and has filled in the exam's failure. */
#ifndef CAROM_SUITE_VERIFY_AGREEMENT_H
#define CAROM_SUITE_VERIFY_AGREEMENT_H

#include "answer.h"

struct solver_under_test {
    bool (*solve)(void *context, const struct set *set, struct settings settings,
                  const struct solution *solution, struct failure *failure);
    void *context;
};

/* One solver on one set. It is the library's variant, unless `other` has a function. */
struct exam {
    const struct set *set;
    const struct scales *scales;
    struct settings settings;
    carom_solver *solver;
    struct failure *failure;
    struct variant variant;
    struct solver_under_test other;
    bool input_order; /* it takes the contacts so, and not colour by colour */
};

bool exam_solve(const struct exam *exam, const struct solution *solution);

struct agreement {
    double error, tolerance; /* as shares of the largest speed */
};

/* The reference for a solve, which takes the kernels' side wherever rounding alone decides a
 * bounce. */
bool agreement_reference(const struct exam *exam, struct reference *reference);

/* Compares a solution with that reference. If they differ, the set may have amplified rounding, so
 * each of the solver's updates is checked instead. A general pair in 3D may have several solutions,
 * and is then judged by the law. Either is an allowance. */
bool check_agreement(const struct exam *exam, const struct reference *reference,
                     const struct solution *solution, struct agreement *agreement,
                     struct finding *finding);

/* Each update after `skipped` sweeps must be the law's, for speeds that are off by no more than
 * their rounding, and the velocities must follow. `needed` is the most that any was off, as a share
 * of the largest speed. Only Gauss-Seidel can skip sweeps. */
bool check_each_update(const struct exam *exam, int skipped, double *needed,
                       struct finding *finding);

/* A step's reference takes the variant's side wherever rounding alone decides a branch. If the two
 * differ, this allows for as much as the set itself amplifies rounding, up to MOST_ALLOWANCE. A set
 * that amplifies it further must agree with less friction. The solver keeps the variant's plan. */
bool check_step_agreement(const struct exam *exam, const struct solution *solution,
                          struct agreement *agreement, struct finding *finding);

/* A contact's terms in the kernels' own rounding, if its bodies had the velocities v. Null stands
 * for those that the set gives. */
struct contact_terms kernels_terms(const struct exam *exam, size_t row,
                                   double (*v)[MOST_VELOCITIES]);

/* How far a body's velocity is from the reference's, as a speed. One that touches nothing is left
 * to the balance, which holds it to its own speed. */
double distance_from(const struct exam *exam, const struct reference *reference,
                     const struct solution *solution, size_t body);

#endif
