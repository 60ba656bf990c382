#include "impact.h"

#include "kernels/isa/scalar.h"

#include "kernels/law/rigid_2d.h"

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
    struct meeting meetings[2];
    size_t count = meet(&a, &b, INFINITY, meetings);
    if (meetings[0].crossed)
        return FAIL(failure, "the two bodies cross; place them apart with x and y");
    if (count == 2 &&
        meetings[1].apart - meetings[0].apart <= 1e-9 * fmin(a.half_length, b.half_length))
        return FAIL(failure, "the bodies lie along each other and meet at two points; tilt one, or "
                             "give both to carom solve");
    impact->meeting = at_surfaces(meetings[0], &a, &b);
    return true;
}

static bool set_from_impact(struct set *set, const struct impact *impact)
{
    const double material[] = {impact->friction, impact->restitution,
                               impact->tangential_restitution};
    const bool round = impact->bodies[0].length == 0 && impact->bodies[1].length == 0 &&
                       !(impact->bodies[1].wall && impact->bodies[1].velocity[SET_OMEGA] != 0);
    *set = (struct set){.label = "the impact", .bodies = 2};
    if (!set_reserve_bodies(set, 2, 0, 0) ||
        !set_reserve_contacts(set, 1,
                              COLUMN(SET_NX) | COLUMN(SET_NY) | MATERIAL_COLUMNS |
                                  (round ? ROUND_COLUMNS : GENERAL_COLUMNS)))
        return false;
    for (size_t body = 0; body < 2; body++) {
        for (size_t k = 0; k < VELOCITIES; k++)
            set->body[k][body] = (float)impact->bodies[body].velocity[k];
        set->body[SET_INV_MASS][body] = (float)(1 / impact->bodies[body].mass);
        set->body[SET_INV_INERTIA][body] = (float)(1 / impact->bodies[body].inertia);
    }
    record_meeting(set, 0, 1, &impact->meeting);
    for (size_t k = 0; k < MATERIALS; k++)
        set->contact[SET_FRICTION + k][0] = (float)material[k];
    return true;
}

static struct contact geometry_of(const struct meeting *at)
{
    return general_geometry((float)at->normal.x, (float)at->normal.y, (float)at->arm_a.x,
                            (float)at->arm_a.y, (float)at->arm_b.x, (float)at->arm_b.y);
}

/* What is infinite takes no part in the sums. */
static struct impact_state measure(const struct impact *impact, float *const velocity[VELOCITIES])
{
    const struct contact contact = geometry_of(&impact->meeting);
    const struct point arms[2] = {impact->meeting.arm_a, impact->meeting.arm_b};
    struct impact_state state = {.energy = 0};
    struct body bodies[2];
    for (size_t k = 0; k < 2; k++) {
        const struct collider *body = &impact->bodies[k];
        const double mass = isinf(body->mass) ? 0 : body->mass;
        const double inertia = isinf(body->inertia) ? 0 : body->inertia;
        bodies[k] =
            (struct body){velocity[SET_VX][k], velocity[SET_VY][k], velocity[SET_OMEGA][k], 0};
        const struct point v = {bodies[k].vx, bodies[k].vy};
        const double w = bodies[k].w;
        for (size_t axis = 0; axis < VELOCITIES; axis++)
            state.velocity[k][axis] = velocity[axis][k];
        state.momentum = plus(state.momentum, times(v, mass));
        state.angular_momentum += inertia * w - mass * cross(arms[k], v);
        state.energy += (mass * dot(v, v) + inertia * w * w) / 2;
    }
    const struct components g = relative_velocity(FORM_GENERAL, &contact, bodies[0], bodies[1]);
    state.gn = g.n + 0.0;
    state.gt = g.t + 0.0;
    return state;
}

static void explain(const struct impact *impact, const struct set *set, struct working *working)
{
    const float *m = set->body[SET_INV_MASS], *i = set->body[SET_INV_INERTIA];
    struct contact contact = geometry_of(&impact->meeting);
    const struct stiffness k = set_masses(FORM_GENERAL, &contact, m[0], i[0], m[1], i[1], 0);
    const struct impact_state *before = &working->before, *after = &working->after;
    working->kn = k.kn;
    working->kt = k.kt;
    working->coupling = contact.rho * k.kn + 0.0;
    working->lost_normal = -working->jn * (before->gn + after->gn) / 2 + 0.0;
    working->lost_tangential = -working->jt * (before->gt + after->gt) / 2 + 0.0;
    /* Off centre, even unlimited friction may not stop the slip. */
    const double slip = after->gt + impact->tangential_restitution * before->gt;
    const bool sticks = working->jt == working->sticking_jt &&
                        fabs(slip) <= 1e-3 * (fabs(before->gn) + fabs(before->gt));
    working->regime = working->jn == 0 && working->jt == 0 ? "separate"
                      : sticks                             ? "stick"
                                                           : "slide";
}

bool impact_solve(carom_solver *solver, const struct impact *impact, struct working *working,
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
        *working = (struct working){.before = measure(impact, set.body),
                                    .after = measure(impact, solution.velocity),
                                    .jn = solution.impulse[0][0],
                                    .jt = solution.impulse[1][0]};
        set.contact[SET_FRICTION][0] = INFINITY;
        good = solve_set(solver, &set, settings, variant, &solution, NULL, failure);
    }
    if (good) {
        working->sticking_jt = solution.impulse[1][0];
        explain(impact, &set, working);
    }
    solution_release(&solution);
    set_release(&set);
    return good;
}

static struct point centres_velocity(const double *a, const double *b)
{
    return (struct point){a[SET_VX] - b[SET_VX], a[SET_VY] - b[SET_VY]};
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
    const struct point normal = impact->meeting.normal, tangent = times(left_of(normal), -1);
    const struct point heading = times(direction_of(incidence * degree), speed);
    const struct point in = minus(times(tangent, heading.y), times(normal, heading.x));
    a[SET_VX] = b[SET_VX] + in.x;
    a[SET_VY] = b[SET_VY] + in.y;
    if (!impact_solve(solver, &turned, &rebound->working, failure))
        return false;
    const struct impact_state *after = &rebound->working.after;
    const struct point out = centres_velocity(after->velocity[0], after->velocity[1]);
    rebound->incidence = incidence;
    rebound->angle = atan2(dot(out, tangent), dot(out, normal)) / degree + 0.0;
    rebound->normal_ratio = heading.x != 0 ? dot(out, normal) / heading.x : NAN;
    rebound->tangential_ratio = heading.y != 0 ? dot(out, tangent) / heading.y : NAN;
    return true;
}
