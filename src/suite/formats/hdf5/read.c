/* A set from an HDF5 file, and whether a file is no more than a set. */
#include "column.h"
#include "group_table.h"
#include "suite/formats/table/dimensions.h"
#include "suite/util/text.h"

#include <string.h>
#include <sys/stat.h>

static bool read_part(struct reading *reading, hid_t file, const char *path, size_t part,
                      struct failure *failure)
{
    const char *name = set_parts[part].name;
    const htri_t exists = H5Lexists(file, name, H5P_DEFAULT);
    if (exists < 0)
        return hdf5_refuse(path, failure);
    if (!exists)
        return part != PART_BODIES ||
               FAIL(failure, "%s: this HDF5 file is not a set, for it has no group bodies", path);
    char place[400] = "";
    append(place, sizeof place, "%.380s:/%s", path, name);
    struct table table = table_to_read(reading, part, place);
    const bool good = hdf5_open_table(&table, file, name, failure) &&
                      set_parts[part].read(reading, &table, failure);
    table_close(&table);
    return good;
}

static bool check_version(hid_t file, const char *path, struct failure *failure)
{
    double version;
    const htri_t exists = H5Aexists(file, VERSION_ATTRIBUTE);
    if (exists < 0)
        return hdf5_refuse(path, failure);
    if (!exists || !read_attribute(file, VERSION_ATTRIBUTE, &version) || !(version >= 1))
        return FAIL(failure,
                    "%s: this HDF5 file is not a set, for it has no attribute " VERSION_ATTRIBUTE
                    " that is a number from 1",
                    path);
    return version <= VERSION_OF_3D || FAIL(failure,
                                            "%s: the set has format version %g, and this carom "
                                            "reads up to %d; use a newer carom",
                                            path, version, VERSION_OF_3D);
}

static void find_dimensions(struct reading *reading, hid_t file, const char *path)
{
    for (size_t k = 0; !reading->knows_dimensions && k < TELLING_PARTS; k++) {
        const size_t part = telling_parts[k];
        char place[400] = "";
        struct failure unused;
        append(place, sizeof place, "%.380s:/%s", path, set_parts[part].name);
        struct table table = table_to_read(reading, part, place);
        if (H5Lexists(file, set_parts[part].name, H5P_DEFAULT) > 0 &&
            hdf5_open_table(&table, file, set_parts[part].name, &unused) &&
            may_show_3d(reading, &table, part))
            look_for_3d(reading, &table, part);
        table_close(&table);
    }
}

bool read_hdf5(struct reading *reading, const char *path, struct failure *failure)
{
    hdf5_start();
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (file < 0)
        return hdf5_refuse(path, failure);
    reading->ids.literal = true;
    bool good = check_version(file, path, failure);
    if (good)
        find_dimensions(reading, file, path);
    for (size_t part = 0; good && part < SET_PARTS; part++)
        good = read_part(reading, file, path, reading_order[part], failure);
    H5Fclose(file);
    return good;
}

enum precision hdf5_precision(const char *path)
{
    hdf5_start();
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (file < 0)
        return PRECISION_SINGLE;
    struct failure unused;
    struct table table = settings_table(path, false);
    const enum precision precision =
        hdf5_open_table(&table, file, set_parts[PART_SETTINGS].name, &unused)
            ? peek_at_precision(&table)
            : PRECISION_SINGLE;
    table_close(&table);
    H5Fclose(file);
    return precision;
}

/* The two that follow stop a listing with 1, at the first thing that writing a set would lose. */
static herr_t find_other_attribute(hid_t object, const char *name, const H5A_info_t *info,
                                   void *why)
{
    (void)info;
    const bool is_kept =
        H5Iget_type(object) == H5I_DATASET
            ? is_one_of(name, CRC_ATTRIBUTE " " NAME_ATTRIBUTE " " UNIT_ATTRIBUTE " unit")
            : strcmp(name, VERSION_ATTRIBUTE) == 0;
    return !is_kept && !FAIL(why, "it holds the attribute %.100s, which a set does not keep", name);
}

static herr_t find_other_content(hid_t file, const char *path, const H5L_info_t *link, void *why)
{
    bool is_kept = strchr(path, '/');
    for (size_t part = 0; part < SET_PARTS; part++)
        is_kept |= strcmp(path, set_parts[part].name) == 0;
    if (!is_kept || link->type != H5L_TYPE_HARD)
        return !FAIL(why, "it holds /%.100s, which a set does not keep", path);
    return H5Aiterate_by_name(file, path, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, find_other_attribute,
                              why, H5P_DEFAULT);
}

static bool holds_only_a_set(hid_t file, struct failure *why)
{
    bool good =
        H5Lexists(file, set_parts[PART_BODIES].name, H5P_DEFAULT) > 0 &&
        H5Aexists(file, VERSION_ATTRIBUTE) > 0 && check_version(file, "/", why) &&
        H5Aiterate2(file, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, find_other_attribute, why) == 0 &&
        H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, find_other_content, why) == 0;
    for (size_t part = 0; good && part < SET_PARTS; part++) {
        const char *name = set_parts[part].name;
        struct table table = table_to_check(part, name);
        good = H5Lexists(file, name, H5P_DEFAULT) == 0 ||
               (hdf5_open_table(&table, file, name, why) && is_set_table(&table, part, why));
        table_close(&table);
    }
    return good;
}

bool hdf5_may_be_written(const char *path, struct failure *failure)
{
    struct stat status;
    struct failure why = {"it is not a set"};
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return true;
    hdf5_start();
    const bool is_hdf5 = H5Fis_hdf5(path) != 0;
    const hid_t file = is_hdf5 ? H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT) : -1;
    if (is_hdf5 && file < 0)
        hdf5_refuse("it cannot be opened", &why);
    const bool good = file >= 0 && holds_only_a_set(file, &why);
    if (file >= 0)
        H5Fclose(file);
    return good ||
           FAIL(failure,
                "cannot write %s: a file is in the way: %s; move it, or choose another name", path,
                why.text);
}
