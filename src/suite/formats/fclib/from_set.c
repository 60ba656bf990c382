#include "from_set.h"

#include "suite/util/free_memory.h"
#include "suite/verify/posed_contact.h"
#include "suite/verify/reference_contact.h"

#include <stdlib.h>

enum { BODY_FREEDOMS = 3, CONTACT_AXES = 2 };

/* Siconos's tangent, (-ny, nx), is the opposite of the law's. */
static const double axis_sign[CONTACT_AXES] = {1, -1};

struct statement {
    struct global_problem *problem;
    const struct set *set;
    const struct solution *solution;
    double bounce_below;
    uint32_t *first_row; /* of each body that is not fixed */
};

static bool joins_fixed_bodies(const struct set *set, size_t row)
{
    return set_is_fixed(set, set->a[row]) && set_is_fixed(set, set->b[row]);
}

/* M cannot be infinite. A locked axis gets a mass of 1, and stays out of H, so nothing moves it. */
static bool add_body(const struct statement *self, size_t body, struct failure *failure)
{
    const struct set *set = self->set;
    struct global_problem *problem = self->problem;
    double kicked[VELOCITIES];
    reference_initial(set, body, true, kicked);
    bool good = true;
    for (size_t axis = 0; good && axis < BODY_FREEDOMS; axis++) {
        const uint32_t row = self->first_row[body] + (uint32_t)axis;
        const double inverse = reference_inverse_mass(set, body, axis),
                     mass = inverse > 0 ? 1 / inverse : 1;
        good = matrix_add(&problem->m, row, row, mass, failure) &&
               vector_put(problem, VECTOR_F, row, mass * kicked[axis], failure);
        if (self->solution)
            problem->v[row] = reals_at(self->solution->velocity[axis], body);
    }
    return good;
}

/* What a locked axis adds to the relative velocity is a constant, and goes into w. */
static bool add_column(const struct statement *self, const struct posed_contact *c, size_t row,
                       size_t column, struct failure *failure)
{
    const struct set *set = self->set;
    const size_t along = column % CONTACT_AXES;
    const double sign = axis_sign[along];
    double w = c->offset[along];
    bool good = true;
    for (size_t side = 0; side < 2; side++) {
        const size_t body = c->body[side];
        for (size_t axis = 0; good && axis < BODY_FREEDOMS; axis++) {
            const double h = c->h[side][along][axis];
            if (reference_inverse_mass(set, body, axis) > 0)
                good = matrix_add(&self->problem->h, self->first_row[body] + (int64_t)axis,
                                  (int64_t)column, sign * h, failure);
            else
                w += h * reals_at(set->body[axis], body);
        }
    }
    if (self->solution)
        self->problem->r[column] = sign * reals_at(self->solution->impulse[along], row) + 0.0;
    return good && vector_put(self->problem, VECTOR_W, column, sign * w + 0.0, failure);
}

static bool add_contact(const struct statement *self, size_t row, size_t contact,
                        struct failure *failure)
{
    const struct posed_contact c = pose_contact(self->set, self->bounce_below, row);
    for (size_t side = 0; side < 2; side++)
        if (set_body_value(self->set, BODY_INV_MASS, c.body[side]) == 0 &&
            !set_is_fixed(self->set, c.body[side]))
            return FAIL(failure,
                        "body %zu, of contact %zu, turns on an axle, and a global problem of free "
                        "bodies has none; give it a finite mass, or an infinite inertia",
                        c.body[side], row);
    return add_column(self, &c, row, CONTACT_AXES * contact, failure) &&
           add_column(self, &c, row, CONTACT_AXES * contact + 1, failure) &&
           vector_put(self->problem, VECTOR_MU, contact, c.friction, failure);
}

static bool make_room(const struct statement *self, struct failure *failure)
{
    const struct set *set = self->set;
    struct global_problem *problem = self->problem;
    size_t rows = 0;
    for (size_t body = 0; body < set->bodies; body++) {
        self->first_row[body] = (uint32_t)rows;
        rows += set_is_fixed(set, body) ? 0 : BODY_FREEDOMS;
    }
    for (size_t row = 0; row < set->contacts; row++)
        problem->contacts += !joins_fixed_bodies(set, row);
    const size_t columns = CONTACT_AXES * problem->contacts;
    const size_t entries = rows + columns * 2 * BODY_FREEDOMS;
    /* Twice over, for growth and for the copy that is written. */
    bool good =
        matrix_set_size(&problem->m, (int64_t)rows, (int64_t)rows, failure) &&
        matrix_set_size(&problem->h, (int64_t)rows, (int64_t)columns, failure) &&
        free_memory_allows(2.0 * (double)entries * sizeof(struct entry), "M and H", failure);
    for (size_t k = 0; good && k < PROBLEM_VECTORS; k++)
        good = vector_create(&problem->vector[k], vector_length(problem, k), failure);
    return good && (!self->solution || (vector_create(&problem->v, rows, failure) &&
                                        vector_create(&problem->u, columns, failure) &&
                                        vector_create(&problem->r, columns, failure)));
}

static void find_u(const struct global_problem *problem)
{
    for (size_t k = 0; k < problem->h.columns; k++)
        problem->u[k] = problem->vector[VECTOR_W][k];
    for (size_t k = 0; k < problem->h.count; k++) {
        const struct entry e = problem->h.entries[k];
        problem->u[e.column] += e.value * problem->v[e.row];
    }
}

bool problem_from_set(struct global_problem *problem, const struct set *set, double bounce_below,
                      const struct solution *solution, struct failure *failure)
{
    if (set_is_step(set))
        return FAIL(failure, "the set is a soft step, and FCLIB holds only rigid problems; write "
                             "it as a folder or as .h5");
    if (set->is_3d)
        return FAIL(failure, "a 3D set cannot be written as FCLIB yet");
    problem->dimension = 2;
    const struct statement self = {problem, set, solution, bounce_below,
                                   calloc(set->bodies + 1, sizeof *self.first_row)};
    bool good = self.first_row ? make_room(&self, failure) : FAIL(failure, "out of memory");
    for (size_t body = 0; good && body < set->bodies; body++)
        good = set_is_fixed(set, body) || add_body(&self, body, failure);
    for (size_t row = 0, contact = 0; good && row < set->contacts; row++)
        good = joins_fixed_bodies(set, row) || add_contact(&self, row, contact++, failure);
    if (good && solution)
        find_u(problem);
    free(self.first_row);
    return good;
}
