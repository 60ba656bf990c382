/* The rigid scheme has two stages. The first finds the impulses, and the velocities that they
 * leave. The second shortens the movement, if the bodies have no room for it. Each goes in rounds:
 * it solves, predicts what the solution's velocities would strike, and adds those contacts. */
#include "world.h"

#include "suite/set/shape.h"

#include <stdlib.h>
#include <string.h>

/* Each round carries an impact one body further along a chain. A retry adds no contact. */
enum { MOST_ROUNDS = 64, MOST_RETRIES = 4, MOST_PARTS = 16 };

/* No time passes between rounds, so a ball in a slot would bounce without end. Past the usual
 * numbers the part is halved. Past the most, a body's further impacts are simultaneous. */
enum { USUAL_ROUNDS = 24, USUAL_STRIKES = 8, MOST_STRIKES = 32 };

struct body_impacts {
    double earliest;    /* the time of its first predicted contact */
    bool struck;        /* this round adds a contact to it */
    int strikes;        /* the rounds that have */
    struct motion gain; /* from the impulses of all its contacts */
};

/* The problem is the set, or borrows its columns. */
static bool solve_problem(struct world *world, const struct set *problem, struct settings settings,
                          carom_outcome *outcome, struct failure *failure)
{
    struct solution *solution = &world->solution;
    if (solution->contacts <= problem->contacts) {
        struct set roomy = *problem;
        roomy.contacts += roomy.contacts / 4 + 16;
        solution_release(solution);
        if (!solution_create(solution, &roomy))
            return FAIL(failure, "out of memory for %zu contacts", problem->contacts);
    }
    world->outcome.solves++;
    return solve_set(world->solver, problem, settings, solver_wanted(world->solver), solution,
                     outcome, failure);
}

static void take_velocities(struct world *world)
{
    const struct space *space = set_space(world->set);
    for (size_t k = 0; k < space->velocities; k++)
        reals_copy(world->set->body[space->velocity[k]], world->solution.velocity[k],
                   world->set->bodies);
}

static void move_bodies(struct world *world)
{
    const struct set *set = world->set;
    for (size_t k = 0; k < COORDINATES; k++) {
        double *coordinate = set->shape[geometry_of(set)->coordinate[k]];
        for (size_t body = 0; coordinate && body < set->bodies; body++)
            coordinate[body] += world->dt * reals_at(world->solution.velocity[k], body);
    }
}

static bool solve_and_predict(struct world *world, const struct set *problem, double tolerance,
                              carom_outcome *outcome, struct failure *failure)
{
    struct settings settings = default_settings();
    settings.sweeps = world->stepping.sweeps;
    settings.tolerance = tolerance;
    settings.method = world->stepping.method;
    if (!solve_problem(world, problem, settings, outcome, failure))
        return false;
    read_motions(world->set, world->solution.velocity, world->moving);
    return tracker_predict(&world->tracker, movement_of(world), failure);
}

/* Returns false if the part is as short as it may be. What was predicted for the longer one goes.
 */
static bool halve_part(struct world *world)
{
    struct contact_list *contacts = &world->tracker.contacts;
    if (world->dt * MOST_PARTS <= world->stepping.dt)
        return false;
    world->dt /= 2;
    for (size_t row = 0; row < contacts->count; row++)
        contacts->rows[row].dropped = contacts->rows[row].predicted;
    contact_list_compact(contacts);
    world->tracker.predicted.count = 0;
    return true;
}

static double velocity_before(const struct world *world, const struct step_contact *contact)
{
    return normal_velocity(contact->pair, &contact->point, world->tracker.motions);
}

/* With a bias of 0 the contact acts as if it were closed already. With gap/dt it closes just as the
 * step ends, but takes energy, and does not bounce. */
static double bias_of(const struct world *world, const struct step_contact *contact)
{
    const struct stepping *stepping = &world->stepping;
    const double e = stepping->material[RESTITUTION], closing = contact->separation / world->dt;
    if (contact->separation <= contact->clearance.slop || e == 1)
        return 0;
    if (e == 0 && stepping->material[TANGENTIAL_RESTITUTION] == 0 &&
        contact->point.flat != NO_FLAT_SIDE)
        return closing;
    const double gn = velocity_before(world, contact);
    const bool is_impact =
        contact->predicted && -gn > fmin(closing, fabs(stepping->gravity * stepping->dt));
    /* To stop a parting contact sooner than restitution does could add energy. */
    return is_impact || e * gn > closing ? 0 : closing;
}

