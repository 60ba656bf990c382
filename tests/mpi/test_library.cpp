// What ranks as threads cannot show. Run it on four ranks. It is C++ to try the header as that.
#include <carom_mpi.h>

extern "C" {
#include "mpi/mpi_transport.h"
}

#include <sched.h>
#include <sys/mman.h>

#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define CHECK(fact) check(fact, #fact, __LINE__)

static void check(bool holds, const char *fact, int line)
{
    if (holds)
        return;
    std::fprintf(stderr, "line %d: %s\n", line, fact);
    std::_Exit(1); // and the launcher ends the rest
}

static int world_rank;
static bool lacks_memory;

extern "C" void *__real_calloc(size_t count, size_t size); // NOLINT(bugprone-reserved-identifier)
extern "C" void *__wrap_calloc(size_t count, size_t size)  // NOLINT(bugprone-reserved-identifier)
{
    return lacks_memory ? nullptr : __real_calloc(count, size);
}

// A run of a row of discs that press on each other.
struct chain {
    static constexpr int whole = 24000;
    size_t first;
    std::vector<int> ids, a, b;
    std::vector<float> vx, out_vx;

    chain(int part, int parts) : first(size_t(whole / parts * part))
    {
        for (int k = 0; k <= whole / parts; k++) {
            ids.push_back(int(first) + k);
            vx.push_back(float(ids.back() * 37 % 11));
            a.push_back(k + 1);
            b.push_back(k);
        }
        out_vx.assign(vx.size(), -1);
    }

    carom_status solve(carom_solver *solver, carom_outcome *outcome = nullptr)
    {
        static const float zero = 0, one = 1;
        carom_bodies bodies{sizeof bodies, vx.size()};
        bodies.id = CAROM_ARRAY(ids.data());
        bodies.vx = CAROM_ARRAY(vx.data());
        bodies.out_vx = CAROM_ARRAY(out_vx.data());
        bodies.inv_mass = bodies.inv_inertia = CAROM_SHARED(&one);
        carom_contacts contacts{sizeof contacts, vx.size() - 1};
        contacts.a = CAROM_ARRAY(a.data());
        contacts.b = CAROM_ARRAY(b.data());
        contacts.nx = contacts.ra = contacts.rb = CAROM_SHARED(&one);
        contacts.ny = CAROM_SHARED(&zero);
        const carom_status status = carom_plan(solver, &bodies, &contacts);
        return status == CAROM_OK ? carom_solve(solver, &bodies, &contacts, outcome) : status;
    }
};

static std::vector<float> answer; // of a lone process

static carom_outcome expect_answer(carom_solver *solver, int part, int parts)
{
    chain own(part, parts);
    carom_outcome outcome{sizeof outcome};
    CHECK(own.solve(solver, &outcome) == CAROM_OK && outcome.ranks == parts);
    CHECK(std::memcmp(own.out_vx.data(), &answer[own.first], own.vx.size() * sizeof(float)) == 0);
    return outcome;
}

static bool says(const carom_solver *solver, const char *words)
{
    return std::strstr(carom_last_error(solver)->message, words);
}

static void the_callers_messages_are_left_alone(carom_solver *solver)
{
    int received = -1, has_come;
    MPI_Request request;
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    CHECK(carom_set_communicator(solver, MPI_COMM_WORLD) == CAROM_OK);
    expect_answer(solver, world_rank, 4);
    MPI_Test(&request, &has_come, MPI_STATUS_IGNORE);
    CHECK(!has_come);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Send(&world_rank, 1, MPI_INT, world_rank ^ 1, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(received == (world_rank ^ 1));
}

static void halves_solve_apart_and_may_free_their_communicator(carom_solver *solver)
{
    MPI_Comm half, both;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - world_rank % 2, 0, &both);
    CHECK(carom_set_communicator(solver, both) == CAROM_BAD_ARGUMENT);
    CHECK(says(solver, "inter-communicator"));
    CHECK(carom_set_communicator(solver, half) == CAROM_OK);
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
    for (int k = 0; k <= world_rank % 2; k++)
        expect_answer(solver, world_rank / 2, 2);
}

