/* Bad input gets an error that names its place, and the caller's data stays as it was. */
#include "support.h"

/* The linker sends the library's allocations here. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__wrap_aligned_alloc(size_t alignment, size_t size);
static long allocations, failing_allocation = -1;

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return allocations++ == failing_allocation ? NULL : __real_aligned_alloc(alignment, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* A set that is solved in place. */
struct fixture {
    struct set set;
    struct solution solution;
    struct view view;
};

static void open_fixture(struct fixture *f)
{
    CHECK(solution_create(&f->solution, &f->set));
    for (size_t k = 0; k < VELOCITIES; k++)
        memcpy(f->solution.velocity[k].singles, f->set.body[k].singles,
               f->set.bodies * sizeof(float));
    view_open(&f->view, &f->set, &f->solution, true);
}

static void close_fixture(struct fixture *f)
{
    solution_release(&f->solution);
    set_release(&f->set);
}

static carom_status plan(struct fixture *f, struct variant variant)
{
    return plan_set(shared_solver(), &f->set, &f->view, default_settings(), variant);
}

static carom_status solve(struct fixture *f)
{
    return solve_planned_set(shared_solver(), &f->set, &f->view, NULL);
}

static void expect_error(carom_status found, carom_status status, const char *table,
                         const char *column, size_t row)
{
    const carom_error *error = carom_last_error(shared_solver());
    char place[64] = "";
    if (row != CAROM_NO_ROW)
        snprintf(place, sizeof place, "%s row %zu: ", table, row);
    EXPECT(found == status && error->status == status && strcmp(error->table, table) == 0 &&
               strcmp(error->column, column) == 0 && error->row == row &&
               strncmp(error->message, place, strlen(place)) == 0 && *error->cause,
           "wanted %d at %s.%s[%zu], but got %d: %s", status, table, column, row, found,
           error->message);
}

static void expect_untouched(struct fixture *f, carom_status status, const char *table,
                             const char *column, size_t row)
{
    uint64_t before = solution_checksum(&f->solution);
    expect_error(solve(f), status, table, column, row);
    CHECK(solution_checksum(&f->solution) == before);
}

/* The values that one column must refuse, ended by a 0. */
static const float *bad_values(bool of_bodies, size_t column)
{
    static const float not_finite[] = {NAN, INFINITY, -INFINITY, 0},
                       mass[] = {NAN, INFINITY, -1, 0x1p-101f, 0x1p101f, 0};
    static const float friction[] = {NAN, -1e-30f, 0}, fraction[] = {NAN, -0.1f, 1.001f, 0},
                       impulse[] = {NAN, INFINITY, -1, 0};
    if (of_bodies)
        return column == BODY_INV_MASS || column == BODY_INV_INERTIA ? mass : not_finite;
    return column == CONTACT_FRICTION                                                  ? friction
           : column == CONTACT_JN                                                      ? impulse
           : column == CONTACT_RESTITUTION || column == CONTACT_TANGENTIAL_RESTITUTION ? fraction
                                                                                       : not_finite;
}

/* A bad pair is left alone, and the next one is solved. */
static void expect_bad_pair(struct fixture *f, const char *table, const char *column, size_t row)
{
    carom_outcome outcome = {.size = sizeof outcome};
    const float before = f->solution.velocity[BODY_VX].singles[row];
    f->solution.impulse[0].singles[row] = f->solution.impulse[0].singles[row - 1] = -7;
    expect_error(solve_planned_set(shared_solver(), &f->set, &f->view, &outcome), CAROM_BAD_VALUE,
                 table, column, row);
    CHECK(outcome.bad_rows == 1 && f->solution.impulse[0].singles[row] == -7 &&
          f->solution.impulse[0].singles[row - 1] >= 0);
    CHECK(f->solution.velocity[BODY_VX].singles[row] == before);
}

static void spoil_every_column(struct fixture *f, size_t row)
{
    const bool pairs = f->set.pair_step != 0;
    for (size_t k = 0; k < BODY_COLUMNS_2D + RIGID_CONTACT_COLUMNS; k++) {
        const bool of_bodies = k < BODY_COLUMNS_2D;
        const size_t column = of_bodies ? k : k - BODY_COLUMNS_2D;
        const char *name = of_bodies ? body_column_names[column] : contact_column_names[column];
        float *values = k < VELOCITIES ? f->solution.velocity[k].singles
                        : of_bodies    ? f->set.body[k].singles
                                       : f->set.contact[column].singles;
        for (const float *bad = bad_values(of_bodies, column); values && *bad != 0; bad++) {
            float *cell = &values[pairs && of_bodies ? f->set.b[row] : row], good = *cell;
            *cell = *bad;
            if (pairs)
                expect_bad_pair(f, of_bodies ? "b" : "contacts", name, row);
            else
                expect_untouched(f, CAROM_BAD_VALUE, of_bodies ? "bodies" : "contacts", name, row);
            *cell = good;
        }
    }
    CHECK(solve(f) == CAROM_OK && !*carom_last_error(shared_solver())->message);
}

