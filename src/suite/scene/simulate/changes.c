#include "changes.h"

#include "lib/internal.h"

#include <stdlib.h>
#include <string.h>

/* Its manifold follows, and then the warm start if there is one. */
struct addition {
    carom_handle a, b;
    int colour;
    bool is_warm;
};

void changes_clear(struct changes *changes)
{
    for (size_t kind = 0; kind < CALL_KINDS; kind++)
        changes->of[kind].count = changes->of[kind].bytes = 0;
}

void changes_release(struct changes *changes)
{
    for (size_t kind = 0; kind < CALL_KINDS; kind++) {
        free(changes->of[kind].list);
        free(changes->of[kind].arguments);
    }
    *changes = (struct changes){.points = 0};
}

/* A manifold is stored without the points that it lacks, or a replay would wait for memory that an
 * engine would not. The library may still copy it whole. */
static size_t bytes_of(const carom_manifold *manifold)
{
    return offsetof(carom_manifold, points) + manifold->count * sizeof(carom_point);
}

/* Returns where its arguments go, or null. */
static void *add_call(struct call_list *calls, carom_handle handle, size_t bytes)
{
    const size_t needed = calls->bytes + bytes + sizeof(carom_manifold);
    if (calls->count == calls->room) {
        struct call *grown = realloc(calls->list, (2 * calls->room + 16) * sizeof *grown);
        if (!grown)
            return NULL;
        calls->list = grown;
        calls->room = 2 * calls->room + 16;
    }
    if (needed > calls->room_in_bytes) {
        char *grown = realloc(calls->arguments, 2 * needed);
        if (!grown)
            return NULL;
        calls->arguments = grown;
        calls->room_in_bytes = 2 * needed;
    }
    calls->list[calls->count++] = (struct call){handle, calls->bytes};
    calls->bytes += bytes;
    return calls->arguments + calls->bytes - bytes;
}

static bool note(struct call_list *calls, carom_handle handle, const void *argument, size_t bytes)
{
    void *place = add_call(calls, handle, bytes);
    if (place)
        memcpy(place, argument, bytes);
    return place != NULL;
}

bool note_body(struct changes *changes, carom_handle handle, const carom_body *body)
{
    return note(&changes->of[CALL_SET_BODY], handle, body, sizeof *body);
}

bool note_removal(struct changes *changes, carom_handle handle)
{
    return add_call(&changes->of[CALL_REMOVE], handle, 0) != NULL;
}

bool note_manifold(struct changes *changes, carom_handle handle, const carom_manifold *manifold)
{
    return note(&changes->of[CALL_SET_MANIFOLD], handle, manifold, bytes_of(manifold));
}

bool note_addition(struct changes *changes, carom_handle a, carom_handle b, int colour,
                   const carom_manifold *manifold, const carom_point_state *warm)
{
    const struct addition addition = {a, b, colour, warm != NULL};
    const size_t bytes = bytes_of(manifold), warm_bytes = warm ? manifold->count * sizeof *warm : 0;
    char *place =
        add_call(&changes->of[CALL_ADD_MANIFOLD], 0, sizeof addition + bytes + warm_bytes);
    if (!place)
        return false;
    memcpy(place, &addition, sizeof addition);
    memcpy(place + sizeof addition, manifold, bytes);
    if (warm)
        memcpy(place + sizeof addition + bytes, warm, warm_bytes);
    return true;
}

static carom_status add_manifold(carom_solver *solver, const struct addition *addition,
                                 carom_handle *handle)
{
    const carom_manifold *manifold = (const void *)(addition + 1);
    const void *warm = (const char *)manifold + bytes_of(manifold);
    const carom_status status = carom_add_manifold(solver, addition->a, addition->b, manifold,
                                                   addition->is_warm ? warm : NULL, handle);
    if (status == CAROM_OK && addition->colour >= 0)
        solver_give_colour(solver, *handle, addition->colour);
    return status;
}

carom_status make_calls(carom_solver *solver, const struct changes *changes, enum call_kind kind,
                        size_t first, size_t end)
{
    const struct call_list calls = changes->of[kind];
    const size_t ahead = 8; /* an engine would give its hint before it collided the pair */
    carom_status status = CAROM_OK;
    for (size_t k = first; k < end && status == CAROM_OK; k++) {
        struct call *call = &calls.list[k];
        const void *argument = calls.arguments + call->offset;
        if (kind == CALL_SET_MANIFOLD && k + ahead < end)
            carom_prefetch(solver, call[ahead].handle);
        status = kind == CALL_SET_MANIFOLD ? carom_set_manifold(solver, call->handle, argument)
                 : kind == CALL_SET_BODY   ? carom_set_body(solver, call->handle, argument)
                 : kind == CALL_REMOVE     ? carom_remove(solver, call->handle)
                                           : add_manifold(solver, argument, &call->handle);
    }
    return status;
}

carom_status hand_over_changes(carom_solver *solver, const struct changes *changes)
{
    carom_status status = CAROM_OK;
    for (enum call_kind kind = 0; kind < CALL_KINDS && status == CAROM_OK; kind++)
        status = make_calls(solver, changes, kind, 0, changes->of[kind].count);
    return status;
}

carom_status read_states(carom_solver *solver, const carom_handle *bodies, size_t count,
                         carom_body_state_3d *states)
{
    carom_status status = CAROM_OK;
    for (size_t k = 0; k < count && status == CAROM_OK; k++)
        status = carom_get_body(solver, bodies[k], &states[k]);
    return status;
}
