/* The main kind takes a whole chunk where it lies, and only the rows of other kinds are copied. */
#include "by_kind.h"

/* Rows of a chunk, and their slots. Past `count` they repeat the last. */
struct picked {
    size_t count, padded;
    uint32_t row[CHUNK_ROWS], slot[CHUNK_ROWS + LOOK_AHEAD];
};

static bool pick_rows(const struct state *state, struct chunk chunk, size_t kind,
                      struct picked *restrict picked)
{
    const struct kind_slots own = state->plan.kind_slots[kind];
    const size_t last = chunk.first + chunk.count, lanes = state->variant.kernel->lanes;
    size_t begin = own.rows_before[chunk.first / ROW_GROUP],
           end = own.rows_before[(last + ROW_GROUP - 1) / ROW_GROUP];
    while (begin < end && own.rows[begin] < chunk.first)
        begin++;
    while (begin < end && own.rows[end - 1] >= last)
        end--;
    const size_t count = end - begin;
    if (count == 0)
        return false;
    picked->count = count;
    picked->padded = (count + lanes - 1) & ~(lanes - 1);
    for (size_t k = 0; k < count; k++) {
        picked->row[k] = own.rows[begin + k] - (uint32_t)chunk.first;
        picked->slot[k] = own.slots[begin + k];
    }
    for (size_t k = count; k < picked->padded; k++) {
        picked->row[k] = picked->row[count - 1];
        picked->slot[k] = picked->slot[count - 1];
    }
    for (size_t k = 0; k < LOOK_AHEAD; k++)
        picked->slot[picked->padded + k] = 0;
    return true;
}

static void gather(enum precision precision, real *restrict to, const real *from,
                   const struct picked *picked)
{
    IN_PRECISION(precision, {
        for (size_t k = 0; k < picked->padded; k++)
            real_put(known, to, k, real_at(known, from, picked->row[k]));
    });
}

static void scatter(enum precision precision, real *restrict to, const real *from,
                    const struct picked *picked)
{
    IN_PRECISION(precision, {
        for (size_t k = 0; k < picked->count; k++)
            real_put(known, to, picked->row[k], real_at(known, from, k));
    });
}

static bool load_picked(const struct state *state, size_t kind, const struct contact_rows *rows,
                        column_mask columns, const struct picked *picked)
{
    const struct contact_store *store = &state->stores[kind];
    /* With tensors no row is round, and a general one may have radii. */
    const column_mask unused = are_several(state->given_kinds)
                                   ? (ROUND_COLUMNS | ARM_COLUMNS) & ~kind_table[kind]->geometry
                                   : 0;
    struct contact_buffers buffers;
    struct contact_rows own;
    for (size_t k = 0; k < CONTACT_COLUMNS; k++)
        own.in[k] = column_of_zeros;
    EACH_COLUMN (column, columns & ~unused) {
        real *buffer = INPUT_BUFFER(&buffers, state->space, column);
        gather(state->precision, buffer, rows->in[column], picked);
        own.in[column] = buffer;
    }
    return store->loops->load(&store->network, &own, picked->slot, picked->padded);
}

bool load_by_kind(const struct state *state, const struct contact_rows *rows, column_mask columns,
                  struct chunk chunk)
{
    const struct plan *plan = &state->plan;
    const struct contact_store *store = &state->stores[plan->main_kind];
    bool good =
        store->loops->load(&store->network, rows, plan->main_slot + chunk.first, chunk.padded);
    struct picked picked;
    EACH_KIND (kind, plan_other_kinds(plan))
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
        scatter(state->precision, rows->out[output], buffers[output], picked);
}

void store_by_kind(const struct state *state, const struct contact_rows *rows, column_mask outputs,
                   struct chunk chunk)
{
    const struct plan *plan = &state->plan;
    const struct contact_store *store = &state->stores[plan->main_kind];
    store->loops->store(&store->network, rows, plan->main_slot + chunk.first, chunk.count);
    struct picked picked;
    EACH_KIND (kind, plan_other_kinds(plan))
        if (pick_rows(state, chunk, kind, &picked))
            store_picked(state, kind, rows, outputs, &picked);
}
