#include "pieces.h"

#include <stdlib.h>
#include <string.h>

enum {
    BUFFER_OF_BODY,
    BUFFER_RECORDS,
    BUFFER_MESSAGES,
    BUFFER_LEADER,
    BUFFER_FOLLOWERS,
    BUFFER_LABELS,
    BUFFER_SORTED,
    BUFFER_REQUESTS,
    BUFFER_DESTINATIONS,
    BUFFER_LINKS,
    BUFFER_LINK_ROWS,
    BUFFER_LEADERS,
    BUFFER_LEADER_ROWS,
    BUFFER_ROOTS,
    BUFFER_ROOT_ROWS,
    OWN_BUFFERS
};

_Static_assert((int)OWN_BUFFERS <= (int)PIECES_BUFFERS, "the caller's come after these");

#define ROOM_FOR(array, index, count)                                                              \
    ((array) = pieces_reserve(self, index, (count) * sizeof *(array)))

void *pieces_reserve(struct pieces *self, size_t index, size_t bytes)
{
    return ranks_reserve(self->ranks, &self->pool, index, bytes);
}

/* For what goes out and what comes in. */
static bool reserve_messages(struct pieces *self, size_t records)
{
    const size_t labels = 2 * self->moving->row_count * sizeof(uint64_t),
                 bytes = records * self->most_bytes;
    return ROOM_FOR(self->buffer, BUFFER_MESSAGES, bytes > labels ? bytes : labels) &&
           ranks_agree(self->ranks, true);
}

bool pieces_begin(struct pieces *self, struct ranks *ranks, const struct neighbours *moving,
                  size_t bodies, size_t most_bytes)
{
    self->ranks = ranks;
    self->moving = moving;
    self->most_bytes = most_bytes > sizeof(uint64_t) ? most_bytes : sizeof(uint64_t);
    const size_t most = moving->row_count < bodies ? moving->row_count : bodies;
    return ROOM_FOR(self->of_body, BUFFER_OF_BODY, bodies) &&
           (self->records = pieces_reserve(self, BUFFER_RECORDS, most * self->most_bytes)) &&
           reserve_messages(self, 0);
}

struct folding {
    char *records;
    size_t bytes;
    record_fold *fold; /* null to copy */
};

static void fold_into(struct folding folding, size_t row, const void *from)
{
    char *into = folding.records + row * folding.bytes;
    if (folding.fold)
        folding.fold(into, from);
    else
        memcpy(into, from, folding.bytes);
}

static void list_messages(const struct neighbours *list, char *buffer, size_t bytes,
                          struct message *messages)
{
    for (size_t k = 0; k < list->count; k++) {
        const struct neighbour each = list->each[k];
        messages[k] = (struct message){each.rank, (each.end - each.begin) * bytes,
                                       buffer + each.begin * bytes};
    }
}

/* Sends the records of one list's rows, and folds those that come into the other's. */
static void trade(const struct pieces *self, const struct neighbours *to,
                  const struct neighbours *from, struct folding folding)
{
    struct ranks *ranks = self->ranks;
    const size_t bytes = folding.bytes;
    char *out = self->buffer, *in = out + to->row_count * bytes;
    if (to->count + from->count == 0)
        return;
    for (size_t k = 0; k < to->row_count; k++)
        memcpy(out + k * bytes, folding.records + to->rows[k] * bytes, bytes);
    list_messages(to, out, bytes, ranks->out);
    list_messages(from, in, bytes, ranks->in);
    ranks_exchange(ranks, ranks->out, to->count, ranks->in, from->count);
    for (size_t k = 0; k < from->row_count; k++)
        fold_into(folding, from->rows[k], in + k * bytes);
}

void pieces_share_flags(const struct pieces *self, uint8_t *flags, record_fold *fold)
{
    trade(self, self->moving, self->moving, (struct folding){(char *)flags, 1, fold});
}

/* Up to the leaders and on to the roots, and then back the same way. */
static void pool_at_roots(const struct pieces *self, struct folding up, record_fold *fold_back)
{
    const struct folding back = {up.records, up.bytes, fold_back};
    const uint32_t *followers = self->followers, *end = followers + self->follower_count;
    for (const uint32_t *piece = followers; piece < end; piece++)
        fold_into(up, self->leader[*piece], up.records + *piece * up.bytes);
    trade(self, &self->leaders, &self->roots, up);
    trade(self, &self->roots, &self->leaders, back);
    for (const uint32_t *piece = followers; piece < end; piece++)
        fold_into(back, *piece, up.records + self->leader[*piece] * up.bytes);
}

void pieces_pool(const struct pieces *self, size_t bytes, record_fold *fold)
{
    pool_at_roots(self, (struct folding){self->records, bytes, fold}, NULL);
}

/* Ranks must come in rising order. */
static void append_row(struct neighbours *list, int rank, uint32_t row)
{
    if (list->count == 0 || list->each[list->count - 1].rank != rank)
        list->each[list->count++] = (struct neighbour){rank, list->row_count, 0};
    list->rows[list->row_count++] = row;
    list->each[list->count - 1].end = list->row_count;
}

static void drop_rows(struct neighbours *list, const bool *is_dropped)
{
    const size_t count = list->count;
    list->count = list->row_count = 0;
    for (size_t k = 0; k < count; k++) {
        const struct neighbour each = list->each[k];
        for (size_t at = each.begin; at < each.end; at++)
            if (!is_dropped[list->rows[at]])
                append_row(list, each.rank, list->rows[at]);
    }
}

