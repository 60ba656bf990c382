#include "mpi_transport.h"

#include "lib/machine/affinity.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

struct mpi_transport {
    struct transport transport;
    MPI_Comm communicator;
    /* For a message to each rank, and one from each. */
    MPI_Request *requests;
    MPI_Status *statuses;
};

static MPI_Comm communicator_of(struct transport *self)
{
    return ((struct mpi_transport *)self)->communicator;
}

/* Some bytes, in MPI's terms. It counts in int, so more than that holds are one item of a type. */
struct items {
    int count;
    MPI_Datatype type;
};

static struct items items_of(size_t bytes)
{
    enum { BLOCK = 1 << 30 };
    if (bytes <= INT_MAX)
        return (struct items){(int)bytes, MPI_BYTE};
    MPI_Datatype block, whole;
    MPI_Type_contiguous(BLOCK, MPI_BYTE, &block);
    MPI_Type_create_struct(2, (int[]){(int)(bytes / BLOCK), (int)(bytes % BLOCK)},
                           (MPI_Aint[]){0, (MPI_Aint)(bytes - bytes % BLOCK)},
                           (MPI_Datatype[]){block, MPI_BYTE}, &whole);
    MPI_Type_free(&block);
    MPI_Type_commit(&whole);
    return (struct items){1, whole};
}

/* MPI keeps the type for as long as a message needs it. */
static void release_items(struct items items)
{
    if (items.type != MPI_BYTE)
        MPI_Type_free(&items.type);
}

static size_t bytes_received(MPI_Status *status, size_t room)
{
    if (room <= INT_MAX) {
        int count;
        MPI_Get_count(status, MPI_BYTE, &count);
        return (size_t)count;
    }
    /* Asked in the room's own type, Open MPI 4 has no count for a long message that falls short. */
    MPI_Count count;
    MPI_Get_elements_x(status, MPI_BYTE, &count);
    return (size_t)count;
}

static void exchange(struct transport *self, const struct message *out, size_t sends,
                     struct message *in, size_t receives)
{
    const struct mpi_transport *mpi = (struct mpi_transport *)self;
    MPI_Request *next = mpi->requests;
    for (size_t k = 0; k < receives; k++) {
        const struct items items = items_of(in[k].bytes);
        MPI_Irecv(in[k].data, items.count, items.type, in[k].rank, 0, mpi->communicator, next++);
        release_items(items);
    }
    for (size_t k = 0; k < sends; k++) {
        const struct items items = items_of(out[k].bytes);
        MPI_Isend(out[k].data, items.count, items.type, out[k].rank, 0, mpi->communicator, next++);
        release_items(items);
    }
    MPI_Waitall((int)(receives + sends), mpi->requests, mpi->statuses);
    for (size_t k = 0; k < receives; k++)
        in[k].bytes = bytes_received(&mpi->statuses[k], in[k].bytes);
}

static void reduce(struct transport *self, enum reduction reduction, int64_t *values, size_t count)
{
    for (size_t done = 0; done < count; done += INT_MAX)
        MPI_Allreduce(MPI_IN_PLACE, values + done,
                      count - done < INT_MAX ? (int)(count - done) : INT_MAX, MPI_INT64_T,
                      reduction == REDUCE_SUM ? MPI_SUM : MPI_MAX, communicator_of(self));
}

static void all_to_all(struct transport *self, const int64_t *to_each, int64_t *from_each)
{
    MPI_Alltoall(to_each, 1, MPI_INT64_T, from_each, 1, MPI_INT64_T, communicator_of(self));
}

static void broadcast(struct transport *self, int root, void *data, size_t bytes)
{
    const struct items items = items_of(bytes);
    MPI_Bcast(data, items.count, items.type, root, communicator_of(self));
    release_items(items);
}

/* MPI's own waits spin. Each nap is longer by a 32nd, from 0.1 ms up to 10 ms. */
static void sleep_until_all(struct transport *self)
{
    MPI_Request *barrier = ((struct mpi_transport *)self)->requests;
    MPI_Ibarrier(communicator_of(self), barrier);
    for (long nap = 100000;; nap += nap < 10000000 ? nap / 32 : 0) {
        int is_done;
        MPI_Test(barrier, &is_done, MPI_STATUS_IGNORE);
        if (is_done)
            return;
        nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
    }
}

/* A solver may outlive MPI, as one that a static object of C++ holds does. */
static void close_transport(struct transport *self)
{
    struct mpi_transport *mpi = (struct mpi_transport *)self;
    int has_ended;
    MPI_Finalized(&has_ended);
    if (!has_ended)
        MPI_Comm_free(&mpi->communicator);
    free(mpi->requests);
    free(mpi->statuses);
    free(mpi);
}

/* The most ranks that may run on any one of this rank's processors. */
static int count_ranks_on_processors(MPI_Comm communicator)
{
    int own[MAX_CPUS], all[MAX_CPUS], most = 1;
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        own[cpu] = 1;
#ifdef __linux__
    cpu_set_t mask[MAX_CPUS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof mask, mask) == 0)
        for (int cpu = 0; cpu < MAX_CPUS; cpu++)
            own[cpu] = CPU_ISSET_S(cpu, sizeof mask, mask) != 0;
#endif
    MPI_Comm node;
    MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Allreduce(own, all, MAX_CPUS, MPI_INT, MPI_SUM, node);
    MPI_Comm_free(&node);
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        most = own[cpu] && all[cpu] > most ? all[cpu] : most;
    return most;
}

static struct transport *split(struct transport *self, int ranks);

/* Takes the communicator. */
static struct transport *open_on(MPI_Comm communicator)
{
    int rank, ranks, thread_level;
    MPI_Comm_set_errhandler(communicator, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(communicator, &rank);
    MPI_Comm_size(communicator, &ranks);
    MPI_Query_thread(&thread_level);
    struct mpi_transport *made = malloc(sizeof *made);
    MPI_Request *requests = calloc(2 * (size_t)ranks, sizeof(MPI_Request));
    MPI_Status *statuses = calloc(2 * (size_t)ranks, sizeof *statuses);
    int all_have_memory = made && requests && statuses;
    MPI_Allreduce(MPI_IN_PLACE, &all_have_memory, 1, MPI_INT, MPI_MIN, communicator);
    if (!made || !all_have_memory) {
        MPI_Comm_free(&communicator);
        free(made);
        free(requests);
        free(statuses);
        return NULL;
    }
    *made = (struct mpi_transport){{rank, ranks, count_ranks_on_processors(communicator),
                                    thread_level >= MPI_THREAD_FUNNELED, exchange, reduce,
                                    all_to_all, broadcast, split, sleep_until_all, close_transport},
                                   communicator,
                                   requests,
                                   statuses};
    return &made->transport;
}

static struct transport *split(struct transport *self, int ranks)
{
    MPI_Comm few;
    MPI_Comm_split(communicator_of(self), self->rank < ranks ? 0 : MPI_UNDEFINED, 0, &few);
    if (self->rank >= ranks)
        return NULL;
    struct transport *made = open_on(few);
    if (!made)
        MPI_Comm_call_errhandler(communicator_of(self), MPI_ERR_NO_MEM);
    return made;
}

struct transport *carom_private_open_mpi(MPI_Comm communicator)
{
    MPI_Comm own;
    return MPI_Comm_dup(communicator, &own) == MPI_SUCCESS ? open_on(own) : NULL;
}
