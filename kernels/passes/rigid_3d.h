/* The warm start and the sweep of the rigid law in space. */
#ifndef CAROM_KERNELS_PASSES_RIGID_3D_H
#define CAROM_KERNELS_PASSES_RIGID_3D_H

#include "../model/rigid_3d.h"
#include "passes.h"

/* First the velocity, then the trial impulse, then the change of impulse. */
enum { WORKING = MODEL_OUTPUTS };
enum { STAGE_TRIAL, STAGE_CONE, STAGES };

enum { OVERLAPPED_UPDATES = 1 << UPDATE_SWEEP };

INLINE struct components components_in(const vec *working)
{
    return (struct components){working[0], {working[1], working[2], working[3]}};
}

INLINE void keep_components(struct components value, vec *working)
{
    working[0] = value.n;
    working[1] = value.t.x;
    working[2] = value.t.y;
    working[3] = value.t.z;
}

INLINE void measure_contacts(enum update update, struct slots at, struct body a, struct body b,
                             vec *working)
{
    keep_components(update == UPDATE_WARM_START ? load_impulse(at)
                                                : swept_velocity(at, velocity_between(at, a, b)),
                    working);
}

INLINE void resolve_contacts(enum update update, size_t stage, struct slots at, vec *working)
{
    if (update == UPDATE_WARM_START)
        return;
    const struct masses masses = load_masses(at);
    const struct components before = load_impulse(at);
    if (stage == STAGE_TRIAL) {
        keep_components(trial_impulse(FORM, load_vector(at, FIELD_NORMAL), &masses, before,
                                      components_in(working)),
                        working);
        return;
    }
    const struct components j = within_cone(components_in(working), masses.mu);
    store_impulse(at, j);
    keep_components(difference(j, before), working);
}

INLINE void apply_contacts(enum update update, struct slots at, const vec *working, struct body *a,
                           struct body *b)
{
    (void)update;
    apply_impulse(at, components_in(working), a, b);
}

#endif
