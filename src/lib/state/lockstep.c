#include "lockstep.h"

#include "settling.h"

/* This rank's piece of a cluster. */
struct piece {
    struct settling settling;
    struct members interior;
};

/* One contact of the boundary. */
struct turn {
    uint32_t level, piece, place;
};

/* Its lists hold only what is not yet done. */
struct lockstep {
    const struct state *state;
    struct pieces *pieces;
    struct packing_room *room;
    struct piece *each;
    struct findings *findings;
    bool *is_done;
    uint32_t *active;
    struct turn *turns;
    size_t active_count, turn_count;
    struct halo halo;
};

static size_t count_rows(const struct halo_messages *messages)
{
    return messages->count > 0 ? messages->each[messages->count - 1].end : 0;
}

static bool reserve_lists(struct lockstep *self, const struct halo *whole)
{
    const size_t count = self->state->clusters.crossing;
    size_t index = PIECES_BUFFERS;
#define ROOM_FOR(array, count)                                                                     \
    ((array) = pieces_reserve(self->pieces, index++, (count) * sizeof *(array)))
    return ROOM_FOR(self->each, count) && ROOM_FOR(self->is_done, count) &&
           ROOM_FOR(self->active, count) &&
           ROOM_FOR(self->turns, self->state->plan.colour_size[OVERFLOW_COLOUR]) &&
           ROOM_FOR(self->halo.out.each, whole->out.count) &&
           ROOM_FOR(self->halo.out.rows, count_rows(&whole->out)) &&
           ROOM_FOR(self->halo.in.each, whole->in.count) &&
           ROOM_FOR(self->halo.in.rows, count_rows(&whole->in));
}

/* A piece's contacts of the boundary come first, in the plan's order. */
static void list_pieces_and_turns(struct lockstep *self)
{
    const struct clusters *all = &self->state->clusters;
    const struct plan *plan = &self->state->plan;
    for (uint32_t k = 0; k < all->crossing; k++) {
        self->each[k] =
            (struct piece){{.stage = STAGE_AIM, .sweeps_left = all->each[k].most_sweeps},
                           {self->state, all->each[k].slots, NULL}};
        self->is_done[k] = all->each[k].most_sweeps == 0;
        self->active[self->active_count++] = k;
    }
    const uint32_t *boundary = plan->boundary;
    for (size_t k = 0; k < plan->colour_size[OVERFLOW_COLOUR]; k++) {
        const uint32_t piece = all->chosen[boundary[k]] ? all->cluster_of[boundary[k]] : NO_PIECE;
        if (piece < all->crossing)
            self->turns[self->turn_count++] = (struct turn){
                plan->boundary_levels[k], piece, self->each[piece].interior.places.begin++};
    }
}

/* Both ends of a message drop the same bodies, for all copies of one are in the same cluster. */
static void keep_active_bodies(const struct lockstep *self, struct halo_messages from,
                               struct halo_messages *to)
{
    uint32_t rows = 0;
    to->count = 0;
    to->buffer = from.buffer;
    for (size_t k = 0; k < from.count; k++) {
        const struct halo_message message = from.each[k];
        const uint32_t begin = rows;
        for (size_t at = message.begin; at < message.end; at++) {
            const uint32_t piece = self->pieces->of_body[from.rows[at]];
            if (piece != NO_PIECE && !self->is_done[piece])
                to->rows[rows++] = from.rows[at];
        }
        if (rows > begin)
            to->each[to->count++] = (struct halo_message){message.level, message.rank, begin, rows};
    }
}

/* `halo` may be its own. */
static void drop_the_done(struct lockstep *self, const struct halo *halo)
{
    const size_t pieces = self->active_count, turns = self->turn_count;
    self->active_count = self->turn_count = 0;
    for (size_t k = 0; k < pieces; k++)
        if (!self->is_done[self->active[k]])
            self->active[self->active_count++] = self->active[k];
    for (size_t k = 0; k < turns; k++)
        if (!self->is_done[self->turns[k].piece])
            self->turns[self->turn_count++] = self->turns[k];
    keep_active_bodies(self, halo->out, &self->halo.out);
    keep_active_bodies(self, halo->in, &self->halo.in);
    pieces_drop(self->pieces, self->is_done);
}

static void visit_boundary(const struct lockstep *self)
{
    struct halo_walk walk = velocity_walk(self->state);
    walk.halo = &self->halo;
    for (size_t k = 0; k < self->turn_count; k++) {
        const struct turn turn = self->turns[k];
        if (k == 0 || turn.level != self->turns[k - 1].level)
            halo_reach(&walk, turn.level);
        settling_visit(&self->each[turn.piece].settling,
                       (struct members){self->state, {turn.place, turn.place + 1}, NULL},
                       &self->findings[turn.piece]);
    }
    halo_reach(&walk, PAST_ALL_LEVELS);
}

static bool visit_interiors(struct range range, void *context)
{
    const struct lockstep *self = context;
    for (size_t k = range.begin; k < range.end; k++) {
        struct piece *piece = &self->each[self->active[k]];
        if (piece->settling.stage == STAGE_AIM)
            piece->interior.packing = pack_in_room(self->state, piece->interior.places, self->room);
        settling_visit(&piece->settling, piece->interior, &self->findings[self->active[k]]);
    }
    return true;
}

/* True if some are now done. */
static bool advance_all(const struct lockstep *self)
{
    bool any_is_done = false;
    for (size_t k = 0; k < self->active_count; k++) {
        struct piece *piece = &self->each[self->active[k]];
        settling_advance(&piece->settling, &self->findings[self->active[k]]);
        if (piece->settling.stage != STAGE_DONE)
            continue;
        any_is_done = self->is_done[self->active[k]] = true;
        if (piece->interior.packing)
            unpack_cluster(self->state, piece->interior.packing);
    }
    return any_is_done;
}

bool settle_in_lockstep(struct state *state, struct dispatcher *dispatcher,
                        struct packing_room *room)
{
    struct pieces *pieces = &state->clusters.pieces;
    struct lockstep self = {state, pieces, room, .findings = pieces->records};
    if (!reserve_lists(&self, state->plan.halo) || !ranks_agree(state->ranks, true))
        return false;
    list_pieces_and_turns(&self);
    drop_the_done(&self, state->plan.halo);
    while (self.active_count > 0) {
        for (size_t k = 0; k < self.active_count; k++) /* the padding is sent too */
            memset(&self.findings[self.active[k]], 0, sizeof *self.findings);
        visit_boundary(&self);
        dispatch_range(dispatcher, self.active_count, CLUSTER_GRAIN, visit_interiors, &self);
        pieces_pool(pieces, sizeof *self.findings, add_findings);
        if (advance_all(&self))
            drop_the_done(&self, &self.halo);
    }
    return true;
}
