/* Soft steps on ranks have one process's bits, and so has their bounce. */
#include "engine_world.h"
#include "partition.h"
#include "sets_3d.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__wrap_aligned_alloc(size_t alignment, size_t size);
static _Thread_local long allocations_to_failure;

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return --allocations_to_failure == 0 ? NULL : __real_aligned_alloc(alignment, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static const int counts[] = {2, 3, 4, 7, 1};

/* What the ranks did in a step. These are sums, but for the traffic, which is the most of any. */
struct seen {
    size_t own_clusters, pieces, idle_pieces, crossing_contacts, capped_ranks;
    uint32_t most_sweeps; /* of any piece */
    uint64_t messages, collectives;
};

struct watch {
    struct seen of[MOST_THREAD_RANKS];
    struct traffic before[MOST_THREAD_RANKS];
};

/* Calls of a watched kernel, on the ranks alone. */
static atomic_int packings, limitings;

static void start_watch(struct dealt *dealt, void *context)
{
    ((struct watch *)context)->before[dealt->rank] = solver_traffic(dealt->solver);
    packings = limitings = 0;
}

static uint64_t larger(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

static void end_watch(struct dealt *dealt, void *context)
{
    struct watch *watch = context;
    const struct clusters *all = &dealt->solver->state.clusters;
    const struct traffic now = solver_traffic(dealt->solver), then = watch->before[dealt->rank];
    struct seen *seen = &watch->of[dealt->rank];
    *seen = (struct seen){.own_clusters = all->count - all->crossing,
                          .capped_ranks = dealt->solver->state.network.caps != NULL,
                          .messages = now.messages - then.messages,
                          .collectives = now.collectives - then.collectives};
    for (size_t k = 0; k < all->crossing; k++) {
        const struct cluster piece = all->each[k];
        ++*(piece.most_sweeps > 0 ? &seen->pieces : &seen->idle_pieces);
        seen->crossing_contacts += piece.most_sweeps > 0 ? piece.slots.end - piece.slots.begin : 0;
        seen->most_sweeps = (uint32_t)larger(seen->most_sweeps, piece.most_sweeps);
    }
}

static void add_seen(struct seen *all, struct seen more)
{
    *all = (struct seen){
        all->own_clusters + more.own_clusters, all->pieces + more.pieces,
        all->idle_pieces + more.idle_pieces,   all->crossing_contacts + more.crossing_contacts,
        all->capped_ranks + more.capped_ranks, (uint32_t)larger(all->most_sweeps, more.most_sweeps),
        larger(all->messages, more.messages),  larger(all->collectives, more.collectives)};
}

static struct seen expect_same_step(const struct set *set, struct trial trial)
{
    struct watch watch;
    struct seen all = {0};
    trial.variant.threads = trial.variant.threads ? trial.variant.threads : 1;
    trial.before_solve = start_watch;
    trial.at_end = end_watch;
    trial.context = &watch;
    expect_bits_of_one_process(set, settings_for(open_settings(), set), trial);
    for (int rank = 0; rank < trial.ranks; rank++)
        add_seen(&all, watch.of[rank]);
    return all;
}

/* Any 25 in a row take each dealing on each count of ranks. */
static struct trial trial_at(uint64_t index)
{
    return (struct trial){counts[index % COUNT_OF(counts)],
                          (enum dealing)(index / COUNT_OF(counts) % DEALINGS), .seed = index};
}

enum { TRIALS = COUNT_OF(counts) * DEALINGS };

static void drop_kicks(struct set *set)
{
    const struct space *space = set_space(set);
    for (size_t axis = 0; axis < space->velocities; axis++)
        for (size_t row = 0; reals_present(set->body[space->kick[axis]]) && row < set->bodies;
             row++)
            reals_put(set->body[space->kick[axis]], row, 0);
}

/* Ranks refuse a row with the same bodies and geometry as another. */
static void part_equal_rows(struct set *set)
{
    for (size_t row = 0; row < set->contacts; row++) {
        const bool is_round = !reals_present(set->contact[CONTACT_RAX]) ||
                              set_contact_value(set, CONTACT_RA, row) != 0 ||
                              set_contact_value(set, CONTACT_RB, row) != 0;
        const enum contact_column column = is_round ? CONTACT_RA : CONTACT_RAX;
        reals_put(set->contact[column], row,
                  set_contact_value(set, column, row) + (double)(row + 1) * 0x1p-16);
    }
}

/* Sets one moving body in `one_in` going, and gives every contact a restitution. */
static void stir(struct set *set, uint64_t seed, size_t one_in)
{
    struct random random = {seed};
    const struct space *space = set_space(set);
    part_equal_rows(set);
    CHECK(set_reserve_contacts(set, set->contacts, COLUMN(CONTACT_RESTITUTION)));
    for (size_t row = 0; row < set->contacts; row++)
        reals_put(set->contact[CONTACT_RESTITUTION], row,
                  row % 2 ? 1 : random_between(&random, 0, 1));
    for (size_t row = 0; row < set->bodies; row++) {
        const double speed = random_below(&random, one_in) == 0 ? 6 : 0.1;
        for (size_t axis = 0; !set_is_fixed(set, row) && axis < space->dimensions; axis++)
            reals_put(set->body[space->velocity[axis]], row,
                      random_between(&random, -speed, speed));
    }
}

/* With manifolds, rolling, belts, moving walls and tensors, as the seed has it. */
static void make_gas(struct set *set, uint64_t seed, size_t bodies, size_t contacts)
{
    struct random random = {~seed};
    if (random_below(&random, 2)) {
        random_set_3d(set, seed, bodies, contacts, AS_STEP | (unsigned)random_below(&random, 8));
        stir(set, seed, 1 + random_below(&random, 8));
    } else {
        struct engine_world world =
            random_world(seed, bodies, 2 * contacts, 4, random_below(&random, 2), seed % 7 == 0);
        set_from_world(set, &world);
        release_world(&world);
        stir(set, seed, 1 + random_below(&random, 8));
        CHECK(random_below(&random, 2) || set_widen(set));
    }
    if (random_below(&random, 2))
        drop_kicks(set);
}

TEST(gases_bounce_alike_on_any_ranks)
{
    struct seen all = {0};
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        struct set set;
        make_gas(&set, seed, 150, 60 + seed * 37 % 160);
        add_seen(&all, expect_same_step(&set, trial_at(seed)));
        set_release(&set);
    }
    CHECK(all.own_clusters > TRIALS && all.pieces > TRIALS && all.idle_pieces > TRIALS);
    CHECK(all.most_sweeps == 256);
}

TEST(and_so_do_piles_with_kicks_and_without)
{
    const char *const recipes[] = {"heap:500",
                                   "pyramid:400",
                                   "mixed:400,varied=2",
                                   "spheres:500,state=step,varied=2",
                                   "boxes:400,state=step",
                                   "spheres:400,arms=1,state=step"};
    for (size_t k = 0; k < 2 * COUNT_OF(recipes); k++) {
        struct set set;
        generate_or_fail(&set, recipes[k / 2]);
        stir(&set, k, 20);
        if (k % 2)
            drop_kicks(&set);
        CHECK(k % 3 != 1 || set_widen(&set));
        struct trial trial = trial_at(6 * k);
        if (k % 3 == 0)
            trial.variant = (struct variant){.schedule = forced_tiles(), .tile = 64};
        const struct seen seen = expect_same_step(&set, trial);
        CHECK(seen.own_clusters + seen.pieces > 0);
        CHECK(seen.pieces > 0 || trial.ranks < 3 || trial.dealing != DEAL_PAIRS);
        set_release(&set);
    }
}

TEST(a_drum_bounces_from_rank_to_rank)
{
    for (uint64_t seed = 0; seed < DEALINGS; seed++) {
        struct set set;
        struct engine_world world = random_world(seed, 120, 400, 3, seed % 2, true);
        set_from_world(&set, &world);
        release_world(&world);
        stir(&set, seed, 4);
        const struct seen seen = expect_same_step(&set, (struct trial){3, seed, .seed = seed});
        struct solution solution;
        CHECK(run_trial(&set, set.capture.settings, (struct trial){0}, &solution).outcome.overflow >
              32);
        CHECK(seen.crossing_contacts > 100);
        solution_release(&solution);
        set_release(&set);
    }
}

/* Rows of touching elastic balls. The first of each runs into the rest, and so does each `stride`
 * after it. */
static void make_cradles(struct set *set, size_t cradles, size_t balls, size_t stride)
{
    const size_t bodies = cradles * balls;
    struct engine_world world = {bodies, 0, calloc(bodies, sizeof *world.body),
                                 calloc(bodies, sizeof *world.contact), true};
    CHECK(world.body && world.contact);
    for (size_t k = 0; k < bodies; k++) {
        world.body[k] = (struct engine_body){.vx = k % balls % stride ? 0 : 3,
                                             .inv_mass = 1 + (float)(k % 7) / 8,
                                             .inv_inertia = 10};
        if (k % balls > 0)
            world.contact[world.contacts++] = (struct engine_contact){
                (int32_t)k, (int32_t)k - 1, .nx = 1, .rax = 0.5f, .rbx = 0.5f, .restitution = 1};
    }
    set_from_world(set, &world);
    release_world(&world);
}

static void kick_the_last(struct set *set)
{
    reals_put(set->body[BODY_KICK_Y], set->bodies - 1, -0.1);
}

/* One rank may have the only impact, and another the only kick. */
TEST(an_island_of_16_takes_part_whole_and_one_of_17_does_not)
{
    for (uint64_t k = 0; k < (uint64_t)2 * DEALINGS; k++) {
        const size_t balls = 16 + k % 2;
        struct set set;
        make_cradles(&set, 1, balls, balls);
        kick_the_last(&set);
        const struct trial trial = {k < 2 ? 7 : 3, (enum dealing)(k / 2), .seed = k};
        const struct seen seen = expect_same_step(&set, trial);
        if (balls == 16)
            CHECK(seen.crossing_contacts == 15 && seen.most_sweeps == 1024 / 15);
        else if (trial.dealing == DEAL_ALL_BODIES)
            CHECK(seen.crossing_contacts == 2 && seen.most_sweeps == 16 / 2);
        set_release(&set);
    }
}

TEST(without_kicks_a_cluster_follows_its_impact_across_ranks)
{
    struct set set;
    make_cradles(&set, 1, 24, 24);
    for (enum dealing dealing = 0; dealing < DEALINGS; dealing++)
        CHECK(expect_same_step(&set, (struct trial){7, dealing}).crossing_contacts > 2);
    set_release(&set);
}

TEST(a_limit_may_act_on_one_rank_alone)
{
    const enum body_column limits[] = {BODY_LINEAR_DAMPING, BODY_MAX_SPEED, BODY_LOCKS};
    const double values[] = {5, 0.25, CAROM_LOCK_X};
    for (size_t k = 0; k < 2 * COUNT_OF(limits); k++) {
        struct set set;
        make_cradles(&set, 1, 12, 5);
        CHECK(set_reserve_bodies(&set, set.bodies, 0, COLUMN(limits[k / 2])));
        for (size_t row = 0; row < set.bodies; row++)
            reals_put(set.body[limits[k / 2]], row, row == 1 ? values[k / 2] : 0);
        /* The second count needs more than one list of passes. */
        set.capture.settings.step.substeps = k % 2 ? 4 : MOST_PASSES / 2 + 1;
        const struct seen seen = expect_same_step(&set, (struct trial){3, DEAL_SLABS});
        CHECK(seen.capped_ranks == (k >= 2) && seen.crossing_contacts == 11);
        set_release(&set);
    }
}

static const struct kind_loops *true_loops;

static void count_packings(const struct network *net, const uint32_t *origins,
                           const struct network *packed, bool back)
{
    packings += back;
    true_loops->copy_contacts(net, origins, packed, back);
}

/* Only the last move of a cluster that keeps under nine tenths of its bounce has such a share. */
static void count_limitings(const struct network *net, const struct bounce_run *run, double share,
                            bool swaps)
{
    limitings += share < 0.8 && share != 0.5;
    true_loops->move_totals(net, run, share, swaps);
}

static struct kernel watched_kernel(void)
{
    const struct kernel *kernel, *widest = kernel_table[0];
    EACH_EXACT_KERNEL (kernel)
        widest = !kernel->experiment && kernel->lanes > widest->lanes ? kernel : widest;
    struct kernel watched = *widest;
    struct kind_loops *loops = own_loops(&watched, MODEL_SOFT_2D, &kind_round);
    true_loops = loops_of(widest, MODEL_SOFT_2D, &kind_round);
    loops->copy_contacts = count_packings;
    loops->move_totals = count_limitings;
    return watched;
}

TEST(a_cluster_of_the_whole_set_is_swept_where_it_lies)
{
    enum { BALLS = 4096 };
    const struct kernel kernel = watched_kernel();
    struct set set;
    make_cradles(&set, 1, BALLS, 2);
    const struct seen slabs = expect_same_step(&set, (struct trial){4, DEAL_SLABS, {&kernel}});
    CHECK(slabs.crossing_contacts == BALLS - 1 && slabs.pieces == 4);
    CHECK(packings == 4 || kernel.lanes == 1);
    /* Neighbours alone would pass its label on in a round for each piece. With shortcuts there are
     * under twice their logarithm, each of five collectives, for the islands and for the clusters.
     */
    const struct seen chain = expect_same_step(&set, (struct trial){7, DEAL_PAIRS});
    CHECK(chain.crossing_contacts == BALLS - 1 && chain.pieces > BALLS / 2);
    EXPECT(chain.collectives < slabs.collectives + (uint64_t)2 * 5 * 2 * 12, "%d collectives",
           (int)chain.collectives);
    set_release(&set);
}

TEST(a_cluster_that_would_gain_energy_is_limited_alike)
{
    const struct kernel kernel = watched_kernel();
    int limited = 0;
    for (uint64_t seed = 0; seed < 8; seed++) {
        struct set set;
        struct engine_world world = random_world(seed, 40, 100, 4, true, false);
        set_from_world(&set, &world);
        release_world(&world);
        stir(&set, seed, 1);
        drop_kicks(&set);
        const struct seen seen = expect_same_step(
            &set,
            (struct trial){3 + seed % 2, seed % 4 ? DEAL_PAIRS : DEAL_SLABS, {&kernel}, seed});
        limited += seen.own_clusters == 0 && limitings > 0;
        set_release(&set);
    }
    CHECK(limited > 0);
}

TEST(many_small_clusters_share_their_messages)
{
    struct seen seen[2];
    for (size_t k = 0; k < 2; k++) {
        struct set set;
        /* The masses repeat, so the larger set has no cluster of another sort. */
        make_cradles(&set, k ? 700 : 70, 3, 3);
        seen[k] = expect_same_step(&set, (struct trial){2, DEAL_PAIRS, {.threads = 2}});
        set_release(&set);
    }
    CHECK(seen[1].pieces > 5 * seen[0].pieces && seen[0].pieces > 0);
    CHECK(seen[1].collectives == seen[0].collectives && seen[1].messages < 2 * seen[0].messages);
}

TEST(an_impact_that_does_not_come_costs_one_more_reduction)
{
    struct seen seen[2];
    struct set set;
    make_cradles(&set, 1, 12, 12);
    reals_put(set.contact[CONTACT_SEPARATION], 0, 10);
    for (size_t k = 0; k < 2; k++) {
        reals_put(set.contact[CONTACT_RESTITUTION], 0, (double)k);
        seen[k] = expect_same_step(&set, (struct trial){3, DEAL_SLABS});
    }
    CHECK(seen[1].collectives == seen[0].collectives + 1 && seen[1].messages == seen[0].messages);
    set_release(&set);
}

static void doom_an_allocation(struct dealt *dealt, void *context)
{
    allocations_to_failure = dealt->rank == 1 ? *(long *)context : 0;
}

static void spare_allocations(struct dealt *dealt, void *context)
{
    (void)dealt, (void)context;
    allocations_to_failure = 0;
}

TEST(any_allocation_of_a_bounce_may_fail)
{
    struct set set;
    make_cradles(&set, 1, 20, 2);
    long doomed = 0;
    for (carom_status status = CAROM_NO_MEMORY; status != CAROM_OK;) {
        struct solution solution;
        doomed++;
        const struct trial_result result =
            run_trial(&set, set.capture.settings,
                      (struct trial){3,
                                     DEAL_PAIRS,
                                     {.threads = 1},
                                     .before_solve = doom_an_allocation,
                                     .context = &doomed,
                                     .at_end = spare_allocations},
                      &solution);
        status = result.status;
        EXPECT(status == CAROM_OK || (status == CAROM_NO_MEMORY && result.error_rank == 1),
               "allocation %ld: %s", doomed, result.message);
        solution_release(&solution);
    }
    CHECK(doomed > PIECES_BUFFERS);
    set_release(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gases_bounce_alike_on_any_ranks),
        cmocka_unit_test(and_so_do_piles_with_kicks_and_without),
        cmocka_unit_test(a_drum_bounces_from_rank_to_rank),
        cmocka_unit_test(an_island_of_16_takes_part_whole_and_one_of_17_does_not),
        cmocka_unit_test(without_kicks_a_cluster_follows_its_impact_across_ranks),
        cmocka_unit_test(a_limit_may_act_on_one_rank_alone),
        cmocka_unit_test(a_cluster_of_the_whole_set_is_swept_where_it_lies),
        cmocka_unit_test(a_cluster_that_would_gain_energy_is_limited_alike),
        cmocka_unit_test(many_small_clusters_share_their_messages),
        cmocka_unit_test(an_impact_that_does_not_come_costs_one_more_reduction),
        cmocka_unit_test(any_allocation_of_a_bounce_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
