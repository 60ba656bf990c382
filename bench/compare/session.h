/* Our end of a conversation with `carom serve`. server.h has the protocol. */
#ifndef CAROM_BENCH_COMPARE_SESSION_H
#define CAROM_BENCH_COMPARE_SESSION_H

#include "paired_runs.h"

struct session {
    struct process process; /* the caller sets its runs, side and marks */
    const char *input;
    json_t *greeting; /* null unless it is running */
    json_t *answer;   /* the latest */
    bool refused;     /* it stopped as carom does on an input or an option that it does not know */
};

/* These leave one that is running alone, and bring back one that a case took down. A server that
 * does not greet us has a fault, and is not a failure of ours. */
bool session_start(struct session *session, struct failure *failure);
bool session_greet(struct session *session, struct failure *failure);
void session_close(struct session *session);

/* The case's entry in a greeting, or null. */
static inline const json_t *listed_in(const json_t *greeting, const char *name)
{
    return json_object_get(json_object_get(greeting, "cases"), name);
}

/* What it returns holds until the next request. */
struct case_status session_check(struct session *session, const char *name);

/* The nanoseconds of the fastest call in a turn, or with `calls`, the mean of so many. NaN if there
 * is a fault, or the budget ran out. */
double session_time(struct session *session, const char *name, double seconds, int cpu,
                    double *calls);

/* Why a server under callgrind cannot count the case; null if it can. */
const char *why_not_counted(const struct session *session, const char *name);

/* The mean instructions of a call, over so many turns. If `turns` is negative, this sets it. The
 * count is NaN as a time would be, and 0 if the executable is stripped. */
double session_count(struct session *session, const char *name, int *turns);

#endif
