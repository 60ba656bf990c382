#include "contest.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEWEST_ROUNDS = 3,
    HEAT_ROUNDS = 9,
    INTERVAL_ROUNDS = 6,    /* the fewest that give a 95% interval */
    CONFIRMING_ROUNDS = 32, /* before the final may end ahead of its deadline */
    ROUNDS_BETWEEN_LOOKS = 8,
    STRETCHES = 6,
    ROUNDS_BETWEEN_RECHECKS = 4, /* of a rival that is far behind */
    RECALLED = 3                 /* the closest of those that the heats dropped */
};

/* Long enough for threads that slept through the last turn to settle. */
static const double shortest_turn = 0.005;

void contest_enter(struct contest *contest, struct entrant *entrant)
{
    for (size_t k = 0; k < contest->count; k++)
        if (contest->field[k] == entrant)
            return;
    contest->field[contest->count++] = entrant;
}

/* The costs of two entrants in the rounds that both ran. */
struct meetings {
    double own[MOST_REPETITIONS], other[MOST_REPETITIONS];
    size_t count;
};

static void find_meetings(struct meetings *met, const struct contest *contest,
                          const struct entrant *own, const struct entrant *other, size_t since)
{
    met->count = 0;
    for (size_t round = since; round < contest->rounds; round++) {
        met->own[met->count] = own->costs[round];
        met->other[met->count] = other->costs[round];
        met->count += !isnan(own->costs[round] + other->costs[round]);
    }
}

/* How many times as fast `own` is. */
static struct estimate lead_over(const struct contest *contest, const struct entrant *own,
                                 const struct entrant *other, size_t since)
{
    struct meetings met;
    find_meetings(&met, contest, own, other, since);
    return estimate_ratio(met.other, met.own, met.count);
}

/* A neighbour can spoil any round, so the fewer there are, the larger a lead must be to count. */
static bool leads_by(const struct meetings *met, double factor)
{
    static const double thin[INTERVAL_ROUNDS] = {INFINITY, INFINITY, 1.5, 1.25, 1.12, 1.05};
    return estimate_ratio(met->other, met->own, met->count).low >
           fmax(factor, met->count < INTERVAL_ROUNDS ? thin[met->count] : 0);
}

double contest_sort_key(const struct variant *variant, double lag)
{
    const int oddities = (variant->placement != CAROM_PLACEMENT_NONE) + (variant->tile != 0) +
                         !variant->kernel->automatic;
    return lag <= 1 + TIE_BAND ? lag + oddities + 4 * (variant->threads - CAROM_MAX_THREADS - 1)
                               : lag;
}

static int by_sort_key(const void *left, const void *right)
{
    const struct entrant *one = *(struct entrant *const *)left,
                         *other = *(struct entrant *const *)right;
    const double a = contest_sort_key(&one->variant, one->lag),
                 b = contest_sort_key(&other->variant, other->lag);
    return one->may_win != other->may_win ? other->may_win - one->may_win : (a > b) - (a < b);
}

/* Returns the fastest that may win, which a tie may have put behind the leader. */
static const struct entrant *rank(struct contest *contest)
{
    const struct entrant *fastest = contest->field[0];
    for (size_t k = 1; k < contest->count; k++)
        if (contest->field[k]->may_win &&
            lead_over(contest, fastest, contest->field[k], 0).median < 1)
            fastest = contest->field[k];
    for (size_t k = 0; k < contest->count; k++)
        contest->field[k]->lag = lead_over(contest, fastest, contest->field[k], 0).median;
    qsort(contest->field, contest->count, sizeof(struct entrant *), by_sort_key);
    return fastest;
}

/* `rests` has a flag for each of the field, or is null. */
static bool run_round(struct contest *contest, const bool *rests, double turn)
{
    uint32_t order[MOST_ENTRANTS];
    random_order(&contest->random, order, contest->count);
    for (size_t k = 0; k < contest->count; k++) {
        struct entrant *entrant = contest->field[order[k]];
        entrant->costs[contest->rounds] =
            rests && rests[order[k]]
                ? NAN
                : contest->cost(contest->context, (size_t)(entrant - contest->entrants), turn);
        if (entrant->costs[contest->rounds] < 0)
            return false;
    }
    contest->rounds++;
    return true;
}

static void drop_slow_entrants(struct contest *contest)
{
    const struct entrant *fastest = rank(contest);
    size_t kept = 0;
    for (size_t k = 0; k < contest->count; k++) {
        struct meetings met;
        find_meetings(&met, contest, fastest, contest->field[k], 0);
        if (!leads_by(&met, 1 + TIE_BAND))
            contest->field[kept++] = contest->field[k];
    }
    contest->count = kept;
}

