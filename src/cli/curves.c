/* How the residual falls with time, judged alike for every solver that passes its checks. */
#include "timing.h"

#include "bench/harness/fixture.h"
#include "bench/subjects/plugins/plugin_subject.h"
#include "plugins.h"
#include "print.h"

/* Enough for the bits to show a method's restarts. */
enum { SWEEPS_TO_VERIFY = 32, SWEEPS_WITH_NO_TOLERANCE = 512 };

/* A short solve is repeated, for the first finds cold caches and sleeping threads. */
static enum readiness time_attempt(struct estimate *time, struct subject *subject,
                                   struct fixture *fixture, int cap, struct failure *failure)
{
    const double short_seconds = 0.05;
    double seconds[3];
    size_t count = 0;
    do {
        const enum readiness readiness = subject->attempt(subject, fixture, cap, failure);
        if (readiness != SUBJECT_READY)
            return readiness;
        seconds[count++] = subject->reached.seconds;
    } while (count < COUNT_OF(seconds) && subject->reached.seconds < short_seconds);
    *time = count == 2 ? estimate_median(seconds + 1, 1) : estimate_median(seconds, count);
    return SUBJECT_READY;
}

/* Doubles the sweeps until the subject meets the tolerance or reaches the problem's cap, and adds a
 * point for each solve. A subject that is skipped on the way keeps the points that it had. */
static enum readiness follow_error(json_t *points, struct subject *subject, struct fixture *fixture,
                                   struct failure *failure)
{
    const struct settings settings = fixture->problem.settings;
    const struct attempt *reached = &subject->reached;
    const int most = settings.sweeps;
    for (int cap = 1, earlier = -1;; cap = cap > most / 2 ? most : 2 * cap) {
        struct estimate time;
        progress_show("converging", (size_t)cap, (size_t)most);
        const enum readiness readiness = time_attempt(&time, subject, fixture, cap, failure);
        if (readiness != SUBJECT_READY || reached->sweeps <= earlier)
            return readiness;
        earlier = reached->sweeps;
        json_array_append_new(
            points, json_pack("{s:i, s:f, s:f, s:f, s:o, s:o}", "sweeps", reached->sweeps,
                              "seconds", time.median, "seconds_low", time.low, "seconds_high",
                              time.high, "residual", json_number(reached->answer.residual),
                              "relative_residual", json_number(reached->answer.relative_residual)));
        if (cap >= most || reached->sweeps < cap || reached->is_late ||
            (has_tolerance(settings) && reached->verdict == CAROM_VERDICT_CONVERGED))
            return SUBJECT_READY;
    }
}

/* Two lists of points as one. */
static json_t *compare_orders(const json_t *coloured, const json_t *in_input_order)
{
    static const char *const keys[][3] = {
        {"residual", "coloured_residual", "input_residual"},
        {"seconds", "coloured_seconds", "input_seconds"},
        {"seconds_low", "coloured_seconds_low", "input_seconds_low"},
        {"seconds_high", "coloured_seconds_high", "input_seconds_high"}};
    json_t *points = json_array();
    for (size_t at = 0; at < json_array_size(coloured); at++) {
        const json_t *ours = json_array_get(coloured, at),
                     *plain = json_array_get(in_input_order, at);
        json_t *point = json_pack("{s:O}", "sweeps", json_object_get(ours, "sweeps"));
        for (size_t k = 0; k < COUNT_OF(keys); k++) {
            json_object_set(point, keys[k][1], json_object_get(ours, keys[k][0]));
            json_object_set(point, keys[k][2], json_object_get(plain, keys[k][0]));
        }
        json_array_append_new(points, point);
    }
    return points;
}

/* What the options name. The rest is the library's own choice, on one thread. */
static struct selection chosen_variants(struct selection selection, const struct fixture *fixture)
{
    const struct variant usual = solver_chosen(fixture->solver);
    if (selection.kernel_count == 0)
        selection.kernels[selection.kernel_count++] = usual.kernel;
    if (selection.schedule_count == 0)
        selection.schedules[selection.schedule_count++] = usual.schedule;
    if (selection.thread_count == 0)
        selection_add_threads(&selection, 1);
    selection_complete(&selection);
    return selection;
}

/* False only if the run cannot go on. */
static bool note_refusal(struct timing *timing, const struct set *set,
                         const struct subject *subject, enum readiness readiness,
                         const struct failure *why)
{
    if (readiness == SUBJECT_READY || readiness == SUBJECT_ERROR)
        return readiness == SUBJECT_READY;
    const struct refusal refusal = {subject, readiness, *why, ""};
    timing->wrong += readiness == SUBJECT_WRONG;
    results_add_refusal(timing->results, set, &refusal);
    progress_end();
    if (timing->prints_tables)
        printf("\n%s: the curve of %s: %s\n",
               readiness == SUBJECT_WRONG ? "FAILED verification" : "Skipped", subject->name,
               why->text);
    return true;
}

