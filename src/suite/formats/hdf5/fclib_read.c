/* A problem from FCLIB's layout. This is not libfclib, which ends the process if any call of
 * HDF5's fails. */
#include "common.h"

#include "suite/formats/fclib/problem.h"

static const struct {
    const char *group;
    bool is_local, has_rolling;
} kinds[] = {{FCLIB_GLOBAL, false, false},
             {"/fclib_global_rolling", false, true},
             {FCLIB_LOCAL, true, false}};

struct reader {
    struct fclib_problem problem;
    const struct hdf5_file *file;
    const char *root;
    hid_t group;     /* the one that is being read */
    char place[400]; /* of that group, and so of any fault of the problem's */
};

static bool has_member(const struct reader *in, const char *name)
{
    return H5Lexists(in->group, name, H5P_DEFAULT) != 0 ||
           FAIL_PROBLEM(&in->problem, "it has no %s", name);
}

/* A group of the problem's, or with "" the problem's own. */
static bool enter(struct reader *in, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "%s%s%s", in->root, *name ? "/" : "", name);
    snprintf(in->place, sizeof in->place, "%.320s:%s", in->file->path, path);
    hdf5_close(in->group);
    in->group =
        H5Lexists(in->file->id, path, H5P_DEFAULT) ? H5Gopen2(in->file->id, path, H5P_DEFAULT) : 0;
    return in->group < 0
               ? hdf5_refuse(in->place, in->problem.fault)
               : in->group > 0 || FAIL_PROBLEM(&in->problem, "the file has no such group");
}

/* The first so many of a dataset. Null if there is a fault; else free them. */
static double *read_numbers(struct reader *in, const char *name, size_t count, bool may_have_more)
{
    struct failure *fault = in->problem.fault;
    struct column column = {.rows = 0};
    if (!has_failed(fault) && has_member(in, name))
        column_open(&column, in->group, in->place, name, fault);
    if (column.kind > CELL_UNSIGNED)
        failure_note(fault, column.place, NO_LINE, "it must hold numbers");
    if (column.rows < count || (column.rows > count && !may_have_more))
        failure_note(fault, column.place, NO_LINE,
                     "the sizes disagree: it has %zu values, and needs %zu", column.rows, count);
    double *values = problem_make_room(&in->problem, NULL, count, sizeof *values);
    if (values && count > 0 && !column_read(&column, H5T_NATIVE_DOUBLE, 0, count, values))
        g_clear_pointer(&values, free);
    column_close(&column);
    return values;
}

static int64_t whole_of(struct reader *in, const char *name, const double *values, size_t k)
{
    if (!values || (values[k] == floor(values[k]) && fabs(values[k]) <= 0x1p53))
        return values ? (int64_t)values[k] : 0;
    return FAIL_PROBLEM(&in->problem, "%s[%zu] is %g; it must be a whole number within the limits",
                        name, k, values[k]);
}

static int64_t read_whole(struct reader *in, const char *name)
{
    g_autofree double *value = read_numbers(in, name, 1, false);
    return whole_of(in, name, value, 0);
}

/* Returns the last, which is the count of entries. */
static int64_t check_pointers(struct reader *in, const double *p, size_t count)
{
    for (size_t k = 0; p && k < count; k++)
        if (whole_of(in, "p", p, k) < 0 || (k == 0 ? p[k] != 0 : p[k] < p[k - 1]))
            failure_note(in->problem.fault, NULL, NO_LINE,
                         "%s/p: pointer %zu is %.0f; they must start at 0, and never fall",
                         in->place, k, p[k]);
    return whole_of(in, "p", p, count - 1);
}

/* Its datasets are CSparse's. Of a triplet, i is the row and p the column, as Siconos has them,
 * although the comments in fclib.h say the reverse. */
static void read_matrix(struct reader *in, const char *name, struct matrix *matrix)
{
    struct fclib_problem *problem = &in->problem;
    enter(in, name);
    const int64_t rows = read_whole(in, "m"), columns = read_whole(in, "n"),
                  nz = read_whole(in, "nz");
    matrix_set_size(problem, matrix, rows, columns);
    if (nz < FCLIB_BY_ROWS)
        FAIL_PROBLEM(problem, "nz is %" PRId64 "; it must be -2, -1 or a count of triplets", nz);
    const size_t pointers = (nz == FCLIB_BY_ROWS ? matrix->rows : matrix->columns) + 1;
    g_autofree double *p = read_numbers(in, "p", nz < 0 ? pointers : (size_t)nz, true);
    const int64_t count = nz < 0 ? check_pointers(in, p, pointers) : nz;
    /* Entries in one place add up, but no writer has many for each. */
    if ((double)count > fmin(INT32_MAX, 1024 + 8 * (double)rows * (double)columns))
        FAIL_PROBLEM(problem, "it declares %" PRId64 " entries, in a matrix of %zu by %zu", count,
                     matrix->rows, matrix->columns);
    g_autofree double *i = read_numbers(in, "i", (size_t)count, true),
                      *x = read_numbers(in, "x", (size_t)count, true);
    for (size_t k = 0, passed = 0; p && x && k < (size_t)count && !has_failed(problem->fault);
         k++) {
        while (nz < 0 && p[passed + 1] <= (double)k)
            passed++;
        const int64_t inner = whole_of(in, "i", i, k),
                      outer = nz < 0 ? (int64_t)passed : whole_of(in, "p", p, k);
        matrix_add(problem, matrix, nz == FCLIB_BY_ROWS ? outer : inner,
                   nz == FCLIB_BY_ROWS ? inner : outer, x[k]);
    }
}

static void read_problem(struct reader *in, size_t kind)
{
    struct fclib_problem *problem = &in->problem;
    const bool is_local = problem->is_local = kinds[kind].is_local;
    const char *joints = is_local ? "V" : "G";
    enter(in, "");
    problem_set_kind(problem, read_whole(in, "spacedim"), kinds[kind].has_rolling);
    const int64_t equalities =
        H5Lexists(in->group, joints, H5P_DEFAULT) && enter(in, joints) ? read_whole(in, "n") : 0;
    if (equalities != 0)
        FAIL_PROBLEM(problem,
                     "the problem has %" PRId64
                     " equality constraints, such as joints, and a set has only contacts",
                     equalities);
    read_matrix(in, is_local ? "W" : "M", &problem->m);
    if (!is_local)
        read_matrix(in, "H", &problem->h);
    if (has_failed(problem->fault))
        return;
    problem_set_contacts(
        problem, (int64_t)((is_local ? problem->m.rows : problem->h.columns) / problem->dimension));
    problem_check_sizes(problem);
    enter(in, "vectors");
    for (size_t k = 0; k < PROBLEM_VECTORS; k++) {
        if (problem_has(problem, k))
            problem->vector[k] =
                read_numbers(in, vector_names[k], vector_length(problem, k), false);
        vector_check(problem, k);
    }
}

bool read_fclib(struct reading *reading, const struct hdf5_file *file)
{
    size_t kind = 0;
    while (kind < COUNT_OF(kinds) && H5Lexists(file->id, kinds[kind].group, H5P_DEFAULT) <= 0)
        kind++;
    if (kind == COUNT_OF(kinds))
        return false;
    struct reader in = {{&reading->fault, .place = in.place}, file, .root = kinds[kind].group};
    read_problem(&in, kind);
    hdf5_close(in.group);
    problem_to_set(&in.problem, reading, file->path);
    problem_release(&in.problem);
    return true;
}
