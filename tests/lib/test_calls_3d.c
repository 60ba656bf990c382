/* The public calls on 3D sets: what they refuse, and that each way to solve gives the same bits. */
#include "sets_3d.h"

struct fixture {
    struct set set;
    struct solution solution;
    struct view view;
    carom_solver *solver;
};

static void open_fixture(struct fixture *f, unsigned traits)
{
    random_set_3d(&f->set, 9, 150, 400, traits);
    CHECK(solution_create(&f->solution, &f->set));
    view_open(&f->view, &f->set, &f->solution, false);
    CHECK(carom_create(&f->solver) == CAROM_OK);
    CHECK(plan_set(f->solver, &f->set, &f->view, settings_for(open_settings(), &f->set),
                   (struct variant){.threads = 1}) == CAROM_OK);
}

static void close_fixture(struct fixture *f)
{
    carom_destroy(f->solver);
    solution_release(&f->solution);
    set_release(&f->set);
}

static carom_status run(struct fixture *f)
{
    return solve_planned_set(f->solver, &f->set, &f->view, NULL);
}

static void expect_refusal(struct fixture *f, carom_status expected, const char *words)
{
    const uint64_t before = solution_checksum(&f->solution);
    const carom_status status = run(f);
    const char *message = carom_last_error(f->solver)->message;
    EXPECT(status == expected && strstr(message, words), "status %d, \"%s\"; expected \"%s\"",
           status, message, words);
    CHECK(f->set.pair_step || solution_checksum(&f->solution) == before);
    view_open(&f->view, &f->set, &f->solution, false);
}

TEST(a_mix_of_2d_and_3d_columns_is_refused_by_name)
{
    struct fixture f;
    open_fixture(&f, WITH_ARMS);
    carom_bodies *b = &f.view.bodies;
    carom_contacts *c = &f.view.contacts;
    b->omega = b->omega_z;
    expect_refusal(&f, CAROM_BAD_ARGUMENT,
                   "omega is a 2D column, but nz of the contacts is a 3D one");
    c->out_jt = c->out_jt_x;
    expect_refusal(&f, CAROM_BAD_ARGUMENT, "out_jt is a 2D column");
    c->nz.data = NULL;
    expect_refusal(&f, CAROM_BAD_ARGUMENT, "nz is missing");
    c->rbz.data = NULL;
    expect_refusal(&f, CAROM_BAD_ARGUMENT, "rbz is missing");
    b->inv_inertia_xx = b->inv_inertia;
    expect_refusal(&f, CAROM_BAD_ARGUMENT, "inv_inertia is given beside a tensor");
    b->inv_inertia_xx = b->inv_inertia;
    b->inv_inertia.data = NULL;
    expect_refusal(&f, CAROM_BAD_ARGUMENT, "inv_inertia_yy is missing");
    c->out_warm_jt_z = c->out_jt_z;
    expect_refusal(&f, CAROM_BAD_ARGUMENT, "out_warm_jt_z is for carom_step alone");
    b->size = offsetof(carom_bodies, vz);
    c->size = offsetof(carom_contacts, nz);
    expect_refusal(&f, CAROM_STALE_PLAN, "between 2D and 3D");
    close_fixture(&f);

    open_fixture(&f, 0);
    b->inv_inertia_xx = b->inv_inertia_yy = b->inv_inertia_zz = b->inv_inertia;
    b->inv_inertia.data = NULL;
    expect_refusal(&f, CAROM_STALE_PLAN, "no tensors when planned");
    close_fixture(&f);
}

