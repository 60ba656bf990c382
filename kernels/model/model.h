/* What a model defines for the loops, beside the sizes in layout/fields.h. A model binds a law to
 * the caller's columns and to the fields that are stored for each contact.
 *
 *   EACH_UPDATE(X, ...)   X(update, ...) for each member of enum update that its law knows
 *   MODEL_OUTPUTS         how many of a contact's outputs it has
 *   STAGES                how many pieces resolve_contacts is called in, in order
 *   WORKING               how many vectors an update carries from one phase to the next */
#ifndef CAROM_KERNELS_MODEL_MODEL_H
#define CAROM_KERNELS_MODEL_MODEL_H

#include "../layout/slots.h"
#include "inputs.h"

/* Every model files the geometry first: the normal, then the two tangent arms. */
enum { FILED_GEOMETRY, MOST_FILED_QUADS = 4 };

/* A contact's bodies, as the caller gave them. */
struct given_ends {
    struct body a, b;
    vec ia, ib;
};

INLINE size_t output_field(size_t output);

/* How much of a body's kick it gets as it is loaded. */
INLINE real kick_share(const struct network *net);

/* Packs the rows from `k` into quads, and says which of them are in range. */
INLINE mask file_contacts(enum form form, const real *const *in, size_t k, struct quad *filed);

/* Loads what is not filed. False if a value is out of range. */
INLINE bool load_impulses(enum form form, const struct network *net, const real *const *in,
                          const uint32_t *slots, size_t count);

/* Stores all the fields, and says which contacts did not overflow. */
INLINE mask prepare_contacts(struct slots at, const struct quad *filed,
                             const struct given_ends *ends);

/* A sparse update concerns few contacts, and passes over the vectors that are idle. */
INLINE bool is_sparse(enum update update);
INLINE bool is_idle(struct slots at);

/* An update has three phases, so that the loops can overlap those of neighbouring blocks. The
 * first only reads, the second changes the impulses, and the third changes the bodies. Between
 * them they cover both points of a manifold. */
INLINE void measure_contacts(enum update update, struct slots at, struct body a, struct body b,
                             vec *working);
INLINE void resolve_contacts(enum update update, size_t stage, struct slots at, vec *working);
INLINE void apply_contacts(enum update update, struct slots at, const vec *working, struct body *a,
                           struct body *b);

/* A manifold's absent point is filed as zeros, so this is 0 there. */
INLINE vec normal_size(struct quad geometry)
{
    return vec_abs(geometry.x) + vec_abs(geometry.y);
}

INLINE struct contact filed_geometry(enum form form, const struct quad *filed, size_t normal_arms)
{
    const struct quad g = filed[FILED_GEOMETRY], arms = form == FORM_ROUND ? g : filed[normal_arms];
    return (struct contact){.nx = g.x, .ny = g.y, .at = g.z, .bt = g.w, .an = arms.x, .bn = arms.y};
}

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
