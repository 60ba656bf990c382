/* What the ranks do together. Each call here is collective, and takes null for a lone process.
 *
 * Each begins by agreeing that no rank has failed. So a rank that fails need only return, and call
 * ranks_agree with false: that meets whichever call the others make next, and stops them. Once they
 * have stopped, every call returns false at once, until ranks_begin. Messages that bypass these
 * calls must follow an agreement, with nothing between that can fail. */
#ifndef CAROM_LIB_RANKS_RANKS_H
#define CAROM_LIB_RANKS_RANKS_H

#include "exact_sum.h"
#include "lib/machine/memory.h"
#include "transport.h"

/* One rank's, since it was opened. */
struct traffic {
    uint64_t messages, collectives, bytes_sent;
    uint64_t waiting_ns; /* inside the transport */
};

struct ranks {
    struct transport *transport;
    bool has_stopped;
    bool has_failed;   /* this rank is a cause of that */
    bool lacks_memory; /* it failed for that */
    struct traffic traffic;
    /* For any caller's use between calls: room for a message to each rank, and one from each. */
    struct message *out, *in;
    int64_t *counts; /* two for each rank */
};

/* Takes the transport. If memory runs out on any rank, all close it and return false. */
bool ranks_open(struct ranks *ranks, struct transport *transport);
void ranks_close(struct ranks *ranks);

static inline int ranks_count(const struct ranks *ranks)
{
    return ranks ? ranks->transport->ranks : 1;
}

static inline int own_rank(const struct ranks *ranks)
{
    return ranks ? ranks->transport->rank : 0;
}

static inline void ranks_begin(struct ranks *ranks)
{
    ranks->has_stopped = ranks->has_failed = ranks->lacks_memory = false;
}

/* These are not collective. As memory_allocate and pool_reserve, but a failure sets `lacks_memory`.
 */
void *ranks_allocate(struct ranks *ranks, size_t bytes);
void *ranks_reserve(struct ranks *ranks, struct pool *pool, size_t index, size_t bytes);

/* Whether every rank is good, and has been since ranks_begin. */
bool ranks_agree(struct ranks *ranks, bool good);

enum { MOST_MAXIMA = 7 };

/* These work in place. Maxima come with the agreement, in one message. A NaN counts as the most. */
bool ranks_most(struct ranks *ranks, double *values, size_t count);
bool ranks_sum(struct ranks *ranks, int64_t *values, size_t count);
bool ranks_sum_exactly(struct ranks *ranks, struct exact_sum *sums, size_t count);
bool ranks_broadcast(struct ranks *ranks, int root, void *data, size_t bytes);

static inline double most_of_ranks(struct ranks *ranks, double value)
{
    ranks_most(ranks, &value, 1);
    return value;
}

static inline bool on_any_rank(struct ranks *ranks, bool holds)
{
    return most_of_ranks(ranks, holds) != 0;
}

/* The transport's own, with the traffic counted. It is for the ranks that it names, and has no
 * agreement. */
void ranks_exchange(struct ranks *ranks, const struct message *out, size_t sends,
                    struct message *in, size_t receives);

/* Records that have arrived. Rank k's are from first[k] to before first[k + 1], in its order. */
struct received {
    void *records;
    size_t count;
    size_t *first;
};

/* Sends each record to the rank that `to` has for it, which may be this one. `ranks` is not null.
 * It takes time in proportion to the count of ranks, so it is no call for each sweep. Release what
 * was received even if it fails. */
bool ranks_deliver(struct ranks *ranks, const void *records, const int *to, size_t count,
                   size_t record_bytes, struct received *received);
void received_release(struct received *received);

/* The rank that keeps track of an id. Neighbouring ids go together, which keeps messages few. */
static inline int home_of(const struct ranks *ranks, uint64_t id)
{
    const uint64_t block = (id >> 12) * 0x9e3779b97f4a7c15u >> 32;
    return (int)(block * (uint64_t)ranks_count(ranks) >> 32);
}

#endif
