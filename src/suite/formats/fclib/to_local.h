/* Fills a set's W, a contact's rows at a time, and its friction. */
#ifndef CAROM_SUITE_FORMATS_FCLIB_TO_LOCAL_H
#define CAROM_SUITE_FORMATS_FCLIB_TO_LOCAL_H

#include "problem.h"

struct w_rows {
    const struct fclib_problem *problem;
    struct set *set;
    size_t contact, count; /* whose rows these are, and how many blocks they have so far */
    double *blocks;        /* one for each contact */
    bool *is_listed;
};

/* For a W of at most so many blocks. Close them either way. */
bool w_rows_open(struct w_rows *rows, const struct fclib_problem *problem, struct set *set,
                 size_t blocks);
void w_rows_add(struct w_rows *rows, size_t axis, size_t column, double value);
/* Stores them, and goes on to the next contact. */
void w_rows_finish(struct w_rows *rows);
void w_rows_close(struct w_rows *rows);

/* From a local problem. */
void local_to_set(const struct fclib_problem *problem, struct set *set);

#endif
