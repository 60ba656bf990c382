/* The orderings hashed and given, and the defaults of a step and a solve. */
#include "engine_world.h"
#include "sets_3d.h"

/* A set with the columns that only the orderings read, and room for its answer. */
struct problem {
    struct set set;
    struct settings settings;
    int64_t *ids;
    struct solution solution;
    struct view view;
    carom_outcome outcome;
};

static void open_problem(struct problem *p)
{
    p->settings = settings_for(open_settings(), &p->set);
    p->settings.ordering = &ordering_hashed;
    CHECK((p->ids = calloc(p->set.bodies + 1, sizeof *p->ids)) &&
          solution_create(&p->solution, &p->set));
    for (size_t row = 0; row < p->set.bodies; row++)
        p->ids[row] = (int64_t)row;
    view_open(&p->view, &p->set, &p->solution, false);
}

static void release_problem(struct problem *p)
{
    free(p->ids);
    solution_release(&p->solution);
    set_release(&p->set);
}

static void solve_planned(struct problem *p, carom_solver *solver)
{
    p->outcome = (carom_outcome){sizeof p->outcome};
    EXPECT_OK(solver, solve_planned_set(solver, &p->set, &p->view, &p->outcome));
}

static uint64_t plan_and_solve(struct problem *p, carom_solver *solver, struct variant variant)
{
    EXPECT_OK(solver, plan_set(solver, &p->set, &p->view, p->settings, variant));
    solve_planned(p, solver);
    return solution_checksum(&p->solution);
}

static void copy_columns(struct set *set, column_mask columns, size_t to, size_t from)
{
    EACH_COLUMN (k, columns)
        if (reals_present(set->contact[k]))
            reals_put(set->contact[k], to, reals_at(set->contact[k], from));
}

/* Runs of rows between two bodies, most with one normal, and some that differ only in friction. */
static void add_faces(struct set *set, uint64_t seed)
{
    struct random random = {seed};
    for (size_t row = 1; row < set->contacts; row++) {
        const uint32_t draw = random_below(&random, 16);
        if (draw < 6)
            continue;
        set->a[row] = set->a[row - 1];
        set->b[row] = set->b[row - 1];
        copy_columns(set, (draw > 7 ? NORMAL_COLUMNS : 0) | (draw > 14 ? ARM_COLUMNS : 0), row,
                     row - 1);
    }
}

/* Steps and solves in 2D and 3D. One seed in four has a hub. */
static void awkward_problem(struct problem *p, uint64_t seed, size_t bodies, size_t contacts)
{
    const bool steps = seed % 3 > 0, has_arms = seed % 7 > 0;
    if (seed / 4 % 2) {
        random_set_3d(&p->set, seed, bodies, contacts,
                      (steps ? AS_STEP : 0) | (has_arms ? WITH_ARMS : 0) |
                          (seed % 5 == 1 ? WITH_TENSORS : 0));
    } else if (steps) {
        struct engine_world world =
            random_world(seed, bodies, contacts, 6, !has_arms, seed % 4 == 0);
        set_from_world(&p->set, &world);
        release_world(&world);
    } else {
        random_network(&p->set, seed, bodies, contacts, has_arms);
    }
    add_faces(&p->set, seed);
    if (has_arms && seed % 5 == 0)
        mix_kinds(&p->set, seed, 20);
    CHECK(seed % 11 > 2 || set_widen(&p->set));
    open_problem(p);
    for (size_t row = 0; row < bodies; row++)
        p->ids[row] = (int64_t)scramble(seed + row);
    p->view.bodies.id = (carom_column)CAROM_ARRAY(p->ids);
    if (!steps && seed % 2 == 0) { /* it then corrects its drift, by sums over each body */
        p->settings.method = &method_momentum;
        p->settings.sweeps = 150;
        p->settings.relative_tolerance = 1e-7;
    }
}

static uint32_t *new_order(struct random *random, size_t count)
{
    uint32_t *order = calloc(count + 1, sizeof *order);
    CHECK(order);
    random_order(random, order, count);
    return order;
}

