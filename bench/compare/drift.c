/* All the arithmetic is on logarithms, so that a size is a ratio. */
#include "drift.h"

#include "results_reader.h"
#include "run_file.h"
#include "suite/util/json.h"

#include <math.h>

/* The second leaves out the time that a case on one thread spent off its core. */
enum clock { REAL, RUNNING, CLOCKS };

/* Noise only adds time, so the faster half of the repetitions tells most. A cost that comes in few
 * repetitions shows only in the mean. */
enum measure { FASTER_HALF, MEAN, MEASURES };

enum { EIGHTHS = 5, ENOUGH_TO_SCATTER = 5 };

/* One case's repetitions, on one side and one clock. */
struct timing {
    double eighths[EIGHTHS]; /* from the least to the median */
    double levels[MEASURES];
    double bulk;           /* the level of all but the slowest eighth */
    double recurring;      /* the lesser mean of a run's two halves, which one burst cannot raise */
    double scatter, range; /* from the least to the upper quartile, and to the most */
};

struct stored_case {
    struct timing timings[CLOCKS][SIDES];
    double least_off_core[SIDES], usual_off_core[SIDES]; /* real over running time */
    bool is_brief; /* one spell of noise could cover all its repetitions */
    double least[SIDES];
};

struct drift {
    struct stored_case *cases;
    size_t count;
    bool is_given, interleaved;
    double assumed, controls;
    double scatter[CLOCKS], range[CLOCKS]; /* the widest of any case */
    struct sample moves[CLOCKS][MEASURES]; /* of every case, from OLD to NEW */
};

static double log_at(const struct sample *sorted, size_t eighths)
{
    return sorted->count ? log(sorted->values[(sorted->count - 1) * eighths / 8]) : NAN;
}

static double on_clock(const struct run_case *entry, enum clock clock, double real, double cpu)
{
    const bool is_alone = number_at(entry->row, "threads") <= 1 &&
                          number_at(entry->row, "ranks") <= 1 &&
                          !asks_for_real_time(text_at(entry->row, "run_name"));
    return clock == RUNNING && is_alone && cpu > LEAST_TIME ? fmin(real, cpu) : real;
}

static double time_at(const struct run_case *entry, enum clock clock, size_t index)
{
    return on_clock(entry, clock, entry->times[REAL_TIME][index], entry->times[CPU_TIME][index]);
}

/* `entries` holds the case in each of a side's runs that timed it. */
static struct timing timing_of(const GPtrArray *entries, enum clock clock)
{
    struct sample times = {.count = 0};
    double halves[2] = {0, 0}, counts[2] = {0, 0}, mean = 0, unseen_range = 0;
    size_t repetitions = 0;
    for (size_t run = 0; run < entries->len; run++) {
        const struct run_case *entry = entries->pdata[run];
        for (size_t k = 0; k < entry->count; k++) {
            sample_add(&times, time_at(entry, clock, k));
            halves[2 * k >= entry->count] += time_at(entry, clock, k);
            counts[2 * k >= entry->count]++;
        }
        mean += on_clock(entry, clock, entry->means[REAL_TIME], entry->means[CPU_TIME]);
        repetitions += entry->repetitions;
        if (entry->repetitions > entry->count)
            unseen_range = fmax(unseen_range, log(entry->most / entry->least));
    }
    struct timing timing = {.levels[MEAN] = log(mean / entries->len),
                            .recurring = log(fmin(halves[0] / counts[0], halves[1] / counts[1]))};
    for (size_t k = 0; k < EIGHTHS; k++) {
        timing.eighths[k] = log_at(&times, k);
        timing.levels[FASTER_HALF] += timing.eighths[k] / EIGHTHS;
    }
    for (size_t k = 0; k < 8; k++)
        timing.bulk += log_at(&times, k) / 8;
    unseen_range = repetitions < ENOUGH_TO_SCATTER ? INFINITY : unseen_range;
    timing.scatter = fmax(log_at(&times, 6) - timing.eighths[0], unseen_range / 2);
    timing.range = fmax(log_at(&times, 8) - timing.eighths[0], unseen_range);
    sample_release(&times);
    return timing;
}

/* False if a side never timed it. */
static bool read_case(GPtrArray *const runs[SIDES], enum run_group group, const char *name,
                      struct stored_case *item)
{
    const double longer_than_a_spell = 0.3e9;
    *item = (struct stored_case){.is_brief = false};
    for (enum side side = OLD; side < SIDES; side++) {
        g_autoptr(GPtrArray) entries = g_ptr_array_new();
        struct sample off_core = {.count = 0};
        double timed = 0;
        for (size_t run = 0; run < runs[side]->len; run++) {
            const struct run_case *entry = run_file_entry(runs[side]->pdata[run], group, name);
            for (size_t k = 0; k < entry->count; k++)
                sample_add(&off_core, time_at(entry, REAL, k) / time_at(entry, RUNNING, k));
            if (entry->count > 0) {
                g_ptr_array_add(entries, (void *)entry);
                timed += run_case_timed(entry);
            }
        }
        if (entries->len == 0)
            return false;
        for (enum clock clock = REAL; clock < CLOCKS; clock++)
            item->timings[clock][side] = timing_of(entries, clock);
        item->least_off_core[side] = log_at(&off_core, 0);
        item->usual_off_core[side] = log_at(&off_core, 4);
        item->is_brief |= timed < longer_than_a_spell;
        sample_release(&off_core);
    }
    return true;
}

