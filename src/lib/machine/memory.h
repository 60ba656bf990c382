/* Buffers that only grow, so that planning again reuses memory. */
#ifndef CAROM_LIB_MACHINE_MEMORY_H
#define CAROM_LIB_MACHINE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

enum { CACHE_LINE = 64, POOL_BUFFERS = 36 };

/* Aligned to a cache line, and on huge pages if large. Null on failure. Release it with free. */
void *memory_allocate(size_t bytes);

struct buffer {
    void *allocation, *data;
    size_t capacity;
    size_t used; /* the most asked of it since pool_begin */
};

/* The buffers of one owner. */
struct pool {
    struct buffer buffers[POOL_BUFFERS];
    unsigned long allocations;
    const char *refused; /* what the latest failure was for */
    size_t refused_bytes;
};

/* Room for `bytes` in buffer `index`, whose contents are lost if it must grow. Null on failure. */
void *pool_reserve(struct pool *pool, size_t index, size_t bytes, const char *purpose);
/* Lets the system have a large buffer's pages until it is next used. Its contents are lost. */
void pool_give_back(struct pool *pool, size_t index);
/* Starts a new count of the bytes in use. */
void pool_begin(struct pool *pool);
size_t pool_bytes_in_use(const struct pool *pool);
void pool_release(struct pool *pool);

#endif
