/* Makes one call on what persists for each row of an array: for all of them, or for none. */
#ifndef CAROM_PYTHON_ROWS_H
#define CAROM_PYTHON_ROWS_H

#include <carom.h>

struct row_call {
    const char *name;  /* after carom_ */
    const char *table; /* that an error names */
    enum { READS, CHANGES, ADDS } effect;
    size_t record_size;
    carom_status (*run)(carom_solver *solver, carom_handle *handle, void *record);
};

struct rows {
    const struct row_call *call;
    size_t count;
    carom_handle *handles; /* all 0 before an addition */
    char *records;
    size_t failed; /* the row that was refused */
};

/* Null if there is none. */
const struct row_call *row_call_named(const char *name);

/* If it fails, read the solver's error, and then call rows_undo. */
carom_status rows_run(carom_solver *solver, struct rows *rows);
void rows_undo(carom_solver *solver, const struct rows *rows);

#endif