static double move_of(const struct stored_case *item, enum clock clock, enum measure measure)
{
    return item->timings[clock][NEW].levels[measure] - item->timings[clock][OLD].levels[measure];
}

static double typical_move_of_controls(GPtrArray *const runs[SIDES])
{
    struct sample moves = {.count = 0};
    const struct run_file *first = runs[OLD]->pdata[0];
    struct stored_case control;
    const char *name;
    json_t *unused;
    json_object_foreach (first->names[CONTROLS], name, unused)
        if (read_case(runs, CONTROLS, name, &control))
            sample_add(&moves, fabs(move_of(&control, REAL, FASTER_HALF)));
    const double typical = moves.count ? sample_median(&moves) : 0;
    sample_release(&moves);
    return typical;
}

/* What a busier machine took from the cases on this side. A case that is off its core for longer
 * may have begun to sleep, so that time counts only as far as it varies, or the others share it. */
static double taken_by_others(const struct drift *drift, const struct stored_case *own,
                              enum side side)
{
    double varying = 0, shared = 0;
    for (const struct stored_case *item = drift->cases; item < drift->cases + drift->count;
         item++) {
        varying = MAX(varying, item->usual_off_core[side] - item->least_off_core[side]);
        if (item != own)
            shared += item->usual_off_core[side] - item->least_off_core[!side];
    }
    return fmax(varying, shared / fmax((double)drift->count - 1, 1));
}

/* What the other cases' moves allow: their median, and a multiple of their mean distance from it.
 * Noise falls alike on interleaved cases. On others it may fall on one alone, and the more so the
 * more that any case scatters. */
struct room {
    double common, own;
};

static struct room allowed_by_others(const struct drift *drift, const struct stored_case *item,
                                     enum clock clock, enum measure measure)
{
    const struct sample *moves = &drift->moves[clock][measure];
    const size_t others = moves->count - 1;
    if (others == 0)
        return (struct room){0, INFINITY};
    const double own = move_of(item, clock, measure), *sorted = moves->values;
    const size_t lower = (others - 1) / 2, upper = others / 2;
    const double common =
        (sorted[lower + (sorted[lower] >= own)] + sorted[upper + (sorted[upper] >= own)]) / 2;
    double distance = -fabs(own - common);
    for (size_t k = 0; k < moves->count; k++)
        distance += fabs(sorted[k] - common);
    distance = others > 1 ? distance / (double)(others - 1) : fabs(common);
    const double calm = 0.05, multiple = drift->interleaved && measure == FASTER_HALF
                                             ? 3
                                             : fmin(2 + pow(drift->scatter[clock] / calm, 2), 12);
    return (struct room){common, multiple * (1 + 2 / (double)others) * distance};
}

/* The most that a spell of noise slows a case, which is more if another case has met one, or
 * if its own repetitions scatter. */
static double worst_spell(const struct drift *drift, const struct stored_case *item,
                          enum clock clock, enum side side)
{
    double worst = 0;
    for (const struct stored_case *other = drift->cases; other < drift->cases + drift->count;
         other++)
        if (other != item)
            worst = MAX(worst, (side == NEW ? 1 : -1) * move_of(other, clock, FASTER_HALF));
    const double scatter = item->timings[clock][side].scatter, if_unknown = 0.1;
    return log(1.8) + (worst + (isfinite(scatter) ? scatter : if_unknown)) / 4;
}

/* A loss is shown in any of three ways: the case stands out from the others, or no case scatters
 * enough to explain it, or it is more than any drift. */
