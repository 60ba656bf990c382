/* Tiles that overlap their passes beside an overflow, or beside a rank's boundary. */
#include "partition.h"

#include <pthread.h>

/* Makes hubs in a run of the rows. Each has more contacts than there are colours. */
static void add_hubs(struct set *set, size_t begin, size_t end)
{
    const size_t spokes = COLOURS + 6;
    for (size_t row = begin; row < end; row++) {
        const uint32_t hub = set->a[row - (row - begin) % spokes];
        set->a[row] = set->b[row] == hub ? set->a[row] : hub;
    }
}

static void add_limits(struct set *set)
{
    CHECK(set_reserve_bodies(set, set->bodies, 0,
                             COLUMN(BODY_LINEAR_DAMPING) | COLUMN(BODY_MAX_SPEED)));
    for (size_t row = 0; row < set->bodies; row++) {
        reals_put(set->body[BODY_LINEAR_DAMPING], row, (double)(row % 3));
        reals_put(set->body[BODY_MAX_SPEED], row, 0.01 * (double)(row % 5));
    }
}

/* Each has work on its bodies between its passes: momentum's, or a step's. */
static struct settings draw_problem(struct set *set, size_t index, size_t contacts)
{
    static const char *const kinds[][2] = {{"pile", ""},         {"heap", ""},
                                           {"chain", ""},        {"pile", ",arms=1"},
                                           {"spheres", ""},      {"boxes", ",state=step"},
                                           {"hex", ",shuffle=1"}};
    char recipe[64];
    snprintf(recipe, sizeof recipe, "%s:%zu%s", kinds[index % COUNT_OF(kinds)][0], contacts,
             kinds[index % COUNT_OF(kinds)][1]);
    generate_or_fail(set, recipe);
    if (set_dt(set) > 0) {
        add_limits(set);
        return set->capture.settings;
    }
    struct settings settings = with_sweeps(index % 5 ? 1 + (int)index % 9 : 34);
    settings.method = index % 4 ? &method_momentum : NULL;
    return settings;
}

/* Of the thread that calls the solver. */
static _Thread_local size_t forced_depth;
static _Thread_local int longest_run;

static size_t depth_as_forced(const struct schedule_context *context)
{
    (void)context;
    return forced_depth;
}

static bool note_run(const struct schedule_context *context, struct part *part,
                     const struct visitor *visitor)
{
    longest_run = visitor->passes > longest_run ? visitor->passes : longest_run;
    return schedule_tiled.run(context, part, visitor);
}

static struct schedule overlapping;

/* It is given several passes at once, although a small set would fit in cache. */
static const struct schedule *overlapping_tiles(size_t depth)
{
    forced_depth = depth;
    longest_run = 0;
    return &overlapping;
}

static uint64_t on_scalar(const struct set *set, struct settings settings)
{
    return checksum_of(set, settings,
                       (struct variant){kernel_table[0], &schedule_colour, .threads = 1}, NULL);
}

TEST(passes_overlap_beside_an_overflow_at_either_end_and_keep_the_bits)
{
    struct random random = {22};
    size_t overlapped = 0, with_two_parts_each = 0, loaded_by_tile = 0;
    for (size_t trial = 0; trial < 42; trial++) {
        struct set set;
        const struct settings settings =
            draw_problem(&set, trial, trial % 10 == 1 ? 40000 : 4000 + random_below(&random, 4000));
        const size_t ends = 1 + trial % 3, margin = random_below(&random, 100), rows = 120;
        if (ends & 1)
            add_hubs(&set, margin, margin + rows);
        if (ends & 2)
            add_hubs(&set, set.contacts - margin - rows, set.contacts - margin);
        const uint64_t expected = on_scalar(&set, settings);
        const struct variant variant = {NULL, overlapping_tiles(2 + random_below(&random, 9)),
                                        1 + (int)random_below(&random, 4),
                                        .tile = 30 + (int)random_below(&random, 500)};
        EXPECT(checksum_of(&set, settings, variant, NULL) == expected,
               "trial %zu: %s on %d threads with tiles of %d", trial, set.label, variant.threads,
               variant.tile);
        const struct plan *plan = solver_plan(shared_solver());
        const bool overlaps = plan->overflow_batches > 0 && plan->interior.is_large;
        overlapped += overlaps;
        with_two_parts_each += plan->parts == 2 * (size_t)variant.threads;
        loaded_by_tile += overlaps && plan->tiles_follow_rows;
        set_release(&set);
    }
    EXPECT(overlapped > 15 && with_two_parts_each > 3 && loaded_by_tile > 5, "%zu, %zu and %zu",
           overlapped, with_two_parts_each, loaded_by_tile);
}

