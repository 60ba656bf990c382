#include "kind.h"

const struct kind kind_general = {
    .name = "general", .geometry = ARM_COLUMNS, .points = 1, .takes_tensors = true};
