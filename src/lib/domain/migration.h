/* Rows between the same two bodies tie, and may join, so one rank must solve them all. Where the
 * caller gives them on several, one of those takes the others'. */
#ifndef CAROM_LIB_DOMAIN_MIGRATION_H
#define CAROM_LIB_DOMAIN_MIGRATION_H

#include "lib/machine/memory.h"
#include "lib/ranks/sharing.h"

struct moved_row {
    int64_t a, b; /* on this rank */
    uint32_t row; /* on this rank: its own if it leaves, or else the one that it follows */
};

struct moved_rows {
    struct neighbours list; /* its rows are those on the ranks that gave them */
    struct moved_row *each;
};

/* The buffers of its pool. */
enum {
    MIGRATION_LEAVING,
    MIGRATION_ARRIVALS,
    MIGRATION_SOURCES,
    MIGRATION_INPUTS,
    MIGRATION_RESULTS
};

struct migration {
    struct moved_rows leaving, arrivals;
    size_t rows; /* that this rank solves */
    struct splice splice;
    struct pool pool;

    /* These last for a call. */
    bool is_spliced;
    struct contact_table given;
    struct spliced_column a, b, in[CONTACT_COLUMNS];
    struct spliced_output out[CONTACT_OUTPUTS];
};

/* These three are collective, and must run in the solver's floating-point mode. */

/* Rows with bad indices stay, for the planner to refuse. */
carom_status migration_plan(struct migration *migration, struct ranks *ranks,
                            const struct sharing *sharing, const struct body_table *bodies,
                            const struct contact_table *contacts, struct error *error);

/* Turns the caller's table, which has the count that was planned, into the one to solve. */
carom_status migration_send(struct migration *migration, struct ranks *ranks,
                            const struct body_table *bodies, struct contact_table *contacts,
                            struct error *error);

/* Once all ranks have stored their results, writes those of the rows that left. */
void migration_return(struct migration *migration, struct ranks *ranks);

/* Where the caller gave a row. */
struct given_row {
    int rank;
    size_t row;
};

/* Of a row of the table that this call has. */
struct given_row migration_origin(const struct migration *migration, const struct ranks *ranks,
                                  size_t row);

/* Collective. Gives the outcome's growing contact its origin. */
bool migration_trace_growth(const struct migration *migration, struct ranks *ranks,
                            carom_outcome *outcome);

/* Gives the call's error, if there is one, the rank and the row of its origin. */
void migration_end_call(struct migration *migration, const struct ranks *ranks, carom_error *error);

#endif
