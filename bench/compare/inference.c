#include "inference.h"

#include <glib.h>

#include <math.h>

void sample_add(struct sample *sample, double value)
{
    if (sample->count == sample->room) {
        sample->room = 2 * sample->room + 16;
        sample->values = g_renew(double, sample->values, sample->room);
    }
    size_t at = sample->count++;
    for (; at > 0 && sample->values[at - 1] > value; at--)
        sample->values[at] = sample->values[at - 1];
    sample->values[at] = value;
}

void sample_release(struct sample *sample)
{
    g_free(sample->values);
    *sample = (struct sample){.count = 0};
}

double sample_median(const struct sample *sample)
{
    const size_t count = sample->count;
    return count ? (sample->values[(count - 1) / 2] + sample->values[count / 2]) / 2 : NAN;
}

/* The logarithm of how much likelier this split is from a coin of unknown bias (Jeffreys' prior)
 * than from a fair one. For a fair coin that ratio is a martingale, so by Ville's inequality it
 * ever reaches 1/risk with a chance of at most the risk. */
static double evidence_of_bias(size_t heads, size_t tosses)
{
    return lgamma((double)heads + 0.5) + lgamma((double)(tosses - heads) + 0.5) -
           lgamma((double)tosses + 1) - 2 * lgamma(0.5) + (double)tosses * log(2);
}

/* Leaves out the candidates that have fewer than `rejected` values on one side. */
static struct estimate between_ranks(const struct sample *sample, size_t rejected)
{
    return (struct estimate){sample_median(sample), rejected ? sample->values[rejected - 1] : 0,
                             rejected ? sample->values[sample->count - rejected] : INFINITY};
}

struct estimate sequential_median(const struct sample *ratios, double risk)
{
    size_t rejected = 0;
    while (2 * rejected < ratios->count && evidence_of_bias(rejected, ratios->count) >= -log(risk))
        rejected++;
    return between_ranks(ratios, rejected);
}

enum { MOST_RANKED = 40, MOST_PAIRS = MOST_RANKED * MOST_RANKED };

/* How many of the least values of Mann and Whitney's U have, together, a chance of at most `tail`.
 * Its distribution is the Gaussian binomial coefficient, built up a factor at a time. */
static size_t unlikely_counts(size_t n, size_t m, double tail)
{
    const size_t half = n * m / 2;
    double ways[MOST_PAIRS / 2 + 1] = {1}, all = 1;
    for (size_t k = 1; k <= n; k++) {
        for (size_t u = half; u >= m + k; u--)
            ways[u] -= ways[u - m - k];
        for (size_t u = k; u <= half; u++)
            ways[u] += ways[u - k];
        all *= (double)(m + k) / (double)k;
    }
    size_t count = 0;
    for (double chance = ways[0] / all; count < half && chance <= tail; chance += ways[count] / all)
        count++;
    return count;
}

/* A long sample is stood for by evenly spaced quantiles, which only widens the interval. */
static double quantile(const struct sample *sample, size_t index, size_t count)
{
    return sample->values[(2 * index + 1) * sample->count / (2 * count)];
}

struct estimate unpaired_ratio(const struct sample *numerators, const struct sample *denominators,
                               double risk)
{
    const size_t n = numerators->count < MOST_RANKED ? numerators->count : MOST_RANKED;
    const size_t m = denominators->count < MOST_RANKED ? denominators->count : MOST_RANKED;
    double values[MOST_PAIRS];
    struct sample ratios = {values, 0, MOST_PAIRS};
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < m; j++)
            values[ratios.count++] = quantile(numerators, i, n) / quantile(denominators, j, m);
    sort_values(values, ratios.count);
    return between_ranks(&ratios, unlikely_counts(n, m, risk / 2));
}
