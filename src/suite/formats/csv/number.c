#include "number.h"

#include "suite/util/text.h"

#include <ctype.h>
#include <string.h>

enum { NUMBER_BYTES = 64 };
static const char digits[] = "0123456789";

/* To ASCII: Unicode's minus, Fortran's exponent, and the spaces and apostrophes between groups. */
static bool normalise(const char *text, char plain[NUMBER_BYTES])
{
    static const char *const signs[][2] = {
        {"−", "-"}, {"\xc2\xa0", " "}, {"\xe2\x80\xaf", " "}, {"\xe2\x80\x89", " "}, {"\xa0", " "},
        {"'", " "}, {"’", " "},        {"D+", "e"},           {"D-", "e-"}};
    size_t count = 0;
    while (*text && count + 2 < NUMBER_BYTES) {
        size_t k = count > 0 || *text != '\'' ? 0 : COUNT_OF(signs);
        while (k < COUNT_OF(signs) &&
               (*text != *signs[k][0] || strncmp(text, signs[k][0], strlen(signs[k][0])) != 0))
            k++;
        if (k == COUNT_OF(signs)) {
            plain[count++] = *text++;
            continue;
        }
        count = (size_t)(stpcpy(plain + count, signs[k][1]) - plain);
        text += strlen(signs[k][0]);
    }
    plain[count] = '\0';
    return *text == '\0';
}

/* Counts the marks between groups of a whole part, and finds its end. 0 if it is not in groups.
 * Indian groups have two digits, but for the last. */
static size_t count_groups(const char *text, char *mark, const char **end)
{
    text += *text == '-' || *text == '+';
    size_t length = strspn(text, digits), groups = 0;
    *mark = text[length];
    if (*text == '0' || length < 1 || length > 3 || !*mark || !strchr(" ,.", *mark))
        return 0;
    for (text += length; *text == *mark; text += 1 + length, groups++) {
        length = strspn(text + 1, digits);
        if (length != 3 && !(length == 2 && *mark == ','))
            return 0;
    }
    *end = text;
    return length == 3 && (!*text || strchr(",.", *text)) ? groups : 0;
}

bool number_parse(const char *text, char group_mark, struct number *number)
{
    *number = (struct number){.decimal_mark = strchr(text, '.') ? '.' : 0};
    if (group_mark != '.' && parse_real(text, &number->value))
        return true;
    char plain[NUMBER_BYTES], mark;
    const char *end = "";
    if (!normalise(text, plain))
        return false;
    const size_t groups = count_groups(plain, &mark, &end);
    if (groups > 1 || (groups == 1 && (mark == ' ' || mark == group_mark || *end))) {
        number->group_mark = mark;
        number->decimal_mark = mark == '.' ? ',' : mark == ',' ? '.' : *end;
    } else if (strchr(plain, ',')) {
        number->decimal_mark = ',';
        number->is_doubtful = groups == 1;
    }
    size_t count = 0;
    for (const char *c = plain; *c; c++)
        if (*c != number->group_mark || c >= end)
            plain[count++] = *c == ',' ? '.' : *c;
    plain[count] = '\0';
    return parse_real(plain, &number->value);
}

bool may_group_thousands(const char *line, char separator)
{
    /* Most lines are passed at once: between commas, only a quoted number can have one. */
    if (separator != ';' && line[strcspn(line, separator == ',' ? "\"\n" : ",\n")] == '\n')
        return false;
    for (; *(line += strcspn(line, ".,\n")) != '\n'; line++)
        if (strspn(line + 1, digits) == 3 && strchr(".,", line[4]) &&
            isdigit((unsigned char)line[5]))
            return true;
    return false;
}
