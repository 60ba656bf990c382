/* Whether a solve has met its tolerance, and if not, why. All that decides this is the same on
 * every variant and every rank, so all stop at the same sweep. */
#ifndef CAROM_LIB_METHOD_VERDICT_H
#define CAROM_LIB_METHOD_VERDICT_H

#include "lib/state/drift.h"
#include "method.h"

/* As a velocity. */
double tolerance_of(const struct iteration *iteration);

/* Sets the outcome's residual, and says whether it is converged. False if it is not finite. */
bool record_residual(const struct iteration *iteration, double residual);

/* The same, measuring it if the options call for that. */
bool measure_residual(const struct iteration *iteration);

/* Gives the bodies the velocities that their impulses call for, if they have drifted from those by
 * more than a small share of the tolerance and of `residual`. True if they had. */
bool correct_drift(const struct iteration *iteration, double residual);

/* Makes the velocities, the residual and the verdict follow from the impulses, if there is a
 * tolerance. The residual must have been measured. False if it is then not finite. */
bool confirm_residual(const struct iteration *iteration);

/* Follows the residual, and examines the contacts each time that the sweeps have doubled without
 * much progress. Start from zeros. */
struct monitor {
    int next_examination;
    bool has_snapshot;
    double least_before, least_since;
    double forcing, share_taken_up; /* at the snapshot */
    carom_verdict suspicion;
    struct rising_contact growing;
    bool is_sure; /* it had the same suspicion the time before */
};

/* Makes room for that and for the drift, if there is a tolerance. */
bool monitor_reserve(struct state *state, const struct method_options *options);

/* Call it after each test of the tolerance that fails. */
void monitor_note(struct monitor *monitor, const struct iteration *iteration);

/* Refines an outcome that is unfinished. */
void monitor_conclude(const struct monitor *monitor, carom_outcome *outcome);

#endif
