/* Rigid bodies and contacts in space, from their blocks of M and their columns of H.
 *
 * Siconos gives a body's spin in its own axes, and does not say how the body is turned. With R for
 * that turn and r for a contact's arm, a force F has the moment R'(r x F) in the file. So each of a
 * body's contacts gives one matrix R'[r], its lever, and any one lever gives R, but for a half turn
 * about the arm. */
#include "recovery.h"
#include "suite/formats/tensor.h"

#include <stdlib.h>

enum { SPIN = 3 };

/* What is left of an exact relation after a few steps of arithmetic. */
static const double rounding = 1e-13;

struct matrix_3 {
    double row[3][3];
};

/* A body's turns are tried in this order. The arm points at the other body, or away from it. */
enum { UNTURNED, ARM_TOWARDS, ARM_AWAY, TURNS };

struct own_axes {
    struct matrix_3 turn[TURNS]; /* in the end the first is the body's */
    double misfit[TURNS], longest_arm;
    size_t worst_contact[TURNS];
};

static const struct matrix_3 identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

static void multiply(double product[3], const struct matrix_3 *matrix, const double vector[3])
{
    for (size_t k = 0; k < 3; k++)
        product[k] = dot_of(matrix->row[k], vector);
}

static struct matrix_3 cofactors_of(const struct matrix_3 *matrix)
{
    struct matrix_3 cofactors;
    for (size_t k = 0; k < 3; k++)
        cross_into(cofactors.row[k], matrix->row[(k + 1) % 3], matrix->row[(k + 2) % 3]);
    return cofactors;
}

/* The centre of mass need not be the point whose velocity the file uses. */
static void moment_about_centre(double moment[3], const struct recovery *self, size_t body,
                                const double *load)
{
    const double mass = *block_row(self, body, 0);
    for (size_t k = 0; k < 3; k++)
        moment[k] = load[SPIN + k] - dot_of(block_row(self, body, SPIN + k), load) / mass;
}

/* About the centre of mass, and in the file's axes. */
static struct principal_axes inertia_of(const struct recovery *self, size_t body)
{
    double tensor[TENSOR_ENTRIES], moment[3];
    for (size_t row = 0; row < 3; row++) {
        moment_about_centre(moment, self, body, block_row(self, body, SPIN + row));
        for (size_t column = row; column < 3; column++)
            tensor[tensor_index(row, column)] = moment[column];
    }
    return principal_axes_of(tensor);
}

static bool fit_body(const struct recovery *self, size_t body, struct failure *failure)
{
    const double mass = *block_row(self, body, 0);
    const struct principal_axes inertia = inertia_of(self, body);
    bool fits = mass > 0;
    for (size_t i = 0; i < self->freedoms; i++) {
        const double *row = block_row(self, body, i);
        fits &= i < SPIN || inertia.value[i - SPIN] > 0;
        for (size_t j = 0; j <= i; j++) {
            const double *other = block_row(self, body, j);
            fits &= fabs(row[j] - other[i]) <= FIT * sqrt(fabs(row[i])) * sqrt(fabs(other[j])) &&
                    (i >= SPIN || fabs(row[j] - (i == j ? mass : 0)) <= FIT * mass);
        }
    }
    return fits || FAIL(failure,
                        "M is not a rigid body's at body %zu, from row %zu, where its diagonal "
                        "starts %g, %g, %g and its least inertia is %g; a body has one positive "
                        "mass along x, y and z, and a symmetric, positive definite inertia",
                        body, body * self->freedoms, mass, block_row(self, body, 1)[1],
                        block_row(self, body, 2)[2], least_value(&inertia));
}

/* The directions in which a contact pushes one of its bodies. They need not be at right angles. */
struct frame {
    struct matrix_3 axes, dual; /* axes.row[i] . dual.row[j] is 1 if i == j, and otherwise 0 */
    double squareness;          /* 1 with right angles, and 0 if the axes lie in one plane */
};

static struct frame frame_of(const struct recovery *self, size_t contact, size_t side)
{
    struct frame frame;
    double lengths = 1;
    for (size_t k = 0; k < 3; k++) {
        memcpy(frame.axes.row[k], load_of(self, contact, side, k), sizeof frame.axes.row[k]);
        lengths *= magnitude_of(frame.axes.row[k]);
    }
    frame.dual = cofactors_of(&frame.axes);
    const double volume = dot_of(frame.axes.row[0], frame.dual.row[0]);
    for (size_t k = 0; k < 9; k++)
        frame.dual.row[k / 3][k % 3] /= volume;
    frame.squareness = fabs(volume) / lengths;
    return frame;
}

static const char *find_misfit(const struct recovery *self, size_t contact)
{
    const double least_squareness = 1e-3;
    return frame_of(self, contact, 0).squareness >= least_squareness
               ? NULL
               : "its normal and its two tangents lie in one plane";
}

