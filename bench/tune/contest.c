#include "contest.h"

#include <math.h>

enum {
    OPENING_ROUNDS = 3,
    INTERVAL_ROUNDS = 6, /* the fewest that give a 95% interval */
    FEWEST_HEATS = 2,    /* so that one noisy heat decides nothing */
    MOST_LATE_HEATS = 3,
    ROUNDS_BETWEEN_LOOKS = 8,
};

/* Long enough for threads that slept through the last turn to settle. */
static const double shortest_turn = 0.005;

/* Another count of threads that is within this factor may yet win, for what threads gain can change
 * and hold for seconds. So the contest then lasts longer, and that count is tuned as well. */
static const double within_reach = 1.3, long_enough = 3, long_enough_for_threads = 20;

/* In doubt, a simpler team is kept until another is measured to be this much faster. */
static const double benefit_of_doubt = 0.08;

static bool is_same(struct variant one, struct variant other)
{
    return one.kernel == other.kernel && one.schedule == other.schedule &&
           one.threads == other.threads && one.placement == other.placement &&
           one.tile == other.tile;
}

struct entrant *contest_entrant(struct contest *contest, struct variant variant)
{
    for (size_t k = 0; k < contest->count; k++)
        if (is_same(contest->entrants[k].timed.variant, variant))
            return &contest->entrants[k];
    if (contest->count == MOST_ENTRANTS || contest->has_failed)
        return NULL;
    struct entrant *entrant = &contest->entrants[contest->count];
    *entrant = (struct entrant){.timed.variant = variant};
    for (size_t round = 0; round < MOST_REPETITIONS; round++)
        entrant->timed.prices[round] = NAN;
    entrant->may_win = contest->admit(contest->context, contest->count++);
    return entrant;
}

static bool enter(struct contest *contest, struct variant variant)
{
    if (!schedule_takes_tile(variant.schedule))
        variant.tile = 0;
    if (variant.threads == 1)
        variant.placement = contest->selection.placements[0];
    struct entrant *entrant = contest_entrant(contest, variant);
    return entrant && entrant->may_win && (entrant->runs = true);
}

/* These two vary together, for tiles may pay only with threads. */
static bool enter_schedules_and_threads(struct contest *contest, const struct kernel *kernel)
{
    const struct selection *selection = &contest->selection;
    bool any = false;
    for (size_t s = 0; s == 0 || s < selection->schedule_count; s++)
        for (size_t t = 0; t < selection->thread_count; t++)
            any |= enter(contest,
                         (struct variant){
                             kernel, selection->schedule_count ? selection->schedules[s] : NULL,
                             selection->threads[t], selection->placements[0], selection->tiles[0]});
    return any;
}

bool contest_open(struct contest *contest, const struct kernel *kernel)
{
    const struct selection *selection = &contest->selection;
    bool any = false;
    for (size_t k = 0; k < selection->kernel_count; k++)
        if (selection->kernels[k] == kernel)
            any = enter_schedules_and_threads(contest, kernel);
    for (size_t k = 0; !any && k < selection->kernel_count; k++)
        any = enter_schedules_and_threads(contest, selection->kernels[k]);
    if (contest->by_default)
        contest->by_default->runs = contest->by_default->stays =
            contest->by_default->timed.is_default = true;
    return any && !contest->has_failed;
}

/* Whatever became of them in earlier heats. */
static void enter_kernels(struct contest *contest, struct entrant *leader)
{
    struct variant variant = leader->timed.variant;
    leader->has_led = true;
    for (size_t k = 0; k < contest->selection.kernel_count; k++) {
        variant.kernel = contest->selection.kernels[k];
        enter(contest, variant);
    }
}

static void enter_neighbours(struct contest *contest, struct entrant *leader)
{
    const struct selection *selection = &contest->selection;
    const struct variant own = leader->timed.variant;
    enter_kernels(contest, leader);
    enter_schedules_and_threads(contest, own.kernel);
    for (size_t k = 0; k < selection->placement_count; k++)
        enter(contest, (struct variant){own.kernel, own.schedule, own.threads,
                                        selection->placements[k], own.tile});
    for (size_t s = 0; s < selection->schedule_count; s++)
        for (size_t k = 0; k < selection->tile_count; k++)
            enter(contest, (struct variant){own.kernel, selection->schedules[s], own.threads,
                                            own.placement, selection->tiles[k]});
}

