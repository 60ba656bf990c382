#include "handover.h"

#include "isolation.h"
#include "suite/util/text.h"

#include <math.h>

unsigned plugin_kind(const struct problem *problem)
{
    const struct set *set = problem->set;
    const unsigned kind = set->pair_step                     ? CAROM_PLUGIN_PAIRS
                          : set_is_step(set)                 ? CAROM_PLUGIN_STEP
                          : has_tolerance(problem->settings) ? CAROM_PLUGIN_TOLERANCE
                                                             : CAROM_PLUGIN_NETWORK;
    return kind | (set->is_3d ? CAROM_PLUGIN_3D : CAROM_PLUGIN_2D);
}

static bool is_free(const struct set *set, size_t body)
{
    double tensor[TENSOR_ENTRIES];
    set_inv_inertia(set, body, tensor);
    const struct principal_axes axes = principal_axes_of(tensor);
    return set_body_value(set, BODY_INV_MASS, body) > 0 && axes.value[0] > 0 && axes.value[1] > 0 &&
           axes.value[2] > 0;
}

static bool has_usual_shape(const struct set *set, size_t body)
{
    if (set->outline == OUTLINE_BOXES)
        return set_shape_value(set, set->is_3d ? SHAPE_HEIGHT : SHAPE_RADIUS, body) > 0;
    return set_shape_value(set, SHAPE_RADIUS, body) > 0 &&
           set_shape_value(set, SHAPE_LENGTH, body) == 0;
}

static bool check_shapes(const struct set *set, struct failure *failure)
{
    if (set->outline == OUTLINE_NONE && set->contact_origin.path)
        return FAIL(failure, "it finds its own contacts, so it cannot be given this set's table of "
                             "them; to have them found, name the table of bodies alone");
    if (set->outline == OUTLINE_NONE)
        return FAIL(failure, "it finds its own contacts, and this set's do not follow from shapes");
    for (size_t k = 0; k < set->bodies; k++) {
        if (set_is_fixed(set, k))
            continue;
        if (!is_free(set, k))
            return FAIL(failure,
                        "it takes only bodies that are fixed or free, and body %zu is neither", k);
        if (!has_usual_shape(set, k))
            return FAIL(failure, "it takes only %s and boxes, and body %zu is neither",
                        set->is_3d ? "spheres" : "discs", k);
    }
    return true;
}

static void keep_what_shapes_carry(struct set *set)
{
    const struct space *space = set_space(set);
    set_drop_contact_columns(set, COLUMN(CONTACT_RESTITUTION) |
                                      COLUMN(CONTACT_TANGENTIAL_RESTITUTION) |
                                      COLUMN(CONTACT_BIAS) | SURFACE_COLUMNS | WARM_COLUMNS);
    for (size_t k = 0; k < set->bodies; k++) {
        for (size_t axis = 0; axis < space->velocities; axis++) {
            if (set_is_fixed(set, k))
                reals_put(set->body[space->velocity[axis]], k, 0);
            if (reals_present(set->body[space->kick[axis]]))
                reals_put(set->body[space->kick[axis]], k, 0);
        }
    }
}

