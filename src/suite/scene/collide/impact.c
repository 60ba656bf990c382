#include "impact.h"

#include "record.h"

/* The impact as a set of two bodies. */
struct posed_impact {
    const struct impact *impact;
    struct contact_point contact;
    struct set set;
};

static void put_point(double values[DIMENSIONS], struct point point)
{
    EACH_AXIS (k)
        values[k] = component(point, k) + 0.0;
}

#if DIMENSIONS == 2
static void make_shapes(const struct collider bodies[2], body_shape shapes[2])
{
    for (size_t k = 0; k < 2; k++) {
        const struct collider *body = &bodies[k];
        shapes[k] = (struct capsule){point_from(body->place),
                                     direction_of(body->length > 0 || body->wall ? body->angle : 0),
                                     body->length / 2, body->radius, false};
    }
    struct capsule *a = &shapes[0], *b = &shapes[1];
    if (bodies[1].wall) {
        const struct point between = minus(a->centre, b->centre);
        const double height = cross(b->axis, between), clear = 2 * outer_radius(a);
        a->centre = plus(a->centre, times(left_of(b->axis), height < 0 ? -clear : clear));
        b->half_length = norm(between) + clear + 1;
    }
}

/* With arms even for discs, so that an impact's working has one form. */
static struct contact_terms terms_of(const struct posed_impact *posed, const struct reals *velocity,
                                     double gt[TANGENTIAL_VALUES])
{
    const struct set *set = &posed->set;
    const struct contact_point *at = &posed->contact;
    struct view view;
    view_open(&view, set, &(struct solution){.velocity = {velocity[0], velocity[1], velocity[2]}},
              true);
    const carom_contacts contacts = {.size = sizeof contacts,
                                     .count = 1,
                                     .a = CAROM_ARRAY(set->a),
                                     .b = CAROM_ARRAY(set->b),
                                     .nx = CAROM_MEMBER(at, normal.x),
                                     .ny = CAROM_MEMBER(at, normal.y),
                                     .rax = CAROM_MEMBER(at, arm_a.x),
                                     .ray = CAROM_MEMBER(at, arm_a.y),
                                     .rbx = CAROM_MEMBER(at, arm_b.x),
                                     .rby = CAROM_MEMBER(at, arm_b.y)};
    const struct contact_terms terms = contact_terms(&view.bodies, &contacts, 0, INFINITY);
    gt[0] = terms.gt + 0.0;
    return terms;
}

static struct point tangent_for(struct point normal, struct point approach)
{
    (void)approach;
    return times(left_of(normal), -1);
}

static void put_moment(double values[SPINS], struct point arm, struct point vector)
{
    values[0] = cross(arm, vector);
}
#else
static void make_shapes(const struct collider bodies[2], body_shape shapes[2])
{
    for (size_t k = 0; k < 2; k++)
        shapes[k] = sphere_or_plane(point_from(bodies[k].place), point_from(bodies[k].normal),
                                    bodies[k].radius, false);
}

static struct point tangential_part(struct point vector, struct point normal)
{
    return minus(vector, times(normal, dot(vector, normal)));
}

/* The way that a comes in, or else along the first axis that is well away from the normal. */
static struct point tangent_for(struct point normal, struct point approach)
{
    struct point tangent = tangential_part(approach, normal);
    if (!(norm(tangent) > 1e-6 * norm(approach)))
        tangent = tangential_part(unit_along(fabs(normal.x) > 0.9), normal);
    return divided(tangent, norm(tangent));
}

/* What a unit of impulse in a direction does to the relative velocity in it. */
static double response_along(const struct posed_impact *posed, struct point direction)
{
    const struct point arms[2] = {posed->contact.arm_a, posed->contact.arm_b};
    double sum = 0;
    for (size_t k = 0; k < 2; k++)
        sum += dot(direction, velocity_at(gain_from(&posed->set, k, direction, arms[k]), arms[k]));
    return sum;
}

