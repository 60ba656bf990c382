/* A set as a global problem in FCLIB's layout. */
#include "common.h"

#include "suite/formats/fclib/problem.h"

/* Takes the space, and closes it. */
static void put(hid_t group, const char *name, hid_t type, hid_t space, const void *values)
{
    const hid_t creation = properties_without_times(H5P_DATASET_CREATE);
    const hid_t dataset = H5Dcreate2(group, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Dclose(dataset);
    hdf5_close(creation);
    hdf5_close(space);
}

static void put_reals(hid_t group, const char *name, hsize_t count, const double *values)
{
    put(group, name, H5T_NATIVE_DOUBLE, H5Screate_simple(1, &count, NULL), values);
}

static void put_wholes(hid_t group, const char *name, hsize_t count, const int *values)
{
    put(group, name, H5T_NATIVE_INT, H5Screate_simple(1, &count, NULL), values);
}

/* libfclib takes the type's size for that of the text with its NUL. */
static void put_text(hid_t group, const char *name, const char *text)
{
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, strlen(text) + 1);
    put(group, name, type, H5Screate(H5S_SCALAR), text);
    hdf5_close(type);
}

/* As triplets, the only form that Siconos reads from a global problem. */
static void put_matrix(hid_t root, const char *name, const struct matrix *matrix)
{
    const hid_t group = hdf5_make_group(root, name);
    put_wholes(group, "m", 1, &(int){(int)matrix->rows});
    put_wholes(group, "n", 1, &(int){(int)matrix->columns});
    put_wholes(group, "nz", 1, &(int){(int)matrix->count});
    put_wholes(group, "nzmax", 1, &(int){(int)matrix->count});
    put_wholes(group, "p", matrix->count, matrix->column);
    put_wholes(group, "i", matrix->count, matrix->row);
    put_reals(group, "x", matrix->count, matrix->value);
    hdf5_close(group);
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
    const hid_t info = hdf5_make_group(root, "info");
    g_autofree char *title = g_strconcat(set->label, set->suffix, NULL);
    g_autofree char *description = g_strdup_printf(
        "%zu rigid bodies in %s, and %zu contacts, each with a normal %s. Kicks are in f. "
        "Restitution, bias and moving walls are in w.",
        problem->m.rows / set_space(set)->velocities, words[set->space][0], problem->contacts,
        words[set->space][1]);
    put_text(info, "title", title);
    put_text(info, "description", description);
    put_text(info, FCLIB_WRITER, "Carom");
    hdf5_close(info);
}

static void put_problem(hid_t file, const void *data, G_GNUC_UNUSED const int *cause)
{
    const struct content *content = data;
    const struct global_problem *problem = &content->problem;
    const hid_t root = hdf5_make_group(file, FCLIB_GLOBAL);
    put_info(root, content->set, problem);
    put_wholes(root, "spacedim", 1, &(int){(int)problem->dimension});
    put_matrix(root, "M", &problem->m);
    put_matrix(root, "H", &problem->h);
    hid_t group = hdf5_make_group(root, "vectors");
    for (size_t k = 0; k < VECTORS && problem->vector[k]; k++) {
        if (k == VECTOR_V) {
            hdf5_close(group);
            group = hdf5_make_group(file, "solution");
        }
        put_reals(group, vector_names[k], vector_length(problem, k), problem->vector[k]);
    }
    hdf5_close(group);
    hdf5_close(root);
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
