/* Rigid bodies and contacts in space, from their blocks of M and their columns of H.
 *
 * Siconos gives a body's spin in its own axes, and does not say how the body is turned. With R for
 * that turn and r for a contact's arm, a force F has the moment R'(r x F) in the file. So each of a
 * body's contacts gives one matrix R'[r], its lever, and any one lever gives R, but for a half turn
 * about the arm. */
#include "recovery.h"

enum { SPIN = 3 };

/* What is left of an exact relation after a few steps of arithmetic. */
static const double rounding = 1e-13;

struct matrix_3 {
    struct vector row[3];
};

/* A body's turns are tried in this order. The arm points at the other body, or away from it. */
enum { UNTURNED, ARM_TOWARDS, ARM_AWAY, TURNS };

struct own_axes {
    struct matrix_3 turn[TURNS]; /* in the end the first is the body's */
    double misfit[TURNS], longest_arm;
    size_t worst_contact[TURNS];
};

static struct vector multiply(const struct matrix_3 *m, struct vector v)
{
    return (struct vector){dot(m->row[0], v), dot(m->row[1], v), dot(m->row[2], v)};
}

static struct matrix_3 cofactors_of(const struct matrix_3 *matrix)
{
    const struct vector *row = matrix->row;
    return (struct matrix_3){{cross(row[1], row[2]), cross(row[2], row[0]), cross(row[0], row[1])}};
}

/* The transpose of `a`, times `b`. */
static struct matrix_3 transpose_times(const struct matrix_3 *a, const struct matrix_3 *b)
{
    struct matrix_3 product = {{ORIGIN, ORIGIN, ORIGIN}};
    for (size_t row = 0; row < 3; row++)
        for (size_t k = 0; k < 3; k++)
            product.row[row] = plus_times(product.row[row], component(a->row[k], row), b->row[k]);
    return product;
}

/* The centre of mass need not be the point whose velocity the file uses. */
static struct vector moment_about_centre(const struct recovery *self, size_t body,
                                         const double *load)
{
    struct matrix_3 coupling;
    for (size_t k = 0; k < 3; k++)
        coupling.row[k] = vector_from(block_row(self, body, SPIN + k));
    return minus(vector_from(load + SPIN),
                 divided(multiply(&coupling, vector_from(load)), *block_row(self, body, 0)));
}

/* About the centre of mass, and in the file's axes. */
static struct principal_axes inertia_of(const struct recovery *self, size_t body)
{
    double tensor[TENSOR_ENTRIES];
    for (size_t row = 0; row < 3; row++) {
        const struct vector moment =
            moment_about_centre(self, body, block_row(self, body, SPIN + row));
        for (size_t column = row; column < 3; column++)
            tensor[tensor_index(row, column)] = component(moment, column);
    }
    return principal_axes_of(tensor);
}

static double least_inertia(const struct recovery *self, size_t body)
{
    const struct principal_axes axes = inertia_of(self, body);
    return least_value(&axes);
}

/* The directions in which a contact pushes one of its bodies. In a file of six digits they are only
 * nearly at right angles. */
struct frame {
    struct matrix_3 axes, dual; /* axes.row[i] . dual.row[j] is 1 if i == j, and otherwise 0 */
    double squareness;          /* 1 with right angles, and 0 if the axes lie in one plane */
};

static struct frame frame_of(const struct recovery *self, size_t contact, size_t side)
{
    struct frame frame;
    struct vector *axes = frame.axes.row;
    for (size_t k = 0; k < 3; k++)
        axes[k] = vector_from(load_of(self, contact, side, k));
    frame.dual = cofactors_of(&frame.axes);
    const double volume = dot(axes[0], frame.dual.row[0]);
    for (size_t k = 0; k < 3; k++)
        frame.dual.row[k] = divided(frame.dual.row[k], volume);
    frame.squareness = fabs(volume) / (norm(axes[0]) * norm(axes[1]) * norm(axes[2]));
    return frame;
}

/* Skewed tangents make the cone of friction an ellipse, which no contact of a set has. */
static const char *find_misfit(const struct recovery *self, size_t contact)
{
    const struct matrix_3 axes = frame_of(self, contact, 0).axes;
    for (size_t k = 0; k < 3; k++)
        if (!(fabs(dot(axes.row[k], axes.row[(k + 1) % 3])) <= FIT &&
              fabs(norm(axes.row[k]) - norm(axes.row[0])) <= FIT))
            return "its tangents are not unit vectors at right angles to the normal";
    return NULL;
}

