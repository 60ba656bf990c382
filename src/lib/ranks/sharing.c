/* Each rank tells every body's home that it has a copy, and the homes tell it who else has one. */
#include "sharing.h"

#include "buckets.h"
#include "lib/threads/team.h"

#include <inttypes.h>

void neighbours_add(struct neighbours *list, int rank, uint32_t row)
{
    if (list->count == 0 || list->each[list->count - 1].rank != rank)
        list->each[list->count++] = (struct neighbour){rank, list->row_count, list->row_count};
    list->each[list->count - 1].end++;
    list->rows[list->row_count++] = row;
}

int neighbour_at(const struct neighbours *list, size_t place)
{
    const struct neighbour *neighbour = list->each;
    while (neighbour->end <= place)
        neighbour++;
    return neighbour->rank;
}

static struct message *list_messages(const struct neighbours *list, char *records, size_t bytes,
                                     struct message *messages)
{
    for (size_t k = 0; k < list->count; k++) {
        const struct neighbour each = list->each[k];
        messages[k] = (struct message){each.rank, (each.end - each.begin) * bytes,
                                       records + each.begin * bytes};
    }
    return messages;
}

void exchange_records(struct ranks *ranks, const struct neighbours *to, void *out,
                      const struct neighbours *from, void *in, size_t record_bytes)
{
    ranks_exchange(ranks, list_messages(to, out, record_bytes, ranks->out), to->count,
                   list_messages(from, in, record_bytes, ranks->in), from->count);
}

struct claim {
    uint64_t id;
    uint32_t row, is_fixed;
};

enum relation { MOVING, LOWER, HIGHER, REPEATED, RELATIONS };

/* One bucket for each relation and rank. For REPEATED that rank is the one that is told. */
struct notice {
    uint32_t bucket, row;
};

#define NO_CLAIM UINT32_MAX

static size_t list_claims(uint64_t *all_ids, const struct ranks *ranks,
                          const struct body_table *bodies, struct claim *claims, int *homes)
{
    const struct range all = {0, bodies->count};
    size_t count = 0;
    EACH_TABLE_CHUNK (chunk, all, 1, bodies) {
        uint8_t roles[CHUNK_ROWS];
        uint64_t *ids = all_ids + chunk.first;
        read_roles(bodies, chunk, roles);
        column_read_integers(bodies->id, chunk.first, chunk.count, ids);
        for (size_t k = 0; k < chunk.count; k++) {
            claims[count] = (struct claim){ids[k], (uint32_t)(chunk.first + k), roles[k]};
            homes[count] = home_of(ranks, ids[k]);
            count += roles[k] != ROW_UNUSED;
        }
    }
    return count;
}

static bool send_claims(struct sharing *sharing, struct ranks *ranks,
                        const struct body_table *bodies, struct received *received)
{
    struct claim *claims = ranks_allocate(ranks, bodies->count * sizeof *claims);
    int *homes = ranks_allocate(ranks, bodies->count * sizeof *homes);
    const bool good =
        claims && homes &&
        ranks_deliver(ranks, claims, homes, list_claims(sharing->ids, ranks, bodies, claims, homes),
                      sizeof *claims, received);
    free(claims);
    free(homes);
    return good;
}

/* A home's claims, with those of one id in a list, from the highest rank down. */
struct directory {
    const struct claim *claims;
    size_t count;
    uint32_t *earlier;
    uint8_t *has_later;
    int *rank;
};

/* Neighbouring ids take neighbouring places in the table, which spares the cache. */
static bool link_claims(struct ranks *ranks, const struct directory *directory)
{
    const size_t run = 64, step = run + 3;
    size_t size = 2 * run;
    while (size < 2 * directory->count)
        size *= 2;
    uint32_t *latest = ranks_allocate(ranks, size * sizeof *latest);
    if (!latest)
        return false;
    memset(latest, 0xff, size * sizeof *latest);
    memset(directory->has_later, 0, directory->count);
    for (size_t k = 0; k < directory->count; k++) {
        const uint64_t id = directory->claims[k].id, mixed = id / run * 0xbf58476d1ce4e5b9u;
        size_t at = (((mixed ^ mixed >> 29) * 0x94d049bb133111ebu >> 32) + id % run) & (size - 1);
        while (latest[at] != NO_CLAIM && directory->claims[latest[at]].id != id)
            at = (at + step) & (size - 1);
        if ((directory->earlier[k] = latest[at]) != NO_CLAIM)
            directory->has_later[latest[at]] = 1;
        latest[at] = (uint32_t)k;
    }
    free(latest);
    return true;
}

