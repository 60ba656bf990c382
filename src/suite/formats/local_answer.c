#include "local_answer.h"

#include "folder.h"
#include "suite/formats/fclib/problem.h"
#include "suite/util/output.h"

enum { OF_IMPULSES, OF_VELOCITIES, TABLES };

static const struct {
    const char *name, *header[SPACE_COUNT];
} tables[TABLES] = {{"impulses.csv", {"contact,rn,rt,un,ut\n", "contact,rn,rt1,rt2,un,ut1,ut2\n"}},
                    {"velocities.csv", {"freedom,v\n", "freedom,v\n"}}};

static bool may_replace(const char *path, size_t table)
{
    char line[64] = "";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    const bool is_ours = file && (!fgets(line, sizeof line, file) ||
                                  strcmp(line, tables[table].header[SPACE_2D]) == 0 ||
                                  strcmp(line, tables[table].header[SPACE_3D]) == 0);
    if (file)
        fclose(file);
    return is_ours || !g_file_test(path, G_FILE_TEST_EXISTS);
}

bool local_answer_may_be_written(const char *folder, struct failure *failure)
{
    g_auto(GStrv) bodies = folder_find_tables(folder, PART_BODIES);
    g_autofree char *in_the_way = g_strdup(*bodies); /* it would pass for part of the answer */
    for (size_t table = 0; !in_the_way && table < TABLES; table++)
        if (may_replace(in_the_way = g_build_filename(folder, tables[table].name, NULL), table))
            g_clear_pointer(&in_the_way, g_free);
    return !in_the_way || FAIL(failure,
                               "cannot write %s: %s is in the way: it is not the answer to a local "
                               "problem; move it, or choose another folder",
                               folder, in_the_way);
}

/* A row has its number, and then `width` values of each column that is there. */
static bool write_table(const char *path, const char *header, const struct reals columns[2],
                        size_t rows, size_t width, struct failure *failure)
{
    struct output output = {.stream = NULL};
    char digits[DECIMAL_BYTES];
    bool good = output_open(&output, path, failure);
    if (good)
        fputs(header, output.stream);
    for (size_t row = 0; good && row < rows && !ferror(output.stream); row++) {
        fprintf(output.stream, "%zu", row);
        for (size_t k = 0; k < 2 * width && reals_present(columns[k / width]); k++)
            fprintf(output.stream, ",%s",
                    shortest_decimal(reals_at(columns[k / width], row * width + k % width),
                                     columns[k / width].singles, digits));
        fputc('\n', output.stream);
    }
    good = good && output_commit(&output, 1, failure);
    output_discard(&output);
    return good;
}

bool write_local_answer(const char *folder, const struct set *set, const struct solution *solution,
                        struct failure *failure)
{
    struct failure fault = {""};
    g_autofree double *v = set->local.global ? local_velocities(set, solution->r, &fault) : NULL;
    g_autofree char *impulses = g_build_filename(folder, tables[OF_IMPULSES].name, NULL),
                    *velocities = g_build_filename(folder, tables[OF_VELOCITIES].name, NULL);
    outputs_begin();
    const bool good =
        (!has_failed(&fault) || FAIL(failure, "cannot write %s: %s", folder, fault.text)) &&
        local_answer_may_be_written(folder, failure) && make_folder(folder, failure) &&
        write_table(impulses, tables[OF_IMPULSES].header[set->space],
                    (struct reals[]){solution->r, solution->u}, set->contacts,
                    set_space(set)->dimensions, failure) &&
        (v ? write_table(velocities, tables[OF_VELOCITIES].header[set->space],
                         (struct reals[]){{.doubles = v}, NO_REALS}, set->local.global->m.rows, 1,
                         failure)
           : output_remove(velocities, failure));
    return outputs_end(good, failure);
}
