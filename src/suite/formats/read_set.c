#include "read_set.h"

#include "suite/formats/csv/read.h"
#include "suite/formats/hdf5/hdf5_set.h"
#include "suite/formats/lammps/data.h"
#include "suite/formats/lammps/dump.h"
#include "suite/formats/table/box_table.h"
#include "suite/util/progress.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* The exact name wins; otherwise any letter case will do. */
static bool find_in_folder(const char *folder, const char *table, const char *ending,
                           char path[PATH_MAX])
{
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    char name[32];
    struct stat status;
    snprintf(name, sizeof name, "%s%s", table, ending);
    snprintf(path, PATH_MAX, "%s%s%s", folder, slash, name);
    if (lstat(path, &status) == 0)
        return true;
    bool found = false;
    DIR *listing = opendir(folder);
    for (struct dirent *entry; listing && !found && (entry = readdir(listing));) {
        found = strcasecmp(entry->d_name, name) == 0;
        if (found)
            snprintf(path, PATH_MAX, "%s%s%s", folder, slash, entry->d_name);
    }
    if (listing)
        closedir(listing);
    return found;
}

/* `file` is null, or the path already open. */
static bool read_delimited(struct reading *reading, size_t part, const char *path,
                           struct text_file *file, struct failure *failure)
{
    struct table table = set_parts[part].describe(path);
    const char *columns = part == PART_BODIES ? reading->options->columns : NULL;
    const bool good =
        csv_open(&table, file, columns, failure) && set_parts[part].read(reading, &table, failure);
    if (good && table.numbers_in_title)
        WARN(reading->options,
             "%s:%zu: this line is taken for a title, for it does not fit --columns", path,
             table.numbers_in_title);
    table_close(&table);
    return good;
}

static bool read_folder(struct reading *reading, const char *folder, struct failure *failure)
{
    for (size_t part = 0; part < SET_PARTS; part++) {
        char path[PATH_MAX];
        const bool found = find_in_folder(folder, set_parts[part].name, ".csv", path) ||
                           find_in_folder(folder, set_parts[part].name, ".csv.gz", path);
        if (!found && part == PART_BODIES)
            return FAIL(failure, "%s: the folder has no bodies.csv", folder);
        if (found && !read_delimited(reading, part, path, NULL, failure))
            return false;
    }
    return true;
}

static bool read_text(struct reading *reading, const char *path, struct failure *failure)
{
    struct text_file file;
    const bool good =
        text_open(&file, path, failure) &&
        (is_lammps_dump(file.cursor) ? atom_file_read(reading, &file, read_lammps_dump, failure)
         : is_lammps_data(file.cursor)
             ? atom_file_read(reading, &file, read_lammps_data, failure)
             : read_delimited(reading, PART_BODIES, path, &file, failure));
    text_close(&file);
    return good;
}

/* The signature is at the start, or after a user's block of 512 bytes times a power of two. */
static bool is_hdf5(const char *path)
{
    char mark[8];
    bool found = false;
    FILE *file = fopen(path, "rbe");
    for (long at = 0;
         file && !found && fseek(file, at, SEEK_SET) == 0 && fread(mark, sizeof mark, 1, file) == 1;
         at = at ? 2 * at : 512)
        found = memcmp(mark, "\x89HDF\r\n\x1a\n", sizeof mark) == 0;
    if (file)
        fclose(file);
    return found;
}

static bool apply_box_options(struct box *box, const char *path, const struct read_options *options,
                              struct failure *failure)
{
    if (options->has_box)
        *box = options->box;
    if (options->has_periodic)
        memcpy(box->periodic, options->periodic, sizeof box->periodic);
    if ((box->periodic[0] && !(box->lx > 0)) || (box->periodic[1] && !(box->ly > 0)))
        return FAIL(failure, "%s: it cannot be periodic %s; give --box LX,LY", path,
                    box_is_given(box) ? "in a box with an edge of 0" : "with no box");
    return true;
}

bool read_set(struct set *set, const char *path, const struct read_options *options,
              bool *has_contacts, struct failure *failure)
{
    struct reading reading = {.ids.set = set,
                              .options = options,
                              .mass_as = options->mass_as,
                              .inertia_as = options->inertia_as};
    struct stat status;
    const mode_t mode = stat(path, &status) == 0 ? status.st_mode : 0;
    const bool good = S_ISDIR(mode)                    ? read_folder(&reading, path, failure)
                      : S_ISREG(mode) && is_hdf5(path) ? read_hdf5(&reading, path, failure)
                                                       : read_text(&reading, path, failure);
    progress_end();
    ids_release(&reading.ids);
    *has_contacts = reading.has_contacts;
    if (*reading.ignored)
        WARN(options, "ignored columns that Carom does not know, in %s", reading.ignored);
    if (good && set->bodies == 0)
        WARN(options, "%s: the table has a header but no rows", set->body_origin.path);
    if (good && options->has_frame && !reading.has_frames)
        WARN(options, "%s: --frame is ignored, for this is not a LAMMPS dump", path);
    return good && apply_box_options(&set->box, path, options, failure);
}
