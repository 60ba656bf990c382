#include "to_set.h"

#include "suite/util/free_memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Siconos prints a sparse matrix to 6 digits. */
static const double fit = 1e-5;
/* A normal's length may be as far from 1 as the library lets it be, for it divides out exactly. */
static const double length_fit = 1.1e-4;

enum { X, Y, SPIN };
enum { NORMAL, TANGENT };

/* A body's block of M. Its centre of mass need not be the point whose velocity the file uses. */
struct block {
    double m[BODY_FREEDOMS][BODY_FREEDOMS];
    double inertia, centre[2];
};

/* A contact's two columns of H, at each of its bodies in ascending order. */
struct jacobian {
    uint32_t bodies, body[2];
    struct side {
        double axis[CONTACT_AXES][BODY_FREEDOMS];
    } side[2];
};

struct recovery {
    const struct global_problem *problem;
    size_t freedoms, bodies; /* 2 freedoms make a point mass, which cannot turn */
    struct block *blocks;
    struct jacobian *jacobians;
};

static bool split_block(struct block *block, size_t freedoms)
{
    const double mass = block->m[X][X];
    const double slack = fit * sqrt(fabs(mass)) * sqrt(fabs(block->m[SPIN][SPIN]));
    block->centre[X] = block->m[Y][SPIN] / mass;
    block->centre[Y] = -block->m[X][SPIN] / mass;
    block->inertia = block->m[SPIN][SPIN] - block->centre[X] * block->m[Y][SPIN] +
                     block->centre[Y] * block->m[X][SPIN];
    return mass > 0 && fabs(block->m[Y][Y] - mass) <= fit * mass &&
           fabs(block->m[X][Y]) + fabs(block->m[Y][X]) <= fit * mass &&
           fabs(block->m[X][SPIN] - block->m[SPIN][X]) <= slack &&
           fabs(block->m[Y][SPIN] - block->m[SPIN][Y]) <= slack &&
           (freedoms < BODY_FREEDOMS || block->inertia > 0);
}

static bool gather_blocks(const struct recovery *self, struct failure *failure)
{
    const struct matrix *m = &self->problem->m;
    const size_t freedoms = self->freedoms;
    for (size_t k = 0; k < m->count; k++) {
        const struct entry e = m->entries[k];
        if (e.row / freedoms != e.column / freedoms)
            return FAIL(failure,
                        "M couples bodies %zu and %zu, at the entry (%u, %u); a set has only "
                        "separate rigid bodies",
                        e.row / freedoms, e.column / freedoms, e.row, e.column);
        self->blocks[e.row / freedoms].m[e.row % freedoms][e.column % freedoms] += e.value;
    }
    for (size_t body = 0; body < self->bodies; body++) {
        struct block *block = &self->blocks[body];
        if (!split_block(block, freedoms))
            return FAIL(failure,
                        "M is not a rigid body's at body %zu, from row %zu, where its diagonal "
                        "starts %g, %g and its inertia is %g; a body has one positive mass along "
                        "x and y, and a positive inertia",
                        body, body * freedoms, block->m[X][X], block->m[Y][Y], block->inertia);
    }
    return true;
}

/* Null if the contact already has two other bodies. */
static struct side *side_of(struct jacobian *jacobian, uint32_t body)
{
    for (size_t k = 0; k < jacobian->bodies; k++)
        if (jacobian->body[k] == body)
            return &jacobian->side[k];
    if (jacobian->bodies == 2)
        return NULL;
    size_t k = jacobian->bodies++;
    if (k == 1 && body < jacobian->body[0]) {
        jacobian->body[1] = jacobian->body[0];
        jacobian->side[1] = jacobian->side[0];
        k = 0;
    }
    jacobian->body[k] = body;
    return memset(&jacobian->side[k], 0, sizeof(struct side));
}

static double moment_about_centre(const struct block *block, const double load[BODY_FREEDOMS])
{
    return load[SPIN] - (block->centre[X] * load[Y] - block->centre[Y] * load[X]);
}

/* Null, or what keeps the columns from being those of a contact. */
static const char *find_misfit(const struct jacobian *jacobian)
{
    const struct side *a = &jacobian->side[0], *b = &jacobian->side[1];
    const double *n = a->axis[NORMAL], *t = a->axis[TANGENT];
    if (jacobian->bodies == 0)
        return "they are 0, so it touches no body";
    if (!(fabs(hypot(n[X], n[Y]) - 1) <= length_fit))
        return "its normal is not of length 1";
    if (!(fabs(hypot(t[X], t[Y]) - hypot(n[X], n[Y])) <= fit))
        return "its tangent is not of length 1";
    if (!(fabs(n[X] * t[X] + n[Y] * t[Y]) <= fit))
        return "its tangent is not at right angles to its normal";
    for (size_t k = 0; jacobian->bodies == 2 && k < CONTACT_AXES; k++)
        if (!(hypot(a->axis[k][X] + b->axis[k][X], a->axis[k][Y] + b->axis[k][Y]) <= fit))
            return "it does not push its two bodies equally and oppositely";
    return NULL;
}

