#include "subprocess.h"

#include "lib/internal.h"
#include "suite/util/text.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

bool subprocess_start_on(struct subprocess *subprocess, const char *const *words, int cpu,
                         struct failure *failure)
{
    /* A socket, unlike a pipe, can be written to without the risk of SIGPIPE. The files are in
     * memory, so that writing to them never waits for a disk. */
    int sockets[2] = {-1, -1}, *files = subprocess->files;
    bool good = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0;
    *subprocess = (struct subprocess){.socket = sockets[0], .output = g_string_new("")};
    for (size_t k = 0; k < SUBPROCESS_FILES; k++)
        good &= (files[k] = memfd_create("carom", MFD_CLOEXEC)) >= 0;
    if (!good)
        failure_write(failure, "cannot make temporary files for %s: %s", words[0], strerror(errno));

    /* Under OMP_PROC_BIND this thread is pinned, and a subprocess would inherit its one core. */
    struct cpu_mask allowed;
    affinity_allowed(&allowed);
    affinity_restore(&allowed);
    const bool pinned = cpu != ANY_CPU && affinity_pin(cpu, &allowed);

    /* The standard streams go in this list too. Given by themselves, GLib would close their old
     * numbers last, and one of those may be 3 or 4. */
    const int ours[] = {sockets[1], sockets[1], files[0], files[1], files[2]},
              its[] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, 3, 4};
    const GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                              G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CHILD_INHERITS_STDIN;
    g_autoptr(GError) error = NULL;
    subprocess->asked = clock_ns();
    if (good && !g_spawn_async_with_pipes_and_fds(NULL, words, NULL, flags, NULL, NULL, -1, -1, -1,
                                                  ours, its, COUNT_OF(its), &subprocess->process,
                                                  NULL, NULL, NULL, &error))
        good = FAIL(failure, "%s", error->message);
    close(sockets[1]);
    if (pinned)
        affinity_restore(&allowed);
    return good;
}

/* Its own clocks can be read until it is waited for. The sums that then come have its children. */
static void collect(struct subprocess *subprocess)
{
    clockid_t clock;
    struct timespec own = {0, 0};
    struct rusage sums = {.ru_nvcsw = 0};
    g_autofree char *path = g_strdup_printf("/proc/%d/schedstat", subprocess->process);
    g_autofree char *schedule = NULL;
    const bool known = clock_getcpuclockid(subprocess->process, &clock) == 0 &&
                       clock_gettime(clock, &own) == 0 &&
                       g_file_get_contents(path, &schedule, NULL, NULL);
    wait4(subprocess->process, &subprocess->status, 0, &sums);
    const double main_thread = known ? 1e-9 * strtod(schedule, NULL) : 0,
                 threads = (double)own.tv_sec + 1e-9 * (double)own.tv_nsec,
                 all = (double)(sums.ru_utime.tv_sec + sums.ru_stime.tv_sec) +
                       1e-6 * (double)(sums.ru_utime.tv_usec + sums.ru_stime.tv_usec);
    subprocess->main_thread_seconds = main_thread;
    subprocess->other_threads_seconds = main_thread > 0 ? threads - main_thread : 0;
    subprocess->children_seconds = all - threads;
    subprocess->waits = sums.ru_nvcsw;
    subprocess->process = 0;
}

static void reap(struct subprocess *subprocess, uint64_t deadline)
{
    while (subprocess->process > 0) {
        const bool late = clock_ns() >= deadline;
        if (late)
            kill(subprocess->process, SIGKILL);
        siginfo_t ended = {.si_code = 0};
        const int how = WEXITED | WNOWAIT | (late ? 0 : WNOHANG);
        if (waitid(P_PID, (id_t)subprocess->process, &ended, how) != 0 || ended.si_pid != 0)
            collect(subprocess);
        else
            g_usleep(100);
    }
}

void subprocess_close(struct subprocess *subprocess)
{
    if (!subprocess->output)
        return;
    close(subprocess->socket);
    reap(subprocess, 0);
    for (size_t k = 0; k < SUBPROCESS_FILES; k++)
        close(subprocess->files[k]);
    g_string_free(g_steal_pointer(&subprocess->output), true);
}

void subprocess_write_line(struct subprocess *subprocess, const char *line)
{
    g_autofree char *whole = g_strconcat(line, "\n", NULL);
    subprocess->asked = clock_ns();
    (void)send(subprocess->socket, whole, strlen(whole), MSG_NOSIGNAL);
}

static enum subprocess_wait read_more(struct subprocess *subprocess, uint64_t deadline)
{
    const size_t most_kept = 256 << 20;
    const uint64_t longest_ms = 60000;
    struct pollfd waiting = {.fd = subprocess->socket, .events = POLLIN};
    for (int ready = 0; ready <= 0;) {
        const uint64_t now = clock_ns();
        if (now >= deadline)
            return SUBPROCESS_LATE;
        ready = poll(&waiting, 1, (int)MIN((deadline - now) / 1000000 + 1, longest_ms));
    }
    char piece[1 << 16];
    const ssize_t count = read(subprocess->socket, piece, sizeof piece);
    if (count > 0 && subprocess->output->len < most_kept)
        g_string_append_len(subprocess->output, piece, count);
    return count > 0 ? SUBPROCESS_READY : SUBPROCESS_ENDED;
}

enum subprocess_wait subprocess_read_line(struct subprocess *subprocess, uint64_t deadline)
{
    GString *output = g_string_erase(subprocess->output, 0, (gssize)subprocess->line_bytes);
    subprocess->line_bytes = 0;
    char *end;
    for (size_t seen = 0; !(end = memchr(output->str + seen, '\n', output->len - seen));) {
        seen = output->len;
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

/* It is opened anew, for the subprocess's own place in the file must not move. */
char *subprocess_read_file(const struct subprocess *subprocess, enum subprocess_file file)
{
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", subprocess->files[file]), *text = NULL;
    size_t size;
    return g_file_get_contents(path, &text, &size, NULL) ? g_utf8_make_valid(text, (gssize)size)
                                                         : g_strdup("");
}

void subprocess_describe_end(struct subprocess *subprocess, char *buffer, size_t size)
{
    const uint64_t grace_ns = 1000000000;
    reap(subprocess, clock_ns() + grace_ns);
    const int status = subprocess->status;
    if (WIFSIGNALED(status))
        snprintf(buffer, size, "it was ended by a signal (%s)", strsignal(WTERMSIG(status)));
    else
        snprintf(buffer, size, "it exited with %d", WEXITSTATUS(status));
    g_autofree char *errors = g_strchomp(subprocess_read_file(subprocess, ERRORS_FILE));
    if (*errors)
        append(buffer, size, ": %s", strrchr(errors, '\n') ? strrchr(errors, '\n') + 1 : errors);
}
