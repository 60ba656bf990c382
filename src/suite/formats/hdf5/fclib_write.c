/* A set as a global problem in FCLIB's layout. */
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

static void put_whole(hid_t group, const char *name, size_t value)
{
    put(group, name, H5T_NATIVE_INT, &(hsize_t){1}, &(int){(int)value});
}

/* libfclib takes the type's size for that of the text with its NUL. */
static void put_text(hid_t group, const char *name, const char *text)
{
    g_auto(hid_t) type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, strlen(text) + 1);
    put(group, name, type, NULL, text);
}

/* As triplets, the only form that Siconos reads from a global problem. */
static void put_matrix(hid_t root, const char *name, const struct matrix *matrix)
{
    g_auto(hid_t) group = hdf5_make_group(root, name);
    const hsize_t count = matrix->count;
    put_whole(group, "m", matrix->rows);
    put_whole(group, "n", matrix->columns);
    put_whole(group, "nz", count);
    put_whole(group, "nzmax", count);
    put(group, "p", H5T_NATIVE_INT, &count, matrix->column);
    put(group, "i", H5T_NATIVE_INT, &count, matrix->row);
    put(group, "x", H5T_NATIVE_DOUBLE, &count, matrix->value);
}

struct content {
    const struct set *set;
    struct global_problem problem;
};

static void put_info(hid_t root, const struct set *set, const struct global_problem *problem)
{
    static const char *const words[SPACE_COUNT][2] = {
        {"2D, each with vx, vy and omega", "(nx, ny) and the tangent (-ny, nx)"},
        {"3D, each with a velocity and a spin in world axes",
         "and two tangents that make a right-handed frame"}};
    g_auto(hid_t) info = hdf5_make_group(root, "info");
    g_autofree char *title = g_strconcat(set->label, set->suffix, NULL);
    g_autofree char *description = g_strdup_printf(
        "%zu rigid bodies in %s, and %zu contacts, each with a normal %s. Kicks are in f. "
        "Restitution, bias and moving walls are in w.",
        problem->m.rows / set_space(set)->velocities, words[set->space][0], problem->contacts,
        words[set->space][1]);
    put_text(info, "title", title);
    put_text(info, "description", description);
    put_text(info, FCLIB_WRITER, "Carom");
}

static void put_problem(hid_t file, const void *data, G_GNUC_UNUSED const int *cause)
{
    const struct content *content = data;
    const struct global_problem *problem = &content->problem;
    g_auto(hid_t) root = hdf5_make_group(file, FCLIB_GLOBAL);
    put_info(root, content->set, problem);
    put_whole(root, "spacedim", problem->dimension);
    put_matrix(root, "M", &problem->m);
    put_matrix(root, "H", &problem->h);
    g_auto(hid_t) group = hdf5_make_group(root, "vectors");
    for (size_t k = 0; k < VECTORS && problem->vector[k]; k++) {
        if (k == VECTOR_V) {
            hdf5_close(group);
            group = hdf5_make_group(file, "solution");
        }
        const hsize_t count = vector_length(problem, k);
        put(group, vector_names[k], H5T_NATIVE_DOUBLE, &count, problem->vector[k]);
    }
}

bool write_fclib(const char *path, const struct set *set, const struct solution *solution,
                 double bounce_below, struct failure *failure)
{
    struct failure fault = {""};
    struct content content = {set, {.fault = &fault}};
    problem_from_set(&content.problem, set, bounce_below, solution);
    const bool good = has_failed(&fault)
                          ? FAIL(failure, "cannot write %s: %s", path, fault.text)
                          : hdf5_write_file(path, true, put_problem, &content, failure);
    problem_release(&content.problem);
    return good;
}
