#include "step.h"

#include "find.h"
#include "plane.h"
#include "suite/util/random.h"

#include <stdlib.h>
#include <string.h>

/* A contact of the step before. */
struct cached_impulse {
    uint64_t pair;
    struct point anchor;
    float impulse[IMPULSES];
    bool taken;
};

static uint64_t pair_at(const struct set *set, size_t row)
{
    return (uint64_t)set->a[row] << 32 | set->b[row];
}

/* What tells apart the contacts of one pair. */
static struct point anchor_at(const struct set *set, size_t row)
{
    const size_t x = set_is_general(set) ? CONTACT_RAX : CONTACT_NX;
    return (struct point){set->contact[x][row], set->contact[x + 1][row]};
}

static bool cache_impulses(struct world *world)
{
    const struct set *set = world->set;
    if (set->contacts > world->cache_room) {
        free(world->cache);
        world->cache = malloc(set->contact_room * sizeof *world->cache);
        world->cache_room = world->cache ? set->contact_room : 0;
        if (!world->cache)
            return false;
    }
    for (size_t row = 0; row < set->contacts; row++)
        world->cache[row] =
            (struct cached_impulse){pair_at(set, row),
                                    anchor_at(set, row),
                                    {(float)set_contact_value(set, CONTACT_JN, row),
                                     (float)set_contact_value(set, CONTACT_JT, row)},
                                    false};
    return true;
}

/* Both lists are in order of their pairs. */
static void warm_start(struct set *set, struct cached_impulse *cache, size_t count)
{
    for (size_t row = 0, first = 0; row < set->contacts; row++) {
        while (first < count && cache[first].pair < pair_at(set, row))
            first++;
        struct cached_impulse *nearest = NULL;
        double least = INFINITY;
        for (size_t k = first; k < count && cache[k].pair == pair_at(set, row); k++) {
            const struct point moved = minus(cache[k].anchor, anchor_at(set, row));
            if (!cache[k].taken && dot(moved, moved) < least) {
                least = dot(moved, moved);
                nearest = &cache[k];
            }
        }
        for (size_t k = 0; k < IMPULSES; k++)
            set->contact[CONTACT_JN + k][row] = nearest ? nearest->impulse[k] : 0;
        if (nearest)
            nearest->taken = true;
    }
}

static bool prepare_next_step(struct world *world, struct failure *failure)
{
    const unsigned columns = MATERIAL_COLUMNS | COLUMN(CONTACT_JN) | COLUMN(CONTACT_JT);
    struct set *set = world->set;
    const size_t cached = set->contacts;
    size_t coincident;
    if (!cache_impulses(world))
        return FAIL(failure, "out of memory");
    if (!find_contacts_ahead(set, world->stepping.gap, world->stepping.dt, &coincident, failure))
        return false;
    world->coincident += coincident;
    if (!set_reserve_contacts(set, set->contacts, columns))
        return FAIL(failure, "out of memory");
    for (size_t k = 0; k < MATERIALS; k++)
        for (size_t row = 0; row < set->contacts; row++)
            set->contact[CONTACT_FRICTION + k][row] = (float)world->stepping.material[k];
    warm_start(set, world->cache, cached);
    return true;
}

static bool has_shapes(const struct set *set, struct failure *failure)
{
    for (size_t k = SHAPE_X; k <= SHAPE_RADIUS; k++)
        if (!set->shape[k])
            return FAIL(failure, "to move, its bodies need a column %s", shape_column_names[k]);
    bool hollow = false;
    for (size_t row = 0; row < set->contacts; row++)
        hollow |= set_contact_value(set, CONTACT_RA, row) < 0 ||
                  set_contact_value(set, CONTACT_RB, row) < 0;
    if (hollow || set->outline == OUTLINE_BOXES)
        return FAIL(failure, "it has %s, and only discs, segments and capsules can be moved",
                    hollow ? "a hollow body" : "boxes");
    return !set->pair_step || FAIL(failure, "independent pairs are not a scene");
}

static bool take_material(struct world *world, struct failure *failure)
{
    const struct set *set = world->set;
    for (size_t k = 0; k < MATERIALS; k++) {
        const float *own = set->contact[CONTACT_FRICTION + k];
        double *value = &world->stepping.material[k];
        *value = own && set->contacts > 0 ? own[0] : isnan(*value) ? 0 : *value;
        for (size_t row = 0; own && row < set->contacts; row++)
            if (own[row] != own[0])
                return FAIL(
                    failure,
                    "its contacts differ in %s, and new ones need one value; give the table "
                    "of bodies alone",
                    contact_column_names[CONTACT_FRICTION + k]);
    }
    return true;
}

static bool apply_gravity(struct world *world, struct failure *failure)
{
    struct set *set = world->set;
    const float kick = (float)(-world->stepping.gravity * world->stepping.dt) + 0.0f;
    if (!isfinite(kick))
        return FAIL(failure, "gravity times the step overflows single precision");
    if (!set_reserve_bodies(set, set->bodies, set->shape[SHAPE_LENGTH] ? COLUMN(SHAPE_ANGLE) : 0,
                            COLUMN(BODY_KICK_Y)))
        return FAIL(failure, "out of memory");
    for (size_t k = BODY_KICK_X; k <= BODY_KICK_OMEGA; k++) {
        for (size_t body = 0; set->body[k] && body < set->bodies; body++) {
            const float wanted = k == BODY_KICK_Y ? kick : 0;
            world->kicks_replaced |= set->body[k][body] != 0 && set->body[k][body] != wanted;
            set->body[k][body] = wanted;
        }
    }
    return true;
}