static bool gather_jacobians(const struct recovery *self, struct failure *failure)
{
    const struct matrix *h = &self->problem->h;
    for (size_t k = 0; k < h->count; k++) {
        const struct entry e = h->entries[k];
        const uint32_t contact = e.column / CONTACT_AXES, body = e.row / (uint32_t)self->freedoms;
        struct jacobian *jacobian = &self->jacobians[contact];
        struct side *side = side_of(jacobian, body);
        if (!side)
            return FAIL(failure,
                        "contact %u has three bodies, %u, %u and %u, at the entry (%u, %u) of H; "
                        "a contact joins at most two",
                        contact, jacobian->body[0], jacobian->body[1], body, e.row, e.column);
        side->axis[e.column % CONTACT_AXES][e.row % self->freedoms] += e.value;
    }
    for (size_t contact = 0; contact < self->problem->contacts; contact++) {
        const char *misfit = find_misfit(&self->jacobians[contact]);
        if (misfit)
            return FAIL(failure,
                        "no rigid contact gives columns %zu and %zu of H, those of contact %zu: %s",
                        CONTACT_AXES * contact, CONTACT_AXES * contact + 1, contact, misfit);
    }
    return true;
}

static void recovery_release(struct recovery *self)
{
    free(self->blocks);
    free(self->jacobians);
    self->blocks = NULL;
    self->jacobians = NULL;
}

static bool recover(struct recovery *self, size_t freedoms, struct failure *failure)
{
    const size_t contacts = self->problem->contacts;
    recovery_release(self);
    self->freedoms = freedoms;
    self->bodies = self->problem->m.rows / freedoms;
    /* The set that follows is smaller than these. */
    const size_t bytes = self->bodies * sizeof *self->blocks + contacts * sizeof *self->jacobians;
    if (!free_memory_allows(2 * (double)bytes, "finding its bodies", failure))
        return false;
    self->blocks = calloc(self->bodies + 1, sizeof *self->blocks);
    self->jacobians = calloc(contacts + 1, sizeof *self->jacobians);
    if (!self->blocks || !self->jacobians)
        return FAIL(failure, "out of memory");
    return gather_blocks(self, failure) && gather_jacobians(self, failure);
}

/* The file does not say how many freedoms a body has. If both counts fit, they pose one problem. */
static bool recover_either(struct recovery *self, struct failure *failure)
{
    const size_t rows = self->problem->m.rows;
    struct failure as_points;
    if (rows % BODY_FREEDOMS == 0)
        return recover(self, BODY_FREEDOMS, failure) ||
               (rows % 2 == 0 && recover(self, 2, &as_points));
    if (rows % 2 != 0)
        return FAIL(failure,
                    "M is not that of rigid bodies: it has %zu rows, and each body needs 3, or "
                    "each point mass 2",
                    rows);
    return recover(self, 2, &as_points) ||
           FAIL(failure, "M's %zu rows are not 3 to a body, and as point masses: %s", rows,
                as_points.text);
}

static bool put_body(const struct recovery *self, struct set *set, size_t body,
                     struct failure *failure)
{
    const struct block *block = &self->blocks[body];
    const bool turns = self->freedoms == BODY_FREEDOMS;
    const double *f = self->problem->vector[VECTOR_F] + body * self->freedoms;
    reals_put(set->body[BODY_VX], body, f[X] / block->m[X][X]);
    reals_put(set->body[BODY_VY], body, f[Y] / block->m[X][X]);
    reals_put(set->body[BODY_INV_MASS], body, 1 / block->m[X][X]);
    if (turns) {
        reals_put(set->body[BODY_OMEGA], body, moment_about_centre(block, f) / block->inertia);
        reals_put(set->body[BODY_INV_INERTIA], body, 1 / block->inertia);
    }
    /* An inverse that rounded to 0 would silently fix the body. */
    return (isnormal(set_body_value(set, BODY_INV_MASS, body)) &&
            (!turns || isnormal(set_body_value(set, BODY_INV_INERTIA, body)))) ||
           FAIL(failure,
                "body %zu has the mass %g and the inertia %g, which this precision cannot hold; "
                "use units nearer 1",
                body, block->m[X][X], block->inertia);
}

