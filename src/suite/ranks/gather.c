#include "gather.h"

#include "suite/formats/table/ids.h"
#include "suite/solve/solve_set.h"

#include <inttypes.h>

struct cell {
    uint32_t row;
    char value[8];
};

static size_t count_below(const uint64_t *rows, size_t count, uint64_t row)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = (low + count) / 2;
        if (rows[middle] < row)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void fill_cell(char *value, const struct set *set, struct shared_column column, size_t k)
{
    const size_t width = column.own.width;
    if (column.form == AS_THEY_ARE) {
        memcpy(value, (const char *)column.own.data + k * width, width);
        return;
    }
    const size_t body = column.own.data ? ((const uint32_t *)column.own.data)[k] : k;
    if (column.form == AS_IDS)
        memcpy(value, &set->id_number[body], width);
    else
        memcpy(value, &(uint32_t){(uint32_t)set->whole.body_row[body]}, width);
}

bool gather_rows(const struct set *set, struct shared_column column, uint64_t first, size_t count,
                 void *into)
{
    const bool of_bodies = column.part == PART_BODIES;
    const uint64_t *rows = of_bodies ? set->whole.body_row : set->whole.contact_row;
    const size_t own = of_bodies ? set->bodies : set->contacts,
                 begin = count_below(rows, own, first), end = count_below(rows, own, first + count);
    struct cell *cells = calloc(end - begin + 1, sizeof *cells);
    int *to = calloc(end - begin + 1, sizeof *to);
    struct received received = {.count = 0};
    size_t sent = 0;
    for (size_t k = begin; cells && k < end; k++) {
        if (of_bodies && !set->whole.answers_for[k])
            continue;
        cells[sent].row = (uint32_t)(rows[k] - first);
        fill_cell(cells[sent++].value, set, column, k);
    }
    const bool good =
        cells && to && ranks_deliver(set->whole.ranks, cells, to, sent, sizeof *cells, &received);
    for (size_t k = 0; k < received.count; k++) {
        const struct cell *cell = (const struct cell *)received.records + k;
        memcpy((char *)into + cell->row * column.own.width, cell->value, column.own.width);
    }
    received_release(&received);
    free(cells);
    free(to);
    return good;
}

static bool gather_column(const struct set *set, struct shared_column column, void *into)
{
    return gather_rows(set, column, 0,
                       column.part == PART_BODIES ? set->whole.bodies : set->whole.contacts, into);
}

bool can_be_gathered(const struct set *set, const char *purpose, struct failure *failure)
{
    return MAX(set->whole.bodies, set->whole.contacts) <= CAROM_MAX_ROWS ||
           FAIL(failure,
                "%s has %" PRIu64 " bodies and %" PRIu64 " contacts, and %zu of each is the limit "
                "for one rank to hold it all, which is needed %s",
                set->label, set->whole.bodies, set->whole.contacts, CAROM_MAX_ROWS, purpose);
}

static bool gather_part(const struct set *set, size_t part, struct set *whole)
{
    struct array sent[MOST_ARRAYS], arrived[MOST_ARRAYS];
    const size_t rows = part == PART_BODIES ? set->whole.bodies : set->whole.contacts;
    bool good =
        set_make_rows(whole, part, own_rank(set->whole.ranks) == 0 ? rows : 0, set_columns_of(set));
    set_arrays(whole, part, arrived);
    for (size_t k = 0, count = set_arrays(set, part, sent); good && k < count; k++)
        good =
            gather_column(set, (struct shared_column){part, sent[k], AS_THEY_ARE}, arrived[k].data);
    return good;
}

static bool gather_ends(const struct set *set, uint32_t *own, uint32_t *whole)
{
    return gather_column(
        set, (struct shared_column){PART_CONTACTS, {own, sizeof *own}, AS_WHOLE_ROWS}, whole);
}

static bool write_out_ids(struct set *set)
{
    char buffer[WHOLE_BYTES];
    bool good = (set->id = calloc(set->bodies + 1, sizeof *set->id));
    for (size_t body = 0; good && body < set->bodies; body++)
        good = (set->id[body] = strdup(id_of_whole((int64_t)set->id_number[body], buffer)));
    return good;
}

bool gather_set(struct share *share, struct failure *failure)
{
    const struct set *set = &share->set;
    struct set *whole = &share->whole;
    if (share->has_whole || !can_be_gathered(set, "here", failure))
        return share->has_whole;
    set_release(whole);
    const bool good = set_begin_like(whole, set) && gather_part(set, PART_BODIES, whole) &&
                      gather_part(set, PART_CONTACTS, whole) &&
                      gather_ends(set, set->a, whole->a) && gather_ends(set, set->b, whole->b) &&
                      (!whole->id_number || write_out_ids(whole));
    share->has_whole =
        all_succeed(set->whole.ranks, good || set_out_of_memory(whole, failure), failure);
    return share->has_whole;
}

bool gather_solution(const struct share *share, const struct solution *own, struct solution *whole,
                     struct failure *failure)
{
    struct solution_column sent[SOLUTION_COLUMNS], arrived[SOLUTION_COLUMNS] = {{.name = NULL}};
    const struct set *set = &share->set;
    struct set counts = *set;
    counts.bodies = set->whole.bodies;
    counts.contacts = set->whole.contacts;
    *whole = (struct solution){.bodies = 0};
    if (!can_be_gathered(set, "here", failure))
        return false;
    bool good = own_rank(set->whole.ranks) > 0 || solution_create(whole, &counts);
    solution_columns(whole, arrived);
    for (size_t k = 0, count = solution_columns(own, sent); good && k < count; k++)
        good = gather_column(set,
                             (struct shared_column){sent[k].of_bodies ? PART_BODIES : PART_CONTACTS,
                                                    array_of(sent[k].values), AS_THEY_ARE},
                             reals_data(arrived[k].values));
    return all_succeed(set->whole.ranks, good || set_out_of_memory(&counts, failure), failure);
}
