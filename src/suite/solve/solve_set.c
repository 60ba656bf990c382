#include "solve_set.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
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
    const bool captured = set && set->capture.present;
    struct settings settings = captured ? set->capture.settings : default_settings();
    if (captured)
        settings.method = method_of(settings);
    if (given.sweeps >= 0)
        settings.sweeps = given.sweeps;
    else if (has_tolerance(given) && !has_tolerance(settings))
        settings.sweeps = USUAL_CAP;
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
    if (!settings.method && has_tolerance(given) && procedure_of(set)->converges)
        settings.method = &method_momentum;
    return settings;
}

bool fixed_settings_for(carom_solver *solver, struct settings given, const struct set *set,
                        struct settings *settings, struct failure *failure)
{
    *settings = settings_for(given, set);
    carom_outcome outcome = {.sweeps = settings->sweeps};
    struct solution scratch = {.bodies = 0};
    const bool good = !has_tolerance(*settings) || procedure_of(set)->moves || given.sweeps >= 0 ||
                      ((solution_create(&scratch, set) || set_out_of_memory(set, failure)) &&
                       solve_set(solver, set, *settings, (struct variant){.threads = 0}, &scratch,
                                 &outcome, failure));
    solution_release(&scratch);
    settings->sweeps = outcome.sweeps > 0 ? outcome.sweeps : 1;
    settings->tolerance = settings->relative_tolerance = 0;
    return good;
}

