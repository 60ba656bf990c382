/* The calls that add, change, read and remove what persists. */
#include "persist.h"

#include "lib/machine/cpu.h"
#include "lib/machine/float_mode.h"
#include "lib/persist/bodies.h"
#include "lib/persist/colours.h"
#include "lib/persist/manifolds.h"
#include "lib/persist/rows.h"
#include "lib/persist/snapshot.h"

static carom_status check_reset(carom_solver *solver)
{
    return solver->persistent.space ? CAROM_OK
                                    : error_set(&solver->error, CAROM_OUT_OF_ORDER, NOWHERE,
                                                "nothing persists yet; call carom_reset");
}

carom_status enter_persistent(carom_solver *solver)
{
    const carom_status status = enter_alone(solver, "what persists");
    return status == CAROM_OK ? check_reset(solver) : status;
}

static carom_status refuse_null(carom_solver *solver, const char *name)
{
    return error_set(&solver->error, CAROM_BAD_ARGUMENT, NOWHERE, "the pointer to %s is null",
                     name);
}

static const char *name_of(const struct persistent *self, const struct table *table)
{
    return table == &self->bodies ? "bodies" : "manifolds";
}

static carom_status check_handle(carom_solver *solver, const struct table *table,
                                 carom_handle handle)
{
    if (table_has(table, handle))
        return CAROM_OK;
    const uint32_t difference = (uint32_t)(handle >> MARK_SHIFT) ^ table->mark;
    const bool is_own = handle != 0 && difference == 0;
    return error_set(&solver->error, CAROM_BAD_HANDLE,
                     (struct place){name_of(&solver->persistent, table), "handle",
                                    is_own ? CAROM_ROW_OF(handle) : CAROM_NO_ROW},
                     "the handle %s",
                     handle == 0       ? "is 0"
                     : is_own          ? "is stale: what it named was removed, or rolled back"
                     : difference != 1 ? "is another solver's, or from before a reset"
                     : table->mark % 2 ? "is a body's"
                                       : "is a manifold's");
}

static carom_status make_room(carom_solver *solver, struct table *table)
{
    const size_t rows = table_next_row(table) + 1;
    const struct place place = {name_of(&solver->persistent, table), "", CAROM_NO_ROW};
    if (rows > CAROM_MAX_ROWS)
        return error_set(&solver->error, CAROM_BAD_ARGUMENT, place,
                         "there are %zu, which is the limit", CAROM_MAX_ROWS - 1);
    return table_reserve(table, rows) ? CAROM_OK
                                      : error_set(&solver->error, CAROM_NO_MEMORY, place,
                                                  "out of memory, with %zu of them", rows - 2);
}

carom_status carom_reset(carom_solver *solver, int dimensions)
{
    const carom_status status = enter_alone(solver, "what persists");
    if (status != CAROM_OK)
        return status;
    if (dimensions != 2 && dimensions != 3)
        return error_set(&solver->error, CAROM_BAD_ARGUMENT, NOWHERE,
                         "dimensions is %d; it must be 2 or 3", dimensions);
    struct persistent empty =
        persistent_of(dimensions == 2 ? &space_2d : &space_3d, solver->precision);
    const struct model *model = model_for(empty.space, true);
    if (!loops_for(kernel_table[0], model, solver->precision, empty.kinds[0]))
        return refuse_model(model, solver->precision, &solver->error);
    if (!table_reserve(&empty.bodies, 1) || !table_reserve(&empty.manifolds, 1)) {
        persistent_release(&empty);
        return error_set(&solver->error, CAROM_NO_MEMORY, NOWHERE, "out of memory");
    }
    persistent_release(&solver->persistent);
    solver->persistent = empty;
    colour_free(&solver->persistent, &solver->state, 0);
    body_write(&solver->persistent, 0, &(carom_body){.size = sizeof(carom_body)}, true);
    return CAROM_OK;
}

static bool is_usual_body(const struct persistent *self, const carom_body *body)
{
    return body && body->size == sizeof *body && body_looks_good(self, body);
}

static carom_status check_body(carom_solver *solver, const carom_body *body, size_t row)
{
    if (is_usual_body(&solver->persistent, body))
        return CAROM_OK;
    const carom_status status =
        struct_check(body, SIZE_THROUGH(carom_body, locks), sizeof *body, "body", &solver->error);
    return status == CAROM_OK ? body_check(&solver->persistent, body, row, &solver->error) : status;
}

static bool is_usual_manifold(const struct persistent *self, const carom_manifold *manifold)
{
    return manifold && manifold->size == sizeof *manifold && manifold_looks_good(self, manifold);
}

