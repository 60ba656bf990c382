#include "world.h"

#include "suite/scene/gravity.h"
#include "suite/util/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool has_column(const struct set *set, enum shape_column column, struct failure *failure)
{
    return set->shape[column] ||
           FAIL(failure, "to move, its bodies need a column %s", shape_column_names[column]);
}

/* A mixed set has no outline to say that it has boxes. But taken for a capsule, a box that stands
 * on end reaches with its core to what it stands on. */
static bool hides_a_box(const struct set *set, size_t row)
{
    if (!set_mixes_kinds(set) || set_is_round(set, row))
        return false;
    const struct geometry *geometry = geometry_of(set);
    const struct shape a = geometry->shape_of(set, set->a[row]),
                       b = geometry->shape_of(set, set->b[row]);
    struct contact_point manifold[2];
    return a.half_length > 0 && a.radius > 0 &&
           geometry->collide(&a, &b, 1e-3 * a.radius, manifold) > 0;
}

static bool has_shapes(const struct set *set, bool soft, struct failure *failure)
{
    const struct geometry *geometry = geometry_of(set);
    for (size_t k = 0; k < set_space(set)->dimensions; k++)
        if (!has_column(set, place_columns[k], failure))
            return false;
    for (size_t row = 0; row < set->contacts; row++) {
        if (set_contact_value(set, CONTACT_RA, row) < 0 ||
            set_contact_value(set, CONTACT_RB, row) < 0)
            return FAIL(failure, "it has a hollow body, and only %s can be moved",
                        geometry->shapes);
        if (hides_a_box(set, row))
            return FAIL(failure, "it has boxes among discs, and those cannot be moved; if they are "
                                 "capsules, give the table of bodies alone");
    }
    return geometry->can_move(set, soft, failure) &&
           (set->outline == OUTLINE_BOXES || has_column(set, SHAPE_RADIUS, failure)) &&
           (procedure_of(set)->is_planned || FAIL(failure, "independent pairs are not a scene"));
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
        if (set_contact_value(set, CONTACT_COMPLIANCE, row) != 0)
            return FAIL(failure, "its contacts have a compliance, which is not for steps; give the "
                                 "table of bodies alone");
        if (set_contact_value(set, CONTACT_ROLLING_RESISTANCE, row) != 0 && !stepping->soft)
            return FAIL(failure, "it has rolling resistance, which needs --scheme soft");
    }
    set_drop_contact_columns(world->set, COLUMN(CONTACT_COMPLIANCE));
    return !isnan(stepping->rolling_resistance) ||
           take_shared_value(set, CONTACT_ROLLING_RESISTANCE, &stepping->rolling_resistance,
                             failure);
}

double gravity_of_step(const struct set *set)
{
    size_t body = 0;
    while (body + 1 < set->bodies && set_body_value(set, BODY_INV_MASS, body) == 0)
        body++;
    return set->bodies > 0 ? 0 - set_body_value(set, upward_kick(set), body) / set_dt(set) : 0;
}

/* A segment that can turn needs an angle. */
static bool reserve_angles(struct set *set, struct failure *failure)
{
    return !set->shape[SHAPE_LENGTH] ||
           set_reserve_bodies(set, set->bodies, COLUMN(geometry_of(set)->coordinate[2]), 0) ||
           FAIL(failure, "out of memory");
}

static bool prepare(struct world *world, double elapsed, struct failure *failure)
{
    const struct contact_list *contacts = &world->tracker.contacts;
    tracker_follow(&world->tracker, elapsed);
    if (!world->scheme->prepare(world, failure))
        return false;
    for (size_t row = 0; row < contacts->count; row++)
        world->coincident += contacts->rows[row].point.coincident;
    return true;
}

