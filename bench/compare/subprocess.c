#include "subprocess.h"

#include "lib/machine/affinity.h"
#include "lib/machine/cpu.h"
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

/* Above the descriptors that the child is given, so that handing one over replaces no other. */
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

static int spawn(struct child *child, const char *const *words, int its_socket)
{
    const int given[] = {set_aside(its_socket), set_aside(its_socket),
                         set_aside(fileno(child->errors)), set_aside(fileno(child->results)),
                         set_aside(fileno(child->counts))};
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    const bool has_actions = cause == 0;
    for (int k = 0; k < (int)COUNT_OF(given) && cause == 0; k++)
        cause = posix_spawn_file_actions_adddup2(&actions, given[k], k);

    /* Under OMP_PROC_BIND this thread is pinned, and a child would inherit its one core. */
    struct cpu_mask allowed;
    affinity_allowed(&allowed);
    affinity_restore(&allowed);
    if (cause == 0)
        cause = posix_spawnp(&child->process, words[0], &actions, NULL, (char **)words, environ);
    if (has_actions)
        posix_spawn_file_actions_destroy(&actions);
    for (size_t k = 0; k < COUNT_OF(given); k++)
        close(given[k]);
    return cause;
}

bool child_start(struct child *child, const char *const *words, struct failure *failure)
{
    int sockets[2];
    *child = (struct child){.open = true,
                            .socket = -1,
                            .errors = nameless_file(),
                            .results = nameless_file(),
                            .counts = nameless_file()};
    if (!child->errors || !child->results || !child->counts ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return FAIL(failure, "cannot make temporary files for %s: %s", words[0], strerror(errno));
    child->socket = sockets[0];
    const int cause = spawn(child, words, sockets[1]);
    close(sockets[1]);
    if (cause != 0)
        child->process = 0;
    return cause == 0 || FAIL(failure, "cannot run %s: %s", words[0], strerror(cause));
}

static void reap(struct child *child, uint64_t deadline)
{
    while (child->process > 0) {
        const bool late = clock_ns() >= deadline;
        if (late)
            kill(child->process, SIGKILL);
        if (waitpid(child->process, &child->status, late ? 0 : WNOHANG) != 0)
            child->process = 0;
        else
            nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    }
}

void child_close(struct child *child)
{
    if (!child->open)
        return;
    if (child->socket >= 0)
        close(child->socket);
    reap(child, 0);
    close_file(child->errors);
    close_file(child->results);
    close_file(child->counts);
    free(child->heard);
    *child = (struct child){.process = 0};
}

void child_say(struct child *child, const char *line)
{
    char *whole = NULL;
    if (asprintf(&whole, "%s\n", line) < 0)
        return;
    (void)send(child->socket, whole, strlen(whole), MSG_NOSIGNAL);
    free(whole);
}

static enum child_wait hear_more(struct child *child, uint64_t deadline)
{
    const size_t most_kept = 64 << 20;
    const uint64_t longest_ms = 60000;
    struct pollfd waiting = {.fd = child->socket, .events = POLLIN};
    for (int ready = 0; ready <= 0;) {
        const uint64_t now = clock_ns(), left_ms = (deadline - now) / 1000000 + 1;
        if (now >= deadline)
            return CHILD_LATE;
        ready = poll(&waiting, 1, (int)(left_ms < longest_ms ? left_ms : longest_ms));
    }
    char piece[1 << 16];
    const ssize_t count = read(child->socket, piece, sizeof piece);
    if (count <= 0)
        return CHILD_ENDED;
    char *grown = child->heard_bytes < most_kept
                      ? realloc(child->heard, child->heard_bytes + (size_t)count + 1)
                      : NULL;
    if (grown) {
        memcpy(grown + child->heard_bytes, piece, (size_t)count);
        child->heard_bytes += (size_t)count;
        grown[child->heard_bytes] = '\0';
        child->heard = grown;
    }
    return CHILD_READY;
}

enum child_wait child_hear_line(struct child *child, uint64_t deadline)
{
    enum child_wait wait;
    child->heard_bytes = 0;
    do
        wait = hear_more(child, deadline);
    while (wait == CHILD_READY &&
           (child->heard_bytes == 0 || child->heard[child->heard_bytes - 1] != '\n'));
    return wait;
}

enum child_wait child_finish(struct child *child, uint64_t deadline)
{
    shutdown(child->socket, SHUT_WR);
    while (hear_more(child, deadline) == CHILD_READY)
        continue;
    reap(child, deadline);
    if (WIFEXITED(child->status) && WEXITSTATUS(child->status) == 0)
        return CHILD_READY;
    return clock_ns() >= deadline ? CHILD_LATE : CHILD_ENDED;
}

void child_describe_end(struct child *child, char *buffer, size_t size)
{
    const uint64_t grace_ns = 1000000000;
    reap(child, clock_ns() + grace_ns);
    if (WIFSIGNALED(child->status))
        snprintf(buffer, size, "it was ended by a signal (%s)", strsignal(WTERMSIG(child->status)));
    else
        snprintf(buffer, size, "it exited with %d", WEXITSTATUS(child->status));
    char line[512], last[512] = "";
    rewind(child->errors);
    while (fgets(line, sizeof line, child->errors))
        if (*line != '\n')
            snprintf(last, sizeof last, "%.*s", (int)strcspn(line, "\n"), line);
    if (*last)
        append(buffer, size, ": %s", last);
}
