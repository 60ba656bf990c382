/* Contacts that were found, in double precision and in order of their pairs, and their way into a
 * set and back. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_CONTACT_LIST_H
#define CAROM_SUITE_SCENE_COLLIDE_CONTACT_LIST_H

#include "broad_phase.h"

/* The distances of a pair's cores that matter to a step. */
struct clearance {
    double touching;
    double slop; /* an overlap that is too small to act on */
    double near; /* beyond touching; a contact that bears a load is kept up to this far */
    bool thin;   /* they have no thickness, and are held a little apart so as to keep their sides */
    double thickness; /* of the thinner shape */
};

struct step_contact {
    struct pair pair;
    bool predicted;  /* it closes at `time`, and has the normal and arms of that moment */
    bool was_loaded; /* it took an impulse in the step before */
    bool dropped;    /* until the list is compacted */
    struct contact_point point;
    struct clearance clearance;
    double separation; /* beyond touching, at the start of the step; negative for an overlap */
    double time;
    double impulse[MOST_WARM_IMPULSES]; /* in the order of `warm_column` */
    double carried[MOST_IMPULSES];      /* from earlier parts of the step */
    double push; /* the impulse that corrects the movement, and no velocity */

    /* Of a point that persists in the solver. It is number `rank` of its manifold's `points`. */
    carom_handle handle;
    int colour;
    uint8_t id, rank, points;
};

/* The impulses, then those of rolling. */
static inline enum contact_column warm_column(const struct space *space, size_t k)
{
    return k < space->impulses ? space->impulse[k] : space->rolling[k - space->impulses];
}

/* Free the rows. */
struct contact_list {
    struct step_contact *rows;
    size_t count, room;
};

/* Returns the new row, or null if memory ran out. */
struct step_contact *contact_list_add(struct contact_list *list, struct pair pair,
                                      const struct contact_point *point, struct clearance clearance,
                                      double separation, struct failure *failure);

/* Takes out the rows that are dropped. */
void contact_list_compact(struct contact_list *list);

/* Adds the others, in their places. */
bool contact_list_merge(struct contact_list *list, const struct contact_list *others,
                        struct failure *failure);

/* Gives each impulse of the set's own contacts to the nearest contact of the same two bodies. */
void contact_list_warm_start(struct contact_list *list, const struct set *set);

/* A set's contacts are round unless a body with a flat side can turn. */
bool needs_arms(const struct set *set);

/* Empties the set's contacts, and makes room for `record_contact`, with those of these further
 * columns that its space has. */
bool clear_contacts(struct set *set, size_t room, column_mask columns, struct failure *failure);

/* Adds a contact to a set that has room for it, in the set's own form. */
void record_contact(struct set *set, uint32_t a, uint32_t b, const struct contact_point *point);

/* What a set keeps of a point, in its precision: the normal, and the arms or else the radii. */
struct contact_point as_recorded(const struct set *set, const struct contact_point *point,
                                 bool as_arms);
struct contact_point recorded_contact(const struct set *set, size_t row);

/* Negative if the bodies approach. */
static inline double normal_velocity(struct pair pair, const struct contact_point *point,
                                     const struct motion *of)
{
    return dot(
        minus(velocity_at(&of[pair.a], point->arm_a), velocity_at(&of[pair.b], point->arm_b)),
        point->normal);
}

/* Whether the movement leaves it more than so many slops deep. An overlap that was there already
 * does not count unless it grows. */
static inline bool sinks(const struct step_contact *contact, struct movement movement, double slops)
{
    const struct clearance *clearance = &contact->clearance;
    const double change =
        movement.dt * normal_velocity(contact->pair, &contact->point, movement.of);
    const double depth = -(contact->separation + change);
    return (depth > slops * clearance->slop || depth > clearance->touching / 4) &&
           (clearance->thin || change < -clearance->slop);
}

/* In slops: an overlap that is left for the next step's solve, and one that is a fault. */
enum { TOLERATED_OVERLAP = 100, DEEP_OVERLAP = 2500 };

#endif
