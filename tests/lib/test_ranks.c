/* The plan across ranks: who shares what, the colours, the boundary and its messages. */
#include "partition.h"

#include "lib/plan/keys.h"

static const int counts[] = {1, 2, 3, 4, 7};

static void expect_one_result(const struct set *set, uint64_t seed, struct variant variant)
{
    for (enum dealing dealing = 0; dealing < DEALINGS; dealing++)
        for (size_t k = 0; k < sizeof counts / sizeof *counts; k++)
            if (counts[k] > 1 || dealing == DEAL_SLABS)
                expect_bits_of_one_process(set, with_sweeps(3),
                                           (struct trial){counts[k], dealing, variant, seed + k});
}

TEST(packings_have_one_result_on_any_ranks)
{
    const char *const recipes[] = {"pile:2k", "spheres:2k", "mixed:1k", "pile:3"};
    for (size_t k = 0; k < sizeof recipes / sizeof *recipes; k++) {
        struct set set;
        generate_or_fail(&set, recipes[k]);
        expect_one_result(&set, k, (struct variant){.threads = 1});
        set_release(&set);
    }
}

TEST(a_drum_passes_from_rank_to_rank)
{
    struct set set;
    generate_or_fail(&set, "drum:2k");
    const carom_outcome outcome =
        expect_bits_of_one_process(&set, with_sweeps(3), (struct trial){7, DEAL_PAIRS});
    CHECK(outcome.overflow > 32);
    expect_one_result(&set, 1, (struct variant){.threads = 1});
    set_release(&set);
}

TEST(awkward_networks_have_one_result_on_any_ranks)
{
    size_t overflow = 0;
    for (uint64_t seed = 1; seed <= 12; seed++) {
        struct set set;
        random_network(&set, seed, 30 * seed, 900, seed % 2);
        if (seed % 4 == 1)
            mix_kinds(&set, seed, 50);
        const struct variant variant = {
            .schedule = seed % 3 ? NULL : forced_tiles(), .threads = 1, .tile = 64};
        const struct trial trial = {counts[1 + seed % 4], seed % 2 ? DEAL_PAIRS : DEAL_SLABS,
                                    variant, seed};
        overflow += expect_bits_of_one_process(&set, with_sweeps(3), trial).overflow;
        set_release(&set);
    }
    CHECK(overflow > 100);
}

/* Each rank then colours several blocks, and what waits for them joins what waits for others. */
TEST(large_shares_are_coloured_on_threads)
{
    struct set set;
    generate_or_fail(&set, "hex:140k");
    expect_bits_of_one_process(&set, with_sweeps(2), (struct trial){2, DEAL_SLABS, {.threads = 2}});
    set_release(&set);
}

struct hub {
    uint32_t key;
    uint64_t id;
};

static int by_key(const void *one, const void *other)
{
    const uint32_t a = ((const struct hub *)one)->key, b = ((const struct hub *)other)->key;
    return (a > b) - (a < b);
}

/* Two ids whose contacts with body 0 have one key, so that only the ids can order them. */
static void find_equal_keys(uint64_t ids[2])
{
    enum { TRIED = 1 << 18 };
    struct hub *all = malloc(TRIED * sizeof *all);
    struct plan plan = {
        .bodies = 2, .ids = (uint64_t[]){0, 0}, .a = (uint32_t[]){1}, .b = (uint32_t[]){0}};
    CHECK(all);
    for (uint64_t k = 0; k < TRIED; k++) {
        plan.hashes = (uint32_t[]){key_hash(0), key_hash(k + 1)};
        all[k] = (struct hub){(uint32_t)plan_key_of(&plan, 0).key, k + 1};
    }
    qsort(all, TRIED, sizeof *all, by_key);
    size_t k = 1;
    while (k < TRIED && all[k].key != all[k - 1].key)
        k++;
    CHECK(k < TRIED);
    ids[0] = all[k - 1].id;
    ids[1] = all[k].id;
    free(all);
}

struct collision {
    uint64_t ids[2];
    double velocity[2];
};

