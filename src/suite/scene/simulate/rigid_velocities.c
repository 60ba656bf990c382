#include "rigid_velocities.h"

#include "suite/scene/collide/record.h"

#include <string.h>

/* No time passes between rounds, so a ball in a slot would bounce without end. Past the usual
 * numbers the part is halved. Past the most, a body's further impacts are simultaneous. */
enum { USUAL_ROUNDS = 24, USUAL_STRIKES = 8, MOST_STRIKES = 32 };

/* With a bias of 0 the contact acts as if it were closed already. With gap/dt it closes just as the
 * step ends, but takes energy, and does not bounce. */
static double bias_of(const struct rigid_scheme *scheme, const struct step_contact *contact)
{
    const struct stepping *stepping = scheme->stepping;
    const double e = stepping->material[RESTITUTION], closing = contact->separation / scheme->dt;
    if (contact->separation <= contact->clearance.slop || e == 1)
        return 0;
    if (e == 0 && stepping->material[TANGENTIAL_RESTITUTION] == 0 &&
        contact->point.flat != NO_FLAT_SIDE)
        return closing;
    const double gn = normal_velocity(contact, scheme->velocity);
    const bool is_impact =
        contact->predicted && -gn > fmin(closing, fabs(stepping->gravity * stepping->dt));
    /* To stop a parting contact sooner than restitution does could add energy. */
    return is_impact || e * gn > closing ? 0 : closing;
}

bool pose_velocities(struct rigid_scheme *scheme, struct failure *failure)
{
    const unsigned columns = MATERIAL_COLUMNS | COLUMN(CONTACT_BIAS) | WARM_COLUMNS;
    struct set *set = scheme->set;
    if (!clear_contacts(set, scheme->contacts.count, columns, failure))
        return false;
    bool biased = false;
    for (size_t row = 0; row < scheme->contacts.count; row++) {
        const struct step_contact *contact = &scheme->contacts.rows[row];
        record_contact(set, contact->pair.a, contact->pair.b, &contact->point);
        for (size_t k = 0; k < MATERIALS; k++)
            reals_put(set->contact[CONTACT_FRICTION + k], row, scheme->stepping->material[k]);
        for (size_t k = 0; k < IMPULSE_VALUES; k++)
            reals_put(set->contact[SPACE.impulse[k]], row, contact->impulse[k]);
        reals_put(set->contact[CONTACT_BIAS], row,
                  fmin(bias_of(scheme, contact), precision_max(set->precision)));
        biased |= set_contact_value(set, CONTACT_BIAS, row) != 0;
    }
    if (!biased)
        set_drop_contact_columns(set, COLUMN(CONTACT_BIAS));
    return true;
}

/* A body's first impact changes its path, so the later ones may never happen. Returns the most
 * strikes that a body has had. */
static int keep_first_impacts(struct rigid_scheme *scheme)
{
    struct contact_list *predicted = &scheme->predicted;
    struct body_impacts *bodies = scheme->bodies;
    for (size_t body = 0; body < scheme->set->bodies; body++)
        bodies[body] = (struct body_impacts){.earliest = INFINITY, .strikes = bodies[body].strikes};
    for (size_t row = 0; row < predicted->count; row++) {
        const struct step_contact *contact = &predicted->rows[row];
        for (size_t k = 0; k < 2; k++) {
            const uint32_t body = k == 0 ? contact->pair.a : contact->pair.b;
            if (!set_is_fixed(scheme->set, body))
                bodies[body].earliest = fmin(bodies[body].earliest, contact->time);
        }
    }
    size_t kept = 0;
    for (size_t row = 0; row < predicted->count; row++) {
        const struct step_contact *contact = &predicted->rows[row];
        struct body_impacts *a = &bodies[contact->pair.a], *b = &bodies[contact->pair.b];
        const double late = contact->time - fmin(a->earliest, b->earliest);
        if (late * fabs(normal_velocity(contact, scheme->solution.velocity)) >
            contact->clearance.slop)
            continue;
        a->struck = !set_is_fixed(scheme->set, contact->pair.a);
        b->struck = !set_is_fixed(scheme->set, contact->pair.b);
        predicted->rows[kept++] = *contact;
    }
    predicted->count = kept;
    int most = 0;
    for (size_t body = 0; body < scheme->set->bodies; body++) {
        bodies[body].strikes += bodies[body].struck;
        most = bodies[body].strikes > most ? bodies[body].strikes : most;
    }
    return most;
}

/* What a contact's impulse does to one of its bodies. */
struct response {
    uint32_t body;
    struct point impulse, arm;
    struct motion gain;
};

static struct response response_of(const struct set *set, const struct step_contact *contact,
                                   size_t side)
{
    const struct contact_point *point = &contact->point;
    const struct point on_a = impulse_vector(point->normal, contact->impulse);
    const uint32_t body = side == 0 ? contact->pair.a : contact->pair.b;
    const struct point impulse = times(on_a, side == 0 ? 1 : -1),
                       arm = side == 0 ? point->arm_a : point->arm_b;
    return (struct response){body, impulse, arm, gain_from(set, body, impulse, arm)};
}

/* Whether it is a bounce that owes nothing to its bodies' other contacts, and that one of them must
 * have finished before its next impact. */
