#include "solve_set.h"

#include <math.h>
#include <string.h>

struct settings open_settings(void)
{
    return (struct settings){.sweeps = -1,
                             .tolerance = NAN,
                             .relative_tolerance = NAN,
                             .bounce_below = NAN,
                             .check_every = 0,
                             .step = {0, NAN, NAN, NAN, NAN}};
}

static double given_or(double given, double otherwise)
{
    return isnan(given) ? otherwise : given;
}

struct settings settings_for(struct settings given, const struct set *set)
{
    const int usual_cap = 10000;
    const bool captured = set && set->capture.present;
    struct settings settings = captured ? set->capture.settings : default_settings();
    if (captured)
        settings.method = method_of(settings);
    if (given.sweeps >= 0)
        settings.sweeps = given.sweeps;
    else if (has_tolerance(given) && !has_tolerance(settings))
        settings.sweeps = usual_cap;
    if (!isnan(given.tolerance) || !isnan(given.relative_tolerance)) {
        settings.tolerance = given_or(given.tolerance, 0);
        settings.relative_tolerance = given_or(given.relative_tolerance, 0);
    }
    settings.method = given.method ? given.method : settings.method;
    settings.bounce_below = given_or(given.bounce_below, settings.bounce_below);
    settings.check_every = given.check_every > 0 ? given.check_every : settings.check_every;
    settings.ordering = given.ordering ? given.ordering : settings.ordering;
    struct step_options *step = &settings.step;
    step->substeps = given.step.substeps > 0 ? given.step.substeps : step->substeps;
    step->hertz = given_or(given.step.hertz, step->hertz);
    step->damping_ratio = given_or(given.step.damping_ratio, step->damping_ratio);
    step->push_speed = given_or(given.step.push_speed, step->push_speed);
    step->bounce_speed = given_or(given.step.bounce_speed, step->bounce_speed);
    return settings;
}

struct settings settings_to_converge(struct settings given, const struct set *set)
{
    struct settings settings = settings_for(given, set);
    if (!settings.method && has_tolerance(given))
        settings.method = &method_momentum;
    return settings;
}

bool fixed_settings_for(carom_solver *solver, struct settings given, const struct set *set,
                        struct settings *settings, struct failure *failure)
{
    *settings = settings_for(given, set);
    carom_outcome outcome = {.sweeps = settings->sweeps};
    struct solution scratch = {.bodies = 0};
    const bool good =
        !has_tolerance(*settings) || set_is_step(set) || given.sweeps >= 0 ||
        ((solution_create(&scratch, set) || FAIL(failure, "%s: out of memory", set->label)) &&
         solve_set(solver, set, *settings, (struct variant){.threads = 0}, &scratch, &outcome,
                   failure));
    solution_release(&scratch);
    settings->sweeps = outcome.sweeps > 0 ? outcome.sweeps : 1;
    settings->tolerance = settings->relative_tolerance = 0;
    return good;
}

/* Rows `first`, `first + step`, and so on. */
static carom_output output_of(struct reals column, size_t first, size_t step)
{
    const size_t bytes = reals_bytes(column, 1);
    return (carom_output){bytes ? (char *)reals_data(column) + first * bytes : NULL,
                          (ptrdiff_t)(step * bytes), column.doubles ? CAROM_DOUBLE : CAROM_FLOAT};
}

static carom_column column_of(struct reals column, size_t first, size_t step)
{
    const carom_output same = output_of(column, first, step);
    return (carom_column){same.data, same.stride, same.type};
}

