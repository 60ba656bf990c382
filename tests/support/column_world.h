/* A small step in either space, as columns of doubles, for the tests of limits and joints. */
#ifndef CAROM_TESTS_SUPPORT_COLUMN_WORLD_H
#define CAROM_TESTS_SUPPORT_COLUMN_WORLD_H

#include "engine_world.h"

enum { WORLD_BODIES = 203, WORLD_CONTACTS = 400 };

struct world_results {
    double body[BODY_OUTPUTS][WORLD_BODIES], jn[WORLD_CONTACTS], warm_jn[WORLD_CONTACTS];
};

struct column_world {
    carom_solver *solver;
    const struct space *space;
    size_t bodies, contacts;
    column_mask limits; /* those that are given */
    double body[BODY_COLUMNS][WORLD_BODIES], contact[CONTACT_COLUMNS][WORLD_CONTACTS];
    int32_t a[WORLD_CONTACTS], b[WORLD_CONTACTS];
    struct world_results out;
    carom_bodies body_view;
    carom_contacts contact_view;
};

/* Empties the world, and gives it a solver: in 2D and 3D, in each precision, from way 0 until null.
 */
static inline carom_solver *next_world(struct column_world *world, int way)
{
    carom_destroy(world->solver);
    memset(world, 0, sizeof *world);
    if (way == 4)
        return NULL;
    world->space = way & 1 ? &space_3d : &space_2d;
    world->limits = LIMIT_COLUMNS;
    world->solver = new_solver((struct variant){0}, NULL);
    CHECK(carom_set_precision(world->solver, way & 2 ? CAROM_DOUBLE : CAROM_FLOAT) == CAROM_OK);
    return world->solver;
}

static inline void view_world(struct column_world *w)
{
    const column_mask body_columns =
        (w->space->body_columns & ~(w->space == &space_3d ? COLUMN(BODY_INV_INERTIA) : 0)) |
        w->limits;
    /* In 3D the inverse inertia is given as a tensor. */
    EACH_COLUMN (k, DIAGONAL_COLUMNS)
        memcpy(w->body[k], w->body[BODY_INV_INERTIA], sizeof *w->body);
    const column_mask contact_columns =
        w->space->contact_columns &
        (NORMAL_COLUMNS | ARM_COLUMNS | COLUMNS(CONTACT_FRICTION, CONTACT_RESTITUTION) |
         COLUMN(CONTACT_JN) | COLUMN(CONTACT_SEPARATION));
    w->body_view = (carom_bodies){sizeof w->body_view, w->bodies};
    w->contact_view = (carom_contacts){sizeof w->contact_view,
                                       w->contacts,
                                       CAROM_ARRAY(w->a),
                                       CAROM_ARRAY(w->b),
                                       .out_jn = CAROM_ARRAY(w->out.jn),
                                       .out_warm_jn = CAROM_ARRAY(w->out.warm_jn)};
#define VIEW_BODIES(k, member, range)                                                              \
    if (body_columns & COLUMN(k))                                                                  \
        w->body_view.member = (carom_column)CAROM_ARRAY(w->body[k]);
#define VIEW_RESULTS(k, member)                                                                    \
    if (w->space->body_outputs & COLUMN(k))                                                        \
        w->body_view.member = (carom_output)CAROM_ARRAY(w->out.body[k]);
#define VIEW_CONTACTS(k, member, range)                                                            \
    if (contact_columns & COLUMN(k))                                                               \
        w->contact_view.member = (carom_column)CAROM_ARRAY(w->contact[k]);
    EACH_BODY_COLUMN(VIEW_BODIES)
    EACH_BODY_OUTPUT(VIEW_RESULTS)
    EACH_CONTACT_COLUMN(VIEW_CONTACTS)
}

static inline carom_status plan_world_step(carom_solver *solver, struct column_world *w)
{
    view_world(w);
    memset(&w->out, 0, sizeof w->out);
    return carom_plan(solver, &w->body_view, &w->contact_view);
}

static inline carom_status take_step(carom_solver *solver, struct column_world *w,
                                     const carom_joints *joints, carom_outcome *outcome)
{
    const carom_status status = plan_world_step(solver, w);
    return status
               ? status
               : carom_step(solver, &w->body_view, &w->contact_view, STEP_SECONDS, joints, outcome);
}

static inline bool has_results(const struct column_world *w, const struct world_results *results)
{
    const void *const both[] = {&w->out, results};
    return memcmp(both[0], both[1], sizeof *results) == 0;
}

/* One time in three it is 0. */
static inline double often_between(struct random *random, double low, double high)
{
    return random_below(random, 3) ? random_between(random, low, high) : 0;
}

/* Some bodies are fixed, and caps bind on some. */
static inline void fill_world(struct column_world *w, uint64_t seed, size_t bodies, size_t contacts)
{
    struct random random = {seed};
    const struct space *space = w->space;
    w->bodies = bodies;
    w->contacts = contacts;
    for (size_t row = 0; row < bodies; row++) {
        const bool moves = random_below(&random, 8) > 0;
        for (size_t axis = 0; axis < space->velocities; axis++) {
            w->body[space->velocity[axis]][row] = often_between(&random, -3, 3);
            w->body[space->kick[axis]][row] = often_between(&random, -1, 1);
        }
        EACH_COLUMN (k, COLUMNS(BODY_INV_MASS, BODY_INV_INERTIA))
            w->body[k][row] = moves ? random_between(&random, 0.5, 2) : 0;
        EACH_COLUMN (k, COLUMNS(BODY_LINEAR_DAMPING, BODY_MAX_SPIN))
            w->body[k][row] = often_between(&random, 0.5, 8);
        w->body[BODY_LOCKS][row] = random_below(&random, 3) ? 0 : random_below(&random, 64);
    }
    for (size_t row = 0; row < contacts; row++) {
        w->b[row] = (int32_t)random_below(&random, bodies - 4);
        w->a[row] = w->b[row] + 1 + (int32_t)random_below(&random, 4);
        const size_t turn = random_below(&random, space->dimensions);
        for (size_t axis = 0; axis < space->dimensions; axis++) {
            w->contact[space->normal[(axis + turn) % space->dimensions]][row] =
                (const double[]){0.6, -0.8, 0}[axis];
            w->contact[space->arm_a[axis]][row] = random_between(&random, -0.5, 0.5);
            w->contact[space->arm_b[axis]][row] = random_between(&random, -0.5, 0.5);
        }
        EACH_COLUMN (k, COLUMNS(CONTACT_FRICTION, CONTACT_RESTITUTION) | COLUMN(CONTACT_JN))
            w->contact[k][row] = often_between(&random, 0, 1);
        w->contact[CONTACT_SEPARATION][row] = often_between(&random, -0.03, 0.03);
    }
}

/* Gives the solver each exact kernel on each schedule, from index 0 until false. */
static inline bool use_variant(carom_solver *solver, size_t index)
{
    const struct kernel *kernel = kernel_at(index / 3, true);
    if (kernel)
        solver_use(solver, (struct variant){kernel->experiment ? NULL : kernel,
                                            index % 3 ? forced_tiles() : &schedule_colour,
                                            index % 3 == 1 ? 1 : 2, .tile = 30});
    return kernel;
}

#endif
