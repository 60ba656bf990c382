/* Two carom executables, each running `carom serve`. A pair is two fresh processes that take turns
 * of under a millisecond on one core, so that both meet the same noise. */
#include "session.h"

#include "suite/util/json.h"
#include "suite/util/text.h"

#include <math.h>
#include <sched.h>

/* A set, and the mark that the greeting gives to those of its cases that the gate compares. */
struct input {
    const char *name, *mark;
    bool is_optional; /* both sides may be older than it */
};

/* Most are small, for a pair then costs little. One is past the core's own cache. */
static const struct input usual_inputs[] = {{"pairs:2k", "usual", false},
                                            {"pile:2k", "usual", true},
                                            {"bricks:2k", "usual", true},
                                            {"spheres:1k", "usual", true},
                                            {"pile:50k,shuffle=1", "chosen", true}};

struct pair {
    struct paired_runs *runs;
    struct session sides[SIDES];
    enum side first; /* to start, or to take a turn */
};

static struct pair pair_for(struct paired_runs *runs, const char *input,
                            const struct clock_marks *marks)
{
    struct pair pair = {.runs = runs};
    for (enum side side = OLD; side < SIDES; side++)
        pair.sides[side] =
            (struct session){.process = {runs, side, .marks = marks}, .input = input};
    return pair;
}

/* The two load side by side. */
static bool pair_open(struct pair *pair, struct failure *failure)
{
    return session_start(&pair->sides[pair->first], failure) &&
           session_start(&pair->sides[!pair->first], failure) &&
           session_greet(&pair->sides[OLD], failure) && session_greet(&pair->sides[NEW], failure);
}

static void pair_close(struct pair *pair)
{
    session_close(&pair->sides[OLD]);
    session_close(&pair->sides[NEW]);
}

/* A side that never greeted us is taken to have the case, and to fail in it. */
static bool check_case(struct pair *pair, json_t *const greetings[SIDES], struct gate_case *item,
                       struct failure *failure)
{
    struct case_status statuses[SIDES] = {{.present = false}, {.present = false}};
    for (enum side side = OLD; side < SIDES; side++) {
        struct session *session = &pair->sides[side];
        const bool has_case = listed_in(greetings[side], item->name) != NULL;
        if (has_case && !(session_start(session, failure) && session_greet(session, failure)))
            return false;
        if (has_case || !greetings[side])
            statuses[side] = session_check(session, item->name);
    }
    const char *old_fault = statuses[OLD].present ? fault_of(&pair->sides[OLD].process) : NULL;
    if (pair->sides[OLD].refused) /* an older release may not know the set */
        statuses[OLD].refused = old_fault;
    case_classify(item, statuses);
    if (item->verdict == GATE_ADDED && old_fault && !statuses[OLD].refused)
        case_fail(item, OLD, old_fault);
    return true;
}

/* `taken` has the names of the cases of earlier inputs. */
static bool add_cases(struct pair *pair, struct input input, json_t *taken, struct failure *failure)
{
    struct comparison *comparison = pair->runs->comparison;
    json_auto_t *old = json_incref(pair->sides[OLD].greeting), *names = json_object();
    json_auto_t *new = json_incref(pair->sides[NEW].greeting);
    json_t *const greetings[SIDES] = {old, new}, *unused;
    if (!old && !new &&
        !(input.is_optional && pair->sides[OLD].refused && pair->sides[NEW].refused)) {
        const char *fault = fault_of(&pair->sides[NEW].process);
        comparison_add(comparison, input.name); /* a set that was never reached must not pass */
        return !fault || FAIL(failure, "neither side can run %s: %s", input.name, fault);
    }
    for (enum side side = OLD; side < SIDES; side++) {
        json_object_update(names, json_object_get(greetings[side], "cases"));
        comparison_add_context(comparison, side, json_object_get(greetings[side], "context"));
    }
    if (old && new && !g_str_equal(text_at(old, "checksum"), text_at(new, "checksum")))
        comparison_note(comparison,
                        "the set %.300s differs between OLD and NEW, so its times do not compare",
                        input.name);
    const char *name;
    json_object_foreach (names, name, unused) {
        const bool is_marked = json_is_true(json_object_get(listed_in(old, name), input.mark)) ||
                               json_is_true(json_object_get(listed_in(new, name), input.mark));
        if (comparison->options->filter ? !comparison_wants(comparison, name) : !is_marked)
            continue;
        if (json_object_get(taken, name))
            return FAIL(failure, "two inputs would both give the case %s; drop or rename one",
                        name);
        json_object_set_new(taken, name, json_true());
        struct gate_case *item = comparison_add(comparison, name);
        item->input = input.name;
        if (!check_case(pair, greetings, item, failure))
            return false;
        paired_runs_show_progress(pair->runs);
    }
    return true;
}

