#include "price.h"

#include "rounds.h"

#include <limits.h>
#include <math.h>

struct pricing pricing_of(const struct problem *problem, int reuse)
{
    static const enum timed_stage whole[WORKS] = {
        [WORK_NETWORK] = TIMED_TOTAL, [WORK_PAIRS] = TIMED_SOLVE, [WORK_STEP] = TIMED_STEP};
    const struct procedure *procedure = procedure_of(problem->set);
    if (procedure->converges && has_tolerance(problem->settings))
        return (struct pricing){.first = TIMED_CONVERGE, .reuse = 1};
    return (struct pricing){whole[procedure->work], procedure->converges && reuse > 1 ? reuse : 1,
                            problem->scene != NULL};
}

json_t *json_pricing(struct pricing pricing)
{
    static const char *const meanings[TIMED_STAGES] = {
        [TIMED_SOLVE] = "a solve alone",
        [TIMED_TOTAL] = "a solve and its plan",
        [TIMED_STEP] = "a whole step with its plan",
        [TIMED_CONVERGE] = "a whole solve to the tolerance with its plan"};
    return json_pack("{s:s, s:i, s:o}", "stage", stage_name(pricing.first), "reuse", pricing.reuse,
                     "meaning",
                     pricing.reuse > 1 ? json_sprintf("a solve and 1/%d of a plan", pricing.reuse)
                     : pricing.moves ? json_string("a step of the moving scene with its hand-over")
                                     : json_string(meanings[pricing.first]));
}

/* Of the mean prices, each of which is all the time over all the calls. A busy spell outlasts a
 * round, so the interval is from a few long stretches: batch means, with the delta method. */
static struct estimate ratio_of_means(const struct contender *const sides[2], const size_t *met,
                                      size_t count)
{
    static const double student_95[] = {0, 12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31};
    enum { STRETCHES = sizeof student_95 / sizeof *student_95 };
    const size_t stretches = count < STRETCHES ? count : STRETCHES;
    double means[2], influences[STRETCHES] = {0}, squares = 0;
    for (size_t side = 0; side < 2; side++) {
        const double *prices = sides[side]->prices, *seconds = sides[side]->seconds;
        double time = 0, work = 0;
        for (size_t k = 0; k < count; k++) {
            time += seconds[met[k]];
            work += seconds[met[k]] / prices[met[k]];
        }
        means[side] = time / work;
        for (size_t k = 0; k < count; k++)
            influences[k * stretches / count] +=
                (side ? 1 : -1) * seconds[met[k]] * (1 / time - 1 / (prices[met[k]] * work));
    }
    for (size_t k = 0; stretches > 1 && k < stretches; k++)
        squares += influences[k] * influences[k] * (double)stretches / (double)(stretches - 1);
    const double ratio = means[1] / means[0],
                 spread = exp(student_95[stretches - 1] * sqrt(squares));
    return (struct estimate){ratio, ratio / spread, ratio * spread};
}

/* A user pays the mean, and a median hides the calls in which a thread waits for its core. But one
 * team stalls as often with any kernel, so there the median says the same with less noise.
 * On several threads its interval must still hold the mean. */
struct estimate margin_over(const struct contender *own, const struct contender *other,
                            size_t rounds)
{
    size_t met[MOST_REPETITIONS], count = 0;
    double ratios[MOST_REPETITIONS];
    for (size_t round = 0; round < rounds; round++) {
        met[count] = round;
        ratios[count] = other->prices[round] / own->prices[round];
        count += !isnan(ratios[count]);
    }
    if (count == 0)
        return (struct estimate){NAN, NAN, NAN};
    const struct estimate typical = estimate_median(ratios, count);
    const struct estimate mean =
        ratio_of_means((const struct contender *const[]){own, other}, met, count);
    const bool agree = count == 1 || (mean.low <= typical.high && typical.low <= mean.high);
    if (!has_same_team(own, other) || !agree)
        return mean;
    if (own->variant.threads == 1)
        return typical;
    return (struct estimate){typical.median, fmin(typical.low, mean.median),
                             fmax(typical.high, mean.median)};
}

bool is_shown_to_beat(const struct contender *own, const struct contender *other, size_t rounds)
{
    return standing_of(margin_over(own, other, rounds)) == STANDING_AHEAD;
}

static int complexity(const struct contender *contender)
{
    const struct variant *variant = &contender->variant;
    const int options = (variant->placement != CAROM_PLACEMENT_NONE) + (variant->tile != 0) +
                        !variant->kernel->automatic;
    return 5 * variant->threads + (contender->is_default ? 0 : 1 + options);
}

/* Null if there is none. */
static const struct contender *first_to_beat(const struct contender *leader,
                                             const struct contender *const *field, size_t count,
                                             size_t rounds, beats_test *beats)
{
    for (size_t k = 0; k < count; k++)
        if (beats(field[k], leader, rounds))
            return field[k];
    return NULL;
}

/* The leader is the cheapest so far. So a slow variant cannot win by being too noisy to beat. */
const struct contender *simplest_unbeaten(const struct contender *const *field, size_t count,
                                          size_t rounds, beats_test *beats)
{
    const struct contender *leader = NULL, *on_fewer_threads = NULL, *better;
    for (int level = 0, next; level < INT_MAX; level = next) {
        if (leader && !first_to_beat(leader, field, count, rounds, beats))
            return leader;
        next = INT_MAX;
        for (size_t k = 0; k < count; k++) {
            const int own = complexity(field[k]);
            next = own > level && own < next ? own : next;
            if (own != level)
                continue;
            if (leader && leader->variant.threads < field[k]->variant.threads)
                on_fewer_threads = leader;
            if (!leader || (margin_over(field[k], leader, rounds).median > 1 &&
                            (!on_fewer_threads || beats(field[k], on_fewer_threads, rounds) ||
                             beats(field[k], leader, rounds))))
                leader = field[k];
        }
    }
    /* Noisy margins can go round in a circle. */
    for (size_t k = 0; k < count && (better = first_to_beat(leader, field, count, rounds, beats));
         k++)
        leader = better;
    return leader;
}
