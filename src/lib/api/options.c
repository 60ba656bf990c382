/* The setters of a solver's options. */
#include "call.h"

#include "lib/machine/float_mode.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Opens every setter. */
static carom_status check_option(carom_solver *solver, const char *name, double value, double least,
                                 double most)
{
    if (!admits(solver))
        return carom_last_error(solver)->status;
    if (isgreaterequal(value, least) && islessequal(value, most))
        return CAROM_OK;
    return error_set(&solver->error, CAROM_BAD_ARGUMENT, NOWHERE,
                     "%s is %.10g; it must be from %.10g to %.10g", name, value, least, most);
}

/* After a change of the method, of its sweeps or of a tolerance. */
static carom_status keep_plan_ready(carom_solver *solver)
{
    return solver->stale ? CAROM_OK : reserve_history(solver);
}

carom_status carom_set_sweeps(carom_solver *solver, int sweeps)
{
    carom_status status = check_option(solver, "sweeps", sweeps, 0, CAROM_MAX_SWEEPS);
    if (status != CAROM_OK)
        return status;
    solver->options.sweeps = sweeps;
    return keep_plan_ready(solver);
}

carom_status carom_set_tolerance(carom_solver *solver, double tolerance)
{
    carom_status status = check_option(solver, "tolerance", tolerance, 0, INFINITY);
    if (status != CAROM_OK)
        return status;
    solver->options.tolerance = tolerance;
    return keep_plan_ready(solver);
}

carom_status carom_set_relative_tolerance(carom_solver *solver, double share)
{
    carom_status status = check_option(solver, "relative_tolerance", share, 0, INFINITY);
    if (status != CAROM_OK)
        return status;
    solver->options.relative_tolerance = share;
    return keep_plan_ready(solver);
}

carom_status carom_set_precision(carom_solver *solver, carom_type precision)
{
    const carom_status status = enter(solver, PHASE_IDLE);
    if (status != CAROM_OK)
        return status;
    if (!type_is_real(precision))
        return error_set(&solver->error, CAROM_BAD_ARGUMENT, NOWHERE,
                         "precision is %d; it must be CAROM_FLOAT or CAROM_DOUBLE", precision);
    if (!solver->stale && precision != precision_type(solver->precision))
        solver->stale = "the precision changed after the plan";
    solver->precision = precision == CAROM_DOUBLE ? PRECISION_DOUBLE : PRECISION_SINGLE;
    return CAROM_OK;
}

carom_status carom_set_check_every(carom_solver *solver, int sweeps)
{
    carom_status status = check_option(solver, "check_every", sweeps, 1, CAROM_MAX_SWEEPS);
    if (status == CAROM_OK)
        solver->options.check_every = sweeps;
    return status;
}

carom_status carom_set_bounce_below(carom_solver *solver, double velocity)
{
    carom_status status = check_option(solver, "bounce_below", velocity, -INFINITY, INFINITY);
    if (status == CAROM_OK)
        solver->bounce_below = velocity;
    return status;
}

carom_status carom_set_substeps(carom_solver *solver, int substeps)
{
    carom_status status = check_option(solver, "substeps", substeps, 1, CAROM_MAX_SUBSTEPS);
    if (status == CAROM_OK)
        solver->step_options.substeps = substeps;
    return status;
}

carom_status carom_set_softness(carom_solver *solver, double hertz, double damping_ratio,
                                double push_speed)
{
    carom_status status = check_option(solver, "hertz", hertz, 1e-20, INFINITY);
    if (status == CAROM_OK)
        status = check_option(solver, "damping_ratio", damping_ratio, 0, 1e20);
    if (status == CAROM_OK)
        status = check_option(solver, "push_speed", push_speed, 0, INFINITY);
    if (status == CAROM_OK) {
        solver->step_options.hertz = hertz;
        solver->step_options.damping_ratio = damping_ratio;
        solver->step_options.push_speed = push_speed;
    }
    return status;
}

carom_status carom_set_bounce_speed(carom_solver *solver, double speed)
{
    carom_status status = check_option(solver, "bounce_speed", speed, 0, INFINITY);
    if (status == CAROM_OK)
        solver->step_options.bounce_speed = speed;
    return status;
}

carom_status carom_set_world(carom_solver *solver, int64_t index)
{
    if (!admits(solver))
        return carom_last_error(solver)->status;
    if (!solver->stale && index != solver->world)
        solver->stale = "the world's index changed after the plan";
    solver->world = index;
    return CAROM_OK;
}

