#include "tracker.h"

#include "boxes.h"

#include <stdlib.h>

enum { MOST_SUPPORTS = 4, MOST_STEPS_AHEAD = 16, FEW_PAIRS_A_BODY = 6 };

/* The rows at which a body lies on the flat side of a fixed shape. */
struct supports {
    uint32_t count, row[MOST_SUPPORTS];
};

bool tracker_open(struct tracker *tracker, const struct set *set, double gap,
                  struct failure *failure)
{
    *tracker = (struct tracker){set,
                                geometry_of(set),
                                shape_around,
                                .motions = calloc(set->bodies + 1, sizeof(struct motion)),
                                .shapes = calloc(set->bodies + 1, sizeof(struct shape)),
                                .gap = gap,
                                .supports = calloc(set->bodies + 1, sizeof(struct supports)),
                                .has_boxes = set->outline == OUTLINE_BOXES};
    return (search_open(&tracker->neighbours, set) && tracker->shapes && tracker->motions &&
            tracker->supports) ||
           FAIL(failure, "out of memory finding contacts");
}

void tracker_release(struct tracker *tracker)
{
    search_release(&tracker->neighbours);
    free(tracker->shapes);
    free(tracker->contacts.rows);
    free(tracker->predicted.rows);
    free(tracker->motions);
    free(tracker->supports);
}

void tracker_follow(struct tracker *tracker, double elapsed)
{
    for (size_t body = 0; body < tracker->set->bodies; body++)
        tracker->shapes[body] = tracker->shape_of(tracker->set, body);
    tracker->age += elapsed;
    read_motions(tracker->set, NULL, tracker->motions);
}

/* The two shapes' margins add up. Many fixed shapes may share a place, so theirs is slight. */
static inline double near_margin(const struct shape *shape)
{
    return (shape->fixed ? 0 : 0.05 * shape->radius) + 1e-5 * shape->half_length;
}

/* What a shape needs around its listed outline, were its centre on the listed path. */
static inline double needed_margin(const struct tracker *tracker, size_t body,
                                   struct movement movement)
{
    const struct shape *shape = &tracker->shapes[body];
    /* The radius around a box is over 1.4 times its half thickness. */
    const double margin = tracker->has_boxes && !shape->fixed
                              ? BOX_MARGIN / 1.4 * shape->radius
                              : gap_margin(shape, tracker->gap) + near_margin(shape);
    if (shape->half_length == 0)
        return margin;
    const double turn = fabs(cross_z(shape->axis, tracker->neighbours.swept[body].shape.axis)) +
                        fabs(movement.of[body].omega.z * movement.dt);
    return margin + shape->half_length * fmin(turn, 1);
}

static bool is_within_skins(const struct tracker *tracker, struct movement movement)
{
    const double passed = tracker->age / tracker->lifetime, share = movement.dt / tracker->lifetime;
    for (size_t body = 0; body < tracker->neighbours.bodies; body++) {
        const struct swept_shape *listed = &tracker->neighbours.swept[body];
        const struct vector moved = minus(tracker->shapes[body].centre, listed->shape.centre);
        const struct vector start = minus(moved, times(listed->travel, passed));
        const struct vector end = plus(start, minus(times(movement.of[body].velocity, movement.dt),
                                                    times(listed->travel, share)));
        const double skin = listed->margin - needed_margin(tracker, body, movement);
        if (!(skin >= 0 && dot(start, start) <= skin * skin && dot(end, end) <= skin * skin))
            return false;
    }
    return true;
}

/* A few times as long as the last list served, unless it would then be large, or reach across many
 * periodic boxes. */
static double next_lifetime(const struct tracker *tracker, struct movement movement)
{
    const double longer = fmin(4 * tracker->age, MOST_STEPS_AHEAD * movement.dt);
    const double per_unit = tracker->neighbours.period.boxes_per_unit;
    bool small = tracker->neighbours.count <= FEW_PAIRS_A_BODY * tracker->neighbours.bodies;
    for (size_t body = 0; small && per_unit > 0 && body < tracker->neighbours.bodies; body++)
        small = norm(movement.of[body].velocity) * longer * per_unit <= 1;
    return small ? fmax(longer, movement.dt) : movement.dt;
}

