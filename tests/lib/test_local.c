/* Local problems: u = W r + q, with no bodies. */
#include "engine_world.h"

enum { MOST = 1200, MOST_BLOCKS = 6000 };

/* A test fills one of these by rows, and changes it as it likes. */
static struct problem {
    int starts[MOST + 1], columns[MOST_BLOCKS];
    double entries[9 * MOST_BLOCKS], q[3 * MOST], friction[MOST], warm[3 * MOST];
    double r[3 * MOST], u[3 * MOST];
    carom_local_problem view;
    size_t d, blocks;
} p;

static const double untouched = 777;

static void begin_problem(size_t dimensions)
{
    memset(&p, 0, sizeof p);
    p.d = dimensions;
    p.view = (carom_local_problem){.size = sizeof p.view,
                                   .dimensions = (int)dimensions,
                                   .starts = CAROM_ARRAY(p.starts),
                                   .block_columns = CAROM_ARRAY(p.columns),
                                   .entries = CAROM_ARRAY(p.entries),
                                   .q = CAROM_ARRAY(p.q),
                                   .friction = CAROM_ARRAY(p.friction),
                                   .r = CAROM_ARRAY(p.warm),
                                   .out_r = CAROM_ARRAY(p.r),
                                   .out_u = CAROM_ARRAY(p.u)};
    for (size_t k = 0; k < COUNT_OF(p.r); k++)
        p.r[k] = p.u[k] = untouched;
}

/* That many times the identity. Returns its entries. */
static double *add_block(size_t column, double value)
{
    CHECK(p.blocks < MOST_BLOCKS);
    double *block = p.entries + p.blocks * p.d * p.d;
    p.columns[p.blocks++] = (int)column;
    for (size_t k = 0; k < p.d; k++)
        block[k * (p.d + 1)] = value;
    return block;
}

static void end_row(double friction, double qn, double qt)
{
    const size_t row = p.view.count++;
    p.starts[row + 1] = (int)p.blocks;
    p.friction[row] = friction;
    p.q[row * p.d] = qn;
    p.q[row * p.d + 1] = qt;
}

/* Neither W nor its pattern is symmetric, and the first row is full. Its diagonal dominates, so
 * sweeps converge. Every value is a float. */
static void random_problem(uint64_t seed, size_t dimensions, size_t count, double per_row)
{
    struct random random = {seed};
    begin_problem(dimensions);
    for (size_t row = 0; row < count; row++) {
        const double size = 0.1 / (row == 0 ? (double)count : per_row + 2);
        for (size_t column = 0; column < count; column++) {
            if (row > 0 && column != row && random_between(&random, 0, (double)count) > per_row)
                continue;
            double *block = add_block(column, column == row ? random_between(&random, 1, 3) : 0);
            for (size_t k = 0; k < p.d * p.d; k++)
                block[k] =
                    real_rounded(PRECISION_SINGLE, block[k] + random_between(&random, -1, 1) *
                                                                  (column == row ? 0.1 : size));
        }
        end_row(random_below(&random, 5) / 4.0, 0, 0);
        for (size_t k = 0; k < p.d; k++)
            p.q[row * p.d + k] = random_below(&random, 1024) / 512.0 - (k == 0 ? 1.5 : 1);
    }
}

static carom_solver *solver_for(carom_type precision, const char *method, int sweeps, double share)
{
    carom_solver *solver = shared_solver();
    solver_use(solver, (struct variant){.threads = 1});
    EXPECT_OK(solver, carom_set_precision(solver, precision) || carom_set_method(solver, method) ||
                          carom_set_sweeps(solver, sweeps) || carom_set_ordering(solver, NULL) ||
                          carom_set_tolerance(solver, 0) ||
                          carom_set_relative_tolerance(solver, share));
    return solver;
}

static carom_status plan_and_solve(carom_solver *solver, carom_outcome *outcome)
{
    const carom_status status = carom_plan_local(solver, &p.view);
    return status == CAROM_OK ? carom_solve_local(solver, &p.view, outcome) : status;
}