static bool is_lone_bounce(const struct rigid_scheme *scheme, const struct step_contact *contact)
{
    const struct body_impacts *a = &scheme->bodies[contact->pair.a],
                              *b = &scheme->bodies[contact->pair.b];
    if (!(a->struck || b->struck) || contact->impulse[0] == 0 || a->strikes > MOST_STRIKES ||
        b->strikes > MOST_STRIKES || bias_of(scheme, contact) != 0 ||
        -normal_velocity(contact, scheme->velocity) * scheme->dt <= contact->clearance.slop)
        return false;
    double own = 0, all = 0;
    for (size_t side = 0; side < 2; side++) {
        const struct response response = response_of(scheme->set, contact, side);
        own += dot(response.impulse, velocity_at(response.gain, response.arm));
        all += dot(response.impulse, velocity_at(scheme->bodies[response.body].gain, response.arm));
    }
    return fabs(all - own) <= 1e-6 * own;
}

/* Puts a contact's impulse into the velocities before the step, so that the next solve follows it
 * in time. The kick stays out of them, which keeps the energy of an elastic step exact. */
static void finish_impulse(struct rigid_scheme *scheme, struct step_contact *contact,
                           struct step_outcome *outcome)
{
    outcome->impacts += !contact->was_loaded && contact->impulse[0] > 0;
    contact->was_loaded |= contact->impulse[0] > 0;
    for (size_t side = 0; side < 2; side++) {
        const struct response response = response_of(scheme->set, contact, side);
        const struct motion after =
            motion_plus(motion_of(scheme->velocity, response.body), response.gain);
        for (size_t k = 0; k < MOTION_VALUES; k++)
            reals_put(scheme->velocity[k], response.body, motion_value(after, k));
    }
    memset(contact->impulse, 0, sizeof contact->impulse);
}

/* Contacts in one solve act at once, which would make a row of balls with gaps between them bounce
 * as one. So a lone bounce is finished first, and its contact is dropped. */
static void finish_lone_bounces(struct rigid_scheme *scheme, struct step_outcome *outcome)
{
    struct contact_list *contacts = &scheme->contacts;
    for (size_t k = 0; k < 2 * contacts->count; k++) {
        const struct response response = response_of(scheme->set, &contacts->rows[k / 2], k % 2);
        struct motion *gain = &scheme->bodies[response.body].gain;
        *gain = motion_plus(*gain, response.gain);
    }
    size_t kept = 0;
    for (size_t row = 0; row < contacts->count; row++) {
        if (is_lone_bounce(scheme, &contacts->rows[row]))
            finish_impulse(scheme, &contacts->rows[row], outcome);
        else
            contacts->rows[kept++] = contacts->rows[row];
    }
    outcome->contacts += contacts->count - kept;
    contacts->count = kept;
}

/* Restitution lets a contact that was parting end up closing. To limit the movement instead would
 * change heights, and so the energy. */
static bool needs_rebound(const struct rigid_scheme *scheme, const struct step_outcome *outcome)
{
    return scheme->stepping->material[RESTITUTION] == 1 && outcome->solve.converged &&
           any_sinks(scheme, TOLERATED_OVERLAP);
}

bool solve_velocities(struct rigid_scheme *scheme, double tolerance, struct step_outcome *outcome,
                      struct failure *failure)
{
    struct contact_list *contacts = &scheme->contacts, *predicted = &scheme->predicted;
    for (int round = 1, rebounds = 0;; round++) {
        for (size_t body = 0; round == 1 && body < scheme->set->bodies; body++)
            scheme->bodies[body].strikes = 0;
        struct set problem = *scheme->set; /* it borrows every column */
        if (!scheme->has_kick)
            problem.body[SPACE.kick[UP]] = NO_REALS;
        outcome->solves++;
        if (!solve_problem(scheme, &problem, tolerance, &outcome->solve, failure) ||
            !predict_from_solution(scheme, failure))
            return false;
        for (size_t row = 0; row < contacts->count; row++)
            for (size_t k = 0; k < IMPULSE_VALUES; k++)
                contacts->rows[row].impulse[k] = reals_at(scheme->solution.impulse[k], row);
        if (round == MOST_ROUNDS)
            break;
        if (predicted->count > 0) {
            const int strikes = keep_first_impacts(scheme);
            if ((strikes > USUAL_STRIKES || round >= USUAL_ROUNDS) && halve_part(scheme))
                round = 0;
            else if (scheme->stepping->material[RESTITUTION] > 0)
                finish_lone_bounces(scheme, outcome);
        } else if (rebounds++ < MOST_RETRIES && needs_rebound(scheme, outcome)) {
            for (size_t row = 0; row < contacts->count; row++)
                finish_impulse(scheme, &contacts->rows[row], outcome);
        } else {
            break;
        }
        if (!contact_list_merge(contacts, predicted, failure) || !pose_velocities(scheme, failure))
            return false;
    }
    outcome->unconverged |= !outcome->solve.converged;
    outcome->contacts += contacts->count;
    for (size_t row = 0; row < contacts->count; row++)
        outcome->impacts += !contacts->rows[row].was_loaded && contacts->rows[row].impulse[0] > 0;
    for (size_t k = 0; k < MOTION_VALUES; k++)
        reals_copy(scheme->velocity[k], scheme->solution.velocity[k], scheme->set->bodies);
    return true;
}