static bool pose_velocities(struct world *world, struct failure *failure)
{
    struct set *set = world->set;
    if (!world_pose(world, &world->tracker.contacts,
                    MATERIAL_COLUMNS | COLUMN(CONTACT_BIAS) | WARM_COLUMNS, failure))
        return false;
    bool biased = false;
    for (size_t row = 0; row < set->contacts; row++) {
        const double bias = bias_of(world, &world->tracker.contacts.rows[row]),
                     most = precision_max(set->precision);
        reals_put(set->contact[CONTACT_BIAS], row, bias < most ? bias : most);
        biased |= set_contact_value(set, CONTACT_BIAS, row) != 0;
    }
    if (!biased)
        set_drop_contact_columns(set, COLUMN(CONTACT_BIAS));
    return true;
}

/* A body's first impact changes its path, so the later ones may never happen. Returns the most
 * strikes that a body has had. */
static int keep_first_impacts(struct world *world)
{
    struct contact_list *predicted = &world->tracker.predicted;
    const struct shape *shapes = world->tracker.shapes;
    struct body_impacts *bodies = world->bodies;
    for (size_t body = 0; body < world->set->bodies; body++)
        bodies[body] = (struct body_impacts){.earliest = INFINITY, .strikes = bodies[body].strikes};
    for (size_t row = 0; row < predicted->count; row++) {
        const struct step_contact *contact = &predicted->rows[row];
        for (size_t k = 0; k < 2; k++) {
            const uint32_t body = k == 0 ? contact->pair.a : contact->pair.b;
            if (!shapes[body].fixed)
                bodies[body].earliest = fmin(bodies[body].earliest, contact->time);
        }
    }
    for (size_t row = 0; row < predicted->count; row++) {
        struct step_contact *contact = &predicted->rows[row];
        struct body_impacts *a = &bodies[contact->pair.a], *b = &bodies[contact->pair.b];
        const double late = contact->time - fmin(a->earliest, b->earliest);
        contact->dropped =
            late * fabs(normal_velocity(contact->pair, &contact->point, world->moving)) >
            contact->clearance.slop;
        a->struck |= !contact->dropped && !shapes[contact->pair.a].fixed;
        b->struck |= !contact->dropped && !shapes[contact->pair.b].fixed;
    }
    contact_list_compact(predicted);
    int most = 0;
    for (size_t body = 0; body < world->set->bodies; body++) {
        bodies[body].strikes += bodies[body].struck;
        most = bodies[body].strikes > most ? bodies[body].strikes : most;
    }
    return most;
}

/* What a contact's impulse does to one of its bodies. */
struct response {
    uint32_t body;
    struct vector impulse, arm;
    struct motion gain;
};

static struct response response_of(const struct set *set, const struct step_contact *contact,
                                   size_t side)
{
    const struct contact_point *point = &contact->point;
    const struct vector on_a =
        plus_times(geometry_of(set)->tangential(point->normal, contact->impulse + 1),
                   contact->impulse[0], point->normal);
    const uint32_t body = side == 0 ? contact->pair.a : contact->pair.b;
    const struct vector impulse = times(on_a, side == 0 ? 1 : -1),
                        arm = side == 0 ? point->arm_a : point->arm_b;
    double inv_inertia[TENSOR_ENTRIES];
    set_inv_inertia(set, body, inv_inertia);
    return (struct response){body,
                             impulse,
                             arm,
                             {times(impulse, set_body_value(set, BODY_INV_MASS, body)),
                              tensor_times(inv_inertia, cross(arm, impulse))}};
}

/* Whether it is a bounce that owes nothing to its bodies' other contacts, and that one of them must
 * have finished before its next impact. */
