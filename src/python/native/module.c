/* carom._native: the library's calls, on a solver that a capsule holds. _solver.py takes a lock
 * around them. */
#include "tables.h"

#include "lib/internal.h"
#include "rows.h"

#include <string.h>

/* ---- Solvers and their options ---- */

static void destroy(PyObject *capsule)
{
    carom_destroy(PyCapsule_GetPointer(capsule, NULL));
}

static PyObject *create(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments))
{
    carom_solver *solver;
    if (carom_create(&solver) != CAROM_OK)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(solver, NULL, destroy);
    if (!capsule)
        carom_destroy(solver);
    return capsule;
}

/* A converter for PyArg_ParseTuple. */
static int to_solver(PyObject *capsule, void *solver)
{
    return (*(carom_solver **)solver = PyCapsule_GetPointer(capsule, NULL)) != NULL;
}

static PyObject *explain(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    carom_solver *solver;
    return to_solver(capsule, &solver) ? PyUnicode_DecodeFSDefault(carom_explain(solver)) : NULL;
}

static PyObject *row_or_none(size_t row)
{
    return row == CAROM_NO_ROW ? Py_NewRef(Py_None) : PyLong_FromSize_t(row);
}

/* The outcome, which may be None, or else null with the solver's error raised. */
static PyObject *result_of(const carom_solver *solver, carom_status status, PyObject *outcome)
{
    if (status == CAROM_OK)
        return Py_NewRef(outcome);
    const carom_error *error = carom_last_error(solver);
    /* The texts may quote a path, or a name that was cut short, and so need not be UTF-8. */
    return raise_from("Error", Py_BuildValue("(NissNNO)", PyUnicode_DecodeFSDefault(error->message),
                                             (int)error->status, error->table, error->column,
                                             row_or_none(error->row),
                                             PyUnicode_DecodeFSDefault(error->cause), outcome));
}

/* X(name, the type that Python parses, its letter in PyArg_Parse) */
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