bool contest_heat(struct contest *contest, double deadline)
{
    bool is_in[MOST_ENTRANTS] = {false};
    for (size_t k = 0; k < contest->count; k++)
        is_in[contest->field[k] - contest->entrants] = true;
    const struct entrant *former_leader = contest->field[0];
    const double former_lag = former_leader->lag;
    contest->rounds = 0;
    while (contest->count > 1 && contest->rounds < HEAT_ROUNDS &&
           (contest->rounds < FEWEST_ROUNDS || contest->seconds(contest->context) < deadline)) {
        if (!run_round(contest, NULL, shortest_turn))
            return false;
        drop_slow_entrants(contest);
    }
    contest->count = contest->count < SURVIVORS ? contest->count : SURVIVORS;
    /* Those of earlier heats are now as much further behind as their leader is. */
    for (size_t k = 0; former_lag > 0 && k < contest->entrant_count; k++)
        if (!is_in[k])
            contest->entrants[k].lag *= former_leader->lag / former_lag;
    return true;
}

static bool is_closer(const struct entrant *entrant, const struct entrant *than)
{
    return entrant->may_win && entrant->lag > 0 && (!than || entrant->lag < than->lag);
}

/* A heat is short, and a neighbour that is busy throughout it slows all the variants of one
 * schedule or count of threads alike. So the best of each such kind comes back, as do the closest
 * of all. */
static void recall_rivals(struct contest *contest)
{
    struct entrant *const end = contest->entrants + contest->entrant_count;
    for (struct entrant *entrant = contest->entrants; entrant < end; entrant++) {
        bool is_best = is_closer(entrant, NULL);
        for (const struct entrant *other = contest->entrants; is_best && other < end; other++)
            is_best = other->variant.schedule != entrant->variant.schedule ||
                      other->variant.threads != entrant->variant.threads ||
                      !is_closer(other, entrant);
        if (is_best)
            contest_enter(contest, entrant);
    }
    const size_t full = contest->count + RECALLED;
    for (double passed = 0; contest->count < full;) {
        struct entrant *next = NULL;
        for (struct entrant *entrant = contest->entrants; entrant < end; entrant++)
            if (entrant->lag > passed && is_closer(entrant, next))
                next = entrant;
        if (!next || next->lag > 1.5)
            break;
        contest_enter(contest, next);
        passed = next->lag;
    }
    if (contest->by_default)
        contest_enter(contest, contest->by_default);
}

/* A median hides a variant that is slow only now and then, though its user pays the sum. And an
 * interval takes the rounds to be independent, which they are not if a neighbour comes and goes. So
 * the sums must hold in every stretch of the final. One spoilt round is forgiven. */
static bool holds_throughout(const struct meetings *met)
{
    double savings[MOST_REPETITIONS], sums[STRETCHES] = {0};
    size_t worst = 0;
    for (size_t k = 0; k < met->count; k++) {
        savings[k] = (1 + CONTEST_SLACK) * met->other[k] - met->own[k];
        worst = savings[k] < savings[worst] ? k : worst;
    }
    for (size_t k = 0; k < met->count; k++)
        sums[k * STRETCHES / met->count] += k == worst ? 0 : savings[k];
    sort_values(sums, STRETCHES);
    return sums[0] >= 0;
}

static bool holds_off(const struct contest *contest, const struct entrant *own,
                      const struct entrant *rival, size_t since)
{
    struct meetings fresh, all;
    find_meetings(&fresh, contest, own, rival, since);
    find_meetings(&all, contest, own, rival, 0);
    return leads_by(&fresh, 1 / (1 + CONTEST_SLACK)) && holds_throughout(&all);
}

/* By the rounds since it was picked, for those that led to the pick flatter it. */
static bool is_confirmed(const struct contest *contest, const struct entrant *own, size_t since)
{
    for (size_t k = 0; k < contest->count; k++)
        if (contest->field[k] != own && contest->field[k]->may_win &&
            !holds_off(contest, own, contest->field[k], since))
            return false;
    const struct entrant *usual = contest->by_default;
    if (!usual || !usual->may_win || usual == own)
        return own->may_win;
    const enum standing standing = standing_of(lead_over(contest, own, usual, since));
    return standing == STANDING_AHEAD ||
           (standing == STANDING_TIE && own->variant.threads < usual->variant.threads);
}

/* The one to be confirmed, and the first round that had no part in picking it. */
struct pick {
    const struct entrant *entrant;
    size_t since;
};

