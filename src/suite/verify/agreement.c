#include "agreement.h"

#include "answer.h"
#include "suite/util/text.h"

#include <math.h>
#include <stdlib.h>

static const double most_stable_friction = 0.5, most_stable_arm = 10;

struct tie_break {
    struct view view;
    double bounce_below;
};

static bool kernels_bounce(const void *context, size_t contact)
{
    const struct tie_break *tie = context;
    return contact_terms(&tie->view.bodies, &tie->view.contacts, contact, tie->bounce_below)
        .bounces;
}

static bool solve_perturbed(const struct set *set, struct settings settings, bool input_order,
                            const double *perturbation, struct reference *reference,
                            struct failure *failure)
{
    struct set as_network = *set;
    as_network.pair_step = 0;
    struct tie_break tie = {.bounce_below = set_round(set, settings.bounce_below)};
    view_open(&tie.view, &as_network, &(struct solution){.bodies = 0}, false);
    struct reference_options options = reference_options_for(set, settings);
    options.input_order = input_order;
    options.perturbation = perturbation;
    options.bounce_below = tie.bounce_below;
    options.break_tie = kernels_bounce;
    options.context = &tie;
    return reference_solve(set, options, reference) ||
           FAIL(failure, "%s: out of memory for the reference", set->label);
}

bool agreement_reference(const struct set *set, struct settings settings, bool input_order,
                         struct reference *reference, struct failure *failure)
{
    return solve_perturbed(set, settings, input_order, NULL, reference, failure);
}

/* Gives each contact its own two bodies. They keep their first velocities, which set the bounce,
 * and the kick and the warm start together bring them to the reference's state. */
static bool isolate_contacts(const struct set *set, const struct reference *reference,
                             struct set *apart)
{
    const size_t count = set->contacts;
    const struct space *space = set_space(set);
    unsigned columns = WARM_COLUMNS & space->contact_columns;
    for (size_t k = 0; k < CONTACT_COLUMNS; k++)
        columns |= reals_present(set->contact[k]) ? COLUMN(k) : 0;
    apart->precision = set->precision;
    apart->is_3d = set->is_3d;
    if (!set_reserve_bodies(apart, 2 * count, 0,
                            (KICK_COLUMNS & space->body_columns) |
                                (set_has_tensors(set) ? TENSOR_COLUMNS : 0)) ||
        !set_reserve_contacts(apart, count, columns))
        return false;
    append(apart->label, sizeof apart->label, "%s", set->label);
    apart->bodies = 2 * count;
    apart->contacts = count;
    apart->pair_step = set->pair_step ? 1 : 0;

    for (size_t row = 0; row < count; row++) {
        for (size_t k = 0; k < CONTACT_COLUMNS; k++)
            if (reals_present(set->contact[k]))
                reals_put(apart->contact[k], row, set_contact_value(set, k, row));
        reals_put(apart->contact[CONTACT_JN], row, fmax(reference->impulse[row].n, 0));
        for (size_t k = 1; k < space->impulses; k++)
            reals_put(apart->contact[space->impulse[k]], row, reference->impulse[row].t[k - 1]);
        struct reference_contact c = reference_contact(set, row);
        double warmed[2][MOST_VELOCITIES] = {{0}};
        reference_apply(&c, reference_warm_start(apart, &c, row), warmed[0], warmed[1]);
        apart->a[row] = (uint32_t)row;
        apart->b[row] = (uint32_t)(count + row);
        for (size_t side = 0; side < 2; side++) {
            size_t from = side ? c.b : c.a, to = side * count + row;
            for (size_t k = 0; k < BODY_COLUMNS; k++)
                if (reals_present(set->body[k]))
                    reals_put(apart->body[k], to, set_body_value(set, k, from));
            for (size_t axis = 0; axis < space->velocities; axis++)
                reals_put(apart->body[space->kick[axis]], to,
                          reference->velocity[from][axis] -
                              set_body_value(set, space->velocity[axis], from) -
                              warmed[side][axis]);
        }
    }
    return true;
}

/* How much one contact's own problem magnifies rounding. It is 1 for a round contact. */
static double condition_of(const struct reference_contact *c)
{
    return c->reduced > 0 ? c->kt / c->reduced : 1;
}

/* In 3D a singular W lets a large impulse move nothing, and yet its terms are rounded. */
static double rounding_of_load(const struct set *apart, const struct reference_contact *c,
                               size_t row)
{
    return apart->is_3d ? 4 * precision_epsilon(apart->precision) * (c->kn + c->kt) *
                              reference_size(reference_warm_start(apart, c, row))
                        : 0;
}

/* The largest speed that passes through a contact's update. */
static double speed_at(const struct set *apart, const struct scales *scales,
                       const struct reference *reference, size_t row)
{
    const struct space *space = set_space(apart);
    double speed = fabs(set_contact_value(apart, CONTACT_BIAS, row));
    for (size_t body = row; body < apart->bodies; body += apart->contacts) {
        for (size_t axis = 0; axis < space->velocities; axis++) {
            double size = fmax(fmax(fabs(set_body_value(apart, space->velocity[axis], body)),
                                    fabs(reference_kick(apart, body, axis))),
                               fabs(reference->velocity[body][axis]));
            speed = fmax(speed, size * (axis >= space->dimensions ? scales->arm[body] : 1));
        }
    }
    return speed;
}

