/* The sets in vectors/, whose expected results come from a separate solver of the law. They are
 * read here without the product's reader, so that this also runs where that is not built. */
#include "support.h"

enum { MOST_ROWS = 700, MOST_COLUMNS = 16 };

struct numbers {
    char header[512]; /* with a comma before and after each name */
    size_t rows;
    double value[MOST_ROWS][MOST_COLUMNS];
};

static void read_numbers(struct numbers *table, const char *set, const char *file)
{
    char line[512];
    snprintf(line, sizeof line, "%s/%s/%s.csv", VECTORS, set, file);
    FILE *stream = fopen(line, "r");
    EXPECT(stream && fgets(line, sizeof line, stream), "cannot read %s", line);
    snprintf(table->header, sizeof table->header, ",%.*s,", (int)strcspn(line, "\r\n"), line);
    for (table->rows = 0; table->rows < MOST_ROWS && fgets(line, sizeof line, stream);
         table->rows++) {
        char *rest = line;
        for (size_t k = 0; rest && k < MOST_COLUMNS; k++)
            table->value[table->rows][k] = strtod(strsep(&rest, ","), NULL);
    }
    fclose(stream);
}

/* -1 if it is absent. */
static int column_of(const struct numbers *table, const char *name)
{
    char wanted[64];
    snprintf(wanted, sizeof wanted, ",%s,", name);
    const char *found = strstr(table->header, wanted);
    int column = found ? 0 : -1;
    for (const char *c = table->header; found && c < found; c++)
        column += *c == ',';
    return column;
}

static void load(struct set *set, const char *name)
{
    static struct numbers table;
    read_numbers(&table, name, "bodies");
    *set = (struct set){.label = "vector", .bodies = table.rows};
    for (size_t k = 0; k < BODY_COLUMNS_2D; k++) {
        bool inverse = k == BODY_INV_MASS || k == BODY_INV_INERTIA;
        int column = column_of(&table, body_column_names[k] + (inverse ? strlen("inv_") : 0));
        CHECK(set_reserve_bodies(set, table.rows, 0, column < 0 ? 0 : COLUMN(k)));
        for (size_t row = 0; column >= 0 && row < table.rows; row++)
            set->body[k].singles[row] =
                inverse ? 1 / (float)table.value[row][column] : (float)table.value[row][column];
    }
    read_numbers(&table, name, "contacts");
    set->contacts = table.rows;
    for (size_t k = 0; k < RIGID_CONTACT_COLUMNS; k++) {
        int column = column_of(&table, contact_column_names[k]);
        CHECK(set_reserve_contacts(set, table.rows, column < 0 ? 0 : COLUMN(k)));
        for (size_t row = 0; column >= 0 && row < table.rows; row++)
            set->contact[k].singles[row] = (float)table.value[row][column];
    }
    for (size_t row = 0; row < table.rows; row++) {
        set->a[row] = (uint32_t)table.value[row][0];
        set->b[row] = (uint32_t)table.value[row][1];
    }
}

static struct numbers bodies, contacts;

/* An impulse is judged by the change of speed that it makes. */
static void compare(const struct set *set, const struct solution *solution, const char *name,
                    const char *solver, double tolerance)
{
    struct scales scales;
    CHECK(scales_measure(&scales, set));
    const double allowed = tolerance * largest_speed(set, &scales, solution);
    for (size_t k = 0; k < VELOCITIES * set->bodies; k++) {
        size_t body = k / VELOCITIES, axis = k % VELOCITIES;
        double off = fabs(solution->velocity[axis].singles[body] - bodies.value[body][axis]) *
                     (axis == BODY_OMEGA ? scales.arm[body] : 1);
        EXPECT(off <= allowed, "%s on %s: body %zu is off by %g; %g is allowed", solver, name, body,
               off, allowed);
    }
    for (size_t k = 0; k < IMPULSES * set->contacts; k++) {
        size_t row = k / IMPULSES, axis = k % IMPULSES;
        double wanted = contacts.value[row][1 + axis], kn = reference_contact(set, row).kn;
        double off = kn * fabs(solution->impulse[axis].singles[row] - wanted);
        EXPECT(off <= allowed + tolerance * kn * fabs(wanted), "%s on %s: contact %zu is off by %g",
               solver, name, row, off);
    }
    scales_release(&scales);
}

static void check_colours(const struct set *set)
{
    struct reference reference;
    CHECK(reference_open(&reference, set, NULL));
    checksum_of(set, default_settings(), (struct variant){.threads = 1}, NULL);
    for (size_t row = 0; row < set->contacts; row++) {
        int wanted = (int)contacts.value[row][0];
        CHECK(reference.colour[row] == wanted);
        CHECK((solver_plan(shared_solver())->mark[row] & MARK_COLOUR) ==
              (wanted < 0 ? OVERFLOW_COLOUR : wanted));
    }
    reference_release(&reference);
}

static void check_vector(const char *name, int sweeps, bool as_pairs)
{
    struct set set;
    struct solution solution;
    const struct kernel *kernel;
    load(&set, name);
    read_numbers(&bodies, name, "expected-bodies");
    read_numbers(&contacts, name, "expected-contacts");
    CHECK(set.contacts > 0 && bodies.rows == set.bodies && contacts.rows == set.contacts);
    check_colours(&set);
    CHECK(!as_pairs || set_mark_as_pairs(&set) == SIZE_MAX);

    /* The reference differs only in that the inverse masses, and its results, are rounded. */
    solve_or_fail(NULL, &set, with_sweeps(sweeps), &solution);
    compare(&set, &solution, name, "reference", 1e-6);
    solution_release(&solution);
    EACH_KERNEL (kernel) {
        solve_or_fail(kernel, &set, with_sweeps(sweeps), &solution);
        compare(&set, &solution, name, kernel->name, 1e-5);
        solution_release(&solution);
    }
    set_release(&set);
}

TEST(impacts_match_as_networks_and_as_pairs)
{
    for (int as_pairs = 0; as_pairs <= 1; as_pairs++) {
        check_vector("impacts-round", 1, as_pairs);
        check_vector("impacts-general", 1, as_pairs);
    }
}

TEST(networks_match_after_eight_sweeps)
{
    static const char *const names[] = {"bricks",        "hub",          "packing",
                                        "packing-heavy", "packing-step", "packing-superball",
                                        "packing-warm",  "planks"};
    for (size_t k = 0; k < COUNT_OF(names); k++)
        check_vector(names[k], 8, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(impacts_match_as_networks_and_as_pairs),
        cmocka_unit_test(networks_match_after_eight_sweeps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
