/* Why a solve did not converge, and what to try. */
#ifndef CAROM_SUITE_VERIFY_DIAGNOSIS_H
#define CAROM_SUITE_VERIFY_DIAGNOSIS_H

#include "measured_solve.h"

/* Writes the message for a solve that had a tolerance and missed it. */
void diagnose_solve(const struct set *set, struct settings settings,
                    const struct solution *solution, const struct measured_solve *measured,
                    struct failure *message);

#endif