static carom_status check_manifold(carom_solver *solver, const carom_manifold *manifold,
                                   const carom_point_state *warm, size_t row)
{
    if (is_usual_manifold(&solver->persistent, manifold) &&
        (!warm || warm_start_looks_good(warm, manifold->count)))
        return CAROM_OK;
    const carom_status status = struct_check(manifold, SIZE_THROUGH(carom_manifold, points),
                                             sizeof *manifold, "manifold", &solver->error);
    return status == CAROM_OK
               ? manifold_check(&solver->persistent, manifold, warm, row, &solver->error)
               : status;
}

carom_status carom_add_body(carom_solver *solver, const carom_body *body, carom_handle *handle)
{
    carom_status status = enter_persistent(solver);
    if (status != CAROM_OK)
        return status;
    struct persistent *self = &solver->persistent;
    float_mode mode;
    float_mode_enter(&mode);
    status = handle ? check_body(solver, body, table_next_row(&self->bodies))
                    : refuse_null(solver, "the handle");
    if (status == CAROM_OK)
        status = make_room(solver, &self->bodies);
    if (status == CAROM_OK && handle && !self->only_checks) {
        *handle = table_add(&self->bodies);
        body_write(self, CAROM_ROW_OF(*handle), body, true);
    }
    float_mode_leave(&mode);
    return status;
}

carom_status carom_add_manifold(carom_solver *solver, carom_handle a, carom_handle b,
                                const carom_manifold *manifold, const carom_point_state *warm,
                                carom_handle *handle)
{
    carom_status status = enter_persistent(solver);
    if (status != CAROM_OK)
        return status;
    if (!handle)
        return refuse_null(solver, "the handle");
    struct persistent *self = &solver->persistent;
    const size_t row = table_next_row(&self->manifolds);
    if (check_handle(solver, &self->bodies, a) != CAROM_OK ||
        check_handle(solver, &self->bodies, b) != CAROM_OK)
        return CAROM_BAD_HANDLE;
    if (a == b)
        return error_set(&solver->error, CAROM_BAD_VALUE, (struct place){"manifolds", "b", row},
                         "a and b are both body %zu", CAROM_ROW_OF(a));
    float_mode mode;
    float_mode_enter(&mode);
    status = check_manifold(solver, manifold, warm, row);
    if (status == CAROM_OK)
        status = make_room(solver, &self->manifolds);
    if (status == CAROM_OK && !self->only_checks) {
        *handle = table_add(&self->manifolds);
        struct manifold_head *head = MANIFOLD_ARRAY(self, struct manifold_head, HEADS) + row;
        *head = (struct manifold_head){.generation = head->generation,
                                       .a = (uint32_t)CAROM_ROW_OF(a),
                                       .b = (uint32_t)CAROM_ROW_OF(b)};
        BODY_ARRAY(self, uint32_t, MANIFOLDS)[CAROM_ROW_OF(a)]++;
        BODY_ARRAY(self, uint32_t, MANIFOLDS)[CAROM_ROW_OF(b)]++;
        colour_free(self, &solver->state, row);
        manifold_write(self, &solver->state, row, manifold, warm);
    }
    float_mode_leave(&mode);
    return status;
}

static carom_status refuse_touching(carom_solver *solver, size_t row, const char *column,
                                    const char *change)
{
    return error_set(&solver->error, CAROM_OUT_OF_ORDER, (struct place){"bodies", column, row},
                     "the body has %u manifolds; remove those before %s",
                     BODY_ARRAY(&solver->persistent, uint32_t, MANIFOLDS)[row], change);
}

carom_status carom_remove(carom_solver *solver, carom_handle handle)
{
    carom_status status = enter_persistent(solver);
    if (status != CAROM_OK)
        return status;
    struct persistent *self = &solver->persistent;
    struct table *table = handle >> MARK_SHIFT & 1 ? &self->manifolds : &self->bodies;
    uint32_t *manifolds = BODY_ARRAY(self, uint32_t, MANIFOLDS);
    const size_t row = CAROM_ROW_OF(handle);
    if (check_handle(solver, table, handle) != CAROM_OK)
        return CAROM_BAD_HANDLE;
    if (table == &self->bodies && manifolds[row] > 0)
        return refuse_touching(solver, row, "", "the body");
    if (self->only_checks)
        return CAROM_OK;
    float_mode mode;
    float_mode_enter(&mode);
    if (table == &self->bodies) {
        body_write(self, row, &(carom_body){.size = sizeof(carom_body)}, true);
    } else {
        struct manifold_head *head = MANIFOLD_ARRAY(self, struct manifold_head, HEADS) + row;
        manifolds[head->a]--;
        manifolds[head->b]--;
        head->count = 0;
        colour_free(self, &solver->state, row);
    }
    float_mode_leave(&mode);
    table_remove(table, (uint32_t)row);
    return CAROM_OK;
}