#define SET_IF_NAMED(option, type, letter)                                                         \
    type option;                                                                                   \
    if (strcmp(name, #option) == 0 && PyArg_Parse(value, letter, &option))                         \
        return result_of(solver, carom_set_##option(solver, option), Py_None);

/* Calls the setter whose name follows carom_set_. */
static PyObject *set(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    carom_solver *solver;
    const char *name, *path;
    double hertz, damping, push_speed;
    PyObject *value;
    if (!PyArg_ParseTuple(arguments, "O&sO", to_solver, &solver, &name, &value))
        return NULL;
    EACH_OPTION(SET_IF_NAMED)
    if (strcmp(name, "softness") == 0 && PyArg_Parse(value, "(ddd)", &hertz, &damping, &push_speed))
        return result_of(solver, carom_set_softness(solver, hertz, damping, push_speed), Py_None);
    if (strcmp(name, "profile") == 0 && PyArg_Parse(value, "y", &path))
        return result_of(solver, carom_set_profile(solver, *path ? path : NULL), Py_None);
    return PyErr_Occurred() ? NULL : PyErr_Format(PyExc_AttributeError, "no option %s", name);
}

/* ---- Calls on tables, each without the GIL ---- */

struct call {
    carom_solver *solver;
    size_t count;
    struct table tables[MOST_TABLES]; /* the contacts come last */
    double dt;
    const char *folder;
    carom_outcome outcome;
};

/* Calls the function whose name follows carom_. */
static carom_status call_library(struct call *call, const char *name)
{
    carom_solver *solver = call->solver;
    if (strcmp(name, "advance") == 0)
        return carom_advance(solver, call->dt, NULL, &call->outcome);
    if (strcmp(name, "capture_advance") == 0)
        return carom_capture_advance(solver, call->dt, call->folder);
    const carom_bodies *bodies = &call->tables[0].bodies;
    const carom_contacts *contacts = &call->tables[call->count - 1].contacts;
    const carom_pairs pairs = {sizeof pairs, bodies, &call->tables[1].bodies, contacts};
    if (strcmp(name, "solve") == 0)
        return carom_solve(solver, bodies, contacts, &call->outcome);
    if (strcmp(name, "step") == 0)
        return carom_step(solver, bodies, contacts, call->dt, NULL, &call->outcome);
    if (strcmp(name, "solve_pairs") == 0)
        return carom_solve_pairs(solver, &pairs, &call->outcome);
    if (strcmp(name, "capture") == 0)
        return carom_capture(solver, bodies, contacts, call->folder);
    if (strcmp(name, "capture_step") == 0)
        return carom_capture_step(solver, bodies, contacts, call->dt, call->folder);
    if (strcmp(name, "capture_pairs") == 0)
        return carom_capture_pairs(solver, &pairs, call->folder);
    return carom_plan(solver, bodies, contacts);
}

static PyObject *outcome_type;

/* A carom.Outcome, or None if the call gave none. */
static PyObject *make_outcome(const carom_outcome *outcome)
{
    if (!outcome->kernel)
        Py_RETURN_NONE;
    PyObject *fields = Py_BuildValue(
        "((sssiNiNdddnnnnsssdN))", outcome->kernel, outcome->schedule, outcome->ordering,
        outcome->threads, PyBool_FromLong(outcome->pinned), outcome->sweeps,
        PyBool_FromLong(outcome->converged), outcome->residual, outcome->energy_before,
        outcome->energy_after, (Py_ssize_t)outcome->colours, (Py_ssize_t)outcome->overflow,
        (Py_ssize_t)outcome->bad_rows, (Py_ssize_t)outcome->manifolds, outcome->method,
        outcome->precision == CAROM_DOUBLE ? "double" : "single",
        carom_verdict_name(outcome->verdict), outcome->residual_scale,
        row_or_none(outcome->growing_contact));
    PyObject *made =
        fields ? PyTuple_Type.tp_new((PyTypeObject *)outcome_type, fields, NULL) : NULL;
    Py_XDECREF(fields);
    return made;
}

static PyObject *finish(const carom_solver *solver, carom_status status, const carom_outcome *given)
{
    PyObject *outcome = make_outcome(given);
    PyObject *result = outcome ? result_of(solver, status, outcome) : NULL;
    Py_XDECREF(outcome);
    return result;
}

static PyObject *run_bound(struct call *call, const char *name)
{
    call->outcome = (carom_outcome){.size = sizeof call->outcome};
    PyThreadState *thread = PyEval_SaveThread();
    carom_status status = call_library(call, name);
    /* A call that fails has written nothing. */
    if (status == CAROM_STALE_PLAN && (status = call_library(call, "plan")) == CAROM_OK)
        status = call_library(call, name);
    PyEval_RestoreThread(thread);
    return finish(call->solver, status, &call->outcome);
}

static PyObject *run(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct call *call = PyMem_Malloc(sizeof *call); /* too large for a small thread's stack */
    if (!call)
        return PyErr_NoMemory();
    const char *name;
    PyObject *tables, *given[MOST_TABLES] = {NULL}, *result = NULL;
    call->dt = 0;
    call->folder = NULL;
    if (PyArg_ParseTuple(arguments, "O&sO|dy", to_solver, &call->solver, &name, &tables, &call->dt,
                         &call->folder) &&
        PyArg_UnpackTuple(tables, name, 0, MOST_TABLES, &given[0], &given[1], &given[2])) {
        const enum use use = strcmp(name, "step") == 0 ? FOR_STEP
                             : strstr(name, "solve")   ? FOR_SOLVE
                                                       : FOR_READING;
        call->count = given[2] ? 3 : given[1] ? 2 : 0;
        if (tables_bind(call->tables, given, call->count, use))
            result = run_bound(call, name);
        tables_release(call->tables, call->count);
    }
    PyMem_Free(call);
    return result;
}

/* _local.py has made the arrays, so their types and lengths agree. The result replaces r. */
static PyObject *solve_local(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    enum { STARTS, BLOCK_COLUMNS, ENTRIES, Q, FRICTION, R, U, ARRAYS };
    carom_solver *solver;
    int dimensions;
    Py_buffer in[ARRAYS];
    if (!PyArg_ParseTuple(arguments, "O&iy*y*y*y*y*w*w*", to_solver, &solver, &dimensions,
                          &in[STARTS], &in[BLOCK_COLUMNS], &in[ENTRIES], &in[Q], &in[FRICTION],
                          &in[R], &in[U]))
        return NULL;
    const carom_local_problem problem = {.size = sizeof problem,
                                         .count = (size_t)in[FRICTION].len / sizeof(double),
                                         .dimensions = dimensions,
                                         .starts = CAROM_ARRAY((int64_t *)in[STARTS].buf),
                                         .block_columns =
                                             CAROM_ARRAY((int64_t *)in[BLOCK_COLUMNS].buf),
                                         .entries = CAROM_ARRAY((double *)in[ENTRIES].buf),
                                         .q = CAROM_ARRAY((double *)in[Q].buf),
                                         .friction = CAROM_ARRAY((double *)in[FRICTION].buf),
                                         .r = CAROM_ARRAY((double *)in[R].buf),
                                         .out_r = CAROM_ARRAY((double *)in[R].buf),
                                         .out_u = CAROM_ARRAY((double *)in[U].buf)};
    carom_outcome outcome = {.size = sizeof outcome};
    PyThreadState *thread = PyEval_SaveThread();
    carom_status status = carom_plan_local(solver, &problem);
    if (status == CAROM_OK)
        status = carom_solve_local(solver, &problem, &outcome);
    PyEval_RestoreThread(thread);
    for (size_t k = 0; k < ARRAYS; k++)
        PyBuffer_Release(&in[k]);
    return finish(solver, status, &outcome);
}

/* ---- What persists ---- */

static PyObject *reset(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    carom_solver *solver;
    int dimensions;
    if (!PyArg_ParseTuple(arguments, "O&i", to_solver, &solver, &dimensions))
        return NULL;
    return result_of(solver, carom_reset(solver, dimensions), Py_None);
}

static PyObject *dimensions(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    carom_solver *solver;
    return to_solver(capsule, &solver) ? PyLong_FromLong(solver_dimensions(solver)) : NULL;
}

static PyObject *snapshot(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    carom_solver *solver;
    size_t size = 0;
    if (!to_solver(capsule, &solver))
        return NULL;
    carom_status status = carom_snapshot(solver, NULL, &size);
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (bytes && status == CAROM_OK)
        status = carom_snapshot(solver, PyBytes_AsString(bytes), &size);
    PyObject *result = bytes ? result_of(solver, status, bytes) : NULL;
    Py_XDECREF(bytes);
    return result;
}

static PyObject *restore(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    carom_solver *solver;
    Py_buffer view;
    if (!PyArg_ParseTuple(arguments, "O&y*", to_solver, &solver, &view))
        return NULL;
    const carom_status status = carom_restore(solver, view.buf, (size_t)view.len);
    PyBuffer_Release(&view);
    return result_of(solver, status, Py_None);
}

static PyObject *run_rows(carom_solver *solver, struct rows *rows)
{
    PyThreadState *thread = PyEval_SaveThread();
    const carom_status status = rows_run(solver, rows);
    PyEval_RestoreThread(thread);
    if (status == CAROM_OK)
        Py_RETURN_NONE;
    const carom_error *error = carom_last_error(solver);
    raise_from("row_refusal", Py_BuildValue("(snssi)", rows->call->table, (Py_ssize_t)rows->failed,
                                            error->column, error->cause, (int)status));
    rows_undo(solver, rows);
    return NULL;
}

/* Calls the function whose name follows carom_ with each handle, and its record of _records.py. */
static PyObject *each(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    carom_solver *solver;
    const char *name;
    Py_buffer handles, records;
    if (!PyArg_ParseTuple(arguments, "O&sw*w*", to_solver, &solver, &name, &handles, &records))
        return NULL;
    struct rows rows = {.call = row_call_named(name),
                        .count = (size_t)handles.len / sizeof(carom_handle),
                        .handles = handles.buf,
                        .records = records.buf};
    PyObject *result = rows.call && (size_t)records.len == rows.count * rows.call->record_size
                           ? run_rows(solver, &rows)
                           : PyErr_Format(PyExc_SystemError, "the records do not suit %s", name);
    PyBuffer_Release(&handles);
    PyBuffer_Release(&records);
    return result;
}

/* ---- The module ---- */

static PyObject *list_names(const char *const *names, column_mask columns)
{
    PyObject *list = PyList_New(0);
    EACH_COLUMN (k, columns) {
        PyObject *name = list ? PyUnicode_FromString(names[k]) : NULL;
        if (!name || PyList_Append(list, name) != 0)
            Py_CLEAR(list);
        Py_XDECREF(name);
    }
    return list;
}

static PyObject *columns_of(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int dimensions, steps;
    if (!PyArg_ParseTuple(arguments, "ip", &dimensions, &steps))
        return NULL;
    const struct space *space = dimensions == 3 ? &space_3d : &space_2d;
    return Py_BuildValue(
        "(NNNN)", list_names(body_column_names, space->body_columns | (steps ? LIMIT_COLUMNS : 0)),
        list_names(body_output_names, space->body_outputs & ~(steps ? 0 : MOVE_OUTPUTS)),
        list_names(contact_column_names, space->contact_columns & ~(steps ? 0 : STEP_COLUMNS)),
        list_names(contact_output_names, space->contact_outputs & ~(steps ? 0 : STEP_OUTPUTS)));
}

static bool add_names(PyObject *module, const char *title, const char *(*name_at)(size_t))
{
    Py_ssize_t count = 0;
    while (name_at((size_t)count))
        count++;
    PyObject *names = PyTuple_New(count);
    bool good = names;
    for (Py_ssize_t k = 0; good && k < count; k++) {
        PyObject *name = PyUnicode_InternFromString(name_at((size_t)k));
        good = name && PyTuple_SetItem(names, k, name) == 0;
    }
    good = good && PyModule_AddObjectRef(module, title, names) == 0;
    Py_XDECREF(names);
    return good;
}

PyMODINIT_FUNC PyInit__native(void)
{
    static PyMethodDef functions[] = {{"create", create, METH_NOARGS, NULL},
                                      {"explain", explain, METH_O, NULL},
                                      {"set", set, METH_VARARGS, NULL},
                                      {"run", run, METH_VARARGS, NULL},
                                      {"reset", reset, METH_VARARGS, NULL},
                                      {"dimensions", dimensions, METH_O, NULL},
                                      {"snapshot", snapshot, METH_O, NULL},
                                      {"restore", restore, METH_VARARGS, NULL},
                                      {"each", each, METH_VARARGS, NULL},
                                      {"solve_local", solve_local, METH_VARARGS, NULL},
                                      {"columns_of", columns_of, METH_VARARGS, NULL},
                                      {NULL, NULL, 0, NULL}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "carom._native", .m_size = -1,
                                     .m_methods = functions};
    outcome_type = import_name("carom._outcome", "Outcome");
    PyObject *module = outcome_type ? PyModule_Create(&definition) : NULL;
#ifdef Py_GIL_DISABLED
    /* Nothing static changes after this function, and each solver has a lock. */
    if (module && PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED) != 0)
        Py_CLEAR(module);
#endif
    if (module && !(tables_start(module) && add_names(module, "KERNELS", carom_kernel_name) &&
                    add_names(module, "SCHEDULES", carom_schedule_name) &&
                    PyModule_AddIntMacro(module, USUAL_CAP) == 0 &&
                    PyModule_AddStringConstant(module, "VERSION", carom_version()) == 0))
        Py_CLEAR(module);
    return module;
}
