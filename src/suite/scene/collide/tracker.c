#include "tracker.h"

#include "record.h"
#include "seams.h"

#include <stdlib.h>

bool tracker_open(struct tracker *tracker, const struct set *set, double gap,
                  struct failure *failure)
{
    tracker->supports = calloc(set->bodies + 1, sizeof *tracker->supports);
    return neighbours_open(&tracker->neighbours, set, gap, failure) &&
           (tracker->supports || FAIL(failure, "out of memory finding contacts"));
}

void tracker_release(struct tracker *tracker)
{
    neighbours_release(&tracker->neighbours);
    free(tracker->supports);
    tracker->supports = NULL;
}

/* The scale is the smaller shape's, or the ground would set the slop for a grain. Touching and near
 * together must stay within the shapes' margins in the neighbour list. */
static struct clearance clearance_of(const body_shape *a, const body_shape *b, double gap)
{
    const double of_a = outer_radius(a), of_b = outer_radius(b);
    const double smaller = of_a > 0 && (of_a < of_b || of_b == 0) ? of_a : of_b;
    const double radii = a->radius + b->radius, thickness = radii < smaller ? radii : smaller;
    const double slop = 1e-4 * thickness > 1e-6 * smaller ? 1e-4 * thickness : 1e-6 * smaller;
    const double touching = touching_distance(a, b, gap);
    const bool thin = touching < 8 * slop;
    const double near = 0.04 * thickness + slop,
                 room = near_margin(a) + near_margin(b) - (thin ? 8 * slop : 0);
    return (struct clearance){thin ? 8 * slop : touching, slop, near < room ? near : room, thin};
}

static struct moving_pair moving_pair_of(const struct neighbours *neighbours, struct pair pair,
                                         const struct reals velocity[MOTION_VALUES])
{
    body_shape a = neighbours->shapes[pair.a],
               b = image_of_b(neighbours->shapes, &neighbours->period, pair);
    a.centre = minus(a.centre, b.centre); /* far from the origin, small advances would be lost */
    b.centre = ORIGIN;
    return (struct moving_pair){a, b, motion_of(velocity, pair.a), motion_of(velocity, pair.b)};
}

/* Most neighbours are parted by the circles or spheres around them. */
static bool stays_beyond(const struct neighbours *neighbours, struct pair pair, struct point travel)
{
    const body_shape *a = &neighbours->shapes[pair.a];
    const body_shape b = image_of_b(neighbours->shapes, &neighbours->period, pair);
    const struct point nearest = nearest_to_origin(minus(a->centre, b.centre), travel);
    const double reach = (1.05 + neighbours->gap) * (outer_radius(a) + outer_radius(&b));
    return !is_plane(a) && !is_plane(&b) && dot(nearest, nearest) > reach * reach;
}

static bool add_near_contacts(const struct neighbours *neighbours, struct pair pair,
                              struct contact_list *contacts, struct failure *failure)
{
    const body_shape *a = &neighbours->shapes[pair.a];
    const body_shape b = image_of_b(neighbours->shapes, &neighbours->period, pair);
    const struct clearance clearance = clearance_of(a, &b, neighbours->gap);
    struct contact_point manifold[2];
    const size_t count = collide_shapes(a, &b, clearance.touching + clearance.near, manifold);
    for (size_t k = 0; k < count; k++) {
        /* Across a gap each arm ends on its own surface, or friction would get too much leverage.
         */
        const bool open = manifold[k].distance > a->radius + b.radius;
        const struct step_contact contact = {
            .pair = pair,
            .point = open ? at_surfaces(manifold[k], a, &b) : manifold[k],
            .clearance = clearance,
            .separation = manifold[k].distance - clearance.touching - rounding_between(a, &b)};
        if (!contact_list_add(contacts, &contact, failure))
            return false;
    }
    return true;
}

/* Across a gap, the present normal of two round shapes would stop some that are passing by. */
static bool persists(const struct step_contact *contact, const struct reals velocity[MOTION_VALUES],
                     double dt, double overreach)
{
    const struct point relative = minus(motion_of(velocity, contact->pair.a).velocity,
                                        motion_of(velocity, contact->pair.b).velocity);
    return contact->point.flat != NO_FLAT_SIDE || dt * norm(relative) <= contact->clearance.near ||
           contact->separation + (dt + overreach) * normal_velocity(contact, velocity) >= 0;
}

