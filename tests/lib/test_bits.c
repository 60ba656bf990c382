/* Every kernel, schedule and count of threads gives the same bits. */
#include "sets_3d.h"

#include <inttypes.h>
#include <sched.h>

#ifdef HAVE_CMOCKA
static const int thread_counts[] = {1, 2, 3, 7, 16};
#else /* a cross build, which an emulator runs slowly */
static const int thread_counts[] = {1, 3};
#endif

static uint64_t expect_same_bits(const struct set *set, struct settings settings, int tile)
{
    const struct schedule *schedules[] = {&schedule_colour, forced_tiles()};
    const struct kernel *kernel;
    carom_outcome first, outcome;
    carom_set_measures(shared_solver(),
                       CAROM_MEASURE_RESIDUAL | (set->pair_step ? 0 : CAROM_MEASURE_ENERGY));
    const uint64_t expected = checksum_of(
        set, settings, (struct variant){kernel_table[0], &schedule_colour, .threads = 1}, &first);
    /* Threads change least often, for OpenMP makes its pool anew each time that they do. */
    const size_t kinds = set->pair_step ? 1 : 2;
    for (size_t k = 0; k < COUNT_OF(thread_counts) * kinds; k++) {
        EACH_EXACT_KERNEL (kernel) {
            if (kernel->experiment &&
                (procedure_of(set)->moves || procedure_of(set)->is_local ||
                 set->space == SPACE_3D || set->precision == PRECISION_DOUBLE ||
                 settings.ordering == &ordering_manifold))
                continue;
            struct variant variant = {kernel, schedules[k % kinds], thread_counts[k / kinds],
                                      .tile = tile};
            EXPECT(checksum_of(set, settings, variant, &outcome) == expected,
                   "%s (%zu contacts) differs on %s/%s/threads:%d", set->label, set->contacts,
                   kernel->name, variant.schedule->name, variant.threads);
            CHECK(team_obstacle() || outcome.threads == variant.threads);
            CHECK(set->pair_step ||
                  (outcome.sweeps == first.sweeps && outcome.verdict == first.verdict &&
                   outcome.growing_contact == first.growing_contact &&
                   (procedure_of(set)->moves || outcome.residual == first.residual) &&
                   (procedure_of(set)->is_local || outcome.energy_after == first.energy_after)));
        }
    }
    return expected;
}

TEST(every_generated_set_at_every_small_count)
{
    for (size_t kind = 0; generator_name(kind); kind++) {
        for (int count = 0; count <= 35; count++) {
            char recipe[64];
            struct set set;
            snprintf(recipe, sizeof recipe, "%s:%d,shuffle=%d", generator_name(kind), count,
                     count % 2);
            generate_or_fail(&set, recipe);
            CHECK(set.contacts == (size_t)count);
            expect_same_bits(&set, with_sweeps(2), 8);
            set_release(&set);
        }
    }
}

/* checksums.txt is what lets one build answer for another: every compiler and processor that runs
 * this must give its numbers. They change only with the generators or the order of the law. */
TEST(large_sets_give_the_recorded_checksums)
{
    FILE *stream = fopen(CHECKSUMS, "r");
    size_t lines = 0;
    CHECK(stream);
    for (char line[128]; fgets(line, sizeof line, stream); lines++) {
        char *rest = line;
        struct set set;
        generate_or_fail(&set, strsep(&rest, " "));
        const struct settings settings = settings_for(open_settings(), &set);
        struct solution solution;
        struct failure failure;
        CHECK(solution_create(&solution, &set) &&
              solve_set(shared_solver(), &set, settings, (struct variant){.threads = 1}, &solution,
                        NULL, &failure));
        CHECK(expect_same_bits(&set, settings, 0) == solution_checksum(&solution));
        const uint64_t checksum = result_checksum(&set, settings, &solution);
        solution_release(&solution);
        EXPECT(rest && checksum == strtoull(rest, NULL, 16), "%s gives %016" PRIx64, line,
               checksum);
        set_release(&set);
    }
    fclose(stream);
    CHECK(lines >= 8);
}

