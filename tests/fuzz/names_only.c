/* The readers only name a method or an ordering. The real ones would bring in the whole core. */
#include "lib/method/method.h"
#include "lib/method/names.h"
#include "lib/plan/ordering.h"

const struct method method_gauss_seidel = {.name = "gauss-seidel"},
                    method_momentum = {.name = "momentum"};

const struct ordering ordering_greedy = {.name = "greedy"},
                      ordering_manifold = {.name = "manifold", .joins_rows = true},
                      ordering_red_black = {.name = "red-black"};