carom_status carom_set_executor(carom_solver *solver, const carom_executor *executor)
{
    carom_status status = enter(solver, PHASE_IDLE);
    if (status == CAROM_OK && executor)
        status = struct_check(executor, SIZE_THROUGH(carom_executor, context), sizeof *executor,
                              "executor", &solver->error);
    if (status == CAROM_OK && executor)
        status = check_option(solver, "workers", executor->workers, 0, INT_MAX);
    if (status != CAROM_OK)
        return status;
    if (executor && (!executor->start || !executor->wait)) {
        const char *missing = executor->start ? "wait" : "start";
        return error_set(&solver->error, CAROM_BAD_ARGUMENT,
                         (struct place){"executor", missing, CAROM_NO_ROW}, "%s is missing",
                         missing);
    }
    int threads = solver->openmp_threads;
    if (executor) {
        solver->callers_pool = callback_executor(executor);
        threads = executor->workers < CAROM_MAX_THREADS ? executor->workers + 1 : CAROM_MAX_THREADS;
    }
    if (!solver->stale && threads != solver->selector.default_threads)
        solver->stale = "the executor changed after the plan";
    solver->executor = executor ? &solver->callers_pool.executor : &openmp_executor;
    solver->selector.default_threads = threads;
    solver->selector.pool_was_idle = false;
    solver->selector.backoff = (struct backoff){0};
    return CAROM_OK;
}

carom_status carom_set_measures(carom_solver *solver, unsigned measures)
{
    carom_status status =
        check_option(solver, "measures", measures, 0,
                     CAROM_MEASURE_RESIDUAL | CAROM_MEASURE_ENERGY | CAROM_MEASURE_SCALE);
    if (status == CAROM_OK) {
        solver->options.measures_residual = measures & CAROM_MEASURE_RESIDUAL;
        solver->options.measures_scale = measures & CAROM_MEASURE_SCALE;
        solver->measures_energy = measures & CAROM_MEASURE_ENERGY;
    }
    return status;
}

void solver_use(carom_solver *solver, struct variant variant)
{
    const struct variant *old = &solver->selector.wanted;
    if (!solver->stale && (variant.kernel != old->kernel || variant.schedule != old->schedule ||
                           variant.threads != old->threads || variant.tile != old->tile ||
                           variant.placement != old->placement))
        solver->stale = "the kernel, schedule, threads, placement or tile changed after the plan";
    solver->selector.wanted = variant;
}

#define CHANGE_VARIANT(solver, member, value)                                                      \
    do {                                                                                           \
        struct variant changed = (solver)->selector.wanted;                                        \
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
    if (!admits(solver))
        return carom_last_error(solver)->status;
    if (!solver->stale && (path || *solver->selector.profile.path))
        solver->stale = "the profile changed after the plan";
    solver->selector.latest_choice = (struct choice){.is_alone = false};
    float_mode mode;
    float_mode_enter(&mode);
    const carom_status status =
        profile_load(&solver->selector.profile, path, &solver->selector.topology, &solver->error);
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
    if (!admits(solver))
        return carom_last_error(solver)->status;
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

carom_status carom_set_ordering(carom_solver *solver, const char *name)
{
    if (!admits(solver))
        return carom_last_error(solver)->status;
    const struct ordering *found = name ? ordering_named(name) : NULL;
    char known[LIST_BYTES] = "";
    for (const struct ordering *const *each = ordering_table; !found && *each; each++)
        append_name(known, (*each)->name);
    if (name && !found)
        return error_set(&solver->error, CAROM_UNAVAILABLE, NOWHERE,
                         "no ordering \"%.64s\"; there are %s", name, known);
    /* The plan stays if it is of that ordering, or a solve would take the same one as before. */
    if (!solver->stale &&
        ordering_for(found, solver->state.ranks) != solver_ordering(solver, false) &&
        found != solver->planned_ordering)
        solver->stale = "the ordering changed after the plan";
    solver->ordering = found;
    return CAROM_OK;
}

carom_status carom_set_method(carom_solver *solver, const char *name)
{
    if (!admits(solver))
        return carom_last_error(solver)->status;
    const struct method *found = name ? method_named(name) : &method_gauss_seidel;
    char known[LIST_BYTES] = "";
    for (const struct method *const *each = method_table; !found && *each; each++)
        append_name(known, (*each)->name);
    if (!found)
        return error_set(&solver->error, CAROM_UNAVAILABLE, NOWHERE,
                         "no method \"%.64s\"; there are %s", name, known);
    solver->method = found;
    return keep_plan_ready(solver);
}

carom_status carom_set_schedule(carom_solver *solver, const char *name)
{
    if (!admits(solver))
        return carom_last_error(solver)->status;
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