/* checksums.txt has only the default orderings. */
TEST(named_orderings_give_their_recorded_checksums)
{
    static const struct {
        const char *recipe;
        const struct ordering *ordering;
        uint64_t checksum;
    } records[] = {
        {"pyramid:10001", &ordering_manifold, 0xf45bb198286dd466},
        {"pyramid:10001,shuffle=1", &ordering_manifold, 0xb77abdd2d6587daf},
        {"heap:10001", &ordering_greedy, 0xf98c44ae9758aecd},
        {"spheres:1001,state=step", &ordering_greedy, 0x5adcb5be36dba401},
        {"boxes:1001,state=step,shuffle=1", &ordering_greedy, 0x8e2aa14432ad6205},
        {"boxes:1001,state=step,shuffle=1", &ordering_manifold, 0x8e2aa14432ad6205},
        {"mixed:3001", &ordering_manifold, 0x1947faa255be0858},
        {"mixed:1001,shuffle=1,varied=1", &ordering_manifold, 0xc2ccbc42ab273f9e},
        {"spheres:1001,arms=1,state=step", &ordering_greedy, 0xc82fa4fefad0a1db},
        {"pile:1001", &ordering_hashed, 0x200c0ca2cb7e5188},
        {"drum:1001", &ordering_hashed, 0x8048f4b0fea0523c},
        {"bricks:1001,varied=2", &ordering_hashed, 0x6a4ea407e54e04f5},
        {"bricks:1001,varied=2", &ordering_given, 0xcacd7674a4517eed},
        {"tumbler:1001", &ordering_hashed, 0xa37ee04de2a09c23},
        {"pyramid:1001,varied=2", &ordering_given, 0xd2031aebe139535d},
        {"boxes:1001,state=step,varied=2", &ordering_hashed, 0xe9926cd87cce730f},
        {"boxes:1001,state=step,varied=2", &ordering_given, 0x731667401a9bbd91},
    };
    for (size_t k = 0; k < COUNT_OF(records); k++) {
        struct set set;
        generate_or_fail(&set, records[k].recipe);
        struct settings settings = settings_for(open_settings(), &set);
        settings.ordering = records[k].ordering;
        const uint64_t checksum =
            checksum_of(&set, settings, (struct variant){.threads = 1 + (int)k % 2}, NULL);
        EXPECT(checksum == records[k].checksum, "%s under %s gives %016" PRIx64, records[k].recipe,
               records[k].ordering->name, checksum);
        set_release(&set);
    }
}

TEST(awkward_networks_agree_and_stop_at_the_same_sweep)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct set set;
        random_network(&set, seed, 2 + seed * seed, 40 * seed + 3, seed % 3 == 0);
        snprintf(set.label, sizeof set.label, "seed %" PRIu64, seed);
        expect_same_bits(
            &set, (struct settings){(int)seed, seed % 5 ? 0 : 0.5, seed % 7 ? INFINITY : 0, 8},
            1 + (int)seed);
        set_release(&set);
    }
}

TEST(so_do_they_with_momentum_and_in_double_precision)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        struct set set;
        struct settings settings = with_sweeps(7 * (int)seed);
        random_network(&set, seed, 2 + seed * seed, 20 * seed + 3, seed % 3 == 0);
        snprintf(set.label, sizeof set.label, "seed %" PRIu64, seed);
        CHECK(seed % 5 < 2 || set_widen(&set));
        settings.method = seed % 5 == 2 ? &method_gauss_seidel : &method_momentum;
        settings.relative_tolerance = seed % 2 ? 1e-3 : 0;
        settings.check_every = 1 + (int)seed;
        expect_same_bits(&set, settings, 1 + (int)seed);
        set_release(&set);
    }
}

