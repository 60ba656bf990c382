/* Between a caller's local problem and a state. Each function for one contact says what is wrong
 * with it. Threads throw that away, and one thread then looks for the first fault again. */
#include "local.h"

#include <math.h>

enum { MOST_ENTRIES = MOST_AXES * MOST_AXES };

carom_status local_check(const carom_local_problem *problem, struct error *error)
{
    static const char *const inputs[] = {"entries", "q", "friction", "r"}, *const outputs[] = {
                                                                               "out_r", "out_u"};
    carom_status status = struct_check(problem, SIZE_THROUGH(carom_local_problem, out_u),
                                       sizeof *problem, "problem", error);
    if (status != CAROM_OK)
        return status;
    if (problem->dimensions != 2 && problem->dimensions != 3)
        return error_set(error, CAROM_BAD_ARGUMENT, local_place("dimensions", CAROM_NO_ROW),
                         "dimensions is %d; it must be 2 or 3", problem->dimensions);
    if (problem->count > CAROM_MAX_ROWS)
        return error_set(error, CAROM_BAD_ARGUMENT, local_place("count", CAROM_NO_ROW),
                         "count is %zu; the limit is %zu", problem->count, CAROM_MAX_ROWS);
    if (problem->count == 0)
        return CAROM_OK;
    const carom_column *const in[] = {&problem->entries, &problem->q, &problem->friction,
                                      &problem->r};
    const carom_output *const out[] = {&problem->out_r, &problem->out_u};
    struct listing list = {
        "problem", problem->count * (size_t)problem->dimensions, in, out, inputs, outputs, 0, 0};
    for (size_t k = 0; k < sizeof in / sizeof(void *); k++)
        list.given |= in[k]->data ? COLUMN(k) : 0;
    for (size_t k = 0; k < sizeof out / sizeof(void *); k++)
        list.wanted |= out[k]->data ? COLUMN(k) : 0;
    status = indices_check(&problem->starts, "problem", "starts", error);
    if (status == CAROM_OK)
        status = indices_check(&problem->block_columns, "problem", "block_columns", error);
    return status == CAROM_OK ? columns_check(list, COLUMNS(0, 1), error) : status;
}

/* Up to MOST_ENTRIES rows, as the solver's precision has them. Returns how many come before the
 * first that is not finite. */
__attribute__((always_inline)) static inline size_t read_reals(const carom_column *column,
                                                               size_t first, size_t count,
                                                               enum precision precision, double *to)
{
    union {
        float singles[MOST_ENTRIES];
        double doubles[MOST_ENTRIES];
    } buffer;
    const real *from = column_read(column, (struct chunk){first, count, count, precision}, &buffer);
    size_t k = 0;
    while (k < count && isfinite(to[k] = real_at(precision, from, k)))
        k++;
    return k;
}

static bool has_index(const carom_column *column, size_t row, uint32_t planned)
{
    uint32_t buffer;
    return *column_read_indices(column, row, 1, &buffer) == planned;
}

static carom_status check_pattern(const struct local_transfer *transfer, size_t row,
                                  struct error *error)
{
    const struct local_plan *plan = transfer->plan;
    const carom_local_problem *problem = transfer->problem;
    const char *moved = has_index(&problem->starts, row, plan->starts[row]) &&
                                has_index(&problem->starts, row + 1, plan->starts[row + 1])
                            ? NULL
                            : "starts";
    for (size_t block = plan->starts[row]; !moved && block < plan->starts[row + 1]; block++)
        moved = has_index(&problem->block_columns, block, plan->columns[block]) ? NULL
                                                                                : "block_columns";
    return moved ? error_set(error, CAROM_STALE_PLAN, local_place(moved, row),
                             "%s has changed since the plan; call carom_plan_local again", moved)
                 : CAROM_OK;
}

