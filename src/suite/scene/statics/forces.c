#include "forces.h"

#include "suite/scene/collide/geometry.h"
#include "suite/set/shape.h"

struct contact_force contact_force(const struct set *set, const struct solution *solution,
                                   size_t row)
{
    const double rounding = 1e-6, jn = reals_at(solution->impulse[0], row);
    double values[MOST_AXES];
    for (size_t k = 0; k < MOST_AXES; k++) /* in 2D the last columns are absent, and so 0 */
        values[k] = reals_at(solution->impulse[1 + k], row);
    const struct vector normal = normal_of(set, row),
                        jt = geometry_of(set)->tangential(normal, values);
    const double limit = set_contact_value(set, CONTACT_FRICTION, row) * jn;
    return (struct contact_force){jn / set->kick_time, norm(jt) / set->kick_time,
                                  plus(divided(plus_times(jt, jn, normal), set->kick_time), ORIGIN),
                                  !(jn > 0)                           ? REGIME_OPEN
                                  : norm(jt) < (1 - rounding) * limit ? REGIME_STICK
                                                                      : REGIME_SLIDE};
}

/* A wall's radius is not its arm, so the place is taken from a body that can turn. */
struct vector contact_place(const struct set *set, size_t row)
{
    const uint32_t a = set->a[row], b = set->b[row];
    const bool from_b = set_is_fixed(set, a) || (set_is_round(set, row) && !set_is_fixed(set, b) &&
                                                 set_shape_value(set, SHAPE_LENGTH, a) > 0);
    double arms[2][MOST_AXES];
    set_arms(set, row, arms);
    return plus(centre_of(set, from_b ? b : a), vector_from(arms[from_b]));
}

static double body_volume(const struct set *set, size_t body)
{
    const double radius = set_shape_value(set, SHAPE_RADIUS, body),
                 length = set_shape_value(set, SHAPE_LENGTH, body),
                 height = set_shape_value(set, SHAPE_HEIGHT, body);
    if (set->space == SPACE_2D)
        return set->outline == OUTLINE_BOXES ? 2 * radius * length : shape_area(radius, length);
    return height > 0 ? length * set_shape_value(set, SHAPE_WIDTH, body) * height
                      : 4 * PI / 3 * radius * radius * radius;
}

void add_up_stresses(const struct set *set, const struct solution *solution, int64_t *loaded,
                     double *volume, double *const stress[TENSOR_ENTRIES])
{
    for (size_t body = 0; body < set->bodies; body++)
        volume[body] = body_volume(set, body);
    for (size_t row = 0; row < set->contacts; row++) {
        const struct contact_force force = contact_force(set, solution, row);
        double arms[2][MOST_AXES], f[MOST_AXES];
        set_arms(set, row, arms);
        for (size_t side = 0; side < 2 && force.regime != REGIME_OPEN; side++) {
            const uint32_t body = (side ? set->b : set->a)[row];
            const double *arm = arms[side];
            vector_into(f, times(force.on_a, side ? -1 : 1));
            loaded[body]++;
            for (size_t i = 0; i < set_space(set)->dimensions && volume[body] > 0; i++)
                for (size_t j = 0; j <= i; j++)
                    stress[tensor_index(i, j)][body] +=
                        (arm[i] * f[j] + arm[j] * f[i]) / (2 * volume[body]);
        }
    }
}

static struct vector kick_of(const struct set *set, size_t body)
{
    return (struct vector){set_body_value(set, BODY_KICK_X, body),
                           set_body_value(set, BODY_KICK_Y, body),
                           set_body_value(set, BODY_KICK_Z, body)};
}

static double speed_of(const struct set *set, const struct solution *solution, size_t body)
{
    const struct space *space = set_space(set);
    const struct shape size = {.half_length = set_shape_value(set, SHAPE_LENGTH, body) / 2,
                               .radius = set_shape_value(set, SHAPE_RADIUS, body)};
    struct motion motion = {ORIGIN, ORIGIN};
    for (size_t k = 0; k < space->velocities; k++)
        *motion_value(&motion, space, k) = reals_at(solution->velocity[k], body);
    return speed_at_edge(&size, &motion);
}

bool weigh_forces(const struct set *set, const struct solution *solution, struct balance *balance)
{
    const double dt = set->kick_time;
    bool *is_held = calloc(set->bodies + 1, sizeof *is_held);
    if (!is_held)
        return false;
    *balance = (struct balance){.least_compliance = INFINITY};
    struct vector weight = ORIGIN, support = ORIGIN;
    double largest_kick = 0, work = 0, stored = 0, normals = 0;
    for (size_t row = 0; row < set->contacts; row++) {
        const struct contact_force force = contact_force(set, solution, row);
        const double compliance = set_contact_value(set, CONTACT_COMPLIANCE, row);
        const uint32_t a = set->a[row], b = set->b[row];
        if (force.regime == REGIME_OPEN)
            continue;
        is_held[a] = is_held[b] = true;
        balance->loaded++;
        balance->sliding += force.regime == REGIME_SLIDE;
        balance->least_compliance = fmin(balance->least_compliance, compliance);
        normals += force.normal;
        if (set_contact_value(set, CONTACT_BIAS, row) == 0) /* else it may be preloaded */
            stored += compliance * dt * dt * dot(force.on_a, force.on_a);
        support = plus_times(support,
                             (set_body_value(set, BODY_INV_MASS, a) > 0) -
                                 (set_body_value(set, BODY_INV_MASS, b) > 0),
                             force.on_a);
    }
    for (size_t body = 0; body < set->bodies; body++) {
        const double inv_mass = set_body_value(set, BODY_INV_MASS, body);
        const struct vector kick = kick_of(set, body);
        if (inv_mass == 0)
            continue;
        weight = plus_times(weight, 1 / (inv_mass * dt), kick);
        work += dot(kick, kick) / inv_mass;
        largest_kick = fmax(largest_kick, norm(kick));
    }
    for (size_t body = 0; body < set->bodies; body++) {
        const bool moves = !set_is_fixed(set, body) &&
                           speed_of(set, solution, body) > SHARE_AT_REST * largest_kick;
        balance->bodies += !set_is_fixed(set, body);
        balance->moving += moves;
        balance->unheld += moves && !is_held[body];
    }
    balance->mean_normal = balance->loaded > 0 ? normals / (double)balance->loaded : 0;
    balance->weight = norm(weight);
    balance->support = balance->weight > 0 ? 0 - dot(support, weight) / balance->weight : 0;
    balance->give = work > 0 ? stored / work : 0;
    free(is_held);
    return true;
}
