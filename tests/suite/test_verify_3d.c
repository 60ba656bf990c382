/* Verification of 3D sets passes what is right, and each of its checks catches a planted fault. */
#include "kernels/real.h" /* the faulty kernels work in floats */

#include "sets_3d.h"

#define FAILS(verdict, check) ((verdict).findings[check].mark == MARK_FAIL)

static const unsigned forms[] = {0, WITH_ARMS, WITH_TENSORS, WITH_ARMS | WITH_TENSORS,
                                 WITH_ARMS | WITH_TENSORS | WITH_OBLIQUE_LOCKS};

static struct settings settings_of(const struct set *set)
{
    return procedure_of(set)->moves ? set->capture.settings : default_settings();
}

/* Returns how many of the sets needed more than a plain comparison with the reference. */
static size_t expect_awkward_sets_to_pass(unsigned kind, double friction, uint64_t seeds)
{
    size_t remarks = 0;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        struct set set;
        random_set_3d(&set, seed, 100, 150,
                      kind | forms[seed % COUNT_OF(forms)] | (seed & 2 ? WITH_DOUBLES : 0));
        for (size_t row = 0; !isnan(friction) && row < set.contacts; row++)
            reals_put(set.contact[CONTACT_FRICTION], row, friction);
        struct settings settings = settings_of(&set);
        if (kind == 0) {
            settings.sweeps = 1 + (int)seed % 11;
            settings.method = seed % 3 ? NULL : &method_momentum;
        }
        settings.step.substeps = 1 + (int)seed % 7;
        const struct verdict verdict = verify_or_fail(&set, settings, (struct variant){0});
        const enum check fault = verdict_fault(&verdict);
        EXPECT(fault == CHECKS, "%s, friction %g: %s: contact %zu: %s", set.label, friction,
               check_names[fault], verdict.findings[fault].contact, verdict.findings[fault].text);
        remarks += *verdict.findings[CHECK_REFERENCE].text != '\0';
        set_release(&set);
    }
    return remarks;
}

static void expect_kind_to_pass(unsigned kind)
{
    static const double frictions[] = {0, 2, 100, INFINITY};
    const size_t remarks = expect_awkward_sets_to_pass(kind, NAN, 40);
    EXPECT(remarks <= 4, "%zu sets were not simply compared", remarks);
    for (size_t k = 0; k < COUNT_OF(frictions); k++)
        expect_awkward_sets_to_pass(kind, frictions[k], 20);
}

TEST(networks_agree_with_the_reference)
{
    expect_kind_to_pass(0);
}

TEST(pairs_agree_with_the_reference)
{
    expect_kind_to_pass(AS_PAIRS);
}

TEST(steps_agree_with_the_reference)
{
    expect_kind_to_pass(AS_STEP);
}

static const struct kind_loops *honest;
static enum contact_column spoilt;

static bool load_a_column_wrongly(const struct network *net, const struct contact_rows *rows,
                                  const uint32_t *slots, size_t count)
{
    float values[4096];
    struct contact_rows changed = *rows;
    for (size_t k = 0; k < count; k++)
        values[k] = 0.99f * rows->in[spoilt][k];
    changed.in[spoilt] = values;
    return honest->load(net, &changed, slots, count);
}

/* With no axles and a low friction, the whole solve is held to the reference. */
static void tame(struct set *set)
{
    for (size_t body = 0; body < set->bodies; body++)
        set->body[BODY_INV_MASS].singles[body] += 0.2f;
    for (size_t row = 0; row < set->contacts; row++)
        set->contact[CONTACT_FRICTION].singles[row] /= 2;
}

