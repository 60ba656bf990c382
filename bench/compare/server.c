#include "server.h"

#include "bench/harness/fixture.h"
#include "bench/output/host.h"
#include "lib/internal.h"
#include "suite/util/json.h"

#include <glib.h>

#include <math.h>
#include <sys/resource.h>

struct server {
    const struct rounds *rounds;
    const struct subject *active;
    const struct subject *checked; /* the latest, whose other stages tend to be asked for next */
    json_t *finding;               /* of that check */
};

/* What a gate covers unless a filter says otherwise: the sweeps or steps of every kernel that one
 * might ship, and the whole path of the variant that the library chooses. A variant with no
 * schedule has only one stage. */
static bool is_usual(const struct timed_case *timed, const carom_outcome *chosen)
{
    const struct variant *variant = &timed->subject->variant;
    unsigned stages = variant->schedule ? 0 : ~0u;
    if (variant->schedule == &schedule_colour)
        stages |= STAGE_BIT(TIMED_SWEEP) | STAGE_BIT(TIMED_STEP);
    if (g_str_equal(variant->kernel->name, chosen->kernel))
        stages |= STAGE_BIT(TIMED_PLAN) | STAGE_BIT(TIMED_SOLVE) | STAGE_BIT(TIMED_STEP) |
                  STAGE_BIT(TIMED_CONVERGE);
    return !variant->kernel->experiment && stages & STAGE_BIT(timed->stage);
}

/* The one case that stands for a large set. */
static bool is_chosen(const struct timed_case *timed, const carom_outcome *chosen)
{
    const struct variant *variant = &timed->subject->variant;
    return timed->stage == TIMED_SOLVE && strcmp(variant->kernel->name, chosen->kernel) == 0 &&
           (!variant->schedule || strcmp(schedule_name(variant->schedule), chosen->schedule) == 0);
}

static json_t *greeting_for(const struct rounds *rounds)
{
    json_t *cases = json_object();
    int most_threads = 1;
    for (size_t k = 0; k < rounds->case_count; k++) {
        const struct timed_case *timed = &rounds->cases[k];
        const int threads = timed->subject->variant.threads;
        const carom_outcome *chosen = &rounds->fixtures[timed->subject->problem].by_default;
        if (timed->subject->role != ROLE_VARIANT)
            continue;
        g_autofree char *name = g_utf8_make_valid(timed->name, -1);
        json_object_set_new(cases, name,
                            json_pack("{s:i, s:b, s:b, s:b, s:o}", "threads", threads, "moves",
                                      times_moving_scene(timed->subject, timed->stage), "chosen",
                                      is_chosen(timed, chosen), "usual", is_usual(timed, chosen),
                                      "index", json_count(k)));
        most_threads = MAX(threads, most_threads);
    }
    return json_pack("{s:i, s:b, s:o, s:o, s:o}", "protocol", SERVE_PROTOCOL, "times_means", true,
                     "context",
                     host_describe(solver_topology(rounds->fixtures->solver), most_threads),
                     "checksum", json_checksum(set_checksum(rounds->set)), "cases", cases);
}

static json_t *check(struct fixture *fixture, struct subject *subject)
{
    struct failure why;
    const enum readiness readiness = fixture_prepare(fixture, subject, &why);
    const bool untimed = readiness == SUBJECT_SKIPPED || readiness == SUBJECT_UNCONVERGED;
    return readiness == SUBJECT_READY
               ? json_pack("{s:o}", "checksum", json_checksum(subject->checksum))
               : json_pack("{s:o}", untimed ? "skipped" : "failed", json_text(why.text));
}

static double thread_seconds(void)
{
    struct timespec now = {0, 0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static long thread_waits(void)
{
    struct rusage usage = {.ru_nvcsw = 0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* A mean would hold all the time that other processes take. So a call on one thread that never
 * waited counts for no more than its CPU time. */
static bool time_mean(struct fixture *fixture, struct turn turn, struct turn_time *time,
                      struct failure *failure)
{
    const uint64_t end = clock_ns() + (uint64_t)(turn.seconds * 1e9);
    const long waits = thread_waits();
    double elapsed = 0, running = 0, before = thread_seconds();
    time->iterations = 0;
    do {
        const double taken = turn.subject->ops->time(turn.subject, fixture, turn.stage),
                     after = thread_seconds();
        if (taken < 0)
            return FAIL(failure, "%s failed while it was timed: %s", turn.subject->name,
                        carom_last_error(fixture->solver)->message);
        elapsed += taken;
        running += fmin(taken, after - before);
        before = after;
        time->iterations++;
    } while (clock_ns() < end);
    const bool never_waited = turn.subject->variant.threads == 1 && thread_waits() == waits;
    time->mean = (never_waited && running > 0 ? running : elapsed) / (double)time->iterations;
    return true;
}

static json_t *time_turn(struct server *server, struct subject *subject, enum timed_stage stage,
                         const json_t *request)
{
    const bool alone = subject->variant.threads == 1,
               wants_mean = json_is_true(json_object_get(request, "mean"));
    struct cpu_mask previous;
    struct failure why;
    const bool pinned = alone && affinity_pin((int)number_at(request, "cpu"), &previous);
    const struct turn turn = {subject, stage, number_at(request, "seconds"),
                              !converges_slowly(subject)};
    struct fixture *fixture = &server->rounds->fixtures[subject->problem];
    struct turn_time time;
    const bool good =
        (server->active == subject || subject->ops->activate(subject, fixture, &why)) &&
        (wants_mean ? time_mean : fixture_time)(fixture, turn, &time, &why);
    server->active = good ? subject : NULL;
    if (pinned)
        affinity_restore(&previous);
    if (!alone)
        stop_idle_threads();
    if (!good)
        return json_pack("{s:o}", "failed", json_text(why.text));
    return wants_mean ? json_pack("{s:f, s:o}", "ns", 1e9 * time.mean, "calls",
                                  json_count(time.iterations))
                      : json_pack("{s:f}", "ns", 1e9 * time.least);
}

static json_t *answer_to(struct server *server, const json_t *cases, const json_t *request)
{
    const bool timing = json_object_get(request, "time") != NULL;
    const json_t *entry = json_object_get(cases, text_at(request, timing ? "time" : "check"));
    if (!entry)
        return json_pack("{s:s}", "failed", "there is no such case or request");
    const struct rounds *rounds = server->rounds;
    const struct timed_case *timed = &rounds->cases[(size_t)number_at(entry, "index")];
    struct subject *subject = &rounds->subjects[timed->subject - rounds->subjects];
    if (timing)
        return time_turn(server, subject, timed->stage, request);
    if (server->checked != subject) {
        json_decref(server->finding);
        *server = (struct server){rounds, .checked = subject,
                                  .finding = check(&rounds->fixtures[subject->problem], subject)};
    }
    return json_incref(server->finding);
}

static void write_line(const json_t *value, FILE *answers)
{
    json_dumpf(value, answers, JSON_COMPACT);
    fputc('\n', answers);
    fflush(answers);
}

void serve(const struct rounds *rounds, FILE *requests, FILE *answers)
{
    struct server server = {.rounds = rounds};
    json_auto_t *greeting = greeting_for(rounds);
    g_autofree char *line = NULL;
    write_line(greeting, answers);
    for (size_t room = 0; getline(&line, &room, requests) > 0;) {
        json_auto_t *request = json_loads(line, 0, NULL);
        json_auto_t *answer = answer_to(&server, json_object_get(greeting, "cases"), request);
        write_line(answer, answers);
    }
    json_decref(server.finding);
}
