/* What must be the same on all ranks: the options, the columns, and at last the error. */
#ifndef CAROM_LIB_DOMAIN_AGREEMENT_H
#define CAROM_LIB_DOMAIN_AGREEMENT_H

#include "lib/ranks/sharing.h"

/* A number, or else a word. A list of them ends at a null name. */
struct option {
    const char *name;
    double number;
    const char *word;
};

enum { MOST_OPTIONS = 12 };

/* Collective. It refuses options that are not rank 0's, and columns that are not those of the
 * lowest rank with rows. A table with no rows takes on those columns. */
carom_status agree_on_call(struct ranks *ranks, const struct option *options,
                           struct body_table *bodies, struct contact_table *contacts,
                           struct error *error);

/* Where an error's names stay, once they have come from another rank. */
struct error_names {
    char table[32], column[32];
};

/* Ends each collective call. If any rank has failed, all take its error, which must have
 * its rank. */
carom_status agree_on_error(struct ranks *ranks, carom_status status, struct error *error,
                            struct error_names *names);

#endif
