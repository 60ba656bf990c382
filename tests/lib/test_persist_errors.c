/* A call on what persists that is refused says why, and leaves every byte of the state as it was.
 */
#include "churn.h"

#include <pthread.h>

/* The linker sends the library's allocations here. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__wrap_aligned_alloc(size_t alignment, size_t size);
static long allocations, failing_allocation = -1;

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return allocations++ == failing_allocation ? NULL : __real_aligned_alloc(alignment, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

enum { MOST_BYTES = 1 << 19 };

static const double dt = 1.0 / 60;
static carom_solver *solver;
static struct churn churn;
static struct snapshot {
    size_t size;
    char bytes[MOST_BYTES];
} before, after;

static void take(struct snapshot *snapshot)
{
    snapshot->size = MOST_BYTES;
    SUCCEEDS(solver, carom_snapshot(solver, snapshot->bytes, &snapshot->size));
}

static void begin(size_t dimensions)
{
    carom_destroy(solver);
    CHECK(carom_create(&solver) == CAROM_OK);
    churn_begin(&churn, solver, 3, dimensions, true);
    churn_run(&churn, solver, 4);
    take(&before);
}

static void expect_refusal(carom_status found, carom_status status, const char *words)
{
    const carom_error *error = carom_last_error(solver);
    EXPECT(found == status && error->status == status && strstr(error->message, words),
           "expected %d with \"%s\", and got %d with \"%s\"", status, words, found, error->message);
    take(&after);
    CHECK(after.size == before.size && memcmp(after.bytes, before.bytes, after.size) == 0);
}

static struct churn_manifold *a_face(void)
{
    struct churn_manifold *own = churn.manifolds;
    while (!own->handle || own->manifold.count != 2 || churn.bodies[own->a].body.inv_mass == 0)
        own++;
    return own;
}

static void expect_bad_handles(carom_handle body, carom_handle manifold, const char *words)
{
    const struct churn_manifold *good = a_face();
    const struct churn_body *a = &churn.bodies[good->a];
    carom_body_state_3d state;
    carom_point_state points[CAROM_MAX_POINTS];
    carom_handle handle = 0;
    expect_refusal(carom_set_body(solver, body, &a->body), CAROM_BAD_HANDLE, words);
    expect_refusal(carom_get_body(solver, body, &state), CAROM_BAD_HANDLE, words);
    expect_refusal(carom_set_manifold(solver, manifold, &good->manifold), CAROM_BAD_HANDLE, words);
    expect_refusal(carom_get_manifold(solver, manifold, points), CAROM_BAD_HANDLE, words);
    expect_refusal(carom_add_manifold(solver, a->handle, body, &good->manifold, NULL, &handle),
                   CAROM_BAD_HANDLE, words);
    expect_refusal(carom_add_manifold(solver, body, a->handle, &good->manifold, NULL, &handle),
                   CAROM_BAD_HANDLE, words);
    CHECK(handle == 0);
}

static void add_a_pair(carom_handle *body, carom_handle *manifold)
{
    const struct churn_body *a = &churn.bodies[a_face()->a];
    SUCCEEDS(solver, carom_add_body(solver, &a->body, body));
    SUCCEEDS(solver,
             carom_add_manifold(solver, a->handle, *body, &a_face()->manifold, NULL, manifold));
}

TEST(a_stale_or_foreign_handle_is_refused)
{
    carom_handle body, manifold, later[2];
    begin(2);
    add_a_pair(&body, &manifold);
    begin(2); /* another solver, with the same rows and generations */
    add_a_pair(&later[0], &later[1]);
    CHECK(CAROM_ROW_OF(later[0]) == CAROM_ROW_OF(body));
    take(&before);
    expect_bad_handles(body, manifold, "another solver's");
    expect_refusal(carom_remove(solver, manifold), CAROM_BAD_HANDLE, "another solver's");
    expect_bad_handles(later[1], later[0], "the handle is a ");
    expect_bad_handles(0, 0, "the handle is 0");
    for (int reuses = 0; reuses < 2; reuses++) {
        SUCCEEDS(solver, carom_remove(solver, later[1]));
        SUCCEEDS(solver, carom_remove(solver, later[0]));
        body = later[0];
        manifold = later[1];
        if (reuses)
            add_a_pair(&later[0], &later[1]);
        take(&before);
        expect_bad_handles(body, manifold, "stale");
        expect_refusal(carom_remove(solver, body), CAROM_BAD_HANDLE, "stale");
        expect_refusal(carom_remove(solver, manifold), CAROM_BAD_HANDLE, "stale");
        add_a_pair(&later[0], &later[1]);
    }
    SUCCEEDS(solver, carom_restore(solver, before.bytes, before.size));
    expect_bad_handles(later[0], later[1], "rolled back");
}

