/* The calls that take a solver's bodies and manifolds from one step to the next, with their
 * arguments ready. They are kept apart from the work of finding them, so that they can be timed,
 * and made again on any solver that is restored to where they were first made. */
#ifndef CAROM_SUITE_SCENE_SIMULATE_CHANGES_H
#define CAROM_SUITE_SCENE_SIMULATE_CHANGES_H

#include <carom.h>

#include <stdbool.h>

/* In the order in which they are made. Removals go first, to free their colours. */
enum call_kind { CALL_SET_BODY, CALL_REMOVE, CALL_SET_MANIFOLD, CALL_ADD_MANIFOLD, CALL_KINDS };

/* Zeros are none. */
struct changes {
    struct call_list {
        struct call {
            carom_handle handle; /* of an addition, once it is made */
            size_t offset;       /* of its other arguments */
        } * list;
        size_t count, room;
        char *arguments;
        size_t bytes, room_in_bytes;
    } of[CALL_KINDS];
    size_t manifolds, points; /* that there are afterwards */
};

void changes_clear(struct changes *changes);
void changes_release(struct changes *changes);

/* These return false if memory ran out. A new manifold takes that colour if it can; -1 is any. */
bool note_body(struct changes *changes, carom_handle handle, const carom_body *body);
bool note_removal(struct changes *changes, carom_handle handle);
bool note_manifold(struct changes *changes, carom_handle handle, const carom_manifold *manifold);
bool note_addition(struct changes *changes, carom_handle a, carom_handle b, int colour,
                   const carom_manifold *manifold, const carom_point_state *warm);

/* Some of the calls of one kind. Threads may share out those that set. */
carom_status make_calls(carom_solver *solver, const struct changes *changes, enum call_kind kind,
                        size_t first, size_t end);

/* With carom_advance, these two are all that a step costs an engine. */
carom_status hand_over_changes(carom_solver *solver, const struct changes *changes);
carom_status read_states(carom_solver *solver, const carom_handle *bodies, size_t count,
                         carom_body_state_3d *states);

#endif
