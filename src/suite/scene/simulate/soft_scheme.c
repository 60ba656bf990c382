#include "soft_scheme.h"

#include "suite/scene/collide/boxes.h"
#include "suite/scene/collide/record.h"

#include <stdlib.h>

/* Each solve carries an impact one body further along a chain. */
enum { MOST_SOLVES = 16 };

enum { WARM_VALUES = IMPULSE_VALUES + SPINS };

static enum contact_column warm_column(size_t k)
{
    return k < IMPULSE_VALUES ? SPACE.impulse[k] : SPACE.rolling[k - IMPULSE_VALUES];
}

/* A soft contact holds only by sinking, so a rod needs some thickness to sink into. */
static body_shape shape_with_skin(const struct set *set, size_t body)
{
    body_shape shape = shape_of(set, body);
    if (shape.radius == 0 && !shape.fixed)
        shape.radius = 0.01 * half_length_of(&shape);
    return shape;
}

/* A warm start is the impulse of one sub-step, and is of no use if that is of unknown length. */
static void rescale_warm_start(struct set *set, const struct stepping *stepping)
{
    const struct settings *old = &set->capture.settings;
    const double scale = set_is_step(set) ? stepping->dt / stepping->settings.step.substeps /
                                                (old->dt / old->step.substeps)
                                          : 0;
    for (size_t k = 0; k < WARM_VALUES; k++) {
        const struct reals warm = set->contact[warm_column(k)];
        for (size_t row = 0; reals_present(warm) && row < set->contacts; row++)
            reals_put(warm, row, reals_at(warm, row) * scale);
    }
}

bool soft_open(struct soft_scheme *scheme, struct failure *failure)
{
    struct set *set = scheme->set;
    if (scheme->stepping->material[TANGENTIAL_RESTITUTION] != 0)
        return FAIL(failure, "the soft scheme has no tangential restitution");
    rescale_warm_start(set, scheme->stepping);
    set->capture = (struct capture){.present = true, .settings = scheme->stepping->settings};
    set->capture.settings.dt = scheme->stepping->dt;
    scheme->tracker->keeps_near = true;
    /* The last relaxing pass looks a sub-step ahead. */
    scheme->tracker->overreach = scheme->stepping->dt / scheme->stepping->settings.step.substeps;
    scheme->tracker->neighbours.shape_of = shape_with_skin;
    for (size_t k = 0; k < MOTION_VALUES; k++) {
        scheme->mean_velocity[k] = reals_create(set->precision, set->bodies);
        if (!reals_present(scheme->mean_velocity[k]))
            return FAIL(failure, "out of memory");
    }
    return true;
}

void soft_release(struct soft_scheme *scheme)
{
    free(scheme->contacts.rows);
    free(scheme->predicted.rows);
    solution_release(&scheme->solution);
    for (size_t k = 0; k < MOTION_VALUES; k++)
        free(reals_data(scheme->mean_velocity[k]));
    *scheme = (struct soft_scheme){.set = NULL};
}

static bool pose(struct soft_scheme *scheme, struct failure *failure)
{
    struct set *set = scheme->set;
    const struct stepping *stepping = scheme->stepping;
    const unsigned columns =
        COLUMN(CONTACT_FRICTION) | COLUMN(CONTACT_SEPARATION) | WARM_COLUMNS |
        (stepping->material[RESTITUTION] > 0 ? COLUMN(CONTACT_RESTITUTION) : 0) |
        (stepping->rolling_resistance > 0 ? STEP_COLUMNS : 0);
    set_drop_contact_columns(set, ~(columns | ARM_COLUMNS | ROUND_COLUMNS | NORMAL_COLUMNS));
    if (!clear_contacts(set, scheme->contacts.count, columns, failure))
        return false;
    for (size_t row = 0; row < scheme->contacts.count; row++) {
        const struct step_contact *contact = &scheme->contacts.rows[row];
        record_contact(set, contact->pair.a, contact->pair.b, &contact->point);
        reals_put(set->contact[CONTACT_SEPARATION], row, contact->separation);
        reals_put(set->contact[CONTACT_FRICTION], row, stepping->material[FRICTION]);
        for (size_t k = 0; k < IMPULSE_VALUES; k++)
            reals_put(set->contact[SPACE.impulse[k]], row, contact->impulse[k]);
        if (reals_present(set->contact[CONTACT_RESTITUTION]))
            reals_put(set->contact[CONTACT_RESTITUTION], row, stepping->material[RESTITUTION]);
        if (reals_present(set->contact[CONTACT_ROLLING_RESISTANCE])) {
            reals_put(set->contact[CONTACT_ROLLING_RESISTANCE], row, stepping->rolling_resistance);
            for (size_t k = 0; k < SPINS; k++)
                reals_put(set->contact[SPACE.rolling[k]], row, contact->rolling_impulse[k]);
        }
    }
    return true;
}