bool find_present_contacts(struct tracker *tracker, const struct set *set, double elapsed,
                           double dt, struct contact_list *contacts, struct failure *failure)
{
    struct neighbours *neighbours = &tracker->neighbours;
    struct reals velocity[MOTION_VALUES];
    list_velocities(set, velocity);
    const struct movement movement = {velocity, dt};
    neighbours_follow(neighbours, set, elapsed);
    if (!neighbours_update(neighbours, velocity, dt, failure))
        return false;
    contacts->count = 0;
    for (size_t k = 0; k < neighbours->list.count; k++)
        if (!stays_beyond(neighbours, neighbours->list.pairs[k], ORIGIN) &&
            !add_near_contacts(neighbours, neighbours->list.pairs[k], contacts, failure))
            return false;
    contact_list_warm_start(contacts, set);

    /* The supports are rows of this list, so none may move until all seams are known. */
    list_supports(neighbours, contacts, tracker->supports);
    for (size_t row = 0; row < contacts->count; row++)
        if (is_seam(neighbours, contacts, tracker->supports, &contacts->rows[row], movement, false))
            contacts->rows[row].separation = INFINITY;
    size_t kept = 0;
    for (size_t row = 0; row < contacts->count; row++) {
        const struct step_contact *contact = &contacts->rows[row];
        if (contact->separation <= 0 ||
            (contact->separation < INFINITY && (contact->was_loaded || tracker->keeps_near) &&
             persists(contact, velocity, dt, tracker->overreach)))
            contacts->rows[kept++] = *contact;
    }
    contacts->count = kept;
    return true;
}

/* `known_depth` is how far the pair's known contacts sink. Only what goes deeper is news. */
static bool predict_pair(const struct tracker *tracker, struct pair pair, struct movement movement,
                         const struct contact_list *known, double known_depth,
                         struct contact_list *predicted, struct failure *failure)
{
    const struct neighbours *neighbours = &tracker->neighbours;
    struct moving_pair moving = moving_pair_of(neighbours, pair, movement.velocity);
    const struct clearance clearance = clearance_of(&moving.a, &moving.b, neighbours->gap);
    const double distance = clearance.touching - known_depth - clearance.slop;
    struct contact_point manifold[2];
    if (distance <= clearance.slop / 4 ||
        collide_shapes(&moving.a, &moving.b, INFINITY, manifold) == 0 || manifold[0].crossed)
        return true;
    /* An overlap that is there already is no impact, so it is taken out for the search. */
    const struct point lift =
        times(manifold[0].normal, fmax(clearance.touching - manifold[0].distance, 0));
    moving.a.centre = plus(moving.a.centre, lift);
    const double time = time_of_impact(&moving, movement.dt, distance, clearance.slop / 4);
    if (isinf(time))
        return true;

    const struct moving_pair then = pair_after(&moving, time);
    const size_t count =
        collide_shapes(&then.a, &then.b, clearance.touching - known_depth, manifold);
    for (size_t k = 0; k < count; k++) {
        struct step_contact contact = {.pair = pair,
                                       .point = at_surfaces(manifold[k], &then.a, &then.b),
                                       .clearance = clearance,
                                       .predicted = true,
                                       .time = time};
        contact.separation = manifold[k].distance - clearance.touching -
                             dot(lift, contact.point.normal) -
                             time * normal_velocity(&contact, movement.velocity);
        if (!is_seam(neighbours, known, tracker->supports, &contact, movement, true) &&
            !contact_list_add(predicted, &contact, failure))
            return false;
    }
    return true;
}

bool predict_contacts(struct tracker *tracker, struct movement movement,
                      const struct contact_list *known, struct contact_list *predicted,
                      struct failure *failure)
{
    struct neighbours *neighbours = &tracker->neighbours;
    if (!neighbours_update(neighbours, movement.velocity, movement.dt, failure))
        return false;
    list_supports(neighbours, known, tracker->supports);
    predicted->count = 0;
    for (size_t k = 0, row = 0; k < neighbours->list.count; k++) {
        const struct pair pair = neighbours->list.pairs[k];
        while (row < known->count && compare_pairs(&known->rows[row].pair, &pair) < 0)
            row++;
        const size_t first = row;
        while (row < known->count && compare_pairs(&known->rows[row].pair, &pair) == 0)
            row++;
        const struct motion a = motion_of(movement.velocity, pair.a),
                            b = motion_of(movement.velocity, pair.b);
        /* Shapes that do not turn cannot pass the tangent of a contact that they have. */
        if (row > first && turning_rate(&neighbours->shapes[pair.a], a) == 0 &&
            turning_rate(&neighbours->shapes[pair.b], b) == 0)
            continue;
        if (stays_beyond(neighbours, pair, times(minus(a.velocity, b.velocity), movement.dt)))
            continue;
        double depth = 0;
        for (size_t own = first; own < row; own++)
            depth = fmax(depth,
                         -fmax(known->rows[own].separation, 0) -
                             movement.dt * normal_velocity(&known->rows[own], movement.velocity));
        if (!predict_pair(tracker, pair, movement, known, depth, predicted, failure))
            return false;
    }
    return true;
}
