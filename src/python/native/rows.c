#include "rows.h"

#include "lib/internal.h"

#include <string.h>

struct new_manifold {
    carom_manifold manifold;
    carom_handle a, b;
    carom_point_state warm[CAROM_MAX_POINTS];
};

static carom_status add_body(carom_solver *solver, carom_handle *handle, void *body)
{
    return carom_add_body(solver, body, handle);
}

static carom_status add_manifold(carom_solver *solver, carom_handle *handle, void *record)
{
    const struct new_manifold *new = record;
    return carom_add_manifold(solver, new->a, new->b, &new->manifold, new->warm, handle);
}

static carom_status remove_one(carom_solver *solver, carom_handle *handle, void *record)
{
    (void)record;
    return carom_remove(solver, *handle);
}

#define ON_A_HANDLE(name)                                                                          \
    static carom_status name(carom_solver *solver, carom_handle *handle, void *record)             \
    {                                                                                              \
        return carom_##name(solver, *handle, record);                                              \
    }
ON_A_HANDLE(set_body)
ON_A_HANDLE(set_manifold)
ON_A_HANDLE(get_body)
ON_A_HANDLE(get_manifold)

const struct row_call *row_call_named(const char *name)
{
    static const struct row_call calls[] = {
        {"add_body", "bodies", ADDS, sizeof(carom_body), add_body},
        {"add_manifold", "manifolds", ADDS, sizeof(struct new_manifold), add_manifold},
        {"set_body", "bodies", CHANGES, sizeof(carom_body), set_body},
        {"set_manifold", "manifolds", CHANGES, sizeof(carom_manifold), set_manifold},
        {"remove", "handles", CHANGES, 0, remove_one},
        {"get_body", "handles", READS, sizeof(carom_body_state_3d), get_body},
        {"get_manifold", "handles", READS, sizeof(carom_point_state[CAROM_MAX_POINTS]),
         get_manifold}};
    for (size_t k = 0; k < sizeof calls / sizeof *calls; k++)
        if (strcmp(calls[k].name, name) == 0)
            return &calls[k];
    return NULL;
}

static carom_status run_each(carom_solver *solver, struct rows *rows)
{
    for (size_t k = 0; k < rows->count; k++) {
        const carom_status status =
            rows->call->run(solver, &rows->handles[k], rows->records + k * rows->call->record_size);
        if (status != CAROM_OK) {
            rows->failed = k;
            return status;
        }
    }
    return CAROM_OK;
}

carom_status rows_run(carom_solver *solver, struct rows *rows)
{
    solver_rehearse(solver, true);
    const carom_status status = rows->call->effect == READS ? CAROM_OK : run_each(solver, rows);
    solver_rehearse(solver, false);
    return status == CAROM_OK ? run_each(solver, rows) : status;
}

/* Only an addition can fail after its rehearsal, for want of room. */
void rows_undo(carom_solver *solver, const struct rows *rows)
{
    for (size_t k = rows->failed; rows->call->effect == ADDS && k-- > 0;)
        if (rows->handles[k])
            carom_remove(solver, rows->handles[k]);
}
