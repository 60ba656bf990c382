#include "duplicates.h"

#include "lib/plan/keys.h"

#include <math.h>
#include <string.h>

/* A number for each row's geometry, which swapping a and b does not change. Arms alone
 * tell a pair's rows apart well enough. */
static void summarise(const struct contact_table *contacts, struct chunk chunk, float *restrict sum)
{
    static const float slant[MOST_AXES] = {1, 0.57f, 0.31f};
    const struct space *space = contacts->space;
    chunk_buffer buffers[2];
    memset(sum, 0, chunk.count * sizeof *sum);
    for (size_t axis = 0; (contacts->given & ROUND_COLUMNS) && axis < space->dimensions; axis++) {
        const float *normal = column_read(contacts->in[space->normal[axis]], chunk, buffers[0]);
        for (size_t k = 0; k < chunk.count; k++)
            sum[k] += slant[axis] * normal[k];
    }
    for (size_t k = 0; k < chunk.count; k++)
        sum[k] = fabsf(sum[k]);
    for (size_t axis = 0; (contacts->given & ARM_COLUMNS) && axis < space->dimensions; axis++) {
        const float *a = column_read(contacts->in[space->arm_a[axis]], chunk, buffers[0]),
                    *b = column_read(contacts->in[space->arm_b[axis]], chunk, buffers[1]);
        for (size_t k = 0; k < chunk.count; k++)
            sum[k] += slant[axis] * (a[k] + b[k]);
    }
}

/* A body may near two parallel faces of the world. But a gap is a difference of lengths, whose
 * rounding depends on which body is a. */
static bool have_one_gap(const struct contact_table *contacts, size_t one, size_t other)
{
    double lengths = 0;
    EACH_COLUMN (k, contacts->given & (ROUND_COLUMNS | ARM_COLUMNS | COLUMN(CONTACT_SEPARATION)))
        lengths += fabs(contact_value(contacts, k, one));
    return fabs(contact_value(contacts, CONTACT_SEPARATION, one) -
                contact_value(contacts, CONTACT_SEPARATION, other)) <= 4 * FLT_EPSILON * lengths;
}

/* A caller may plan before it has the values, so rows with no normal are not the same. */
static bool are_the_same(const struct plan *plan, const struct contact_table *contacts, size_t one,
                         size_t other)
{
    const struct space *space = contacts->space;
    const bool is_reversed = plan->row_a[one] != plan->row_a[other];
    if (plan->row_a[one] != (is_reversed ? plan->row_b : plan->row_a)[other] ||
        plan->row_b[one] != (is_reversed ? plan->row_a : plan->row_b)[other])
        return false;
#define MATCH(column, opposite, sign)                                                              \
    (contact_value(contacts, column, one) ==                                                       \
     (is_reversed ? (sign)*contact_value(contacts, opposite, other)                                \
                  : contact_value(contacts, column, other)))
    bool same = MATCH(CONTACT_RA, CONTACT_RB, 1) && MATCH(CONTACT_RB, CONTACT_RA, 1) &&
                MATCH(CONTACT_BIAS, CONTACT_BIAS, 1),
         has_normal = false;
    for (size_t axis = 0; same && axis < space->dimensions; axis++) {
        const size_t normal = space->normal[axis], a = space->arm_a[axis], b = space->arm_b[axis];
        same = MATCH(normal, normal, -1) && MATCH(a, b, 1) && MATCH(b, a, 1);
        has_normal |= contact_value(contacts, normal, one) != 0;
    }
    return same && has_normal && have_one_gap(contacts, one, other);
}

/* Each row sets a few bits of a Bloom filter, near those of its lower body's neighbours. That
 * clears nearly all of them with no branch and few misses of the cache, in half a hash table's
 * time. */
struct filter_word {
    uint64_t once, twice;
};

enum { ROWS_TO_A_WORD = 4, NEAR = 64 };

struct search {
    const struct plan *plan;
    const struct contact_table *contacts;
    struct filter_word *filter;
    uint64_t words_to_a_body; /* times 2^32 */
    uint32_t *hashes, *suspects;
};

static inline uint32_t lower_body(const struct plan *plan, size_t row)
{
    return plan->row_a[row] < plan->row_b[row] ? plan->row_a[row] : plan->row_b[row];
}

static inline struct filter_word *word_of(struct search search, size_t row)
{
    return search.filter + (lower_body(search.plan, row) * search.words_to_a_body >> 32) +
           search.hashes[row] % NEAR;
}

static inline uint64_t bits_of(uint32_t hash)
{
    return (uint64_t)1 << (hash >> 26) | (uint64_t)1 << (hash >> 20 & 63) |
           (uint64_t)1 << (hash >> 14 & 63);
}

static void fill_filter(struct search search)
{
    const struct plan *plan = search.plan;
    EACH_CHUNK (chunk, ((struct range){0, plan->rows}), 1, PRECISION_SINGLE) {
        float summaries[CHUNK_ROWS];
        summarise(search.contacts, chunk, summaries);
        for (size_t k = 0, row = chunk.first; k < chunk.count; k++, row++) {
            uint32_t summary;
            memcpy(&summary, summaries + k, sizeof summary);
            const uint64_t ends = plan->row_a[row] + plan->row_b[row];
            search.hashes[row] = key_hash(ends << 32 | (summary + lower_body(plan, row)));
            struct filter_word *word = word_of(search, row);
            const uint64_t bits = bits_of(search.hashes[row]);
            word->twice |= (word->once & bits) == bits ? bits : 0;
            word->once |= bits;
        }
    }
}

static size_t list_suspects(struct search search)
{
    size_t count = 0;
    for (size_t row = 0, rows = search.plan->rows; row < rows; row++) {
        const uint64_t twice = word_of(search, row)->twice;
        if (twice && (twice & bits_of(search.hashes[row])) == bits_of(search.hashes[row]))
            search.suspects[count++] = (uint32_t)row;
    }
    return count;
}

/* Their hash table follows them. */
static struct duplicate compare_suspects(struct search search, size_t count)
{
    const size_t size = 2 * count;
    uint32_t *table = memset(search.suspects + count, 0xff, size * sizeof *table);
    for (size_t k = 0; k < count; k++) {
        const uint32_t row = search.suspects[k], hash = search.hashes[row];
        size_t slot = key_hash(hash) % size;
        for (uint32_t earlier; (earlier = table[slot]) != UINT32_MAX; slot = (slot + 1) % size)
            if (search.hashes[earlier] == hash &&
                are_the_same(search.plan, search.contacts, earlier, row))
                return (struct duplicate){
                    true, search.plan->row_a[earlier] != search.plan->row_a[row], {earlier, row}};
        table[slot] = row;
    }
    return (struct duplicate){.exists = false};
}

bool find_duplicate(struct plan *plan, const struct contact_table *contacts,
                    struct duplicate *found)
{
    const size_t rows = plan->rows, words = rows / ROWS_TO_A_WORD + NEAR,
                 bytes = words * sizeof(struct filter_word) + 4 * rows * sizeof(uint32_t);
    *found = (struct duplicate){.exists = false};
    if (!plan_reserve_sorting(plan, bytes / (2 * sizeof(struct keyed)) + 1))
        return false;
    struct filter_word *filter = memset(plan->sorting_room, 0, words * sizeof *filter);
    uint32_t *hashes = (uint32_t *)(filter + words);
    const struct search search = {plan,   contacts,
                                  filter, ((uint64_t)(words - NEAR) << 32) / (plan->bodies + 1),
                                  hashes, hashes + rows};
    fill_filter(search);
    *found = compare_suspects(search, list_suspects(search));
    return true;
}