static carom_outcome solved(carom_solver *solver)
{
    carom_outcome outcome = {.size = sizeof outcome};
    EXPECT_OK(solver, plan_and_solve(solver, &outcome));
    return outcome;
}

static void find_u(size_t row, double u[3])
{
    for (size_t k = 0; k < 3; k++)
        u[k] = k < p.d ? p.q[row * p.d + k] : 0;
    for (size_t block = (size_t)p.starts[row]; block < (size_t)p.starts[row + 1]; block++)
        for (size_t k = 0; k < p.d * p.d; k++)
            u[k / p.d] +=
                p.entries[block * p.d * p.d + k] * p.r[(size_t)p.columns[block] * p.d + k % p.d];
}

/* Signorini and Coulomb as projections, which hold for any length of step. */
static void expect_law(double within)
{
    for (size_t row = 0; row < p.view.count; row++) {
        const double *given = p.r + row * p.d, r[3] = {given[0], given[1], p.d == 3 ? given[2] : 0};
        double u[3];
        find_u(row, u);
        const double length = hypot(r[1] - u[1], r[2] - u[2]), limit = p.friction[row] * r[0],
                     share = length > limit ? limit / length : 1;
        for (size_t k = 0; k < (p.d == 3 ? 3 : 2); k++) {
            EXPECT_NEAR(r[k], k == 0 ? fmax(r[0] - u[0], 0) : share * (r[k] - u[k]), within);
            EXPECT_NEAR(p.u[row * p.d + k], u[k], within);
        }
    }
}

TEST(lone_contacts_open_stick_and_slide)
{
    for (size_t d = 2; d <= 3; d++) {
        begin_problem(d);
        const double cases[][6] = {/* friction, qn, qt, and then rn, rt, ut */
                                   {1, 1, 4, 0, 0, 4},
                                   {1, -4, 2, 2, -1, 0},
                                   {0.25, -4, -2, 2, 0.5, -1},
                                   {0, -4, 2, 2, 0, 2},
                                   {INFINITY, -4, 200, 2, -100, 0}};
        for (size_t k = 0; k < COUNT_OF(cases); k++) {
            add_block(k, 2);
            end_row(cases[k][0], cases[k][1], cases[k][2]);
        }
        const carom_outcome outcome = solved(solver_for(CAROM_FLOAT, NULL, 1, 0));
        CHECK(outcome.colours == 1 && outcome.sweeps == 1 && isnan(outcome.energy_after));
        for (size_t k = 0; k < COUNT_OF(cases); k++)
            CHECK(p.r[k * d] == cases[k][3] && p.r[k * d + 1] == cases[k][4] &&
                  p.u[k * d + 1] == cases[k][5]);
    }
}

/* The diagonal is from 0.9 up, so the projections are off by a few times the residual at most. */
TEST(both_methods_meet_the_law_in_both_spaces_and_precisions)
{
    for (uint64_t k = 0; k < 16; k++) {
        const double share = k & 1 ? 1e-12 : 1e-5;
        random_problem(k, k & 2 ? 3 : 2, 50 + k, k & 4 ? 70 : 3);
        const carom_outcome outcome = solved(
            solver_for(k & 1 ? CAROM_DOUBLE : CAROM_FLOAT, k & 8 ? "momentum" : NULL, 500, share));
        CHECK(outcome.verdict == CAROM_VERDICT_CONVERGED && outcome.overflow == 0);
        CHECK(k & 4 ? outcome.colours == p.view.count : outcome.colours < 16);
        double scale = 0;
        for (size_t row = 0; row < p.view.count; row++)
            scale = fmax(scale, -p.q[row * p.d]);
        CHECK(outcome.residual_scale == scale);
        expect_law(4 * share * scale);
    }
}