TEST(threads_share_the_wide_levels_of_an_overflow_and_keep_the_bits)
{
    struct set set;
    struct settings settings = with_sweeps(3);
    settings.method = &method_momentum;
    generate_or_fail(&set, "chain:30k");
    add_hubs(&set, 0, set.contacts);
    const uint64_t expected = on_scalar(&set, settings);
    for (int threads = 2; threads <= 3; threads++)
        CHECK(checksum_of(&set, settings,
                          (struct variant){NULL, schedule_table[threads % 2], threads},
                          NULL) == expected);
    const struct plan *plan = solver_plan(shared_solver());
    CHECK(plan->lanes == 1 || (!plan->overflow[0].is_serial && !is_thin(plan->overflow[0].batch)));
    set_release(&set);
}

static pthread_t leader;
static atomic_size_t serial_by_others, serial_in_all;

static void note_serial_sweep(const struct network *net, size_t begin, size_t end)
{
    serial_in_all++;
    serial_by_others += !pthread_equal(pthread_self(), leader);
    loops_of(kernel_table[0], MODEL_RIGID_2D, &kind_round)->serially[UPDATE_SWEEP](net, begin, end);
}

/* On a rank it sends messages, and MPI may allow no other thread to. */
TEST(only_the_calling_thread_runs_the_overflow)
{
    struct set set;
    struct kernel kernel = *kernel_table[0];
    own_loops(&kernel, MODEL_RIGID_2D, &kind_round)->serially[UPDATE_SWEEP] = note_serial_sweep;
    leader = pthread_self();
    generate_or_fail(&set, "chain:8k");
    add_hubs(&set, set.contacts - 100, set.contacts);
    checksum_of(&set, with_sweeps(64),
                (struct variant){&kernel, overlapping_tiles(8), 6, .tile = 100}, NULL);
    CHECK(solver_plan(shared_solver())->interior.is_large);
    CHECK(serial_in_all == 64 && serial_by_others == 0);
    set_release(&set);
}

/* A depth of 0 stands for the schedule `colour`. */
struct each_rank {
    size_t depth;
    int threads, tile;
    bool overlaps, is_renumbered, loads_by_tile;
    int longest_run;
};

static void use_own_variant(struct dealt *dealt, void *context)
{
    const struct each_rank *own = (struct each_rank *)context + dealt->rank;
    dealt->solver->selector.topology.l2_bytes = 64 << 10; /* so that fronts carry several passes */
    solver_use(dealt->solver,
               (struct variant){NULL, own->depth ? overlapping_tiles(own->depth) : &schedule_colour,
                                own->threads, .tile = own->tile});
}

static void note_schedule(struct dealt *dealt, void *context)
{
    struct each_rank *own = (struct each_rank *)context + dealt->rank;
    const struct plan *plan = solver_plan(dealt->solver);
    own->overlaps =
        plan_has_overflow(plan) && takes_whole_passes(solver_chosen(dealt->solver).schedule, plan);
    own->is_renumbered = plan->renumbered;
    own->loads_by_tile = dealt->solver->state.load_rows;
    own->longest_run = longest_run;
}

static struct trial trial_of(int ranks, uint64_t seed, struct each_rank *each)
{
    return (struct trial){ranks,
                          DEAL_SLABS,
                          .seed = seed,
                          .before_plan = use_own_variant,
                          .at_end = note_schedule,
                          .context = each};
}

/* Whether that would repay itself is only a matter of speed. */
static void overlap_anyway(struct dealt *dealt, void *context)
{
    (void)context;
    dealt->solver->state.plan.interior.is_large = true;
}

/* Every other rank has its rows shuffled. */
TEST(ranks_keep_the_bits_each_with_its_own_schedule_threads_and_depth)
{
    struct random random = {23};
    size_t in_rows = 0, renumbered = 0, on_threads = 0;
    for (size_t index = 0; index < 14; index++) {
        struct set set;
        struct each_rank each[4];
        const struct settings settings = draw_problem(&set, index, 8000);
        for (size_t rank = 0; rank < COUNT_OF(each); rank++)
            each[rank] = (struct each_rank){random_below(&random, 12),
                                            1 + (int)random_below(&random, 3) * (index > 6),
                                            30 + (int)random_below(&random, 300)};
        struct trial trial = trial_of(2 + (int)index % 3, index / 2, each);
        trial.before_solve = index % 4 == 3 ? NULL : overlap_anyway;
        trial.dealing = index == 9 ? DEAL_ALL_BODIES : DEAL_SLABS;
        expect_bits_of_one_process(&set, settings, trial);
        for (size_t rank = 0; rank < COUNT_OF(each); rank++) {
            const bool overlapped = each[rank].overlaps && each[rank].longest_run > 1;
            in_rows += overlapped && each[rank].loads_by_tile;
            renumbered += overlapped && each[rank].is_renumbered;
            on_threads += overlapped && each[rank].threads > 1;
        }
        set_release(&set);
    }
    EXPECT(in_rows > 0 && renumbered > 3 && on_threads > 1, "%zu, %zu and %zu", in_rows, renumbered,
           on_threads);
}

