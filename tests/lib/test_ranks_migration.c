/* Rows between the same two bodies, given on several ranks. */
#include "partition.h"
#include "sets_3d.h"

static const struct variant one_thread = {.threads = 1};

static void count_arrivals(struct dealt *dealt, void *arrivals)
{
    *(atomic_size_t *)arrivals += dealt->solver->domain.migration.arrivals.list.row_count;
}

/* Releases the set. */
static carom_outcome expect_parted_result(struct set *set, int ranks, uint64_t seed,
                                          struct variant variant)
{
    atomic_size_t arrivals = 0;
    const carom_outcome outcome =
        expect_bits_of_one_process(set, with_sweeps(3),
                                   (struct trial){ranks, DEAL_ROWS, variant, seed,
                                                  .at_end = count_arrivals, .context = &arrivals});
    EXPECT(arrivals > 0, "%s: no row changed rank", set->label);
    set_release(set);
    return outcome;
}

TEST(parted_manifolds_have_one_result)
{
    const char *const recipes[] = {"bricks:900", "pyramid:900", "tumbler:700",
                                   "mixed:900",  "boxes:900",   "boxes:900,state=step"};
    const int counts[] = {2, 3, 4, 7};
    for (size_t k = 0; k < 2 * sizeof recipes / sizeof *recipes; k++) {
        struct set set;
        generate_or_fail(&set, recipes[k / 2]);
        CHECK(k % 2 == 0 || set_widen(&set));
        const bool steps = set_dt(&set) > 0;
        CHECK((expect_parted_result(&set, counts[k % 4], k, one_thread).manifolds > 0) == steps);
    }
}

TEST(rows_either_way_round_with_every_column_have_one_result)
{
    for (uint64_t seed = 1; seed <= 8; seed++) {
        struct set set;
        if (seed % 2)
            random_network(&set, seed + 1, 20, 700, true);
        else
            random_set_3d(&set, seed, 20, 500,
                          WITH_ARMS | (seed % 4 ? WITH_DOUBLES : WITH_TENSORS) |
                              (seed > 4 ? AS_STEP : 0));
        if (seed % 4 == 1)
            mix_kinds(&set, seed, 50);
        const struct variant variant = {
            .schedule = seed % 3 ? NULL : forced_tiles(), .threads = 1 + (seed == 5), .tile = 64};
        expect_parted_result(&set, 2 + (int)seed % 3, seed, variant);
    }
}

/* Most chunks are then read where the caller has them, and not at their own rows. */
TEST(a_few_parted_pairs_shift_the_other_rows)
{
    for (uint64_t seed = 0; seed < 2; seed++) {
        struct set set;
        generate_or_fail(&set, "pile:9k,varied=1");
        for (size_t row = 1; row < set.contacts; row += 1300) {
            set.a[row] = set.a[row - 1];
            set.b[row] = set.b[row - 1];
        }
        expect_parted_result(&set, 2, seed, one_thread);
    }
}

static void count_allocations(struct dealt *dealt, void *allocations)
{
    *(atomic_size_t *)allocations += dealt->solver->domain.migration.pool.allocations;
}

TEST(ranks_whose_pairs_are_whole_keep_nothing_for_arrivals)
{
    struct set set;
    atomic_size_t allocations = 0;
    generate_or_fail(&set, "pyramid:900");
    expect_bits_of_one_process(&set, with_sweeps(3),
                               (struct trial){3, DEAL_PAIRS, one_thread, .context = &allocations,
                                              .at_end = count_allocations});
    CHECK(allocations == 0);
    set_release(&set);
}

/* The whole set's body 0 stands for it, which is another row on each rank. */
static void make_a_world(struct dealt *dealt, void *context)
{
    (void)context;
    for (size_t row = 0; row < dealt->bodies.count; row++)
        if (dealt->body_rows[row] == 0)
            carom_set_world(dealt->solver, (int64_t)row);
}

TEST(each_rank_may_have_its_own_index_for_the_world)
{
    struct set set;
    struct solution alone, together;
    random_network(&set, 4, 20, 400, true);
    for (size_t row = 0; row < set.contacts; row += 3) {
        const uint32_t a = set.a[row];
        set.a[row] = set.b[row];
        set.b[row] = a;
    }
    struct trial trial = {0, DEAL_ROWS, one_thread, .before_plan = make_a_world};
    CHECK(run_trial(&set, with_sweeps(3), trial, &alone).status == CAROM_OK);
    trial.ranks = 3;
    CHECK(run_trial(&set, with_sweeps(3), trial, &together).status == CAROM_OK);
    CHECK(solution_checksum(&together) == solution_checksum(&alone));
    solution_release(&alone);
    solution_release(&together);
    set_release(&set);
}

enum { ROOM = 600 };

struct __attribute__((packed)) packed_row {
    uint16_t a;
    int64_t b;
    double jn;
    float jt;
};

struct packed_rows {
    struct packed_row rows[ROOM];
    carom_output out_jn, out_jt;
};