/* Afterwards the list has every pair that the movement brings within `near_margin` of touching. */
static bool update_neighbours(struct tracker *tracker, struct movement movement,
                              struct failure *failure)
{
    if (tracker->age + movement.dt <= tracker->lifetime && is_within_skins(tracker, movement))
        return true;
    tracker->lifetime = next_lifetime(tracker, movement);
    tracker->age = 0;
    const double skin_per_radius = tracker->has_boxes ? 0.15 : 0.5; /* a capsule is loose already */
    for (size_t body = 0; body < tracker->neighbours.bodies; body++) {
        const struct shape *shape = &tracker->shapes[body];
        const struct vector travel = times(movement.of[body].velocity, tracker->lifetime);
        const double rounding = 1e-9 * (taxicab_norm(travel) + shape->half_length);
        struct swept_shape *listed = &tracker->neighbours.swept[body];
        *listed = (struct swept_shape){*shape, 0, travel};
        listed->margin = needed_margin(tracker, body, movement) + rounding +
                         (shape->fixed ? 0 : skin_per_radius * shape->radius);
    }
    return find_near_pairs(&tracker->neighbours, failure);
}

/* A contact between a body and a fixed shape, as the body sees it. */
struct wall_contact {
    uint32_t body, wall;
    struct shape shape;   /* the wall's, measured from the body's centre */
    struct vector normal; /* towards the body */
    struct vector foot;   /* on the body's own core */
};

static struct wall_contact wall_contact_of(const struct tracker *tracker,
                                           const struct step_contact *contact)
{
    const struct pair pair = contact->pair;
    const struct contact_point *point = &contact->point;
    struct shape image, a = tracker->shapes[pair.a];
    struct shape b = *image_of(&tracker->neighbours, &tracker->shapes[pair.b], &pair, &image);
    if (b.fixed) {
        b.centre = minus(b.centre, a.centre);
        return (struct wall_contact){pair.a, pair.b, b, point->normal,
                                     plus_times(point->arm_a, point->ra, point->normal)};
    }
    a.centre = minus(a.centre, b.centre);
    return (struct wall_contact){pair.b, pair.a, a, times(point->normal, -1),
                                 minus(point->arm_b, times(point->normal, point->rb))};
}

static double height_of(const struct shape *shape, struct vector up)
{
    return dot(shape->centre, up) + fabs(dot(shape->axis, up)) * shape->half_length + shape->radius;
}

static void list_supports(struct tracker *tracker)
{
    for (size_t body = 0; body < tracker->set->bodies; body++)
        tracker->supports[body].count = 0;
    for (uint32_t row = 0; row < tracker->contacts.count; row++) {
        const struct pair pair = tracker->contacts.rows[row].pair;
        const enum flat_side flat = tracker->contacts.rows[row].point.flat;
        if (flat == NO_FLAT_SIDE || !tracker->shapes[flat == SIDE_OF_A ? pair.a : pair.b].fixed)
            continue;
        struct supports *own = &tracker->supports[flat == SIDE_OF_A ? pair.b : pair.a];
        if (own->count < MOST_SUPPORTS)
            own->row[own->count++] = row;
    }
}

/* Where fixed shapes join flush, as the pieces of a floor do, a body that has sunk a little into
 * one would catch on the end of the next. So an end that lies wholly behind one of the body's
 * supports makes no contact. If it is predicted, that support must also hold through the movement.
 */
static inline bool is_seam(const struct tracker *tracker, const struct step_contact *contact,
                           struct movement movement)
{
    if (contact->point.flat != NO_FLAT_SIDE ||
        !(tracker->shapes[contact->pair.a].fixed || tracker->shapes[contact->pair.b].fixed))
        return false;
    const struct wall_contact end = wall_contact_of(tracker, contact);
    const struct supports *supports = &tracker->supports[end.body];
    for (size_t k = 0; k < supports->count; k++) {
        const struct step_contact *row = &tracker->contacts.rows[supports->row[k]];
        const struct wall_contact side = wall_contact_of(tracker, row);
        const struct motion *of_end = &movement.of[end.wall], *of_side = &movement.of[side.wall];
        const double rise =
            height_of(&end.shape, side.normal) - height_of(&side.shape, side.normal) +
            movement.dt * fabs(dot(minus(of_end->velocity, of_side->velocity), side.normal));
        /* A support at one end of a rod says nothing of the other end. */
        const bool same_end =
            tracker->shapes[end.body].half_length == 0 || dot(end.foot, side.foot) > 0;
        if (same_end && rise <= row->clearance.slop &&
            taxicab_norm(of_end->omega) + taxicab_norm(of_side->omega) == 0 &&
            !(contact->predicted && sinks(row, movement, TOLERATED_OVERLAP)))
            return true;
    }
    return false;
}

