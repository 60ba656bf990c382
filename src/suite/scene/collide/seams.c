#include "seams.h"

/* A contact between a body and a fixed shape, as the body sees it. */
struct wall_contact {
    uint32_t body, wall;
    body_shape shape;    /* the wall's, measured from the body's centre */
    struct point normal; /* towards the body */
    struct point foot;   /* on the body's own core */
};

static struct wall_contact wall_contact_of(const struct neighbours *neighbours,
                                           const struct step_contact *contact)
{
    const struct pair pair = contact->pair;
    const struct contact_point *point = &contact->point;
    body_shape a = neighbours->shapes[pair.a];
    body_shape b = image_of_b(neighbours->shapes, &neighbours->period, pair);
    if (b.fixed) {
        b.centre = minus(b.centre, a.centre);
        return (struct wall_contact){pair.a, pair.b, b, point->normal,
                                     plus(point->arm_a, times(point->normal, point->ra))};
    }
    a.centre = minus(a.centre, b.centre);
    return (struct wall_contact){pair.b, pair.a, a, times(point->normal, -1),
                                 minus(point->arm_b, times(point->normal, point->rb))};
}

static double height_of(const body_shape *shape, struct point up)
{
    return dot(shape->centre, up) + fabs(in_frame(frame_of(shape), up, 0)) * half_length_of(shape) +
           shape->radius;
}

void list_supports(const struct neighbours *neighbours, const struct contact_list *list,
                   struct supports *supports)
{
    for (size_t body = 0; body < neighbours->bodies; body++)
        supports[body].count = 0;
    for (uint32_t row = 0; row < list->count; row++) {
        const struct pair pair = list->rows[row].pair;
        const enum flat_side flat = list->rows[row].point.flat;
        if (flat == NO_FLAT_SIDE || !neighbours->shapes[flat == SIDE_OF_A ? pair.a : pair.b].fixed)
            continue;
        struct supports *own = &supports[flat == SIDE_OF_A ? pair.b : pair.a];
        if (own->count < MOST_SUPPORTS)
            own->row[own->count++] = row;
    }
}

bool is_seam(const struct neighbours *neighbours, const struct contact_list *list,
             const struct supports *supports, const struct step_contact *contact,
             struct movement movement, bool holding)
{
    if (contact->point.flat != NO_FLAT_SIDE ||
        !(neighbours->shapes[contact->pair.a].fixed || neighbours->shapes[contact->pair.b].fixed))
        return false;
    const struct wall_contact end = wall_contact_of(neighbours, contact);
    const struct motion of_end = motion_of(movement.velocity, end.wall);
    for (size_t k = 0; k < supports[end.body].count; k++) {
        const struct step_contact *row = &list->rows[supports[end.body].row[k]];
        const struct wall_contact side = wall_contact_of(neighbours, row);
        const struct motion of_side = motion_of(movement.velocity, side.wall);
        const double rise =
            height_of(&end.shape, side.normal) - height_of(&side.shape, side.normal) +
            movement.dt * fabs(dot(minus(of_end.velocity, of_side.velocity), side.normal));
        /* A support at one end of a rod says nothing of the other end. */
        const bool same_end =
            half_length_of(&neighbours->shapes[end.body]) == 0 || dot(end.foot, side.foot) > 0;
        if (same_end && rise <= row->clearance.slop && spin_rate(of_end) == 0 &&
            spin_rate(of_side) == 0 && !(holding && sinks(row, movement, TOLERATED_OVERLAP)))
            return true;
    }
    return false;
}
