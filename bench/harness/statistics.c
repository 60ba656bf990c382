#include "statistics.h"

#include <glib.h>

#include <math.h>

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_values(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
}

double mean_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += values[k];
    return sum / (double)count;
}

/* How many values may be cut from each end, and the chance that the median then lies past one of
 * the ends. The count below the median is binomial. */
static size_t values_to_cut(size_t count, double *tail)
{
    double log_term = -(double)count; /* 2 to that power would underflow */
    *tail = exp2(log_term);
    for (size_t cut = 0;; cut++) {
        log_term += log2((double)(count - cut) / (double)(cut + 1));
        if (*tail + exp2(log_term) > 0.025)
            return cut;
        *tail += exp2(log_term);
    }
}

double median_confidence(size_t count)
{
    double tail;
    values_to_cut(count, &tail);
    return fmax(1 - 2 * tail, 0);
}

struct estimate estimate_median(const double *values, size_t count)
{
    if (count == 0)
        return (struct estimate){NAN, NAN, NAN};
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    double tail;
    sort_values(sorted, count);
    size_t cut = values_to_cut(count, &tail);
    return (struct estimate){(sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[cut],
                             sorted[count - 1 - cut]};
}

struct estimate estimate_ratio(const double *numerators, const double *denominators, size_t count)
{
    double *ratios = g_new(double, count);
    for (size_t k = 0; k < count; k++)
        ratios[k] = numerators[k] / denominators[k];
    const struct estimate ratio = estimate_median(ratios, count);
    g_free(ratios);
    return ratio;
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
