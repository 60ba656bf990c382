#include "engine.h"

#include "moving.h"
#include "suite/solve/solve_set.h"

static bool accepted(const struct engine *engine, carom_status status, struct failure *failure)
{
    return status == CAROM_OK || FAIL(failure, "%s", carom_last_error(engine->solver)->message);
}

static carom_body body_of(const struct set *set, size_t row)
{
    const struct space *space = set_space(set);
    carom_body body = {.size = sizeof body,
                       .inv_mass = set_body_value(set, BODY_INV_MASS, row),
                       .linear_damping = set_body_value(set, BODY_LINEAR_DAMPING, row),
                       .angular_damping = set_body_value(set, BODY_ANGULAR_DAMPING, row),
                       .max_speed = set_body_value(set, BODY_MAX_SPEED, row),
                       .max_spin = set_body_value(set, BODY_MAX_SPIN, row),
                       .locks = (unsigned)set_body_value(set, BODY_LOCKS, row)};
    for (size_t k = 0; k < space->velocities; k++)
        *(k < space->dimensions ? &body.v[k] : &body.omega[k - space->dimensions]) =
            set_body_value(set, space->velocity[k], row);
    set_inv_inertia(set, row, body.inv_inertia);
    body.acceleration[up_axis(set)] = set_body_value(set, upward_kick(set), row) / set_dt(set);
    return body;
}

bool engine_load(struct engine *engine, struct failure *failure)
{
    const struct set *set = engine->set;
    carom_status status = carom_reset(engine->solver, (int)set_space(set)->dimensions);
    for (size_t row = 0; row < set->bodies && status == CAROM_OK; row++) {
        const carom_body body = body_of(set, row);
        status = carom_add_body(engine->solver, &body, &engine->bodies[row]);
    }
    for (size_t row = 0; row < engine->held.count; row++)
        engine->held.rows[row].handle = 0;
    engine->is_empty = true;
    changes_clear(&engine->changes);
    return accepted(engine, status, failure);
}

static uint64_t key_of(const struct step_contact *contact)
{
    return pair_key(contact->pair.a, contact->pair.b);
}

/* Makes a manifold of the first of these rows, and of those that can join it. */
static size_t form_manifold(const struct set *set, struct step_contact *rows, size_t count)
{
    const size_t most = rows->point.ra != 0 || rows->point.rb != 0 ? 1
                        : set->space == SPACE_2D                   ? 2
                                                                   : CAROM_MAX_POINTS;
    size_t points = 1;
    while (points < count && points < most && key_of(&rows[points]) == key_of(rows) &&
           rows[points].colour == rows->colour &&
           taxicab_norm(minus(rows[points].point.normal, rows->point.normal)) == 0)
        points++;
    for (size_t k = 0; k < points; k++) {
        rows[k].id = rows[k].rank = (uint8_t)k;
        rows[k].points = (uint8_t)points;
    }
    return points;
}

static bool take_over_contacts(struct engine *engine, struct failure *failure)
{
    const struct set *set = engine->set;
    const struct space *space = set_space(set);
    struct contact_list *held = &engine->held;
    for (size_t row = 0; row < set->contacts; row++) {
        const struct contact_point point = recorded_contact(set, row);
        struct step_contact *contact =
            contact_list_add(held, (struct pair){set->a[row], set->b[row], {0}}, &point,
                             (struct clearance){.near = 0},
                             set_contact_value(set, CONTACT_SEPARATION, row), failure);
        if (!contact)
            return false;
        for (size_t k = 0; k < space->impulses + space->spins; k++)
            contact->impulse[k] = set_contact_value(set, warm_column(space, k), row);
        contact->colour = !set->colour                           ? -1
                          : (uint64_t)set->colour[row] < COLOURS ? (int)set->colour[row]
                                                                 : COLOURS;
    }
    for (size_t row = 0; row < held->count;)
        row += form_manifold(set, &held->rows[row], held->count - row);
    return true;
}

bool engine_open(struct engine *engine, struct failure *failure)
{
    const struct set *set = engine->set;
    engine->bodies = calloc(set->bodies + 1, sizeof *engine->bodies);
    engine->states = calloc(set->bodies + 1, sizeof *engine->states);
    return ((engine->bodies && engine->states) || FAIL(failure, "out of memory")) &&
           accepted(engine, use_settings(engine->solver, set, set->capture.settings), failure) &&
           take_over_contacts(engine, failure) && engine_load(engine, failure);
}

void engine_release(struct engine *engine)
{
    free(engine->bodies);
    free(engine->states);
    free(engine->held.rows);
    free(engine->next.rows);
    changes_release(&engine->changes);
}

/* In the order of `warm_column`. */
static double *warm_value(const struct space *space, carom_point_state *state, size_t k)
{
    return k == 0                ? &state->warm_jn
           : k < space->impulses ? &state->warm_jt[k - 1]
                                 : &state->warm_jr[k - space->impulses];
}

