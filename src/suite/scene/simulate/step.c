#include "step.h"

#include "suite/util/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static enum body_column upward_kick(const struct set *set)
{
    return set->is_3d ? BODY_KICK_Z : BODY_KICK_Y;
}

static bool has_columns(const struct set *set, unsigned columns, struct failure *failure)
{
    EACH_COLUMN (k, columns)
        if (!set->shape[k])
            return FAIL(failure, "to move, its bodies need a column %s", shape_column_names[k]);
    return true;
}

static bool has_shapes(const struct set *set, bool soft, struct failure *failure)
{
    if (!has_columns(set, COLUMNS(SHAPE_X, SHAPE_Y) | (set->is_3d ? COLUMN(SHAPE_Z) : 0), failure))
        return false;
    bool hollow = false;
    for (size_t row = 0; row < set->contacts; row++)
        hollow |= set_contact_value(set, CONTACT_RA, row) < 0 ||
                  set_contact_value(set, CONTACT_RB, row) < 0;
    if (hollow)
        return FAIL(failure, "it has a hollow body, and only %s can be moved",
                    set->is_3d ? "spheres and planes" : "discs, segments and capsules");
    return stepper_for(set)->can_move(set, soft, failure) &&
           has_columns(set, COLUMN(SHAPE_RADIUS), failure) &&
           (!set->pair_step || FAIL(failure, "independent pairs are not a scene"));
}

static bool take_shared_value(const struct set *set, enum contact_column column, double *value,
                              struct failure *failure)
{
    const struct reals own = set->contact[column];
    const size_t rows = reals_present(own) ? set->contacts : 0;
    *value = rows > 0 ? reals_at(own, 0) : isnan(*value) ? 0 : set_round(set, *value);
    for (size_t row = 0; row < rows; row++)
        if (reals_at(own, row) != *value)
            return FAIL(failure,
                        "its contacts differ in %s, and new ones need one value; give the table "
                        "of bodies alone",
                        contact_column_names[column]);
    return true;
}

static bool take_material(struct world *world, struct failure *failure)
{
    const struct set *set = world->set;
    struct stepping *stepping = &world->stepping;
    for (size_t k = 0; k < MATERIALS; k++)
        if (!take_shared_value(set, CONTACT_FRICTION + k, &stepping->material[k], failure))
            return false;
    for (size_t row = 0; row < set->contacts; row++) {
        EACH_COLUMN (k, SURFACE_COLUMNS & set_space(set)->contact_columns)
            if (set_contact_value(set, k, row) != 0)
                return FAIL(failure,
                            "its contacts have a surface speed, which new ones would lack");
        if (set_contact_value(set, CONTACT_ROLLING_RESISTANCE, row) != 0 && !stepping->soft)
            return FAIL(failure, "it has rolling resistance, which needs --scheme soft");
    }
    return !isnan(stepping->rolling_resistance) ||
           take_shared_value(set, CONTACT_ROLLING_RESISTANCE, &stepping->rolling_resistance,
                             failure);
}

double gravity_of_step(const struct set *set)
{
    size_t body = 0;
    while (body + 1 < set->bodies && set_body_value(set, BODY_INV_MASS, body) == 0)
        body++;
    return set->bodies > 0
               ? 0 - set_body_value(set, upward_kick(set), body) / set->capture.settings.dt
               : 0;
}

static bool apply_gravity(struct world *world, struct failure *failure)
{
    struct set *set = world->set;
    const double kick = set_round(set, -world->stepping.gravity * world->stepping.dt) + 0.0;
    /* A step's kicks stand for a gravity, whatever the new dt. */
    const double old_dt = set_is_step(set) ? set->capture.settings.dt : world->stepping.dt;
    const double old_kick = -world->stepping.gravity * old_dt;
    if (!isfinite(kick))
        return FAIL(failure, "gravity times the step overflows %s precision",
                    precision_name(set->precision));
    if (!set_reserve_bodies(set, set->bodies,
                            set->shape[SHAPE_LENGTH] && !set->is_3d ? COLUMN(SHAPE_ANGLE) : 0,
                            COLUMN(upward_kick(set))))
        return FAIL(failure, "out of memory");
    EACH_COLUMN (k, KICK_COLUMNS) {
        for (size_t body = 0; reals_present(set->body[k]) && body < set->bodies; body++) {
            const double own = set_body_value(set, k, body);
            /* A set that was widened has the kick to single precision only. */
            world->kicks_replaced |=
                own != 0 && !(k == upward_kick(set) && (float)own == (float)old_kick);
            reals_put(set->body[k], body, k == upward_kick(set) ? kick : 0);
        }
    }
    return true;
}

