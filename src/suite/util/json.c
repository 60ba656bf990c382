#include "json.h"

#include "output.h"

#include <glib.h>

#include <inttypes.h>
#include <math.h>

json_t *json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *json_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_count(size_t count)
{
    return json_integer((json_int_t)count);
}

json_t *json_checksum(uint64_t checksum)
{
    return json_sprintf("%016" PRIx64, checksum);
}

const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

bool json_save(const json_t *value, const char *path, struct failure *failure)
{
    struct output output;
    g_autofree char *text = json_dumps(value, JSON_INDENT(1) | JSON_REAL_PRECISION(7));
    if (!text)
        return FAIL(failure, "cannot write %s: out of memory", path);
    if (!output_open(&output, path, failure))
        return false;
    fprintf(output.stream, "%s\n", text);
    return output_commit(&output, 1, failure);
}
