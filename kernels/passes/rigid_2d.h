/* The warm start and the sweep of the rigid law in the plane. */
#ifndef CAROM_KERNELS_PASSES_RIGID_2D_H
#define CAROM_KERNELS_PASSES_RIGID_2D_H

#include "../model/rigid_2d.h"
#include "passes.h"

/* First the velocity, then the change of impulse. */
enum { WORKING_N, WORKING_T, WORKING };
enum { STAGES = 1 };

enum { OVERLAPPED_UPDATES = EVERY_UPDATE };

INLINE void measure_contacts(enum update update, struct slots at, struct body a, struct body b,
                             vec *working)
{
    (void)update;
    struct contact c = load_constants(at);
    struct components u = swept_velocity(at, relative_velocity(FORM, &c, a, b));
    working[WORKING_N] = u.n;
    working[WORKING_T] = u.t;
}

INLINE void resolve_contacts(enum update update, size_t stage, struct slots at, vec *working)
{
    (void)stage;
    struct components change = load_impulse(at);
    if (update != UPDATE_WARM_START) {
        struct contact c = load_constants(at);
        struct components j =
            resolve(FORM, &c, change, (struct components){working[WORKING_N], working[WORKING_T]});
        store_impulse(at, j);
        change = difference(j, change);
    }
    working[WORKING_N] = change.n;
    working[WORKING_T] = change.t;
}

INLINE void apply_point(struct slots at, const vec *working, struct body *a, struct body *b)
{
    struct contact c = load_constants(at);
    apply(FORM, &c, (struct components){working[WORKING_N], working[WORKING_T]}, a, b);
}

/* A manifold's later points take their whole turns here, once the first has moved the bodies. */
INLINE void apply_contacts(enum update update, struct slots at, const vec *working, struct body *a,
                           struct body *b)
{
    apply_point(at, working, a, b);
    EACH_POINT (later, point_of(at, 1)) {
        vec own[WORKING];
        measure_contacts(update, later, *a, *b, own);
        resolve_contacts(update, 0, later, own);
        apply_point(later, own, a, b);
    }
}

#endif
