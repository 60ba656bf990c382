#include "hdf5_set.h"

bool hdf5_is_built(const char *path, struct failure *failure)
{
    return FAIL(failure,
                "%s: this carom was built without HDF5; install libhdf5-dev and configure with "
                "-Dhdf5=enabled, or use a folder of tables",
                path);
}

void read_hdf5(struct reading *reading, const char *path)
{
    hdf5_is_built(path, &reading->fault);
}

bool write_hdf5(const char *path, G_GNUC_UNUSED const struct output_table tables[SET_PARTS],
                struct failure *failure)
{
    return hdf5_is_built(path, failure);
}

bool write_fclib(const char *path, G_GNUC_UNUSED const struct set *set,
                 G_GNUC_UNUSED const struct solution *solution, G_GNUC_UNUSED double bounce_below,
                 struct failure *failure)
{
    return hdf5_is_built(path, failure);
}

bool hdf5_may_be_written(const char *path, G_GNUC_UNUSED bool as_fclib, struct failure *failure)
{
    return hdf5_is_built(path, failure);
}
