#include "options.h"

#include <string.h>

/* X(name, the type that Python parses, its letter in PyArg_ParseTuple) */
#define EACH_OPTION(X)                                                                             \
    X(sweeps, int, "i")                                                                            \
    X(tolerance, double, "d")                                                                      \
    X(relative_tolerance, double, "d")                                                             \
    X(method, const char *, "s")                                                                   \
    X(precision, int, "i")                                                                         \
    X(check_every, int, "i")                                                                       \
    X(bounce_below, double, "d")                                                                   \
    X(substeps, int, "i")                                                                          \
    X(bounce_speed, double, "d")                                                                   \
    X(ordering, const char *, "s")                                                                 \
    X(world, long long, "L")                                                                       \
    X(measures, unsigned, "I")                                                                     \
    X(kernel, const char *, "s")                                                                   \
    X(schedule, const char *, "s")                                                                 \
    X(threads, int, "i")                                                                           \
    X(placement, int, "i")                                                                         \
    X(tile, int, "i")

static bool accepted(const carom_solver *solver, carom_status status)
{
    return status == CAROM_OK || raise_last_error(solver, Py_None);
}

#define SET_IF_NAMED(option, type, letter)                                                         \
    if (strcmp(name, #option) == 0) {                                                              \
        type value;                                                                                \
        return PyArg_ParseTuple(values, letter, &value) &&                                         \
               accepted(solver, carom_set_##option(solver, value));                                \
    }

bool set_option(carom_solver *solver, const char *name, PyObject *values)
{
    EACH_OPTION(SET_IF_NAMED)
    if (strcmp(name, "softness") == 0) {
        double hertz, damping_ratio, push_speed;
        return PyArg_ParseTuple(values, "(ddd)", &hertz, &damping_ratio, &push_speed) &&
               accepted(solver, carom_set_softness(solver, hertz, damping_ratio, push_speed));
    }
    if (strcmp(name, "profile") == 0) {
        const char *path;
        return PyArg_ParseTuple(values, "y", &path) &&
               accepted(solver, carom_set_profile(solver, *path ? path : NULL));
    }
    PyErr_Format(PyExc_AttributeError, "no option %s", name);
    return false;
}
