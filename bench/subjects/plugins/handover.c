#include "handover.h"

#include "isolation.h"
#include "suite/util/vector_3d.h"

#include <glib.h>

static const struct {
    unsigned kind;
    const char *round_shapes;
    enum shape_column of_a_box;  /* a size that every box has */
    column_mask moving, turning; /* what an engine's step gives, and what it adds for boxes */
} spaces[SPACE_COUNT] = {
    {CAROM_PLUGIN_2D, "discs", SHAPE_RADIUS, COLUMNS(SHAPE_X, SHAPE_Y) | COLUMN(SHAPE_ANGLE), 0},
    {CAROM_PLUGIN_3D, "spheres", SHAPE_HEIGHT, COLUMNS(SHAPE_X, SHAPE_Y) | COLUMN(SHAPE_Z),
     COLUMNS(SHAPE_QW, SHAPE_QZ)}};

static column_mask turning_columns(const struct set *set)
{
    return set->outline == OUTLINE_BOXES ? spaces[set->space].turning : 0;
}

bool needs_any_scene(const struct set *start)
{
    bool needs = turning_columns(start) != 0;
    for (size_t k = 0; k < start->bodies; k++)
        needs |= set_is_fixed(start, k) && set_body_value(start, BODY_OMEGA, k) != 0;
    return needs;
}

static unsigned kind_of(const struct set *set, bool to_tolerance)
{
    const unsigned kinds[WORKS] = {[WORK_NETWORK] =
                                       to_tolerance ? CAROM_PLUGIN_TOLERANCE : CAROM_PLUGIN_NETWORK,
                                   [WORK_PAIRS] = CAROM_PLUGIN_PAIRS,
                                   [WORK_STEP] = CAROM_PLUGIN_STEP};
    return kinds[procedure_of(set)->work] | spaces[set->space].kind |
           (reals_present(set->contact[CONTACT_COMPLIANCE]) ? CAROM_PLUGIN_COMPLIANCE : 0) |
           (procedure_of(set)->is_local ? CAROM_PLUGIN_LOCAL : 0);
}

unsigned plugin_kind(const struct problem *problem)
{
    return kind_of(problem->set, has_tolerance(problem->settings));
}

static bool is_free(const struct set *set, size_t body)
{
    double tensor[TENSOR_ENTRIES];
    set_inv_inertia(set, body, tensor);
    const struct principal_axes axes = principal_axes_of(tensor);
    return set_body_value(set, BODY_INV_MASS, body) > 0 && least_value(&axes) > 0;
}

static bool has_usual_shape(const struct set *set, size_t body)
{
    if (set->outline == OUTLINE_BOXES)
        return set_shape_value(set, spaces[set->space].of_a_box, body) > 0;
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
                        spaces[set->space].round_shapes, k);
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
            if (set_is_fixed(set, k) && set_dt(set) == 0)
                reals_put(set->body[space->velocity[axis]], k, 0);
            if (reals_present(set->body[space->kick[axis]]))
                reals_put(set->body[space->kick[axis]], k, 0);
        }
    }
}

static bool describe_shapes(struct handover *handover, const struct set *set)
{
    double *const *shape = set->shape, **moved = handover->moved;
    const double dt = set_dt(set);
    EACH_COLUMN (k, dt > 0 ? spaces[set->space].moving | turning_columns(set) : 0)
        if (!(moved[k] = calloc(set->bodies + 1, sizeof(double))))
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
                              .out_z = CAROM_ARRAY(moved[SHAPE_Z]),
                              .out_qw = CAROM_ARRAY(moved[SHAPE_QW]),
                              .out_qx = CAROM_ARRAY(moved[SHAPE_QX]),
                              .out_qy = CAROM_ARRAY(moved[SHAPE_QY]),
                              .out_qz = CAROM_ARRAY(moved[SHAPE_QZ])};
    for (size_t k = 0; dt > 0 && k < set->bodies; k++) {
        if (!set_is_fixed(set, k)) {
            handover->shapes.gravity_x = set_body_value(set, BODY_KICK_X, k) / dt;
            handover->shapes.gravity_y = set_body_value(set, BODY_KICK_Y, k) / dt;
            handover->shapes.gravity_z = set_body_value(set, BODY_KICK_Z, k) / dt;
            handover->shapes.restitution = set_contact_value(set, CONTACT_RESTITUTION, 0);
            break;
        }
    }
    return true;
}

static bool copy_set(struct handover *handover, const struct set *set)
{
    const carom_plugin *api = &handover->plugin->api;
    const bool engine = handover->given.shapes != NULL;
    struct set *copy = &handover->recast.set;
    if (engine && !check_shapes(set, &handover->why)) {
        handover->refusal = SUBJECT_SKIPPED;
        return false;
    }
    if (!recast_open(&handover->recast, set, precision_of_type(api->precision), &handover->why) ||
        (engine && !describe_shapes(handover, set)) ||
        (!handover->given.local && !scales_measure(&handover->scales, copy)))
        return FAIL(&handover->why, "%s: out of memory for %s", set->label, api->name);
    if (copy->precision != set->precision && copy->precision == PRECISION_SINGLE &&
        !library_accepts(copy, &handover->why))
        return REFUSE(handover, SUBJECT_SKIPPED, "the set does not fit in its single precision: %s",
                      handover->why.text);
    if (engine)
        keep_what_shapes_carry(copy);
    struct set by_index = *copy; /* pairs are given as any network is */
    by_index.pair_step = 0;
    view_open(&handover->view, &by_index, &handover->recast.solution, false);
    handover->checksum = set_checksum(copy);
    return true;
}

