#include "recast.h"

#include "suite/solve/solve_set.h"

#include <string.h>

static column_mask present_columns(const struct reals *columns, size_t count)
{
    column_mask present = 0;
    for (size_t k = 0; k < count; k++)
        present |= reals_present(columns[k]) ? COLUMN(k) : 0;
    return present;
}

static void copy_columns(const struct reals *to, const struct reals *from, size_t count,
                         size_t rows)
{
    for (size_t k = 0; k < count; k++)
        for (size_t row = 0; reals_present(from[k]) && row < rows; row++)
            reals_put(to[k], row, reals_at(from[k], row));
}

static bool copy_local_problem(struct set *copy, const struct set *set)
{
    const struct local_problem *from = &set->local, *to = &copy->local;
    const size_t count = set->contacts, blocks = from->starts[count],
                 d = set_space(set)->dimensions;
    if (!set_reserve_local(copy, count, blocks))
        return false;
    memcpy(to->starts, from->starts, (count + 1) * sizeof *to->starts);
    memcpy(to->block_columns, from->block_columns, blocks * sizeof *to->block_columns);
    copy_columns(&to->entries, &from->entries, 1, blocks * d * d);
    copy_columns(&to->q, &from->q, 1, count * d);
    copy_columns(&to->r, &from->r, 1, count * d);
    copy_columns(copy->contact, set->contact, CONTACT_COLUMNS, count);
    return true;
}

bool recast_open(struct recast *recast, const struct set *set, enum precision precision,
                 struct failure *failure)
{
    struct set *copy = &recast->set;
    *recast = (struct recast){.set = {.precision = precision,
                                      .space = set->space,
                                      .capture = set->capture,
                                      .pair_step = set->pair_step}};
    memcpy(copy->label, set->label, sizeof copy->label);
    if (procedure_of(set)->is_local)
        return (copy_local_problem(copy, set) && solution_create(&recast->solution, copy)) ||
               set_out_of_memory(set, failure);
    if (!set_reserve_bodies(copy, set->bodies, 0, present_columns(set->body, BODY_COLUMNS)) ||
        !set_reserve_contacts(copy, set->contacts, present_columns(set->contact, CONTACT_COLUMNS)))
        return set_out_of_memory(set, failure);
    copy->bodies = set->bodies;
    copy->contacts = set->contacts;
    memcpy(copy->a, set->a, set->contacts * sizeof *set->a);
    memcpy(copy->b, set->b, set->contacts * sizeof *set->b);
    copy_columns(copy->body, set->body, BODY_COLUMNS, set->bodies);
    copy_columns(copy->contact, set->contact, CONTACT_COLUMNS, set->contacts);
    if (set_mixes_kinds(copy))
        set_give_every_row_arms(copy);
    return solution_create(&recast->solution, copy) || set_out_of_memory(set, failure);
}

void recast_close(struct recast *recast)
{
    solution_release(&recast->solution);
    set_release(&recast->set);
}
