/* A set from an HDF5 file, and whether a file is no more than what would replace it. */
#include "common.h"

#include <sys/stat.h>

static bool read_version(struct hdf5_file *file, struct failure *fault)
{
    const htri_t exists = H5Aexists(file->id, VERSION_ATTRIBUTE);
    if (exists < 0)
        return hdf5_refuse(file->path, fault);
    if (!exists || !read_attribute(file->id, VERSION_ATTRIBUTE, &file->version) ||
        !(file->version >= 1))
        return FAIL_AT(fault, file->path, NO_LINE,
                       "this HDF5 file is not a set, for it has no attribute " VERSION_ATTRIBUTE
                       " that is a number from 1");
    return file->version <= NEWEST_VERSION ||
           FAIL_AT(
               fault, file->path, NO_LINE,
               "the set has format version %g, and this carom reads up to %d; use a newer carom",
               file->version, NEWEST_VERSION);
}

static bool lists_contacts(hid_t file)
{
    return H5Lexists(file, contacts_part.name, H5P_DEFAULT) > 0 &&
           H5Lexists(file, FCLIB_GLOBAL, H5P_DEFAULT) <= 0 &&
           H5Lexists(file, FCLIB_LOCAL, H5P_DEFAULT) <= 0;
}

void read_hdf5(struct reading *reading, const char *path)
{
    hdf5_start();
    struct hdf5_file file = {H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT), .path = path};
    if (file.id < 0)
        hdf5_refuse(path, &reading->fault);
    else if (reading->options->slice && !lists_contacts(file.id))
        refuse_slices(reading, path, "it has no table of contacts");
    else if (!read_fclib(reading, &file) && read_version(&file, &reading->fault)) {
        reading->pads_arms = file.version >= VERSION_OF_MIXED;
        reading->predates_limits = file.version < VERSION_OF_LIMITS;
        read_tables(reading, hdf5_open_table, &file);
        if (reading->options->slice && reading->set->capture.pairs)
            refuse_slices(reading, path, "it is a set of pairs");
    }
    hdf5_close(file.id);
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
        is_kept |= strcmp(path, set_parts[part]->name) == 0;
    if (!is_kept || link->type != H5L_TYPE_HARD)
        return !FAIL(why, "it holds /%.100s, which a set does not keep", path);
    return H5Aiterate_by_name(file, path, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, find_other_attribute,
                              why, H5P_DEFAULT);
}

static bool holds_only_a_set(hid_t id, struct failure *why)
{
    struct hdf5_file file = {id, .path = "/"};
    if (H5Lexists(id, bodies_part.name, H5P_DEFAULT) <= 0 || H5Aexists(id, VERSION_ATTRIBUTE) <= 0)
        return false;
    bool good =
        read_version(&file, why) &&
        H5Aiterate2(id, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, find_other_attribute, why) == 0 &&
        H5Lvisit(id, H5_INDEX_NAME, H5_ITER_NATIVE, find_other_content, why) == 0;
    for (size_t part = 0; good && part < SET_PARTS; part++)
        good = H5Lexists(id, set_parts[part]->name, H5P_DEFAULT) == 0 ||
               is_set_table(part, false, hdf5_open_table, &file, why);
    return good;
}

/* Another's problem has notes and guesses that a set does not keep, and so may one of ours. */
static bool holds_only_our_problem(hid_t file)
{
    H5G_info_t root;
    return (H5Lexists(file, FCLIB_GLOBAL FCLIB_WRITER, H5P_DEFAULT) > 0 ||
            H5Lexists(file, FCLIB_LOCAL FCLIB_WRITER, H5P_DEFAULT) > 0) &&
           H5Gget_info(file, &root) >= 0 &&
           root.nlinks == (H5Lexists(file, "solution", H5P_DEFAULT) > 0 ? 2 : 1);
}

bool hdf5_may_be_written(const char *path, bool as_fclib, struct failure *failure)
{
    struct stat status;
    struct failure why = {""};
    hdf5_start();
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return true;
    const bool is_hdf5 = H5Fis_hdf5(path) != 0;
    g_auto(hid_t) file = is_hdf5 ? H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT) : -1;
    if (is_hdf5 && file < 0)
        hdf5_refuse("it cannot be opened", &why);
    const bool good =
        file >= 0 && (as_fclib ? holds_only_our_problem(file) : holds_only_a_set(file, &why));
    failure_note(&why, NULL, NO_LINE, "it is not %s",
                 as_fclib ? "just a problem that Carom wrote" : "a set");
    return good ||
           FAIL(failure,
                "cannot write %s: a file is in the way: %s; move it, or choose another name", path,
                why.text);
}
