/* A set as a problem in FCLIB's layout. */
#include "common.h"

#include "suite/formats/fclib/problem.h"

/* With no count, it is a scalar. */
static void put(hid_t group, const char *name, hid_t type, const hsize_t *count, const void *values)
{
    g_auto(hid_t) creation = properties_without_times(H5P_DATASET_CREATE),
                  space = H5Screate_simple(count != NULL, count, NULL);
    const hid_t dataset = H5Dcreate2(group, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Dclose(dataset);
}

static void put_whole(hid_t group, const char *name, int value)
{
    put(group, name, H5T_NATIVE_INT, &(hsize_t){1}, &value);
}

/* libfclib takes the type's size for that of the text with its NUL. */
static void put_text(hid_t group, const char *name, const char *text)
{
    g_auto(hid_t) type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, strlen(text) + 1);
    put(group, name, type, NULL, text);
}

/* Siconos reads a global problem only as triplets, and the collection has its local ones by rows.
 * For those, `starts` is not null. */
static void put_matrix(hid_t root, const char *name, const struct matrix *matrix, const int *starts)
{
    g_auto(hid_t) group = hdf5_make_group(root, name);
    const hsize_t count = matrix->count;
    put_whole(group, "m", (int)matrix->rows);
    put_whole(group, "n", (int)matrix->columns);
    put_whole(group, "nz", starts ? FCLIB_BY_ROWS : (int)count);
    put_whole(group, "nzmax", (int)count);
    put(group, "p", H5T_NATIVE_INT, &(hsize_t){starts ? matrix->rows + 1 : count},
        starts ? starts : matrix->column);
    put(group, "i", H5T_NATIVE_INT, &count, starts ? matrix->column : matrix->row);
    put(group, "x", H5T_NATIVE_DOUBLE, &count, matrix->value);
}

/* Free them. */
static int *starts_of_rows(const struct fclib_problem *problem)
{
    const struct matrix *w = &problem->m;
    int *starts = problem_make_room(problem, NULL, w->rows + 1, sizeof *starts);
    for (size_t row = 0, k = 0; starts && row < w->rows; starts[++row] = (int)k)
        while (k < w->count && (size_t)w->row[k] == row)
            k++;
    return starts;
}

struct content {
    const struct set *set;
    struct fclib_problem problem;
    int *starts;
};

static void put_info(hid_t root, const struct set *set, const struct fclib_problem *problem)
{
    static const char *const words[SPACE_COUNT][2] = {
        {"2D, each with vx, vy and omega", "(nx, ny) and the tangent (-ny, nx)"},
        {"3D, each with a velocity and a spin in world axes",
         "and two tangents that make a right-handed frame"}};
    g_auto(hid_t) info = hdf5_make_group(root, "info");
    g_autofree char *title = g_strconcat(set->label, set->suffix, NULL);
    g_autofree char *description =
        problem->is_local || procedure_of(set)->is_local
            ? g_strdup_printf("%zu contacts in %zuD.", problem->contacts, problem->dimension)
            : g_strdup_printf("%zu rigid bodies in %s, and %zu contacts, each with a normal %s. "
                              "Kicks are in f. "
                              "Restitution, bias and moving walls are in w.",
                              problem->m.rows / set_space(set)->velocities, words[set->space][0],
                              problem->contacts, words[set->space][1]);
    put_text(info, "title", title);
    put_text(info, "description", description);
    put_text(info, "writer", "Carom");
}

static void put_problem(hid_t file, const void *data, G_GNUC_UNUSED int *cause)
{
    const struct content *content = data;
    const struct fclib_problem *problem = &content->problem;
    g_auto(hid_t) root = hdf5_make_group(file, problem->is_local ? FCLIB_LOCAL : FCLIB_GLOBAL);
    put_info(root, content->set, problem);
    put_whole(root, "spacedim", (int)problem->dimension);
    put_matrix(root, problem->is_local ? "W" : "M", &problem->m, content->starts);
    if (!problem->is_local)
        put_matrix(root, "H", &problem->h, NULL);
    g_auto(hid_t) group = hdf5_make_group(root, "vectors");
    for (size_t k = 0; k < (problem->vector[VECTOR_R] ? VECTORS : PROBLEM_VECTORS); k++) {
        if (k == VECTOR_V) {
            hdf5_close(group);
            group = hdf5_make_group(file, "solution");
        }
        const hsize_t count = vector_length(problem, k);
        if (problem_has(problem, k))
            put(group, vector_names[k], H5T_NATIVE_DOUBLE, &count, problem->vector[k]);
    }
}

bool write_fclib(const char *path, const struct set *set, const struct solution *solution,
                 double bounce_below, struct failure *failure)
{
    struct failure fault = {""};
    struct content content = {set, .problem.fault = &fault};
    problem_from_set(&content.problem, set, bounce_below, solution);
    if (MAX(content.problem.m.count, content.problem.h.count) > INT_MAX)
        FAIL_PROBLEM(&content.problem, "FCLIB holds at most %d entries in a matrix", INT_MAX);
    content.starts = content.problem.is_local ? starts_of_rows(&content.problem) : NULL;
    const bool good = has_failed(&fault)
                          ? FAIL(failure, "cannot write %s: %s", path, fault.text)
                          : hdf5_write_file(path, true, put_problem, &content, failure);
    free(content.starts);
    problem_release(&content.problem);
    return good;
}