bool world_begin(struct world *world, struct set *set, carom_solver *solver,
                 struct stepping stepping, struct failure *failure)
{
    *world = (struct world){set,
                            solver,
                            stepping,
                            stepping.soft ? &soft_scheme : &rigid_scheme,
                            .moving = calloc(set->bodies + 1, sizeof(struct motion)),
                            .dt = stepping.dt};
    /* Its contacts will no longer be those of its file. */
    free(set->contact_origin.path);
    set->contact_origin.path = NULL;
    for (size_t body = 0; body < set->bodies; body++) /* only a step's file says so itself */
        if (set_shape_value(set, SHAPE_HEIGHT, body) > 0)
            set->outline = OUTLINE_BOXES;
    return ((world->moving || FAIL(failure, "out of memory")) &&
            has_shapes(set, stepping.soft, failure) && take_material(world, failure) &&
            reserve_angles(set, failure) &&
            kick_with_gravity(set, stepping.gravity, stepping.dt, &world->kicks_replaced,
                              failure) &&
            tracker_open(&world->tracker, set, stepping.soft ? 0 : stepping.gap, failure) &&
            world->scheme->open(world, failure) && prepare(world, 0, failure)) ||
           FAIL(failure, "%s: %s", set->body_origin.path ? set->body_origin.path : set->label,
                failure->text);
}

bool world_step_part(struct world *world, struct failure *failure)
{
    const size_t step = world->steps + 1;
    if (world->progress == 0)
        world->outcome = (struct step_outcome){.contacts = 0};
    const bool good = world->scheme->advance(world, failure);
    const double elapsed = world->dt;
    world->progress += elapsed / world->stepping.dt; /* halves of halves add up exactly */
    if (world->progress >= 1) {
        world->progress = 0;
        world->dt = world->stepping.dt;
        world->steps++;
        world->unconverged_steps += world->outcome.unconverged;
        world->overlapping_steps += world->outcome.overlaps;
        world->impacts += world->outcome.impacts;
    }
    return (good && prepare(world, elapsed, failure)) ||
           FAIL(failure, "step %zu: %s", step, failure->text);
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
    tracker_release(&world->tracker);
    engine_release(&world->engine);
    solution_release(&world->solution);
    free(world->moving);
    free(world->bodies);
    free(reals_data(world->unit_inv_mass));
    free(reals_data(world->unit_inv_inertia));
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
        const double height =
            component(centre_of(set, body), up_axis(set)) - v[up_axis(set)] * dt / 2;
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
            const double value = set_shape_value(set, geometry_of(set)->coordinate[k], body);
            uint64_t bits;
            memcpy(&bits, &value, sizeof bits);
            hash = scramble(hash + bits);
        }
    }
    return hash;
}

bool world_pose(struct world *world, const struct contact_list *contacts, column_mask columns,
                struct failure *failure)
{
    struct set *set = world->set;
    const struct space *space = set_space(set);
    if (!clear_contacts(set, contacts->count, columns, failure))
        return false;
    struct reals warm[MOST_WARM_IMPULSES];
    size_t values = 0;
    for (; values < space->impulses + space->spins && columns & COLUMN(warm_column(space, values));
         values++)
        warm[values] = set->contact[warm_column(space, values)];
    for (size_t row = 0; row < contacts->count; row++) {
        const struct step_contact *contact = &contacts->rows[row];
        record_contact(set, contact->pair.a, contact->pair.b, &contact->point);
        for (size_t k = 0; k < values; k++)
            reals_put(warm[k], row, contact->impulse[k]);
    }
    EACH_COLUMN (k, columns & (MATERIAL_COLUMNS | COLUMN(CONTACT_ROLLING_RESISTANCE))) {
        const double value = k == CONTACT_ROLLING_RESISTANCE
                                 ? world->stepping.rolling_resistance
                                 : world->stepping.material[k - CONTACT_FRICTION];
        for (size_t row = 0; row < contacts->count; row++)
            reals_put(set->contact[k], row, value);
    }
    return true;
}

bool any_sinks(const struct world *world, const struct contact_list *list, double slops)
{
    for (size_t row = 0; row < list->count; row++)
        if (sinks(&list->rows[row], movement_of(world), slops))
            return true;
    return false;
}
