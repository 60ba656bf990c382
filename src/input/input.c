#include "input.h"

#include "base/text.h"
#include "drive/drive.h"
#include "io/read_set.h"
#include "scene/find.h"
#include "scene/generate.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct input_options default_input_options(void)
{
    return (struct input_options){.radius = NAN,
                                  .gap = NAN,
                                  .shake = NAN,
                                  .friction = NAN,
                                  .restitution = NAN,
                                  .tangential_restitution = NAN};
}

#define WARN(options, ...)                                                                         \
    do {                                                                                           \
        struct failure warning;                                                                    \
        failure_write(&warning, __VA_ARGS__);                                                      \
        if ((options)->warn)                                                                       \
            (options)->warn(warning.text);                                                         \
    } while (0)

static bool is_generated(const char *input)
{
    return names_generator(input) && access(input, F_OK) != 0;
}

/* The system would promise the memory and then kill the process, so this asks first. */
static bool fits_in_memory(const char *input, size_t contacts, struct failure *failure)
{
    const double bytes_per_contact = 400, needed = bytes_per_contact * (double)contacts;
    const double present = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return present <= 0 || needed <= present ||
           FAIL(failure, "%s: this needs about %.1f GB of memory, and the machine has %.1f", input,
                needed / 1e9, present / 1e9);
}

bool input_check(const char *input, struct failure *failure)
{
    struct recipe recipe;
    if (is_generated(input))
        return recipe_parse(&recipe, input, failure) &&
               fits_in_memory(input, recipe.contacts, failure);
    if (access(input, R_OK) == 0)
        return true;
    failure_write(failure, "%s: %s", input, strerror(errno));
    if (!strchr(input, '/')) {
        append(failure->text, sizeof failure->text,
               "; a generated set is NAME:SIZE, such as pile:100k, from");
        for (size_t k = 0; generator_name(k); k++)
            append(failure->text, sizeof failure->text, "%s %s", k > 0 ? "," : "",
                   generator_name(k));
    }
    return false;
}

/* The exact name wins; otherwise any letter case will do. */
static bool find_in_folder(const char *folder, const char *name, char path[PATH_MAX])
{
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    struct stat status;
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

static bool find_among_discs(struct set *set, const struct input_options *options,
                             struct failure *failure)
{
    const char *path = set->body_origin.path;
    for (size_t k = SET_X; k <= SET_RADIUS; k++)
        if (!set->shape[k])
            return FAIL(failure, "%s: with no table of contacts it needs a column %s%s", path,
                        shape_column_names[k], k == SET_RADIUS ? ", or --radius" : "");
    for (size_t body = 0; body < set->bodies; body++)
        if (set_shape_value(set, SET_LENGTH, body) != 0)
            return FAIL(failure,
                        "%s:%u: this body has a length, and contacts are found only among discs; "
                        "give them in contacts.csv",
                        path, set->body_origin.line[body]);
    size_t coincident;
    if (!find_contacts(set, isnan(options->gap) ? 0 : options->gap, &coincident, failure))
        return FAIL(failure, "%s: %s", path, failure->text);
    if (coincident > 0)
        WARN(options, "%s: centres coincide in %zu of the contacts; these take the normal (0, 1)",
             path, coincident);
    if (set->contacts == 0 && set->bodies > 1)
        WARN(options, "%s: no discs touch; --gap sets how near counts as touching", path);
    set->outline = OUTLINE_CAPSULES;
    return true;
}

/* A case's name is split at slashes, so a file's set goes by its last part alone. */
static void label_from_path(struct set *set, const char *path)
{
    char full[PATH_MAX];
    const char *name = realpath(path, full) ? strrchr(full, '/') + 1 : "input";
    append(set->label, sizeof set->label, "%.120s/%zu", name, set->contacts);
}

static bool read_input(struct set *set, const char *input, const struct input_options *options,
                       struct failure *failure)
{
    struct stat status;
    char bodies[PATH_MAX], contacts[PATH_MAX];
    const bool is_folder = stat(input, &status) == 0 && S_ISDIR(status.st_mode);
    if (is_folder && !find_in_folder(input, "bodies.csv", bodies))
        return FAIL(failure, "%s: the folder has no bodies.csv", input);
    const bool has_contacts = is_folder && find_in_folder(input, "contacts.csv", contacts);

    struct ids ids = {.set = set};
    struct read_report report = {""};
    bool good = read_bodies_table(&ids, is_folder ? bodies : input, options->columns,
                                  options->radius, &report, failure) &&
                (!has_contacts || read_contacts_table(&ids, contacts, &report, failure));
    ids_release(&ids);
    if (good && set->bodies == 0)
        WARN(options, "%s: the table has a header but no rows", set->body_origin.path);
    if (*report.ignored)
        WARN(options, "ignored columns that Carom does not know, in %s", report.ignored);
    if (good && has_contacts && !isnan(options->gap))
        WARN(options, "%s: --gap is ignored, for the set lists its contacts", input);
    good = good && (has_contacts || find_among_discs(set, options, failure));
    label_from_path(set, input);
    return good;
}

/* A file's own column stands. A generated set takes the option's value instead of its own. */
static bool fill_material(struct set *set, const char *input, bool overrides,
                          const struct input_options *options, struct failure *failure)
{
    const double values[] = {options->friction, options->restitution,
                             options->tangential_restitution};
    for (size_t k = 0; k < COUNT_OF(values); k++) {
        const size_t column = SET_FRICTION + k;
        if (isnan(values[k]))
            continue;
        if (set->contact[column] && !overrides) {
            WARN(options, "%s: it has its own %s, so the option is ignored", input,
                 contact_column_names[column]);
            continue;
        }
        if (!set_reserve_contacts(set, set->contacts, COLUMN(column)))
            return FAIL(failure, "%s: out of memory", input);
        for (size_t row = 0; row < set->contacts; row++)
            set->contact[column][row] = (float)values[k];
        append(set->suffix, sizeof set->suffix, "/%s:%g", contact_column_names[column], values[k]);
    }
    return true;
}

bool input_load(struct set *set, const char *input, const struct input_options *options,
                struct failure *failure)
{
    const bool generated = is_generated(input);
    *set = (struct set){.bodies = 0};
    if (!input_check(input, failure) ||
        !(generated ? generate(set, input, failure) : read_input(set, input, options, failure)) ||
        !fill_material(set, input, generated, options, failure))
        return false;
    if (options->shake > 0) {
        shake(set, options->shake, 1);
        append(set->suffix, sizeof set->suffix, "/shake:%g", options->shake);
    }
    if (!generated && !drive_accepts(set, failure))
        return false;
    size_t misfit = options->pairs && !set->pair_step ? set_mark_as_pairs(set) : SIZE_MAX;
    return misfit == SIZE_MAX || FAIL(failure,
                                      "%s: contact %zu breaks the pattern of --pairs: contact k "
                                      "must join bodies 2k and 2k + 1, "
                                      "or k and k + %zu, and there must be no other bodies",
                                      input, misfit, set->contacts);
}
