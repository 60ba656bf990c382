/* Both methods give one process's bits, measures and verdict on any ranks. */
#include "partition.h"
#include "sets_3d.h"

static const struct body_spec wall = {0, 0, 0, INFINITY, INFINITY};
static const int counts_of_ranks[] = {1, 2, 3, 4, 7};

/* Any 25 in a row have every count of ranks with every dealing. */
static struct trial nth_trial(uint64_t n)
{
    const size_t counts = COUNT_OF(counts_of_ranks);
    return (struct trial){counts_of_ranks[n % counts], (n + n / counts) % DEALINGS,
                          .variant = {.threads = 1}, .seed = n};
}

static struct trial on_ranks(int ranks, enum dealing dealing, uint64_t seed)
{
    return (struct trial){ranks, dealing, {.threads = 1}, seed};
}

static struct settings aiming_at(double relative_tolerance, bool has_momentum, int cap)
{
    struct settings settings = with_sweeps(cap);
    settings.relative_tolerance = relative_tolerance;
    settings.method = has_momentum ? &method_momentum : &method_gauss_seidel;
    return settings;
}

static void give_compliance(struct set *set, double most)
{
    struct random random = {1};
    CHECK(set_reserve_contacts(set, set->contacts, COLUMN(CONTACT_COMPLIANCE)));
    for (size_t row = 0; row < set->contacts; row++)
        reals_put(set->contact[CONTACT_COMPLIANCE], row, random_between(&random, 0, most));
}

/* With a tolerance that is missed, the last thing is a correction of drift. */
TEST(packings_have_one_result_on_any_ranks_however_they_are_dealt)
{
    const char *const recipes[] = {"pile:400", "drum:400,state=rest", "bricks:200",
                                   "spheres:200,state=rest", "boxes:150"};
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        struct set set;
        generate_or_fail(&set, recipes[k]);
        for (uint64_t n = 0; n < 10; n++) {
            CHECK(n != 5 || set_widen(&set));
            expect_bits_of_one_process(&set, aiming_at(n % 3 ? 1e-15 : 0, n % 2, n % 2 ? 18 : 4),
                                       nth_trial(10 * k + n));
        }
        set_release(&set);
    }
}

/* They have hubs that overflow, warm starts, walls, and rows that share both bodies. */
TEST(awkward_networks_have_one_result_with_mixed_kinds_and_compliance)
{
    size_t with_overflow = 0;
    for (uint64_t seed = 0; seed < 25; seed++) {
        struct set set;
        const bool has_arms = seed % 3 > 0;
        if (seed % 8 < 4)
            random_network(&set, seed, 60, 90, has_arms);
        else
            random_set_3d(&set, seed, 60, 90, has_arms ? WITH_ARMS | (seed & WITH_TENSORS) : 0);
        if (seed % 3 == 2)
            mix_kinds(&set, seed, 40);
        if (seed % 7 < 3)
            give_compliance(&set, 0.5);
        CHECK(seed % 6 < 3 || set_widen(&set));
        const struct settings settings = aiming_at(1e-15, seed % 2, seed % 2 ? 10 : 2);
        with_overflow += expect_bits_of_one_process(&set, settings, nth_trial(seed)).overflow > 0;
        set_release(&set);
    }
    CHECK(with_overflow > 0);
}

/* In a frame that moves this fast, the velocities drift, and their rounding nears the tolerance.
 * The last solve is long enough for Gauss-Seidel to look for drift on the way. */
TEST(ranks_converge_at_one_sweep_while_velocities_drift)
{
    const double tolerances[] = {1e-3, 1e-4, 1e-6};
    int converged = 0;
    for (uint64_t n = 0; n <= 8; n++) {
        struct set set;
        generate_or_fail(&set, n % 4 < 2 ? "hex:24,state=rest" : "spheres:16,state=rest");
        for (size_t row = 0; row < set.bodies; row++)
            reals_put(set.body[BODY_VY], row, 64);
        const struct settings settings = aiming_at(tolerances[n / 4], n % 2, n < 8 ? 128 : 300);
        const struct trial trial = on_ranks(n < 4 ? 3 : 2, DEAL_SLABS, n);
        converged += expect_bits_of_one_process(&set, settings, trial).converged;
        set_release(&set);
    }
    CHECK(converged >= 4);
}

/* The fast disc's stored velocity equals its floor's, and only because it is too coarse to differ.
 */
