#include "report.h"

#include "python.h"
#include "suite/util/json.h"
#include "suite/util/output.h"
#include "suite/util/paths.h"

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
    json_t *drawn =
        check_outputs(request, failure)
            ? python_draw(request->results, request->result_count, request->svg_folder, failure)
            : NULL;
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
