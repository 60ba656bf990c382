/* Tiles that overlap their passes beside an overflow, or beside a rank's boundary. */
#include "support.h"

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

static size_t forced_depth;

static size_t depth_as_forced(const struct schedule_context *context)
{
    (void)context;
    return forced_depth;
}

/* It is given several passes at once, although a small set would fit in cache. */
static const struct schedule *overlapping_tiles(size_t depth)
{
    static struct schedule schedule;
    schedule = *forced_tiles();
    schedule.depth = depth_as_forced;
    forced_depth = depth;
    return &schedule;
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
            draw_problem(&set, trial, trial % 10 ? 4000 + random_below(&random, 4000) : 40000);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_overlap_beside_an_overflow_at_either_end_and_keep_the_bits),
        cmocka_unit_test(threads_share_the_wide_levels_of_an_overflow_and_keep_the_bits),
        cmocka_unit_test(only_the_calling_thread_runs_the_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