/* As an addition, unless it has a handle. */
static bool note_points(struct engine *engine, const struct step_contact *rows)
{
    const struct space *space = set_space(engine->set);
    carom_manifold manifold = engine->material;
    carom_point_state warm[CAROM_MAX_POINTS];
    bool is_warm = false;
    manifold.count = rows->points;
    manifold.ra = rows->point.ra;
    manifold.rb = rows->point.rb;
    vector_into(manifold.normal, rows->point.normal);
    for (size_t k = 0; k < manifold.count; k++) {
        manifold.points[k] = (carom_point){.separation = rows[k].separation, .id = rows[k].id};
        vector_into(manifold.points[k].arm_a, rows[k].point.arm_a);
        vector_into(manifold.points[k].arm_b, rows[k].point.arm_b);
    }
    if (rows->handle)
        return note_manifold(&engine->changes, rows->handle, &manifold);
    for (size_t k = 0; k < manifold.count; k++) {
        warm[k] = (carom_point_state){.jn = 0};
        for (size_t j = 0; j < space->impulses + space->spins; j++) {
            *warm_value(space, &warm[k], j) = rows[k].impulse[j];
            is_warm |= rows[k].impulse[j] != 0;
        }
    }
    return note_addition(&engine->changes, engine->bodies[rows->pair.a],
                         engine->bodies[rows->pair.b], rows->colour, &manifold,
                         is_warm ? warm : NULL);
}

/* The points that two bodies have. */
struct points {
    struct step_contact *rows;
    size_t count;
};

static double squared_distance(const struct contact_point *p, const struct contact_point *q)
{
    const struct vector moved =
        plus_times(minus(p->arm_a, q->arm_a), p->ra + p->rb, minus(p->normal, q->normal));
    return dot(moved, moved);
}

/* Of points that coincide, the one at the same place in its list. */
static size_t nearest_among(struct points others, struct points own, size_t k)
{
    size_t nearest = k < others.count ? k : 0;
    for (size_t j = 0; j < others.count; j++)
        if (j != nearest && squared_distance(&own.rows[k].point, &others.rows[j].point) <
                                squared_distance(&own.rows[k].point, &others.rows[nearest].point))
            nearest = j;
    return nearest;
}

/* A point goes on from an old one if each is the other's nearest. */
static struct step_contact *forebear_of(struct points found, size_t k, struct points old)
{
    const size_t nearest = nearest_among(old, found, k);
    return old.count > 0 && nearest_among(found, old, nearest) == k ? &old.rows[nearest] : NULL;
}

/* Erin Catto's contact recycling, from Box2D. The solver follows a point's separation by itself, so
 * the point stays good until its bodies have slid or turned some way. */
static bool can_recycle(const struct step_contact *old, const struct step_contact *found,
                        double angle)
{
    const struct contact_point *p = &old->point, *q = &found->point;
    const double length = angle * found->clearance.thickness;
    return !found->predicted && norm(minus(p->normal, q->normal)) <= angle &&
           norm(minus(p->arm_a, q->arm_a)) + fabs(p->ra - q->ra) <= length &&
           norm(minus(p->arm_b, q->arm_b)) + fabs(p->rb - q->rb) <= length &&
           fabs(old->separation - found->separation) <= length / 20;
}

/* For the manifold that begins at `first`. The old one that it goes on from is marked as dropped.
 */
static bool follow_manifold(struct engine *engine, struct points found, size_t first,
                            struct points old)
{
    struct step_contact *rows = &found.rows[first], *forebears[CAROM_MAX_POINTS], *before = NULL;
    const size_t points = rows->points;
    bool recycles = true;
    for (size_t k = 0; k < points; k++) {
        struct step_contact *own = forebear_of(found, first + k, old),
                            *head = own ? own - own->rank : NULL;
        before = !before && head && !head->dropped ? head : before;
        forebears[k] = head == before ? own : NULL;
        recycles &= forebears[k] && can_recycle(own, &rows[k], engine->recycling);
    }
    if (!before)
        return note_points(engine, rows);
    recycles &= before->points == points;
    unsigned ids = 0;
    for (size_t k = 0; k < before->points; k++)
        ids |= 1u << before[k].id;
    for (size_t k = 0; k < points; k++) {
        if (recycles) {
            rows[k] = before[k];
            continue;
        }
        rows[k].handle = before->handle;
        rows[k].colour = before->colour;
        rows[k].id = forebears[k] ? forebears[k]->id : (uint8_t)__builtin_ctz(~ids);
        ids |= 1u << rows[k].id;
        if (forebears[k])
            memcpy(rows[k].impulse, forebears[k]->impulse, sizeof rows[k].impulse);
    }
    before->dropped = true;
    return (recycles && rows->handle) || note_points(engine, rows);
}

