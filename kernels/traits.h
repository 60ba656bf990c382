/* The kernels of this build, and what a kernel says of itself. */
#ifndef CAROM_KERNELS_TABLE_H
#define CAROM_KERNELS_TABLE_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_LANES = 64, MOST_KINDS = 8 };

/* A model is a law in a space, with its stored fields: the file NAME.h in model/ or local/. */
enum model_index {
    MODEL_RIGID_2D,
    MODEL_SOFT_2D,
    MODEL_RIGID_3D,
    MODEL_SOFT_3D,
    MODEL_LOCAL_2D,
    MODEL_LOCAL_3D,
    MODELS
};

static inline bool is_local_model(enum model_index model)
{
    return model == MODEL_LOCAL_2D || model == MODEL_LOCAL_3D;
}

enum cpu_need { NEEDS_AVX2 = 1, NEEDS_FMA = 2, NEEDS_AVX512 = 4 };

struct kernel {
    const char *name, *summary;
    size_t lanes; /* contacts in a block: a power of two, at most MAX_LANES; in double precision its
                     own blocks may be half as long */
    size_t width; /* floats in one of its vectors */
    unsigned needs;  /* of enum cpu_need */
    bool inexact;    /* its bits may differ from scalar's */
    bool experiment; /* it answers a question, and `carom run` leaves it out */
    bool automatic;  /* the solver may choose it unasked */
    const struct kernel_loops *loops;
};

/* Every kernel of this build, then null. The first is scalar. */
extern const struct kernel *const kernel_table[];

/* The kernels that other architectures have, then a null name. */
struct foreign_kernel {
    const char *name, *architecture;
};

extern const struct foreign_kernel foreign_kernels[];

#endif
