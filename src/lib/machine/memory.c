#include "memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096, HUGE_PAGE = 2 << 20, LEAST_FOR_HUGE_PAGES = HUGE_PAGE / 2 };

void *memory_allocate(size_t bytes)
{
    size_t alignment = bytes >= LEAST_FOR_HUGE_PAGES ? HUGE_PAGE : CACHE_LINE;
    if (bytes > SIZE_MAX - alignment)
        return NULL;
    size_t rounded = (bytes / alignment + 1) * alignment;
    void *data = aligned_alloc(alignment, rounded);
#ifdef MADV_HUGEPAGE
    /* Only advice: scattered accesses miss the TLB less if it is taken. A huge page that would be
     * half empty or more is not worth its memory. */
    if (data && alignment == HUGE_PAGE)
        (void)madvise(data, (bytes + HUGE_PAGE / 2) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#endif
    return data;
}

/* A prefetch from a page that was never touched walks the page tables each time. At the end of each
 * sweep, a few of those can add half to the time of a small set. */
static void touch_pages(volatile char *data, size_t bytes)
{
    for (size_t k = 0; k < bytes; k += PAGE)
        data[k] = 0;
    if (bytes > 0) /* the data need not begin on a page */
        data[bytes - 1] = 0;
}

void *pool_reserve(struct pool *pool, size_t index, size_t bytes, const char *purpose)
{
    struct buffer *buffer = &pool->buffers[index];
    if (!buffer->data || bytes > buffer->capacity) {
        /* A set that has grown once will grow again. */
        size_t capacity = buffer->data ? bytes + bytes / 4 : bytes;
        const bool is_large = capacity >= LEAST_FOR_HUGE_PAGES;
        /* Large buffers start on a huge page, and row k of each would fall in the same cache set.
         */
        const size_t stagger = is_large ? index * (PAGE + 5 * CACHE_LINE) : 0;
        free(buffer->allocation);
        buffer->allocation = memory_allocate(capacity + stagger);
        buffer->data = buffer->allocation ? (char *)buffer->allocation + stagger : NULL;
        buffer->capacity = capacity;
        pool->allocations++;
        if (buffer->data && !is_large)
            touch_pages(buffer->data, capacity);
    }
    if (!buffer->data) {
        pool->refused = purpose;
        pool->refused_bytes = bytes;
    } else if (bytes > buffer->used) {
        buffer->used = bytes;
    }
    return buffer->data;
}

void pool_give_back(struct pool *pool, size_t index)
{
#ifdef MADV_HUGEPAGE
    const struct buffer *buffer = &pool->buffers[index];
    if (buffer->capacity >= HUGE_PAGE)
        (void)madvise(buffer->allocation, buffer->capacity / HUGE_PAGE * HUGE_PAGE, MADV_DONTNEED);
#else
    (void)pool, (void)index;
#endif
}

void pool_begin(struct pool *pool)
{
    for (size_t k = 0; k < POOL_BUFFERS; k++)
        pool->buffers[k].used = 0;
}

size_t pool_bytes_in_use(const struct pool *pool)
{
    size_t bytes = 0;
    for (size_t k = 0; k < POOL_BUFFERS; k++)
        bytes += pool->buffers[k].used;
    return bytes;
}

void pool_release(struct pool *pool)
{
    for (size_t k = 0; k < POOL_BUFFERS; k++)
        free(pool->buffers[k].allocation);
    *pool = (struct pool){0};
}
