/* Weak scaling, for predict.py: each rank has one block of a close packing, with neighbours on all
 * sides. Rank 0 prints a line of JSON for each call.
 *
 *     scaling_blocks DIMENSIONS SIDE ROUNDS SWEEPS...
 *
 * A count of 0 sweeps stands for the plan. With ROUNDS above 0, the calls are made that often, and
 * each rank also makes them on a lone block. */
#include "lib/internal.h"
#include "mpi/mpi_transport.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct body {
    int64_t id;
    float velocity[3];
};

struct contact {
    int64_t a, b;
    float normal[3];
};

struct block {
    int dimensions;
    size_t body_count, contact_count;
    struct body *bodies;
    struct contact *contacts;
    float *impulses;
};

/* The three axes meet at 60 degrees. In 2D only the first three neighbours count. */
static const float axes[3][3] = {{1, 0, 0}, {0.5f, 0.8660254f, 0}, {0.5f, 0.2886751f, 0.8164966f}};
static const int neighbours[6][3] = {{1, 0, 0}, {0, 1, 0},  {-1, 1, 0},
                                     {0, 0, 1}, {-1, 0, 1}, {0, -1, 1}};

static void *allocate(size_t count, size_t size)
{
    void *made = calloc(count, size);
    if (!made)
        MPI_Abort(MPI_COMM_WORLD, 1);
    return made;
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Contacts come with b as an id, and leave with it as a row. */
static void add_ghosts(struct block *block, int64_t first)
{
    const size_t own = block->body_count;
    struct body *ghosts = block->bodies + own;
    size_t found = 0, count = 0;
    for (size_t k = 0; k < block->contact_count; k++)
        if ((size_t)(block->contacts[k].b - first) >= own)
            ghosts[found++].id = block->contacts[k].b;
    qsort(ghosts, found, sizeof *ghosts, compare_ids);
    for (size_t k = 0; k < found; k++)
        if (count == 0 || ghosts[k].id != ghosts[count - 1].id)
            ghosts[count++] = ghosts[k];
    for (size_t k = 0; k < block->contact_count; k++) {
        int64_t *b = &block->contacts[k].b;
        const bool is_own = (size_t)(*b - first) < own;
        const struct body *ghost =
            is_own ? NULL : bsearch(b, ghosts, count, sizeof *ghosts, compare_ids);
        *b = is_own ? *b - first : ghost - block->bodies;
    }
    block->body_count += count;
}

/* The blocks wrap round in a helix, which for a square or a cube of ranks is much as a torus, and
 * for two is a chequerboard. A lone block has open sides. Each rank numbers its own bodies. */
static struct block make_block(int dimensions, int side, int rank, int ranks)
{
    const int64_t own = llround(pow(side, dimensions));
    const int across = (int)lround(pow(ranks, 1.0 / dimensions)), each = 3 * (dimensions - 1);
    struct block block = {dimensions,
                          (size_t)own,
                          0,
                          allocate((size_t)(own + own / side * each * 2), sizeof(struct body)),
                          allocate((size_t)(own * each), sizeof(struct contact)),
                          allocate((size_t)(own * each), sizeof(float))};
    for (int64_t row = 0; row < own; row++) {
        block.bodies[row].id = rank * own + row;
        for (int k = 0; k < each; k++) {
            struct contact contact = {.a = row};
            bool is_inside = true;
            int64_t owner = rank, stride = 1, rank_stride = 1;
            for (int axis = 0; axis < dimensions; axis++, stride *= side, rank_stride *= across) {
                const int64_t place = row / stride % side + neighbours[k][axis];
                is_inside &= place >= 0 && place < side;
                owner += ((place >= side) - (place < 0)) * rank_stride;
                contact.b += (place + side) % side * stride;
                for (int c = 0; c < 3; c++)
                    contact.normal[c] -= (float)neighbours[k][axis] * axes[axis][c];
            }
            contact.b += (owner % ranks + ranks) % ranks * own;
            if (ranks > 1 || is_inside)
                block.contacts[block.contact_count++] = contact;
        }
    }
    add_ghosts(&block, rank * own);
    return block;
}

static void release_block(struct block *block)
{
    free(block->bodies);
    free(block->contacts);
    free(block->impulses);
}

static void set_velocities(struct block *block)
{
    for (size_t k = 0; k < block->body_count; k++)
        for (int c = 0; c < 3; c++) {
            const uint64_t hash = (uint64_t)(3 * block->bodies[k].id + c) * 0x9e3779b97f4a7c15u;
            block->bodies[k].velocity[c] = (float)(hash >> 48) / 32768 - 1;
        }
}

static carom_status make_call(carom_solver *solver, struct block *block, int sweeps)
{
    static const float one = 1, half = 0.5f, inv_inertia = 10;
    carom_bodies bodies = {.size = sizeof bodies,
                           .count = block->body_count,
                           .id = CAROM_MEMBER(block->bodies, id),
                           .vx = CAROM_MEMBER(block->bodies, velocity[0]),
                           .vy = CAROM_MEMBER(block->bodies, velocity[1]),
                           .out_vx = CAROM_MEMBER(block->bodies, velocity[0]),
                           .out_vy = CAROM_MEMBER(block->bodies, velocity[1]),
                           .inv_mass = CAROM_SHARED(&one),
                           .inv_inertia = CAROM_SHARED(&inv_inertia)};
    carom_contacts contacts = {.size = sizeof contacts,
                               .count = block->contact_count,
                               .a = CAROM_MEMBER(block->contacts, a),
                               .b = CAROM_MEMBER(block->contacts, b),
                               .nx = CAROM_MEMBER(block->contacts, normal[0]),
                               .ny = CAROM_MEMBER(block->contacts, normal[1]),
                               .ra = CAROM_SHARED(&half),
                               .rb = CAROM_SHARED(&half),
                               .friction = CAROM_SHARED(&half),
                               .out_jn = CAROM_ARRAY(block->impulses)};
    if (block->dimensions == 3) {
        bodies.vz = (carom_column)CAROM_MEMBER(block->bodies, velocity[2]);
        bodies.out_vz = (carom_output)CAROM_MEMBER(block->bodies, velocity[2]);
        contacts.nz = (carom_column)CAROM_MEMBER(block->contacts, normal[2]);
    }
    if (sweeps == 0)
        return carom_plan(solver, &bodies, &contacts);
    carom_set_sweeps(solver, sweeps);
    return carom_solve(solver, &bodies, &contacts, NULL);
}

/* The library counts neither of these. Under SMPI all ranks share these variables. */
static struct transport plain;
static long exchanges, all_to_alls;

static void count_exchange(struct transport *self, const struct message *out, size_t sends,
                           struct message *in, size_t receives)
{
    exchanges += self->rank == 0;
    plain.exchange(self, out, sends, in, receives);
}

static void count_all_to_all(struct transport *self, const int64_t *to_each, int64_t *from_each)
{
    all_to_alls += self->rank == 0;
    plain.all_to_all(self, to_each, from_each);
}

/* The time is the slowest rank's, and the traffic is the mean. */
static void measure(carom_solver *solver, struct block *block, int sweeps, bool is_lone)
{
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    set_velocities(block);
    if (rank == 0)
        exchanges = all_to_alls = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    const struct traffic before = solver_traffic(solver);
    const double began = MPI_Wtime();
    if (make_call(solver, block, sweeps) != CAROM_OK) {
        fprintf(stderr, "scaling_blocks: %s\n", carom_last_error(solver)->message);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    const double seconds = MPI_Wtime() - began;
    const struct traffic after = solver_traffic(solver);
    double times[] = {seconds, seconds - 1e-9 * (double)(after.waiting_ns - before.waiting_ns)},
           sums[] = {(double)(after.messages - before.messages),
                     (double)(after.bytes_sent - before.bytes_sent)};
    MPI_Allreduce(MPI_IN_PLACE, times, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("{\"sweeps\": %d, \"lone\": %d, \"contacts\": %zu, \"seconds\": %.9g, "
               "\"computing\": %.9g, \"exchanges\": %ld, \"messages\": %.9g, \"bytes\": %.9g, "
               "\"collectives\": %ld, \"all_to_alls\": %ld}\n",
               sweeps, is_lone, block->contact_count, times[0], times[1], exchanges,
               sums[0] / ranks, sums[1] / ranks, (long)(after.collectives - before.collectives),
               all_to_alls);
}

static carom_solver *make_solver(void)
{
    carom_solver *solver;
    if (carom_create(&solver) != CAROM_OK)
        MPI_Abort(MPI_COMM_WORLD, 1);
    carom_set_threads(solver, 1);
    carom_set_ordering(solver, "hashed");
    return solver;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc < 5)
        MPI_Abort(MPI_COMM_WORLD, 2);
    const int dimensions = atoi(argv[1]), side = atoi(argv[2]), rounds = atoi(argv[3]);
    struct transport *transport = carom_private_open_mpi(MPI_COMM_WORLD);
    struct block block = make_block(dimensions, side, transport->rank, transport->ranks);
    plain = *transport;
    transport->exchange = count_exchange;
    transport->all_to_all = count_all_to_all;
    carom_solver *solver = make_solver();
    if (carom_private_set_transport(solver, transport, carom_version()) != CAROM_OK)
        MPI_Abort(MPI_COMM_WORLD, 1);

    for (int k = 4; rounds == 0 && k < argc; k++)
        measure(solver, &block, atoi(argv[k]), false);
    if (rounds > 0) {
        struct block lone_block = make_block(dimensions, side, 0, 1);
        carom_solver *lone = make_solver();
        for (int round = 0; round < rounds; round++)
            for (int k = 4; k < argc; k++) {
                measure(lone, &lone_block, atoi(argv[k]), true);
                measure(solver, &block, atoi(argv[k]), false);
            }
        if (transport->rank == 0)
            fprintf(stderr, "Alone: %s\nOn ranks: %s\n", carom_explain(lone),
                    carom_explain(solver));
        carom_destroy(lone);
        release_block(&lone_block);
    }
    carom_destroy(solver);
    release_block(&block);
    MPI_Finalize();
    return 0;
}