TEST(the_bits_and_the_reference_each_catch_one_per_cent_in_any_column)
{
    for (unsigned k = 0; k < 4; k++) {
        const bool steps = k & 1, general = k & 2;
        const size_t model = steps ? MODEL_SOFT_3D : MODEL_RIGID_3D;
        const struct kind *form = general ? &kind_general : &kind_round;
        struct kernel faulty = *kernel_table[0];
        honest = loops_of(&faulty, model, form);
        own_loops(&faulty, model, form)->load = load_a_column_wrongly;
        struct set set;
        random_set_3d(&set, 1, 60, 90,
                      (steps ? AS_STEP : 0) | (general ? WITH_ARMS | WITH_TENSORS : 0));
        tame(&set);
        struct settings settings = settings_of(&set);
        settings.sweeps = 2;
        /* The library refuses a normal that is so far from length 1. */
        const column_mask normals = COLUMN(CONTACT_NX) | COLUMN(CONTACT_NY) | COLUMN(CONTACT_NZ);
        for (spoilt = 0; spoilt < CONTACT_COLUMNS; spoilt++) {
            if (!reals_present(set.contact[spoilt]) || normals & COLUMN(spoilt))
                continue;
            const struct verdict verdict =
                verify_or_fail(&set, settings, (struct variant){.kernel = &faulty});
            EXPECT(FAILS(verdict, CHECK_BITS) && FAILS(verdict, CHECK_REFERENCE),
                   "%s went unnoticed in %s", contact_column_names[spoilt], set.label);
        }
        set_release(&set);
    }
}

/* A solid sphere of mass 1 and radius 1 that lands on a floor at 1, and slides at (3, 4). */
struct landing {
    struct set set;
    struct solution solution;
};

static const double landing_friction = 0.25;

static void put_impulse(const struct landing *landing, double jt_x, double jt_y, double jt_z)
{
    const double impulse[] = {1, jt_x, jt_y, jt_z};
    struct failure failure;
    for (size_t k = 0; k < COUNT_OF(impulse); k++)
        reals_put(landing->solution.impulse[k], 0, impulse[k]);
    CHECK(velocities_from_impulses(&landing->set, &landing->solution, &failure));
}

static struct answer judged(const struct landing *landing)
{
    struct answer answer;
    struct failure failure;
    CHECK(judge_answer(&landing->set, default_settings(), &landing->solution, &answer, &failure));
    return answer;
}

/* It has the right answer. */
static void open_landing(struct landing *landing, enum precision precision)
{
    struct set *set = &landing->set;
    *set = (struct set){.space = SPACE_3D, .precision = precision, .bodies = 2, .contacts = 1};
    CHECK(set_reserve_bodies(set, 2, 0, 0) &&
          set_reserve_contacts(set, 1,
                               COLUMN(CONTACT_NX) | COLUMN(CONTACT_NY) | COLUMN(CONTACT_NZ) |
                                   ROUND_COLUMNS | COLUMN(CONTACT_FRICTION)) &&
          solution_create(&landing->solution, set));
    put_body_vector(set, space_3d.velocity, 0, (struct triple){{3, 4, -1}});
    reals_put(set->body[BODY_INV_MASS], 0, 1);
    reals_put(set->body[BODY_INV_INERTIA], 0, 2.5);
    set->a[0] = 0;
    set->b[0] = 1;
    reals_put(set->contact[CONTACT_NZ], 0, 1);
    reals_put(set->contact[CONTACT_RA], 0, 1);
    reals_put(set->contact[CONTACT_FRICTION], 0, landing_friction);
    put_impulse(landing, -0.6 * landing_friction, -0.8 * landing_friction, 0);
    CHECK(judged(landing).meets_tolerance);
}

static void close_landing(struct landing *landing)
{
    solution_release(&landing->solution);
    set_release(&landing->set);
}

#define EACH_LANDING(landing)                                                                      \
    for (enum precision each = 0; each < PRECISIONS && (open_landing(&(landing), each), true);     \
         close_landing(&(landing)), each++)

TEST(the_reference_rolls_a_sphere_off_at_five_sevenths_of_its_speed)
{
    static const double rolling[] = {15 / 7.0, 20 / 7.0, 0, -20 / 7.0, 15 / 7.0, 0};
    struct landing landing;
    struct reference reference;
    open_landing(&landing, PRECISION_DOUBLE);
    reals_put(landing.set.contact[CONTACT_FRICTION], 0, 2);
    CHECK(reference_solve(&landing.set, with_sweeps(1), NULL, &reference));
    for (size_t axis = 0; axis < COUNT_OF(rolling); axis++)
        CHECK(fabs(reference.velocity[0][axis] - rolling[axis]) < 1e-14);
    reference_release(&reference);
    close_landing(&landing);
}

