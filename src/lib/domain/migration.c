/* A row travels as doubles, so that an error can quote what the caller gave: first the mask of its
 * narrow outputs, and then each given column. Its results return as doubles too. */
#include "migration.h"

#include "lib/state/diagnose.h"
#include "lib/threads/team.h"

_Static_assert(CONTACT_OUTPUTS <= DBL_MANT_DIG, "a double holds a mask of outputs");

static double *buffer_of(const struct migration *migration, size_t index)
{
    return migration->pool.buffers[index].data;
}

static carom_status pack_rows(const struct migration *migration, const struct body_table *bodies,
                              size_t width, double *records, struct error *error)
{
    const struct contact_table *given = &migration->given;
    const struct moved_rows *leaving = &migration->leaving;
    /* The load finds a body that has gone out of use, and names that. */
    struct body_table all = *bodies;
    all.used = &(carom_column){.data = NULL};
    const size_t most = 64; /* whose records stay in the first cache */
    EACH_CHUNK_UP_TO(chunk, ((struct range){0, leaving->list.row_count}), 1, most, PRECISION_SINGLE)
    {
        for (size_t k = chunk.first; k < chunk.first + chunk.count; k++) {
            const struct moved_row *row = leaving->each + k;
            if (diagnose_indices(given, row->row, &all, error) != CAROM_OK ||
                diagnose_ends(given, row->row, row->a, row->b, error) != CAROM_OK)
                return error->public.status;
            records[k * width] = (double)migration->splice.own_narrow;
        }
        double *to = records + chunk.first * width;
        EACH_COLUMN (k, given->given)
            column_gather(given->in[k], leaving->list.rows + chunk.first, chunk.count,
                          PRECISION_DOUBLE, ++to, width);
    }
    return CAROM_OK;
}

static const carom_column *splice_column(struct spliced_column *column, const struct splice *splice,
                                         const carom_column *own, carom_column arrivals)
{
    *column = (struct spliced_column){{column, 0, TYPE_SPLICED}, splice, *own, arrivals};
    return &column->whole;
}

static void splice_table(struct migration *migration, size_t width, struct contact_table *table)
{
    struct splice *splice = &migration->splice;
    const struct moved_row *arrivals = migration->arrivals.each;
    const double *input = buffer_of(migration, MIGRATION_INPUTS);
    double *result = buffer_of(migration, MIGRATION_RESULTS);
    const ptrdiff_t stride = (ptrdiff_t)(width * sizeof *input),
                    out_stride = (ptrdiff_t)(column_count(table->wanted) * sizeof *result);
    splice->arrivals_narrow = (carom_column){input, stride, CAROM_DOUBLE};
    splice->narrow = splice->own_narrow;
    for (size_t k = 0; k < migration->arrivals.list.count; k++)
        splice->narrow |= (column_mask)input[migration->arrivals.list.each[k].begin * width];
    table->splice = splice;
    table->count = migration->rows;
    table->a = splice_column(&migration->a, splice, table->a,
                             (carom_column){&arrivals->a, sizeof *arrivals, CAROM_INT64});
    table->b = splice_column(&migration->b, splice, table->b,
                             (carom_column){&arrivals->b, sizeof *arrivals, CAROM_INT64});
    EACH_COLUMN (k, table->given)
        table->in[k] = splice_column(migration->in + k, splice, table->in[k],
                                     (carom_column){++input, stride, CAROM_DOUBLE});
    EACH_COLUMN (k, table->wanted) {
        struct spliced_output *output = migration->out + k;
        *output = (struct spliced_output){{output, 0, TYPE_SPLICED},
                                          splice,
                                          *table->out[k],
                                          {result++, out_stride, CAROM_DOUBLE}};
        table->out[k] = &output->whole;
    }
    migration->is_spliced = true;
}

carom_status migration_send(struct migration *migration, struct ranks *ranks,
                            const struct body_table *bodies, struct contact_table *contacts,
                            struct error *error)
{
    migration->given = *contacts;
    const struct neighbours *leaving = &migration->leaving.list,
                            *arrivals = &migration->arrivals.list;
    if (leaving->count + arrivals->count == 0)
        return ranks_agree(ranks, true) ? CAROM_OK : ranks_stopped(error);
    const size_t width = 1 + column_count(contacts->given),
                 column_bytes = (arrivals->row_count + leaving->row_count) * sizeof(double);
    double *in = ranks_reserve(ranks, &migration->pool, MIGRATION_INPUTS, width * column_bytes);
    if (!in || !ranks_reserve(ranks, &migration->pool, MIGRATION_RESULTS,
                              column_count(contacts->wanted) * column_bytes))
        return ranks_stopped(error);
    double *out = in + arrivals->row_count * width;
    migration->splice.own_narrow = narrow_contact_outputs(contacts);
    const carom_status status = pack_rows(migration, bodies, width, out, error);
    if (status != CAROM_OK)
        return status;
    if (!ranks_agree(ranks, true))
        return ranks_stopped(error);
    exchange_records(ranks, leaving, out, arrivals, in, width * sizeof *in);
    splice_table(migration, width, contacts);
    return CAROM_OK;
}

void migration_return(struct migration *migration, struct ranks *ranks)
{
    const struct contact_table *given = &migration->given;
    const struct neighbours *leaving = &migration->leaving.list,
                            *arrivals = &migration->arrivals.list;
    if (!migration->is_spliced)
        return;
    const size_t width = column_count(given->wanted);
    double *out = buffer_of(migration, MIGRATION_RESULTS), *in = out + arrivals->row_count * width;
    exchange_records(ranks, arrivals, out, leaving, in, width * sizeof *in);
    for (size_t k = 0; k < leaving->row_count; k++)
        EACH_COLUMN (output, given->wanted)
            output_write(given->out[output], leaving->rows[k], 1, PRECISION_DOUBLE, in++);
}

struct given_row migration_origin(const struct migration *migration, const struct ranks *ranks,
                                  size_t row)
{
    const struct splice *splice = &migration->splice;
    const size_t source = migration->is_spliced ? splice->source[row] : row;
    if (!migration->is_spliced || source < splice->own_rows)
        return (struct given_row){own_rank(ranks), source};
    const struct neighbours *arrivals = &migration->arrivals.list;
    const size_t arrival = source - splice->own_rows;
    return (struct given_row){neighbour_at(arrivals, arrival), arrivals->rows[arrival]};
}

bool migration_trace_growth(const struct migration *migration, struct ranks *ranks,
                            carom_outcome *outcome)
{
    if (!ranks || outcome->growing_contact == CAROM_NO_ROW)
        return true;
    struct given_row origin = {0, 0};
    if (outcome->growing_rank == own_rank(ranks))
        origin = migration_origin(migration, ranks, outcome->growing_contact);
    double found[] = {origin.rank, (double)origin.row};
    const bool good = ranks_most(ranks, found, 2);
    outcome->growing_rank = (int)found[0];
    outcome->growing_contact = (size_t)found[1];
    return good;
}

void migration_end_call(struct migration *migration, const struct ranks *ranks, carom_error *error)
{
    struct given_row origin = {own_rank(ranks), error->row};
    if (error->row != CAROM_NO_ROW && strcmp(error->table, "contacts") == 0)
        origin = migration_origin(migration, ranks, error->row);
    if (error->status != CAROM_OK) {
        error->rank = origin.rank;
        error->row = origin.row;
    }
    migration->is_spliced = false;
}