/* Each rank has one ball that strikes body 0. A lone process has both. */
static double strike(struct transport *transport, const uint64_t *ids)
{
    const size_t first = transport ? (size_t)transport->rank : 0, count = transport ? 1 : 2;
    const uint64_t own_ids[] = {0, ids[first], ids[1]};
    const float speeds[] = {-1, -3}, one = 1;
    float vx[] = {0, speeds[first], speeds[1]};
    const uint32_t a[] = {1, 2}, b = 0;
    const carom_bodies bodies = {sizeof bodies,
                                 count + 1,
                                 .vx = CAROM_ARRAY(vx),
                                 .inv_mass = CAROM_SHARED(&one),
                                 .inv_inertia = CAROM_SHARED(&one),
                                 .out_vx = CAROM_ARRAY(vx),
                                 .id = CAROM_ARRAY(own_ids)};
    const carom_contacts contacts = {sizeof contacts,          count,
                                     .a = CAROM_ARRAY(a),      .b = CAROM_SHARED(&b),
                                     .nx = CAROM_SHARED(&one), .ny = CAROM_SHARED(&b),
                                     .ra = CAROM_SHARED(&one), .rb = CAROM_SHARED(&one)};
    carom_solver *solver = NULL;
    carom_create(&solver);
    carom_private_set_transport(solver, transport, carom_version());
    carom_set_ordering(solver, "hashed");
    carom_set_sweeps(solver, 1);
    carom_plan(solver, &bodies, &contacts);
    const carom_status status = carom_solve(solver, &bodies, &contacts, NULL);
    carom_destroy(solver);
    return status == CAROM_OK ? vx[0] : NAN;
}

static void strike_on_rank(struct transport *transport, void *context)
{
    struct collision *collision = context;
    const int rank = transport->rank;
    collision->velocity[rank] = strike(transport, collision->ids);
}

TEST(ids_order_contacts_of_one_key_on_two_ranks)
{
    uint64_t ids[2];
    find_equal_keys(ids);
    for (size_t slow = 0; slow < 2; slow++) {
        struct collision collision = {{ids[slow], ids[1 - slow]}};
        /* The slow ball adds nothing after the fast one. */
        const double expected = collision.ids[0] < collision.ids[1] ? -1.75 : -1.5;
        run_on_ranks(2, strike_on_rank, &collision);
        CHECK(strike(NULL, collision.ids) == expected);
        CHECK(collision.velocity[0] == expected && collision.velocity[1] == expected);
    }
}

struct cost {
    size_t boundary[MOST_THREAD_RANKS], neighbours[MOST_THREAD_RANKS];
    struct traffic planned[MOST_THREAD_RANKS], solved[MOST_THREAD_RANKS];
};

static void note_plan_cost(struct dealt *dealt, void *context)
{
    struct cost *cost = context;
    cost->boundary[dealt->rank] = solver_plan(dealt->solver)->colour_size[OVERFLOW_COLOUR];
    cost->neighbours[dealt->rank] = dealt->solver->domain.sharing.moving.count;
    cost->planned[dealt->rank] = solver_traffic(dealt->solver);
}

static void note_solve_cost(struct dealt *dealt, void *context)
{
    ((struct cost *)context)->solved[dealt->rank] = solver_traffic(dealt->solver);
}

/* Every slab touches the walls. */
TEST(a_slab_sends_only_to_the_slabs_beside_it)
{
    enum { RANKS = 7, SWEEPS = 4 };
    struct set set;
    struct cost cost;
    generate_or_fail(&set, "hex:42k");
    const carom_outcome outcome =
        expect_bits_of_one_process(&set, with_sweeps(SWEEPS),
                                   (struct trial){RANKS, DEAL_SLABS, .before_solve = note_plan_cost,
                                                  .at_end = note_solve_cost, .context = &cost});
    for (int rank = 0; rank < RANKS; rank++) {
        CHECK(cost.neighbours[rank] == (rank == 0 || rank == RANKS - 1 ? 1 : 2));
        CHECK(cost.boundary[rank] > 0 && cost.boundary[rank] < set.contacts / RANKS / 2);
        /* One for each colour of each pass, with a warm start, and one more to compare copies. */
        const uint64_t sent = cost.solved[rank].messages - cost.planned[rank].messages;
        CHECK(sent > SWEEPS &&
              sent <= cost.neighbours[rank] * ((SWEEPS + 1) * outcome.colours + 1));
    }
    set_release(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packings_have_one_result_on_any_ranks),
        cmocka_unit_test(a_drum_passes_from_rank_to_rank),
        cmocka_unit_test(awkward_networks_have_one_result_on_any_ranks),
        cmocka_unit_test(large_shares_are_coloured_on_threads),
        cmocka_unit_test(ids_order_contacts_of_one_key_on_two_ranks),
        cmocka_unit_test(a_slab_sends_only_to_the_slabs_beside_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
