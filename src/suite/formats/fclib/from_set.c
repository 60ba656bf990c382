/* States a set as one of FCLIB's problems. */
#include "problem.h"

#include "suite/util/vector_3d.h"
#include "suite/verify/local_form.h"
#include "suite/verify/posed_contact.h"
#include "suite/verify/reference_contact.h"

#include <float.h>

struct statement {
    struct fclib_problem *problem;
    const struct set *set;
    const struct solution *solution;
    double bounce_below;
    uint32_t *first_row; /* of each body that is not fixed */
};

static bool joins_fixed_bodies(const struct set *set, size_t row)
{
    return set_is_fixed(set, set->a[row]) && set_is_fixed(set, set->b[row]);
}

/* What turns one of the law's axes into the file's. The law takes a normal as it stands, rounded to
 * single precision perhaps, but the file's must have a length of 1. Siconos's tangent in 2D,
 * (-ny, nx), is the opposite of the law's. In 3D the frame is that of the first body in M, as it is
 * when the file is read, so that a solution holds for the file that was solved. */
static double axis_scale(const struct set *set, const struct posed_contact *c, size_t along)
{
    double square = 0;
    for (size_t axis = 0; axis < set_space(set)->dimensions; axis++)
        square += c->h[0][0][axis] * c->h[0][0][axis];
    const bool b_is_first = !set_is_fixed(set, c->body[1]) &&
                            (c->body[1] < c->body[0] || set_is_fixed(set, c->body[0]));
    const double length = fabs(square - 1) > 4 * DBL_EPSILON ? sqrt(square) : 1;
    return (along == 1 && (set->space == SPACE_2D || b_is_first) ? -1 : 1) / length;
}

/* M cannot be infinite. A locked axis gets a mass of 1, and stays out of H, so nothing moves it. */
struct masses {
    double mass, inertia[TENSOR_ENTRIES];
    size_t locked_spins;
    bool moves;
};

static struct masses masses_of(const struct set *set, size_t body)
{
    const double inverse = set_body_value(set, BODY_INV_MASS, body);
    struct masses masses = {.mass = inverse > 0 ? 1 / inverse : 1, .moves = inverse > 0};
    double tensor[TENSOR_ENTRIES];
    set_inv_inertia(set, body, tensor);
    struct principal_axes axes = principal_axes_of(tensor);
    const double rounding =
        tensor[3] != 0 || tensor[4] != 0 || tensor[5] != 0
            ? 4 * precision_epsilon(set->precision) * (tensor[0] + tensor[1] + tensor[2])
            : 0;
    for (size_t k = 0; k < 3; k++) {
        const bool is_locked = axes.value[k] <= rounding;
        masses.locked_spins += is_locked && k < set_space(set)->spins;
        axes.value[k] = is_locked ? 1 : axes.value[k];
    }
    tensor_inverse(masses.inertia, &axes);
    return masses;
}

static void add_body(const struct statement *self, size_t body)
{
    const struct space *space = set_space(self->set);
    const struct masses masses = masses_of(self->set, body);
    const size_t first = self->first_row[body], spin = space->dimensions;
    struct fclib_problem *problem = self->problem;
    double kicked[MOST_VELOCITIES];
    reference_initial(self->set, body, true, kicked);
    for (size_t i = 0; i < space->velocities; i++) {
        double momentum = -0.0; /* which adds nothing, even to -0 */
        for (size_t j = MIN(i, spin); j < (i < spin ? i + 1 : space->velocities); j++) {
            const double m =
                i < spin ? masses.mass : masses.inertia[tensor_index(i - spin, j - spin)];
            momentum += m * kicked[j];
            matrix_add(problem, &problem->m, (int64_t)(first + i), (int64_t)(first + j), m);
        }
        problem->vector[VECTOR_F][first + i] = momentum;
        if (self->solution)
            problem->vector[VECTOR_V][first + i] = reals_at(self->solution->velocity[i], body);
    }
}

