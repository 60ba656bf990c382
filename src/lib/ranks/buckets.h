/* A counting sort of records, by a member that is a small uint32_t. */
#ifndef CAROM_LIB_RANKS_BUCKETS_H
#define CAROM_LIB_RANKS_BUCKETS_H

#include "ranks.h"

#include <stdlib.h>

#define SORTED_BY(ranks, type, member, records, count, buckets)                                    \
    ((type *)sorted_by(ranks, records, count, sizeof(type), offsetof(type, member), buckets))

static inline uint32_t bucket_of(const char *record, size_t member)
{
    uint32_t bucket;
    memcpy(&bucket, record + member, sizeof bucket);
    return bucket;
}

/* Returns a copy, in which a bucket's records keep their order. Null if memory runs out, or if the
 * records are null. */
static inline void *sorted_by(struct ranks *ranks, const void *records, size_t count, size_t bytes,
                              size_t member, size_t buckets)
{
    size_t *next = records ? ranks_allocate(ranks, (buckets + 1) * sizeof *next) : NULL;
    char *sorted = next ? ranks_allocate(ranks, count * bytes) : NULL;
    if (sorted) {
        const char *const end = (const char *)records + count * bytes;
        memset(next, 0, (buckets + 1) * sizeof *next);
        for (const char *record = records; record < end; record += bytes)
            next[bucket_of(record, member) + 1]++;
        for (size_t k = 0; k < buckets; k++)
            next[k + 1] += next[k];
        for (const char *record = records; record < end; record += bytes)
            memcpy(sorted + next[bucket_of(record, member)]++ * bytes, record, bytes);
    }
    free(next);
    return sorted;
}

#endif