static bool add_all_cases(struct paired_runs *runs, struct failure *failure)
{
    const GPtrArray *given = runs->options->inputs;
    json_auto_t *taken = json_object();
    bool good = true;
    for (size_t k = 0; good && k < (given->len ? given->len : COUNT_OF(usual_inputs)); k++) {
        const struct input input =
            given->len ? (struct input){given->pdata[k], "usual", false} : usual_inputs[k];
        struct pair pair = pair_for(runs, input.name, NULL);
        good = pair_open(&pair, failure) && add_cases(&pair, input, taken, failure);
        pair_close(&pair);
    }
    return good;
}

/* Fails the case if this side is at fault for giving no cost. */
static bool has_cost(struct gate_case *item, const struct session *session, double cost)
{
    if (isnan(cost) && fault_of(&session->process))
        case_fail(item, session->process.side, fault_of(&session->process));
    return !isnan(cost);
}

/* The sides alternate strictly, so that each finds the caches as the other left them. With `calls`,
 * the costs are means. False if the case is settled, or the budget ran out. */
static bool take_turns(struct pair *pair, struct gate_case *item, double seconds, int cpu,
                       double costs[SIDES], double calls[SIDES])
{
    for (size_t k = 0; k < SIDES; k++) {
        const enum side side = k ? !pair->first : pair->first;
        struct session *session = &pair->sides[side];
        costs[side] = session_time(session, item->name, seconds, cpu, calls ? &calls[side] : NULL);
        if (!has_cost(item, session, costs[side]))
            return false;
    }
    return true;
}

enum { FEWEST_TURNS = 5 };

static void time_case(struct pair *pair, struct gate_case *item, double seconds)
{
    const double turn_seconds = 0.0001;
    const int cpu = sched_getcpu();
    const uint64_t began = clock_ns();
    double old[MOST_TURNS], new[MOST_TURNS], costs[SIDES];
    size_t turn = 0;
    for (; turn < FEWEST_TURNS || (turn < MOST_TURNS && seconds_since(began) < seconds); turn++) {
        if (!take_turns(pair, item, turn_seconds, cpu, costs, NULL))
            return;
        old[turn] = costs[OLD];
        new[turn] = costs[NEW];
    }
    sampling_add_turns(pair->runs->comparison, item, old, new, turn);
}

/* An older release tells only of its fastest iteration, so then both sides time one in each turn.
 * That is every second call. Now and then a turn of a few calls goes uncounted, so that no cost
 * can keep to the calls between. The first turn is one such, for it warms up. */
