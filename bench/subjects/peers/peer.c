#include "peer.h"

#include "peer_list.h"

#define DECLARE(name) extern const struct peer peer_##name;
#define ENTRY(name) &peer_##name,

EACH_PEER(DECLARE)

const struct peer *const peer_table[] = {EACH_PEER(ENTRY) NULL};

struct peer_body peer_body_at(const struct set *set, size_t row)
{
    /* Shapes that just touch would come and go with the peer's rounding. */
    const double swell = 1.001;
    const double length = set_shape_value(set, SET_LENGTH, row);
    return (struct peer_body){
        .kind = length == 0              ? PEER_DISC
                : set_is_fixed(set, row) ? PEER_SEGMENT
                                         : PEER_BOX,
        .x = set->shape[SET_X][row],
        .y = set->shape[SET_Y][row],
        .angle = set_shape_value(set, SET_ANGLE, row),
        .half_length = swell * length / 2,
        .radius = swell * set->shape[SET_RADIUS][row],
        .vx = set->body[SET_VX][row],
        .vy = set->body[SET_VY][row],
        .omega = set->body[SET_OMEGA][row],
        .mass = set_is_fixed(set, row) ? 0 : 1 / set->body[SET_INV_MASS][row],
        .inertia = set_is_fixed(set, row) ? 0 : 1 / set->body[SET_INV_INERTIA][row],
    };
}

double peer_friction(const struct set *set)
{
    return set_contact_value(set, SET_FRICTION, 0);
}
