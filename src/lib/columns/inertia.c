#include "inertia.h"

#include <math.h>

static void rotate(double *p, double *q, double cosine, double sine)
{
    const double first = cosine * *p - sine * *q;
    *q = sine * *p + cosine * *q;
    *p = first;
}

/* Jacobi's method. It needs only roots, so every processor gives the same bits. */
struct principal_axes principal_axes_of(const double tensor[TENSOR_ENTRIES])
{
    const size_t rotations = 24;
    struct principal_axes axes = {{tensor[0], tensor[1], tensor[2]},
                                  {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    double across[3] = {tensor[5], tensor[4], tensor[3]}; /* each lacks that axis */
    for (size_t k = 0; k < rotations; k++) {
        const size_t r = k % 3, p = (r + 1) % 3, q = (r + 2) % 3;
        if (across[r] == 0)
            continue;
        const double ratio = (axes.value[q] - axes.value[p]) / (2 * across[r]);
        const double tangent = copysign(1, ratio) / (fabs(ratio) + sqrt(ratio * ratio + 1));
        const double cosine = 1 / sqrt(tangent * tangent + 1), sine = tangent * cosine;
        axes.value[p] -= tangent * across[r];
        axes.value[q] += tangent * across[r];
        across[r] = 0;
        rotate(&across[q], &across[p], cosine, sine);
        for (size_t axis = 0; axis < 3; axis++)
            rotate(&axes.axis[p][axis], &axes.axis[q][axis], cosine, sine);
    }
    return axes;
}

static double energy_along(double speed_squared, double inverse, double least)
{
    return inverse > least ? speed_squared / (2 * inverse) : 0;
}

double kinetic_energy(const struct space *space, const double *velocity, double inv_mass,
                      const double *inv_inertia, enum precision precision)
{
    const double *v = velocity, *w = velocity + space->dimensions;
    if (space->dimensions == 2)
        return energy_along(v[0] * v[0] + v[1] * v[1], inv_mass, 0) +
               energy_along(w[0] * w[0], *inv_inertia, 0);
    const struct principal_axes axes = principal_axes_of(inv_inertia);
    const double rounding = 4 * precision_epsilon(precision) *
                            (fabs(inv_inertia[3]) + fabs(inv_inertia[4]) + fabs(inv_inertia[5]) > 0
                                 ? inv_inertia[0] + inv_inertia[1] + inv_inertia[2]
                                 : 0);
    double energy = energy_along(v[0] * v[0] + v[1] * v[1] + v[2] * v[2], inv_mass, 0);
    for (size_t k = 0; k < 3; k++) {
        const double spin =
            w[0] * axes.axis[k][0] + w[1] * axes.axis[k][1] + w[2] * axes.axis[k][2];
        energy += energy_along(spin * spin, axes.value[k], rounding);
    }
    return energy;
}
