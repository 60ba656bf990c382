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
                                        const struct contact_rows *rows, size_t k, size_t row)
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
    return (struct contact){drift_of(state, state->plan.row_a[row]),
                            drift_of(state, state->plan.row_b[row]),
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

/* Returns the mask of those that a contact has. */
static inline column_mask place_outputs(const struct state *state, struct contact_buffers *buffers,
                                        struct contact_rows *rows)
{
    const column_mask outputs = state->space->contact_outputs & state->model->contact_outputs;
    EACH_COLUMN (k, outputs)
        rows->out[k] = OUTPUT_BUFFER(buffers, state->space, k);
    return outputs;
}

/* In the order of the rows. Returns the most that a visit does. */
__attribute__((always_inline)) static inline double
visit_contacts(const struct transfer *transfer, double (*visit)(const struct contact *))
{
    const struct state *state = transfer->state;
    const struct range all = {0, state->plan.rows};
    struct contact_buffers buffers;
    double most = 0;
    EACH_TABLE_CHUNK (chunk, all, 1, &transfer->contacts) {
        struct contact_rows rows;
        read_contacts(&transfer->contacts, chunk, &buffers, &rows);
        store_by_kind(state, &rows, place_outputs(state, &buffers, &rows), chunk);
        IN_PRECISION(chunk.precision, {
            for (size_t k = 0; k < chunk.count; k++) {
                const struct contact contact = contact_at(state, known, &rows, k, chunk.first + k);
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
    return 2 * most_of_ranks(state->ranks, most);
}

/* Rows of one kind, from anywhere in the table, whose impulses wait to be added. They are as many
 * as the shortest chunk has. */
enum { MOST_QUEUED = CHUNK_ROWS / 4 };

struct queue {
    const struct transfer *transfer;
    const struct contact_store *store;
    size_t count;
    uint32_t rows[MOST_QUEUED], slots[MOST_QUEUED + LOOK_AHEAD];
};

static const real *read_queued(const struct queue *queue, const carom_column *column, real *buffer)
{
    const enum precision precision = queue->transfer->state->precision;
    const bool is_plain = is_real_array(column->data, column->stride, column->type, precision);
    IN_PRECISION(precision, {
        for (size_t k = 0; k < queue->count; k++)
            real_put(known, buffer, k,
                     is_plain ? real_at(known, column->data, queue->rows[k])
                              : column_value(column, queue->rows[k]));
    });
    return buffer;
}

static void add_queued(struct queue *queue)
{
    if (queue->count == 0)
        return;
    const struct state *state = queue->transfer->state;
    const struct contact_table *table = &queue->transfer->contacts;
    struct contact_buffers buffers;
    struct contact_rows rows;
    for (size_t k = 0; k < CONTACT_COLUMNS; k++)
        rows.in[k] = column_of_zeros;
    EACH_COLUMN (k, table->given & (NORMAL_COLUMNS | ROUND_COLUMNS | ARM_COLUMNS))
        rows.in[k] = read_queued(queue, table->in[k], INPUT_BUFFER(&buffers, state->space, k));
    place_outputs(state, &buffers, &rows);
    queue->store->loops->store(&queue->store->network, &rows, queue->slots, queue->count);
    IN_PRECISION(state->precision, {
        for (size_t k = 0; k < queue->count; k++) {
            const struct contact contact = contact_at(state, known, &rows, k, queue->rows[k]);
            add_impulse(&contact);
        }
    });
    queue->count = 0;
}

static inline void enqueue(struct queue *queue, size_t contact)
{
    const struct state *state = queue->transfer->state;
    const size_t row = plan_listed_row(&state->plan, contact);
    const struct point at = point_of_row(state, row);
    if (queue->count == MOST_QUEUED || at.store != queue->store)
        add_queued(queue);
    queue->store = at.store;
    queue->rows[queue->count] = (uint32_t)row;
    queue->slots[queue->count++] = (uint32_t)at.slot;
}

_Static_assert(sizeof(struct drift) <= MOST_HALO_BYTES, "the halo has room for it");

/* The sums are rounded, so under keys each body takes its rows as a sweep does, and its sums go
 * from rank to rank as its velocity would. A solve has no manifolds then. */
static void add_impulses_by_keys(const struct transfer *transfer)
{
    const struct state *state = transfer->state;
    const struct plan *plan = &state->plan;
    const uint32_t *levels = plan->boundary_levels;
    struct queue queue = {.transfer = transfer};
    struct halo_walk walk = {.ranks = state->ranks,
                             .halo = plan->halo,
                             .bodies = state_drift(state),
                             .bytes = sizeof(struct drift)};
    for (size_t k = 0; k < plan->colour_size[OVERFLOW_COLOUR]; k++) {
        if (levels && (k == 0 || levels[k] != levels[k - 1])) {
            add_queued(&queue);
            halo_reach(&walk, levels[k]);
        }
        enqueue(&queue, plan_overflow_contacts(plan)[k]);
    }
    add_queued(&queue);
    halo_reach(&walk, PAST_ALL_LEVELS);
    for (size_t colour = 0; colour < COLOURS; colour++)
        for (size_t k = 0, left = plan->colour_size[colour]; left > 0; k++)
            if ((plan->mark[k] & MARK_COLOUR) == colour) {
                enqueue(&queue, k);
                left--;
            }
    add_queued(&queue);
}

void drift_sum_impulses(const struct transfer *transfer)
{
    const struct state *state = transfer->state;
    memset(state_drift(state), 0, (state->plan.bodies + 1) * sizeof *state_drift(state));
    if (!state->plan.hashes)
        visit_contacts(transfer, add_impulse);
    else if (ranks_agree(state->ranks, true))
        add_impulses_by_keys(transfer);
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
    return most_of_ranks(transfer->state->ranks, visit_contacts(transfer, drift_of_contact));
}