/* What a locked axis adds to the relative velocity is a constant, and goes into w. */
static void add_column(const struct statement *self, const struct posed_contact *c, size_t column)
{
    const struct set *set = self->set;
    const struct space *space = set_space(set);
    const size_t along = column % space->dimensions;
    const double scale = axis_scale(set, c, along);
    double w = c->offset[along];
    for (size_t side = 0; side < 2; side++) {
        const size_t body = c->body[side];
        for (size_t axis = 0; axis < space->velocities; axis++) {
            const double h = c->h[side][along][axis];
            if (reference_inverse_mass(set, body, axis) > 0)
                matrix_add(self->problem, &self->problem->h, self->first_row[body] + (int64_t)axis,
                           (int64_t)column, scale * h);
            else
                w += h * set_body_value(set, space->velocity[axis], body);
        }
    }
    self->problem->vector[VECTOR_W][column] = scale * w + 0.0;
}

static void check_is_free(const struct statement *self, size_t body, size_t row)
{
    if (set_is_fixed(self->set, body))
        return;
    const struct masses masses = masses_of(self->set, body);
    if (!masses.moves)
        FAIL_PROBLEM(self->problem,
                     "body %zu, of contact %zu, turns on an axle, and a global problem of free "
                     "bodies has none; give it a finite mass, or an infinite inertia",
                     body, row);
    if (masses.locked_spins % set_space(self->set)->spins != 0)
        FAIL_PROBLEM(self->problem,
                     "body %zu, of contact %zu, can turn about some axes only, which a free body "
                     "cannot; lock all three, or none",
                     body, row);
}

static void add_contact(const struct statement *self, size_t row, size_t contact)
{
    const struct posed_contact c = pose_contact(self->set, self->bounce_below, row);
    const size_t dimension = self->problem->dimension;
    check_is_free(self, c.body[0], row);
    check_is_free(self, c.body[1], row);
    for (size_t k = 0; k < dimension; k++)
        add_column(self, &c, dimension * contact + k);
    self->problem->vector[VECTOR_MU][contact] = c.friction;
    if (!self->solution)
        return;
    double impulse[MOST_IMPULSES], *r = &self->problem->vector[VECTOR_R][dimension * contact];
    for (size_t k = 0; k < set_space(self->set)->impulses; k++)
        impulse[k] = reals_at(self->solution->impulse[k], row);
    pose_impulse(self->set, &c, impulse, r);
    for (size_t k = 0; k < dimension; k++)
        r[k] = r[k] / axis_scale(self->set, &c, k) + 0.0;
}

static void state_global(struct fclib_problem *problem, const struct set *set, double bounce_below,
                         const struct solution *solution)
{
    const struct statement self = {problem, set, solution, bounce_below,
                                   problem_make_room(problem, NULL, set->bodies, sizeof(uint32_t))};
    int64_t rows = 0;
    for (size_t body = 0; self.first_row && body < set->bodies; body++) {
        self.first_row[body] = (uint32_t)rows;
        rows += set_is_fixed(set, body) ? 0 : (int64_t)set_space(set)->velocities;
    }
    for (size_t row = 0; row < set->contacts; row++)
        problem->contacts += !joins_fixed_bodies(set, row);
    problem->dimension = set_space(set)->dimensions;
    matrix_set_size(problem, &problem->m, rows, rows);
    matrix_set_size(problem, &problem->h, rows, (int64_t)(problem->dimension * problem->contacts));
    for (size_t k = 0; k < (solution ? VECTORS : PROBLEM_VECTORS); k++)
        if (problem_has(problem, k) && k != VECTOR_U)
            problem->vector[k] =
                problem_make_room(problem, NULL, vector_length(problem, k), sizeof(double));
    for (size_t body = 0; !has_failed(problem->fault) && body < set->bodies; body++)
        if (!set_is_fixed(set, body))
            add_body(&self, body);
    for (size_t row = 0, contact = 0; !has_failed(problem->fault) && row < set->contacts; row++)
        if (!joins_fixed_bodies(set, row))
            add_contact(&self, row, contact++);
    for (size_t k = 0; k < PROBLEM_VECTORS; k++)
        vector_check(problem, k);
    if (solution)
        problem_find_u(problem);
    free(self.first_row);
}

