/* Between the caller's structs and the bodies that persist. */
#ifndef CAROM_LIB_PERSIST_BODIES_H
#define CAROM_LIB_PERSIST_BODIES_H

#include "persistent.h"

/* A quick test, which fails for every bad body and for a few good ones. */
bool body_looks_good(const struct persistent *self, const carom_body *body);
carom_status body_check(const struct persistent *self, const carom_body *body, size_t row,
                        struct error *error);
bool body_is_fixed(const struct persistent *self, const carom_body *body);

/* The body must be good. A new one also forgets the latest step. */
void body_write(struct persistent *self, size_t row, const carom_body *body, bool is_new);
void body_read(const struct persistent *self, size_t row, carom_body_state_3d *state);

/* The first `count` rows, with the kicks of that step and outputs for its results. */
carom_bodies bodies_for_step(struct persistent *self, size_t count, double dt);
/* Makes those results the bodies' velocities. */
void bodies_take_results(struct persistent *self);

#endif
