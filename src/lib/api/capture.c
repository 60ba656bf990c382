/* carom_capture: the caller's columns and the solver's settings, as a set that the command reads.
 */
#include "call.h"

#include "lib/machine/float_mode.h"
#include "lib/state/diagnose.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct capture {
    carom_solver *solver;
    struct body_table sides[2]; /* a network has one, and the other is empty */
    struct contact_table contacts;
    bool pairs;
    double dt;                       /* 0 unless it is a step */
    const struct ordering *ordering; /* null for pairs */
};

/* Values are written as the kernels see them, and read back the same. */
static void write_real(FILE *file, enum precision precision, double value)
{
    fprintf(file, ",%.*g", precision == PRECISION_DOUBLE ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG,
            real_rounded(precision, value));
}

static void write_names(FILE *file, const char *const *names, column_mask columns)
{
    EACH_COLUMN (k, columns)
        fprintf(file, ",%s", names[k]);
}

static void write_integer(FILE *file, const carom_column *column, size_t row)
{
    uint64_t value;
    column_read_integers(column, row, 1, &value);
    fprintf(file, ",%" PRId64, (int64_t)value);
}

/* The velocities and the masses are always written. One side of the pairs may lack tensors. */
static column_mask captured_body_columns(const struct capture *capture)
{
    const column_mask given = capture->sides[0].given | capture->sides[1].given;
    const column_mask absent = given & TENSOR_COLUMNS ? COLUMN(BODY_INV_INERTIA) : TENSOR_COLUMNS;
    return (capture->contacts.space->body_columns & ~absent & (given | ~KICK_COLUMNS)) |
           (given & LIMIT_COLUMNS);
}

static void capture_bodies(FILE *file, const struct capture *capture)
{
    const column_mask columns = captured_body_columns(capture);
    fputs("id", file);
    write_names(file, body_column_names, columns);
    const bool has_ids = !capture->pairs && capture->sides[0].id->data;
    fputs(has_ids ? ",hash_id" : "", file);
    for (size_t side = 0, id = 0; side < (capture->pairs ? 2u : 1u); side++) {
        const struct range all = {0, capture->sides[side].count};
        EACH_TABLE_CHUNK (chunk, all, 1, &capture->sides[side]) {
            struct body_buffers buffers;
            struct body_rows rows;
            read_bodies(&capture->sides[side], chunk, &buffers, &rows);
            for (size_t row = 0; row < chunk.count && !ferror(file); row++) {
                fprintf(file, "\n%zu", id++);
                EACH_COLUMN (k, columns)
                    write_real(file, chunk.precision, real_at(chunk.precision, rows.in[k], row));
                if (has_ids)
                    write_integer(file, capture->sides[0].id, chunk.first + row);
            }
        }
    }
    if (capture->contacts.world != CAROM_NO_WORLD) { /* a last row, fixed and at rest */
        fprintf(file, "\n%zu", capture->sides[0].count);
        for (int k = 0; k < __builtin_popcountll(columns); k++)
            fputs(",0", file);
        fputs(has_ids ? ",-1" : "", file);
    }
    fputc('\n', file);
}

static double end_to_write(const struct capture *capture, const carom_column *end, size_t row)
{
    return is_world(&capture->contacts, end, row) ? (double)capture->sides[0].count
                                                  : column_value(end, row);
}

static void write_ends(FILE *file, const struct capture *capture, size_t row)
{
    const struct contact_table *contacts = &capture->contacts;
    if (capture->pairs)
        fprintf(file, "\n%zu,%zu", row, contacts->count + row);
    else
        fprintf(file, "\n%.0f,%.0f", end_to_write(capture, contacts->a, row),
                end_to_write(capture, contacts->b, row));
}

static void capture_contacts(FILE *file, const struct capture *capture)
{
    const struct contact_table *contacts = &capture->contacts;
    const struct range all = {0, contacts->count};
    /* With no rows the caller need give no columns, but a table has to have these. */
    const column_mask least = (NORMAL_COLUMNS & contacts->space->contact_columns) | ROUND_COLUMNS |
                              (capture->dt > 0 ? COLUMN(CONTACT_SEPARATION) : 0);
    const column_mask columns = contacts->count > 0 ? contacts->given : least;
    fputs("a,b", file);
    write_names(file, contact_column_names, columns);
    const bool has_colours = !capture->pairs && contacts->colour->data;
    fputs(has_colours ? ",colour" : "", file);
    EACH_TABLE_CHUNK (chunk, all, 1, contacts) {
        struct contact_buffers buffers;
        struct contact_rows rows;
        read_contacts(contacts, chunk, &buffers, &rows);
        for (size_t row = 0; row < chunk.count && !ferror(file); row++) {
            write_ends(file, capture, chunk.first + row);
            /* In a table, a round contact's arms are empty. */
            const bool is_round = real_at(chunk.precision, rows.in[CONTACT_RA], row) != 0 ||
                                  real_at(chunk.precision, rows.in[CONTACT_RB], row) != 0;
            EACH_COLUMN (k, columns) {
                const double value = real_at(chunk.precision, rows.in[k], row);
                if (is_round && value == 0 && (COLUMN(k) & ARM_COLUMNS))
                    fputc(',', file);
                else
                    write_real(file, chunk.precision, value);
            }
            if (has_colours)
                write_integer(file, contacts->colour, chunk.first + row);
        }
    }
    fputc('\n', file);
}