/* With null arrays, it only counts. */
struct notices {
    const struct directory *directory;
    size_t ranks, count;
    struct notice *each;
    int *to;
};

static void notify(struct notices *notices, uint32_t claim, enum relation relation, uint32_t other)
{
    const struct directory *directory = notices->directory;
    if (notices->each) {
        notices->each[notices->count] =
            (struct notice){(uint32_t)(relation * notices->ranks + (size_t)directory->rank[other]),
                            directory->claims[claim].row};
        notices->to[notices->count] = directory->rank[claim];
    }
    notices->count++;
}

#define EACH_CLAIM(claim, directory, last)                                                         \
    for (uint32_t claim = (last); (claim) != NO_CLAIM; (claim) = (directory)->earlier[claim])

/* A body that only some ranks fix is not exchanged, and its copies are later found to differ. */
static void notify_holders(struct notices *notices, uint32_t last)
{
    const struct directory *directory = notices->directory;
    bool is_exchanged = true;
    EACH_CLAIM(claim, directory, last)
    {
        const uint32_t earlier = directory->earlier[claim];
        is_exchanged &= !directory->claims[claim].is_fixed;
        if (earlier == NO_CLAIM)
            break;
        if (directory->rank[earlier] == directory->rank[claim]) {
            notify(notices, claim, REPEATED, claim);
            return;
        }
        notify(notices, claim, LOWER, earlier);
        notify(notices, earlier, HIGHER, claim);
    }
    EACH_CLAIM(claim, directory, is_exchanged ? last : NO_CLAIM)
    {
        EACH_CLAIM(other, directory, directory->earlier[claim])
        {
            notify(notices, claim, MOVING, other);
            notify(notices, other, MOVING, claim);
        }
    }
}

static void list_notices(struct notices *notices)
{
    const struct directory *directory = notices->directory;
    notices->count = 0;
    for (uint32_t k = 0; k < directory->count; k++)
        if (directory->earlier[k] != NO_CLAIM && !directory->has_later[k])
            notify_holders(notices, k);
}

static bool answer_claims(struct ranks *ranks, const struct received *claims,
                          struct received *received)
{
    const size_t count = claims->count;
    const struct directory directory = {
        claims->records, count, ranks_allocate(ranks, count * sizeof(uint32_t)),
        ranks_allocate(ranks, count), ranks_allocate(ranks, count * sizeof(int))};
    struct notices notices = {&directory, (size_t)ranks_count(ranks), 0, NULL, NULL};
    if (directory.earlier && directory.has_later && directory.rank &&
        link_claims(ranks, &directory)) {
        for (int rank = 0; rank < ranks_count(ranks); rank++)
            for (size_t k = claims->first[rank]; k < claims->first[rank + 1]; k++)
                directory.rank[k] = rank;
        list_notices(&notices);
        notices.to = ranks_allocate(ranks, notices.count * sizeof *notices.to);
        notices.each =
            notices.to ? ranks_allocate(ranks, notices.count * sizeof *notices.each) : NULL;
    }
    if (notices.each)
        list_notices(&notices);
    free(directory.earlier);
    free(directory.has_later);
    free(directory.rank);
    const bool good = notices.each && ranks_deliver(ranks, notices.each, notices.to, notices.count,
                                                    sizeof *notices.each, received);
    free(notices.each);
    free(notices.to);
    return good;
}

/* Two neighbours hear of their bodies from the same homes, in the same order. */
static bool list_neighbours(struct sharing *sharing, struct ranks *ranks, enum relation relation,
                            const struct notice *notices, size_t count)
{
    static const uint8_t flags[] = {[MOVING] = BODY_IS_SHARED | BODY_IS_EXCHANGED,
                                    [LOWER] = BODY_IS_SHARED | BODY_IS_COPY,
                                    [HIGHER] = BODY_IS_SHARED};
    struct neighbours *list = relation == MOVING  ? &sharing->moving
                              : relation == LOWER ? &sharing->lower
                                                  : &sharing->higher;
    const size_t all = (size_t)ranks_count(ranks);
    list->each = ranks_allocate(ranks, (count < all ? count : all) * sizeof *list->each);
    list->rows = ranks_allocate(ranks, count * sizeof *list->rows);
    if (!list->each || !list->rows)
        return false;
    for (size_t k = 0; k < count; k++) {
        neighbours_add(list, (int)(notices[k].bucket % all), notices[k].row);
        sharing->flags[notices[k].row] |= flags[relation];
    }
    return true;
}