TEST(a_body_under_its_manifolds_is_neither_removed_nor_fixed)
{
    begin(3);
    const carom_handle body = churn.bodies[a_face()->a].handle;
    expect_refusal(carom_remove(solver, body), CAROM_OUT_OF_ORDER, "remove those before the body");
    expect_refusal(carom_set_body(solver, body, &(carom_body){sizeof(carom_body)}),
                   CAROM_OUT_OF_ORDER, "between fixed and moving");
}

struct bad_value {
    size_t offset;
    double value;
    const char *words;
};

#define IN_BODY(member) offsetof(carom_body, member)
#define IN_MANIFOLD(member) offsetof(carom_manifold, member)

TEST(a_bad_value_is_refused_by_its_name)
{
    const struct bad_value of_bodies[] = {{IN_BODY(v[1]), NAN, "vy is"},
                                          {IN_BODY(omega[0]), 1e39, "omega"},
                                          {IN_BODY(inv_mass), -1, "inv_mass is -1"},
                                          {IN_BODY(inv_mass), 1e-60, "inv_mass is 1e-60"},
                                          {IN_BODY(inv_inertia[0]), -9, "inertia"},
                                          {IN_BODY(acceleration[1]), INFINITY, "acceleration_y"},
                                          {IN_BODY(angular_damping), -1, "angular_damping"},
                                          {IN_BODY(max_speed), NAN, "max_speed"}},
                           of_manifolds[] = {
                               {IN_MANIFOLD(normal[0]), 3, "the normal"},
                               {IN_MANIFOLD(friction), -1, "friction is -1"},
                               {IN_MANIFOLD(restitution), 1.5, "restitution is 1.5"},
                               {IN_MANIFOLD(rolling_resistance), -1, "rolling"},
                               {IN_MANIFOLD(surface_velocity[0]), NAN, "surface"},
                               {IN_MANIFOLD(ra), 1, "with radii"},
                               {IN_MANIFOLD(points[1].arm_b[1]), 1e39, "point 1, rby"},
                               {IN_MANIFOLD(points[0].separation), NAN, "separation"}};
    for (size_t dimensions = 2; dimensions <= 3; dimensions++) {
        begin(dimensions);
        const struct churn_manifold *own = a_face();
        const carom_handle a = churn.bodies[own->a].handle, b = churn.bodies[own->b].handle;
        carom_handle added;
        for (size_t k = 0; k < sizeof of_bodies / sizeof *of_bodies; k++) {
            carom_body body = churn.bodies[own->a].body;
            carom_manifold m = own->manifold;
            memcpy((char *)&body + of_bodies[k].offset, &of_bodies[k].value, sizeof(double));
            memcpy((char *)&m + of_manifolds[k].offset, &of_manifolds[k].value, sizeof(double));
            expect_refusal(carom_set_body(solver, a, &body), CAROM_BAD_VALUE, of_bodies[k].words);
            expect_refusal(carom_add_body(solver, &body, &added), CAROM_BAD_VALUE,
                           of_bodies[k].words);
            expect_refusal(carom_set_manifold(solver, own->handle, &m), CAROM_BAD_VALUE,
                           of_manifolds[k].words);
            expect_refusal(carom_add_manifold(solver, a, b, &m, NULL, &added), CAROM_BAD_VALUE,
                           of_manifolds[k].words);
        }
        carom_manifold m = own->manifold;
        expect_refusal(carom_add_manifold(solver, a, a, &m, NULL, &added), CAROM_BAD_VALUE, "both");
        expect_refusal(carom_add_manifold(solver, a, b, &m,
                                          (carom_point_state[]){{0}, {.warm_jn = -1}}, &added),
                       CAROM_BAD_VALUE, "point 1, jn is -1");
        m.count = 2 * dimensions - 1;
        expect_refusal(carom_set_manifold(solver, own->handle, &m), CAROM_BAD_VALUE, "count is");
        m.size = 0;
        expect_refusal(carom_set_manifold(solver, own->handle, &m), CAROM_BAD_ARGUMENT, "size");
        expect_refusal(carom_set_body(solver, a, NULL), CAROM_BAD_ARGUMENT, "null");
        expect_refusal(carom_get_body(solver, a, NULL), CAROM_BAD_ARGUMENT, "null");
        expect_refusal(carom_advance(solver, 0, NULL, NULL), CAROM_BAD_ARGUMENT, "dt is 0");
        expect_refusal(carom_reset(solver, 4), CAROM_BAD_ARGUMENT, "2 or 3");
    }
}

