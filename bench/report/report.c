#include "report.h"

#include "python.h"
#include "suite/util/json.h"
#include "suite/util/output.h"
#include "suite/util/paths.h"
#include "suite/util/progress.h"

#include <string.h>
#include <sys/stat.h>

static bool check_outputs(const struct report_request *request, struct failure *failure)
{
    struct stat status;
    if (request->svg_folder && stat(request->svg_folder, &status) == 0 && !S_ISDIR(status.st_mode))
        return FAIL(failure, "cannot write plots into %s: it is not a folder", request->svg_folder);
    return outputs_are_possible(&request->page, 1, request->results, request->result_count,
                                failure);
}

/* main.py sends objects: its progress, and last an error or the drawings. */
static json_t *draw(const struct report_request *request, struct failure *failure)
{
    struct python python;
    if (!python_start(&python, request->svg_folder ? "all" : "shown", request->results,
                      request->result_count, failure))
        return NULL;
    json_t *message;
    json_int_t done, total;
    while ((message = json_loadf(python.output, JSON_DISABLE_EOF_CHECK, NULL)) &&
           json_unpack(message, "{s:I, s:I}", "done", &done, "total", &total) == 0) {
        progress_show("drawing", (size_t)done, (size_t)total);
        json_decref(message);
    }
    const char *error = json_string_value(json_object_get(message, "error"));
    if (python_finish(&python, failure) && (!error || FAIL(failure, "%s", error)) &&
        (json_is_string(json_object_get(message, "page")) ||
         FAIL(failure, "the report's program gave no page")))
        return message;
    json_decref(message);
    return NULL;
}

static bool save(const json_t *text, const char *path, struct failure *failure)
{
    struct output output;
    bool good = output_open(&output, path, failure);
    if (good) {
        fwrite(json_string_value(text), 1, json_string_length(text), output.stream);
        good = output_commit(&output, 1, failure);
    }
    output_discard(&output);
    return good;
}

static bool save_plots(json_t *plots, const char *folder, json_t *paths, struct failure *failure)
{
    const char *name;
    json_t *text;
    if (!make_folder(folder, failure))
        return false;
    json_object_foreach (plots, name, text) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                 name);
        if (!save(text, path, failure))
            return false;
        json_array_append_new(paths, json_text(path));
    }
    return true;
}

json_t *report_write(const struct report_request *request, struct failure *failure)
{
    json_t *drawn = check_outputs(request, failure) ? draw(request, failure) : NULL;
    json_t *paths = json_array(), *written = NULL;
    if (drawn &&
        (!request->svg_folder ||
         save_plots(json_object_get(drawn, "plots"), request->svg_folder, paths, failure)) &&
        (!request->page || save(json_object_get(drawn, "page"), request->page, failure)))
        written = json_pack("{s:o, s:O}", "page",
                            request->page ? json_text(request->page) : json_null(), "plots", paths);
    json_decref(paths);
    json_decref(drawn);
    return written;
}

const char *page_beside(const char *results, char page[PATH_MAX])
{
    const char *ending = strrchr(results, '.');
    const size_t kept =
        ending && strcasecmp(ending, ".json") == 0 ? (size_t)(ending - results) : strlen(results);
    snprintf(page, PATH_MAX, "%.*s.html", (int)kept, results);
    return page;
}
