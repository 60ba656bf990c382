#include "failure.h"

#include <stdarg.h>
#include <stdio.h>

void failure_write(struct failure *failure, const char *format, ...)
{
    /* Through a copy, so that the old text can be one of the arguments. */
    struct failure next;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.text, sizeof next.text, format, arguments);
    va_end(arguments);
    *failure = next;
}

static void write_at(struct failure *failure, const char *place, size_t line, const char *format,
                     va_list arguments)
{
    vsnprintf(failure->text, sizeof failure->text, format, arguments);
    if (place && line == NO_LINE)
        failure_write(failure, "%s: %s", place, failure->text);
    else if (place)
        failure_write(failure, "%s:%zu: %s", place, line, failure->text);
}

void failure_note(struct failure *failure, const char *place, size_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!has_failed(failure))
        write_at(failure, place, line, format, arguments);
    va_end(arguments);
}

void warn_at(void (*warn)(const char *text), const char *place, size_t line, const char *format,
             ...)
{
    struct failure warning;
    va_list arguments;
    va_start(arguments, format);
    write_at(&warning, place, line, format, arguments);
    va_end(arguments);
    if (warn)
        warn(warning.text);
}
