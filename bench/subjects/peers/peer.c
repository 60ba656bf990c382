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

/* Shapes that just touch would come and go with the peer's rounding. */
static const double swell = 1.001;

/* A scene has room for that, and its shapes must keep their size. */
static double scale_of_shapes(const carom_plugin_set *set)
{
    return set->dt > 0 ? 1 : swell;
}

struct peer_body peer_body_at(const carom_plugin_set *set, size_t row)
{
    const carom_bodies *bodies = set->bodies;
    const carom_plugin_shapes *shapes = set->shapes;
    const double scale = scale_of_shapes(set);
    const double length = carom_plugin_get(shapes->length, row),
                 inv_mass = carom_plugin_get(bodies->inv_mass, row);
    return (struct peer_body){
        .kind = length == 0     ? PEER_DISC
                : inv_mass == 0 ? PEER_SEGMENT
                                : PEER_BOX,
        .x = carom_plugin_get(shapes->x, row),
        .y = carom_plugin_get(shapes->y, row),
        .angle = carom_plugin_get(shapes->angle, row),
        .half_length = scale * length / 2,
        .radius = scale * carom_plugin_get(shapes->radius, row),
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
    return carom_plugin_get(shapes->radius, row) + vector_norm(edges_at(shapes, row)) / 2;
}

static void unpack(struct vector from, double to[3])
{
    to[0] = from.x;
    to[1] = from.y;
    to[2] = from.z;
}

struct peer_solid peer_motion_at(const carom_plugin_set *set, size_t row)
{
    const carom_bodies *bodies = set->bodies;
    struct peer_solid solid = {.mass = 0};
    unpack(vector_at(bodies->vx, bodies->vy, bodies->vz, row), solid.v);
    unpack(vector_at(bodies->omega_x, bodies->omega_y, bodies->omega_z, row), solid.omega);
    return solid;
}

void peer_put_motion(const carom_plugin_set *set, size_t row, struct peer_solid solid)
{
    const carom_bodies *bodies = set->bodies;
    const carom_output v[] = {bodies->out_vx, bodies->out_vy, bodies->out_vz},
                       omega[] = {bodies->out_omega_x, bodies->out_omega_y, bodies->out_omega_z};
    const carom_plugin_shapes *shapes = set->shapes;
    const carom_output out_place[] = {shapes->out_x, shapes->out_y, shapes->out_z};
    if (carom_plugin_get(bodies->inv_mass, row) == 0) /* a slab's centre is not in its plane */
        unpack(place_at(shapes, row), solid.place);
    for (size_t k = 0; k < 3; k++) {
        carom_plugin_put(out_place[k], row, solid.place[k]);
        carom_plugin_put(v[k], row, solid.v[k]);
        carom_plugin_put(omega[k], row, solid.omega[k]);
    }
}

static struct peer_solid slab_under(const carom_plugin_set *set, struct vector at, struct vector n)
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
        const struct vector own = vector_turned((struct quaternion){-turn.w, turn.v},
                                                vector_minus(place_at(set->shapes, k), at));
        low = (struct vector){fmin(low.x, own.x - reach), fmin(low.y, own.y - reach),
                              fmin(low.z, -2 * reach)};
        high = (struct vector){fmax(high.x, own.x + reach), fmax(high.y, own.y + reach), 0};
    }
    struct peer_solid slab = {.turn = {turn.v.x, turn.v.y, turn.v.z, turn.w}};
    unpack(vector_times(vector_minus(high, low), 0.5), slab.half_edges);
    unpack(vector_along(at, 0.5, vector_turned(turn, vector_plus(low, high))), slab.place);
    return slab;
}

static double inverse_inertia_about(const carom_bodies *bodies, size_t row, struct vector u)
{
    const struct vector on =
        vector_at(bodies->inv_inertia_xx, bodies->inv_inertia_yy, bodies->inv_inertia_zz, row);
    const struct vector off =
        vector_at(bodies->inv_inertia_xy, bodies->inv_inertia_xz, bodies->inv_inertia_yz, row);
    return carom_plugin_get(bodies->inv_inertia, row) +
           vector_dot(on, (struct vector){u.x * u.x, u.y * u.y, u.z * u.z}) +
           2 * vector_dot(off, (struct vector){u.x * u.y, u.x * u.z, u.y * u.z});
}

struct peer_solid peer_solid_at(const carom_plugin_set *set, size_t row)
{
    const carom_plugin_shapes *shapes = set->shapes;
    const struct vector normal = vector_at(shapes->nx, shapes->ny, shapes->nz, row);
    if (vector_norm(normal) > 0)
        return slab_under(set, place_at(shapes, row), vector_unit(normal));
    const double inv_mass = carom_plugin_get(set->bodies->inv_mass, row);
    const struct quaternion turn = {shapes->qw.data ? carom_plugin_get(shapes->qw, row) : 1,
                                    vector_at(shapes->qx, shapes->qy, shapes->qz, row)};
    struct peer_solid solid = peer_motion_at(set, row);
    solid.radius = scale_of_shapes(set) * carom_plugin_get(shapes->radius, row);
    unpack(vector_times(edges_at(shapes, row), scale_of_shapes(set) / 2), solid.half_edges);
    unpack(place_at(shapes, row), solid.place);
    unpack(turn.v, solid.turn);
    solid.turn[3] = turn.w;
    for (int k = 0; k < 3 && inv_mass > 0; k++) {
        const struct vector axis = vector_turned(turn, (struct vector){k == 0, k == 1, k == 2});
        solid.mass = 1 / inv_mass;
        solid.inertia[k] = 1 / inverse_inertia_about(set->bodies, row, axis);
    }
    return solid;
}

static double distance_from_origin(const carom_plugin_shapes *shapes, size_t row)
{
    const struct vector at = place_at(shapes, row);
    return fmax(fmax(fabs(at.x), fabs(at.y)), fabs(at.z));
}

/* Hundreds of tiny bodies fit within a peer's margin, or round to one place if they are far from
 * the origin, and it would test them all in pairs. */
static bool has_too_many_tiny_bodies(const carom_plugin_set *set, double margin)
{
    const carom_plugin_shapes *shapes = set->shapes;
    size_t tiny = 0;
    for (size_t k = 0; k < set->bodies->count && margin > 0; k++) {
        const double radius =
            carom_plugin_get(shapes->radius, k) + carom_plugin_get(shapes->height, k) / 2;
        tiny += carom_plugin_get(set->bodies->inv_mass, k) > 0 &&
                swell * radius < fmax(margin / 10, FLT_EPSILON * distance_from_origin(shapes, k));
    }
    return tiny > MOST_TINY_BODIES;
}

/* The engines stop the process for a number that overflows, even once it is squared. */
static bool fits_in_single_precision(const carom_plugin_set *set)
{
    const double most = 1e18;
    bool fits = true;
    for (size_t k = 0; fits && k < set->bodies->count; k++) {
        const double inv_mass = carom_plugin_get(set->bodies->inv_mass, k),
                     inv_inertia = inverse_inertia_about(set->bodies, k, (struct vector){0, 0, 1});
        fits = distance_from_origin(set->shapes, k) + reach_at(set->shapes, k) < most &&
               (inv_mass == 0 || fmin(inv_mass, inv_inertia) * most * most > 1);
    }
    return fits;
}

/* An engine finds a body's inertia from its shape's own axes, and a sphere has none. */
static bool has_spheres_with_tensors(const carom_plugin_set *set)
{
    return set->bodies->inv_inertia_xx.data && set->shapes->radius.data;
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
    else if (has_spheres_with_tensors(set))
        return "a peer takes no inertia tensor for a sphere";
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
