#include "subprocess.h"

#include "lib/internal.h"
#include "suite/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Above the descriptors that the subprocess is given, so that handing one over replaces no other.
 */
static int set_aside(int descriptor)
{
    return fcntl(descriptor, F_DUPFD_CLOEXEC, 10);
}

static FILE *nameless_file(void)
{
    FILE *file = tmpfile();
    if (file)
        fcntl(fileno(file), F_SETFD, FD_CLOEXEC);
    return file;
}

static void close_file(FILE *file)
{
    if (file)
        fclose(file);
}

static int spawn(struct subprocess *subprocess, const char *const *words, int its_socket)
{
    const int given[] = {
        set_aside(its_socket), set_aside(its_socket), set_aside(fileno(subprocess->errors)),
        set_aside(fileno(subprocess->results)), set_aside(fileno(subprocess->counts))};
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    const bool has_actions = cause == 0;
    for (int k = 0; k < (int)COUNT_OF(given) && cause == 0; k++)
        cause = posix_spawn_file_actions_adddup2(&actions, given[k], k);

    /* Under OMP_PROC_BIND this thread is pinned, and a subprocess would inherit its one core. */
    struct cpu_mask allowed;
    affinity_allowed(&allowed);
    affinity_restore(&allowed);
    if (cause == 0)
        cause =
            posix_spawnp(&subprocess->process, words[0], &actions, NULL, (char **)words, environ);
    if (has_actions)
        posix_spawn_file_actions_destroy(&actions);
    for (size_t k = 0; k < COUNT_OF(given); k++)
        close(given[k]);
    return cause;
}

bool subprocess_start(struct subprocess *subprocess, const char *const *words,
                      struct failure *failure)
{
    int sockets[2];
    *subprocess = (struct subprocess){.open = true,
                                      .socket = -1,
                                      .errors = nameless_file(),
                                      .results = nameless_file(),
                                      .counts = nameless_file()};
    if (!subprocess->errors || !subprocess->results || !subprocess->counts ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return FAIL(failure, "cannot make temporary files for %s: %s", words[0], strerror(errno));
    subprocess->socket = sockets[0];
    const int cause = spawn(subprocess, words, sockets[1]);
    close(sockets[1]);
    if (cause != 0)
        subprocess->process = 0;
    return cause == 0 || FAIL(failure, "cannot run %s: %s", words[0], strerror(cause));
}

static void reap(struct subprocess *subprocess, uint64_t deadline)
{
    while (subprocess->process > 0) {
        const bool late = clock_ns() >= deadline;
        if (late)
            kill(subprocess->process, SIGKILL);
        if (waitpid(subprocess->process, &subprocess->status, late ? 0 : WNOHANG) != 0)
            subprocess->process = 0;
        else
            nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    }
}

void subprocess_close(struct subprocess *subprocess)
{
    if (!subprocess->open)
        return;
    if (subprocess->socket >= 0)
        close(subprocess->socket);
    reap(subprocess, 0);
    close_file(subprocess->errors);
    close_file(subprocess->results);
    close_file(subprocess->counts);
    free(subprocess->output);
    *subprocess = (struct subprocess){.process = 0};
}

void subprocess_write_line(struct subprocess *subprocess, const char *line)
{
    char *whole = NULL;
    if (asprintf(&whole, "%s\n", line) < 0)
        return;
    (void)send(subprocess->socket, whole, strlen(whole), MSG_NOSIGNAL);
    free(whole);
}

static enum subprocess_wait read_more(struct subprocess *subprocess, uint64_t deadline)
{
    const size_t most_kept = 64 << 20;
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
    char *grown = subprocess->output_bytes < most_kept
                      ? realloc(subprocess->output, subprocess->output_bytes + (size_t)count + 1)
                      : NULL;
    if (grown) {
        memcpy(grown + subprocess->output_bytes, piece, (size_t)count);
        subprocess->output_bytes += (size_t)count;
        grown[subprocess->output_bytes] = '\0';
        subprocess->output = grown;
    }
    return SUBPROCESS_READY;
}

enum subprocess_wait subprocess_read_line(struct subprocess *subprocess, uint64_t deadline)
{
    enum subprocess_wait wait;
    subprocess->output_bytes = 0;
    do
        wait = read_more(subprocess, deadline);
    while (wait == SUBPROCESS_READY && (subprocess->output_bytes == 0 ||
                                        subprocess->output[subprocess->output_bytes - 1] != '\n'));
    return wait;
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
