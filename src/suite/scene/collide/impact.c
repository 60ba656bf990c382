#include "impact.h"

#include "contact_list.h"
#include "suite/set/shape.h"

/* The impact as a set of two bodies. */
struct posed_impact {
    const struct impact *impact;
    struct contact_point contact;
    struct set set;
};

static struct vector tangential_part(struct vector vector, struct vector normal)
{
    return minus(vector, times(normal, dot(vector, normal)));
}

static struct vector tangent_2d(struct vector normal, struct vector approach)
{
    (void)approach;
    return times(left_of(normal), -1);
}

/* The way that a comes in, or else along the first axis that is well away from the normal. */
static struct vector tangent_3d(struct vector normal, struct vector approach)
{
    struct vector tangent = tangential_part(approach, normal);
    if (!(norm(tangent) > 1e-6 * norm(approach)))
        tangent = tangential_part(unit_along(fabs(normal.x) > 0.9), normal);
    return divided(tangent, norm(tangent));
}

static struct vector slip_2d(struct vector velocity, struct vector normal)
{
    return (struct vector){cross_z(velocity, normal), 0, 0};
}

/* In 2D the tangent is fixed, and the slip along it is one value. */
static const struct {
    struct vector (*tangent)(struct vector normal, struct vector approach);
    struct vector (*slip)(struct vector velocity, struct vector normal);
} tangents[SPACE_COUNT] = {{tangent_2d, slip_2d}, {tangent_3d, tangential_part}};

/* A -0 becomes 0. */
static void put_vector(double values[MOST_AXES], struct vector vector)
{
    vector_into(values, plus(vector, ORIGIN));
}

static bool make_bodies(struct set *set, const struct impact *impact)
{
    *set = (struct set){
        .label = "the impact", .precision = impact->precision, .space = impact->space, .bodies = 2};
    if (!set_reserve_bodies(set, 2, COLUMNS(SHAPE_X, SHAPE_NZ), 0))
        return false;
    for (size_t row = 0; row < 2; row++) {
        const struct collider *body = &impact->bodies[row];
        EACH_COLUMN (k, COLUMNS(SHAPE_X, SHAPE_NZ))
            set->shape[k][row] = body->shape[k];
        if (body->wall) /* `place` finds how long a line must be */
            set->shape[SHAPE_LENGTH][row] = 1;
        for (size_t k = 0; k < BODY_COLUMNS; k++)
            if (reals_present(set->body[k]))
                reals_put(set->body[k], row, body->body[k]);
    }
    return true;
}

static bool place(struct posed_impact *posed, struct failure *failure)
{
    const struct collider *bodies = posed->impact->bodies;
    if (bodies[0].wall)
        return FAIL(failure, "only the second body may be a wall");
    if (isinf(bodies[0].mass) && isinf(bodies[0].inertia) && isinf(bodies[1].mass) &&
        isinf(bodies[1].inertia))
        return FAIL(failure, "both bodies are fixed, so no impulse can act");
    const struct geometry *geometry = geometry_of(&posed->set);
    struct shape a = geometry->shape_of(&posed->set, 0), b = geometry->shape_of(&posed->set, 1);
    a.fixed = b.fixed = false; /* so that a comes from above */
    if (bodies[1].wall && !b.is_plane) {
        const struct vector between = minus(a.centre, b.centre);
        const double height = cross_z(b.axis, between), clear = 2 * outer_radius(&a);
        a.centre = plus_times(a.centre, height < 0 ? -clear : clear, left_of(b.axis));
        b.half_length = norm(between) + clear + 1;
    }
    struct contact_point manifold[2];
    const size_t count = geometry->collide(&a, &b, INFINITY, manifold);
    if (count == 0)
        return FAIL(failure, "the bodies are too far apart; use units nearer 1");
    if (manifold[0].crossed)
        return FAIL(failure, "the two bodies cross; place them apart with x and y");
    if (count == 2 &&
        manifold[1].distance - manifold[0].distance <= 1e-9 * fmin(a.half_length, b.half_length))
        return FAIL(failure, "the bodies lie along each other and meet at two points; tilt one, or "
                             "give both to carom solve");
    posed->contact = manifold[0];
    move_to_surfaces(&posed->contact, &a, &b);
    return true;
}

