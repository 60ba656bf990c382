/* The sets that `verify` takes with no input must leave nothing of the law unchecked. */
#include "support.h"

#include "suite/verify/usual_sets.h"

#include <inttypes.h>

static enum contact_column left_out;
static const struct kind_loops *honest_loops;

static bool load_without_a_column(const struct network *net, const struct contact_rows *rows,
                                  const uint32_t *slots, size_t count)
{
    static const float zeros[4096];
    struct contact_rows changed = *rows;
    changed.in[left_out] = zeros;
    return honest_loops->load(net, &changed, slots, count);
}

/* Of the columns that a set may lack, those that the reference misses when a kernel ignores them.
 */
static column_mask columns_that_matter(const struct set *set, struct settings settings,
                                       size_t model, const struct kind *form)
{
    struct kernel faulty = *kernel_table[0];
    faulty.inexact = true;
    honest_loops = loops_of(&faulty, model, form);
    own_loops(&faulty, model, form)->load = load_without_a_column;
    struct verifier verifier;
    struct failure failure;
    column_mask columns = 0;
    CHECK(verifier_open(&verifier, shared_solver(), set, settings, &failure));
    for (left_out = CONTACT_FRICTION; left_out < CONTACT_COLUMNS; left_out++) {
        struct verdict verdict;
        if (!reals_present(set->contact[left_out]) ||
            COLUMN(left_out) & (NORMAL_COLUMNS | ARM_COLUMNS))
            continue;
        CHECK(
            verify_variant(&verifier, (struct variant){&faulty, .threads = 1}, &verdict, &failure));
        columns |= verdict.findings[CHECK_REFERENCE].mark == MARK_FAIL ? COLUMN(left_out) : 0;
    }
    verifier_close(&verifier);
    return columns;
}

TEST(with_no_input_every_column_matters_to_each_model_and_form_of_contact)
{
    static const size_t models[] = {MODEL_RIGID_2D, MODEL_SOFT_2D, MODEL_RIGID_3D, MODEL_SOFT_3D};
    column_mask found[COUNT_OF(models)][2] = {{0}};
    for (const struct usual_set *usual = usual_for_bits; usual->input; usual++) {
        struct set set;
        if (!strstr(usual->input, "varied=1"))
            continue;
        generate_or_fail(&set, usual->input);
        struct settings settings = settings_for(open_settings(), &set);
        settings.ordering = usual->ordering ? usual->ordering : settings.ordering;
        const size_t kind = 2 * (size_t)set.space + procedure_of(&set)->moves;
        const struct kind *form = !set_is_general(&set) ? &kind_round
                                  : ordering_joins(set_ordering(&set, settings), set_model(&set))
                                      ? &kind_manifold
                                      : &kind_general;
        if (procedure_of(&set)->is_planned && !set_mixes_kinds(&set))
            found[kind][form != &kind_round] |=
                columns_that_matter(&set, settings, models[kind], form);
        set_release(&set);
    }
    for (size_t kind = 0; kind < COUNT_OF(models); kind++) {
        const column_mask of_others = kind % 2 ? SOLVE_COLUMNS : STEP_COLUMNS,
                          due = (kind < 2 ? space_2d : space_3d).contact_columns &
                                ~(NORMAL_COLUMNS | ROUND_COLUMNS | ARM_COLUMNS | of_others);
        EXPECT(found[kind][0] == due && found[kind][1] == due,
               "model %zu: %" PRIx64 " and %" PRIx64 ", of %" PRIx64, kind, found[kind][0],
               found[kind][1], due);
    }
}

TEST(with_no_input_a_step_needs_every_option_every_limit_and_the_overflow)
{
    for (const struct usual_set *usual = usual_for_bits; usual->input; usual++) {
        struct set set;
        if (!strstr(usual->input, "varied") || strstr(usual->input, "local"))
            continue;
        generate_or_fail(&set, usual->input);
        struct settings settings = settings_for(open_settings(), &set);
        settings.ordering = usual->ordering;
        const struct variant variant = {.threads = 1};
        carom_outcome outcome;
        const uint64_t checksum = checksum_of(&set, settings, variant, &outcome);
        EXPECT(set.pair_step || outcome.overflow > 0, "%s", usual->input);
        struct settings other = settings;
        double *const options[] = {&other.step.hertz, &other.step.damping_ratio,
                                   &other.step.push_speed, &other.step.bounce_speed};
        for (size_t k = 0; procedure_of(&set)->moves && k < COUNT_OF(options); k++) {
            other = settings;
            *options[k] /= 2;
            EXPECT(checksum_of(&set, other, variant, NULL) != checksum, "%s, option %zu",
                   usual->input, k);
        }
        /* Each cap binds, and each lock and damping acts. */
        EACH_COLUMN (k, set_has_limits(&set) ? LIMIT_COLUMNS : 0) {
            struct set freed = set;
            freed.body[k] = NO_REALS;
            EXPECT(checksum_of(&freed, settings, variant, NULL) != checksum, "%s, %s", usual->input,
                   body_column_names[k]);
        }
        set_release(&set);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_input_every_column_matters_to_each_model_and_form_of_contact),
        cmocka_unit_test(with_no_input_a_step_needs_every_option_every_limit_and_the_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
