#include "tables.h"

#include "kernels/columns.h"

#include <stdarg.h>
#include <string.h>

PyObject *import_name(const char *module, const char *name)
{
    PyObject *imported = PyImport_ImportModule(module);
    PyObject *found = imported ? PyObject_GetAttrString(imported, name) : NULL;
    Py_XDECREF(imported);
    return found;
}

PyObject *raise_from(const char *name, PyObject *arguments)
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

/* For what never reaches the library. The format is PyUnicode_FromFormat's, and follows the
 * column's name. Returns false. */
static bool refuse_column(const char *table, const char *column, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PyObject *fault = PyUnicode_FromFormatV(format, arguments);
    va_end(arguments);
    return raise_from("refusal", Py_BuildValue("(ssN)", table, column, fault));
}

enum role { REAL_INPUT, INTEGER_INPUT, OUTPUT };

struct member {
    const char *name;
    size_t offset;
    const struct member *replaces; /* the input that an output may coincide with */
    enum role role;
    bool is_in_place[FOR_STEP + 1]; /* by use: whether it goes there unless it is named */
};

#define MEMBER(type, member, its_role)                                                             \
    {.name = #member, .offset = offsetof(type, member), .role = its_role},
#define BODY_INPUT(constant, member, ...) MEMBER(carom_bodies, member, REAL_INPUT)
#define BODY_OUTPUT(constant, member) MEMBER(carom_bodies, member, OUTPUT)
#define CONTACT_INPUT(constant, member, ...) MEMBER(carom_contacts, member, REAL_INPUT)
#define CONTACT_OUTPUT(constant, member) MEMBER(carom_contacts, member, OUTPUT)

/* Inputs come before outputs, and a null name ends each list. */
/* clang-format off */
static struct member body_members[] = {
    EACH_BODY_COLUMN(BODY_INPUT)
    MEMBER(carom_bodies, used, INTEGER_INPUT)
    MEMBER(carom_bodies, id, INTEGER_INPUT)
    EACH_BODY_OUTPUT(BODY_OUTPUT)
    {.name = NULL}};
static struct member contact_members[] = {
    MEMBER(carom_contacts, a, INTEGER_INPUT)
    MEMBER(carom_contacts, b, INTEGER_INPUT)
    MEMBER(carom_contacts, colour, INTEGER_INPUT)
    EACH_CONTACT_COLUMN(CONTACT_INPUT)
    EACH_CONTACT_OUTPUT(CONTACT_OUTPUT)
    {.name = NULL}};
/* clang-format on */

static struct member *find_output(struct member *members, const char *prefix, const char *input)
{
    const size_t length = strlen(prefix);
    for (struct member *each = members; each->name; each++)
        if (strncmp(each->name, prefix, length) == 0 && strcmp(each->name + length, input) == 0)
            return each;
    return NULL;
}

/* A step's totals are several times too large to serve as the next warm start. */
static void link_outputs(struct member *members, const struct member *input)
{
    struct member *total = find_output(members, "out_", input->name),
                  *warm = find_output(members, "out_warm_", input->name),
                  *of_step = warm ? warm : total;
    if (total) {
        total->replaces = of_step->replaces = input;
        total->is_in_place[FOR_SOLVE] = of_step->is_in_place[FOR_STEP] = true;
    }
}

static struct member *const members_of[] = {[BODIES] = body_members, [CONTACTS] = contact_members};
static PyObject *indices_of[2]; /* dicts from a member's name to its index */
static PyObject *array_type, *copy_type, *checked_columns;

static bool start_members(enum table_kind kind, PyObject *module, const char *title)
{
    struct member *members = members_of[kind];
    indices_of[kind] = PyDict_New();
    bool good = indices_of[kind];
    for (long k = 0; good && members[k].name; k++) {
        link_outputs(members, &members[k]);
        PyObject *index = PyLong_FromLong(k);
        good = index && PyDict_SetItemString(indices_of[kind], members[k].name, index) == 0;
        Py_XDECREF(index);
    }
    PyObject *names = good ? PySequence_Tuple(indices_of[kind]) : NULL;
    good = PyModule_AddObjectRef(module, title, names) == 0;
    Py_XDECREF(names);
    return good;
}

bool tables_start(PyObject *module)
{
    array_type = import_name("numpy", "ndarray");
    copy_type = array_type ? import_name("carom._columns", "Copy") : NULL;
    checked_columns = copy_type ? import_name("carom._columns", "checked_columns") : NULL;
    return checked_columns && start_members(BODIES, module, "BODY_COLUMNS") &&
           start_members(CONTACTS, module, "CONTACT_COLUMNS");
}

/* From a letter of Python's struct module. 0 if the library has no such type. */
static carom_type type_of(const char *format, Py_ssize_t bytes)
{
    static const carom_type signed_types[9] = {
        [1] = CAROM_INT8, [2] = CAROM_INT16, [4] = CAROM_INT32, [8] = CAROM_INT64};
    static const carom_type unsigned_types[9] = {
        [1] = CAROM_UINT8, [2] = CAROM_UINT16, [4] = CAROM_UINT32, [8] = CAROM_UINT64};
    if (!format[0] || format[1] || bytes > 8)
        return 0;
    if (*format == 'f' || *format == 'd')
        return *format == 'f' ? CAROM_FLOAT : CAROM_DOUBLE;
    if (strchr("bhilq", *format))
        return signed_types[bytes];
    return strchr("?BHILQ", *format) ? unsigned_types[bytes] : 0;
}

static bool refuse_type(const struct table *table, const char *name, PyObject *array)
{
    PyErr_Clear();
    PyObject *type = PyObject_GetAttrString(array, "dtype");
    if (type)
        refuse_column(table->name, name,
                      "has the type %S; the types are float32, float64, the integers and bool",
                      type);
    Py_XDECREF(type);
    return false;
}

static bool bind_array(struct table *table, struct bound_column *bound, PyObject *array)
{
    Py_buffer *view = &bound->view;
    if (PyObject_GetBuffer(array, view, PyBUF_RECORDS_RO) != 0)
        return refuse_type(table, bound->name, array);
    const char order = *view->format;
    if (strchr(PY_LITTLE_ENDIAN ? ">!" : "<", order))
        return refuse_column(table->name, bound->name,
                             "has the other byte order; convert it with "
                             "astype(dtype.newbyteorder())");
    const carom_type type = type_of(view->format + !!strchr("@=^<>!", order), view->itemsize);
    if (!type)
        return refuse_type(table, bound->name, array);
    if (view->ndim > 1)
        return refuse_column(table->name, bound->name,
                             "has %d dimensions; give one column of it, such as array[:, 0]",
                             view->ndim);
    bound->is_array = view->ndim == 1;
    bound->is_writable = !view->readonly;
    bound->is_copy = Py_IS_TYPE(array, (PyTypeObject *)copy_type);
    bound->bytes = view->itemsize;
    bound->column = (carom_column){view->buf, bound->is_array ? view->strides[0] : 0, type};
    if (!bound->is_array)
        return true;
    if (table->rows < 0)
        table->rows = view->shape[0];
    if (view->shape[0] == table->rows)
        return true;
    const struct bound_column *first = table->columns;
    while (!first->is_array)
        first++;
    return refuse_column(table->name, bound->name, "has %zd rows, but %s has %zd", view->shape[0],
                         first->name, table->rows);
}

static bool bind_number(struct table *table, struct bound_column *bound, PyObject *number)
{
    const bool integer = bound->member->role == INTEGER_INPUT && PyLong_Check(number);
    if (integer)
        bound->number.integer = PyLong_AsLongLong(number);
    else
        bound->number.real = PyFloat_AsDouble(number);
    bound->bytes = sizeof bound->number;
    bound->column = (carom_column){&bound->number, 0, integer ? CAROM_INT64 : CAROM_DOUBLE};
    if (!PyErr_Occurred())
        return true;
    PyErr_Clear();
    return refuse_column(table->name, bound->name, "is too large for 64 bits");
}

/* Why it cannot take results, or null. */
static const char *output_fault(const struct bound_column *bound)
{
    if (!bound->is_array)
        return "one value for all rows";
    if (bound->column.type != CAROM_FLOAT && bound->column.type != CAROM_DOUBLE)
        return "an array of integers";
    if (bound->is_copy)
        return "a copy of the table's column (np.load gives copies, and pandas may move a column "
               "after carom.columns)";
    return bound->is_writable ? NULL : "read-only";
}

static bool check_output(const struct table *table, const struct bound_column *bound)
{
    const char *fault = output_fault(bound);
    if (!fault)
        return true;
    if (bound->name == bound->member->name)
        return refuse_column(table->name, bound->name, "is %s, and so cannot take results", fault);
    return refuse_column(table->name, bound->name,
                         "is %s, and so cannot be written in place; give a writable array of "
                         "floats, or give %s as another array or as None",
                         fault, bound->member->name);
}

static const struct bound_column *find_bound(const struct table *table, const struct member *member)
{
    for (size_t k = 0; k < table->count; k++)
        if (table->columns[k].member == member)
            return &table->columns[k];
    return NULL;
}

/* Without a value it is an output, and takes the place of its input if that was given. */
static bool bind_member(struct table *table, const struct member *member, PyObject *value,
                        enum use use)
{
    const struct bound_column *input = value ? NULL : find_bound(table, member->replaces);
    if (!input && (!value || value == Py_None))
        return true;
    struct bound_column *bound = &table->columns[table->count++];
    *bound = input ? *input : (struct bound_column){.name = member->name};
    bound->member = member;
    bound->view.obj = NULL; /* an input's array is released once */
    if (value) {
        const bool is_number = PyFloat_CheckExact(value) || PyLong_Check(value);
        if (!(is_number ? bind_number : bind_array)(table, bound, value))
            return false;
    }
    char *place = (char *)&table->contacts + member->offset;
    const carom_column column = bound->column;
    if (member->role != OUTPUT) {
        *(carom_column *)place = column;
        return true;
    }
    *(carom_output *)place = (carom_output){(void *)column.data, column.stride, column.type};
    return use == FOR_READING || check_output(table, bound);
}

/* Sorts a dict's values by member, and borrows them. False, with no exception, if it needs
 * _columns.py first. */
static bool sort_values(enum table_kind kind, PyObject *dict, bool checked,
                        PyObject *values[MOST_COLUMNS])
{
    memset(values, 0, sizeof(PyObject *[MOST_COLUMNS]));
    PyObject *name, *value;
    for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &name, &value);) {
        PyObject *index =
            PyUnicode_CheckExact(name) ? PyDict_GetItem(indices_of[kind], name) : NULL;
        if (!index ||
            !(checked || Py_IS_TYPE(value, (PyTypeObject *)array_type) || value == Py_None ||
              PyFloat_CheckExact(value) || PyLong_CheckExact(value) || PyBool_Check(value)))
            return false;
        values[PyLong_AsLong(index)] = value;
    }
    return true;
}

