#include "fclib_file.h"

#include "suite/formats/hdf5/hdf5_set.h"

bool is_fclib(const char *path)
{
    (void)path;
    return false;
}

bool read_fclib(struct global_problem *problem, const char *path, struct failure *failure)
{
    (void)problem;
    return hdf5_is_built(path, failure);
}

bool write_fclib(const char *path, const struct global_problem *problem, const char *title,
                 const char *description, struct failure *failure)
{
    (void)problem;
    (void)title;
    (void)description;
    return hdf5_is_built(path, failure);
}

bool fclib_may_be_written(const char *path, struct failure *failure)
{
    return hdf5_is_built(path, failure);
}
