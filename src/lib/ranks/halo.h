/* The messages of one pass, which keep the copies of shared bodies the same.
 *
 * Every contact on such a body has a level, which rises along the order in which the body meets its
 * contacts and means the same on every rank. No two contacts of a level share a body. After a
 * level, the rank that changed a body sends it on, unless its own contact is the next. Nothing is
 * added up across ranks, and so the bits hold. */
#ifndef CAROM_LIB_RANKS_HALO_H
#define CAROM_LIB_RANKS_HALO_H

#include "sharing.h"

#define PAST_ALL_LEVELS UINT32_MAX

/* A run of the halo's `rows`, which goes to a rank or comes from it after a level. */
struct halo_message {
    uint32_t level;
    int rank;
    uint32_t begin, end;
};

struct halo_messages {
    size_t count;
    struct halo_message *each; /* by level, and then by rank */
    uint32_t *rows;
    char *buffer; /* for any one level */
};

struct halo {
    struct halo_messages out, in;
};

enum { MOST_HALO_BYTES = 64 }; /* of a body */

/* A body that goes to a neighbour after a level. */
struct sending {
    uint32_t level, link;
};

/* Collective. Each rank gives what it sends, in levels below `levels`, and learns what it receives.
 */
bool halo_make(struct halo *halo, struct ranks *ranks, const struct sharing *sharing,
               const struct sending *sendings, size_t count, size_t levels);
void halo_release(struct halo *halo);

/* Whether no message follows any level from `begin` to before `end`. */
bool halo_is_silent(const struct halo *halo, uint32_t begin, uint32_t end);

/* One pass's way through the messages. Start from zeros for the last two. */
struct halo_walk {
    struct ranks *ranks; /* null for a lone process, and then nothing is done */
    const struct halo *halo;
    /* Body k lies at bodies + places[k] * scale, or with no places at bodies + k * bytes. */
    void *bodies;
    size_t bytes;
    const uint32_t *places;
    size_t scale;
    size_t sent, received;
};

/* Sends and receives what follows each level before this one. Call it before the contacts of each
 * level, and last with PAST_ALL_LEVELS, after which all copies are the same. Every rank must walk,
 * and only after an agreement. */
void halo_reach(struct halo_walk *walk, uint32_t level);

#endif
