/* What to try after a solve that was unfinished or stalled, from the evidence of that solve. */
#ifndef CAROM_SUITE_VERIFY_ADVICE_H
#define CAROM_SUITE_VERIFY_ADVICE_H

#include "measured_solve.h"

/* Adds a sentence on the cause to the message, and one on the remedies if there are any. */
void append_advice(const struct set *set, struct settings settings, const struct solution *solution,
                   const struct measured_solve *measured, struct failure *message);

#endif