/* It takes this many fresh rounds. No round picked the default, so all count for it. */
static bool find_winner(const struct contest *contest, struct pick favourite, size_t rounds,
                        struct pick *winner)
{
    const struct pick picks[] = {favourite, {contest->by_default, 0}};
    for (size_t k = 0; k < (contest->by_default ? 2 : 1); k++) {
        if (is_confirmed(contest, picks[k].entrant, picks[k].since)) {
            *winner = picks[k];
            return contest->rounds - winner->since >= rounds;
        }
    }
    return false;
}

/* Rivals that are far behind run seldom, but to the end, in case the machine changes. Turns grow
 * while the doubt lasts, so that the rounds can fill the time that is left. */
static bool run_final_round(struct contest *contest, struct pick favourite, double deadline)
{
    bool rests[MOST_ENTRANTS];
    size_t running = 0;
    for (size_t k = 0; k < contest->count; k++) {
        struct meetings met;
        find_meetings(&met, contest, favourite.entrant, contest->field[k], favourite.since);
        rests[k] = contest->rounds % ROUNDS_BETWEEN_RECHECKS != 0 &&
                   contest->field[k] != contest->by_default && leads_by(&met, 1 + CONTEST_SLACK);
        running += !rests[k];
    }
    const double share = (deadline - contest->seconds(contest->context)) /
                         (double)(running * (MOST_REPETITIONS - contest->rounds));
    const double grown = 2 * shortest_turn * pow(1.05, (double)contest->rounds);
    return run_round(contest, rests, fmax(shortest_turn, fmin(share, grown)));
}

static int likeness(const struct variant *one, const struct variant *other)
{
    return (one->kernel == other->kernel) + (one->schedule == other->schedule) +
           (one->threads == other->threads) + (one->placement == other->placement) +
           (one->tile == other->tile);
}

static const struct entrant *nearest_to_default(const struct contest *contest)
{
    const struct entrant *nearest = contest->field[0], *usual = contest->by_default;
    for (size_t k = 1; usual && k < contest->count; k++)
        if (contest->field[k]->may_win && likeness(&contest->field[k]->variant, &usual->variant) >
                                              likeness(&nearest->variant, &usual->variant))
            nearest = contest->field[k];
    return nearest;
}

static struct alternative alternative_to(const struct contest *contest, struct pick choice,
                                         const struct entrant *other)
{
    if (!other)
        return (struct alternative){.margin = {NAN, NAN, NAN}};
    return (struct alternative){other->variant,
                                lead_over(contest, choice.entrant, other, choice.since)};
}

static struct decision decision_for(const struct contest *contest, struct pick choice, bool decided)
{
    const struct entrant *runner_up = NULL;
    for (size_t k = 0; k < contest->count; k++)
        if (contest->field[k] != choice.entrant && is_closer(contest->field[k], runner_up))
            runner_up = contest->field[k];
    struct meetings own;
    find_meetings(&own, contest, choice.entrant, choice.entrant, choice.since);
    return (struct decision){.choice = choice.entrant->variant,
                             .decided = decided,
                             .rounds = contest->rounds - choice.since,
                             .cost = estimate_median(own.own, own.count),
                             .runner_up = alternative_to(contest, choice, runner_up),
                             .by_default = alternative_to(contest, choice, contest->by_default)};
}

bool contest_final(struct contest *contest, double deadline, struct decision *decision)
{
    recall_rivals(contest);
    size_t contenders = 0;
    for (size_t k = 0; k < contest->count; k++)
        contenders += contest->field[k]->may_win;
    struct pick favourite = {contest->field[0], 0}, winner = favourite;
    bool decided = false;
    /* A lull in a neighbour's work must not pass for the machine's nature. */
    const double began = contest->seconds(contest->context),
                 earliest_end = began + fmin(3, (deadline - began) / 2);
    contest->rounds = 0;
    for (bool is_last = false; !is_last && !decided;) {
        if (!run_final_round(contest, favourite, deadline))
            return false;
        rank(contest);
        const size_t fresh = contest->rounds - favourite.since;
        const double now = contest->seconds(contest->context);
        const bool is_late = now >= deadline;
        is_last = contest->rounds == MOST_REPETITIONS ||
                  (fresh >= INTERVAL_ROUNDS && (is_late || contenders == 1));
        /* Each look is a chance to be fooled, so they are few. */
        if (is_last || (now >= earliest_end && contest->rounds % ROUNDS_BETWEEN_LOOKS == 0))
            decided = find_winner(contest, favourite, is_last ? INTERVAL_ROUNDS : CONFIRMING_ROUNDS,
                                  &winner);
        if (!is_late && fresh >= FEWEST_ROUNDS && favourite.entrant->lag > 1 + 1.5 * TIE_BAND)
            favourite = (struct pick){contest->field[0], contest->rounds};
    }
    *decision = decision_for(
        contest, decided ? winner : (struct pick){nearest_to_default(contest), 0}, decided);
    return true;
}