/* The first four run through restarts and rebuilds, whose sums must not depend on the variant. */
TEST(each_method_and_precision_gives_its_recorded_checksum)
{
    static const struct {
        const char *recipe;
        enum precision precision;
        const struct ordering *ordering;
        uint64_t checksum;
    } records[] = {
        {"hex:601,state=rest", PRECISION_SINGLE, NULL, 0xcc7103daf7ef4587},
        {"pile:601,shuffle=1", PRECISION_DOUBLE, NULL, 0x1b410a4d8fe0a4ee},
        {"bricks:601,state=rest", PRECISION_DOUBLE, &ordering_manifold, 0xe68ea7cf4733e0f1},
        {"drum:601", PRECISION_SINGLE, NULL, 0xd7935b0835c1cfab},
        {"pyramid:601", PRECISION_DOUBLE, &ordering_manifold, 0xe6121bd19f96b46b},
        {"heap:601", PRECISION_DOUBLE, &ordering_greedy, 0x750d28bd52861d17},
        {"bricks:601,state=rest,local=1", PRECISION_DOUBLE, NULL, 0xc9b2f95c2ccd3a6d},
        {"boxes:601,local=1,varied=2", PRECISION_DOUBLE, NULL, 0x1091fcbb867dfeca},
        {"pairs:601", PRECISION_DOUBLE, NULL, 0xf04adec2781174d3},
    };
    for (size_t k = 0; k < COUNT_OF(records); k++) {
        struct set set;
        generate_or_fail(&set, records[k].recipe);
        CHECK(records[k].precision == PRECISION_SINGLE || set_widen(&set));
        struct settings settings = settings_for(open_settings(), &set);
        settings.sweeps = 72;
        settings.method = &method_momentum;
        settings.ordering = records[k].ordering;
        const uint64_t checksum = expect_same_bits(&set, settings, 100);
        EXPECT(checksum == records[k].checksum, "%s gives %016" PRIx64, records[k].recipe,
               checksum);
        set_release(&set);
    }
}

TEST(awkward_sets_in_3d_give_their_recorded_checksum)
{
    const unsigned kinds[] = {0, 0, AS_STEP, AS_PAIRS};
    uint64_t all = 0;
    for (uint64_t seed = 0; seed < 32; seed++) {
        struct set set;
        random_set_3d(&set, seed, 2 + 3 * seed, 1 + 9 * seed,
                      (seed & (WITH_ARMS | WITH_TENSORS | WITH_DOUBLES)) | kinds[seed / 8]);
        struct settings settings = settings_for(open_settings(), &set);
        settings.ordering = &ordering_greedy;
        if (seed / 8 == 1) {
            settings.sweeps = 40;
            settings.method = &method_momentum;
            settings.relative_tolerance = seed % 3 ? 1e-3 : 0;
        }
        const uint64_t checksum = expect_same_bits(&set, settings, 1 + (int)seed);
        if (set.pair_step && !set_is_general(&set)) {
            set.pair_step = 0;
            CHECK(checksum_of(&set, with_sweeps(1), (struct variant){.threads = 1}, NULL) ==
                  checksum);
        }
        all = scramble(all + checksum);
        set_release(&set);
    }
    EXPECT(all == 0xb558587f06b5bd6a, "they give %016" PRIx64, all);
}

TEST(a_pair_gets_the_bits_of_one_sweep)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct set set;
        random_pairs(&set, seed, seed < 36 ? seed : 300 * seed, seed & 2, seed & 4);
        CHECK(seed % 3 > 0 || set_widen(&set));
        uint64_t as_pairs = expect_same_bits(&set, default_settings(), 0);
        set.pair_step = 0;
        CHECK(checksum_of(&set, with_sweeps(1), (struct variant){.threads = 1}, NULL) == as_pairs);
        set_release(&set);
    }
}

TEST(negative_zeros_change_no_bit_on_any_variant)
{
    struct set set;
    carom_outcome outcome;
    generate_or_fail(&set, "pile:100k");
    for (size_t body = 0; body < set.bodies; body += 3)
        set.body[body / 3 % VELOCITIES].singles[body] = -0.0f;
    const uint64_t expected = checksum_of(&set, default_settings(),
                                          (struct variant){kernel_table[0], .threads = 1}, NULL);
    const struct kernel *kernel;
    EACH_EXACT_KERNEL (kernel) {
        for (const struct schedule *const *schedule = schedule_table; *schedule; schedule++) {
            CHECK(checksum_of(&set, default_settings(),
                              (struct variant){kernel, *schedule, .threads = 3},
                              &outcome) == expected);
            CHECK(strcmp(outcome.schedule, (*schedule)->name) == 0);
        }
    }
    set_release(&set);
}

