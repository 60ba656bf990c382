/* What the calls on persistent bodies and manifolds share. */
#ifndef CAROM_LIB_API_PERSIST_H
#define CAROM_LIB_API_PERSIST_H

#include "call.h"

/* As `enter`, and refuses a solver that was never reset. */
carom_status enter_persistent(carom_solver *solver);

#endif
