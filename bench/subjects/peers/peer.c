#include "peer.h"

#include "peer_list.h"
#include "suite/util/failure.h"
#include "suite/util/vector_3d.h"

#include <float.h>
#include <math.h>

#define DECLARE(name) extern const struct plugin peer_##name;
#define ENTRY(name) &peer_##name,

EACH_PEER(DECLARE)

const struct plugin *const peer_table[] = {EACH_PEER(ENTRY) NULL};

/* Past this an engine's collision detection takes minutes and gigabytes. */
enum { MOST_PEER_CONTACTS = 2000000, MOST_TINY_BODIES = 1000 };

/* Shapes that just touch would come and go with the peer's rounding. A scene has room for that, and
 * its shapes must keep their size. */
static const double swell = 1.001;

static struct vector vector_at(carom_column x, carom_column y, carom_column z, size_t row)
{
    return (struct vector){carom_plugin_get(x, row), carom_plugin_get(y, row),
                           carom_plugin_get(z, row)};
}

static struct vector place_at(const carom_plugin_shapes *shapes, size_t row)
{
    return vector_at(shapes->x, shapes->y, shapes->z, row);
}

static struct vector edges_at(const carom_plugin_shapes *shapes, size_t row)
{
    return vector_at(shapes->length, shapes->width, shapes->height, row);
}

/* No part of the body is further from its centre. */
static double reach_at(const carom_plugin_shapes *shapes, size_t row)
{
    return carom_plugin_get(shapes->radius, row) + norm(edges_at(shapes, row)) / 2;
}

struct peer_body peer_motion_at(const carom_plugin_set *set, size_t row)
{
    const carom_bodies *bodies = set->bodies;
    struct peer_body body = {.angle = carom_plugin_get(set->shapes->angle, row),
                             .spin = carom_plugin_get(bodies->omega, row),
                             .is_driven = is_driven_wall(set, row)};
    vector_into(body.place, place_at(set->shapes, row));
    vector_into(body.v, vector_at(bodies->vx, bodies->vy, bodies->vz, row));
    vector_into(body.omega, vector_at(bodies->omega_x, bodies->omega_y, bodies->omega_z, row));
    return body;
}

void peer_put_motion(const carom_plugin_set *set, size_t row, struct peer_body body)
{
    const carom_bodies *bodies = set->bodies;
    const carom_plugin_shapes *shapes = set->shapes;
    const carom_output place[] = {shapes->out_x, shapes->out_y, shapes->out_z},
                       v[] = {bodies->out_vx, bodies->out_vy, bodies->out_vz},
                       omega[] = {bodies->out_omega_x, bodies->out_omega_y, bodies->out_omega_z},
                       turn[] = {shapes->out_qx, shapes->out_qy, shapes->out_qz};
    if (carom_plugin_get(bodies->inv_mass, row) == 0 && !is_driven_wall(set, row))
        vector_into(body.place, place_at(shapes, row)); /* a slab's centre is not in its plane */
    for (size_t k = 0; k < 3; k++) {
        carom_plugin_put(place[k], row, body.place[k]);
        carom_plugin_put(v[k], row, body.v[k]);
        carom_plugin_put(omega[k], row, body.omega[k]);
        carom_plugin_put(turn[k], row, body.turn[k]);
    }
    carom_plugin_put(shapes->out_qw, row, body.turn[3]);
    carom_plugin_put(shapes->out_angle, row, body.angle);
    carom_plugin_put(bodies->out_omega, row, body.spin);
}

void peer_drive_walls(const carom_plugin_set *set, size_t steps,
                      void (*drive)(void *world, size_t row, double vx, double vy), void *world)
{
    for (size_t row = 0; row < set->bodies->count; row++) {
        if (!is_driven_wall(set, row))
            continue;
        const struct peer_body wall = peer_motion_at(set, row);
        const double angle = wall.spin * set->dt * (double)steps, c = cos(angle), s = sin(angle);
        drive(world, row, c * wall.v[0] - s * wall.v[1], s * wall.v[0] + c * wall.v[1]);
    }
}