TEST(a_tensor_that_is_not_positive_semi_definite_is_refused_with_its_row)
{
    static const struct {
        double tensor[TENSOR_ENTRIES];
        const char *words;
    } cases[] = {
        {{1, 1, 1, 2, 0, 0},
         "row 37: the inverse inertia tensor is not positive semi-definite: it has the eigenvalue "
         "-1"},
        {{1, 1, 1, -0.6, -0.6, -0.6}, "eigenvalue -0.2"}, /* though each 2x2 block is good */
        {{1, -0.001, 1}, "eigenvalue -0.001"},
        {{0, 0, 0, 0, 1e-20, 0}, "eigenvalue -1e-20"},
        {{-1, -1, -1}, "eigenvalue -1"},
        {{1e-35, 0, 0}, "largest diagonal entry is 1e-35"},
        {{1, 1, 1, 0, 0, NAN}, "row 37: inv_inertia_yz is nan"},
        {{NAN, 1, 1}, "row 37: inv_inertia_xx is nan"},
        {{0.333333, 0.333333, 0.333333, 0.333334, 0.333334, 0.333334}, NULL}, /* a rounded hinge */
    };
    const unsigned kinds[] = {WITH_ARMS, 0, AS_STEP | WITH_DOUBLES, AS_PAIRS | WITH_ARMS};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        struct fixture f;
        open_fixture(&f, WITH_TENSORS | kinds[kind]);
        CHECK(set_body_value(&f.set, BODY_INV_MASS, 37) > 0);
        for (size_t k = 0; k < COUNT_OF(cases); k++) {
            for (size_t entry = 0; entry < TENSOR_ENTRIES; entry++)
                reals_put(f.set.body[BODY_INV_INERTIA_XX + entry], 37, cases[k].tensor[entry]);
            if (cases[k].words)
                expect_refusal(&f, CAROM_BAD_VALUE, cases[k].words);
            else
                CHECK(run(&f) == CAROM_OK);
        }
        close_fixture(&f);
    }
}

static void expect_nan_refused(struct fixture *f, struct reals column, const char *name)
{
    char words[64];
    if (!reals_present(column))
        return;
    const double good = reals_at(column, 141);
    snprintf(words, sizeof words, "row 141: %s is nan", name);
    reals_put(column, 141, NAN);
    expect_refusal(f, CAROM_BAD_VALUE, words);
    reals_put(column, 141, good);
}

TEST(a_bad_value_in_any_column_is_named)
{
    const unsigned kinds[] = {0,        WITH_ARMS | WITH_TENSORS, AS_STEP, AS_STEP | WITH_ARMS,
                              AS_PAIRS, AS_PAIRS | WITH_ARMS};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        struct fixture f;
        open_fixture(&f, kinds[kind]);
        for (size_t k = 0; k < BODY_COLUMNS; k++)
            expect_nan_refused(&f, f.set.body[k], body_column_names[k]);
        for (size_t k = 0; k < CONTACT_COLUMNS; k++)
            expect_nan_refused(&f, f.set.contact[k], contact_column_names[k]);
        put_contact_vector(&f.set, space_3d.normal, 5, (struct triple){{1, 2, 2}});
        expect_refusal(&f, CAROM_BAD_VALUE,
                       "row 5: the normal (nx, ny, nz) is (1, 2, 2), of length 3");
        close_fixture(&f);
    }
}

TEST(an_open_solve_gives_the_bits_of_a_closed_one_and_reaches_its_bodies)
{
    struct fixture f;
    open_fixture(&f, WITH_ARMS | WITH_TENSORS);
    CHECK(run(&f) == CAROM_OK);
    const uint64_t closed = solution_checksum(&f.solution);
    const int row = 37;
    carom_body_state_3d body;
    carom_chosen_bodies chosen = {sizeof chosen, 1, CAROM_SHARED(&row)};
    CHECK(carom_begin(f.solver, &f.view.bodies, &f.view.contacts) == CAROM_OK);
    CHECK(carom_change_biases(f.solver, &f.view.contacts) == CAROM_OK);
    CHECK(carom_run_pass(f.solver, CAROM_PASS_SWEEP, 8) == CAROM_OK);
    CHECK(carom_read_bodies(f.solver, &chosen) == CAROM_BAD_ARGUMENT);
    CHECK(strstr(carom_last_error(f.solver)->message, "states_3d is missing"));
    chosen.states_3d = &body;
    CHECK(carom_read_bodies(f.solver, &chosen) == CAROM_OK);
    const double spin = body.omega[1];
    body.omega[1] = 42;
    CHECK(carom_write_bodies(f.solver, &chosen) == CAROM_OK);
    CHECK(carom_end(f.solver, &f.view.bodies, &f.view.contacts, NULL) == CAROM_OK);
    CHECK(reals_at(f.solution.velocity[4], row) == 42);
    reals_put(f.solution.velocity[4], row, spin);
    CHECK(solution_checksum(&f.solution) == closed);
    close_fixture(&f);
}