bool handover_open(struct handover **made, const struct subject *subject, struct fixture *fixture,
                   const struct problem *problem)
{
    const bool engine = subject->plugin->api.touching != NULL;
    const struct set *set = engine && problem->scene ? &problem->scene->start : problem->set;
    const struct step_options step = problem->settings.step;
    struct handover *own = *made = g_new(struct handover, 1);
    /* For a curve of its error, the problem need have no tolerance. */
    *own =
        (struct handover){.given = {.size = sizeof own->given,
                                    .kind = kind_of(set, subject->attempt != NULL),
                                    .threads = subject->variant.threads,
                                    .bodies = &own->view.bodies,
                                    .contacts = &own->view.contacts,
                                    .shapes = engine ? &own->shapes : NULL,
                                    .bounce_below = problem->settings.bounce_below,
                                    .dt = set_dt(set),
                                    .hertz = step.hertz,
                                    .damping_ratio = step.damping_ratio,
                                    .push_speed = step.push_speed,
                                    .bounce_speed = step.bounce_speed,
                                    .local = procedure_of(set)->is_local ? &own->view.local : NULL},
                          .plugin = subject->plugin,
                          .fixture = fixture,
                          .settings = problem->settings,
                          .refusal = SUBJECT_ERROR};
    if (own->settings.ordering == &ordering_given) /* its copy has no colours */
        own->settings.ordering = NULL;
    return copy_set(own, set) && handover_call(own, OPEN_AFRESH, 0);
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
    scales_release(&handover->scales);
    recast_close(&handover->recast);
    g_free(handover);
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

bool handover_call(struct handover *handover, struct call_range calls, int sweeps)
{
    const carom_plugin *api = &handover->plugin->api;
    struct stopwatch *watch = &handover->fixture->watch;
    const struct shield shield = shield_raise();
    const char *reason = NULL;
    if (calls.first == TIMED_PLAN)
        close_plugin(handover);
    for (enum timed_stage stage = calls.first; !reason && stage <= calls.last; stage++) {
        if (stage == calls.first_timed)
            stopwatch_start(watch);
        reason = call(handover, stage, sweeps);
    }
    const double whole = handover->seconds = stopwatch_stop(watch);
    if (reason) {
        handover->refusal = handover->is_open ? SUBJECT_WRONG : SUBJECT_SKIPPED;
        failure_write(&handover->why, "%s%.300s", handover->is_open ? "its solve failed: " : "",
                      reason);
        /* The text is not ours, and may go to a terminal. */
        for (char *letter = handover->why.text; *letter; letter++)
            *letter = (unsigned char)*letter < ' ' ? ' ' : *letter;
    } else if (calls.last == TIMED_SWEEP && api->touching && api->seconds) {
        handover->seconds = api->seconds(handover->state);
    }
    shield_lower(&shield);
    const double seconds = handover->seconds, coarseness = 0.01;
    return !reason &&
           ((seconds >= 0 && seconds <= 2 * whole + coarseness) ||
            REFUSE(handover, SUBJECT_WRONG, "its own clock gives %g s for a solve that took %g s",
                   seconds, whole));
}

/* The columns of an answer that it must write. */
static size_t list_outputs(const struct handover *handover, struct solution_column *columns)
{
    const struct solution *solution = &handover->recast.solution;
    struct solution_column all[SOLUTION_COLUMNS];
    solution_columns(solution, all);
    const struct space *space = set_space(&handover->recast.set);
    const size_t first = has_trait(handover->plugin, CAROM_PLUGIN_IMPULSES_ONLY) ? space->velocities
                                                                                 : 0,
                 end = space->velocities + (is_engine(handover->plugin) ? 0 : space->impulses);
    size_t count = 0;
    if (handover->given.local) { /* r, and then u */
        memcpy(columns, all, 2 * sizeof *all);
        return first > 0 ? 1 : 2;
    }
    for (size_t k = first; k < end; k++)
        columns[count++] = all[k];
    for (size_t k = 0; k < SHAPE_COLUMNS; k++)
        if (handover->moved[k])
            columns[count++] = (struct solution_column){
                shape_column_names[k], {.doubles = handover->moved[k]}, solution->bodies, true};
    return count;
}

bool handover_answer(struct handover *handover)
{
    const struct recast *recast = &handover->recast;
    struct solution_column columns[SOLUTION_COLUMNS + SHAPE_COLUMNS];
    const size_t count = list_outputs(handover, columns);
    spoil_columns(columns, count);
    handover_call(handover, (struct call_range){TIMED_STORE, TIMED_STORE, TIMED_STORE}, 0);
    if (set_checksum(&recast->set) != handover->checksum)
        return REFUSE(handover, SUBJECT_WRONG,
                      "it wrote to the set's input; only the out_ columns are its to write");
    for (const struct solution_column *column = columns; column < columns + count; column++) {
        for (size_t row = 0; row < column->rows; row++) {
            const double value = reals_at(column->values, row);
            if (!isfinite(value))
                return REFUSE(handover, SUBJECT_WRONG, "%s of %s %zu is %s", column->name,
                              column->of_bodies ? "body" : "contact",
                              row / solution_width(&recast->solution),
                              isnan(value) ? "NaN, or was not written" : "infinite");
        }
    }
    return !has_trait(handover->plugin, CAROM_PLUGIN_IMPULSES_ONLY) ||
           velocities_from_impulses(&recast->set, &recast->solution, &handover->why);
}

size_t handover_touching(const struct handover *handover)
{
    const struct shield shield = shield_raise();
    note_call("touching");
    const size_t count = handover->plugin->api.touching(handover->state);
    shield_lower(&shield);
    return count;
}
