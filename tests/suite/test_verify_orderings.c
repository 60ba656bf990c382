/* Verification of the orderings hashed and given, of faces and of limits passes what is right, and
 * catches planted faults. The library is handed a set with the fault, and the checks one without.
 */
#include "support.h"

#include "suite/verify/usual_sets.h"

struct trial {
    const struct usual_set *list, *usual;
    struct set set, wrong;
    struct settings settings;
    struct scales scales;
    struct reference reference;
    struct solution solution;
    struct finding of_plan, of_balance, of_reference;
};

/* A check that fails takes 17 steps of the reference, so most faults go into smaller sets. */
static const struct usual_set with_limits[] = {
    {.input = "heap:151,varied=2"}, {.input = "boxes:201,state=step,varied=2"}, {.input = NULL}};
static const struct usual_set with_faces[] = {
    {.input = "pyramid:151,varied=2"},
    {.input = "boxes:151,state=step,varied=2"},
    {.input = "boxes:81,state=step,varied=2", .ordering = &ordering_given},
    {.input = NULL}};

static void load(struct set *set, const struct usual_set *usual)
{
    generate_or_fail(set, usual->input);
    CHECK(usual->precision != CAROM_DOUBLE || set_widen(set));
}

/* Goes on to the list's next step with varied=2. False after the last. */
static bool next_trial(struct trial *trial)
{
    const struct usual_set *usual = trial->usual ? trial->usual + 1 : trial->list;
    set_release(&trial->set);
    scales_release(&trial->scales);
    reference_release(&trial->reference);
    solution_release(&trial->solution);
    while (usual->input && !strstr(usual->input, "varied=2"))
        usual++;
    trial->usual = usual;
    if (!usual->input)
        return false;
    load(&trial->set, usual);
    if (!procedure_of(&trial->set)->moves)
        return next_trial(trial);
    trial->settings = settings_for(open_settings(), &trial->set);
    trial->settings.ordering = usual->ordering;
    CHECK(scales_measure(&trial->scales, &trial->set) &&
          reference_open(&trial->reference, &trial->set, usual->ordering) &&
          solution_create(&trial->solution, &trial->set));
    return true;
}

static bool solve_wrong(void *wrong, const struct set *set, struct settings settings,
                        const struct solution *solution, struct failure *failure)
{
    (void)set;
    return solve_set(shared_solver(), wrong, settings, (struct variant){.threads = 1}, solution,
                     NULL, failure);
}

static void judge_wrong(struct trial *trial)
{
    const struct set *set = &trial->set;
    struct failure failure;
    const struct exam exam = {set,
                              &trial->scales,
                              trial->settings,
                              shared_solver(),
                              &failure,
                              .other = {solve_wrong, &trial->wrong}};
    const struct drift drift = {trial->settings.step.substeps, INFINITY};
    EXPECT(exam_solve(&exam, &trial->solution), "%s", failure.text);
    CHECK(check_plan_batches(set, &trial->reference, shared_solver(), &trial->of_plan) &&
          check_balance(set, &trial->scales, drift, &trial->solution, &trial->of_balance) &&
          check_step_agreement(&exam, &trial->solution, &(struct agreement){0, 0},
                               &trial->of_reference));
    set_release(&trial->wrong);
}

static void expect_caught(const struct trial *trial, const struct finding *finding,
                          const char *fault)
{
    EXPECT(finding->mark == MARK_FAIL, "%s went unnoticed on %s", fault, trial->usual->input);
}

TEST(with_no_fault_every_check_passes_with_no_allowance)
{
    size_t trials = 0;
    for (struct trial trial = {.list = usual_for_bits}; next_trial(&trial);) {
        load(&trial.wrong, trial.usual);
        judge_wrong(&trial);
        EXPECT(!*trial.of_plan.text && !*trial.of_balance.text && !*trial.of_reference.text,
               "%s: %s%s%s", trial.usual->input, trial.of_plan.text, trial.of_balance.text,
               trial.of_reference.text);
        trials++;
    }
    CHECK(trials >= 4);
}

TEST(one_per_cent_in_a_damping_or_a_cap_is_caught)
{
    for (struct trial trial = {.list = with_limits}; next_trial(&trial);) {
        EACH_COLUMN (k, LIMIT_COLUMNS & ~COLUMN(BODY_LOCKS)) {
            load(&trial.wrong, trial.usual);
            for (size_t body = 0; body < trial.set.bodies; body++)
                reals_put(trial.wrong.body[k], body, 1.01 * set_body_value(&trial.set, k, body));
            judge_wrong(&trial);
            expect_caught(&trial, &trial.of_reference, body_column_names[k]);
            if (k == BODY_MAX_SPEED || k == BODY_MAX_SPIN)
                expect_caught(&trial, &trial.of_balance, body_column_names[k]);
        }
    }
}