/* Leaves the next points, and the calls that lead to them. */
static bool find_changes(struct engine *engine)
{
    const struct contact_list *held = &engine->held, *next = &engine->next;
    bool good = true;
    engine->changes.manifolds = 0;
    engine->changes.points = next->count;
    for (size_t row = 0, old_row = 0; row < next->count;) {
        struct points found = {&next->rows[row], 0};
        const uint64_t key = key_of(found.rows);
        while (old_row < held->count && key_of(&held->rows[old_row]) < key)
            old_row++;
        struct points old = {old_row < held->count ? &held->rows[old_row] : NULL, 0};
        for (; row < next->count && key_of(&next->rows[row]) == key; row++)
            found.count++;
        for (; old_row < held->count && key_of(&held->rows[old_row]) == key; old_row++)
            old.count++;
        for (size_t k = 0; k < found.count; k += found.rows[k].points) {
            form_manifold(engine->set, &found.rows[k], found.count - k);
            good &= follow_manifold(engine, found, k, old);
            engine->changes.manifolds++;
        }
    }
    for (size_t row = 0; row < held->count; row += held->rows[row].points)
        if (held->rows[row].handle && !held->rows[row].dropped)
            good &= note_removal(&engine->changes, held->rows[row].handle);
    return good;
}

/* Gives the manifolds that were added their handles and their colours. */
static void name_additions(struct engine *engine)
{
    const struct call *call = engine->changes.of[CALL_ADD_MANIFOLD].list;
    for (size_t row = 0; row < engine->held.count; row++) {
        struct step_contact *contact = &engine->held.rows[row];
        if (contact->handle)
            continue;
        contact->handle = contact->rank == 0 ? call++->handle : contact[-1].handle;
        contact->colour = solver_colour_of(engine->solver, contact->handle);
    }
}

bool engine_update(struct engine *engine, const struct contact_list *found, struct failure *failure)
{
    const struct set *set = engine->set;
    const bool as_arms = needs_arms(set);
    engine->next.count = 0;
    for (size_t row = 0; row < found->count; row++) {
        const struct step_contact *own = &found->rows[row];
        const struct contact_point point = as_recorded(set, &own->point, as_arms);
        struct step_contact *contact =
            contact_list_add(&engine->next, own->pair, &point, own->clearance,
                             set_round(set, own->separation), failure);
        if (!contact)
            return false;
        contact->predicted = own->predicted;
        contact->colour = -1;
    }
    if (!find_changes(engine))
        return FAIL(failure, "out of memory for %zu contacts", found->count);
    const struct contact_list old = engine->held;
    engine->held = engine->next;
    engine->next = old;
    if (!accepted(engine, hand_over_changes(engine->solver, &engine->changes), failure))
        return false;
    name_additions(engine);
    engine->is_in_order = engine->is_empty ||
                          (engine->is_in_order && engine->changes.of[CALL_ADD_MANIFOLD].count == 0);
    engine->is_empty = false;
    return true;
}

bool engine_advance(struct engine *engine, carom_outcome *outcome, struct failure *failure)
{
    outcome->size = sizeof *outcome;
    carom_status status = carom_advance(engine->solver, set_dt(engine->set), NULL, outcome);
    if (status == CAROM_OK)
        status = read_states(engine->solver, engine->bodies, engine->set->bodies, engine->states);
    return accepted(engine, status, failure);
}

bool engine_take_step(struct engine *engine, size_t *impacts, struct failure *failure)
{
    struct set *set = engine->set;
    const struct space *space = set_space(set);
    changes_clear(&engine->changes);
    for (size_t row = 0; row < set->bodies; row++) {
        const carom_body_state_3d *state = &engine->states[row];
        put_motion(set, row, motion_from(set, state->v, state->omega));
        if (!move_body(set, row, motion_from(set, state->move, state->turn)))
            continue;
        const carom_body body = body_of(set, row);
        if (!note_body(&engine->changes, engine->bodies[row], &body))
            return FAIL(failure, "out of memory");
    }
    /* A game would leave these in the solver, but the set must have them. */
    carom_point_state states[CAROM_MAX_POINTS];
    for (size_t row = 0; row < engine->held.count; row++) {
        struct step_contact *contact = &engine->held.rows[row];
        carom_point_state *state = &states[contact->rank];
        if (contact->rank == 0 &&
            !accepted(engine, carom_get_manifold(engine->solver, contact->handle, states), failure))
            return false;
        *impacts += state->jn > 0 && !(contact->impulse[0] > 0);
        contact->separation = state->separation;
        for (size_t k = 0; k < space->impulses + space->spins; k++)
            contact->impulse[k] = *warm_value(space, state, k);
    }
    return true;
}
