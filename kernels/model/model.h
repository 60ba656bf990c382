/* What a model defines for the loops, beside the sizes in layout/fields.h. A model binds a law to
 * the caller's columns and to the fields that are stored for each contact.
 *
 *   EACH_UPDATE(X, ...)   X(update, ...) for each member of enum update that its law knows
 *   MODEL_OUTPUTS         how many of a contact's outputs it has; they are its first fields
 *   WORKING               how many vectors an update carries from one phase to the next */
#ifndef CAROM_KERNELS_MODEL_MODEL_H
#define CAROM_KERNELS_MODEL_MODEL_H

#include "../layout/slots.h"
#include "inputs.h"

enum { MOST_FILED_QUADS = 4 };

/* Packs the rows from `k` into quads, and says which of them are in range. */
INLINE mask file_contacts(enum form form, const real *const *in, size_t k, struct quad *filed);

/* Loads what is not filed. False if a value is out of range. */
INLINE bool load_impulses(enum form form, const struct network *net, const real *const *in,
                          const uint32_t *slots, size_t count);

/* Stores all the fields, and says which contacts did not overflow. */
INLINE mask prepare_contacts(struct slots at, const struct quad *filed);

/* An update has three phases, so that the loops can overlap those of neighbouring blocks. The
 * first only reads, the second changes the impulses, and the third changes the bodies. */
INLINE void measure_contacts(enum update update, struct slots at, struct body a, struct body b,
                             vec *working);
INLINE void resolve_contacts(enum update update, struct slots at, vec *working);
INLINE void apply_contacts(enum update update, struct slots at, const vec *working, struct body *a,
                           struct body *b);

INLINE struct body gather_body(struct slots at, const real *quads, size_t end)
{
    struct quad q = gather_end(at, quads, end);
    return (struct body){q.x, q.y, q.z, q.w};
}

INLINE void scatter_body(struct slots at, size_t end, struct body body)
{
    scatter_end(at, end, (struct quad){body.vx, body.vy, body.w, body.m});
}

#endif
