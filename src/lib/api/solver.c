/* A solver's life and options. */
#include "solver.h"

#include "lib/machine/cpu.h"
#include "lib/machine/float_mode.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The variables are someone else's word than the caller's, so their faults are not its errors. */
static void read_environment(carom_solver *solver)
{
    const char *kernel = getenv("CAROM_KERNEL"), *profile = getenv("CAROM_PROFILE");
    if (kernel && *kernel && carom_set_kernel(solver, kernel) != CAROM_OK)
        snprintf(solver->kernel_variable_trouble, sizeof solver->kernel_variable_trouble, "%s",
                 solver->error.public.message);
    solver->kernel_variable = solver->wanted.kernel;
    solver->wanted.kernel = NULL;
    if (profile && *profile)
        carom_set_profile(solver, profile);
}

void solver_ignore_environment(carom_solver *solver)
{
    solver->kernel_variable = NULL;
    carom_set_profile(solver, NULL);
}

carom_status carom_create(carom_solver **solver)
{
    if (!solver)
        return CAROM_BAD_ARGUMENT;
    carom_solver *made = *solver = memory_allocate(sizeof *made);
    if (!made)
        return CAROM_NO_MEMORY;
    *made = (carom_solver){.sweeps = 8,
                           .check_every = 8,
                           .bounce_below = INFINITY,
                           .cpu_has = cpu_has(),
                           .stale = "there is no plan yet"};
    float_mode mode;
    float_mode_enter(&mode);
    topology_read(&made->topology);
    made->default_threads = team_default_threads(&made->topology);
    float_mode_leave(&mode);
    read_environment(made);
    error_clear(&made->error);
    return CAROM_OK;
}

void carom_destroy(carom_solver *solver)
{
    if (!solver)
        return;
    pool_release(&solver->plan.pool);
    pool_release(&solver->pool);
    free(solver);
}

const carom_error *carom_last_error(const carom_solver *solver)
{
    static const carom_error no_solver = {
        sizeof no_solver,     CAROM_BAD_ARGUMENT,  "", "", CAROM_NO_ROW,
        "the solver is null", "the solver is null"};
    return solver ? &solver->error.public : &no_solver;
}

/* Opens every setter. */
static carom_status check_option(carom_solver *solver, const char *name, double value, double least,
                                 double most)
{
    if (!solver)
        return CAROM_BAD_ARGUMENT;
    error_clear(&solver->error);
    if (isgreaterequal(value, least) && islessequal(value, most))
        return CAROM_OK;
    return error_set(&solver->error, CAROM_BAD_ARGUMENT, NOWHERE,
                     "%s is %.10g; it must be from %.10g to %.10g", name, value, least, most);
}

carom_status carom_set_sweeps(carom_solver *solver, int sweeps)
{
    carom_status status = check_option(solver, "sweeps", sweeps, 0, CAROM_MAX_SWEEPS);
    if (status == CAROM_OK)
        solver->sweeps = sweeps;
    return status;
}

carom_status carom_set_tolerance(carom_solver *solver, double tolerance)
{
    carom_status status = check_option(solver, "tolerance", tolerance, 0, INFINITY);
    if (status == CAROM_OK)
        solver->tolerance = tolerance;
    return status;
}

carom_status carom_set_check_every(carom_solver *solver, int sweeps)
{
    carom_status status = check_option(solver, "check_every", sweeps, 1, CAROM_MAX_SWEEPS);
    if (status == CAROM_OK)
        solver->check_every = sweeps;
    return status;
}

carom_status carom_set_bounce_below(carom_solver *solver, double velocity)
{
    carom_status status = check_option(solver, "bounce_below", velocity, -INFINITY, INFINITY);
    if (status == CAROM_OK) {
        /* Rounded in our mode, not the caller's. The volatile keeps the rounding in there. */
        const volatile double given = velocity;
        float_mode mode;
        float_mode_enter(&mode);
        solver->bounce_below = (float)given;
        float_mode_leave(&mode);
    }
    return status;
}

carom_status carom_set_measures(carom_solver *solver, unsigned measures)
{
    carom_status status = check_option(solver, "measures", measures, 0,
                                       CAROM_MEASURE_RESIDUAL | CAROM_MEASURE_ENERGY);
    if (status == CAROM_OK)
        solver->measures = measures;
    return status;
}

void solver_use(carom_solver *solver, struct variant variant)
{
    const struct variant *old = &solver->wanted;
    if (!solver->stale && (variant.kernel != old->kernel || variant.schedule != old->schedule ||
                           variant.threads != old->threads || variant.tile != old->tile ||
                           variant.placement != old->placement))
        solver->stale = "the kernel, schedule, threads, placement or tile changed after the plan";
    solver->wanted = variant;
}

#define CHANGE_VARIANT(solver, member, value)                                                      \
    do {                                                                                           \
        struct variant changed = (solver)->wanted;                                                 \
        changed.member = (value);                                                                  \
        solver_use(solver, changed);                                                               \
    } while (0)

carom_status carom_set_threads(carom_solver *solver, int threads)
{
    carom_status status = check_option(solver, "threads", threads, 0, CAROM_MAX_THREADS);
    if (status == CAROM_OK)
        CHANGE_VARIANT(solver, threads, threads);
    return status;
}