static double least_move(const struct drift *drift, const struct stored_case *item,
                         enum clock clock, enum side side)
{
    const struct timing *to = &item->timings[clock][side], *from = &item->timings[clock][!side];
    double shifts[MEASURES] = {INFINITY, to->recurring - from->levels[MEAN]};
    for (size_t k = 0; k < EIGHTHS; k++)
        shifts[FASTER_HALF] = fmin(shifts[FASTER_HALF], to->eighths[k] - from->eighths[k]);
    const double own_noise = fmin(to->eighths[EIGHTHS - 1] - to->eighths[0],
                                  from->eighths[EIGHTHS - 1] - from->eighths[0]),
                 always = fmax(drift->assumed, own_noise),
                 taken = clock == REAL ? taken_by_others(drift, item, side) : 0;
    /* A neighbour has been seen to slow a kernel over twice as much as a control. And a machine
     * that disturbs any case within a run may have slowed another throughout. */
    const double shared = fmax(always, log1p(3 * expm1(drift->controls))),
                 by_scatter = drift->is_given ? 0 : 6 * drift->range[clock] + taken;
    const bool outlasts_spells = (drift->interleaved || !item->is_brief) && taken < 0.1;
    const double most = outlasts_spells ? log(1.75) : INFINITY,
                 spell = worst_spell(drift, item, clock, side) + taken;
    double least = fmax(shifts[FASTER_HALF] - fmax(shared, fmin(by_scatter, most)),
                        to->bulk - from->bulk - fmax(shared, spell));
    for (enum measure measure = FASTER_HALF; measure < MEASURES; measure++) {
        const struct room others = allowed_by_others(drift, item, clock, measure);
        const double apart =
            (side == NEW ? others.common : -others.common) + fmax(always, others.own + taken);
        /* The others may really have got faster, so this one must also have moved itself. */
        const double itself = drift->is_given ? always : always / 2;
        least = fmax(least, shifts[measure] - fmax(apart, itself));
    }
    /* The other side may have had a rare cost that this one has spread over every call. */
    return fmin(least, to->levels[MEAN] - from->recurring);
}

/* A case that spins where it slept runs for longer, and is no slower. */
static double least_on_either_clock(const struct drift *drift, const struct stored_case *item,
                                    enum side side)
{
    const double real =
        item->timings[REAL][side].eighths[0] - item->timings[REAL][!side].eighths[0];
    return fmax(least_move(drift, item, REAL, side),
                fmin(least_move(drift, item, RUNNING, side), real));
}

static void take_in(struct drift *drift, const struct stored_case *item)
{
    for (enum clock clock = REAL; clock < CLOCKS; clock++) {
        for (enum side side = OLD; side < SIDES; side++) {
            drift->scatter[clock] = fmax(drift->scatter[clock], item->timings[clock][side].scatter);
            drift->range[clock] = fmax(drift->range[clock], item->timings[clock][side].range);
        }
        for (enum measure measure = FASTER_HALF; measure < MEASURES; measure++)
            sample_add(&drift->moves[clock][measure], move_of(item, clock, measure));
    }
}

/* Any move that is not shown to be a change may be the machine's, even one that all cases share. */
static double hiding_factor(const struct drift *drift)
{
    double moves = 0, noise = 0, count = 0;
    for (const struct stored_case *item = drift->cases; item < drift->cases + drift->count;
         item++) {
        if (item->least[OLD] > 0 || item->least[NEW] > 0)
            continue;
        moves += fabs(move_of(item, REAL, FASTER_HALF));
        const struct timing *old = &item->timings[REAL][OLD];
        noise += old->eighths[EIGHTHS - 1] - old->eighths[0];
        count++;
    }
    const double shown = count > 0 ? fmax(3 * moves, noise) / count : 0;
    return exp(fmax(drift->is_given ? drift->assumed : shown, 3 * drift->controls));
}

struct drift_factors drift_assess(struct comparison *comparison, GPtrArray *const runs[SIDES])
{
    const double files = MIN(runs[OLD]->len, runs[NEW]->len), given = comparison->options->drift;
    struct run_file *const *old = (struct run_file **)runs[OLD]->pdata;
    json_auto_t *names = json_object(), *places = json_object();
    for (size_t k = 0; k < runs[OLD]->len; k++)
        json_object_update(names, old[k]->names[CASES]);
    g_autofree struct stored_case *cases = g_new0(struct stored_case, json_object_size(names));
    struct drift drift = {.cases = cases,
                          .is_given = !isnan(given),
                          .interleaved = results_are_ours(old[0]->results),
                          .assumed = log1p((isnan(given) ? 0.1 : given) / sqrt(files)),
                          .controls = typical_move_of_controls(runs)};
    const char *name;
    json_t *unused;
    json_object_foreach (names, name, unused) {
        if (read_case(runs, CASES, name, &cases[drift.count])) {
            json_object_set_new(places, name, json_count(drift.count));
            take_in(&drift, &cases[drift.count++]);
        }
    }
    for (enum side side = OLD; side < SIDES; side++) {
        for (size_t k = 0; k < drift.count; k++)
            cases[k].least[side] = least_on_either_clock(&drift, &cases[k], side);
        for (size_t k = 0; k < comparison->count; k++) {
            struct gate_case *item = &comparison->cases[k];
            const json_t *at = json_object_get(places, item->name);
            item->least_ratios[side] = at ? exp(cases[json_integer_value(at)].least[side]) : 0;
        }
    }
    for (enum clock clock = REAL; clock < CLOCKS; clock++)
        for (enum measure measure = FASTER_HALF; measure < MEASURES; measure++)
            sample_release(&drift.moves[clock][measure]);
    return (struct drift_factors){hiding_factor(&drift), exp(drift.controls)};
}