/* The scale is the smaller shape's, or the ground would set the slop for a grain. Touching and near
 * together must stay within the shapes' margins in the neighbour list. */
static inline struct clearance clearance_of(const struct shape *a, const struct shape *b,
                                            double gap)
{
    const double of_a = outer_radius(a), of_b = outer_radius(b);
    const double smaller = of_a > 0 && (of_a < of_b || of_b == 0) ? of_a : of_b;
    const double radii = a->radius + b->radius, thickness = radii < smaller ? radii : smaller;
    const double slop = 1e-4 * thickness > 1e-6 * smaller ? 1e-4 * thickness : 1e-6 * smaller;
    const double touching = touching_distance(a, b, gap);
    const bool thin = touching < 8 * slop;
    const double near = 0.04 * thickness + slop,
                 room = near_margin(a) + near_margin(b) - (thin ? 8 * slop : 0);
    return (struct clearance){thin ? 8 * slop : touching, slop, near < room ? near : room, thin,
                              2 * thickness};
}

/* Most neighbours are parted by the circles or spheres around them, at this offset. */
static inline bool is_beyond(const struct shape *a, const struct shape *b, struct vector offset,
                             double gap)
{
    const double reach = (1.05 + gap) * (outer_radius(a) + outer_radius(b));
    return dot(offset, offset) > reach * reach && !a->is_plane && !b->is_plane;
}

static bool add_near_contacts(struct tracker *tracker, const struct pair *pair,
                              struct movement expected, struct failure *failure)
{
    struct shape image;
    const struct shape *a = &tracker->shapes[pair->a],
                       *b = image_of(&tracker->neighbours, &tracker->shapes[pair->b], pair, &image);
    if (tracker->has_boxes)
        return add_box_contacts(tracker->set, a, b, *pair, expected, &tracker->contacts, failure);
    if (is_beyond(a, b, minus(a->centre, b->centre), tracker->gap))
        return true;
    const struct clearance clearance = clearance_of(a, b, tracker->gap);
    struct contact_point manifold[2];
    const size_t count =
        tracker->geometry->collide(a, b, clearance.touching + clearance.near, manifold);
    for (struct contact_point *point = manifold; point < manifold + count; point++) {
        if (point->distance > a->radius + b->radius) /* or friction would get too much leverage */
            move_to_surfaces(point, a, b);
        const double separation =
            point->distance - clearance.touching - tracker->geometry->rounding(a, b);
        if (!contact_list_add(&tracker->contacts, *pair, point, clearance, separation, failure))
            return false;
    }
    return true;
}

/* Across a gap, the present normal of two round shapes would stop some that are passing by. */
static bool persists(const struct tracker *tracker, const struct step_contact *contact, double dt)
{
    const struct motion *of = tracker->motions;
    const struct pair pair = contact->pair;
    return (contact->was_loaded || tracker->keeps_near) &&
           (contact->point.flat != NO_FLAT_SIDE ||
            dt * norm(minus(of[pair.a].velocity, of[pair.b].velocity)) <= contact->clearance.near ||
            contact->separation +
                    (dt + tracker->overreach) * normal_velocity(pair, &contact->point, of) >=
                0);
}

bool tracker_find(struct tracker *tracker, struct movement expected, struct failure *failure)
{
    struct contact_list *contacts = &tracker->contacts;
    const struct movement own = {tracker->motions, expected.dt};
    if (!update_neighbours(tracker, tracker->has_boxes ? expected : own, failure))
        return false;
    contacts->count = 0;
    for (size_t k = 0; k < tracker->neighbours.count; k++)
        if (!add_near_contacts(tracker, &tracker->neighbours.pairs[k], expected, failure))
            return false;
    if (!tracker->keeps_near)
        contact_list_warm_start(contacts, tracker->set);
    if (tracker->has_boxes)
        return true;
    list_supports(tracker);
    for (struct step_contact *row = contacts->rows; row < contacts->rows + contacts->count; row++)
        row->dropped =
            is_seam(tracker, row, own) || !(row->separation <= 0 || persists(tracker, row, own.dt));
    contact_list_compact(contacts);
    return true;
}

