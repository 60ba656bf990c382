/* A large cluster bounces in packed blocks. The scalar kernel never packs, so it is the witness. */
#include "sets_3d.h"

static const struct kind_loops *true_loops;
static atomic_int copies;

static void count_copies(const struct network *net, const uint32_t *origins,
                         const struct network *packed, bool back)
{
    copies++;
    true_loops->copy_contacts(net, origins, packed, back);
}

static void expect_packed_with_scalars_bits(const struct set *set, enum model_index model)
{
    const struct settings settings = settings_for(open_settings(), set);
    const struct kernel *kernel;
    carom_outcome outcome;
    const uint64_t expected = checksum_of(
        set, settings, (struct variant){kernel_table[0], &schedule_colour, 1}, &outcome);
    EACH_EXACT_KERNEL (kernel) {
        if (kernel->experiment || kernel->lanes == 1)
            continue;
        struct kernel watched = *kernel;
        true_loops = loops_of(kernel, model, &kind_manifold);
        own_loops(&watched, model, &kind_manifold)->copy_contacts = count_copies;
        copies = 0;
        EXPECT(checksum_of(set, settings, (struct variant){&watched, &schedule_colour, 2},
                           &outcome) == expected,
               "%s differs on %s", set->label, kernel->name);
        EXPECT(copies > 0 || set->precision == PRECISION_DOUBLE, "%s is not packed on %s",
               set->label, kernel->name);
    }
}

/* Some rows join the one before, and some bodies get locks. */
static void add_faces_and_locks(struct set *set, struct random *random)
{
    const struct space *space = set_space(set);
    CHECK(set_reserve_bodies(set, set->bodies, 0, COLUMN(BODY_LOCKS)));
    for (size_t row = 0; row < set->bodies; row++)
        reals_put(set->body[BODY_LOCKS], row, random_below(random, 8) == 0 ? CAROM_LOCK_X : 0);
    for (size_t row = 1; row < set->contacts; row += 1 + random_below(random, 3)) {
        set->a[row] = set->a[row - 1];
        set->b[row] = set->b[row - 1];
        for (size_t axis = 0; axis < space->dimensions; axis++)
            reals_put(set->contact[space->normal[axis]], row,
                      set_contact_value(set, space->normal[axis], row - 1));
    }
}

TEST(packing_changes_no_bit_in_space)
{
    for (uint64_t seed = 1; seed < 4; seed++) {
        struct set set;
        random_set_3d(&set, seed, 900, 3600,
                      WITH_ARMS | WITH_TENSORS | AS_STEP | (seed == 3 ? WITH_DOUBLES : 0));
        add_faces_and_locks(&set, &(struct random){seed});
        expect_packed_with_scalars_bits(&set, MODEL_SOFT_3D);
        set_release(&set);
    }
}

TEST(nor_in_the_plane)
{
    for (uint64_t seed = 1; seed < 4; seed++) {
        struct random random = {seed};
        struct set set;
        generate_or_fail(&set, "heap:1500");
        CHECK(set_reserve_contacts(&set, set.contacts,
                                   GENERAL_COLUMNS | COLUMN(CONTACT_RESTITUTION)));
        set_give_every_row_arms(&set);
        for (size_t row = 0; row < set.contacts; row++)
            reals_put(set.contact[CONTACT_RESTITUTION], row, random_between(&random, 0, 1));
        for (size_t row = 0; row < set.bodies; row++)
            reals_put(set.body[BODY_VX], row,
                      set_is_fixed(&set, row) ? 0 : random_between(&random, -3, 3));
        add_faces_and_locks(&set, &random);
        CHECK(seed < 3 || set_widen(&set));
        expect_packed_with_scalars_bits(&set, MODEL_SOFT_2D);
        set_release(&set);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packing_changes_no_bit_in_space),
        cmocka_unit_test(nor_in_the_plane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
