/* All that persists, as bytes that depend on no layout. */
#ifndef CAROM_LIB_PERSIST_SNAPSHOT_H
#define CAROM_LIB_PERSIST_SNAPSHOT_H

#include "persistent.h"

size_t snapshot_size(const struct persistent *self);
void snapshot_write(struct persistent *self, const struct state *state, void *buffer);
/* Changes nothing unless it succeeds. It keeps the memory that it has, if that is enough. */
carom_status snapshot_read(struct persistent *self, enum precision precision, const void *buffer,
                           size_t size, struct error *error);

#endif
