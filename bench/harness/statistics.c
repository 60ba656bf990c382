#include "statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_values(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
}

/* How many values may be cut from each end: the count below the median is binomial. */
static size_t values_to_cut(size_t count)
{
    double term = ldexp(1, -(int)count), tail = term;
    size_t cut = 0;
    for (;; cut++) {
        term *= (double)(count - cut) / (double)(cut + 1);
        tail += term;
        if (tail > 0.025)
            return cut;
    }
}

double median_confidence(size_t count)
{
    double term = ldexp(1, -(int)count), tail = term;
    for (size_t k = 0, cut = count ? values_to_cut(count) : 0; k < cut; k++) {
        term *= (double)(count - k) / (double)(k + 1);
        tail += term;
    }
    return fmax(1 - 2 * tail, 0);
}

struct estimate estimate_median(const double *values, size_t count)
{
    if (count == 0)
        return (struct estimate){NAN, NAN, NAN};
    double sorted[MOST_REPETITIONS];
    memcpy(sorted, values, count * sizeof *values);
    sort_values(sorted, count);
    size_t cut = values_to_cut(count);
    return (struct estimate){(sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[cut],
                             sorted[count - 1 - cut]};
}

struct estimate estimate_ratio(const double *numerators, const double *denominators, size_t count)
{
    double ratios[MOST_REPETITIONS];
    for (size_t k = 0; k < count; k++)
        ratios[k] = numerators[k] / denominators[k];
    return estimate_median(ratios, count);
}

enum standing standing_of(struct estimate speed_up)
{
    if (speed_up.low == speed_up.high && speed_up.low != 1)
        return STANDING_UNDECIDED;
    if (speed_up.low >= 1 / (1 + TIE_BAND) && speed_up.high <= 1 + TIE_BAND)
        return STANDING_TIE;
    return speed_up.low > 1    ? STANDING_AHEAD
           : speed_up.high < 1 ? STANDING_BEHIND
                               : STANDING_UNDECIDED;
}

const char *standing_name(enum standing standing)
{
    static const char *const names[] = {"undecided", "tie", "ahead", "behind"};
    return names[standing];
}