TEST(nothing_persists_before_a_reset_and_another_precision_is_refused)
{
    carom_solver *empty = NULL;
    carom_handle handle;
    CHECK(carom_create(&empty) == CAROM_OK);
    CHECK(carom_add_body(empty, &(carom_body){sizeof(carom_body)}, &handle) == CAROM_OUT_OF_ORDER);
    CHECK(carom_set_body(empty, 1, &(carom_body){sizeof(carom_body)}) == CAROM_OUT_OF_ORDER);
    CHECK(carom_advance(empty, dt, NULL, NULL) == CAROM_OUT_OF_ORDER);
    CHECK(strstr(carom_last_error(empty)->message, "carom_reset"));
    SUCCEEDS(empty, carom_reset(empty, 3));
    SUCCEEDS(empty, carom_advance(empty, dt, NULL, NULL));
    carom_destroy(empty);
    CHECK(carom_set_manifold(NULL, 1, NULL) == CAROM_BAD_ARGUMENT);
    begin(2);
    SUCCEEDS(solver, carom_set_precision(solver, CAROM_DOUBLE));
    expect_refusal(carom_advance(solver, dt, NULL, NULL), CAROM_OUT_OF_ORDER, "single precision");
    expect_refusal(carom_restore(solver, before.bytes, before.size), CAROM_BAD_FILE, "precision");
}

TEST(a_snapshot_that_is_damaged_or_from_another_release_is_refused)
{
    static struct snapshot old;
    const size_t header = 96, version = 24;
    begin(2);
    old = before;
    churn_run(&churn, solver, 1);
    take(&before);
    for (size_t at = 0; at < old.size; at += at < header ? 1 : 4099) {
        old.bytes[at] ^= 4;
        expect_refusal(carom_restore(solver, old.bytes, old.size), CAROM_BAD_FILE,
                       at == version ? "from Carom 4." : "snapshot");
        old.bytes[at] ^= 4;
    }
    expect_refusal(carom_restore(solver, old.bytes, old.size - 1), CAROM_BAD_FILE, "cut short");
    expect_refusal(carom_restore(solver, old.bytes, 9), CAROM_BAD_FILE, "not from carom_snapshot");
    size_t room = before.size - 1;
    expect_refusal(carom_snapshot(solver, old.bytes, &room), CAROM_BAD_ARGUMENT, "needs");
    CHECK(room == before.size);
}

static int give_up(void *context, carom_pass pass, double substep, const carom_body_arrays *bodies)
{
    (void)substep, (void)bodies;
    const struct churn_manifold *own = a_face();
    CHECK(carom_set_manifold(solver, own->handle, &own->manifold) == CAROM_OUT_OF_ORDER);
    return pass == CAROM_PASS_RELAX && --*(int *)context == 0;
}

TEST(a_step_that_fails_keeps_the_bodies_and_the_separations)
{
    begin(3);
    churn_change(&churn, solver);
    const struct churn_manifold *own = a_face();
    struct {
        carom_body_state_3d body;
        carom_point_state points[2];
    } seen[2];
    int relaxations = 3;
    for (size_t k = 0; k < 2; k++) {
        SUCCEEDS(solver, carom_get_body(solver, churn.bodies[own->a].handle, &seen[k].body));
        SUCCEEDS(solver, carom_get_manifold(solver, own->handle, seen[k].points));
        CHECK(carom_advance(solver, dt,
                            &(carom_joints){sizeof(carom_joints), .context = &relaxations,
                                            .solve_in_place = give_up},
                            NULL) == (k == 0 ? CAROM_CALLBACK_FAILED : CAROM_OK));
    }
    for (size_t k = 0; k < 3; k++)
        CHECK(seen[0].body.v[k] == seen[1].body.v[k] &&
              seen[0].body.move[k] == seen[1].body.move[k]);
    for (size_t k = 0; k < 2; k++)
        CHECK(seen[0].points[k].separation == seen[1].points[k].separation &&
              seen[1].points[k].warm_jn == 0);
}

TEST(a_scene_that_has_reached_its_size_allocates_nothing)
{
    begin(2);
    churn_run(&churn, solver, 100);
    take(&before);
    const struct churn saved = churn;
    const long earlier = allocations;
    churn_run(&churn, solver, 200);
    SUCCEEDS(solver, carom_restore(solver, before.bytes, before.size));
    churn = saved;
    churn_run(&churn, solver, 10);
    EXPECT(allocations == earlier, "it allocated %ld times", allocations - earlier);
}

