/* From where W has blocks to colours, slots and the layout of the blocks. Integers only. */
#include "local.h"

#include "lib/plan/buffers.h"

#include <string.h>

/* So that a count of blocks, and a slot's name, fit in 32 bits. */
#define MOST_BLOCKS ((size_t)1 << 31)

enum {
    BUFFER_STARTS = BUFFER_A,
    BUFFER_COLUMNS = BUFFER_B,
    BUFFER_COLOUR = BUFFER_MARK,
    BUFFER_ROW_STARTS = BUFFER_NUMBER,
    BUFFER_BLOCKS = BUFFER_MANIFOLDS
};

static void copy_indices(const carom_column *column, size_t count, uint32_t *to)
{
    const uint32_t *from = count > 0 ? column_read_indices(column, 0, count, to) : to;
    if (from != to)
        memcpy(to, from, count * sizeof *to);
}

static carom_status check_starts(const uint32_t *starts, const carom_local_problem *problem,
                                 struct error *error)
{
    if (starts[0] != 0)
        return error_set(error, CAROM_BAD_VALUE, local_place("starts", 0),
                         "starts is %.0f; the first must be 0", column_value(&problem->starts, 0));
    for (size_t row = 0; row < problem->count; row++)
        if (starts[row + 1] < starts[row] || starts[row + 1] >= MOST_BLOCKS ||
            starts[row + 1] - starts[row] > problem->count)
            return error_set(error, CAROM_BAD_VALUE, local_place("starts", row),
                             "starts goes from %.0f to %.0f; it must rise by at most the %zu "
                             "contacts, and stay below %zu",
                             column_value(&problem->starts, row),
                             column_value(&problem->starts, row + 1), problem->count, MOST_BLOCKS);
    return CAROM_OK;
}

static carom_status check_row(const struct local_plan *local, const carom_local_problem *problem,
                              size_t row, struct error *error)
{
    const struct place place = local_place("block_columns", row);
    bool has_diagonal = false;
    for (size_t block = local->starts[row]; block < local->starts[row + 1]; block++) {
        const uint32_t column = local->columns[block];
        if (column >= problem->count)
            return error_set(error, CAROM_BAD_VALUE, place,
                             "W has a block in column %.0f, but there are %zu contacts; it must be "
                             "square in blocks",
                             column_value(&problem->block_columns, block), problem->count);
        if (block > local->starts[row] && column <= local->columns[block - 1])
            return error_set(error, CAROM_BAD_VALUE, place,
                             "block_columns goes from %u to %u; within a row it must rise",
                             local->columns[block - 1], column);
        has_diagonal |= column == row;
    }
    return has_diagonal ? CAROM_OK
                        : error_set(error, CAROM_BAD_VALUE, place,
                                    "W has no block on its diagonal, which must be positive");
}

/* A block above the diagonal tells its column's contact the colour of its row's. The lists count
 * blocks from 1, and end in 0. */
struct notice {
    uint32_t colour, next;
};

static bool colour_rows(struct local_plan *local, struct plan *plan)
{
    const size_t rows = plan->rows;
    local->colour = RESERVE(plan, BUFFER_COLOUR, uint32_t, rows, "the colours");
    uint32_t *latest = RESERVE(plan, BUFFER_BODY_SCRATCH, uint32_t, 2 * rows, "the colours");
    struct notice *notices = RESERVE(plan, BUFFER_CONTACT_SCRATCH, struct notice,
                                     (size_t)local->starts[rows] + 1, "the colours");
    if (!local->colour || !latest || !notices)
        return false;
    memset(latest, 0, 2 * rows * sizeof *latest);
    uint32_t *barred_to = latest + rows; /* of each colour: 1 more than a row that cannot have it */
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t block = local->starts[row], colour = 0;
        for (; local->columns[block] < row; block++)
            barred_to[local->colour[local->columns[block]]] = row + 1;
        for (uint32_t k = latest[row]; k > 0; k = notices[k].next)
            barred_to[notices[k].colour] = row + 1;
        while (barred_to[colour] == row + 1)
            colour++;
        local->colour[row] = colour;
        plan->colours = colour < plan->colours ? plan->colours : colour + 1;
        while (++block < local->starts[row + 1]) {
            notices[block] = (struct notice){colour, latest[local->columns[block]]};
            latest[local->columns[block]] = block;
        }
    }
    return true;
}

carom_status local_colour(struct local_plan *local, struct plan *plan,
                          const carom_local_problem *problem, struct error *error)
{
    const size_t rows = problem->count;
    *plan = (struct plan){.rows = rows, .contacts = rows, .kinds = 1, .pool = plan->pool};
    pool_begin(&plan->pool);
    if (!(local->starts = RESERVE(plan, BUFFER_STARTS, uint32_t, rows + 1, "the rows of W")))
        return CAROM_NO_MEMORY;
    local->starts[0] = 0;
    copy_indices(&problem->starts, rows > 0 ? rows + 1 : 0, local->starts);
    carom_status status = check_starts(local->starts, problem, error);
    if (status != CAROM_OK)
        return status;
    const size_t blocks = local->starts[rows];
    if (!(local->columns = RESERVE(plan, BUFFER_COLUMNS, uint32_t, blocks, "the rows of W")))
        return CAROM_NO_MEMORY;
    copy_indices(&problem->block_columns, blocks, local->columns);
    for (size_t row = 0; row < rows && status == CAROM_OK; row++)
        status = check_row(local, problem, row, error);
    return status != CAROM_OK || colour_rows(local, plan) ? status : CAROM_NO_MEMORY;
}