static void a_failure_on_one_rank_is_one_on_all(carom_solver *solver)
{
    lacks_memory = world_rank == 1;
    CHECK(carom_set_communicator(solver, MPI_COMM_WORLD) == CAROM_NO_MEMORY);
    lacks_memory = false;
    CHECK(says(solver, "out of memory"));
    CHECK(carom_set_communicator(world_rank == 3 ? nullptr : solver, MPI_COMM_WORLD) != CAROM_OK);

    CHECK(carom_set_communicator(solver, MPI_COMM_WORLD) == CAROM_OK);
    chain own(world_rank, 4);
    if (world_rank == 2)
        own.vx[17] = NAN;
    CHECK(own.solve(solver) == CAROM_BAD_VALUE);
    CHECK(carom_last_error(solver)->rank == 2 && carom_last_error(solver)->row == 17);
    CHECK(own.out_vx == std::vector<float>(own.vx.size(), -1));
    expect_answer(solver, world_rank, 4);
}

static void ranks_may_have_threads(carom_solver *solver)
{
    const int threads = HAS_OPENMP ? 1 + world_rank % 2 : 1;
    CHECK(carom_set_threads(solver, threads) == CAROM_OK);
    CHECK(expect_answer(solver, world_rank, 4).threads == threads);
}

static void a_solver_that_is_detached_works_alone(carom_solver *solver)
{
    CHECK(carom_set_communicator(solver, MPI_COMM_NULL) == CAROM_OK);
    if (world_rank == 1)
        expect_answer(solver, 0, 1);
}

// Pages that are never written take no memory.
static void a_short_message_fits_a_room_that_an_int_cannot_count()
{
    transport *all = carom_private_open_mpi(MPI_COMM_WORLD), *pair = all->split(all, 2);
    CHECK((pair != nullptr) == (world_rank < 2));
    if (pair) {
        const size_t bytes = size_t(INT_MAX) + 99;
        void *room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        char word[] = "carom";
        message out{1 - world_rank, world_rank ? sizeof word : 0, word}, in{out.rank, bytes, room};
        pair->exchange(pair, &out, 1, &in, 1);
        CHECK(in.bytes == sizeof word - out.bytes && std::memcmp(room, word, in.bytes) == 0);
        munmap(room, bytes);
        pair->close(pair);
    }
    all->sleep_until_all(all);
    all->close(all);
}

// All four may run anywhere, until each takes the first or the last processor.
static void ranks_are_counted_where_their_processors_overlap()
{
    cpu_set_t allowed, one;
    sched_getaffinity(0, sizeof allowed, &allowed);
    int chosen = -1;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        chosen = CPU_ISSET(cpu, &allowed) && (chosen < 0 || world_rank == 3) ? cpu : chosen;
    CPU_ZERO(&one);
    CPU_SET(chosen, &one);
    sched_setaffinity(0, sizeof one, &one);
    transport *all = carom_private_open_mpi(MPI_COMM_WORLD);
    sched_setaffinity(0, sizeof allowed, &allowed);
    CHECK(all->ranks_on_processors == (CPU_COUNT(&allowed) == 1 ? 4 : world_rank == 3 ? 1 : 3));
    CHECK(all->allows_threads);
    all->close(all);
}

int main()
{
    carom_solver *solver;
    CHECK(carom_create(&solver) == CAROM_OK && carom_set_ordering(solver, "hashed") == CAROM_OK);
    CHECK(carom_set_threads(solver, 1) == CAROM_OK);
    CHECK(carom_set_communicator(solver, MPI_COMM_WORLD) == CAROM_OUT_OF_ORDER);
    CHECK(says(solver, "MPI_Init"));
    chain whole(0, 1);
    CHECK(whole.solve(solver) == CAROM_OK && whole.out_vx != whole.vx);
    answer = whole.out_vx;

    int thread_level;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    the_callers_messages_are_left_alone(solver);
    halves_solve_apart_and_may_free_their_communicator(solver);
    a_failure_on_one_rank_is_one_on_all(solver);
    ranks_may_have_threads(solver);
    a_solver_that_is_detached_works_alone(solver);
    a_short_message_fits_a_room_that_an_int_cannot_count();
    ranks_are_counted_where_their_processors_overlap();
    CHECK(carom_set_communicator(solver, MPI_COMM_WORLD) == CAROM_OK);
    MPI_Finalize();

    CHECK(carom_set_communicator(solver, MPI_COMM_WORLD) == CAROM_OUT_OF_ORDER);
    CHECK(says(solver, "MPI_Finalize"));
    carom_destroy(solver);
    std::puts("passed");
}