static bool is_lone_bounce(const struct world *world, const struct step_contact *contact)
{
    const struct body_impacts *a = &world->bodies[contact->pair.a],
                              *b = &world->bodies[contact->pair.b];
    if (!(a->struck || b->struck) || contact->impulse[0] == 0 || a->strikes > MOST_STRIKES ||
        b->strikes > MOST_STRIKES || bias_of(world, contact) != 0 ||
        -velocity_before(world, contact) * world->dt <= contact->clearance.slop)
        return false;
    double own = 0, all = 0;
    for (size_t side = 0; side < 2; side++) {
        const struct response response = response_of(world->set, contact, side);
        own += dot(response.impulse, velocity_at(&response.gain, response.arm));
        all += dot(response.impulse, velocity_at(&world->bodies[response.body].gain, response.arm));
    }
    return fabs(all - own) <= 1e-6 * own;
}

/* Puts a contact's impulse into the velocities before the step, so that the next solve follows it
 * in time. The kick stays out of them, which keeps the energy of an elastic step exact. */
static void finish_impulse(struct world *world, struct step_contact *contact)
{
    world->outcome.impacts += !contact->was_loaded && contact->impulse[0] > 0;
    contact->was_loaded |= contact->impulse[0] > 0;
    for (size_t side = 0; side < 2; side++) {
        const struct response response = response_of(world->set, contact, side);
        struct motion *motion = &world->tracker.motions[response.body];
        put_motion(world->set, response.body, motion_plus(*motion, response.gain));
        *motion = motion_of(world->set, response.body); /* as the set has rounded it */
    }
    memset(contact->impulse, 0, sizeof contact->impulse);
}

/* Contacts in one solve act at once, which would make a row of balls with gaps between them bounce
 * as one. So a lone bounce is finished first, and its contact is dropped. */
static void finish_lone_bounces(struct world *world)
{
    struct contact_list *contacts = &world->tracker.contacts;
    for (size_t k = 0; k < 2 * contacts->count; k++) {
        const struct response response = response_of(world->set, &contacts->rows[k / 2], k % 2);
        struct motion *gain = &world->bodies[response.body].gain;
        *gain = motion_plus(*gain, response.gain);
    }
    for (size_t row = 0; row < contacts->count; row++) {
        struct step_contact *contact = &contacts->rows[row];
        contact->dropped = is_lone_bounce(world, contact);
        if (contact->dropped)
            finish_impulse(world, contact);
        world->outcome.contacts += contact->dropped;
    }
    contact_list_compact(contacts);
}

/* Restitution lets a contact that was parting end up closing. To limit the movement instead would
 * change heights, and so the energy. */
static bool needs_rebound(const struct world *world)
{
    return world->stepping.material[RESTITUTION] == 1 && world->outcome.solve.converged &&
           any_sinks(world, &world->tracker.contacts, TOLERATED_OVERLAP);
}

/* The first stage. Any contacts that are still predicted afterwards found no round. */
static bool solve_velocities(struct world *world, double tolerance, struct failure *failure)
{
    struct contact_list *contacts = &world->tracker.contacts,
                        *predicted = &world->tracker.predicted;
    const struct space *space = set_space(world->set);
    for (int round = 1, rebounds = 0;; round++) {
        for (size_t body = 0; round == 1 && body < world->set->bodies; body++)
            world->bodies[body].strikes = 0;
        struct set problem = *world->set; /* it borrows every column */
        if (world->progress > 0)          /* the first part has all of the kick */
            problem.body[upward_kick(&problem)] = NO_REALS;
        if (!solve_and_predict(world, &problem, tolerance, &world->outcome.solve, failure))
            return false;
        for (size_t row = 0; row < contacts->count; row++)
            for (size_t k = 0; k < space->impulses; k++)
                contacts->rows[row].impulse[k] = reals_at(world->solution.impulse[k], row);
        if (round == MOST_ROUNDS)
            break;
        if (predicted->count > 0) {
            const int strikes = keep_first_impacts(world);
            if ((strikes > USUAL_STRIKES || round >= USUAL_ROUNDS) && halve_part(world))
                round = 0;
            else if (world->stepping.material[RESTITUTION] > 0)
                finish_lone_bounces(world);
        } else if (rebounds++ < MOST_RETRIES && needs_rebound(world)) {
            for (size_t row = 0; row < contacts->count; row++)
                finish_impulse(world, &contacts->rows[row]);
        } else {
            break;
        }
        if (!contact_list_merge(contacts, predicted, failure) || !pose_velocities(world, failure))
            return false;
    }
    world->outcome.unconverged |= !world->outcome.solve.converged;
    world->outcome.contacts += contacts->count;
    for (size_t row = 0; row < contacts->count; row++)
        world->outcome.impacts +=
            !contacts->rows[row].was_loaded && contacts->rows[row].impulse[0] > 0;
    take_velocities(world);
    memcpy(world->tracker.motions, world->moving, world->set->bodies * sizeof *world->moving);
    return true;
}