static uint32_t length_of_row(const struct local_plan *local, size_t row)
{
    return local->starts[row + 1] - local->starts[row];
}

/* A counting sort, with room for rows + 1 counts. */
static void list_longest_first(const struct local_plan *local, size_t rows, uint32_t *counts,
                               uint32_t *listed)
{
    memset(counts, 0, (rows + 1) * sizeof *counts);
    for (size_t row = 0; row < rows; row++)
        counts[length_of_row(local, row) - 1]++;
    for (size_t length = rows; length-- > 0;)
        counts[length] += counts[length + 1];
    for (uint32_t row = 0; row < rows; row++)
        listed[counts[length_of_row(local, row)]++] = row;
}

/* Each batch is left empty, with its padding at its beginning. */
static void size_batches(const struct local_plan *local, struct plan *plan)
{
    memset(plan->batches, 0, plan->colours * sizeof *plan->batches);
    for (size_t row = 0; row < plan->rows; row++)
        plan->batches[local->colour[row]].end++;
    for (size_t colour = 0; colour < plan->colours; colour++) {
        struct batch *batch = &plan->batches[colour];
        batch->begin = batch->padding = (uint32_t)plan->slots;
        plan->slots += (batch->end + plan->lanes - 1) / plan->lanes * plan->lanes;
        batch->end = (uint32_t)plan->slots;
    }
    plan->batch_count = plan->colours;
    plan->bodies = plan->slots;
    plan->kind_slots[0].count = (uint32_t)plan->slots;
}

/* A block of slots has as many blocks of W as its longest row, so rows of a length go together. */
static bool give_slots(struct local_plan *local, struct plan *plan)
{
    const char *const purpose = "the contacts' order";
    const size_t rows = plan->rows, lanes = plan->lanes;
    plan->row_slot = RESERVE(plan, BUFFER_SLOT, uint32_t, rows, purpose);
    plan->batches = RESERVE(plan, BUFFER_BATCHES, struct batch, plan->colours, purpose);
    uint32_t *listed = RESERVE(plan, BUFFER_BODY_SCRATCH, uint32_t, 2 * rows + 1, purpose);
    if (!plan->row_slot || !plan->batches || !listed)
        return false;
    size_batches(local, plan);
    size_t *starts = local->row_starts =
        RESERVE(plan, BUFFER_ROW_STARTS, size_t, plan->slots / lanes + 1, purpose);
    if (!starts)
        return false;
    list_longest_first(local, rows, listed + rows, listed);
    for (size_t k = 0; k < rows; k++) {
        const uint32_t row = listed[k], slot = plan->batches[local->colour[row]].padding++;
        plan->row_slot[row] = slot;
        if ((slot & (lanes - 1)) == 0)
            starts[slot / lanes + 1] = length_of_row(local, row) * lanes;
    }
    starts[0] = 0;
    for (size_t k = 0; k < plan->slots / lanes; k++)
        starts[k + 1] += starts[k];
    return true;
}

bool local_arrange(struct local_plan *local, struct state *state, const struct kind_loops *loops)
{
    struct plan *plan = &state->plan;
    const size_t lanes = local->lanes = plan->lanes = loops->local_lanes,
                 dimensions = state->space->dimensions;
    if (!give_slots(local, plan))
        return false;
    const size_t blocks = local_row_start(local, plan->slots),
                 bytes = state_bytes(state, blocks * dimensions * dimensions);
    uint32_t *ends = RESERVE(plan, BUFFER_ENDS, uint32_t, blocks, "the rows of W");
    plan->ends = (struct ends *)ends;
    local->blocks = RESERVE(plan, BUFFER_BLOCKS, char, bytes, "the blocks of W");
    if (!ends || !local->blocks)
        return false;
    memset(local->blocks, 0, bytes);
    for (size_t k = 0; k < blocks; k++)
        ends[k] = (uint32_t)plan_void(plan) * NUMBER_SCALE;
    for (size_t row = 0; row < plan->rows; row++) {
        const size_t slot = plan->row_slot[row];
        uint32_t *end = ends + local_row_start(local, slot) + (slot & (lanes - 1));
        for (size_t block = local->starts[row]; block < local->starts[row + 1]; block++)
            if (local->columns[block] != row)
                *(end += lanes) = plan->row_slot[local->columns[block]] * NUMBER_SCALE;
    }
    return true;
}

void local_attach(const struct local_plan *local, struct state *state)
{
    state->stores[0].network.blocks = local->blocks;
    state->stores[0].network.row_starts = local->row_starts;
    state->load_rows = NULL;
    memset(state->network.state, 0, body_array_bytes(state));
}