/* `known_depth` is how far the pair's known contacts sink. Only what goes deeper is news. */
static bool predict_pair(struct tracker *tracker, struct pair pair, struct moving_pair *moving,
                         struct movement movement, double known_depth, struct failure *failure)
{
    const struct geometry *geometry = tracker->geometry;
    const struct clearance clearance = clearance_of(&moving->a, &moving->b, tracker->gap);
    const double distance = clearance.touching - known_depth - clearance.slop;
    /* Far from the origin, small advances would be lost. */
    moving->a.centre = minus(moving->a.centre, moving->b.centre);
    moving->b.centre = ORIGIN;
    struct contact_point manifold[2];
    if (distance <= clearance.slop / 4 ||
        geometry->collide(&moving->a, &moving->b, INFINITY, manifold) == 0 || manifold[0].crossed)
        return true;
    /* An overlap that is there already is no impact, so it is taken out for the search. */
    const struct vector lift =
        times(manifold[0].normal, fmax(clearance.touching - manifold[0].distance, 0));
    moving->a.centre = plus(moving->a.centre, lift);
    const double time = geometry->time_of_impact(moving, movement.dt, distance, clearance.slop / 4);
    if (isinf(time))
        return true;

    const struct moving_pair then = pair_after(moving, time);
    const size_t count =
        geometry->collide(&then.a, &then.b, clearance.touching - known_depth, manifold);
    for (struct contact_point *point = manifold; point < manifold + count; point++) {
        move_to_surfaces(point, &then.a, &then.b);
        const double separation = point->distance - clearance.touching - dot(lift, point->normal) -
                                  time * normal_velocity(pair, point, movement.of);
        struct step_contact *contact =
            contact_list_add(&tracker->predicted, pair, point, clearance, separation, failure);
        if (!contact)
            return false;
        contact->predicted = true;
        contact->time = time;
        contact->dropped = is_seam(tracker, contact, movement);
    }
    return true;
}

bool tracker_predict(struct tracker *tracker, struct movement movement, struct failure *failure)
{
    const struct step_contact *known = tracker->contacts.rows;
    if (tracker->has_boxes)
        return true;
    if (!update_neighbours(tracker, movement, failure))
        return false;
    list_supports(tracker);
    tracker->predicted.count = 0;
    for (size_t k = 0, row = 0; k < tracker->neighbours.count; k++) {
        const struct pair *pair = &tracker->neighbours.pairs[k];
        size_t first = row; /* of the pair's own contacts */
        for (int order;
             row < tracker->contacts.count && (order = compare_pairs(&known[row].pair, pair)) <= 0;
             row++)
            first += order < 0;
        struct shape image;
        const struct shape *a = &tracker->shapes[pair->a],
                           *b = image_of(&tracker->neighbours, &tracker->shapes[pair->b], pair,
                                         &image);
        const struct motion *of_a = &movement.of[pair->a], *of_b = &movement.of[pair->b];
        /* Shapes that do not turn cannot pass the tangent of a contact that they have. */
        if (row > first && turning_rate(a, of_a) == 0 && turning_rate(b, of_b) == 0)
            continue;
        const struct vector travel = times(minus(of_a->velocity, of_b->velocity), movement.dt);
        if (is_beyond(a, b, nearest_to_origin(minus(a->centre, b->centre), travel), tracker->gap))
            continue;
        double depth = 0;
        for (; first < row; first++)
            depth = fmax(depth, -fmax(known[first].separation, 0) -
                                    movement.dt *
                                        normal_velocity(*pair, &known[first].point, movement.of));
        if (!predict_pair(tracker, *pair, &(struct moving_pair){*a, *b, *of_a, *of_b}, movement,
                          depth, failure))
            return false;
    }
    contact_list_compact(&tracker->predicted);
    return true;
}
