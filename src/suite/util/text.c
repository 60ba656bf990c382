#include "text.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool parse_real(const char *text, double *value)
{
    char *end;
    errno = 0;
    *value = strtod(text, &end);
    bool too_large = errno == ERANGE && isinf(*value);
    return end != text && *end == '\0' && !isnan(*value) && !too_large;
}

bool parse_whole(const char *text, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && *end == '\0' && errno == 0;
}

bool parse_count(const char *text, uint64_t *value)
{
    char *end;
    double number = strtod(text, &end);
    int suffix = tolower((unsigned char)*end);
    double unit = suffix == 'k' ? 1e3 : suffix == 'm' ? 1e6 : suffix == 'g' ? 1e9 : 1;
    double count = round(number * unit);
    if (!isdigit((unsigned char)*text) || end[unit > 1] != '\0' || count > 0x1p62 ||
        fabs(count - number * unit) > 1e-6)
        return false;
    *value = (uint64_t)count;
    return true;
}

bool parse_id(const char *id, double *value)
{
    char plain[32];
    size_t length = 0;
    for (*value = 0; length < 15 && id[length] >= '0' && id[length] <= '9'; length++)
        *value = *value * 10 + (id[length] - '0');
    if (id[length] == '\0')
        return length > 0;
    length = strlen(id);
    if (length >= sizeof plain || id[strspn(id, "0123456789+-.,eE")] != '\0')
        return false;
    memcpy(plain, id, length + 1);
    char *comma = strchr(plain, ',');
    if (comma && strlen(comma) != 4) /* 1,000 is a thousand to some and one to others */
        *comma = '.';
    return parse_real(plain, value) && *value == floor(*value) && fabs(*value) < 0x1p53;
}

/* Quotes before it do not count, so that a ' of the text's own is told from a guard. */
static bool starts_like_formula(const char *text, bool is_id)
{
    double value;
    text += strspn(text, "'");
    return *text && strchr(is_id ? "=+-@\t\r#" : "=+-@\t\r", *text) && !parse_id(text, &value);
}

bool needs_guard(const char *text, bool is_id)
{
    double value;
    /* A sign before digits and marks alone, or before nothing, works nothing out. */
    return starts_like_formula(text, is_id) && !parse_real(text, &value) &&
           !(strchr("+-", *text) && text[1 + strspn(text + 1, "0123456789.,")] == '\0');
}

bool id_needs_guard(const char *id)
{
    return needs_guard(id, true);
}

const char *without_guard(const char *text, bool is_id)
{
    return text + (*text == '\'' && starts_like_formula(text, is_id));
}

const char *shortest_decimal(double value, bool single, char buffer[DECIMAL_BYTES])
{
    for (int digits = single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(buffer, DECIMAL_BYTES, "%.*g", digits, value);
        if ((single ? strtof(buffer, NULL) : strtod(buffer, NULL)) == value)
            break;
    }
    return buffer;
}

bool is_one_of(const char *word, const char *list)
{
    const size_t length = strlen(word);
    for (; *list; list += strcspn(list, " "), list += *list == ' ')
        if (strcspn(list, " ") == length && strncasecmp(list, word, length) == 0)
            return true;
    return false;
}

void append(char *buffer, size_t size, const char *format, ...)
{
    size_t length = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer + length, size - length, format, arguments);
    va_end(arguments);
}

void append_shell_word(char *buffer, size_t size, const char *word)
{
    bool plain = *word != '\0';
    for (const char *c = word; *c; c++)
        plain &= isalnum((unsigned char)*c) || strchr("_-+=:,./", *c);
    append(buffer, size, plain ? " " : " '");
    for (const char *c = word; *c; c++)
        append(buffer, size, *c == '\'' ? "%c\\''" : "%c", *c);
    if (!plain)
        append(buffer, size, "'");
}
