/* Finds the pairs of bodies whose rows lie on several ranks, and chooses who takes each. */
#include "migration.h"

#include "lib/plan/keys.h"
#include "lib/ranks/buckets.h"
#include "lib/state/diagnose.h"

/* A row whose two bodies another rank may have too. */
struct claim {
    uint64_t low, high; /* their ids */
    uint32_t row : 31, is_reversed : 1;
    int rank;
};

/* The taker solves the giver's `row` just after its own `kept`, which has the same bodies. */
struct move {
    uint32_t bucket; /* the other rank; for the taker, plus the count of ranks */
    uint32_t row, kept : 31, is_reversed : 1;
};

static size_t list_claims(const struct ranks *ranks, const struct sharing *sharing, size_t bodies,
                          const struct contact_table *contacts, struct claim *claims, int *homes)
{
    const uint32_t world = contacts->world == CAROM_NO_WORLD ? 0 : (uint32_t)bodies + 1;
    const uint8_t *flags = sharing->flags;
    size_t count = 0;
#define ID_OF(end) ((end) < bodies ? sharing->ids[end] : UINT64_MAX)
#define IS_SHARED(end) ((end) < bodies ? flags[end] & BODY_IS_SHARED : world && (end) == world)
    EACH_CHUNK (chunk, ((struct range){0, contacts->count}), 1, PRECISION_SINGLE) {
        uint32_t buffers[2][CHUNK_ROWS];
        const uint32_t *a = read_ends(contacts->a, contacts->world, chunk, world, buffers[0]),
                       *b = read_ends(contacts->b, contacts->world, chunk, world, buffers[1]);
        for (size_t k = 0; k < chunk.count; k++) {
            if (!IS_SHARED(a[k]) || !IS_SHARED(b[k]) || a[k] == b[k])
                continue;
            const uint64_t id_a = ID_OF(a[k]), id_b = ID_OF(b[k]);
            const bool is_reversed = id_a > id_b;
            /* By either id alone, one rank would hear of all that touches a floor. */
            homes[count] = home_of(ranks, id_a + id_b);
            claims[count++] =
                (struct claim){is_reversed ? id_b : id_a, is_reversed ? id_a : id_b,
                               (uint32_t)(chunk.first + k), is_reversed, own_rank(ranks)};
        }
    }
    return count;
}

static bool send_claims(struct ranks *ranks, const struct sharing *sharing, size_t bodies,
                        const struct contact_table *contacts, struct received *received)
{
    /* Most of this room is never touched. */
    const size_t most = sharing->lower.count + sharing->higher.count > 0 ? contacts->count : 0;
    struct claim *claims = ranks_allocate(ranks, most * sizeof *claims);
    int *homes = claims ? ranks_allocate(ranks, most * sizeof *homes) : NULL;
    const size_t count =
        homes && most > 0 ? list_claims(ranks, sharing, bodies, contacts, claims, homes) : 0;
    const bool good = homes && ranks_deliver(ranks, claims, homes, count, sizeof *claims, received);
    free(claims);
    free(homes);
    return good;
}

static uint32_t hash_of_pair(const struct claim *claim, int salt)
{
    return key_hash(claim->low * 0x9e3779b97f4a7c15u + claim->high + ((uint64_t)salt << 40));
}

#define NO_HOST SIZE_MAX

/* A pair's entry in a hash table of claims. */
static size_t *host_of(size_t *kept_claims, size_t size, const struct claim *claims,
                       struct claim claim)
{
    size_t slot = hash_of_pair(&claim, 0) % size;
    while (kept_claims[slot] != NO_HOST && (claims[kept_claims[slot]].low != claim.low ||
                                            claims[kept_claims[slot]].high != claim.high))
        slot = slot + 1 < size ? slot + 1 : 0;
    return kept_claims + slot;
}

/* The ranks of a pair draw lots for it, which keeps their shares even. Each move is listed for its
 * giver and for its taker. */
static size_t list_moves(int ranks, const struct received *received, size_t *kept_claims,
                         size_t size, struct move *moves, int *to)
{
    const struct claim *claims = received->records, *end = claims + received->count;
    memset(kept_claims, 0xff, size * sizeof *kept_claims);
    for (const struct claim *claim = claims; claim < end; claim++) {
        size_t *kept = host_of(kept_claims, size, claims, *claim);
        if (*kept == NO_HOST ||
            hash_of_pair(claim, 1 + claim->rank) > hash_of_pair(claim, 1 + claims[*kept].rank))
            *kept = (size_t)(claim - claims);
    }
    size_t count = 0;
    for (const struct claim *claim = claims; claim < end; claim++) {
        const struct claim *kept = claims + *host_of(kept_claims, size, claims, *claim);
        for (int takes = 0; takes < 2 && kept->rank != claim->rank; takes++) {
            to[count] = takes ? kept->rank : claim->rank;
            moves[count++] =
                (struct move){(uint32_t)(takes ? ranks + claim->rank : kept->rank), claim->row,
                              kept->row, claim->is_reversed != kept->is_reversed};
        }
    }
    return count;
}

static bool send_moves(struct ranks *ranks, const struct received *claims,
                       struct received *received)
{
    const size_t size = 2 * claims->count + 1;
    size_t *kept_claims = ranks_allocate(ranks, size * sizeof *kept_claims);
    struct move *moves = kept_claims ? ranks_allocate(ranks, size * sizeof *moves) : NULL;
    int *to = moves ? ranks_allocate(ranks, size * sizeof *to) : NULL;
    const size_t count =
        to ? list_moves(ranks_count(ranks), claims, kept_claims, size, moves, to) : 0;
    free(kept_claims);
    const bool good = to && (!on_any_rank(ranks, count > 0) ||
                             ranks_deliver(ranks, moves, to, count, sizeof *moves, received));
    free(moves);
    free(to);
    return good && !ranks->has_stopped;
}