/* For spheres every tangent is alike, and none is coupled to the normal. */
static struct contact_terms terms_of(const struct posed_impact *posed, const struct reals *velocity,
                                     double gt[TANGENTIAL_VALUES])
{
    const struct contact_point *at = &posed->contact;
    const struct point g = minus(velocity_at(motion_of(velocity, 0), at->arm_a),
                                 velocity_at(motion_of(velocity, 1), at->arm_b));
    put_point(gt, tangential_part(g, at->normal));
    return (struct contact_terms){.gn = dot(g, at->normal),
                                  .kn = response_along(posed, at->normal),
                                  .kt = response_along(posed, tangent_for(at->normal, ORIGIN))};
}

static void put_moment(double values[SPINS], struct point arm, struct point vector)
{
    put_point(values, cross(arm, vector));
}
#endif

static bool place(const struct collider bodies[2], struct contact_point *contact,
                  struct failure *failure)
{
    if (bodies[0].wall)
        return FAIL(failure, "only the second body may be a wall");
    if (isinf(bodies[0].mass) && isinf(bodies[0].inertia) && isinf(bodies[1].mass) &&
        isinf(bodies[1].inertia))
        return FAIL(failure, "both bodies are fixed, so no impulse can act");
    body_shape shapes[2], *a = &shapes[0], *b = &shapes[1];
    make_shapes(bodies, shapes);
    struct contact_point manifold[2];
    const size_t count = collide_shapes(a, b, INFINITY, manifold);
    if (count == 0)
        return FAIL(failure, "the bodies are too far apart; use units nearer 1");
    if (manifold[0].crossed)
        return FAIL(failure, "the two bodies cross; place them apart with x and y");
    if (count == 2 && manifold[1].distance - manifold[0].distance <=
                          1e-9 * fmin(half_length_of(a), half_length_of(b)))
        return FAIL(failure, "the bodies lie along each other and meet at two points; tilt one, or "
                             "give both to carom solve");
    *contact = at_surfaces(manifold[0], a, b);
    return true;
}

static bool make_set(struct posed_impact *posed)
{
    const struct impact *impact = posed->impact;
    struct set *set = &posed->set;
    const double material[] = {impact->friction, impact->restitution,
                               impact->tangential_restitution};
    bool round = impact->bodies[0].length == 0 && impact->bodies[1].length == 0;
    for (size_t k = 0; k < SPINS; k++)
        round &= !impact->bodies[1].wall || impact->bodies[1].omega[k] == 0;
    const unsigned columns =
        NORMAL_COLUMNS | MATERIAL_COLUMNS | (round ? ROUND_COLUMNS : ARM_COLUMNS);
    *set = (struct set){
        .label = "the impact", .precision = impact->precision, .is_3d = impact->is_3d, .bodies = 2};
    if (!set_reserve_bodies(set, 2, 0, 0) ||
        !set_reserve_contacts(set, 1, columns & SPACE.contact_columns))
        return false;
    for (size_t row = 0; row < 2; row++) {
        const struct collider *body = &impact->bodies[row];
        for (size_t k = 0; k < MOTION_VALUES; k++)
            reals_put(set->body[SPACE.velocity[k]], row,
                      k < DIMENSIONS ? body->velocity[k] : body->omega[k - DIMENSIONS]);
        reals_put(set->body[BODY_INV_MASS], row, 1 / body->mass);
        reals_put(set->body[BODY_INV_INERTIA], row, 1 / body->inertia);
    }
    record_contact(set, 0, 1, &posed->contact);
    for (size_t k = 0; k < MATERIALS; k++)
        reals_put(set->contact[CONTACT_FRICTION + k], 0, material[k]);
    return true;
}

/* What is infinite takes no part in the sums. */
static struct contact_terms describe_state(const struct posed_impact *posed,
                                           const struct reals *velocity, struct impact_state *state)
{
    const struct point arms[2] = {posed->contact.arm_a, posed->contact.arm_b};
    struct point momentum = ORIGIN;
    for (size_t row = 0; row < 2; row++) {
        const struct collider *body = &posed->impact->bodies[row];
        const double mass = isinf(body->mass) ? 0 : body->mass;
        const double inertia = isinf(body->inertia) ? 0 : body->inertia;
        for (size_t k = 0; k < MOTION_VALUES; k++)
            state->velocity[row][k] = reals_at(velocity[k], row);
        const struct point v = point_at(velocity, row);
        const double *w = state->velocity[row] + DIMENSIONS;
        double moment[SPINS], twice_energy = mass * dot(v, v);
        put_moment(moment, arms[row], v);
        for (size_t k = 0; k < SPINS; k++) {
            state->angular_momentum[k] += inertia * w[k] - mass * moment[k];
            twice_energy += inertia * w[k] * w[k];
        }
        momentum = plus(momentum, times(v, mass));
        state->energy += twice_energy / 2;
    }
    put_point(state->momentum, momentum);
    const struct contact_terms terms = terms_of(posed, velocity, state->gt);
    state->gn = terms.gn + 0.0;
    return terms;
}

