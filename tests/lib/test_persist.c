/* Bodies and manifolds that persist follow carom_step's law, and no layout changes a bit. */
#include "churn.h"

#include "lib/persist/columns.h"

static const double dt = 1.0 / 60;

static const struct scene {
    size_t dimensions;
    bool has_tensors;
    carom_type precision;
} scenes[] = {{2, false, CAROM_FLOAT},
              {3, false, CAROM_FLOAT},
              {3, true, CAROM_FLOAT},
              {2, false, CAROM_DOUBLE},
              {3, true, CAROM_DOUBLE}};

#define EACH_SCENE(scene)                                                                          \
    for (const struct scene *scene = scenes; (scene) < scenes + sizeof scenes / sizeof *scenes;    \
         (scene)++)

static struct churn churn;

static carom_solver *new_solver(carom_type precision)
{
    carom_solver *solver = NULL;
    CHECK(carom_create(&solver) == CAROM_OK);
    SUCCEEDS(solver, carom_set_precision(solver, precision));
    return solver;
}

static void begin(carom_solver *solver, const struct scene *scene)
{
    SUCCEEDS(solver, carom_set_precision(solver, scene->precision));
    churn_begin(&churn, solver, 5, scene->dimensions, scene->has_tensors);
}

/* The caller's own copy of the next step, as columns. */
static struct {
    struct body_row {
        double in[BODY_COLUMNS], out[BODY_OUTPUTS];
    } bodies[CHURN_BODIES + 1];
    struct contact_row {
        double in[CONTACT_COLUMNS], jn, warm_jn;
        size_t a, b, point;
        carom_handle handle;
        int colour;
    } contacts[CHURN_MANIFOLDS * CAROM_MAX_POINTS];
    size_t rows;
    bool has_tensors;
} copy;

static void copy_body(carom_solver *solver, const struct space *space, const struct churn_body *own,
                      double length)
{
    const carom_body *body = &own->body;
    double *in = copy.bodies[CAROM_ROW_OF(own->handle)].in;
    carom_body_state_3d now;
    SUCCEEDS(solver, carom_get_body(solver, own->handle, &now));
    for (size_t k = 0, axes = space->dimensions; k < space->velocities; k++) {
        in[space->velocity[k]] = k < axes ? now.v[k] : now.omega[k - axes];
        in[space->kick[k]] = length * real_rounded(solver->precision,
                                                   k < axes ? body->acceleration[k]
                                                            : body->angular_acceleration[k - axes]);
    }
    in[BODY_INV_MASS] = body->inv_mass;
    in[BODY_INV_INERTIA] = body->inv_inertia[0];
    memcpy(in + BODY_INV_INERTIA_XX, body->inv_inertia, sizeof body->inv_inertia);
    copy.has_tensors |= body->inv_inertia[3] != 0;
    in[BODY_LINEAR_DAMPING] = body->linear_damping;
    in[BODY_ANGULAR_DAMPING] = body->angular_damping;
    in[BODY_MAX_SPEED] = body->max_speed;
    in[BODY_MAX_SPIN] = body->max_spin;
    in[BODY_LOCKS] = body->locks;
}

static void copy_manifold(carom_solver *solver, const struct space *space,
                          const struct churn_manifold *own, double scale)
{
    const carom_manifold *m = &own->manifold;
    carom_point_state points[CAROM_MAX_POINTS];
    SUCCEEDS(solver, carom_get_manifold(solver, own->handle, points));
    for (size_t p = 0; p < m->count; p++) {
        struct contact_row *row = &copy.contacts[copy.rows++];
        *row = (struct contact_row){{[CONTACT_RA] = m->ra,
                                     [CONTACT_RB] = m->rb,
                                     [CONTACT_FRICTION] = m->friction,
                                     [CONTACT_RESTITUTION] = m->restitution,
                                     [CONTACT_ROLLING_RESISTANCE] = m->rolling_resistance,
                                     [CONTACT_SEPARATION] = points[p].separation,
                                     [CONTACT_JN] = scale * points[p].warm_jn},
                                    .a = CAROM_ROW_OF(churn.bodies[own->a].handle),
                                    .b = CAROM_ROW_OF(churn.bodies[own->b].handle),
                                    .point = p,
                                    .handle = own->handle};
        for (size_t k = 0; k < space->dimensions; k++) {
            row->in[space->normal[k]] = m->normal[k];
            row->in[space->arm_a[k]] = m->points[p].arm_a[k];
            row->in[space->arm_b[k]] = m->points[p].arm_b[k];
        }
        for (size_t k = 0; k < space->spins; k++) {
            row->in[space->surface[k]] = m->surface_velocity[k];
            row->in[space->impulse[k + 1]] = scale * points[p].warm_jt[k];
            row->in[space->rolling[k]] = scale * points[p].warm_jr[k];
        }
    }
}