/* The least change of movement by which no gap more than closes. No kick, bounce or friction. */
static bool solve_pushes(struct world *world, double tolerance, bool unit_masses,
                         struct failure *failure)
{
    struct set *set = world->set;
    struct contact_list *contacts = &world->tracker.contacts;
    const double dt = world->dt, most = precision_max(set->precision);
    if (!world_pose(world, &world->tracker.contacts, COLUMN(CONTACT_BIAS), failure))
        return false;
    for (size_t row = 0; row < contacts->count; row++) {
        const struct step_contact *contact = &contacts->rows[row];
        const double gap =
            contact->clearance.thin ? contact->separation : fmax(contact->separation, 0);
        reals_put(set->contact[CONTACT_BIAS], row, fmax(fmin(gap / dt, most), -most));
        reals_put(set->contact[CONTACT_JN], row, contact->push);
        tolerance = fmin(tolerance, fmax(contact->clearance.slop / (4 * dt), tolerance / 100));
    }
    struct set problem = *set; /* it borrows every column */
    EACH_COLUMN (k, MATERIAL_COLUMNS | (WARM_COLUMNS & ~COLUMN(CONTACT_JN)))
        problem.contact[k] = NO_REALS;
    problem.body[upward_kick(set)] = NO_REALS;
    if (unit_masses) {
        EACH_COLUMN (k, TENSOR_COLUMNS)
            problem.body[k] = NO_REALS;
        problem.body[BODY_INV_MASS] = world->unit_inv_mass;
        problem.body[BODY_INV_INERTIA] = world->unit_inv_inertia;
    }
    carom_outcome outcome;
    if (!solve_and_predict(world, &problem, tolerance, &outcome, failure))
        return false;
    for (size_t row = 0; row < contacts->count; row++)
        contacts->rows[row].push = reals_at(world->solution.impulse[0], row);
    return true;
}

