#include "errors.h"

#include <stdarg.h>

PyObject *import_name(const char *module, const char *name)
{
    PyObject *imported = PyImport_ImportModule(module);
    PyObject *found = imported ? PyObject_GetAttrString(imported, name) : NULL;
    Py_XDECREF(imported);
    return found;
}

PyObject *row_or_none(size_t row)
{
    return row == CAROM_NO_ROW ? Py_NewRef(Py_None) : PyLong_FromSize_t(row);
}

/* Calls a function of _error.py, and raises what it returns. Takes over the arguments. */
static PyObject *raise_from(const char *name, PyObject *arguments)
{
    PyObject *function = arguments ? import_name("carom._error", name) : NULL;
    PyObject *error = function ? PyObject_CallObject(function, arguments) : NULL;
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    Py_XDECREF(function);
    Py_XDECREF(arguments);
    return NULL;
}

PyObject *raise_last_error(const carom_solver *solver, PyObject *outcome)
{
    const carom_error *error = carom_last_error(solver);
    /* The texts may quote a path, or a name that was cut short, and so need not be UTF-8. */
    return raise_from("Error", Py_BuildValue("(NissNNO)", PyUnicode_DecodeFSDefault(error->message),
                                             (int)error->status, error->table, error->column,
                                             row_or_none(error->row),
                                             PyUnicode_DecodeFSDefault(error->cause), outcome));
}

bool refuse_column(const char *table, const char *column, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PyObject *fault = PyUnicode_FromFormatV(format, arguments);
    va_end(arguments);
    return raise_from("refusal", Py_BuildValue("(ssN)", table, column, fault));
}
