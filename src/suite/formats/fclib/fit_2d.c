/* Rigid bodies and contacts in the plane, from their blocks of M and their columns of H. */
#include "recovery.h"

enum { X, Y, SPIN };
enum { NORMAL, TANGENT, AXES };

/* Its centre of mass need not be the point whose velocity the file uses. */
struct body {
    double mass, inertia, centre[2];
};

static struct body body_of(const struct recovery *self, size_t body)
{
    const double *x = block_row(self, body, X), *y = block_row(self, body, Y);
    struct body found = {.mass = x[X], .centre = {y[SPIN] / x[X], -x[SPIN] / x[X]}};
    found.inertia =
        block_row(self, body, SPIN)[SPIN] - found.centre[X] * y[SPIN] + found.centre[Y] * x[SPIN];
    return found;
}

static double least_inertia(const struct recovery *self, size_t body)
{
    return body_of(self, body).inertia;
}

static const char *find_misfit(const struct recovery *self, size_t contact)
{
    const double *n = load_of(self, contact, 0, NORMAL), *t = load_of(self, contact, 0, TANGENT);
    if (!(fabs(hypot(t[X], t[Y]) - hypot(n[X], n[Y])) <= FIT))
        return "its tangent is not of length 1";
    if (!(fabs(n[X] * t[X] + n[Y] * t[Y]) <= FIT))
        return "its tangent is not at right angles to its normal";
    return NULL;
}

static double moment_about_centre(const struct body *body, const double *load)
{
    return load[SPIN] - (body->centre[X] * load[Y] - body->centre[Y] * load[X]);
}

static bool describe_body(const struct recovery *self, size_t row, double values[BODY_COLUMNS])
{
    const struct body body = body_of(self, row);
    const double *f = self->problem.vector[VECTOR_F] + row * self->freedoms;
    values[BODY_VX] = f[X] / body.mass;
    values[BODY_VY] = f[Y] / body.mass;
    if (self->freedoms > SPIN) {
        values[BODY_OMEGA] = moment_about_centre(&body, f) / body.inertia;
        values[BODY_INV_INERTIA] = 1 / body.inertia;
    }
    return false;
}

/* Dividing a contact's columns and its w by one length changes no velocity. */
static bool describe_contact(const struct recovery *self, size_t contact,
                             double values[CONTACT_COLUMNS])
{
    const struct joined *ends = &self->ends[contact];
    const double *n = load_of(self, contact, 0, NORMAL), *t = load_of(self, contact, 0, TANGENT);
    const double *w = self->problem.vector[VECTOR_W] + AXES * contact;
    const double length = hypot(n[X], n[Y]), nx = n[X] / length, ny = n[Y] / length;
    const double scale[AXES] = {length, copysign(length, t[X] * n[Y] - t[Y] * n[X])};
    double moment[2][AXES] = {{0}}; /* an and at, then bn and bt, in docs/law.md */
    for (size_t k = 0; k < ends->count; k++) {
        const struct body body = body_of(self, ends->body[k]);
        for (size_t axis = 0; axis < AXES; axis++)
            moment[k][axis] = moment_about_centre(&body, load_of(self, contact, k, axis)) /
                              (k == 0 ? scale[axis] : -scale[axis]);
    }
    const double *a = moment[0], *b = moment[1];
    values[CONTACT_NX] = nx;
    values[CONTACT_NY] = ny;
    values[CONTACT_RA] = a[TANGENT];
    values[CONTACT_RB] = -b[TANGENT];
    values[CONTACT_RAX] = a[NORMAL] * ny - a[TANGENT] * nx;
    values[CONTACT_RAY] = -a[NORMAL] * nx - a[TANGENT] * ny;
    values[CONTACT_RBX] = b[NORMAL] * ny - b[TANGENT] * nx;
    values[CONTACT_RBY] = -b[NORMAL] * nx - b[TANGENT] * ny;
    values[CONTACT_BIAS] = w[NORMAL] / scale[NORMAL];
    values[CONTACT_SURFACE_SPEED] = -w[TANGENT] / scale[TANGENT];
    return a[NORMAL] == 0 && b[NORMAL] == 0;
}

const struct rigid_fit rigid_fit_2d = {&space_2d,        least_inertia, find_misfit,
                                       describe_contact, describe_body, NULL};
