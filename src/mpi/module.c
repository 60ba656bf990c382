#include "module.h"

#include "mpi_transport.h"

static struct transport *start(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    return carom_private_open_mpi(MPI_COMM_WORLD);
}

static void finish(int abort_status)
{
    if (abort_status != 0)
        MPI_Abort(MPI_COMM_WORLD, abort_status);
    MPI_Finalize();
}

CAROM_API const struct mpi_module carom_mpi_module = {PROJECT_VERSION, start, finish};