static carom_bodies view_bodies(const struct set *set, const struct solution *solution,
                                bool in_place, size_t first, size_t step, size_t count)
{
    carom_column in[BODY_COLUMNS];
    carom_output out[VELOCITIES];
    for (size_t k = 0; k < BODY_COLUMNS; k++)
        in[k] = column_of(in_place && k < VELOCITIES ? solution->velocity[k] : set->body[k], first,
                          step);
    for (size_t k = 0; k < VELOCITIES; k++)
        out[k] = output_of(solution->velocity[k], first, step);
    return (carom_bodies){.size = sizeof(carom_bodies),
                          .count = count,
                          .vx = in[BODY_VX],
                          .vy = in[BODY_VY],
                          .omega = in[BODY_OMEGA],
                          .inv_mass = in[BODY_INV_MASS],
                          .inv_inertia = in[BODY_INV_INERTIA],
                          .kick_x = in[BODY_KICK_X],
                          .kick_y = in[BODY_KICK_Y],
                          .kick_omega = in[BODY_KICK_OMEGA],
                          .out_vx = out[BODY_VX],
                          .out_vy = out[BODY_VY],
                          .out_omega = out[BODY_OMEGA],
                          .out_dx = output_of(solution->move[0], 0, 1),
                          .out_dy = output_of(solution->move[1], 0, 1),
                          .out_turn = output_of(solution->move[2], 0, 1)};
}

void view_open(struct view *view, const struct set *set, const struct solution *solution,
               bool in_place)
{
    if (set->pair_step) {
        size_t count = set->contacts, a = count ? set->a[0] : 0, b = count ? set->b[0] : 0;
        view->bodies = view_bodies(set, solution, in_place, a, set->pair_step, count);
        view->other_side = view_bodies(set, solution, in_place, b, set->pair_step, count);
    } else {
        view->bodies = view->other_side = view_bodies(set, solution, in_place, 0, 1, set->bodies);
    }
    view->contacts = (carom_contacts){
        .size = sizeof(carom_contacts),
        .count = set->contacts,
        .a = CAROM_ARRAY(set->a),
        .b = CAROM_ARRAY(set->b),
        .nx = column_of(set->contact[CONTACT_NX], 0, 1),
        .ny = column_of(set->contact[CONTACT_NY], 0, 1),
        .ra = column_of(set->contact[CONTACT_RA], 0, 1),
        .rb = column_of(set->contact[CONTACT_RB], 0, 1),
        .rax = column_of(set->contact[CONTACT_RAX], 0, 1),
        .ray = column_of(set->contact[CONTACT_RAY], 0, 1),
        .rbx = column_of(set->contact[CONTACT_RBX], 0, 1),
        .rby = column_of(set->contact[CONTACT_RBY], 0, 1),
        .friction = column_of(set->contact[CONTACT_FRICTION], 0, 1),
        .restitution = column_of(set->contact[CONTACT_RESTITUTION], 0, 1),
        .tangential_restitution = column_of(set->contact[CONTACT_TANGENTIAL_RESTITUTION], 0, 1),
        .bias = column_of(set->contact[CONTACT_BIAS], 0, 1),
        .jn = column_of(set->contact[CONTACT_JN], 0, 1),
        .jt = column_of(set->contact[CONTACT_JT], 0, 1),
        .out_jn = output_of(solution->impulse[0], 0, 1),
        .out_jt = output_of(solution->impulse[1], 0, 1),
        .separation = column_of(set->contact[CONTACT_SEPARATION], 0, 1),
        .rolling_resistance = column_of(set->contact[CONTACT_ROLLING_RESISTANCE], 0, 1),
        .surface_speed = column_of(set->contact[CONTACT_SURFACE_SPEED], 0, 1),
        .jr = column_of(set->contact[CONTACT_JR], 0, 1),
        .out_warm_jn = output_of(solution->warm[0], 0, 1),
        .out_warm_jt = output_of(solution->warm[1], 0, 1),
    };
    /* Without resistance these stay 0, and an engine would not ask for them. */
    if (reals_present(set->contact[CONTACT_ROLLING_RESISTANCE])) {
        view->contacts.out_jr = output_of(solution->rolling, 0, 1);
        view->contacts.out_warm_jr = output_of(solution->warm[2], 0, 1);
    }
}

