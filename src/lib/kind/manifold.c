#include "kind.h"

const struct kind kind_manifold = {.name = "manifold",
                                   .geometry = ARM_COLUMNS,
                                   .points = 2,
                                   .points_3d = 4,
                                   .takes_tensors = true,
                                   .joins = &kind_general};