bool has_skewed_tangents(const struct recovery *self, size_t contact)
{
    const struct matrix_3 axes = frame_of(self, contact, 0).axes;
    bool is_skewed = false;
    for (size_t k = 0; k < 3; k++)
        is_skewed |= fabs(dot_of(axes.row[k], axes.row[(k + 1) % 3])) > FIT ||
                     fabs(magnitude_of(axes.row[k]) - magnitude_of(axes.row[0])) > FIT;
    return is_skewed;
}

struct lever {
    struct matrix_3 moment; /* row k is that of a force along the world's axis k */
    double arm, squareness;
};

static struct lever lever_of(const struct recovery *self, size_t contact, size_t side)
{
    const struct frame frame = frame_of(self, contact, side);
    struct lever lever = {.squareness = frame.squareness};
    for (size_t axis = 0; axis < 3; axis++) {
        double moment[3];
        moment_about_centre(moment, self, self->ends[contact].body[side],
                            load_of(self, contact, side, axis));
        for (size_t k = 0; k < 9; k++)
            lever.moment.row[k / 3][k % 3] += frame.dual.row[axis][k / 3] * moment[k % 3];
    }
    for (size_t k = 0; k < 3; k++)
        lever.arm += dot_of(lever.moment.row[k], lever.moment.row[k]) / 2;
    lever.arm = sqrt(lever.arm);
    return lever;
}

/* Finds the arm that fits best, and returns by what length it misses. */
static double fit_arm(double arm[3], const struct lever *lever, const struct matrix_3 *turn)
{
    double moment[3][3], misfit = 0;
    for (size_t k = 0; k < 3; k++)
        multiply(moment[k], turn, lever->moment.row[k]);
    for (size_t k = 0; k < 3; k++) {
        const size_t p = (k + 1) % 3, q = (k + 2) % 3;
        arm[k] = (moment[p][q] - moment[q][p]) / 2;
        misfit += fabs(moment[k][k]) + fabs(moment[p][q] + moment[q][p]) / 2;
    }
    return isnan(misfit) ? INFINITY : misfit * lever->squareness;
}

static void normalise(double vector[3])
{
    const double length = magnitude_of(vector);
    for (size_t k = 0; k < 3; k++)
        vector[k] /= length;
}

/* The lever's cofactors are r times the arm in the body's own axes, so their largest row gives the
 * latter. That and one moment make the same right-handed frame in both sets of axes. */
static struct matrix_3 turn_of(const struct lever *lever, const double push[3], double towards)
{
    const struct matrix_3 cofactors = cofactors_of(&lever->moment);
    struct matrix_3 own, world, turn = {{{0}}};
    size_t along = 0;
    for (size_t k = 1; k < 3; k++)
        along = magnitude_of(cofactors.row[k]) > magnitude_of(cofactors.row[along]) ? k : along;
    memcpy(own.row[0], cofactors.row[along], sizeof own.row[0]);
    normalise(own.row[0]);
    multiply(world.row[0], &cofactors, own.row[0]);
    normalise(world.row[0]);
    const double sign = dot_of(world.row[0], push) > 0 ? -towards : towards;
    for (size_t k = 0; k < 3; k++) {
        own.row[0][k] *= sign;
        world.row[0][k] *= sign;
    }
    const size_t across = (along + 1) % 3;
    memcpy(own.row[1], lever->moment.row[across], sizeof own.row[1]);
    cross_into(world.row[1], world.row[0], identity.row[across]);
    for (size_t k = 0; k < 2; k++) {
        struct matrix_3 *axes = k ? &own : &world;
        normalise(axes->row[1]);
        cross_into(axes->row[2], axes->row[0], axes->row[1]);
    }
    for (size_t k = 0; k < 3; k++)
        for (size_t entry = 0; entry < 9; entry++)
            turn.row[entry / 3][entry % 3] += world.row[k][entry / 3] * own.row[k][entry % 3];
    return turn;
}