static bool push_apart(struct world *world, double tolerance, bool *overlaps,
                       struct failure *failure)
{
    struct contact_list *contacts = &world->tracker.contacts,
                        *predicted = &world->tracker.predicted;
    for (int round = 1, retries = 0; round <= 2 * MOST_ROUNDS && retries <= MOST_RETRIES; round++) {
        for (size_t row = 0; round == 1 && row < contacts->count; row++)
            contacts->rows[row].push = 0;
        if (!contact_list_merge(contacts, predicted, failure) ||
            !solve_pushes(world, tolerance, retries > 0, failure))
            return false;
        *overlaps = predicted->count > 0 || any_sinks(world, contacts, DEEP_OVERLAP);
        if (!*overlaps)
            break;
        /* If there is no end to this chain, walls must still hold. */
        for (size_t row = 0; round >= MOST_ROUNDS && row < predicted->count; row++)
            predicted->rows[row].dropped = !set_is_fixed(world->set, predicted->rows[row].pair.a) &&
                                           !set_is_fixed(world->set, predicted->rows[row].pair.b);
        contact_list_compact(predicted);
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
static bool any_turning_sinks(const struct world *world)
{
    const struct shape *shapes = world->tracker.shapes;
    for (size_t row = 0; row < world->tracker.contacts.count; row++) {
        const struct step_contact *contact = &world->tracker.contacts.rows[row];
        const uint32_t a = contact->pair.a, b = contact->pair.b;
        if ((turning_rate(&shapes[a], &world->moving[a]) != 0 ||
             turning_rate(&shapes[b], &world->moving[b]) != 0) &&
            sinks(contact, movement_of(world), DEEP_OVERLAP))
            return true;
    }
    return false;
}

/* The second stage. Restitution may leave a contact closing, and a solve may not converge. Then the
 * bodies keep their velocities, but move only as far as they have room to. */
static bool limit_movement(struct world *world, double tolerance, struct failure *failure)
{
    bool overlaps = world->tracker.predicted.count > 0 ||
                    any_sinks(world, &world->tracker.contacts, TOLERATED_OVERLAP);
    for (bool again = overlaps; again;) {
        if (!push_apart(world, tolerance, &overlaps, failure))
            return false;
        again = overlaps && (world->tracker.predicted.count > 0 || any_turning_sinks(world)) &&
                halve_part(world);
    }
    world->outcome.overlaps |= overlaps;
    return true;
}

static bool open_rigid(struct world *world, struct failure *failure)
{
    struct set *set = world->set;
    if (set_has_limits(set))
        return FAIL(failure, "it has damping, caps or locks, which need --scheme soft");
    if (procedure_of(set)->moves) /* its warm start is that of a sub-step */
        set_drop_contact_columns(set, STEP_COLUMNS | SURFACE_COLUMNS | WARM_COLUMNS);
    set->capture.present = false;
    set_drop_colours(set);
    world->bodies = calloc(set->bodies + 1, sizeof *world->bodies);
    world->unit_inv_mass = reals_create(set->precision, set->bodies);
    world->unit_inv_inertia = reals_create(set->precision, set->bodies);
    if (!world->bodies || !reals_present(world->unit_inv_mass) ||
        !reals_present(world->unit_inv_inertia))
        return FAIL(failure, "out of memory");
    for (size_t body = 0; body < set->bodies; body++) {
        const double inertia = shape_gyration_squared(set->shape[SHAPE_RADIUS][body],
                                                      set_shape_value(set, SHAPE_LENGTH, body));
        reals_put(world->unit_inv_mass, body, set_body_value(set, BODY_INV_MASS, body) > 0);
        if (set_body_value(set, BODY_INV_INERTIA, body) > 0)
            reals_put(world->unit_inv_inertia, body, 1 / fmin(fmax(inertia, 0x1p-100), 0x1p100));
    }
    return true;
}

static bool prepare(struct world *world, struct failure *failure)
{
    struct contact_list *contacts = &world->tracker.contacts;
    const double kick = fabs(world->stepping.gravity * world->stepping.dt);
    if (!tracker_find(&world->tracker, (struct movement){world->tracker.motions, world->dt},
                      failure))
        return false;
    for (size_t row = 0; row < contacts->count; row++) {
        struct step_contact *contact = &contacts->rows[row];
        /* A contact that has bounced apart, faster than gravity undoes, is over. To keep it would
         * make the bodies' next impacts simultaneous with it. */
        contact->dropped = world->stepping.material[RESTITUTION] > 0 &&
                           contact->separation > contact->clearance.slop &&
                           velocity_before(world, contact) > kick;
        /* A part with no kick bears no weight, and only hands the warm start on. */
        if (world->progress > 0) {
            memcpy(contact->carried, contact->impulse, sizeof contact->carried);
            memset(contact->impulse, 0, sizeof contact->impulse);
        }
    }
    contact_list_compact(contacts);
    return pose_velocities(world, failure);
}

static double tolerance_for(const struct world *world)
{
    const struct stepping *stepping = &world->stepping;
    if (stepping->tolerance > 0)
        return stepping->tolerance;
    double largest = 0;
    for (size_t body = 0; body < world->set->bodies; body++) {
        const double speed =
            speed_at_edge(&world->tracker.shapes[body], &world->tracker.motions[body]);
        largest = speed > largest ? speed : largest;
    }
    return fmax(1e-5 * (largest + fabs(stepping->gravity * stepping->dt)), 1e-30);
}

static bool advance(struct world *world, struct failure *failure)
{
    const double tolerance = tolerance_for(world);
    if (!solve_velocities(world, tolerance, failure) || !limit_movement(world, tolerance, failure))
        return false;
    for (size_t row = 0; row < world->tracker.contacts.count; row++)
        for (size_t k = 0; k < MOST_IMPULSES; k++)
            world->tracker.contacts.rows[row].impulse[k] +=
                world->tracker.contacts.rows[row].carried[k];
    move_bodies(world);
    return pose_velocities(world, failure);
}

const struct scheme rigid_scheme = {open_rigid, prepare, advance};
