/* Why a step of the suite failed, in words for the user. */
#ifndef CAROM_SUITE_UTIL_FAILURE_H
#define CAROM_SUITE_UTIL_FAILURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct failure {
    char text[1024];
};

__attribute__((format(printf, 2, 3))) void failure_write(struct failure *failure,
                                                         const char *format, ...);

/* Is false, so that a function can `return FAIL(...)`. */
#define FAIL(failure, ...) (failure_write(failure, __VA_ARGS__), false)

/* The rest is for a failure that starts empty and keeps its first fault, since later ones only
 * follow from that. A reader can then take a whole row, and ask once whether it was good. */
static inline bool has_failed(const struct failure *failure)
{
    return *failure->text != '\0';
}

#define NO_LINE SIZE_MAX

/* Words it as "place:line: ...". The place may be null. */
__attribute__((format(printf, 4, 5))) void failure_note(struct failure *failure, const char *place,
                                                        size_t line, const char *format, ...);

static inline bool not_good(void)
{
    return false;
}

/* Is false. That comes from a call, so that it may also stand alone with no warning. */
#define FAIL_AT(failure, place, line, ...)                                                         \
    (failure_note(failure, place, line, __VA_ARGS__), not_good())

/* Hands the same words to `warn`, unless that is null. */
__attribute__((format(printf, 4, 5))) void
warn_at(void (*warn)(const char *text), const char *place, size_t line, const char *format, ...);

#endif