static bool has_lengths(const struct impact *impact)
{
    return impact->bodies[0].shape[SHAPE_LENGTH] > 0 || impact->bodies[1].shape[SHAPE_LENGTH] > 0;
}

/* Release its set either way. */
static bool pose(struct posed_impact *posed, struct failure *failure)
{
    const struct impact *impact = posed->impact;
    struct set *set = &posed->set;
    if (!make_bodies(set, impact))
        return FAIL(failure, "out of memory");
    const bool has_arms = has_lengths(impact) ||
                          (impact->bodies[1].wall && taxicab_norm(motion_of(set, 1).omega) > 0);
    const column_mask columns =
        NORMAL_COLUMNS | MATERIAL_COLUMNS | (has_arms ? ARM_COLUMNS : ROUND_COLUMNS);
    if (!place(posed, failure))
        return false;
    if (!set_reserve_contacts(set, 1, columns & set_space(set)->contact_columns))
        return FAIL(failure, "out of memory");
    record_contact(set, 0, 1, &posed->contact);
    reals_put(set->contact[CONTACT_FRICTION], 0, impact->friction);
    reals_put(set->contact[CONTACT_RESTITUTION], 0, impact->restitution);
    reals_put(set->contact[CONTACT_TANGENTIAL_RESTITUTION], 0, impact->tangential_restitution);
    return true;
}

/* The velocities are the set's own, unless they are given. What is infinite takes no part in the
 * sums. */
static void describe_state(const struct posed_impact *posed, const struct reals *given,
                           struct impact_state *state)
{
    const struct set *set = &posed->set;
    const struct space *space = set_space(set);
    const struct vector arms[2] = {posed->contact.arm_a, posed->contact.arm_b};
    struct vector momentum = ORIGIN, angular = ORIGIN;
    struct motion *motions = state->motion;
    read_motions(set, given, motions);
    for (size_t row = 0; row < 2; row++) {
        const struct collider *body = &posed->impact->bodies[row];
        const double mass = isinf(body->mass) ? 0 : body->mass;
        const double inertia = isinf(body->inertia) ? 0 : body->inertia;
        const struct vector v = motions[row].velocity, spin = times(motions[row].omega, inertia);
        momentum = plus_times(momentum, mass, v);
        angular = plus(angular, plus_times(spin, -mass, cross(arms[row], v)));
        state->energy += (mass * dot(v, v) + dot(spin, motions[row].omega)) / 2;
    }
    put_vector(state->momentum, momentum);
    for (size_t k = 0; k < space->spins; k++)
        state->angular_momentum[k] = component(angular, MOST_AXES - space->spins + k);
    const struct vector g =
        minus(velocity_at(&motions[0], arms[0]), velocity_at(&motions[1], arms[1]));
    state->gn = dot(g, posed->contact.normal) + 0.0;
    put_vector(state->gt, tangents[set->space].slip(g, posed->contact.normal));
}

/* For spheres every tangent is alike. Only a length couples one to the normal. */
static void describe_response(const struct posed_impact *posed, struct impact_result *result)
{
    const struct set *set = &posed->set;
    const struct vector arms[2] = {posed->contact.arm_a, posed->contact.arm_b};
    const struct vector normal = posed->contact.normal,
                        tangent = tangents[set->space].tangent(normal, ORIGIN);
    put_vector(result->normal, normal);
    for (size_t row = 0; row < 2; row++) {
        const double m = set_body_value(set, BODY_INV_MASS, row),
                     i = set_body_value(set, BODY_INV_INERTIA, row);
        const struct vector rn = cross(arms[row], normal), rt = cross(arms[row], tangent);
        put_vector(result->arm[row], arms[row]);
        result->kn += m + i * dot(rn, rn);
        result->kt += m + i * dot(rt, rt);
        result->coupling += has_lengths(posed->impact) ? i * dot(rn, rt) : 0;
    }
}