/* Only where contacts press on it, and the body is at rest along it but for them. */
TEST(a_lock_that_gives_way_under_load_is_caught)
{
    for (struct trial trial = {.list = with_limits}; next_trial(&trial);) {
        const struct space *space = set_space(&trial.set);
        for (unsigned lock = CAROM_LOCK_X, axis = 0; axis < space->velocities; axis++) {
            load(&trial.wrong, trial.usual);
            for (size_t body = 0; body < trial.set.bodies; body++) {
                const unsigned locks = (unsigned)set_body_value(&trial.set, BODY_LOCKS, body);
                if (!reference_is_locked(&trial.set, body, axis))
                    continue;
                reals_put(trial.wrong.body[BODY_LOCKS], body, locks & ~lock);
                reals_put(trial.wrong.body[space->velocity[axis]], body, 0);
                reals_put(trial.wrong.body[space->kick[axis]], body, 0);
            }
            judge_wrong(&trial);
            CHECK(strstr(trial.of_balance.text, "which is locked"));
            expect_caught(&trial, &trial.of_reference, "a lock");
            lock = space == &space_2d && axis == 1 ? CAROM_LOCK_TURN_Z : 2 * lock;
        }
    }
}

TEST(wrong_damping_of_a_body_that_touches_nothing_is_caught)
{
    for (struct trial trial = {.list = with_limits}; next_trial(&trial);) {
        const size_t body = trial.set.bodies;
        const struct space *space = set_space(&trial.set);
        load(&trial.wrong, trial.usual);
        for (struct set *set = &trial.set; set; set = set == &trial.set ? &trial.wrong : NULL) {
            CHECK(set_reserve_bodies(set, body + 1, 0, 0));
            set->bodies++;
            reals_put(set->body[BODY_INV_MASS], body, 1);
            reals_put(set->body[space->velocity[space->dimensions]], body, 1);
            reals_put(set->body[BODY_ANGULAR_DAMPING], body, set == &trial.set ? 5 : 5.05);
        }
        scales_release(&trial.scales);
        solution_release(&trial.solution);
        CHECK(scales_measure(&trial.scales, &trial.set) &&
              solution_create(&trial.solution, &trial.set));
        judge_wrong(&trial);
        expect_caught(&trial, &trial.of_reference, "damping");
    }
}

/* The hub's id moves its contacts within the overflow. Under given, colours trade places. */
TEST(another_order_is_caught)
{
    for (struct trial trial = {.list = usual_for_bits}; next_trial(&trial);) {
        CHECK(trial.reference.colour[*trial.reference.order] == REFERENCE_OVERFLOW);
        load(&trial.wrong, trial.usual);
        for (size_t body = 0; body < trial.set.bodies; body++)
            trial.wrong.id_number[body] += trial.scales.degree[body] == trial.scales.most_degree;
        for (size_t row = 0; row < trial.set.contacts; row++)
            trial.wrong.colour[row] ^=
                trial.set.colour[row] >= 0 && trial.set.colour[row] < COLOURS;
        judge_wrong(&trial);
        expect_caught(&trial, &trial.of_plan, "the colouring");
        expect_caught(&trial, &trial.of_reference, "the order");
    }
}

/* One rounding in a normal parts it from its face. Under hashed, only rows that lie far from the
 * rest of their face are parted. */
TEST(a_full_face_whose_last_point_is_solved_apart_is_caught)
{
    for (struct trial trial = {.list = with_faces}; next_trial(&trial);) {
        const struct set *set = &trial.set;
        const size_t most = set->space == SPACE_2D ? 2 : 4;
        load(&trial.wrong, trial.usual);
        for (const uint32_t *rows = trial.reference.order;
             rows < trial.reference.order + set->contacts; rows++) {
            if (trial.reference.points[*rows] != most ||
                (!trial.usual->ordering && labs((long)rows[most - 1] - (long)*rows) < 8))
                continue;
            const size_t row = rows[most - 1];
            const double nx = set_contact_value(set, CONTACT_NX, row);
            reals_put(trial.wrong.contact[CONTACT_NX], row,
                      nx * (1 + 2 * precision_epsilon(set->precision)));
            trial.wrong.colour[row] = -1;
        }
        judge_wrong(&trial);
        expect_caught(&trial, &trial.of_plan, "a parted face");
        expect_caught(&trial, &trial.of_reference, "a parted face");
    }
}

TEST(one_per_cent_in_the_friction_of_any_one_point_of_faces_is_caught)
{
    for (struct trial trial = {.list = with_faces}; next_trial(&trial);) {
        const struct set *set = &trial.set;
        for (size_t point = 0; point < (set->space == SPACE_2D ? 2u : 4u); point++) {
            load(&trial.wrong, trial.usual);
            for (const uint32_t *rows = trial.reference.order;
                 rows < trial.reference.order + set->contacts; rows++)
                if (trial.reference.points[*rows] > (point > 0 ? point : 1))
                    reals_put(trial.wrong.contact[CONTACT_FRICTION], rows[point],
                              0.99 * set_contact_value(set, CONTACT_FRICTION, rows[point]));
            judge_wrong(&trial);
            expect_caught(&trial, &trial.of_reference, "friction");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_fault_every_check_passes_with_no_allowance),
        cmocka_unit_test(one_per_cent_in_a_damping_or_a_cap_is_caught),
        cmocka_unit_test(a_lock_that_gives_way_under_load_is_caught),
        cmocka_unit_test(wrong_damping_of_a_body_that_touches_nothing_is_caught),
        cmocka_unit_test(another_order_is_caught),
        cmocka_unit_test(a_full_face_whose_last_point_is_solved_apart_is_caught),
        cmocka_unit_test(one_per_cent_in_the_friction_of_any_one_point_of_faces_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
