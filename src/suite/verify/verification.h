/* Verifies a selection of variants on sets, and keeps the findings as JSON. */
#ifndef CAROM_SUITE_VERIFY_VERIFICATION_H
#define CAROM_SUITE_VERIFY_VERIFICATION_H

#include "suite/solve/selection.h"
#include "verify.h"

#include <jansson.h>

struct verification {
    carom_solver *solver;
    const struct selection *selection;
    struct settings settings;
    const char *input_flags;          /* for the command that repeats a failure */
    json_t *results, *skipped;        /* arrays that the caller owns */
    size_t compared, failed, allowed; /* the last passed, but needed an allowance */
    enum verify_by by;

    struct ranks *ranks;           /* null for a lone process */
    carom_solver *solver_of_ranks; /* `solver` stays alone */
    bool partitions_take_turns;    /* else every variant meets each */
};

/* Those of the verification's variants that can take the set. It notes what it leaves out, and
 * returns their count. */
size_t select_variants(struct verification *verification, const struct set *set, const char *input,
                       struct selection *selection);

/* `input` is the set's name on the command line. False if it could not be checked. */
bool verify_selection(struct verification *verification, const struct set *set, const char *input,
                      struct failure *failure);

void verification_skip(struct verification *verification, const char *what, const char *reason);

/* A variant or a plug-in that has been checked on a set. */
struct checked {
    enum precision precision;
    const char *input, *name, *method;
    const char *flags; /* that select it */
    const char *fault; /* null if it passed */
};

/* Counts the result and keeps it. The caller may add keys to what this returns. */
json_t *verification_add(struct verification *verification, struct checked checked,
                         const struct verdict *verdict);

/* The same, for a variant. */
json_t *verification_add_variant(struct verification *verification, const struct set *set,
                                 enum verify_by by, const char *input, struct variant variant,
                                 const struct verdict *verdict);

/* A verification that compared nothing has shown nothing. */
static inline bool verification_passed(const struct verification *verification)
{
    return verification->compared > 0 && verification->failed == 0;
}

#endif
