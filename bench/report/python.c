#include "python.h"

#include "bench/subprocess.h"
#include "report_paths.h"
#include "suite/util/json.h"
#include "suite/util/progress.h"
#include "suite/util/text.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LONG_PATH = 2 * PATH_MAX };

/* Relative to the executable, so that an install can be moved. The second is the build folder's. */
static bool find_script(char path[LONG_PATH], struct failure *failure)
{
    static const char *const places[] = {REPORT_FROM_BINDIR, "bench/report"};
    char folder[PATH_MAX];
    if (!realpath("/proc/self/exe", folder))
        return FAIL(failure, "cannot find the report's program: /proc/self/exe: %s",
                    strerror(errno));
    *strrchr(folder, '/') = '\0';
    for (size_t k = 0; k < COUNT_OF(places); k++) {
        snprintf(path, LONG_PATH, "%s/%s/main.py", folder, places[k]);
        if (access(path, R_OK) == 0)
            return true;
    }
    return FAIL(failure, "the report's program is not in %s/%s; meson install puts it there",
                folder, places[0]);
}

/* Short of address space, the OpenBLAS under matplotlib retries for ever instead of failing. */
static bool has_room(struct failure *failure)
{
    const rlim_t least = (rlim_t)512 << 20;
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur >= least ||
           FAIL(failure, "the report needs %d MiB of memory, and ulimit -v allows %d",
                (int)(least >> 20), (int)(limit.rlim_cur >> 20));
}

/* It prints its progress, and last an error or the drawings. Its first line shows that it could
 * load matplotlib. */
static json_t *read_drawings(struct subprocess *program, bool *loaded, struct failure *failure)
{
    while (subprocess_read_line(program, UINT64_MAX) == SUBPROCESS_READY) {
        json_t *message = json_loads(program->output->str, 0, NULL);
        *loaded = true;
        if (json_is_string(json_object_get(message, "page")) || json_object_get(message, "summary"))
            return message;
        progress_show("drawing", (size_t)number_at(message, "done"),
                      (size_t)number_at(message, "total"));
        failure_write(failure, "%s", text_at(message, "error"));
        json_decref(message);
        if (*failure->text)
            return NULL;
    }
    subprocess_describe_end(program, failure->text, sizeof failure->text);
    if (*loaded)
        failure_write(failure, "the report's program failed: %s", failure->text);
    return NULL;
}

json_t *python_draw(const char *const *paths, size_t count, enum drawing_scope scope,
                    struct failure *failure)
{
    static const char *const scopes[] = {"shown", "all", "paper", "summary"};
    const char *named = getenv("CAROM_PYTHON"), *python = named && *named ? named : REPORT_PYTHON;
    char script[LONG_PATH];
    if (!has_room(failure) || !find_script(script, failure))
        return NULL;
    const char *const head[] = {python, "-B", script, scopes[scope]};
    const char **words = g_new0(const char *, COUNT_OF(head) + count + 1);
    memcpy(mempcpy(words, head, sizeof head), paths, count * sizeof *paths);
    struct subprocess program;
    bool loaded = false;
    json_t *drawn = subprocess_start(&program, words, SUBPROCESS_SHARED_INPUTS, failure)
                        ? read_drawings(&program, &loaded, failure)
                        : NULL;
    if (!loaded)
        failure_write(
            failure,
            "the report needs Python 3.10 and matplotlib 3.6, or later, and %.200s cannot "
            "load it (%.400s); install python3-matplotlib (Debian, Ubuntu), or name a "
            "Python that has matplotlib in CAROM_PYTHON",
            python, failure->text);
    subprocess_close(&program);
    g_free(words);
    return drawn;
}
