#include "write_set.h"

#include "folder.h"
#include "local_answer.h"
#include "suite/formats/csv/csv.h"
#include "suite/formats/hdf5/hdf5_set.h"
#include "suite/util/output.h"
#include "suite/util/progress.h"

#include <errno.h>
#include <unistd.h>

/* Removes each file that would be read as this table. */
static bool remove_table(const char *folder, size_t part, struct failure *failure)
{
    g_auto(GStrv) paths = folder_find_tables(folder, part);
    bool good = true;
    for (char **path = paths; good && *path; path++)
        good = output_remove(*path, failure);
    return good;
}

static bool write_table(const char *folder, size_t part, const struct output_table *table,
                        struct failure *failure)
{
    const struct user_data *source = &table->set->user_data[part];
    struct output output = {.stream = NULL};
    g_autofree char *path = folder_table_path(folder, part);
    bool good = csv_can_hold(table, path, failure) && output_open(&output, path, failure);
    if (good)
        csv_write(output.stream, table, part == PART_BODIES ? "writing bodies" : "writing contacts",
                  user_data_came_from(source, path) ? source : NULL);
    good = good && output_commit(&output, 1, failure);
    output_discard(&output);
    return good;
}

static bool write_folder(const char *folder, const struct output_table tables[SET_PARTS],
                         struct failure *failure)
{
    outputs_begin();
    bool good = folder_may_be_written(folder, tables->set, failure) && make_folder(folder, failure);
    for (size_t part = 0; good && part < SET_PARTS; part++)
        good = tables[part].count > 0 ? write_table(folder, part, &tables[part], failure)
                                      : remove_table(folder, part, failure);
    return outputs_end(good, failure);
}

static bool names_hdf5(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && (strcasecmp(ending, ".h5") == 0 || strcasecmp(ending, ".hdf5") == 0);
}

static bool names_fclib(const char *path)
{
    for (const char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.'))
        if (is_one_of(dot, ".fclib .fclib.h5 .fclib.hdf5"))
            return true;
    return false;
}

bool names_hdf5_set(const char *path)
{
    return names_hdf5(path) && !names_fclib(path);
}

/* The contacts' columns are the next warm start, which in a step is not the total. */
static void show_solution(struct set *shown, const struct solution *solution)
{
    const struct space *space = set_space(shown);
    const bool rolls = reals_present(shown->contact[CONTACT_ROLLING_RESISTANCE]);
    for (size_t k = 0; k < space->velocities; k++)
        shown->body[space->velocity[k]] = solution->velocity[k];
    for (size_t k = 0; k < space->impulses; k++)
        shown->contact[space->impulse[k]] = solution_warm_start(solution)[k];
    for (size_t k = 0; k < space->spins; k++)
        shown->contact[space->rolling[k]] = rolls ? solution->warm[space->impulses + k] : NO_REALS;
}

void describe_solved_set(struct output_table *tables, struct set *shown, const struct set *set,
                         const struct solution *solution)
{
    *shown = *set;
    if (solution)
        show_solution(shown, solution);
    output_tables_describe(tables, shown, solution);
}

static bool write_tables(const char *path, const struct set *set, const struct solution *solution,
                         struct failure *failure)
{
    struct set shown;
    struct output_table tables[SET_PARTS];
    describe_solved_set(tables, &shown, set, solution);
    const bool good = (names_hdf5(path) ? write_hdf5 : write_folder)(path, tables, failure);
    output_tables_release(tables);
    progress_end();
    return good;
}

bool write_set_suits(const char *path, const struct set *set, bool is_solved,
                     struct failure *failure)
{
    if (!procedure_of(set)->is_local || names_fclib(path))
        return true;
    if (is_solved && !names_hdf5(path))
        return local_answer_may_be_written(path, failure);
    return FAIL(failure,
                "cannot write %s: a local problem has no bodies, so it has no tables; use a name "
                "that ends in .fclib%s",
                path, is_solved ? ", or a folder for the impulses alone" : "");
}

bool write_solved_set(const char *path, const struct set *set, const struct solution *solution,
                      double bounce_below, struct failure *failure)
{
    if (names_fclib(path))
        return write_fclib(path, set, solution, bounce_below, failure);
    return write_set_suits(path, set, solution, failure) &&
           (procedure_of(set)->is_local ? write_local_answer : write_tables)(path, set, solution,
                                                                             failure);
}

bool write_set(const char *path, const struct set *set, const struct solution *solution,
               struct failure *failure)
{
    const struct settings own = set->capture.present ? set->capture.settings : default_settings();
    return write_solved_set(path, set, solution, own.bounce_below, failure);
}

static bool check_target(const char *path, struct failure *failure)
{
    if (names_fclib(path) || names_hdf5(path))
        return hdf5_may_be_written(path, names_fclib(path), failure) &&
               output_is_possible(path, failure);
    char nearest[PATH_MAX];
    snprintf(nearest, sizeof nearest, "%s%s", *path == '/' ? "/" : "./", path);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR))
        return make_folder(path, failure); /* which refuses it */
    for (char *slash; access(nearest, W_OK | X_OK) != 0; *slash = '\0')
        if (errno != ENOENT || !(slash = strrchr(nearest, '/')))
            return FAIL(failure, "cannot write %s: %s", path, strerror(errno));
    return folder_may_be_written(path, NULL, failure);
}

bool write_set_is_possible(const char *path, struct failure *failure)
{
    const bool good = check_target(path, failure);
    progress_end();
    return good;
}