TEST(each_contact_takes_the_lowest_colour_that_no_coupled_one_has)
{
    static struct planned_row rows[MOST];
    static size_t colour[MOST];
    random_problem(1, 2, 300, 6);
    const size_t colours = solved(solver_for(CAROM_FLOAT, NULL, 0, 0)).colours;
    solver_planned_rows(shared_solver(), rows);
    for (size_t row = 0; row < p.view.count; row++) {
        uint64_t taken = 0;
        for (size_t i = 0; i <= row; i++)
            for (int block = p.starts[i]; block < p.starts[i + 1]; block++) {
                const size_t j = (size_t)p.columns[block];
                taken |= (i == row ? j < row : j == row) ? 1ull << colour[i == row ? j : i] : 0;
            }
        colour[row] = (size_t)__builtin_ctzll(~taken);
        struct range slots;
        CHECK(colour[row] < colours && solver_batch(shared_solver(), colour[row], &slots) &&
              slots.begin <= rows[row].slot && rows[row].slot < slots.end);
    }
}

/* The last size has a colour that is long enough for threads to share. */
TEST(every_kernel_and_count_of_threads_gives_the_same_bits)
{
    static const size_t counts[] = {0, 1, 7, 33, MOST};
    static struct problem first;
    for (size_t k = 0; k < 4 * COUNT_OF(counts); k++) {
        random_problem(k, k & 1 ? 3 : 2, counts[k / 4], k / 4 == 3 ? 20 : 0.5);
        carom_solver *solver =
            solver_for(k & 2 ? CAROM_DOUBLE : CAROM_FLOAT, k % 3 ? "momentum" : NULL, 19, 1e-30);
        const carom_outcome expected = solved(solver);
        first = p;
        const struct kernel *kernel;
        EACH_EXACT_KERNEL (kernel) {
            for (int threads = 1; threads <= 3 && !kernel->experiment; threads += 2) {
                solver_use(solver, (struct variant){kernel, schedule_named("tiled"), threads});
                const carom_outcome outcome = solved(solver);
                CHECK(strcmp(outcome.schedule, "colour") == 0);
                CHECK(outcome.sweeps == expected.sweeps && outcome.residual == expected.residual);
                for (size_t at = 0; at < p.view.count * p.d; at++)
                    EXPECT(p.r[at] == first.r[at] && p.u[at] == first.u[at] &&
                               (p.r[at] != 0 || !signbit(p.r[at])),
                           "problem %zu differs on %s with %d threads", k, kernel->name, threads);
            }
        }
    }
}

/* Both forms are rounded to floats, and a general contact's constants are a few roundings off. */
TEST(the_residual_and_its_scale_are_those_of_the_bodies)
{
    static const char *const recipes[] = {"pile:200", "bricks:200", "spheres:200", "boxes:200"};
    carom_set_measures(shared_solver(), CAROM_MEASURE_RESIDUAL | CAROM_MEASURE_SCALE);
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        carom_outcome outcomes[2];
        for (int local = 0; local < 2; local++) {
            char recipe[64];
            struct set set;
            snprintf(recipe, sizeof recipe, "%s,local=%d", recipes[k], local);
            generate_or_fail(&set, recipe);
            checksum_of(&set, with_sweeps(0), (struct variant){.threads = 1}, &outcomes[local]);
            set_release(&set);
        }
        const double scale = outcomes[0].residual_scale;
        CHECK(scale > 0 && outcomes[0].residual > 0);
        EXPECT_NEAR(outcomes[1].residual_scale, scale, 1e-5 * scale);
        EXPECT_NEAR(outcomes[1].residual, outcomes[0].residual, 1e-4 * scale);
    }
    carom_set_measures(shared_solver(), 0);
}

TEST(a_warm_start_in_place_carries_the_sweeps_on)
{
    static struct problem whole;
    random_problem(2, 3, 40, 8);
    solved(solver_for(CAROM_FLOAT, NULL, 3, 0));
    whole = p;
    carom_solver *solver = solver_for(CAROM_FLOAT, NULL, 1, 0);
    p.view.out_r = (carom_output)CAROM_ARRAY(p.warm);
    solved(solver);
    CHECK(p.warm[0] != whole.r[0] || p.warm[3] != whole.r[3]);
    for (int k = 0; k < 2; k++)
        EXPECT_OK(solver, carom_solve_local(solver, &p.view, NULL));
    for (size_t k = 0; k < 3 * p.view.count; k++)
        CHECK(p.warm[k] == whole.r[k] && p.u[k] == whole.u[k]);
}

