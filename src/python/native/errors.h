/* Raises carom.Error. The functions that do so return null or false, for their callers to pass on.
 */
#ifndef CAROM_PYTHON_ERRORS_H
#define CAROM_PYTHON_ERRORS_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <carom.h>
#include <stdbool.h>

/* A new reference to a module's attribute, or null with an exception set. */
PyObject *import_name(const char *module, const char *name);

/* A new reference to a row's number, or to None for CAROM_NO_ROW. */
PyObject *row_or_none(size_t row);

/* The solver's latest error. The outcome may be None. */
PyObject *raise_last_error(const carom_solver *solver, PyObject *outcome);

/* For what never reaches the library. The format is PyUnicode_FromFormat's, and follows the
 * column's name. */
bool refuse_column(const char *table, const char *column, const char *format, ...);

#endif
