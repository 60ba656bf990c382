#include "report.h"

#include "python.h"
#include "suite/util/json.h"
#include "suite/util/output.h"
#include "suite/util/paths.h"

#include <glib.h>

#include <string.h>
#include <sys/stat.h>

static bool check_folder(const struct report_request *request, const char *folder,
                         struct failure *failure)
{
    struct stat status;
    if (folder && stat(folder, &status) == 0 && !S_ISDIR(status.st_mode))
        return FAIL(failure, "cannot write plots into %s: it is not a folder", folder);
    return outputs_avoid_set(&request->page, 1, folder, failure);
}

static bool save_decoded(const json_t *base64, const char *path, struct failure *failure)
{
    gsize size;
    g_autofree guchar *bytes = g_base64_decode(json_string_value(base64), &size);
    struct output output;
    bool good = output_open(&output, path, failure);
    if (good) {
        fwrite(bytes, 1, size, output.stream);
        good = output_commit(&output, 1, failure);
    }
    output_discard(&output);
    return good;
}

/* Writes the drawn files that have this ending, and lists them. */
static bool fill(const struct report_request *request, const char *folder, const char *ending,
                 const json_t *drawn, json_t *paths, struct failure *failure)
{
    const char *name;
    json_t *content;
    bool good = !folder || make_folder(folder, failure);
    json_object_foreach (json_object_get(drawn, "files"), name, content) {
        if (!good || !folder || !g_str_has_suffix(name, ending))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        const char *const outputs[] = {request->page, path};
        good = outputs_are_possible(outputs, 2, request->results, request->result_count, failure) &&
               save_decoded(content, path, failure);
        json_array_append_new(paths, json_text(path));
    }
    return good;
}

bool report_is_possible(const struct report_request *request, struct failure *failure)
{
    return check_folder(request, request->svg, failure) &&
           check_folder(request, request->paper, failure) &&
           outputs_are_possible(&request->page, 1, request->results, request->result_count,
                                failure);
}

json_t *report_write(const struct report_request *request, const json_t *summaries,
                     struct failure *failure)
{
    json_auto_t *drawn = python_draw(summaries, request->results,
                                     request->paper ? "paper"
                                     : request->svg ? "all"
                                                    : "shown",
                                     failure);
    json_auto_t *written = json_pack(
        "{s:o, s:[], s:[], s:O*}", "page", request->page ? json_text(request->page) : json_null(),
        "plots", "paper", "changes", json_object_get(drawn, "changes"));
    outputs_begin();
    const bool saved =
        drawn &&
        fill(request, request->svg, ".svg", drawn, json_object_get(written, "plots"), failure) &&
        fill(request, request->paper, "", drawn, json_object_get(written, "paper"), failure) &&
        (!request->page || save_decoded(json_object_get(drawn, "page"), request->page, failure));
    return outputs_end(saved, failure) ? json_incref(written) : NULL;
}

const char *page_beside(const char *results, char page[PATH_MAX])
{
    const char *ending = strrchr(results, '.');
    const size_t kept =
        ending && strcasecmp(ending, ".json") == 0 ? (size_t)(ending - results) : strlen(results);
    snprintf(page, PATH_MAX, "%.*s.html", (int)kept, results);
    return page;
}

bool page_is_ours(const char *path, struct failure *failure)
{
    char head[512] = "";
    FILE *stream = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "r") : NULL;
    if (stream) {
        head[fread(head, 1, sizeof head - 1, stream)] = '\0';
        fclose(stream);
    }
    return !g_file_test(path, G_FILE_TEST_EXISTS) || strstr(head, "<title>Carom report") ||
           FAIL(failure, "%s is there already, and is not a report; name the page with -o", path);
}
