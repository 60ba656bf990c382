/* The soft scheme keeps in the solver the contacts that are near or about to close. */
#include "world.h"

/* Each solve carries an impact one body further along a chain. */
enum { MOST_SOLVES = 16 };

/* In radians. Box2D allows 0.17, and 5 cm whatever a body's size. At 0.005, a ball that rolled off
 * a dome lagged by 3% of its way. */
static const double game_recycling = 0.1, fine_recycling = 1e-4;

/* A soft contact holds only by sinking, so a rod needs some thickness to sink into. */
static struct shape shape_with_skin(const struct set *set, size_t body)
{
    struct shape shape = geometry_of(set)->shape_of(set, body);
    if (shape.radius == 0 && !shape.fixed)
        shape.radius = 0.01 * shape.half_length;
    return shape;
}

static bool open_soft(struct world *world, struct failure *failure)
{
    struct set *set = world->set;
    const struct space *space = set_space(set);
    const struct stepping *stepping = &world->stepping;
    const double substep = stepping->dt / stepping->settings.step.substeps;
    if (stepping->material[TANGENTIAL_RESTITUTION] != 0)
        return FAIL(failure, "the soft scheme has no tangential restitution");
    /* A warm start is the impulse of one sub-step, and is of no use if that is of unknown length.
     */
    const double scale =
        set_dt(set) > 0 ? substep / (set_dt(set) / set->capture.settings.step.substeps) : 0;
    for (size_t k = 0; k < space->impulses + space->spins; k++) {
        const struct reals warm = set->contact[warm_column(space, k)];
        for (size_t row = 0; reals_present(warm) && row < set->contacts; row++)
            reals_put(warm, row, reals_at(warm, row) * scale);
    }
    if (set->space == SPACE_3D && world->tracker.has_boxes &&
        !set_reserve_bodies(set, set->bodies, COLUMNS(SHAPE_QW, SHAPE_QZ), 0))
        return FAIL(failure, "out of memory");
    set->capture = (struct capture){.present = true, .settings = stepping->settings};
    set->capture.settings.dt = stepping->dt;
    set->capture.settings.ordering = &ordering_given;
    world->tracker.keeps_near = true;
    world->tracker.overreach = substep; /* the last relaxing pass looks that far ahead */
    if (set->shape[SHAPE_LENGTH] && !world->tracker.has_boxes)
        world->tracker.shape_of = shape_with_skin;
    world->engine =
        (struct engine){world->solver,
                        set,
                        {.size = sizeof(carom_manifold),
                         .friction = stepping->material[FRICTION],
                         .restitution = stepping->material[RESTITUTION],
                         .rolling_resistance = stepping->rolling_resistance},
                        .recycling = stepping->is_game ? game_recycling : fine_recycling};
    return engine_open(&world->engine, failure);
}

/* The order of the overflow, and of a bounce's sums, depends on where the solver found room for
 * each manifold. A saved set does not keep that, so here it must be the set's own order. */
static bool must_load_again(const struct world *world)
{
    const struct engine *engine = &world->engine;
    bool has_order = engine->material.restitution > 0;
    for (size_t row = 0; row < engine->held.count; row++)
        has_order |= engine->held.rows[row].colour == COLOURS;
    return has_order && !world->stepping.is_game && !engine->is_in_order;
}

/* With the contacts that are predicted. */
static bool update_contacts(struct world *world, struct failure *failure)
{
    struct engine *engine = &world->engine;
    struct contact_list *contacts = &world->tracker.contacts;
    return contact_list_merge(contacts, &world->tracker.predicted, failure) &&
           engine_update(engine, contacts, failure) &&
           (!must_load_again(world) ||
            (engine_load(engine, failure) && engine_update(engine, contacts, failure)));
}

static bool pose(struct world *world, struct failure *failure)
{
    struct set *set = world->set;
    const struct contact_list *held = &world->engine.held;
    const column_mask columns =
        COLUMN(CONTACT_FRICTION) | COLUMN(CONTACT_SEPARATION) | WARM_COLUMNS |
        (world->stepping.material[RESTITUTION] > 0 ? COLUMN(CONTACT_RESTITUTION) : 0) |
        (world->stepping.rolling_resistance > 0 ? STEP_COLUMNS : 0);
    set_drop_contact_columns(set, ~(columns | ARM_COLUMNS | ROUND_COLUMNS | NORMAL_COLUMNS));
    if (!world_pose(world, held, columns, failure))
        return false;
    if (!set_reserve_colours(set))
        return FAIL(failure, "out of memory");
    for (size_t row = 0; row < held->count; row++) {
        reals_put(set->contact[CONTACT_SEPARATION], row, held->rows[row].separation);
        set->colour[row] = held->rows[row].colour;
    }
    return true;
}

static bool prepare(struct world *world, struct failure *failure)
{
    const struct set *set = world->set;
    const struct reals kick = set->body[upward_kick(set)];
    const struct vector up = unit_along(up_axis(set));
    for (size_t body = 0; body < set->bodies; body++) {
        struct motion *motion = &world->moving[body];
        *motion = world->tracker.motions[body];
        if (set_body_value(set, BODY_INV_MASS, body) > 0)
            motion->velocity =
                rounded_for(set, plus_times(motion->velocity, reals_at(kick, body), up));
    }
    return tracker_find(&world->tracker, movement_of(world), failure) &&
           tracker_predict(&world->tracker, movement_of(world), failure) &&
           update_contacts(world, failure) && pose(world, failure);
}

static bool solve_and_predict(struct world *world, struct failure *failure)
{
    const struct set *set = world->set;
    world->outcome.solves++;
    if (!engine_advance(&world->engine, &world->outcome.solve, failure))
        return false;
    for (size_t body = 0; body < set->bodies; body++) {
        const carom_body_state_3d *state = &world->engine.states[body];
        const struct motion move = motion_from(set, state->move, state->turn);
        world->moving[body] = (struct motion){rounded_for(set, divided(move.velocity, world->dt)),
                                              rounded_for(set, divided(move.omega, world->dt))};
    }
    return tracker_predict(&world->tracker, movement_of(world), failure);
}

static bool advance(struct world *world, struct failure *failure)
{
    const struct tracker *tracker = &world->tracker;
    struct step_outcome *outcome = &world->outcome;
    if (world->stepping.is_game)
        return engine_advance(&world->engine, &outcome->solve, failure) &&
               engine_take_step(&world->engine, &outcome->impacts, failure);
    if (!solve_and_predict(world, failure))
        return false;
    /* A body that is struck or turned aside may then strike another. */
    while (outcome->solves < MOST_SOLVES && tracker->predicted.count > 0)
        if (!engine_load(&world->engine, failure) || !update_contacts(world, failure) ||
            !solve_and_predict(world, failure))
            return false;
    outcome->contacts = tracker->contacts.count;
    outcome->overlaps = any_sinks(world, &tracker->predicted, DEEP_OVERLAP) ||
                        any_sinks(world, &tracker->contacts, DEEP_OVERLAP);
    return engine_take_step(&world->engine, &outcome->impacts, failure);
}

const struct scheme soft_scheme = {open_soft, prepare, advance};
