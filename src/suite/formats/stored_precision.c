#include "stored_precision.h"

#include "folder.h"
#include "suite/formats/csv/read.h"
#include "suite/formats/hdf5/hdf5_set.h"

#include <sys/stat.h>

/* A pipe could not be read again. */
static bool is_ordinary_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

enum precision stored_precision(const char *path)
{
    char settings[PATH_MAX];
    if (is_ordinary_file(path))
        return hdf5_precision(path);
    if (!folder_find_table(path, PART_SETTINGS, 0, settings) || !is_ordinary_file(settings))
        return PRECISION_SINGLE;
    struct failure unused;
    struct table table = settings_table(settings, false);
    const enum precision precision =
        csv_open(&table, NULL, NULL, &unused) ? peek_at_precision(&table) : PRECISION_SINGLE;
    table_close(&table);
    return precision;
}
