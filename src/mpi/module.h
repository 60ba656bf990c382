/* The module that the command loads under a launcher. Without one it never touches MPI, and so
 * starts as soon as ever, and runs where there is none. */
#ifndef CAROM_MPI_MODULE_H
#define CAROM_MPI_MODULE_H

#include "lib/ranks/transport.h"

/* Make both calls on the main thread. */
struct mpi_module {
    const char *version; /* of the release, which must be the command's */
    /* Starts MPI, and returns a transport of all ranks, or null on all if memory runs out. */
    struct transport *(*start)(void);
    /* With 0, all ranks end MPI together. With any other status, one rank alone ends the whole job,
     * and this does not return. */
    void (*finish)(int abort_status);
};

/* The name of one of those, which is all that the module exports. */
#define MPI_MODULE_SYMBOL "carom_mpi_module"

#endif
