#include "accuracy.h"

/* Forces that cancel on every body show in the residual only as the compliance times their error.
 */
static const double share_of_force = 1e-3;

/* The least of any compliance times the mean mass, or infinity if every contact is rigid. */
static double softness_of(const struct set *set)
{
    double least = INFINITY, mass = 0, bodies = 0;
    for (size_t row = 0; row < set->contacts; row++)
        if (set_contact_value(set, CONTACT_COMPLIANCE, row) > 0)
            least = fmin(least, set_contact_value(set, CONTACT_COMPLIANCE, row));
    for (size_t body = 0; body < set->bodies; body++) {
        const double inv_mass = set_body_value(set, BODY_INV_MASS, body);
        mass += inv_mass > 0 ? 1 / inv_mass : 0;
        bodies += inv_mass > 0;
    }
    return bodies > 0 ? least * mass / bodies : INFINITY;
}

struct settings given_for_forces(struct settings given, const struct set *set)
{
    const bool is_double = set->precision == PRECISION_DOUBLE;
    /* The mean force is not known yet, but is seldom less than the mean weight. */
    if (isnan(given.tolerance) && isnan(given.relative_tolerance))
        given.relative_tolerance =
            is_double ? fmax(fmin(1e-6, share_of_force * softness_of(set)), 1e-12) : 1e-4;
    if (given.sweeps < 0 && has_tolerance(given))
        given.sweeps = 100000;
    return given;
}

double residual_for_unique_forces(const struct set *set, const struct balance *balance)
{
    return balance->loaded == 0 ? INFINITY
                                : 10 * share_of_force * balance->least_compliance *
                                      balance->mean_normal * set->kick_time;
}