static void time_mean_of_case(struct pair *pair, struct gate_case *item)
{
    enum { MOST_LONG_TURNS = 1000, SELDOM = 8, FEW_CALLS = 6 };
    struct paired_runs *runs = pair->runs;
    const bool by_server =
        json_is_true(json_object_get(pair->sides[OLD].greeting, "times_means")) &&
        json_is_true(json_object_get(pair->sides[NEW].greeting, "times_means"));
    const double seconds = sampling_long_seconds(runs->comparison, item),
                 call_seconds = 1e-9 * sample_median(&item->costs[OLD]),
                 turn_seconds = by_server ? 0.0005 : 0;
    const int cpu = sched_getcpu();
    const uint64_t began = clock_ns();
    double sums[SIDES] = {0, 0}, all_calls[SIDES] = {0, 0}, costs[SIDES], calls[SIDES] = {1, 1};
    for (size_t turn = 0, counted = 0;
         counted < FEWEST_TURNS ||
         (seconds_since(began) < 3 * seconds && (by_server || turn < MOST_LONG_TURNS));
         turn++) {
        const bool counts = turn > 0 && (by_server || random_below(&runs->random, SELDOM) > 0);
        const double length =
            counts ? turn_seconds
                   : call_seconds * random_between(&runs->random, 0, turn ? FEW_CALLS : 0);
        if (!take_turns(pair, item, length, cpu, costs, by_server ? calls : NULL))
            return;
        for (enum side side = OLD; counts && side < SIDES; side++) {
            sums[side] += costs[side] * calls[side];
            all_calls[side] += calls[side];
        }
        counted += counts;
    }
    const double means[SIDES] = {sums[OLD] / all_calls[OLD], sums[NEW] / all_calls[NEW]};
    sampling_add_means(runs->comparison, item, means, 1e-9 * sums[OLD]);
}

static bool count_case(struct pair *pair, struct gate_case *item, struct failure *failure)
{
    double costs[SIDES];
    int turns = -1;
    for (enum side side = OLD; side < SIDES; side++) {
        struct session *session = &pair->sides[side];
        const char *path = pair->runs->options->sides[side], *fault = fault_of(&session->process);
        if (!session->greeting)
            return !fault || FAIL(failure, "%s does not run under valgrind: %s", path, fault);
        if (why_not_counted(session, item->name)) {
            case_skip(item, why_not_counted(session, item->name));
            return true;
        }
        costs[side] = session_count(session, item->name, &turns);
        if (!has_cost(item, session, costs[side]))
            return true;
        if (costs[side] == 0)
            return FAIL(failure, "callgrind counted nothing in %s; it must not be stripped", path);
    }
    sampling_add_turns(pair->runs->comparison, item, &costs[OLD], &costs[NEW], 1);
    return true;
}

static bool sample(struct paired_runs *runs, struct gate_case *chosen, bool suspects_only,
                   struct failure *failure)
{
    struct comparison *comparison = runs->comparison;
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (size_t k = 0; k < comparison->count; k++) {
        struct gate_case *item = &comparison->cases[k];
        /* Long pairs have nothing to gain from company, and one slower case decides the gate. */
        const bool joins = suspects_only ? case_is_suspect(item, comparison->options) &&
                                               !sampling_wants_long_pair(comparison, item)
                                         : case_is_open(item);
        if (item == chosen || (item->input == chosen->input && joins))
            g_ptr_array_add(items, item);
    }
    struct pair pair = pair_for(runs, chosen->input, comparison->counts ? &carom_marks : NULL);
    pair.first = random_below(&runs->random, SIDES);
    const uint64_t began = clock_ns();
    bool good = pair_open(&pair, failure);
    /* More turns sharpen a sample, but ever less, so they get as long as the loading took. */
    const double loading_seconds = seconds_since(began), share = loading_seconds / items->len;
    for (size_t k = 0; good && k < items->len && !paired_runs_is_over(runs); k++) {
        struct gate_case *item = items->pdata[k];
        const bool is_long = sampling_wants_long_pair(comparison, item);
        const uint64_t start = clock_ns();
        pair.first = random_below(&runs->random, SIDES);
        good = pair_open(&pair, failure);
        if (good && comparison->counts)
            good = count_case(&pair, item, failure);
        else if (good && is_long)
            time_mean_of_case(&pair, item);
        else if (good)
            time_case(&pair, item, share);
        item->loading_seconds = loading_seconds;
        *(is_long ? &item->long_seconds : &item->short_seconds) += seconds_since(start) + share;
        paired_runs_show_progress(runs);
    }
    pair_close(&pair);
    return good;
}

const struct executable_kind carom_executables = {add_all_cases, sample};