static void copy_step(carom_solver *solver, const struct space *space, double length, double scale)
{
    memset(copy.bodies, 0, sizeof copy.bodies);
    copy.rows = 0;
    for (size_t k = 0; k < CHURN_BODIES; k++)
        if (churn.bodies[k].handle)
            copy_body(solver, space, &churn.bodies[k], length);
    for (size_t row = 1; row <= CHURN_MANIFOLDS; row++)
        for (size_t k = 0; k < CHURN_MANIFOLDS; k++)
            if (CAROM_ROW_OF(churn.manifolds[k].handle) == row)
                copy_manifold(solver, space, &churn.manifolds[k], scale);
}

static void step_copy(carom_solver *solver, const struct space *space, double length)
{
    carom_bodies bodies = {.size = sizeof bodies, .count = CHURN_BODIES + 1};
    EACH_COLUMN (k, (space->body_columns | LIMIT_COLUMNS) &
                        ~(copy.has_tensors ? COLUMN(BODY_INV_INERTIA) : TENSOR_COLUMNS))
        *body_input(&bodies, k) = (carom_column)CAROM_MEMBER(copy.bodies, in[k]);
    EACH_COLUMN (k, space->body_outputs)
        *body_output(&bodies, k) = (carom_output)CAROM_MEMBER(copy.bodies, out[k]);
    carom_contacts contacts = {.size = sizeof contacts,
                               .count = copy.rows,
                               .a = CAROM_MEMBER(copy.contacts, a),
                               .b = CAROM_MEMBER(copy.contacts, b),
                               .colour = CAROM_MEMBER(copy.contacts, colour),
                               .out_jn = CAROM_MEMBER(copy.contacts, jn),
                               .out_warm_jn = CAROM_MEMBER(copy.contacts, warm_jn)};
    EACH_COLUMN (k, space->contact_columns & model_for(space, true)->contact_columns)
        *contact_input(&contacts, k) = (carom_column)CAROM_MEMBER(copy.contacts, in[k]);
    SUCCEEDS(solver, carom_set_ordering(solver, "given"));
    SUCCEEDS(solver, carom_plan(solver, &bodies, &contacts));
    SUCCEEDS(solver, carom_step(solver, &bodies, &contacts, length, NULL, NULL));
}

static void compare_with_copy(carom_solver *solver, const struct space *space)
{
    for (size_t place = 0; place < CHURN_BODIES; place++) {
        const carom_handle handle = churn.bodies[place].handle;
        const double *out = copy.bodies[CAROM_ROW_OF(handle)].out;
        carom_body_state_3d now;
        for (size_t k = 0, axes = space->dimensions; handle && k < space->velocities; k++) {
            SUCCEEDS(solver, carom_get_body(solver, handle, &now));
            const double found = k < axes ? now.v[k] : now.omega[k - axes];
            EXPECT(out[space->out_velocity[k]] == found, "%zuD, step %d, body %zu: %a is not %a",
                   axes, churn.steps, place, found, out[space->out_velocity[k]]);
            CHECK(out[space->out_move[k]] == (k < axes ? now.move[k] : now.turn[k - axes]));
        }
    }
    for (const struct contact_row *row = copy.contacts; row < copy.contacts + copy.rows; row++) {
        carom_point_state points[CAROM_MAX_POINTS];
        SUCCEEDS(solver, carom_get_manifold(solver, row->handle, points));
        CHECK(points[row->point].jn == row->jn && points[row->point].warm_jn == row->warm_jn);
    }
}