static bool is_compliant(const struct set *set)
{
    bool any = false;
    for (size_t row = 0; row < set->contacts; row++)
        any |= set_contact_value(set, CONTACT_COMPLIANCE, row) > 0;
    return any;
}

/* Gives a set's local form the frames and the rows that its global one would have. A contact
 * between fixed bodies has only its own block, and stays if it is compliant. */
static void reframe(struct fclib_problem *problem, struct set *local, const struct set *set,
                    double bounce_below)
{
    const struct local_problem *w = &local->local;
    const size_t d = set_space(set)->dimensions;
    g_autofree double *scale = problem_make_room(problem, NULL, d * set->contacts, sizeof *scale);
    g_autofree uint32_t *place = problem_make_room(problem, NULL, set->contacts + 1, sizeof *place);
    if (!scale || !place)
        return;
    for (size_t row = 0; row < set->contacts; row++) {
        const struct posed_contact c = pose_contact(set, bounce_below, row);
        for (size_t k = 0; k < d; k++)
            scale[d * row + k] = axis_scale(set, &c, k);
        place[row + 1] = place[row] + (!joins_fixed_bodies(set, row) ||
                                       set_contact_value(set, CONTACT_COMPLIANCE, row) > 0);
    }
    for (size_t row = 0, from = 0, to = 0; row < set->contacts; row++) {
        const size_t end = w->starts[row + 1], own = place[row];
        for (; place[row + 1] > own && from < end; from++, to++) {
            const size_t column = w->block_columns[from];
            for (size_t k = 0; k < d * d; k++)
                reals_put(w->entries, to * d * d + k,
                          scale[d * row + k / d] * local_entry(local, from, k / d, k % d) *
                              scale[d * column + k % d]);
            w->block_columns[to] = place[column];
        }
        from = end;
        w->starts[own + 1] = to;
        for (size_t k = 0; k < d; k++) {
            reals_put(w->q, d * own + k, reals_at(w->q, d * row + k) * scale[d * row + k] + 0.0);
            reals_put(w->r, d * own + k, reals_at(w->r, d * row + k) / scale[d * row + k] + 0.0);
        }
        reals_put(local->contact[CONTACT_FRICTION], own,
                  set_contact_value(local, CONTACT_FRICTION, row));
    }
    local->contacts = place[set->contacts];
}

static void state_local_form(struct fclib_problem *problem, const struct set *set,
                             double bounce_below, const struct solution *solution)
{
    struct set started = *set, local; /* the first borrows every column */
    for (size_t k = 0; solution && k < set_space(set)->impulses; k++)
        started.contact[set_space(set)->impulse[k]] = solution->impulse[k];
    if (local_form_in(PRECISION_DOUBLE, &local, &started, bounce_below, problem->fault)) {
        reframe(problem, &local, set, bounce_below);
        problem_from_local(problem, &local, solution ? local.local.r : NO_REALS);
    }
    set_release(&local);
}

void problem_from_set(struct fclib_problem *problem, const struct set *set, double bounce_below,
                      const struct solution *solution)
{
    if (procedure_of(set)->moves)
        FAIL_PROBLEM(problem, "the set is a soft step, and FCLIB holds only rigid problems; write "
                              "it as a folder or as .h5");
    else if (procedure_of(set)->is_local)
        problem_from_local(problem, set, solution ? solution->r : NO_REALS);
    else
        (is_compliant(set) ? state_local_form : state_global)(problem, set, bounce_below, solution);
}