static void describe_impact(const struct posed_impact *posed, const struct solution *solution,
                            const struct solution *sticking, struct impact_result *result)
{
    *result = (struct impact_result){.jn = reals_at(solution->impulse[0], 0)};
    struct impact_state *before = &result->before, *after = &result->after;
    describe_response(posed, result);
    describe_state(posed, NULL, before);
    describe_state(posed, solution->velocity, after);
    result->lost_normal = -result->jn * (before->gn + after->gn) / 2 + 0.0;

    bool acts = result->jn != 0, sticks = true;
    double slip = 0, speed = fabs(before->gn);
    for (size_t k = 0; k + 1 < set_space(&posed->set)->impulses; k++) {
        result->jt[k] = reals_at(solution->impulse[1 + k], 0);
        result->sticking_jt[k] = reals_at(sticking->impulse[1 + k], 0);
        result->lost_tangential -= result->jt[k] * (before->gt[k] + after->gt[k]) / 2;
        acts |= result->jt[k] != 0;
        sticks &= result->jt[k] == result->sticking_jt[k];
        slip += fabs(after->gt[k] + posed->impact->tangential_restitution * before->gt[k]);
        speed += fabs(before->gt[k]);
    }
    /* Off centre, even unlimited friction may not stop the slip. */
    result->regime = !acts ? "separate" : sticks && slip <= 1e-3 * speed ? "stick" : "slide";
}

bool solve_impact(carom_solver *solver, const struct impact *impact, struct impact_result *result,
                  struct failure *failure)
{
    struct posed_impact posed = {.impact = impact};
    struct set *set = &posed.set;
    struct solution solution = {.bodies = 0}, sticking = {.bodies = 0};
    struct settings settings = default_settings();
    const struct variant variant = {.threads = 1};
    settings.sweeps = 1;
    bool good = pose(&posed, failure) &&
                ((solution_create(&solution, set) && solution_create(&sticking, set)) ||
                 FAIL(failure, "out of memory")) &&
                solve_set(solver, set, settings, variant, &solution, NULL, failure);
    if (good) {
        reals_put(set->contact[CONTACT_FRICTION], 0, INFINITY);
        good = solve_set(solver, set, settings, variant, &sticking, NULL, failure);
    }
    if (good)
        describe_impact(&posed, &solution, &sticking, result);
    solution_release(&solution);
    solution_release(&sticking);
    set_release(set);
    return good;
}

static struct vector velocity_of(const struct collider *body)
{
    return (struct vector){body->body[BODY_VX], body->body[BODY_VY], body->body[BODY_VZ]};
}

bool find_rebound(carom_solver *solver, const struct impact *impact, double incidence,
                  struct rebound *rebound, struct failure *failure)
{
    if (!solve_impact(solver, impact, &rebound->result, failure)) /* for the normal */
        return false;
    const struct space *space = set_space(&(struct set){.space = impact->space});
    const struct vector of_b = velocity_of(&impact->bodies[1]),
                        approach = minus(velocity_of(&impact->bodies[0]), of_b);
    const double degree = PI / 180, speed = norm(approach);
    if (speed == 0)
        return FAIL(failure,
                    "a table of angles needs a speed; give the first body one, such as %s=-1",
                    body_column_names[space->velocity[space->dimensions - 1]]);
    const struct vector normal = vector_from(rebound->result.normal),
                        tangent = tangents[impact->space].tangent(normal, approach);
    const struct vector heading = times(direction_of(incidence * degree), speed);
    const struct vector of_a =
        plus(of_b, minus(times(tangent, heading.y), times(normal, heading.x)));
    struct impact turned = *impact;
    for (size_t k = 0; k < space->dimensions; k++)
        turned.bodies[0].body[space->velocity[k]] = component(of_a, k) + 0.0;
    if (!solve_impact(solver, &turned, &rebound->result, failure))
        return false;
    const struct motion *after = rebound->result.after.motion;
    const struct vector out = minus(after[0].velocity, after[1].velocity);
    rebound->incidence = incidence;
    rebound->angle = atan2(dot(out, tangent), dot(out, normal)) / degree + 0.0;
    rebound->normal_ratio = heading.x != 0 ? dot(out, normal) / heading.x : NAN;
    rebound->tangential_ratio = heading.y != 0 ? dot(out, tangent) / heading.y : NAN;
    rebound->spin = dot(cross(tangent, normal), after[0].omega) + 0.0;
    return true;
}
