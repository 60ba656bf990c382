#include "halo.h"

#include <string.h>

static uint32_t level_at(const struct halo_messages *messages, size_t index)
{
    return index < messages->count ? messages->each[index].level : PAST_ALL_LEVELS;
}

/* Returns their count. */
static size_t list_messages(const struct halo_messages *all, size_t first, uint32_t level,
                            size_t bytes, struct message *list)
{
    size_t count = 0;
    for (; level_at(all, first + count) == level; count++) {
        const struct halo_message *each = &all->each[first + count];
        list[count] =
            (struct message){each->rank, (each->end - each->begin) * bytes,
                             all->buffer + (each->begin - all->each[first].begin) * bytes};
    }
    return count;
}

/* `bytes` is a constant in each caller, so that a body is a few moves. */
static inline void copy_sized(const struct halo_walk *walk, const uint32_t *rows, size_t count,
                              char *buffer, bool packs, size_t bytes)
{
    const uint32_t *places = walk->places;
    const size_t scale = places ? walk->scale : bytes;
    char *bodies = walk->bodies;
    for (size_t k = 0; k < count; k++, buffer += bytes) {
        char *body = bodies + (places ? places[rows[k]] : rows[k]) * scale;
        memcpy(packs ? buffer : body, packs ? body : buffer, bytes);
    }
}

static void copy_bodies(const struct halo_walk *walk, const struct halo_messages *all, size_t first,
                        size_t messages, bool packs)
{
    if (messages == 0)
        return;
    const uint32_t begin = all->each[first].begin, *rows = all->rows + begin,
                   count = all->each[first + messages - 1].end - begin;
    if (walk->bytes == 16)
        copy_sized(walk, rows, count, all->buffer, packs, 16);
    else if (walk->bytes == 32)
        copy_sized(walk, rows, count, all->buffer, packs, 32);
    else
        copy_sized(walk, rows, count, all->buffer, packs, walk->bytes);
}

static uint32_t first_level_from(const struct halo_messages *messages, uint32_t level)
{
    size_t low = 0;
    for (size_t high = messages->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (messages->each[middle].level < level)
            low = middle + 1;
        else
            high = middle;
    }
    return level_at(messages, low);
}

bool halo_is_silent(const struct halo *halo, uint32_t begin, uint32_t end)
{
    return first_level_from(&halo->out, begin) >= end && first_level_from(&halo->in, begin) >= end;
}

void halo_reach(struct halo_walk *walk, uint32_t level)
{
    struct ranks *ranks = walk->ranks;
    while (ranks) {
        const struct halo *halo = walk->halo;
        const uint32_t out = level_at(&halo->out, walk->sent),
                       in = level_at(&halo->in, walk->received), next = out < in ? out : in;
        if (next >= level)
            return;
        const size_t sends = list_messages(&halo->out, walk->sent, next, walk->bytes, ranks->out),
                     receives =
                         list_messages(&halo->in, walk->received, next, walk->bytes, ranks->in);
        copy_bodies(walk, &halo->out, walk->sent, sends, true);
        ranks_exchange(ranks, ranks->out, sends, ranks->in, receives);
        copy_bodies(walk, &halo->in, walk->received, receives, false);
        walk->sent += sends;
        walk->received += receives;
    }
}