TEST(where_nothing_approaches_a_relative_tolerance_drops_the_warm_start)
{
    begin_problem(2);
    add_block(0, 1);
    end_row(1, 2, 3);
    p.warm[0] = 5;
    const carom_outcome outcome = solved(solver_for(CAROM_FLOAT, "momentum", 100, 1e-3));
    CHECK(outcome.converged && outcome.sweeps == 0 && p.r[0] == 0 && p.u[0] == 2 && p.u[1] == 3);
}

TEST(columns_may_have_any_type_and_stride)
{
    const uint8_t starts[] = {0, 1, 2};
    const int64_t columns[] = {1, 0};
    const float entries[] = {2, 0, 0, 2, 4, 0, 0, 4}, friction = 0.5f;
    const int16_t q = -8;
    struct {
        float r;
        char other;
    } out[4];
    begin_problem(2);
    p.view = (carom_local_problem){sizeof p.view,
                                   2,
                                   2,
                                   CAROM_ARRAY(starts),
                                   {columns + 1, -8, CAROM_INT64},
                                   CAROM_ARRAY(entries),
                                   CAROM_SHARED(&q),
                                   CAROM_SHARED(&friction),
                                   .out_r = CAROM_MEMBER(out, r)};
    solved(solver_for(CAROM_DOUBLE, NULL, 1, 0));
    CHECK(out[0].r == 4 && out[1].r == 2 && out[2].r == 2 && out[3].r == 1);
}

/* A light body between a wall and a body of that inverse mass, which comes at it. */
static void squeeze(size_t dimensions, double inv_mass)
{
    begin_problem(dimensions);
    add_block(0, 1);
    add_block(1, -1);
    end_row(0.5, 0, 0);
    add_block(0, -1);
    add_block(1, 1 + inv_mass);
    end_row(0.5, -1, 0);
}

TEST(a_body_between_closing_walls_diverges_and_one_under_a_heavy_load_does_not)
{
    for (size_t k = 0; k < 8; k++) {
        carom_solver *solver =
            solver_for(k & 1 ? CAROM_DOUBLE : CAROM_FLOAT, k & 2 ? "momentum" : NULL, 2000, 1e-3);
        squeeze(k & 4 ? 3 : 2, 0);
        const carom_outcome outcome = solved(solver);
        EXPECT(outcome.verdict == CAROM_VERDICT_DIVERGING && outcome.growing_contact < 2,
               "run %zu is %s", k, carom_verdict_name(outcome.verdict));
        for (int power = 8; power <= (k & 1 ? 40 : 16); power += 4) {
            squeeze(k & 4 ? 3 : 2, ldexp(1, -power));
            EXPECT(solved(solver).verdict != CAROM_VERDICT_DIVERGING, "run %zu at 2^%d", k, power);
        }
    }
}

/* The nearest float to 1/3 leaves u at 3e-8, which rounds to 0 in floats. */
TEST(a_tolerance_that_floats_only_seem_to_meet_is_a_stall)
{
    for (size_t k = 0; k < 4; k++) {
        begin_problem(k & 1 ? 3 : 2);
        add_block(0, 3);
        end_row(0.5, -1, 0);
        const char *method = k & 2 ? "momentum" : NULL;
        const carom_outcome outcome = solved(solver_for(CAROM_FLOAT, method, 2000, 1e-9));
        CHECK(p.u[0] == 0 && outcome.verdict == CAROM_VERDICT_STALLED);
        EXPECT_NEAR(outcome.residual, 3 * p.r[0] - 1, 1e-12);
        CHECK(solved(solver_for(CAROM_FLOAT, method, 2000, 1e-7)).converged);
        CHECK(solved(solver_for(CAROM_DOUBLE, method, 2000, 1e-9)).converged);
    }
}