static void move_rows(const struct reals *to, const struct reals *from, size_t columns,
                      const uint32_t *order, size_t count)
{
    for (size_t k = 0; k < columns; k++)
        for (size_t row = 0; reals_present(from[k]) && row < count; row++)
            reals_put(to[k], order[row], reals_at(from[k], row));
}

static bool rows_agree(carom_output one, carom_output other, const uint32_t *order, size_t count)
{
    bool agree = true;
    for (size_t row = 0; one.data && row < count; row++)
        agree &= memcmp((char *)one.data + (ptrdiff_t)row * one.stride,
                        (char *)other.data + (ptrdiff_t)order[row] * other.stride,
                        type_bytes(one.type)) == 0;
    return agree;
}

/* `twin` begins as a copy of `p`, which is solved. */
static void expect_bits_of_shuffled(const struct problem *p, struct problem *twin,
                                    struct variant variant, uint64_t seed)
{
    struct random random = {seed};
    const struct set *set = &p->set;
    uint32_t *bodies = new_order(&random, set->bodies),
             *contacts = new_order(&random, set->contacts);
    move_rows(twin->set.body, set->body, BODY_COLUMNS, bodies, set->bodies);
    move_rows(twin->set.contact, set->contact, CONTACT_COLUMNS, contacts, set->contacts);
    for (size_t row = 0; row < set->bodies; row++)
        twin->ids[bodies[row]] = p->ids[row];
    for (size_t row = 0; row < set->contacts; row++) {
        twin->set.a[contacts[row]] = bodies[set->a[row]];
        twin->set.b[contacts[row]] = bodies[set->b[row]];
    }
    twin->view.bodies.id = (carom_column)CAROM_ARRAY(twin->ids);
    plan_and_solve(twin, shared_solver(), variant);
#define AGREE(table, member)                                                                       \
    EXPECT(rows_agree(p->view.table.member, twin->view.table.member, table, set->table),           \
           "%s differs for seed %u", #member, (unsigned)seed);
#define BODIES_AGREE(constant, member) AGREE(bodies, member)
#define CONTACTS_AGREE(constant, member) AGREE(contacts, member)
    EACH_BODY_OUTPUT(BODIES_AGREE)
    EACH_CONTACT_OUTPUT(CONTACTS_AGREE)
    CHECK(p->outcome.manifolds == twin->outcome.manifolds &&
          p->outcome.colours == twin->outcome.colours &&
          p->outcome.overflow == twin->outcome.overflow &&
          p->outcome.sweeps == twin->outcome.sweeps);
    free(bodies);
    free(contacts);
}

static struct variant variant_for(uint64_t seed)
{
    size_t kernels = 1;
    while (kernel_at(kernels, true))
        kernels++;
    const struct kernel *kernel = kernel_at(scramble(seed) % kernels, true);
    return (struct variant){kernel->experiment ? NULL : kernel,
                            seed % 2 ? forced_tiles() : &schedule_colour, 1 + (int)(seed / 40 % 3),
                            .tile = 40};
}

static const struct variant alone = {.threads = 1};

TEST(hashed_gives_each_body_and_contact_its_bits_however_both_tables_are_shuffled)
{
    size_t with_manifolds = 0, with_overflow = 0;
    for (uint64_t seed = 0; seed < 120; seed++) {
        struct problem p, twin;
        awkward_problem(&p, seed, 8 + seed, 5 * seed);
        awkward_problem(&twin, seed, 8 + seed, 5 * seed);
        plan_and_solve(&p, shared_solver(), alone);
        expect_bits_of_shuffled(&p, &twin, variant_for(seed), seed);
        with_manifolds += p.outcome.manifolds > 0;
        with_overflow += p.outcome.overflow > 0;
        CHECK(procedure_of(&p.set)->moves || p.outcome.manifolds == 0);
        release_problem(&p);
        release_problem(&twin);
    }
    CHECK(with_manifolds > 50 && with_overflow > 10);
}

/* A set in order is coloured in blocks and rounds, and a shuffled one whole. The twins have the
 * rows as their ids, which the originals have by default. */
TEST(blocks_on_any_count_of_threads_give_the_colours_of_one_sort)
{
    const char *const recipes[] = {"hex:170k", "drum:70k", "pyramid:140k"};
    for (size_t k = 0; k < COUNT_OF(recipes); k++) {
        struct problem p[2];
        for (size_t j = 0; j < 2; j++) {
            generate_or_fail(&p[j].set, recipes[k]);
            if (k == 2) { /* one row strays far from its manifold */
                p[j].set.a[40000] = p[j].set.a[9000];
                p[j].set.b[40000] = p[j].set.b[9000];
                copy_columns(&p[j].set, NORMAL_COLUMNS, 40000, 9000);
            }
            open_problem(&p[j]);
            p[j].settings.sweeps = p[j].settings.step.substeps = 1;
        }
        const uint64_t expected = plan_and_solve(p, shared_solver(), alone);
        for (int threads = 2; threads <= 5; threads += 3)
            CHECK(plan_and_solve(p, shared_solver(), (struct variant){.threads = threads}) ==
                  expected);
        expect_bits_of_shuffled(p, p + 1, alone, k);
        release_problem(p);
        release_problem(p + 1);
    }
}

TEST(ids_of_any_type_are_their_values_and_may_repeat)
{
    struct problem p;
    int8_t small[100];
    awkward_problem(&p, 1, COUNT_OF(small), 400);
    const uint64_t distinct = plan_and_solve(&p, shared_solver(), alone);
    for (size_t row = 0; row < COUNT_OF(small); row++) {
        p.ids[row] = (int64_t)row % 5 - 2;
        small[row] = (int8_t)p.ids[row];
    }
    const uint64_t expected = plan_and_solve(&p, shared_solver(), alone);
    p.view.bodies.id = (carom_column)CAROM_ARRAY(small);
    CHECK(expected != distinct && plan_and_solve(&p, shared_solver(), variant_for(81)) == expected);
    p.view.bodies.id.type = CAROM_FLOAT;
    EXPECT_ERROR(shared_solver(), carom_plan(shared_solver(), &p.view.bodies, &p.view.contacts),
                 CAROM_BAD_ARGUMENT, "id must be of an integer type");
    release_problem(&p);
}

TEST(a_kept_plan_under_hashed_gives_the_bits_of_a_fresh_one_as_values_change)
{
    carom_solver *kept = new_solver(alone, NULL);
    for (uint64_t seed = 0; seed < 48; seed++) {
        struct random random = {seed};
        struct problem p;
        awkward_problem(&p, seed, 14, 30);
        p.settings.ordering = procedure_of(&p.set)->moves ? NULL : &ordering_hashed;
        plan_and_solve(&p, kept, variant_for(seed));
        for (int change = 0; change < 8; change++) {
            const size_t row = 1 + random_below(&random, 29);
            if (change == 0)
                p.ids[row % 10]++;
            else if (change == 1)
                p.view.bodies.id.data = NULL;
            else if (change % 2)
                copy_columns(&p.set, NORMAL_COLUMNS, row, change % 4 == 1 ? row - 1 : 0);
            else if (reals_present(p.set.contact[CONTACT_RAX]))
                reals_put(p.set.contact[CONTACT_RAX], row,
                          -3 * reals_at(p.set.contact[CONTACT_RAX], row));
            solve_planned(&p, kept);
            const uint64_t found = solution_checksum(&p.solution);
            EXPECT(plan_and_solve(&p, shared_solver(), alone) == found, "seed %u, change %d",
                   (unsigned)seed, change);
        }
        release_problem(&p);
    }
    carom_destroy(kept);
}

TEST(a_default_plan_serves_both_steps_and_solves)
{
    static const char *const orderings[] = {NULL, "hashed"};
    for (size_t k = 0; k < 4; k++) {
        carom_solver *kept = new_solver(alone, orderings[k / 2]),
                     *fresh = new_solver(alone, orderings[k / 2]);
        struct engine_world world = random_world(k, 20, 60, 5, false, false),
                            want = copy_world(&world);
        const carom_bodies bodies[] = {bodies_of(&world, false), bodies_of(&world, true)};
        const carom_contacts contacts[] = {contacts_of(&world, false), contacts_of(&world, true)};
        carom_outcome outcome = {sizeof outcome};
        EXPECT_OK(kept, carom_plan(kept, &bodies[k % 2], &contacts[k % 2]));
        for (size_t call = 1; call <= 3; call++) {
            const bool steps = (k + call) % 2;
            EXPECT_OK(kept, steps ? carom_step(kept, bodies + 1, contacts + 1, STEP_SECONDS, NULL,
                                               &outcome)
                                  : carom_solve(kept, bodies, contacts, &outcome));
            EXPECT_OK(fresh, steps ? step_world(fresh, &want, NULL, NULL)
                                   : solve_world(fresh, &want, NULL));
            CHECK(worlds_are_identical(&world, &want) && (outcome.manifolds > 0) == steps &&
                  strcmp(outcome.ordering, steps || k >= 2 ? "hashed" : "greedy") == 0);
        }
        release_world(&world);
        release_world(&want);
        carom_destroy(kept);
        carom_destroy(fresh);
    }
}

/* Unit boxes of unit mass, each on the two below, with their contacts listed body by body. */
static struct engine_world sorted_pyramid(int rows)
{
    const size_t boxes = (size_t)(rows * (rows + 1) / 2);
    struct engine_world world = {boxes + 1, 0, calloc(boxes + 1, sizeof *world.body),
                                 calloc(4 * boxes, sizeof *world.contact)};
    CHECK(world.body && world.contact);
    for (int width = rows, box = 1; width > 0; width--) {
        for (int column = 0; column < width; column++, box++) {
            world.body[box] = (struct engine_body){
                .inv_mass = 1, .inv_inertia = 6, .kick_y = (float)(-10 * STEP_SECONDS)};
            for (int point = 0; point < 4; point++) {
                const int side = point / 2;
                const float x = 0.5f * (float)(side + point % 2 - 1);
                world.contact[world.contacts++] =
                    (struct engine_contact){box,
                                            width == rows ? 0 : box - width - 1 + side,
                                            0,
                                            1,
                                            x,
                                            -0.5f,
                                            x + 0.5f - (float)side,
                                            0.5f,
                                            .friction = 0.6f};
            }
        }
    }
    return world;
}

/* The greatest speed in the last of some seconds. The boxes move too little to change an arm. */
static float jitter_under(const char *ordering, int rows, int seconds)
{
    struct engine_world world = sorted_pyramid(rows);
    carom_solver *solver = new_solver(alone, ordering);
    float jitter = 0;
    for (int step = 0; step < 60 * seconds; step++) {
        EXPECT_OK(solver, step_world(solver, &world, NULL, NULL));
        for (struct engine_contact *c = world.contact; c < world.contact + world.contacts; c++) {
            const struct engine_body *a = &world.body[c->a], *b = &world.body[c->b];
            c->separation += (a->dy + a->turn * c->rax) - (b->dy + b->turn * c->rbx);
            jitter = step < 60 * (seconds - 1) ? 0 : fmaxf(jitter, hypotf(a->vx, a->vy));
        }
    }
    carom_destroy(solver);
    release_world(&world);
    return jitter;
}

/* Box2D puts a body to sleep below 5 cm/s. */
TEST(a_pyramid_sorted_by_body_sways_far_less_by_default_than_under_manifold)
{
    const float still = 0.05f, by_default = jitter_under(NULL, 60, 8),
                in_rows = jitter_under("manifold", 60, 8);
    EXPECT(by_default < still && by_default < in_rows / 4, "%g against %g", by_default, in_rows);
}

TEST(given_replays_the_colours_of_another_ordering)
{
    enum { ROWS = 300 };
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct problem p;
        struct planned_row rows[ROWS];
        int16_t colours[ROWS];
        awkward_problem(&p, seed, 40, ROWS);
        p.settings.ordering =
            procedure_of(&p.set)->moves && seed % 2 ? &ordering_manifold : &ordering_greedy;
        const uint64_t expected = plan_and_solve(&p, shared_solver(), alone);
        const carom_outcome before = p.outcome;
        solver_planned_rows(shared_solver(), rows);
        for (size_t row = 0; row < ROWS; row++)
            colours[row] = (int16_t)(rows[row].colour < COLOURS ? rows[row].colour
                                                                : rows[row].point - (int)row - 1);
        /* Neighbours between fixed bodies would share a colour, and so join. */
        for (size_t row = 0; row < ROWS; row++)
            if (set_is_fixed(&p.set, p.set.a[row]) && set_is_fixed(&p.set, p.set.b[row]))
                colours[row] = (int16_t)((row - rows[row].point) % 3);
        p.settings.ordering = &ordering_given;
        p.view.contacts.colour = (carom_column)CAROM_ARRAY(colours);
        EXPECT(plan_and_solve(&p, shared_solver(), variant_for(seed)) == expected &&
                   p.outcome.manifolds == before.manifolds && p.outcome.overflow == before.overflow,
               "seed %u", (unsigned)seed);
        release_problem(&p);
    }
}

