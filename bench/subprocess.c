#include "subprocess.h"

#include "lib/internal.h"
#include "suite/util/text.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* In memory, so that writing to it never waits for a disk. */
static FILE *nameless_file(void)
{
    const int descriptor = memfd_create("carom", MFD_CLOEXEC);
    return descriptor < 0 ? NULL : fdopen(descriptor, "w+");
}

static void close_file(FILE *file)
{
    if (file)
        fclose(file);
}

static bool start(struct subprocess *subprocess, const char *const *words,
                  enum subprocess_inputs inputs, int cpu, struct failure *failure)
{
    /* A socket, unlike a pipe, can be written to without the risk of SIGPIPE. */
    int sockets[2];
    *subprocess = (struct subprocess){.socket = -1,
                                      .errors = nameless_file(),
                                      .results = nameless_file(),
                                      .counts = nameless_file(),
                                      .output = g_string_new("")};
    if (!subprocess->errors || !subprocess->results || !subprocess->counts ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return FAIL(failure, "cannot make temporary files for %s: %s", words[0], strerror(errno));
    subprocess->socket = sockets[0];

    /* Under OMP_PROC_BIND this thread is pinned, and a subprocess would inherit its one core. */
    struct cpu_mask allowed;
    affinity_allowed(&allowed);
    affinity_restore(&allowed);
    const bool pinned = cpu != ANY_CPU && affinity_pin(cpu, &allowed);

    /* The standard streams go in this list too. Given by themselves, GLib would close their old
     * numbers last, and one of those may be 3 or 4. */
    const int ours[] = {sockets[1], fileno(subprocess->errors), sockets[1],
                        fileno(subprocess->results), fileno(subprocess->counts)};
    const int its[] = {STDOUT_FILENO, STDERR_FILENO, STDIN_FILENO, 3, 4};
    GError *error = NULL;
    const bool good =
        g_spawn_async_with_pipes_and_fds(
            NULL, words, NULL,
            G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                G_SPAWN_CHILD_INHERITS_STDIN,
            NULL, NULL, -1, -1, -1, ours, its, inputs == SUBPROCESS_OWN_INPUTS ? COUNT_OF(its) : 2,
            &subprocess->process, NULL, NULL, NULL, &error) ||
        FAIL(failure, "%s", error->message);
    g_clear_error(&error);
    close(sockets[1]);
    if (pinned)
        affinity_restore(&allowed);
    return good;
}

bool subprocess_start(struct subprocess *subprocess, const char *const *words,
                      enum subprocess_inputs inputs, struct failure *failure)
{
    return start(subprocess, words, inputs, ANY_CPU, failure);
}

bool subprocess_start_on(struct subprocess *subprocess, const char *const *words, int cpu,
                         struct failure *failure)
{
    return start(subprocess, words, SUBPROCESS_OWN_INPUTS, cpu, failure);
}

/* Its own clocks can be read until it is waited for. The sums that then come have its children. */
static void collect(struct subprocess *subprocess)
{
    clockid_t clock;
    struct timespec own = {0, 0};
    struct rusage sums = {.ru_nvcsw = 0};
    char path[64] = "", *schedule = NULL;
    append(path, sizeof path, "/proc/%d/schedstat", subprocess->process);
    const bool known = clock_getcpuclockid(subprocess->process, &clock) == 0 &&
                       clock_gettime(clock, &own) == 0 &&
                       g_file_get_contents(path, &schedule, NULL, NULL);
    wait4(subprocess->process, &subprocess->status, 0, &sums);
    const double main_thread = known ? 1e-9 * strtod(schedule, NULL) : 0,
                 threads = (double)own.tv_sec + 1e-9 * (double)own.tv_nsec,
                 all = (double)(sums.ru_utime.tv_sec + sums.ru_stime.tv_sec) +
                       1e-6 * (double)(sums.ru_utime.tv_usec + sums.ru_stime.tv_usec);
    subprocess->usage = (struct subprocess_usage){
        main_thread, main_thread > 0 ? threads - main_thread : 0, all - threads, sums.ru_nvcsw};
    subprocess->process = 0;
    g_free(schedule);
}

static void reap(struct subprocess *subprocess, uint64_t deadline)
{
    while (subprocess->process > 0) {
        const bool late = clock_ns() >= deadline;
        if (late)
            kill(subprocess->process, SIGKILL);
        siginfo_t ended = {.si_code = 0};
        if (waitid(P_PID, (id_t)subprocess->process, &ended,
                   WEXITED | WNOWAIT | (late ? 0 : WNOHANG)) != 0 ||
            ended.si_pid != 0)
            collect(subprocess);
        else
            nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    }
}

void subprocess_close(struct subprocess *subprocess)
{
    if (!subprocess->output)
        return;
    if (subprocess->socket >= 0)
        close(subprocess->socket);
    reap(subprocess, 0);
    close_file(subprocess->errors);
    close_file(subprocess->results);
    close_file(subprocess->counts);
    g_string_free(subprocess->output, true);
    *subprocess = (struct subprocess){.process = 0};
}

void subprocess_write_line(struct subprocess *subprocess, const char *line)
{
    char *whole = g_strconcat(line, "\n", NULL);
    (void)send(subprocess->socket, whole, strlen(whole), MSG_NOSIGNAL);
    g_free(whole);
}

static enum subprocess_wait read_more(struct subprocess *subprocess, uint64_t deadline)
{
    const size_t most_kept = 256 << 20;
    const uint64_t longest_ms = 60000;
    struct pollfd waiting = {.fd = subprocess->socket, .events = POLLIN};
    for (int ready = 0; ready <= 0;) {
        const uint64_t now = clock_ns(), left_ms = (deadline - now) / 1000000 + 1;
        if (now >= deadline)
            return SUBPROCESS_LATE;
        ready = poll(&waiting, 1, (int)(left_ms < longest_ms ? left_ms : longest_ms));
    }
    char piece[1 << 16];
    const ssize_t count = read(subprocess->socket, piece, sizeof piece);
    if (count <= 0)
        return SUBPROCESS_ENDED;
    if (subprocess->output->len < most_kept)
        g_string_append_len(subprocess->output, piece, count);
    return SUBPROCESS_READY;
}

enum subprocess_wait subprocess_read_line(struct subprocess *subprocess, uint64_t deadline)
{
    GString *output = g_string_erase(subprocess->output, 0, (gssize)subprocess->line_bytes);
    subprocess->line_bytes = 0;
    char *end;
    for (size_t searched = 0;
         !(end = memchr(output->str + searched, '\n', output->len - searched));) {
        searched = output->len;
        const enum subprocess_wait wait = read_more(subprocess, deadline);
        if (wait != SUBPROCESS_READY)
            return wait;
    }
    *end = '\0';
    subprocess->line_bytes = (size_t)(end + 1 - output->str);
    return SUBPROCESS_READY;
}

enum subprocess_wait subprocess_finish(struct subprocess *subprocess, uint64_t deadline)
{
    shutdown(subprocess->socket, SHUT_WR);
    while (read_more(subprocess, deadline) == SUBPROCESS_READY)
        continue;
    reap(subprocess, deadline);
    if (WIFEXITED(subprocess->status) && WEXITSTATUS(subprocess->status) == 0)
        return SUBPROCESS_READY;
    return clock_ns() >= deadline ? SUBPROCESS_LATE : SUBPROCESS_ENDED;
}

void subprocess_describe_end(struct subprocess *subprocess, char *buffer, size_t size)
{
    const uint64_t grace_ns = 1000000000;
    reap(subprocess, clock_ns() + grace_ns);
    if (WIFSIGNALED(subprocess->status))
        snprintf(buffer, size, "it was ended by a signal (%s)",
                 strsignal(WTERMSIG(subprocess->status)));
    else
        snprintf(buffer, size, "it exited with %d", WEXITSTATUS(subprocess->status));
    char line[512], last[512] = "";
    rewind(subprocess->errors);
    while (fgets(line, sizeof line, subprocess->errors))
        if (*line != '\n')
            snprintf(last, sizeof last, "%.*s", (int)strcspn(line, "\n"), line);
    if (*last)
        append(buffer, size, ": %s", last);
}
