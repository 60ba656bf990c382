#include "hdf5_set.h"

bool hdf5_is_built(const char *path, struct failure *failure)
{
    return FAIL(failure,
                "%s: this carom was built without HDF5; install libhdf5-dev and configure with "
                "-Dhdf5=enabled, or use a folder of tables",
                path);
}

bool read_hdf5(struct reading *reading, const char *path, struct failure *failure)
{
    (void)reading;
    return hdf5_is_built(path, failure);
}

bool write_hdf5(const char *path, const struct output_table tables[SET_PARTS],
                struct failure *failure)
{
    (void)tables;
    return hdf5_is_built(path, failure);
}

bool hdf5_may_be_written(const char *path, struct failure *failure)
{
    return hdf5_is_built(path, failure);
}

enum precision hdf5_precision(const char *path)
{
    (void)path;
    return PRECISION_SINGLE;
}
