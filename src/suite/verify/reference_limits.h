/* The damping, caps and locks of one body in a step, as the reference applies them to its
 * velocities v. A fixed body has none. */
#ifndef CAROM_SUITE_VERIFY_REFERENCE_LIMITS_H
#define CAROM_SUITE_VERIFY_REFERENCE_LIMITS_H

#include "reference_contact.h"

/* A body's linear velocities, or its spins. */
struct limited_part {
    size_t first, count;
    double damping, cap; /* 0 for none */
};

struct limited_part reference_part(const struct set *set, size_t body, bool spins);
double length_of_part(struct limited_part part, const double *v);

/* Then the impulses and the kick do not say how it ends. */
static inline bool is_slowed(struct limited_part part)
{
    return part.damping > 0 || part.cap > 0;
}

void reference_damp(const struct set *set, size_t body, double h, double *v);
void reference_lock(const struct set *set, size_t body, double *v);
void reference_lock_and_cap(const struct set *set, size_t body, double *v);

/* What the bounce takes for the velocities before the step, with or without the whole kick. */
void reference_start_of_step(const struct set *set, size_t body, double h, bool kicked, double *v);

#endif
