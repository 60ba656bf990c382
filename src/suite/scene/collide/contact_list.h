/* The contacts of one step, in double precision and in order of their pairs. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_CONTACT_LIST_H
#define CAROM_SUITE_SCENE_COLLIDE_CONTACT_LIST_H

#include "broad_phase.h"

/* The distances of a pair's cores that matter to a step. */
struct clearance {
    double touching;
    double slop; /* an overlap that is too small to act on */
    double near; /* beyond touching; a contact that bears a load is kept up to this far */
    bool thin;   /* they have no thickness, and are held a little apart so as to keep their sides */
};

struct step_contact {
    struct pair pair;
    struct contact_point point;
    struct clearance clearance;
    /* Beyond touching, along the normal, at the start of the step. It is negative for an overlap.
     */
    double separation;
    bool predicted; /* it closes at `time`, and has the normal and arms of that moment */
    double time;
    bool was_loaded; /* it took an impulse in the step before */
    double impulse[IMPULSE_VALUES], rolling_impulse[SPINS];
    double carried[IMPULSE_VALUES]; /* from earlier parts of the step */
    double push;                    /* the impulse that corrects the movement, and no velocity */
};

/* Free the rows. */
struct contact_list {
    struct step_contact *rows;
    size_t count, room;
};

bool contact_list_add(struct contact_list *list, const struct step_contact *contact,
                      struct failure *failure);

/* Adds the others, in their places. */
bool contact_list_merge(struct contact_list *list, const struct contact_list *others,
                        struct failure *failure);

/* Gives each impulse of the set's own contacts to the nearest contact of the same two bodies. */
void contact_list_warm_start(struct contact_list *list, const struct set *set);

/* Negative if the bodies approach. */
static inline double normal_velocity(const struct step_contact *contact,
                                     const struct reals velocity[MOTION_VALUES])
{
    const struct contact_point *point = &contact->point;
    return dot(minus(velocity_at(motion_of(velocity, contact->pair.a), point->arm_a),
                     velocity_at(motion_of(velocity, contact->pair.b), point->arm_b)),
               point->normal);
}

/* The bodies moving at steady velocities for a time. */
struct movement {
    const struct reals *velocity;
    double dt;
};

/* Whether the movement leaves it more than so many slops deep. An overlap that was there already
 * does not count unless it grows. */
static inline bool sinks(const struct step_contact *contact, struct movement movement, double slops)
{
    const struct clearance *clearance = &contact->clearance;
    const double change = movement.dt * normal_velocity(contact, movement.velocity);
    return contact->separation + change < -fmin(slops * clearance->slop, clearance->touching / 4) &&
           (clearance->thin || change < -clearance->slop);
}

/* In slops: an overlap that is left for the next step's solve, and one that is a fault. */
enum { TOLERATED_OVERLAP = 100, DEEP_OVERLAP = 2500 };

#endif