/* A contact in the letters of docs/law.md. The moments are an and at, then bn and bt. */
struct fitted {
    double nx, ny, moment[2][CONTACT_AXES], bias, surface_speed;
};

/* Dividing a contact's columns and its w by one length changes no velocity. */
static struct fitted fit_contact(const struct recovery *self, size_t contact)
{
    const struct jacobian *jacobian = &self->jacobians[contact];
    const double *n = jacobian->side[0].axis[NORMAL], *t = jacobian->side[0].axis[TANGENT];
    const double *w = self->problem->vector[VECTOR_W] + CONTACT_AXES * contact;
    const double length = hypot(n[X], n[Y]);
    const double scale[CONTACT_AXES] = {length, copysign(length, t[X] * n[Y] - t[Y] * n[X])};
    struct fitted c = {.nx = n[X] / length,
                       .ny = n[Y] / length,
                       .bias = w[NORMAL] / scale[NORMAL],
                       .surface_speed = -w[TANGENT] / scale[TANGENT]};
    for (size_t k = 0; k < jacobian->bodies; k++)
        for (size_t axis = 0; axis < CONTACT_AXES; axis++)
            c.moment[k][axis] = moment_about_centre(&self->blocks[jacobian->body[k]],
                                                    jacobian->side[k].axis[axis]) /
                                (k == 0 ? scale[axis] : -scale[axis]);
    return c;
}

static void put_contact(const struct recovery *self, struct set *set, size_t row)
{
    const struct jacobian *jacobian = &self->jacobians[row];
    const struct fitted c = fit_contact(self, row);
    const double *a = c.moment[0], *b = c.moment[1];
    const double values[CONTACT_COLUMNS_2D] = {
        [CONTACT_NX] = c.nx,
        [CONTACT_NY] = c.ny,
        [CONTACT_RA] = a[TANGENT],
        [CONTACT_RB] = -b[TANGENT],
        [CONTACT_RAX] = a[NORMAL] * c.ny - a[TANGENT] * c.nx,
        [CONTACT_RAY] = -a[NORMAL] * c.nx - a[TANGENT] * c.ny,
        [CONTACT_RBX] = b[NORMAL] * c.ny - b[TANGENT] * c.nx,
        [CONTACT_RBY] = -b[NORMAL] * c.nx - b[TANGENT] * c.ny,
        [CONTACT_FRICTION] = self->problem->vector[VECTOR_MU][row],
        [CONTACT_BIAS] = c.bias,
        [CONTACT_SURFACE_SPEED] = c.surface_speed};
    set->a[row] = jacobian->body[0];
    set->b[row] = jacobian->bodies == 2 ? jacobian->body[1] : (uint32_t)self->bodies;
    for (size_t k = 0; k < CONTACT_COLUMNS_2D; k++)
        if (reals_present(set->contact[k]))
            reals_put(set->contact[k], row, values[k] + 0.0); /* with no negative zeros */
}

static bool fill_set(const struct recovery *self, struct set *set, struct failure *failure)
{
    const size_t contacts = self->problem->contacts;
    unsigned columns = COLUMN(CONTACT_NX) | COLUMN(CONTACT_NY) | COLUMN(CONTACT_FRICTION);
    bool is_round = true, has_world = false;
    for (size_t row = 0; row < contacts; row++) {
        const struct fitted c = fit_contact(self, row);
        is_round = is_round && c.moment[0][NORMAL] == 0 && c.moment[1][NORMAL] == 0;
        has_world = has_world || self->jacobians[row].bodies == 1;
        columns |= c.bias != 0 ? COLUMN(CONTACT_BIAS) : 0;
        columns |= c.surface_speed != 0 ? COLUMN(CONTACT_SURFACE_SPEED) : 0;
    }
    const size_t bodies = self->bodies + has_world;
    if (!set_reserve_bodies(set, bodies, 0, 0) ||
        !set_reserve_contacts(set, contacts,
                              columns | (is_round ? ROUND_COLUMNS : GENERAL_COLUMNS)))
        return FAIL(failure, "out of memory");
    set->user_data[PART_BODIES].rows = set->bodies = bodies;
    set->user_data[PART_CONTACTS].rows = set->contacts = contacts;
    for (size_t row = 0; row < contacts; row++)
        put_contact(self, set, row);
    bool good = true;
    for (size_t body = 0; good && body < self->bodies; body++)
        good = put_body(self, set, body, failure);
    return good;
}

bool problem_to_set(const struct global_problem *problem, struct set *set, struct failure *failure)
{
    struct recovery recovery = {.problem = problem};
    const bool good = recover_either(&recovery, failure) && fill_set(&recovery, set, failure);
    recovery_release(&recovery);
    return good;
}
