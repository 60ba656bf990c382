#include "google_json.h"

#include "suite/util/text.h"

#include <glib.h>

static const char *copy_string(const char *at, GString *mended)
{
    g_string_append_c(mended, *at++);
    for (; *at && *at != '"' && *at != '\n'; at++) {
        if (*at == '\\' && at[1])
            g_string_append_c(mended, *at++);
        if ((unsigned char)*at < ' ')
            g_string_append_printf(mended, "\\u%04x", (unsigned)*at);
        else
            g_string_append_c(mended, *at);
    }
    if (*at)
        g_string_append_c(mended, *at++);
    return at;
}

/* Counters follow the library's own keys, and of two equal keys a parser keeps the later. */
static bool repeats_key(const char *string, const char *after, unsigned *seen)
{
    static const char *const keys[] = {
        "\"name\"",           "\"run_name\"",   "\"run_type\"",
        "\"family_index\"",   "\"threads\"",    "\"per_family_instance_index\"",
        "\"repetitions\"",    "\"iterations\"", "\"repetition_index\"",
        "\"real_time\"",      "\"cpu_time\"",   "\"time_unit\"",
        "\"aggregate_name\"", "\"skipped\"",    "\"error_occurred\""};
    for (size_t k = 0; *after == ':' && k < COUNT_OF(keys); k++) {
        if (strcmp(string, keys[k]) == 0) {
            const bool repeated = *seen >> k & 1;
            *seen |= 1U << k;
            return repeated;
        }
    }
    return false;
}

static size_t non_number_at(const char *text)
{
    static const char *const words[] = {"-Infinity", "Infinity", "-NaN", "NaN",
                                        "-nan",      "nan",      "-inf", "inf"};
    for (size_t k = 0; strchr("-INni", *text) && k < COUNT_OF(words); k++)
        if (g_str_has_prefix(text, words[k]))
            return strlen(words[k]);
    return 0;
}

static char *mend(const char *at)
{
    GString *mended = g_string_new("");
    for (unsigned seen = 0; *at;) {
        const size_t start = mended->len, length = non_number_at(at);
        if (*at == '"') {
            at = copy_string(at, mended);
            if (repeats_key(mended->str + start, at, &seen))
                g_string_insert(mended, (gssize)start + 1, "counter ");
        } else if (length > 0) {
            g_string_append_printf(mended, "%-*s", (int)length, "\"\"");
            at += length;
        } else {
            seen = *at == '{' || *at == '}' ? 0 : seen;
            g_string_append_c(mended, *at++);
        }
    }
    return g_strchomp(g_string_free(mended, false));
}

/* The library prints a key to a line, a real always with an exponent, and an integer with none. */
static gboolean mend_number(const GMatchInfo *match, GString *mended, void *unused)
{
    (void)unused;
    g_autofree char *key = g_match_info_fetch(match, 1), *number = g_match_info_fetch(match, 2);
    const bool is_real = strchr(number, 'e') != NULL;
    g_string_append(mended, key);
    if (*number == '[') /* the load averages, whose commas could be of either kind */
        g_string_append(mended, "[]");
    for (const char *at = number; *number != '[' && *at; at = g_utf8_next_char(at))
        if (strchr("0123456789+-e", *at) || is_real)
            g_string_append_c(mended, strchr("0123456789+-e", *at) ? *at : '.');
    return false;
}

static char *without_locale(const char *text)
{
    g_autoptr(GRegex) line = g_regex_new("^( *\"(?:[^\"\\\\\n]|\\\\.)*+\": )"
                                         "(-?[0-9][^0-9\n][0-9]+e[-+][0-9]+"
                                         "|-?[0-9]{1,3}(?:[^0-9\n][0-9]{2})*(?:[^0-9\n][0-9]{3})+"
                                         "|(?<=\"load_avg\": )\\[[^]\n]*\\])(?=,?$)",
                                         G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace_eval(line, text, -1, 0, 0, mend_number, NULL, NULL);
}

json_t *google_json_parse(const char *text, json_error_t *error)
{
    g_autofree char *mended = mend(text);
    json_t *root = json_loads(mended, JSON_DECODE_INT_AS_REAL, error);
    g_autofree char *plain = root ? NULL : without_locale(mended);
    return plain ? json_loads(plain, JSON_DECODE_INT_AS_REAL, error) : root;
}