TEST(given_joins_four_points_and_refuses_a_clash_or_a_changed_colour)
{
    const int one = 1, zero = 0, world = -1, a[] = {1, 0, 0, 0, 0, 0};
    int colours[] = {7, 7, 7, 7, 7, 3};
    float v[2];
    const carom_column ones = CAROM_SHARED(&one), zeros = CAROM_SHARED(&zero);
    const carom_bodies bodies = {sizeof bodies, 2, .inv_mass = ones, .inv_inertia = ones,
                                 .out_vz = CAROM_ARRAY(v)};
    carom_contacts floor = {sizeof floor,        COUNT_OF(a),  CAROM_ARRAY(a), CAROM_SHARED(&world),
                            .nx = zeros,         .ny = zeros,  .nz = ones,     .rax = zeros,
                            .ray = zeros,        .raz = zeros, .rbx = zeros,   .rby = zeros,
                            .separation = zeros, .rbz = zeros};
    carom_solver *solver = new_solver(alone, "given");
    carom_outcome outcome = {sizeof outcome};
    CHECK(carom_set_world(solver, world) == CAROM_OK);
    EXPECT_ERROR(solver, carom_plan(solver, &bodies, &floor), CAROM_BAD_ARGUMENT,
                 "colour is missing");
    floor.colour = (carom_column)CAROM_ARRAY(colours);
    EXPECT_OK(solver, carom_plan(solver, &bodies, &floor) ||
                          carom_step(solver, &bodies, &floor, 0.01, NULL, &outcome));
    CHECK(outcome.manifolds == 1 && outcome.colours == 2 && outcome.overflow == 0);
    colours[5] = 7;
    EXPECT_ERROR(solver, carom_step(solver, &bodies, &floor, 0.01, NULL, NULL), CAROM_STALE_PLAN,
                 "row 5: colour is 7, but was 3");
    EXPECT_ERROR(solver, carom_plan(solver, &bodies, &floor), CAROM_BAD_VALUE,
                 "row 5: colour is 7, which row 1 also has on the moving body 0");
    /* Only given colours can put a contact between two walls in the overflow. */
    carom_bodies walls = bodies;
    walls.inv_mass = walls.inv_inertia = zeros;
    colours[0] = -1;
    EXPECT_OK(solver, carom_plan(solver, &walls, &floor) ||
                          carom_step(solver, &walls, &floor, 0.01, NULL, &outcome));
    CHECK(outcome.overflow == 1 && v[1] == 0);
    floor.colour.data = NULL;
    EXPECT_ERROR(solver, carom_plan(solver, &bodies, &floor), CAROM_BAD_ARGUMENT, "colour");
    carom_destroy(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            hashed_gives_each_body_and_contact_its_bits_however_both_tables_are_shuffled),
        cmocka_unit_test(blocks_on_any_count_of_threads_give_the_colours_of_one_sort),
        cmocka_unit_test(ids_of_any_type_are_their_values_and_may_repeat),
        cmocka_unit_test(a_kept_plan_under_hashed_gives_the_bits_of_a_fresh_one_as_values_change),
        cmocka_unit_test(a_default_plan_serves_both_steps_and_solves),
        cmocka_unit_test(a_pyramid_sorted_by_body_sways_far_less_by_default_than_under_manifold),
        cmocka_unit_test(given_replays_the_colours_of_another_ordering),
        cmocka_unit_test(given_joins_four_points_and_refuses_a_clash_or_a_changed_colour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
