/* Keeps the manifolds that have a colour in the slots of a state. A manifold comes or goes at a
 * fixed cost, until the layout is outgrown and has to be made again. */
#ifndef CAROM_LIB_PERSIST_LAYOUT_H
#define CAROM_LIB_PERSIST_LAYOUT_H

#include "persistent.h"

static inline struct point slot_of_manifold(const struct persistent *self,
                                            const struct state *state, size_t row)
{
    const struct contact_store *store = &state->stores[MANIFOLD_ARRAY(self, uint8_t, KINDS)[row]];
    return (struct point){store, MANIFOLD_ARRAY(self, uint32_t, SLOTS)[row] - store->first_slot};
}

/* From wherever it is. Entries past its points have no meaning. */
void history_copy(const struct persistent *self, const struct state *state, size_t row,
                  real *history);

/* These take a manifold that has its colour and its kind. Removing one loses a history that is in
 * its slot. */
void layout_add(struct persistent *self, struct state *state, size_t row);
void layout_remove(struct persistent *self, struct state *state, size_t row);

/* Takes every history out, so that the state is free for other use. With `undoes`, those are the
 * gaps from before the latest step, and no impulses. */
void layout_leave(struct persistent *self, const struct state *state, bool undoes);

/* Whether it cannot serve the next step, or has become slow. Ask once in each step. */
bool layout_is_due(struct persistent *self, const struct state *state);

/* To make it again: begin, number the plan's bodies, arrange, reserve the state, and fill. To
 * arrange returns null, or the pool that ran out. */
void layout_begin(struct persistent *self, struct state *state, struct dispatcher *dispatcher);
const struct pool *layout_arrange(struct persistent *self, struct state *state);
void layout_fill(struct persistent *self, struct state *state);

/* Readies the state's plan for a step. */
void layout_list_batches(struct persistent *self, struct state *state);

#endif
