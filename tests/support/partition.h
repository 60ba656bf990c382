/* Deals a set out among ranks that are threads, as a simulation code would hold it, and compares
 * what they find with one process. */
#ifndef CAROM_TESTS_SUPPORT_PARTITION_H
#define CAROM_TESTS_SUPPORT_PARTITION_H

#include "support.h"
#include "thread_ranks.h"

enum dealing {
    DEAL_SLABS,      /* runs of rows, moved so that no two bodies' rows part */
    DEAL_PAIRS,      /* at random, but the rows between two bodies stay together */
    DEAL_ROWS,       /* each row at random, which parts manifolds */
    DEAL_ONE_EMPTY,  /* as slabs, but rank 0 has nothing, and gives structs of zeros */
    DEAL_ALL_BODIES, /* as slabs, but each rank has every body, and the last has no contact */
    DEALINGS
};

/* One rank's tables, in memory of its own. A test may spoil them, or set options on the solver.
 * Where the rank and the seed add up to an odd number, the rows of both are shuffled. */
struct dealt {
    int rank;
    carom_solver *solver;
    carom_bodies bodies;
    carom_contacts contacts;
    double dt;
    const size_t *body_rows, *contact_rows; /* in the whole set */
};

struct trial {
    int ranks; /* 0 for a lone process with no transport, which has the set as it is */
    enum dealing dealing;
    struct variant variant;
    uint64_t seed;
    /* Any hook may be null. They run on each rank's own thread. */
    void (*before_plan)(struct dealt *dealt, void *context);
    void (*before_solve)(struct dealt *dealt, void *context);
    void *context;
    void (*at_end)(struct dealt *dealt, void *context); /* even after a failure */
};

struct trial_result {
    carom_status status;   /* of the plan if that failed, or else of the solve or step */
    carom_outcome outcome; /* rank 0's, with `growing_contact` as a row of the whole set */
    int error_rank;
    size_t error_row; /* in the whole set, or CAROM_NO_ROW */
    char message[640];
};

/* Plans and solves, or steps, under `hashed` and with all measures. The test fails unless the ranks
 * agree on the status, the error and the outcome, all copies of a body get the same bits, and a
 * failure writes nothing. Release the solution. */
struct trial_result run_trial(const struct set *set, struct settings settings, struct trial trial,
                              struct solution *solution);

/* The test fails unless the ranks give one process's bits and its outcome, which is returned. The
 * hooks run on the ranks alone. */
carom_outcome expect_bits_of_one_process(const struct set *set, struct settings settings,
                                         struct trial trial);

#endif