static void expect_refusal(carom_status found, carom_status status, const char *column, size_t row,
                           const char *words)
{
    const carom_error *error = carom_last_error(shared_solver());
    EXPECT(found == status && strcmp(error->column, column) == 0 && error->row == row &&
               strstr(error->message, words),
           "wanted \"%s\" at %s, and got %d: %s", words, column, found, error->message);
    for (size_t k = 0; k < p.view.count * p.d && k < COUNT_OF(p.r); k++)
        CHECK(p.r[k] == untouched && p.u[k] == untouched);
}

/* Row k has the blocks 3k - 1 to 3k + 1, but for the first and the last. */
static void chain(size_t dimensions, size_t count)
{
    begin_problem(dimensions);
    for (size_t row = 0; row < count; row++) {
        for (size_t column = row > 0 ? row - 1 : 0; column <= row + 1 && column < count; column++)
            add_block(column, column == row ? 2 : -1);
        end_row(0.5, -1, 1);
    }
}

TEST(a_bad_value_is_named_by_its_first_contact_and_nothing_is_written)
{
    enum { ROW = 700, OWN = 9 * 3 * ROW, AT = 3 * ROW };
    const struct {
        double *where, value;
        const char *column, *words;
    } faults[] = {
        {&p.entries[OWN], 0, "entries", "diagonal is 0 along the normal"},
        {&p.entries[OWN], -1, "entries", "diagonal is -1 along the normal"},
        {&p.entries[OWN], 1e-40, "entries", "at least 1.2e-38 in single precision"},
        {&p.entries[OWN + 8], -2, "entries", "diagonal is -2 along a tangent"},
        {&p.entries[OWN + 9 + 5], NAN, "entries", "column 701 has nan at (1, 2)"},
        {&p.entries[OWN - 9], 1e39, "entries", "column 699 has 1e+39 at (0, 0)"},
        {&p.q[AT], INFINITY, "q", "q has inf along the normal"},
        {&p.warm[AT + 2], NAN, "r", "r has nan along a tangent"},
        {&p.friction[ROW], -1, "friction", "problem row 700: friction is -1; it must be 0 or more"},
        {&p.friction[ROW], NAN, "friction", "friction is nan"},
    };
    carom_solver *solver = solver_for(CAROM_FLOAT, NULL, 2, 0);
    for (size_t k = 0; k < COUNT_OF(faults); k++) {
        solver_use(solver, (struct variant){.threads = 1 + (int)k % 3});
        chain(3, MOST);
        *faults[k].where = faults[k].value;
        p.friction[MOST - 1] = -5;
        expect_refusal(plan_and_solve(solver, NULL), CAROM_BAD_VALUE, faults[k].column, ROW,
                       faults[k].words);
    }
}

TEST(tangents_that_cannot_move_are_refused_only_with_friction)
{
    carom_solver *solver = solver_for(CAROM_FLOAT, NULL, 8, 1e-6);
    for (size_t d = 2; d <= 3; d++) {
        begin_problem(d);
        add_block(0, 0)[0] = 2;
        end_row(0.5, -1, 1);
        expect_refusal(plan_and_solve(solver, NULL), CAROM_BAD_VALUE, "entries", 0,
                       "diagonal is 0 along a tangent");
        p.friction[0] = 0;
        CHECK(solved(solver).converged && p.r[0] == 0.5 && p.r[1] == 0 && p.u[1] == 1);
    }
    p.friction[0] = 0.5;
    p.entries[8] = 1;
    CHECK(solved(solver).converged && p.r[1] == -0.25);
}

