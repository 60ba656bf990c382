/* A copy of a cluster's contacts in full blocks, on which its bounce runs a vector at a time. Each
 * body meets its contacts in the same order there, so it changes no bit. */
#ifndef CAROM_LIB_STATE_PACKING_H
#define CAROM_LIB_STATE_PACKING_H

#include "state.h"

/* Threads take pieces of it until none is left. */
struct packing_room {
    char *bytes;
    size_t size;
    atomic_size_t taken;
};

struct packing {
    unsigned kinds;
    struct contact_store stores[MOST_KINDS];
    struct ends *ends[MOST_KINDS];
    uint32_t *origins[MOST_KINDS]; /* the state's slot for each of these */
    real *kept[MOST_KINDS];        /* the room of a bounce_run, with a place for each slot */
    uint32_t *slots;               /* of the cluster's contacts, in their order */
    /* In the order of a sweep. Padding repeats a batch's last contact. */
    struct batch *batches;
    size_t batch_count;
};

/* False if the blocks would be under half full, or the room is used up. */
bool pack_cluster(const struct state *state, struct span cluster, struct packing_room *room,
                  struct packing *packing);

/* The same, with the struct itself in the room, or else null. */
const struct packing *pack_in_room(const struct state *state, struct span cluster,
                                   struct packing_room *room);

/* Hands the impulses back. */
void unpack_cluster(const struct state *state, const struct packing *packing);

#endif