static bool describe_shapes(struct handover *handover, const struct set *set)
{
    double *const *shape = set->shape, **moved = handover->moved;
    const enum shape_column moving[] = {SHAPE_X, SHAPE_Y, set->is_3d ? SHAPE_Z : SHAPE_ANGLE};
    for (size_t k = 0; set_is_step(set) && k < COUNT_OF(moving); k++)
        if (!(moved[moving[k]] = calloc(set->bodies + 1, sizeof(double))))
            return false;
    handover->shapes =
        (carom_plugin_shapes){.size = sizeof handover->shapes,
                              .x = CAROM_ARRAY(shape[SHAPE_X]),
                              .y = CAROM_ARRAY(shape[SHAPE_Y]),
                              .angle = CAROM_ARRAY(shape[SHAPE_ANGLE]),
                              .radius = CAROM_ARRAY(shape[SHAPE_RADIUS]),
                              .length = CAROM_ARRAY(shape[SHAPE_LENGTH]),
                              .out_x = CAROM_ARRAY(moved[SHAPE_X]),
                              .out_y = CAROM_ARRAY(moved[SHAPE_Y]),
                              .out_angle = CAROM_ARRAY(moved[SHAPE_ANGLE]),
                              .friction = set_contact_value(set, CONTACT_FRICTION, 0),
                              .z = CAROM_ARRAY(shape[SHAPE_Z]),
                              .nx = CAROM_ARRAY(shape[SHAPE_NX]),
                              .ny = CAROM_ARRAY(shape[SHAPE_NY]),
                              .nz = CAROM_ARRAY(shape[SHAPE_NZ]),
                              .width = CAROM_ARRAY(shape[SHAPE_WIDTH]),
                              .height = CAROM_ARRAY(shape[SHAPE_HEIGHT]),
                              .qw = CAROM_ARRAY(shape[SHAPE_QW]),
                              .qx = CAROM_ARRAY(shape[SHAPE_QX]),
                              .qy = CAROM_ARRAY(shape[SHAPE_QY]),
                              .qz = CAROM_ARRAY(shape[SHAPE_QZ]),
                              .out_z = CAROM_ARRAY(moved[SHAPE_Z])};
    for (size_t k = 0; set_is_step(set) && k < set->bodies; k++) {
        if (!set_is_fixed(set, k)) {
            const double dt = set->capture.settings.dt;
            handover->shapes.gravity_x = set_body_value(set, BODY_KICK_X, k) / dt;
            handover->shapes.gravity_y = set_body_value(set, BODY_KICK_Y, k) / dt;
            handover->shapes.gravity_z = set_body_value(set, BODY_KICK_Z, k) / dt;
            handover->shapes.restitution = set_contact_value(set, CONTACT_RESTITUTION, 0);
            break;
        }
    }
    return true;
}

enum readiness handover_create(struct handover **handover, const struct plugin *plugin,
                               const struct problem *problem, int threads, struct failure *failure)
{
    const bool engine = is_engine(plugin);
    const struct set *set = engine && problem->scene ? &problem->scene->start : problem->set;
    const enum precision precision = precision_of_type(plugin->api.precision);
    if (engine && !check_shapes(set, failure))
        return SUBJECT_SKIPPED;
    struct handover *own = *handover = calloc(1, sizeof *own);
    if (!own || !recast_open(&own->recast, set, precision, failure) ||
        (engine && !describe_shapes(own, set))) {
        failure_write(failure, "%s: out of memory for %s", set->label, plugin->api.name);
        return SUBJECT_ERROR;
    }
    struct set *copy = &own->recast.set;
    if (precision != set->precision && precision == PRECISION_SINGLE &&
        !library_accepts(copy, failure)) {
        failure_write(failure, "the set does not fit in its single precision: %s", failure->text);
        return SUBJECT_SKIPPED;
    }
    if (engine)
        keep_what_shapes_carry(copy);
    struct set by_index = *copy; /* pairs are given as any network is */
    by_index.pair_step = 0;
    view_open(&own->view, &by_index, &own->recast.solution, false);
    const struct step_options step = problem->settings.step;
    own->plugin = plugin;
    own->given = (carom_plugin_set){.size = sizeof own->given,
                                    .kind = plugin_kind(problem),
                                    .threads = threads,
                                    .bodies = &own->view.bodies,
                                    .contacts = &own->view.contacts,
                                    .shapes = engine ? &own->shapes : NULL,
                                    .bounce_below = problem->settings.bounce_below,
                                    .dt = set_is_step(set) ? set->capture.settings.dt : 0,
                                    .hertz = step.hertz,
                                    .damping_ratio = step.damping_ratio,
                                    .push_speed = step.push_speed,
                                    .bounce_speed = step.bounce_speed};
    return SUBJECT_READY;
}

static void close_plugin(struct handover *handover)
{
    if (handover->is_open) {
        note_call("close");
        handover->plugin->api.close(handover->state);
    }
    handover->is_open = false;
}

void handover_destroy(struct handover *handover)
{
    if (!handover)
        return;
    const struct shield shield = shield_raise();
    close_plugin(handover);
    shield_lower(&shield);
    for (size_t k = 0; k < SHAPE_COLUMNS; k++)
        free(handover->moved[k]);
    recast_close(&handover->recast);
    free(handover);
}

static const char *call(struct handover *handover, enum timed_stage stage, int sweeps)
{
    static const char *const names[] = {"open", "restore", "solve", "answer"};
    const carom_plugin *api = &handover->plugin->api;
    const char *reason = NULL;
    note_call(names[stage]);
    if (stage == TIMED_PLAN)
        handover->is_open = !(reason = api->open(&handover->given, &handover->state));
    else if (stage == TIMED_LOAD)
        api->restore(handover->state);
    else if (stage == TIMED_SWEEP)
        reason = api->solve(handover->state, sweeps);
    else
        api->answer(handover->state);
    return reason;
}