static void describe_impact(const struct posed_impact *posed, const struct solution *solution,
                            const struct solution *sticking, struct impact_result *result)
{
    *result = (struct impact_result){.jn = reals_at(solution->impulse[0], 0)};
    put_point(result->normal, posed->contact.normal);
    put_point(result->arm[0], posed->contact.arm_a);
    put_point(result->arm[1], posed->contact.arm_b);
    struct reals velocity[MOTION_VALUES];
    list_velocities(&posed->set, velocity);
    struct impact_state *before = &result->before, *after = &result->after;
    const struct contact_terms terms = describe_state(posed, velocity, before);
    describe_state(posed, solution->velocity, after);
    result->kn = terms.kn;
    result->kt = terms.kt;
    result->coupling = terms.coupling + 0.0;
    result->lost_normal = -result->jn * (before->gn + after->gn) / 2 + 0.0;

    bool acts = result->jn != 0, sticks = true;
    double slip = 0, speed = fabs(before->gn);
    for (size_t k = 0; k < TANGENTIAL_VALUES; k++) {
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

static bool solve(carom_solver *solver, const struct impact *impact, struct impact_result *result,
                  struct failure *failure)
{
    struct posed_impact posed = {.impact = impact};
    struct set *set = &posed.set;
    struct solution solution = {.bodies = 0}, sticking = {.bodies = 0};
    struct settings settings = default_settings();
    const struct variant variant = {.threads = 1};
    settings.sweeps = 1;
    bool good =
        place(impact->bodies, &posed.contact, failure) &&
        ((make_set(&posed) && solution_create(&solution, set) && solution_create(&sticking, set)) ||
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

static bool find_rebound(carom_solver *solver, const struct impact *impact, double incidence,
                         struct rebound *rebound, struct failure *failure)
{
    struct contact_point contact;
    if (!place(impact->bodies, &contact, failure))
        return false;
    const struct point of_b = point_from(impact->bodies[1].velocity);
    const struct point approach = minus(point_from(impact->bodies[0].velocity), of_b);
    const double degree = PI / 180, speed = norm(approach);
    if (speed == 0)
        return FAIL(failure,
                    "a table of angles needs a speed; give the first body one, such as %s=-1",
                    body_column_names[SPACE.velocity[UP]]);
    const struct point normal = contact.normal, tangent = tangent_for(normal, approach);
    const struct point heading = times(direction_of(incidence * degree), speed);
    struct impact turned = *impact;
    put_point(turned.bodies[0].velocity,
              plus(of_b, minus(times(tangent, heading.y), times(normal, heading.x))));
    if (!solve(solver, &turned, &rebound->result, failure))
        return false;
    const struct impact_state *after = &rebound->result.after;
    const struct point out = minus(point_from(after->velocity[0]), point_from(after->velocity[1]));
    rebound->incidence = incidence;
    rebound->angle = atan2(dot(out, tangent), dot(out, normal)) / degree + 0.0;
    rebound->normal_ratio = heading.x != 0 ? dot(out, normal) / heading.x : NAN;
    rebound->tangential_ratio = heading.y != 0 ? dot(out, tangent) / heading.y : NAN;
    double axis[SPINS];
    put_moment(axis, tangent, normal);
    rebound->spin = 0;
    for (size_t k = 0; k < SPINS; k++)
        rebound->spin += axis[k] * after->velocity[0][DIMENSIONS + k];
    return true;
}

const struct impact_solver FOR_THIS_SPACE(impact_solver) = {solve, find_rebound};
