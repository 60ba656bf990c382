/* Verifies a selection of variants on sets, and keeps the findings as JSON. */
#ifndef CAROM_SUITE_VERIFY_VERIFICATION_H
#define CAROM_SUITE_VERIFY_VERIFICATION_H

#include "suite/solve/selection.h"
#include "verify.h"

#include <jansson.h>

struct survey {
    carom_solver *solver;
    const struct selection *selection;
    struct settings settings;
    const char *input_flags; /* for the command that repeats a failure */
    void (*progress)(const char *doing, size_t done, size_t total); /* may be null */
    json_t *results, *skipped; /* arrays that the caller owns */
    size_t compared, failed;
};

/* `input` is the set's name on the command line. False if it could not be checked. */
bool survey_set(struct survey *survey, const struct set *set, const char *input,
                struct failure *failure);

void survey_skip(struct survey *survey, const char *what, const char *reason);

/* A survey that compared nothing has shown nothing. */
static inline bool survey_passed(const struct survey *survey)
{
    return survey->compared > 0 && survey->failed == 0;
}

#endif
