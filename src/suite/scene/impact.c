#include "impact.h"

#include "record.h"

static struct capsule capsule_from(const struct collider *body)
{
    return (struct capsule){{body->x, body->y},
                            body->length > 0 || body->wall ? direction_of(body->angle)
                                                           : (struct point){1, 0},
                            body->length / 2,
                            body->radius,
                            false};
}

bool impact_place(struct impact *impact, struct failure *failure)
{
    const struct collider *bodies = impact->bodies;
    if (bodies[0].wall)
        return FAIL(failure, "only the second body may be a wall");
    if (isinf(bodies[0].mass) && isinf(bodies[0].inertia) && isinf(bodies[1].mass) &&
        isinf(bodies[1].inertia))
        return FAIL(failure, "both bodies are fixed, so no impulse can act");
    struct capsule a = capsule_from(&bodies[0]), b = capsule_from(&bodies[1]);
    if (bodies[1].wall) {
        const struct point between = minus(a.centre, b.centre);
        const double height = cross(b.axis, between), clear = 2 * (a.half_length + a.radius);
        a.centre = plus(a.centre, times(left_of(b.axis), height < 0 ? -clear : clear));
        b.half_length = norm(between) + clear + 1;
    }
    struct contact_point manifold[2];
    size_t count = collide_shapes(&a, &b, INFINITY, manifold);
    if (manifold[0].crossed)
        return FAIL(failure, "the two bodies cross; place them apart with x and y");
    if (count == 2 &&
        manifold[1].distance - manifold[0].distance <= 1e-9 * fmin(a.half_length, b.half_length))
        return FAIL(failure, "the bodies lie along each other and meet at two points; tilt one, or "
                             "give both to carom solve");
    impact->contact = at_surfaces(manifold[0], &a, &b);
    return true;
}

static bool set_from_impact(struct set *set, const struct impact *impact)
{
    const double material[] = {impact->friction, impact->restitution,
                               impact->tangential_restitution};
    const bool round = impact->bodies[0].length == 0 && impact->bodies[1].length == 0 &&
                       !(impact->bodies[1].wall && impact->bodies[1].velocity[BODY_OMEGA] != 0);
    *set = (struct set){.label = "the impact", .precision = impact->precision, .bodies = 2};
    if (!set_reserve_bodies(set, 2, 0, 0) ||
        !set_reserve_contacts(set, 1,
                              COLUMN(CONTACT_NX) | COLUMN(CONTACT_NY) | MATERIAL_COLUMNS |
                                  (round ? ROUND_COLUMNS : GENERAL_COLUMNS)))
        return false;
    for (size_t body = 0; body < 2; body++) {
        for (size_t k = 0; k < VELOCITIES; k++)
            reals_put(set->body[k], body, impact->bodies[body].velocity[k]);
        reals_put(set->body[BODY_INV_MASS], body, 1 / impact->bodies[body].mass);
        reals_put(set->body[BODY_INV_INERTIA], body, 1 / impact->bodies[body].inertia);
    }
    record_contact(set, 0, 1, &impact->contact);
    for (size_t k = 0; k < MATERIALS; k++)
        reals_put(set->contact[CONTACT_FRICTION + k], 0, material[k]);
    return true;
}

/* With arms even for discs, so that an impact's working has one form. */
static struct contact_terms terms_of(const struct impact *impact, const struct set *set,
                                     const struct reals velocity[VELOCITIES])
{
    const struct contact_point *at = &impact->contact;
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
    return contact_terms(&view.bodies, &contacts, 0, INFINITY);
}

/* What is infinite takes no part in the sums. */
static struct impact_state state_of(const struct impact *impact, const struct set *set,
                                    const struct reals velocity[VELOCITIES])
{
    const struct point arms[2] = {impact->contact.arm_a, impact->contact.arm_b};
    struct impact_state state = {.energy = 0};
    for (size_t k = 0; k < 2; k++) {
        const struct collider *body = &impact->bodies[k];
        const double mass = isinf(body->mass) ? 0 : body->mass;
        const double inertia = isinf(body->inertia) ? 0 : body->inertia;
        const struct point v = {reals_at(velocity[BODY_VX], k), reals_at(velocity[BODY_VY], k)};
        const double w = reals_at(velocity[BODY_OMEGA], k);
        for (size_t axis = 0; axis < VELOCITIES; axis++)
            state.velocity[k][axis] = reals_at(velocity[axis], k);
        state.momentum = plus(state.momentum, times(v, mass));
        state.angular_momentum += inertia * w - mass * cross(arms[k], v);
        state.energy += (mass * dot(v, v) + inertia * w * w) / 2;
    }
    const struct contact_terms terms = terms_of(impact, set, velocity);
    state.gn = terms.gn + 0.0;
    state.gt = terms.gt + 0.0;
    return state;
}