TEST(every_bad_value_is_named_on_every_kernel)
{
    const struct kernel *kernel;
    EACH_KERNEL (kernel) {
        for (uint64_t way = 0; way < 8; way++) {
            struct fixture f;
            if (way < 2)
                random_network(&f.set, 1, 99, 99, way & 1);
            else
                random_pairs(&f.set, way / 2, 99, way & 1, way >= 4);
            open_fixture(&f);
            CHECK(plan(&f, (struct variant){kernel, .threads = 1 + (int)way % 2}) == CAROM_OK);
            spoil_every_column(&f, way % 3 ? 98 : 21);
            close_fixture(&f);
        }
    }
}

static void open_pile(struct fixture *f)
{
    generate_or_fail(&f->set, "pile:1000");
    open_fixture(f);
    CHECK(plan(f, (struct variant){.threads = 2}) == CAROM_OK);
}

TEST(a_normal_must_be_a_unit_vector)
{
    struct fixture f;
    open_pile(&f);
    f.set.contact[CONTACT_NX].singles[900] = f.set.contact[CONTACT_NY].singles[900] = 0.7f;
    expect_untouched(&f, CAROM_BAD_VALUE, "contacts", "nx", 900);
    f.set.contact[CONTACT_NX].singles[900] = f.set.contact[CONTACT_NY].singles[900] = 0.7071f;
    CHECK(solve(&f) == CAROM_OK);
    close_fixture(&f);
}

TEST(bad_indices_are_refused_by_the_plan_and_by_the_solve)
{
    struct fixture f;
    open_pile(&f);
    const uint32_t bad[] = {(uint32_t)f.set.bodies, UINT32_MAX, f.set.a[700]}, good = f.set.b[700];
    for (size_t k = 0; k < COUNT_OF(bad); k++) {
        f.set.b[700] = bad[k];
        expect_untouched(&f, CAROM_BAD_VALUE, "contacts", "b", 700);
        expect_error(plan(&f, (struct variant){.threads = 2}), CAROM_BAD_VALUE, "contacts", "b",
                     700);
        f.set.b[700] = good;
        expect_untouched(&f, CAROM_STALE_PLAN, "", "", CAROM_NO_ROW);
        CHECK(plan(&f, (struct variant){.threads = 2}) == CAROM_OK);
    }
    const int64_t wraps_to_a_body = (int64_t)1 << 32;
    f.view.contacts.a = (carom_column)CAROM_SHARED(&wraps_to_a_body);
    expect_error(plan(&f, (struct variant){.threads = 2}), CAROM_BAD_VALUE, "contacts", "a", 0);
    close_fixture(&f);
}

TEST(a_stale_plan_is_refused)
{
    struct fixture f;
    open_pile(&f);
    f.set.a[999] = 3;
    expect_untouched(&f, CAROM_STALE_PLAN, "contacts", "a", 999);
    f.set.body[BODY_INV_MASS].singles[40] = f.set.body[BODY_INV_INERTIA].singles[40] = 0;
    expect_untouched(&f, CAROM_STALE_PLAN, "bodies", "inv_mass", 40);
    f.view.contacts.count--;
    expect_untouched(&f, CAROM_STALE_PLAN, "contacts", "count", CAROM_NO_ROW);
    CHECK(plan(&f, (struct variant){.threads = 2}) == CAROM_OK);
    CHECK(carom_set_threads(shared_solver(), 2) == CAROM_OK && solve(&f) == CAROM_OK);
    CHECK(carom_set_kernel(shared_solver(), "scalar") == CAROM_OK);
    expect_untouched(&f, CAROM_STALE_PLAN, "", "", CAROM_NO_ROW);
    close_fixture(&f);
}

