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