TEST(friction_on_a_pyramid_fails)
{
    struct landing landing;
    EACH_LANDING(landing)
    {
        /* Two separate clamps reach past the cone. */
        put_impulse(&landing, -landing_friction, -landing_friction, 0);
        struct answer answer = judged(&landing);
        CHECK(!answer.meets_tolerance && answer.cone.mark == MARK_FAIL);

        /* A pyramid within the cone has its corner on it, but not against the slip. */
        put_impulse(&landing, -landing_friction * sqrt(0.5), -landing_friction * sqrt(0.5), 0);
        answer = judged(&landing);
        CHECK(!answer.meets_tolerance && answer.of_residual.mark == MARK_FAIL &&
              answer.cone.mark == MARK_PASS && answer.balance.mark == MARK_PASS);
    }
}

TEST(friction_out_of_the_tangent_plane_fails_the_cone)
{
    struct landing landing;
    EACH_LANDING(landing)
    {
        put_impulse(&landing, -0.1, -0.1, 1000 * precision_epsilon(each));
        CHECK(strstr(judged(&landing).cone.text, "tangent plane"));
    }
}

/* The contact does not feel that spin, so the residual cannot show it. */
TEST(a_wrong_spin_about_the_normal_fails_the_balance)
{
    struct landing landing;
    EACH_LANDING(landing)
    {
        reals_put(landing.solution.velocity[5], 0, 1000 * precision_epsilon(each));
        const struct answer answer = judged(&landing);
        CHECK(!answer.meets_tolerance && strstr(answer.balance.text, "omega_z") &&
              answer.of_residual.mark == MARK_PASS && answer.cone.mark == MARK_PASS);
    }
}

TEST(a_nan_in_any_column_fails)
{
    struct landing landing;
    EACH_LANDING(landing)
    {
        struct solution_column columns[SOLUTION_COLUMNS];
        CHECK(solution_columns(&landing.solution, columns) == 10);
        for (size_t k = 0; k < 10; k++) {
            const double right = reals_at(columns[k].values, 0);
            reals_put(columns[k].values, 0, NAN);
            const struct answer answer = judged(&landing);
            EXPECT(!answer.meets_tolerance && isinf(answer.residual), "%s", columns[k].name);
            reals_put(columns[k].values, 0, right);
        }
    }
}

static bool solve_with_less_friction(void *context, const struct set *set, struct settings settings,
                                     const struct solution *solution, struct failure *failure)
{
    struct set changed = *set;
    changed.contact[CONTACT_FRICTION] = ((const struct set *)context)->contact[CONTACT_FRICTION];
    return solve_set(shared_solver(), &changed, settings, (struct variant){.threads = 1}, solution,
                     NULL, failure);
}

TEST(general_pairs_that_miss_the_reference_must_obey_the_law)
{
    struct set set, other;
    random_set_3d(&set, 1, 0, 50, AS_PAIRS | WITH_ARMS | WITH_TENSORS);
    random_set_3d(&other, 1, 0, 50, AS_PAIRS | WITH_ARMS | WITH_TENSORS);
    for (size_t row = 0; row < set.contacts; row++)
        other.contact[CONTACT_FRICTION].singles[row] *= 0.99f;
    struct verifier verifier;
    struct verdict verdict;
    struct failure failure;
    CHECK(verifier_open(&verifier, shared_solver(), &set, default_settings(), &failure) &&
          verify_input_order(&verifier,
                             (struct solver_under_test){solve_with_less_friction, &other}, &verdict,
                             &failure));
    CHECK(verdict_fault(&verdict) == CHECK_REFERENCE &&
          strstr(verdict.findings[CHECK_REFERENCE].text, "its residual is"));
    verifier_close(&verifier);
    set_release(&other);
    set_release(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(networks_agree_with_the_reference),
        cmocka_unit_test(pairs_agree_with_the_reference),
        cmocka_unit_test(steps_agree_with_the_reference),
        cmocka_unit_test(the_bits_and_the_reference_each_catch_one_per_cent_in_any_column),
        cmocka_unit_test(the_reference_rolls_a_sphere_off_at_five_sevenths_of_its_speed),
        cmocka_unit_test(friction_on_a_pyramid_fails),
        cmocka_unit_test(friction_out_of_the_tangent_plane_fails_the_cone),
        cmocka_unit_test(a_wrong_spin_about_the_normal_fails_the_balance),
        cmocka_unit_test(a_nan_in_any_column_fails),
        cmocka_unit_test(general_pairs_that_miss_the_reference_must_obey_the_law),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