static carom_status check_diagonal(const struct state *state, size_t row, const double *block,
                                   double friction, struct error *error)
{
    const size_t d = state->space->dimensions;
    const double tiny = precision_min(state->precision), one = block[d + 1],
                 other = block[d * d - 1];
    if (block[0] < tiny)
        return error_set(error, CAROM_BAD_VALUE, local_place("entries", row),
                         "W's diagonal is %.8g along the normal; it must be positive, and at "
                         "least %.2g in %s precision",
                         block[0], tiny, precision_name(state->precision));
    /* Without friction, no impulse is ever asked of the tangents. */
    if (one < 0 || other < 0 || (friction > 0 && one < tiny && other < tiny))
        return error_set(error, CAROM_BAD_VALUE, local_place("entries", row),
                         "W's diagonal is %.8g along a tangent; it must be positive, or may be 0 "
                         "without friction",
                         fmin(one, other));
    return CAROM_OK;
}

__attribute__((always_inline)) static inline carom_status
load_blocks(const struct local_transfer *transfer, size_t row, size_t d, enum precision precision,
            double friction, struct error *error)
{
    const struct local_plan *plan = transfer->plan;
    const carom_column *given = &transfer->problem->entries;
    const size_t slot = transfer->state->plan.row_slot[row], lanes = plan->lanes,
                 first = local_row_start(plan, slot);
    size_t latest = first;
    for (size_t block = plan->starts[row]; block < plan->starts[row + 1]; block++) {
        double entries[MOST_ENTRIES];
        const size_t good = read_reals(given, block * d * d, d * d, precision, entries);
        if (good < d * d)
            return error_set(error, CAROM_BAD_VALUE, local_place("entries", row),
                             "W's block in column %u has %.8g at (%zu, %zu); it must be finite in "
                             "%s precision",
                             plan->columns[block], column_value(given, block * d * d + good),
                             good / d, good % d, precision_name(precision));
        const bool is_own = plan->columns[block] == row;
        if (is_own && check_diagonal(transfer->state, row, entries, friction, error) != CAROM_OK)
            return CAROM_BAD_VALUE;
        const size_t to = (is_own ? first : (latest += lanes)) * d * d + (slot & (lanes - 1));
        for (size_t k = 0; k < d * d; k++)
            real_put(precision, plan->blocks, to + k * lanes, entries[k]);
    }
    return CAROM_OK;
}

static carom_status read_vector(const struct state *state, const carom_column *column,
                                const char *name, size_t row, double *to, struct error *error)
{
    const size_t d = state->space->dimensions,
                 good = read_reals(column, row * d, d, state->precision, to);
    return good == d ? CAROM_OK
                     : error_set(error, CAROM_BAD_VALUE, local_place(name, row),
                                 "%s has %.8g along %s; it must be finite in %s precision", name,
                                 column_value(column, row * d + good),
                                 good == 0 ? "the normal" : "a tangent",
                                 precision_name(state->precision));
}

static carom_status load_contact(const struct local_transfer *transfer, size_t row,
                                 struct error *error)
{
    const struct state *state = transfer->state;
    const carom_local_problem *problem = transfer->problem;
    struct local_contact contact = {.friction = column_value(&problem->friction, row)};
    if (!(contact.friction >= 0))
        return error_set(error, CAROM_BAD_VALUE, local_place("friction", row),
                         "friction is %.8g; it must be 0 or more", contact.friction);
    carom_status status = check_pattern(transfer, row, error);
    if (status == CAROM_OK)
        status = read_vector(state, &problem->q, "q", row, contact.q, error);
    if (status == CAROM_OK && transfer->is_warm)
        status = read_vector(state, &problem->r, "r", row, contact.r, error);
    if (status != CAROM_OK)
        return status;
    const struct point at = point_of_row(state, row);
    at.store->loops->put_local(&at.store->network, at.slot, &contact);
    IN_PRECISION(state->precision,
                 status = problem->dimensions == 3
                              ? load_blocks(transfer, row, 3, known, contact.friction, error)
                              : load_blocks(transfer, row, 2, known, contact.friction, error));
    return status;
}