static atomic_uint sweepers;
static _Thread_local unsigned swept_in;
static unsigned latest_trial;

/* Each thread that sweeps waits here for the other, so that neither can do the work alone. */
static void sweep_in_company(const struct network *net, size_t begin, size_t end)
{
    if (swept_in != latest_trial) {
        swept_in = latest_trial;
        sweepers++;
        for (uint64_t start = clock_ns(); sweepers < 2 && clock_ns() - start < 20e9;)
            sched_yield();
    }
    loops_of(kernel_table[0], MODEL_RIGID_2D, &kind_round)
        ->in_blocks[UPDATE_SWEEP](net, begin, end);
}

TEST(every_thread_sweeps_a_share)
{
    struct set set;
    struct kernel kernel = *kernel_table[0];
    own_loops(&kernel, MODEL_RIGID_2D, &kind_round)->in_blocks[UPDATE_SWEEP] = sweep_in_company;
    generate_or_fail(&set, "pile:100k");
    const struct schedule *schedules[] = {&schedule_colour, &schedule_tiled};
    for (size_t k = 0; k < 2 && !team_obstacle(); k++) {
        sweepers = 0;
        latest_trial++;
        checksum_of(&set, with_sweeps(1), (struct variant){&kernel, schedules[k], .threads = 2},
                    NULL);
        CHECK(sweepers == 2);
    }
    set_release(&set);
}

TEST(the_stages_one_by_one_give_the_bits_of_a_solve)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        struct set set;
        struct solution solution;
        struct view view;
        random_network(&set, seed, 300, 900, seed & 2);
        uint64_t whole = checksum_of(&set, default_settings(),
                                     (struct variant){NULL, forced_tiles(), 2, .tile = 30}, NULL);
        CHECK(solution_create(&solution, &set));
        view_open(&view, &set, &solution, false);
        for (unsigned stage = STAGE_LOAD; stage <= STAGE_STORE; stage *= 2)
            CHECK(solver_run_stages(shared_solver(), &view.bodies, &view.contacts, stage, NULL) ==
                  CAROM_OK);
        CHECK(solution_checksum(&solution) == whole);
        solution_release(&solution);
        set_release(&set);
    }
}

/* A round of the safeguard asks less often than momentum does. */
struct rounds {
    size_t sweeps, count;
    bool is_in_one;
};

static bool count_rounds(void *context, size_t sweeps, size_t cap, double residual)
{
    (void)cap, (void)residual;
    struct rounds *rounds = context;
    const bool is_in_one = sweeps > rounds->sweeps + 8;
    *rounds = (struct rounds){sweeps, rounds->count + (is_in_one && !rounds->is_in_one), is_in_one};
    return false;
}

/* So much friction brings on the rounds. The second is elastic with compliance, and else the
 * third is annealed. */
