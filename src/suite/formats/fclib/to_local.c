#include "to_local.h"

#include "suite/util/free_memory.h"

bool w_rows_open(struct w_rows *rows, const struct fclib_problem *problem, struct set *set,
                 size_t blocks)
{
    const size_t d = problem->dimension, contacts = problem->contacts;
    g_autofree char *subject = g_strdup_printf("%s: W would have %zu blocks, for %zu contacts",
                                               problem->place, blocks, contacts);
    *rows = (struct w_rows){
        problem, set, .blocks = problem_make_room(problem, NULL, contacts, d * d * sizeof(double)),
        .is_listed = problem_make_room(problem, NULL, contacts, sizeof(bool))};
    return !has_failed(problem->fault) &&
           free_memory_allows((double)blocks * local_block_bytes(set), subject, problem->fault) &&
           (set_reserve_local(set, contacts, blocks) || FAIL_PROBLEM(problem, "out of memory"));
}

void w_rows_add(struct w_rows *rows, size_t axis, size_t column, double value)
{
    const struct local_problem *w = &rows->set->local;
    const size_t d = rows->problem->dimension, other = column / d;
    if (!rows->is_listed[other])
        w->block_columns[w->starts[rows->contact] + rows->count++] = (uint32_t)other;
    rows->is_listed[other] = true;
    rows->blocks[(other * d + axis) * d + column % d] += value;
}

static int compare_columns(const void *a, const void *b)
{
    return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

void w_rows_finish(struct w_rows *rows)
{
    const struct fclib_problem *problem = rows->problem;
    const struct local_problem *w = &rows->set->local;
    const size_t d = problem->dimension, contact = rows->contact++, first = w->starts[contact];
    const double *own = &rows->blocks[contact * d * d];
    for (size_t k = 0; k < d; k++)
        if (!(k == 0 ? *own > 0 : own[k * d + k] >= 0))
            FAIL_PROBLEM(problem,
                         "W has no positive diagonal: its entry (%zu, %zu), along contact %zu's "
                         "%s, is %g",
                         contact * d + k, contact * d + k, contact, k == 0 ? "normal" : "tangent",
                         own[k * d + k]);
    qsort(w->block_columns + first, rows->count, sizeof *w->block_columns, compare_columns);
    for (size_t at = first; at < first + rows->count; at++) {
        double *block = &rows->blocks[w->block_columns[at] * d * d];
        for (size_t k = 0; k < d * d; k++) {
            reals_put(w->entries, at * d * d + k, block[k]);
            block[k] = 0;
        }
        rows->is_listed[w->block_columns[at]] = false;
    }
    w->starts[contact + 1] = first + rows->count;
    rows->count = 0;
    reals_put(rows->set->contact[CONTACT_FRICTION], contact, problem->vector[VECTOR_MU][contact]);
}

void w_rows_close(struct w_rows *rows)
{
    free(rows->blocks);
    free(rows->is_listed);
}

void local_to_set(const struct fclib_problem *problem, struct set *set)
{
    const struct matrix *w = &problem->m;
    const size_t d = problem->dimension, contacts = problem->contacts;
    /* The entries of each contact's rows are chained, in the file's order. Links count from 1. */
    g_autofree size_t *first = problem_make_room(problem, NULL, contacts, sizeof *first),
                      *next = problem_make_room(problem, NULL, w->count, sizeof *next),
                      *seen_by = problem_make_room(problem, NULL, contacts, sizeof *seen_by);
    if (!first || !next || !seen_by)
        return;
    for (size_t k = w->count; k-- > 0;) {
        next[k] = first[(size_t)w->row[k] / d];
        first[(size_t)w->row[k] / d] = k + 1;
    }
    size_t blocks = 0;
    for (size_t contact = 0; contact < contacts; contact++) {
        for (size_t link = first[contact]; link; link = next[link - 1]) {
            size_t *seen = &seen_by[(size_t)w->column[link - 1] / d];
            blocks += *seen != contact + 1;
            *seen = contact + 1;
        }
    }
    struct w_rows rows;
    w_rows_open(&rows, problem, set, blocks);
    for (size_t contact = 0; !has_failed(problem->fault) && contact < contacts; contact++) {
        for (size_t link = first[contact]; link; link = next[link - 1])
            w_rows_add(&rows, (size_t)w->row[link - 1] % d, (size_t)w->column[link - 1],
                       w->value[link - 1]);
        for (size_t k = contact * d; k < (contact + 1) * d; k++)
            reals_put(set->local.q, k, problem->vector[VECTOR_Q][k]);
        w_rows_finish(&rows);
    }
    w_rows_close(&rows);
}