TEST(a_step_that_runs_out_of_memory_can_be_taken_again)
{
    begin(2);
    SUCCEEDS(solver, carom_advance(solver, dt, NULL, NULL));
    const uint64_t expected = churn_checksum(&churn, solver);
    long failures = 0;
    for (bool has_failed = true; has_failed; failures += has_failed) {
        carom_destroy(solver);
        CHECK(carom_create(&solver) == CAROM_OK);
        failing_allocation = allocations + failures;
        carom_status status = carom_restore(solver, before.bytes, before.size);
        has_failed = status != CAROM_OK;
        CHECK(!has_failed || (status == CAROM_NO_MEMORY &&
                              carom_restore(solver, before.bytes, before.size) == CAROM_OK));
        status = carom_advance(solver, dt, NULL, NULL);
        has_failed |= status != CAROM_OK;
        CHECK(status == CAROM_OK ||
              (status == CAROM_NO_MEMORY && carom_advance(solver, dt, NULL, NULL) == CAROM_OK));
        CHECK(churn_checksum(&churn, solver) == expected);
    }
    failing_allocation = -1;
    CHECK(failures > 20);
}

/* Each takes every other place, so that neighbours in memory are another thread's. */
static void *set_half(void *context)
{
    const size_t first = *(const size_t *)context;
    for (size_t k = first; k < CHURN_BODIES; k += 2)
        if (churn.bodies[k].handle)
            carom_set_body(solver, churn.bodies[k].handle, &churn.bodies[k].body);
    for (size_t k = first; k < CHURN_MANIFOLDS; k += 2) {
        carom_prefetch(solver, k % 3 ? churn.manifolds[k].handle : ~(carom_handle)k);
        carom_set_manifold(solver, churn.manifolds[k].handle,
                           &churn.manifolds[(k + 3) % CHURN_MANIFOLDS].manifold);
    }
    return NULL;
}

TEST(threads_that_set_their_own_handles_give_the_bits_of_one)
{
    size_t halves[2] = {0, 1};
    uint64_t sums[2];
    for (int threaded = 0; threaded < 2; threaded++) {
        begin(3);
        pthread_t other;
        CHECK(!threaded || pthread_create(&other, NULL, set_half, &halves[0]) == 0);
        set_half(&halves[1]);
        CHECK(threaded ? pthread_join(other, NULL) == 0 : !set_half(&halves[0]));
        CHECK(carom_last_error(solver)->status != CAROM_OK); /* some places are empty */
        SUCCEEDS(solver, carom_advance(solver, dt, NULL, NULL));
        sums[threaded] = churn_checksum(&churn, solver);
    }
    CHECK(sums[0] == sums[1]);
}

/* The test stands in for the first writer, for two threads need never meet. */
TEST(a_second_writer_on_a_manifold_is_refused)
{
    begin(2);
    const struct churn_manifold *own = a_face();
    atomic_bool *is_held =
        &MANIFOLD_ARRAY(&solver->persistent, struct manifold_head, HEADS)[CAROM_ROW_OF(own->handle)]
             .is_held;
    carom_manifold other = own->manifold;
    other.friction += 1;
    *is_held = true;
    const carom_status status = carom_set_manifold(solver, own->handle, &other);
    CHECK(*is_held);
    *is_held = false;
    expect_refusal(status, CAROM_OUT_OF_ORDER, "another thread");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stale_or_foreign_handle_is_refused),
        cmocka_unit_test(a_body_under_its_manifolds_is_neither_removed_nor_fixed),
        cmocka_unit_test(a_bad_value_is_refused_by_its_name),
        cmocka_unit_test(nothing_persists_before_a_reset_and_another_precision_is_refused),
        cmocka_unit_test(a_snapshot_that_is_damaged_or_from_another_release_is_refused),
        cmocka_unit_test(a_step_that_fails_keeps_the_bodies_and_the_separations),
        cmocka_unit_test(a_scene_that_has_reached_its_size_allocates_nothing),
        cmocka_unit_test(a_step_that_runs_out_of_memory_can_be_taken_again),
        cmocka_unit_test(threads_that_set_their_own_handles_give_the_bits_of_one),
        cmocka_unit_test(a_second_writer_on_a_manifold_is_refused),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    carom_destroy(solver);
    return failures;
}
