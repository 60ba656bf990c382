/* A transport over MPI, for libcarom-mpi and for the command's module. */
#ifndef CAROM_MPI_MPI_TRANSPORT_H
#define CAROM_MPI_MPI_TRANSPORT_H

#include "lib/ranks/transport.h"

#include <mpi.h>

/* Collective. It works on a duplicate, so it never meets the caller's messages. If memory runs out
 * on any rank, or MPI has no room for a duplicate, all get null. A static link sees this name. */
struct transport *carom_private_open_mpi(MPI_Comm communicator);

#endif
