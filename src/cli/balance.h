/* What `solve` says of the forces that it was asked for. */
#ifndef CAROM_CLI_BALANCE_H
#define CAROM_CLI_BALANCE_H

#include "suite/scene/statics/forces.h"
#include "suite/util/json.h"

json_t *describe_balance(const struct set *set, const struct balance *balance, double residual);
void print_balance(const struct set *set, const struct balance *balance, double residual);

#endif