static bool prepare(struct world *world, struct failure *failure)
{
    return world->stepper->prepare(world->schemes, world->progress, &world->coincident, failure);
}

bool world_begin(struct world *world, struct set *set, carom_solver *solver,
                 struct stepping stepping, struct failure *failure)
{
    *world = (struct world){.set = set, .stepping = stepping, .stepper = stepper_for(set)};
    /* Its contacts will no longer be those of its file. */
    free(set->contact_origin.path);
    set->contact_origin.path = NULL;
    return (has_shapes(set, stepping.soft, failure) && take_material(world, failure) &&
            apply_gravity(world, failure) &&
            world->stepper->open(&world->schemes, set, solver, &world->stepping, failure) &&
            prepare(world, failure)) ||
           FAIL(failure, "%s: %s", set->body_origin.path ? set->body_origin.path : set->label,
                failure->text);
}

bool world_step_part(struct world *world, struct failure *failure)
{
    if (world->progress == 0)
        world->outcome = (struct step_outcome){.contacts = 0};
    if (!world->stepper->advance(world->schemes, &world->progress, &world->outcome, failure) ||
        !prepare(world, failure))
        return FAIL(failure, "step %zu: %s", world->steps + 1, failure->text);
    if (world->progress >= 1) {
        world->progress = 0;
        world->steps++;
        world->unconverged_steps += world->outcome.unconverged;
        world->overlapping_steps += world->outcome.overlaps;
        world->impacts += world->outcome.impacts;
    }
    return true;
}

bool world_step(struct world *world, struct failure *failure)
{
    bool good = world_step_part(world, failure);
    while (good && world->progress > 0)
        good = world_step_part(world, failure);
    return good;
}

void world_release(struct world *world)
{
    if (world->schemes)
        world->stepper->release(world->schemes);
    world->schemes = NULL;
}

struct energy world_energy(const struct world *world)
{
    const struct set *set = world->set;
    const struct stepping *stepping = &world->stepping;
    const double dt = stepping->dt / (stepping->soft ? stepping->settings.step.substeps : 1);
    const struct space *space = set_space(set);
    struct energy energy = {0, 0};
    for (size_t body = 0; body < set->bodies; body++) {
        const double m = set_body_value(set, BODY_INV_MASS, body);
        double v[MOST_VELOCITIES] = {0}, inv_inertia[TENSOR_ENTRIES];
        for (size_t k = 0; k < space->velocities; k++)
            v[k] = set_body_value(set, space->velocity[k], body);
        set_inv_inertia(set, body, inv_inertia);
        const double height = heights_of(set)[body] - v[space->dimensions - 1] * dt / 2;
        energy.kinetic += kinetic_energy(space, v, m, inv_inertia, set->precision);
        energy.potential += m > 0 ? world->stepping.gravity * height / m : 0;
    }
    return energy;
}

uint64_t world_checksum(const struct world *world)
{
    const struct set *set = world->set;
    const struct space *space = set_space(set);
    struct solution velocities = {.bodies = set->bodies};
    for (size_t k = 0; k < space->velocities; k++)
        velocities.velocity[k] = set->body[space->velocity[k]];
    uint64_t hash = solution_checksum(&velocities);
    for (size_t k = 0; k < space->impulses; k++) /* as columns that are absent */
        hash = scramble(hash);
    for (size_t k = 0; k < COORDINATES; k++) {
        for (size_t body = 0; body < set->bodies; body++) {
            const double value = set_shape_value(set, coordinate_column(set, k), body);
            uint64_t bits;
            memcpy(&bits, &value, sizeof bits);
            hash = scramble(hash + bits);
        }
    }
    return hash;
}
