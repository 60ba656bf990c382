#include "duplicates.h"

#include "lib/plan/keys.h"

#include <math.h>
#include <string.h>

/* A number for each row's geometry, which swapping a and b does not change. */
static void summarise(const struct contact_table *contacts, struct chunk chunk, float *restrict sum)
{
    static const float slant[MOST_AXES] = {1, 0.57f, 0.31f};
    const struct space *space = contacts->space;
    chunk_buffer buffers[2];
    memset(sum, 0, chunk.count * sizeof *sum);
    for (size_t axis = 0; axis < space->dimensions; axis++) {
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

static inline uint64_t key_of(uint32_t a, uint32_t b, float summary)
{
    uint32_t bits;
    memcpy(&bits, &summary, sizeof bits);
    const uint64_t pair = a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a,
                   mixed = (pair + bits * 0x94d049bb133111ebu) * 0xbf58476d1ce4e5b9u;
    return (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15u;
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
    bool same = MATCH(CONTACT_RA, CONTACT_RB, 1) && MATCH(CONTACT_RB, CONTACT_RA, 1),
         has_normal = false;
    for (size_t axis = 0; same && axis < space->dimensions; axis++) {
        const size_t normal = space->normal[axis], a = space->arm_a[axis], b = space->arm_b[axis];
        same = MATCH(normal, normal, -1) && MATCH(a, b, 1) && MATCH(b, a, 1);
        has_normal |= contact_value(contacts, normal, one) != 0;
    }
    return same && has_normal;
}

bool find_duplicate(struct plan *plan, const struct contact_table *contacts,
                    struct duplicate *found)
{
    /* A hash table. An entry has 1 more than its row, and above that some more bits of the key. */
    const size_t size = 4 * plan->rows + 1;
    const uint32_t row_mask = UINT32_MAX >> __builtin_clz((uint32_t)plan->rows | 1);
    *found = (struct duplicate){.exists = false};
    if (!plan_reserve_sorting(plan, size * sizeof(uint32_t) / (2 * sizeof(struct keyed)) + 1))
        return false;
    uint32_t *table = memset(plan->sorting_room, 0, size * sizeof *table);
    EACH_CHUNK (chunk, ((struct range){0, plan->rows}), 1, PRECISION_SINGLE) {
        float summaries[CHUNK_ROWS];
        uint32_t slots[CHUNK_ROWS], tags[CHUNK_ROWS];
        const uint32_t *a = plan->row_a + chunk.first, *b = plan->row_b + chunk.first;
        summarise(contacts, chunk, summaries);
        for (size_t k = 0; k < chunk.count; k++) {
            const uint64_t key = key_of(a[k], b[k], summaries[k]);
            slots[k] = (uint32_t)((key >> 32) * size >> 32);
            tags[k] = (uint32_t)key & ~row_mask;
            __builtin_prefetch(table + slots[k], 1);
        }
        for (size_t k = 0; k < chunk.count; k++) {
            const size_t row = chunk.first + k;
            size_t slot = slots[k];
            for (; table[slot]; slot = slot + 1 < size ? slot + 1 : 0) {
                const size_t earlier = (table[slot] & row_mask) - 1;
                if ((table[slot] & ~row_mask) == tags[k] &&
                    are_the_same(plan, contacts, earlier, row)) {
                    *found = (struct duplicate){true, plan->row_a[earlier] != a[k], {earlier, row}};
                    return true;
                }
            }
            table[slot] = tags[k] | (uint32_t)(row + 1);
        }
    }
    return true;
}