TEST(the_safeguard_gives_its_recorded_checksums)
{
    static const struct {
        const char *recipe;
        enum precision precision;
        int sweeps;
        size_t rounds;
        uint64_t checksum;
    } records[] = {
        {"pile:101,varied=1", PRECISION_SINGLE, 12000, 3, 0xea749b27452c8329},
        {"bricks:101,varied=1,compliant=1,seed=2", PRECISION_DOUBLE, 3500, 2, 0xbb8c4c323b4cae10},
        {"heavy:101,varied=1,arms=1", PRECISION_DOUBLE, 3500, 2, 0x1bc51d97c324463f},
        {"spheres:101,varied=1,compliant=1", PRECISION_SINGLE, 3500, 2, 0x1f0453fb9f3f2f5e},
        {"boxes:61,varied=1", PRECISION_DOUBLE, 3500, 1, 0x9a8eee7b1e71141a},
        {"heavy:101,state=rest,local=1", PRECISION_DOUBLE, 3500, 2, 0xdd676a6d4f17b4cc},
        {"spheres:101,varied=1,local=1", PRECISION_SINGLE, 3500, 1, 0xd08c00ebc951ce5d},

    };
    for (size_t k = 0; k < COUNT_OF(records); k++) {
        struct set set;
        generate_or_fail(&set, records[k].recipe);
        CHECK(records[k].precision == PRECISION_SINGLE || set_widen(&set));
        for (size_t row = 0; row < set.contacts; row++) {
            reals_put(set.contact[CONTACT_FRICTION], row, 2);
            if (reals_present(set.contact[CONTACT_COMPLIANCE]))
                reals_put(set.contact[CONTACT_COMPLIANCE], row,
                          set_contact_value(&set, CONTACT_COMPLIANCE, row) / 1024);
        }
        struct settings settings = with_sweeps(records[k].sweeps);
        settings.method = &method_momentum;
        settings.ordering = procedure_of(&set)->is_local ? NULL : &ordering_manifold;
        struct rounds rounds = {0};
        solver_stop_when(shared_solver(), count_rounds, &rounds);
        const uint64_t checksum = checksum_of(&set, settings, (struct variant){.threads = 1}, NULL);
        solver_stop_when(shared_solver(), NULL, NULL);
        EXPECT(rounds.count == records[k].rounds && checksum == records[k].checksum,
               "%s gives %016" PRIx64 " after %zu rounds", records[k].recipe, checksum,
               rounds.count);
        const struct kernel *kernel;
        EACH_EXACT_KERNEL (kernel)
            EXPECT(kernel->experiment ||
                       checksum_of(&set, settings, (struct variant){kernel, .threads = 1}, NULL) ==
                           checksum,
                   "%s differs on %s", records[k].recipe, kernel->name);
        CHECK(checksum_of(&set, settings, (struct variant){NULL, forced_tiles(), 2, .tile = 16},
                          NULL) == checksum);
        set_release(&set);
    }
}

static bool is_asked_enough(void *context, size_t sweeps, size_t cap, double residual)
{
    (void)sweeps, (void)cap, (void)residual;
    return --*(int *)context == 0;
}

TEST(a_solve_that_is_stopped_has_the_bits_of_that_cap)
{
    struct set set;
    generate_or_fail(&set, "spheres:400,state=rest,seed=13");
    const struct variant variant = {.threads = 1};
    for (size_t run = 0; run < 8; run++) {
        struct settings settings = with_sweeps(5000);
        settings.method = method_table[run % 2];
        settings.tolerance = run & 2 ? 1e-30 : 0;
        /* By the later one, momentum is in a round of its safeguard. */
        const int all_asks = run & 4 && settings.method == &method_momentum ? 120 : 5;
        int asks = all_asks;
        carom_outcome stopped = {.size = sizeof stopped}, capped = stopped;
        solver_stop_when(shared_solver(), is_asked_enough, &asks);
        const uint64_t bits = checksum_of(&set, settings, variant, &stopped);
        solver_stop_when(shared_solver(), NULL, NULL);
        CHECK(asks == 0 && stopped.sweeps >= all_asks && stopped.sweeps <= all_asks * 64);
        CHECK(stopped.verdict == (run & 2 ? CAROM_VERDICT_UNFINISHED : CAROM_VERDICT_NONE));
        settings.sweeps = stopped.sweeps;
        CHECK(checksum_of(&set, settings, variant, &capped) == bits);
    }
    set_release(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_generated_set_at_every_small_count),
        cmocka_unit_test(large_sets_give_the_recorded_checksums),
        cmocka_unit_test(named_orderings_give_their_recorded_checksums),
        cmocka_unit_test(awkward_networks_agree_and_stop_at_the_same_sweep),
        cmocka_unit_test(so_do_they_with_momentum_and_in_double_precision),
        cmocka_unit_test(each_method_and_precision_gives_its_recorded_checksum),
        cmocka_unit_test(awkward_sets_in_3d_give_their_recorded_checksum),
        cmocka_unit_test(a_pair_gets_the_bits_of_one_sweep),
        cmocka_unit_test(negative_zeros_change_no_bit_on_any_variant),
        cmocka_unit_test(every_thread_sweeps_a_share),
        cmocka_unit_test(the_stages_one_by_one_give_the_bits_of_a_solve),
        cmocka_unit_test(the_safeguard_gives_its_recorded_checksums),
        cmocka_unit_test(a_solve_that_is_stopped_has_the_bits_of_that_cap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