TEST(drift_on_one_rank_stalls_the_solve_on_all)
{
    const struct body_spec bodies[] = {
        {0, 1000, 0, 1, 1, -0.1f}, {0, 1000, 0, INFINITY, INFINITY}, {0, -1, 0, 1, 1}, wall};
    const struct contact_spec contacts[] = {{0, 1, 0, 1, 1, 1}, {2, 3, 0, 1, 1, 1}};
    struct set set;
    set_from_specs(&set, bodies, COUNT_OF(bodies), contacts, COUNT_OF(contacts), false);
    for (uint64_t n = 0; n < 10; n++)
        CHECK(expect_bits_of_one_process(&set, aiming_at(1e-6, n % 2, 64), nth_trial(n)).verdict ==
              CAROM_VERDICT_STALLED);
    set_release(&set);
}

/* Three discs are crushed alike, so their impulses rise alike. The ids differ in either half. */
TEST(of_contacts_that_grow_alike_the_one_with_the_lowest_ids_is_named)
{
    const struct body_spec disc = {0, 0, 0, 1, 1},
                           bodies[] = {disc, disc, disc, wall, {0, -1, 0, INFINITY, INFINITY}};
    const struct contact_spec contacts[] = {{0, 3, 0, 1, 1},  {1, 3, 0, 1, 1},  {2, 3, 0, 1, 1},
                                            {0, 4, 0, -1, 1}, {1, 4, 0, -1, 1}, {2, 4, 0, -1, 1}};
    struct set set;
    set_from_specs(&set, bodies, COUNT_OF(bodies), contacts, COUNT_OF(contacts), false);
    CHECK(set_reserve_id_numbers(&set));
    for (uint64_t n = 0; n < 25; n++) {
        const uint64_t lowest = n % 3, id = (uint64_t)1 << 62;
        for (size_t row = 0; row < set.bodies; row++)
            set.id_number[row] = row == lowest ? id : id + ((row + 1) << (n % 4 < 2 ? 0 : 32));
        const carom_outcome outcome =
            expect_bits_of_one_process(&set, aiming_at(1e-5, n % 2, 64), nth_trial(n));
        CHECK(outcome.verdict == CAROM_VERDICT_DIVERGING);
        CHECK(set.a[outcome.growing_contact] == lowest);
    }
    set_release(&set);
}

/* Its impulses grow while the residual stands. Only the rank that has the heavy body sees where
 * they go. */
TEST(a_heavy_body_on_a_light_one_does_not_diverge_on_any_rank)
{
    const struct body_spec bodies[] = {
        {0, 0, 0, 1e7f, 1e7f}, {0, 0, 0, 1, 1}, {0, 1, 0, INFINITY, INFINITY}};
    const struct contact_spec contacts[] = {{0, 1, 0, 1, 1, 1}, {1, 2, 0, 1, 1, 0}};
    struct set set;
    set_from_specs(&set, bodies, COUNT_OF(bodies), contacts, COUNT_OF(contacts), false);
    for (uint64_t n = 0; n < 10; n++)
        CHECK(expect_bits_of_one_process(&set, aiming_at(1e-4, n % 2, 64), nth_trial(n)).verdict ==
              CAROM_VERDICT_UNFINISHED);
    set_release(&set);
}

/* Their walls and biases often leave no solution, and the monitor then has close calls to make. */
TEST(small_networks_have_one_verdict_on_any_ranks)
{
    bool has_come[CAROM_VERDICT_DIVERGING + 1] = {false};
    for (uint64_t seed = 0; seed < 32; seed++) {
        struct set set;
        random_network(&set, seed, 5, 8, seed / 2 % 2);
        const struct trial trial = on_ranks(2, seed % 3 ? DEAL_PAIRS : DEAL_ALL_BODIES, seed);
        const struct settings settings = aiming_at(1e-8, seed / 4 % 2, 48);
        has_come[expect_bits_of_one_process(&set, settings, trial).verdict] = true;
        set_release(&set);
    }
    for (carom_verdict verdict = CAROM_VERDICT_UNFINISHED; verdict < COUNT_OF(has_come); verdict++)
        CHECK(has_come[verdict]);
}

enum { FEW_BODIES = 6, FEW_CONTACTS = 30 };

struct findings {
    double values[7];
    size_t rising_row; /* in the whole set, and only on the rank that has it */
};

