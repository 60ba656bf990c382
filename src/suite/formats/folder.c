#include "folder.h"

#include "suite/formats/csv/csv.h"

#include <sys/stat.h>

GStrv folder_find_tables(const char *folder, size_t part)
{
    GPtrArray *found = g_ptr_array_new();
    for (size_t packed = 0; packed < 2; packed++) {
        g_autofree char *name =
            g_strconcat(set_parts[part]->name, packed ? ".csv.gz" : ".csv", NULL);
        g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
        const int first = (int)found->len;
        for (const char *entry; listing && (entry = g_dir_read_name(listing));)
            if (strcasecmp(entry, name) == 0)
                g_ptr_array_insert(found, strcmp(entry, name) == 0 ? first : -1,
                                   g_build_filename(folder, entry, NULL));
    }
    g_ptr_array_add(found, NULL);
    return (GStrv)g_ptr_array_free(found, false);
}

char *folder_table_path(const char *folder, size_t part)
{
    g_autofree char *name = g_strconcat(set_parts[part]->name, ".csv", NULL);
    return g_build_filename(folder, name, NULL);
}

/* A pipe could not be read again. */
static bool open_ordinary_file(struct table *table, const void *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    csv_open(table, path, NULL);
    return true;
}

bool folder_open_table(struct table *table, const void *folder)
{
    g_auto(GStrv) paths = folder_find_tables(folder, table->part);
    if (!*paths)
        return table->part == PART_BODIES &&
               FAIL_AT(&table->reading->fault, folder, NO_LINE, "the folder has no bodies.csv");
    if (table->reading->is_searching)
        return open_ordinary_file(table, *paths);
    csv_open(table, *paths, NULL);
    return true;
}

static bool is_table_file(const char *path, size_t part, bool alone, struct failure *why)
{
    return is_set_table(part, alone, open_ordinary_file, path, why) ||
           FAIL(why, "%s is in the way: %s", path, why->text);
}

/* Carom always writes contacts. So bodies alone are someone's own, and only a set that was read
 * from them may take their place. `path` is the file that would be touched. */
static bool holds_set(const char *folder, const char *path, const struct set *set,
                      struct failure *why)
{
    g_auto(GStrv) bodies = folder_find_tables(folder, PART_BODIES);
    g_auto(GStrv) contacts = folder_find_tables(folder, PART_CONTACTS);
    if (!*bodies)
        return FAIL(why, "%s is in the way: the folder holds no set that it could be part of",
                    path);
    if (!is_table_file(*bodies, PART_BODIES, !*contacts, why))
        return false;
    if (*contacts)
        return is_table_file(*contacts, PART_CONTACTS, false, why);
    return !set || user_data_came_from(&set->user_data[PART_BODIES], *bodies) ||
           FAIL(why,
                "%s is in the way: with no contacts.csv it is not a set that Carom wrote, nor is "
                "it the input",
                *bodies);
}

/* Nothing is lost by writing to a new or empty file, a device or a pipe. */
static bool has_content(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           (S_ISDIR(status.st_mode) || (S_ISREG(status.st_mode) && status.st_size > 0));
}

/* New bodies and contacts hide any other spelling. An old box or old settings must go in all. */
bool folder_may_be_written(const char *folder, const struct set *set, struct failure *failure)
{
    struct failure why;
    bool good = true;
    g_autofree char *touched = NULL;
    for (size_t part = PART_BOX; part < SET_PARTS; part++) {
        g_auto(GStrv) paths = folder_find_tables(folder, part);
        for (char **path = paths; good && *path; path++)
            good = is_table_file(*path, part, false, &why);
        touched = touched ? touched : g_strdup(*paths);
    }
    for (size_t part = PART_BODIES; !touched && part <= PART_CONTACTS; part++)
        if (!has_content(touched = folder_table_path(folder, part)))
            g_clear_pointer(&touched, g_free);
    return (good && (!touched || holds_set(folder, touched, set, &why))) ||
           FAIL(failure, "cannot write %s: %s; move it, or choose another folder", folder,
                why.text);
}
