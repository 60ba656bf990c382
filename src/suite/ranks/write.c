/* Rank 0 writes every file. For HDF5 it takes one slice of one column at a time from the others, so
 * it never holds the set, and the file has the bytes that a lone process gives it. */
#include "gather.h"
#include "suite/formats/hdf5/hdf5_set.h"
#include "suite/formats/write_set.h"
#include "suite/solve/solve_set.h"
#include "suite/util/progress.h"

enum { SLICE_ROWS = 4 * BLOCK_ROWS };

struct slices {
    struct row_source source;
    const struct set *set;
    const struct output_table *tables;
    char *slice; /* on rank 0 */
};

static bool is_written_in_slices(const char *path, const struct share *share)
{
    return !share->has_whole && names_hdf5_set(path);
}

static struct shared_column shared(const struct slices *slices, const struct output_table *table,
                                   const struct output_column *column)
{
    const bool has_ids = slices->source.has_ids, of_ids = column->kind == OUTPUT_IDS;
    const bool is_narrow = of_ids ? !has_ids : column->type == CELLS_FLOAT;
    return (struct shared_column){(size_t)(table - slices->tables),
                                  {(void *)column->values, is_narrow ? 4 : 8},
                                  !of_ids   ? AS_THEY_ARE
                                  : has_ids ? AS_IDS
                                            : AS_WHOLE_ROWS};
}

static bool gather_slice(const struct slices *slices, const struct output_table *table,
                         const struct output_column *column, size_t first)
{
    return gather_rows(slices->set, shared(slices, table, column), first,
                       MIN(SLICE_ROWS, table->rows - first), slices->slice);
}

static const void *rows_from(const struct output_table *table, const struct output_column *column,
                             size_t first)
{
    const struct slices *slices = (const struct slices *)table->source;
    return first % SLICE_ROWS > 0 || gather_slice(slices, table, column, first)
               ? slices->slice + first % SLICE_ROWS * shared(slices, table, column).own.width
               : NULL;
}

/* In the order in which rank 0 writes them. */
static bool send_slices(const struct slices *slices)
{
    bool good = true;
    for (const struct output_table *table = slices->tables; table->source; table++)
        for (size_t k = 0; k < table->count; k++)
            for (size_t first = 0; good && first < table->rows; first += SLICE_ROWS)
                good = gather_slice(slices, table, &table->columns[k], first);
    return good;
}

static bool write_in_slices(const char *path, const struct set *set,
                            const struct solution *solution, struct failure *failure)
{
    struct set shown;
    struct output_table tables[SET_PARTS];
    const bool writes = own_rank(set->whole.ranks) == 0;
    g_autofree char *slice = writes ? g_malloc_n(SLICE_ROWS, sizeof(double)) : NULL;
    const struct slices slices = {{rows_from, set->id_number}, set, tables, slice};
    describe_solved_set(tables, &shown, set, solution);
    tables[PART_BODIES].rows = set->whole.bodies;
    tables[PART_CONTACTS].rows = set->whole.contacts;
    tables[PART_BODIES].source = tables[PART_CONTACTS].source = &slices.source;
    const bool good = writes ? write_hdf5(path, tables, failure)
                             : send_slices(&slices) || set_out_of_memory(&shown, failure);
    output_tables_release(tables);
    progress_end();
    return all_succeed(set->whole.ranks, good, failure);
}

bool write_share_suits(const char *path, const struct share *share, struct failure *failure)
{
    const struct set *set = &share->set;
    if (!set->whole.ranks)
        return write_set_suits(path, set, true, failure);
    if (!is_written_in_slices(path, share))
        return can_be_gathered(set, "to write anything but a set that ends in .h5", failure);
    return MAX(set->whole.bodies, set->whole.contacts) <= MOST_SLICED_ROWS ||
           FAIL(failure, "cannot write %s: the limit of a table is %zu rows", path,
                MOST_SLICED_ROWS);
}

bool write_solved_share(const char *path, struct share *share, const struct solution *solution,
                        double bounce_below, struct failure *failure)
{
    const struct set *set = &share->set;
    if (!set->whole.ranks)
        return write_solved_set(path, set, solution, bounce_below, failure);
    if (!write_share_suits(path, share, failure))
        return false;
    if (is_written_in_slices(path, share))
        return write_in_slices(path, set, solution, failure);
    struct solution whole = {.bodies = 0};
    const bool good =
        gather_set(share, failure) && gather_solution(share, solution, &whole, failure) &&
        all_succeed(set->whole.ranks,
                    own_rank(set->whole.ranks) > 0 ||
                        write_solved_set(path, &share->whole, &whole, bounce_below, failure),
                    failure);
    solution_release(&whole);
    return good;
}
