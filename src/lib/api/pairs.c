/* carom_solve_pairs: each thread streams through its share of the rows. */
#include "lib/state/diagnose.h"
#include "solver.h"

#include "lib/machine/float_mode.h"

#include <math.h>

struct stream {
    const struct kernel *kernel;
    struct body_table sides[2];
    struct contact_table contacts;
    double bounce_below;
    bool simple, measures_energy;
    bool direct;  /* no column needs a buffer */
    bool narrows; /* an output may be too narrow for its result, so none is written before a test */
    atomic_size_t bad_rows, first_bad_row;
    double energy_before, energy_after;
};

struct pair_buffers {
    struct body_buffers sides[2];
    struct contact_buffers contacts;
};

static struct body_rows *side_of(struct pair_rows *rows, size_t side)
{
    return side == 0 ? &rows->a : &rows->b;
}

static void add_energy(struct stream *stream, const struct body_rows *rows, size_t k)
{
    const struct space *space = stream->contacts.space;
    const enum precision precision = stream->contacts.precision;
    const real *const *inertia =
        rows->in + (space == &space_3d ? BODY_INV_INERTIA_XX : BODY_INV_INERTIA);
    const double m = real_at(precision, rows->in[BODY_INV_MASS], k);
    double before[MOST_VELOCITIES], after[MOST_VELOCITIES], tensor[TENSOR_ENTRIES];
    for (size_t axis = 0; axis < space->velocities; axis++) {
        before[axis] = real_at(precision, rows->in[space->velocity[axis]], k);
        after[axis] = real_at(precision, rows->out[space->out_velocity[axis]], k);
    }
    for (size_t entry = 0; entry < TENSOR_ENTRIES; entry++)
        tensor[entry] = real_at(precision, inertia[entry], k);
    stream->energy_before += kinetic_energy(space, before, m, tensor, precision);
    stream->energy_after += kinetic_energy(space, after, m, tensor, precision);
}

static void write_side(const struct body_table *table, const struct body_rows *rows,
                       struct body_buffers *buffers, size_t first, size_t count)
{
    bool buffered = false;
    EACH_COLUMN (k, table->wanted)
        buffered |= rows->out[k] == OUTPUT_BUFFER(buffers, table->space, k);
    if (!buffered)
        return;
    const struct chunk chunk = {first, count, count, table->precision};
    uint8_t roles[CHUNK_ROWS];
    roles_of_rows(table, chunk, rows, roles);
    write_bodies(table, false, rows->out, chunk, roles);
}

static const struct kind_loops *loops_of(const struct stream *stream, const struct kernel *kernel)
{
    const struct contact_table *contacts = &stream->contacts;
    return loops_for(kernel, contacts->model, contacts->precision, first_kind(contacts->kinds));
}

static size_t pairs_that_fit(const struct stream *stream, struct pair_rows *rows,
                             struct chunk chunk, struct error *error)
{
    for (size_t side = 0; side < 2; side++) {
        const struct body_table *table = &stream->sides[side];
        chunk.count = bodies_that_fit(table, narrow_body_outputs(table), side_of(rows, side)->out,
                                      chunk, error);
    }
    return contacts_that_fit(&stream->contacts, narrow_contact_outputs(&stream->contacts),
                             rows->contacts.out, chunk, error);
}

/* Returns the rows solved, which end before the first bad one, or before its block. `error` is
 * null, or is told of a result that is too large for its output. */
static size_t solve_chunk(struct stream *stream, const struct kernel *kernel, struct chunk chunk,
                          struct error *error)
{
    const struct space *space = stream->contacts.space;
    struct pair_buffers buffers;
    struct pair_rows rows;
    rows.bounce_below = stream->bounce_below;
    rows.simple = stream->simple;
    read_contacts(&stream->contacts, chunk, &buffers.contacts, &rows.contacts);
    EACH_COLUMN (k, space->contact_outputs & ~STEP_OUTPUTS) {
        real *buffer = OUTPUT_BUFFER(&buffers.contacts, space, k);
        rows.contacts.out[k] =
            stream->narrows ? buffer : output_target(stream->contacts.out[k], chunk, buffer);
    }
    for (size_t side = 0; side < 2; side++) {
        const struct body_table *table = &stream->sides[side];
        read_bodies(table, chunk, &buffers.sides[side], side_of(&rows, side));
        EACH_COLUMN (k, space->body_outputs & ~MOVE_OUTPUTS) {
            /* The energy needs the old velocities beside the new. */
            real *buffer = OUTPUT_BUFFER(&buffers.sides[side], space, k);
            side_of(&rows, side)->out[k] = stream->measures_energy || stream->narrows
                                               ? buffer
                                               : output_target(table->out[k], chunk, buffer);
        }
    }

