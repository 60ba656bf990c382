#include "kind.h"

const struct kind kind_manifold = {.name = "manifold",
                                   .geometry = ARM_COLUMNS,
                                   .points = 2,
                                   .takes_tensors = true,
                                   .joins = &kind_general};
