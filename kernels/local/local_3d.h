/* Binds the law of a general contact in space to a local problem. Every normal is the x axis. */
#ifndef CAROM_KERNELS_LOCAL_LOCAL_3D_H
#define CAROM_KERNELS_LOCAL_LOCAL_3D_H

#include "../law/rigid_3d.h"

enum { CONSTANT_MN, CONSTANT_MT, CONSTANTS };

#include "rows.h"

INLINE struct vec3 x_axis(void)
{
    return (struct vec3){vec_splat(1.0f), vec_zero(), vec_zero()};
}

INLINE struct components components_of(struct axial x)
{
    return (struct components){x.along[0], {vec_zero(), x.along[1], x.along[2]}};
}

INLINE void prepare_contacts(struct slots at)
{
    const vec kn = own_entry(at, 0, 0);
    const struct stiffness k = {
        .kn = kn,
        .kt = larger_eigenvalue(own_entry(at, 1, 1), own_entry(at, 2, 2), mean_entry(at, 1, 2)),
        .live = vec_less(vec_zero(), kn)};
    /* The round form leaves out the coupling, which is in W already, and never drops friction. */
    const struct masses masses = masses_of(FORM_ROUND, &k, load_field(at, FIELD_FRICTION));
    store_field(at, FIELD_CONSTANTS + CONSTANT_MN, masses.mn);
    store_field(at, FIELD_CONSTANTS + CONSTANT_MT, masses.mt);
    store_field(at, FIELD_FRICTION, masses.mu);
}

INLINE struct masses load_masses(struct slots at)
{
    return (struct masses){load_field(at, FIELD_CONSTANTS + CONSTANT_MN),
                           load_field(at, FIELD_CONSTANTS + CONSTANT_MT),
                           load_field(at, FIELD_FRICTION),
                           {vec_zero(), own_entry(at, 1, 0), own_entry(at, 2, 0)}};
}

INLINE struct axial next_impulse(struct slots at, struct components j, struct components u)
{
    const struct masses masses = load_masses(at);
    const struct components next =
        within_cone(trial_impulse(FORM_GENERAL, x_axis(), &masses, j, u), masses.mu);
    return (struct axial){{next.n, next.t.y, next.t.z}};
}

INLINE struct components dilated_at(struct slots at, struct components j, struct components u,
                                    vec most)
{
    const struct masses masses = load_masses(at);
    return dilated(x_axis(), &masses, j, u, most);
}

INLINE struct correction correction_at(struct slots at, struct components j, struct components u)
{
    const struct masses masses = load_masses(at);
    return correction_of(FORM_GENERAL, x_axis(), &masses, j, u);
}

#endif
