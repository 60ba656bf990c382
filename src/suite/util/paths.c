#include "paths.h"

#include "output.h"

#include <glib.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool can_be_read_back(const char *path)
{
    struct stat status, output;
    if (stat(path, &status) != 0)
        return true;
    return S_ISREG(status.st_mode) &&
           (fstat(STDOUT_FILENO, &output) != 0 || output.st_dev != status.st_dev ||
            output.st_ino != status.st_ino);
}

/* A file that exists is known by its inode, and one that is not yet made by its resolved path. */
static bool is_same_file(const char *path, const char *other)
{
    struct stat one, two;
    if (stat(path, &one) == 0 && stat(other, &two) == 0)
        return one.st_dev == two.st_dev && one.st_ino == two.st_ino;
    char first[PATH_MAX], second[PATH_MAX];
    return resolve_path(path, first) && resolve_path(other, second) && strcmp(first, second) == 0;
}

/* A device or a pipe takes any number of writers, and loses nothing. */
static bool is_replaced_by_writing(const char *path)
{
    struct stat status;
    return path && (stat(path, &status) != 0 || S_ISREG(status.st_mode));
}

/* Whether a file of this name, in a set's folder, is read as part of the set. */
static bool names_set_table(const char *name)
{
    return g_regex_match_simple("^(bodies|contacts|box|settings)\\.csv(\\.gz)?\\z", name,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Whether the file is a table of the set in the folder, or would be read as one once written. */
static bool is_table_of(const char *path, const char *folder)
{
    char resolved[PATH_MAX];
    g_autofree char *parent = resolve_path(path, resolved) ? g_path_get_dirname(resolved) : NULL;
    bool found = parent && names_set_table(basename(resolved)) && is_same_file(parent, folder);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL); /* a table may be a link to elsewhere */
    for (const char *name; listing && !found && (name = g_dir_read_name(listing));) {
        g_autofree char *table = g_build_filename(folder, name, NULL);
        found = is_same_file(path, table) && names_set_table(name);
    }
    return found;
}

static bool is_above(const char *path, const char *other)
{
    char upper[PATH_MAX], lower[PATH_MAX];
    return resolve_path(path, upper) && resolve_path(other, lower) &&
           strncmp(upper, lower, strlen(upper)) == 0 && lower[strlen(upper)] == '/';
}

bool outputs_are_possible(const char *const *outputs, size_t count, const char *const *inputs,
                          size_t input_count, struct failure *failure)
{
    for (size_t k = 0; k < count; k++) {
        if (outputs[k] && !output_is_possible(outputs[k], failure))
            return false;
        if (!is_replaced_by_writing(outputs[k]))
            continue;
        for (size_t other = 0; other < k; other++)
            if (outputs[other] && is_same_file(outputs[k], outputs[other]))
                return FAIL(failure, "two of the files to write are both %s", outputs[k]);
        for (size_t input = 0; input < input_count; input++) {
            if (!inputs[input])
                continue;
            if (is_same_file(outputs[k], inputs[input]))
                return FAIL(failure, "writing %s would replace an input, %s", outputs[k],
                            inputs[input]);
            if (is_table_of(outputs[k], inputs[input]))
                return FAIL(failure,
                            "writing %s would replace an input or add to it, for that is a table "
                            "of the set %s; choose another name",
                            outputs[k], inputs[input]);
        }
    }
    return true;
}

bool outputs_avoid_set(const char *const *outputs, size_t count, const char *set,
                       struct failure *failure)
{
    for (size_t k = 0; set && k < count; k++) {
        if (!is_replaced_by_writing(outputs[k]))
            continue;
        if (is_same_file(outputs[k], set))
            return FAIL(failure, "two of the files to write are both %s", outputs[k]);
        if (is_above(outputs[k], set))
            return FAIL(failure, "%s cannot be both a file to write and a folder that holds %s",
                        outputs[k], set);
        if (is_table_of(outputs[k], set))
            return FAIL(failure,
                        "two of the files to write are both %s, for that is a table of the set "
                        "%s; choose another name",
                        outputs[k], set);
    }
    return true;
}

bool set_spares_input(const char *set, const char *input, struct failure *failure)
{
    return !set || !g_file_test(set, G_FILE_TEST_IS_DIR) ||
           !g_file_test(input, G_FILE_TEST_IS_REGULAR) || !is_table_of(input, set) ||
           FAIL(failure,
                "writing %s would replace an input, %s; choose another folder, or give the "
                "folder as the input to update it",
                set, input);
}

bool find_near_command(const char *what, const char *installed, const char *in_build,
                       char path[PATH_MAX], struct failure *failure)
{
    char folder[PATH_MAX];
    if (!realpath("/proc/self/exe", folder))
        return FAIL(failure, "cannot find %s: /proc/self/exe: %s", what, strerror(errno));
    *strrchr(folder, '/') = '\0';
    for (int k = 0; k < 2; k++)
        if (snprintf(path, PATH_MAX, "%s/%s", folder, k ? in_build : installed) < PATH_MAX &&
            access(path, R_OK) == 0)
            return true;
    return FAIL(failure, "%s is not at %s/%s; meson install puts it there", what, folder,
                installed);
}