struct local_contact local_results(const struct state *state, size_t row)
{
    const struct point at = point_of_row(state, row);
    struct local_contact found = {.friction = 0};
    at.store->loops->get_local(&at.store->network, at.slot, &found);
    return found;
}

static carom_status refuse_overflow(const struct state *state, size_t row, struct error *error)
{
    return error_set(error, CAROM_OVERFLOW, local_place("", row),
                     "r or u grew past %s precision; use units nearer 1, and see that W is "
                     "positive semi-definite",
                     precision_name(state->precision));
}

static carom_status test_results(const struct local_transfer *transfer, size_t row,
                                 struct error *error)
{
    const struct local_contact found = local_results(transfer->state, row);
    const carom_local_problem *problem = transfer->problem;
    for (int k = 0; k < 2 * problem->dimensions; k++) {
        const carom_output *output = k % 2 ? &problem->out_u : &problem->out_r;
        const char *name = k % 2 ? "out_u" : "out_r";
        const double value = (k % 2 ? found.u : found.r)[k / 2];
        if (!isfinite(value))
            return refuse_overflow(transfer->state, row, error);
        if (output->data && output->type == CAROM_FLOAT && isinf((float)value))
            return error_set(error, CAROM_OVERFLOW, local_place(name, row),
                             "%s would be %.8g, which is too large for a float; give it doubles",
                             name, value);
    }
    return CAROM_OK;
}

static carom_status store_contact(const struct local_transfer *transfer, size_t row,
                                  struct error *error)
{
    (void)error;
    const struct local_contact found = local_results(transfer->state, row);
    const size_t d = transfer->state->space->dimensions;
    output_write(&transfer->problem->out_r, row * d, d, PRECISION_DOUBLE, found.r);
    output_write(&transfer->problem->out_u, row * d, d, PRECISION_DOUBLE, found.u);
    return CAROM_OK;
}

struct contact_job {
    const struct local_transfer *transfer;
    carom_status (*work)(const struct local_transfer *transfer, size_t row, struct error *error);
};

static bool run_rows(const struct contact_job *job, struct range rows, struct error *error)
{
    while (rows.begin < rows.end && job->work(job->transfer, rows.begin, error) == CAROM_OK)
        rows.begin++;
    return rows.begin == rows.end;
}

static bool run_share(struct range rows, void *job)
{
    struct error ignored;
    return run_rows(job, rows, &ignored);
}

static bool run_all(struct contact_job job, struct dispatcher *dispatcher)
{
    return dispatch_range(dispatcher, job.transfer->state->plan.rows, CHUNK_ROWS, run_share, &job);
}

bool local_load(struct local_transfer *transfer, struct dispatcher *dispatcher)
{
    transfer->state->prepared = false;
    return run_all((struct contact_job){transfer, load_contact}, dispatcher) &&
           state_prepare(transfer->state, dispatcher);
}

static double find_velocities(const struct contact_store *store, struct batch batch, void *context)
{
    (void)context;
    store->loops->find_velocities(&store->network, batch.begin, batch.end);
    return 0;
}

void local_find_velocities(const struct state *state)
{
    for (size_t k = 0; k < state->plan.batch_count; k++)
        find_velocities(state->stores, state->plan.batches[k], NULL);
}

bool local_store(struct local_transfer *transfer, struct dispatcher *dispatcher)
{
    state_visit_all(transfer->state, dispatcher, find_velocities, NULL);
    return run_all((struct contact_job){transfer, test_results}, dispatcher) &&
           run_all((struct contact_job){transfer, store_contact}, dispatcher);
}

carom_status local_explain(const struct local_transfer *transfer, struct error *error)
{
    const struct state *state = transfer->state;
    const struct range rows = {0, state->plan.rows};
    if (state->prepared)
        local_find_velocities(state);
    return run_rows(&(struct contact_job){transfer, state->prepared ? test_results : load_contact},
                    rows, error)
               ? refuse_overflow(state, CAROM_NO_ROW, error)
               : error->public.status;
}