TEST(ranks_follow_the_shallowest_front_unless_one_cannot_overlap)
{
    static const struct {
        size_t other_depth;
        int expected;
    } cases[] = {{12, 12}, {4, 4}, {1, 1}, {0, 1}};
    struct set set;
    generate_or_fail(&set, "chain:4k");
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        struct each_rank each[] = {{12, 1, 100}, {cases[k].other_depth, 1, 100}};
        struct settings settings = with_sweeps(24);
        expect_bits_of_one_process(&set, settings, trial_of(2, 0, each));
        EXPECT(each[0].longest_run == cases[k].expected, "case %zu has %d", k, each[0].longest_run);
    }
    set_release(&set);
}

TEST(a_row_that_a_tile_refuses_is_blamed_on_its_own_rank)
{
    struct set set;
    generate_or_fail(&set, "hex:12k");
    for (size_t row = set.contacts / 2 + 300; row < set.contacts; row += 2000) {
        struct solution solution;
        struct each_rank each[] = {{8, 1, 300}, {8, 1, 300}};
        const double nx = set_contact_value(&set, CONTACT_NX, row);
        reals_put(set.contact[CONTACT_NX], row, NAN);
        const struct trial_result result =
            run_trial(&set, with_sweeps(24), trial_of(2, 1, each), &solution);
        EXPECT(each[1].loads_by_tile && result.status == CAROM_BAD_VALUE &&
                   result.error_rank == 1 && result.error_row == row,
               "%s", result.message);
        reals_put(set.contact[CONTACT_NX], row, nx);
        solution_release(&solution);
    }
    set_release(&set);
}

/* It lists the left half's contacts first, and the bodies stay in their rows. */
static void cut_upright(struct set *set, const struct set *from)
{
    double middle = 0;
    for (size_t row = 0; row < from->contacts; row++)
        middle += from->shape[SHAPE_X][from->b[row]] / (double)from->contacts;
    for (size_t k = 0, next = 0; k < 2 * from->contacts; k++) {
        const size_t row = k % from->contacts;
        if ((from->shape[SHAPE_X][from->b[row]] < middle) != (k < from->contacts))
            continue;
        for (size_t column = 0; column < CONTACT_COLUMNS; column++)
            if (reals_present(from->contact[column]))
                reals_put(set->contact[column], next, reals_at(from->contact[column], row));
        set->a[next] = from->a[row];
        set->b[next++] = from->b[row];
    }
}

TEST(only_a_long_solve_renumbers_a_block_from_its_boundary)
{
    struct set set, in_rows;
    generate_or_fail(&set, "hex:60k");
    generate_or_fail(&in_rows, "hex:60k");
    cut_upright(&set, &in_rows);
    for (int is_long = 0; is_long < 2; is_long++) {
        struct each_rank each[] = {{8, 1}, {8, 1}};
        expect_bits_of_one_process(&set, with_sweeps(is_long ? 32 : 1), trial_of(2, 0, each));
        CHECK(each[0].is_renumbered == is_long && each[0].overlaps == is_long && each[1].overlaps);
    }
    set_release(&set);
    set_release(&in_rows);
}

int main(void)
{
    overlapping = *forced_tiles();
    overlapping.run = note_run;
    overlapping.depth = depth_as_forced;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_overlap_beside_an_overflow_at_either_end_and_keep_the_bits),
        cmocka_unit_test(threads_share_the_wide_levels_of_an_overflow_and_keep_the_bits),
        cmocka_unit_test(only_the_calling_thread_runs_the_overflow),
        cmocka_unit_test(ranks_keep_the_bits_each_with_its_own_schedule_threads_and_depth),
        cmocka_unit_test(ranks_follow_the_shallowest_front_unless_one_cannot_overlap),
        cmocka_unit_test(a_row_that_a_tile_refuses_is_blamed_on_its_own_rank),
        cmocka_unit_test(only_a_long_solve_renumbers_a_block_from_its_boundary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
