/* How `tune` decides, on simulated machines whose true costs are known. No real time passes. */
#include "support.h"

#include "bench/tune/contest.h"

enum { ENTRANTS = 12, TRIALS = 100 };
static const double budget = 4.5; /* an input's share of the usual one */

struct noise {
    double jitter;      /* the most that a turn is off, as a share */
    double drift;       /* the same, of a slow swing that all variants feel */
    double burst_share; /* of the turns, which take up to four times as long */
    /* A neighbour comes and goes, and doubles the cost of two threads while it is there. */
    double busy_share, mean_spell;
};

struct machine {
    struct noise noise;
    struct random random;
    double now, spell_end, costs[ENTRANTS];
    double spoilt_until; /* the last entrant is three times as slow until then */
    bool is_busy;
    struct entrant entrants[ENTRANTS];
};

static double clock_of(void *context)
{
    return ((const struct machine *)context)->now;
}

static double simulated_cost(void *context, size_t entrant, double seconds)
{
    struct machine *machine = context;
    const struct noise *noise = &machine->noise;
    machine->now += seconds;
    while (noise->busy_share > 0 && machine->spell_end < machine->now) {
        machine->is_busy = random_between(&machine->random, 0, 1) < noise->busy_share;
        machine->spell_end += random_between(&machine->random, 0, 2 * noise->mean_spell);
    }
    double cost = machine->costs[entrant] * (1 + noise->drift * sin(3 * machine->now));
    cost *= 1 + random_between(&machine->random, -noise->jitter, noise->jitter);
    if (random_between(&machine->random, 0, 1) < noise->burst_share)
        cost *= random_between(&machine->random, 1, 4);
    if (entrant == ENTRANTS - 1 && machine->now < machine->spoilt_until)
        cost *= 3;
    return machine->is_busy && machine->entrants[entrant].variant.threads > 1 ? 2 * cost : cost;
}

/* Costs are from 1 to 1.4. An entrant's tile is its number, and the odd ones have two threads. */
static void build(struct machine *machine, struct noise noise, uint64_t seed)
{
    *machine = (struct machine){.noise = noise, .random = {seed}};
    for (int k = 0; k < ENTRANTS; k++) {
        machine->costs[k] = random_between(&machine->random, 1, 1.4) * (k % 2 ? 0.8 : 1);
        machine->entrants[k].variant =
            (struct variant){kernel_table[0], &schedule_tiled, 1 + k % 2, .tile = k};
        machine->entrants[k].may_win = true;
    }
}

/* The first entrant is the default. */
static struct decision decide(struct machine *machine)
{
    struct contest contest = {simulated_cost,
                              clock_of,
                              machine,
                              {1},
                              machine->entrants,
                              ENTRANTS,
                              .by_default = machine->entrants};
    for (size_t k = 0; k < ENTRANTS; k++)
        if (machine->entrants[k].may_win)
            contest_enter(&contest, &machine->entrants[k]);
    struct decision decision = {.decided = false};
    CHECK(contest_heat(&contest, budget / 7) && contest_final(&contest, budget, &decision));
    return decision;
}

static double cost_in_the_long_run(const struct machine *machine, int entrant)
{
    return machine->costs[entrant] * (entrant % 2 ? 1 + machine->noise.busy_share : 1);
}

static void expect_trust(const char *name, struct noise noise, int fewest_decided)
{
    static struct machine machine;
    int decided = 0, wrong = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        build(&machine, noise, seed);
        const struct decision decision = decide(&machine);
        double best = INFINITY;
        for (int k = 0; k < ENTRANTS; k++)
            best = fmin(best, cost_in_the_long_run(&machine, k));
        decided += decision.decided;
        wrong +=
            decision.decided && cost_in_the_long_run(&machine, decision.choice.tile) > 1.05 * best;
        CHECK(decision.decided || (decision.choice.tile == 0 && machine.now > 0.95 * budget));
        CHECK(machine.now < 1.15 * budget);
    }
    print_message("%s: %d of %d decided, %d wrongly\n", name, decided, TRIALS, wrong);
    CHECK(20 * wrong <= TRIALS && decided >= fewest_decided);
}

TEST(a_quiet_machine_gets_a_decision_and_a_right_one)
{
    expect_trust("quiet", (struct noise){.jitter = 0.03}, TRIALS);
    expect_trust("shared", (struct noise){0.08, .drift = 0.2, .burst_share = 0.01}, 90);
}

TEST(nineteen_choices_in_twenty_are_within_five_percent_or_undecided)
{
    expect_trust("jitter", (struct noise){.jitter = 0.4}, 0);
    expect_trust("bursts", (struct noise){0.05, .burst_share = 0.2}, 0);
    expect_trust("short spells", (struct noise){0.03, .busy_share = 0.4, .mean_spell = 0.02}, 0);
    expect_trust("long spells", (struct noise){0.03, .busy_share = 0.4, .mean_spell = 0.2}, 0);
    expect_trust("all at once", (struct noise){0.1, 0.2, 0.1, 0.5, 0.2}, 0);
}

TEST(the_best_comes_back_after_a_heat_that_was_spoilt_for_it)
{
    static struct machine machine;
    build(&machine, (struct noise){.jitter = 0.02}, 1);
    machine.entrants[ENTRANTS - 1].variant.schedule = &schedule_colour;
    machine.costs[ENTRANTS - 1] = 0.6;
    machine.spoilt_until = 0.15;
    const struct decision decision = decide(&machine);
    CHECK(decision.decided && decision.choice.tile == ENTRANTS - 1);
    CHECK(standing_of(decision.by_default.margin) == STANDING_AHEAD && machine.now < 0.75 * budget);
}

TEST(the_default_stays_among_equals)
{
    static struct machine machine;
    build(&machine, (struct noise){.jitter = 0.01}, 2);
    for (size_t k = 0; k < ENTRANTS; k++)
        machine.costs[k] = k == 0 ? 1.005 : 1;
    const struct decision decision = decide(&machine);
    CHECK(decision.decided && decision.choice.tile == 0);
}

TEST(a_default_that_may_not_win_is_not_chosen_even_in_doubt)
{
    static struct machine machine;
    int undecided = 0;
    for (uint64_t seed = 0; seed < 5; seed++) {
        build(&machine, (struct noise){.jitter = 0.9}, seed);
        machine.costs[0] = 0.1;
        machine.entrants[0].may_win = false;
        const struct decision decision = decide(&machine);
        undecided += !decision.decided;
        CHECK(decision.choice.tile != 0 && decision.by_default.margin.median < 1);
        CHECK(decision.decided || decision.choice.threads == 1);
    }
    CHECK(undecided > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quiet_machine_gets_a_decision_and_a_right_one),
        cmocka_unit_test(nineteen_choices_in_twenty_are_within_five_percent_or_undecided),
        cmocka_unit_test(the_best_comes_back_after_a_heat_that_was_spoilt_for_it),
        cmocka_unit_test(the_default_stays_among_equals),
        cmocka_unit_test(a_default_that_may_not_win_is_not_chosen_even_in_doubt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
