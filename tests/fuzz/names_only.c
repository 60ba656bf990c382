/* The readers only name a method or an ordering. The real ones would bring in the whole core. */
#include "lib/method/method.h"
#include "lib/method/names.h"
#include "lib/select/orderings.h"

#include <stdlib.h>

const struct method method_gauss_seidel = {.name = "gauss-seidel"},
                    method_momentum = {.name = "momentum"};

bool colour_greedily(struct plan *plan)
{
    (void)plan;
    abort();
}

bool colour_red_black(struct plan *plan)
{
    return colour_greedily(plan);
}

bool colour_as_given(struct plan *plan)
{
    return colour_greedily(plan);
}

bool colour_by_keys(struct plan *plan)
{
    return colour_greedily(plan);
}
