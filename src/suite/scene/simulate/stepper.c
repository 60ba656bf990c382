#include "stepper.h"

#include "rigid_scheme.h"
#include "soft_scheme.h"
#include "suite/scene/collide/boxes.h"
#include "suite/scene/collide/record.h"

#include <stdlib.h>

struct schemes {
    struct set *set;
    const struct stepping *stepping;
    struct tracker tracker;
    struct rigid_scheme rigid;
    struct soft_scheme soft; /* only one of the two is open */
};

static bool open_schemes(struct schemes **opened, struct set *set, carom_solver *solver,
                         const struct stepping *stepping, struct failure *failure)
{
    struct schemes *schemes = *opened = malloc(sizeof *schemes);
    if (!schemes)
        return FAIL(failure, "out of memory");
    struct tracker *tracker = &schemes->tracker;
    *schemes = (struct schemes){
        .set = set,
        .stepping = stepping,
        .rigid = {.set = set, .solver = solver, .tracker = tracker, .stepping = stepping},
        .soft = {.set = set, .solver = solver, .tracker = tracker, .stepping = stepping}};
    if (!tracker_open(tracker, set, stepping->soft ? 0 : stepping->gap, failure))
        return false;
    if (stepping->soft)
        return soft_open(&schemes->soft, failure);
    /* A step's warm start is that of a sub-step. */
    if (set_is_step(set))
        set_drop_contact_columns(set, STEP_COLUMNS | SURFACE_COLUMNS | WARM_COLUMNS);
    set->capture.present = false;
    return rigid_open(&schemes->rigid, failure);
}

static void release(struct schemes *schemes)
{
    rigid_release(&schemes->rigid);
    soft_release(&schemes->soft);
    tracker_release(&schemes->tracker);
    free(schemes);
}

static bool prepare(struct schemes *schemes, double progress, size_t *coincident,
                    struct failure *failure)
{
    const bool soft = schemes->stepping->soft;
    const struct contact_list *contacts = soft ? &schemes->soft.contacts : &schemes->rigid.contacts;
    if (!(soft ? soft_prepare(&schemes->soft, progress * schemes->stepping->dt, failure)
               : rigid_prepare(&schemes->rigid, progress == 0 || progress >= 1, failure)))
        return false;
    for (size_t row = 0; row < contacts->count; row++)
        *coincident += contacts->rows[row].point.coincident;
    return true;
}

static void move(struct set *set, const struct reals *velocity, double dt)
{
    for (size_t k = 0; k < COORDINATES; k++) {
        double *coordinate = set->shape[coordinate_column(set, k)];
        for (size_t body = 0; coordinate && body < set->bodies; body++)
            coordinate[body] += dt * reals_at(velocity[k], body);
    }
}

static bool advance(struct schemes *schemes, double *progress, struct step_outcome *outcome,
                    struct failure *failure)
{
    struct rigid_scheme *rigid = &schemes->rigid;
    if (schemes->stepping->soft) {
        if (!soft_solve(&schemes->soft, outcome, failure))
            return false;
        move(schemes->set, schemes->soft.solution.move, 1);
        *progress = 1;
        return true;
    }
    if (!rigid_solve(rigid, outcome, failure))
        return false;
    move(schemes->set, rigid->solution.velocity, rigid->dt);
    *progress += rigid->dt / schemes->stepping->dt; /* halves of halves add up exactly */
    return true;
}

static size_t search_work(const struct schemes *schemes)
{
    return schemes->tracker.neighbours.list.work;
}

static bool measure(const struct set *set, double *overlap, double *speed, struct failure *failure)
{
    struct set shapes = *set;
    shapes.contacts = 0;
    struct reals velocity[MOTION_VALUES];
    list_velocities(set, velocity);
    const struct movement instant = {velocity, 0};
    struct tracker tracker = {.supports = NULL};
    struct contact_list contacts = {.rows = NULL};
    bool good = shapes_can_move(set, true, failure) && tracker_open(&tracker, &shapes, 0, failure);
    good = good &&
           (has_boxes(set)
                ? find_box_contacts(&tracker.neighbours, &shapes, 0, instant, &contacts, failure)
                : find_present_contacts(&tracker, &shapes, 0, 0, &contacts, failure));

    *overlap = *speed = 0;
    for (size_t row = 0; row < contacts.count; row++)
        *overlap = fmax(*overlap, -contacts.rows[row].separation);
    for (size_t body = 0; good && body < set->bodies; body++) {
        const double own =
            speed_at_edge(&tracker.neighbours.shapes[body], motion_of(velocity, body));
        good = isfinite(own) || FAIL(failure, "%s: body %zu has no finite speed", set->label, body);
        *speed = fmax(*speed, own);
    }
    free(contacts.rows);
    tracker_release(&tracker);
    return good;
}

const struct stepper FOR_THIS_SPACE(stepper) = {shapes_can_move, open_schemes, release, prepare,
                                                advance,         search_work,  measure};
