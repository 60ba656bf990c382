/* An engine's own indices: one for the world, and rows that hold no body. */
#include "engine_world.h"

static carom_status run(carom_solver *solver, const carom_bodies *bodies,
                        const carom_contacts *contacts)
{
    const carom_status status = carom_plan(solver, bodies, contacts);
    if (status != CAROM_OK)
        return status;
    return contacts->separation.data
               ? carom_step(solver, bodies, contacts, STEP_SECONDS, NULL, NULL)
               : carom_solve(solver, bodies, contacts, NULL);
}

static carom_solver *solver_for(uint64_t seed)
{
    return new_solver(seed & 2 ? (struct variant){NULL, forced_tiles(), 3, .tile = 25}
                               : (struct variant){0},
                      seed & 4 ? "manifold" : NULL);
}

enum { BODIES = 101, CONTACTS = 300 };

TEST(the_world_gives_the_bits_of_a_fixed_row_in_every_type_of_index)
{
    static const carom_type types[] = {CAROM_INT8,  CAROM_UINT8,  CAROM_INT16, CAROM_UINT16,
                                       CAROM_INT32, CAROM_UINT32, CAROM_INT64, CAROM_UINT64};
    static const int64_t worlds[] = {-1, 120, 0};
    for (uint64_t seed = 0; seed < COUNT_OF(types) * COUNT_OF(worlds); seed++) {
        const int64_t index = worlds[seed % 3];
        const bool steps = seed & 1;
        carom_solver *solver = solver_for(seed);
        struct engine_world world = random_world(seed, BODIES, CONTACTS, 60, seed % 5 == 0, true);
        world.body[0] = (struct engine_body){0};
        struct engine_world want = copy_world(&world);
        int ids[BODIES] = {-1}; /* the world's */
        for (int k = 1; k < BODIES; k++)
            ids[k] = k;
        carom_bodies with_row = bodies_of(&want, steps);
        const carom_contacts on_row = contacts_of(&want, steps);
        with_row.id = (carom_column)CAROM_ARRAY(ids);
        EXPECT_OK(solver, run(solver, &with_row, &on_row));

        int64_t b[CONTACTS]; /* on a little-endian processor, its first bytes serve every type */
        for (size_t k = 0; k < CONTACTS; k++)
            b[k] = world.contact[k].b ? world.contact[k].b : index;
        const carom_bodies bodies = bodies_of(&world, steps);
        carom_contacts contacts = contacts_of(&world, steps);
        contacts.b = (carom_column){b, sizeof *b, types[seed / 3]};
        if (index != 0)
            EXPECT_ERROR(solver, run(solver, &bodies, &contacts), CAROM_BAD_VALUE,
                         "there are 101 bodies");
        EXPECT_OK(solver, carom_set_world(solver, index) || run(solver, &bodies, &contacts));
        CHECK(worlds_are_identical(&world, &want));
        release_world(&world);
        release_world(&want);
        carom_destroy(solver);
    }
}

TEST(no_other_index_passes_for_the_world)
{
    carom_solver *solver = solver_for(0);
    struct engine_world world = random_world(1, BODIES, CONTACTS, 9, true, false);
    const carom_bodies bodies = bodies_of(&world, true);
    const carom_contacts contacts = contacts_of(&world, true);
    carom_set_world(solver, -1);
    for (int32_t index = -3; index < 3 * BODIES; index++) {
        world.contact[5].b = index;
        if (index < -1 || index >= BODIES)
            EXPECT_ERROR(solver, carom_plan(solver, &bodies, &contacts), CAROM_BAD_VALUE,
                         "row 5: b is");
    }
    world.contact[5].b = -1;
    EXPECT_OK(solver, carom_plan(solver, &bodies, &contacts));
    world.contact[5].b = world.contact[5].a - 1;
    EXPECT_ERROR(solver, carom_step(solver, &bodies, &contacts, 1, NULL, NULL), CAROM_STALE_PLAN,
                 "and -1 when planned");
    world.contact[5].a = world.contact[5].b = -1;
    EXPECT_ERROR(solver, carom_plan(solver, &bodies, &contacts), CAROM_BAD_VALUE, "the same body");
    release_world(&world);
    carom_destroy(solver);
}

/* Every third row, from row 1, holds rubbish. */
static struct engine_world with_unused_rows(const struct engine_world *dense)
{
    struct engine_world sparse = copy_world(dense);
    free(sparse.body);
    sparse.bodies = dense->bodies * 3 / 2 + 1;
    CHECK((sparse.body = calloc(sparse.bodies + 1, sizeof *sparse.body)));
    memset(sparse.body, 0xff, sparse.bodies * sizeof *sparse.body);
    for (size_t k = 0; k < sparse.bodies; k++)
        sparse.body[k].used = 0;
    for (size_t k = 0; k < dense->bodies; k++)
        sparse.body[(3 * k + 1) / 2] = dense->body[k];
    for (size_t k = 0; k < dense->contacts; k++) {
        sparse.contact[k].a = (3 * sparse.contact[k].a + 1) / 2;
        sparse.contact[k].b = (3 * sparse.contact[k].b + 1) / 2;
    }
    return sparse;
}

TEST(unused_rows_are_neither_read_nor_written)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        const bool steps = seed & 1;
        carom_solver *solver = solver_for(seed);
        struct engine_world dense = random_world(seed, 300 + seed, 700, 9, false, false),
                            sparse = with_unused_rows(&dense);
        EXPECT_OK(solver, steps ? step_world(solver, &dense, NULL, NULL)
                                : solve_world(solver, &dense, NULL));
        carom_bodies bodies = bodies_of(&sparse, steps);
        const carom_contacts contacts = contacts_of(&sparse, steps);
        bool flags[500];
        size_t dense_rows[500];
        for (size_t k = 0; k < sparse.bodies; k++) {
            flags[k] = sparse.body[k].used;
            dense_rows[k] = 2 * k / 3;
        }
        bodies.id = (carom_column)CAROM_ARRAY(dense_rows);
        bodies.used = seed & 2 ? (carom_column)CAROM_ARRAY(flags)
                               : (carom_column)CAROM_MEMBER(sparse.body, used);
        EXPECT_OK(solver, run(solver, &bodies, &contacts));
        struct engine_world want = with_unused_rows(&dense);
        CHECK(worlds_are_identical(&sparse, &want));

        sparse.body[1] = sparse.body[0];
        flags[1] = true;
        EXPECT_ERROR(solver,
                     steps ? carom_begin_step(solver, &bodies, &contacts, 1)
                           : carom_begin(solver, &bodies, &contacts),
                     CAROM_STALE_PLAN, "bodies row 1: the body is free");
        sparse.contact[600].a = 4;
        EXPECT_ERROR(solver, run(solver, &bodies, &contacts), CAROM_BAD_VALUE,
                     "row 600: a is 4, a row that is not used");
        release_world(&dense);
        release_world(&sparse);
        release_world(&want);
        carom_destroy(solver);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_world_gives_the_bits_of_a_fixed_row_in_every_type_of_index),
        cmocka_unit_test(no_other_index_passes_for_the_world),
        cmocka_unit_test(unused_rows_are_neither_read_nor_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
