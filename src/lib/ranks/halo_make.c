/* From what each rank sends to the messages of both ends. */
#include "halo.h"

#include "buckets.h"

struct item {
    uint32_t level, neighbour;
    uint32_t place; /* in that neighbour's rows */
};

static bool begins_message(const struct item *items, size_t k)
{
    return k == 0 || items[k].level != items[k - 1].level ||
           items[k].neighbour != items[k - 1].neighbour;
}

/* The items are by neighbour, or null. Both ends keep the sender's order within a message. */
static bool list_messages(struct halo_messages *messages, struct ranks *ranks,
                          const struct neighbours *neighbours, const struct item *by_neighbour,
                          size_t count, size_t levels)
{
    ranks->lacks_memory |= count > UINT32_MAX;
    struct item *items = SORTED_BY(ranks, struct item, level, by_neighbour, count, levels);
    if (!items)
        return false;
    size_t total = 0, widest = 0;
    for (size_t k = 0, first = 0; k < count; k++) {
        total += begins_message(items, k);
        first = items[k].level == items[first].level ? first : k;
        widest = k + 1 - first > widest ? k + 1 - first : widest;
    }
    messages->each = ranks_allocate(ranks, total * sizeof *messages->each);
    messages->rows = ranks_allocate(ranks, count * sizeof *messages->rows);
    messages->buffer = ranks_allocate(ranks, widest * MOST_HALO_BYTES);
    const bool good = messages->each && messages->rows && !ranks->lacks_memory;
    for (uint32_t k = 0; good && k < count; k++) {
        const struct neighbour *neighbour = &neighbours->each[items[k].neighbour];
        if (begins_message(items, k))
            messages->each[messages->count++] =
                (struct halo_message){items[k].level, neighbour->rank, k, k};
        messages->each[messages->count - 1].end++;
        messages->rows[k] = neighbours->rows[neighbour->begin + items[k].place];
    }
    free(items);
    return good;
}

static uint32_t neighbour_of(const struct neighbours *neighbours, uint32_t link)
{
    size_t low = 0;
    for (size_t span = neighbours->count; span > 1; span -= span / 2)
        low += neighbours->each[low + span / 2].begin <= link ? span / 2 : 0;
    return (uint32_t)low;
}

bool halo_make(struct halo *halo, struct ranks *ranks, const struct sharing *sharing,
               const struct sending *sendings, size_t count, size_t levels)
{
    const struct neighbours *neighbours = &sharing->moving;
    halo_release(halo);
    int *to = ranks_allocate(ranks, count * sizeof *to);
    struct item *items = to ? ranks_allocate(ranks, count * sizeof *items) : NULL;
    for (size_t k = 0; items && k < count; k++) {
        const uint32_t neighbour = neighbour_of(neighbours, sendings[k].link);
        items[k] = (struct item){sendings[k].level, neighbour,
                                 sendings[k].link - (uint32_t)neighbours->each[neighbour].begin};
        to[k] = neighbours->each[neighbour].rank;
    }
    struct item *out = SORTED_BY(ranks, struct item, neighbour, items, count, neighbours->count);
    struct received in = {.count = 0};
    bool good = list_messages(&halo->out, ranks, neighbours, out, count, levels) &&
                ranks_deliver(ranks, items, to, count, sizeof *items, &in);
    for (uint32_t neighbour = 0; good && neighbour < neighbours->count; neighbour++) {
        const size_t *first = in.first + neighbours->each[neighbour].rank;
        for (size_t k = first[0]; k < first[1]; k++)
            ((struct item *)in.records)[k].neighbour = neighbour;
    }
    good = good && list_messages(&halo->in, ranks, neighbours, in.records, in.count, levels);
    received_release(&in);
    free(out);
    free(items);
    free(to);
    return good;
}

static void release_messages(struct halo_messages *messages)
{
    free(messages->each);
    free(messages->rows);
    free(messages->buffer);
    *messages = (struct halo_messages){.count = 0};
}

void halo_release(struct halo *halo)
{
    release_messages(&halo->out);
    release_messages(&halo->in);
}
