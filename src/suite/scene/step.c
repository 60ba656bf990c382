#include "step.h"

#include "suite/util/random.h"

#include <stdlib.h>
#include <string.h>

static bool prepare(struct world *world, bool begins_step, struct failure *failure)
{
    const bool soft = world->stepping.soft;
    const struct contact_list *contacts = soft ? &world->soft.contacts : &world->scheme.contacts;
    if (!(soft ? soft_prepare(&world->soft, world->progress * world->stepping.dt, failure)
               : rigid_prepare(&world->scheme, begins_step, failure)))
        return false;
    for (size_t row = 0; row < contacts->count; row++)
        world->coincident += contacts->rows[row].point.coincident;
    return true;
}

static bool has_shapes(const struct set *set, bool soft, struct failure *failure)
{
    for (size_t k = SHAPE_X; k <= SHAPE_RADIUS; k++)
        if (!set->shape[k])
            return FAIL(failure, "to move, its bodies need a column %s", shape_column_names[k]);
    bool hollow = false;
    for (size_t row = 0; row < set->contacts; row++)
        hollow |= set_contact_value(set, CONTACT_RA, row) < 0 ||
                  set_contact_value(set, CONTACT_RB, row) < 0;
    if (hollow)
        return FAIL(failure,
                    "it has a hollow body, and only discs, segments and capsules can be moved");
    if (set->outline == OUTLINE_BOXES && !soft)
        return FAIL(failure, "it has boxes, which only --scheme soft can move");
    return !set->pair_step || FAIL(failure, "independent pairs are not a scene");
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
        if (set_contact_value(set, CONTACT_SURFACE_SPEED, row) != 0)
            return FAIL(failure, "its contacts have a surface speed, which new ones would lack");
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
    return set->bodies > 0 ? 0 - set_body_value(set, BODY_KICK_Y, body) / set->capture.settings.dt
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
    if (!set_reserve_bodies(set, set->bodies, set->shape[SHAPE_LENGTH] ? COLUMN(SHAPE_ANGLE) : 0,
                            COLUMN(BODY_KICK_Y)))
        return FAIL(failure, "out of memory");
    for (size_t k = BODY_KICK_X; k <= BODY_KICK_OMEGA; k++) {
        for (size_t body = 0; reals_present(set->body[k]) && body < set->bodies; body++) {
            const double own = set_body_value(set, k, body);
            /* A set that was widened has the kick to single precision only. */
            world->kicks_replaced |=
                own != 0 && !(k == BODY_KICK_Y && (float)own == (float)old_kick);
            reals_put(set->body[k], body, k == BODY_KICK_Y ? kick : 0);
        }
    }
    return true;
}

static bool open_scheme(struct world *world, struct failure *failure)
{
    if (world->stepping.soft)
        return soft_open(&world->soft, failure);
    /* A step's warm start is that of a sub-step. */
    if (set_is_step(world->set))
        set_drop_contact_columns(world->set, STEP_COLUMNS | COLUMN(CONTACT_SURFACE_SPEED) |
                                                 COLUMN(CONTACT_JN) | COLUMN(CONTACT_JT));
    world->set->capture.present = false;
    return rigid_open(&world->scheme, failure);
}

bool world_begin(struct world *world, struct set *set, carom_solver *solver,
                 struct stepping stepping, struct failure *failure)
{
    *world = (struct world){.set = set,
                            .stepping = stepping,
                            .scheme = {.set = set,
                                       .solver = solver,
                                       .tracker = &world->tracker,
                                       .stepping = &world->stepping},
                            .soft = {.set = set,
                                     .solver = solver,
                                     .tracker = &world->tracker,
                                     .stepping = &world->stepping}};
    /* Its contacts will no longer be those of its file. */
    free(set->contact_origin.path);
    set->contact_origin.path = NULL;
    return (has_shapes(set, stepping.soft, failure) && take_material(world, failure) &&
            apply_gravity(world, failure) &&
            tracker_open(&world->tracker, set, stepping.soft ? 0 : stepping.gap, failure) &&
            open_scheme(world, failure) && prepare(world, true, failure)) ||
           FAIL(failure, "%s: %s", set->body_origin.path ? set->body_origin.path : set->label,
                failure->text);
}

static const enum shape_column coordinates[VELOCITIES] = {SHAPE_X, SHAPE_Y, SHAPE_ANGLE};

static void move(struct set *set, const struct reals velocity[VELOCITIES], double dt)
{
    for (size_t k = 0; k < VELOCITIES; k++)
        for (size_t body = 0; set->shape[coordinates[k]] && body < set->bodies; body++)
            set->shape[coordinates[k]][body] += dt * reals_at(velocity[k], body);
}

static bool solve_and_move(struct world *world, struct failure *failure)
{
    struct rigid_scheme *rigid = &world->scheme;
    if (world->stepping.soft) {
        if (!soft_solve(&world->soft, &world->outcome, failure))
            return false;
        move(world->set, world->soft.solution.move, 1);
        world->progress = 1;
        return true;
    }
    if (!rigid_solve(rigid, &world->outcome, failure))
        return false;
    move(world->set, rigid->solution.velocity, rigid->dt);
    world->progress += rigid->dt / world->stepping.dt; /* halves of halves add up exactly */
    return true;
}

bool world_step_part(struct world *world, struct failure *failure)
{
    if (world->progress == 0)
        world->outcome = (struct step_outcome){.contacts = 0};
    if (!solve_and_move(world, failure) || !prepare(world, world->progress >= 1, failure))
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
    rigid_release(&world->scheme);
    soft_release(&world->soft);
    tracker_release(&world->tracker);
}

struct energy world_energy(const struct world *world)
{
    const struct set *set = world->set;
    const struct stepping *stepping = &world->stepping;
    const double dt = stepping->dt / (stepping->soft ? stepping->settings.step.substeps : 1);
    struct energy energy = {0, 0};
    for (size_t body = 0; body < set->bodies; body++) {
        const double m = set_body_value(set, BODY_INV_MASS, body),
                     i = set_body_value(set, BODY_INV_INERTIA, body);
        const struct point v = {set_body_value(set, BODY_VX, body),
                                set_body_value(set, BODY_VY, body)};
        const double w = set_body_value(set, BODY_OMEGA, body);
        const double height = set->shape[SHAPE_Y][body] - v.y * dt / 2;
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
    for (size_t k = 0; k < IMPULSES; k++) /* as columns that are absent */
        hash = scramble(hash);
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