struct lever {
    struct matrix_3 moment; /* row k is that of a force along the world's axis k */
    double arm, squareness;
};

static struct lever lever_of(const struct recovery *self, size_t contact, size_t side)
{
    const struct frame frame = frame_of(self, contact, side);
    struct matrix_3 moments;
    for (size_t axis = 0; axis < 3; axis++)
        moments.row[axis] = moment_about_centre(self, self->ends[contact].body[side],
                                                load_of(self, contact, side, axis));
    struct lever lever = {transpose_times(&frame.dual, &moments), 0, frame.squareness};
    for (size_t k = 0; k < 3; k++)
        lever.arm += dot(lever.moment.row[k], lever.moment.row[k]) / 2;
    lever.arm = sqrt(lever.arm);
    return lever;
}

/* Finds the arm that fits best, and returns by what length it misses. */
static double fit_arm(double arm[3], const struct lever *lever, const struct matrix_3 *turn)
{
    double moment[3][3], misfit = 0;
    for (size_t k = 0; k < 3; k++)
        vector_into(moment[k], multiply(turn, lever->moment.row[k]));
    for (size_t k = 0; k < 3; k++) {
        const size_t p = (k + 1) % 3, q = (k + 2) % 3;
        arm[k] = (moment[p][q] - moment[q][p]) / 2;
        misfit += fabs(moment[k][k]) + fabs(moment[p][q] + moment[q][p]) / 2;
    }
    return isnan(misfit) ? INFINITY : misfit * lever->squareness;
}

static struct vector direction_of(struct vector v)
{
    return divided(v, norm(v));
}

static struct matrix_3 right_handed(struct vector first, struct vector second)
{
    return (struct matrix_3){{first, direction_of(second), cross(first, direction_of(second))}};
}

/* The lever's cofactors are r times the arm in the body's own axes, so their largest row gives the
 * latter. That and one moment make the same right-handed frame in both sets of axes. */
static struct matrix_3 turn_of(const struct lever *lever, struct vector push, double towards)
{
    const struct matrix_3 cofactors = cofactors_of(&lever->moment);
    size_t along = 0;
    for (size_t k = 1; k < 3; k++)
        along = norm(cofactors.row[k]) > norm(cofactors.row[along]) ? k : along;
    const size_t across = (along + 1) % 3;
    const struct vector own_arm = direction_of(cofactors.row[along]),
                        arm = direction_of(multiply(&cofactors, own_arm));
    const double sign = dot(arm, push) > 0 ? -towards : towards;
    const struct matrix_3 own = right_handed(times(own_arm, sign), lever->moment.row[across]),
                          world = right_handed(times(arm, sign),
                                               cross(times(arm, sign), unit_along(across)));
    return transpose_times(&world, &own);
}

/* The longest arm gives the turn with the least error. */
static void propose_turns(const struct recovery *self, size_t contact, size_t side)
{
    struct own_axes *axes = &self->own_axes[self->ends[contact].body[side]];
    const struct lever lever = lever_of(self, contact, side);
    const struct vector push = vector_from(load_of(self, contact, side, 0));
    if (!(lever.arm * lever.squareness > axes->longest_arm))
        return;
    axes->longest_arm = lever.arm * lever.squareness;
    axes->turn[ARM_TOWARDS] = turn_of(&lever, push, 1);
    axes->turn[ARM_AWAY] = turn_of(&lever, push, -1);
}

static void judge_turns(const struct recovery *self, size_t contact, size_t side)
{
    struct own_axes *axes = &self->own_axes[self->ends[contact].body[side]];
    const struct lever lever = lever_of(self, contact, side);
    for (size_t k = 0; k < TURNS; k++) {
        double arm[3];
        const double misfit = fit_arm(arm, &lever, &axes->turn[k]);
        axes->worst_contact[k] = misfit > axes->misfit[k] ? contact : axes->worst_contact[k];
        axes->misfit[k] = fmax(axes->misfit[k], misfit);
    }
}