/* The ordering "given" also checks that no two manifolds of a colour share a body. */
TEST(an_advance_has_the_bits_of_a_step_in_its_colours)
{
    EACH_SCENE(scene)
    {
        const struct space *space = scene->dimensions == 2 ? &space_2d : &space_3d;
        carom_solver *solver = new_solver(scene->precision), *other = new_solver(scene->precision);
        const enum precision precision = solver->precision;
        carom_outcome outcome = {.size = sizeof outcome};
        begin(solver, scene);
        copy.has_tensors = false;
        double before = 0;
        for (int step = 0; step < 12; step++) {
            const double length = churn_change(&churn, solver),
                         h = real_rounded(precision, length / 4);
            copy_step(solver, space, length, step > 0 ? real_rounded(precision, h / before) : 1);
            before = h;
            SUCCEEDS(solver, carom_advance(solver, length, NULL, &outcome));
            for (struct contact_row *row = copy.contacts; row < copy.contacts + copy.rows; row++) {
                row->colour = solver_colour_of(solver, row->handle);
                row->colour += row->colour == OVERFLOW_COLOUR ? (int)CAROM_ROW_OF(row->handle) : 0;
            }
            step_copy(other, space, length);
            compare_with_copy(solver, space);
        }
        CHECK(outcome.overflow > 1 && outcome.manifolds > 0 &&
              copy.has_tensors == scene->has_tensors);
        carom_destroy(solver);
        carom_destroy(other);
    }
}

TEST(every_variant_gives_the_same_bits_though_it_changes_between_steps)
{
    const struct schedule *const schedules[] = {schedule_named("colour"), forced_tiles()};
    carom_solver *solver = new_solver(CAROM_FLOAT);
    EACH_SCENE(scene)
    {
        solver_use(solver, (struct variant){kernel_table[0], schedules[0], 1});
        begin(solver, scene);
        const uint64_t expected = churn_run(&churn, solver, 9);
        const struct kernel *kernel;
        EACH_EXACT_KERNEL (kernel) {
            for (int first = 0; first < 2 && !kernel->experiment; first++) {
                begin(solver, scene);
                uint64_t found = 0;
                for (int k = first; k < first + 3; k++) {
                    solver_use(solver,
                               (struct variant){kernel, schedules[k % 2],
                                                team_obstacle() ? 1 : 1 + k % 3, .tile = 32});
                    found = churn_run(&churn, solver, 3);
                }
                EXPECT(found == expected, "%s differs in %zuD", kernel->name, scene->dimensions);
            }
        }
    }
    carom_destroy(solver);
}

static void *snapshot_of(carom_solver *solver, size_t *size)
{
    SUCCEEDS(solver, carom_snapshot(solver, NULL, size));
    void *bytes = malloc(*size);
    CHECK(bytes);
    SUCCEEDS(solver, carom_snapshot(solver, bytes, size));
    return bytes;
}

TEST(a_snapshot_rolls_back_bit_for_bit_here_and_in_another_solver)
{
    static struct churn saved;
    EACH_SCENE(scene)
    {
        carom_solver *solver = new_solver(scene->precision), *other = new_solver(scene->precision);
        SUCCEEDS(other, carom_set_kernel(other, "scalar"));
        begin(solver, scene);
        churn_run(&churn, solver, 2);
        churn_change(&churn, solver); /* which no step has seen yet */
        saved = churn;
        size_t size, later_size, other_size;
        void *bytes = snapshot_of(solver, &size);
        const uint64_t then = churn_checksum(&churn, solver), later = churn_run(&churn, solver, 20);
        void *later_bytes = snapshot_of(solver, &later_size);
        for (int k = 0; k < 2; k++) {
            carom_solver *target = k == 0 ? solver : other;
            SUCCEEDS(target, carom_restore(target, bytes, size));
            churn = saved;
            CHECK(churn_checksum(&churn, target) == then && churn_run(&churn, target, 20) == later);
            void *other_bytes = snapshot_of(target, &other_size);
            CHECK(other_size == later_size && memcmp(other_bytes, later_bytes, later_size) == 0);
            free(other_bytes);
        }
        free(bytes);
        free(later_bytes);
        carom_destroy(solver);
        carom_destroy(other);
    }
}