carom_status carom_set_placement(carom_solver *solver, carom_placement placement)
{
    carom_status status =
        check_option(solver, "placement", placement, CAROM_PLACEMENT_NONE, CAROM_PLACEMENT_SPREAD);
    if (status == CAROM_OK)
        CHANGE_VARIANT(solver, placement, placement);
    return status;
}

carom_status carom_set_tile(carom_solver *solver, int contacts)
{
    carom_status status = check_option(solver, "tile", contacts, 0, CAROM_MAX_ROWS);
    if (status == CAROM_OK)
        CHANGE_VARIANT(solver, tile, contacts);
    return status;
}

carom_status carom_set_profile(carom_solver *solver, const char *path)
{
    if (!solver)
        return CAROM_BAD_ARGUMENT;
    error_clear(&solver->error);
    if (!solver->stale && (path || *solver->profile.path))
        solver->stale = "the profile changed after the plan";
    solver->latest_choice = (struct choice){.contacts = 0};
    float_mode mode;
    float_mode_enter(&mode);
    const carom_status status =
        profile_load(&solver->profile, path, &solver->topology, &solver->error);
    float_mode_leave(&mode);
    return status;
}

enum { LIST_BYTES = 256 };

static void append_name(char list[LIST_BYTES], const char *name)
{
    size_t length = strlen(list);
    snprintf(list + length, LIST_BYTES - length, "%s%s", length > 0 ? ", " : "", name);
}

carom_status carom_set_kernel(carom_solver *solver, const char *name)
{
    if (!solver)
        return CAROM_BAD_ARGUMENT;
    error_clear(&solver->error);
    const struct kernel *found = name ? kernel_named(name) : NULL;
    char usable[LIST_BYTES] = "";
    for (const struct kernel *const *kernel = kernel_table; *kernel; kernel++)
        if (!kernel_obstacle(*kernel))
            append_name(usable, (*kernel)->name);
    if (name && !found)
        return error_set(&solver->error, CAROM_UNAVAILABLE, NOWHERE,
                         "no kernel \"%.64s\"; this processor runs %s", name, usable);
    if (found && kernel_obstacle(found))
        return error_set(&solver->error, CAROM_UNAVAILABLE, NOWHERE,
                         "kernel %s needs %s; this processor runs %s", name, kernel_obstacle(found),
                         usable);
    CHANGE_VARIANT(solver, kernel, found);
    return CAROM_OK;
}

carom_status carom_set_schedule(carom_solver *solver, const char *name)
{
    if (!solver)
        return CAROM_BAD_ARGUMENT;
    error_clear(&solver->error);
    const struct schedule *found = name ? schedule_named(name) : NULL;
    char known[LIST_BYTES] = "";
    for (const struct schedule *const *schedule = schedule_table; *schedule; schedule++)
        append_name(known, (*schedule)->name);
    if (name && !found)
        return error_set(&solver->error, CAROM_UNAVAILABLE, NOWHERE,
                         "no schedule \"%.64s\"; there are %s", name, known);
    CHANGE_VARIANT(solver, schedule, found);
    return CAROM_OK;
}

const char *carom_version(void)
{
#define QUOTE_VERSION(major, minor, patch) #major "." #minor "." #patch
#define VERSION_TEXT(major, minor, patch) QUOTE_VERSION(major, minor, patch)
    return VERSION_TEXT(CAROM_VERSION_MAJOR, CAROM_VERSION_MINOR, CAROM_VERSION_PATCH);
}

carom_outcome blank_outcome(const carom_solver *solver, const struct kernel *kernel,
                            const char *schedule)
{
    return (carom_outcome){.kernel = kernel->name,
                           .schedule = schedule,
                           .ordering = "greedy",
                           .threads = solver->latest_team.threads,
                           .pinned = solver->latest_team.pinned,
                           .residual = NAN,
                           .energy_before = NAN,
                           .energy_after = NAN};
}

void deliver_outcome(carom_outcome *to, const carom_outcome *from)
{
    if (!to)
        return;
    size_t size = to->size;
    memcpy(to, from, size < sizeof *from ? size : sizeof *from);
    to->size = size;
}

const struct plan *solver_plan(const carom_solver *solver)
{
    return &solver->plan;
}

struct variant solver_wanted(const carom_solver *solver)
{
    return solver->wanted;
}

void solver_watch(carom_solver *solver, void (*watcher)(size_t sweeps, size_t cap))
{
    solver->watcher = watcher;
}

struct variant solver_chosen(const carom_solver *solver)
{
    return solver->latest_choice.variant;
}

const char *solver_kernel_variable_trouble(const carom_solver *solver)
{
    return *solver->kernel_variable_trouble ? solver->kernel_variable_trouble : NULL;
}

const char *solver_profile_trouble(const carom_solver *solver)
{
    return *solver->profile.trouble ? solver->profile.trouble : NULL;
}

const struct topology *solver_topology(const carom_solver *solver)
{
    return &solver->topology;
}

struct team_report solver_latest_team(const carom_solver *solver)
{
    return solver->latest_team;
}

size_t solver_bytes_in_use(const carom_solver *solver)
{
    return sizeof *solver + pool_bytes_in_use(&solver->pool) +
           pool_bytes_in_use(&solver->plan.pool);
}
