/* Why a step of the suite failed, in words for the user. */
#ifndef CAROM_SUITE_UTIL_FAILURE_H
#define CAROM_SUITE_UTIL_FAILURE_H

#include <stdbool.h>

struct failure {
    char text[1024];
};

__attribute__((format(printf, 2, 3))) void failure_write(struct failure *failure,
                                                         const char *format, ...);

/* Is false, so that a function can `return FAIL(...)`. */
#define FAIL(failure, ...) (failure_write(failure, __VA_ARGS__), false)

#endif
