#include "kind.h"

#include "kernels/interface.h"
#include "lib/kind_list.h"

#define DECLARE(name) extern const struct kind kind_##name;
#define ENTRY(name) &kind_##name,

EACH_KIND_NAME(DECLARE)

const struct kind *const kind_table[] = {EACH_KIND_NAME(ENTRY) NULL};

#define PLACE(name) PLACE_OF_##name,
enum { EACH_KIND_NAME(PLACE) KINDS };
_Static_assert((int)KINDS <= (int)MOST_KINDS, "raise MOST_KINDS");

#define RIGID_LAW                                                                                  \
    .contact_columns = ~STEP_COLUMNS, .contact_outputs = ~STEP_OUTPUTS,                            \
    .body_outputs = ~MOVE_OUTPUTS, .refusal = "is for carom_step alone"
#define SOFT_LAW                                                                                   \
    .has_substeps = true, .contact_columns = ~SOLVE_COLUMNS, .contact_outputs = ~(column_mask)0,   \
    .body_outputs = ~(column_mask)0, .needed_columns = COLUMN(CONTACT_SEPARATION),                 \
    .refusal = "is not for a step"

static const struct model models[MODELS] = {{"rigid_2d", &space_2d, MODEL_RIGID_2D, RIGID_LAW},
                                            {"soft_2d", &space_2d, MODEL_SOFT_2D, SOFT_LAW},
                                            {"rigid_3d", &space_3d, MODEL_RIGID_3D, RIGID_LAW},
                                            {"soft_3d", &space_3d, MODEL_SOFT_3D, SOFT_LAW}};

const struct model *model_for(const struct space *space, bool steps)
{
    const struct model *model = models;
    while (model->space != space || model->has_substeps != steps)
        model++;
    return model;
}

bool kernel_serves(const struct kernel *kernel, struct demand demand)
{
    bool serves = demand.kinds != 0;
    EACH_KIND (kind, demand.kinds)
        serves &= kernel->loops->of[demand.precision][demand.model->index][kind] != NULL;
    return serves;
}

size_t kind_index(const struct kind *kind)
{
    size_t index = 0;
    while (kind_table[index] != kind)
        index++;
    return index;
}
