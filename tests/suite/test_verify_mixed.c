/* The reference and the checks on sets that mix round and general contacts. */
#include "support.h"

#include "suite/solve/selection.h"

static const char *const recipes[] = {"pile:401,varied=1",    "bricks:401,varied=1",
                                      "heap:401,varied=1",    "pyramid:401,varied=1",
                                      "spheres:301,varied=1", "spheres:301,state=step,varied=1",
                                      "boxes:301,varied=1",   "boxes:301,state=step,varied=1"};

static void give_arms(struct set *set, size_t row, double stretch)
{
    const struct space *space = set_space(set);
    double arms[2][MOST_AXES];
    set_arms(set, row, arms);
    for (size_t k = 0; k < space->dimensions; k++) {
        reals_put(set->contact[space->arm_a[k]], row, arms[0][k] * (k == 0 ? stretch : 1));
        reals_put(set->contact[space->arm_b[k]], row, arms[1][k]);
    }
    reals_put(set->contact[CONTACT_RA], row, 0);
    reals_put(set->contact[CONTACT_RB], row, 0);
}

/* One row in three changes its kind, which parts some manifolds at either point. */
static struct settings make_mixed(struct set *set, const char *recipe, bool is_double)
{
    generate_or_fail(set, recipe);
    CHECK(!is_double || set_widen(set));
    if (set_is_round(set, 0)) {
        CHECK(set_reserve_contacts(set, set->contacts,
                                   ARM_COLUMNS & set_space(set)->contact_columns));
        for (size_t row = 0; row < set->contacts; row += 3)
            give_arms(set, row, 0.8);
    } else {
        mix_kinds(set, 7, 33);
    }
    CHECK(set_mixes_kinds(set));
    return settings_for(open_settings(), set);
}

static void normalise(struct set *set, size_t row)
{
    double n[MOST_AXES] = {0};
    for (size_t k = 0; k < MOST_AXES; k++)
        n[k] = set_contact_value(set, space_3d.normal[k], row);
    for (size_t k = 0; k < MOST_AXES && reals_present(set->contact[space_3d.normal[k]]); k++)
        reals_put(set->contact[space_3d.normal[k]], row, n[k] / length_of(n));
}

TEST(to_the_reference_a_round_row_is_the_arms_that_it_stands_for)
{
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        struct set set;
        struct solution mixed, general;
        struct settings settings = make_mixed(&set, recipes[k], true);
        settings.ordering = &ordering_greedy;
        /* A step's law jumps where a gap just closes, and the last bit would then decide. */
        for (size_t row = 0; procedure_of(&set)->moves && row < set.contacts; row++)
            set.contact[CONTACT_SEPARATION].doubles[row] -= 1;
        for (size_t row = 0; row < set.contacts; row++)
            normalise(&set, row);
        solve_or_fail(NULL, &set, settings, &mixed);
        for (size_t row = 0; row < set.contacts; row++)
            give_arms(&set, row, 1);
        set_drop_contact_columns(&set, ROUND_COLUMNS);
        solve_or_fail(NULL, &set, settings, &general);
        for (size_t axis = 0; axis < set_space(&set)->velocities; axis++)
            for (size_t body = 0; body < set.bodies; body++)
                EXPECT(fabs(reals_at(mixed.velocity[axis], body) -
                            reals_at(general.velocity[axis], body)) < 1e-9,
                       "%s, body %zu is off by %g", recipes[k], body,
                       reals_at(mixed.velocity[axis], body) -
                           reals_at(general.velocity[axis], body));
        solution_release(&mixed);
        solution_release(&general);
        set_release(&set);
    }
}

