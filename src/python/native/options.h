/* The library's setters, by the name that follows carom_set_. */
#ifndef CAROM_PYTHON_OPTIONS_H
#define CAROM_PYTHON_OPTIONS_H

#include "errors.h"

/* `values` is a tuple of the setter's arguments. On failure an exception is set. */
bool set_option(carom_solver *solver, const char *name, PyObject *values);

#endif