bool world_begin(struct world *world, struct set *set, carom_solver *solver,
                 struct stepping stepping, struct failure *failure)
{
    *world = (struct world){.set = set, .solver = solver, .stepping = stepping};
    /* Its contacts will no longer be those of its file. */
    free(set->contact_origin.path);
    set->contact_origin.path = NULL;
    set->capture.present = false;
    set_drop_contact_columns(set, COLUMN(CONTACT_BIAS));
    return (has_shapes(set, failure) && take_material(world, failure) &&
            apply_gravity(world, failure) && prepare_next_step(world, failure)) ||
           FAIL(failure, "%s: %s", set->body_origin.path ? set->body_origin.path : set->label,
                failure->text);
}

static double tolerance_for(const struct world *world)
{
    const struct set *set = world->set;
    if (world->stepping.tolerance > 0)
        return world->stepping.tolerance;
    double largest = 0;
    for (size_t body = 0; body < set->bodies; body++) {
        const double reach =
            set->shape[SHAPE_RADIUS][body] + set_shape_value(set, SHAPE_LENGTH, body) / 2;
        const double speed =
            norm((struct point){set->body[BODY_VX][body], set->body[BODY_VY][body]}) +
            reach * fabsf(set->body[BODY_OMEGA][body]);
        largest = speed > largest ? speed : largest;
    }
    return fmax(1e-5 * (largest + fabs(world->stepping.gravity * world->stepping.dt)), 1e-30);
}

static bool solve(struct world *world, struct failure *failure)
{
    struct set *set = world->set;
    struct solution *solution = &world->solution;
    if (!solution->velocity[0] || solution->contacts < set->contacts) {
        solution_release(solution);
        if (!solution_create(solution,
                             &(struct set){.bodies = set->bodies, .contacts = set->contact_room}))
            return FAIL(failure, "out of memory");
    }
    struct settings settings = default_settings();
    settings.sweeps = world->stepping.sweeps;
    settings.tolerance = tolerance_for(world);
    if (!solve_set(world->solver, set, settings, solver_wanted(world->solver), solution,
                   &world->outcome, failure))
        return false;
    world->solved_contacts = set->contacts;
    world->unconverged_steps += !world->outcome.converged;
    for (size_t row = 0; row < set->contacts; row++) {
        world->impacts += set->contact[CONTACT_JN][row] == 0 && solution->impulse[0][row] > 0;
        for (size_t k = 0; k < IMPULSES; k++)
            set->contact[CONTACT_JN + k][row] = solution->impulse[k][row];
    }
    for (size_t k = 0; k < VELOCITIES; k++)
        memcpy(set->body[k], solution->velocity[k], set->bodies * sizeof(float));
    return true;
}

static const enum shape_column coordinates[VELOCITIES] = {SHAPE_X, SHAPE_Y, SHAPE_ANGLE};

static void move(struct set *set, double dt)
{
    for (size_t k = 0; k < VELOCITIES; k++)
        for (size_t body = 0; set->shape[coordinates[k]] && body < set->bodies; body++)
            set->shape[coordinates[k]][body] += dt * set->body[k][body];
}

bool world_step(struct world *world, struct failure *failure)
{
    world->steps++;
    bool good = solve(world, failure);
    if (good)
        move(world->set, world->stepping.dt);
    good = good && prepare_next_step(world, failure);
    return good || FAIL(failure, "step %zu: %s", world->steps, failure->text);
}

void world_release(struct world *world)
{
    solution_release(&world->solution);
    free(world->cache);
    world->cache = NULL;
}

struct energy world_energy(const struct world *world)
{
    const struct set *set = world->set;
    struct energy energy = {0, 0};
    for (size_t body = 0; body < set->bodies; body++) {
        const double m = set->body[BODY_INV_MASS][body], i = set->body[BODY_INV_INERTIA][body];
        const struct point v = {set->body[BODY_VX][body], set->body[BODY_VY][body]};
        const double w = set->body[BODY_OMEGA][body];
        const double height = set->shape[SHAPE_Y][body] - v.y * world->stepping.dt / 2;
        energy.kinetic += (m > 0 ? dot(v, v) / (2 * m) : 0) + (i > 0 ? w * w / (2 * i) : 0);
        energy.potential += m > 0 ? world->stepping.gravity * height / m : 0;
    }
    return energy;
}

uint64_t world_checksum(const struct world *world)
{
    const struct set *set = world->set;
    uint64_t hash = solution_checksum(&(struct solution){
        .bodies = set->bodies,
        .velocity = {set->body[BODY_VX], set->body[BODY_VY], set->body[BODY_OMEGA]}});
    for (size_t k = 0; k < VELOCITIES; k++) {
        for (size_t body = 0; body < set->bodies; body++) {
            const double value = set_shape_value(set, coordinates[k], body);
            uint64_t bits;
            memcpy(&bits, &value, sizeof bits);
            hash = scramble(hash + bits);
        }
    }
    return hash;
}
