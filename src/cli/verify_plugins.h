/* The rows that `verify` has for the user's plug-ins. */
#ifndef CAROM_CLI_VERIFY_PLUGINS_H
#define CAROM_CLI_VERIFY_PLUGINS_H

#include "suite/verify/verification.h"

/* With the verification's settings. False if it could not be checked. */
bool verify_plugins(struct verification *verification, const struct set *set, const char *input,
                    struct failure *failure);

/* A plug-in that did not load, or took none of the sets, has shown nothing, and so fails. */
void fail_unchecked_plugins(struct verification *verification);

#endif