/* Returns the dict that holds the values, which is new: another thread may change the user's. */
static PyObject *take_values(const struct table *table, PyObject *given,
                             PyObject *values[MOST_COLUMNS])
{
    if (PyDict_CheckExact(given)) {
        PyObject *dict = PyDict_Copy(given);
        if (!dict || sort_values(table->kind, dict, false, values))
            return dict;
        Py_DECREF(dict);
    }
    PyObject *dict =
        PyObject_CallFunction(checked_columns, "sOO", table->name, given, indices_of[table->kind]);
    if (dict)
        sort_values(table->kind, dict, true, values);
    return dict;
}

static bool bind_table(struct table *table, PyObject *given, enum use use)
{
    if (table->kind == BODIES)
        table->bodies = (carom_bodies){.size = sizeof table->bodies};
    else
        table->contacts = (carom_contacts){.size = sizeof table->contacts};
    table->rows = -1;
    PyObject *values[MOST_COLUMNS], *dict = take_values(table, given, values);
    bool good = dict;
    const struct member *members = members_of[table->kind];
    for (size_t k = 0; good && members[k].name; k++)
        if (values[k] || members[k].is_in_place[use])
            good = bind_member(table, &members[k], values[k], use);
    Py_XDECREF(dict);
    return good;
}

/* A table that has only numbers is one row, or among pairs as many rows as the others have. */
static void count_rows(struct table *tables, size_t count)
{
    Py_ssize_t shared = -1;
    for (size_t k = 0; count == 3 && k < count; k++)
        shared = tables[k].rows > shared ? tables[k].rows : shared;
    for (struct table *table = tables; table < tables + count; table++) {
        if (table->rows < 0)
            table->rows = shared >= 0 ? shared : table->count > 0;
        *(table->kind == BODIES ? &table->bodies.count : &table->contacts.count) =
            (size_t)table->rows;
    }
}

