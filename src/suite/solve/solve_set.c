#include "solve_set.h"

#include <math.h>
#include <string.h>

struct settings open_settings(void)
{
    return (struct settings){.sweeps = -1,
                             .tolerance = NAN,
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
    struct settings settings =
        set && set->capture.present ? set->capture.settings : default_settings();
    if (given.sweeps >= 0)
        settings.sweeps = given.sweeps;
    else if (given.tolerance > 0 && settings.tolerance == 0)
        settings.sweeps = usual_cap;
    settings.tolerance = given_or(given.tolerance, settings.tolerance);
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

bool fixed_settings_for(carom_solver *solver, struct settings given, const struct set *set,
                        struct settings *settings, struct failure *failure)
{
    *settings = settings_for(given, set);
    carom_outcome outcome = {.sweeps = settings->sweeps};
    struct solution scratch = {.bodies = 0};
    const bool good =
        settings->tolerance == 0 || set_is_step(set) || given.sweeps >= 0 ||
        ((solution_create(&scratch, set) || FAIL(failure, "%s: out of memory", set->label)) &&
         solve_set(solver, set, *settings, (struct variant){.threads = 0}, &scratch, &outcome,
                   failure));
    solution_release(&scratch);
    settings->sweeps = outcome.sweeps > 0 ? outcome.sweeps : 1;
    settings->tolerance = 0;
    return good;
}

static carom_bodies view_bodies(const struct set *set, const struct solution *solution,
                                bool in_place, size_t first, size_t step, size_t count)
{
    const ptrdiff_t stride = (ptrdiff_t)(step * sizeof(float));
    carom_column in[BODY_COLUMNS];
    carom_output out[VELOCITIES];
    for (size_t k = 0; k < BODY_COLUMNS; k++) {
        const float *column = in_place && k < VELOCITIES ? solution->velocity[k] : set->body[k];
        in[k] = (carom_column){column ? column + first : NULL, stride, CAROM_FLOAT};
    }
    for (size_t k = 0; k < VELOCITIES; k++)
        out[k] = (carom_output){solution->velocity[k] + first, stride, CAROM_FLOAT};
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
                          .out_dx = CAROM_ARRAY(solution->move[0]),
                          .out_dy = CAROM_ARRAY(solution->move[1]),
                          .out_turn = CAROM_ARRAY(solution->move[2])};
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
        .nx = CAROM_ARRAY(set->contact[CONTACT_NX]),
        .ny = CAROM_ARRAY(set->contact[CONTACT_NY]),
        .ra = CAROM_ARRAY(set->contact[CONTACT_RA]),
        .rb = CAROM_ARRAY(set->contact[CONTACT_RB]),
        .rax = CAROM_ARRAY(set->contact[CONTACT_RAX]),
        .ray = CAROM_ARRAY(set->contact[CONTACT_RAY]),
        .rbx = CAROM_ARRAY(set->contact[CONTACT_RBX]),
        .rby = CAROM_ARRAY(set->contact[CONTACT_RBY]),
        .friction = CAROM_ARRAY(set->contact[CONTACT_FRICTION]),
        .restitution = CAROM_ARRAY(set->contact[CONTACT_RESTITUTION]),
        .tangential_restitution = CAROM_ARRAY(set->contact[CONTACT_TANGENTIAL_RESTITUTION]),
        .bias = CAROM_ARRAY(set->contact[CONTACT_BIAS]),
        .jn = CAROM_ARRAY(set->contact[CONTACT_JN]),
        .jt = CAROM_ARRAY(set->contact[CONTACT_JT]),
        .out_jn = CAROM_ARRAY(solution->impulse[0]),
        .out_jt = CAROM_ARRAY(solution->impulse[1]),
        .separation = CAROM_ARRAY(set->contact[CONTACT_SEPARATION]),
        .rolling_resistance = CAROM_ARRAY(set->contact[CONTACT_ROLLING_RESISTANCE]),
        .surface_speed = CAROM_ARRAY(set->contact[CONTACT_SURFACE_SPEED]),
        .jr = CAROM_ARRAY(set->contact[CONTACT_JR]),
        .out_warm_jn = CAROM_ARRAY(solution->warm[0]),
        .out_warm_jt = CAROM_ARRAY(solution->warm[1]),
    };
    /* Without resistance these stay 0, and an engine would not ask for them. */
    if (set->contact[CONTACT_ROLLING_RESISTANCE]) {
        view->contacts.out_jr = (carom_output)CAROM_ARRAY(solution->rolling);
        view->contacts.out_warm_jr = (carom_output)CAROM_ARRAY(solution->warm[2]);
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
