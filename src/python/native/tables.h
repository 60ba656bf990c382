/* Points carom_bodies and carom_contacts at the memory of Python's arrays. */
#ifndef CAROM_PYTHON_TABLES_H
#define CAROM_PYTHON_TABLES_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <carom.h>
#include <stdbool.h>

enum table_kind { BODIES, CONTACTS };
enum { MOST_TABLES = 3 };

enum use {
    FOR_READING, /* a plan or a capture, which writes nothing */
    FOR_SOLVE,
    FOR_STEP
};

enum { MOST_COLUMNS = Py_MAX(sizeof(carom_bodies), sizeof(carom_contacts)) / sizeof(carom_column) };

/* A column that the user gave, or an output that replaces one in place. */
struct bound_column {
    const struct member *member;
    const char *name; /* as the user knows it */
    carom_column column;
    Py_ssize_t bytes; /* of one value */
    Py_buffer view;   /* holds the array while the GIL is released; obj is null if there is none */
    union {
        double real;
        int64_t integer;
    } number;
    bool is_array, is_writable, is_copy;
};

struct table {
    const char *name;
    enum table_kind kind;
    union {
        carom_bodies bodies;
        carom_contacts contacts;
    };
    Py_ssize_t rows;
    size_t count;
    struct bound_column columns[MOST_COLUMNS];
};

/* A new reference to a module's attribute, or null with an exception set. */
PyObject *import_name(const char *module, const char *name);

/* Calls a function of _error.py, raises what it gives, and returns null. Takes the arguments over.
 */
PyObject *raise_from(const char *name, PyObject *arguments);

/* Call it once, before any table is bound. It gives the module the names of the columns. */
bool tables_start(PyObject *module);

/* Each of `given` is a carom.Table. Two are a network, and three are pairs. Release them either
 * way. */
bool tables_bind(struct table *tables, PyObject *const *given, size_t count, enum use use);
void tables_release(struct table *tables, size_t count);

#endif