TEST(a_plan_between_two_advances_changes_no_bit_and_is_then_stale)
{
    carom_solver *solver = new_solver(CAROM_FLOAT);
    begin(solver, scenes);
    const uint64_t expected = churn_run(&churn, solver, 6);
    begin(solver, scenes);
    churn_run(&churn, solver, 3);
    float one = 1, out;
    const carom_bodies bodies = {.size = sizeof bodies,
                                 .count = 1,
                                 .inv_mass = CAROM_SHARED(&one),
                                 .inv_inertia = CAROM_SHARED(&one),
                                 .out_vx = CAROM_SHARED(&out)};
    const carom_contacts none = {.size = sizeof none};
    SUCCEEDS(solver, carom_plan(solver, &bodies, &none));
    SUCCEEDS(solver, carom_solve(solver, &bodies, &none, NULL));
    CHECK(churn_run(&churn, solver, 3) == expected);
    CHECK(carom_solve(solver, &bodies, &none, NULL) == CAROM_STALE_PLAN);
    carom_destroy(solver);
}

/* A box of unit mass, whose centre is a quarter of the way from its left foot to its right. */
struct standing_box {
    carom_solver *solver;
    carom_handle floor, box, contact;
    carom_manifold manifold;
};

static struct standing_box stand_box(double gap, double restitution, double speed)
{
    struct standing_box s = {
        new_solver(CAROM_DOUBLE),
        .manifold = {sizeof s.manifold,
                     2,
                     {0, 1},
                     .restitution = restitution,
                     .points = {{{-0.25, -0.5}, {0}, gap, 10}, {{0.75, -0.5}, {0}, gap, 11}}}};
    const carom_body box = {
        sizeof box, {0, -speed}, .inv_mass = 1, .inv_inertia = {6}, .acceleration = {0, -10}};
    SUCCEEDS(s.solver, carom_reset(s.solver, 2));
    SUCCEEDS(s.solver, carom_add_body(s.solver, &(carom_body){sizeof box}, &s.floor));
    SUCCEEDS(s.solver, carom_add_body(s.solver, &box, &s.box));
    SUCCEEDS(s.solver, carom_add_manifold(s.solver, s.box, s.floor, &s.manifold, NULL, &s.contact));
    return s;
}

/* Each sub-step adds one rounding to each side, of numbers below 10. */
TEST(a_separation_follows_its_bodies_through_a_fall_a_bounce_and_a_rest)
{
    const int steps = 400;
    const struct standing_box s = stand_box(0.5, 0.5, 3);
    double height = 0.5, turn = 0, fastest_rise = 0;
    carom_point_state points[2];
    for (int k = 0; k < steps; k++) {
        carom_body_state_3d before, now;
        SUCCEEDS(s.solver, carom_get_body(s.solver, s.box, &before));
        SUCCEEDS(s.solver, carom_advance(s.solver, dt, NULL, NULL));
        SUCCEEDS(s.solver, carom_get_body(s.solver, s.box, &now));
        SUCCEEDS(s.solver, carom_get_manifold(s.solver, s.contact, points));
        height += now.move[1];
        turn += now.turn[0];
        fastest_rise = fmax(fastest_rise, now.v[1]);
        CHECK(fabs(points[1].separation - (height + 0.75 * turn)) < 80 * steps * DBL_EPSILON);
        CHECK(fabs(points[1].approach + before.v[1] + 0.75 * before.omega[0]) < 80 * DBL_EPSILON);
    }
    CHECK(fastest_rise > 1);
    CHECK(fabs(points[0].jn - 0.75 * 10 * dt) < 1e-9 && fabs(points[1].jn - 0.25 * 10 * dt) < 1e-9);
    carom_destroy(s.solver);
}