/* The longest arm gives the turn with the least error. */
static void propose_turns(const struct recovery *self, size_t contact, size_t side)
{
    struct own_axes *axes = &self->own_axes[self->ends[contact].body[side]];
    const struct lever lever = lever_of(self, contact, side);
    if (!(lever.arm * lever.squareness > axes->longest_arm))
        return;
    axes->longest_arm = lever.arm * lever.squareness;
    axes->turn[ARM_TOWARDS] = turn_of(&lever, load_of(self, contact, side, 0), 1);
    axes->turn[ARM_AWAY] = turn_of(&lever, load_of(self, contact, side, 0), -1);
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
static bool choose_turn(const struct recovery *self, size_t body, struct failure *failure)
{
    struct own_axes *axes = &self->own_axes[body];
    double size = axes->longest_arm;
    for (size_t k = 0; k < 3; k++)
        size += magnitude_of(block_row(self, body, SPIN + k)) / *block_row(self, body, 0);
    size_t best = UNTURNED;
    for (size_t k = ARM_TOWARDS; k < TURNS; k++)
        if (4 * axes->misfit[k] + rounding * size < axes->misfit[best] ||
            (axes->misfit[k] <= 4 * FIT * size && axes->misfit[best] > 4 * FIT * size))
            best = k;
    axes->turn[UNTURNED] = axes->turn[best];
    return (isfinite(size) && axes->misfit[best] <= 4 * FIT * size) ||
           FAIL(failure,
                "no rigid body gives the rows of H from %zu, those of body %zu: however it is "
                "turned, no arm gives the moments of contact %zu",
                body * self->freedoms, body, axes->worst_contact[best]);
}

static bool fit_axes(struct recovery *self, struct failure *failure)
{
    if (!(self->own_axes = calloc(self->bodies + 1, sizeof *self->own_axes)))
        return FAIL(failure, "out of memory");
    for (size_t body = 0; body < self->bodies; body++)
        self->own_axes[body] = (struct own_axes){.turn = {identity, identity, identity}};
    for (size_t pass = 0; pass < 2; pass++)
        for (size_t contact = 0; contact < self->problem->contacts; contact++)
            for (size_t side = 0; side < self->ends[contact].count; side++)
                (pass == 0 ? propose_turns : judge_turns)(self, contact, side);
    bool good = true;
    for (size_t body = 0; good && body < self->bodies; body++)
        good = choose_turn(self, body, failure);
    return good;
}

static bool describe_body(const struct recovery *self, size_t body, double values[BODY_COLUMNS],
                          double *inertia)
{
    const double *f = self->problem->vector[VECTOR_F] + body * self->freedoms;
    for (size_t k = 0; k < 3; k++)
        values[space_3d.velocity[k]] = f[k] / *block_row(self, body, 0);
    *inertia = 0;
    if (self->freedoms == SPIN)
        return false;
    const struct matrix_3 *turn = &self->own_axes[body].turn[UNTURNED];
    const struct principal_axes own = inertia_of(self, body);
    struct principal_axes world = own;
    double moment[3];
    moment_about_centre(moment, self, body, f);
    *inertia = least_value(&own);
    bool needs_tensor = false;
    for (size_t k = 0; k < 3; k++) {
        multiply(world.axis[k], turn, own.axis[k]);
        for (size_t axis = 0; axis < 3; axis++)
            values[BODY_OMEGA_X + axis] +=
                world.axis[k][axis] * dot_of(own.axis[k], moment) / own.value[k];
        needs_tensor |= own.value[k] - *inertia > rounding * *inertia;
    }
    values[BODY_INV_INERTIA] = 1 / *inertia;
    tensor_inverse(&values[BODY_INV_INERTIA_XX], needs_tensor ? &world : &own);
    return needs_tensor;
}

/* w is a velocity's components along the file's axes, so the dual axes give that velocity. */
static bool describe_contact(const struct recovery *self, size_t contact,
                             double values[CONTACT_COLUMNS])
{
    const struct joined *ends = &self->ends[contact];
    const struct frame frame = frame_of(self, contact, 0);
    const double *w = self->problem->vector[VECTOR_W] + 3 * contact;
    const double length = magnitude_of(frame.axes.row[0]);
    double n[3], across[3], arm[2][3] = {{0}};
    for (size_t k = 0; k < 3; k++)
        n[k] = frame.axes.row[0][k] / length;
    values[CONTACT_BIAS] = w[0] / length;
    bool is_round = true;
    for (size_t side = 0; side < ends->count; side++) {
        const struct lever lever = lever_of(self, contact, side);
        fit_arm(arm[side], &lever, &self->own_axes[ends->body[side]].turn[UNTURNED]);
        cross_into(across, arm[side], n);
        is_round &= magnitude_of(across) <= rounding * lever.arm;
    }
    values[CONTACT_RA] = -dot_of(arm[0], n);
    values[CONTACT_RB] = dot_of(arm[1], n);
    for (size_t k = 0; k < 3; k++) {
        const double surface = w[0] * (n[k] / length - frame.dual.row[0][k]) -
                               w[1] * frame.dual.row[1][k] - w[2] * frame.dual.row[2][k];
        values[space_3d.normal[k]] = n[k];
        values[space_3d.arm_a[k]] = arm[0][k];
        values[space_3d.arm_b[k]] = arm[1][k];
        values[space_3d.surface[k]] = fabs(surface) > rounding * fabs(w[0]) ? surface : 0;
    }
    return is_round;
}

const struct rigid_fit rigid_fit_3d = {fit_body, find_misfit, fit_axes, describe_contact,
                                       describe_body};