/* Releases the subject. */
static bool follow(struct timing *timing, const struct problem *problem, struct subject *subject,
                   json_t *points, struct failure *failure)
{
    struct fixture fixture;
    const enum readiness readiness =
        fixture_open(&fixture, timing->arguments->solver, problem, failure)
            ? follow_error(points, subject, &fixture, failure)
            : SUBJECT_ERROR;
    progress_end();
    const bool good = note_refusal(timing, problem->set, subject, readiness, failure);
    subject_release(subject);
    fixture_close(&fixture);
    return good;
}

/* With the points of the input order, the curve goes beside them in "convergence". */
static bool add_curve(struct timing *timing, const struct problem *problem, struct subject subject,
                      const json_t *in_input_order, struct failure *failure)
{
    char name[CASE_NAME_BYTES];
    name_case(name, problem, &subject, TIMED_CONVERGE);
    json_auto_t *points = json_array();
    const bool good = follow(timing, problem, &subject, points, failure);
    if (json_array_size(points) > 0 && in_input_order) {
        results_add_entry(timing->results, "convergence", problem->set,
                          json_pack("{s:s, s:o}", "variant", subject.name, "points",
                                    compare_orders(points, in_input_order)));
    } else if (json_array_size(points) > 0) {
        json_t *curve = describe_solver(name, &subject);
        json_object_set(curve, "points", points);
        results_add_entry(timing->results, "error_curves", problem->set, curve);
        if (timing->prints_tables)
            print_error_curve(name, points);
    }
    return good;
}

static struct problem without_tolerance(struct problem problem, int sweeps)
{
    problem.settings.tolerance = problem.settings.relative_tolerance = 0;
    problem.settings.sweeps = sweeps;
    problem.time_limit = 0;
    problem.counted_to = problem.settings;
    return problem;
}

static bool add_variants(struct timing *timing, const struct problem *problem,
                         const json_t *in_input_order, struct failure *failure)
{
    const struct problem brief = without_tolerance(*problem, SWEEPS_TO_VERIFY);
    struct fixture fixture;
    bool good = fixture_open(&fixture, timing->arguments->solver, &brief, failure);
    const struct selection selection = chosen_variants(timing->arguments->selection, &fixture);
    for (size_t k = 0; good && k < selection_size(&selection, brief.set); k++) {
        struct subject subject = variant_subject(&brief, selection_at(&selection, brief.set, k));
        enum readiness readiness = fixture_prepare(&fixture, &subject, failure);
        /* The library's choice of schedule may not suit so many threads. */
        if (readiness == SUBJECT_SKIPPED && timing->arguments->selection.schedule_count == 0) {
            subject.variant.schedule = &schedule_colour;
            subject = variant_subject(&brief, subject.variant);
            readiness = fixture_prepare(&fixture, &subject, failure);
        }
        good = readiness == SUBJECT_READY
                   ? add_curve(timing, problem, converging_variant(problem, subject.variant),
                               in_input_order, failure)
                   : note_refusal(timing, brief.set, &subject, readiness, failure);
    }
    fixture_close(&fixture);
    return good;
}

/* One that is slow to race has a curve only if it has a case. */
static bool wants_curve(const struct timing *timing, const struct problem *problem,
                        const struct subject *subject)
{
    struct problem to_tolerance = *problem;
    char name[CASE_NAME_BYTES];
    to_tolerance.settings.tolerance = 1;
    name_case(name, problem, subject, TIMED_CONVERGE);
    return !reason_to_decline(subject->plugin, &to_tolerance) &&
           (!is_slow_to_race(subject->plugin) || json_object_get(timing->names, name));
}

bool add_curves(struct timing *timing, const struct workload *workload, struct failure *failure)
{
    const struct set *set = &workload->sets[0];
    if (!procedure_of(set)->converges || set->contacts > timing->convergence_contacts_left)
        return true;
    timing->convergence_contacts_left -= set->contacts;
    struct problem orders = without_tolerance(workload->problems[0], SWEEPS_WITH_NO_TOLERANCE);
    orders.settings.method = &method_gauss_seidel;
    struct subject plain = converging_baseline(set);
    json_auto_t *in_input_order = json_array();
    bool good = plain.reason_to_skip || (follow(timing, &orders, &plain, in_input_order, failure) &&
                                         add_variants(timing, &orders, in_input_order, failure));

    const bool converges = has_tolerance(workload->problems[workload->problem_count - 1].settings);
    if (!converges && !timing->arguments->convergence)
        return good;
    struct problem first = {.set = NULL};
    for (size_t k = 0; good && k < workload->problem_count; k++) {
        const struct problem *given = &workload->problems[k];
        if (has_tolerance(given->settings) != converges)
            continue;
        const struct problem problem =
            converges ? *given : without_tolerance(*given, SWEEPS_WITH_NO_TOLERANCE);
        first = first.set ? first : problem;
        good = add_variants(timing, &problem, NULL, failure);
    }
    good = good && (plain.reason_to_skip ||
                    add_curve(timing, &first, converging_baseline(set), NULL, failure));
    for (size_t k = 0; good && k < plugins.roster.count; k++) {
        const struct subject subject = converging_plugin(&plugins.roster.plugins[k], 1);
        good = !wants_curve(timing, &first, &subject) ||
               add_curve(timing, &first, subject, NULL, failure);
    }
    return good;
}