/* Of the options of speed, only an inexact kernel changes the answer. */
static void capture_settings(FILE *file, const struct capture *capture)
{
    const carom_solver *solver = capture->solver;
    const struct kernel *kernel = solver->selector.wanted.kernel ? solver->selector.wanted.kernel
                                                                 : solver->selector.kernel_variable;
    const struct method_options *options = &solver->options;
    const struct step_options *step = &solver->step_options;
    const bool steps = capture->dt > 0, is_3d = capture->contacts.space == &space_3d;
    /* To a reader no ordering means greedy, which was once a step's default too. */
    const bool ordered = steps || (capture->ordering && capture->ordering != &ordering_greedy);
    const bool has_momentum = !steps && !capture->pairs && solver->method != &method_gauss_seidel;
    const bool is_double = solver->precision == PRECISION_DOUBLE,
               is_relative = options->relative_tolerance > 0;
    /* CAROM_KERNEL's experiment gives way where it cannot serve. */
    struct demand demand = demand_of(solver, &capture->contacts);
    demand.kinds = capture->pairs ? capture->contacts.kinds : demand.kinds;
    const bool inexact = kernel && kernel->inexact && kernel_serves(kernel, demand);
    fprintf(file, "sweeps,tolerance,check_every,bounce_below,pairs%s%s%s%s%s%s%s\n",
            steps ? ",dt,substeps,hertz,damping_ratio,push_speed,bounce_speed" : "",
            ordered ? ",ordering" : "", inexact ? ",kernel" : "",
            is_relative ? ",relative_tolerance" : "", has_momentum ? ",method" : "",
            is_double ? ",precision" : "", is_3d ? ",dimensions" : "");
    fprintf(file, "%d,%.17g,%d", options->sweeps, options->tolerance, options->check_every);
    write_real(file, solver->precision, solver->bounce_below);
    fprintf(file, ",%d", capture->pairs);
    if (steps)
        fprintf(file, ",%.17g,%d,%.17g,%.17g,%.17g,%.17g", capture->dt, step->substeps, step->hertz,
                step->damping_ratio, step->push_speed, step->bounce_speed);
    if (ordered)
        fprintf(file, ",%s", capture->ordering->name);
    if (inexact)
        fprintf(file, ",%s", kernel->name);
    if (is_relative)
        fprintf(file, ",%.17g", options->relative_tolerance);
    if (has_momentum)
        fprintf(file, ",%s", solver->method->name);
    if (is_double)
        fprintf(file, ",%s", precision_name(solver->precision));
    fputs(is_3d ? ",3\n" : "\n", file);
}

enum { FILES = 3 };

static const struct {
    const char *name, *openings[2]; /* the second is for 3D, where that differs */
    void (*write)(FILE *file, const struct capture *capture);
} files[FILES] = {
    {"settings.csv", {"sweeps,tolerance,"}, capture_settings},
    {"contacts.csv", {"a,b,nx,ny,"}, capture_contacts},
    {"bodies.csv", {"id,vx,vy,omega,inv_mass,inv_inertia", "id,vx,vy,inv_mass,"}, capture_bodies}};

/* A temporary name is this solver's own, so that two captures cannot mix their rows. */
static bool name_file(char path[PATH_MAX], const struct capture *capture, const char *folder,
                      size_t index, bool temporary)
{
    const int length = temporary
                           ? snprintf(path, PATH_MAX, "%s/%s.part-%ld-%p", folder,
                                      files[index].name, (long)getpid(), (void *)capture->solver)
                           : snprintf(path, PATH_MAX, "%s/%s", folder, files[index].name);
    return length < PATH_MAX;
}

/* Returns 0, or the system's error. */
static int write_file(const struct capture *capture, const char *folder, size_t index)
{
    char path[PATH_MAX];
    if (!name_file(path, capture, folder, index, true))
        return ENAMETOOLONG;
    FILE *file = fopen(path, "we");
    if (!file)
        return errno;
    files[index].write(file, capture);
    const bool good =
        fflush(file) == 0 && !ferror(file) && (fsync(fileno(file)) == 0 || errno == EINVAL);
    const int cause = good ? 0 : errno ? errno : EIO;
    return fclose(file) != 0 && good ? errno : cause;
}