static int hold_still(void *context, carom_pass pass, double substep, carom_body_state_3d *states)
{
    (void)context, (void)pass, (void)substep;
    memset(states, 0, sizeof *states);
    return 0;
}

TEST(a_joint_holds_a_body_through_a_step)
{
    struct fixture f;
    open_fixture(&f, AS_STEP);
    int row = 0; /* the only one that touches nothing */
    for (size_t k = 0; k < f.set.contacts; k++) {
        f.set.a[k] = 1 + (uint32_t)k % 70;
        f.set.b[k] = 75 + (uint32_t)k % 73;
    }
    reals_put(f.set.body[BODY_INV_MASS], 0, 1);
    CHECK(carom_plan(f.solver, &f.view.bodies, &f.view.contacts) == CAROM_OK);
    carom_body_state_3d body;
    const carom_chosen_bodies chosen = {sizeof chosen, 1, CAROM_SHARED(&row), .states_3d = &body};
    carom_joints joints = {sizeof joints, &chosen};
    CHECK(carom_step(f.solver, &f.view.bodies, &f.view.contacts, 0.01, &joints, NULL) ==
          CAROM_BAD_ARGUMENT);
    CHECK(strstr(carom_last_error(f.solver)->message, "solve_3d is missing"));
    CHECK(run(&f) == CAROM_OK && norm_of(solved_vector(f.solution.move, 0)) > 0);
    joints.solve_3d = hold_still;
    CHECK(carom_step(f.solver, &f.view.bodies, &f.view.contacts, 0.01, &joints, NULL) == CAROM_OK);
    for (size_t k = 0; k < MOST_VELOCITIES; k++)
        CHECK(reals_at(f.solution.velocity[k], 0) == 0 && reals_at(f.solution.move[k], 0) == 0);
    close_fixture(&f);
}

TEST(unused_rows_and_the_world_work_as_in_2d)
{
    struct fixture f;
    open_fixture(&f, WITH_ARMS | WITH_TENSORS);
    EACH_COLUMN (k, space_3d.body_columns & ~COLUMN(BODY_INV_INERTIA))
        reals_put(f.set.body[k], 37, 0);
    CHECK(carom_plan(f.solver, &f.view.bodies, &f.view.contacts) == CAROM_OK &&
          run(&f) == CAROM_OK);
    const uint64_t expected = solution_checksum(&f.solution);
    bool used[150];
    for (size_t row = 0; row < COUNT_OF(used); row++)
        used[row] = row != 37;
    EACH_COLUMN (k, space_3d.body_columns & ~COLUMN(BODY_INV_INERTIA))
        reals_put(f.set.body[k], 37, NAN);
    reals_put(f.solution.impulse[0], 0, -1);
    f.view.bodies.used = (carom_column)CAROM_ARRAY(used);
    CHECK(carom_set_world(f.solver, 37) == CAROM_OK);
    CHECK(carom_plan(f.solver, &f.view.bodies, &f.view.contacts) == CAROM_OK &&
          run(&f) == CAROM_OK);
    CHECK(solution_checksum(&f.solution) == expected);
    close_fixture(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mix_of_2d_and_3d_columns_is_refused_by_name),
        cmocka_unit_test(a_tensor_that_is_not_positive_semi_definite_is_refused_with_its_row),
        cmocka_unit_test(a_bad_value_in_any_column_is_named),
        cmocka_unit_test(an_open_solve_gives_the_bits_of_a_closed_one_and_reaches_its_bodies),
        cmocka_unit_test(a_joint_holds_a_body_through_a_step),
        cmocka_unit_test(unused_rows_and_the_world_work_as_in_2d),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