/* The text is not ours, and may go to a terminal. */
static void take_reason(struct failure *failure, const char *lead, const char *reason)
{
    failure_write(failure, "%s%.300s", lead, reason);
    for (char *letter = failure->text; *letter; letter++)
        *letter = (unsigned char)*letter < ' ' ? ' ' : *letter;
}

enum readiness handover_call(struct handover *handover, struct calls calls, struct stopwatch *watch,
                             double *seconds, struct failure *failure)
{
    const carom_plugin *api = &handover->plugin->api;
    const struct shield shield = shield_raise();
    const char *reason = NULL;
    if (calls.first == TIMED_PLAN)
        close_plugin(handover);
    for (enum timed_stage stage = calls.first; !reason && stage <= calls.last; stage++) {
        if (stage == calls.first_timed)
            stopwatch_start(watch);
        reason = call(handover, stage, calls.sweeps);
    }
    const double whole = *seconds = stopwatch_stop(watch);
    if (reason)
        take_reason(failure, handover->is_open ? "its solve failed: " : "", reason);
    else if (calls.last == TIMED_SWEEP && api->touching && api->seconds)
        *seconds = api->seconds(handover->state);
    shield_lower(&shield);
    if (reason)
        return handover->is_open ? SUBJECT_WRONG : SUBJECT_SKIPPED;
    if (*seconds >= 0 && *seconds <= 2 * whole + 0.01) /* its clock may be coarse */
        return SUBJECT_READY;
    failure_write(failure, "its own clock gives %g s for a solve that took %g s", *seconds, whole);
    return SUBJECT_WRONG;
}

/* The columns of an answer that it must write. */
static size_t list_outputs(const struct handover *handover, struct solution_column *columns)
{
    const struct solution *solution = &handover->recast.solution;
    struct solution_column all[SOLUTION_COLUMNS];
    solution_columns(solution, all);
    const struct space *space = solution_space(solution);
    const size_t first = has_trait(handover->plugin, CAROM_PLUGIN_IMPULSES_ONLY) ? space->velocities
                                                                                 : 0,
                 end = space->velocities + (is_engine(handover->plugin) ? 0 : space->impulses);
    size_t count = 0;
    for (size_t k = first; k < end; k++)
        columns[count++] = all[k];
    for (size_t k = 0; k < SHAPE_COLUMNS; k++)
        if (handover->moved[k])
            columns[count++] = (struct solution_column){
                shape_column_names[k], {.doubles = handover->moved[k]}, solution->bodies, true};
    return count;
}

enum readiness handover_answer(struct handover *handover, struct stopwatch *watch,
                               struct failure *failure)
{
    struct solution_column columns[SOLUTION_COLUMNS + SHAPE_COLUMNS];
    const size_t count = list_outputs(handover, columns);
    for (size_t k = 0; k < count; k++)
        for (size_t row = 0; row < columns[k].rows; row++)
            reals_put(columns[k].values, row, NAN);
    double seconds;
    handover_call(handover, (struct calls){TIMED_STORE, TIMED_STORE, TIMED_STORE, 0}, watch,
                  &seconds, failure);
    for (const struct solution_column *column = columns; column < columns + count; column++) {
        for (size_t row = 0; row < column->rows; row++) {
            const double value = reals_at(column->values, row);
            if (!isfinite(value)) {
                failure_write(failure, "%s of %s %zu is %s", column->name,
                              column->of_bodies ? "body" : "contact", row,
                              isnan(value) ? "NaN, or was not written" : "infinite");
                return SUBJECT_WRONG;
            }
        }
    }
    return !has_trait(handover->plugin, CAROM_PLUGIN_IMPULSES_ONLY) ||
                   velocities_from_impulses(&handover->recast.set, &handover->recast.solution,
                                            failure)
               ? SUBJECT_READY
               : SUBJECT_ERROR;
}

size_t handover_touching(const struct handover *handover)
{
    const struct shield shield = shield_raise();
    note_call("touching");
    const size_t count = handover->plugin->api.touching(handover->state);
    shield_lower(&shield);
    return count;
}