static bool link_bodies(struct sharing *sharing, struct ranks *ranks, size_t bodies)
{
    const struct neighbours *moving = &sharing->moving;
    ranks->lacks_memory |= moving->row_count >= NO_LINK;
    sharing->first_link = ranks_allocate(ranks, bodies * sizeof *sharing->first_link);
    sharing->next_link = ranks_allocate(ranks, moving->row_count * sizeof *sharing->next_link);
    if (!sharing->first_link || !sharing->next_link || ranks->lacks_memory)
        return false;
    memset(sharing->first_link, 0xff, bodies * sizeof *sharing->first_link);
    for (uint32_t link = 0; link < moving->row_count; link++) {
        sharing->next_link[link] = sharing->first_link[moving->rows[link]];
        sharing->first_link[moving->rows[link]] = link;
    }
    return true;
}

static carom_status refuse_repeat(const struct sharing *sharing, const struct body_table *bodies,
                                  size_t row, struct error *error)
{
    size_t other = 0;
    while (sharing->ids[other] != sharing->ids[row] || !is_used(bodies, other))
        other++;
    return error_set(error, CAROM_BAD_VALUE, (struct place){"bodies", "id", row},
                     "id is %" PRIu64 ", as in row %zu; a rank may have only one copy of a body",
                     sharing->ids[row], other);
}

static carom_status take_notices(struct sharing *sharing, struct ranks *ranks,
                                 const struct body_table *bodies, const struct notice *notices,
                                 size_t count, struct error *error)
{
    const struct notice *const end = notices + count;
    for (enum relation relation = MOVING; relation < REPEATED; relation++) {
        const struct notice *first = notices;
        while (notices < end && notices->bucket / (size_t)ranks_count(ranks) == relation)
            notices++;
        if (!list_neighbours(sharing, ranks, relation, first, (size_t)(notices - first)))
            return ranks_stopped(error);
    }
    if (notices < end)
        return refuse_repeat(sharing, bodies, notices->row, error);
    return link_bodies(sharing, ranks, bodies->count) ? CAROM_OK : ranks_stopped(error);
}

carom_status sharing_find(struct sharing *sharing, struct ranks *ranks,
                          const struct body_table *bodies, struct error *error)
{
    sharing_release(sharing);
    if (bodies->count > 0 && !bodies->id->data)
        return error_set(error, CAROM_BAD_ARGUMENT, (struct place){"bodies", "id", CAROM_NO_ROW},
                         "id is missing; ranks know a body by it");
    sharing->ids = ranks_allocate(ranks, bodies->count * sizeof *sharing->ids);
    sharing->flags = ranks_allocate(ranks, bodies->count);
    struct received claims = {.count = 0}, notices = {.count = 0};
    const bool good = sharing->ids && sharing->flags &&
                      send_claims(sharing, ranks, bodies, &claims) &&
                      answer_claims(ranks, &claims, &notices);
    received_release(&claims);
    struct notice *sorted = SORTED_BY(ranks, struct notice, bucket, good ? notices.records : NULL,
                                      notices.count, RELATIONS * (size_t)ranks_count(ranks));
    if (sorted)
        memset(sharing->flags, 0, bodies->count);
    const carom_status status =
        sorted ? take_notices(sharing, ranks, bodies, sorted, notices.count, error)
               : ranks_stopped(error);
    received_release(&notices);
    free(sorted);
    return status;
}

void sharing_release(struct sharing *sharing)
{
    void *const arrays[] = {sharing->ids,         sharing->flags,       sharing->moving.each,
                            sharing->moving.rows, sharing->lower.each,  sharing->lower.rows,
                            sharing->higher.each, sharing->higher.rows, sharing->first_link,
                            sharing->next_link};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        free(arrays[k]);
    *sharing = (struct sharing){.ids = NULL};
}