TEST(a_warm_start_follows_its_point_by_id_and_a_new_id_starts_cold)
{
    struct standing_box s = stand_box(0, 0, 0);
    for (int k = 0; k < 60; k++)
        SUCCEEDS(s.solver, carom_advance(s.solver, dt, NULL, NULL));
    carom_point_state was[2], now[2];
    SUCCEEDS(s.solver, carom_get_manifold(s.solver, s.contact, was));
    CHECK(was[0].warm_jn > 2 * was[1].warm_jn && was[1].warm_jn > 0);
    const struct {
        size_t count;
        uint32_t ids[2];
        double warm[2];
    } changes[] = {{2, {11, 10}, {was[1].warm_jn, was[0].warm_jn}},
                   {2, {10, 10}, {0, was[0].warm_jn}},
                   {2, {10, 12}, {0, 0}}};
    for (size_t k = 0; k < sizeof changes / sizeof *changes; k++) {
        for (size_t p = 0; p < 2; p++)
            s.manifold.points[p].id = changes[k].ids[p];
        SUCCEEDS(s.solver, carom_set_manifold(s.solver, s.contact, &s.manifold));
        SUCCEEDS(s.solver, carom_get_manifold(s.solver, s.contact, now));
        CHECK(now[0].warm_jn == changes[k].warm[0] && now[1].warm_jn == changes[k].warm[1]);
    }
    SUCCEEDS(s.solver, carom_advance(s.solver, dt, NULL, NULL));
    SUCCEEDS(s.solver, carom_get_manifold(s.solver, s.contact, was));
    s.manifold.count = 1;
    s.manifold.points[0] = s.manifold.points[1];
    SUCCEEDS(s.solver, carom_set_manifold(s.solver, s.contact, &s.manifold));
    SUCCEEDS(s.solver, carom_get_manifold(s.solver, s.contact, now));
    CHECK(now[0].warm_jn == was[1].warm_jn && now[0].warm_jn > 0);
    carom_destroy(s.solver);
}

TEST(new_manifolds_take_the_same_colours_in_any_order)
{
    enum { LINKS = 300 };
    const carom_manifold link = {sizeof link, 1, {1}, .ra = 1};
    int colours[2][LINKS], most = 0;
    carom_solver *solver = new_solver(CAROM_FLOAT);
    for (int backwards = 0; backwards < 2; backwards++) {
        carom_handle bodies[LINKS + 1], links[LINKS];
        SUCCEEDS(solver, carom_reset(solver, 2));
        for (int k = 0; k <= LINKS; k++)
            SUCCEEDS(solver,
                     carom_add_body(solver, &(carom_body){sizeof(carom_body), .inv_mass = 1},
                                    &bodies[k]));
        for (int n = 0, k; k = backwards ? LINKS - 1 - n : n, n < LINKS; n++)
            SUCCEEDS(solver,
                     carom_add_manifold(solver, bodies[k], bodies[k + 1], &link, NULL, &links[k]));
        SUCCEEDS(solver, carom_advance(solver, dt, NULL, NULL));
        for (int k = 0; k < LINKS; k++) {
            colours[backwards][k] = solver_colour_of(solver, links[k]);
            most = colours[backwards][k] > most ? colours[backwards][k] : most;
        }
    }
    /* In the order of the chain, two colours would take turns. */
    CHECK(memcmp(colours[0], colours[1], sizeof *colours) == 0 && most == 2);
    carom_destroy(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_advance_has_the_bits_of_a_step_in_its_colours),
        cmocka_unit_test(every_variant_gives_the_same_bits_though_it_changes_between_steps),
        cmocka_unit_test(a_snapshot_rolls_back_bit_for_bit_here_and_in_another_solver),
        cmocka_unit_test(a_plan_between_two_advances_changes_no_bit_and_is_then_stale),
        cmocka_unit_test(a_separation_follows_its_bodies_through_a_fall_a_bounce_and_a_rest),
        cmocka_unit_test(a_warm_start_follows_its_point_by_id_and_a_new_id_starts_cold),
        cmocka_unit_test(new_manifolds_take_the_same_colours_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