/* The four calls that threads share touch nothing in common, until something looks wrong. */
static bool is_ready(const carom_solver *solver)
{
    return solver && solver->phase == PHASE_IDLE;
}

/* Takes the lock on the error, unless there is no error to write to. */
static carom_status begin_checks(carom_solver *solver, bool of_body, carom_handle handle)
{
    if (!solver || solver->phase == PHASE_IN_CALLBACK)
        return carom_last_error(solver)->status;
    struct persistent *self = &solver->persistent;
    while (atomic_flag_test_and_set_explicit(&self->error_lock, memory_order_acquire))
        cpu_relax();
    const carom_status status =
        is_ready(solver) ? check_reset(solver) : enter_alone(solver, "what persists");
    return status == CAROM_OK
               ? check_handle(solver, of_body ? &self->bodies : &self->manifolds, handle)
               : status;
}

static carom_status end_checks(carom_solver *solver, carom_status status)
{
    if (solver && solver->phase != PHASE_IN_CALLBACK)
        atomic_flag_clear_explicit(&solver->persistent.error_lock, memory_order_release);
    return status;
}

static bool would_change_role(const struct persistent *self, size_t row, const carom_body *body)
{
    return body_is_fixed(self, body) != BODY_ARRAY(self, uint8_t, FIXED)[row] &&
           BODY_ARRAY(self, uint32_t, MANIFOLDS)[row] > 0;
}

carom_status carom_set_body(carom_solver *solver, carom_handle handle, const carom_body *body)
{
    const size_t row = CAROM_ROW_OF(handle);
    carom_status status = CAROM_OK;
    float_mode mode;
    float_mode_enter(&mode);
    if (!is_ready(solver) || !table_has(&solver->persistent.bodies, handle) ||
        !is_usual_body(&solver->persistent, body) ||
        would_change_role(&solver->persistent, row, body)) {
        status = begin_checks(solver, true, handle);
        if (status == CAROM_OK)
            status = check_body(solver, body, row);
        if (status == CAROM_OK && would_change_role(&solver->persistent, row, body))
            status =
                refuse_touching(solver, row, "inv_mass", "it changes between fixed and moving");
        end_checks(solver, status);
    }
    if (status == CAROM_OK && !solver->persistent.only_checks)
        body_write(&solver->persistent, row, body, false);
    float_mode_leave(&mode);
    return status;
}

static carom_status refuse_reading(carom_solver *solver, bool of_body, carom_handle handle)
{
    const carom_status status = begin_checks(solver, of_body, handle);
    return end_checks(solver, status == CAROM_OK ? refuse_null(solver, "the result") : status);
}

carom_status carom_get_body(carom_solver *solver, carom_handle handle, carom_body_state_3d *state)
{
    if (!is_ready(solver) || !table_has(&solver->persistent.bodies, handle) || !state)
        return refuse_reading(solver, true, handle);
    body_read(&solver->persistent, CAROM_ROW_OF(handle), state);
    return CAROM_OK;
}

static atomic_bool *hold_on(carom_solver *solver, carom_handle handle)
{
    return &MANIFOLD_ARRAY(&solver->persistent, struct manifold_head, HEADS)[CAROM_ROW_OF(handle)]
                .is_held;
}

/* This sees most overlaps of two threads, but not all. A locked exchange would wait for the cache
 * misses of the call before, and so double the cost of setting a manifold. */
static carom_status take_hold(carom_solver *solver, carom_handle handle)
{
    if (!atomic_load_explicit(hold_on(solver, handle), memory_order_acquire)) {
        atomic_store_explicit(hold_on(solver, handle), true, memory_order_relaxed);
        return CAROM_OK;
    }
    begin_checks(solver, false, handle);
    return end_checks(solver, error_set(&solver->error, CAROM_OUT_OF_ORDER,
                                        (struct place){"manifolds", "handle", CAROM_ROW_OF(handle)},
                                        "another thread is setting or getting this manifold"));
}

