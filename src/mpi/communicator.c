/* All of libcarom-mpi's interface. */
#include "mpi_transport.h"

#include <carom_mpi.h>

/* Null if it can. MPI lets no rank tell another of these faults, but they hold on all alike. */
static const char *why_mpi_cannot_run(void)
{
    int has_started, has_ended;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (!has_started)
        return "MPI has not started; call MPI_Init_thread before carom_set_communicator";
    return has_ended ? "MPI has ended; call carom_set_communicator before MPI_Finalize" : NULL;
}

carom_status carom_set_communicator(carom_solver *solver, MPI_Comm communicator)
{
    if (communicator == MPI_COMM_NULL)
        return carom_private_set_transport(solver, NULL, PROJECT_VERSION);
    const char *fault = why_mpi_cannot_run();
    if (fault)
        return carom_private_refuse(solver, CAROM_OUT_OF_ORDER, fault);
    int has_two_groups;
    if (MPI_Comm_test_inter(communicator, &has_two_groups) != MPI_SUCCESS)
        return carom_private_refuse(solver, CAROM_BAD_ARGUMENT, "the communicator is not valid");
    if (has_two_groups)
        return carom_private_refuse(
            solver, CAROM_BAD_ARGUMENT,
            "this is an inter-communicator; MPI_Intercomm_merge makes one group of its two");
    struct transport *transport = carom_private_open_mpi(communicator);
    if (!transport)
        return carom_private_refuse(solver, CAROM_NO_MEMORY,
                                    "out of memory: a rank has no room for the communicator");
    return carom_private_set_transport(solver, transport, PROJECT_VERSION);
}
