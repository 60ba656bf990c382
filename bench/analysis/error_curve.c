#include "error_curve.h"

#include "bench/harness/statistics.h"
#include "suite/util/json.h"
#include "suite/util/progress.h"
#include "suite/util/text.h"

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

enum readiness follow_error(json_t *points, struct subject *subject, struct fixture *fixture,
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
        if (cap >= most || reached->sweeps < cap ||
            (has_tolerance(settings) && reached->verdict == CAROM_VERDICT_CONVERGED))
            return SUBJECT_READY;
    }
}

json_t *compare_orders(const json_t *coloured, const json_t *in_input_order)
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