static struct movement mean_movement(const struct soft_scheme *scheme)
{
    return (struct movement){scheme->mean_velocity, scheme->stepping->dt};
}

static bool predict(struct soft_scheme *scheme, struct failure *failure)
{
    return has_boxes(scheme->set) ||
           predict_contacts(scheme->tracker, mean_movement(scheme), &scheme->contacts,
                            &scheme->predicted, failure);
}

static bool pose_with_predicted(struct soft_scheme *scheme, struct failure *failure)
{
    return contact_list_merge(&scheme->contacts, &scheme->predicted, failure) &&
           pose(scheme, failure);
}

bool soft_prepare(struct soft_scheme *scheme, double elapsed, struct failure *failure)
{
    const struct set *set = scheme->set;
    for (size_t k = 0; k < MOTION_VALUES; k++) {
        const struct reals own = set->body[SPACE.velocity[k]];
        const struct reals kick = k == UP ? set->body[SPACE.kick[UP]] : NO_REALS;
        for (size_t body = 0; body < set->bodies; body++)
            reals_put(scheme->mean_velocity[k], body,
                      reals_at(own, body) + (set_body_value(set, BODY_INV_MASS, body) > 0
                                                 ? reals_at(kick, body)
                                                 : 0));
    }
    const bool found =
        has_boxes(set) ? find_box_contacts(&scheme->tracker->neighbours, set, elapsed,
                                           mean_movement(scheme), &scheme->contacts, failure)
                       : find_present_contacts(scheme->tracker, set, elapsed, scheme->stepping->dt,
                                               &scheme->contacts, failure);
    return found && predict(scheme, failure) && pose_with_predicted(scheme, failure);
}

static bool solve(struct soft_scheme *scheme, carom_outcome *outcome, struct failure *failure)
{
    const struct set *set = scheme->set;
    if (set->contacts >= scheme->solution_room) {
        struct set roomy = *set;
        scheme->solution_room = roomy.contacts = set->contacts + set->contacts / 4 + 16;
        solution_release(&scheme->solution);
        if (!solution_create(&scheme->solution, &roomy))
            return FAIL(failure, "out of memory for %zu contacts", set->contacts);
    }
    if (!solve_set(scheme->solver, set, set->capture.settings, solver_wanted(scheme->solver),
                   &scheme->solution, outcome, failure))
        return false;
    for (size_t k = 0; k < MOTION_VALUES; k++)
        for (size_t body = 0; body < set->bodies; body++)
            reals_put(scheme->mean_velocity[k], body,
                      reals_at(scheme->solution.move[k], body) / scheme->stepping->dt);
    return true;
}

bool soft_solve(struct soft_scheme *scheme, struct step_outcome *outcome, struct failure *failure)
{
    struct set *set = scheme->set;
    const struct solution *solution = &scheme->solution;
    /* A body that is struck or turned aside may then strike another. */
    do {
        if ((outcome->solves > 0 && !pose_with_predicted(scheme, failure)) ||
            !solve(scheme, &outcome->solve, failure) || !predict(scheme, failure))
            return false;
    } while (++outcome->solves < MOST_SOLVES && scheme->predicted.count > 0);

    outcome->contacts = set->contacts;
    for (size_t k = 0; k < scheme->predicted.count; k++)
        outcome->overlaps |= sinks(&scheme->predicted.rows[k], mean_movement(scheme), DEEP_OVERLAP);
    for (size_t row = 0; row < set->contacts; row++) {
        const struct step_contact *contact = &scheme->contacts.rows[row];
        outcome->impacts += reals_at(solution->impulse[0], row) > 0 && !contact->was_loaded;
        outcome->overlaps |= sinks(contact, mean_movement(scheme), DEEP_OVERLAP);
    }
    for (size_t k = 0; k < WARM_VALUES; k++)
        reals_copy(set->contact[warm_column(k)], solution->warm[k], set->contacts);
    for (size_t k = 0; k < MOTION_VALUES; k++)
        reals_copy(set->body[SPACE.velocity[k]], solution->velocity[k], set->bodies);
    return true;
}
