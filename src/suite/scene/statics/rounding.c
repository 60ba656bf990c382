#include "rounding.h"

#include "faces.h"

#include <stdio.h>

enum { FEWEST_DIGITS = 6, MOST_DIGITS = 14 };

/* What a file may have printed: a place along the normal, from the origin and in that unit. */
struct scale {
    struct vector origin, normal;
    double unit;
};

static double value_on(struct scale scale, const struct set *set, size_t body)
{
    return dot(minus(centre_of(set, body), scale.origin), scale.normal) / scale.unit;
}

double to_digits(double value, int digits)
{
    char text[32];
    snprintf(text, sizeof text, "%.*e", digits - 1, value);
    return strtod(text, NULL);
}

/* Half the last digit of the largest value, as a length. */
static double error_on(struct scale scale, const struct set *set)
{
    double largest = 0;
    for (size_t body = 0; body < set->bodies; body++)
        largest = fmax(largest, fabs(value_on(scale, set, body)));
    if (!(largest > 0 && largest < INFINITY))
        return 0;
    int digits = FEWEST_DIGITS;
    for (size_t body = 0; body < set->bodies && digits < MOST_DIGITS; body++) {
        const double value = value_on(scale, set, body);
        while (digits < MOST_DIGITS && fabs(to_digits(value, digits) - value) > 1e-13 * largest)
            digits++;
    }
    char text[32];
    snprintf(text, sizeof text, "%.16e", largest);
    snprintf(text, sizeof text, "5e%ld", strtol(strchr(text, 'e') + 1, NULL, 10) - digits);
    return strtod(text, NULL) * scale.unit;
}

double gap_of_rounding(const struct set *set)
{
    const double most = 0.01; /* past this, the numbers are more likely round than rounded */
    double squared = 0, least_radius = INFINITY;
    for (size_t k = 0; k < set_space(set)->dimensions; k++) {
        const struct face face = box_face(set, k);
        const struct scale plain = {ORIGIN, unit_along(k), 1},
                           share = {face.centre, face.normal, dot(face.edge, face.normal)};
        const double error = fmax(error_on(plain, set), error_on(share, set));
        squared += error * error;
    }
    for (size_t body = 0; body < set->bodies; body++)
        if (set->shape[SHAPE_RADIUS][body] > 0)
            least_radius = fmin(least_radius, set->shape[SHAPE_RADIUS][body]);
    /* Each centre may be off by the error. Half as much again allows for the radii. */
    return to_digits(fmin(1.5 * sqrt(squared) / least_radius, most), 2);
}

size_t count_opened(const struct set *set)
{
    const double *radius = set->shape[SHAPE_RADIUS];
    size_t count = 0;
    for (size_t row = 0; row < set->contacts; row++)
        count += set_contact_value(set, CONTACT_RA, row) + set_contact_value(set, CONTACT_RB, row) >
                 (1 + 1e-7) * (radius[set->a[row]] + radius[set->b[row]]);
    return count;
}