static bool opens_as_capture(const char *text, size_t index)
{
    const char *const *openings = files[index].openings;
    return strncmp(text, openings[0], strlen(openings[0])) == 0 ||
           (openings[1] && strncmp(text, openings[1], strlen(openings[1])) == 0);
}

/* The first that has content, and does not open as a capture's does, or null. */
static const char *file_in_the_way(const struct capture *capture, const char *folder)
{
    for (size_t k = 0; k < FILES; k++) {
        char path[PATH_MAX], opening[64] = "";
        struct stat status;
        if (!name_file(path, capture, folder, k, false) || stat(path, &status) != 0 ||
            !S_ISREG(status.st_mode))
            continue;
        FILE *file = fopen(path, "re");
        const bool replaceable = file && (fread(opening, 1, sizeof opening - 1, file) == 0 ||
                                          opens_as_capture(opening, k));
        if (file)
            fclose(file);
        if (!replaceable)
            return files[k].name;
    }
    return NULL;
}

static int write_folder(const struct capture *capture, const char *folder)
{
    const bool made = mkdir(folder, 0777) == 0;
    int cause = made || errno == EEXIST ? 0 : errno;
    for (size_t k = 0; k < FILES && cause == 0; k++)
        cause = write_file(capture, folder, k);
    for (size_t k = 0; k < FILES; k++) {
        char temporary[PATH_MAX], path[PATH_MAX];
        if (!name_file(temporary, capture, folder, k, true) ||
            !name_file(path, capture, folder, k, false))
            continue;
        if (cause == 0 && rename(temporary, path) != 0)
            cause = errno;
        if (cause != 0)
            unlink(temporary);
    }
    if (cause != 0 && made)
        rmdir(folder);
    return cause;
}

/* The caller's locale could write decimal commas, and its rounding mode other digits. */
static carom_status save(const struct capture *capture, const char *folder)
{
    struct error *error = &capture->solver->error;
    if (!folder || !*folder)
        return error_set(error, CAROM_BAD_ARGUMENT, NOWHERE, "the folder is null or empty");
    const char *other = file_in_the_way(capture, folder);
    if (other)
        return error_set(error, CAROM_BAD_FILE, NOWHERE,
                         "cannot write %.300s: its %s is not part of a capture; move it, or choose "
                         "another folder",
                         folder, other);
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return error_set(error, CAROM_NO_MEMORY, NOWHERE, "out of memory");
    const locale_t callers = uselocale(plain);
    float_mode mode;
    float_mode_enter(&mode);
    const int cause = write_folder(capture, folder);
    float_mode_leave(&mode);
    uselocale(callers);
    freelocale(plain);
    return cause == 0 ? CAROM_OK : error_from_system(error, "cannot write", folder, cause);
}

static carom_status capture_network(carom_solver *solver, bool steps,
                                    const struct ordering *ordering, const carom_bodies *bodies,
                                    const carom_contacts *contacts, double dt, const char *folder)
{
    if (!admits(solver))
        return carom_last_error(solver)->status;
    struct call call;
    carom_status status = check_alone(solver, "a capture");
    if (status == CAROM_OK)
        status = call_open(&call, solver, steps, bodies, contacts);
    if (status == CAROM_OK && steps)
        status = check_time_step(solver, dt);
    if (status != CAROM_OK)
        return status;
    call.transfer.contacts.world = solver->world;
    return save(&(struct capture){solver,
                                  {call.transfer.bodies},
                                  call.transfer.contacts,
                                  false,
                                  dt,
                                  ordering_for(ordering ? ordering : solver->ordering, steps)},
                folder);
}

carom_status carom_capture(carom_solver *solver, const carom_bodies *bodies,
                           const carom_contacts *contacts, const char *folder)
{
    return capture_network(solver, false, NULL, bodies, contacts, 0, folder);
}

carom_status carom_capture_step(carom_solver *solver, const carom_bodies *bodies,
                                const carom_contacts *contacts, double dt, const char *folder)
{
    return capture_network(solver, true, NULL, bodies, contacts, dt, folder);
}

carom_status capture_step_as(carom_solver *solver, const struct ordering *ordering,
                             const carom_bodies *bodies, const carom_contacts *contacts, double dt,
                             const char *folder)
{
    return capture_network(solver, true, ordering, bodies, contacts, dt, folder);
}

carom_status carom_capture_pairs(carom_solver *solver, const carom_pairs *pairs, const char *folder)
{
    if (!admits(solver))
        return carom_last_error(solver)->status;
    struct capture capture = {.solver = solver, .pairs = true};
    carom_status status = pair_tables_open(capture.sides, &capture.contacts, pairs,
                                           solver->precision, &solver->error);
    if (status == CAROM_OK)
        status = take_model(false, capture.sides, 2, &capture.contacts, &solver->error);
    return status == CAROM_OK ? save(&capture, folder) : status;
}