/* In falling order, with the outputs over the warm start. */
static void pack_rows(struct dealt *dealt, void *context)
{
    struct packed_rows *packed = (struct packed_rows *)context + dealt->rank;
    carom_contacts *contacts = &dealt->contacts;
    struct packed_row *first = packed->rows + ROOM - 1;
    for (size_t row = 0; row < contacts->count; row++)
        *(first - row) = (struct packed_row){
            (uint16_t)column_value(&contacts->a, row), (int64_t)column_value(&contacts->b, row),
            column_value(&contacts->jn, row), (float)column_value(&contacts->jt, row)};
    packed->out_jn = contacts->out_jn;
    packed->out_jt = contacts->out_jt;
#define PACKED(member, type)                                                                       \
    {(char *)first + offsetof(struct packed_row, member), -(ptrdiff_t)sizeof *first, type}
    contacts->a = (carom_column)PACKED(a, CAROM_UINT16);
    contacts->b = (carom_column)PACKED(b, CAROM_INT64);
    contacts->jn = (carom_column)PACKED(jn, CAROM_DOUBLE);
    contacts->jt = (carom_column)PACKED(jt, CAROM_FLOAT);
    contacts->out_jn = (carom_output)PACKED(jn, CAROM_DOUBLE);
    contacts->out_jt = (carom_output)PACKED(jt, CAROM_FLOAT);
}

static void unpack_rows(struct dealt *dealt, void *context)
{
    const struct packed_rows *packed = (struct packed_rows *)context + dealt->rank;
    for (size_t row = 0; row < dealt->contacts.count; row++) {
        output_copy_input(&packed->out_jn, &dealt->contacts.jn, row);
        output_copy_input(&packed->out_jt, &dealt->contacts.jt, row);
    }
}

TEST(outputs_may_lie_over_inputs_of_any_type_and_stride)
{
    static struct packed_rows packed[3];
    struct set set;
    random_network(&set, 2, 20, ROOM, true);
    expect_bits_of_one_process(&set, with_sweeps(3),
                               (struct trial){3, DEAL_ROWS, one_thread, .before_solve = pack_rows,
                                              .at_end = unpack_rows, .context = packed});
    set_release(&set);
}

/* Every row then has the same geometry, and every rank the same ids. */
static void withhold_values(struct dealt *dealt, void *context)
{
    static const float zero = 0;
    static const uint32_t rows[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    ((struct dealt *)context)[dealt->rank] = *dealt;
    carom_contacts *contacts = &dealt->contacts;
    contacts->nx = contacts->ny = contacts->rax = contacts->ray = contacts->rbx = contacts->rby =
        (carom_column)CAROM_SHARED(&zero);
    static const float one = 1;
    if (dealt->bodies.count <= sizeof rows / sizeof *rows) {
        dealt->bodies.id = (carom_column)CAROM_ARRAY(rows);
        dealt->bodies.inv_mass = dealt->bodies.inv_inertia = (carom_column)CAROM_SHARED(&one);
    }
}

static void give_values(struct dealt *dealt, void *context)
{
    *dealt = ((struct dealt *)context)[dealt->rank];
}

TEST(a_call_that_plans_again_moves_the_rows_again)
{
    struct dealt given[3];
    struct set sets[2];
    generate_or_fail(sets, "pyramid:600");
    random_network(sets + 1, 2, 12, 200, true);
    for (size_t k = 0; k < 2; k++) {
        expect_bits_of_one_process(
            sets + k, with_sweeps(3),
            (struct trial){3, DEAL_ROWS, one_thread, 0, withhold_values, give_values, given});
        set_release(sets + k);
    }
}

TEST(the_growing_contact_is_the_row_that_the_caller_gave)
{
    const struct body_spec bodies[] = {{.mass = INFINITY, .inertia = INFINITY},
                                       {.mass = 1, .inertia = INFINITY}};
    /* A body between walls that both push, and rows that stay open. */
    struct contact_spec contacts[8];
    for (size_t k = 0; k < 8; k++)
        contacts[k] =
            (struct contact_spec){1, 0, .nx = k % 2 ? 1 : -1, .ray = 0.1f * (float)(k + 1),
                                  .bias = k == 3 || k == 6 ? -1 : 9};
    struct set set;
    struct settings settings = with_sweeps(2000);
    settings.tolerance = 1e-4;
    set_from_specs(&set, bodies, 2, contacts, 8, true);
    for (uint64_t seed = 0; seed < 4; seed++)
        CHECK(expect_bits_of_one_process(&set, settings,
                                         (struct trial){3, DEAL_ROWS, one_thread, seed})
                  .verdict == CAROM_VERDICT_DIVERGING);
    set_release(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parted_manifolds_have_one_result),
        cmocka_unit_test(rows_either_way_round_with_every_column_have_one_result),
        cmocka_unit_test(a_few_parted_pairs_shift_the_other_rows),
        cmocka_unit_test(ranks_whose_pairs_are_whole_keep_nothing_for_arrivals),
        cmocka_unit_test(each_rank_may_have_its_own_index_for_the_world),
        cmocka_unit_test(outputs_may_lie_over_inputs_of_any_type_and_stride),
        cmocka_unit_test(a_call_that_plans_again_moves_the_rows_again),
        cmocka_unit_test(the_growing_contact_is_the_row_that_the_caller_gave),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
