/* Bad input on one rank gives every rank the same error, writes nothing, and leaves solvers that
 * work. The ranks' transport ends the program if they would hang. */
#include "partition.h"
#include "sets_3d.h"

/* The linker sends the library's allocations here. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__wrap_aligned_alloc(size_t alignment, size_t size);
static _Thread_local long allocations_before_failure = -1;

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return allocations_before_failure-- == 0 ? NULL : __real_aligned_alloc(alignment, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

enum { RANKS = 3, EVERY_RANK = -1, MOST_FAULTS = 100, MOST_ROWS = 8192, PAINT = 0xff };

static const struct variant one_thread = {.threads = 1};

static struct settings briefest(void)
{
    struct settings settings = with_sweeps(1);
    settings.step.substeps = 1;
    return settings;
}

static carom_status plan(const struct dealt *dealt)
{
    return carom_plan(dealt->solver, &dealt->bodies, &dealt->contacts);
}

static carom_status solve_or_step(const struct dealt *dealt)
{
    return dealt->dt == 0
               ? carom_solve(dealt->solver, &dealt->bodies, &dealt->contacts, NULL)
               : carom_step(dealt->solver, &dealt->bodies, &dealt->contacts, dealt->dt, NULL, NULL);
}

static uint64_t take_output(carom_output output, size_t rows, uint64_t hash)
{
    unsigned char *bytes = output.data;
    for (size_t k = 0; bytes && k < rows * (size_t)output.stride; k++) {
        hash = 31 * hash + (bytes[k] ^ PAINT);
        bytes[k] = PAINT;
    }
    return hash;
}

/* A hash of what has been written since the last time, which is 0 if nothing has. */
static uint64_t take_outputs(const struct dealt *dealt)
{
    uint64_t hash = 0;
#define OF_BODIES(constant, member)                                                                \
    hash = take_output(dealt->bodies.member, dealt->bodies.count, hash);
#define OF_CONTACTS(constant, member)                                                              \
    hash = take_output(dealt->contacts.member, dealt->contacts.count, hash);
    EACH_BODY_OUTPUT(OF_BODIES)
    EACH_CONTACT_OUTPUT(OF_CONTACTS)
    return hash;
}

/* ---- Faults, which the same solvers meet one after another ---- */

struct sighting {
    carom_status status;
    int rank;
    size_t row;
    char column[32], message[512];
    bool has_written, recovers;
};

struct fault {
    /* Both run on that rank alone. The first changes a copy of its structs, or its solver, and the
     * second replaces its call. */
    int rank;
    void (*spoil)(struct dealt *dealt, struct fault *fault);
    carom_status (*call)(const struct dealt *dealt);
    size_t member, row; /* where a column is in struct dealt, and a row of it */
    double value;
    bool is_in_plan, spoils_plan;

    carom_status status;
    bool names_row, may_blame_another;
    const char *column;
    char words[160];

    struct sighting seen[RANKS];
};

#define MEMBER(member) offsetof(struct dealt, member)

struct faults {
    const struct set *set;
    struct settings settings;
    struct variant variant;
    size_t added, count;
    struct fault each[MOST_FAULTS];
    atomic_bool has_loaded_by_tile;
};

static struct faults faults;

static void add(struct fault fault)
{
    CHECK(faults.added < MOST_FAULTS);
    faults.each[faults.added++] = fault;
}

static void meet_fault(const struct dealt *dealt, struct fault *fault, uint64_t result)
{
    struct sighting *seen = &fault->seen[dealt->rank];
    struct dealt spoilt = *dealt;
    const bool is_here = fault->rank == dealt->rank || fault->rank == EVERY_RANK;
    if (is_here && fault->spoil)
        fault->spoil(&spoilt, fault);
    seen->status = (is_here && fault->call ? fault->call
                    : fault->is_in_plan    ? plan
                                           : solve_or_step)(&spoilt);
    const carom_error *error = carom_last_error(dealt->solver);
    seen->rank = error->rank;
    seen->row = error->row;
    snprintf(seen->column, sizeof seen->column, "%s", error->column);
    snprintf(seen->message, sizeof seen->message, "%s", error->message);
    seen->has_written = take_outputs(dealt) != 0;

    use_settings(dealt->solver, faults.set, faults.settings);
    solver_use(dealt->solver, faults.variant);
    carom_set_world(dealt->solver, CAROM_NO_WORLD);
    carom_set_measures(dealt->solver,
                       CAROM_MEASURE_RESIDUAL | CAROM_MEASURE_ENERGY | CAROM_MEASURE_SCALE);
    if (fault->is_in_plan || fault->spoils_plan)
        plan(dealt);
    seen->recovers = solve_or_step(dealt) == CAROM_OK && take_outputs(dealt) == result;
}

static void meet_faults(struct dealt *dealt, void *context)
{
    (void)context;
    solve_or_step(dealt);
    const uint64_t result = take_outputs(dealt);
    if (dealt->solver->state.load_rows)
        faults.has_loaded_by_tile = true;
    for (size_t k = 0; k < faults.count; k++)
        meet_fault(dealt, &faults.each[k], result);
}