TEST(a_bad_pattern_is_refused_by_the_plan_and_a_changed_one_by_the_solve)
{
    const struct {
        int *where, value;
        size_t row;
        const char *column, *words;
    } faults[] = {
        {&p.starts[0], 1, 0, "starts", "the first must be 0"},
        {&p.starts[3], 4, 2, "starts", "goes from 5 to 4"},
        {&p.starts[5], -1, 4, "starts", "goes from 11 to -1"},
        {&p.starts[5], 1 << 30, 4, "starts", "at most the 5 contacts"},
        {&p.columns[7], 5, 2, "block_columns", "column 5, but there are 5 contacts"},
        {&p.columns[5], -1, 2, "block_columns", "column -1"},
        {&p.columns[7], 2, 2, "block_columns", "goes from 2 to 2"},
        {&p.columns[12], 2, 4, "block_columns", "goes from 3 to 2"},
        {&p.starts[5], 12, 4, "block_columns", "no block on its diagonal"},
    };
    carom_solver *solver = solver_for(CAROM_FLOAT, NULL, 2, 0);
    for (size_t k = 0; k < COUNT_OF(faults); k++) {
        chain(2, 5);
        EXPECT_OK(solver, carom_plan_local(solver, &p.view));
        *faults[k].where = faults[k].value;
        expect_refusal(carom_solve_local(solver, &p.view, NULL), CAROM_STALE_PLAN,
                       k == COUNT_OF(faults) - 1 ? "starts" : faults[k].column, faults[k].row,
                       "call carom_plan_local again");
        expect_refusal(carom_plan_local(solver, &p.view), CAROM_BAD_VALUE, faults[k].column,
                       faults[k].row, faults[k].words);
        expect_refusal(carom_solve_local(solver, &p.view, NULL), CAROM_STALE_PLAN, "", CAROM_NO_ROW,
                       "the latest plan failed");
    }
}

#define EXPECT_REFUSED(change, status, column, words)                                              \
    do {                                                                                           \
        chain(2, 5);                                                                               \
        EXPECT_OK(solver, carom_plan_local(solver, &p.view));                                      \
        change;                                                                                    \
        expect_refusal(carom_solve_local(solver, &p.view, NULL), status, column, CAROM_NO_ROW,     \
                       words);                                                                     \
    } while (0)

TEST(bad_arguments_and_stale_plans_are_named)
{
    carom_solver *solver = solver_for(CAROM_FLOAT, NULL, 2, 0);
    const carom_status bad = CAROM_BAD_ARGUMENT, stale = CAROM_STALE_PLAN;
    EXPECT_REFUSED(p.view.size = 8, bad, "size", "sizeof");
    EXPECT_REFUSED(p.view.dimensions = 5, bad, "dimensions", "2 or 3");
    EXPECT_REFUSED(p.view.count = CAROM_MAX_ROWS + 1, bad, "count", "the limit");
    EXPECT_REFUSED(p.view.starts.type = CAROM_FLOAT, bad, "starts", "integer");
    EXPECT_REFUSED(p.view.block_columns.data = NULL, bad, "block_columns", "missing");
    EXPECT_REFUSED(p.view.entries.data = NULL, bad, "entries", "missing");
    EXPECT_REFUSED(p.view.q.data = NULL, bad, "q", "missing");
    EXPECT_REFUSED(p.view.out_u.stride = 0, bad, "out_u", "overlap");
    EXPECT_REFUSED(p.view.out_r.data = p.view.out_u.data = NULL, bad, "out_r", "missing");
    EXPECT_REFUSED(p.view.count = 4, stale, "count", "had 5 in 2D");
    EXPECT_REFUSED(p.view.dimensions = 3, stale, "dimensions", "had 5 in 2D");
    EXPECT_REFUSED(carom_set_precision(solver, CAROM_DOUBLE), stale, "", "precision changed");
    EXPECT_REFUSED(carom_set_ordering(solver, "hashed"), stale, "", "ordering changed");
    EXPECT_ERROR(solver, carom_plan_local(solver, &p.view), CAROM_UNAVAILABLE, "ordering hashed");
    EXPECT_ERROR(solver, carom_plan_local(solver, NULL), bad, "null");
    carom_set_ordering(solver, NULL);
    const struct kernel *kernel;
    EACH_KERNEL (kernel) {
        solver_use(solver, (struct variant){kernel});
        if (kernel->experiment)
            EXPECT_ERROR(solver, carom_plan_local(solver, &p.view), CAROM_UNAVAILABLE,
                         "no local problems");
    }
}