/* A later turn must fit clearly better, or rounding would choose between two that both fit. */
static void choose_turn(const struct recovery *self, size_t body)
{
    struct own_axes *axes = &self->own_axes[body];
    double size = axes->longest_arm;
    for (size_t k = 0; k < 3; k++)
        size += norm(vector_from(block_row(self, body, SPIN + k))) / *block_row(self, body, 0);
    size_t best = UNTURNED;
    for (size_t k = ARM_TOWARDS; k < TURNS; k++)
        if (4 * axes->misfit[k] + rounding * size < axes->misfit[best] ||
            (axes->misfit[k] <= 4 * FIT * size && axes->misfit[best] > 4 * FIT * size))
            best = k;
    axes->turn[UNTURNED] = axes->turn[best];
    if (!(isfinite(size) && axes->misfit[best] <= 4 * FIT * size))
        FAIL_PROBLEM(&self->problem,
                     "no rigid body gives the rows of H from %zu, those of body %zu: however it is "
                     "turned, no arm gives the moments of contact %zu",
                     body * self->freedoms, body, axes->worst_contact[best]);
}

static void fit_axes(struct recovery *self)
{
    const struct matrix_3 identity = {{unit_along(0), unit_along(1), unit_along(2)}};
    self->own_axes = problem_make_room(&self->problem, NULL, self->bodies, sizeof *self->own_axes);
    if (!self->own_axes)
        return;
    for (size_t body = 0; body < self->bodies; body++)
        self->own_axes[body] = (struct own_axes){.turn = {identity, identity, identity}};
    for (size_t pass = 0; pass < 2; pass++)
        for (size_t contact = 0; contact < self->problem.contacts; contact++)
            for (size_t side = 0; side < self->ends[contact].count; side++)
                (pass == 0 ? propose_turns : judge_turns)(self, contact, side);
    for (size_t body = 0; body < self->bodies; body++)
        choose_turn(self, body);
}

static bool describe_body(const struct recovery *self, size_t body, double values[BODY_COLUMNS])
{
    const double *f = self->problem.vector[VECTOR_F] + body * self->freedoms;
    for (size_t k = 0; k < 3; k++)
        values[space_3d.velocity[k]] = f[k] / *block_row(self, body, 0);
    if (self->freedoms == SPIN)
        return false;
    const struct principal_axes own = inertia_of(self, body);
    const struct vector moment = moment_about_centre(self, body, f);
    struct principal_axes world = own;
    const double least = least_value(&own);
    bool needs_tensor = false;
    for (size_t k = 0; k < 3; k++) {
        const struct vector axis = vector_from(own.axis[k]);
        vector_into(world.axis[k], multiply(&self->own_axes[body].turn[UNTURNED], axis));
        for (size_t along = 0; along < 3; along++)
            values[BODY_OMEGA_X + along] += world.axis[k][along] * dot(axis, moment) / own.value[k];
        needs_tensor |= own.value[k] - least > rounding * least;
    }
    values[BODY_INV_INERTIA] = 1 / least;
    tensor_inverse(&values[BODY_INV_INERTIA_XX], needs_tensor ? &world : &own);
    return needs_tensor;
}

/* w is a velocity's components along the file's axes, so the dual axes give that velocity. */
static bool describe_contact(const struct recovery *self, size_t contact,
                             double values[CONTACT_COLUMNS])
{
    const struct joined *ends = &self->ends[contact];
    const struct frame frame = frame_of(self, contact, 0);
    const double *w = self->problem.vector[VECTOR_W] + 3 * contact,
                 length = norm(frame.axes.row[0]);
    const struct vector n = divided(frame.axes.row[0], length), *dual = frame.dual.row;
    const struct vector surface =
        minus(minus(times(minus(divided(n, length), dual[0]), w[0]), times(dual[1], w[1])),
              times(dual[2], w[2]));
    double arm[2][3] = {{0}};
    bool is_round = true;
    for (size_t side = 0; side < ends->count; side++) {
        const struct lever lever = lever_of(self, contact, side);
        fit_arm(arm[side], &lever, &self->own_axes[ends->body[side]].turn[UNTURNED]);
        is_round &= norm(cross(vector_from(arm[side]), n)) <= rounding * lever.arm;
    }
    values[CONTACT_BIAS] = w[0] / length;
    values[CONTACT_RA] = -dot(vector_from(arm[0]), n);
    values[CONTACT_RB] = dot(vector_from(arm[1]), n);
    for (size_t k = 0; k < 3; k++) {
        const double speed = component(surface, k);
        values[space_3d.normal[k]] = component(n, k);
        values[space_3d.arm_a[k]] = arm[0][k];
        values[space_3d.arm_b[k]] = arm[1][k];
        values[space_3d.surface[k]] = fabs(speed) > rounding * fabs(w[0]) ? speed : 0;
    }
    return is_round;
}

const struct rigid_fit rigid_fit_3d = {&space_3d,        least_inertia, find_misfit,
                                       describe_contact, describe_body, fit_axes};