/* Against a snapshot from which a few impulses have fallen, and the rest have all risen alike. */
static void examine(struct dealt *dealt, void *all_findings)
{
    struct state *state = &dealt->solver->state;
    struct transfer transfer = {state};
    struct examination found;
    double loads[FEW_CONTACTS], momenta[FEW_BODIES * VELOCITIES] = {0};
    for (size_t row = 0; row < dealt->contacts.count; row++)
        loads[row] = dealt->contact_rows[row] % 7 == 3 ? 1000 : -0x1p70;
    network_tables_open(&transfer.bodies, &transfer.contacts, &dealt->bodies, &dealt->contacts,
                        state->precision, &dealt->solver->error);
    examine_contacts(state, 0, loads, true, &found);
    system_of_bodies.examine(&transfer, momenta, true, &found);
    struct findings *own = (struct findings *)all_findings + dealt->rank;
    *own = (struct findings){
        {found.rounding, found.largest_fall, found.rising.rise, found.rising.jn},
        found.rising.rank == dealt->rank ? dealt->contact_rows[found.rising.row] : 0};
    own->values[4] = state_total(state, &found.taken_up);
    own->values[5] = state_total(state, &found.forcing);
    own->values[6] = state_total(state, &found.forcing_explained);
}

/* A verdict has margins, so it would seldom show a body that is counted twice. */
TEST(an_examination_finds_the_same_numbers_on_every_rank)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        struct set set;
        struct findings alone, each[4];
        const int ranks = 1 + (int)(seed / 2);
        random_network(&set, seed, FEW_BODIES, FEW_CONTACTS, false);
        for (int together = 0; together < 2; together++) {
            struct solution solution;
            struct trial trial = on_ranks(together ? ranks : 0, DEAL_PAIRS, seed);
            trial.at_end = examine;
            trial.context = together ? each : &alone;
            CHECK(run_trial(&set, aiming_at(1e-9, false, 2), trial, &solution).status == CAROM_OK);
            solution_release(&solution);
        }
        for (int rank = 0; rank < ranks; rank++) {
            for (size_t k = 0; k < COUNT_OF(alone.values); k++)
                CHECK(each[rank].values[k] == alone.values[k]);
            alone.rising_row -= each[rank].rising_row;
        }
        CHECK(alone.rising_row == 0);
        set_release(&set);
    }
}

TEST(a_rank_sweeps_though_nothing_approaches_on_it_and_none_does_if_nothing_at_all)
{
    const struct contact_spec contacts[] = {{0, 2, 0, 1, 1}, {1, 2, 0, 1, 1}};
    for (uint64_t n = 0; n < 15; n++) {
        const bool approaches = n % 3 == 0;
        const struct body_spec bodies[] = {
            {0, 1, 0, 1, 1}, {0, approaches ? -1 : 1, 0, 1, 1}, wall};
        struct set set;
        set_from_specs(&set, bodies, COUNT_OF(bodies), contacts, COUNT_OF(contacts), false);
        reals_put(set.contact[CONTACT_JN], 0, 0.7);
        set.contacts = n % 3 == 2 ? 0 : set.contacts;
        const carom_outcome outcome =
            expect_bits_of_one_process(&set, aiming_at(1e-5, n % 2, 100), nth_trial(n));
        CHECK(outcome.converged && (outcome.sweeps > 0) == approaches);
        set_release(&set);
    }
}

/* A round of the safeguard tells of its residual at longer strides than momentum does. */
struct course {
    size_t sweeps, stride, changes_of_stride;
    double sum_of_residuals;
};

static bool note_course(void *context, size_t sweeps, size_t cap, double residual)
{
    struct course *course = context;
    const size_t stride = sweeps - course->sweeps;
    course->changes_of_stride += sweeps < cap && stride != course->stride;
    course->sum_of_residuals += isnan(residual) ? 0 : residual;
    course->sweeps = sweeps;
    course->stride = stride;
    return false;
}

static void follow_course(struct dealt *dealt, void *courses)
{
    solver_stop_when(dealt->solver, note_course, (struct course *)courses + dealt->rank);
}

/* So much friction brings on the rounds, and the second has its gain from the mean compliance. The
 * answer may be an earlier state, so only the residuals show that. */
