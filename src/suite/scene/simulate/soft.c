/* The soft scheme gives carom_step the contacts that are near or about to close. */
#include "moving.h"
#include "world.h"

/* Each solve carries an impact one body further along a chain. */
enum { MOST_SOLVES = 16 };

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
    world->tracker.keeps_near = true;
    world->tracker.overreach = substep; /* the last relaxing pass looks that far ahead */
    if (set->shape[SHAPE_LENGTH] && !world->tracker.has_boxes)
        world->tracker.shape_of = shape_with_skin;
    return true;
}

/* With the contacts that are predicted. */
static bool pose(struct world *world, struct failure *failure)
{
    struct set *set = world->set;
    struct contact_list *contacts = &world->tracker.contacts;
    const column_mask columns =
        COLUMN(CONTACT_FRICTION) | COLUMN(CONTACT_SEPARATION) | WARM_COLUMNS |
        (world->stepping.material[RESTITUTION] > 0 ? COLUMN(CONTACT_RESTITUTION) : 0) |
        (world->stepping.rolling_resistance > 0 ? STEP_COLUMNS : 0);
    set_drop_contact_columns(set, ~(columns | ARM_COLUMNS | ROUND_COLUMNS | NORMAL_COLUMNS));
    if (!contact_list_merge(contacts, &world->tracker.predicted, failure) ||
        !world_pose(world, columns, failure))
        return false;
    for (size_t row = 0; row < contacts->count; row++)
        reals_put(set->contact[CONTACT_SEPARATION], row, contacts->rows[row].separation);
    return true;
}

static inline struct vector rounded(const struct set *set, struct vector a)
{
    return (struct vector){set_round(set, a.x), set_round(set, a.y), set_round(set, a.z)};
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
            motion->velocity = rounded(set, plus_times(motion->velocity, reals_at(kick, body), up));
    }
    return tracker_find(&world->tracker, movement_of(world), failure) &&
           tracker_predict(&world->tracker, movement_of(world), failure) && pose(world, failure);
}

static bool solve_and_predict(struct world *world, struct failure *failure)
{
    const struct set *set = world->set;
    if (!world_solve(world, set, set->capture.settings, &world->outcome.solve, failure))
        return false;
    read_motions(set, world->solution.move, world->moving);
    for (struct motion *mean = world->moving; mean < world->moving + set->bodies; mean++)
        *mean = (struct motion){rounded(set, divided(mean->velocity, world->dt)),
                                rounded(set, divided(mean->omega, world->dt))};
    return tracker_predict(&world->tracker, movement_of(world), failure);
}

static bool advance(struct world *world, struct failure *failure)
{
    struct set *set = world->set;
    const struct space *space = set_space(set);
    const struct tracker *tracker = &world->tracker;
    struct step_outcome *outcome = &world->outcome;
    /* A body that is struck or turned aside may then strike another. */
    do {
        if ((outcome->solves > 0 && !pose(world, failure)) || !solve_and_predict(world, failure))
            return false;
    } while (!world->stepping.is_game && outcome->solves < MOST_SOLVES &&
             tracker->predicted.count > 0);

    outcome->contacts = set->contacts;
    outcome->overlaps = any_sinks(world, &tracker->predicted, DEEP_OVERLAP) ||
                        any_sinks(world, &tracker->contacts, DEEP_OVERLAP);
    for (size_t row = 0; row < set->contacts; row++)
        outcome->impacts += reals_at(world->solution.impulse[0], row) > 0 &&
                            !tracker->contacts.rows[row].was_loaded;
    for (size_t k = 0; k < space->impulses + space->spins; k++)
        reals_copy(set->contact[warm_column(space, k)], world->solution.warm[k], set->contacts);
    world_take_velocities(world);
    read_motions(set, world->solution.move, world->moving);
    for (size_t body = 0; body < set->bodies; body++)
        move_body(set, body, world->moving[body]);
    return true;
}

const struct scheme soft_scheme = {open_soft, prepare, advance};
