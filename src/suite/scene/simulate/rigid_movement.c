#include "rigid_movement.h"

#include "suite/scene/collide/record.h"

/* The least change of movement by which no gap more than closes. No kick, bounce or friction. */
static bool solve_pushes(struct rigid_scheme *scheme, double tolerance, bool unit_masses,
                         struct failure *failure)
{
    struct set *set = scheme->set;
    struct contact_list *contacts = &scheme->contacts;
    const double dt = scheme->dt, most = precision_max(set->precision);
    if (!clear_contacts(set, contacts->count, COLUMN(CONTACT_BIAS), failure))
        return false;
    for (size_t row = 0; row < contacts->count; row++) {
        const struct step_contact *contact = &contacts->rows[row];
        const double gap =
            contact->clearance.thin ? contact->separation : fmax(contact->separation, 0);
        record_contact(set, contact->pair.a, contact->pair.b, &contact->point);
        reals_put(set->contact[CONTACT_BIAS], row, fmax(fmin(gap / dt, most), -most));
        reals_put(set->contact[CONTACT_JN], row, contact->push);
        tolerance = fmin(tolerance, fmax(contact->clearance.slop / (4 * dt), tolerance / 100));
    }
    struct set problem = *set; /* it borrows every column */
    EACH_COLUMN (k, MATERIAL_COLUMNS | (WARM_COLUMNS & ~COLUMN(CONTACT_JN)))
        problem.contact[k] = NO_REALS;
    problem.body[SPACE.kick[UP]] = NO_REALS;
    if (unit_masses) {
        EACH_COLUMN (k, TENSOR_COLUMNS)
            problem.body[k] = NO_REALS;
        problem.body[BODY_INV_MASS] = scheme->unit_inv_mass;
        problem.body[BODY_INV_INERTIA] = scheme->unit_inv_inertia;
    }
    carom_outcome outcome;
    if (!solve_problem(scheme, &problem, tolerance, &outcome, failure))
        return false;
    for (size_t row = 0; row < contacts->count; row++)
        contacts->rows[row].push = reals_at(scheme->solution.impulse[0], row);
    return true;
}

static void keep_walls(struct contact_list *list, const struct set *set)
{
    size_t kept = 0;
    for (size_t row = 0; row < list->count; row++)
        if (set_is_fixed(set, list->rows[row].pair.a) || set_is_fixed(set, list->rows[row].pair.b))
            list->rows[kept++] = list->rows[row];
    list->count = kept;
}

static bool push_apart(struct rigid_scheme *scheme, double tolerance, bool *overlaps,
                       struct step_outcome *outcome, struct failure *failure)
{
    struct contact_list *contacts = &scheme->contacts, *predicted = &scheme->predicted;
    for (int round = 1, retries = 0; round <= 2 * MOST_ROUNDS && retries <= MOST_RETRIES; round++) {
        for (size_t row = 0; round == 1 && row < contacts->count; row++)
            contacts->rows[row].push = 0;
        outcome->solves++;
        if (!contact_list_merge(contacts, predicted, failure) ||
            !solve_pushes(scheme, tolerance, retries > 0, failure) ||
            !predict_from_solution(scheme, failure))
            return false;
        *overlaps = predicted->count > 0 || any_sinks(scheme, DEEP_OVERLAP);
        if (!*overlaps)
            break;
        if (round >= MOST_ROUNDS) /* there is no end to this chain, but walls must still hold */
            keep_walls(predicted, scheme->set);
        if (predicted->count > 0)
            continue;
        /* A large ratio of masses converges slowly, and room does not depend on mass. */
        for (size_t row = 0; retries == 0 && row < contacts->count; row++)
            contacts->rows[row].push = 0;
        retries++;
    }
    return true;
}

/* A contact is a tangent, which a shape that turns far leaves behind. */
static bool any_turning_sinks(const struct rigid_scheme *scheme)
{
    const body_shape *shapes = scheme->tracker->neighbours.shapes;
    for (size_t row = 0; row < scheme->contacts.count; row++) {
        const struct step_contact *contact = &scheme->contacts.rows[row];
        const uint32_t a = contact->pair.a, b = contact->pair.b;
        if ((turning_rate(&shapes[a], motion_of(scheme->solution.velocity, a)) != 0 ||
             turning_rate(&shapes[b], motion_of(scheme->solution.velocity, b)) != 0) &&
            sinks(contact, movement_of(scheme), DEEP_OVERLAP))
            return true;
    }
    return false;
}

bool limit_movement(struct rigid_scheme *scheme, double tolerance, struct step_outcome *outcome,
                    struct failure *failure)
{
    bool overlaps = scheme->predicted.count > 0 || any_sinks(scheme, TOLERATED_OVERLAP);
    for (bool again = overlaps; again;) {
        if (!push_apart(scheme, tolerance, &overlaps, outcome, failure))
            return false;
        again = overlaps && (scheme->predicted.count > 0 || any_turning_sinks(scheme)) &&
                halve_part(scheme);
    }
    outcome->overlaps |= overlaps;
    return true;
}
