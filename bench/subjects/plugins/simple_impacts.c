#include "simple_impacts.h"

#include "bench/subjects/recast.h"
#include "suite/util/random.h"

#include <math.h>

enum { IMPACTS = 121, IN_A_ROW = 11, SWEEPS = 256, SUBSTEPS = 32 };

static const double radius = 0.5, overlap = 1e-5; /* so that an engine finds the contact */

static void put(struct reals column, size_t row, double value)
{
    if (reals_present(column))
        reals_put(column, row, value);
}

static void put_shape(const struct set *set, enum shape_column column, size_t body, double value)
{
    if (set->shape[column])
        set->shape[column][body] = value;
}

/* Of density 1, for an engine that works out the masses itself. */
static void add_body(const struct set *set, size_t body, const double place[MOST_AXES],
                     double speed)
{
    static const struct solid {
        double mass, mass_over_inertia, radius, edge;
    } balls[SPACE_COUNT] = {{M_PI / 4, 8, 0.5, 0}, {M_PI / 6, 10, 0.5, 0}},
      boxes[SPACE_COUNT] = {{1, 6, 0.5, 1}, {1, 6, 0, 1}};
    const struct solid solid = (set->outline == OUTLINE_BOXES ? boxes : balls)[set->space];
    put(set->body[BODY_INV_MASS], body, 1 / solid.mass);
    EACH_COLUMN (k, COLUMN(BODY_INV_INERTIA) | DIAGONAL_COLUMNS)
        put(set->body[k], body, solid.mass_over_inertia / solid.mass);
    for (size_t k = 0; k < set_space(set)->dimensions; k++) {
        put(set->body[set_space(set)->velocity[k]], body, speed);
        put_shape(set, k < 2 ? SHAPE_X + k : SHAPE_Z, body, place[k]);
    }
    put_shape(set, SHAPE_RADIUS, body, solid.radius);
    put_shape(set, SHAPE_QW, body, 1);
    EACH_COLUMN (k, COLUMN(SHAPE_LENGTH) | COLUMNS(SHAPE_WIDTH, SHAPE_HEIGHT))
        put_shape(set, k, body, solid.edge);
}

/* Boxes meet face to face, along the last axis. */
static void place_contact(const struct set *set, size_t row, double speed)
{
    const struct space *space = set_space(set);
    struct random random = {scramble(row)};
    double n[MOST_AXES] = {0}, place[MOST_AXES] = {0};
    for (size_t k = 0; k + 1 < space->dimensions && set->outline != OUTLINE_BOXES; k++)
        n[k] = random_between(&random, -2, 2);
    n[space->dimensions - 1] = 2;
    limit_length(n, 1);
    set->a[row] = (uint32_t)(2 * row);
    set->b[row] = (uint32_t)(2 * row + 1);
    place[0] = 8 * radius * (double)(row % IN_A_ROW);
    place[1] = 8 * radius * floor((double)row / IN_A_ROW);
    add_body(set, set->b[row], place, speed);
    for (size_t k = 0; k < space->dimensions; k++) {
        place[k] += (2 * radius - overlap) * n[k];
        put(set->contact[space->normal[k]], row, n[k]);
        put(set->contact[space->arm_a[k]], row, -radius * n[k]);
        put(set->contact[space->arm_b[k]], row, radius * n[k]);
    }
    add_body(set, set->a[row], place, speed);
    EACH_COLUMN (k, ROUND_COLUMNS)
        put(set->contact[k], row, radius);
}

/* Takes from the bodies the impulse that is to stop them. A part of it is the warm start. */
static void aim(const struct set *set, size_t row, double speed, int warm_starts)
{
    const struct space *space = set_space(set);
    const struct reference_contact c = reference_contact(set, row);
    double tangents[2][MOST_AXES], v[2][MOST_VELOCITIES];
    struct components j = {.n = -speed / c.kn};
    c.law->tangents(&c, tangents);
    for (size_t k = 0; k < MOST_AXES && set->outline != OUTLINE_BOXES; k++)
        j.t[k] = (row % 2 ? 1 : -1) * fmin(c.mu, 1) / 3 * j.n *
                 tangents[row / 2 % (space->dimensions - 1)][k];
    reference_initial(set, c.a, false, v[0]);
    reference_initial(set, c.b, false, v[1]);
    reference_apply(&c, j, v[0], v[1]);
    for (size_t axis = 0; axis < space->velocities; axis++) {
        put(set->body[space->velocity[axis]], c.a, v[0][axis]);
        put(set->body[space->velocity[axis]], c.b, v[1][axis]);
    }
    put(set->contact[CONTACT_JN], row, -j.n * (double)(row % 3) / 3 / warm_starts);
}

bool make_simple_impacts(const struct problem *problem, bool for_engine, struct set *impacts,
                         struct problem *simple, struct failure *failure)
{
    const struct set *set = problem->set;
    struct set no_rows = *set;
    struct recast empty;
    no_rows.bodies = no_rows.contacts = 0;
    const bool copied = recast_open(&empty, &no_rows, set->precision, failure);
    solution_release(&empty.solution);
    *impacts = empty.set;
    column_mask shapes = 0;
    for (size_t k = 0; for_engine && k < SHAPE_COLUMNS; k++)
        shapes |= set->shape[k] ? COLUMN(k) : 0;
    if (!copied || !set_reserve_bodies(impacts, 2 * (size_t)IMPACTS, shapes, 0) ||
        !set_reserve_contacts(impacts, IMPACTS, 0))
        return set_out_of_memory(set, failure);
    impacts->bodies = 2 * (size_t)IMPACTS;
    impacts->contacts = IMPACTS;
    impacts->outline = for_engine ? set->outline : OUTLINE_NONE;

    /* In a step the bodies move by a small part of their size. Its bounce is left out, since
     * solvers differ in when they apply one. An engine has one friction. */
    const bool moves = procedure_of(set)->moves;
    const double speed = moves ? 0.01 * radius / set_dt(set) : 1;
    for (size_t row = 0; row < IMPACTS; row++) {
        const size_t from = for_engine ? 0 : row * set->contacts / IMPACTS;
        EACH_COLUMN (k, moves ? COLUMN(CONTACT_FRICTION) : MATERIAL_COLUMNS)
            put(impacts->contact[k], row, set_contact_value(set, k, from));
        place_contact(impacts, row, speed);
        aim(impacts, row, speed, moves ? SUBSTEPS : 1);
    }
    *simple = (struct problem){.set = impacts, .settings = problem->settings};
    simple->settings.sweeps = SWEEPS;
    simple->settings.step.substeps = SUBSTEPS;
    return true;
}