    size_t solved = loops_of(stream, kernel)->solve_pairs(&rows, chunk.padded);
    solved = solved < chunk.count ? solved : chunk.count;
    if (stream->narrows)
        solved = pairs_that_fit(stream, &rows, (struct chunk){chunk.first, .count = solved}, error);

    for (size_t k = 0; stream->measures_energy && k < solved; k++) {
        add_energy(stream, &rows.a, k);
        add_energy(stream, &rows.b, k);
    }
    for (size_t side = 0; side < 2; side++)
        write_side(&stream->sides[side], side_of(&rows, side), &buffers.sides[side], chunk.first,
                   solved);
    EACH_COLUMN (k, stream->contacts.wanted)
        output_write(stream->contacts.out[k], chunk.first, solved, chunk.precision,
                     rows.contacts.out[k]);
    return solved;
}

static inline void point_at_inputs(const real **in, size_t columns,
                                   const carom_column *const *given, column_mask mask,
                                   size_t offset)
{
    for (size_t k = 0; k < columns; k++)
        in[k] = column_of_zeros;
    EACH_COLUMN (k, mask)
        in[k] = (const char *)given[k]->data + offset;
}

static inline void point_at_outputs(real **out, const carom_output *const *wanted, column_mask mask,
                                    size_t offset)
{
    EACH_COLUMN (k, mask)
        out[k] = (char *)wanted[k]->data + offset;
}

/* The same for a direct stream. A small call would spend a tenth of its time on the buffers. */
static size_t solve_in_place(const struct stream *stream, const struct kernel *kernel,
                             struct chunk chunk)
{
    const size_t offset = chunk.first * precision_bytes(chunk.precision);
    const struct contact_table *contacts = &stream->contacts;
    struct pair_rows rows;
    rows.bounce_below = stream->bounce_below;
    rows.simple = stream->simple;
    point_at_inputs(rows.contacts.in, CONTACT_COLUMNS, contacts->in, contacts->given, offset);
    point_at_outputs(rows.contacts.out, contacts->out, contacts->wanted, offset);
    for (size_t side = 0; side < 2; side++) {
        const struct body_table *table = &stream->sides[side];
        struct body_rows *own = side_of(&rows, side);
        point_at_inputs(own->in, BODY_COLUMNS, table->in, table->given, offset);
        point_at_outputs(own->out, table->out, table->wanted, offset);
        EACH_COLUMN (k, DIAGONAL_COLUMNS & table->space->body_columns)
            own->in[k] = own->in[BODY_INV_INERTIA];
    }
    return loops_of(stream, kernel)->solve_pairs(&rows, chunk.count);
}

static void note_bad_row(struct stream *stream, size_t row)
{
    atomic_fetch_add(&stream->bad_rows, 1);
    size_t first = atomic_load(&stream->first_bad_row);
    while (row < first && !atomic_compare_exchange_weak(&stream->first_bad_row, &first, row))
        continue;
}

static bool solve_part(struct part *part, void *context)
{
    struct stream *stream = context;
    const size_t lanes = stream->kernel->lanes;
    struct range share = team_share(&part->share, stream->contacts.count, MAX_LANES);
    for (size_t row = share.begin; row < share.end;) {
        struct chunk chunk =
            chunk_at(row, share.end, lanes,
                     stream->direct ? LONG_CHUNK_ROWS : chunk_rows_in(stream->contacts.space),
                     stream->contacts.precision);
        /* Padding a ragged end means copying every column, which costs more than a few rows do. */
        bool ragged = stream->direct && chunk.count < lanes;
        if (stream->direct)
            chunk.count = chunk.padded = ragged ? chunk.count : chunk.count & ~(lanes - 1);
        size_t solved =
            stream->direct
                ? solve_in_place(stream, ragged ? kernel_table[0] : stream->kernel, chunk)
                : solve_chunk(stream, stream->kernel, chunk, NULL);
        row += solved;
        if (solved == chunk.count)
            continue;
        /* The scalar kernel picks the good rows out of the block. */
        for (size_t end = row + lanes < share.end ? row + lanes : share.end; row < end; row++)
            if (solve_chunk(stream, kernel_table[0], (struct chunk){row, 1, 1, chunk.precision},
                            NULL) == 0)
                note_bad_row(stream, row);
    }
    return true;
}