/* Both ranks of a move hear of it from one home, so their lists have the same order. */
static bool list_moved_rows(struct migration *migration, struct ranks *ranks, bool leave,
                            const struct move *moves, size_t count,
                            const struct contact_table *contacts)
{
    struct moved_rows *side = leave ? &migration->leaving : &migration->arrivals;
    struct neighbours *list = &side->list;
    const size_t all = (size_t)ranks_count(ranks), most = count < all ? count : all;
    list->each = ranks_reserve(
        ranks, &migration->pool, leave ? MIGRATION_LEAVING : MIGRATION_ARRIVALS,
        most * sizeof *list->each + count * (sizeof *side->each + sizeof *list->rows));
    if (!list->each)
        return false;
    side->each = (struct moved_row *)(list->each + most);
    list->rows = (uint32_t *)(side->each + count);
    for (size_t k = 0; k < count; k++) {
        const int rank = (int)(moves[k].bucket % all);
        const uint32_t row = leave ? moves[k].row : moves[k].kept;
        const bool swaps = !leave && moves[k].is_reversed;
        neighbours_add(list, rank, moves[k].row);
        side->each[k] = (struct moved_row){
            contact_index(contacts, swaps ? contacts->b : contacts->a, row),
            contact_index(contacts, swaps ? contacts->a : contacts->b, row), row};
    }
    return true;
}

/* Each arrival follows the row that was kept, for rows that tie are sorted far sooner if they are
 * neighbours. */
static bool order_rows(struct migration *migration, struct ranks *ranks)
{
    const struct moved_rows *leaving = &migration->leaving, *arrivals = &migration->arrivals;
    const size_t rows = migration->rows, own_rows = migration->splice.own_rows,
                 blocks = rows / SPLICE_BLOCK + 1;
    uint32_t *source = ranks_reserve(ranks, &migration->pool, MIGRATION_SOURCES,
                                     rows * sizeof *source + blocks),
             *next = source ? ranks_allocate(ranks, own_rows * sizeof *next) : NULL;
    if (!next)
        return false;
    /* At first, how many rows each of the caller's stands for. */
    for (size_t row = 0; row < own_rows; row++)
        next[row] = 1;
    for (size_t k = 0; k < leaving->list.row_count; k++)
        next[leaving->each[k].row] = 0;
    for (size_t k = 0; k < arrivals->list.row_count; k++)
        next[arrivals->each[k].row]++;
    uint8_t *has_seam = memset(source + rows, 0, blocks);
    for (uint32_t row = 0, place = 0; row < own_rows; row++) {
        const uint32_t count = next[row];
        if (count > 0)
            source[place] = row;
        else
            has_seam[place / SPLICE_BLOCK] = 1;
        next[row] = place + 1;
        place += count;
    }
    for (size_t k = 0; k < arrivals->list.row_count; k++) {
        const uint32_t place = next[arrivals->each[k].row]++;
        source[place] = (uint32_t)(own_rows + k);
        has_seam[place / SPLICE_BLOCK] = 1;
    }
    free(next);
    migration->splice.source = source;
    migration->splice.has_seam = has_seam;
    return true;
}

static carom_status follow_moves(struct migration *migration, struct ranks *ranks,
                                 const struct received *received,
                                 const struct contact_table *contacts, struct error *error)
{
    const size_t all = (size_t)ranks_count(ranks), count = received->count;
    struct move *moves = SORTED_BY(ranks, struct move, bucket, received->records, count, 2 * all);
    size_t leaving = 0;
    while (moves && leaving < count && moves[leaving].bucket < all)
        leaving++;
    const bool good =
        moves && list_moved_rows(migration, ranks, true, moves, leaving, contacts) &&
        list_moved_rows(migration, ranks, false, moves + leaving, count - leaving, contacts);
    free(moves);
    if (!good)
        return ranks_stopped(error);
    migration->rows = contacts->count - leaving + (count - leaving);
    if (migration->rows > CAROM_MAX_ROWS)
        return error_set(
            error, CAROM_BAD_ARGUMENT, (struct place){"contacts", "count", CAROM_NO_ROW},
            "count is %zu, and %zu with other ranks' rows between the same bodies; the "
            "limit is %zu",
            contacts->count, migration->rows, CAROM_MAX_ROWS);
    return order_rows(migration, ranks) ? CAROM_OK : ranks_stopped(error);
}

carom_status migration_plan(struct migration *migration, struct ranks *ranks,
                            const struct sharing *sharing, const struct body_table *bodies,
                            const struct contact_table *contacts, struct error *error)
{
    migration->leaving.list = migration->arrivals.list = (struct neighbours){.count = 0};
    migration->rows = migration->splice.own_rows = contacts->count;
    struct received claims = {.count = 0}, moves = {.count = 0};
    const bool good = send_claims(ranks, sharing, bodies->count, contacts, &claims) &&
                      send_moves(ranks, &claims, &moves);
    received_release(&claims);
    const carom_status status = !good ? ranks_stopped(error)
                                : moves.count > 0
                                    ? follow_moves(migration, ranks, &moves, contacts, error)
                                    : CAROM_OK;
    received_release(&moves);
    return status;
}
