#include "read_set.h"

#include "folder.h"
#include "suite/formats/atoms/atom_file.h"
#include "suite/formats/csv/csv.h"
#include "suite/formats/fclib/problem.h"
#include "suite/formats/hdf5/hdf5_set.h"
#include "suite/util/progress.h"

static bool open_lone_table(struct table *table, const void *source)
{
    struct text_file *file = *(struct text_file *const *)source;
    if (table->part != PART_BODIES)
        return false;
    if (file->line > 1) /* it has been searched */
        text_rewind(file);
    text_look_ahead(file, TEXT_LOOK_AHEAD);
    csv_open(table, file->path, file);
    return true;
}

static void read_text(struct reading *reading, struct text_file *file)
{
    if (is_siconos_text(file->cursor))
        read_siconos_text(reading, file);
    else if (lammps_dump.recognises(file->cursor))
        atom_file_read(reading, file, &lammps_dump);
    else if (lammps_data.recognises(file->cursor))
        atom_file_read(reading, file, &lammps_data);
    else if (xyz.recognises(file->cursor))
        atom_file_read(reading, file, &xyz);
    else
        read_tables(reading, open_lone_table, &file);
}

/* The signature is at the start, or after a user's block of 512 bytes times a power of two. A build
 * without HDF5 must know it too, to say what is missing. */
bool is_hdf5(const char *path)
{
    char mark[8];
    bool found = false;
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    for (long at = 0;
         file && !found && fseek(file, at, SEEK_SET) == 0 && fread(mark, sizeof mark, 1, file) == 1;
         at = at ? 2 * at : 512)
        found = memcmp(mark, "\x89HDF\r\n\x1a\n", sizeof mark) == 0;
    if (file)
        fclose(file);
    return found;
}

static void say_what_was_ignored(const struct reading *reading, const char *path)
{
    const struct read_options *options = reading->options;
    const struct set *set = reading->set;
    if (*reading->ignored) /* even after a fault, which a misspelling may explain */
        warn_at(options->warn, NULL, NO_LINE, "ignored columns that Carom does not know, in %s",
                reading->ignored);
    if (set->bodies == 0 && set->body_origin.path)
        WARN_AT(reading, set->body_origin.path, NO_LINE, "the table has a header but no rows");
    if (reading->box_line && !reading->has_contacts && !box_is_given(&set->box) &&
        !options->has_box && !options->has_periodic)
        WARN_AT(reading, set->body_origin.path, reading->box_line,
                "this line may give a periodic box, but is taken for a title; give --box, or "
                "--periodic none");
    if (options->has_frame && !reading->has_frames && reading->frames == 0)
        WARN_AT(reading, path, NO_LINE, "--frame is ignored, for it has no frames");
    if (set->space == SPACE_3D &&
        (options->mass_as == SOLID_DISC || options->inertia_as == SOLID_DISC))
        WARN_AT(reading, path, NO_LINE, "it is 3D, so its round bodies are spheres, and not discs");
}

bool read_set(struct set *set, const char *path, const struct read_options *options,
              carom_type precision, bool *has_contacts, struct failure *failure)
{
    struct reading reading = {.set = set,
                              .options = options,
                              .is_step = options->is_step,
                              .knows_precision = precision != 0,
                              .knows_dimensions = options->dimensions != 0,
                              .mass_as = options->mass_as,
                              .inertia_as = options->inertia_as};
    struct text_file file = {.source = NULL};
    set->precision = precision_of_type(precision);
    if (options->dimensions == 3)
        decide_on_3d(&reading, "--dimensions is 3");
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        read_tables(&reading, folder_open_table, path);
    else if (is_hdf5(path))
        read_hdf5(&reading, path);
    else if (text_open(&file, path, &reading.fault))
        read_text(&reading, &file);
    text_close(&file);
    progress_end();
    g_clear_pointer(&reading.ids, g_hash_table_unref);
    say_what_was_ignored(&reading, path);
    apply_box_options(&reading, path);
    *has_contacts = reading.has_contacts;
    return is_good(&reading) || FAIL(failure, "%s", reading.fault.text);
}