static void expect_error(const struct fault *fault, size_t index)
{
    const struct sighting *first = fault->seen;
    char place[32];
    snprintf(place, sizeof place, "rank %d: ", first->rank);
#define HOLDS(condition)                                                                           \
    EXPECT(condition, "%s, fault %zu, of rank %d and row %zu: not %s, after \"%s\"",               \
           faults.set->label, index, fault->rank, fault->row, #condition, seen->message)
    for (const struct sighting *seen = first; seen < first + RANKS; seen++) {
        HOLDS(seen->status == fault->status);
        HOLDS(strstr(seen->message, fault->words));
        HOLDS(strcmp(seen->message, first->message) == 0 && seen->rank == first->rank);
        HOLDS(!fault->column || strcmp(seen->column, fault->column) == 0);
        HOLDS(!fault->names_row || seen->row == fault->row);
        HOLDS(seen->recovers);
        if (fault->status == CAROM_OK)
            continue;
        HOLDS(fault->may_blame_another || seen->rank == fault->rank);
        HOLDS(strncmp(seen->message, place, strlen(place)) == 0);
        HOLDS(!seen->has_written);
    }
}

/* It takes those that were added. */
static void expect_errors(const struct set *set, struct settings settings, enum dealing dealing,
                          struct variant variant)
{
    faults.count = faults.added;
    faults.added = 0;
    CHECK(faults.count > 0);
    faults.set = set;
    faults.settings = settings;
    faults.settings.ordering = &ordering_hashed;
    faults.variant = variant;
    faults.has_loaded_by_tile = false;
    expect_bits_of_one_process(
        set, settings, (struct trial){RANKS, dealing, variant, .before_solve = meet_faults});
    for (size_t k = 0; k < faults.count; k++)
        expect_error(&faults.each[k], k);
}

static void expect_errors_in(const char *recipe, enum dealing dealing)
{
    struct set set;
    generate_or_fail(&set, recipe);
    expect_errors(&set, briefest(), dealing, one_thread);
    set_release(&set);
}

static carom_column *column_of(struct dealt *dealt, const struct fault *fault)
{
    return (carom_column *)((char *)dealt + fault->member);
}

static size_t rows_of(const struct dealt *dealt, const struct fault *fault)
{
    return fault->member < MEMBER(contacts) ? dealt->bodies.count : dealt->contacts.count;
}

/* In a copy of the column. The row wraps round. */
static void put_value(struct dealt *dealt, struct fault *fault)
{
    static double reals[MOST_ROWS];
    static int64_t integers[MOST_ROWS];
    carom_column *column = column_of(dealt, fault);
    const bool is_real = type_is_real(column->type);
    const size_t rows = rows_of(dealt, fault);
    if (rows == 0 || rows > MOST_ROWS)
        abort();
    fault->row %= rows;
    for (size_t row = 0; row < rows; row++) {
        reals[row] = row == fault->row ? fault->value : column_value(column, row);
        integers[row] = is_real ? 0 : (int64_t)reals[row];
    }
    *column = is_real ? (carom_column)CAROM_ARRAY(reals) : (carom_column)CAROM_ARRAY(integers);
}

static void drop_column(struct dealt *dealt, struct fault *fault)
{
    column_of(dealt, fault)->data = NULL;
}

/* ---- Values ---- */

static void add_nan(int rank, size_t member, const char *column, size_t row)
{
    add((struct fault){rank, put_value, NULL, member, row, NAN, .status = CAROM_BAD_VALUE,
                       .names_row = true, .column = column, .words = "is nan; it must be"});
}

static void add_nans(size_t rows, size_t apart)
{
    for (size_t k = 0; k < rows; k++) {
        const int rank = (int)(k % RANKS);
        add_nan(rank, MEMBER(bodies.vy), "vy", k * apart);
        add_nan(rank, MEMBER(contacts.friction), "friction", k * apart);
    }
    add_nan(1, MEMBER(bodies.inv_mass), "inv_mass", apart);
    add_nan(2, MEMBER(contacts.nx), "nx", apart);
}

/* Most of the bodies have copies, and a third of the contacts change rank. */
TEST(a_nan_is_named_where_the_caller_gave_it)
{
    const char *const recipes[] = {"bricks:120", "pyramid:120", "boxes:120"};
    for (size_t k = 0; k < sizeof recipes / sizeof *recipes; k++) {
        add_nans(18, 5);
        expect_errors_in(recipes[k], DEAL_ROWS);
    }
}

TEST(a_nan_stops_either_schedule_and_the_loading_of_tiles)
{
    const char *const recipes[] = {"chain:6k", "heap:6k"};
    for (size_t k = 0; k < 4; k++) {
        struct set set;
        struct settings settings = with_sweeps(4);
        settings.tolerance = k == 0 ? 1e-9 : 0;
        generate_or_fail(&set, recipes[k / 2]);
        add_nans(6, 577);
        expect_errors(&set, settings, DEAL_SLABS,
                      (struct variant){.schedule = k % 2 ? forced_tiles() : &schedule_colour,
                                       .threads = 1 + (k == 1),
                                       .tile = 256});
        CHECK(k != 1 || faults.has_loaded_by_tile);
        set_release(&set);
    }
}

TEST(a_value_is_quoted_as_the_caller_gave_it)
{
    for (size_t row = 0; row < 8; row++)
        add((struct fault){0, put_value, NULL, MEMBER(contacts.rax), row, 1e300,
                           .status = CAROM_BAD_VALUE, .names_row = true,
                           .words = "rax is 1e+300; it must be finite in single precision"});
    expect_errors_in("bricks:120", DEAL_ROWS);
}

static void put_other_body(struct dealt *dealt, struct fault *fault)
{
    fault->value = 0;
    while (fault->value == column_value(&dealt->contacts.a, fault->row) ||
           fault->value == column_value(&dealt->contacts.b, fault->row))
        fault->value++;
    put_value(dealt, fault);
}

TEST(bad_indices_and_changed_rows_are_named_whether_they_stay_or_leave)
{
    for (size_t k = 0; k < 36; k++) {
        struct fault fault = {(int)(k % RANKS),
                              put_value,
                              NULL,
                              MEMBER(contacts.b),
                              k / 2,
                              k % 4 < 2 ? -1 : 9999,
                              .is_in_plan = k % 2,
                              .status = CAROM_BAD_VALUE,
                              .names_row = true,
                              .column = "b",
                              .words = ", but there are"};
        add(fault);
        fault.spoil = put_other_body;
        fault.status = CAROM_STALE_PLAN;
        strcpy(fault.words, "when planned; call carom_plan again");
        if (!fault.is_in_plan)
            add(fault);
    }
    expect_errors_in("pyramid:120", DEAL_ROWS);
}

TEST(a_result_that_overflows_on_one_rank_is_written_on_none)
{
    for (int steps = 0; steps < 2; steps++) {
        for (int rank = 0; rank < RANKS; rank++)
            add((struct fault){rank, put_value, NULL, MEMBER(contacts.rax), 40, 3e38,
                               .status = CAROM_OVERFLOW, .names_row = true,
                               .words = "precision; use units nearer 1"});
        expect_errors_in(steps ? "pyramid:600" : "bricks:600", DEAL_SLABS);
    }
}

static void narrow_one_rank(struct dealt *dealt, void *rank)
{
    static float impulses[MOST_ROWS];
    if (dealt->rank == *(int *)rank)
        dealt->contacts.out_jn = (carom_output)CAROM_ARRAY(impulses);
}

static void narrow_velocities(struct dealt *dealt, struct fault *fault)
{
    static float velocities[MOST_ROWS];
    (void)fault;
    dealt->bodies.out_vx = (carom_output)CAROM_ARRAY(velocities);
}

/* One rank solves all the rows, and only one row's impulse is too large for a float. */
TEST(a_narrow_output_fails_only_for_the_rows_of_its_own_rank)
{
    enum { ROWS = 12, LARGE = 5 };
    const struct body_spec bodies[] = {{.mass = 1, .inertia = INFINITY},
                                       {.mass = 1, .inertia = INFINITY}};
    struct contact_spec contacts[ROWS];
    for (size_t k = 0; k < ROWS; k++)
        contacts[k] = (struct contact_spec){1, 0, .nx = 1, .ray = (float)k, .bias = 1};
    struct set set;
    set_from_specs(&set, bodies, 2, contacts, ROWS, true);
    CHECK(set_widen(&set));
    reals_put(set.contact[CONTACT_BIAS], LARGE, -1e60);
    for (uint64_t seed = 0; seed < 4; seed++) {
        int failures = 0;
        for (int rank = 0; rank < RANKS; rank++) {
            struct solution solution;
            const struct trial_result result = run_trial(
                &set, with_sweeps(2),
                (struct trial){RANKS, DEAL_ROWS, one_thread, seed, NULL, narrow_one_rank, &rank},
                &solution);
            solution_release(&solution);
            failures += result.status != CAROM_OK;
            EXPECT(result.status == CAROM_OK ||
                       (result.status == CAROM_OVERFLOW && result.error_rank == rank &&
                        result.error_row == LARGE &&
                        strstr(result.message, "out_jn would be 5e+59")),
                   "%s", result.message);
        }
        CHECK(failures == 1);
    }
    add((struct fault){2, narrow_velocities, .status = CAROM_OVERFLOW, .column = "out_vx",
                       .words = "too large for a float"});
    expect_errors(&set, with_sweeps(2), DEAL_ROWS, one_thread);
    set_release(&set);
}

/* ---- A contact given twice ---- */

/* `to` becomes `from` as a ghost pair would give it, or else its exact copy. */
static void repeat_row(struct set *set, size_t from, size_t to, bool reverses)
{
    const struct space *space = set_space(set);
    set->a[to] = (reverses ? set->b : set->a)[from];
    set->b[to] = (reverses ? set->a : set->b)[from];
#define COPY(column, opposite, sign)                                                               \
    if (reals_present(set->contact[column]))                                                       \
    reals_put(set->contact[column], to,                                                            \
              reverses ? 0 + (sign)*set_contact_value(set, opposite, from)                         \
                       : set_contact_value(set, column, from))
    COPY(CONTACT_SEPARATION, CONTACT_SEPARATION, 1);
    COPY(CONTACT_BIAS, CONTACT_BIAS, 1);
    COPY(CONTACT_RA, CONTACT_RB, 1);
    COPY(CONTACT_RB, CONTACT_RA, 1);
    for (size_t axis = 0; axis < space->dimensions; axis++) {
        COPY(space->normal[axis], space->normal[axis], -1);
        COPY(space->arm_a[axis], space->arm_b[axis], 1);
        COPY(space->arm_b[axis], space->arm_a[axis], 1);
    }
}

struct twins {
    size_t whole_rows[2];
    struct given_row given[2];
};

static void find_twins(struct dealt *dealt, void *context)
{
    struct twins *twins = context;
    for (size_t row = 0; row < dealt->contacts.count; row++)
        for (size_t k = 0; k < 2; k++)
            if (dealt->contact_rows[row] == twins->whole_rows[k])
                twins->given[k] = (struct given_row){dealt->rank, row};
}

TEST(a_contact_given_twice_is_refused_on_any_partition)
{
    const char *const recipes[] = {"hex:300", "pyramid:300", "spheres:300", "boxes:300"};
    size_t parted = 0, together = 0;
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct set set;
        struct solution solution;
        struct twins twins = {.whole_rows = {7 * seed, 299 - seed}};
        const bool reverses = seed / 4 % 2;
        generate_or_fail(&set, recipes[seed % 4]);
        CHECK(seed % 5 || set_widen(&set));
        repeat_row(&set, twins.whole_rows[0], twins.whole_rows[1], reverses);
        const struct reals gaps = set.contact[CONTACT_SEPARATION];
        if (reverses && reals_present(gaps))
            reals_put(gaps, 7 * seed, reals_at(gaps, 7 * seed) + FLT_EPSILON / 4);
        const struct trial trial = {seed % 7 ? RANKS : 1, seed % 3 ? DEAL_ROWS : DEAL_SLABS,
                                    one_thread,           seed,
                                    find_twins,           .context = &twins};
        const struct trial_result result = run_trial(&set, briefest(), trial, &solution);
        const bool first_is_blamed = result.error_row == twins.whole_rows[0];
        const struct given_row blamed = twins.given[!first_is_blamed],
                               other = twins.given[first_is_blamed];
        char expected[200];
        snprintf(expected, sizeof expected,
                 "rank %d: contacts row %zu: it is the same contact as row %zu on rank %d%s; give "
                 "each contact only once",
                 blamed.rank, blamed.row, other.row, other.rank,
                 reverses ? ", with a and b swapped" : "");
        EXPECT(result.status == CAROM_BAD_VALUE && strcmp(result.message, expected) == 0,
               "%s: \"%s\", and not \"%s\"", set.label, result.message, expected);
        ++*(blamed.rank == other.rank ? &together : &parted);
        solution_release(&solution);
        set_release(&set);
    }
    CHECK(parted > 4 && together > 4);
}