static struct peer_body slab_under(const carom_plugin_set *set, struct vector at, struct vector n)
{
    /* The shortest turn from z to n. Straight down, any half turn will do. */
    const double size = sqrt(2 * (1 + n.z));
    const struct quaternion turn = size > 1e-6
                                       ? (struct quaternion){size / 2, {-n.y / size, n.x / size, 0}}
                                       : (struct quaternion){0, {1, 0, 0}};
    struct vector low = {INFINITY, INFINITY, 0}, high = {-INFINITY, -INFINITY, 0};
    for (size_t k = 0; k < set->bodies->count; k++) {
        if (carom_plugin_get(set->bodies->inv_mass, k) == 0)
            continue;
        const double reach = reach_at(set->shapes, k);
        const struct vector own =
            rotated((struct quaternion){-turn.w, turn.v}, minus(place_at(set->shapes, k), at));
        low = (struct vector){fmin(low.x, own.x - reach), fmin(low.y, own.y - reach),
                              fmin(low.z, -2 * reach)};
        high = (struct vector){fmax(high.x, own.x + reach), fmax(high.y, own.y + reach), 0};
    }
    struct peer_body slab = {.turn = {turn.v.x, turn.v.y, turn.v.z, turn.w}};
    vector_into(slab.half_edges, times(minus(high, low), 0.5));
    vector_into(slab.place, plus_times(at, 0.5, rotated(turn, plus(low, high))));
    return slab;
}

static double inverse_inertia_about(const carom_bodies *bodies, size_t row, struct vector u)
{
    const struct vector on =
        vector_at(bodies->inv_inertia_xx, bodies->inv_inertia_yy, bodies->inv_inertia_zz, row);
    const struct vector off =
        vector_at(bodies->inv_inertia_xy, bodies->inv_inertia_xz, bodies->inv_inertia_yz, row);
    return carom_plugin_get(bodies->inv_inertia, row) +
           dot(on, (struct vector){u.x * u.x, u.y * u.y, u.z * u.z}) +
           2 * dot(off, (struct vector){u.x * u.y, u.x * u.z, u.y * u.z});
}

struct peer_body peer_body_at(const carom_plugin_set *set, size_t row)
{
    const carom_plugin_shapes *shapes = set->shapes;
    const struct vector normal = vector_at(shapes->nx, shapes->ny, shapes->nz, row);
    if (norm(normal) > 0)
        return slab_under(set, place_at(shapes, row), normalised(normal));
    const double inv_mass = carom_plugin_get(set->bodies->inv_mass, row);
    const struct quaternion turn = {shapes->qw.data ? carom_plugin_get(shapes->qw, row) : 1,
                                    vector_at(shapes->qx, shapes->qy, shapes->qz, row)};
    const double scale = set->dt > 0 ? 1 : swell;
    struct peer_body body = peer_motion_at(set, row);
    body.radius = scale * carom_plugin_get(shapes->radius, row);
    vector_into(body.half_edges, times(edges_at(shapes, row), scale / 2));
    vector_into(body.turn, turn.v);
    body.turn[3] = turn.w;
    for (size_t k = 0; k < 3 && inv_mass > 0; k++) {
        body.mass = 1 / inv_mass;
        body.inertia[k] = 1 / inverse_inertia_about(set->bodies, row, rotated(turn, unit_along(k)));
    }
    return body;
}

const char *peer_obstacle(const carom_plugin_set *set, double margin)
{
    static struct failure reason;
    const carom_plugin_shapes *shapes = set->shapes;
    const double most = 1e18; /* an engine stops the process if a number's square overflows */
    size_t tiny = 0;
    if (set->contacts->count > MOST_PEER_CONTACTS) {
        failure_write(&reason, "peers are timed on up to %d contacts", MOST_PEER_CONTACTS);
        return reason.text;
    }
    for (size_t k = 0; k < set->bodies->count; k++) {
        const struct vector at = magnitudes(place_at(shapes, k));
        const double distance = fmax(fmax(at.x, at.y), at.z),
                     radius = carom_plugin_get(shapes->radius, k) + edges_at(shapes, k).z / 2,
                     inv_mass = carom_plugin_get(set->bodies->inv_mass, k),
                     inv_inertia = inverse_inertia_about(set->bodies, k, unit_along(2));
        if (!(distance + reach_at(shapes, k) < most) ||
            (inv_mass > 0 && fmin(inv_mass, inv_inertia) * most * most <= 1))
            return "a body is too large, or too far from the origin, for a peer";
        tiny += inv_mass > 0 && swell * radius < fmax(margin / 10, FLT_EPSILON * distance);
    }
    if (isinf(shapes->friction))
        return "a peer takes no infinite friction, which it would multiply by 0";
    /* An engine finds a body's inertia from its shape's own axes, and a sphere has none. */
    if (set->bodies->inv_inertia_xx.data && shapes->radius.data)
        return "a peer takes no inertia tensor for a sphere";
    /* Hundreds of tiny bodies fit within its margin, or round to one place if they are far from the
     * origin, and it would test them all in pairs. */
    failure_write(&reason,
                  "over %d bodies are too small for it, with a radius under %g or under the "
                  "rounding of their position; use a smaller unit of length, or a nearer origin",
                  MOST_TINY_BODIES, margin / 10);
    return margin > 0 && tiny > MOST_TINY_BODIES ? reason.text : NULL;
}