TEST(ranks_take_the_rounds_of_the_safeguard_together)
{
    struct set set;
    generate_or_fail(&set, "heavy:41,varied=1");
    for (size_t row = 0; row < set.contacts; row++)
        reals_put(set.contact[CONTACT_FRICTION], row, 2);
    give_compliance(&set, 1e-4);
    struct course courses[2][2] = {{{0}}};
    struct solution solutions[2];
    for (int together = 0; together < 2; together++) {
        struct trial trial = on_ranks(2 * together, DEAL_SLABS, 0);
        trial.before_solve = follow_course;
        trial.context = courses[together];
        CHECK(run_trial(&set, aiming_at(0, true, 2640), trial, &solutions[together]).status ==
              CAROM_OK);
    }
    CHECK(courses[0][0].changes_of_stride >= 4);
    for (int rank = 0; rank < 2; rank++)
        CHECK(courses[1][rank].sum_of_residuals == courses[0][0].sum_of_residuals);
    CHECK(solution_checksum(&solutions[0]) == solution_checksum(&solutions[1]));
    solution_release(&solutions[0]);
    solution_release(&solutions[1]);
    set_release(&set);
}

static bool is_late(void *rank, size_t sweeps, size_t cap, double residual)
{
    (void)cap, (void)residual;
    return *(const int *)rank == 1 && sweeps >= 16;
}

static void set_deadline(struct dealt *dealt, void *context)
{
    (void)context;
    solver_stop_when(dealt->solver, is_late, &dealt->rank);
}

TEST(the_deadline_of_one_rank_stops_all_as_a_cap_would)
{
    struct set set;
    generate_or_fail(&set, "pile:200");
    for (int has_momentum = 0; has_momentum < 2; has_momentum++) {
        struct solution timed, capped;
        struct trial trial = on_ranks(3, DEAL_SLABS, 0);
        trial.before_solve = set_deadline;
        const struct trial_result result =
            run_trial(&set, aiming_at(1e-9, has_momentum, 1000), trial, &timed);
        run_trial(&set, aiming_at(1e-9, has_momentum, 16), on_ranks(0, DEAL_SLABS, 0), &capped);
        CHECK(result.status == CAROM_OK && result.outcome.sweeps == 16);
        CHECK(solution_checksum(&timed) == solution_checksum(&capped));
        solution_release(&timed);
        solution_release(&capped);
    }
    set_release(&set);
}

static bool fail_on_rank_1(void *context, size_t sweeps, size_t cap, double residual)
{
    (void)sweeps, (void)cap, (void)residual;
    const struct dealt *dealt = context;
    if (dealt->rank == 1)
        ranks_agree(dealt->solver->state.ranks, false);
    return false;
}

static void plant_failure(struct dealt *dealt, void *context)
{
    (void)context;
    solver_stop_when(dealt->solver, fail_on_rank_1, dealt);
}

/* After a stop nothing is reduced, so the ranks' own residuals would lead them different ways. */
TEST(a_rank_that_fails_between_sweeps_ends_the_solve_on_all)
{
    struct set set;
    generate_or_fail(&set, "pile:100");
    for (uint64_t n = 0; n < 8; n++) {
        struct solution solution;
        struct trial trial = on_ranks(3, DEAL_ONE_EMPTY, n);
        trial.before_solve = plant_failure;
        const struct settings settings =
            aiming_at(n & 4 ? 1e-9 : 0, n & 1, n & 2 ? CAROM_MAX_SWEEPS : 1);
        const struct trial_result result = run_trial(&set, settings, trial, &solution);
        CHECK(result.status != CAROM_OK && result.error_rank == 1);
        solution_release(&solution);
    }
    set_release(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packings_have_one_result_on_any_ranks_however_they_are_dealt),
        cmocka_unit_test(awkward_networks_have_one_result_with_mixed_kinds_and_compliance),
        cmocka_unit_test(ranks_converge_at_one_sweep_while_velocities_drift),
        cmocka_unit_test(drift_on_one_rank_stalls_the_solve_on_all),
        cmocka_unit_test(of_contacts_that_grow_alike_the_one_with_the_lowest_ids_is_named),
        cmocka_unit_test(small_networks_have_one_verdict_on_any_ranks),
        cmocka_unit_test(an_examination_finds_the_same_numbers_on_every_rank),
        cmocka_unit_test(a_heavy_body_on_a_light_one_does_not_diverge_on_any_rank),
        cmocka_unit_test(
            a_rank_sweeps_though_nothing_approaches_on_it_and_none_does_if_nothing_at_all),
        cmocka_unit_test(ranks_take_the_rounds_of_the_safeguard_together),
        cmocka_unit_test(the_deadline_of_one_rank_stops_all_as_a_cap_would),
        cmocka_unit_test(a_rank_that_fails_between_sweeps_ends_the_solve_on_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
