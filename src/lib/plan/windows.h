/* The contacts in windows: runs of them whose bodies lie close, in the order of those bodies. A
 * packing that is listed by rows is so already, and any other set is sorted. */
#ifndef CAROM_LIB_PLAN_WINDOWS_H
#define CAROM_LIB_PLAN_WINDOWS_H

#include "plan.h"

/* Both ends of `bodies` rise from one window to the next, and together they leave no body out. */
struct window {
    struct span contacts, bodies;
};

struct windows {
    size_t count;
    struct window *window;
    bool sorted; /* if not, the arrays below are the plan's own */
    /* Each contact's bodies, as numbers without NUMBER_SCALE. */
    const uint32_t *a, *b;
    const uint8_t *mark;
    uint32_t *slot; /* for the arrangement to fill */
};

/* About `count` of them. False if out of memory. */
bool cut_windows(struct plan *plan, size_t count, struct windows *windows);

/* Hands the slots back to the plan's own contacts. */
void return_slots(struct plan *plan, const struct windows *windows);

#endif