static carom_status use_step_options(carom_solver *solver, const struct step_options *step)
{
    carom_status status = carom_set_substeps(solver, step->substeps);
    if (status == CAROM_OK)
        status = carom_set_softness(solver, step->hertz, step->damping_ratio, step->push_speed);
    return status == CAROM_OK ? carom_set_bounce_speed(solver, step->bounce_speed) : status;
}

carom_status plan_set(carom_solver *solver, const struct set *set, const struct view *view,
                      struct settings settings, struct variant variant)
{
    solver_use(solver, variant);
    carom_status status = carom_set_sweeps(solver, settings.sweeps);
    if (status == CAROM_OK)
        status = carom_set_tolerance(solver, settings.tolerance);
    if (status == CAROM_OK)
        status = carom_set_relative_tolerance(solver, settings.relative_tolerance);
    if (status == CAROM_OK)
        status = carom_set_method(solver, method_name(method_of(settings)));
    if (status == CAROM_OK)
        status = carom_set_precision(solver, precision_type(set->precision));
    if (status == CAROM_OK)
        status = carom_set_check_every(solver, settings.check_every);
    if (status == CAROM_OK)
        status = carom_set_bounce_below(solver, settings.bounce_below);
    if (status == CAROM_OK)
        status = carom_set_ordering(solver, settings.ordering ? settings.ordering->name : NULL);
    if (status == CAROM_OK && set_is_step(set))
        status = use_step_options(solver, &settings.step);
    if (status == CAROM_OK && !set->pair_step)
        status = carom_plan(solver, &view->bodies, &view->contacts);
    return status;
}

carom_status solve_planned_set(carom_solver *solver, const struct set *set, const struct view *view,
                               carom_outcome *outcome)
{
    if (set_is_step(set))
        return carom_step(solver, &view->bodies, &view->contacts, set->capture.settings.dt, NULL,
                          outcome);
    if (!set->pair_step)
        return carom_solve(solver, &view->bodies, &view->contacts, outcome);
    carom_pairs pairs = {sizeof pairs, &view->bodies, &view->other_side, &view->contacts};
    return carom_solve_pairs(solver, &pairs, outcome);
}

bool solver_failed(const carom_solver *solver, const struct set *set, struct failure *failure)
{
    const carom_error *error = carom_last_error(solver);
    size_t row = error->row;
    if (row == CAROM_NO_ROW)
        return FAIL(failure, "%s", error->message);
    if (strcmp(error->table, "a") == 0 || strcmp(error->table, "b") == 0)
        row = *error->table == 'a' ? set->a[row] : set->b[row];
    const struct origin *origin =
        strcmp(error->table, "contacts") == 0 ? &set->contact_origin : &set->body_origin;
    if (origin->path)
        return FAIL(failure, "%s:%u: %s", origin->path, origin->line[row], error->cause);
    return FAIL(failure, "%s: %s", set->label, error->message);
}

bool solve_set(carom_solver *solver, const struct set *set, struct settings settings,
               struct variant variant, const struct solution *solution, carom_outcome *outcome,
               struct failure *failure)
{
    struct view view;
    view_open(&view, set, solution, false);
    if (outcome)
        outcome->size = sizeof *outcome;
    return (plan_set(solver, set, &view, settings, variant) == CAROM_OK &&
            solve_planned_set(solver, set, &view, outcome) == CAROM_OK) ||
           solver_failed(solver, set, failure);
}

bool library_accepts(const struct set *set, struct failure *failure)
{
    carom_solver *solver = NULL;
    struct solution scratch;
    struct settings settings = default_settings();
    settings.sweeps = 0;
    bool good = (solution_create(&scratch, set) && carom_create(&solver) == CAROM_OK) ||
                FAIL(failure, "%s: out of memory", set->label);
    good = good && solve_set(solver, set, settings, (struct variant){.threads = 1}, &scratch, NULL,
                             failure);
    solution_release(&scratch);
    carom_destroy(solver);
    return good;
}
