/* The readers only name a method. The real ones would bring in the whole core. */
#include "lib/method/method.h"
#include "lib/method/names.h"

const struct method method_gauss_seidel = {.name = "gauss-seidel"},
                    method_momentum = {.name = "momentum"};