carom_status carom_set_manifold(carom_solver *solver, carom_handle handle,
                                const carom_manifold *manifold)
{
    const size_t row = CAROM_ROW_OF(handle);
    carom_status status = CAROM_OK;
    float_mode mode;
    float_mode_enter(&mode);
    if (!is_ready(solver) || !table_has(&solver->persistent.manifolds, handle) ||
        !is_usual_manifold(&solver->persistent, manifold)) {
        status = begin_checks(solver, false, handle);
        status = end_checks(solver, status == CAROM_OK ? check_manifold(solver, manifold, NULL, row)
                                                       : status);
    }
    if (status == CAROM_OK)
        status = take_hold(solver, handle);
    if (status == CAROM_OK) {
        if (!solver->persistent.only_checks)
            manifold_write(&solver->persistent, &solver->state, row, manifold, NULL);
        atomic_store_explicit(hold_on(solver, handle), false, memory_order_release);
    }
    float_mode_leave(&mode);
    return status;
}

void carom_prefetch(const carom_solver *solver, carom_handle manifold)
{
    const size_t row = CAROM_ROW_OF(manifold);
    if (!solver || row >= solver->persistent.manifolds.rows)
        return;
    const struct table *table = &solver->persistent.manifolds;
    const char *record = row_in(table, MANIFOLD_ARRAY_RECORDS, row);
    __builtin_prefetch(row_in(table, MANIFOLD_ARRAY_HEADS, row), 1);
    for (size_t at = 0; at < table->row_bytes[MANIFOLD_ARRAY_RECORDS]; at += CACHE_LINE)
        __builtin_prefetch(record + at, 1);
}

carom_status carom_get_manifold(carom_solver *solver, carom_handle handle,
                                carom_point_state *points)
{
    if (!is_ready(solver) || !table_has(&solver->persistent.manifolds, handle) || !points)
        return refuse_reading(solver, false, handle);
    const carom_status status = take_hold(solver, handle);
    if (status != CAROM_OK)
        return status;
    float_mode mode;
    float_mode_enter(&mode);
    manifold_read(&solver->persistent, &solver->state, CAROM_ROW_OF(handle), points);
    float_mode_leave(&mode);
    atomic_store_explicit(hold_on(solver, handle), false, memory_order_release);
    return CAROM_OK;
}

carom_status carom_snapshot(carom_solver *solver, void *buffer, size_t *size)
{
    const carom_status status = enter_persistent(solver);
    if (status != CAROM_OK)
        return status;
    if (!size)
        return refuse_null(solver, "the size");
    const size_t room = *size;
    *size = snapshot_size(&solver->persistent);
    if (!buffer)
        return CAROM_OK;
    if (room < *size)
        return error_set(&solver->error, CAROM_BAD_ARGUMENT, NOWHERE,
                         "the buffer has %zu bytes, and the snapshot needs %zu", room, *size);
    float_mode mode;
    float_mode_enter(&mode);
    snapshot_write(&solver->persistent, &solver->state, buffer);
    float_mode_leave(&mode);
    return CAROM_OK;
}

carom_status carom_restore(carom_solver *solver, const void *buffer, size_t size)
{
    const carom_status status = enter_alone(solver, "what persists");
    if (status != CAROM_OK)
        return status;
    return buffer
               ? snapshot_read(&solver->persistent, solver->precision, buffer, size, &solver->error)
               : refuse_null(solver, "the snapshot");
}

void solver_rehearse(carom_solver *solver, bool on)
{
    solver->persistent.only_checks = on;
}

int solver_dimensions(const carom_solver *solver)
{
    return solver->persistent.space ? (int)solver->persistent.space->dimensions : 0;
}

int solver_colour_of(carom_solver *solver, carom_handle manifold)
{
    struct persistent *self = &solver->persistent;
    const size_t row = CAROM_ROW_OF(manifold);
    if (!table_has(&self->manifolds, manifold))
        return -1;
    if (MANIFOLD_ARRAY(self, uint8_t, PENDING)[row])
        colours_update(self, &solver->state);
    return has_colour(self, row) ? MANIFOLD_ARRAY(self, uint8_t, MARKS)[row] & MARK_COLOUR : -1;
}

void solver_give_colour(carom_solver *solver, carom_handle manifold, int colour)
{
    struct persistent *self = &solver->persistent;
    const size_t row = CAROM_ROW_OF(manifold);
    if (table_has(&self->manifolds, manifold) && !has_colour(self, row) && colour >= 0 &&
        colour <= OVERFLOW_COLOUR &&
        MANIFOLD_ARRAY(self, struct manifold_head, HEADS)[row].count > 0)
        colour_take(self, &solver->state, row, colour);
}