TEST(bad_arguments_are_named)
{
    struct fixture f;
    open_pile(&f);
    const struct view good = f.view;
#define EXPECT_REFUSED(change, table, column)                                                      \
    change;                                                                                        \
    expect_untouched(&f, CAROM_BAD_ARGUMENT, table, column, CAROM_NO_ROW);                         \
    f.view = good
    EXPECT_REFUSED(f.view.bodies.size = 0, "bodies", "size");
    EXPECT_REFUSED(f.view.bodies.inv_mass.data = NULL, "bodies", "inv_mass");
    EXPECT_REFUSED(f.view.bodies.vx.type = 0, "bodies", "vx");
    EXPECT_REFUSED(f.view.bodies.out_vx.type = CAROM_INT32, "bodies", "out_vx");
    EXPECT_REFUSED(f.view.bodies.out_vy.stride = 0, "bodies", "out_vy");
    EXPECT_REFUSED(f.view.bodies.count = CAROM_MAX_ROWS + 1, "bodies", "count");
    EXPECT_REFUSED(f.view.contacts.a.type = CAROM_FLOAT, "contacts", "a");
    EXPECT_REFUSED(f.view.contacts.rb.data = NULL, "contacts", "rb");
    EXPECT_REFUSED(f.view.contacts.rax = good.contacts.ra, "contacts", "ray");
    carom_solver *solver = shared_solver();
    expect_error(carom_solve(solver, NULL, &good.contacts, NULL), CAROM_BAD_ARGUMENT, "bodies", "",
                 CAROM_NO_ROW);
    expect_error(carom_solve(solver, &good.bodies, &good.contacts, &(carom_outcome){.size = 0}),
                 CAROM_BAD_ARGUMENT, "outcome", "size", CAROM_NO_ROW);
    CHECK(carom_set_tolerance(solver, NAN) && carom_set_sweeps(solver, -1) &&
          carom_set_check_every(solver, 0));
    CHECK(carom_set_threads(solver, CAROM_MAX_THREADS + 1) && carom_set_bounce_below(solver, NAN) &&
          carom_set_sweeps(NULL, 1));
    CHECK(carom_set_kernel(solver, "avx") == CAROM_UNAVAILABLE &&
          strstr(carom_last_error(solver)->message, "runs scalar, "));
    CHECK(solve(&f) == CAROM_OK);
    close_fixture(&f);
}

TEST(a_struct_from_a_newer_header_works_until_it_uses_a_new_member)
{
    struct fixture f;
    open_pile(&f);
    struct {
        carom_bodies known;
        size_t added;
    } newer = {f.view.bodies, 0};
    newer.known.size = sizeof newer;
    CHECK(carom_solve(shared_solver(), &newer.known, &f.view.contacts, NULL) == CAROM_OK);
    newer.added = 1;
    expect_error(carom_solve(shared_solver(), &newer.known, &f.view.contacts, NULL),
                 CAROM_BAD_ARGUMENT, "bodies", "size", CAROM_NO_ROW);
    close_fixture(&f);
}

TEST(a_double_too_small_for_a_float_does_not_fix_a_body)
{
    struct fixture f;
    open_pile(&f);
    const double tiny = 1e-60;
    f.view.bodies.inv_mass = (carom_column)CAROM_SHARED(&tiny);
    expect_untouched(&f, CAROM_BAD_VALUE, "bodies", "inv_mass", 0);
    close_fixture(&f);
}

static float extreme(struct random *random, float value, int most_exponent)
{
    return ldexpf(value, (int)random_below(random, 2 * (size_t)most_exponent + 1) - most_exponent);
}

TEST(accepted_input_gives_finite_results_or_an_overflow_error)
{
    size_t solved = 0, overflowed = 0;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        struct fixture f;
        struct random random = {seed};
        if (seed % 2)
            random_pairs(&f.set, seed / 2, 1, seed & 4, seed & 8);
        else
            random_network(&f.set, seed / 2, 4, 4, seed & 4);
        for (size_t row = 0; row < f.set.bodies; row++)
            for (size_t k = 0; k <= BODY_INV_INERTIA; k++)
                f.set.body[k].singles[row] =
                    extreme(&random, f.set.body[k].singles[row], k < VELOCITIES ? 126 : 96);
        for (size_t k = CONTACT_RA; k <= CONTACT_RBY; k++)
            if (f.set.contact[k].singles)
                f.set.contact[k].singles[0] = extreme(&random, f.set.contact[k].singles[0], 60);
        open_fixture(&f);
        const struct kernel *kernel = kernel_at(seed / 16 % 6, false);
        const uint64_t before = solution_checksum(&f.solution);
        CHECK(plan(&f, (struct variant){.kernel = kernel}) == CAROM_OK);
        carom_status status = solve(&f);
        CHECK(status == CAROM_OK ||
              (status == CAROM_OVERFLOW && solution_checksum(&f.solution) == before));
        CHECK(status == CAROM_OK || carom_last_error(shared_solver())->row != CAROM_NO_ROW);
        for (size_t k = 0; k < VELOCITIES; k++)
            CHECK(loops_of(kernel_table[0], MODEL_RIGID_2D, &kind_round)
                      ->all_in_range(FINITE, f.solution.velocity[k].singles, f.set.bodies));
        for (size_t k = 0; k < IMPULSES; k++)
            CHECK(loops_of(kernel_table[0], MODEL_RIGID_2D, &kind_round)
                      ->all_in_range(FINITE, f.solution.impulse[k].singles, f.set.contacts));
        *(status == CAROM_OK ? &solved : &overflowed) += 1;
        close_fixture(&f);
    }
    CHECK(solved > 300 && overflowed > 300);
}

