#include "report.h"

#include "python.h"
#include "suite/util/json.h"
#include "suite/util/output.h"
#include "suite/util/paths.h"

#include <glib.h>

#include <string.h>
#include <sys/stat.h>

static bool check_outputs(const struct report_request *request, struct failure *failure)
{
    struct stat status;
    if (request->svg_folder && stat(request->svg_folder, &status) == 0 && !S_ISDIR(status.st_mode))
        return FAIL(failure, "cannot write plots into %s: it is not a folder", request->svg_folder);
    return outputs_avoid_set(&request->page, 1, request->svg_folder, failure) &&
           outputs_are_possible(&request->page, 1, request->results, request->result_count,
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

/* The plots' names are known only once they are drawn. All are checked before any is written. */
static bool save_plots(const struct report_request *request, json_t *plots, json_t *paths,
                       struct failure *failure)
{
    const char *name;
    json_t *text;
    bool good = make_folder(request->svg_folder, failure);
    for (int writing = 0; writing <= 1; writing++) {
        json_object_foreach (plots, name, text) {
            char *path = g_build_filename(request->svg_folder, name, NULL);
            const char *const outputs[] = {request->page, path};
            good = good && (writing ? save(text, path, failure)
                                    : outputs_are_possible(outputs, 2, request->results,
                                                           request->result_count, failure));
            if (writing)
                json_array_append_new(paths, json_text(path));
            g_free(path);
        }
    }
    return good;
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
         save_plots(request, json_object_get(drawn, "plots"), paths, failure)) &&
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
