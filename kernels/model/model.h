/* What a model defines for the loops, beside the sizes in layout/fields.h. A model binds a law to
 * the caller's columns and to the fields that are stored for each contact. Its bodies are those of
 * inputs_2d.h or inputs_3d.h. The kind of contact has already defined FORM and POINTS.
 *
 *   EACH_UPDATE(X)   X(update) for each member of enum update that its law knows
 *   HAS_SUBSTEPS     1 for a soft model, and 0 for a rigid one
 *   MODEL_OUTPUTS    how many of a contact's outputs it has
 *   USUAL_OUTPUTS    how many come before those of rolling */
#ifndef CAROM_KERNELS_MODEL_MODEL_H
#define CAROM_KERNELS_MODEL_MODEL_H

#include "../layout/slots.h"

/* Every model files the geometry first, and that starts with the normal. */
enum { FILED_GEOMETRY, MOST_FILED_QUADS = 4 };

#if DIMENSIONS == 3
#include "inputs_3d.h"
#else
#include "inputs_2d.h"
#endif

/* One of a contact's results: where it is kept, and where it goes. */
struct output {
    size_t field;
    enum contact_output column;
};

INLINE struct output model_output(size_t index);

/* How much of a body's kick it gets as it is loaded. */
INLINE real kick_share(const struct network *net);

/* Packs the rows from `k` into quads, and says which of them are in range. */
INLINE mask file_contacts(const real *const *in, size_t k, struct quad *filed);

/* Loads what is not filed. False if a value is out of range. */
INLINE bool load_impulses(const struct network *net, const real *const *in, const uint32_t *slots,
                          size_t count);

/* Stores all the fields, and says which contacts did not overflow. */
INLINE mask prepare_contacts(struct slots at, const struct quad *filed,
                             const struct given_ends *ends);

/* A manifold's absent point is filed as zeros, so this is 0 there. */
INLINE vec normal_size(struct quad geometry)
{
    const vec in_plane = vec_abs(geometry.x) + vec_abs(geometry.y);
    return BY_DIMENSIONS(in_plane, in_plane + vec_abs(geometry.z));
}

#endif