TEST(each_allocation_may_fail_and_a_solve_makes_none)
{
    struct fixture f;
    generate_or_fail(&f.set, "pile:20k,shuffle=1");
    open_fixture(&f);
    long failures = 0;
    for (carom_status status = CAROM_NO_MEMORY; status != CAROM_OK; failures++) {
        carom_solver *solver;
        failing_allocation = allocations + failures;
        if (carom_create(&solver) != CAROM_OK) {
            CHECK(failures == 0 && !solver);
            continue;
        }
        carom_set_schedule(solver, "tiled");
        carom_set_method(solver, "momentum");
        carom_set_relative_tolerance(solver, 1e-3);
        status = carom_plan(solver, &f.view.bodies, &f.view.contacts);
        failing_allocation = -1;
        if (status != CAROM_OK) {
            CHECK(status == CAROM_NO_MEMORY &&
                  strstr(carom_last_error(solver)->message, " bytes for "));
            CHECK(carom_solve(solver, &f.view.bodies, &f.view.contacts, NULL) == CAROM_STALE_PLAN);
            CHECK(carom_plan(solver, &f.view.bodies, &f.view.contacts) == CAROM_OK);
        }
        const long before = allocations;
        CHECK(carom_plan(solver, &f.view.bodies, &f.view.contacts) == CAROM_OK);
        CHECK(carom_solve(solver, &f.view.bodies, &f.view.contacts, NULL) == CAROM_OK &&
              allocations == before);
        carom_destroy(solver);
    }
    CHECK(failures > 15);
    close_fixture(&f);
}

TEST(so_may_those_of_a_local_problem)
{
    struct fixture f;
    generate_or_fail(&f.set, "hex:99,local=1");
    CHECK(solution_create(&f.solution, &f.set));
    view_open(&f.view, &f.set, &f.solution, false);
    carom_status status = CAROM_NO_MEMORY;
    long failures = 0;
    for (; status != CAROM_OK; failures++) {
        carom_solver *solver;
        CHECK(carom_create(&solver) == CAROM_OK);
        carom_set_method(solver, "momentum");
        carom_set_relative_tolerance(solver, 1e-3);
        failing_allocation = allocations + failures;
        status = carom_plan_local(solver, &f.view.local);
        failing_allocation = -1;
        if (status != CAROM_OK) {
            CHECK(status == CAROM_NO_MEMORY &&
                  strstr(carom_last_error(solver)->message, ", with 99 contacts"));
            CHECK(carom_solve_local(solver, &f.view.local, NULL) == CAROM_STALE_PLAN);
            CHECK(carom_plan_local(solver, &f.view.local) == CAROM_OK);
        }
        const long before = allocations;
        CHECK(carom_plan_local(solver, &f.view.local) == CAROM_OK);
        CHECK(carom_solve_local(solver, &f.view.local, NULL) == CAROM_OK && allocations == before);
        carom_destroy(solver);
    }
    CHECK(failures > 15);
    close_fixture(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_bad_value_is_named_on_every_kernel),
        cmocka_unit_test(a_normal_must_be_a_unit_vector),
        cmocka_unit_test(bad_indices_are_refused_by_the_plan_and_by_the_solve),
        cmocka_unit_test(a_stale_plan_is_refused),
        cmocka_unit_test(bad_arguments_are_named),
        cmocka_unit_test(a_struct_from_a_newer_header_works_until_it_uses_a_new_member),
        cmocka_unit_test(a_double_too_small_for_a_float_does_not_fix_a_body),
        cmocka_unit_test(accepted_input_gives_finite_results_or_an_overflow_error),
        cmocka_unit_test(each_allocation_may_fail_and_a_solve_makes_none),
        cmocka_unit_test(so_may_those_of_a_local_problem),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