/* Each of these rows differs from another in one column, by the least that it can. */
TEST(rows_that_differ_in_any_of_their_geometry_are_two_contacts)
{
    for (unsigned traits = 0; traits < 4; traits++) {
        struct set set;
        random_set_3d(&set, 1, 40, 80,
                      (traits & 1 ? WITH_ARMS : 0) | (traits & 2 ? WITH_DOUBLES : 0));
        size_t row = 0;
        EACH_COLUMN (k, NORMAL_COLUMNS | COLUMN(CONTACT_BIAS) |
                            (traits & 1 ? ARM_COLUMNS : ROUND_COLUMNS)) {
            for (int reverses = 0; reverses < 2; reverses++, row += 2) {
                repeat_row(&set, row, row + 1, reverses);
                const double value = set_contact_value(&set, k, row);
                reals_put(set.contact[k], row,
                          traits & 2 ? nextafter(value, 9) : nextafterf((float)value, 9));
            }
        }
        /* And these in which body is a. */
        repeat_row(&set, row, row + 1, false);
        set.a[row] = set.b[row + 1];
        set.b[row] = set.a[row + 1];
        expect_bits_of_one_process(&set, briefest(),
                                   (struct trial){RANKS, DEAL_ROWS, one_thread, traits});
        set_release(&set);
    }
    struct set set;
    generate_or_fail(&set, "heap:60");
    repeat_row(&set, 0, 1, false);
    reals_put(set.contact[CONTACT_SEPARATION], 1,
              set_contact_value(&set, CONTACT_SEPARATION, 0) + 1e-4);
    expect_bits_of_one_process(&set, briefest(), (struct trial){RANKS, DEAL_ROWS, one_thread});
    set_release(&set);
}