/* Under high friction an error in un comes out mu times larger, and in a grazing jam at any size.
 * So this finds how far each contact's bodies move when its un is rounded one way or the other. */
static bool measure_sensitivity(const struct set *apart, struct settings settings,
                                const struct scales *scales, const struct reference *reference,
                                double *spread, struct failure *failure)
{
    struct reference ends[2] = {{.sweeps = 0}, {.sweeps = 0}};
    bool good = true;
    for (size_t k = 0; good && k < 2; k++) {
        for (size_t row = 0; row < apart->contacts; row++)
            spread[row] = (k ? 8 : -8) * precision_epsilon(apart->precision) *
                          speed_at(apart, scales, reference, row);
        good = solve_perturbed(apart, settings, true, spread, &ends[k], failure);
    }
    for (size_t row = 0; good && row < apart->contacts; row++) {
        spread[row] = 0;
        for (size_t body = row; body < apart->bodies; body += apart->contacts) {
            double change[MOST_VELOCITIES];
            for (size_t axis = 0; axis < MOST_VELOCITIES; axis++)
                change[axis] = ends[1].velocity[body][axis] - ends[0].velocity[body][axis];
            spread[row] = fmax(spread[row], speed_of(apart, change, scales->arm[body]));
        }
    }
    reference_release(&ends[0]);
    reference_release(&ends[1]);
    return good;
}

static bool check_single_updates(const struct set *set, struct settings settings,
                                 const struct reference *state, struct solver_under_test tested,
                                 struct finding *finding, struct failure *failure)
{
    struct set apart = {.bodies = 0};
    struct solution solution = {.bodies = 0};
    struct scales scales = {.arm = NULL};
    struct reference reference = {.sweeps = 0};
    double *spread = calloc(set->contacts + 1, sizeof *spread);
    settings.sweeps = 1;
    bool good = ((spread && isolate_contacts(set, state, &apart) &&
                  solution_create(&solution, &apart) && scales_measure(&scales, &apart)) ||
                 FAIL(failure, "%s: out of memory for single updates", set->label)) &&
                agreement_reference(&apart, settings, true, &reference, failure) &&
                measure_sensitivity(&apart, settings, &scales, &reference, spread, failure) &&
                tested.solve(tested.context, &apart, settings, &solution, failure);
    finding_pass(finding);
    for (size_t row = 0; good && row < apart.contacts && finding->mark == MARK_PASS; row++) {
        struct reference_contact c = reference_contact(&apart, row);
        double allowed = reference_tolerance(set->precision, 1) * condition_of(&c) *
                             speed_at(&apart, &scales, &reference, row) +
                         spread[row] + rounding_of_load(&apart, &c, row);
        double off = fmax(distance_from(&apart, &reference, &scales, &solution, c.a),
                          distance_from(&apart, &reference, &scales, &solution, c.b));
        if (!(off <= allowed))
            finding_fail(
                finding, row,
                "a single update from the reference's state is off by %.3g, where %.3g is allowed",
                off, allowed);
    }
    free(spread);
    reference_release(&reference);
    scales_release(&scales);
    solution_release(&solution);
    set_release(&apart);
    return good;
}

bool check_agreement(const struct set *set, const struct scales *scales, struct settings settings,
                     const struct reference *reference, const struct solution *solution,
                     struct solver_under_test tested, struct agreement *agreement,
                     struct finding *finding, struct failure *failure)
{
    const double speed = largest_speed(set, scales, solution);
    double furthest = 0;
    size_t worst = 0;
    for (size_t body = 0; body < set->bodies; body++) {
        double distance = distance_from(set, reference, scales, solution, body);
        if (distance > furthest) {
            furthest = distance;
            worst = body;
        }
    }
    *agreement =
        (struct agreement){.error = furthest == 0 || isinf(furthest) ? furthest : furthest / speed,
                           .tolerance = reference_tolerance(set->precision, scales->most_degree)};
    finding_pass(finding);
    if (agreement->error <= agreement->tolerance)
        return true;

    if (reference_solves_outright(set) && !isinf(furthest)) {
        agreement->by_the_law = true;
        check_each_contact(set, settings.bounce_below, solution, agreement->tolerance, finding);
        append(
            finding->text, sizeof finding->text,
            "%sthe velocities are off by %.2g of the largest speed, but a general pair in 3D may "
            "have several solutions, so each was judged by the law instead",
            *finding->text ? "; " : "", agreement->error);
        return true;
    }
    if (isinf(furthest) ||
        (scales->most_friction <= most_stable_friction && scales->most_arm <= most_stable_arm)) {
        finding_fail(
            finding, first_contact_of(set, worst),
            "body %zu is off the reference by %.3g of the largest speed, where %.3g is allowed",
            worst, agreement->error, agreement->tolerance);
        return true;
    }
    agreement->by_single_updates = true;
    if (!check_single_updates(set, settings, reference, tested, finding, failure))
        return false;
    bool by_friction = scales->most_friction > most_stable_friction;
    append(
        finding->text, sizeof finding->text,
        "%sthe whole solve is off by %.2g of the largest speed, but the set amplifies rounding (%s "
        "%.3g%s, above %g), so single updates were checked instead",
        *finding->text ? "; " : "", agreement->error, by_friction ? "friction" : "an arm of",
        by_friction ? scales->most_friction : scales->most_arm,
        by_friction ? "" : " radii of gyration",
        by_friction ? most_stable_friction : most_stable_arm);
    return true;
}