static void lead(struct dispatcher *dispatcher, void *stream)
{
    dispatch_job(dispatcher, solve_part, stream);
}

static carom_status explain(struct stream *stream, size_t row, struct error *error)
{
    float_mode mode;
    float_mode_enter(&mode);
    const struct body_table *a = &stream->sides[0], *b = &stream->sides[1];
    carom_status status = diagnose_body(a, row, error);
    if (status == CAROM_OK)
        status = diagnose_body(b, row, error);
    if (status == CAROM_OK)
        status = diagnose_contact(&stream->contacts, row, error);
    if (status == CAROM_OK && stream->narrows) {
        solve_chunk(stream, kernel_table[0], (struct chunk){row, 1, 1, a->precision}, error);
        status = error->public.status;
    }
    if (status == CAROM_OK)
        status = report_overflow(row, a->precision, error);
    float_mode_leave(&mode);
    return status;
}

static carom_status open_pairs(struct stream *stream, const carom_pairs *pairs,
                               enum precision precision, struct error *error)
{
    carom_status status =
        pair_tables_open(stream->sides, &stream->contacts, pairs, precision, error);
    if (status == CAROM_OK)
        status = take_model(false, stream->sides, 2, &stream->contacts, error);
    if (status != CAROM_OK)
        return status;

    const struct contact_table *contacts = &stream->contacts;
    const struct space *space = contacts->space;
    const column_mask rare = WARM_COLUMNS | SURFACE_COLUMNS | SOLVE_COLUMNS;
    stream->simple = !(contacts->given & rare) && stream->bounce_below == INFINITY;
    stream->direct = !stream->measures_energy &&
                     are_plain_arrays(contacts->in, contacts->given, contacts->out,
                                      space->contact_outputs & ~STEP_OUTPUTS, precision);
    stream->narrows = narrow_contact_outputs(contacts);
    for (size_t side = 0; side < 2; side++) {
        const struct body_table *table = &stream->sides[side];
        stream->narrows |= narrow_body_outputs(table) != 0;
        stream->simple &= !(table->given & KICK_COLUMNS);
        /* A tensor's largest entry needs a buffer. */
        stream->direct &=
            !has_tensors(table) && are_plain_arrays(table->in, table->given, table->out,
                                                    space->body_outputs & ~MOVE_OUTPUTS, precision);
    }
    return outputs_check(&stream->sides[0], &stream->sides[1], contacts, error);
}

carom_status carom_solve_pairs(carom_solver *solver, const carom_pairs *pairs,
                               carom_outcome *outcome)
{
    if (!admits(solver))
        return carom_last_error(solver)->status;
    struct stream stream; /* its tables are too large to clear for each call */
    stream.bounce_below = solver->bounce_below;
    stream.measures_energy = solver->measures_energy;
    stream.energy_before = stream.energy_after = 0;
    atomic_init(&stream.bad_rows, 0);
    atomic_init(&stream.first_bad_row, CAROM_NO_ROW);
    carom_status status = open_pairs(&stream, pairs, solver->precision, &solver->error);
    if (status == CAROM_OK)
        status = outcome_check(outcome, &solver->error);
    if (status != CAROM_OK)
        return status;

    const struct demand demand = {stream.contacts.model, solver->precision, stream.contacts.kinds};
    struct variant variant = choose_for_pairs(&solver->selector, stream.contacts.count, demand);
    status = check_kernel(solver, variant.kernel, demand);
    if (status != CAROM_OK)
        return status;
    if (stream.measures_energy) /* its sums must not depend on the threads */
        variant.threads = solver->selector.latest_choice.variant.threads = 1;
    stream.kernel = variant.kernel;
    solver->latest_team = run_team(solver, team_for(solver, &variant), lead, &stream);

    carom_outcome result = blank_outcome(solver, variant);
    result.sweeps = 1;
    result.bad_rows = stream.bad_rows;
    if (stream.measures_energy) {
        result.energy_before = stream.energy_before;
        result.energy_after = stream.energy_after;
    }
    deliver_outcome(solver, outcome, &result);
    return result.bad_rows > 0 ? explain(&stream, stream.first_bad_row, &solver->error) : CAROM_OK;
}
