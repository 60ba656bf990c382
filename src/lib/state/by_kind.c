/* The main kind takes a whole chunk where it lies, and only the rows of other kinds are copied. */
#include "by_kind.h"

#include <string.h>

/* Rows of a chunk, and their slots. Past `count` they repeat the last. */
struct picked {
    size_t count, padded;
    uint32_t row[CHUNK_ROWS + 1], slot[CHUNK_ROWS + LOOK_AHEAD];
};

static void pad_slots(uint32_t *slots, size_t count, size_t padded)
{
    for (size_t k = count; k < padded + LOOK_AHEAD; k++)
        slots[k] = slots[count - 1];
}

/* Rows of other kinds get `instead`. */
static void list_main_slots(const struct plan *plan, struct chunk chunk, uint32_t instead,
                            uint32_t *restrict slots)
{
    const uint8_t *kinds = plan->row_kind + chunk.first, main_kind = (uint8_t)plan->main_kind;
    const uint32_t *own = plan->row_slot + chunk.first;
    for (size_t k = 0; k < chunk.count; k++) {
        const uint32_t slot = own[k];
        slots[k] = kinds[k] == main_kind ? slot : instead;
    }
    pad_slots(slots, chunk.count, chunk.padded);
}

static bool pick_rows(const struct state *state, struct chunk chunk, size_t kind,
                      struct picked *picked)
{
    const uint8_t *kinds = state->plan.row_kind + chunk.first;
    const uint8_t *first = memchr(kinds, (int)kind, chunk.count);
    if (!first)
        return false;
    size_t count = 0;
    for (size_t k = (size_t)(first - kinds); k < chunk.count; k++) {
        picked->row[count] = (uint32_t)k;
        count += kinds[k] == kind;
    }
    for (size_t k = 0; k < count; k++)
        picked->slot[k] =
            state->plan.row_slot[chunk.first + picked->row[k]] - state->stores[kind].first_slot;
    const size_t lanes = state->variant.kernel->lanes;
    picked->count = count;
    picked->padded = (count + lanes - 1) & ~(lanes - 1);
    for (size_t k = count; k < picked->padded; k++)
        picked->row[k] = picked->row[count - 1];
    pad_slots(picked->slot, count, picked->padded);
    return true;
}

static unsigned other_kinds(const struct plan *plan)
{
    return plan->kinds & ~(1u << plan->main_kind);
}

static bool load_picked(const struct state *state, size_t kind, const struct contact_rows *rows,
                        column_mask columns, const struct picked *picked)
{
    const struct contact_store *store = &state->stores[kind];
    struct contact_buffers buffers;
    struct contact_rows own = *rows;
    EACH_COLUMN (column, columns) {
        real *to = INPUT_BUFFER(&buffers, state->space, column);
        IN_PRECISION(state->precision, {
            for (size_t k = 0; k < picked->padded; k++)
                real_put(known, to, k, real_at(known, rows->in[column], picked->row[k]));
        });
        own.in[column] = to;
    }
    return store->loops->load(&store->network, &own, picked->slot, picked->padded);
}

bool load_by_kind(const struct state *state, const struct contact_rows *rows, column_mask columns,
                  struct chunk chunk)
{
    const struct plan *plan = &state->plan;
    const struct contact_store *store = &state->stores[plan->main_kind];
    if (!plan->row_kind)
        return store->loops->load(&store->network, rows, plan->row_slot + chunk.first,
                                  chunk.padded);
    struct picked picked;
    const size_t spare =
        store->points * store->network.point_stride + chunk.first / ROWS_PER_SPARE_SLOT;
    list_main_slots(plan, chunk, (uint32_t)spare, picked.slot);
    bool good = store->loops->load(&store->network, rows, picked.slot, chunk.padded);
    EACH_KIND (kind, other_kinds(plan))
        if (pick_rows(state, chunk, kind, &picked))
            good &= load_picked(state, kind, rows, columns, &picked);
    return good;
}

static void store_picked(const struct state *state, size_t kind, const struct contact_rows *rows,
                         column_mask outputs, const struct picked *picked)
{
    const struct contact_store *store = &state->stores[kind];
    chunk_buffer buffers[CONTACT_OUTPUTS];
    struct contact_rows own = *rows;
    EACH_COLUMN (output, outputs)
        own.out[output] = buffers[output];
    store->loops->store(&store->network, &own, picked->slot, picked->count);
    EACH_COLUMN (output, outputs)
        IN_PRECISION(state->precision, {
            for (size_t k = 0; k < picked->count; k++)
                real_put(known, rows->out[output], picked->row[k],
                         real_at(known, own.out[output], k));
        });
}

void store_by_kind(const struct state *state, const struct contact_rows *rows, column_mask outputs,
                   struct chunk chunk)
{
    const struct plan *plan = &state->plan;
    const struct contact_store *store = &state->stores[plan->main_kind];
    if (!plan->row_kind) {
        store->loops->store(&store->network, rows, plan->row_slot + chunk.first, chunk.count);
        return;
    }
    struct picked picked;
    list_main_slots(plan, chunk, 0, picked.slot);
    store->loops->store(&store->network, rows, picked.slot, chunk.count);
    EACH_KIND (kind, other_kinds(plan))
        if (pick_rows(state, chunk, kind, &picked))
            store_picked(state, kind, rows, outputs, &picked);
}