void pieces_drop(struct pieces *self, const bool *is_dropped)
{
    const size_t count = self->follower_count;
    self->follower_count = 0;
    for (size_t k = 0; k < count; k++)
        if (!is_dropped[self->followers[k]])
            self->followers[self->follower_count++] = self->followers[k];
    drop_rows(&self->leaders, is_dropped);
    drop_rows(&self->roots, is_dropped);
}

/* Its rows are in the buffer after that one. */
static bool open_list(struct pieces *self, struct neighbours *list, size_t index, size_t rows)
{
    list->count = list->row_count = 0;
    return ROOM_FOR(list->each, index, (size_t)ranks_count(self->ranks)) &&
           ROOM_FOR(list->rows, index + 1, rows);
}

/* A label names a piece: its rank is the upper half, and its index the lower. */
struct labelled {
    uint64_t label;
    uint32_t piece;
};

static int rank_of(uint64_t label)
{
    return (int)(label >> 32);
}

static int by_label(const void *left, const void *right)
{
    const struct labelled *a = left, *b = right;
    return (a->label > b->label) - (a->label < b->label);
}

static void follow(struct pieces *self, uint32_t piece, uint32_t leader)
{
    self->leader[piece] = leader;
    self->followers[self->follower_count] = piece;
    self->follower_count += piece != leader;
}

/* Tells each root's rank which of its pieces this one's leaders will speak to. */
static bool list_roots(struct pieces *self, const uint32_t *requests, const int *destinations)
{
    struct received received;
    const bool good = ranks_deliver(self->ranks, requests, destinations, self->leaders.row_count,
                                    sizeof *requests, &received) &&
                      open_list(self, &self->roots, BUFFER_ROOTS, received.count);
    for (int rank = 0; good && rank < ranks_count(self->ranks); rank++)
        for (size_t k = received.first[rank]; k < received.first[rank + 1]; k++)
            append_row(&self->roots, rank, ((const uint32_t *)received.records)[k]);
    received_release(&received);
    return good && reserve_messages(self, self->leaders.row_count + self->roots.row_count);
}

/* Takes the piece that each label names for its root. */
static bool choose_leaders(struct pieces *self, const uint64_t *labels, size_t count)
{
    struct labelled *sorted;
    uint32_t *requests;
    int *destinations;
    if (!ROOM_FOR(sorted, BUFFER_SORTED, count) || !ROOM_FOR(requests, BUFFER_REQUESTS, count) ||
        !ROOM_FOR(destinations, BUFFER_DESTINATIONS, count) ||
        !ROOM_FOR(self->leader, BUFFER_LEADER, count) ||
        !ROOM_FOR(self->followers, BUFFER_FOLLOWERS, count) ||
        !open_list(self, &self->leaders, BUFFER_LEADERS, count))
        return false;
    size_t foreign = 0;
    self->follower_count = 0;
    for (uint32_t piece = 0; piece < count; piece++)
        if (rank_of(labels[piece]) == own_rank(self->ranks))
            follow(self, piece, (uint32_t)labels[piece]);
        else
            sorted[foreign++] = (struct labelled){labels[piece], piece};
    qsort(sorted, foreign, sizeof *sorted, by_label);
    struct neighbours *leaders = &self->leaders;
    for (size_t k = 0; k < foreign; k++) {
        const uint64_t label = sorted[k].label;
        if (k == 0 || label != sorted[k - 1].label) {
            requests[leaders->row_count] = (uint32_t)label;
            destinations[leaders->row_count] = rank_of(label);
            append_row(leaders, rank_of(label), sorted[k].piece);
        }
        follow(self, sorted[k].piece, leaders->rows[leaders->row_count - 1]);
    }
    return list_roots(self, requests, destinations);
}

static void keep_higher(void *into, const void *from)
{
    uint64_t *label = into;
    const uint64_t other = *(const uint64_t *)from;
    *label = other > *label ? other : *label;
}

/* Each piece takes the highest label that its neighbours have, until none changes. That alone would
 * take a round for each piece of a chain. So later rounds also pool the new labels at the pieces
 * that the old ones name, which is the hooking and shortcutting of Shiloach and Vishkin. */
bool pieces_join(struct pieces *self, size_t count)
{
    const size_t plain_rounds = 3; /* most wholes need no more, and these are cheap */
    const struct neighbours *moving = self->moving;
    struct neighbours links;
    uint64_t *labels;
    if (!ROOM_FOR(labels, BUFFER_LABELS, 2 * count) ||
        !open_list(self, &links, BUFFER_LINKS, moving->row_count))
        return false;
    for (const struct neighbour *each = moving->each; each < moving->each + moving->count; each++)
        for (size_t at = each->begin; at < each->end; at++)
            if (self->of_body[moving->rows[at]] != NO_PIECE)
                append_row(&links, each->rank, self->of_body[moving->rows[at]]);
    for (size_t piece = 0; piece < count; piece++)
        labels[piece] = (uint64_t)own_rank(self->ranks) << 32 | piece;
    uint64_t *old = labels + count;
    const struct folding highest = {(char *)labels, sizeof *labels, keep_higher};
    double any = (double)count;
    if (!ranks_most(self->ranks, &any, 1))
        return false;
    self->follower_count = 0;
    self->leaders = self->roots = (struct neighbours){.count = 0};
    for (size_t round = 0; any > 0; round++) {
        memcpy(old, labels, count * sizeof *labels);
        trade(self, &links, &links, highest);
        any = memcmp(old, labels, count * sizeof *labels) != 0;
        if (!ranks_most(self->ranks, &any, 1) ||
            ((any == 0 || round >= plain_rounds) && !choose_leaders(self, old, count)))
            return false;
        if (any > 0 && round >= plain_rounds)
            pool_at_roots(self, highest, keep_higher);
    }
    return true;
}
