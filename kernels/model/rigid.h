/* What the rigid models have in 2D and in 3D alike. */
#ifndef CAROM_KERNELS_MODEL_RIGID_H
#define CAROM_KERNELS_MODEL_RIGID_H

#include "model.h"

#define EACH_UPDATE(X) X(UPDATE_WARM_START) X(UPDATE_SWEEP)
#define HAS_SUBSTEPS 0

enum {
    FIELD_JN,
    FIELD_JT,
    MODEL_OUTPUTS = FIELD_JT + BY_DIMENSIONS(1, 3),
    USUAL_OUTPUTS = MODEL_OUTPUTS
};

INLINE struct field_group group_of(size_t field)
{
    return impulses_or_constants(field);
}

INLINE size_t impulse_fields(void)
{
    return MODEL_OUTPUTS;
}

INLINE struct output model_output(size_t index)
{
    return (struct output){
        index, index == FIELD_JN ? OUT_JN : BY_DIMENSIONS(OUT_JT, OUT_JT_X) + (index - FIELD_JT)};
}

INLINE real kick_share(const struct network *net)
{
    (void)net;
    return 1;
}

INLINE struct components load_impulse(struct slots at);

INLINE vec load_compliance(struct slots at)
{
    return !at.net->has_compliance ? no_compliance()
           : at.alone              ? vec_splat(*compliance_address(at))
                                   : vec_load(compliance_address(at));
}

/* The velocity that the law drives to zero, from what it would be if the contact did not yield. */
INLINE struct components yielded(struct slots at, struct components u)
{
    return at.net->has_compliance ? with_compliance(u, load_compliance(at), load_impulse(at)) : u;
}

INLINE struct components load_offsets(struct slots at);
INLINE vec largest_mass(struct slots at);
INLINE struct components dilated_at(struct slots at, struct components u, vec most);

/* The velocity that a sweep acts on, from the relative one of the bodies as the state holds them.
 */
INLINE struct components swept_velocity(struct slots at, struct components g)
{
    const struct dynamic_relaxation relaxation = at.net->relaxation;
    if (relaxation.gain == 0)
        return yielded(at, sum(g, load_offsets(at)));
    const vec one = vec_splat(1.0f), gain = vec_splat((real)relaxation.gain);
    struct components u = sum(g, scaled(gain, yielded(at, load_offsets(at))));
    vec most = vec_splat((real)(relaxation.gain * relaxation.dilation));
    if (at.net->has_compliance) {
        /* The gain acts on the compliance too, of which the contact's masses know nothing. */
        const vec share = one / (one + (gain - one) * (load_compliance(at) * largest_mass(at)));
        u = scaled(share, u);
        most = share * most;
    }
    return relaxation.dilation > 0 ? dilated_at(at, u, most) : u;
}

/* See struct contact_progress. */
INLINE double sprung_impulse(struct slots at, vec size)
{
    return vec_first(load_compliance(at)) > 0 ? vec_first(size) : 0;
}

/* Those of a row that say what it rebounds with. */
INLINE struct material splat_material(const real *const *in, size_t row)
{
    return (struct material){vec_zero(), vec_splat(in[CONTACT_RESTITUTION][row]),
                             vec_splat(in[CONTACT_TANGENTIAL_RESTITUTION][row]),
                             vec_splat(in[CONTACT_BIAS][row])};
}

/* One independent impact, solved. */
struct impact {
    struct body a, b;
    vec impulse[MODEL_OUTPUTS];
    mask good;
};

#endif
