#include "drift.h"

#include "by_kind.h"

#include <math.h>
#include <string.h>

struct vector {
    double x, y, z;
};

static inline struct vector plus(struct vector a, double scale, struct vector b)
{
    return (struct vector){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static inline double inner(struct vector a, struct vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct vector cross(struct vector a, struct vector b)
{
    return (struct vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* No less than its length, and it cannot underflow. */
static inline double size_of(struct vector a)
{
    return fabs(a.x) + fabs(a.y) + fabs(a.z);
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline struct vector linear_part(const struct drift *body)
{
    return (struct vector){body->along[0], body->along[1], body->along[2]};
}

static inline struct vector angular_part(const struct drift *body)
{
    return (struct vector){body->along[3], body->along[4], body->along[5]};
}

struct contact {
    struct drift *a, *b;
    struct vector n, arm_a, arm_b, jt;
    double jn, friction;
};

/* The world comes after the bodies. */
static inline struct drift *drift_of(const struct state *state, uint32_t end)
{
    return &state_drift(state)[end < state->plan.bodies ? end : state->plan.bodies];
}

static inline struct contact contact_at(const struct state *state, enum precision precision,
                                        const struct contact_rows *rows, size_t first, size_t k)
{
#define IN(column) real_at(precision, rows->in[CONTACT_##column], k)
#define OUT(column) real_at(precision, rows->out[OUT_##column], k)
    const struct vector zero = {0, 0, 0}, given = {IN(NX), IN(NY), IN(NZ)};
    const bool is_3d = state->space == &space_3d;
    /* A normal's length may be a little off 1. The law in 2D takes it as it is, though a radius
     * keeps its length. */
    const double square = inner(given, given);
    const struct vector n = is_3d ? plus(zero, 1 / sqrt(square), given) : given,
                        radial = is_3d ? n : plus(zero, 1 / square, given);
    return (struct contact){drift_of(state, state->plan.row_a[first + k]),
                            drift_of(state, state->plan.row_b[first + k]),
                            n,
                            plus((struct vector){IN(RAX), IN(RAY), IN(RAZ)}, -IN(RA), radial),
                            plus((struct vector){IN(RBX), IN(RBY), IN(RBZ)}, IN(RB), radial),
                            is_3d ? (struct vector){OUT(JT_X), OUT(JT_Y), OUT(JT_Z)}
                                  : (struct vector){OUT(JT) * n.y, -OUT(JT) * n.x, 0},
                            OUT(JN),
                            IN(FRICTION)};
#undef IN
#undef OUT
}

/* Returns the most that a visit does. With `colours`, it takes only the rows that have `colour`. */
__attribute__((always_inline)) static inline double
visit_contacts(const struct transfer *transfer, struct range range, const uint8_t *colours,
               size_t colour, double (*visit)(const struct contact *))
{
    const struct state *state = transfer->state;
    struct contact_buffers buffers;
    const column_mask outputs = state->space->contact_outputs & state->model->contact_outputs;
    double most = 0;
    EACH_TABLE_CHUNK (chunk, range, 1, &transfer->contacts) {
        if (colours && !memchr(colours + chunk.first, (int)colour, chunk.count))
            continue;
        struct contact_rows rows;
        read_contacts(&transfer->contacts, chunk, &buffers, &rows);
        EACH_COLUMN (k, outputs)
            rows.out[k] = OUTPUT_BUFFER(&buffers, state->space, k);
        store_by_kind(state, &rows, outputs, chunk);
        IN_PRECISION(chunk.precision, {
            for (size_t k = 0; k < chunk.count; k++) {
                if (colours && colours[chunk.first + k] != colour)
                    continue;
                const struct contact contact = contact_at(state, known, &rows, chunk.first, k);
                most = greater(visit(&contact), most);
            }
        });
    }
    return most;
}

static inline void add_momentum(struct drift *body, double sign, struct vector arm, struct vector p)
{
    const struct vector moment = cross(arm, p);
    const double terms[] = {p.x, p.y, p.z, moment.x, moment.y, moment.z};
    for (size_t k = 0; k < MOST_VELOCITIES; k++)
        body->along[k] += sign * terms[k];
    body->longest_arm = greater(size_of(arm), body->longest_arm);
    body->is_touched = true;
}

static inline double add_impulse(const struct contact *c)
{
    const struct vector p = plus(c->jt, c->jn, c->n);
    add_momentum(c->a, 1, c->arm_a, p);
    add_momentum(c->b, -1, c->arm_b, p);
    return 0;
}

/* From the momentum that row `k` of a chunk has been given. */
static inline void find_body_drift(const struct state *state, enum precision precision,
                                   const struct body_rows *rows, size_t k, size_t row)
{
#define IN(column) real_at(precision, rows->in[column], k)
    const struct space *space = state->space;
    struct drift *body = &state_drift(state)[row];
    const struct vector p = linear_part(body), moment = angular_part(body);
    const double m = IN(BODY_INV_MASS), xx = IN(BODY_INV_INERTIA_XX), yy = IN(BODY_INV_INERTIA_YY),
                 zz = IN(space == &space_3d ? BODY_INV_INERTIA_ZZ : BODY_INV_INERTIA),
                 xy = IN(BODY_INV_INERTIA_XY), xz = IN(BODY_INV_INERTIA_XZ),
                 yz = IN(BODY_INV_INERTIA_YZ);
    const double inverse[] = {m, m, m, xx, yy, zz};
    const double change[] = {m * p.x,
                             m * p.y,
                             m * p.z,
                             inner((struct vector){xx, xy, xz}, moment),
                             inner((struct vector){xy, yy, yz}, moment),
                             inner((struct vector){xz, yz, zz}, moment)};
    const real *held =
        state_address(state, state->network.state, body_offset(state, state->plan.number[row]));
    for (size_t axis = 0; axis < space->velocities; axis++) {
        const size_t place = drift_place(space, axis);
        const double kick = inverse[place] > 0 ? IN(space->kick[axis]) : 0;
        /* Changes are compared, for the velocity itself may dwarf them. */
        body->along[place] = (kick + change[place]) - (real_at(precision, held, axis_offset(axis)) -
                                                       IN(space->velocity[axis]));
    }
#undef IN
}

static double bound_of(const struct state *state)
{
    double most = 0;
    for (const struct drift *body = state_drift(state);
         body < state_drift(state) + state->plan.bodies; body++)
        most = greater(size_of(linear_part(body)) + body->longest_arm * size_of(angular_part(body)),
                       most);
    return 2 * most;
}

static void add_impulses(const struct transfer *transfer, struct range range,
                         const uint8_t *colours, size_t colour)
{
    visit_contacts(transfer, range, colours, colour, add_impulse);
}

/* The sums are rounded, so under keys each body takes its rows as a sweep does. A solve has no
 * manifolds then. */
static void add_impulses_by_keys(const struct transfer *transfer)
{
    const struct plan *plan = &transfer->state->plan;
    uint8_t *colours = plan->sorting_room;
    for (size_t k = 0; k < plan->rows; k++)
        colours[plan_listed_row(plan, k)] = plan->mark[k] & MARK_COLOUR;
    for (size_t k = 0; k < plan->colour_size[OVERFLOW_COLOUR]; k++) {
        const size_t row = plan_listed_row(plan, plan_overflow_contacts(plan)[k]);
        add_impulses(transfer, (struct range){row, row + 1}, NULL, 0);
    }
    for (size_t colour = 0; colour < COLOURS; colour++)
        if (plan->colour_size[colour] > 0)
            add_impulses(transfer, (struct range){0, plan->rows}, colours, colour);
}

void drift_sum_impulses(const struct transfer *transfer)
{
    const struct state *state = transfer->state;
    memset(state_drift(state), 0, (state->plan.bodies + 1) * sizeof *state_drift(state));
    if (state->plan.hashes)
        add_impulses_by_keys(transfer);
    else
        add_impulses(transfer, (struct range){0, state->plan.rows}, NULL, 0);
}

double drift_measure(const struct transfer *transfer)
{
    const struct state *state = transfer->state;
    const struct range all = {0, state->plan.bodies};
    struct body_buffers buffers;
    drift_sum_impulses(transfer);
    state_drift(state)[all.end] = (struct drift){.is_touched = false};
    EACH_TABLE_CHUNK (chunk, all, 1, &transfer->bodies) {
        struct body_rows rows;
        read_bodies(&transfer->bodies, chunk, &buffers, &rows);
        IN_PRECISION(chunk.precision, {
            for (size_t k = 0, row = chunk.first; k < chunk.count; k++, row++)
                if (!state_drift(state)[row].is_touched || state->plan.fixed[row])
                    state_drift(state)[row] = (struct drift){.is_touched = false};
                else
                    find_body_drift(state, known, &rows, k, row);
        });
    }
    return bound_of(state);
}

double drift_remove(const struct state *state, real *earlier)
{
    const struct network *net = &state->network;
    for (size_t row = 0; row < state->plan.bodies; row++) {
        for (size_t axis = 0; axis < state->space->velocities; axis++) {
            const size_t at = body_offset(state, state->plan.number[row]) + axis_offset(axis);
            double *drift = &state_drift(state)[row].along[drift_place(state->space, axis)];
            const double before = state_value(state, net->state, at);
            real_put(state->precision, net->state, at, before + *drift);
            const double change = state_value(state, net->state, at) - before;
            *drift -= change;
            if (earlier)
                real_put(state->precision, earlier, at, state_value(state, earlier, at) + change);
        }
    }
    return bound_of(state);
}

static inline struct vector drift_at(const struct drift *body, struct vector arm)
{
    return plus(linear_part(body), 1, cross(angular_part(body), arm));
}

static inline double drift_of_contact(const struct contact *c)
{
    const double on_the_cone = 0.999;
    if (c->jn == 0)
        return 0;
    const struct vector g = plus(drift_at(c->a, c->arm_a), -1, drift_at(c->b, c->arm_b)),
                        share = plus((struct vector){0, 0, 0}, 1 / c->jn, c->jt);
    const bool sticks = sqrt(inner(share, share)) < on_the_cone * c->friction;
    const double gn = inner(g, c->n);
    return greater(fabs(gn), sticks ? size_of(plus(g, -gn, c->n)) : 0);
}

double drift_where_it_matters(const struct transfer *transfer)
{
    return visit_contacts(transfer, (struct range){0, transfer->state->plan.rows}, NULL, 0,
                          drift_of_contact);
}