/* The bytes from `first` to `end` hold a value of `bytes` in every `step`. */
struct footprint {
    intptr_t first, end, step, bytes;
};

static struct footprint footprint_of(const struct bound_column *bound, Py_ssize_t rows)
{
    const intptr_t data = (intptr_t)bound->column.data,
                   stride = rows > 1 ? bound->column.stride : 0, last = data + (rows - 1) * stride;
    return stride < 0 ? (struct footprint){last, data + bound->bytes, -stride, bound->bytes}
                      : (struct footprint){data, last + bound->bytes, stride, bound->bytes};
}

/* Exact for equal steps. For others it may be true of short columns that only come near. */
static bool overlap(struct footprint p, struct footprint q)
{
    if (p.end <= q.first || q.end <= p.first)
        return false;
    intptr_t divisor = p.step;
    for (intptr_t rest = q.step == p.step ? 0 : q.step; rest != 0;) {
        const intptr_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    if (divisor == 0)
        return true;
    intptr_t ahead = (q.first - p.first) % divisor;
    ahead += ahead < 0 ? divisor : 0;
    return ahead < p.bytes || divisor - ahead < q.bytes;
}

static bool replaces(const struct bound_column *output, const struct bound_column *input)
{
    return output->member->replaces == input->member && output->column.data == input->column.data &&
           output->column.stride == input->column.stride &&
           output->column.type == input->column.type;
}

/* The library leaves this to its caller, and in Python one array easily gets two names. */
static bool check_alone(const struct table *own, const struct bound_column *output,
                        const struct table *table)
{
    const struct footprint written = footprint_of(output, own->rows);
    for (size_t k = 0; own->rows > 0 && table->rows > 0 && k < table->count; k++) {
        const struct bound_column *other = &table->columns[k];
        if (other == output || (table == own && replaces(output, other)) ||
            !overlap(written, footprint_of(other, table->rows)))
            continue;
        return refuse_column(own->name, output->name,
                             "is written, but shares memory with %s of %s; give each its own",
                             other->name, table->name);
    }
    return true;
}

bool tables_bind(struct table *tables, PyObject *const *given, size_t count, enum use use)
{
    static const char *const names[][MOST_TABLES] = {
        [2] = {"bodies", "contacts"}, [3] = {"a", "b", "contacts"}};
    struct table *const end = tables + count;
    for (size_t k = 0; k < count; k++) {
        tables[k].name = names[count][k];
        tables[k].kind = k + 1 < count ? BODIES : CONTACTS;
        tables[k].count = 0;
    }
    for (size_t k = 0; k < count; k++)
        if (!bind_table(&tables[k], given[k], use))
            return false;
    count_rows(tables, count);
    for (const struct table *own = tables; use != FOR_READING && own < end; own++)
        for (size_t k = 0; k < own->count; k++)
            for (const struct table *table = tables; table < end; table++)
                if (own->columns[k].member->role == OUTPUT &&
                    !check_alone(own, &own->columns[k], table))
                    return false;
    return true;
}

void tables_release(struct table *tables, size_t count)
{
    for (struct table *table = tables; table < tables + count; table++)
        for (size_t k = 0; k < table->count; k++)
            PyBuffer_Release(&table->columns[k].view);
}
