#include "errors.h"

#include <stdarg.h>

/* Calls a function of _error.py, and raises what it returns. Takes over the arguments. */
static bool raise_from(const char *function, PyObject *arguments)
{
    PyObject *module = arguments ? PyImport_ImportModule("carom._error") : NULL;
    PyObject *error = module ? PyObject_CallMethod(module, function, "O", arguments) : NULL;
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    Py_XDECREF(module);
    Py_XDECREF(arguments);
    return false;
}

bool raise_last_error(const carom_solver *solver, PyObject *outcome)
{
    const carom_error *error = carom_last_error(solver);
    const Py_ssize_t row = error->row == CAROM_NO_ROW ? -1 : (Py_ssize_t)error->row;
    /* As bytes, for they may quote a path, or a name that was cut short. */
    return raise_from("from_library",
                      Py_BuildValue("(yissnyO)", error->message, (int)error->status, error->table,
                                    error->column, row, error->cause, outcome));
}

bool refuse_column(const char *table, const char *column, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PyObject *fault = PyUnicode_FromFormatV(format, arguments);
    va_end(arguments);
    return raise_from("refusal", Py_BuildValue("(ssN)", table, column, fault));
}
