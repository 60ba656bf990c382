#include "ranks.h"

#include "lib/machine/cpu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void count_collective(struct ranks *ranks, size_t bytes, uint64_t began)
{
    ranks->traffic.collectives++;
    ranks->traffic.bytes_sent += bytes;
    ranks->traffic.waiting_ns += clock_ns() - began;
}

static void reduce(struct ranks *ranks, enum reduction reduction, int64_t *values, size_t count)
{
    const uint64_t began = clock_ns();
    ranks->transport->reduce(ranks->transport, reduction, values, count);
    count_collective(ranks, count * sizeof *values, began);
}

/* Between a double's bits and an integer that has its order, either way. */
static int64_t in_order(int64_t bits)
{
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

/* The message always has one length, so that it matches whichever call another rank makes. */
static bool agree_on_most(struct ranks *ranks, bool good, double *values, size_t count)
{
    if (!ranks || ranks->has_stopped)
        return !ranks && good;
    int64_t words[1 + MOST_MAXIMA] = {!good};
    for (size_t k = 0; k < count; k++) {
        const double value = isnan(values[k]) ? fabs(values[k]) : values[k];
        memcpy(&words[1 + k], &value, sizeof value);
        words[1 + k] = in_order(words[1 + k]);
    }
    reduce(ranks, REDUCE_MOST, words, 1 + MOST_MAXIMA);
    ranks->has_stopped = words[0];
    ranks->has_failed = !good;
    for (size_t k = 0; k < count && !ranks->has_stopped; k++)
        memcpy(&values[k], &(int64_t){in_order(words[1 + k])}, sizeof values[k]);
    return !ranks->has_stopped;
}

bool ranks_agree(struct ranks *ranks, bool good)
{
    return agree_on_most(ranks, good, NULL, 0) && good;
}

bool ranks_most(struct ranks *ranks, double *values, size_t count)
{
    return agree_on_most(ranks, true, values, count);
}

void *ranks_allocate(struct ranks *ranks, size_t bytes)
{
    void *data = memory_allocate(bytes);
    ranks->lacks_memory |= !data;
    return data;
}

void *ranks_reserve(struct ranks *ranks, struct pool *pool, size_t index, size_t bytes)
{
    void *data = pool_reserve(pool, index, bytes, "what ranks share");
    ranks->lacks_memory |= !data;
    return data;
}

bool ranks_open(struct ranks *ranks, struct transport *transport)
{
    const size_t count = (size_t)transport->ranks;
    *ranks = (struct ranks){.transport = transport,
                            .out = memory_allocate(2 * count * sizeof *ranks->out),
                            .counts = memory_allocate(2 * count * sizeof *ranks->counts)};
    if (!ranks_agree(ranks, ranks->out && ranks->counts)) {
        ranks_close(ranks);
        return false;
    }
    ranks->in = ranks->out + count;
    return true;
}

void ranks_close(struct ranks *ranks)
{
    if (ranks->transport)
        ranks->transport->close(ranks->transport);
    free(ranks->out);
    free(ranks->counts);
    *ranks = (struct ranks){.transport = NULL};
}

bool ranks_sum(struct ranks *ranks, int64_t *values, size_t count)
{
    const bool good = ranks_agree(ranks, true);
    if (good && ranks)
        reduce(ranks, REDUCE_SUM, values, count);
    return good;
}

bool ranks_sum_exactly(struct ranks *ranks, struct exact_sum *sums, size_t count)
{
    for (size_t k = 0; ranks && k < count; k++)
        exact_sum_carry(&sums[k]);
    return ranks_sum(ranks, (int64_t *)sums, count * sizeof *sums / sizeof(int64_t));
}

bool ranks_broadcast(struct ranks *ranks, int root, void *data, size_t bytes)
{
    const bool good = ranks_agree(ranks, true);
    if (good && ranks) {
        const uint64_t began = clock_ns();
        ranks->transport->broadcast(ranks->transport, root, data, bytes);
        count_collective(ranks, own_rank(ranks) == root ? bytes : 0, began);
    }
    return good;
}

void ranks_exchange(struct ranks *ranks, const struct message *out, size_t sends,
                    struct message *in, size_t receives)
{
    const uint64_t began = clock_ns();
    ranks->transport->exchange(ranks->transport, out, sends, in, receives);
    ranks->traffic.messages += sends;
    for (size_t k = 0; k < sends; k++)
        ranks->traffic.bytes_sent += out[k].bytes;
    ranks->traffic.waiting_ns += clock_ns() - began;
}

/* Leaves in `next` where each rank's records begin: this rank's own among those that it receives,
 * and the others' in `outgoing`. */
static void list_messages(struct ranks *ranks, char *outgoing, size_t record_bytes,
                          const struct received *received, char **next, size_t *sends,
                          size_t *receives)
{
    for (int rank = 0; rank < ranks_count(ranks); rank++) {
        const size_t *first = received->first + rank,
                     leaving = (size_t)ranks->counts[rank] * record_bytes;
        char *room = (char *)received->records + first[0] * record_bytes;
        next[rank] = rank == own_rank(ranks) ? room : outgoing;
        if (rank == own_rank(ranks))
            continue;
        if (leaving > 0)
            ranks->out[(*sends)++] = (struct message){rank, leaving, outgoing};
        if (first[1] > first[0])
            ranks->in[(*receives)++] =
                (struct message){rank, (first[1] - first[0]) * record_bytes, room};
        outgoing += leaving;
    }
}

bool ranks_deliver(struct ranks *ranks, const void *records, const int *to, size_t count,
                   size_t record_bytes, struct received *received)
{
    const size_t all = (size_t)ranks_count(ranks);
    int64_t *to_each = ranks->counts, *from_each = to_each + all;
    *received = (struct received){.first = ranks_allocate(ranks, (all + 1) * sizeof(size_t))};
    memset(to_each, 0, all * sizeof *to_each);
    for (size_t k = 0; k < count; k++)
        to_each[to[k]]++;
    if (!ranks_agree(ranks, received->first))
        return false;
    const uint64_t began = clock_ns();
    ranks->transport->all_to_all(ranks->transport, to_each, from_each);
    count_collective(ranks, (all - 1) * sizeof *to_each, began);
    received->first[0] = 0;
    for (size_t rank = 0; rank < all; rank++)
        received->first[rank + 1] = received->first[rank] + (size_t)from_each[rank];
    received->records = ranks_allocate(ranks, received->first[all] * record_bytes);
    char *outgoing =
             ranks_allocate(ranks, (count - (size_t)to_each[own_rank(ranks)]) * record_bytes),
         **next = ranks_allocate(ranks, all * sizeof *next);
    const bool good = ranks_agree(ranks, received->records && outgoing && next);
    if (good) {
        size_t sends = 0, receives = 0;
        list_messages(ranks, outgoing, record_bytes, received, next, &sends, &receives);
        /* Neighbouring records mostly go to one rank. */
        for (size_t begin = 0, end; begin < count; begin = end) {
            for (end = begin + 1; end < count && to[end] == to[begin];)
                end++;
            const size_t bytes = (end - begin) * record_bytes;
            memcpy(next[to[begin]], (const char *)records + begin * record_bytes, bytes);
            next[to[begin]] += bytes;
        }
        ranks_exchange(ranks, ranks->out, sends, ranks->in, receives);
        received->count = received->first[all];
    }
    free(outgoing);
    free(next);
    return good;
}

void received_release(struct received *received)
{
    free(received->records);
    free(received->first);
    *received = (struct received){.count = 0};
}