/* ---- Copies and ids ---- */

/* The last body that a lower rank also has, and that is fixed or not as the fault's row says. */
static void choose_copy(const struct dealt *dealt, struct fault *fault)
{
    const uint8_t wanted = BODY_IS_SHARED | BODY_IS_COPY | (fault->row ? 0 : BODY_IS_EXCHANGED);
    for (size_t row = 0; row < dealt->bodies.count; row++)
        if (dealt->solver->domain.sharing.flags[row] == wanted)
            fault->row = row;
}

static void change_copy(struct dealt *dealt, struct fault *fault)
{
    choose_copy(dealt, fault);
    const double old = column_value(column_of(dealt, fault), fault->row);
    const bool is_single = faults.set->precision == PRECISION_SINGLE;
    const int digits = is_single ? 9 : 17;
    fault->value = is_single ? nextafterf((float)old, INFINITY) : nextafter(old, INFINITY);
    snprintf(fault->words, sizeof fault->words,
             "%s is %.*g, but is %.*g on rank 1; all copies of the body with id %zu must",
             fault->column, digits, fault->value, digits, old, dealt->body_rows[fault->row]);
    put_value(dealt, fault);
}

TEST(copies_that_differ_in_any_column_are_refused)
{
    for (unsigned traits = 0; traits < 2; traits++) {
        struct set set;
        random_set_3d(&set, 3, 30, 150, traits ? WITH_ARMS | WITH_TENSORS | WITH_DOUBLES : AS_STEP);
#define ADD(constant, member, range)                                                               \
    for (size_t is_fixed = 0; is_fixed < 2 && reals_present(set.body[constant]); is_fixed++)       \
        add((struct fault){2, change_copy, NULL, MEMBER(bodies.member), is_fixed,                  \
                           .status = CAROM_BAD_VALUE, .names_row = true, .column = #member});
        EACH_BODY_COLUMN(ADD)
        expect_errors(&set, briefest(), DEAL_PAIRS, one_thread);
        set_release(&set);
    }
}

static void put_in_fixed_copy(struct dealt *dealt, struct fault *fault)
{
    fault->row = true;
    choose_copy(dealt, fault);
    put_value(dealt, fault);
}

TEST(a_body_that_is_fixed_on_one_rank_only_is_refused)
{
    for (int in_plan = 0; in_plan < 2; in_plan++) {
        add((struct fault){2, put_in_fixed_copy, NULL, MEMBER(bodies.inv_mass), 0, 0.5, in_plan,
                           .status = CAROM_BAD_VALUE, .names_row = true,
                           .words = "inv_mass is 0.5, but is 0 on rank 1"});
        add((struct fault){1, put_in_fixed_copy, NULL, MEMBER(bodies.inv_inertia), 0, 1e-60,
                           in_plan, .status = CAROM_BAD_VALUE, .names_row = true,
                           .words = ", but is 0 on rank 0"});
    }
    /* A plan takes a NaN for a mass that moves, and leaves it to the solve. */
    add((struct fault){1, put_in_fixed_copy, NULL, MEMBER(bodies.inv_mass), 0, NAN, true,
                       .status = CAROM_OK});
    expect_errors_in("hex:600", DEAL_SLABS);
}

TEST(copies_are_compared_in_the_solvers_precision_and_without_the_sign_of_zero)
{
    add((struct fault){2, put_in_fixed_copy, NULL, MEMBER(bodies.vx), 0, -0.0, .status = CAROM_OK});
    add((struct fault){1, put_in_fixed_copy, NULL, MEMBER(bodies.vx), 0, 1e-60,
                       .status = CAROM_OK});
    expect_errors_in("hex:600", DEAL_SLABS);
}

static void repeat_id(struct dealt *dealt, struct fault *fault)
{
    fault->value = column_value(&dealt->bodies.id, 2);
    put_value(dealt, fault);
}

TEST(a_repeated_or_missing_id_is_refused)
{
    for (int k = 0; k < 2 * RANKS; k++) {
        add((struct fault){k % RANKS, repeat_id, NULL, MEMBER(bodies.id), 9, 0, k % 2, true,
                           CAROM_BAD_VALUE, .names_row = true, .column = "id",
                           .words = "as in row 2"});
        add((struct fault){k % RANKS, drop_column, NULL, MEMBER(bodies.id), 0, 0, k % 2, true,
                           CAROM_BAD_ARGUMENT, .column = "id", .words = "id is missing"});
    }
    expect_errors_in("pyramid:120", DEAL_ROWS);
}

/* Only another rank has a world. */
static void take_worlds_id(struct dealt *dealt, struct fault *fault)
{
    if (dealt->rank == 1)
        put_value(dealt, fault);
    else if (dealt->rank == 2)
        carom_set_world(dealt->solver, -1);
}

TEST(no_body_has_the_id_of_a_world)
{
    add((struct fault){EVERY_RANK, take_worlds_id, NULL, MEMBER(bodies.id), 4, -1, true,
                       .status = CAROM_BAD_VALUE, .names_row = true, .may_blame_another = true,
                       .words = "rank 1: bodies row 4: id is -1, which is the world's"});
    add((struct fault){1, put_value, NULL, MEMBER(bodies.id), 4, -1, true, .status = CAROM_OK});
    expect_errors_in("pyramid:120", DEAL_ROWS);
}

/* ---- Calls ---- */

static void set_option(struct dealt *dealt, struct fault *fault)
{
    carom_solver *solver = dealt->solver;
    const struct step_options step = faults.settings.step;
#define OPTION(name, statement)                                                                    \
    if (strncmp(fault->words, name " is", strlen(name " is")) == 0)                                \
    statement
    OPTION("sweeps", carom_set_sweeps(solver, 5));
    OPTION("tolerance", carom_set_tolerance(solver, 0.5));
    OPTION("relative_tolerance", carom_set_relative_tolerance(solver, 0.5));
    OPTION("check_every", carom_set_check_every(solver, 5));
    OPTION("bounce_below", carom_set_bounce_below(solver, -5));
    OPTION("the method", carom_set_method(solver, "momentum"));
    OPTION("measures", carom_set_measures(solver, CAROM_MEASURE_ENERGY));
    OPTION("the precision", carom_set_precision(solver, CAROM_DOUBLE));
    OPTION("the ordering", carom_set_ordering(solver, "greedy"));
    OPTION("dt", dealt->dt = fault->value);
    OPTION("substeps", carom_set_substeps(solver, 5));
    OPTION("hertz", carom_set_softness(solver, 5, step.damping_ratio, step.push_speed));
    OPTION("damping_ratio", carom_set_softness(solver, step.hertz, 5, step.push_speed));
    OPTION("push_speed", carom_set_softness(solver, step.hertz, step.damping_ratio, 5));
    OPTION("bounce_speed", carom_set_bounce_speed(solver, 5));
}

static void add_option(int rank, const char *words, double value, bool spoils_plan)
{
    struct fault fault = {rank,
                          set_option,
                          .value = value,
                          .spoils_plan = spoils_plan,
                          .status = CAROM_BAD_ARGUMENT,
                          .may_blame_another = rank <= 0};
    snprintf(fault.words, sizeof fault.words, "%s", words);
    add(fault);
}

TEST(options_that_differ_are_refused_by_name)
{
    const char *const options[][7] = {
        {"sweeps is 5, but is 1 on rank 0", "tolerance is 0.5, but is 0 on rank 0",
         "relative_tolerance is 0.5", "check_every is 5", "bounce_below is -5",
         "the method is momentum, but is gauss"},
        {"substeps is 5", "hertz is 5", "damping_ratio is 5", "push_speed is 5",
         "bounce_speed is 5"}};
    for (int steps = 0; steps < 2; steps++) {
        for (int k = 0; options[steps][k]; k++)
            add_option(1 + k % 2, options[steps][k], 0, false);
        add_option(0, "measures is", 0, false);
        add_option(2, "the precision is double, but is single on rank 0", 0, true);
        add_option(1, "the ordering is greedy; ranks take only hashed", 0, true);
        if (steps) {
            add_option(2, "dt is 0.5, but is", 0.5, false);
            add_option(1, "dt is nan", NAN, false);
            add_option(EVERY_RANK, "dt is nan; it must be", NAN, false);
        }
        expect_errors_in(steps ? "pyramid:120" : "bricks:120", DEAL_ROWS);
    }
}

TEST(columns_that_differ_are_refused_by_name)
{
    for (int steps = 0; steps < 2; steps++) {
        struct set set;
        struct solution solution;
        struct view view;
        random_set_3d(&set, 1, 12, 16, steps ? AS_STEP : WITH_ARMS | WITH_TENSORS);
        CHECK(solution_create(&solution, &set));
        view_open(&view, &set, &solution, false);
#define DROP(table, member)                                                                        \
    if (view.table.member.data)                                                                    \
        add((struct fault){(int)(faults.added % RANKS), drop_column, NULL, MEMBER(table.member),   \
                           .is_in_plan = faults.added % 2, .status = CAROM_BAD_ARGUMENT,           \
                           .may_blame_another = faults.added % RANKS == 0, .column = #member,      \
                           .words = "is missing"});
#define DROP_OF_BODIES(constant, member, ...) DROP(bodies, member)
#define DROP_OF_CONTACTS(constant, member, ...) DROP(contacts, member)
#define DROP_BODY_OUTPUT(constant, member) DROP(bodies, member)
#define DROP_CONTACT_OUTPUT(constant, member) DROP(contacts, member)
        EACH_BODY_COLUMN(DROP_OF_BODIES)
        EACH_CONTACT_COLUMN(DROP_OF_CONTACTS)
        EACH_BODY_OUTPUT(DROP_BODY_OUTPUT)
        EACH_CONTACT_OUTPUT(DROP_CONTACT_OUTPUT)
        expect_errors(&set, briefest(), DEAL_ROWS, one_thread);
        solution_release(&solution);
        set_release(&set);
    }
}

static carom_status step(const struct dealt *dealt)
{
    return carom_step(dealt->solver, &dealt->bodies, &dealt->contacts, 0.01, NULL, NULL);
}

static carom_status plan_no_bodies(const struct dealt *dealt)
{
    return carom_plan(dealt->solver, NULL, &dealt->contacts);
}

static carom_status solve_no_contacts(const struct dealt *dealt)
{
    return carom_solve(dealt->solver, &dealt->bodies, NULL, NULL);
}

static carom_status solve_for_no_size(const struct dealt *dealt)
{
    return carom_solve(dealt->solver, &dealt->bodies, &dealt->contacts,
                       &(carom_outcome){.size = 0});
}

TEST(other_calls_and_bad_arguments_on_one_rank_fail_on_all)
{
    const carom_status bad = CAROM_BAD_ARGUMENT;
    for (int rank = 0; rank < RANKS; rank++) {
        add((struct fault){rank, .call = step, .status = bad, .may_blame_another = rank == 0,
                           .words = "carom_step"});
        add((struct fault){rank, .call = plan, .spoils_plan = true, .status = bad,
                           .may_blame_another = rank == 0, .words = "carom_plan"});
        add((struct fault){rank, .call = plan_no_bodies, .is_in_plan = true, .status = bad,
                           .words = "bodies: the pointer is null"});
        add((struct fault){rank, .call = solve_no_contacts, .status = bad,
                           .words = "contacts: the pointer is null"});
        add((struct fault){rank, .call = solve_for_no_size, .status = bad,
                           .words = "outcome: size"});
    }
    expect_errors_in("bricks:120", DEAL_ROWS);
}

static void lose_a_row(struct dealt *dealt, struct fault *fault)
{
    size_t *count = (size_t *)((char *)dealt + fault->member);
    snprintf(fault->words, sizeof fault->words, "count is %zu, but was %zu when planned",
             *count - 1, *count);
    --*count;
}

static void change_world(struct dealt *dealt, struct fault *fault)
{
    (void)fault;
    carom_set_world(dealt->solver, -1);
}

/* Its velocity then differs from its copies', but means nothing. */
static void stop_using_a_copy(struct dealt *dealt, struct fault *fault)
{
    static uint8_t used[MOST_ROWS];
    choose_copy(dealt, fault);
    memset(used, 1, sizeof used);
    used[fault->row] = 0;
    dealt->bodies.used = (carom_column)CAROM_ARRAY(used);
    put_value(dealt, fault);
}

TEST(a_plan_that_is_stale_on_one_rank_is_stale_on_all)
{
    for (int rank = 0; rank < RANKS; rank++) {
        add((struct fault){rank, lose_a_row, NULL, MEMBER(contacts.count),
                           .status = CAROM_STALE_PLAN});
        add((struct fault){rank, lose_a_row, NULL, MEMBER(bodies.count),
                           .status = CAROM_STALE_PLAN});
        add((struct fault){rank, change_world, .spoils_plan = true, .status = CAROM_STALE_PLAN,
                           .words = "the world's index changed after the plan"});
    }
    add((struct fault){1, stop_using_a_copy, NULL, MEMBER(bodies.vx), 0, 77,
                       .status = CAROM_STALE_PLAN, .names_row = true,
                       .words = "the body is unused, but was not when planned"});
    expect_errors_in("pyramid:120", DEAL_ROWS);
}

static carom_status step_with_joints(const struct dealt *dealt)
{
    const carom_joints joints = {.size = sizeof joints};
    return carom_step(dealt->solver, &dealt->bodies, &dealt->contacts, dealt->dt, &joints, NULL);
}

static void make_lone_calls(struct dealt *dealt, void *refusals)
{
    carom_solver *solver = dealt->solver;
    const carom_bodies *bodies = &dealt->bodies;
    const carom_contacts *contacts = &dealt->contacts;
    const carom_local_problem problem = {.size = sizeof problem};
    const char *const folder = "/dev/null/none";
    size_t size = 0;
#define REFUSED(call)                                                                              \
    (dealt->rank == 1 && (call) == CAROM_UNAVAILABLE &&                                            \
     strstr(carom_last_error(solver)->message, "cannot span ranks"))
    *(atomic_int *)refusals +=
        REFUSED(carom_begin(solver, bodies, contacts)) +
        REFUSED(carom_begin_step(solver, bodies, contacts, dealt->dt)) +
        REFUSED(carom_plan_local(solver, &problem)) +
        REFUSED(carom_solve_local(solver, &problem, NULL)) +
        REFUSED(carom_capture(solver, bodies, contacts, folder)) +
        REFUSED(carom_capture_step(solver, bodies, contacts, dealt->dt, folder)) +
        REFUSED(carom_capture_advance(solver, dealt->dt, folder)) +
        REFUSED(carom_reset(solver, 2)) + REFUSED(carom_advance(solver, dealt->dt, NULL, NULL)) +
        REFUSED(carom_snapshot(solver, NULL, &size)) +
        REFUSED(carom_restore(solver, &size, sizeof size));
}

TEST(what_cannot_span_ranks_is_refused_and_leaves_the_plan)
{
    struct set set;
    atomic_int refusals = 0;
    generate_or_fail(&set, "pyramid:120");
    expect_bits_of_one_process(&set, briefest(),
                               (struct trial){RANKS, DEAL_ROWS, one_thread,
                                              .before_solve = make_lone_calls,
                                              .context = &refusals});
    EXPECT(refusals == 11, "%d were refused", (int)refusals);
    add((struct fault){1, .call = step_with_joints, .status = CAROM_UNAVAILABLE,
                       .words = "joints cannot span ranks"});
    expect_errors(&set, briefest(), DEAL_ROWS, one_thread);
    set_release(&set);
}

/* ---- No memory ---- */

struct shortage {
    int rank;
    long allocation;
    bool has_come;
    uint64_t results[RANKS];
};

static void begin_shortage(struct dealt *dealt, void *context)
{
    const struct shortage *shortage = context;
    allocations_before_failure = dealt->rank == shortage->rank ? shortage->allocation : -1;
}

static void end_shortage(struct dealt *dealt, void *context)
{
    struct shortage *shortage = context;
    if (dealt->rank == shortage->rank)
        shortage->has_come = allocations_before_failure < 0;
    allocations_before_failure = -1;
    /* The plan is either whole, or stale on every rank. */
    carom_status status = carom_last_error(dealt->solver)->status;
    if (status != CAROM_OK)
        status = solve_or_step(dealt);
    if (status == CAROM_STALE_PLAN && plan(dealt) == CAROM_OK)
        solve_or_step(dealt);
    shortage->results[dealt->rank] = take_outputs(dealt);
}

static void fail_each_allocation(struct set *set, struct settings settings, int rank,
                                 struct trial trial)
{
    struct shortage shortage = {rank, -1, true, {0}}, plenty = shortage;
    trial.before_plan = begin_shortage;
    trial.at_end = end_shortage;
    trial.context = &shortage;
    long failures = 0;
    for (; shortage.has_come; shortage.allocation++) {
        struct solution solution;
        const struct trial_result result = run_trial(set, settings, trial, &solution);
        solution_release(&solution);
        plenty = shortage.allocation < 0 ? shortage : plenty;
        failures += result.status != CAROM_OK;
        EXPECT(result.status == CAROM_OK ||
                   (result.status == CAROM_NO_MEMORY && result.error_rank == rank &&
                    strstr(result.message, "out of memory")),
               "%s, allocation %ld: %s", set->label, shortage.allocation, result.message);
        EXPECT(plenty.results[rank] != 0 &&
                   memcmp(shortage.results, plenty.results, sizeof plenty.results) == 0,
               "%s, allocation %ld: other results after \"%s\"", set->label, shortage.allocation,
               result.message);
    }
    CHECK(failures > 40);
    set_release(set);
}

TEST(no_memory_on_one_rank_fails_a_plan_or_a_solve_on_all)
{
    struct set set;
    struct settings settings = with_sweeps(2);
    settings.method = &method_momentum;
    settings.tolerance = 1e-9;
    random_network(&set, 2, 12, 30, true);
    mix_kinds(&set, 1, 50);
    fail_each_allocation(
        &set, settings, 1,
        (struct trial){2, DEAL_ROWS, {.schedule = forced_tiles(), .threads = 1, .tile = 64}});
}

TEST(no_memory_on_one_rank_fails_a_bouncing_step_on_all)
{
    struct set set;
    random_set_3d(&set, 2, 10, 16, WITH_ARMS | AS_STEP);
    CHECK(reals_present(set.contact[CONTACT_RESTITUTION]));
    fail_each_allocation(&set, briefest(), 1, (struct trial){2, DEAL_ROWS, one_thread});
}

static void join_without_memory(struct transport *transport, void *refusals)
{
    const int rank = transport->rank;
    carom_solver *solver;
    if (carom_create(&solver) != CAROM_OK)
        abort();
    allocations_before_failure = rank == 1 ? 1 : -1;
    *(atomic_int *)refusals +=
        carom_private_set_transport(solver, transport, carom_version()) == CAROM_NO_MEMORY &&
        !solver->state.ranks;
    carom_destroy(solver);
}

TEST(no_memory_for_a_communicator_leaves_every_solver_alone)
{
    atomic_int refusals = 0;
    run_on_ranks(RANKS, join_without_memory, &refusals);
    CHECK(refusals == RANKS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_nan_is_named_where_the_caller_gave_it),
        cmocka_unit_test(a_nan_stops_either_schedule_and_the_loading_of_tiles),
        cmocka_unit_test(a_value_is_quoted_as_the_caller_gave_it),
        cmocka_unit_test(bad_indices_and_changed_rows_are_named_whether_they_stay_or_leave),
        cmocka_unit_test(a_result_that_overflows_on_one_rank_is_written_on_none),
        cmocka_unit_test(a_narrow_output_fails_only_for_the_rows_of_its_own_rank),
        cmocka_unit_test(a_contact_given_twice_is_refused_on_any_partition),
        cmocka_unit_test(rows_that_differ_in_any_of_their_geometry_are_two_contacts),
        cmocka_unit_test(copies_that_differ_in_any_column_are_refused),
        cmocka_unit_test(a_body_that_is_fixed_on_one_rank_only_is_refused),
        cmocka_unit_test(copies_are_compared_in_the_solvers_precision_and_without_the_sign_of_zero),
        cmocka_unit_test(a_repeated_or_missing_id_is_refused),
        cmocka_unit_test(no_body_has_the_id_of_a_world),
        cmocka_unit_test(options_that_differ_are_refused_by_name),
        cmocka_unit_test(columns_that_differ_are_refused_by_name),
        cmocka_unit_test(other_calls_and_bad_arguments_on_one_rank_fail_on_all),
        cmocka_unit_test(a_plan_that_is_stale_on_one_rank_is_stale_on_all),
        cmocka_unit_test(what_cannot_span_ranks_is_refused_and_leaves_the_plan),
        cmocka_unit_test(no_memory_on_one_rank_fails_a_plan_or_a_solve_on_all),
        cmocka_unit_test(no_memory_on_one_rank_fails_a_bouncing_step_on_all),
        cmocka_unit_test(no_memory_for_a_communicator_leaves_every_solver_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
