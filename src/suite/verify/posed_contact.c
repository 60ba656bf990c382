#include "posed_contact.h"

#include "reference_contact.h"

static double along(const struct posed_contact *c, size_t unknown, struct components x)
{
    return unknown == 0 ? x.n : dot_product(c->tangent[unknown - 1], x.t);
}

struct posed_contact pose_contact(const struct set *set, double bounce_below, size_t row)
{
    const struct space *space = set_space(set);
    const struct reference_contact c = reference_contact(set, row);
    const struct reference_bounce bounce = reference_bounce(set, row, bounce_below);
    const struct components w = bounce.offset[bounce.bounces], q = reference_free(set, &c, w);
    struct posed_contact posed = {
        .body = {c.a, c.b}, .friction = c.mu, .compliance = c.compliance, .locked = c.locked};
    c.law->tangents(&c, posed.tangent);
    for (size_t k = 0; k < space->dimensions; k++) {
        posed.offset[k] = along(&posed, k, w);
        posed.free[k] = along(&posed, k, q);
    }
    for (size_t side = 0; side < 2; side++) {
        for (size_t axis = 0; axis < space->velocities; axis++) {
            double v[2][MOST_VELOCITIES] = {{0}};
            v[side][axis] = 1;
            const struct components g = reference_relative(&c, v[0], v[1]);
            for (size_t k = 0; k < space->dimensions; k++)
                posed.h[side][k][axis] = along(&posed, k, g);
        }
    }
    return posed;
}

void pose_impulse(const struct set *set, const struct posed_contact *c, const double *impulse,
                  double *unknowns)
{
    struct components j = {.n = impulse[0]};
    memcpy(j.t, impulse + 1, (set_space(set)->impulses - 1) * sizeof *impulse);
    for (size_t k = 0; k < set_space(set)->dimensions; k++)
        unknowns[k] = along(c, k, j);
}

void unpose_impulse(const struct set *set, const struct posed_contact *c, const double *unknowns,
                    double *impulse)
{
    impulse[0] = unknowns[0];
    for (size_t k = 0; k + 1 < set_space(set)->impulses; k++) {
        impulse[1 + k] = 0;
        for (size_t axis = 1; axis < set_space(set)->dimensions; axis++)
            impulse[1 + k] += unknowns[axis] * c->tangent[axis - 1][k];
    }
}

/* Adds what passes through one body, on which the two contacts have these rows. */
static void add_coupling(const struct set *set, size_t body, const double (*at)[MOST_VELOCITIES],
                         const double (*from)[MOST_VELOCITIES], double *block)
{
    static const size_t spins_of[][2] = {{3, 4}, {3, 5}, {4, 5}}; /* the entries xy, xz and yz */
    const struct space *space = set_space(set);
    const size_t size = space->dimensions;
    for (size_t axis = 0; axis < space->velocities; axis++) {
        const double inverse = reference_inverse_mass(set, body, axis);
        for (size_t k = 0; k < size * size; k++)
            block[k] += at[k % size][axis] * inverse * from[k / size][axis];
    }
    for (size_t entry = 0; set_has_tensors(set) && entry < 3; entry++) {
        const double inverse = set_body_value(set, BODY_INV_INERTIA_XY + entry, body);
        const size_t p = spins_of[entry][0], q = spins_of[entry][1];
        for (size_t k = 0; k < size * size; k++)
            block[k] += inverse *
                        (at[k % size][p] * from[k / size][q] + at[k % size][q] * from[k / size][p]);
    }
}

void pose_coupling(const struct set *set, const struct posed_contact *at,
                   const struct posed_contact *from, double *block)
{
    const size_t size = set_space(set)->dimensions;
    memset(block, 0, size * size * sizeof *block);
    for (size_t k = 0; at == from && k < size; k++)
        block[k * size + k] = at->compliance;
    for (size_t own = 0; own < 2; own++)
        for (size_t other = 0; other < 2; other++)
            if (at->body[own] == from->body[other])
                add_coupling(set, at->body[own], at->h[own], from->h[other], block);
}