TEST(plans_for_bodies_and_for_local_problems_undo_each_other)
{
    carom_solver *solver = new_solver((struct variant){.threads = 1}, NULL);
    struct engine_world world = random_world(1, 30, 60, 3, true, false), again = copy_world(&world);
    chain(3, 9);
    EXPECT_OK(solver, solve_world(solver, &world, NULL));
    EXPECT_ERROR(solver, carom_solve_local(solver, &p.view, NULL), CAROM_STALE_PLAN, "for bodies");
    solved(solver);
    const double first = p.r[4];
    EXPECT_ERROR(solver,
                 carom_solve(solver, &(carom_bodies){sizeof(carom_bodies)},
                             &(carom_contacts){sizeof(carom_contacts)}, NULL),
                 CAROM_STALE_PLAN, "for a local problem");
    EXPECT_OK(solver, solve_world(solver, &again, NULL));
    CHECK(worlds_are_identical(&world, &again));
    EXPECT_OK(solver, carom_reset(solver, 2) || carom_advance(solver, 0.01, NULL, NULL));
    solved(solver);
    CHECK(p.r[4] == first);
    EXPECT_OK(solver, carom_advance(solver, 0.01, NULL, NULL));
    EXPECT_ERROR(solver, carom_solve_local(solver, &p.view, NULL), CAROM_STALE_PLAN, "for bodies");
    release_world(&world);
    release_world(&again);
    carom_destroy(solver);
}

/* Left to itself, the law would turn the infinite impulse into 0 at every other sweep. */
TEST(an_overflow_is_an_error_after_any_count_of_sweeps)
{
    for (int k = 0; k < 8; k++) {
        begin_problem(k & 4 ? 3 : 2);
        add_block(0, 1);
        end_row(0, -1, 0);
        add_block(1, 1e-30);
        end_row(0, -1e30, 0);
        carom_solver *solver = solver_for(CAROM_FLOAT, NULL, 1 + k % 2, k & 2 ? 1e-3 : 0);
        expect_refusal(plan_and_solve(solver, NULL), CAROM_OVERFLOW, "", 1, "single precision");
    }
    float narrow[6];
    p.view.out_r = (carom_output)CAROM_ARRAY(narrow);
    expect_refusal(plan_and_solve(solver_for(CAROM_DOUBLE, NULL, 1, 0), NULL), CAROM_OVERFLOW,
                   "out_r", 1, "1e+60, which is too large for a float");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lone_contacts_open_stick_and_slide),
        cmocka_unit_test(both_methods_meet_the_law_in_both_spaces_and_precisions),
        cmocka_unit_test(each_contact_takes_the_lowest_colour_that_no_coupled_one_has),
        cmocka_unit_test(every_kernel_and_count_of_threads_gives_the_same_bits),
        cmocka_unit_test(the_residual_and_its_scale_are_those_of_the_bodies),
        cmocka_unit_test(a_warm_start_in_place_carries_the_sweeps_on),
        cmocka_unit_test(where_nothing_approaches_a_relative_tolerance_drops_the_warm_start),
        cmocka_unit_test(columns_may_have_any_type_and_stride),
        cmocka_unit_test(a_body_between_closing_walls_diverges_and_one_under_a_heavy_load_does_not),
        cmocka_unit_test(a_tolerance_that_floats_only_seem_to_meet_is_a_stall),
        cmocka_unit_test(a_bad_value_is_named_by_its_first_contact_and_nothing_is_written),
        cmocka_unit_test(tangents_that_cannot_move_are_refused_only_with_friction),
        cmocka_unit_test(a_bad_pattern_is_refused_by_the_plan_and_a_changed_one_by_the_solve),
        cmocka_unit_test(bad_arguments_and_stale_plans_are_named),
        cmocka_unit_test(plans_for_bodies_and_for_local_problems_undo_each_other),
        cmocka_unit_test(an_overflow_is_an_error_after_any_count_of_sweeps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
