/* Where and when spheres and planes meet. Two planes never do, for both are fixed. */
#include "geometry.h"

/* A normal of any length above 0 makes it a plane. */
static struct shape sphere_or_plane(const struct set *set, size_t body)
{
    struct vector normal = shape_vector(set, SHAPE_NX, body);
    const double size = taxicab_norm(normal);
    if (size > 0) {
        normal = divided(normal, size); /* or its square might overflow */
        normal = divided(normal, norm(normal));
    }
    return (struct shape){
        centre_of(set, body),    normal,  0, set_shape_value(set, SHAPE_RADIUS, body),
        set_is_fixed(set, body), size > 0};
}

static struct shape inner_sphere_of(const struct set *set, size_t body)
{
    struct shape shape = sphere_or_plane(set, body);
    const double height = set_shape_value(set, SHAPE_HEIGHT, body);
    if (height > 0)
        shape.radius =
            fmin(fmin(set->shape[SHAPE_LENGTH][body], set->shape[SHAPE_WIDTH][body]), height) / 2;
    return shape;
}

static double rounding_between(const struct shape *a, const struct shape *b)
{
    /* Only what lies along the normal counts, or a far sphere would touch a level floor. */
    return 0x1p-48 * dot(magnitudes(plus(a->axis, b->axis)),
                         plus(magnitudes(a->centre), magnitudes(b->centre)));
}

static size_t collide(const struct shape *a, const struct shape *b, double reach,
                      struct contact_point manifold[2])
{
    if (!a->is_plane && !b->is_plane)
        return collide_round_shapes(a, b, reach, 2, manifold);
    const struct shape *plane = a->is_plane ? a : b, *sphere = a->is_plane ? b : a;
    const struct vector between = minus(sphere->centre, plane->centre);
    const double slack = rounding_between(a, b), exact = dot(between, plane->axis);
    const double height = fabs(exact) > slack ? exact : 0;
    if (!(fabs(height) <= reach + slack))
        return 0;
    const struct vector foot = minus(between, times(plane->axis, height));
    const struct vector normal = times(plane->axis, (height < 0) == a->is_plane ? 1 : -1);
    manifold[0] = contact_between(a, a->is_plane ? foot : ORIGIN, b, a->is_plane ? ORIGIN : foot,
                                  normal, fabs(height));
    manifold[0].coincident = height == 0;
    manifold[0].flat = a->is_plane ? SIDE_OF_A : SIDE_OF_B;
    return 1;
}

static double time_of_impact(const struct moving_pair *pair, double duration, double distance,
                             double precision)
{
    (void)precision;
    struct vector offset = minus(pair->a.centre, pair->b.centre);
    struct vector velocity = minus(pair->of_a.velocity, pair->of_b.velocity);
    if (pair->a.is_plane || pair->b.is_plane) {
        const struct vector normal = plus(pair->a.axis, pair->b.axis);
        offset = times(normal, dot(offset, normal));
        velocity = times(normal, dot(velocity, normal));
    }
    if (norm(offset) <= distance)
        return 0;
    /* Back from the nearest point, which loses fewer digits than the quadratic's own formula. */
    const double speed = norm(velocity), to_nearest = -dot(offset, velocity) / speed;
    if (!(to_nearest > 0))
        return INFINITY;
    const double miss = norm(plus(offset, times(velocity, to_nearest / speed)));
    if (miss > distance)
        return INFINITY;
    const double time = fmax(to_nearest - sqrt((distance - miss) * (distance + miss)), 0) / speed;
    return time <= duration ? time : INFINITY;
}

static struct vector tangential(struct vector normal, const double *values)
{
    (void)normal;
    return vector_from(values);
}

/* A tensor stays in world axes, which is right only if the axes that it does not lock are alike. */
static bool has_unequal_inertias(const struct set *set, size_t body)
{
    double tensor[TENSOR_ENTRIES];
    set_inv_inertia(set, body, tensor);
    const struct principal_axes axes = principal_axes_of(tensor);
    const double largest = fmax(fmax(axes.value[0], axes.value[1]), axes.value[2]);
    bool unequal = false;
    for (size_t k = 0; k < 3; k++)
        unequal |= fmin(axes.value[k], largest - axes.value[k]) > 1e-4 * largest;
    return unequal;
}

static bool can_move(const struct set *set, bool soft, struct failure *failure)
{
    for (size_t body = 0; body < set->bodies; body++) {
        const struct shape shape = sphere_or_plane(set, body);
        const struct vector spin = vector_at(set->body + BODY_OMEGA_X, body);
        const char *cause = NULL;
        if (set_shape_value(set, SHAPE_HEIGHT, body) > 0)
            cause = soft ? NULL : "is a box, which only --scheme soft can move";
        else if (!shape.is_plane && set->outline == OUTLINE_BOXES)
            cause = "is a sphere, and in 3D boxes meet only boxes and planes";
        else if (shape.is_plane && norm(cross(spin, shape.axis)) > 1e-6 * norm(spin))
            cause = "is a plane that tilts, and a plane may spin only about its normal";
        else if (!shape.is_plane && !shape.fixed && shape.radius == 0)
            cause = "has no radius, so nothing would stop it";
        else if (has_unequal_inertias(set, body))
            cause = "has unequal moments of inertia, and a sphere's orientation is not followed";
        if (cause)
            return FAIL(failure, "it cannot be stepped: the body at %s %s",
                        place_text(shape.centre, 3).text, cause);
    }
    return true;
}

const struct geometry geometry_3d = {"spheres and planes",
                                     {SHAPE_X, SHAPE_Y, SHAPE_Z},
                                     COLUMNS(SHAPE_NX, SHAPE_NZ),
                                     sphere_or_plane,
                                     inner_sphere_of,
                                     collide,
                                     rounding_between,
                                     time_of_impact,
                                     tangential,
                                     can_move};