/* Another tile or placement leaves the kernels in their order. */
static bool has_met_the_kernels(const struct contest *contest, const struct entrant *leader)
{
    for (const struct entrant *other = contest->entrants;
         other < contest->entrants + contest->count; other++)
        if (other->has_led && other->timed.variant.schedule == leader->timed.variant.schedule &&
            other->timed.variant.threads == leader->timed.variant.threads)
            return true;
    return false;
}

static size_t count_meetings(const struct contest *contest, const struct entrant *one,
                             const struct entrant *other)
{
    size_t count = 0;
    for (size_t round = 0; round < contest->rounds; round++)
        count += !isnan(one->timed.prices[round] + other->timed.prices[round]);
    return count;
}

static struct estimate lead_over(const struct contest *contest, const struct entrant *own,
                                 const struct entrant *other)
{
    return margin_over(&own->timed, &other->timed, contest->rounds);
}

static bool contends(const struct entrant *entrant)
{
    return entrant->runs && entrant->may_win;
}

/* Only by one with as many threads, for the next round may change what threads gain. A neighbour
 * can spoil any round, so the fewer there are, the larger a lead must be to count. */
static bool is_outclassed(const struct contest *contest, const struct entrant *entrant)
{
    for (const struct entrant *other = contest->entrants;
         other < contest->entrants + contest->count; other++) {
        if (!contends(other) || other->timed.variant.threads != entrant->timed.variant.threads)
            continue;
        const double met = (double)count_meetings(contest, other, entrant);
        if (met > 1 && lead_over(contest, other, entrant).low > 1 + TIE_BAND + 2 / (met * met))
            return true;
    }
    return false;
}

/* Turns grow while the doubt lasts, so that the rounds can fill the time that is left. */
static void run_round(struct contest *contest, double deadline)
{
    uint32_t order[MOST_ENTRANTS];
    size_t running = 0;
    for (size_t k = 0; k < contest->count; k++)
        running += contest->entrants[k].runs;
    const size_t round = contest->rounds++;
    const double share = (deadline - contest->seconds(contest->context)) /
                         (double)(running * (MOST_REPETITIONS - round));
    const double turn = fmax(shortest_turn, fmin(share, shortest_turn * pow(1.05, (double)round)));
    random_order(&contest->random, order, contest->count);
    for (size_t k = 0; k < contest->count && !contest->has_failed; k++) {
        struct entrant *entrant = &contest->entrants[order[k]];
        if (!entrant->runs)
            continue;
        const struct turn_price paid = contest->time(contest->context, order[k], turn);
        entrant->timed.prices[round] = paid.price;
        entrant->timed.seconds[round] = paid.seconds;
        contest->has_failed = paid.price < 0;
    }
    for (struct entrant *entrant = contest->entrants; entrant < contest->entrants + contest->count;
         entrant++)
        if (entrant->runs && !entrant->stays && is_outclassed(contest, entrant))
            entrant->runs = false;
}

/* There will be a row however noisy the rounds are, so a large lead counts even in doubt. */
static bool beats(const struct contender *own, const struct contender *other, size_t rounds)
{
    const struct estimate margin = margin_over(own, other, rounds);
    return standing_of(margin) == STANDING_AHEAD ||
           margin.median > 1 + (has_same_team(own, other) ? TIE_BAND : benefit_of_doubt);
}

/* Of those that do not have this count of threads. Null if there are none. */
static struct entrant *find_leader(struct contest *contest, int barred_threads)
{
    const struct contender *field[MOST_ENTRANTS];
    size_t count = 0;
    for (size_t k = 0; k < contest->count; k++)
        if (contends(&contest->entrants[k]) &&
            contest->entrants[k].timed.variant.threads != barred_threads)
            field[count++] = &contest->entrants[k].timed;
    const struct contender *leader = simplest_unbeaten(field, count, contest->rounds, beats);
    return leader ? contest_entrant(contest, leader->variant) : NULL;
}

/* The best on another count of threads, or null if none is within reach. */
static struct entrant *find_challenger(struct contest *contest, const struct entrant *leader)
{
    struct entrant *other = find_leader(contest, leader->timed.variant.threads);
    return other && lead_over(contest, leader, other).median < within_reach ? other : NULL;
}

