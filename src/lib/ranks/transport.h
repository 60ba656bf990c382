/* How ranks reach each other. libcarom-mpi supplies one over MPI, so libcarom never links that.
 * Only the calling thread uses it. None of its calls can fail: a fault of MPI's ends the job. */
#ifndef CAROM_LIB_RANKS_TRANSPORT_H
#define CAROM_LIB_RANKS_TRANSPORT_H

#include <carom.h>

#include <stdbool.h>

struct message {
    int rank;
    size_t bytes;
    void *data;
};

enum reduction { REDUCE_SUM, REDUCE_MOST };

struct transport {
    int rank, ranks;
    int ranks_on_processors; /* that may run where this one does, itself included */
    bool allows_threads;

    /* Sends and receives, and returns once all are done. Each list names a rank at most once, and
     * never this one. A message may be empty. One that arrives may be shorter than its room, and
     * its `bytes` becomes its length. Between two ranks, messages keep their order. */
    void (*exchange)(struct transport *self, const struct message *out, size_t sends,
                     struct message *in, size_t receives);

    /* All ranks make the calls below. This one works in place. */
    void (*reduce)(struct transport *self, enum reduction reduction, int64_t *values, size_t count);
    /* Entry k goes to rank k, and entry k of the result comes from it. */
    void (*all_to_all)(struct transport *self, const int64_t *to_each, int64_t *from_each);
    void (*broadcast)(struct transport *self, int root, void *data, size_t bytes);
    /* A new transport of the first few ranks. The others get null. */
    struct transport *(*split)(struct transport *self, int ranks);
    /* A barrier that leaves the processor to others while it waits. */
    void (*sleep_until_all)(struct transport *self);
    /* Frees it. */
    void (*close)(struct transport *self);
};

/* carom_set_communicator, for any transport. The solver closes it, even if this fails. libcarom
 * exports this for the libcarom-mpi of the same release alone, whose `version` it checks. */
CAROM_API carom_status carom_private_set_transport(carom_solver *solver,
                                                   struct transport *transport,
                                                   const char *version);

/* Fails a call of libcarom-mpi's own, so that carom_last_error says why. */
CAROM_API carom_status carom_private_refuse(carom_solver *solver, carom_status status,
                                            const char *cause);

#endif