static void derive_terms(const struct impact *impact, const struct set *set,
                         struct impact_result *result)
{
    const struct contact_terms terms = terms_of(impact, set, set->body);
    const struct impact_state *before = &result->before, *after = &result->after;
    result->kn = terms.kn;
    result->kt = terms.kt;
    result->coupling = terms.coupling + 0.0;
    result->lost_normal = -result->jn * (before->gn + after->gn) / 2 + 0.0;
    result->lost_tangential = -result->jt * (before->gt + after->gt) / 2 + 0.0;
    /* Off centre, even unlimited friction may not stop the slip. */
    const double slip = after->gt + impact->tangential_restitution * before->gt;
    const bool sticks = result->jt == result->sticking_jt &&
                        fabs(slip) <= 1e-3 * (fabs(before->gn) + fabs(before->gt));
    result->regime = result->jn == 0 && result->jt == 0 ? "separate" : sticks ? "stick" : "slide";
}

bool impact_solve(carom_solver *solver, const struct impact *impact, struct impact_result *result,
                  struct failure *failure)
{
    struct set set;
    struct solution solution = {.bodies = 0};
    struct settings settings = default_settings();
    const struct variant variant = {.threads = 1};
    settings.sweeps = 1;
    bool good = ((set_from_impact(&set, impact) && solution_create(&solution, &set)) ||
                 FAIL(failure, "out of memory")) &&
                solve_set(solver, &set, settings, variant, &solution, NULL, failure);
    if (good) {
        *result = (struct impact_result){.before = state_of(impact, &set, set.body),
                                         .after = state_of(impact, &set, solution.velocity),
                                         .jn = reals_at(solution.impulse[0], 0),
                                         .jt = reals_at(solution.impulse[1], 0)};
        reals_put(set.contact[CONTACT_FRICTION], 0, INFINITY);
        good = solve_set(solver, &set, settings, variant, &solution, NULL, failure);
    }
    if (good) {
        result->sticking_jt = reals_at(solution.impulse[1], 0);
        derive_terms(impact, &set, result);
    }
    solution_release(&solution);
    set_release(&set);
    return good;
}

static struct point centres_velocity(const double *a, const double *b)
{
    return (struct point){a[BODY_VX] - b[BODY_VX], a[BODY_VY] - b[BODY_VY]};
}

bool impact_rebound(carom_solver *solver, const struct impact *impact, double incidence,
                    struct rebound *rebound, struct failure *failure)
{
    struct impact turned = *impact;
    double *a = turned.bodies[0].velocity, *b = turned.bodies[1].velocity;
    const double degree = PI / 180, speed = norm(centres_velocity(a, b));
    if (speed == 0)
        return FAIL(failure,
                    "a table of angles needs a speed; give the first body one, such as vy=-1");
    const struct point normal = impact->contact.normal, tangent = times(left_of(normal), -1);
    const struct point heading = times(direction_of(incidence * degree), speed);
    const struct point in = minus(times(tangent, heading.y), times(normal, heading.x));
    a[BODY_VX] = b[BODY_VX] + in.x;
    a[BODY_VY] = b[BODY_VY] + in.y;
    if (!impact_solve(solver, &turned, &rebound->result, failure))
        return false;
    const struct impact_state *after = &rebound->result.after;
    const struct point out = centres_velocity(after->velocity[0], after->velocity[1]);
    rebound->incidence = incidence;
    rebound->angle = atan2(dot(out, tangent), dot(out, normal)) / degree + 0.0;
    rebound->normal_ratio = heading.x != 0 ? dot(out, normal) / heading.x : NAN;
    rebound->tangential_ratio = heading.y != 0 ? dot(out, tangent) / heading.y : NAN;
    return true;
}
