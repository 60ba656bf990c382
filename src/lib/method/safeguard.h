/* What momentum does when its residual stops falling. It lowers the cap on its age, down to
 * Gauss-Seidel, then takes a round of dynamic relaxation, and then starts again with no cap.
 * All this follows from the residuals, so it is the same on every variant. */
#ifndef CAROM_LIB_METHOD_SAFEGUARD_H
#define CAROM_LIB_METHOD_SAFEGUARD_H

#include "kernels/interface.h"

/* It leaves a solve alone for at least this many sweeps. */
enum { FIRST_PATIENCE = 192 };

enum round_kind {
    ROUND_NONE,
    ROUND_DILATANT, /* sliding contacts open, less and less */
    ROUND_ANNEALED, /* the gain falls from very high */
    ROUND_ELASTIC   /* the gain suits the compliance, and stays */
};

/* Start from zeros. Times are counts of sweeps. */
struct safeguard {
    double first_residual, least_residual;
    size_t cap; /* an index */
    /* The latest progress, or change of tack. */
    int progress_at, restarts_since;
    double residual_then;
    /* The latest spell under the safeguard. The first is 0 until there is one. */
    int stalled_at, freed_at;
    double least_at_stall;

    enum round_kind round;
    int rounds, round_start;
    double round_length, elastic_gain;
};

int safeguard_most_age(const struct safeguard *safeguard);

/* Call it regularly outside a round. If it returns true, begin a round or end it at once. */
bool safeguard_wants_round(struct safeguard *safeguard, int sweeps, double residual,
                           bool restarted);

/* `yielding` is the contacts' mean of compliance over stiffness. */
void safeguard_begin_round(struct safeguard *safeguard, int sweeps, double yielding);
struct dynamic_relaxation safeguard_relaxation(const struct safeguard *safeguard, int sweeps);
/* Call it regularly in a round. */
bool safeguard_round_goes_on(struct safeguard *safeguard, int sweeps, double residual);
void safeguard_end_round(struct safeguard *safeguard, int sweeps);

#endif
