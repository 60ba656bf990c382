#include "rigid_scheme.h"

#include "rigid_movement.h"
#include "rigid_velocities.h"
#include "suite/scene/collide/record.h"
#include "suite/set/shape.h"

#include <stdlib.h>
#include <string.h>

bool rigid_open(struct rigid_scheme *scheme, struct failure *failure)
{
    const struct set *set = scheme->set;
    list_velocities(set, scheme->velocity);
    scheme->bodies = calloc(set->bodies + 1, sizeof *scheme->bodies);
    scheme->unit_inv_mass = reals_create(set->precision, set->bodies);
    scheme->unit_inv_inertia = reals_create(set->precision, set->bodies);
    if (!scheme->bodies || !reals_present(scheme->unit_inv_mass) ||
        !reals_present(scheme->unit_inv_inertia))
        return FAIL(failure, "out of memory");
    for (size_t body = 0; body < set->bodies; body++) {
        const double inertia = shape_gyration_squared(set->shape[SHAPE_RADIUS][body],
                                                      set_shape_value(set, SHAPE_LENGTH, body));
        reals_put(scheme->unit_inv_mass, body, set_body_value(set, BODY_INV_MASS, body) > 0);
        if (set_body_value(set, BODY_INV_INERTIA, body) > 0)
            reals_put(scheme->unit_inv_inertia, body, 1 / fmin(fmax(inertia, 0x1p-100), 0x1p100));
    }
    return true;
}

void rigid_release(struct rigid_scheme *scheme)
{
    free(scheme->contacts.rows);
    free(scheme->predicted.rows);
    solution_release(&scheme->solution);
    free(scheme->bodies);
    free(reals_data(scheme->unit_inv_mass));
    free(reals_data(scheme->unit_inv_inertia));
    *scheme = (struct rigid_scheme){.set = NULL};
}

/* A contact that has bounced apart, faster than gravity undoes, is over. To keep it would make the
 * bodies' next impacts simultaneous with it. */
static void drop_parting_contacts(struct rigid_scheme *scheme)
{
    struct contact_list *contacts = &scheme->contacts;
    const double kick = fabs(scheme->stepping->gravity * scheme->stepping->dt);
    size_t kept = 0;
    for (size_t row = 0; row < contacts->count; row++) {
        const struct step_contact *contact = &contacts->rows[row];
        if (contact->separation <= contact->clearance.slop ||
            normal_velocity(contact, scheme->velocity) <= kick)
            contacts->rows[kept++] = *contact;
    }
    contacts->count = kept;
}

bool rigid_prepare(struct rigid_scheme *scheme, bool begins_step, struct failure *failure)
{
    const double elapsed = scheme->dt;
    scheme->dt = begins_step ? scheme->stepping->dt : elapsed;
    scheme->has_kick = begins_step;
    if (!find_present_contacts(scheme->tracker, scheme->set, elapsed, scheme->dt, &scheme->contacts,
                               failure))
        return false;
    if (scheme->stepping->material[RESTITUTION] > 0)
        drop_parting_contacts(scheme);
    /* A part with no kick bears no weight, and only hands the warm start on. */
    for (size_t row = 0; !begins_step && row < scheme->contacts.count; row++) {
        struct step_contact *contact = &scheme->contacts.rows[row];
        memcpy(contact->carried, contact->impulse, sizeof contact->carried);
        memset(contact->impulse, 0, sizeof contact->impulse);
    }
    return pose_velocities(scheme, failure);
}

static double tolerance_for(const struct rigid_scheme *scheme)
{
    const struct stepping *stepping = scheme->stepping;
    if (stepping->tolerance > 0)
        return stepping->tolerance;
    double largest = 0;
    for (size_t body = 0; body < scheme->set->bodies; body++) {
        const double speed = speed_at_edge(&scheme->tracker->neighbours.shapes[body],
                                           motion_of(scheme->velocity, body));
        largest = speed > largest ? speed : largest;
    }
    return fmax(1e-5 * (largest + fabs(stepping->gravity * stepping->dt)), 1e-30);
}

bool rigid_solve(struct rigid_scheme *scheme, struct step_outcome *outcome, struct failure *failure)
{
    const double tolerance = tolerance_for(scheme);
    if (!solve_velocities(scheme, tolerance, outcome, failure) ||
        !limit_movement(scheme, tolerance, outcome, failure))
        return false;
    for (size_t row = 0; row < scheme->contacts.count; row++)
        for (size_t k = 0; k < IMPULSE_VALUES; k++)
            scheme->contacts.rows[row].impulse[k] += scheme->contacts.rows[row].carried[k];
    return pose_velocities(scheme, failure);
}
