/* A bed of discs on a floor, cut into one slab for each rank. No rank holds the whole bed, and the
 * line that this prints is the same on any number of them:
 *
 *     cc slabs.c $(pkg-config --cflags --libs carom-mpi) -lm -o slabs && mpiexec -n 4 ./slabs */
#include <carom_mpi.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 200, LAYERS = 10, FLOOR = -1 };

struct disc {
    int64_t id;
    float vx, vy, omega, inv_mass, inv_inertia;
};

struct contact {
    int a, b;
    float nx, ny;
};

/* A rank's own discs come first, and then its ghosts: copies of the next rank's first column. */
struct slab {
    struct disc *discs;
    struct contact *contacts;
    int own, disc_count, contact_count;
};

/* A disc depends on its id alone, so every rank that has a copy makes the same. */
static struct disc make_disc(int64_t id)
{
    const float inv_mass = 1 + (float)(id * 7919 % 101) / 100;
    return (struct disc){id, .inv_mass = inv_mass, .inv_inertia = 8 * inv_mass};
}

/* The columns lean, which packs the discs in hexagons. A contact belongs to its left-hand disc. */
static struct slab make_slab(int rank, int ranks)
{
    const int first = COLUMNS * rank / ranks, end = COLUMNS * (rank + 1) / ranks;
    struct slab slab = {.own = (end - first) * LAYERS};
    slab.disc_count = slab.own + (end < COLUMNS ? LAYERS : 0);
    slab.discs = malloc((size_t)slab.disc_count * sizeof *slab.discs);
    slab.contacts = malloc((size_t)slab.disc_count * 3 * sizeof *slab.contacts);
    if (!slab.discs || !slab.contacts)
        abort(); /* and the launcher ends the other ranks */
    for (int k = 0; k < slab.disc_count; k++)
        slab.discs[k] = make_disc((int64_t)first * LAYERS + k);

    const float rise = sqrtf(3) / 2;
    struct contact *next = slab.contacts;
    for (int k = 0; k < slab.own; k++) {
        const int is_lowest = k % LAYERS == 0, right = k + LAYERS;
        *next++ =
            is_lowest ? (struct contact){k, FLOOR, 0, 1} : (struct contact){k, k - 1, 0.5f, rise};
        if (right < slab.disc_count)
            *next++ = (struct contact){k, right, -1, 0};
        if (right < slab.disc_count && !is_lowest)
            *next++ = (struct contact){k, right - 1, -0.5f, rise};
    }
    slab.contact_count = (int)(next - slab.contacts);
    return slab;
}

/* Ghosts get their new velocities too, so nothing is left to exchange afterwards. */
static carom_status solve(carom_solver *solver, struct slab *slab, carom_outcome *outcome)
{
    const float gravity_kick = -9.81f / 60, radius = 0.5f, friction = 0.5f;
    const carom_bodies bodies = {
        .size = sizeof bodies,
        .count = (size_t)slab->disc_count,
        .id = CAROM_MEMBER(slab->discs, id),
        .inv_mass = CAROM_MEMBER(slab->discs, inv_mass),
        .inv_inertia = CAROM_MEMBER(slab->discs, inv_inertia),
        .kick_y = CAROM_SHARED(&gravity_kick),
        .out_vx = CAROM_MEMBER(slab->discs, vx),
        .out_vy = CAROM_MEMBER(slab->discs, vy),
        .out_omega = CAROM_MEMBER(slab->discs, omega),
    };
    const carom_contacts contacts = {
        .size = sizeof contacts,
        .count = (size_t)slab->contact_count,
        .a = CAROM_MEMBER(slab->contacts, a),
        .b = CAROM_MEMBER(slab->contacts, b),
        .nx = CAROM_MEMBER(slab->contacts, nx),
        .ny = CAROM_MEMBER(slab->contacts, ny),
        .ra = CAROM_SHARED(&radius),
        .rb = CAROM_SHARED(&radius),
        .friction = CAROM_SHARED(&friction),
    };
    carom_set_world(solver, FLOOR);
    carom_set_method(solver, "momentum");
    carom_set_sweeps(solver, 1000);
    carom_set_relative_tolerance(solver, 1e-2);
    carom_status status = carom_set_communicator(solver, MPI_COMM_WORLD);
    if (status == CAROM_OK)
        status = carom_plan(solver, &bodies, &contacts);
    return status == CAROM_OK ? carom_solve(solver, &bodies, &contacts, outcome) : status;
}

/* A sum of integers, which unlike one of reals does not depend on its order. */
static uint64_t checksum(const struct slab *slab)
{
    uint64_t sum = 0;
    for (const struct disc *disc = slab->discs; disc < slab->discs + slab->own; disc++) {
        uint32_t bits[3];
        memcpy(bits, (float[]){disc->vx, disc->vy, disc->omega}, sizeof bits);
        for (int k = 0; k < 3; k++)
            sum += bits[k] * (uint64_t)(3 * disc->id + k + 1);
    }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

int main(int argc, char **argv)
{
    int rank, ranks, thread_level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    carom_solver *solver;
    if (carom_create(&solver) != CAROM_OK)
        MPI_Abort(MPI_COMM_WORLD, 1);

    struct slab slab = make_slab(rank, ranks);
    carom_outcome outcome = {.size = sizeof outcome};
    /* Every rank gets the same status, so they all take the same branch. */
    const carom_status status = solve(solver, &slab, &outcome);
    if (status == CAROM_OK) {
        const uint64_t sum = checksum(&slab);
        if (rank == 0)
            printf("%s after %d sweeps, with residual %.9g and checksum %016" PRIx64 "\n",
                   carom_verdict_name(outcome.verdict), outcome.sweeps, outcome.residual, sum);
    } else if (rank == 0) {
        fprintf(stderr, "slabs: %s\n", carom_last_error(solver)->message);
    }

    carom_destroy(solver);
    free(slab.discs);
    free(slab.contacts);
    MPI_Finalize();
    return status != CAROM_OK;
}
