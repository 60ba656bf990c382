#include "python.h"

#include "bench/harness/statistics.h"
#include "bench/subprocess.h"
#include "report_paths.h"
#include "suite/util/json.h"
#include "suite/util/paths.h"
#include "suite/util/progress.h"
#include "suite/util/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Short of address space, the OpenBLAS under matplotlib retries for ever instead of failing. */
static bool has_room(struct failure *failure)
{
    const rlim_t least = (rlim_t)512 << 20;
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur >= least ||
           FAIL(failure, "the report needs %d MiB of memory, and ulimit -v allows %d",
                (int)(least >> 20), (int)(limit.rlim_cur >> 20));
}

/* Says of every interval within the value what it shows, if it is a margin. */
static void add_standings(json_t *value)
{
    const char *key;
    json_t *member;
    size_t index;
    json_object_foreach (value, key, member)
        add_standings(member);
    json_array_foreach (value, index, member)
        add_standings(member);
    const struct estimate margin = {number_at(value, "median"), number_at(value, "low"),
                                    number_at(value, "high")};
    if (margin.median > 0)
        json_object_set_new(value, "standing", json_string(standing_name(standing_of(margin))));
}

/* A line for each, and an empty one to end them. */
static void hand_over(struct subprocess *program, const json_t *summaries, const char *const *paths)
{
    for (size_t k = 0; k < json_array_size(summaries); k++) {
        json_auto_t *summary = json_deep_copy(json_array_get(summaries, k));
        add_standings(json_object_get(summary, "sets"));
        json_object_set_new(summary, "path", json_text(paths[k]));
        char *line = json_dumps(summary, JSON_COMPACT);
        subprocess_write_line(program, line ? line : "");
        free(line);
    }
    subprocess_write_line(program, "");
}

/* It prints its progress, and last an error or the drawings. */
static json_t *read_drawings(struct subprocess *program, struct failure *failure)
{
    while (subprocess_read_line(program, UINT64_MAX) == SUBPROCESS_READY) {
        json_t *message = json_loads(program->output->str, 0, NULL);
        if (json_is_string(json_object_get(message, "page")))
            return message;
        progress_show("drawing", (size_t)number_at(message, "done"),
                      (size_t)number_at(message, "total"));
        failure_write(failure, "%s", text_at(message, "error"));
        json_decref(message);
        if (*failure->text)
            return NULL;
    }
    subprocess_describe_end(program, failure->text, sizeof failure->text);
    failure_write(failure, "the report's program failed: %s", failure->text);
    return NULL;
}

/* Its first line shows that it could load its packages. */
static bool has_loaded(struct subprocess *program, struct failure *failure)
{
    if (subprocess_read_line(program, UINT64_MAX) == SUBPROCESS_READY)
        return true;
    subprocess_describe_end(program, failure->text, sizeof failure->text);
    return false;
}

json_t *python_draw(const json_t *summaries, const char *const *paths, const char *scope,
                    struct failure *failure)
{
    const char *named = getenv("CAROM_PYTHON"), *python = named && *named ? named : REPORT_PYTHON;
    char script[PATH_MAX];
    if (!has_room(failure) ||
        !find_near_command("the report's program", REPORT_FROM_BINDIR "/main.py",
                           "bench/report/main.py", script, failure))
        return NULL;
    const char *const words[] = {python, "-B", script, scope, NULL};
    struct subprocess program;
    json_t *drawn = NULL;
    if (subprocess_start_on(&program, words, ANY_CPU, failure) && has_loaded(&program, failure)) {
        hand_over(&program, summaries, paths);
        drawn = read_drawings(&program, failure);
    } else {
        failure_write(
            failure,
            "the report needs Python 3.10, matplotlib 3.6 and Jinja2, or later, and %.200s cannot "
            "load them (%.400s); install python3-matplotlib and python3-jinja2 (Debian, Ubuntu), "
            "or name a Python that has them in CAROM_PYTHON",
            python, failure->text);
    }
    subprocess_close(&program);
    return drawn;
}
