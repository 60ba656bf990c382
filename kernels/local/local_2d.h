/* Binds the law of a general contact in the plane to a local problem. */
#ifndef CAROM_KERNELS_LOCAL_LOCAL_2D_H
#define CAROM_KERNELS_LOCAL_LOCAL_2D_H

#include "../law/rigid_2d.h"

enum { CONSTANT_MN, CONSTANT_MT, CONSTANT_RHO, CONSTANT_UP, CONSTANT_DOWN, CONSTANTS };

#include "rows.h"

INLINE struct components components_of(struct axial x)
{
    return (struct components){x.along[0], x.along[1]};
}

INLINE void prepare_contacts(struct slots at)
{
    const vec kn = own_entry(at, 0, 0);
    struct contact c;
    set_general_masses(&c, (struct stiffness){kn, own_entry(at, 1, 1), vec_less(vec_zero(), kn)},
                       mean_entry(at, 0, 1), capped_friction(load_field(at, FIELD_FRICTION)));
    const vec constants[CONSTANTS] = {c.mn, c.mt, c.rho, c.up, c.down};
    EACH_INDEX (k, CONSTANTS)
        store_field(at, FIELD_CONSTANTS + k, constants[k]);
}

INLINE struct contact load_constants(struct slots at)
{
    return (struct contact){.mn = load_field(at, FIELD_CONSTANTS + CONSTANT_MN),
                            .mt = load_field(at, FIELD_CONSTANTS + CONSTANT_MT),
                            .rho = load_field(at, FIELD_CONSTANTS + CONSTANT_RHO),
                            .up = load_field(at, FIELD_CONSTANTS + CONSTANT_UP),
                            .down = load_field(at, FIELD_CONSTANTS + CONSTANT_DOWN)};
}

INLINE struct axial next_impulse(struct slots at, struct components j, struct components u)
{
    const struct contact c = load_constants(at);
    const struct components next = resolve(FORM_GENERAL, &c, j, u);
    return (struct axial){{next.n, next.t, vec_zero()}};
}

INLINE struct components dilated_at(struct slots at, struct components j, struct components u,
                                    vec most)
{
    const struct contact c = load_constants(at);
    return dilated(FORM_GENERAL, &c, j, u, most);
}

INLINE struct correction correction_at(struct slots at, struct components j, struct components u)
{
    const struct contact c = load_constants(at);
    return correction_of(FORM_GENERAL, &c, j, u,
                         (struct components){own_entry(at, 0, 0), own_entry(at, 1, 1)});
}

#endif
