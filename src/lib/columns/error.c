#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_clear(struct error *error)
{
    error->public = (carom_error){sizeof error->public, CAROM_OK, "", "", CAROM_NO_ROW, "", "", 0};
}

carom_status error_set(struct error *error, carom_status status, struct place place,
                       const char *format, ...)
{
    int length = 0;
    if (place.row != CAROM_NO_ROW)
        length = snprintf(error->text, sizeof error->text, "%s row %zu: ", place.table, place.row);
    else if (*place.table)
        length = snprintf(error->text, sizeof error->text, "%s: ", place.table);

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text + length, sizeof error->text - (size_t)length, format, arguments);
    va_end(arguments);
    error->public = (carom_error){sizeof error->public, status,    place.table,
                                  place.column,         place.row, error->text + length,
                                  error->text,          0};
    return status;
}

carom_status error_from_system(struct error *error, const char *doing, const char *path, int number)
{
    return error_set(error, CAROM_BAD_FILE, NOWHERE, "%s %.300s: %s", doing, path,
                     strerror(number));
}

const char *carom_status_text(carom_status status)
{
    switch (status) {
    case CAROM_OK:
        return "no error";
    case CAROM_BAD_ARGUMENT:
        return "bad argument";
    case CAROM_BAD_VALUE:
        return "value out of range";
    case CAROM_STALE_PLAN:
        return "the plan does not fit";
    case CAROM_OVERFLOW:
        return "the result overflows the solver's precision";
    case CAROM_NO_MEMORY:
        return "out of memory";
    case CAROM_UNAVAILABLE:
        return "not available here";
    case CAROM_BAD_FILE:
        return "a file cannot be used";
    case CAROM_OUT_OF_ORDER:
        return "the call is out of order";
    case CAROM_BAD_HANDLE:
        return "bad handle";
    case CAROM_CALLBACK_FAILED:
        return "the caller's function failed";
    }
    return "unknown status";
}