static bool is_confirmed(const struct contest *contest, const struct entrant *leader)
{
    for (size_t k = 0; k < contest->count; k++)
        if (contends(&contest->entrants[k]) &&
            lead_over(contest, leader, &contest->entrants[k]).low < 1 / (1 + CONTEST_SLACK))
            return false;
    return true;
}

/* One that it met too seldom for an interval serves only if there is no other. Another count of
 * threads is judged by those that still run, as they have seen all of the machine. Null if none. */
static struct entrant *closest_rival(const struct contest *contest, const struct entrant *leader)
{
    struct entrant *closest = NULL;
    for (size_t fewest = INTERVAL_ROUNDS; fewest > 0 && !closest; fewest--)
        for (struct entrant *other = contest->entrants; other < contest->entrants + contest->count;
             other++)
            if (other != leader && other->may_win &&
                (other->runs || other->timed.variant.threads == leader->timed.variant.threads) &&
                count_meetings(contest, leader, other) >= fewest &&
                (!closest || lead_over(contest, leader, other).median <
                                 lead_over(contest, leader, closest).median))
                closest = other;
    return closest;
}

static struct alternative alternative_to(const struct contest *contest,
                                         const struct entrant *leader, const struct entrant *other)
{
    if (!other)
        return (struct alternative){.margin = {NAN, NAN, NAN}};
    return (struct alternative){other->timed.variant, lead_over(contest, leader, other)};
}

static struct decision decision_for(const struct contest *contest, const struct entrant *leader)
{
    double prices[MOST_REPETITIONS];
    size_t count = 0;
    for (size_t round = 0; round < contest->rounds; round++)
        if (!isnan(leader->timed.prices[round]))
            prices[count++] = leader->timed.prices[round];
    return (struct decision){.choice = leader->timed.variant,
                             .decided = is_confirmed(contest, leader),
                             .rounds = count,
                             .cost = estimate_median(prices, count),
                             .runner_up =
                                 alternative_to(contest, leader, closest_rival(contest, leader)),
                             .by_default = alternative_to(contest, leader, contest->by_default)};
}

/* A heat is the rounds after the leader's neighbours enter. The second half of the time has no heat
 * that is not needed, so that the luck of a newcomer can wear off. */
bool contest_run(struct contest *contest, double deadline, struct decision *decision)
{
    size_t heats = 0, late_heats = 0, next_heat = 0;
    for (size_t next_look = OPENING_ROUNDS;;) {
        while (contest->rounds < next_look && !contest->has_failed)
            run_round(contest, deadline);
        if (contest->has_failed)
            return false;
        struct entrant *leader = find_leader(contest, 0), *rival = closest_rival(contest, leader),
                       *challenger = find_challenger(contest, leader);
        const double now = contest->seconds(contest->context),
                     enough = fmin(deadline, challenger ? long_enough_for_threads : long_enough);
        const bool was_dropped_wrongly =
            rival && !rival->runs && beats(&rival->timed, &leader->timed, contest->rounds);
        const bool is_needed =
            heats < FEWEST_HEATS || !has_met_the_kernels(contest, leader) || was_dropped_wrongly;
        const bool is_early = now < enough / 2, is_due = is_early && contest->rounds >= next_heat;
        /* Each look at the intervals is a chance to be fooled, so they are few. */
        const bool may_end =
            (now >= enough || !rival) && contest->rounds % ROUNDS_BETWEEN_LOOKS == 0;
        if ((is_needed || is_due) && late_heats < MOST_LATE_HEATS &&
            contest->rounds + INTERVAL_ROUNDS <= MOST_REPETITIONS) {
            (heats == 0 || is_early ? enter_neighbours : enter_kernels)(contest, leader);
            if (challenger && heats > 0 && is_early)
                enter_neighbours(contest, challenger);
            if (was_dropped_wrongly)
                rival->runs = rival->stays = true;
            heats++;
            late_heats += now >= deadline;
            next_look += INTERVAL_ROUNDS;
            next_heat = next_look * 3 / 2;
        } else if (now >= deadline || contest->rounds == MOST_REPETITIONS ||
                   (may_end && is_confirmed(contest, leader))) {
            *decision = decision_for(contest, leader);
            return true;
        } else {
            next_look++;
        }
    }
}
