/* A rigid set or a local problem, for solvers that take matrices. Each contact has its own unit, in
 * which W's normal entry is 1, and the fastest approach is 1 too. That changes no solution, and a
 * solver's penalties and thresholds then suit any set. */
#ifndef CAROM_BENCH_SUBJECTS_PEERS_SCALED_PROBLEM_H
#define CAROM_BENCH_SUBJECTS_PEERS_SCALED_PROBLEM_H

#include "suite/util/failure.h"
#include "suite/verify/posed_contact.h"

#include <math.h>

struct scaled_problem {
    const struct set *set;
    const struct set *local; /* the set itself, or `derived` */
    struct set derived;
    struct posed_contact *contacts; /* null if the set has no bodies */
    size_t size;                    /* a contact's unknowns. A third in 2D is tied to nothing. */
    double *scale, speed;           /* r is scale*speed times the unknown */
    double *q, *start, *friction;
};

/* Borrows the set, which is in double precision. Close it either way. */
bool scaled_problem_open(struct scaled_problem *problem, const struct set *set, double bounce_below,
                         size_t size, struct failure *failure);
void scaled_problem_close(struct scaled_problem *problem);

/* One of the blocks in that row of the local problem, by columns. */
void scaled_block(const struct scaled_problem *problem, size_t row, size_t block, double *entries);

/* The global form, of a set with bodies: M = I, f = 0, w = q, and an H with H'H = W. Gives `put`
 * each entry of H that is not 0, unless that is null, and returns the count of H's rows. */
typedef void entry_taker(void *matrix, size_t row, size_t column, double value);
size_t scaled_global_form(const struct scaled_problem *problem, entry_taker *put, void *matrix);

/* Writes the solution's impulses. */
void scaled_answer(const struct scaled_problem *problem, const double *unknowns,
                   const struct solution *solution);

/* Iterations end near the cone, and not in it. Judged as it stands, an answer that meets the
 * tolerance would be refused for that, and its solver charged for more iterations. */
static inline void cut_to_cone(double unknowns[3], double friction)
{
    unknowns[0] = unknowns[0] < 0 ? 0 : unknowns[0];
    const double length = hypot(unknowns[1], unknowns[2]), limit = friction * unknowns[0];
    for (size_t k = 1; length > limit && k < 3; k++)
        unknowns[k] *= limit / length;
}

#endif
