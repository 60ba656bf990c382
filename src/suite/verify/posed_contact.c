#include "posed_contact.h"

#include "reference_contact.h"

struct posed_contact pose_contact(const struct set *set, double bounce_below, size_t row)
{
    const struct reference_contact c = reference_contact(set, row);
    const struct reference_bounce bounce = reference_bounce(set, row, bounce_below);
    const struct reference_components w = bounce.offset[bounce.bounces],
                                      q = reference_free(set, &c, w);
    return (struct posed_contact){.body = {c.a, c.b},
                                  .h = {{{c.nx, c.ny, c.an}, {c.ny, -c.nx, c.at}},
                                        {{-c.nx, -c.ny, -c.bn}, {-c.ny, c.nx, -c.bt}}},
                                  .offset = {w.n, w.t},
                                  .free = {q.n, q.t},
                                  .friction = c.mu,
                                  .locked = c.locked};
}

void pose_coupling(const struct set *set, const struct posed_contact *at,
                   const struct posed_contact *from, double block[IMPULSES * IMPULSES])
{
    for (size_t k = 0; k < (size_t)IMPULSES * IMPULSES; k++) {
        block[k] = 0;
        for (size_t ends = 0; ends < 4; ends++) {
            const size_t own = ends / 2, other = ends % 2, body = at->body[own];
            for (size_t axis = 0; body == from->body[other] && axis < VELOCITIES; axis++)
                block[k] += at->h[own][k % IMPULSES][axis] *
                            reference_inverse_mass(set, body, axis) *
                            from->h[other][k / IMPULSES][axis];
        }
    }
}
