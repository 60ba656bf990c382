#include "folder.h"

#include "suite/formats/csv/read.h"
#include "suite/formats/table/bodies_table.h"
#include "suite/formats/table/set_parts.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool join(const char *folder, const char *name, const char *ending, char path[PATH_MAX])
{
    const char *slash = *folder && folder[strlen(folder) - 1] == '/' ? "" : "/";
    return snprintf(path, PATH_MAX, "%s%s%s%s", folder, slash, name, ending) < PATH_MAX;
}

bool folder_table_path(const char *folder, size_t part, char path[PATH_MAX])
{
    return join(folder, set_parts[part].name, ".csv", path);
}

/* The exact name comes first. Counts down the index for each file that it passes. */
static bool find_name(const char *folder, const char *name, size_t *index, char path[PATH_MAX])
{
    struct stat status;
    if (join(folder, name, "", path) && lstat(path, &status) == 0 && (*index)-- == 0)
        return true;
    bool found = false;
    DIR *listing = opendir(folder);
    for (struct dirent *entry; listing && !found && (entry = readdir(listing));)
        found = strcasecmp(entry->d_name, name) == 0 && strcmp(entry->d_name, name) != 0 &&
                join(folder, entry->d_name, "", path) && (*index)-- == 0;
    if (listing)
        closedir(listing);
    return found;
}

bool folder_find_table(const char *folder, size_t part, size_t index, char path[PATH_MAX])
{
    char plain[32], packed[32];
    snprintf(plain, sizeof plain, "%s.csv", set_parts[part].name);
    snprintf(packed, sizeof packed, "%s.csv.gz", set_parts[part].name);
    return find_name(folder, plain, &index, path) || find_name(folder, packed, &index, path);
}

/* `has_positions` may be null. */
static bool is_table_file(const char *path, size_t part, bool *has_positions, struct failure *why)
{
    struct stat status;
    struct table table = table_to_check(part, path);
    const bool good =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && csv_open(&table, NULL, NULL, why)
            ? is_set_table(&table, part, why)
            : FAIL(why, "it is not a set's table of %s", set_parts[part].name);
    if (has_positions)
        *has_positions = good && table_has(&table, KEY_X) && table_has(&table, KEY_Y);
    table_close(&table);
    return good;
}

/* Carom always writes contacts. So bodies alone are someone's own, and only a set that was read
 * from them may take their place. */
static bool holds_set(const char *folder, const struct set *set, char path[PATH_MAX],
                      struct failure *why)
{
    char bodies[PATH_MAX];
    bool has_positions;
    if (!folder_find_table(folder, PART_BODIES, 0, bodies))
        return FAIL(why, "the folder holds no set that it could be part of");
    memcpy(path, bodies, PATH_MAX);
    if (!is_table_file(bodies, PART_BODIES, &has_positions, why))
        return false;
    if (folder_find_table(folder, PART_CONTACTS, 0, path))
        return is_table_file(path, PART_CONTACTS, NULL, why);
    memcpy(path, bodies, PATH_MAX);
    if (!has_positions)
        return FAIL(why, "it is not a set's table of bodies");
    return !set || user_data_came_from(&set->user_data[PART_BODIES], bodies) ||
           FAIL(why, "with no contacts.csv it is not a set that Carom wrote, nor is it the input");
}

/* Nothing is lost by writing to a new or empty file, a device or a pipe. */
static bool has_content(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           (S_ISDIR(status.st_mode) || (S_ISREG(status.st_mode) && status.st_size > 0));
}

/* New bodies and contacts hide any other spelling. An old box or old settings must go in all. */
static bool check_files(const char *folder, const struct set *set, char path[PATH_MAX],
                        struct failure *why)
{
    bool touches = false;
    for (size_t part = PART_BOX; part < SET_PARTS; part++) {
        for (size_t index = 0; folder_find_table(folder, part, index, path); index++) {
            if (!is_table_file(path, part, NULL, why) ||
                (!touches && !holds_set(folder, set, path, why)))
                return false;
            touches = true;
        }
    }
    for (size_t part = PART_BODIES; !touches && part <= PART_CONTACTS; part++)
        if (folder_table_path(folder, part, path) && has_content(path))
            return holds_set(folder, set, path, why);
    return true;
}

bool folder_may_be_written(const char *folder, const struct set *set, struct failure *failure)
{
    char path[PATH_MAX];
    struct failure why;
    return check_files(folder, set, path, &why) ||
           FAIL(failure, "cannot write %s: %s is in the way: %s; move it, or choose another folder",
                folder, path, why.text);
}
