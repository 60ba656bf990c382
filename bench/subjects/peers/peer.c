#include "peer.h"

#include "peer_list.h"
#include "suite/set/set.h"

#define DECLARE(name) extern const struct peer peer_##name;
#define ENTRY(name) &peer_##name,

EACH_PEER(DECLARE)

const struct peer *const peer_table[] = {EACH_PEER(ENTRY) NULL};

size_t peer_body_count(const struct set *set)
{
    return set->bodies;
}

struct peer_body peer_body_at(const struct set *set, size_t row)
{
    /* Shapes that just touch would come and go with the peer's rounding. */
    const double swell = set_is_step(set) ? 1 : 1.001;
    const double length = set_shape_value(set, SHAPE_LENGTH, row);
    return (struct peer_body){
        .kind = length == 0              ? PEER_DISC
                : set_is_fixed(set, row) ? PEER_SEGMENT
                                         : PEER_BOX,
        .x = set->shape[SHAPE_X][row],
        .y = set->shape[SHAPE_Y][row],
        .angle = set_shape_value(set, SHAPE_ANGLE, row),
        .half_length = swell * length / 2,
        .radius = swell * set->shape[SHAPE_RADIUS][row],
        .vx = set_body_value(set, BODY_VX, row),
        .vy = set_body_value(set, BODY_VY, row),
        .omega = set_body_value(set, BODY_OMEGA, row),
        .mass = set_is_fixed(set, row) ? 0 : 1 / set_body_value(set, BODY_INV_MASS, row),
        .inertia = set_is_fixed(set, row) ? 0 : 1 / set_body_value(set, BODY_INV_INERTIA, row),
    };
}

struct peer_scene peer_scene_of(const struct set *set)
{
    const double dt = set->capture.settings.dt;
    for (size_t k = 0; set_is_step(set) && k < set->bodies; k++)
        if (!set_is_fixed(set, k))
            return (struct peer_scene){dt, set_body_value(set, BODY_KICK_X, k) / dt,
                                       set_body_value(set, BODY_KICK_Y, k) / dt,
                                       set_contact_value(set, CONTACT_RESTITUTION, 0)};
    return (struct peer_scene){.dt = 0};
}

double peer_friction(const struct set *set)
{
    return set_contact_value(set, CONTACT_FRICTION, 0);
}
