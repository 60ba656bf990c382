/* Raises carom.Error. Each function returns false, for its caller to pass on. */
#ifndef CAROM_PYTHON_ERRORS_H
#define CAROM_PYTHON_ERRORS_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <carom.h>
#include <stdbool.h>

/* The solver's latest error. The outcome is a tuple, or None. */
bool raise_last_error(const carom_solver *solver, PyObject *outcome);

/* For what never reaches the library. The format is PyUnicode_FromFormat's, and follows the
 * column's name. */
bool refuse_column(const char *table, const char *column, const char *format, ...);

#endif
