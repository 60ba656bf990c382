/* Judges any solver's answer to a set, in double precision and without the kernels.
 *
 * The residual is taken from the stored velocities, and the balance holds those to the stored
 * impulses. Velocities rebuilt from impulses in single precision would not do: under a heavy load
 * the last bit of an impulse is worth more than a usual tolerance. A local problem has nothing but
 * its impulses, so its residual is taken from W r + q, and the balance holds the stored u to that.
 */
#ifndef CAROM_SUITE_VERIFY_ANSWER_H
#define CAROM_SUITE_VERIFY_ANSWER_H

#include "checks.h"
#include "suite/solve/solve_set.h"

/* What an answer is held to when no tolerance is set. */
#define USUAL_RELATIVE_TOLERANCE 1e-5

struct answer {
    double residual; /* the law's, a velocity; infinity if the answer holds a NaN */
    double scale;    /* the fastest approach before any impulse, or 0 if there is none */
    double relative_residual;
    size_t worst_contact; /* whose residual that is; SIZE_MAX if all are 0 */
    double tolerance;     /* as a velocity: the looser of the two */
    /* The verdict: the residual meets the tolerance, and the cone and the balance hold. */
    bool meets_tolerance;
    struct finding of_residual, cone, balance;
};

/* The settings give the tolerances, bounce_below and the cap on sweeps. For rounding in the set's
 * precision, a contact may pass the tolerance by what 4 roundings of its inputs would change, up to
 * a quarter of the tolerance. A velocity may miss its impulses by 4 roundings of its terms, and by
 * the sweeps' drift, up to the tolerance. False if out of memory, or if the set is a step. On a
 * share it is collective, and names rows of the whole set. */
bool judge_answer(const struct set *set, struct settings settings, const struct solution *solution,
                  struct answer *answer, struct failure *failure);

/* Whether each contact obeys the law, were its speeds wrong by that share of their terms. */
void check_each_contact(const struct set *set, double bounce_below, const struct solution *solution,
                        double share, struct finding *finding);

/* The first of its findings that failed, or null. */
const struct finding *answer_fault(const struct answer *answer);

/* The tolerance as a velocity, on a set of that scale. */
double absolute_tolerance(struct settings settings, double scale);

/* With no scale, a residual of 0 is 0, and any other is infinite. */
double relative_residual(double residual, double scale);

/* Sets the velocities to what the kick and the solution's impulses make, or a local problem's u to
 * W r + q. False if out of memory. */
bool velocities_from_impulses(const struct set *set, const struct solution *solution,
                              struct failure *failure);

#endif
