#include "session.h"

#include "server.h"
#include "suite/util/json.h"

#include <math.h>
#include <sys/wait.h>

void session_close(struct session *session)
{
    subprocess_close(&session->process.subprocess);
    g_clear_pointer(&session->greeting, json_decref);
    g_clear_pointer(&session->answer, json_decref);
}

/* Null, and the session is closed, if no answer came. */
static json_t *read_answer(struct session *session)
{
    struct process *process = &session->process;
    const bool has_line = process_wait(process, subprocess_read_line);
    const char *line = process->subprocess.output->str;
    json_decref(session->answer);
    session->answer = has_line ? json_loads(line, 0, NULL) : NULL;
    if (has_line && !session->answer)
        failure_write(&process->fault, "it printed \"%.100s\" in place of an answer", line);
    const int status = process->subprocess.status, bad_input = 2;
    session->refused = !session->greeting && WIFEXITED(status) && WEXITSTATUS(status) == bad_input;
    if (!session->answer)
        session_close(session);
    return session->answer;
}

static const json_t *ask(struct session *session, const json_t *request)
{
    if (!session->greeting)
        return NULL;
    g_autofree char *line = json_dumps(request, JSON_COMPACT);
    subprocess_write_line(&session->process.subprocess, line ? line : "");
    return read_answer(session);
}

bool session_start(struct session *session, struct failure *failure)
{
    struct process *process = &session->process;
    g_autofree char *input = g_strconcat(*session->input == '-' ? "./" : "", session->input, NULL);
    return process->subprocess.output || paired_runs_is_over(process->runs) ||
           process_start(process, (const char *[]){"serve", input, NULL}, NULL, ANY_CPU, failure);
}

bool session_greet(struct session *session, struct failure *failure)
{
    if (session->process.subprocess.output && !session->greeting)
        session->greeting = json_incref(read_answer(session));
    return !session->greeting || number_at(session->greeting, "protocol") == SERVE_PROTOCOL ||
           FAIL(failure,
                "%s speaks a protocol that this carom does not; compare with the newer one",
                session->process.runs->options->sides[session->process.side]);
}

struct case_status session_check(struct session *session, const char *name)
{
    json_auto_t *request = json_pack("{s:s}", "check", name);
    const json_t *answer = ask(session, request);
    struct case_status status = {
        .present = true,
        .failed = json_string_value(json_object_get(answer, "failed")),
        .skipped = json_string_value(json_object_get(answer, "skipped")),
        .checksum = json_object_get(answer, "checksum"),
        .moves = json_is_true(json_object_get(listed_in(session->greeting, name), "moves"))};
    if (answer && !status.failed && !status.skipped && !status.checksum)
        failure_write(&session->process.fault, "its answer to a check was not understood");
    if (fault_of(&session->process))
        status.failed = fault_of(&session->process);
    return status;
}

double session_time(struct session *session, const char *name, double seconds, int cpu,
                    double *calls)
{
    json_auto_t *request = json_pack("{s:s, s:f, s:i, s:b}", "time", name, "seconds", seconds,
                                     "cpu", cpu, "mean", calls != NULL);
    const json_t *answer = ask(session, request);
    const char *failed = text_at(answer, "failed");
    const double cost = number_at(answer, "ns");
    if (calls)
        *calls = fmax(number_at(answer, "calls"), 1);
    if (answer && cost <= 0)
        failure_write(&session->process.fault, "%s", *failed ? failed : "its answer has no time");
    return cost > 0 ? cost : NAN;
}

const char *why_not_counted(const struct session *session, const char *name)
{
    const json_t *listed = listed_in(session->greeting, name);
    return !listed                            ? "valgrind cannot run this kernel"
           : number_at(listed, "threads") > 1 ? THREADS_HAVE_NO_COUNT
                                              : NULL;
}

/* A turn has two calls. The mean of many holds a cost that comes in few, so a cheap case gets
 * more turns. */
double session_count(struct session *session, const char *name, int *turns)
{
    if (isnan(session_time(session, name, 0, ANY_CPU, NULL)))
        return NAN;
    g_autoptr(GArray) before = callgrind_runs(&session->process.subprocess, &carom_marks);
    const double first = before->len ? g_array_index(before, double, before->len - 1) : 0;
    if (*turns < 0)
        *turns = first < 1e6 ? 25 : first < 2e7 ? 5 : 0;
    for (int k = 0; k < *turns; k++)
        if (isnan(session_time(session, name, 0, ANY_CPU, NULL)))
            return NAN;
    g_autoptr(GArray) all = callgrind_runs(&session->process.subprocess, &carom_marks);
    double sum = 0;
    for (size_t k = before->len; k < all->len; k++)
        sum += g_array_index(all, double, k);
    return all->len > before->len ? sum / (all->len - before->len) : first;
}
