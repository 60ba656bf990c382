#include "peer.h"

#include "peer_list.h"
#include "suite/util/failure.h"

#include <float.h>
#include <math.h>

#define DECLARE(name) extern const struct plugin peer_##name;
#define ENTRY(name) &peer_##name,

EACH_PEER(DECLARE)

const struct plugin *const peer_table[] = {EACH_PEER(ENTRY) NULL};

/* Past this an engine's collision detection takes minutes and gigabytes. */
enum { MOST_PEER_CONTACTS = 2000000, MOST_TINY_BODIES = 1000 };

struct peer_body peer_body_at(const carom_plugin_set *set, size_t row)
{
    const carom_bodies *bodies = set->bodies;
    const carom_plugin_shapes *shapes = set->shapes;
    /* Shapes that just touch would come and go with the peer's rounding. */
    const double swell = set->dt > 0 ? 1 : 1.001;
    const double length = carom_plugin_get(shapes->length, row),
                 inv_mass = carom_plugin_get(bodies->inv_mass, row);
    return (struct peer_body){
        .kind = length == 0     ? PEER_DISC
                : inv_mass == 0 ? PEER_SEGMENT
                                : PEER_BOX,
        .x = carom_plugin_get(shapes->x, row),
        .y = carom_plugin_get(shapes->y, row),
        .angle = carom_plugin_get(shapes->angle, row),
        .half_length = swell * length / 2,
        .radius = swell * carom_plugin_get(shapes->radius, row),
        .vx = carom_plugin_get(bodies->vx, row),
        .vy = carom_plugin_get(bodies->vy, row),
        .omega = carom_plugin_get(bodies->omega, row),
        .mass = inv_mass == 0 ? 0 : 1 / inv_mass,
        .inertia = inv_mass == 0 ? 0 : 1 / carom_plugin_get(bodies->inv_inertia, row),
    };
}

void peer_put_body(const carom_plugin_set *set, size_t row, struct peer_body body)
{
    carom_plugin_put(set->shapes->out_x, row, body.x);
    carom_plugin_put(set->shapes->out_y, row, body.y);
    carom_plugin_put(set->shapes->out_angle, row, body.angle);
    carom_plugin_put(set->bodies->out_vx, row, body.vx);
    carom_plugin_put(set->bodies->out_vy, row, body.vy);
    carom_plugin_put(set->bodies->out_omega, row, body.omega);
}

/* Hundreds of tiny bodies fit within a peer's margin, or round to one place if they are far from
 * the origin, and it would test them all in pairs. */
static bool has_too_many_tiny_bodies(const carom_plugin_set *set, double margin)
{
    size_t tiny = 0;
    for (size_t k = 0; k < set->bodies->count && margin > 0; k++) {
        const struct peer_body body = peer_body_at(set, k);
        const double rounding = FLT_EPSILON * fmax(fabs(body.x), fabs(body.y));
        tiny += body.mass > 0 && body.radius < fmax(margin / 10, rounding);
    }
    return tiny > MOST_TINY_BODIES;
}

/* The engines stop the process for a number that overflows, even once it is squared. */
static bool fits_in_single_precision(const carom_plugin_set *set)
{
    const double most = 1e18;
    bool fits = true;
    for (size_t k = 0; fits && k < set->bodies->count; k++) {
        const struct peer_body body = peer_body_at(set, k);
        fits = fmax(fabs(body.x), fabs(body.y)) + body.half_length + body.radius < most &&
               fmax(body.mass, body.inertia) < most * most;
    }
    return fits;
}

const char *peer_obstacle(const carom_plugin_set *set, double margin)
{
    static struct failure reason;
    if (set->contacts->count > MOST_PEER_CONTACTS)
        failure_write(&reason, "peers are timed on up to %d contacts", MOST_PEER_CONTACTS);
    else if (!fits_in_single_precision(set))
        return "a body is too large, or too far from the origin, for a peer";
    else if (isinf(set->shapes->friction))
        return "a peer takes no infinite friction, which it would multiply by 0";
    else if (has_too_many_tiny_bodies(set, margin))
        failure_write(
            &reason,
            "over %d bodies are too small for it, with a radius under %g or under the "
            "rounding of their position; use a smaller unit of length, or a nearer origin",
            MOST_TINY_BODIES, margin / 10);
    else
        return NULL;
    return reason.text;
}