TEST(every_kernel_passes_on_mixed_sets_with_no_allowance)
{
    const struct ordering *const orderings[] = {&ordering_greedy, &ordering_manifold,
                                                &ordering_hashed};
    for (size_t k = 0; k < 6 * COUNT_OF(recipes); k++) {
        struct set set;
        struct settings settings = make_mixed(&set, recipes[k / 6], k & 1);
        struct verifier verifier;
        struct verdict verdict = {.checksum = 0};
        struct failure failure;
        const struct kernel *kernel;
        settings.ordering = orderings[k / 2 % 3];
        settings.method = k % 6 == 1 && procedure_of(&set)->converges ? &method_momentum : NULL;
        EXPECT(verifier_open(&verifier, shared_solver(), &set, settings, &failure), "%s",
               failure.text);
        EACH_KERNEL (kernel) {
            if (reason_to_leave_out(kernel, &set, settings))
                continue;
            CHECK(verify_variant(&verifier, (struct variant){kernel, .threads = 1 + k % 3},
                                 &verdict, &failure));
            const enum check fault = verdict_fault(&verdict);
            EXPECT(fault == CHECKS, "%s, case %zu, on %s: %s", recipes[k / 6], k % 6, kernel->name,
                   verdict.findings[fault].text);
            EXPECT(!needed_allowance(&verdict.findings[CHECK_REFERENCE]), "%s, case %zu: %s",
                   recipes[k / 6], k % 6, verdict.findings[CHECK_REFERENCE].text);
        }
        verifier_close(&verifier);
        /* The reference joins the same rows, which are never round. */
        struct solution solution;
        CHECK(solve_or_fail(NULL, &set, settings, &solution).outcome.manifolds ==
              verdict.outcome.manifolds);
        solution_release(&solution);
        set_release(&set);
    }
}

static bool solve_another_set(void *other, const struct set *set, struct settings settings,
                              const struct solution *solution, struct failure *failure)
{
    (void)set;
    return solve_set(shared_solver(), other, settings, (struct variant){.threads = 1}, solution,
                     NULL, failure);
}

/* The library is given a set in which the rows of one kind are 1% off. */
TEST(a_fault_in_either_kind_alone_fails_the_balance_and_the_reference)
{
    const enum contact_column spoilt[] = {CONTACT_RA, CONTACT_RAY};
    for (size_t k = 0; k < 2 * COUNT_OF(recipes); k++) {
        struct set set, wrong;
        struct solution solution;
        struct scales scales;
        struct reference reference = {.sweeps = 0};
        struct agreement agreement;
        struct finding of_balance, of_reference;
        struct failure failure;
        const struct settings settings = make_mixed(&set, recipes[k / 2], false);
        make_mixed(&wrong, recipes[k / 2], false);
        const struct reals column = wrong.contact[spoilt[k % 2]];
        for (size_t row = 0; row < set.contacts; row++)
            reals_put(column, row, 0.99 * reals_at(column, row));
        const int sweeps =
            solve_or_fail(kernel_table[0], &wrong, settings, &solution).outcome.sweeps;
        const struct exam exam = {&set,     &scales,
                                  settings, shared_solver(),
                                  &failure, .other = {solve_another_set, &wrong}};
        CHECK(
            scales_measure(&scales, &set) &&
            check_balance(&set, &scales, (struct drift){sweeps, INFINITY}, &solution, &of_balance));
        CHECK(procedure_of(&set)->moves
                  ? check_step_agreement(&exam, &solution, &agreement, &of_reference)
                  : agreement_reference(&exam, &reference) &&
                        check_agreement(&exam, &reference, &solution, &agreement, &of_reference));
        EXPECT(of_balance.mark == MARK_FAIL && of_reference.mark == MARK_FAIL, "%s passes on %s",
               contact_column_names[spoilt[k % 2]], recipes[k / 2]);
        reference_release(&reference);
        scales_release(&scales);
        solution_release(&solution);
        set_release(&wrong);
        set_release(&set);
    }
}

TEST(a_mixed_set_that_converges_passes_by_the_answer)
{
    static const char *const at_rest[] = {"hex:201,state=rest", "spheres:61,state=rest"};
    for (size_t k = 0; k < 2 * COUNT_OF(at_rest); k++) {
        struct set set;
        struct solution solution;
        struct answer answer;
        struct failure failure;
        struct settings settings = make_mixed(&set, at_rest[k / 2], true);
        settings.method = k % 2 ? &method_momentum : NULL;
        settings.relative_tolerance = 1e-4;
        settings.sweeps = 100000;
        CHECK(solve_or_fail(kernel_table[0], &set, settings, &solution).converged);
        CHECK(judge_answer(&set, settings, &solution, &answer, &failure) && answer.meets_tolerance);
        solution_release(&solution);
        set_release(&set);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(to_the_reference_a_round_row_is_the_arms_that_it_stands_for),
        cmocka_unit_test(every_kernel_passes_on_mixed_sets_with_no_allowance),
        cmocka_unit_test(a_fault_in_either_kind_alone_fails_the_balance_and_the_reference),
        cmocka_unit_test(a_mixed_set_that_converges_passes_by_the_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