bool solver_join(carom_solver *solver, struct ranks *ranks, struct failure *failure)
{
    if (!ranks)
        return true;
    if (!ranks_agree(ranks, true))
        return false;
    struct transport *own = ranks->transport->split(ranks->transport, ranks_count(ranks));
    return carom_private_set_transport(solver, own, carom_version()) == CAROM_OK ||
           FAIL(failure, "%s", carom_last_error(solver)->message);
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

#define VIEW_INPUT(constant, member, range) .member = column_of(in[constant], first, step),
#define VIEW_OUTPUT(constant, member) .member = output_of(out[constant], first, step),

static carom_bodies view_bodies(const struct set *set, const struct solution *solution,
                                bool in_place, size_t first, size_t step, size_t count)
{
    const struct space *space = set_space(set);
    struct reals in[BODY_COLUMNS], out[BODY_OUTPUTS] = {{0}};
    memcpy(in, set->body, sizeof in);
    for (size_t k = 0; k < space->velocities; k++) {
        if (in_place)
            in[space->velocity[k]] = solution->velocity[k];
        out[space->out_velocity[k]] = solution->velocity[k];
        out[space->out_move[k]] = solution->move[k];
    }
    return (carom_bodies){.size = sizeof(carom_bodies),
                          .count = count,
                          EACH_BODY_COLUMN(VIEW_INPUT) EACH_BODY_OUTPUT(VIEW_OUTPUT)};
}

static carom_contacts view_contacts(const struct set *set, const struct solution *solution)
{
    const struct space *space = set_space(set);
    const size_t first = 0, step = 1;
    const struct reals *in = set->contact;
    struct reals out[CONTACT_OUTPUTS] = {{0}};
    for (size_t k = 0; k < space->impulses; k++) {
        out[space->out_impulse[k]] = solution->impulse[k];
        out[space->out_warm_impulse[k]] = solution->warm[k];
    }
    /* Without resistance these stay 0, and an engine would not ask for them. */
    for (size_t k = 0; reals_present(in[CONTACT_ROLLING_RESISTANCE]) && k < space->spins; k++) {
        out[space->out_rolling[k]] = solution->rolling[k];
        out[space->out_warm_rolling[k]] = solution->warm[space->impulses + k];
    }
    return (carom_contacts){.size = sizeof(carom_contacts),
                            .count = set->contacts,
                            .a = CAROM_ARRAY(set->a),
                            .b = CAROM_ARRAY(set->b),
                            .colour = CAROM_ARRAY(set->colour),
                            EACH_CONTACT_COLUMN(VIEW_INPUT) EACH_CONTACT_OUTPUT(VIEW_OUTPUT)};
}

static carom_local_problem view_local(const struct set *set, const struct solution *solution)
{
    const struct local_problem *local = &set->local;
    return (carom_local_problem){.size = sizeof(carom_local_problem),
                                 .count = set->contacts,
                                 .dimensions = (int)set_space(set)->dimensions,
                                 .starts = CAROM_ARRAY(local->starts),
                                 .block_columns = CAROM_ARRAY(local->block_columns),
                                 .entries = column_of(local->entries, 0, 1),
                                 .q = column_of(local->q, 0, 1),
                                 .friction = column_of(set->contact[CONTACT_FRICTION], 0, 1),
                                 .r = column_of(local->r, 0, 1),
                                 .out_r = output_of(solution->r, 0, 1),
                                 .out_u = output_of(solution->u, 0, 1)};
}

void view_open(struct view *view, const struct set *set, const struct solution *solution,
               bool in_place)
{
    if (procedure_of(set)->work == WORK_PAIRS) {
        size_t count = set->contacts, a = count ? set->a[0] : 0, b = count ? set->b[0] : 0;
        view->bodies = view_bodies(set, solution, in_place, a, set->pair_step, count);
        view->other_side = view_bodies(set, solution, in_place, b, set->pair_step, count);
    } else {
        view->bodies = view->other_side = view_bodies(set, solution, in_place, 0, 1, set->bodies);
        const uint64_t *id = set->id_number ? set->id_number : set->whole.body_row;
        view->bodies.id = (carom_column)CAROM_ARRAY(id);
    }
    view->contacts = view_contacts(set, solution);
    view->local = view_local(set, solution);
}

carom_status use_settings(carom_solver *solver, const struct set *set, struct settings settings)
{
    const struct step_options step = settings.step;
    const bool refused =
        carom_set_sweeps(solver, settings.sweeps) ||
        carom_set_tolerance(solver, settings.tolerance) ||
        carom_set_relative_tolerance(solver, settings.relative_tolerance) ||
        carom_set_method(solver, method_name(method_of(settings))) ||
        carom_set_precision(solver, precision_type(set->precision)) ||
        carom_set_check_every(solver, settings.check_every) ||
        carom_set_bounce_below(solver, settings.bounce_below) ||
        carom_set_ordering(solver, settings.ordering ? settings.ordering->name : NULL) ||
        (procedure_of(set)->moves &&
         (carom_set_substeps(solver, step.substeps) ||
          carom_set_softness(solver, step.hertz, step.damping_ratio, step.push_speed) ||
          carom_set_bounce_speed(solver, step.bounce_speed)));
    return refused ? carom_last_error(solver)->status : CAROM_OK;
}

carom_status plan_set(carom_solver *solver, const struct set *set, const struct view *view,
                      struct settings settings, struct variant variant)
{
    solver_use(solver, variant);
    const carom_status status = use_settings(solver, set, settings);
    /* The library would wait for a rank that has failed outside it. */
    if (!ranks_agree(set->whole.ranks, status == CAROM_OK))
        return status != CAROM_OK ? status : CAROM_UNAVAILABLE;
    if (!procedure_of(set)->is_planned)
        return status;
    return procedure_of(set)->is_local ? carom_plan_local(solver, &view->local)
                                       : carom_plan(solver, &view->bodies, &view->contacts);
}

carom_status solve_planned_set(carom_solver *solver, const struct set *set, const struct view *view,
                               carom_outcome *outcome)
{
    const carom_pairs pairs = {sizeof pairs, &view->bodies, &view->other_side, &view->contacts};
    switch (procedure_of(set)->work) {
    case WORK_STEP:
        return carom_step(solver, &view->bodies, &view->contacts, set_dt(set), NULL, outcome);
    case WORK_PAIRS:
        return carom_solve_pairs(solver, &pairs, outcome);
    default:
        return procedure_of(set)->is_local
                   ? carom_solve_local(solver, &view->local, outcome)
                   : carom_solve(solver, &view->bodies, &view->contacts, outcome);
    }
}

/* Where that rank's row is in the files, or else in the whole set. */
static struct failure place_of(const struct set *set, const char *table, int rank, size_t row)
{
    const bool is_contact = strcmp(table, "contacts") == 0;
    const struct origin *origin = is_contact ? &set->contact_origin : &set->body_origin;
    struct failure place = {""};
    if (rank == own_rank(set->whole.ranks) && origin->path)
        failure_write(&place, "%s:%u", origin->path, origin->line[row]);
    else if (rank == own_rank(set->whole.ranks))
        failure_write(&place, "%s: %s row %" PRIu64, set->label, table,
                      (is_contact ? whole_contact_row : whole_body_row)(set, row));
    ranks_broadcast(set->whole.ranks, rank, &place, sizeof place);
    return place;
}

/* A cause may name a second row, which is a share's too. */
static bool rank_failed(const carom_error *error, const struct set *set, struct failure *failure)
{
    const char *cause = error->cause, *second = strstr(cause, "as row ");
    const struct failure first = place_of(set, error->table, error->rank, error->row);
    char *rest = NULL;
    const size_t row = second ? strtoull(second + strlen("as row "), &rest, 10) : 0;
    if (!rest || strncmp(rest, " on rank ", strlen(" on rank ")) != 0)
        return FAIL(failure, "%s: %s (on rank %d)", first.text, cause, error->rank);
    const struct failure other =
        place_of(set, error->table, (int)strtol(rest + strlen(" on rank "), NULL, 10), row);
    return FAIL(failure, "%s: %.*sas %s%s (on rank %d)", first.text, (int)(second - cause), cause,
                other.text, rest, error->rank);
}

bool solver_failed(const carom_solver *solver, const struct set *set, struct failure *failure)
{
    const carom_error *error = carom_last_error(solver);
    size_t row = error->row;
    if (row == CAROM_NO_ROW)
        return FAIL(failure, "%s", error->message);
    if (set->whole.ranks)
        return rank_failed(error, set, failure);
    if (procedure_of(set)->is_local)
        return FAIL(failure, "%s: contact %zu: %s", set->label, row, error->cause);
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

static bool is_accepted(const struct set *set, const struct ordering *ordering,
                        struct failure *failure)
{
    carom_solver *solver = NULL;
    struct solution scratch;
    struct settings settings = default_settings();
    settings.sweeps = 0;
    settings.ordering = ordering;
    bool good = (solution_create(&scratch, set) && carom_create(&solver) == CAROM_OK) ||
                set_out_of_memory(set, failure);
    good = good && solve_set(solver, set, settings, (struct variant){.threads = 1}, &scratch, NULL,
                             failure);
    solution_release(&scratch);
    carom_destroy(solver);
    return good;
}

bool library_accepts(const struct set *set, struct failure *failure)
{
    /* Bodies that are to be stepped have their limits before they are a step, which checks them. */
    struct set own = *set;
    EACH_COLUMN (k, procedure_of(set)->moves ? 0 : LIMIT_COLUMNS)
        own.body[k] = NO_REALS;
    return is_accepted(&own, &ordering_greedy, failure);
}

bool library_takes_colours(const struct set *set, struct settings settings, struct failure *failure)
{
    return set_ordering(set, settings) != &ordering_given ||
           is_accepted(set, &ordering_given, failure);
}
